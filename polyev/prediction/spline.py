"""Evaluates a costly smooth function at many points by solving only where it must."""

from collections.abc import Callable

import numpy as np

from polyev.base.arrays import Floats

FIRST_KNOTS = 65
SPLINE_DEGREE = 5


def interpolate(solve: Callable[[Floats], Floats], x: Floats, tolerance: float) -> Floats:
    """All but the last row of ``solve(x)``, to within `tolerance` times that row.

    The gaps between solved points are halved until a spline predicts the middle of each.
    """
    from scipy.interpolate import make_interp_spline

    distinct = np.unique(x)
    if len(distinct) <= 2 * FIRST_KNOTS:
        return solve(distinct)[:-1, np.searchsorted(distinct, x)]
    known = np.linspace(0, len(distinct) - 1, FIRST_KNOTS).astype(np.int64)
    values = solve(distinct[known])
    starts, stops = known[:-1], known[1:]
    while True:
        spline = make_interp_spline(distinct[known], values[:-1], SPLINE_DEGREE, axis=1)
        if not (wide := stops - starts > 1).any():
            return np.asarray(spline(x), np.float64)
        starts, stops = starts[wide], stops[wide]
        middles = (starts + stops) // 2
        found = solve(distinct[middles])
        missed = np.abs(found[:-1] - spline(distinct[middles])).max(axis=0) > tolerance * found[-1]
        places = np.searchsorted(known, middles)
        known, values = np.insert(known, places, middles), np.insert(values, places, found, axis=1)
        starts = np.column_stack([starts, middles])[missed].ravel()
        stops = np.column_stack([middles, stops])[missed].ravel()
