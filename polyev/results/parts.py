"""The parts of a fit's curve: its trend, and each shape that is added to that."""

import math

import numpy as np

from polyev.base.arrays import Floats
from polyev.fitted import Fit
from polyev.prediction.curve import Curve
from polyev.shapes.base import Shape
from polyev.terms.base import Stage

UNLIKELY = 0.001


def follows_log_x(fit: Fit) -> bool:
    """Whether the most probable trend was found to run along log x."""
    return bool(fit.weights.setting.only(Stage.AXIS))


def is_smooth(fit: Fit) -> bool:
    """Whether the most probable trend has no formula, so that a polynomial must stand in for it."""
    return bool(fit.weights.setting.only(Stage.TREND))


def trend_probabilities(fit: Fit) -> dict[tuple[str, ...], float]:
    """The probability of each set of rivals to the polynomial, and first of none."""
    assert fit.weights.mixture is not None
    found = fit.weights.mixture.exploration
    chances: dict[tuple[str, ...], float] = {(): 0.0}
    for setting, log_mass in zip(found.settings, found.log_masses.tolist(), strict=True):
        kinds = tuple(term.name for term in setting if term.rivals_polynomial)
        chances[kinds] = chances.get(kinds, 0.0) + math.exp(log_mass)
    return {kinds: p for kinds, p in sorted(chances.items()) if p >= UNLIKELY or not kinds}


def added_shapes(fit: Fit) -> list[Shape]:
    """The cycles and steps of the most probable curve."""
    return fit.weights.setting.only(Stage.CYCLE, Stage.LEVEL).of(Shape)


def part(curve: Curve, shape: Shape, x: Floats) -> Floats:
    """What one shape adds to a curve. Here x and y are as they were fitted."""
    return np.asarray(curve.centre[curve.shapes[shape]] @ shape.values(x, curve.axis)[0])


def whole(curve: Curve, x: Floats) -> Floats:
    """The polynomial with all its shapes."""
    return sum(
        (part(curve, shape, x) for shape in curve.shapes), curve.offset + curve.polynomial(x)
    )
