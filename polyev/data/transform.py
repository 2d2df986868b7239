"""Logs of x and y: into them before a fit, and back for every answer."""

import math
from dataclasses import replace

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError, OptionError
from polyev.base.records import Record
from polyev.data.dataset import Dataset

LN10 = math.log(10)


class Scale(Record, frozen=True, eq=True):
    """One axis, which is fitted as it stands or in log₁₀."""

    log: bool
    name: str

    def forward(self, values: Floats, option: str) -> Floats:
        """Values that a user gave for `option`, as they are fitted."""
        if not self.log:
            return values
        if (values <= 0).any():
            raise OptionError(
                f"{option} {values[values <= 0][0]:g} has no log. "
                f"With --log-{self.name}, give values above zero."
            )
        return np.log10(values)

    def back(self, values: Floats) -> Floats:
        """Fitted values in the original units."""
        if not self.log:
            return values
        with np.errstate(over="ignore"):
            return 10.0**values

    def back_sd(self, centre: Floats, sd: Floats) -> Floats:
        """Half the width of centre ± sd, in the original units."""
        with np.errstate(invalid="ignore"):
            return (self.back(centre + sd) - self.back(centre - sd)) / 2 if self.log else sd

    def label(self, name: str) -> str:
        """What the fitted quantity is called."""
        return f"log10({name})" if self.log else name


def in_logs(data: Dataset, x_scale: Scale, y_scale: Scale) -> Dataset:
    """The points as they are fitted. Error bars follow to first order."""
    for scale, errors in ((x_scale, "x_sigma"), (y_scale, "sigma")):
        if not scale.log:
            continue
        values, sigma = getattr(data, scale.name), getattr(data, errors)
        if (values <= 0).any():
            row = int((values <= 0).argmax())
            raise DataError(
                f"{getattr(data.source, scale.name)} is {values[row]:g}, which has no log. "
                f"Leave that row out with --exclude, or drop --log-{scale.name}.",
                data.source.place(row),
            )
        sigma = None if sigma is None else sigma / (values * LN10)
        data = replace(data, **{scale.name: np.log10(values), errors: sigma})
    return data
