"""The posterior predictive distribution at any x, averaged over degrees."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from polyev.base.arrays import Flags, Floats
from polyev.base.blocks import map_blocks
from polyev.noise.level import Noise
from polyev.prediction.mixture import Components, quantile, tail_of
from polyev.priors.posterior import Posterior

# A degree with less than this share of the tail probability cannot move a quantile.
NEGLIGIBLE = 1e-9
# A box posterior enters the quantiles as this many effective draws times its probability.
DRAWS, MIN_DRAWS = 4096, 32
# Each draw is blurred by this share of the curve's spread, and drawn in to keep the variance, so
# that the quantiles stay smooth where the noise is small beside that spread.
BLUR = 0.05
VALUES_PER_BLOCK = 2**17


class Predictor:
    """A mixture of the posteriors of some degrees, with their probabilities.

    Attributes
    ----------
    mean, anchor
        The coefficients, in `basis`, of the mean curve and of the likeliest degree's. Intervals are
        measured from the second, since far from the data the first is vast beside them.
    """

    def __init__(
        self, posteriors: Sequence[Posterior], shares: Sequence[float], noise: Noise, x: Floats
    ) -> None:
        self.posteriors, self.shares = list(posteriors), np.array(shares)
        self.basis = posteriors[-1].basis
        self._noise, self._x = noise, x
        centres = np.zeros((len(posteriors), posteriors[-1].degree + 1))
        for centre, posterior in zip(centres, posteriors, strict=True):
            centre[: posterior.degree + 1] = posterior.rounded[0]
        self.anchor: Floats = centres[self.shares.argmax()]
        self.mean: Floats = self.anchor + self.shares @ (centres - self.anchor)
        self._degrees = list(zip(posteriors, shares, centres, strict=True))

    @cached_property
    def _error_bars(self) -> tuple[Floats, Floats]:
        """The distinct x, and the root mean square of the relative error bars at each."""
        assert self._noise.errors is not None
        x, group = np.unique(self._x, return_inverse=True)
        squares = np.bincount(group, (self._noise.errors / self._noise.unit) ** 2)
        return x, np.sqrt(squares / np.bincount(group))

    def relative_error(self, x: Floats) -> Floats:
        """A new reading's error beside the median: interpolated in x, and level past the ends."""
        return np.ones(len(x)) if self._noise.errors is None else np.interp(x, *self._error_bars)

    def moments(self, x: Floats) -> Floats:
        """The mean, a new reading's sd and the curve's sd, as (3, len(x))."""
        return np.hstack(
            list(map_blocks(lambda rows: self._moments(x[rows]), len(x), "Predicting"))
        )

    def _moments(self, x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            values, mean = (
                self.basis.values(x, len(self.mean) - 1),
                self.basis.evaluate(self.mean, x),
            )
            curve, noise = np.zeros(len(x)), 0.0
            for posterior, share, centre in self._degrees:
                spread = posterior.rounded[1]
                variance = ((spread.T @ values[: len(spread)]) ** 2).sum(axis=0)
                curve += share * (variance + ((centre - self.mean) @ values) ** 2)
                noise += share * posterior.sigma**2
            reading = curve + noise * self.relative_error(x) ** 2
        return np.array([mean, np.sqrt(reading), np.sqrt(curve)])

    def offsets(self, x: Floats, level: float) -> Floats:
        """The ends of the central interval for a new reading, less `anchor`, as (2, len(x))."""
        tail = (1 - level) / 2

        def solve(rows: slice) -> Floats:
            parts = self._components(x[rows], tail)
            return np.array([quantile(parts, tail, -1), quantile(parts, tail, 1)])

        return np.hstack(list(map_blocks(solve, len(x), "Finding intervals", self._block)))

    def above(self, x: Floats, y: Floats | float, tail: float) -> Floats:
        """The probability that a new reading at x is above y, accurate beside `tail`."""
        with np.errstate(over="ignore", invalid="ignore"):
            gap = y - self.basis.evaluate(self.anchor, x)

        def chance(rows: slice) -> Floats:
            with np.errstate(over="ignore", invalid="ignore"):
                return np.asarray(tail_of(self._components(x[rows], tail), gap[rows], 1)[0])

        return np.hstack(list(map_blocks(chance, len(x), "Reading backwards", self._block)))

    def mean_strays(self, x: Floats, tail: float) -> Flags:
        """Where improbable degrees drag the mean so far that under `tail` lies beyond it."""
        if len(self.posteriors) == 1 or not len(x):
            return np.zeros(len(x), bool)
        with np.errstate(over="ignore", invalid="ignore"):
            above = self.above(x, self.basis.evaluate(self.mean, x), tail)
        return np.minimum(above, 1 - above) < tail

    @cached_property
    def _clouds(self) -> dict[int, tuple[Floats, Floats]]:
        """For each box posterior, as many of its draws as its probability deserves."""
        clouds = {}
        for posterior, share, _ in self._degrees:
            if (cloud := posterior.cloud) is not None:
                wanted = max(DRAWS * share, MIN_DRAWS) * len(cloud.weights)
                count = 2 ** round(math.log2(wanted * (cloud.weights**2).sum()))
                weights = cloud.weights[:count] / cloud.weights[:count].sum()
                kept = weights > 1e-6 / count
                clouds[posterior.degree] = cloud.draws[:, :count][:, kept].T, weights[kept]
        return clouds

    @property
    def _block(self) -> int:
        count = sum(len(weights) for _, weights in self._clouds.values()) or len(self.posteriors)
        return max(1, VALUES_PER_BLOCK // count)

    def _components(self, x: Floats, tail: float) -> list[Components]:
        """The mixture at each x, measured from `anchor`."""
        values, error = self.basis.values(x, len(self.mean) - 1), self.relative_error(x)
        parts = []
        for posterior, share, centre in self._degrees:
            if share < NEGLIGIBLE * tail:
                continue
            middle, spread = (centre - self.anchor) @ values, posterior.rounded[1]
            loadings = spread.T @ values[: len(spread)]
            curve_sd = np.linalg.norm(loadings, axis=0)
            centres, weights = middle[None], np.ones(1)
            if posterior.cloud is not None:
                draws, weights = self._clouds[posterior.degree]
                steps = draws @ loadings
                steps -= weights @ steps
                sd = np.maximum(np.sqrt(weights @ steps**2), 1e-300)
                centres = middle + steps * (math.sqrt(1 - BLUR**2) * curve_sd / sd)
                curve_sd = BLUR * curve_sd
            scale = np.hypot(posterior.sigma * error, curve_sd)
            parts.append(Components(share * weights, centres, scale, posterior.dof))
        return parts

    def draw(self, count: int, generator: "np.random.Generator") -> list[Floats]:
        """Coefficients, in the basis, of curves from the posterior, across degrees."""
        shares = self.shares / self.shares.sum()
        return [
            self.posteriors[generator.choice(len(shares), p=shares)].draw(generator)
            for _ in range(count)
        ]
