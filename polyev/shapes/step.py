"""A level that jumps, at up to three places."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import listing
from polyev.priors import weights
from polyev.priors.weights import log_weights
from polyev.shapes.base import Axis, Columns, Envelope, Part, Shape, StepFound
from polyev.terms.base import Stage
from polyev.terms.residuals import PROMISING, Residuals
from polyev.terms.spacing import Spacing

MOST_STEPS = 3
# Each side of a step has at least this many distinct x, or it would be a stray.
SIDE = 3
# A long series is scanned at this many places first, and then at every place round the best.
FIRST_PLACES = 2048
# At most this many places and sizes are weighed for a step.
MOST_WEIGHED = 12
MOST_RANK = 12

# The first level after a step, and the rank k of its size.
Step = tuple[int, int]


class Jump(Columns, frozen=True, eq=True):
    """0 up to the last x `before` a step, 1 from the first `after` it, and a line between."""

    before: float
    after: float

    @property
    def count(self) -> int:
        return 1

    def values(self, x: Floats, axis: Axis) -> tuple[int, Floats]:
        return 0, np.clip((x - self.before) / (self.after - self.before), 0, 1)[None]


class Steps(Shape, frozen=True):
    """Some steps, ascending, each with a normal prior on its size."""

    steps: tuple[Step, ...]
    jumps: tuple[Jump, ...]

    name = "step"
    stage = Stage.LEVEL
    needs = f"at least {2 * SIDE} distinct x"

    @classmethod
    def found(cls, residuals: Residuals, assumed: bool) -> list[Steps]:
        """Each of the setting's steps placed afresh, and one more, and so on while that pays."""
        spacing, setting = residuals.spacing, residuals.setting
        if cls.log_weights_of_found(spacing) is None:
            return []
        held = next((term.steps for term in setting.of(Steps)), ())
        sets = []
        for step in held:
            rest = tuple(other for other in held if other != step)
            lacking = setting.without((cls.stage, 0.0))
            under = residuals.under(lacking.including(_term(spacing, rest)) if rest else lacking)
            sets += [rest, *(steps for steps, _ in _one_more(under, rest, forced=True))]
        while len(held) < MOST_STEPS and (more := _one_more(residuals, held, assumed and not held)):
            sets += [steps for steps, _ in more]
            held, log_odds = more[0]
            if log_odds < 0:
                break
            residuals = residuals.under(setting.including(_term(spacing, held)))
        return [_term(spacing, steps) for steps in sets if steps]

    @classmethod
    def log_weights_of_found(cls, spacing: Spacing) -> Floats | None:
        return log_weights("step") if len(spacing.levels) >= 2 * SIDE else None

    @property
    def columns(self) -> tuple[Jump, ...]:
        return self.jumps

    def prior(self, axis: Axis, envelope: Envelope | None) -> tuple[Floats, float]:
        return self._prior

    def measure(self, part: Part) -> list[StepFound]:
        x = part.x_scale.back(np.array([jump.after for jump in self.jumps]))
        columns = (
            x,
            part.coefficients,
            part.coefficients - part.reach,
            part.coefficients + part.reach,
        )
        return [StepFound(*row) for row in np.transpose(columns).tolist()]

    def describe(self, part: Part) -> str:
        return listing(
            [
                f"a step of {'+' * (step.size > 0)}{part.amount(step.size)} "
                f"(95% interval {part.amount(step.lower)} to {part.amount(step.upper)}) "
                f"at {part.place(jump.after, 6)}"
                for jump, step in zip(self.jumps, self.measure(part), strict=True)
            ]
        )

    def code(self, coefficients: Floats, axis: Axis) -> list[tuple[float, str]]:
        return [
            (size, f"clip((x - {jump.before}) / {jump.after - jump.before}, 0, 1)")
            for size, jump in zip(coefficients.tolist(), self.jumps, strict=True)
        ]

    def landmarks(self, axis: Axis) -> Floats:
        return np.ravel([(jump.before, jump.after) for jump in self.jumps])

    @cached_property
    def _prior(self) -> tuple[Floats, float]:
        variances = _variances(np.array([rank for _, rank in self.steps]))
        return np.diag(1 / variances), float(np.log(variances).sum())


