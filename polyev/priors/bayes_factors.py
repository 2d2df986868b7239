"""The `cauchy` and `jzs` priors: Bayes factors that ignore the units and origin of x and y.

Both mix Zellner's g-prior over g ~ InverseGamma(1/2, n·scale²/2) (Zellner and Siow 1980). `jzs`
adds all terms to degree 0 at once. `cauchy` adds them one at a time, each a Bayesian t-test
(Rouder et al. 2009), so that a steep slope does not widen the prior on the curvature.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.priors.base import Prior
from polyev.priors.posterior import Posterior, flat_posterior


class ScaleFreePrior(Prior):
    """Evidence relative to degree 0, which needs only each degree's sum of squares.

    It predicts with the flat-prior posterior, so that intervals are the classical ones.
    """

    proper = False

    @abstractmethod
    def _partners(self, top: int) -> Integers:
        """The lower degree that each of the degrees 1 to `top` is tested against."""

    def relative_evidence(self, rss: Floats, sigma: float | None, rough: bool = False) -> Floats:
        """The log evidence of degrees 0 and up, from their sums of squares along the last axis.

        `rough` gives about four decimals, for an eighth of the work.
        """
        values = self._chain(rss, sigma, rough)
        return values if sigma is None else values + (rss[..., :1] - rss) / (2 * sigma**2)

    def comparable_evidence(self, rss: Floats, log_volume: Floats, sigma: float | None) -> Floats:
        """The rough log evidence of a batch of settings, with that of degree 0 added.

        Degree 0 has a flat prior on the constant, and 1/σ if σ is free. `log_volume` is
        −½ log det C − log R₀₀, for R₀₀ the norm of the whitened constant column.
        """
        dof, values = self.fit.dof(0), self._chain(rss, sigma, rough=True) + log_volume[:, None]
        if sigma is None:
            return (
                values + math.lgamma(dof / 2) - math.log(2) - dof / 2 * np.log(np.pi * rss[:, :1])
            )
        return values - dof / 2 * math.log(2 * math.pi * sigma**2) - rss / (2 * sigma**2)

    @property
    def log_baseline(self) -> float:
        fit = self.fit
        log_volume = np.ravel(-fit.whitening.log_det / 2 - math.log(fit.triangle[0, 0]))
        return self.comparable_evidence(fit.floored_rss[None, :1], log_volume, fit.sigma).item()

    def log_evidence(self, degrees: Sequence[int]) -> tuple[Floats, Floats]:
        values = self.relative_evidence(self.fit.floored_rss[: degrees[-1] + 1], self.fit.sigma)
        return values[list(degrees)], np.zeros(len(degrees))

    def posterior(self, degree: int) -> Posterior:
        return flat_posterior(self.fit.refined_if_small(degree), degree)

    def _chain(self, rss: Floats, sigma: float | None, rough: bool) -> Floats:
        """The sum of the log Bayes factors from degree 0 to each, less any S/2.

        For k terms added to q, with Q the ratio of the sums of squares and S the fall in χ², a
        Bayes factor is the mean over g of::

            (1 + g)^((n − q − k)/2) · (1 + g·Q)^(−(n − q)/2)    if `sigma` is None
            (1 + g)^(−k/2) · exp(g·S / (2(1 + g)))              otherwise
        """
        values, lower = np.zeros(rss.shape), self._partners(rss.shape[-1] - 1)
        if not len(lower):
            return values
        n, before, after = self.fit.n_points, rss[..., lower, None], rss[..., 1:, None]
        added = (np.arange(1, len(lower) + 1) - lower)[:, None]
        ratio = after / before
        fall = (before - after) / (sigma or 1.0) ** 2
        rate = n * self.width**2 / 2

        # In log g the integrand is one smooth bump, so the trapezoid rule converges geometrically.
        # The step resolves its width, sqrt(2 / (k + 1)). Past the peak it falls as 1/g or faster.
        peak = max(rate, 1.0, n / ratio.min() if sigma is None else fall.max())
        below, beyond, step = (3, 10, 1.1) if rough else (7, 34, 0.35)
        step /= math.sqrt(added.max() + 1)
        log_g = np.arange(math.log(rate) - below, math.log(peak) + beyond, step)
        g = np.exp(log_g)
        if sigma is None:
            logs = np.log(1 / (1 + g) + g / (1 + g) * ratio)
            logs *= (lower[:, None] - self.fit.dof(0)) / 2
        else:
            logs = fall / (-2 * (1 + g))
        logs += (math.log(rate / math.pi) - log_g) / 2 - rate / g - added / 2 * np.log1p(g)
        top = logs.max(axis=-1)
        logs -= top[..., None]
        factors = top + np.log(step * np.exp(logs, out=logs).sum(axis=-1))
        for degree, partner in enumerate(lower.tolist(), 1):
            values[..., degree] = values[..., partner] + factors[..., degree - 1]
        return values


class Cauchy(ScaleFreePrior):
    """Each degree is tested against the one below."""

    def _partners(self, top: int) -> Integers:
        return np.arange(top)


class ZellnerSiow(ScaleFreePrior):
    """Each degree is tested against degree 0."""

    def _partners(self, top: int) -> Integers:
        return np.zeros(top, np.int64)
