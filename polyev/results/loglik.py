"""The likelihood of one curve per degree: the supplied coefficients, else least squares."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from polyev.base.arrays import Decimals, Floats
from polyev.base.errors import DataError
from polyev.inference.analysis import Analysis, Result
from polyev.numerics import exact
from polyev.numerics.factorisation import Factorisation
from polyev.numerics.leave_one_out import leave_one_out
from polyev.priors.problem import misfit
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
    log_likelihood: float
    rss: float
    aic: float
    bic: float
    exact: bool
    standard_errors: Floats | None = None
    centred_coefficients: Floats | None = None
    loo_mse: float | None = None


@dataclass(frozen=True, eq=False)
class Loglik(Result):
    """The result of `polyev loglik`. `centre` is set where x is far from zero."""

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


def score_degrees(analysis: Analysis) -> Loglik:
    """Score one curve for each degree of the analysis."""
    data, fit = analysis.data, analysis.problem.refined
    centre = None if data.coefficients else round_centre(fit.basis)
    rows = _supplied(analysis) if data.coefficients else _least_squares(fit, analysis, centre)
    middle = None if centre is None else float(centre)
    return Loglik(data, analysis.model, analysis.warnings, tuple(rows), middle)


def criteria(fit: Factorisation, degree: int, rss: float) -> tuple[float, float, float, float]:
    """The log-likelihood, the RSS or χ², AIC and BIC of a curve with this weighted RSS."""
    noise, n = fit.noise, fit.n_points
    log_likelihood = noise.log_likelihood(max(rss, fit.rss_floor), n)
    count = degree + 1 + (noise.sigma is None)
    deviance = -2 * log_likelihood
    return log_likelihood, rss / noise.unit**2, deviance + 2 * count, deviance + count * math.log(n)


def _supplied(analysis: Analysis) -> Iterator[DegreeFit]:
    fit = analysis.problem.refined
    for degree in analysis.degrees:
        rss = misfit(fit, analysis.problem.supplied(degree))
        scores = criteria(fit, degree, rss)
        if not math.isfinite(scores[0]):
            raise DataError(
                f"the curve of degree {degree} is so far from the data that its log-likelihood is "
                "too large for a float. Check its coefficients."
            )
        yield DegreeFit(degree, analysis.data.coefficients[degree], *scores, fit.is_rounding(rss))


def _least_squares(
    fit: Factorisation, analysis: Analysis, centre: Decimal | None
) -> Iterator[DegreeFit]:
    top, noise = analysis.degrees[-1], fit.noise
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
    loo = leave_one_out(fit, top) / noise.unit**2
    for degree in analysis.degrees:
        rss, dof, size = float(fit.rss[degree]), fit.n_points - degree - 1, degree + 1
        sigma = noise.sigma or (math.sqrt(rss / dof) if dof else None)
        yield DegreeFit(
            degree,
            coefficients[:size, degree],
            *criteria(fit, degree, rss),
            fit.is_rounding(rss),
            standard_errors=None if sigma is None else _sds(sigma, variances[:size, degree]),
            centred_coefficients=None if centred is None else centred[:size, degree],
            loo_mse=float(loo[degree]) if math.isfinite(loo[degree]) else None,
        )


def _sds(sigma: float, variances: Decimals) -> Floats:
    with exact.precision(20):
        return np.array([float(Decimal(sigma) * (+variance).sqrt()) for variance in variances])
