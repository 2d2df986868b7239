"""Whether the data are a straight line in log y. Only the user may take that log."""

import math

import numpy as np

from polyev.base.errors import Notice
from polyev.fitted import Fit
from polyev.terms.base import Stage

# The line must beat the fit by this much in BIC, on at most about this many points.
MARGIN, MOST_POINTS = 4.0, 500


def straight_in_logs(fit: Fit) -> list[Notice]:
    """Compare the fit with an exponential and a power law, each with noise in proportion to y."""
    rows = np.arange(0, fit.data.n_points, 1 + fit.data.n_points // MOST_POINTS)
    rows = rows[~np.isin(rows, fit.stray_rows, kind="table")]
    x, y, n = fit.data.x[rows], fit.data.y[rows], len(rows)
    drifts = bool(fit.weights.setting.only(Stage.CORRELATION))
    is_whole = n == fit.data.n_points and not fit.weights.has_rival
    is_bent = fit.best_degree > 1 or fit.weights.has_rival or drifts
    if not is_bent or fit.weights.mixture is None or fit.model.fixes_trend or fit.y_scale.log:
        return []
    if n < 6 or y.min() <= 0 or not np.ptp(x) or (drifts and not is_whole):
        return []
    scores, logs = {}, np.log(y)
    for log_x in (False, True)[: 1 + int(x.min() > 0)]:
        u = np.log(x) if log_x else x
        u, v = u - u.mean(), logs - logs.mean()
        rss = ((v - u * (u @ v) / (u @ u)) ** 2).sum()
        scores[log_x] = n * math.log(max(rss, 1e-300)) + 2 * logs.sum() + 2 * math.log(n)
    log_x = min(scores, key=scores.__getitem__)
    if drifts:  # whose residuals are not independent, so its own likelihood is needed
        shared, degree = fit.best.regression.factorisation, fit.best_degree
        own = -2 * shared.criteria(degree, shared.rss[degree])[0]
        own -= n * math.log(2 * math.pi * math.e / n)
    else:
        sd = fit.noise_sd[rows]
        rss = (((y - fit.expected(x)) / sd) ** 2).sum()
        own = n * math.log(max(rss, 1e-300)) + 2 * np.log(sd).sum()
    own += (fit.n_coefficients + len(fit.weights.setting)) * math.log(n)
    if scores[log_x] + MARGIN >= own:
        return []
    message = "A straight line in logs describes these data better than this curve. Try "
    message += "--log-x --log-y." if log_x else "--log-y."
    return [Notice("straight_in_logs", {"log_x": log_x, "log_y": True}, message)]
