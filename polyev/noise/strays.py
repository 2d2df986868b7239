"""A few readings are wrong, and have a far larger spread than the rest.

A term is one set of rows, with a factor on the sd of each. Sets are found by deleting the worst
studentised residual in turn, or, among many rows, by taking all that lie far out.
"""

import math
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats, Integers, median
from polyev.noise.base import Covariance, Noise
from polyev.numerics.deletion import delete_in_turn
from polyev.numerics.whitening import Whitening
from polyev.priors import weights
from polyev.priors.weights import log_weights
from polyev.terms.base import Stage
from polyev.terms.findings import Findings
from polyev.terms.residuals import PROMISING, Residuals
from polyev.terms.spacing import Spacing

FEWEST_ROWS = 5
# Factors stop where the digits of a float do.
MOST_RANK = 17
# Rows fit exactly if they leave this share of the sum of squares, or of y's last digit.
EXACT, EXACT_DIGIT = 1e-13, 1e-3


class Strays(Noise, frozen=True):
    """Some ascending `rows`, each with the rank k of its factor, among `n_points`."""

    rows: Integers
    ranks: Integers
    n_points: int

    name = "strays"
    stage = Stage.ROWS

    @classmethod
    def found(cls, residuals: Residuals, assumed: bool) -> list[Strays]:
        if len(residuals.x) < FEWEST_ROWS:
            return []
        dense = residuals.dense()
        sets = _by_deletion(residuals, *dense) if dense else [_all_far_out(residuals)]
        numbered = [(residuals.numbers(rows), ranks) for rows, ranks in sets if len(rows)]
        return [_strays(residuals.spacing, rows, ranks) for rows, ranks in numbered]

    @classmethod
    def log_weights_of_found(cls, spacing: Spacing) -> Floats | None:
        return log_weights("strays") if len(spacing.x) >= FEWEST_ROWS else None

    def apply(self, covariance: Covariance, x: Floats, rows: Integers | None) -> Covariance:
        if rows is None:
            return covariance._replace(own=covariance.own + covariance.sound * self._tails)
        own = covariance.own + covariance.sound * self.extra_variance(rows)
        return covariance._replace(own=own)

    def extra_variance(self, rows: Integers) -> Floats:
        """What each of some ascending rows has beyond a sound reading's variance, over that."""
        first, last = np.searchsorted(self.rows, [rows[0], rows[-1] + 1])
        places, extra = np.searchsorted(rows, self.rows[first:last]), np.zeros(len(rows))
        present = rows[places] == self.rows[first:last]
        extra[places[present]] = _factors(self.ranks[first:last][present]) ** 2 - 1
        return extra

    @cached_property
    def _tails(self) -> float:
        """The slightest strays are the tail of sound noise, and so widen a new reading's spread."""
        return np.count_nonzero(self.ranks == 0) * (weights.STRAY_FACTOR**2 - 1) / self.n_points

    @property
    def stray_rows(self) -> Integers:
        return self.rows

    def describe(self, found: Findings) -> str:
        places, count = found.strays
        if not count:
            return "A few readings lie far out, though none is plainly wrong."
        verbs = "looks wrong and counts" if count == 1 else "look wrong and count"
        return f"{places[0].upper()}{places[1:]} {verbs} for little."


def _factors(ranks: Integers) -> Floats:
    return weights.STRAY_FACTOR * weights.STRAY_BASE**ranks


def _ranks(z: Floats) -> Integers:
    """The most probable rank for a stray that lies this many sd from the rest."""
    odds, base = weights.STRAY_ODDS, weights.STRAY_BASE
    first_switch = weights.STRAY_FACTOR * math.sqrt(2 * math.log(base / odds) / (1 - base**-2))
    ranks = np.ceil(np.log(np.maximum(np.abs(z) / first_switch, 1e-9)) / math.log(base))
    return np.clip(ranks, 0, MOST_RANK).astype(np.int64)


def _log_chances(ranks: Integers) -> Floats:
    return math.log(1 - weights.STRAY_ODDS) + ranks * math.log(weights.STRAY_ODDS)


def _log_share(n: int, count: int) -> float:
    """The share that one set of `count` rows has of all sets, under the Beta prior on the rate."""
    rate = weights.STRAY_RATE
    beta = math.lgamma(1 + count) + math.lgamma(rate + n - count) - math.lgamma(1 + rate + n)
    return math.log(rate * (rate + n) / n) + beta


def _log_place_odds(spacing: Spacing, rows: Integers, ranks: Integers) -> Floats:
    """Far rows are more often strays. An end row whose gap is far the widest may be a typo in x."""
    x, odds = spacing.x, np.zeros(rows.shape)
    for row, gap in (0, x[1] - x[0]), (len(x) - 1, x[-1] - x[-2]):
        if gap > spacing.span / 2 and len(spacing.gaps) > 1:
            isolation = min(gap / spacing.gaps[-2] / weights.TYPO_GAP, 1e9)
            odds[rows == row] = math.log(min(1 + isolation**5, weights.TYPO_ODDS))
    far = np.abs(x[rows] - spacing.median) / spacing.span
    return odds * (ranks >= 2) + np.log1p(weights.LEVERAGE_ODDS * spacing.observed * far**2)


