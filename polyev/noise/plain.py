"""Plain noise: independent, and either equal or as the error bars state."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.noise.base import Covariance, Findings, NoiseKind, Stage


@dataclass(frozen=True, eq=False)
class Plain(NoiseKind):
    """The shape that every other kind starts from.

    Attributes
    ----------
    x, errors : (n_points,)
        The data's x, and their error bars over the median one. `errors` is None without any.
    from_x : None or (n_points,)
        The variance that errors in x add to each y, in the same units.
    """

    x: Floats
    errors: Floats | None
    from_x: Floats | None = None

    name = "plain"
    stage = Stage.BASE

    def take(self, rows: Integers) -> "Plain":
        """The same noise, for some rows."""
        arrays = {name: getattr(self, name) for name in ("x", "errors", "from_x")}
        return replace(self, **{k: v[rows] for k, v in arrays.items() if v is not None})

    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        variance = 1.0 if self.errors is None else self.errors**2
        return Covariance(variance if self.from_x is None else variance + self.from_x)

    def new_reading(self, covariance: Covariance, x: Floats) -> Covariance:
        """An error bar is interpolated in x, and held level past the ends. The new x is exact."""
        return covariance if self.errors is None else Covariance(np.interp(x, *self._levels) ** 2)

    def describe(self, found: Findings) -> str:
        if self.errors is None:
            return f"Noise is equal and independent, with sd {found.size(found.sd(found.ends)[0])}."
        if found.over_stated is None:
            return "Noise is independent, and in proportion to the error bars."
        return "Noise is independent, and as large as the error bars."

    @cached_property
    def _levels(self) -> tuple[Floats, Floats]:
        """The distinct x, and the root mean square of the error bars at each."""
        assert self.errors is not None
        x, group = np.unique(self.x, return_inverse=True)
        return x, np.sqrt(np.bincount(group, self.errors**2) / np.bincount(group))
