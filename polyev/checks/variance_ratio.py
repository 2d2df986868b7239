"""The tail of the F distribution. Importing SciPy's would double the time of a calibration."""

import math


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
