"""A few readings are wrong, and have a far larger spread than the rest.

Sets of strays come from deleting the worst studentised residual in turn, at each low degree. Each
stray's sd is as many times the usual one as it lies from the curve of the others, and its weight
includes the prior probability of a factor near that one. So a typo of a million and a slip of five
standard deviations can be in one set.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from polyev.base.arrays import Flags, Floats, Integers
from polyev.noise.base import Covariance, Findings, NoiseKind, Sample, Setting, Stage, batch
from polyev.numerics.deletion import delete_in_turn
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
# Sets are weighed in full if they come within this many nats of the best from their degree.
PROMISING = 4.0
# Rows fit exactly if they leave this share of the sum of squares.
EXACT = 1e-18
# In a long correlated series, one stray raises the z-scores of rows up to about this far away.
ECHO = 8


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
        whitening, batches = others.whitening(sample.x), []
        for kind, sets in _promising_sets(sample, whitening, degrees).items():
            if sets and (kind.combines or not others.kinds):
                factors = np.ones((len(sets), n))
                for row, (rows, sizes) in zip(factors, sets, strict=True):
                    row[rows] = sizes
                batches.append(kind(batch([_log_weight(n, sizes) for _, sizes in sets]), factors))
        return batches

    @classmethod
    def on_all_rows(
        cls, chosen: Self | None, others: Setting, x: Floats, residuals: Floats
    ) -> Self | None:
        """The rows that are far from the curve, and then those far from their neighbours."""
        covariance = others.covariance(x)
        variance = np.ravel(covariance.variance)
        z = residuals if (variance == 1).all() else residuals / np.sqrt(variance)
        rows = _unlikely(z)
        factors = np.ones((1, len(x))) if len(rows) or covariance.correlation else np.ones((1, 0))
        factors[0, rows] = np.abs(z[rows])
        if covariance.correlation:
            setting = others.including(cls(batch(0), factors)) if len(rows) else others
            whitening = setting.whitening(x)
            spikes = np.abs(whitening.spikes(whitening.whiten(residuals[None])[0]))
            far = _unlikely(spikes)
            apart = np.flatnonzero((np.diff(far) > ECHO) & (np.diff(x[far]) > 0)) + 1
            for cluster in np.split(far, apart) if len(far) else []:
                # Two replicates have equal z-scores, and then the one further from the curve is it.
                worst = cluster[np.argmax(spikes[cluster] + 1e-3 * np.abs(z[cluster]))]
                factors[0, worst] = max(factors[0, worst], spikes[worst])
        return cls(batch(0), factors) if (factors > 1).any() else None

    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        extra = covariance.variance * (self.factors**2 - 1)
        return replace(covariance, own=covariance.own + extra)

    def new_reading(self, covariance: Covariance, x: Floats) -> Covariance:
        return replace(covariance, own=covariance.own * self._widening)

    @cached_property
    def _widening(self) -> float:
        return 1 + float((self.factors[self.factors < MILD] ** 2 - 1).sum()) / self.factors.size

    def log_degree_weights(self, sample: Sample, degrees: Integers) -> Floats:
        """A run of strays at one end, and none elsewhere, looks more like a bend."""
        stray = self.factors > 1
        one_run = np.count_nonzero(stray[:, 1:] != stray[:, :-1], axis=1) == 1
        at_an_end = one_run & (stray.sum(axis=1) > 1)
        highest = _highest_degree(np.count_nonzero(~stray, axis=1))
        return np.where(
            degrees <= batch(highest), batch(at_an_end) * sample.curve_charge(degrees), -np.inf
        )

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


class StraysFromExact(Strays):
    """The other rows fit exactly, so they have no noise for another kind to describe."""

    combines = False


def _unlikely(z: Floats) -> Integers:
    """The rows that are more likely stray than not, at the rate that the plainest suggest."""
    far = np.flatnonzero((z > SMALLEST) | (z < -SMALLEST))
    sizes = np.abs(z[far])
    rate = (1 + np.count_nonzero(sizes > 5.5)) / (len(z) + RATE)
    log_odds = math.log(rate) + _log_density(sizes) - np.log(sizes) + (sizes**2 - 1) / 2
    return np.asarray(far[log_odds > 0])


def _highest_degree(sound: Integers) -> Integers:
    """Enough sound rows must be left, or high degrees and strays excuse each other."""
    return np.asarray(np.where(sound == 4, 1, np.minimum(sound - 4, (sound - 1) // 2)))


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
) -> dict[type[Strays], list[tuple[Integers, Floats]]]:
    """The rows and the factors of each set that could matter. Arrays are (degrees, steps, …)."""
    n, dof = len(sample.x), batch([sample.fit.dof(degree) for degree in degrees])
    rows, rss, shifts = delete_in_turn(sample.fit, whitening, degrees)
    counts = np.arange(1, rows.shape[1] + 1)
    member, exact = np.tri(len(counts), dtype=bool), rss[:, 1:] < EXACT * rss[:, :1]
    weights = np.broadcast_to(whitening.weights_of(slice(None)), n)[rows][:, None]
    sizes, scale = np.abs(shifts), np.sqrt(rss[:, 1:] / np.maximum(dof - counts, 1))[:, :, None]

    # Rounded readings often fit exactly, but are no better than their last digit. The strays' own
    # residuals are left large enough to stand for that noise.
    step = _rounding_step(
        sample.fit.y, np.where(member, sizes / weights, np.inf).min(axis=2), exact
    )
    rounding = (step * np.sqrt(dof / counts / 12))[:, :, None] * weights
    factors = np.maximum(sizes / np.maximum(scale, rounding), SMALLEST)
    within_rounding = (member & (sizes < SMALLEST * rounding)).any(axis=2)

    costs = ((np.log(factors) - _log_density(factors)) * member).sum(axis=2)
    left = (rss[:, 1:] + ((sizes / factors) ** 2 * member).sum(axis=2)) / rss[:, :1]
    gains = [_log_odds(n, count) for count in counts] - costs - dof / 2 * np.log(left)
    gains[within_rounding | (batch(degrees) > _highest_degree(n - counts))] = -np.inf
    gains[:, 1:][exact[:, :-1]] = -np.inf
    kept = np.argwhere(gains > np.maximum(gains.max(axis=1, keepdims=True), 0) - PROMISING)
    best = {}
    for path, last in kept[np.argsort(gains[tuple(kept.T)], kind="stable")].tolist():
        members, kind = rows[path, : last + 1], StraysFromExact if exact[path, last] else Strays
        best[np.sort(members).tobytes()] = kind, members, factors[path, last, : last + 1]
    return {
        k: [found[1:] for found in best.values() if found[0] is k]
        for k in (Strays, StraysFromExact)
    }


def _rounding_step(y: Floats, least_shift: Floats, exact: Flags) -> Floats:
    """The step to which y seems to be rounded, under each set; 0 where nothing shows one."""
    gaps = np.diff(np.sort(y))
    gaps = gaps[gaps > 1e-9 * gaps.max()]
    if not len(gaps) or not (len(gaps) < 0.6 * len(y) or exact.any()):
        return np.zeros(exact.shape)
    # A degree that comes to fit exactly shows the step for all of its sets.
    by_exact = np.where(exact, least_shift, 0)[np.arange(len(exact)), exact.argmax(axis=1)]
    step = np.where(len(gaps) < 0.6 * len(y), gaps.min(), np.minimum(by_exact, gaps.min()))
    return np.broadcast_to(step[:, None], exact.shape)
