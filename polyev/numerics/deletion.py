"""Deletes the worst rows of a least-squares fit in turn, for several degrees at once."""

import math

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.numerics.factorisation import Factorisation
from polyev.numerics.whitening import Whitening

# Deletion takes at least this many steps, since strays hide each other.
MIN_STEPS = 3


def delete_in_turn(
    fit: Factorisation, whitening: Whitening, degrees: list[int]
) -> tuple[Integers, Floats, Floats]:
    """Delete the worst row of each degree's fit, again and again, up to a quarter of them.

    Deleting a row is the same as giving it a coefficient of its own, its shift.

    Returns
    -------
    rows : (degrees, steps)
    rss : (degrees, steps + 1)
        Before any step, and after each.
    shifts : (degrees, steps, steps)
        After each step, how far each deleted row is from the curve, in units of its own sd.
    """
    n, paths, limit = fit.n_points, np.arange(len(degrees)), max(1, fit.n_points // 4)
    q, y = fit.orthonormal_under(whitening, degrees[-1])
    size = len(q)
    vectors = np.zeros((len(degrees), size + limit, n))
    vectors[:, :size] = q * (np.arange(size) <= np.array(degrees)[:, None])[:, :, None]
    residuals = y - ((vectors[:, :size] @ y)[:, None] @ vectors[:, :size])[:, 0]
    free = 1 - (whitening.spikes(vectors[:, :size]) ** 2).sum(axis=1)
    z = whitening.spikes(residuals).copy()
    rows, rss = np.zeros((len(degrees), limit), np.int64), [(residuals**2).sum(axis=1)]
    upper, falls = np.zeros((len(degrees), limit, limit)), np.zeros((len(degrees), limit))
    weights, steps = np.broadcast_to(whitening.weights_of(slice(None)), n), 0
    ordinary = max(5.3, math.log(n) + 1.5)  # a squared z-score that a few sound rows reach
    while steps < limit:
        scores = z**2 / np.maximum(free, 1e-9) * (free > 1e-9)
        worst = rows[:, steps] = scores.argmax(axis=1)
        if steps >= MIN_STEPS and (n * scores[paths, worst] < ordinary * rss[-1]).all():
            break
        spike = np.zeros((len(degrees), n))
        spike[paths, worst] = 1 / weights[worst]
        spike = whitening.whiten(spike)
        earlier = vectors[:, : size + steps]
        overlap = (earlier @ spike[:, :, None])[:, :, 0]
        spike -= (overlap[:, None] @ earlier)[:, 0]
        norm = np.maximum(np.sqrt((spike**2).sum(axis=1)), 1e-9)
        vectors[:, size + steps] = unit = spike / norm[:, None]
        upper[:, :steps, steps], upper[:, steps, steps] = overlap[:, size:], norm
        falls[:, steps] = (unit * residuals).sum(axis=1)
        residuals -= falls[:, steps, None] * unit
        along = whitening.spikes(unit)
        z -= falls[:, steps, None] * along
        free -= along**2
        free[paths, worst] = 0
        rss.append((residuals**2).sum(axis=1))
        steps += 1
    shifts = np.cumsum(np.linalg.inv(upper[:, :steps, :steps]) * falls[:, None, :steps], axis=2)
    floored = np.maximum(np.transpose(rss), 1e-26 * (y @ y) + 1e-300)
    return rows[:, :steps], floored, shifts.transpose(0, 2, 1)
