"""A polynomial basis that is well conditioned on the data, however their x are spaced.

N₀ = 1 and N_{k+1}(x) = N_k(x) · (x − node_k) · scale_k: a Newton basis. Each node is the point at
which the weighted N_k is largest (a Leja sequence), which amounts to Gaussian elimination with
partial pivoting on the Vandermonde matrix. A value of N_k is a product of differences, so it keeps
its relative accuracy for timestamps, for log-spaced x and far outside the data alike.
"""

import math
from decimal import Decimal

import numpy as np

from polyev.base.arrays import Decimals, Floats
from polyev.base.records import Record
from polyev.numerics import exact


class Basis(Record, frozen=True):
    """The basis polynomials N₀ to N_degree.

    Attributes
    ----------
    nodes, scales : (degree,)
        The scales are powers of two, so that they round nothing.
    low, high
        The range of the data's x.
    supported
        The highest degree that the x values can tell from the ones below.
    origin
        Whether every curve passes through (0, 0). Then the first node is 0, and N₀ is 0 in place
        of 1, so that the constant keeps its place among the coefficients and has no effect.
    """

    nodes: Floats
    scales: Floats
    low: float
    high: float
    supported: int
    origin: bool

    @property
    def degree(self) -> int:
        return len(self.nodes)

    def between_nodes(self) -> Floats:
        """Three x in each gap between the nodes, where a polynomial is least sure."""
        nodes = np.clip(np.sort([self.low, *self.nodes, self.high]), self.low, self.high)
        return np.ravel(nodes[:-1, None] + np.outer(np.diff(nodes), [0.25, 0.5, 0.75]))

    def truncated(self, degree: int) -> Basis:
        """The same basis, up to a lower degree."""
        nodes, scales = self.nodes[:degree], self.scales[:degree]
        return self.replacing(nodes=nodes, scales=scales, supported=min(self.supported, degree))

    def fill(self, out: Floats, x: Floats) -> Floats:
        """Write N_k(x) into each row k of `out`, and return it."""
        out[0] = 0.0 if self.origin else 1.0
        np.subtract(x, self.nodes[: len(out) - 1, None], out=out[1:])
        out[1:] *= self.scales[: len(out) - 1, None]
        for k in range(2, len(out)):
            out[k] *= out[k - 1]
        return out

    def values(self, x: Floats, degree: int) -> Floats:
        """N_k(x), with shape (degree + 1, len(x))."""
        return self.fill(np.empty((degree + 1, len(x))), x)

    def slopes(self, x: Floats, degree: int) -> Floats:
        """The derivative of N_k(x), with shape (degree + 1, len(x))."""
        slopes, value = np.zeros((degree + 1, len(x))), np.ones(len(x))
        for k in range(degree):
            factor = (x - self.nodes[k]) * self.scales[k]
            slopes[k + 1] = slopes[k] * factor + value * self.scales[k]
            value *= factor
        return slopes

    def evaluate(self, coefficients: Floats, x: Floats) -> Floats:
        """The polynomial with these coefficients in this basis, by nested multiplication."""
        if self.origin:
            coefficients = np.append(0.0, coefficients[1:])
        total = np.full(np.shape(x), coefficients[-1])
        for k in range(len(coefficients) - 2, -1, -1):
            total *= (x - self.nodes[k]) * self.scales[k]
            total += coefficients[k]
        return total

    def digits(self, degree: int) -> int:
        """Enough digits to square the change to powers of x and still keep 50."""
        reach = abs(math.log10(max(abs(self.low), abs(self.high)) or 1))
        steps = float(np.abs(np.log10(self.scales[:degree])).sum())
        return 50 + 2 * math.ceil(degree * reach + steps)

    def to_powers(self, degree: int, origin: Decimal = Decimal(0)) -> Decimals:
        """The matrix whose column k is N_k in powers of (x − origin)."""
        matrix = exact.zeros(degree + 1, degree + 1)
        matrix[0, 0] = Decimal(1)
        for k in range(degree):
            scaled = matrix[: k + 1, k] * Decimal(self.scales[k])
            matrix[1 : k + 2, k + 1] = scaled
            matrix[: k + 1, k + 1] -= scaled * (Decimal(self.nodes[k]) - origin)
        matrix[0, 0] = Decimal(0 if self.origin else 1)
        return matrix

    def from_coefficients(self, coefficients: Floats) -> Decimals:
        """Coefficients of the powers of x, as the exact numbers they are, in this basis."""
        degree = len(coefficients) - 1
        with exact.precision(self.digits(degree)):
            return np.asarray(self.from_powers(degree) @ exact.decimals(coefficients))

    def from_powers(self, degree: int) -> Decimals:
        """The matrix whose column k is x^k in this basis."""
        nodes, scales = exact.decimals(self.nodes), exact.decimals(self.scales)
        matrix = exact.zeros(degree + 1, degree + 1)
        matrix[0, 0] = Decimal(1)
        for k in range(degree):
            matrix[1 : k + 2, k + 1] = matrix[: k + 1, k] / scales[: k + 1]
            matrix[: k + 1, k + 1] += matrix[: k + 1, k] * nodes[: k + 1]
        matrix[0, 0] = Decimal(0 if self.origin else 1)
        return matrix


def leja_basis(x: Floats, weights: Floats | float, degree: int, origin: bool) -> Basis:
    """The basis up to `degree` for points at `x`. Past the distinct x it is zero on the data."""
    low, high = float(x.min()), float(x.max())
    nodes = np.full(degree + 1, low)
    scales = np.full(degree, _scale_for(high - low or abs(high) or 1.0))
    size = np.full(x.shape, weights / np.max(weights))
    nodes[0] = 0.0 if origin else x[size.argmax()]
    found = 0
    while found < degree:
        size *= np.abs(x - nodes[found])
        row = size.argmax()
        if not size[row]:
            break
        scales[found] = _scale_for(size[row])
        size *= scales[found]
        found += 1
        nodes[found] = x[row]
    # Two x that differ by rounding alone, such as 0.3 and 0.1 + 0.2, are one x measured twice.
    blur = min(2.0**-50 * max(abs(low), abs(high)), 1e-9 * (high - low))
    gaps = np.abs(nodes[: found + 1, None] - nodes[: found + 1])
    blurred = np.tril(gaps <= blur, -1).any(axis=1)
    supported = int(blurred.argmax()) - 1 if blurred.any() else found
    return Basis(nodes[:-1], scales, low, high, supported, origin)


def _scale_for(size: float) -> float:
    """The power of two that brings `size` into [1/2, 1)."""
    return math.ldexp(1.0, min(-math.frexp(size)[1], 1000))
