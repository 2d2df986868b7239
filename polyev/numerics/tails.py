"""Tail tests for the checks. They import SciPy only when a statistic is at all unusual."""

import math

# A check speaks up below this tail probability.
UNUSUAL = 0.001


def chi2_is_large(chi2: float, dof: int, tail: float = UNUSUAL) -> bool:
    """Whether a χ² at least this large has a probability under `tail`."""
    if chi2 <= dof or _is_ordinary(chi2, dof):
        return False
    from scipy.special import chdtrc

    return bool(chdtrc(dof, chi2) < tail)


def chi2_is_small(chi2: float, dof: int, tail: float = UNUSUAL) -> bool:
    """Whether a χ² at least this small has a probability under `tail`."""
    if chi2 >= dof or _is_ordinary(chi2, dof):
        return False
    from scipy.special import chdtr

    return bool(chdtr(dof, chi2) < tail)


def _is_ordinary(chi2: float, dof: int) -> bool:
    """Within a deviance of 4, both tails are above 0.007 for any dof."""
    ratio = max(chi2 / dof, 1e-300)
    return dof * (ratio - 1 - math.log(ratio)) < 4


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
