"""One QR factorisation of the data, which serves every degree and every prior.

With B = [N₀ … N_degree, y] weighted row by row, B = Q·[[R, z], [0, ρ]]. A curve with coefficients
c then has weighted residual sum of squares |R·c − z|² + ρ², whatever the number of rows, and the
least-squares fit of a lower degree uses the leading part of R and z.
"""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from polyev.base.arrays import Decimals, Floats, Integers
from polyev.base.blocks import map_blocks
from polyev.noise.level import Noise
from polyev.numerics import exact
from polyev.numerics.basis import Basis, leja_basis
from polyev.numerics.gram import exact_gram

NODE_SAMPLE = 4096
# Residuals this small beside y (as a ratio of squares) have lost six digits to cancellation.
NEARLY_EXACT = 1e-12
# A column this close to the span of the ones before it leaves half the digits of a float.
DEPENDENT = 1e-8
# Rounding y to a float leaves a residual sum of squares under this share of Σy².
RSS_FLOOR = 2.0**-104


@dataclass(frozen=True, eq=False)
class Factorisation:
    """The triangle [[R, z], [0, ρ]] of some points.

    Attributes
    ----------
    offset
        A typical y. It is taken off y in `triangle`, so that the origin of y costs no digits.
    triangle : (degree + 2, degree + 2)
    extended
        The same triangle to about 25 digits, once it has been refined.
    """

    x: Floats
    y: Floats
    noise: Noise
    basis: Basis
    offset: float
    triangle: Floats
    extended: Decimals | None = None

    @property
    def n_points(self) -> int:
        return len(self.x)

    @cached_property
    def supported(self) -> int:
        """The highest degree that has one least-squares fit, at the precision of a float."""
        upper = self.triangle[: self.basis.supported + 1, : self.basis.supported + 1]
        weak = np.diag(upper) <= DEPENDENT * np.linalg.norm(upper, axis=0)
        return int(weak.argmax()) - 1 if weak.any() else self.basis.supported

    @cached_property
    def rss(self) -> Floats:
        """The weighted residual sum of squares of the least-squares fit of each degree."""
        return np.cumsum(self.triangle[:0:-1, -1] ** 2)[::-1]

    @cached_property
    def rss_floor(self) -> float:
        """The sum of squares below which one fit cannot be called better than another."""
        level = self.triangle[0, -1] + self.offset * self.triangle[0, 0]
        return RSS_FLOOR * float(level**2 + self.rss[0]) or 1e-300

    @cached_property
    def floored_rss(self) -> Floats:
        """`rss`, but no less than `rss_floor`, so that the lowest exact degree wins."""
        return np.maximum(self.rss, self.rss_floor)

    def is_rounding(self, rss: float) -> bool:
        """Whether residuals with this sum of squares are within 64 units in y's last place."""
        return rss <= 64**2 * self.rss_floor

    @cached_property
    def inverse(self) -> Floats:
        """R⁻¹ up to the supported degree. Column k is the orthonormal polynomial of degree k."""
        size = self.supported + 1
        return np.asarray(np.linalg.inv(self.triangle[:size, :size]), np.float64)

    def orthonormal(self, rows: slice | Integers, degree: int) -> tuple[Floats, Floats]:
        """Qᵀ : (degree + 1, rows) and the weighted y − offset, at some rows."""
        weights, size = self.noise.weights(rows), degree + 1
        values = self.basis.values(self.x[rows], degree, weights)
        return self.inverse[:size, :size].T @ values, (self.y[rows] - self.offset) * weights

    def system(self, degree: int) -> tuple[Decimals, Decimals, Decimal]:
        """R and z up to `degree`, with the offset put back, and the sum of squares left over."""
        size = degree + 1
        upper, column = self._decimals[:size, :size], self._decimals[:, -1].copy()
        column[0] += Decimal(self.offset) * upper[0, 0]
        return upper, column[:size], (column[size:] ** 2).sum()

    @cached_property
    def _decimals(self) -> Decimals:
        return exact.decimals(self.triangle) if self.extended is None else self.extended

    def refined(self, degree: int) -> "Factorisation":
        """The factorisation up to `degree` at least, to about 25 digits. It reads every row."""
        if self.extended is not None:
            return self
        basis = self.basis
        basis = replace(
            basis,
            nodes=basis.nodes[:degree],
            scales=basis.scales[:degree],
            supported=min(basis.supported, degree),
        )
        norms = np.linalg.norm(self.triangle, axis=0)[[*range(degree + 1), -1]]
        with exact.precision(80):
            gram = exact_gram(self.x, self.y, self.offset, self.noise, basis, norms)
            extended = exact.cholesky(gram)
        return replace(self, basis=basis, triangle=exact.floats(extended), extended=extended)


def factorise(x: Floats, y: Floats, noise: Noise, degree: int) -> Factorisation:
    """Factorise the points for all degrees up to `degree`, in one pass and constant memory."""
    sample = _node_sample(x, noise)
    fit = _factorise_on(sample, x, y, noise, degree)
    if not isinstance(sample, slice) and _sample_misled(fit):
        fit = _factorise_on(slice(None), x, y, noise, degree)
    closest = fit.rss[max(0, min(fit.supported, len(x) - 2))]
    if closest < NEARLY_EXACT * (fit.triangle[:, -1] @ fit.triangle[:, -1]):
        return fit.refined(degree)
    return fit


def _node_sample(x: Floats, noise: Noise) -> slice | Integers:
    """The rows to choose nodes from: choosing from millions would cost more than the QR."""
    if len(x) <= NODE_SAMPLE:
        return slice(None)
    heaviest = 0 if noise.errors is None else noise.errors.argmin()
    spread = np.linspace(0, len(x) - 1, NODE_SAMPLE).astype(np.int64)
    return np.append(spread, [x.argmin(), x.argmax(), heaviest])


def _sample_misled(fit: Factorisation) -> bool:
    """Whether rows outside the sample hold a new x, or make a basis polynomial large."""
    norms = np.linalg.norm(fit.triangle[:, :-1], axis=0)
    heaviest = 1.0 if fit.noise.errors is None else fit.noise.unit / fit.noise.errors.min()
    bounded = (norms <= 2 * heaviest * np.sqrt(fit.n_points)).all()
    return bool(not bounded or norms[fit.supported + 1 :].any())


def _factorise_on(
    sample: slice | Integers, x: Floats, y: Floats, noise: Noise, degree: int
) -> Factorisation:
    weights = noise.weights(sample)
    basis = leja_basis(x[sample], weights, degree)
    offset = float(y[sample][np.argmax(weights)])
    width = degree + 2

    def reduce(rows: slice) -> Floats:
        block, weights = np.empty((width, rows.stop - rows.start)), noise.weights(rows)
        basis.fill(block[:-1], x[rows], weights)
        np.multiply(y[rows] - offset, weights, out=block[-1])
        return _upper(block.T)

    stack: list[Floats] = []
    for upper in map_blocks(reduce, len(x), "Fitting"):
        stack = [_upper(np.vstack(stack)), upper] if len(stack) == 64 else [*stack, upper]
    upper = _upper(np.vstack(stack)) if len(stack) > 1 else stack[0]
    triangle = np.zeros((width, width))
    triangle[: len(upper)] = upper * np.where(np.diag(upper) < 0, -1, 1)[:, None]
    return Factorisation(x, y, noise, basis, offset, triangle)


def _upper(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"), np.float64)
