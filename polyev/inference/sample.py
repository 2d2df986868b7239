"""The rows on which the noise is weighed: all of a small input, or a sample of a large one."""

import numpy as np

from polyev.base.arrays import Flags, Floats, Integers
from polyev.base.blocks import map_blocks

SAMPLE_ROWS = 2048
# The sample holds runs of neighbours, which show short correlations, and rows spread evenly
# between them, which show the curve and long correlations. A run lies at each end. Even
# the spread rows come a few together, so that replicates still show.
RUNS, RUN_LENGTH, SPREAD, TOGETHER = 16, 80, 256, 3
BINS = 2**20


def sample_rows(x: Floats, y: Floats) -> Integers:
    """Row indices sorted by x. They depend on the ranks of x, and not on the sequence of rows."""
    if len(x) <= SAMPLE_ROWS:
        return sorted_by_x(x, y)
    starts = np.linspace(0, len(x) - RUN_LENGTH, RUNS).astype(np.int64)
    spread = np.linspace(0, len(x) - TOGETHER, SPREAD).astype(np.int64)
    ranks = np.union1d(
        starts[:, None] + np.arange(RUN_LENGTH), spread[:, None] + np.arange(TOGETHER)
    )

    # Sorting every row would cost more than the fit. So x is binned, and only the bins that hold
    # one of those ranks are sorted.
    low, count = x.min(), min(BINS, len(x))
    scale = (count - 1) / ((x.max() - low) or 1.0)
    bins = np.empty(len(x), np.int32)

    def place(rows: slice) -> None:
        bins[rows] = (x[rows] - low) * scale

    list(map_blocks(place, len(x), "Sampling", 2**16))
    sizes = sum(np.bincount(bins[k : k + 2**21], minlength=count) for k in range(0, len(x), 2**21))
    holder = np.searchsorted(np.cumsum(sizes), ranks, side="right")
    wanted: Flags = np.zeros(count, bool)
    wanted[holder] = True
    rows = np.flatnonzero(wanted[bins])
    rows = rows[sorted_by_x(x[rows], y[rows])]
    return np.asarray(rows[ranks - np.cumsum(sizes * ~wanted)[holder]])


def sorted_by_x(x: Floats, y: Floats) -> Integers:
    """Row indices sorted by x.

    Replicates are often listed by size, which would pass for a pattern. So they are shuffled, in a
    way that owes nothing to their place in the file or to the units of y.
    """
    rows = np.argsort(x)
    if (x[rows[1:]] > x[rows[:-1]]).all():
        return rows
    keys = np.empty(len(y), np.uint64)
    keys[np.argsort(np.abs(y - y.mean()))] = np.arange(1, len(y) + 1)
    for _ in range(2):  # a multiplicative hash of each rank
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    return np.lexsort((keys, x))
