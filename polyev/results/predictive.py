"""The result of `polyev predictive`: the plug-in beside the posterior predictive."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyev.base.arrays import Floats
from polyev.base.errors import OptionError
from polyev.base.limits import MAX_CURVE_VALUES, MAX_CURVES, MAX_GRID
from polyev.base.records import Record
from polyev.checks.warnings import find_warnings
from polyev.data.readings import XValues
from polyev.fitted import Fit, Prediction, Slope
from polyev.inference.options import check_count, check_level
from polyev.numerics import exact
from polyev.prediction.curve import At, reading
from polyev.prediction.inverse import Inverse
from polyev.priors.base import CURVES
from polyev.priors.posterior import Posterior
from polyev.results.base import Result
from polyev.results.columns import columns_of
from polyev.results.parts import follows_log_x

# The default grid reaches a tenth of the data's width past each end, and falls on both ends.
MARGIN, GRID = 0.1, 121


class Query(Record, frozen=True):
    """The options of `polyev predictive`.

    `grid` is (low, high, count). If x values came from a file, `given` has every row asked about,
    and `at` has those that are not blank.
    """

    at: Floats
    grid: tuple[float, float, int] | None
    invert: Floats
    level: float
    draws: int
    given: XValues | None

    def __post_init__(self) -> None:
        check_count("--draws", self.draws, 0, MAX_CURVES)
        check_count("the number of --at values", len(self.at), 0, MAX_GRID)
        check_level(self.level)
        if self.grid is not None:
            low, high, count = self.grid
            check_count("the COUNT of --grid", count, 1, MAX_GRID)
            if not 0 <= high - low < math.inf or (low == high) != (count == 1):
                raise OptionError("--grid LO HI COUNT needs LO below HI, and at least 2 points.")
        points = len(self.at) or (self.grid[2] if self.grid else 0)
        if points * self.draws > MAX_CURVE_VALUES:
            raise OptionError(
                f"--draws times the number of points is past the limit of {MAX_CURVE_VALUES:,}. "
                "Lower one of them."
            )


@dataclass(frozen=True, eq=False)
class Points(Slope, Prediction):
    """A `Prediction` and a `Slope`, with the plug-in and some curves from the posterior.

    Attributes
    ----------
    plugin_mean, plugin_sd : (count,)
        The sd is NaN if the plug-in has no degrees of freedom.
    draws : (curves, count)
    """

    plugin_mean: Floats
    plugin_sd: Floats
    draws: Floats


@dataclass(frozen=True, eq=False)
class Predictive(Result):
    """The result of `polyev.predictive`.

    Attributes
    ----------
    points : Points
        The predictions, with an array for each key of the JSON.
    inverse : tuple of Inverse
        The solutions for each reading that was read backwards.
    degree, posterior
        The one degree and its posterior, or None if degrees are averaged.

    Examples
    --------
    >>> result = polyev.predictive(polyev.load("data/calibration.csv"), degree=2, at=25)
    >>> result.degree, result.points.mean.round(3).tolist()
    (2, [0.731])
    """

    command = "predictive"
    query: Query
    inverse: tuple[Inverse, ...]

    @property
    def degree(self) -> int | None:
        return self.fitted.degree

    @property
    def posterior(self) -> Posterior | None:
        return None if self.degree is None else self.fitted.best.posterior

    @cached_property
    def points(self) -> Points:
        if len(self.query.at):
            return self._predict(self.query.at)
        if (grid := self.query.grid) is None:
            return self._predict(_default_grid(self.fitted))
        self.fitted.x_scale.forward(np.array(grid[:1]), "--grid")
        return self._predict(np.geomspace(*grid) if self.fitted.x_scale.log else np.linspace(*grid))

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """The points, as `pandas.DataFrame` takes them, with any blank rows of `at_file`."""
        return columns_of(self.points, self.data.source.dates, self.query.given)

    def _predict(self, at: Floats) -> Points:
        fit, level, x = self.fitted, self.query.level, self.fitted.x_scale.forward(at, "--at")
        prediction, (plugin_mean, plugin_sd) = fit.predict(at, level), self._plugin(x)
        draws = np.empty((0, len(x)))
        if self.query.draws:
            draws = fit.predictor.draw(
                x, self.query.draws, fit.best.regression.prior.generator(CURVES)
            )
        return Points(
            **vars(prediction),
            **vars(fit.slope(at, level)),
            plugin_mean=fit.y_scale.back(plugin_mean),
            plugin_sd=fit.y_scale.back_sd(plugin_mean, plugin_sd),
            draws=fit.y_scale.back(draws),
        )

    def _plugin(self, x: Floats) -> tuple[Floats, Floats]:
        """One curve taken as exact, and the sd of the residuals about it."""
        fit, curve, at = self.fitted, self.fitted.predictor.best, At(x)
        if curve.setting:
            new = reading(curve, at)
            return new.centre, np.sqrt(np.broadcast_to(new.noise_variance, x.shape))
        degree = fit.best_degree
        factorisation = fit.best.regression.factorisation.refined_if_small(degree)
        plugin, dof = fit.best.posterior.centre, factorisation.dof(degree)
        if degree in fit.data.coefficients:
            plugin = factorisation.basis.from_coefficients(fit.data.coefficients[degree])
        variance = factorisation.rss_of(plugin) / dof if dof > 0 else math.nan
        sd = np.sqrt(np.full(len(x), variance) * at.covariance(curve).variance)
        return factorisation.basis.evaluate(exact.floats(plugin), x), sd


def _default_grid(fit: Fit) -> Floats:
    """Evenly spaced along the trend's axis. One in log x stops at zero."""
    axis = fit.predictor.best.axis
    low, high = axis.along(np.array(fit.predictor.x_range))
    margin = MARGIN * (high - low or abs(high) or 1.0)
    x = fit.x_scale.back(axis.back(np.linspace(low - margin, high + margin, GRID)))
    if low < high:
        steps = round((GRID - 1) * MARGIN / (1 + 2 * MARGIN))
        x[[steps, -1 - steps]] = fit.x_range
    return x[x >= 0] if follows_log_x(fit) else x


def predict(fit: Fit, query: Query) -> Predictive:
    """Answer a query with the fit's one degree, or with its average over degrees."""
    inverse = fit.invert(query.invert, query.level) if len(query.invert) else ()
    return Predictive(fit, find_warnings(fit, fit), query, inverse)
