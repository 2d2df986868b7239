"""The conjugate prior: coefficients of the powers of x are Normal(0, σ²/α · I).

With A = αI + ΦᵀΦ, m = A⁻¹Φᵀy and S = yᵀy − mᵀAm, all weighted, and d coefficients::

    known noise      Z = (2πσ²)^(−n/2) · exp(−S / 2σ²) · sqrt(α^d / det A)
    under 1/σ        Z = Γ(n/2) / 2 · (πS)^(−n/2) · sqrt(α^d / det A)
"""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from decimal import Context, Decimal
from functools import cached_property
from typing import Self

import numpy as np

from polyev.base.arrays import Decimals, Floats
from polyev.numerics import exact
from polyev.priors.base import DrawablePrior, Quadratic
from polyev.priors.posterior import Posterior


class Gaussian(DrawablePrior):
    """Ridge regression's prior. Its width is given as the precision ratio α."""

    uniform = False
    remedy = "Lower --alpha, or centre x and y."

    def widened(self, factor: float) -> Self:
        return replace(self, width=self.width / factor**2)

    def _precision(self) -> AbstractContextManager[Context]:
        digits = self.fit.basis.digits(self.fit.basis.degree)
        return exact.precision(digits + 20 + round(abs(math.log10(self.width))))

    @cached_property
    def _triangle(self) -> Decimals:
        """The Cholesky factor of [[A, Φᵀy], [yᵀΦ, yᵀy]]. Its leading parts serve lower degrees."""
        fit, top = self.fit, self.fit.basis.degree
        with self._precision():
            upper, target, rest = fit.system(top)
            joined = np.column_stack([upper @ fit.basis.from_powers(top), target])
            gram = joined.T @ joined
            gram[np.diag_indices(top + 1)] += Decimal(self.width)
            gram[-1, -1] += rest
            return exact.cholesky(gram)

    def _penalised_rss(self, degree: int) -> float:
        tail = exact.floats(self._triangle[degree + 1 :, -1])
        return max(float(tail @ tail), self.fit.rss_floor)

    def excess_rss(self, degree: int) -> float:
        fit = self.fit
        return self._penalised_rss(degree) - float(fit.floored_rss[min(degree, fit.supported)])

    def log_evidence(self, degrees: Sequence[int]) -> tuple[Floats, Floats]:
        fit, n = self.fit, self.fit.n_points
        pivots = np.diag(self._triangle)[:-1]
        occam = np.cumsum([math.log(self.width) / 2 - exact.log(pivot) for pivot in pivots])

        def fit_term(rss: float) -> float:
            if fit.sigma is not None:
                return fit.log_likelihood(rss)
            constant = math.lgamma(n / 2) - math.log(2) - float(fit.whitening.log_det) / 2
            return constant - n / 2 * math.log(math.pi * rss)

        values = [occam[degree] + fit_term(self._penalised_rss(degree)) for degree in degrees]
        return np.array(values), np.zeros(len(degrees))

    def posterior(self, degree: int) -> Posterior:
        fit, size = self.fit, degree + 1
        sigma, dof = fit.sigma, math.inf
        if sigma is None:
            dof = fit.n_points
            sigma = math.sqrt(self._penalised_rss(degree) / dof)
        with self._precision():
            root = fit.basis.from_powers(degree) @ exact.invert_upper(self._triangle[:size, :size])
            centre = root @ self._triangle[:size, -1]
            return Posterior(fit.basis, centre, root * exact.decimals(sigma), sigma, dof)

    def quadratic(self, degree: int) -> Quadratic:
        fit = self.fit
        assert fit.sigma is not None
        with self._precision():
            upper, target, rest = fit.system(degree)
            slope = upper @ fit.basis.from_powers(degree) / Decimal(self.width).sqrt()
        level = fit.log_likelihood(float(rest))
        return Quadratic(exact.floats(slope), exact.floats(target) / fit.sigma, level)
