"""Tail probabilities for the checks. They import SciPy only when a statistic is at all unusual."""

import math

# A check speaks up below this tail probability.
UNUSUAL = 0.001


def chi2_tail(chi2: float, dof: int, upper: bool) -> float:
    """P(χ² ≥ chi2) or P(χ² ≤ chi2), or 1 where that is plainly above UNUSUAL."""
    ratio = max(chi2 / dof, 1e-300)
    # Within a deviance of 4 both tails are above 0.007, for any dof.
    if (ratio > 1) != upper or dof * (ratio - 1 - math.log(ratio)) < 4:
        return 1.0
    from scipy.special import chdtr, chdtrc

    return float((chdtrc if upper else chdtr)(dof, chi2))


def normal_tail(z: float) -> float:
    """P(Z ≥ z) for a standard normal."""
    return math.erfc(z / math.sqrt(2)) / 2


def outlier_threshold(largest: float, n_points: int, dof: int) -> float:
    """The studentised residual that any of n points passes with probability UNUSUAL.

    It is infinite where `largest` plainly falls short of it.
    """
    share = UNUSUAL / (2 * n_points)
    # Student's t has heavier tails than the normal variate sqrt(dof · log(1 + t²/dof)).
    if normal_tail(math.sqrt(dof * math.log1p(largest**2 / dof))) > share:
        return math.inf
    from scipy.special import stdtrit

    return -float(stdtrit(dof, share))
