"""The posterior predictive distribution at any x, mixed over noise settings and degrees."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.blocks import ROWS, map_blocks
from polyev.data.transform import LN10
from polyev.inference.candidates import Candidate
from polyev.prediction.mixture import Mixture, condensed, standard_quantile
from polyev.prediction.spline import interpolate

# The probability below the mean less one standard deviation, for a normal.
ONE_SD = math.erfc(math.sqrt(0.5)) / 2
# A candidate with less than this share of the tail probability cannot move a quantile.
NEGLIGIBLE = 1e-9
# A degree above the best stays out of the average if its curve is this many times less sure than
# one reading, somewhere between the points.
LOOSE = 30
# A box posterior enters the quantiles as this many effective draws times its probability.
DRAWS, MIN_DRAWS = 4096, 32
# Each draw is blurred by this share of the curve's spread, and drawn in to keep the variance, so
# that the quantiles stay smooth where the noise is small beside that spread.
BLUR = 0.05
VALUES_PER_BLOCK = 2**19
# With more points, and more points times components, quantiles are interpolated.
SOLVED_POINTS, SOLVED_VALUES = 300, 8000
# Quantiles are found to this share of a standard deviation. A sample's deserve fewer digits.
TOLERANCE, SAMPLE_TOLERANCE = 1e-9, 1e-3


class Linear(NamedTuple):
    """A quantity at some x under one candidate: ``centre + loadingsᵀ·ξ`` plus normal noise.

    ξ is as in `Posterior`, and `loadings` has shape (degree + 1, len(x)).
    """

    centre: Floats
    loadings: Floats
    noise_variance: Floats | float = 0.0

    @property
    def sd(self) -> Floats:
        variance: Floats = np.einsum("ij,ij->j", self.loadings, self.loadings)
        return np.sqrt(variance + self.noise_variance)


Quantity = Callable[[Candidate, Floats], Linear]


def curve(candidate: Candidate, x: Floats) -> Linear:
    """The curve itself."""
    centre, spread = candidate.posterior.rounded
    values = candidate.posterior.basis.values(x, candidate.degree)
    return Linear(centre @ values, spread.T @ values)


def reading(candidate: Candidate, x: Floats, n_readings: int = 1) -> Linear:
    """A new reading, or the mean of several. It is a sound one, and independent of the old ones."""
    shape = candidate.regression.setting.reading_variance(x, n_readings)
    return curve(candidate, x)._replace(noise_variance=candidate.posterior.sigma**2 * shape)


def slope(candidate: Candidate, x: Floats) -> Linear:
    """The slope of the curve."""
    centre, spread = candidate.posterior.rounded
    slopes = candidate.posterior.basis.slopes(x, candidate.degree)
    return Linear(centre @ slopes, spread.T @ slopes)


def slope_of_antilog(candidate: Candidate, x: Floats) -> Linear:
    """The slope of 10 to the power of the curve, to first order in the coefficients."""
    level, rate = curve(candidate, x), slope(candidate, x)
    factor = LN10 * 10.0**level.centre
    loadings = rate.loadings + LN10 * rate.centre * level.loadings
    return Linear(factor * rate.centre, factor * loadings)


def _from_sample(linear: Linear, draws: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The weights, centres and scales of normals that stand for a sample of ξ : (size, count)."""
    steps = linear.loadings.T @ draws
    steps -= (steps @ weights)[:, None]
    curve_sd = np.linalg.norm(linear.loadings, axis=0)
    sample_sd = np.maximum(np.sqrt(steps**2 @ weights), 1e-300)
    steps *= (math.sqrt(1 - BLUR**2) * curve_sd / sample_sd)[:, None]
    mass, centres, variances = condensed(steps, weights)
    return mass, centres, np.sqrt(variances + (BLUR * curve_sd) ** 2 + linear.noise_variance)


def _is_loose(candidate: Candidate) -> bool:
    """Whether the data leave the curve free to swing between the points."""
    posterior = candidate.posterior
    nodes = np.sort([posterior.basis.low, *posterior.basis.nodes, posterior.basis.high])
    nodes = np.clip(nodes, posterior.basis.low, posterior.basis.high)
    between = (nodes[:-1, None] + np.outer(np.diff(nodes), [0.25, 0.5, 0.75])).ravel()
    linear = reading(candidate, between)
    return bool((linear.sd**2 > LOOSE**2 * linear.noise_variance).any())


