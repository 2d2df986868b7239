"""Reading a curve backwards: the x at which it takes a value, and how far that x can be off."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev

from polyev.base.arrays import Floats
from polyev.numerics.basis import Basis
from polyev.prediction.predictor import Predictor

# Offsets, in widths of the data, at which to look outwards. An interval that still holds the
# reading a billion widths away is open.
OUTWARDS = np.geomspace(1e-3, 1e9, 121)
GRID = 129
# A root this share of the data's width past their end is at the end, but for rounding.
AT_THE_END = 1e-9
# Between sparse points, improbable high degrees can drag the averaged mean far from where a reading
# would fall. Once it is a standard deviation's worth of probability off, the median is inverted.
STRAY = 0.16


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
    curve
        ``mean``, or ``median`` where the mean strays from the bulk of the prediction.
    """

    y: float
    solutions: tuple[Solution, ...]
    closest: tuple[float, float] | None
    curve: str = "mean"


def invert(predictor: Predictor, y: float, level: float) -> Inverse:
    """Every x in the data's range at which the mean curve equals `y`, with its interval."""
    basis, mean, tail = predictor.basis, predictor.mean, (1 - level) / 2
    low, high = basis.low, basis.high
    if not mean[1:].any() or low == high:
        return Inverse(y, (), None)

    def gap(x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return basis.evaluate(mean, x) - y

    def median_gap(x: Floats) -> Floats:
        return predictor.above(x, y, tail) - 0.5

    def holds(x: Floats) -> Floats:
        return 0.5 - tail - np.abs(median_gap(x))

    turns, anchor_turns = (_turning_points(basis, curve) for curve in (mean, predictor.anchor))
    outside = [low - (high - low) * OUTWARDS, high + (high - low) * OUTWARDS]
    inside = [basis.nodes, np.linspace(low, high, GRID)]
    marks = np.unique(np.hstack([turns, anchor_turns, *inside, *outside]))
    marks = marks[np.isfinite(gap(marks))]
    medians = median_gap(marks)
    # A curve that only touches y, at a turning point, has no change of sign.
    rounding = 2.0**-50 * np.abs(mean) @ np.abs(basis.values(marks, len(mean) - 1))
    touches = np.isin(marks, turns) & (np.abs(gap(marks)) <= rounding)
    roots, curve = _roots(gap, marks, np.where(touches, 0, gap(marks)), basis), "mean"
    if len(predictor.posteriors) > 1:
        median_roots = _roots(median_gap, marks, medians, basis)
        within = median_roots[(low <= median_roots) & (median_roots <= high)]
        if predictor.mean_strays(np.append(roots, within), STRAY).any():
            roots, turns, curve = median_roots, anchor_turns, "median"

    misses, solutions = marks[np.abs(medians) > 0.5 - tail], []
    for root in roots.tolist():
        lower = _edge(holds, root, misses[misses < root][-1:], marks)
        upper = _edge(holds, root, misses[misses > root][:1], marks)
        left = max(-np.inf if lower is None else lower, min(low, root))
        right = min(np.inf if upper is None else upper, max(high, root))
        turning = bool(((left <= turns) & (turns <= right)).any())
        solutions.append(Solution(root, lower, upper, not low <= root <= high, turning))
    closest = None
    if all(solution.extrapolated for solution in solutions):
        x = marks[(low <= marks) & (marks <= high)]
        values = basis.evaluate(mean if curve == "mean" else predictor.anchor, x)
        nearest = np.abs(values - y).argmin()
        closest = float(x[nearest]), float(values[nearest])
    return Inverse(y, tuple(solutions), closest, curve)


def _roots(function: Callable[[Floats], Floats], x: Floats, values: Floats, basis: Basis) -> Floats:
    """All zeros within the data, else the nearest outside, given the function's values at `x`."""
    signs = np.sign(values)
    crossing = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    touching = x[(signs == 0) & np.append(True, signs[:-1] != 0)]
    roots = np.sort(np.append(touching, _narrow(function, x[crossing], x[crossing + 1])))
    distance = np.maximum(basis.low - roots, roots - basis.high)
    if (within := distance <= AT_THE_END * (basis.high - basis.low)).any():
        return np.asarray(np.clip(roots[within], basis.low, basis.high))
    return roots[np.argsort(distance)[:1]]


def _turning_points(basis: Basis, mean: Floats) -> Floats:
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
