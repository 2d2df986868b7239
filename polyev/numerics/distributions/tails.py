"""Tail probabilities for the checks."""

import math

import numpy as np

from polyev.numerics.distributions import student

# A check speaks up below this tail probability.
UNUSUAL = 0.001


def chi2_is_large(chi2: float, dof: int, tail: float = UNUSUAL) -> bool:
    """Whether a χ² at least this large has a probability under `tail`."""
    return chi2 > dof and 1 - chi2_cdf(chi2, dof) < tail


def chi2_is_small(chi2: float, dof: int, tail: float = UNUSUAL) -> bool:
    """Whether a χ² at least this small has a probability under `tail`."""
    return chi2 < dof and chi2_cdf(chi2, dof) < tail


def chi2_cdf(chi2: float, dof: int) -> float:
    """The probability below χ², by the series of the incomplete gamma function (DLMF 8.7.1)."""
    a, x = dof / 2, max(chi2 / 2, 1e-300)
    if x > a + 12 * math.sqrt(a) + 50 or not dof:  # what lies above is under 1e-20
        return 1.0
    logs = np.cumsum(np.log(x / (a + np.arange(1, 24 * math.sqrt(a) + 150))))
    return math.exp(a * math.log(x) - x - math.lgamma(a + 1) + np.logaddexp.reduce(logs, initial=0))


def f_tail(f: float, between: float, within: float) -> float:
    """The probability of a ratio of variances of at least `f`, given their degrees of freedom.

    It is the incomplete beta function, by its continued fraction (DLMF 8.17.22).
    """
    if not 0 < f < math.inf:
        return float(f <= 0)
    a, b, odds = within / 2, between / 2, between * f / within
    if odds < (b + 1) / (a + 1) * (1 - 1e-9):  # the other tail converges faster
        return 1 - f_tail(1 / f, within, between)
    x, rest = 1 / (1 + odds), 1.0
    for m in range(60 + round(3 * math.sqrt(max(a, b))), 0, -1):
        rest = 1 + m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / rest
        rest = 1 - (a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1)) / rest
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(b * math.log(odds) - (a + b) * math.log1p(odds) - log_beta) / (a * rest)


def normal_tail(z: float) -> float:
    """P(Z ≥ z) for a standard normal."""
    return math.erfc(z / math.sqrt(2)) / 2


def outlier_threshold(n_points: int, dof: int) -> float:
    """The studentised residual that any of n points passes with probability UNUSUAL."""
    return -student.quantile(dof, UNUSUAL / (2 * n_points))