def _highest_degree(sound: int) -> int:
    """Enough sound rows must be left, or high degrees and strays excuse each other."""
    return 1 if sound == 4 else min(sound - 4, (sound - 1) // 2)


def _strays(spacing: Spacing, rows: Integers, ranks: Integers) -> Strays:
    n, sequence = len(spacing.x), np.argsort(rows)
    each = _log_chances(ranks) + _log_place_odds(spacing, rows, ranks)
    whole = log_weights("strays") + _log_share(n, len(rows)) + each.sum()
    whole[max(_highest_degree(n - len(rows)), 0) + 1 :] = -np.inf
    return Strays(whole, rows[sequence], ranks[sequence], n)


def _current(residuals: Residuals) -> Floats:
    """The extra variance that the setting's own strays give each row."""
    rows = residuals.numbers(np.arange(len(residuals.x)))
    extras = (term.extra_variance(rows) for term in residuals.setting.of(Strays))
    return next(extras, np.zeros(len(rows)))


def _all_far_out(residuals: Residuals) -> tuple[Integers, Integers]:
    """The rows that are more likely stray than not, at the rate that the plainest suggest."""
    apart, z = residuals.spikes()
    some = np.abs(z[:: 1 + len(z) // 10_000])
    scale = residuals.sigma or max(1.48 * median(some), residuals.resolution / 3, 1e-300)
    rows = np.flatnonzero((z > 3 * scale) | (z < -3 * scale))
    # Under drift a stray also raises the scores of its neighbours.
    before, after = np.abs(z[np.maximum(rows - 1, 0)]), np.abs(z[np.minimum(rows + 1, len(z) - 1)])
    if residuals.setting.only(Stage.CORRELATION):
        rows = rows[np.abs(z[rows]) >= np.maximum(before, after)]
    sizes = np.abs(z[rows]) / scale
    for term in residuals.setting.of(Strays):
        others = ~np.isin(rows, term.rows)
        rows = np.append(rows[others], term.rows)
        sizes = np.append(sizes[others], np.abs(apart[term.rows]) / scale)
    ranks = _ranks(np.abs(apart[rows]) / scale)
    rate = (1 + np.count_nonzero(sizes > 5.5)) / (len(z) + weights.STRAY_RATE)
    log_odds = sizes**2 / 2 * (1 - _factors(ranks) ** -2) - np.log(_factors(ranks) / rate)
    kept = log_odds + _log_chances(ranks) > 0
    return rows[kept], ranks[kept]


def _by_deletion(
    residuals: Residuals, whitening: Whitening, sound: Floats, explained: Floats, pull: Floats
) -> list[tuple[Integers, Integers]]:
    """The rows and ranks of each set that could matter. Arrays are (fits, steps, deleted rows)."""
    n, extra, spacing = len(sound), _current(residuals), residuals.spacing
    held = np.flatnonzero(extra)
    rows, rss, shifts, freedom = delete_in_turn(whitening, explained, pull, residuals.rss, held)
    counts = np.arange(1, rows.shape[1] + 1)
    member, sizes = np.tri(len(counts), dtype=bool), np.abs(shifts) / np.sqrt(sound[rows])[:, None]
    dof = residuals.dof[:, None] - counts
    scale = residuals.scale(rss, dof)[..., None]
    # Rounded readings often fit exactly, but are no better than their last digit. The strays' own
    # residuals are left large enough to stand for that noise.
    nothing = EXACT * residuals.rss[:, None] + (EXACT_DIGIT * residuals.resolution) ** 2
    exact = (rss < nothing)[..., None]
    rounding = residuals.resolution * np.sqrt(np.maximum(dof, 1) / counts / 12)[..., None]
    ranks = _ranks(sizes / np.maximum(scale, exact * rounding))
    flicker = (exact & member & (np.abs(shifts) < 3 * residuals.resolution)).any(axis=2)

    # Each row's variance given the others is 1 / freedom, less what it was allowed as a stray.
    allowed = sound[rows] * extra[rows]
    spread = np.maximum(1 / freedom - allowed, 1e-9 * allowed)[:, None]
    spread = spread + (_factors(ranks) ** 2 - 1) * sound[rows][:, None]
    each = _log_chances(ranks) - np.log(spread * freedom[:, None]) / 2
    each += _log_place_odds(spacing, residuals.numbers(rows)[:, None], ranks)
    gains = residuals.log_gain(rss + (member * shifts**2 / spread).sum(axis=2))
    gains += (member * each).sum(axis=2) + [_log_share(n, count) for count in counts]
    now = sum(term.log_weights[0] for term in residuals.setting.of(Strays))
    gains += log_weights("strays")[0] - now + residuals.log_odds[:, None]
    highest = [_highest_degree(n - count) for count in counts]
    gains[flicker | (residuals.degrees[:, None] > highest)] = -np.inf
    kept = np.argwhere(gains > max(gains.max(), 0) - PROMISING).tolist()
    return [(rows[fit, : last + 1], ranks[fit, last, : last + 1]) for fit, last in kept]
