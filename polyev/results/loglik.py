"""The likelihood of one curve per degree: the supplied coefficients, else least squares."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from polyev.base.arrays import Decimals, Floats
from polyev.base.errors import DataError
from polyev.fitted import Fit
from polyev.numerics import exact
from polyev.numerics.factorisation import Factorisation
from polyev.numerics.leave_one_out import leave_one_out
from polyev.results.base import Result
from polyev.results.equation import curve_slack, round_centre


@dataclass(frozen=True, eq=False)
class DegreeFit:
    """One degree's row.

    Attributes
    ----------
    coefficients, standard_errors : (degree + 1,)
        Of the powers of x, from the constant up.
    centred_coefficients
        Of the powers of (x − centre), where the result has a centre.
    rss, loo_mse
        In units of the error bars where there are any, so that `rss` is χ².
    exact
        Whether the curve passes through every point, to rounding error.

    `standard_errors`, `centred_coefficients` and `loo_mse` are None for supplied coefficients.
    """

    degree: int
    coefficients: Floats
    rss: float
    log_likelihood: float
    aic: float
    bic: float
    exact: bool
    standard_errors: Floats | None = None
    centred_coefficients: Floats | None = None
    loo_mse: float | None = None


@dataclass(frozen=True, eq=False)
class Loglik(Result):
    """The result of `polyev.loglik`.

    Attributes
    ----------
    degrees
        A row for each degree, with its coefficients and its scores.
    best_degree
        The degree with the highest likelihood.
    centre
        Where x is far from zero, the origin of each row's `centred_coefficients`.

    Examples
    --------
    >>> result = polyev.loglik(polyev.load("data/calibration.csv"))
    >>> result.degrees[1].coefficients.round(3).tolist()
    [0.029, 0.027]
    """

    degrees: tuple[DegreeFit, ...]
    centre: float | None

    @property
    def supplied(self) -> bool:
        """Whether the curves are the user's, and not least-squares fits."""
        return bool(self.data.coefficients)

    @property
    def best(self) -> DegreeFit:
        """The row with the highest likelihood; of equals, the lowest degree."""
        return max(self.degrees, key=lambda row: row.log_likelihood)

    @property
    def best_degree(self) -> int:
        return self.best.degree

    @cached_property
    def _size(self) -> float:
        return float(np.abs(self.data.y).max())

    def slack(self, row: DegreeFit) -> float:
        """How far rounding a row's coefficients may move its curve."""
        noise, n = self.model.noise, self.data.n_points
        error = (noise.sigma or noise.unit * math.sqrt(row.rss / n)) / math.sqrt(n)
        return curve_slack(error, self._size)


def score_degrees(fit: Fit) -> Loglik:
    """Score one curve for each degree of the fit."""
    refined, unit = fit.weights.leading.factorisation.refined(fit.degrees[-1]), fit.model.noise.unit
    if fit.data.coefficients:
        return Loglik(fit, fit.notices, tuple(_supplied(refined, fit, unit)), None)
    centre = round_centre(refined.basis)
    rows = tuple(_least_squares(refined, fit.degrees, centre, unit))
    return Loglik(fit, fit.notices, rows, None if centre is None else float(centre))


def _supplied(refined: Factorisation, fit: Fit, unit: float) -> Iterator[DegreeFit]:
    for degree in fit.degrees:
        coefficients = fit.data.coefficients[degree]
        rss = refined.rss_of(refined.basis.from_coefficients(coefficients))
        scores = refined.criteria(degree, rss)
        if not math.isfinite(scores[0]):
            raise DataError(
                f"the curve of degree {degree} is so far from the data that its log-likelihood is "
                "too large for a float. Check its coefficients."
            )
        yield DegreeFit(degree, coefficients, rss / unit**2, *scores, refined.is_rounding(rss))


def _least_squares(
    fit: Factorisation, degrees: Sequence[int], centre: Decimal | None, unit: float
) -> Iterator[DegreeFit]:
    top = degrees[-1]
    with exact.precision(fit.basis.digits(top)):
        upper, target, _ = fit.system(top)
        inverse = exact.invert_upper(upper)
        # Column k is the orthonormal polynomial of degree k, and each fit adds one to the last.
        terms = fit.basis.to_powers(top) @ inverse
        coefficients = exact.floats(np.cumsum(terms * target, axis=1))
        variances = np.cumsum(terms**2, axis=1)
        centred = None
        if centre is not None:
            terms = fit.basis.to_powers(top, centre) @ inverse
            centred = exact.floats(np.cumsum(terms * target, axis=1))
    loo = leave_one_out(fit, top) / unit**2
    for degree in degrees:
        rss, dof, size = float(fit.rss[degree]), fit.dof(degree), degree + 1
        sigma = fit.sigma or (math.sqrt(rss / dof) if dof else None)
        yield DegreeFit(
            degree,
            coefficients[:size, degree],
            rss / unit**2,
            *fit.criteria(degree, rss),
            fit.is_rounding(rss),
            standard_errors=None if sigma is None else _sds(sigma, variances[:size, degree]),
            centred_coefficients=None if centred is None else centred[:size, degree],
            loo_mse=float(loo[degree]) if math.isfinite(loo[degree]) else None,
        )


def _sds(sigma: float, variances: Decimals) -> Floats:
    with exact.precision(20):
        return np.array([float(Decimal(sigma) * (+variance).sqrt()) for variance in variances])
