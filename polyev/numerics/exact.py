"""Small dense linear algebra in as many decimal digits as a problem needs.

With years or timestamps as x, matrices in the power basis are beyond float64. They have at most
32 rows, so `decimal` is quick enough. Call everything here inside `precision`.
"""

import decimal
from contextlib import AbstractContextManager
from decimal import Decimal

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Decimals, Floats

_to_decimal = np.frompyfunc(Decimal, 1, 1)


def precision(digits: int) -> AbstractContextManager[decimal.Context]:
    """A context of `digits` significant digits that owes nothing to the caller's."""
    return decimal.localcontext(decimal.Context(prec=digits, rounding=decimal.ROUND_HALF_EVEN))


def decimals(values: ArrayLike) -> Decimals:
    """The exact values of floats or integers."""
    return np.asarray(_to_decimal(np.asarray(values).astype(object)), dtype=object)


def floats(values: Decimals) -> Floats:
    """The nearest floats; infinite past their range."""
    return values.astype(np.float64)


def zeros(*shape: int) -> Decimals:
    """An array of decimal zeros."""
    return np.full(shape, Decimal(0), dtype=object)


def log(value: Decimal) -> float:
    """The natural log of a positive number that may be outside the range of a float."""
    exponent = value.adjusted()
    return float(np.log(float(value.scaleb(-exponent))) + exponent * np.log(10))


def magnitude(values: Decimals) -> int:
    """The number of digits before the point in the largest entry, and at least 0."""
    return max(0, int(np.abs(values).max().adjusted()) + 1)


def cholesky(matrix: Decimals) -> Decimals:
    """The upper-triangular U with UᵀU = `matrix`. A column that adds nothing gets a zero row."""
    upper = zeros(*matrix.shape)
    for k in range(len(matrix)):
        row = matrix[k, k:] - upper[:k, k] @ upper[:k, k:] if k else matrix[0]
        if row[0] > 0:
            upper[k, k:] = row / row[0].sqrt()
    return upper


def invert_upper(upper: Decimals) -> Decimals:
    """The inverse of an upper-triangular matrix, by back substitution."""
    inverse = zeros(*upper.shape)
    for k in range(len(upper)):
        inverse[k, k] = 1 / upper[k, k]
        if k:
            inverse[:k, k] = inverse[:k, :k] @ upper[:k, k] * -inverse[k, k]
    return inverse
