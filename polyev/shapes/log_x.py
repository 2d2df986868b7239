"""A trend in log x, as thermistors, qPCR and doses have."""

import math
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats
from polyev.data.transform import LN10
from polyev.priors.weights import between, log_weights
from polyev.shapes.base import Axis, Part, Shape
from polyev.terms.base import Stage
from polyev.terms.spacing import Spacing

# The log is followed down to this share of the lowest x + shift, and is held level below that.
FLOOR = 0.01


class LogAxis(Axis, frozen=True, eq=True):
    """log₁₀(x + shift)."""

    shift: float

    def along(self, x: Floats) -> Floats:
        return np.log10(np.maximum(x + self.shift, FLOOR * (self.low + self.shift)))

    @property
    def reaches_zero(self) -> bool:
        return self.shift > 0

    def rate(self, x: Floats) -> Floats:
        return (x + self.shift > FLOOR * (self.low + self.shift)) / (LN10 * 10 ** self.along(x))

    def back(self, along: Floats) -> Floats:
        return 10**along - self.shift

    @property
    def code(self) -> str:
        return f"log10(x + {self.shift})" if self.shift else "log10(x)"


class LogX(Shape, frozen=True):
    """The polynomial, and any smooth, run along log₁₀(x + shift)."""

    low: float
    high: float
    shift: float

    name = "log_x"
    stage = Stage.AXIS
    needs = "x from 0 or more, over a factor of 8, that is neither dates nor even steps in time"

    @classmethod
    def grid(cls, spacing: Spacing) -> list[LogX]:
        if not spacing.decade or len(spacing.levels) < 4:
            return []
        in_series = log_weights("log_x in a dilution series")
        whole = between(log_weights("log_x"), in_series, spacing.dilution)
        whole[0] = -np.inf  # a constant is the same on any axis
        shift = 0.0 if spacing.low else spacing.lowest_positive / 2
        return [cls(whole + math.log(spacing.decade), spacing.low, spacing.high, shift)]

    @cached_property
    def axis(self) -> LogAxis:
        return LogAxis(self.low, self.high, self.shift)

    def describe(self, part: Part) -> str:
        shift = f" + {self.shift:g}" if self.shift else ""
        return f"follows log10({part.source.x}{shift})"

    def landmarks(self, axis: Axis) -> Floats:
        return axis.evenly(65)
