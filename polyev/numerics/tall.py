"""The triangle of a matrix with very many rows, from a Gram matrix, which is several times as fast.

A Gram matrix squares the condition number. So the columns are first made nearly orthogonal by the
triangle of a sample of the rows, and the result is then as good as Householder's.
"""

from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.records import Record

# No column is explained by the others to better than this share of its square. Less would be
# rounding error, and could make the Gram matrix indefinite.
UNEXPLAINED = 1e-13


class Preconditioner(Record, frozen=True):
    """The square triangle of a sample. It may have a leading axis of settings."""

    sampled: Floats

    @cached_property
    def _triangle(self) -> Floats:
        """The same, made invertible where the sample leaves a column nothing of its own."""
        triangle, norms = self.sampled.copy(), np.linalg.norm(self.sampled, axis=-2)
        diagonal = np.einsum("...jj->...j", triangle)
        weak = np.abs(diagonal) <= UNEXPLAINED * norms
        diagonal[weak] = np.where(norms > 0, norms, 1)[weak]
        return triangle

    @cached_property
    def _inverse(self) -> Floats:
        return np.ascontiguousarray(np.linalg.inv(self._triangle).mT, np.float64)

    def apply(self, columns: Floats) -> Floats:
        """Some rows of the columns : (columns, rows), as those of nearly orthogonal ones."""
        return np.asarray(self._inverse @ columns)

    def gram(self, columns: Floats) -> Floats:
        """Those rows' part of the Gram matrix."""
        rows = self.apply(columns)
        return np.asarray(rows @ rows.T)

    def finish(self, gram: Floats) -> tuple[Floats, Floats]:
        """From those columns' Gram matrix: their triangle, and that of the original columns."""
        squares, gram = np.einsum("...jj->...j", gram), gram.copy()
        np.einsum("...jj->...j", gram)[:] = np.where(squares > 0, squares * (1 + UNEXPLAINED), 1)
        upper = np.asarray(np.linalg.cholesky(gram).mT, np.float64)
        return upper, upper * (squares > 0)[..., None] @ self._triangle
