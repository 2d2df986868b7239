"""Reading a curve backwards: the x at which it takes a value, and how far that x can be off."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Flags, Floats, Integers, distinct
from polyev.base.records import Record
from polyev.numerics.roots import find_roots
from polyev.prediction.curve import At, Curve, Quantity, slope
from polyev.prediction.predictor import Predictor

# Offsets, in widths of the data, at which to look outwards. An interval that still holds the
# reading a billion widths away is open.
OUTWARDS = np.append(np.geomspace(1e-3, 10, 25), np.geomspace(30, 1e9, 12))
GRID = 65
READINGS_PER_BLOCK = 4096


@dataclass(frozen=True)
class Solution:
    """An x at which the central curve equals the reading.

    Attributes
    ----------
    lower, upper
        The ends of the stretch of x round it whose predictive interval holds the reading. An open
        end is None.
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
        ``mean`` for one degree, and ``median`` for an average.
    """

    y: float
    solutions: tuple[Solution, ...]
    closest: tuple[float, float] | None
    curve: str


class Roots(Record, frozen=True):
    """The solutions for many readings, by reading and then by x. An open end is infinite."""

    reading: Integers
    x: Floats
    lower: Floats
    upper: Floats
    extrapolated: Flags
    turning_point: Flags


class Inverter:
    """The centre and the interval of a quantity, tabulated so that any reading can be bracketed."""

    def __init__(self, predictor: Predictor, quantity: Quantity, level: float) -> None:
        self.predictor, self.quantity, self.tail = predictor, quantity, (1 - level) / 2
        self.low, self.high = predictor.x_range
        self.flat = self.low == self.high or all(curve.is_flat for curve in predictor.curves)
        outwards, best = (self.high - self.low) * OUTWARDS, predictor.best
        if predictor.is_thinned:  # further out, a mixture's tails belong to its least likely curves
            outwards = outwards[OUTWARDS < 1e3]
        inside = [np.linspace(self.low, self.high, GRID), best.landmarks(self.low, self.high)]
        knots = distinct(np.hstack([self.low - outwards, *inside, self.high + outwards]))
        self.turns = _turning_points(best, knots)
        knots = distinct(knots, self.turns)
        table = predictor.quantiles(quantity, knots, [self.tail, 0.5, 1 - self.tail])
        if len(predictor.curves) == 1:
            table[1] = self._best_curve(knots)
        finite = np.isfinite(table).all(axis=0)
        self.knots, (self.lowers, self.centres, self.uppers) = knots[finite], table[:, finite]
        self.inside = (self.low <= self.knots) & (self.knots <= self.high)

    def centre(self, x: Floats) -> Floats:
        """The central curve: one curve's mean, or a mixture's median."""
        if len(self.predictor.curves) == 1:
            return self._best_curve(x)
        return np.asarray(self.predictor.quantiles(self.quantity, x, [0.5])[0])

    def lower(self, x: Floats) -> Floats:
        """The lower end of the interval."""
        return np.asarray(self.predictor.quantiles(self.quantity, x, [self.tail])[0])

    def upper(self, x: Floats) -> Floats:
        """The upper end of the interval."""
        return np.asarray(self.predictor.quantiles(self.quantity, x, [1 - self.tail])[0])

    def _best_curve(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return self.quantity(self.predictor.best, At(x)).centre

    def closest(self, y: float) -> tuple[Floats, Floats]:
        """The point of the central curve, within the data, that is nearest to `y`."""
        nearest = np.where(self.inside, np.abs(self.centres - y), np.inf).argmin()
        return self.knots[[nearest]], self.centres[[nearest]]

    def roots(self, y: Floats) -> tuple[Integers, Floats]:
        """For each reading, every root within the data, or else the nearest one outside.

        Returns the index of the reading that each root is for, and the root.
        """
        asked = np.flatnonzero(np.isfinite(y) & (not self.flat))
        reading, x = self._roots(self.centre, self.centres, y, asked)
        # Far from the data the median can level off where the best curve does not.
        left = asked[np.bincount(reading, minlength=len(asked)) == 0]
        more, beyond = self._roots(self._best_curve, self._best_curve(self.knots), y, left)
        reading, x = np.append(reading, more), np.append(x, beyond)
        sequence = np.argsort(reading, kind="stable")
        return reading[sequence], x[sequence]

    def solve(self, y: Floats) -> Roots:
        """The roots, with their intervals."""
        reading, x = self.roots(y)
        lower, upper = self.ends(x, y[reading])
        left_end = np.maximum(lower, np.minimum(self.low, x))[:, None]
        right_end = np.minimum(upper, np.maximum(self.high, x))[:, None]
        turning = ((left_end <= self.turns) & (self.turns <= right_end)).any(axis=1)
        return Roots(reading, x, lower, upper, (x < self.low) | (x > self.high), turning)

    def _roots(
        self, function: Callable[[Floats], Floats], values: Floats, y: Floats, asked: Integers
    ) -> tuple[Integers, Floats]:
        """The reading that each root is for, and the root. `values` is `function` at the knots."""
        knots = self.knots
        # A curve that only touches y, at a turning point or an end, has no change of sign.
        rounding = 2.0**-48 * np.abs(values[self.inside]).max()
        distance = np.maximum(self.low - knots, knots - self.high)
        cell_distance = np.append(np.maximum(distance[:-1], distance[1:]), np.inf)
        found = [np.empty((2, 0), np.int64)]
        for start in range(0, len(asked), READINGS_PER_BLOCK):
            block = asked[start : start + READINGS_PER_BLOCK]
            above, below = values > y[block, None] + rounding, values < y[block, None] - rounding
            touches = ~(above | below)
            touches[:, 1:] &= ~touches[:, :-1]
            away = np.where(touches, distance, np.inf)
            crosses = above[:, :-1] & below[:, 1:] | below[:, :-1] & above[:, 1:]
            np.copyto(away[:, :-1], cell_distance[:-1], where=crosses)
            chosen = away <= 0
            nearest = np.arange(len(block)), away.argmin(axis=1)
            chosen[nearest] = np.isfinite(away[nearest])
            rows, cells = np.nonzero(chosen)
            found.append(np.array([block[rows], cells]))
        reading, cells = np.hstack(found)
        x = knots[cells]
        crossing = np.abs(values[cells] - y[reading]) > rounding
        x[crossing] = self._narrow(function, values, cells[crossing], y[reading[crossing]])
        return reading, x

    def ends(self, x: Floats, y: Floats) -> Floats:
        """Where the interval stops holding each reading, to the left and the right of its root."""
        count = len(self.knots)
        misses = np.empty((2, len(x)), np.int64)
        for start in range(0, len(x), READINGS_PER_BLOCK):
            rows = slice(start, start + READINGS_PER_BLOCK)
            miss = (y[rows, None] < self.lowers) | (y[rows, None] > self.uppers)
            left, right = miss & (self.knots < x[rows, None]), miss & (self.knots > x[rows, None])
            misses[0, rows] = np.where(left.any(1), count - 1 - left[:, ::-1].argmax(1), -1)
            misses[1, rows] = np.where(right.any(1), right.argmax(1), -1)
        ends = np.full(misses.shape, [[-np.inf], [np.inf]])
        cells, both = np.minimum(misses - [[0], [1]], count - 2), np.broadcast_to(y, misses.shape)
        for function, values, side in ((self.lower, self.lowers, -1), (self.upper, self.uppers, 1)):
            passed = (misses >= 0) & (side * (both - values[misses]) > 0)
            ends[passed] = self._narrow(function, values, cells[passed], both[passed])
        return np.array([np.minimum(ends[0], x), np.maximum(ends[1], x)])

    def _narrow(
        self, function: Callable[[Floats], Floats], values: Floats, cells: Integers, y: Floats
    ) -> Floats:
        """The x at which `function` is y, between each of these knots and the next."""
        low, high = self.knots[cells], self.knots[cells + 1]
        rise = values[cells + 1] - values[cells]
        sign, rate = np.where(rise < 0, -1, 1), np.maximum(np.abs(rise) / (high - low), 1e-300)
        with np.errstate(over="ignore"):
            start = low + sign * (y - values[cells]) / rate
        tolerance = 1e-8 * (high - low) + np.spacing(np.abs(low))

        def gap(x: Floats, which: Integers) -> Floats:
            return np.asarray(sign[which] * (function(x) - y[which]))

        return find_roots(gap, (low, high), start, rate, tolerance)


def _turning_points(curve: Curve, knots: Floats) -> Floats:
    """Where a trend is level, between knots at which its slopes differ in sign."""
    with np.errstate(over="ignore", invalid="ignore"):
        signs = np.sign(slope(curve, At(knots)).centre)
    cells = np.flatnonzero((signs[:-1] != 0) & (signs[:-1] * signs[1:] <= 0))
    low, high = knots[cells], knots[cells + 1]

    def rising(x: Floats, which: Integers) -> Floats:
        return np.asarray(-signs[cells[which]] * slope(curve, At(x)).centre)

    return find_roots(rising, (low, high), (low + high) / 2, 0.0, 1e-10 * (high - low))
