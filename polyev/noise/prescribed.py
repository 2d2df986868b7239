"""The weights 1/x and 1/x² that laboratory methods prescribe. Their scale is free."""

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.data.dataset import Dataset
from polyev.data.transform import Scale
from polyev.noise import PRESCRIBED
from polyev.noise.plain import Plain
from polyev.terms.findings import Findings


class Prescribed(Plain, frozen=True):
    """A variance that is a power of the user's own x, even where the fit is in log x."""

    name: str
    x_scale: Scale

    @property
    def kinds(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def variance(self) -> Floats:
        return self.new_variance(self.x)

    def new_variance(self, x: Floats) -> Floats:
        """Below the lowest standard the spread is held level, since no reading is exact."""
        return self.x_scale.back(np.maximum(x, self.x.min())) ** PRESCRIBED[self.name]

    def describe(self, found: Findings) -> str:
        return f"Noise is taken to grow with {found.x_name}, as the weights {self.name} prescribe."


def prescribe(name: str, points: Dataset, x_scale: Scale) -> Prescribed:
    """The weights for these points, in place of any error bars."""
    row = int(points.x.argmin())
    if points.x[row] <= 0 and not x_scale.log:
        raise DataError(
            f"{points.source.x} is {points.x[row]:g}, which has no weight under --noise {name}. "
            "Leave that row out with --exclude, or drop --noise.",
            points.source.place(row),
        )
    return Prescribed(points.x, None, name, x_scale)
