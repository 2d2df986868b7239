"""Values that stand for a missing one: those that the user names, and codes such as -999."""

import re
from collections.abc import Sequence

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import Notice
from polyev.readers.cells import parse_cell
from polyev.readers.table import NONE, Cells


def blank_stated_values(cells: Cells, missing: Sequence[str]) -> None:
    """Make each of the user's values missing in the columns of numbers, even if it is text."""
    for value in set(missing) - {NONE}:
        number, word = parse_cell(value, decimal_comma="," in value), value.strip().casefold()
        for k, values in cells.numbers.items():
            faults = cells.faults[k].items()
            cells.faults[k] = {row: text for row, text in faults if text.strip().casefold() != word}
            if number is not None and k != cells.dates:
                with np.errstate(over="ignore"):  # the file may have held it in single precision
                    stated = (values == number) | (values == float(np.float32(number)))
                cells.numbers[k] = np.where(stated, np.nan, values)


def without_codes(
    values: Floats, missing: Sequence[str], name: str = "", notices: list[Notice] | None = None
) -> Floats:
    """The values, with NaN for a code such as -999, unless the user said that there are none.

    What was taken for a code, or may be one, is added to any `notices`.
    """
    codes, doubtful = ([], []) if NONE in missing else _find_nines(values)
    if notices is not None and codes:
        notices.append(Notice("missing_codes", {"column": name, "values": codes}))
    if notices is not None and doubtful:
        notices.append(Notice("possible_missing_code", {"column": name, "value": doubtful[0]}))
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def _find_nines(values: Floats) -> tuple[list[float], list[float]]:
    """The codes such as -999 that are missing values, and those that only may be.

    A code is missing if it lies below the rest of the column by more than their range. For -9 the
    rest must not be negative, since 0, -1, -4 and -9 are sound data.
    """
    codes, rest = [], values
    while len(rest) and _is_nines(lowest := float(np.fmin.reduce(rest))):
        codes.append(lowest)
        rest = rest[rest > lowest]
    if not codes or not len(rest):
        return codes, []
    limit = rest.min() - np.ptp(rest)
    doubtful = [code for code in codes if limit <= code <= -99]
    return [code for code in codes if code < limit and (code < -9 or rest.min() >= 0)], doubtful


def _is_nines(value: float) -> bool:
    if not value <= -9:
        return False
    # Seven digits are what single precision keeps.
    return any(re.fullmatch(r"-9+(\.9+)?", f"{value:.{digits}g}") for digits in (7, 15))
