"""Plain noise: independent, and either equal or as the error bars state."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats
from polyev.noise.base import Covariance, NoiseKind


@dataclass(frozen=True, eq=False)
class Plain(NoiseKind):
    """The shape that every other kind starts from.

    Attributes
    ----------
    x, errors : (n_points,)
        The data's x, and their error bars over the median one. `errors` is None without any.
    """

    x: Floats
    errors: Floats | None

    name = "plain"

    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        return covariance if self.errors is None else Covariance(self.errors**2)

    def new_reading(self, covariance: Covariance, x: Floats) -> Covariance:
        """An error bar is interpolated in x, and held level past the ends."""
        return covariance if self.errors is None else Covariance(np.interp(x, *self._levels) ** 2)

    @cached_property
    def _levels(self) -> tuple[Floats, Floats]:
        """The distinct x, and the root mean square of the error bars at each."""
        assert self.errors is not None
        x, group = np.unique(self.x, return_inverse=True)
        return x, np.sqrt(np.bincount(group, self.errors**2) / np.bincount(group))
