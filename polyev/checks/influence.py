"""Names the points that lie far off a least-squares fit, and those that decide it."""

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.numerics.factorisation import Factorisation
from polyev.numerics.tails import outlier_threshold

# A point dominates if leaving it out would move the fit by about its confidence region (Cook's
# distance above 1) while it has over half the say in the curve at its x, or if it has nearly all.
COOK, STRONG_LEVERAGE, TOTAL_LEVERAGE = 1.0, 0.5, 0.99
# Outliers hide each other by raising the scatter, so up to this many are taken out in turn.
MASKED = 3


def name_points(
    fit: Factorisation, degree: int, rows: Integers, residual: Floats, q: Floats
) -> tuple[Integers, Integers]:
    """The outlying and the dominating among some rows, each with the most extreme first.

    `residual` : (rows,) is whitened, and `q` : (degree + 1, rows) is the orthonormal design.
    """
    if not len(rows):
        return rows, rows
    rss, dof = float(fit.rss[degree]), fit.dof(degree)
    leverage = np.einsum("ij,ij->j", q, q)
    share = _share(residual, leverage, rss)
    ranked = np.argsort(-share)
    studentised = _studentised(share[ranked], dof)
    beyond = studentised > outlier_threshold(float(studentised[0]), fit.n_points, dof - 1)
    outliers = rows[ranked[beyond]]
    if len(outliers) < MASKED and dof >= 6:
        worst = ranked[: 4 * MASKED]
        unmasked = rows[worst[_unmask(fit, degree, residual[worst], q[:, worst])]]
        outliers = max(outliers, unmasked, key=len)
    cook = dof * share * leverage / np.maximum(1 - leverage, 1e-9) / (degree + 1)
    dominant = (leverage > TOTAL_LEVERAGE) | (leverage > STRONG_LEVERAGE) & (cook > COOK)
    return outliers, rows[dominant][np.argsort(-cook[dominant])]


def _share(residual: Floats, leverage: Floats, rss: float) -> Floats:
    """The share of the sum of squares that would go with each point."""
    return np.minimum(residual**2 / (np.maximum(1 - leverage, 1e-9) * rss), 1 - 1e-12)


def _studentised(share: Floats, dof: int) -> Floats:
    return np.sqrt((dof - 1) * share / (1 - share))


def _unmask(fit: Factorisation, degree: int, residual: Floats, q: Floats) -> list[int]:
    """Take out the worst point, update the fit, and repeat (after Rosner 1983)."""
    rss, dof = float(fit.rss[degree]), fit.dof(degree)
    hat, count = q.T @ q, 0
    taken: list[int] = []
    for step in range(min(MASKED, dof // 3, len(residual))):
        share = _share(residual, np.diag(hat), rss)
        share[taken] = 0
        worst = int(share.argmax())
        taken.append(worst)
        size = float(_studentised(share, dof - step)[worst])
        # Each removal shrinks the scatter of honest data too, so later steps must clear more.
        if size > outlier_threshold(size, fit.n_points * 4**step, dof - step - 1):
            count = len(taken)
        rss *= 1 - share[worst]
        if fit.is_rounding(rss) or share[worst] > 1 - 1e-9:
            break
        pull = hat[worst] / max(1 - hat[worst, worst], 1e-9)
        residual, hat = residual + pull * residual[worst], hat + np.outer(pull, hat[worst])
    return taken[:count]
