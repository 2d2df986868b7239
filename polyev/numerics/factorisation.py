"""One QR factorisation of the whitened data, which serves every degree and every prior.

With B = [N₀ … N_degree, y] whitened, B = Q·[[R, z], [0, ρ]]. A curve with coefficients c then has
residual sum of squares |R·c − z|² + ρ², whatever the number of rows, and the least-squares fit of
a lower degree uses the leading part of R and z.
"""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cached_property, reduce

import msgspec
import numpy as np

from polyev.base.arrays import Decimals, Floats, Integers
from polyev.base.blocks import map_blocks
from polyev.base.records import Record
from polyev.numerics import exact
from polyev.numerics.basis import Basis, leja_basis
from polyev.numerics.gram import exact_gram
from polyev.numerics.tall import Preconditioner
from polyev.numerics.whitening import Rows, Whitening

NODE_SAMPLE = 4096
# Residuals this small beside y (as a ratio of squares) have lost six digits to cancellation.
NEARLY_EXACT = 1e-12
# A column this close to the span of the ones before it leaves half the digits of a float.
DEPENDENT = 1e-8
# Rounding y to a float leaves a residual sum of squares under this share of Σy².
RSS_FLOOR = 2.0**-104
# Refining costs about five factorisations. Up to here nobody notices; past it only `loglik`, which
# promises every digit of the coefficients, and nearly exact fits pay for it.
REFINE_ROWS = 5000


class Factorisation(Record, frozen=True):
    """The triangle [[R, z], [0, ρ]] of some points.

    Attributes
    ----------
    sigma
        The standard deviation of the whitened noise, or None if it is unknown.
    offset
        A typical y. It is taken off y in `triangle`, so that the origin of y costs no digits.
    triangle : (degree + 2, degree + 2)
    extended
        The same triangle to about 25 digits, once it has been refined.
    log_det_of_shapes
        What cycles and steps add to log det C, if the triangle has them integrated out.
    """

    x: Floats
    y: Floats
    whitening: Whitening
    sigma: float | None
    basis: Basis
    offset: float
    triangle: Floats
    extended: Decimals | None = None
    log_det_of_shapes: float = 0.0
    _refinements: dict[int, Factorisation] = msgspec.field(default_factory=dict)

    @property
    def n_points(self) -> int:
        return len(self.x)

    def dof(self, degree: int) -> int:
        """The degrees of freedom that a fit of this degree leaves."""
        return self.n_points - degree - (0 if self.basis.origin else 1)

    def scale(self, degree: int) -> float:
        """The standard deviation of the whitened noise: as stated, or about this degree's fit."""
        return self.sigma or math.sqrt(self.floored_rss[degree] / max(self.dof(degree), 1))

    @cached_property
    def supported(self) -> int:
        """The highest degree that has one least-squares fit, at the precision of a float."""
        upper = self.triangle[: self.basis.supported + 1, : self.basis.supported + 1]
        weak = np.diag(upper) <= DEPENDENT * np.linalg.norm(upper, axis=0)
        return int(weak.argmax()) - 1 if weak.any() else self.basis.supported

    @cached_property
    def rss(self) -> Floats:
        """The whitened residual sum of squares of the least-squares fit of each degree."""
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
        return bool(rss <= 64**2 * self.rss_floor)

    def log_likelihood(self, rss: float) -> float:
        """The Gaussian log density of whitened residuals; σ² is rss / n if it is unknown."""
        variance = rss / self.n_points if self.sigma is None else self.sigma**2
        log_det = float(self.whitening.log_det) + self.log_det_of_shapes
        return -(self.n_points * math.log(2 * math.pi * variance) + log_det + rss / variance) / 2

    def criteria(self, degree: int, rss: float) -> tuple[float, float, float]:
        """The log-likelihood, AIC and BIC of a curve with this sum of squares."""
        log_likelihood = self.log_likelihood(max(float(rss), self.rss_floor))
        count = self.n_points - self.dof(degree) + (self.sigma is None)
        deviance = -2 * log_likelihood
        return log_likelihood, deviance + 2 * count, deviance + count * math.log(self.n_points)

    @cached_property
    def inverse(self) -> Floats:
        """R⁻¹ up to the supported degree. Column k is the orthonormal polynomial of degree k."""
        size = self.supported + 1
        return np.asarray(np.linalg.inv(self.triangle[:size, :size]), np.float64)

    def orthonormal(self, rows: slice, degree: int) -> tuple[Floats, Floats]:
        """Qᵀ : (degree + 1, rows) and the whitened y − offset, at some rows."""
        block = _whitened(self.x, self.y, self.offset, self.whitening, self.basis, degree, rows)
        return self.inverse[: degree + 1, : degree + 1].T @ block[:-1], block[-1]

    def curve(self, degree: int) -> Floats:
        """The least-squares coefficients in the basis, to the precision of a float."""
        size = degree + 1
        coefficients: Floats = self.inverse[:size, :size] @ self.triangle[:size, -1]
        coefficients[0] += self.offset
        return coefficients

    def system(self, degree: int) -> tuple[Decimals, Decimals, Decimal]:
        """R and z up to `degree`, with the offset put back, and the sum of squares left over."""
        size = degree + 1
        upper, column = self._decimals[:size, :size], self._decimals[:, -1].copy()
        column[0] += Decimal(self.offset) * upper[0, 0]
        return upper, column[:size], (column[size:] ** 2).sum()

    @cached_property
    def _decimals(self) -> Decimals:
        return exact.decimals(self.triangle) if self.extended is None else self.extended

    def rss_of(self, curve: Decimals) -> float:
        """The whitened residual sum of squares of any curve, given in the basis."""
        degree = len(curve) - 1
        with exact.precision(self.basis.digits(degree)):
            upper, target, rest = self.system(degree)
            gap = target - upper @ curve
            return float(gap @ gap + rest)

    def refined(self, degree: int) -> Factorisation:
        """The factorisation up to `degree` at least, to about 25 digits. It reads every row.

        Correlated noise is left as it is, since its whitening has only the digits of a float.
        """
        if self.extended is not None or self.whitening.correlated:
            return self
        top = max([degree, *self._refinements])
        if top not in self._refinements:
            basis = self.basis.truncated(top)
            norms = np.linalg.norm(self.triangle, axis=0)[[*range(top + 1), -1]]
            with exact.precision(80):
                gram = exact_gram(self.x, self.y, self.offset, self.whitening, basis, norms)
                gram[0, 0] += self.basis.origin
                extended = exact.cholesky(gram)
            triangle = exact.floats(extended)
            self._refinements[top] = self.replacing(
                basis=basis, triangle=triangle, extended=extended
            )
        return self._refinements[top]

    def refined_if_small(self, degree: int) -> Factorisation:
        """The refined factorisation where that is cheap, else this one."""
        return self.refined(degree) if self.n_points <= REFINE_ROWS else self


