"""Shapes that a polynomial only imitates: a step, a line in logs, or a bend taken for noise.

Each is compared with the best polynomial by BIC, on the rows on which the noise was weighed.
"""

import math

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import Notice
from polyev.checks.residuals import FitCheck
from polyev.fitted import Fit
from polyev.noise.base import Sample

# A step must beat every polynomial by this much in BIC, which allows for choosing its place.
STEP_MARGIN = 14.0
# Each side of a step has at least this many points, or it would be a stray.
STEP_SIDE = 4
LOG_MARGIN = 4.0
# The nats that a kind of noise must have paid for standing in for a curve, to draw a warning.
PAID_FOR_CURVE = 3.0
# Whitened residuals are smooth if their sums over a 20th of the rows vary this many times too much.
WINDOWS, SMOOTH = 20, 2.2
# So is drift that a higher degree follows closely enough to divide the sum of squares by this.
FOLLOWED = 30


def find_shapes(fit: Fit, check: FitCheck) -> list[Notice]:
    """The first of these shapes that the data have, if any."""
    sample, is_plain = fit.weights.sample, not fit.best.regression.setting.kinds
    if sample is None or (fit.best_degree < 2 and is_plain) or fit.model.origin:
        return []
    return (
        _step(fit, sample) or _straight_in_logs(fit, sample) or _curve_or_noise(fit, sample, check)
    )


def _bic(rss: Floats | float, terms: Floats | int, n: int) -> Floats:
    return np.asarray(n * np.log(rss) + terms * math.log(n))


def _step(fit: Fit, sample: Sample) -> list[Notice]:
    """The best of a jump at any gap, on top of a curve of degree 0, 1 or 2."""
    plain, x, n = sample.fit, sample.x, len(sample.x)
    if n < 4 * STEP_SIDE or plain.supported < 6:
        return []
    q, y = plain.orthonormal(slice(0, n), 2)
    weights = np.broadcast_to(plain.whitening.weights_of(slice(None)), n)
    # The jump after row i is the column that is 1 up to i, less what the curve explains of it.
    residuals = y - np.cumsum((q @ y)[:, None] * q, axis=0)
    free = np.cumsum(weights**2) - np.cumsum(np.cumsum(q * weights, axis=1) ** 2, axis=0)
    gaps = np.flatnonzero(x[1:] > x[:-1])
    gaps = gaps[(gaps >= STEP_SIDE - 1) & (gaps < n - STEP_SIDE)]
    if not len(gaps):
        return []
    falls = np.cumsum(residuals * weights, axis=1)[:, gaps] ** 2 / np.maximum(free[:, gaps], 1e-300)
    rss = np.maximum(plain.rss[:3] - falls.max(axis=1), 1e-15 * plain.rss[0])
    with_step = _bic(rss, np.arange(3.0) + 1, n)
    degrees = np.arange(sample.degree + 1.0)
    without = _bic(plain.floored_rss[: len(degrees)], degrees, n).min()
    without -= _noise_gain(fit, sample)
    if with_step.min() + STEP_MARGIN > without:
        return []
    gap = gaps[falls[with_step.argmin()].argmax()]
    return [Notice("step", {"between": fit.x_scale.back(x[gap : gap + 2]).tolist()})]


def _noise_gain(fit: Fit, sample: Sample) -> float:
    """How far the noise that was found lowers the best BIC of plain noise."""
    found, plain, n = fit.best.regression, sample.fit, len(sample.x)
    if not found.setting.kinds:
        return 0.0
    if len(found.x) > n:  # it was fitted to other rows, so a shape must halve the sum of squares
        return n * math.log(2)
    own, degree = found.factorisation, fit.best_degree
    terms = degree + len(found.setting.kinds) + len(found.setting.stray_rows)
    before = _bic(plain.floored_rss[sample.degree], sample.degree, n) + plain.whitening.log_det
    after = _bic(own.floored_rss[degree], terms, n) + own.whitening.log_det
    return max(float(before - after), 0.0)


def _straight_in_logs(fit: Fit, sample: Sample) -> list[Notice]:
    x, y, n, plain = sample.x, sample.fit.y, len(sample.x), sample.fit
    if fit.x_scale.log or fit.y_scale.log or max(fit.best_degree, sample.degree) < 2 or n < 6:
        return []
    options = {}
    for log_x, log_y in ((False, True), (True, False), (True, True)):
        if (log_x and x[0] <= 0) or (log_y and y.min() <= 0):
            continue
        u, v = np.log(x) if log_x else x, np.log(y) if log_y else y
        jacobian = 2 * v.sum() if log_y else 0.0
        u, v = u - u.mean(), v - v.mean()
        rss = ((v - u * (u @ v) / (u @ u)) ** 2).sum()
        options[log_x, log_y] = _bic(max(rss, 1e-300), 1, n) + jacobian
    if not options:
        return []
    best = min(options, key=lambda key: float(options[key]))
    polynomial = _bic(plain.floored_rss[sample.degree], sample.degree, n) + plain.whitening.log_det
    if options[best] + LOG_MARGIN > polynomial - _noise_gain(fit, sample):
        return []
    return [Notice("straight_in_logs", {"log_x": best[0], "log_y": best[1]})]


def _curve_or_noise(fit: Fit, sample: Sample, check: FitCheck) -> list[Notice]:
    """Whether noise stands in for a curve: it paid for that, or it is smoother than drift is."""
    regression, degree = fit.best.regression, np.array([min(fit.best_degree, sample.degree)])
    weights = (part.log_degree_weights(sample, degree) for part in regression.setting.parts)
    paid = PAID_FOR_CURVE <= -sum(float(np.sum(weight)) for weight in weights) < math.inf
    if len(strays := regression.setting.stray_rows):
        # The bends may have been theirs, unless one is at the end of a curve that bends a lot.
        paid = fit.best_degree > 2 and bool(np.isin([0, len(regression.x) - 1], strays).any())
    smooth = False
    if regression.factorisation.whitening.correlated and not check.structured:
        width, totals = len(check.residuals) // WINDOWS + 2, np.cumsum(check.residuals)
        sums = totals[width:] - totals[:-width]
        smooth = bool(np.mean(sums**2) > SMOOTH * width * np.mean(check.residuals**2))
        smooth |= bool(sample.fit.rss[degree[0]] > FOLLOWED * sample.fit.rss[sample.degree])
    return [Notice("curve_or_noise")] if paid or smooth else []
