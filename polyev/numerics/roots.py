"""Finds many bracketed roots at once.

Every averaged prediction needs this, and importing scipy.optimize takes longer than all the rest
of a small job.
"""

from collections.abc import Callable

import numpy as np

from polyev.base.arrays import Floats, Integers

MAX_STEPS = 200
# After this many secant steps every other step bisects, which bounds the work.
FREE_STEPS = 8


def find_roots(
    function: Callable[[Floats, Integers], Floats],
    bracket: tuple[Floats, Floats],
    start: Floats,
    slope: Floats | float,
    tolerance: Floats | float,
) -> Floats:
    """The root of each of several rising functions, by the secant method inside a bracket.

    Parameters
    ----------
    function
        ``function(x, which)`` evaluates the functions with those indices, each at its x.
    start, slope
        A guess at each root, and at the function's slope there.
    tolerance
        The search ends with the first step that is shorter than this.
    """
    roots = np.clip(start, *bracket)
    which = np.flatnonzero(bracket[0] < bracket[1])
    x, low, high, slope, tolerance = (
        np.broadcast_to(values, roots.shape)[which]
        for values in (roots, *bracket, slope, tolerance)
    )
    last_x = last_value = x
    for count in range(MAX_STEPS):
        if not len(which):
            break
        value = function(x, which)
        low, high = np.where(value <= 0, x, low), np.where(value >= 0, x, high)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            if count:
                slope = (value - last_value) / (x - last_x)
            step = x - value / slope
        usable = (low <= step) & (step <= high) & np.isfinite(slope)
        if count > FREE_STEPS and count % 2:
            usable[:] = False
        roots[which] = step = np.where(usable, step, (low + high) / 2)
        going = np.abs(step - x) > tolerance
        last_x, last_value = x[going], value[going]
        which, x = which[going], step[going]
        low, high, tolerance = low[going], high[going], tolerance[going]
    return roots
