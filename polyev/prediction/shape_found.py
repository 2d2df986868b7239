"""The shape that a fit found, in numbers and in a user's words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from polyev.base.errors import listing
from polyev.base.limits import LEVEL
from polyev.data.dataset import Source
from polyev.data.transform import Scale
from polyev.inference.candidates import Weights
from polyev.numerics.distributions import student
from polyev.prediction.curve import At, trend
from polyev.prediction.predictor import Predictor
from polyev.shapes.base import CycleFound, Part, StepFound


@dataclass(frozen=True)
class ShapeFound:
    """The shape that a fit found.

    Attributes
    ----------
    kinds
        Those of the most probable setting, sorted. A polynomial alone has none.
    probabilities
        For each kind that was weighed, the probability that it is present.
    cycles, steps
        Each cycle, the largest first, and each step, from the left.
    of_trend, of_added
        In words: what a trend that is no polynomial does, and the cycles and steps added to it.
    """

    kinds: tuple[str, ...]
    probabilities: Mapping[str, float]
    cycles: tuple[CycleFound, ...] = ()
    steps: tuple[StepFound, ...] = ()
    of_trend: str = field(default="", repr=False)
    of_added: str = field(default="", repr=False)

    @property
    def description(self) -> str:
        """One sentence in a user's words. It is empty for a polynomial alone."""
        if self.of_trend:
            return f"The curve {', with '.join(filter(None, [self.of_trend, self.of_added]))}."
        return self.of_added and f"There is {self.of_added}."


def shape_found(
    weights: Weights,
    predictor: Callable[[], Predictor],
    source: Source,
    x_scale: Scale,
    y_scale: Scale,
) -> ShapeFound:
    """Describe the most probable setting. Each term measures and words its own part."""
    names, shape = weights.leading.model.shapes, weights.setting.shape
    chances = weights.mixture.chances(names) if weights.mixture else dict.fromkeys(names, 0.0)
    if not shape:
        return ShapeFound((), chances)
    curve, clauses = predictor().best, []
    measures: list[CycleFound | StepFound] = []
    reach = student.quantile(curve.dof, (1 + LEVEL) / 2)
    for term, place in curve.shapes.items():
        part = Part(
            curve.centre[place],
            reach * (curve.spread[place] ** 2).sum(axis=1) ** 0.5,
            lambda x: trend(curve, At(x)).centre,
            curve.axis,
            source,
            x_scale,
            y_scale,
        )
        clauses.append((term.rivals_polynomial and not term.periodic, term.describe(part)))
        measures += term.measure(part)
    of_trend = " and ".join(text for is_trend, text in clauses if is_trend)
    added = [text for is_trend, text in clauses if not is_trend]
    of_added = listing(added) if added else ""
    cycles = [each for each in measures if isinstance(each, CycleFound)]
    cycles.sort(key=lambda cycle: -cycle.amplitude)
    steps = tuple(each for each in measures if isinstance(each, StepFound))
    return ShapeFound(shape.kinds, chances, tuple(cycles), steps, of_trend, of_added)