class Predictor:
    """A mixture of some candidates. `best` is the one that stands for it where one must.

    It works in x and y as they were fitted, and `x_range` is where the data lie.
    """

    def __init__(
        self, candidates: Sequence[Candidate], best: Candidate, x_range: tuple[float, float]
    ) -> None:
        self.best, self.basis, self.x_range = best, best.posterior.basis, x_range
        self.candidates = [c for c in candidates if c.degree <= best.degree or not _is_loose(c)]
        self.shares = np.array([candidate.probability for candidate in self.candidates])
        self.shares /= self.shares.sum()

    def band(self, quantity: Quantity, x: Floats, level: float) -> Floats:
        """The centre, the sd and the ends of the central interval, as (4, len(x)).

        One candidate has its mean and standard deviation, or its scale if it is a Student-t. The
        moments of a mixture belong to improbable degrees that swing between the points, so it has
        its median and half its central 68.3% width.
        """
        tail = (1 - level) / 2
        if len(self.candidates) > 1:
            found = self.quantiles(quantity, x, [0.5, ONE_SD, 1 - ONE_SD, tail, 1 - tail])
            return np.array([found[0], (found[2] - found[1]) / 2, found[3], found[4]])
        band = np.empty((4, len(x)))
        self._moments(quantity, x, out=band[:2])
        self._quantiles(quantity, x, [tail, 1 - tail], band[:2], out=band[2:])
        return band

    def quantiles(self, quantity: Quantity, x: Floats, probabilities: list[float]) -> Floats:
        """Quantiles of the quantity, as (len(probabilities), len(x))."""
        moments = self._moments(quantity, x, np.empty((2, len(x))))
        return self._quantiles(
            quantity, x, probabilities, moments, np.empty((len(probabilities), len(x)))
        )

    def _moments(self, quantity: Quantity, x: Floats, out: Floats) -> Floats:
        """Write the best candidate's centre and sd into `out`."""

        def fill(rows: slice) -> None:
            with np.errstate(over="ignore", invalid="ignore"):
                linear = quantity(self.best, x[rows])
                out[0, rows], out[1, rows] = linear.centre, linear.sd

        list(map_blocks(fill, len(x), "Predicting", 4 * ROWS))
        return out

    def _quantiles(
        self,
        quantity: Quantity,
        x: Floats,
        probabilities: list[float],
        moments: Floats,
        out: Floats,
    ) -> Floats:
        components = sum(len(weights) for _, weights in self._samples.values())
        components += len(self.candidates) - len(self._samples)
        least = NEGLIGIBLE * min(min(p, 1 - p) for p in probabilities)

        tolerance = SAMPLE_TOLERANCE if self._samples else TOLERANCE

        def solve(x: Floats) -> Floats:
            def block(rows: slice) -> Floats:
                with np.errstate(over="ignore", invalid="ignore"):
                    mixture = self._mixture(quantity, x[rows], least)
                    return np.array([mixture.quantile(p, tolerance) for p in probabilities])

            size = max(1, VALUES_PER_BLOCK // components)
            return np.hstack(list(map_blocks(block, len(x), "Finding intervals", size)))

        many = len(x) > SOLVED_POINTS and len(x) * components > SOLVED_VALUES
        # Interpolated error bars have a corner at every point, which a spline could step over.
        smooth = self.best.regression.model.noise.errors is None
        with np.errstate(over="ignore", invalid="ignore"):
            if components == 1:
                factors = standard_quantile(self.best.posterior.dof, np.array(probabilities))
                np.multiply(factors[:, None], moments[1], out=out)
            elif many and smooth and np.isfinite(moments).all():
                out[:] = interpolate(solve, x, tolerance * moments[1])
            else:
                out[:] = solve(x)
            out += moments[0]
        return out

    @cached_property
    def _samples(self) -> dict[Candidate, tuple[Floats, Floats]]:
        """For each posterior that is a sample, as many draws as its probability deserves."""
        samples = {}
        for candidate, share in zip(self.candidates, self.shares, strict=True):
            if (sample := candidate.posterior.sample) is not None:
                wanted = max(DRAWS * share, MIN_DRAWS) * len(sample.weights)
                count = 2 ** round(math.log2(wanted * (sample.weights**2).sum()))
                weights = sample.weights[:count] / sample.weights[:count].sum()
                kept = weights > 1e-6 / count
                samples[candidate] = sample.draws[:, :count][:, kept], weights[kept]
        return samples

    def _mixture(self, quantity: Quantity, x: Floats, least: float) -> Mixture:
        """The mixture at each x, measured from the best candidate's centre."""
        origin, parts = quantity(self.best, x).centre, []
        for candidate, share in zip(self.candidates, self.shares, strict=True):
            if share < least:
                continue
            linear = quantity(candidate, x)
            weights, centres, scales = np.ones((1, len(x))), np.zeros((1, len(x))), linear.sd[None]
            if candidate in self._samples:
                weights, centres, scales = _from_sample(linear, *self._samples[candidate])
            dof = np.full(len(weights), candidate.posterior.dof)
            parts.append((dof, share * weights, centres + (linear.centre - origin), scales))
        return Mixture(*map(np.concatenate, zip(*parts, strict=True)))

    def draw(self, x: Floats, count: int, generator: "np.random.Generator") -> Floats:
        """Curves from the posterior, as (count, len(x))."""
        curves = np.empty((count, len(x)))
        for row in curves:
            posterior = self.candidates[generator.choice(len(self.shares), p=self.shares)].posterior
            row[:] = posterior.basis.evaluate(posterior.draw(generator), x)
        return curves
