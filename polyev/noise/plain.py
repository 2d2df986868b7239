"""Plain noise: independent, and either equal or as the error bars state."""

from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.records import Record
from polyev.terms.findings import Findings


class Plain(Record, frozen=True):
    """The noise that every kind starts from.

    Attributes
    ----------
    x, errors : (n_points,)
        The data's x, and their error bars over the median one. `errors` is None without any.
    """

    x: Floats
    errors: Floats | None

    @property
    def kinds(self) -> tuple[str, ...]:
        return ()

    @property
    def variance(self) -> Floats | None:
        """That of each reading, or None if all are 1."""
        return None if self.errors is None else self.errors**2

    def new_variance(self, x: Floats) -> Floats | float:
        """That of new readings. An error bar is interpolated in x, and held level past the ends."""
        return 1.0 if self.errors is None else np.interp(x, *self._levels) ** 2

    def describe(self, found: Findings) -> str:
        """One sentence in a user's words."""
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
