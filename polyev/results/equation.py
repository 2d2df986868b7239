"""A posterior mean curve as coefficients of powers, with the precision that each one needs."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from polyev.data.dataset import Dataset
from polyev.numerics import exact
from polyev.numerics.basis import Basis
from polyev.priors.posterior import Posterior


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
    """The curve in powers of x, and about the middle of the data if x is far from zero."""

    plain: Expansion
    centred: Expansion | None


def curve_slack(error: float, size: float) -> float:
    """How far rounding may move a curve: 1% of its standard error, or 13 digits if it is exact."""
    return max(0.01 * error, 1e-13 * size) or 1.0


def round_centre(basis: Basis) -> Decimal | None:
    """A round number near the middle of the data, if the data are far from zero."""
    span = basis.high - basis.low
    if not 0 < span < min(abs(basis.low), abs(basis.high)):
        return None
    with exact.precision(40):
        unit = Decimal(1).scaleb(math.floor(math.log10(span / 3)))
        return Decimal(basis.low + span / 2).quantize(unit)


def equation_of(posterior: Posterior, data: Dataset) -> Equation:
    """The equation of the posterior mean."""
    basis, degree = posterior.basis, posterior.degree
    x = data.x[:: 1 + data.n_points // 1000]
    values = basis.values(x, degree)
    centre, spread = posterior.rounded
    error = float(np.linalg.norm(spread.T @ values, axis=0).min()) or posterior.sigma
    size = float(np.abs(centre @ values).max())
    tolerance = curve_slack(error, size) / (degree + 1)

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
