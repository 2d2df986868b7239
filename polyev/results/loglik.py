"""The likelihood of one curve per degree: the supplied coefficients, else least squares."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from polyev.base.arrays import Decimals, Floats
from polyev.base.blocks import map_blocks
from polyev.base.errors import DataError
from polyev.fitted import Fit
from polyev.numerics import exact
from polyev.numerics.factorisation import Factorisation
from polyev.numerics.leave_one_out import leave_one_out
from polyev.priors.posterior import flat_posterior
from polyev.results.base import Result
from polyev.results.equation import Equation, in_powers, round_centre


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
    largest_residual
        The furthest that the curve lies from a point, in the units of y.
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
    largest_residual: float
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

    command = "loglik"
    degrees: tuple[DegreeFit, ...]
    centre: float | None
    curves: Mapping[int, tuple[Factorisation, Floats]] = field(repr=False)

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

    def curve(self, degree: int, x: Floats) -> Floats:
        """One degree's curve at some x, in the original units."""
        fit, coefficients = self.curves[degree]
        fitted_x = self.fitted.x_scale.forward(x, "x")
        return self.fitted.y_scale.back(fit.basis.evaluate(coefficients, fitted_x))

    def equation(self, degree: int) -> Equation:
        """One degree's least-squares fit, with the digits that it needs."""
        fit = self.curves[degree][0]
        sigma = fit.sigma or math.sqrt(fit.rss[degree] / max(fit.dof(degree), 1))
        return in_powers(flat_posterior(fit.replacing(sigma=sigma), degree), fit.x)


def score_degrees(fit: Fit, wanted: Sequence[int], supplied: Mapping[int, Floats]) -> Loglik:
    """Score one curve for each of some degrees, under the fit's most probable setting."""
    groups = fit.weights.least_squares(wanted)
    centre = None if supplied else round_centre(groups[0][0].basis)
    rows: list[DegreeFit] = []
    curves: dict[int, tuple[Factorisation, Floats]] = {}
    for refined, degrees in groups:
        given = {d: refined.basis.from_coefficients(supplied[d]) for d in degrees if supplied}
        matrix = np.zeros((len(degrees), degrees[-1] + 1))
        for row, degree in zip(matrix, degrees, strict=True):
            row[: degree + 1] = exact.floats(given[degree]) if given else refined.curve(degree)
            curves[degree] = refined, row[: degree + 1]
        largest = dict(zip(degrees, _largest_residuals(fit, refined, matrix), strict=True))
        if given:
            rows += [_supplied(fit, refined, curve, largest[d]) for d, curve in given.items()]
        else:
            rows += _least_squares(fit, refined, centre, largest)
    return Loglik(fit, fit.notices, tuple(rows), None if centre is None else float(centre), curves)


def _largest_residuals(fit: Fit, refined: Factorisation, curves: Floats) -> list[float]:
    """Any cycles and steps were taken off the factorisation's y, and are put back."""
    y, back = fit.weights.leading.sample.y if fit.shape.kinds else refined.y, fit.y_scale.back

    def largest(rows: slice) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            values = curves @ refined.basis.values(refined.x[rows], curves.shape[1] - 1)
            values += y[rows] - refined.y[rows]
            gaps = back(values)
            gaps -= back(y[rows])
        return np.asarray(np.abs(gaps, out=gaps).max(axis=1))

    return list(np.max(list(map_blocks(largest, len(y), "Measuring residuals")), axis=0).tolist())


def _supplied(fit: Fit, refined: Factorisation, curve: Decimals, largest: float) -> DegreeFit:
    degree, rss = len(curve) - 1, refined.rss_of(curve)
    scores = refined.criteria(degree, rss)
    if not math.isfinite(scores[0]):
        raise DataError(
            f"the curve of degree {degree} is so far from the data that its log-likelihood is "
            "too large for a float. Check its coefficients."
        )
    given, scaled = fit.data.coefficients[degree], rss / fit.model.noise.unit**2
    return DegreeFit(degree, given, scaled, *scores, refined.is_rounding(rss), largest)


def _least_squares(
    fitted: Fit, fit: Factorisation, centre: Decimal | None, largest: dict[int, float]
) -> Iterator[DegreeFit]:
    top, unit = max(largest), fitted.model.noise.unit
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
    # Leverages leave out the columns of any cycles and steps, and so would give a wrong error.
    has_shapes = fitted.weights.leading.setting.shape
    loo = np.full(top + 1, np.nan) if has_shapes else leave_one_out(fit, top) / unit**2
    for degree in largest:
        rss, dof, size = float(fit.rss[degree]), fit.dof(degree), degree + 1
        sigma = fit.sigma or (math.sqrt(rss / dof) if dof else None)
        yield DegreeFit(
            degree,
            coefficients[:size, degree],
            rss / unit**2,
            *fit.criteria(degree, rss),
            fit.is_rounding(rss),
            largest[degree],
            standard_errors=None if sigma is None else _sds(sigma, variances[:size, degree]),
            centred_coefficients=None if centred is None else centred[:size, degree],
            loo_mse=float(loo[degree]) if math.isfinite(loo[degree]) else None,
        )


def _sds(sigma: float, variances: Decimals) -> Floats:
    with exact.precision(20):
        return np.array([float(Decimal(sigma) * (+variance).sqrt()) for variance in variances])
