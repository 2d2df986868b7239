"""Finds the settings that hold the weight, among far too many to be scored in turn.

Each round takes the best setting of each likely combination of kinds, and varies one slot at a
time. When that finds nothing better, the variations are combined wherever they seem to matter.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from polyev.algebra.residuals import residuals_of
from polyev.algebra.scorer import Scorer
from polyev.base.arrays import Floats
from polyev.base.limits import MAX_DEGREE
from polyev.terms.base import Setting, Slot, Stage, Term
from polyev.terms.spacing import Spacing

ROUNDS = 9
# A combination of kinds is taken further if it holds this share of the weight. After the first
# round so are the best few, since one kind can mask another.
WORTH_VARYING, BEST_FEW = 0.03, 3
# A leader with this share of the best one's weight is tried with every term, unless one of the same
# kinds has been that was within these nats of it. Any other is tried with a sample of each grid,
# which shows whether it could matter.
WORTH_EVERY_TERM, WORTH_REPEATING, SAMPLED_TERMS = 0.2, 1.0, 10
# Variations are combined if that seems to give a setting with this share of the weight.
WORTH_SCORING = 2e-3
# Each noise costs a pass over the rows. In a large input one is tried only if it comes within this
# many nats on the pilot, and a round reads about this many rows at most.
PILOT_MARGIN, ROWS_READ = 8.0, 100_000

# For each slot of a setting, the settings that differ from it there.
Variations = dict[Slot, list[Setting]]


@dataclass(eq=False)
class Search:
    """The settings scored so far.

    Attributes
    ----------
    kinds, assumed
        The kinds to weigh, and the names of those that a setting must have.
    pilot
        In a large input, the scorer of its pilot.
    table : (settings, MAX_DEGREE + 1)
        The log of prior weight times evidence.
    """

    scorer: Scorer
    spacing: Spacing
    kinds: Sequence[type[Term]]
    assumed: frozenset[str]
    pilot: Scorer | None = None
    grids: dict[Slot, list[Term]] = field(default_factory=lambda: defaultdict(list))
    terms: dict[Hashable, Term] = field(default_factory=dict)
    met: dict[str, list[float]] = field(default_factory=dict)
    rows: dict[Setting, int] = field(default_factory=dict, init=False)
    table: Floats = field(default_factory=lambda: np.empty((0, MAX_DEGREE + 1)), init=False)

    def __post_init__(self) -> None:
        self._groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._varied: dict[Setting, Variations] = {}
        self._thorough: dict[tuple[str, ...], float] = {}
        self._totals = np.empty(0)
        if not self.grids:
            for term in (term for kind in self.kinds for term in kind.grid(self.spacing)):
                self.grids[term.slot].append(term)

    def run(self, seeds: list[Setting]) -> None:
        """Search outwards from some settings."""
        if self.pilot and not seeds[0].noise:  # its shapes will be tried, and can share its pass
            shapes = (grid for slot, grid in self.grids.items() if slot[0] > Stage.AXIS)
            seeds = [*seeds, *(seeds[0].including(term) for grid in shapes for term in grid)]
        self.score(seeds)
        for count in range(ROUNDS):
            few = BEST_FEW if count == 1 and not self.pilot else 1
            if not self._vary(self.leaders(few)):
                self.score(s for leader in self.leaders() for s in self._exchanges(leader))
                if not self._vary(self.leaders(few)):
                    break
        total = float(log_sum(self.log_masses()))
        self.score(s for leader in self._varied for s in self._combinations(leader, total))

    def score(self, settings: Iterable[Setting]) -> None:
        """Add some settings to the table. One that is met again counts once."""
        if new := [setting for setting in dict.fromkeys(settings) if setting not in self.rows]:
            for setting in new:
                self._groups[setting.kinds].append(self.rows.setdefault(setting, len(self.rows)))
            scores = self.scorer.score(new)
            self.table = np.vstack([self.table, scores])
            self._totals = np.append(self._totals, log_sum(scores))

    def log_masses(self) -> Floats:
        """Each setting's score over all degrees. Only those with the most assumed kinds count."""
        masses, possible = self._totals.copy(), np.isfinite(self._totals)
        counts = {kinds: len(self.assumed.intersection(kinds)) for kinds in self._groups}
        most = max(
            (counts[k] for k, rows in self._groups.items() if possible[rows].any()), default=0
        )
        for kinds, rows in self._groups.items():
            if counts[kinds] < most:
                masses[rows] = -np.inf
        return masses

    def leaders(self, few: int = 1) -> list[Setting]:
        """The best setting of each combination of kinds that is worth varying, best first."""
        masses, settings = self.log_masses(), list(self.rows)
        groups = [(log_sum(masses[rows]), rows) for rows in self._groups.values()]
        groups.sort(key=lambda group: -group[0])
        least = log_sum(masses) + math.log(WORTH_VARYING)
        return [
            settings[rows[masses[rows].argmax()]]
            for rank, (mass, rows) in enumerate(groups)
            if mass >= least or (rank < few and mass > masses[0])
        ]

    def _vary(self, leaders: list[Setting]) -> bool:
        """Score the variations of those that are new. Only the best few get every term."""
        wanted, least = [], self._mass(leaders[0]) + math.log(WORTH_EVERY_TERM)
        for leader in leaders:
            mass, last = self._mass(leader), self._thorough.get(leader.kinds, -math.inf)
            if thorough := mass > max(least, last + WORTH_REPEATING):
                self._thorough[leader.kinds] = mass
            if thorough or leader not in self._varied:
                self._varied[leader] = self._variations(leader, leaders, thorough)
                wanted += [setting for line in self._varied[leader].values() for setting in line]
        self.score(wanted)
        return bool(wanted)

    def _exchanges(self, leader: Setting) -> Iterator[Setting]:
        """The best term for each empty slot, in place of a term that could be masking it."""
        held = [term.slot for term in leader]
        for slot, line in self._varied.get(leader, {}).items():
            if line and slot not in held:
                best = max(line, key=self._mass)
                yield from self._promising(leader, [best.without(other) for other in held])

    def _variations(self, leader: Setting, leaders: list[Setting], thorough: bool) -> Variations:
        scores = self.table[self.rows[leader]]
        residuals = residuals_of(self.scorer, self.spacing, leader, self.met, scores)
        terms = [term for setting in leaders for term in setting]
        for kind in self.kinds:
            for term in kind.found(residuals, kind.name in self.assumed):
                if term.key not in self.terms and term.serves_all:
                    self.grids[term.slot].append(term)
                known = self.terms.setdefault(term.key, term)
                if not term.serves_all:
                    terms.append(known)
        lines = defaultdict(list)
        for term in terms:
            lines[term.slot].append(leader.including(term))
        if self.pilot and self._is_overtaken(leader, lines):
            return lines
        for slot in dict.fromkeys([*self.grids, *(term.slot for term in leader)]):
            grid = self.grids.get(slot, [])
            # What another setting's residuals pointed to is seldom there, so a sample will do.
            doubtful = grid and grid[0].key in self.terms and leader.without(slot) == leader
            stride = 1 if thorough and not doubtful else 1 + len(grid) // SAMPLED_TERMS
            line = [leader.including(term) for term in grid[stride // 2 :: stride]]
            line = [each for each in [*line, leader.without(slot)] if each != leader]
            lines[slot] += line if slot[0] > Stage.AXIS else self._promising(leader, line)
        return {
            slot: [s for s in dict.fromkeys(line) if s != leader] for slot, line in lines.items()
        }

    def _is_overtaken(self, leader: Setting, lines: Variations) -> bool:
        """Whether a noise that its residuals point to is so much better that it can be dropped."""
        noises = [s for slot, line in lines.items() if slot[0] < Stage.AXIS for s in line]
        self.score(noises)
        return any(self._mass(each) > self._mass(leader) + PILOT_MARGIN for each in noises)

    def _mass(self, setting: Setting) -> float:
        return float(self._totals[self.rows[setting]])

    def _promising(self, leader: Setting, line: list[Setting]) -> list[Setting]:
        """Some variations, less any that the pilot shows not to earn a pass."""
        if self.pilot is None:
            return line
        scores = log_sum(self.pilot.score([leader, *line]))
        best = np.argsort(-scores[1:], kind="stable")[: 1 + ROWS_READ // (3 * len(self.spacing.x))]
        # What falls behind on the pilot falls further behind on all rows.
        margin = PILOT_MARGIN * math.sqrt(len(self.pilot.sample.x) / len(self.spacing.x))
        return [line[k] for k in best.tolist() if scores[k + 1] > scores.max() - margin]

    def _combinations(self, leader: Setting, log_total: float) -> list[Setting]:
        """Settings that vary several slots, and would matter if the slots' effects added up."""
        own, least = self._mass(leader), log_total + math.log(WORTH_SCORING)
        found = [(own, leader)]
        if own < least:
            return []
        for slot, line in self._varied[leader].items():
            if self.pilot and slot[0] <= Stage.AXIS and len(self.spacing.x) > ROWS_READ / 20:
                continue
            effects = np.minimum(self._totals[[self.rows[each] for each in line]] - own, 0)
            for mass, setting in found[:]:
                for k in np.flatnonzero(mass + effects > least).tolist():
                    varied, terms = setting.without(slot), [t for t in line[k] if t.slot == slot]
                    found.append((mass + effects[k], varied.including(*terms) if terms else varied))
        return [setting for _, setting in found]


def log_sum(values: Floats, axis: int = -1) -> Floats:
    """The log of the sum of the exponentials, which is −∞ if all are."""
    top = np.maximum(values.max(axis=axis, keepdims=True), -1e300)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.exp(values - top).sum(axis=axis)) + top.squeeze(axis))
