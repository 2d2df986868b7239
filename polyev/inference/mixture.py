"""The settings and degrees that predictions mix, and the most probable among them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from polyev.algebra.scorer import Scorer
from polyev.base.arrays import Floats, Integers
from polyev.base.limits import MAX_DEGREE
from polyev.base.records import Record
from polyev.inference.exploration import PLAIN, Exploration
from polyev.noise.base import Noise
from polyev.terms.base import Setting, Stage

# Candidates less probable than this are thinned to a few that stand for them all.
THINNED = 1 / 48
# A setting or a degree with less probability than this moves no quantile that anyone asks for.
FAINT = 1e-5
# The share of each stretch of probability over which one of those gives way to the next.
HANDOVER = 0.05


class Mixture(Record, frozen=True):
    """Some settings, with the probability : (settings, MAX_DEGREE + 1) of each at each degree.

    Attributes
    ----------
    exploration
        The whole model, before any degree was fixed and before clean data were taken as plain.
    scorer
        One that reaches all of these degrees.
    """

    exploration: Exploration
    scorer: Scorer
    settings: Sequence[Setting]
    shares: Floats

    @property
    def is_plain(self) -> bool:
        return list(self.settings) == [PLAIN]

    @cached_property
    def formula(self) -> tuple[Scorer, Setting, int]:
        """The most probable setting and degree that a formula can give, and a scorer for them.

        A smooth has none, so the best polynomial on its axis stands in for it.
        """
        setting, degree = self.leader
        if not setting.only(Stage.TREND):
            return self.scorer, setting, degree
        wide, setting = self.exploration.wide, setting.without((Stage.TREND, 0.0))
        return wide, setting, int(wide.score([setting]).argmax())

    @cached_property
    def leader(self) -> tuple[Setting, int]:
        """The most probable setting and its best degree.

        The shapes are chosen first, and then the kinds of noise, since a kind with a fine grid
        spreads its weight thinly.
        """
        masses = self.shares.sum(axis=1)
        for kinds in (lambda s: s.shape.kinds), (lambda s: s.noise.kinds):
            masses = _most_probable_group(self.settings, masses, kinds)
        degree = int(self.shares[masses > 0].sum(axis=0).argmax())
        return self.settings[int(np.argmax(self.shares[:, degree] * (masses > 0)))], degree

    def chances(self, names: Sequence[str]) -> dict[str, float]:
        """The probability that each kind is present, before clean data were taken as plain."""
        found, chances = self.exploration, dict.fromkeys(names, 0.0)
        for setting, mass in zip(found.settings, np.exp(found.log_masses).tolist(), strict=True):
            for name in chances.keys() & setting.kinds if mass else ():
                chances[name] = min(chances[name] + mass, 1.0)
        return chances

    @cached_property
    def stray_rows(self) -> Integers:
        """The sample's rows that are more likely stray than not."""
        masses: dict[Noise, float] = defaultdict(float)
        for setting, mass in zip(self.settings, self.shares.sum(axis=1).tolist(), strict=True):
            for term in setting.of(Noise):
                masses[term] += mass
        rows = [term.stray_rows for term in masses]
        odds = np.repeat(list(masses.values()), [len(some) for some in rows])
        return np.flatnonzero(np.bincount(np.concatenate([*rows, []]).astype(int), odds) > 0.5)

    def thinned(self) -> list[tuple[Setting, int, float]]:
        """A few candidates that stand for all, and their shares. Each degree keeps its own."""
        live = np.flatnonzero(self.shares.sum(axis=1) > FAINT).tolist()
        live.sort(key=lambda row: self.settings[row].key)
        found = []
        for degree, shares in enumerate(self.shares[live].T):
            if (whole := shares.sum()) > FAINT:
                shares = _resampled(shares, min(THINNED, whole))
                for k in np.flatnonzero(shares > 1e-9 * whole).tolist():
                    found.append((self.settings[live[k]], degree, shares[k] / shares.sum() * whole))
        return found


def _resampled(shares: Floats, least: float) -> Floats:
    """Systematic resampling of the shares under `least`.

    The staircase that picks them has sloping risers, so that no share ever jumps.
    """
    light = np.minimum(shares, least)
    steps = np.append(0, np.cumsum(light)) / least
    stairs = steps // 1 + np.clip((steps % 1 - 0.5) / HANDOVER + 0.5, 0, 1)
    return np.asarray(shares - light + np.diff(stairs) * least)


def plain_mixture(found: Exploration, degrees: Sequence[int], probabilities: Floats) -> Mixture:
    """Polynomials in plain noise, and nothing else."""
    shares = np.zeros((1, MAX_DEGREE + 1))
    shares[0, [*degrees]] = probabilities
    return Mixture(found, found.scorer, [PLAIN], shares)


def _most_probable_group(
    settings: Sequence[Setting], masses: Floats, kinds: Callable[[Setting], tuple[str, ...]]
) -> Floats:
    """The masses of the settings whose kinds are the most probable, and 0 for the rest."""
    groups = defaultdict(list)
    for row in np.flatnonzero(masses).tolist():
        groups[kinds(settings[row])].append(row)
    rows, kept = max(groups.values(), key=lambda rows: masses[rows].sum()), np.zeros(len(masses))
    kept[rows] = masses[rows]
    return kept
