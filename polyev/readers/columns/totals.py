"""Finds rows that look like points and are not: a row of totals, or a second dataset."""

from itertools import pairwise

import numpy as np

from polyev.base.arrays import Flags, Floats
from polyev.base.errors import DataError
from polyev.readers.columns.dates import is_in_sequence
from polyev.readers.table import Cells

# A total may be followed by a mean and a standard deviation, or follow them.
SUMMARY_ROWS = 3
# With fewer rows above it, a point can equal their sum by design, as 1, 2, 3 and 6 do.
FEWEST_SUMMED = 4
LONG_TABLE = 8
# A total may have been rounded for show, but a row that could well be a point must match closely.
ROUNDED, EXACT = 2e-3, 1e-7


@np.errstate(all="ignore")
def check_for_total(
    cells: Cells, x_column: int, y_column: int, chosen: Flags | None = None
) -> None:
    """Refuse a chosen late row that holds the sums, or after a gap the means, of the rows above."""
    if cells.dates is not None or cells.table.format not in ("text", "workbook"):
        return
    x, y = cells.numbers[x_column], cells.numbers[y_column]
    for count in range(max(len(x) - SUMMARY_ROWS, FEWEST_SUMMED), len(x)):
        apart, x_sum = np.array_equal(cells.gaps, [count]), _sum(x[:count])
        # A sum may be too large to be the table's next x, even if each x doubles.
        far = count >= LONG_TABLE and abs(x_sum) > 3 * max(abs(x[0]), abs(x[count - 1]))
        tolerance, divisors = ROUNDED if apart or far else EXACT, [[1], [count if apart else 1]]
        found = abs(x[count:] * divisors / x_sum - 1) < tolerance
        found = found & (abs(y[count:] * divisors / _sum(y[:count]) - 1) < tolerance)
        for row in (count + np.flatnonzero(found.any(axis=0))).tolist():
            # If y is a multiple of x, any x which is a sum has a y which is one.
            proportional = np.allclose(y * x[-1], x * y[-1], rtol=EXACT, atol=0, equal_nan=True)
            if (apart or not proportional) and (chosen is None or chosen[row]):
                raise DataError(
                    "this row holds the sums or the means of the rows above, so it may not be a "
                    f"point. Give --exclude {cells.line_numbers.at(row)}, or move it up if it is.",
                    cells.place(row),
                )


def _sum(values: Floats) -> float:
    return float(np.nansum(values) if np.isnan(total := values.sum()) else total)


def check_for_blocks(cells: Cells, x: Floats, name: str) -> None:
    """Refuse a gap after which x starts over, if each block sweeps x by itself."""
    if not 0 < 2 * len(gaps := cells.gaps) < len(x):
        return
    blocks = [block[~np.isnan(block)] for block in np.split(x, gaps)]
    sweeps = all(map(is_in_sequence, blocks))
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
