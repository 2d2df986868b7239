"""The `cauchy` and `jzs` priors: Bayes factors that ignore the units and origin of x and y.

Both mix Zellner's g-prior over g ~ InverseGamma(1/2, n·scale²/2) (Zellner and Siow 1980). `jzs`
adds all terms to degree 0 at once. `cauchy` adds them one at a time, each a Bayesian t-test
(Rouder et al. 2009), so that a steep slope does not widen the prior on the curvature.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.records import Record
from polyev.priors.base import Prior
from polyev.priors.posterior import Posterior, flat_posterior
from polyev.priors.weights import LEVEL_CENTRE, LEVEL_WIDTH

# Where a level that was set aside is integrated, in standard errors from its estimate.
LEVEL_NODES = np.arange(-4.0, 9.0)
# Where the Bayes factors of known noise are tabulated, in log(1 + S).
FALLS = np.append(np.arange(0, 16, 0.04), np.arange(16.0, 100.0, 4))


class Chain(Record, frozen=True, eq=True):
    """The Bayes factors that lead from degree 0 to each degree. They need only sums of squares.

    Arrays have the degrees from 0 up along their last axis.

    Attributes
    ----------
    dof
        The degrees of freedom that degree 0 leaves.
    stepwise
        Whether each degree is tested against the one below. If not, it is against degree 0.
    """

    n_points: int
    dof: int
    width: float
    stepwise: bool

    def relative_evidence(self, rss: Floats, sigma: float | None) -> Floats:
        """The log evidence of each degree against degree 0."""
        values = self._summed(rss, sigma, rough=False)
        return values if sigma is None else values + (rss[..., :1] - rss) / (2 * sigma**2)

    def evidence(self, rss: Floats, sigma: float | None) -> Floats:
        """The log evidence of whitened data, less log R₀₀, to about four decimals.

        Degree 0 has a flat prior on the constant, and 1/σ if σ is free.
        """
        values, half = self._summed(rss, sigma, rough=True), self.dof / 2
        if sigma is None:
            return values + math.lgamma(half) - math.log(2) - half * np.log(np.pi * rss[..., :1])
        return values - half * math.log(2 * math.pi * sigma**2) - rss / (2 * sigma**2)

    def evidence_at_any_level(self, rss: Floats, stated: float) -> Floats:
        """The evidence under known noise, integrated over a level that may not be the stated one.

        The chain for unknown noise will not do: it has another prior on large terms, which would
        decide against the stated level on any strongly curved data.
        """
        values, lower = np.full(rss.shape, -np.inf), self._partners(rss.shape[-1] - 1)
        falls = rss[..., None, lower] - rss[..., None, 1:]
        for degree in range(min(rss.shape[-1], self.dof - 1)):
            # Each large term has a prior that falls as σ², which takes two degrees of freedom.
            dof = max(self.dof - degree - (degree if self.stepwise else 1), 1.5)
            step = 1 / math.sqrt(2 * dof)
            log_sigma = np.log(rss[..., degree, None] / dof) / 2 + step * LEVEL_NODES
            variance = np.exp(2 * log_sigma)
            distance = (log_sigma - math.log(stated) - LEVEL_CENTRE) / LEVEL_WIDTH
            logs = -np.log(math.pi * LEVEL_WIDTH * (1 + distance**2) / step)
            logs -= (self.dof * np.log(2 * np.pi * variance) + rss[..., [degree]] / variance) / 2
            if degree:
                used = falls[..., 0 if self.stepwise else degree - 1 : degree] / variance[..., None]
                table = self._known_table(1 if self.stepwise else degree)
                logs += np.interp(np.log1p(used), FALLS, table).sum(axis=-1)
            values[..., degree] = np.logaddexp.reduce(logs, axis=-1)
        return values

    def _known_table(self, added: int) -> Floats:
        if added not in self._tables:
            self._tables[added] = self._factors(np.expm1(FALLS), None, np.array([added]), True)
        return self._tables[added]

    @cached_property
    def _tables(self) -> dict[int, Floats]:
        return {}

    def _partners(self, top: int) -> Integers:
        """The lower degree that each of the degrees 1 to `top` is tested against."""
        return np.arange(top) * self.stepwise

    def _summed(self, rss: Floats, sigma: float | None, rough: bool) -> Floats:
        """The sum of the log Bayes factors from degree 0 to each, less any S/2."""
        values, lower = np.zeros(rss.shape), self._partners(rss.shape[-1] - 1)
        if len(lower):
            before, after, added = (
                rss[..., lower],
                rss[..., 1:],
                np.arange(1, len(lower) + 1) - lower,
            )
            if sigma is None:
                factors = self._factors(after / before, self.dof - lower, added, rough)
            else:
                factors = self._factors((before - after) / sigma**2, None, added, rough)
            values[..., 1:] = np.cumsum(factors, axis=-1) if self.stepwise else factors
        return values

    def _factors(self, gain: Floats, dof: Integers | None, added: Integers, rough: bool) -> Floats:
        """The log Bayes factors for k terms `added` to a model that leaves `dof`.

        `gain` is Q, the ratio of the sums of squares, or else S, the fall in χ², if `dof` is None.
        A Bayes factor is the mean over g of::

            (1 + g)^((dof − k)/2) · (1 + g·Q)^(−dof/2)    with unknown noise
            (1 + g)^(−k/2) · exp(g·S / (2(1 + g)))        with known noise, here less its S/2
        """
        rate = self.n_points * self.width**2 / 2
        # In log g the integrand is one smooth bump, so the trapezoid rule converges geometrically.
        # The step resolves its width, sqrt(2 / (k + 1)). Past the peak it falls as 1/g or faster.
        peak = max(rate, 1.0, gain.max() if dof is None else self.n_points / gain.min())
        below, beyond, step = (3, 10, 1.1) if rough else (7, 34, 0.35)
        step /= math.sqrt(added.max() + 1)
        log_g = np.arange(math.log(rate) - below, math.log(peak) + beyond, step)
        g = np.exp(log_g)
        if dof is None:
            logs = gain[..., None] / (-2 * (1 + g))
        else:
            logs = np.log(1 / (1 + g) + g / (1 + g) * gain[..., None])
            logs *= -dof[:, None] / 2
        logs += (math.log(rate / math.pi) - log_g) / 2 - rate / g - added[:, None] / 2 * np.log1p(g)
        top = logs.max(axis=-1)
        logs -= top[..., None]
        return np.asarray(top + np.log(step * np.exp(logs, out=logs).sum(axis=-1)))


class ScaleFreePrior(Prior):
    """Evidence relative to degree 0.

    It predicts with the flat-prior posterior, so that intervals are the classical ones.
    """

    proper = False
    stepwise: ClassVar[bool]

    @property
    def chain(self) -> Chain:
        return Chain(self.fit.n_points, self.fit.dof(0), self.width, self.stepwise)

    def log_evidence(self, degrees: Sequence[int]) -> tuple[Floats, Floats]:
        rss = self.fit.floored_rss[: degrees[-1] + 1]
        values = self.chain.relative_evidence(rss, self.fit.sigma)
        return values[list(degrees)], np.zeros(len(degrees))

    def posterior(self, degree: int) -> Posterior:
        return flat_posterior(self.fit.refined_if_small(degree), degree)


class Cauchy(ScaleFreePrior):
    """Each degree is tested against the one below."""

    stepwise = True


class ZellnerSiow(ScaleFreePrior):
    """Each degree is tested against degree 0."""

    stepwise = False
