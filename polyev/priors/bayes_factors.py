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
    def relative_evidence(self, rss: Floats, sigma: float | None) -> Floats:
        """The log evidence of degrees 0 and up, from their sums of squares along the last axis."""

    def baseline(self, rss: Floats, log_volume: Floats | float, sigma: float | None) -> Floats:
        """The log evidence of degree 0 under a flat prior on the constant, and 1/σ if σ is free.

        `log_volume` is −½ log det C − log R₀₀, for R₀₀ the norm of the whitened constant column.
        """
        dof = self.fit.dof(0)
        if sigma is None:
            return log_volume + math.lgamma(dof / 2) - math.log(2) - dof / 2 * np.log(np.pi * rss)
        return log_volume - dof / 2 * math.log(2 * math.pi * sigma**2) - rss / (2 * sigma**2)

    @property
    def log_baseline(self) -> float:
        fit = self.fit
        log_volume = -fit.whitening.log_det / 2 - math.log(fit.triangle[0, 0])
        return float(self.baseline(fit.floored_rss[0], log_volume, fit.sigma))

    def log_evidence(self, degrees: Sequence[int]) -> tuple[Floats, Floats]:
        values = self.relative_evidence(self.fit.floored_rss[: degrees[-1] + 1], self.fit.sigma)
        return values[list(degrees)], np.zeros(len(degrees))

    def posterior(self, degree: int) -> Posterior:
        return flat_posterior(self.fit.refined_if_small(degree), degree)

    def _log_bayes_factors(self, rss: Floats, sigma: float | None, lower: Integers) -> Floats:
        """The log Bayes factor of each degree against its partner in `lower`; 0 for degree 0.

        For k terms added to q, with Q the ratio of the sums of squares and S the fall in χ², it is
        the log of the mean over g of::

            (1 + g)^((n − q − k)/2) · (1 + g·Q)^(−(n − q)/2)    if `sigma` is None
            (1 + g)^(−k/2) · exp(g·S / (2(1 + g)))              otherwise
        """
        factors = np.zeros(rss.shape)
        if not len(lower):
            return factors
        n, before, after = self.fit.n_points, rss[..., lower, None], rss[..., 1:, None]
        added = (np.arange(1, len(lower) + 1) - lower)[:, None]
        ratio = after / before
        fall = (before - after) / (sigma or 1.0) ** 2
        rate = n * self.width**2 / 2

        # In log g the integrand is one smooth bump, so the trapezoid rule converges geometrically.
        # The step resolves its width, sqrt(2 / (k + 1)). Past the peak it falls as 1/g or faster.
        peak = max(rate, 1.0, n / ratio.min() if sigma is None else fall.max())
        step = 0.35 / math.sqrt(added.max() + 1)
        log_g = np.arange(math.log(rate) - 7, math.log(peak) + 34, step)
        g = np.exp(log_g)
        logs = (math.log(rate / math.pi) - log_g) / 2 - rate / g - added / 2 * np.log1p(g)
        if sigma is None:
            dof = self.fit.dof(0) - lower[:, None]
            logs = logs - dof / 2 * np.log((1 + g * ratio) / (1 + g))
        else:
            logs = logs - fall / (2 * (1 + g))
        top = logs.max(axis=-1)
        factors[..., 1:] = top + np.log(step * np.exp(logs - top[..., None]).sum(axis=-1))
        if sigma is not None:
            factors[..., 1:] += fall[..., 0] / 2
        return factors


class Cauchy(ScaleFreePrior):
    """Each degree is tested against the one below."""

    def relative_evidence(self, rss: Floats, sigma: float | None) -> Floats:
        steps = self._log_bayes_factors(rss, sigma, np.arange(rss.shape[-1] - 1))
        return np.cumsum(steps, axis=-1)


class ZellnerSiow(ScaleFreePrior):
    """Each degree is tested against degree 0."""

    def relative_evidence(self, rss: Floats, sigma: float | None) -> Floats:
        return self._log_bayes_factors(rss, sigma, np.zeros(rss.shape[-1] - 1, np.int64))
