"""The smooth of an assay: a logistic curve in log x, from one plateau to another.

Its midpoint and steepness are on a coarse grid. The logistic's derivatives in both are further
columns, which reach the curves between the grid's, and some that are not quite symmetric.
"""

import math
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats
from polyev.priors import weights
from polyev.priors.weights import log_shares, log_weights
from polyev.shapes.base import Axis, Columns, Envelope, Part, Shape
from polyev.terms.base import Stage
from polyev.terms.spacing import Spacing, ramp

# Midpoints fall by this factor, from the top standard to the lowest.
MIDPOINT_STEP, MOST_MIDPOINTS = 2.5, 12


class Logistic(Columns, frozen=True, eq=True):
    """s, s′, z·s′, s″ and z·s″, for s = 1 / (1 + e^−z) and z = steepness · log(x / midpoint).

    Under `straight` each is a line through 0, so that a reading under the blank's has an x.
    """

    midpoint: float
    steepness: float
    straight: float

    @property
    def count(self) -> int:
        return 5

    def values(self, x: Floats, axis: Axis) -> tuple[int, Floats]:
        z, s, first, second, _ = self._derivatives(x)
        share = np.minimum(x / self.straight, 1)
        return 0, share * np.array([s, first, z * first, second, z * second])

    def slopes(self, x: Floats, axis: Axis) -> Floats:
        """The derivative of each in x."""
        z, _, first, second, third = self._derivatives(x)
        rate = self.steepness / np.maximum(x, self.straight)
        bent = rate * [first, second, first + z * second, third, second + z * third]
        line = self.values(np.array([self.straight]), axis)[1] / self.straight
        return np.where(x < self.straight, line, bent)

    def _derivatives(self, x: Floats) -> list[Floats]:
        z = self.steepness * np.log(np.maximum(x, self.straight) / self.midpoint)
        s = 1 / (1 + np.exp(-z))
        first = s * (1 - s)
        return [z, s, first, first * (1 - 2 * s), first * (1 - 6 * first)]


class Sigmoid(Shape, frozen=True):
    """A logistic whose height has an sd of `size` times the noise's."""

    midpoint: float
    steepness: float
    size: float
    straight: float

    name = "smooth"
    stage = Stage.TREND

    @classmethod
    def grid(cls, spacing: Spacing) -> list[Sigmoid]:
        count = len(spacing.levels)
        if not (standards := spacing.dilution * ramp(count, 4, 6) * ramp(count, 40, 20)):
            return []
        whole = log_weights("sigmoid") + math.log(standards)
        midpoints = (spacing.high / MIDPOINT_STEP ** np.arange(MOST_MIDPOINTS)).tolist()
        reach = {each: ramp(each / spacing.lowest_positive, 1, 2) for each in midpoints}
        return [
            cls(
                whole + first + second + third,
                midpoint,
                steepness,
                size,
                spacing.lowest_positive / 2,
            )
            for midpoint, first in log_shares(reach)
            for steepness, second in log_shares(weights.SIGMOID_STEEPNESSES)
            for size, third in log_shares(weights.SIGMOID_SIZES)
        ]

    @cached_property
    def columns(self) -> tuple[Logistic]:
        return (Logistic(self.midpoint, self.steepness, self.straight),)

    def prior(self, axis: Axis, envelope: Envelope | None) -> tuple[Floats, float]:
        sds = self.size * np.array(weights.SIGMOID_SDS)
        return np.diag(sds**-2), 2 * float(np.log(sds).sum())

    def describe(self, part: Part) -> str:
        height, shift = part.coefficients[:2]
        moved = math.atan2(shift * np.sign(height), abs(height)) / self.steepness
        middle = part.place(self.midpoint / math.exp(moved), 2)
        return f"is smooth, a sigmoid that is halfway to its plateau near {middle}"

    def slopes(self, x: Floats, axis: Axis) -> tuple[Floats, float]:
        return self.columns[0].slopes(x, axis), 0.0

    def landmarks(self, axis: Axis) -> Floats:
        return self.midpoint * np.geomspace(1e-3, 1e3, 61)
