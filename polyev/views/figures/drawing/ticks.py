"""Where an axis has its ticks, and what they say.

Labels are kept to a few characters, so that a figure's margins can be fixed.
"""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from polyev.base.arrays import Floats
from polyev.data.dates import DateAxis

# Past this many significant digits, ticks are counted from the first of them.
DIGITS = 6
# The steps between dates, as a NumPy unit and its multiples, shortest first.
DATE_STEPS = {
    "s": (1, 2, 5, 15, 30),
    "m": (1, 2, 5, 15, 30),
    "h": (1, 2, 3, 6, 12),
    "D": (1, 2, 4, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": tuple(step * 10**power for power in range(7) for step in (1, 2, 5)),
}
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Ticks(NamedTuple):
    """The ticks of one axis. `note` follows the axis's name, and says how to read the labels."""

    values: Floats
    labels: list[str]
    note: str = ""


def power_of_ten(exponent: int) -> str:
    """Such as ``10⁻³``."""
    return "10" + str(exponent).translate(_SUPERSCRIPT)


def whole_ticks(low: float, high: float, most: int) -> Ticks:
    """Whole numbers, such as degrees."""
    values = np.arange(math.ceil(low), high)
    step = next(step for step in (1, 2, 5, 10, 20, 50) if len(values) <= most * step)
    values = values[values % step == 0]
    return Ticks(values, [f"{value:.0f}" for value in values])


def linear_ticks(low: float, high: float, most: int) -> Ticks:
    """Round numbers, with any long common part moved to the note."""
    size = 10.0 ** math.floor(math.log10(high - low))
    locator = MaxNLocator(most, steps=[1, 2, 5, 10])
    values = size * np.asarray(locator.tick_values(low / size, high / size))
    place = math.floor(math.log10(values[1] - values[0]) + 0.01)
    values = values[(values >= low) & (values <= high)]
    shown, notes = values, []
    if np.abs(values).max() >= 10.0 ** (place + DIGITS):
        shown = values - values[0]
        notes.append(f"{'−' if values[0] > 0 else '+'} {abs(values[0]):.13g}")
    exponent = math.floor(math.log10(np.abs(shown).max() or 1.0) + 1e-9)
    if exponent >= DIGITS or place < 1 - DIGITS or exponent < -3:
        shown, place = shown / 10.0**exponent, place - exponent
        notes.append(f"(× {power_of_ten(exponent)})")
    labels = [f"{value:z.{max(-place, 0)}f}".replace("-", "−") for value in shown]
    return Ticks(values, labels, " ".join(notes))


def log_ticks(low: float, high: float, linear_width: float, most: int) -> Ticks:
    """Powers of ten, with 2 and 5 between if there are few. Zero has a tick if it is in range."""
    if low > 0 and high < 8 * low:
        return linear_ticks(low, high, most)
    least, greatest = max(low, 0.6 * linear_width), max(high, -low)
    first, last = math.floor(math.log10(least)), math.floor(math.log10(greatest))
    multiples = (1, 2, 5) if 3 * math.log10(greatest / least) <= most else (1,)
    step = math.ceil(max(last - first, 1) / most)
    plain = first >= -5 and last <= 5
    found = {0.0: "0"}
    for exponent in range(first, last + 1):
        for multiple in multiples if exponent % step == 0 else ():
            value, label = multiple * 10.0**exponent, power_of_ten(exponent)
            if plain:
                label = f"{value:g}"
            elif multiple > 1:
                label = f"{multiple}×{label}"
            if value >= least:
                found |= {value: label, -value: f"−{label}"}
    values = sorted(value for value in found if low <= value <= high)
    return Ticks(np.array(values), [found[value] for value in values])


def date_ticks(low: float, high: float, dates: DateAxis, most: int) -> Ticks:
    """Round dates or times of day. The note gives the day on which times start."""
    ends = dates.to_datetime64([low, high])
    for unit, steps in DATE_STEPS.items():
        # NumPy counts from 1970, and round years are counted from the year 0.
        shift = 1970 if unit == "Y" else 0
        first, last = (ends.astype(f"datetime64[{unit}]").astype(np.int64) + shift).tolist()
        if step := next((step for step in steps if last - first <= most * step), 0):
            break
    counts = np.arange(first // step + 1, last // step + 1) * step - shift
    moments = counts.astype(f"datetime64[{unit}]")
    if len(moments) < 2 and unit == "s":
        ticks = linear_ticks(low, high, most)
        return ticks._replace(note=f"({dates.unit} since {dates.to_text(0)}) {ticks.note}".strip())
    values = dates.elapsed(moments.astype("datetime64[us]").astype(np.float64))
    if unit in "YMD":
        return Ticks(values, [str(moment) for moment in moments])
    moments = moments.astype("datetime64[s]" if unit == "s" else "datetime64[m]")
    note = f"(from {moments[0].astype('datetime64[D]')}{' UTC' if dates.origin.tzinfo else ''})"
    return Ticks(values, [str(moment).partition("T")[2] for moment in moments], note)
