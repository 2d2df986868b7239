"""A few readings are wrong, and have a far larger spread than the rest.

Sets of strays come from deleting the worst studentised residual in turn, at each low degree. Each
stray's sd is as many times the usual one as it lies from the curve of the others, and its weight
includes the prior probability of a factor near that one. So a typo of a million and a slip of five
standard deviations can be in one set.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.noise.base import Covariance, Findings, NoiseKind, Sample, Setting, Stage, batch
from polyev.numerics.whitening import Whitening

WEIGHT = 0.3
# The rate of strays is Beta(1, RATE) beforehand.
RATE = 15
# A stray's factor is Pareto: over SMALLEST, with this exponent.
SMALLEST, EXPONENT = 3.0, 0.4
# Strays with a smaller factor are the tail of sound noise, and so widen a new reading's spread.
MILD = 7.0
# Those with a factor under this are too slight to be called wrong.
NAMED = 3.7
# Deletion starts from each degree up to this one, and from the one that plain noise picks.
LOW_DEGREE = 3
# Among more rows than this, a degree is passed over if its sum of squares is this many times the
# best one's. No high degree can follow strays that closely, so the misfit is the curve's.
MANY_ROWS, HOPELESS = 200, 20
# Deletion takes at least this many steps, since strays hide each other.
MIN_STEPS = 3
# Sets are weighed in full if they come within this many nats of the best from their degree.
PROMISING = 4.0


@dataclass(frozen=True, eq=False)
class Strays(NoiseKind):
    """Some rows have their standard deviation multiplied by `factors` : (settings, n_points)."""

    factors: Floats

    name = "strays"
    stage = Stage.ROWS

    @classmethod
    def settings(cls, sample: Sample, others: Setting) -> Sequence[NoiseKind]:
        n = len(sample.x)
        most = min(sample.fit.supported, int(_highest_degree(np.array(n - 1))))
        degrees = sorted({d for d in (*range(LOW_DEGREE + 1), sample.degree) if d <= most})
        if n > MANY_ROWS:
            rss = sample.fit.floored_rss
            degrees = [d for d in degrees if rss[d] < HOPELESS * rss[sample.degree]]
        if n < 5 or not degrees:
            return []
        sets = _promising_sets(sample, others.whitening(sample.x), degrees)
        if not sets:
            return []
        factors = np.ones((len(sets), n))
        for row, (rows, sizes) in zip(factors, sets, strict=True):
            row[rows] = sizes
        return [cls(batch([_log_weight(n, sizes) for _, sizes in sets]), factors)]

    @classmethod
    def on_all_rows(cls, chosen: Self | None, spikes: Callable[[], Floats]) -> Self | None:
        """Every row that is more likely stray than not, at the rate that the plainest suggest."""
        sizes = np.abs(spikes())
        far = np.flatnonzero(sizes > SMALLEST)
        rate = (1 + np.count_nonzero(sizes[far] > 5.5)) / (len(sizes) + RATE)
        log_odds = math.log(rate) + _log_density(sizes[far]) - np.log(sizes[far])
        rows = far[log_odds + (sizes[far] ** 2 - 1) / 2 > 0]
        if not len(rows):
            return None
        factors = np.ones((1, len(sizes)))
        factors[0, rows] = sizes[rows]
        return cls(batch(0), factors)

    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        extra = (covariance.own + covariance.shared) * (self.factors**2 - 1)
        return replace(covariance, own=covariance.own + extra)

    def new_reading(self, covariance: Covariance, x: Floats) -> Covariance:
        return replace(covariance, own=covariance.own * self._widening)

    @cached_property
    def _widening(self) -> float:
        return 1 + float((self.factors[self.factors < MILD] ** 2 - 1).sum()) / self.factors.size

    def log_degree_weights(self, sample: Sample, degrees: Integers) -> Floats:
        sound = np.count_nonzero(self.factors == 1, axis=1)
        return np.where(degrees <= batch(_highest_degree(sound)), 0, -np.inf)

    @property
    def stray_rows(self) -> Integers:
        return np.flatnonzero(self.factors[0] >= NAMED)

    def identities(self) -> list[Hashable]:
        return [row.tobytes() for row in self.factors > 1]

    def describe(self, found: Findings) -> str:
        places, count = found.strays
        if not count:
            return "A few readings lie far out, though none is plainly wrong."
        verbs = "looks wrong and counts" if count == 1 else "look wrong and count"
        return f"{places[0].upper()}{places[1:]} {verbs} for little."


def _highest_degree(sound: Integers) -> Integers:
    """Enough sound rows must be left, or high degrees and strays excuse each other."""
    return np.asarray(np.minimum(sound - 4, (sound - 1) // 2))


def _log_density(factors: Floats) -> Floats:
    """The prior probability of factors that explain a stray about as well as these do."""
    return np.asarray(
        math.log(math.sqrt(math.pi) * EXPONENT) - EXPONENT * np.log(factors / SMALLEST)
    )


def _log_odds(n: int, count: int) -> float:
    """The prior weight of one set of `count` rows, such that all sets together have WEIGHT."""
    beta = math.lgamma(1 + count) + math.lgamma(RATE + n - count) - math.lgamma(1 + RATE + n)
    return math.log(WEIGHT * RATE * (RATE + n) / n) + beta


def _log_weight(n: int, factors: Floats) -> float:
    return _log_odds(n, len(factors)) + float(_log_density(factors).sum())


def _promising_sets(
    sample: Sample, whitening: Whitening, degrees: list[int]
) -> list[tuple[Integers, Floats]]:
    """The rows and the factors of each set that could matter."""
    n, dof = len(sample.x), np.array([sample.fit.dof(degree) for degree in degrees])
    rows, rss, shifts = _delete_in_turn(sample, whitening, degrees)
    counts = np.arange(1, rows.shape[1] + 1)
    left = np.maximum(dof[:, None] - counts, 1)
    member = np.tri(len(counts), dtype=bool)
    factors = np.maximum(np.abs(shifts) * np.sqrt(left / rss[:, 1:])[:, :, None], SMALLEST)
    costs = ((np.log(factors) - _log_density(factors)) * member).sum(axis=2)
    falls = rss[:, 1:] * (1 + counts / left) / rss[:, :1]
    gains = [_log_odds(n, count) for count in counts] - costs - dof[:, None] / 2 * np.log(falls)
    gains[np.array(degrees)[:, None] > _highest_degree(n - counts)] = -np.inf
    kept = np.argwhere(gains > np.maximum(gains.max(axis=1, keepdims=True), 0) - PROMISING)
    best: dict[bytes, tuple[Integers, Floats]] = {}
    for path, last in kept[np.argsort(gains[tuple(kept.T)], kind="stable")].tolist():
        members = rows[path, : last + 1]
        best[np.sort(members).tobytes()] = members, factors[path, last, : last + 1]
    return list(best.values())


def _delete_in_turn(
    sample: Sample, whitening: Whitening, degrees: list[int]
) -> tuple[Integers, Floats, Floats]:
    """Delete the worst row of each degree's fit, again and again.

    Deleting a row is the same as giving it a coefficient of its own, its shift.

    Returns
    -------
    rows : (degrees, steps)
    rss : (degrees, steps + 1)
        Before any step, and after each.
    shifts : (degrees, steps, steps)
        After each step, how far each deleted row is from the curve, in units of its own sd.
    """
    n, paths, limit = len(sample.x), np.arange(len(degrees)), max(1, len(sample.x) // 4)
    q, y = sample.fit.orthonormal_under(whitening, degrees[-1])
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
