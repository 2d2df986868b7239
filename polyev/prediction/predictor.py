"""The posterior predictive distribution at any x, mixed over settings and degrees."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from itertools import compress

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.blocks import ROWS, map_blocks
from polyev.inference.candidates import Weights
from polyev.inference.degrees import LOOSE
from polyev.numerics.distributions import student
from polyev.prediction.curve import (
    At,
    Curve,
    Linear,
    Quantity,
    polynomial_curve,
    solved_curves,
    trend,
)
from polyev.prediction.quantiles import Components, condensed
from polyev.prediction.spline import interpolate
from polyev.terms.base import Stage

# The probability below the mean less one standard deviation, for a normal.
ONE_SD = math.erfc(math.sqrt(0.5)) / 2
# A degree with less than this probability cannot move a quantile.
NEGLIGIBLE = 1e-12
# Curves with less probability than this are too few to say what a blank reads.
FEW = 0.05
# A box posterior enters the quantiles as this many effective draws times its probability.
DRAWS, MIN_DRAWS = 4096, 32
# Each draw is blurred by this share of the curve's spread, and drawn in to keep the variance, so
# that the quantiles stay smooth where the noise is small beside that spread.
BLUR = 0.05
VALUES_PER_BLOCK = 2**16
# With more points, and more points times components, quantiles are interpolated.
SOLVED_POINTS, SOLVED_VALUES = 300, 150_000
# Quantiles are found to this share of a standard deviation. Those of a sample, or of settings that
# were thinned, deserve fewer digits.
TOLERANCE, ROUGH_TOLERANCE = 1e-9, 1e-3


class Predictor:
    """A mixture of some curves. `best` is the one that stands for it where one must.

    It works in x and y as they were fitted, and `x_range` is where the data lie.
    """

    def __init__(self, weights: Weights, x_range: tuple[float, float]) -> None:
        self.x_range, mixture = x_range, weights.mixture
        self.is_thinned = mixture is not None and not mixture.is_plain
        if mixture is not None and self.is_thinned:
            thinned = mixture.thinned()
            wanted = [mixture.leader, *((setting, degree) for setting, degree, _ in thinned)]
            self.best, *curves = solved_curves(mixture.scorer, wanted)
            shares = np.array([share for _, _, share in thinned])
        else:
            live = weights.probabilities > NEGLIGIBLE
            degrees, shares = np.array(weights.degrees)[live].tolist(), weights.probabilities[live]
            curves = [polynomial_curve(weights.candidates[degree]) for degree in degrees]
            self.best = curves[degrees.index(weights.best_degree)]
        firm = [curve.degree <= self.best.degree or not _is_loose(curve) for curve in curves]
        firm[int(shares.argmax())] = True
        self.curves = [curve for curve, kept in zip(curves, firm, strict=True) if kept]
        self.shares = shares[firm] / shares[firm].sum()
        if len(self.curves) == 1:
            self.best = self.curves[0]

    def at_zero(self) -> Predictor | None:
        """The mixture of the curves that reach x = 0, unless those have little probability."""
        kept = [curve.axis.reaches_zero for curve in self.curves]
        if all(kept):
            return self
        if (share := self.shares[kept].sum()) < FEW:
            return None
        some = copy(self)
        some.curves, some.shares = list(compress(self.curves, kept)), self.shares[kept] / share
        some.best = some.curves[int(some.shares.argmax())]
        return some

    def band(self, quantity: Quantity, x: Floats, level: float) -> Floats:
        """The centre, the sd and the ends of the central interval, as (4, len(x)).

        One curve has its mean and standard deviation, or its scale if it is a Student-t. The
        moments of a mixture belong to improbable degrees that swing between the points, so it has
        its median and half its central 68.3% width.
        """
        tail = (1 - level) / 2
        if len(self.curves) > 1:
            found = self.quantiles(quantity, x, [0.5, ONE_SD, 1 - ONE_SD, tail, 1 - tail])
            return np.array([found[0], (found[2] - found[1]) / 2, found[3], found[4]])

        def moments(at: At) -> Floats:
            linear = quantity(self.best, at)
            centre, sd = linear.centre, linear.sd
            reach = student.quantile(self.best.dof, 1 - tail) * sd
            return np.array([centre, sd, centre - reach, centre + reach])

        band = self._in_blocks(moments, x, 4)
        if self._samples:
            band[2:] = self.quantiles(quantity, x, [tail, 1 - tail])
        return band

    def mean(self, quantity: Quantity, x: Floats) -> Floats:
        """The mean of the quantity."""

        def means(at: At) -> Floats:
            return np.asarray(self.shares @ [quantity(curve, at).centre for curve in self.curves])

        return np.asarray(self._in_blocks(means, x, 1)[0])

    def quantiles(self, quantity: Quantity, x: Floats, probabilities: Sequence[float]) -> Floats:
        """Quantiles of the quantity, as (len(probabilities), len(x))."""
        count = sum(len(weights) for _, weights in self._samples.values())
        count += len(self.curves) - len(self._samples)
        tolerance = ROUGH_TOLERANCE if self._samples or self.is_thinned else TOLERANCE

        def from_best(at: At) -> Floats:
            """The quantiles less the best curve's centre, and then that centre and its sd."""
            best = quantity(self.best, at)
            centre, sd = best.centre, best.sd
            if count == 1:
                found = np.outer([student.quantile(self.best.dof, p) for p in probabilities], sd)
            else:
                components = self._components(quantity, at, centre)
                found = components.quantiles(probabilities, min(tolerance, 1e-5))
            return np.vstack([found, centre, sd])

        def solve(x: Floats) -> Floats:
            return self._in_blocks(from_best, x, len(probabilities) + 2, VALUES_PER_BLOCK // count)

        many = len(x) > SOLVED_POINTS and len(x) * count > SOLVED_VALUES and count > 1
        # Interpolated error bars have a corner at every point, which a spline could step over.
        if many and self.best.plain.errors is None:
            centre = self._in_blocks(lambda at: quantity(self.best, at).centre, x, 1)[0]
            if np.isfinite(centre).all():
                rows = [*range(len(probabilities)), -1]
                return np.asarray(interpolate(lambda x: solve(x)[rows], x, tolerance) + centre)
        found = solve(x)
        with np.errstate(invalid="ignore"):
            return np.asarray(found[:-2] + found[-2])

    def _in_blocks(
        self, work: Callable[[At], Floats], x: Floats, rows: int, size: int = 4 * ROWS
    ) -> Floats:
        """What `work` gives at each x, in blocks that are small enough for every column."""
        found = np.empty((rows, len(x)))

        def fill(block: slice) -> None:
            with np.errstate(over="ignore", invalid="ignore"):
                found[:, block] = work(At(x[block]))

        size = max(min(size, 4 * VALUES_PER_BLOCK // len(self.best.centre)), 16)
        list(map_blocks(fill, len(x), "Predicting", size))
        return found

    @cached_property
    def _samples(self) -> dict[Curve, tuple[Floats, Floats]]:
        """For each posterior that is a sample, as many draws as its probability deserves."""
        samples = {}
        for curve, share in zip(self.curves, self.shares, strict=True):
            if (sample := curve.sample) is not None:
                wanted = max(DRAWS * share, MIN_DRAWS) * len(sample.weights)
                count = 2 ** round(math.log2(wanted * (sample.weights**2).sum()))
                weights = sample.weights[:count] / sample.weights[:count].sum()
                kept = weights > 1e-6 / count
                samples[curve] = sample.draws[:, :count][:, kept], weights[kept]
        return samples

    def _components(self, quantity: Quantity, at: At, origin: Floats) -> Components:
        """The mixture at each x, measured from `origin`."""
        linears = [quantity(curve, at) for curve in self.curves]
        centres = np.array([linear.centre for linear in linears]) - origin
        dof = np.array([curve.dof for curve in self.curves], float)
        if not self._samples:
            return Components(dof, self.shares[:, None], centres, np.array([q.sd for q in linears]))
        parts = []
        for linear, centre, share in zip(linears, centres, self.shares, strict=True):
            weights, steps, scales = _from_sample(linear, *self._samples[linear.curve])
            parts.append((np.full(len(weights), np.inf), share * weights, centre + steps, scales))
        return Components(*map(np.concatenate, zip(*parts, strict=True)))

    def draw(self, x: Floats, count: int, generator: np.random.Generator) -> Floats:
        """Trends from the posterior, as (count, len(x))."""
        draws = []
        for _ in range(count):
            curve = self.curves[generator.choice(len(self.shares), p=self.shares)]
            draws.append((curve, *curve.draw(generator)))

        def values(at: At) -> Floats:
            found = np.empty((count, len(at.x)))
            for row, (curve, step, beyond) in zip(found, draws, strict=True):
                _, columns, constant, variance = trend(curve, at)
                row[:] = (curve.centre + curve.spread @ step) @ columns
                row += constant + beyond * np.sqrt(variance)
            return found

        return self._in_blocks(values, x, count)


def _from_sample(linear: Linear, draws: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The weights, centres and scales of normals that stand for a sample of ξ : (size, count)."""
    loadings = linear.loadings
    steps = loadings.T @ draws
    steps -= (steps @ weights)[:, None]
    curve_sd = np.linalg.norm(loadings, axis=0)
    sample_sd = np.maximum(np.sqrt(steps**2 @ weights), 1e-300)
    steps *= (math.sqrt(1 - BLUR**2) * curve_sd / sample_sd)[:, None]
    mass, centres, variances = condensed(steps, weights)
    return mass, centres, np.sqrt(variances + (BLUR * curve_sd) ** 2 + linear.noise_variance)


def _is_loose(curve: Curve) -> bool:
    """Whether the data leave a polynomial free to swing between the points."""
    if curve.degree < 2 or curve.setting.only(Stage.TREND):
        return False
    at = At(curve.axis.back(curve.basis.between_nodes()))
    limit = (LOOSE * curve.sigma) ** 2 * at.covariance(curve).variance
    return bool((trend(curve, at).sd ** 2 > limit).any())
