"""Finds rows that look like points and are not: a row of totals, or a second dataset."""

from itertools import pairwise, product

import numpy as np

from polyev.base.arrays import Flags, Floats, Integers
from polyev.base.errors import DataError
from polyev.readers.table import Cells

# A total may be followed by a mean and a standard deviation, or follow them.
SUMMARY_ROWS = 3
# With fewer rows above it, a point can equal their sum by design, as 1, 2, 3 and 6 do.
FEWEST_SUMMED = 4
LONG_TABLE = 8
# A total may have been rounded for show, but a row that could well be a point must match closely.
ROUNDED, EXACT = 2e-3, 1e-7


def check_for_total(cells: Cells, x: int, y: int, chosen: Flags | None = None) -> None:
    """Refuse a chosen row of a sheet that holds the sums or the means of the rows above."""
    if cells.dates is not None or cells.unit not in ("line", "row"):
        return
    row = _find_total(cells.numbers[x], cells.numbers[y], cells.gaps)
    if row is not None and (chosen is None or chosen[row]):
        raise DataError(
            "this row holds the sums or the means of the rows above, so it may not be a point. "
            f"Give --exclude {cells.line_numbers.at(row)}, or move it up if it is one.",
            cells.place(row),
        )


def _find_total(x: Floats, y: Floats, gaps: Integers) -> int | None:
    """The last row, or one near it, that is a total. Only one set apart by a gap can be a mean."""
    first = max(len(x) - SUMMARY_ROWS, FEWEST_SUMMED)
    x_sum, last = _sum(x[:first]), x[first:].tolist()
    for count in range(first, len(x)):
        apart = len(gaps) == 1 and gaps[0] == count
        tolerance = ROUNDED if apart or _is_far_beyond(x, count, x_sum) else EXACT
        divisors = (1, count) if apart else (1,)
        for row, divisor in product(range(count, len(x)), divisors):
            if (
                _is_close(last[row - first], x_sum / divisor, tolerance)
                and _is_close(float(y[row]), _sum(y[:count]) / divisor, tolerance)
                and (apart or not _is_proportional(x, y))
            ):
                return row
        x_sum += last[count - first]
    return None


def check_for_blocks(cells: Cells, x: Floats, name: str) -> None:
    """Refuse a gap after which x starts over, if each block sweeps x by itself."""
    if not 0 < 2 * len(gaps := cells.gaps) < len(x):
        return
    blocks = [block[~np.isnan(block)] for block in np.split(x, gaps)]
    sweeps = all(map(_is_sorted, blocks))
    for row, (before, after) in zip(gaps.tolist(), pairwise(blocks), strict=True):
        if min(len(before), len(after)) < 2 or max(len(before), len(after)) < 3:
            continue
        overlap = after.min() < before.max() and before.min() < after.max()
        if overlap and (sweeps or np.array_equal(before, after)):
            raise DataError(
                f"{name} starts over after a gap, so this may be a second dataset. "
                "Close the gap if the rows belong together. If not, put each block in a file of "
                "its own, or label the blocks in a column and give --by.",
                cells.place(row),
            )


def _is_far_beyond(x: Floats, count: int, x_sum: float) -> bool:
    """Whether the sum of x is too large to be the table's next x, even if each x doubles."""
    return count >= LONG_TABLE and abs(x_sum) > 3 * max(abs(x[0]), abs(x[count - 1]))


def _sum(values: Floats) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        total = values.sum()
        return float(np.nansum(values) if np.isnan(total) else total)


def _is_close(value: float, target: float, tolerance: float) -> bool:
    return target != 0 and abs(value - target) < tolerance * abs(target)


def _is_proportional(x: Floats, y: Floats) -> bool:
    """Whether y is a multiple of x, so that any x which is a sum has a y which is one."""
    with np.errstate(all="ignore"):
        return bool(np.allclose(y * x[-1], x * y[-1], rtol=EXACT, atol=0, equal_nan=True))


def _is_sorted(values: Floats) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())
