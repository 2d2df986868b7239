"""Evaluates costly intervals that vary smoothly on a large grid by solving only where it must."""

from collections.abc import Callable

import numpy as np

from polyev.base.arrays import Floats, Integers

# Grids up to this size are solved point by point.
DIRECT = 256
STENCIL = 6


def on_grid(solve: Callable[[Integers], Floats], size: int, tolerance: float) -> Floats:
    """``solve(arange(size))`` on evenly spaced points, to `tolerance` of each width.

    `solve` maps indices to the ends of intervals, (2, indices). Gaps between solved points are
    halved until interpolation predicts the middle of each, and the rest is interpolated.
    """
    if size <= DIRECT:
        return solve(np.arange(size))
    known = np.linspace(0, size - 1, DIRECT // 4 + 1).astype(np.int64)
    values = solve(known)
    starts, stops = known[:-1], known[1:]
    while (wide := stops - starts > 1).any():
        starts, stops = starts[wide], stops[wide]
        middles = (starts + stops) // 2
        found = solve(middles)
        error = np.abs(found - _interpolate(known, values, middles)).max(axis=0)
        missed = error > tolerance * (found[1] - found[0])
        places = np.searchsorted(known, middles)
        known, values = np.insert(known, places, middles), np.insert(values, places, found, axis=1)
        starts = np.column_stack([starts, middles])[missed].ravel()
        stops = np.column_stack([middles, stops])[missed].ravel()
    return _interpolate(known, values, np.arange(size))


def _interpolate(known: Integers, values: Floats, wanted: Integers) -> Floats:
    """The polynomial through the STENCIL nearest known points, in Newton's form."""
    first = np.clip(np.searchsorted(known, wanted) - STENCIL // 2, 0, len(known) - STENCIL)
    differences = [values]
    for k in range(1, STENCIL):
        differences.append(np.diff(differences[-1]) / (known[k:] - known[:-k]))
    total = differences[-1][:, first]
    for k in reversed(range(STENCIL - 1)):
        total = total * (wanted - known[first + k]) + differences[k][:, first]
    return np.asarray(total)
