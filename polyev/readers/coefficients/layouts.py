"""The layouts in which people store one coefficient vector per degree."""

from collections.abc import Iterator, Sequence

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.base.limits import MAX_DEGREE
from polyev.data.coefficients import Interpretations


def strip_padding(row: Floats, zeros: bool) -> Floats:
    """The row without its trailing NaN, and zeros if asked; but at least its first entry."""
    filled = np.flatnonzero(~np.isnan(row) & ((row != 0) | (not zeros)))
    return row[: filled[-1] + 1 if len(filled) else 1]


def from_matrix(matrix: Floats) -> Interpretations:
    """One vector, or one degree per row or per column, padded at either end with zeros or NaN."""
    if min(matrix.shape) <= 1:
        return [[strip_padding(matrix.ravel(), zeros=False)]]
    for table in (matrix, matrix.T):
        if _starts_with_degree(table):
            return [with_degrees(table[:, 1:], table[:, 0], range(1, len(table) + 1))]
    readings: Interpretations = []
    if max(matrix.shape) <= 10 * MAX_DEGREE:
        usual = [*_unpadded(matrix), *_unpadded(matrix.T)]
        flipped = [*_unpadded(matrix[:, ::-1]), *_unpadded(matrix.T[:, ::-1])]
        candidates = usual + [[vector[::-1] for vector in vectors] for vectors in flipped]
        # People list degrees upwards, so that reading goes first where there is one.
        rising = [v for v in candidates if list(map(len, v)) == sorted(map(len, v))]
        for vectors in rising or usual:
            if not any(_same(vectors, other) for other in readings):
                readings.append(vectors)
    if not readings and np.isnan(matrix).any():  # checking the rows will say what is wrong
        return [[strip_padding(row, zeros=False) for row in matrix]]
    if not readings:
        raise DataError(
            f"the {matrix.shape[0]} x {matrix.shape[1]} matrix of coefficients has neither one "
            "degree per row nor one per column. Give each degree once, padded with zeros or NaN."
        )
    return readings


def with_degrees(matrix: Floats, degrees: Floats, lines: Sequence[int]) -> list[Floats]:
    """The rows of a padded matrix, each cut to its stated degree."""
    for row, degree, line in zip(matrix, degrees, lines, strict=True):
        if not _has_degree(row, degree):
            raise DataError(
                f"the row does not have the coefficients of degree {degree:g}. "
                "Correct the degree or the row.",
                f"line {line}",
            )
    return [row[: int(degree) + 1] for row, degree in zip(matrix, degrees, strict=True)]


def _has_degree(row: Floats, degree: float) -> bool:
    return degree in range(len(row)) and len(strip_padding(row, zeros=True)) <= degree + 1


def _starts_with_degree(table: Floats) -> bool:
    """Whether each row starts with the degree of the rest of it."""
    degrees = table[:, 0]
    spans = len(set(degrees.tolist())) == len(table) and degrees.max() == table.shape[1] - 2
    return bool(spans) and all(map(_has_degree, table[:, 1:], degrees, strict=True))


def _unpadded(matrix: Floats) -> Iterator[list[Floats]]:
    """The rows without their trailing padding, if that leaves each with a degree of its own."""
    count, width = matrix.shape
    by_zeros = not np.isnan(matrix).any()
    rows = [strip_padding(row, by_zeros) for row in matrix]
    # In a staircase the place gives the degree, so a last coefficient of zero is kept.
    for first in (1, width - count + 1) if by_zeros and count <= width else ():
        lengths = range(first, first + count)
        spare = [length - len(row) for row, length in zip(rows, lengths, strict=True)]
        if min(spare) == 0 and (count == width or 2 * spare.count(0) > count):
            yield [row[:length] for row, length in zip(matrix, lengths, strict=True)]
            return
    if len({len(row) for row in rows}) == count and not any(np.isnan(row).any() for row in rows):
        yield rows


def _same(one: list[Floats], other: list[Floats]) -> bool:
    return len(one) == len(other) and all(map(np.array_equal, one, other, strict=True))