def _variances(ranks: Integers) -> Floats:
    return (weights.STEP_SIZE * weights.STEP_BASE**ranks) ** 2


def _log_chances(ranks: Integers) -> Floats:
    return math.log(1 - 1 / weights.STEP_BASE) - ranks * math.log(weights.STEP_BASE)


def _log_share(spacing: Spacing, count: int) -> float:
    """One set of places' share of the weight. One, two and three steps share it as 4 : 2 : 1."""
    places = len(spacing.levels) - (SIDE - 1) * (count + 1) - 1
    return math.log(8 / 7 / 2**count) - math.log(max(math.comb(max(places, 0), count), 1))


def _term(spacing: Spacing, steps: tuple[Step, ...]) -> Steps:
    chances = _log_chances(np.array([rank for _, rank in steps])).sum()
    jumps = tuple(Jump(*spacing.levels[level - 1 : level + 1].tolist()) for level, _ in steps)
    return Steps(log_weights("step") + _log_share(spacing, len(steps)) + chances, steps, jumps)


def _one_more(
    residuals: Residuals, held: tuple[Step, ...], forced: bool
) -> list[tuple[tuple[Step, ...], float]]:
    """The best sets that add a step to those held, and about how many nats each gains."""
    spacing, last = residuals.spacing, len(residuals.spacing.levels) - SIDE
    stride = 1 + last // FIRST_PLACES
    levels, prior = (
        np.append(np.arange(SIDE, last, stride), last),
        _log_share(spacing, len(held) + 1),
    )
    prior += -_log_share(spacing, len(held)) if held else log_weights("step")[0]
    gains, ranks = _scan(residuals, levels)
    if stride > 1 and (forced or gains.max() + prior + math.log(stride) > -PROMISING):
        near = levels[gains.max(axis=0).argmax()] + np.arange(-4 * stride, 4 * stride + 1)
        levels = near[(near >= SIDE) & (near <= last)]
        gains, ranks = _scan(residuals, levels)
    least = gains.max() - PROMISING if forced else max(gains.max(), -prior) - PROMISING
    found = []
    for flat in np.argsort(-gains, axis=None)[: 2 * MOST_WEIGHED].tolist():
        if gains.flat[flat] < least:
            break
        steps = tuple(sorted([*held, (int(levels[flat % len(levels)]), int(ranks.flat[flat]))]))
        if all(second[0] - first[0] >= SIDE for first, second in pairwise(steps)):
            found.append((steps, float(gains.flat[flat]) + prior))
    return found[:MOST_WEIGHED]


def _scan(residuals: Residuals, levels: Integers) -> tuple[Floats, Integers]:
    """The log Bayes factor of a step before each level, at the two ranks nearest to its size."""
    places = np.searchsorted(residuals.x, residuals.spacing.levels[levels])
    distinct, back = np.unique(np.clip(places, 1, len(residuals.x) - 1), return_inverse=True)
    pull, freedom = (values[:, back] for values in residuals.steps(distinct))
    rss = residuals.rss[:, None]
    left = np.maximum(rss - pull**2 / freedom, 1e-16 * rss)
    sizes = np.abs(pull / freedom) / residuals.scale(left, residuals.dof[:, None] - 1)
    below = np.log(np.maximum(sizes / (1.5 * weights.STEP_SIZE), 1)) // math.log(weights.STEP_BASE)
    ranks = np.minimum(below, MOST_RANK).astype(np.int64) + np.arange(2)[:, None, None]
    precision = freedom + 1 / _variances(ranks)
    gains = residuals.log_gain(rss - pull**2 / precision) + residuals.log_odds[:, None]
    gains += _log_chances(ranks) - np.log(precision * _variances(ranks)) / 2
    fit = gains.argmax(axis=1, keepdims=True)
    return np.take_along_axis(gains, fit, 1)[:, 0], np.take_along_axis(ranks, fit, 1)[:, 0]
