"""How far the points lie from a fit's curve: each of them, and in summary."""

from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats
from polyev.fitted import Fit

# The curve is evaluated at this many points at a time, and lack of fit is tested on no more.
ROWS = 2**20


@dataclass(frozen=True)
class LackOfFit:
    """The F test of the levels' mean residuals against the pure error of their replicates."""

    f: float
    dof: tuple[int, int]
    p: float


@dataclass(frozen=True)
class Residuals:
    """A summary of the residuals, without the strays.

    Attributes
    ----------
    rms, largest
        In the units of y.
    r_squared
        Weighted, and in logs, as the fit is. Through the origin it is measured from zero.
    lack_of_fit
        None without replicates that differ, or with no more levels than coefficients.
    """

    rms: float
    largest: float
    r_squared: float | None
    lack_of_fit: LackOfFit | None


def residual_of_each(fit: Fit, as_fitted: bool = False) -> Floats:
    """y minus the curve at each point: in the units of y, or else in logs if those were fitted."""
    residuals = np.empty(fit.data.n_points)
    for start in range(0, len(residuals), ROWS):
        rows = slice(start, start + ROWS)
        residuals[rows] = fit.data.y[rows] - fit.expected(fit.data.x[rows])
    return _as_fitted(fit, residuals) if as_fitted else residuals


def _as_fitted(fit: Fit, residuals: Floats) -> Floats:
    return -np.log10(1 - residuals / fit.data.y) if fit.y_scale.log else residuals


def noise_sd_at(fit: Fit, x: Floats) -> Floats:
    """The sd of a reading as it is fitted, interpolated between the points and level past them."""
    levels, first = np.unique(fit.data.x, return_index=True)
    return np.interp(x, levels, fit.noise_sd[first])


def summarise_residuals(fit: Fit) -> Residuals:
    """The RMS and the largest residual, R² and the test for lack of fit."""
    residuals, strays = residual_of_each(fit), fit.stray_rows
    residuals[strays] = 0
    rms = float(np.sqrt(residuals @ residuals / (len(residuals) - len(strays))))
    largest = float(max(residuals.max(), -residuals.min(), key=abs))
    residuals, sd, y = _as_fitted(fit, residuals), fit.noise_sd, fit.points.y
    weights = (sd.min() / sd) ** 2 if sd.min() > 0 else np.ones(len(y))
    weights[strays] = 0
    left = _sum_of_squares(residuals, weights)
    test = _lack_of_fit(fit, residuals, weights) if len(y) <= ROWS else None
    middle = 0.0 if fit.options.origin else y[0] + weights @ (y - y[0]) / weights.sum()
    total = _sum_of_squares(y - middle, weights)
    return Residuals(rms, abs(largest), 1 - left / total if total else None, test)


def _sum_of_squares(values: Floats, weights: Floats) -> float:
    return float(np.einsum("i,i,i", weights, values, values))


def _lack_of_fit(fit: Fit, residuals: Floats, weights: Floats) -> LackOfFit | None:
    used = weights > 0
    residuals, weights = residuals[used], weights[used]
    levels, first, level = np.unique(fit.data.x[used], return_index=True, return_inverse=True)
    n_coefficients = fit.best_degree + (0 if fit.options.origin else 1)
    between, within = len(levels) - n_coefficients, len(level) - len(levels)
    y = fit.data.y[used]
    if between < 1 or (y == y[first][level]).all():
        return None
    from scipy.special import fdtrc

    means = (np.bincount(level, weights * residuals) / np.bincount(level, weights))[level]
    pure_error = _sum_of_squares(residuals - means, weights) / within
    if not pure_error:
        return None
    f = _sum_of_squares(means, weights) / between / pure_error
    return LackOfFit(f, (between, within), float(fdtrc(between, within, f)))
