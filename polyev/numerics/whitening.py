"""Whitening: a matrix W with WᵀW = C⁻¹ turns noise of covariance C into independent unit noise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats, Integers

Rows = slice | Integers


@dataclass(frozen=True, eq=False)
class Whitening:
    """The whitening of independent readings.

    Attributes
    ----------
    weights : None or (n_points,)
        One over each standard deviation. None means that all are 1.
    """

    weights: Floats | None = None

    def weights_of(self, rows: Rows) -> Floats | float:
        """The weights of some rows."""
        return 1.0 if self.weights is None else self.weights[rows]

    @cached_property
    def log_det(self) -> float:
        """log det C."""
        return 0.0 if self.weights is None else -2 * float(np.log(self.weights).sum())

    def apply(self, columns: Callable[[slice], Floats], rows: slice) -> Floats:
        """Some rows of W·B, transposed. `columns` gives any rows of B, transposed likewise."""
        block = columns(rows)
        return block if self.weights is None else block * self.weights[rows]
