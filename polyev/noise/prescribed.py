"""The weights 1/x and 1/x² that laboratory methods prescribe. Their scale is free."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.data.dataset import Dataset
from polyev.noise.base import Covariance, Findings, NoiseKind, Stage, batch


@dataclass(frozen=True, eq=False)
class Prescribed(NoiseKind):
    """Variance x to some power, in place of any error bars. It is assumed, and never weighed."""

    lowest: float

    stage = Stage.SPREAD
    frees_scale = True
    power: ClassVar[int]

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """The setting for these data."""
        row = int(data.x.argmin())
        if data.x[row] <= 0:
            raise DataError(
                f"{data.source.x} is {data.x[row]:g}, which has no weight under --noise "
                f"{cls.name}. Leave that row out with --exclude, or drop --noise.",
                data.source.place(row),
            )
        return cls(batch(0), float(data.x[row]))

    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        """Below the lowest standard the spread is held level, since no reading is exact."""
        return Covariance(np.maximum(x, self.lowest) ** self.power)

    def describe(self, found: Findings) -> str:
        return f"Noise is taken to grow with {found.x_name}, as the weights {self.name} prescribe."


class OverX(Prescribed):
    name = "1/x"
    power = 1


class OverXSquared(Prescribed):
    name = "1/x2"
    power = 2
