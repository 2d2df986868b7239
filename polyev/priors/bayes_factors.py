"""The `cauchy` and `jzs` priors: Bayes factors that ignore the units and origin of x and y.

Both mix Zellner's g-prior over g ~ InverseGamma(1/2, n·scale²/2) (Zellner and Siow 1980). `jzs`
adds all terms to degree 0 at once. `cauchy` adds them one at a time, each a Bayesian t-test
(Rouder et al. 2009), so that a steep slope does not widen the prior on the curvature.
"""

import math
from collections.abc import Sequence

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.numerics.factorisation import Factorisation
from polyev.priors.base import Prior
from polyev.priors.posterior import Posterior, flat_posterior


def log_bayes_factors(
    fit: Factorisation, sigma: float | None, scale: float, lower: Integers, higher: Integers
) -> Floats:
    """The log Bayes factor of each degree in `higher` against its partner in `lower`.

    For k terms added to q, with Q the ratio of the sums of squares and S the fall in χ², it is the
    log of the mean over g of::

        (1 + g)^((n − q − k)/2) · (1 + g·Q)^(−(n − q)/2)    if `sigma` is None
        (1 + g)^(−k/2) · exp(g·S / (2(1 + g)))              otherwise
    """
    if not len(higher):
        return np.empty(0)
    n, rss = fit.n_points, fit.floored_rss
    before, after, added = rss[lower, None], rss[higher, None], (higher - lower)[:, None]
    ratio = after / before
    fall = (before - after) / (sigma or 1.0) ** 2
    rate = n * scale**2 / 2

    # In log g the integrand is one smooth bump, so the trapezoid rule converges geometrically. The
    # step resolves its width, sqrt(2 / (k + 1)). Past the peak it falls as 1/g or faster.
    peak = max(rate, 1.0, n / ratio.min() if sigma is None else fall.max())
    step = 0.35 / math.sqrt(added.max() + 1)
    log_g = np.arange(math.log(rate) - 7, math.log(peak) + 34, step)
    g = np.exp(log_g)
    logs = (math.log(rate / math.pi) - log_g) / 2 - rate / g - added / 2 * np.log1p(g)
    if sigma is None:
        logs -= (n - lower[:, None] - 1) / 2 * np.log((1 + g * ratio) / (1 + g))
    else:
        logs -= fall / (2 * (1 + g))
    top = logs.max(axis=1)
    total = top + np.log(step * np.exp(logs - top[:, None]).sum(axis=1))
    return np.asarray(total if sigma is None else total + fall[:, 0] / 2)


def chained_log_evidence(fit: Factorisation, sigma: float | None, scale: float, top: int) -> Floats:
    """The `cauchy` log evidence of degrees 0 to `top`, relative to degree 0."""
    lower = np.arange(top)
    return np.append(0.0, np.cumsum(log_bayes_factors(fit, sigma, scale, lower, lower + 1)))


class _Relative(Prior):
    """Predicts with the flat-prior posterior, so that intervals are the classical ones."""

    proper = False

    def posterior(self, degree: int) -> Posterior:
        return flat_posterior(self.problem.sharpest, degree)


class Cauchy(_Relative):
    """Each degree is tested against the one below."""

    name = "cauchy"

    def log_evidence(self, degrees: Sequence[int]) -> tuple[Floats, Floats]:
        fit = self.problem.fit
        chain = chained_log_evidence(fit, fit.noise.sigma, self.width, degrees[-1])
        return chain[list(degrees)], np.zeros(len(degrees))


class ZellnerSiow(_Relative):
    """Each degree is tested against degree 0."""

    name = "jzs"

    def log_evidence(self, degrees: Sequence[int]) -> tuple[Floats, Floats]:
        fit, higher = self.problem.fit, np.arange(1, degrees[-1] + 1)
        factors = log_bayes_factors(fit, fit.noise.sigma, self.width, 0 * higher, higher)
        return np.append(0.0, factors)[list(degrees)], np.zeros(len(degrees))
