"""Reading a curve backwards: the x at which it takes a value, and how far that x can be off."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev

from polyev.core.arrays import Floats
from polyev.core.prediction.predictor import Predictor

# Offsets, in widths of the data, at which to look outwards. An interval that still holds the
# reading a billion widths away is open.
OUTWARDS = np.geomspace(1e-3, 1e9, 121)
GRID = 129


@dataclass(frozen=True)
class Solution:
    """An x at which the mean curve equals the reading.

    Attributes
    ----------
    lower, upper
        The ends of the stretch of x round it whose predictive interval holds the reading. An open
        end is None. Both equal x if even the interval at x misses the reading.
    turning_point
        Whether the curve turns within that stretch, so that the reading pins x down poorly.
    """

    x: float
    lower: float | None
    upper: float | None
    extrapolated: bool
    turning_point: bool


@dataclass(frozen=True)
class Inverse:
    """The solutions for one reading `y`.

    Attributes
    ----------
    solutions
        All inside the data, or else the nearest one outside, or none.
    closest
        With no solution inside the data, the x there at which the curve comes closest, and the
        curve's value. None if the curve is flat.
    """

    y: float
    solutions: tuple[Solution, ...]
    closest: tuple[float, float] | None


def invert(predictor: Predictor, y: float, level: float) -> Inverse:
    """Every x in the data's range at which the mean curve equals `y`, with its interval."""
    basis, mean = predictor.basis, predictor.mean
    low, high = basis.low, basis.high
    if not mean[1:].any() or low == high:
        return Inverse(y, (), None)

    def gap(x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return basis.evaluate(mean, x) - y

    turns = _turning_points(predictor)
    outside = [low - (high - low) * OUTWARDS, high + (high - low) * OUTWARDS]
    landmarks = np.unique(np.hstack([turns, basis.nodes, np.linspace(low, high, GRID), *outside]))
    landmarks = landmarks[np.isfinite(gap(landmarks))]
    # A curve that touches y at a turning point or at an end of the data has no change of sign.
    rounding = 2.0**-50 * np.abs(mean) @ np.abs(basis.values(landmarks, len(mean) - 1))
    special = np.isin(landmarks, [low, high, *turns])
    signs = np.where(special & (np.abs(gap(landmarks)) <= rounding), 0, np.sign(gap(landmarks)))
    crossing = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    touching = landmarks[(signs == 0) & np.append(True, signs[:-1] != 0)]
    roots = np.sort(np.append(touching, _narrow(gap, landmarks[crossing], landmarks[crossing + 1])))

    distance, closest = np.maximum(low - roots, roots - high), None
    if (distance <= 0).any():
        roots = roots[distance <= 0]
    else:
        roots = roots[np.argsort(distance)[:1]]
        within = landmarks[(low <= landmarks) & (landmarks <= high)]
        nearest = within[[np.abs(gap(within)).argmin()]]
        closest = float(nearest[0]), float(basis.evaluate(mean, nearest)[0])

    def holds(x: Floats) -> Floats:
        return predictor.holds(x, y, level)

    misses = landmarks[holds(landmarks) < 0] if len(roots) else landmarks
    solutions = []
    for root in roots.tolist():
        lower = _edge(holds, root, misses[misses < root][-1:], landmarks)
        upper = _edge(holds, root, misses[misses > root][:1], landmarks)
        left, right = -np.inf if lower is None else lower, np.inf if upper is None else upper
        turning = (max(left, min(low, root)) <= turns) & (turns <= min(right, max(high, root)))
        solutions.append(Solution(root, lower, upper, not low <= root <= high, bool(turning.any())))
    return Inverse(y, tuple(solutions), closest)


def _turning_points(predictor: Predictor) -> Floats:
    basis, mean = predictor.basis, predictor.mean
    # Built from the nodes, not from samples, so that timestamps lose nothing.
    middle, half = (basis.high + basis.low) / 2, (basis.high - basis.low) / 2
    curve = Chebyshev(mean[-1:])
    for k in reversed(range(len(mean) - 1)):
        curve = curve * (Chebyshev([middle - basis.nodes[k], half]) * basis.scales[k]) + mean[k]
    slope = curve.deriv()
    roots = slope.trim(1e-15 * np.abs(slope.coef).max()).roots()
    return np.asarray(middle + half * roots[roots.imag == 0].real, np.float64)


def _edge(
    holds: Callable[[Floats], Floats], root: float, miss: Floats, landmarks: Floats
) -> float | None:
    """Where the interval stops holding the reading, between the root and the nearest `miss`."""
    start = np.array([root])
    if holds(start)[0] < 0:
        return root
    if not len(miss):
        return None
    between = landmarks[(landmarks - root) * (miss - landmarks) > 0]
    if len(between):
        start = between[[np.abs(between - miss).argmin()]]
    return float(_narrow(holds, start, miss)[0])


def _narrow(function: Callable[[Floats], Floats], start: Floats, stop: Floats) -> Floats:
    """A zero in each bracket, by regula falsi with the Illinois step, to a float's precision."""
    if not len(start):
        return start
    at_start, at_stop = function(start), function(stop)
    for count in range(200):
        with np.errstate(divide="ignore", invalid="ignore"):
            share = at_stop / (at_stop - at_start)
        # Every third step bisects, which bounds the work where the function is nearly a step.
        share = np.where(at_stop == 0, 0, 0.5 if count % 3 == 2 else np.nan_to_num(share, nan=0.5))
        new = stop + share * (start - stop)
        if ((at_stop == 0) | (np.abs(start - stop) <= 2 * np.spacing(np.abs(stop)))).all():
            break
        at_new = function(new)
        crossed = np.sign(at_new) != np.sign(at_stop)
        start, at_start = np.where(crossed, stop, start), np.where(crossed, at_stop, at_start / 2)
        stop, at_stop = new, at_new
    return stop
