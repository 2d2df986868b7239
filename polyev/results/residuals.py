"""How far the points lie from a fit's curve: each of them, and in summary."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.blocks import map_blocks
from polyev.fitted import Fit
from polyev.numerics.distributions.tails import f_tail

# With more points than this, lack of fit is not tested, and a curve with no cycle is interpolated.
MANY = 2**17
# The table's cells, and how far off it may be in the middle of one, as a share of the noise.
CELLS, TOLERANCE = 2**12, 1e-4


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


def _curve_at_rows(fit: Fit) -> Callable[[slice], Floats]:
    """A function that gives the curve at some of the points, in the units of y."""
    x, (low, high) = fit.points.x, fit.x_scale.forward(np.array(fit.x_range), "x")
    if len(x) <= MANY or low == high or fit.shape.cycles:
        return fit.expected(fit.data.x).__getitem__
    table = fit.expected(fit.x_scale.back(np.linspace(low, high, 2 * CELLS + 1)))
    starts, middles, rises = table[:-1:2], table[1::2], np.diff(table[::2])
    allowed = TOLERANCE * fit.noise_sd.min() * (middles if fit.y_scale.log else 1)
    rough = np.abs(starts + rises / 2 - middles) > allowed

    def curve(rows: slice) -> Floats:
        places = (x[rows] - low) * (CELLS / (high - low))
        cells = np.minimum(places.astype(np.int64), CELLS - 1)
        values: Floats = starts[cells] + rises[cells] * (places - cells)
        if (unsure := rough[cells]).any():
            values[unsure] = fit.expected(fit.data.x[rows][unsure])
        return values

    return curve


def residual_of_each(fit: Fit, as_fitted: bool = False) -> Floats:
    """y minus the curve at each point: in the units of y, or else in logs if those were fitted."""
    curve = _curve_at_rows(fit)
    blocks = map_blocks(curve, fit.data.n_points, "Finding residuals", MANY)
    fitted: Floats = np.concatenate(list(blocks))
    return np.log10(fit.data.y / fitted) if as_fitted and fit.y_scale.log else fit.data.y - fitted


def noise_sd_at(fit: Fit, x: Floats) -> Floats:
    """The sd of a reading as it is fitted, interpolated between the points and level past them."""
    levels, first = np.unique(fit.data.x, return_index=True)
    return np.interp(x, levels, fit.noise_sd[first])


def summarise_residuals(fit: Fit) -> Residuals:
    """The RMS and the largest residual, R² and the test for lack of fit."""
    curve, sd, count = _curve_at_rows(fit), fit.noise_sd, fit.data.n_points
    least, sound = sd.min(), np.ones(count, bool)
    sound[fit.stray_rows] = False
    # Squares are summed about one of the y, so that they keep their digits.
    reference = 0.0 if fit.options.origin else fit.points.y[sound.argmax()]

    def weighed(rows: slice) -> tuple[Floats, Floats, Floats]:
        """The residuals in the units of y and as they were fitted, and their weights."""
        y, fitted = fit.data.y[rows], curve(rows)
        residuals = (y - fitted) * sound[rows]
        weights = ((least / sd[rows]) ** 2 if least else 1.0) * sound[rows]
        return residuals, np.log10(y / fitted) if fit.y_scale.log else residuals, weights

    def sums(rows: slice) -> Floats:
        residuals, as_fitted, weights = weighed(rows)
        y = fit.points.y[rows] - reference
        squares = residuals @ residuals, weights @ as_fitted**2, weights @ y**2
        return np.array([np.abs(residuals).max(), *squares, weights @ y, weights.sum()])

    blocks = np.array(list(map_blocks(sums, count, "Finding residuals", MANY)))
    squares, left, total, offset, weight = blocks[:, 1:].sum(axis=0).tolist()
    total -= 0 if fit.options.origin else offset**2 / weight
    return Residuals(
        rms=float(np.sqrt(squares / sound.sum())),
        largest=float(blocks[:, 0].max()),
        r_squared=1 - left / total if total > 0 else None,
        lack_of_fit=_lack_of_fit(fit, *weighed(slice(None))[1:]) if count <= MANY else None,
    )


def _lack_of_fit(fit: Fit, residuals: Floats, weights: Floats) -> LackOfFit | None:
    used = weights > 0
    residuals, weights = residuals[used], weights[used]
    levels, first, level = np.unique(fit.data.x[used], return_index=True, return_inverse=True)
    n_coefficients = round(fit.n_coefficients)
    between, within = len(levels) - n_coefficients, len(level) - len(levels)
    y = fit.data.y[used]
    if between < 1 or (y == y[first][level]).all():
        return None
    means = (np.bincount(level, weights * residuals) / np.bincount(level, weights))[level]
    pure_error = float(weights @ (residuals - means) ** 2) / within
    if not pure_error:
        return None
    f = float(weights @ means**2) / between / pure_error
    return LackOfFit(f, (between, within), f_tail(f, between, within))
