"""Evaluates a costly smooth function at many points by solving only where it must."""

from collections.abc import Callable

import numpy as np

from polyev.base.arrays import Floats, distinct
from polyev.base.blocks import map_blocks

FIRST_KNOTS = 65
# Each piece is the polynomial through this many of the nearest solved points.
NEIGHBOURS = 6


def interpolate(solve: Callable[[Floats], Floats], x: Floats, tolerance: float) -> Floats:
    """All but the last row of ``solve(x)``, to within `tolerance` times that row.

    The gaps between solved points are halved until the pieces predict the middle of each.
    """
    levels = distinct(x)
    if len(levels) <= 2 * FIRST_KNOTS:
        return solve(levels)[:-1, np.searchsorted(levels, x)]
    known = np.linspace(0, len(levels) - 1, FIRST_KNOTS).astype(np.int64)
    values = solve(levels[known])
    starts, stops = known[:-1], known[1:]
    while (wide := stops - starts > 1).any():
        starts, stops = starts[wide], stops[wide]
        middles = (starts + stops) // 2
        found = solve(levels[middles])
        guess = _piecewise(levels[known], values[:-1], levels[middles])
        missed = np.abs(found[:-1] - guess).max(axis=0) > tolerance * found[-1]
        places = np.searchsorted(known, middles)
        known, values = np.insert(known, places, middles), np.insert(values, places, found, axis=1)
        starts = np.column_stack([starts, middles])[missed].ravel()
        stops = np.column_stack([middles, stops])[missed].ravel()
    return _piecewise(levels[known], values[:-1], x)


def _piecewise(knots: Floats, values: Floats, x: Floats) -> Floats:
    """Newton's form of each piece. SciPy's splines take longer to import than a large job takes."""
    differences = [values]
    for span in range(1, NEIGHBOURS):
        differences.append(np.diff(differences[-1]) / (knots[span:] - knots[:-span]))
    found = np.empty((len(values), len(x)))

    def fill(rows: slice) -> None:
        after = np.searchsorted(knots, x[rows])
        first = np.clip(after - NEIGHBOURS // 2, 0, len(knots) - NEIGHBOURS)
        total = differences[-1].take(first, axis=1)
        for k in reversed(range(NEIGHBOURS - 1)):
            total *= x[rows] - knots[first + k]
            total += differences[k].take(first, axis=1)
        found[:, rows] = total

    list(map_blocks(fill, len(x), "Interpolating"))
    return found
