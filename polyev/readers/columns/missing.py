"""Values that stand for a missing one: those that the user names, and codes such as -999."""

import math
import re
from collections.abc import Sequence

import numpy as np

from polyev.base.arrays import Floats
from polyev.readers.cells import parse_cell
from polyev.readers.table import Cells

# As a missing value, this says that codes such as -999 are numbers.
NO_CODES = "none"


def blank_stated_values(cells: Cells, missing: Sequence[str], dates: int | None) -> None:
    """Make each of the user's values missing, in place, whether it is a number or text.

    Labels are left alone, but not the column of `dates`.
    """
    stated = [value for value in missing if value != NO_CODES]
    if not stated:
        return
    words = {value.strip().casefold() for value in stated}
    numbers = [parse_cell(value, decimal_comma="," in value) for value in stated]
    for k, values in cells.numbers.items():
        for number in numbers:
            if number is not None and k != dates:
                with np.errstate(over="ignore"):  # the file may have held it in single precision
                    single = float(np.float32(number))
                values = np.where((values == number) | (values == single), np.nan, values)
        cells.numbers[k] = values
    for k, faults in cells.faults.items():
        cells.faults[k] = {r: c for r, c in faults.items() if c.strip().casefold() not in words}
    if dates in cells.texts:
        cells.texts[dates] = [
            "" if c.strip().casefold() in words else c for c in cells.texts[dates]
        ]


def without_codes(values: Floats, missing: Sequence[str]) -> Floats:
    """The values, with NaN for a code such as -999, unless the user said that there are none."""
    codes = [] if NO_CODES in missing else find_nines(values)[0]
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def find_nines(values: Floats) -> tuple[list[float], list[float]]:
    """The codes such as -999 that are missing values, and those that only may be.

    A code is missing if it lies below the rest of the column by more than their range. For -9 the
    rest must not be negative, since 0, -1, -4 and -9 are sound data.
    """
    codes, rest = [], values
    while len(rest) and _is_nines(lowest := _lowest(rest)):
        codes.append(lowest)
        rest = rest[rest > lowest]
    if not codes or not len(rest):
        return codes, []
    limit = rest.min() - np.ptp(rest)
    doubtful = [code for code in codes if limit <= code <= -99]
    return [code for code in codes if code < limit and (code < -9 or rest.min() >= 0)], doubtful


def _lowest(values: Floats) -> float:
    lowest = float(values.min())
    return float(np.fmin.reduce(values)) if math.isnan(lowest) else lowest


def _is_nines(value: float) -> bool:
    if not value <= -9:
        return False
    # Seven digits are what single precision keeps.
    return any(re.fullmatch(r"-9+(\.9+)?", f"{value:.{digits}g}") for digits in (7, 15))
