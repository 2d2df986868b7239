"""Weighs noise settings on a sample: a batch at a time, and further only where the weight is.

The first round adds each kind to plain noise. Each later round takes the leading settings and
varies one kind at a time, which reaches the combinations that matter and no others.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from polyev.base.arrays import Flags, Floats
from polyev.base.errors import DataError
from polyev.inference.candidates import probabilities
from polyev.inference.degrees import default_ceiling
from polyev.noise.base import NoiseKind, Sample, Setting, Stage, batch
from polyev.priors.bayes_factors import ScaleFreePrior

ROUNDS = 4
# A combination of kinds is taken further if it holds this share of the weight. So is any single
# kind that beats plain noise, since one kind can mask another.
WORTH_REFINING = 0.02
# The search ends after one round if plain noise holds this much.
PLAINLY_PLAIN = 0.75
# Where a stated noise level is set aside, the log of the true one over it is Cauchy beforehand.
FACTOR_CENTRE, FACTOR_WIDTH = 0.5, 1.0
# See `log_parsimony`.
PARSIMONY, KNEE, CROWDING, LEVEL_FROM = 2.5, 2.5, 5.0, 7


def log_parsimony(degrees: Sequence[int], n_points: int) -> Floats:
    """The log of the prior weight of each degree d, while the noise is in doubt.

    A high degree and unusual noise explain the same bends, and real laws are seldom of high degree.
    So the weight is (1 + (d / 2.5)²)^−2.5, times exp(−5·d / n) for each degree past the third,
    since among few points a term can serve to meet just one of them. It is level from degree 7 up,
    where a polynomial only approximates some other curve and takes the degree that this needs.
    """
    d = np.minimum(degrees, LEVEL_FROM)
    crowding = CROWDING * np.maximum(d - 3, 0) * d / n_points
    return np.asarray(-PARSIMONY * np.log1p((d / KNEE) ** 2) - crowding)


@dataclass(frozen=True, eq=False, slots=True)
class Trial:
    """A setting that was weighed: row `index` of a batch `part`, on top of `others`."""

    others: Setting
    part: NoiseKind
    index: int
    kinds: tuple[str, ...]

    @property
    def setting(self) -> Setting:
        return self.others.including(self.part.pick(self.index))


class Search:
    """The settings weighed so far.

    Attributes
    ----------
    trials
        The first is plain noise.
    table : (trials, top + 1)
        The log evidence of each degree, with the setting's prior weight and `log_parsimony`.
    usual
        The degrees of the default range, whose evidence leads the search.
    """

    def __init__(
        self, sample: Sample, base: NoiseKind, prior: ScaleFreePrior, top: int, usual: slice
    ) -> None:
        self.sample, self.prior, self.top, self.usual = sample, prior, top, usual
        self.trials: list[Trial] = []
        self.table = np.empty((0, top + 1))
        self._seen: set[Hashable] = set()
        self._varied: set[Hashable] = set()
        self._waiting = [(Setting(()), base)]
        self._base = Setting((base,))

    def run(self, kinds: Sequence[type[NoiseKind]], assumed: bool) -> None:
        """Search among these kinds. If they are `assumed`, only settings that have them count."""
        required = {kind.name: kind.stage for kind in kinds if assumed and kind.needs}
        leaders = [self._base]
        for count in range(ROUNDS):
            for setting in leaders:
                for kind in kinds:
                    self._vary(setting, kind, required=kind.name in required and not count)
            if not self._waiting:
                break
            self._weigh()
            if required:
                present = [
                    len({required.get(name) for name in t.kinds} - {None}) for t in self.trials
                ]
                self.table[np.array(present) < max(present)] = -np.inf
            shares = self.shares()
            if shares[0] > PLAINLY_PLAIN:
                break
            leaders = self._leaders(shares)

    def shares(self) -> Floats:
        """The probability of each trial."""
        return np.asarray(probabilities(self.table[:, self.usual]).sum(axis=1))

    def _leaders(self, shares: Floats) -> list[Setting]:
        """The best setting of each combination of kinds that is worth taking further."""
        groups: dict[tuple[str, ...], list[int]] = {}
        for row, trial in enumerate(self.trials):
            groups.setdefault(trial.kinds, []).append(row)
        leaders = []
        for kinds, rows in groups.items():
            total = shares[rows].sum()
            if total > WORTH_REFINING or (len(kinds) == 1 and total > shares[0]):
                leaders.append(self.trials[rows[shares[rows].argmax()]].setting)
        return [setting for setting in leaders if all(part.combines for part in setting.parts)]

    def _vary(self, setting: Setting, kind: type[NoiseKind], required: bool) -> None:
        others = setting.without(kind.stage)
        if (key := (kind, _identity(others))) in self._varied:
            return
        self._varied.add(key)
        parts = kind.settings(self.sample, others)
        if required and not parts:
            raise DataError(f"--noise {kind.name} needs {kind.needs}. Drop it from --noise.")
        self._waiting += [(others, part) for part in parts]

    def _weigh(self) -> None:
        """Add the waiting batches to the table. A setting that is met again counts once."""
        fit, sums, priors, free, new = self.sample.fit, [], [], [], []
        degrees, parsimony = (
            np.arange(self.top + 1),
            log_parsimony(range(self.top + 1), fit.n_points),
        )
        for others, part in self._waiting:
            setting = others.including(part)
            sums.append(fit.sums_under(setting.covariance(fit.x).whitening(fit.x), self.top))
            log_prior = setting.log_weight + parsimony
            sound = self._without_strays(setting)
            for each in setting.parts:
                sample = self.sample if each.stage == Stage.ROWS else sound
                log_prior += each.log_degree_weights(sample, degrees)
            priors.append(log_prior)
            free += [setting.frees_scale] * len(log_prior)
            rest, kinds = _identity(others), setting.kinds
            for index, identity in enumerate(part.identities()):
                new.append((key := rest | {identity}) not in self._seen)
                if new[-1]:
                    self._seen.add(key)
                    self.trials.append(Trial(others, part, index, kinds))
        self._waiting = []
        rss, log_volume = map(np.concatenate, zip(*sums, strict=True))
        if not any(new):
            return
        values = self._log_evidence(rss[new], log_volume[new], np.array(free)[new])
        self.table = np.vstack([self.table, values + np.concatenate(priors)[new]])

    def _without_strays(self, setting: Setting) -> Sample:
        """The sample, with the shortfall that is left once the setting's strays count for little.

        Plain noise bends to meet strays, and other kinds must not pay for missing those bends.
        """
        fit, alone = self.sample.fit, setting.without(Stage.SPREAD).without(Stage.CORRELATION)
        if len(alone.parts) in (1, len(setting.parts)):
            return self.sample
        rss = fit.sums_under(alone.covariance(fit.x).whitening(fit.x), self.sample.degree)[0]
        chain = self.prior.relative_evidence(rss, None, rough=True)
        best_from_here = np.maximum.accumulate(chain[:, ::-1], axis=1)[:, ::-1]
        return replace(self.sample, shortfall=best_from_here - chain)

    def _log_evidence(self, rss: Floats, log_volume: Floats, free: Flags) -> Floats:
        prior, sigma = self.prior, self.sample.fit.sigma
        if sigma is None:
            return prior.comparable_evidence(rss, log_volume, None)
        values = np.full(rss.shape, -np.inf)
        if not free.all():
            values[~free] = prior.comparable_evidence(rss[~free], log_volume[~free], sigma)
        top = min(self.top, default_ceiling(self.sample.fit, None).degree)
        if free.any() and top >= 0:
            values[free, : top + 1] = self._with_free_scale(
                rss[free, : top + 1], log_volume[free], sigma
            )
        return values

    def _with_free_scale(self, rss: Floats, log_volume: Floats, sigma: float) -> Floats:
        """The evidence of settings that set the stated level aside, comparable with the rest.

        The chains for known and unknown noise put different priors on large terms, which would
        decide between them on any strongly curved data. So at its best degree each setting gets
        the known-noise evidence, integrated over the level, and the other degrees follow from it.
        """
        prior, rows = self.prior, np.arange(len(rss))
        chain = prior.relative_evidence(rss, None, rough=True)
        best = chain.argmax(axis=1)
        dof = prior.fit.dof(0) - best
        scale = np.sqrt(rss[rows, best] / dof)
        log_volume = log_volume - prior.fit.dof(0) * np.log(scale)
        at_peak = prior.comparable_evidence(rss / batch(scale) ** 2, log_volume, 1.0)[rows, best]
        # The integral over log σ of σ^−dof · exp(−dof / 2σ²), over its peak.
        log_width = [math.lgamma(k / 2) - math.log(2) + k / 2 * (1 - math.log(k / 2)) for k in dof]
        distance = (np.log(scale / sigma) - FACTOR_CENTRE) / FACTOR_WIDTH
        log_prior = -np.log(math.pi * FACTOR_WIDTH * (1 + distance**2))
        return np.asarray(chain + batch(at_peak + log_width + log_prior - chain[rows, best]))


def _identity(setting: Setting) -> frozenset[Hashable]:
    return frozenset(part.identities()[0] for part in setting.parts)
