"""Names the points that lie far off a least-squares fit, and those that decide it."""

import math
from itertools import pairwise

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.numerics.deletion import MIN_STEPS, delete_in_turn
from polyev.numerics.distributions.tails import outlier_threshold
from polyev.numerics.factorisation import Factorisation
from polyev.numerics.whitening import Whitening

# A point dominates if leaving it out would move the fit by about its confidence region (Cook's
# distance above 1) while it has over half the say in the curve at its x, or if it has nearly all.
COOK, STRONG_LEVERAGE, TOTAL_LEVERAGE = 1.0, 0.5, 0.99


def name_points(
    fit: Factorisation, degree: int, rows: Integers, residual: Floats, q: Floats
) -> tuple[Integers, Integers]:
    """The outlying and the dominating among some rows, each with the most extreme first.

    `residual` : (rows,) is whitened, and `q` : (degree + 1, rows) is the orthonormal design.
    """
    rss, dof, leverage = fit.rss[degree], fit.dof(degree), np.einsum("ij,ij->j", q, q)
    free = np.maximum(1 - leverage, 1e-9)
    share = np.minimum(residual**2 / (free * rss), 1 - 1e-12)  # of the sum of squares
    ranked = np.argsort(-share)
    sizes = np.sqrt((dof - 1) * share / (1 - share))[ranked]
    outliers = ranked[sizes > outlier_threshold(fit.n_points, dof - 1)]
    if len(outliers) < MIN_STEPS and dof >= 6:
        # Outliers hide each other by raising the scatter, so a few go in turn (Rosner 1983).
        worst = ranked[: 4 * MIN_STEPS]
        fits = q[None, :, worst], residual[None, worst], np.array([rss])
        (taken,), (after,), *_ = delete_in_turn(Whitening(), *fits, rows[:0])
        for step, (before, left) in enumerate(pairwise([rss, *after[: dof // 3]])):
            size = math.sqrt((dof - step - 1) * (before / left - 1))
            # Each removal shrinks the scatter of honest data too, so later steps must clear more.
            if size > outlier_threshold(fit.n_points * 4**step, dof - step - 1):
                outliers = max(outliers, worst[taken[: step + 1]], key=len)
            if fit.is_rounding(left):
                break
    cook = dof * share * leverage / free / (degree + 1)
    dominant = (leverage > TOTAL_LEVERAGE) | (leverage > STRONG_LEVERAGE) & (cook > COOK)
    return rows[outliers], rows[dominant][np.argsort(-cook[dominant])]