def factorise(
    x: Floats, y: Floats, whitening: Whitening, sigma: float | None, degree: int, origin: bool
) -> Factorisation:
    """Factorise the points for all degrees up to `degree`, in one pass and constant memory."""

    def with_nodes_from(sample: Rows) -> Factorisation:
        weights = whitening.weights_of(sample)
        basis = leja_basis(x[sample], weights, degree, origin)
        offset = 0.0 if origin else float(y[sample][np.argmax(weights)])
        triangle = _triangle(x, y, offset, whitening, basis, sample)
        return Factorisation(x, y, whitening, sigma, basis, offset, triangle)

    sampled = len(x) > NODE_SAMPLE
    fit = with_nodes_from(_node_sample(x, whitening) if sampled else slice(None))
    if sampled and _sample_misled(fit):
        fit = with_nodes_from(slice(None))
    closest = fit.rss[max(0, min(fit.supported, fit.dof(1)))]
    if closest < NEARLY_EXACT * (fit.triangle[:, -1] @ fit.triangle[:, -1]):
        return fit.refined(degree)
    return fit


def _node_sample(x: Floats, whitening: Whitening) -> Integers:
    """The rows to choose nodes from: choosing from millions would cost more than the QR."""
    heaviest = np.argmax(whitening.weights_of(slice(None)))
    spread = np.linspace(0, len(x) - 1, NODE_SAMPLE).astype(np.int64)
    return np.append(spread, [x.argmin(), x.argmax(), heaviest])


def _sample_misled(fit: Factorisation) -> bool:
    """Whether rows outside the sample hold a new x, or make a basis polynomial large."""
    norms = np.linalg.norm(fit.triangle[:, :-1], axis=0)
    heaviest = np.max(fit.whitening.weights_of(slice(None))) + fit.basis.origin
    bounded = (norms <= 2 * heaviest * np.sqrt(fit.n_points)).all()
    return bool(not bounded or norms[fit.supported + 1 :].any())


def _whitened(
    x: Floats,
    y: Floats,
    offset: float,
    whitening: Whitening,
    basis: Basis,
    degree: int,
    rows: slice,
) -> Floats:
    """Some rows of the whitened B, transposed."""

    def columns(rows: slice) -> Floats:
        block = np.empty((degree + 2, len(x[rows])))
        basis.fill(block[:-1], x[rows])
        np.subtract(y[rows], offset, out=block[-1])
        return block

    return whitening.apply(columns, rows)


def _triangle(
    x: Floats, y: Floats, offset: float, whitening: Whitening, basis: Basis, sample: Rows
) -> Floats:
    """By Householder's method on blocks, unless a sample of the rows can stand for them all."""
    lowest, degree = int(basis.origin), basis.degree

    def over_blocks(work: Callable[[Floats], Floats]) -> Iterator[Floats]:
        def block(rows: slice) -> Floats:
            return work(_whitened(x, y, offset, whitening, basis, degree, rows)[lowest:])

        return map_blocks(block, len(x), "Fitting", whitening.block_rows)

    if isinstance(sample, slice) or whitening.correlated:
        upper = reduce(lambda one, other: _upper(np.vstack([one, other]).T), over_blocks(_upper))
    else:
        some = _whitened(x[sample], y[sample], offset, Whitening(), basis, degree, slice(None))
        preconditioner = Preconditioner(_upper(some[lowest:] * whitening.weights_of(sample)))
        grams = over_blocks(preconditioner.gram)
        upper = preconditioner.finish(reduce(np.add, grams))[1]
    triangle = np.zeros((basis.degree + 2, basis.degree + 2))
    triangle[0, 0] = 1  # through the origin, this stands in for the constant that is not fitted
    triangle[lowest : lowest + len(upper), lowest:] = (
        upper * np.where(np.diag(upper) < 0, -1, 1)[:, None]
    )
    return triangle


def _upper(columns: Floats) -> Floats:
    return np.asarray(np.linalg.qr(columns.T, mode="r"), np.float64)
