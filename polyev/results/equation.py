"""A posterior mean curve as coefficients of powers, with the precision that each one needs."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from polyev.base.arrays import Floats
from polyev.fitted import Fit
from polyev.inference.candidates import Regression
from polyev.numerics import exact
from polyev.numerics.basis import Basis
from polyev.priors.posterior import Posterior
from polyev.shapes.log_x import LogAxis


@dataclass(frozen=True)
class Expansion:
    """A polynomial in powers of (x − origin).

    Attributes
    ----------
    coefficients, standard_errors
        From the constant up.
    places
        Rounding each coefficient to a multiple of 10^place still reproduces the curve.
    """

    origin: Decimal
    coefficients: tuple[Decimal, ...]
    standard_errors: tuple[Decimal, ...]
    places: tuple[int, ...]


@dataclass(frozen=True)
class Equation:
    """The curve in powers of x, and about the middle of the data if x is far from zero.

    If it has a `shift`, its x stands for log₁₀(x + shift).
    """

    plain: Expansion
    centred: Expansion | None
    shift: float | None = None

    @property
    def degree(self) -> int:
        return len(self.plain.coefficients) - 1

    @property
    def coefficients(self) -> Floats:
        """Of the powers of x, from the constant up."""
        return np.array(self.plain.coefficients, np.float64)

    @property
    def standard_errors(self) -> Floats:
        return np.array(self.plain.standard_errors, np.float64)

    @property
    def centre(self) -> float | None:
        return None if self.centred is None else float(self.centred.origin)

    @property
    def centred_coefficients(self) -> Floats | None:
        """Of the powers of (x − centre)."""
        return None if self.centred is None else np.array(self.centred.coefficients, np.float64)


def round_centre(basis: Basis) -> Decimal | None:
    """A round number near the middle of the data, if the data are far from zero."""
    span = basis.high - basis.low
    if basis.origin or not 0 < span < min(abs(basis.low), abs(basis.high)):
        return None
    with exact.precision(40):
        unit = Decimal(1).scaleb(math.floor(math.log10(span / 3)))
        return Decimal(basis.low + span / 2).quantize(unit)


def equation_of(fit: Fit) -> Equation:
    """The posterior mean of the best degree, under its most probable setting."""
    return in_powers(fit.best.posterior, fit.best.regression.factorisation.x)


def formula_equation(fit: Fit) -> Equation:
    """The polynomial of `Fit.formula`, which may be in log x, and may have shapes added to it."""
    if not fit.weights.has_rival or (mixture := fit.weights.mixture) is None:
        return equation_of(fit)
    scorer, setting, degree = mixture.formula[0], fit.formula.setting, fit.formula.degree
    if setting == fit.best.regression.setting:
        return equation_of(fit)
    (solved,) = scorer.solve([setting])
    regression = Regression(scorer.sample, fit.model, setting, degree, (solved, degree))
    shift = fit.formula.axis.shift if isinstance(fit.formula.axis, LogAxis) else None
    equation = in_powers(regression.prior.posterior(degree), regression.factorisation.x)
    return replace(equation, shift=shift)


def in_powers(posterior: Posterior, x: Floats) -> Equation:
    """The centre of a posterior, to the digits that it needs at the x of the data."""
    basis, degree, x = posterior.basis, posterior.degree, x[:: 1 + len(x) // 1000]
    values = basis.values(x, degree)
    centre, spread = posterior.rounded
    errors = np.linalg.norm(spread.T @ values, axis=0)
    error = float(errors[errors > 0].min()) if errors.any() else posterior.sigma
    size = float(np.abs(centre @ values).max())
    # Rounding may move a curve by 1% of its standard error, or in its 13th digit if it is exact.
    tolerance = (max(0.01 * error, 1e-13 * size) or 1.0) / (degree + 1)

    def expand(origin: Decimal) -> Expansion:
        reach = max(abs(basis.low - float(origin)), abs(basis.high - float(origin))) or 1.0
        places = (math.log10(2 * tolerance) - k * math.log10(reach) for k in range(degree + 1))
        with exact.precision(basis.digits(degree)):
            powers = basis.to_powers(degree, origin)
            variances = ((powers @ posterior.spread) ** 2).sum(axis=1)
            return Expansion(
                origin,
                tuple(powers @ posterior.centre),
                tuple(variance.sqrt() for variance in variances),
                tuple(map(math.floor, places)),
            )

    middle = round_centre(basis) if degree else None
    return Equation(expand(Decimal(0)), None if middle is None else expand(middle))
