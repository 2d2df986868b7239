"""Deletes the worst rows of a fit in turn, for several fits at once."""

import math

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.numerics.whitening import Whitening

# Deletion takes at least this many steps, since strays hide each other.
MIN_STEPS = 3


def delete_in_turn(
    whitening: Whitening, explained: Floats, pull: Floats, rss: Floats, held: Integers
) -> tuple[Integers, Floats, Floats, Floats]:
    """Delete the `held` rows and then the worst of the rest, up to a quarter of all.

    Deleting a row is the same as giving it a coefficient of its own, its shift. That is one step
    of the Cholesky factorisation of Π = C⁻¹ − explainedᵀ·explained.

    Parameters
    ----------
    explained : (fits, columns, n_points)
    pull : (fits, n_points)
        C⁻¹ times the residuals.

    Returns
    -------
    rows, rss, freedom : (fits, steps)
        The row of each step, the sum of squares after it, and its diagonal of Π before it.
    shifts : (fits, steps, steps)
        After each step, how far each deleted row is from the curve of the rest.
    """
    count, n = pull.shape
    fits, limit = np.arange(count), max(n // 4, len(held), 1)
    whole = whitening.column_norms(n) ** 2
    freedom, pull = whole - np.einsum("ijk,ijk->ik", explained, explained), pull.copy()
    factor, rows = np.zeros((count, limit, n)), np.zeros((count, limit), np.int64)
    falls, left, steps = np.zeros((count, limit)), rss, 0
    ordinary = max(5.3, math.log(n) + 1.5)  # a squared z-score that a few sound rows reach
    while steps < limit:
        floored = np.maximum(freedom, 1e-10 * whole)
        scores = pull**2 / floored * (floored == freedom)
        scores[:, held] = -1
        worst = rows[:, steps] = held[steps] + 0 * fits if steps < len(held) else scores.argmax(1)
        enough = steps >= max(MIN_STEPS, len(held) + 1)
        if enough and (n * scores[fits, worst] < ordinary * left).all():
            break
        spike = np.zeros((count, n))
        spike[fits, worst] = 1
        column = whitening.transposed(whitening.whiten(spike))
        for earlier in explained, factor[:, :steps]:
            column -= (earlier[fits, None, :, worst] @ earlier)[:, 0]
        pivot = np.sqrt(floored[fits, worst])
        column[fits[:, None], rows[:, :steps]] = 0
        column[fits, worst] = floored[fits, worst]
        factor[:, steps] = column = column / pivot[:, None]
        falls[:, steps] = pull[fits, worst] / pivot
        pull -= falls[:, steps, None] * column
        freedom -= column**2
        freedom[fits, worst], left = 0, np.maximum(left - falls[:, steps] ** 2, 1e-16 * rss)
        steps += 1
    rows, falls = rows[:, :steps], falls[:, :steps]
    upper = np.take_along_axis(factor[:, :steps], rows[:, None], axis=2)
    pivots = np.maximum(np.diagonal(upper, axis1=1, axis2=2), 1e-150)
    upper = np.triu(upper, 1) + pivots[:, None] * np.eye(steps)
    shifts = np.cumsum(np.linalg.inv(upper) * falls[:, None], axis=2).transpose(0, 2, 1)
    after = np.maximum(rss[:, None] - np.cumsum(falls**2, axis=1), 1e-16 * rss[:, None])
    return rows, after, shifts, pivots**2
