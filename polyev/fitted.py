"""The fitted object, which every command reads from."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from polyev.algebra.sample import Sample
from polyev.base.arrays import Flags, Floats, Integers
from polyev.base.errors import DataError, Notice
from polyev.base.limits import LEVEL, MAX_DEGREE
from polyev.data.dataset import Dataset, rows_to_fit
from polyev.data.dates import x_value
from polyev.data.transform import LN10, Scale, in_logs
from polyev.inference.candidates import Candidate, Weights
from polyev.inference.degrees import asked_degrees
from polyev.inference.exploration import Exploration, explore
from polyev.inference.model import Model, resolve_model
from polyev.inference.noise_check import check_noise, require_level
from polyev.inference.options import Options, check_count, check_level, finite_values
from polyev.inference.weighing import weigh
from polyev.noise.base import covariance_of
from polyev.prediction.curve import (
    Curve,
    cycle,
    polynomial_curve,
    reading,
    slope,
    slope_of_antilog,
    solved_curves,
    trend,
)
from polyev.prediction.inverse import Inverse, Inverter, Solution
from polyev.prediction.noise_found import NoiseFound, noise_found
from polyev.prediction.predictor import Predictor
from polyev.prediction.shape_found import ShapeFound, shape_found


@dataclass(frozen=True, eq=False)
class Prediction:
    """Predictions at some x, from `Fit.predict`. Every attribute has shape (count,).

    Attributes
    ----------
    x, mean
        Where, and the centre of a new reading there. For an average that is its median.
    sd, lower, upper
        For a new reading. For a Student-t the sd is its scale, the classical standard error, and
        for an average it is half the central 68.3% width.
    curve, curve_sd, curve_lower, curve_upper
        The same for the trend with its steps.
    cycle
        What the cycles add to it. `mean` has them, and any drift that carries over.
    extrapolated
        Whether x is outside the data.

    Examples
    --------
    >>> prediction = polyev.fit(polyev.load("data/calibration.csv")).predict([25, 50])
    >>> prediction.extrapolated.tolist()
    [False, True]
    """

    x: Floats
    mean: Floats
    sd: Floats
    lower: Floats
    upper: Floats
    curve_sd: Floats
    curve_lower: Floats
    curve_upper: Floats
    extrapolated: Flags
    curve: Floats
    cycle: Floats


@dataclass(frozen=True, eq=False)
class Slope:
    """The rate of change of y with x, from `Fit.slope`. Every attribute has shape (count,).

    Attributes
    ----------
    slope, slope_lower, slope_upper
        The central value and its interval, in the original units. Among dates it is per time unit.

    Examples
    --------
    >>> polyev.fit(polyev.load("data/calibration.csv")).slope(0).slope.round(3).tolist()
    [0.031]
    """

    slope: Floats
    slope_lower: Floats
    slope_upper: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """A weighted set of curves, over noise, shape and degree. Make one with `polyev.fit`.

    Attributes
    ----------
    data : Dataset
        The points that were fitted.
    points : Dataset
        The same, in logs where those were asked for.
    model
        The prior and the noise level, and where each came from.
    degree
        The degree that was fixed, or None if degrees are averaged.

    Examples
    --------
    >>> fit = polyev.fit(polyev.load("data/calibration.csv"))
    >>> fit.best_degree, round(fit.probabilities[2], 2)
    (2, 0.86)
    """

    data: Dataset = field(repr=False)
    points: Dataset = field(repr=False)
    options: Options = field(repr=False)
    model: Model
    degree: int | None
    weights: Weights = field(repr=False)
    notices: tuple[Notice, ...] = field(repr=False)

    @property
    def degrees(self) -> tuple[int, ...]:
        """The degrees that were weighed, ascending."""
        return self.weights.degrees

    @property
    def best_degree(self) -> int:
        """The most probable degree of a polynomial in x."""
        if len(self.degrees) == 1 and not self._is_fixed:
            raise self._refusal(
                f"there is no degree to compare degree {self.degrees[0]} with: "
                f"{self.weights.ceiling.reason}. Add points at other x, or fix the degree with "
                "--max-degree or --degree."
            )
        return self.weights.best_degree

    @property
    def probabilities(self) -> dict[int, float]:
        """The probability of each degree."""
        return dict(zip(self.degrees, self.weights.probabilities.tolist(), strict=True))

    @cached_property
    def noise(self) -> NoiseFound:
        """The noise found: its `kinds`, `probabilities`, `stray_lines` and `description`."""
        return noise_found(self.weights, self.points, self.x_scale, self.y_scale)

    @cached_property
    def shape(self) -> ShapeFound:
        """The shape found: its `kinds`, `probabilities`, `description`, `cycles` and `steps`."""
        scales = self.x_scale, self.y_scale
        return shape_found(self.weights, lambda: self.predictor, self.points.source, *scales)

    @property
    def x_scale(self) -> Scale:
        """Whether x is fitted in logs."""
        return Scale(self.options.log_x, "x")

    @property
    def y_scale(self) -> Scale:
        """Whether y is fitted in logs."""
        return Scale(self.options.log_y, "y")

    @cached_property
    def best(self) -> Candidate:
        """The best degree, under its most probable setting."""
        _ = self.best_degree  # may be refused
        return self.weights.best

    @cached_property
    def predictor(self) -> Predictor:
        """The mixture of the curves."""
        _ = self.best_degree  # may be refused
        low, high = self.x_scale.forward(np.array(self.x_range), "x").tolist()
        return Predictor(self.weights, (low, high))

    @cached_property
    def formula(self) -> Curve:
        """The most probable curve that can be written down. A polynomial stands in for a smooth."""
        if not (mixture := self.weights.mixture) or not self.shape.kinds:
            return polynomial_curve(self.best)
        scorer, setting, degree = mixture.formula
        if setting == self.best.regression.setting and self.best_degree <= scorer.top:
            degree = self.best_degree
        return solved_curves(scorer, [(setting, degree)])[0]

    def predict(self, x: ArrayLike, level: float = LEVEL) -> Prediction:
        """Predict the curve, and a new reading, at some x.

        Parameters
        ----------
        x : float or (count,)
            Where to predict. If x is dates, text and datetimes are dates, and numbers are times
            since the first date, as in ``data.x``.
        level
            The probability that an interval holds.

        Returns
        -------
        Prediction

        Examples
        --------
        >>> fit = polyev.fit(polyev.load("data/calibration.csv"))
        >>> fit.predict([25, 50]).upper.round(3).tolist()
        [0.737, 1.354]
        """
        check_level(level)
        at, predictor, y_scale = x_values(self.data, x), self.predictor, self.y_scale
        fitted_x = self.x_scale.forward(at, "--at")
        mean, sd, lower, upper = predictor.band(reading, fitted_x, level)
        if not (finite := np.isfinite(y_scale.back(mean)) & np.isfinite(sd)).all():
            raise self._refusal(
                f"the prediction at x = {at[finite.argmin()]:g} is too large for a float. "
                "Ask for an x nearer the data."
            )
        middle, curve_sd, curve_lower, curve_upper = predictor.band(trend, fitted_x, level)
        low, high = self.x_range
        return Prediction(
            at,
            y_scale.back(mean),
            y_scale.back_sd(mean, sd),
            y_scale.back(lower),
            y_scale.back(upper),
            y_scale.back_sd(middle, curve_sd),
            y_scale.back(curve_lower),
            y_scale.back(curve_upper),
            extrapolated=(at < low) | (at > high),
            curve=y_scale.back(middle),
            cycle=y_scale.back(middle + self._cycle(fitted_x)) - y_scale.back(middle),
        )

    def _cycle(self, fitted_x: Floats) -> Floats | float:
        has_cycle = any(term.periodic for curve in self.predictor.curves for term in curve.shapes)
        return self.predictor.mean(cycle, fitted_x) if has_cycle else 0.0

    def expected(self, x: Floats) -> Floats:
        """The central curve with its cycle, and without drift, in the original units."""
        at = self.x_scale.forward(x, "x")
        return self.y_scale.back(self.predictor.quantiles(trend, at, [0.5])[0] + self._cycle(at))

    @cached_property
    def noise_sd(self) -> Floats:
        """The sd of a sound reading at each of `points`, under the most probable setting."""
        best, plain = self.predictor.best, self.model.plain
        variance = 1.0 if plain.variance is None else plain.variance
        variance = covariance_of(best.noise, variance, self.points.x).variance
        # Within the data, a slow drift cannot stray as far as its own variance would let it.
        if best.drift is not None:
            drift = self.points.y - self.y_scale.forward(self.expected(self.data.x), "y")
            scale = np.delete(drift**2 / variance, self.stray_rows).mean()
            return np.broadcast_to(np.sqrt(variance * scale), self.points.x.shape)
        return np.broadcast_to(best.sigma * np.sqrt(variance), self.points.x.shape)

    @cached_property
    def n_coefficients(self) -> float:
        """How many the most probable curve has. Those of a shape count as far as they are free."""
        return self.predictor.best.effective_count

    @property
    def stray_rows(self) -> Integers:
        """The indices of the points that are more likely stray than not."""
        return self.weights.stray_rows

    @cached_property
    def x_range(self) -> tuple[float, float]:
        """The lowest and the highest x of the data."""
        return float(self.data.x.min()), float(self.data.x.max())

    def slope(self, x: ArrayLike, level: float = LEVEL) -> Slope:
        """Give the rate of change of y with x.

        Parameters
        ----------
        x, level
            As for `predict`.

        Returns
        -------
        Slope

        Examples
        --------
        >>> rate = polyev.fit(polyev.load("data/calibration.csv")).slope([0, 40])
        >>> rate.slope_upper.round(3).tolist()
        [0.032, 0.025]
        """
        check_level(level)
        at = x_values(self.data, x)
        quantity = slope_of_antilog if self.y_scale.log else slope
        probabilities = [0.5, (1 - level) / 2, (1 + level) / 2]
        found = self.predictor.quantiles(quantity, self.x_scale.forward(at, "--at"), probabilities)
        return Slope(*(found / (at * LN10) if self.x_scale.log else found))

    def invert(self, y: ArrayLike, level: float = LEVEL) -> tuple[Inverse, ...]:
        """Find the x of some readings.

        Parameters
        ----------
        y : float or (count,)
            The readings.
        level
            The probability that an interval holds.

        Returns
        -------
        tuple of Inverse
            One for each reading. Its `solutions` are every x within the data at which the central
            curve equals the reading, or else the nearest outside. Each has the stretch of x whose
            predictive interval holds the reading, from `lower` to `upper`.

        Examples
        --------
        >>> (found,) = polyev.fit(polyev.load("data/calibration.csv")).invert(0.5)
        >>> round(found.solutions[0].x, 2)
        16.52
        """
        check_level(level)
        readings = finite_values(y, "--invert")
        inverter = Inverter(self.predictor, reading, level)
        targets = self.y_scale.forward(readings, "--invert")
        roots, back = inverter.solve(targets), self.x_scale.back
        ends = (np.where(np.isinf(e), np.array(None), back(e)) for e in (roots.lower, roots.upper))
        columns = (back(roots.x), *ends, roots.extrapolated, roots.turning_point)
        solutions: list[list[Solution]] = [[] for _ in readings]
        for index, *row in zip(roots.reading, *(c.tolist() for c in columns), strict=True):
            solutions[index].append(Solution(*row))
        centre = "mean" if len(self.predictor.curves) == 1 else "median"
        found = []
        for value, target, own in zip(readings.tolist(), targets, solutions, strict=True):
            closest = None
            if not inverter.flat and all(solution.extrapolated for solution in own):
                near_x, near_y = inverter.closest(target)
                closest = back(near_x).item(), self.y_scale.back(near_y).item()
            found.append(Inverse(value, tuple(own), closest, centre))
        return tuple(found)

    def with_degree(self, degree: int | None) -> Fit:
        """The same data and options with the degree fixed; this fit itself for None."""
        if degree in (None, self.degree):
            return self
        found = self.weights.mixture.exploration if self.weights.mixture else None
        return fit_data(self.data, self.options, degree, found)

    def reaching(self, degree: int | None) -> Fit:
        """This fit, or if it has one degree to compare, a fit of all degrees up to a given one."""
        if degree is None or len(self.degrees) > 1 or self._is_fixed:
            return self
        return fit_data(self.data, replace(self.options, max_degree=degree))

    @property
    def _is_fixed(self) -> bool:
        """Whether the user chose the degrees."""
        by_option = self.degree is not None or self.options.max_degree is not None
        return by_option or bool(self.data.coefficients)

    def _refusal(self, cause: str) -> DataError:
        return DataError(cause, path=self.data.source.path)


def x_values(data: Dataset, values: ArrayLike, option: str = "--at") -> Floats:
    """Numbers as they are, and text or datetimes as the x that they stand for."""
    if np.asarray(values).dtype.kind in "biuf":
        return finite_values(values, option)
    items = values if isinstance(values, list | tuple) else np.ravel(values)
    read = (x if isinstance(x, int | float) else x_value(data.source, str(x)) for x in items)
    return finite_values(list(read), option)


def fit_data(
    data: Dataset, options: Options, degree: int | None = None, found: Exploration | None = None
) -> Fit:
    """Resolve the model, and weigh it. `found` saves a search that has been made already."""
    check_count("--degree", degree, 0, MAX_DEGREE)
    data = rows_to_fit(data, sigma_given=options.sigma is not None)
    points = data if options.sigma is None else replace(data, sigma=float(options.sigma))
    points = in_logs(points, Scale(options.log_x, "x"), Scale(options.log_y, "y"))
    model = resolve_model(points, options, degree)
    require_level(points, model, options)
    asked = asked_degrees(model, options.max_degree, degree)
    sample = Sample(points.x, points.y, model.plain, model.plain.variance)
    if points.x_sigma is not None:
        from polyev.inference.errors_in_x import weigh_with_errors_in_x

        weights = weigh_with_errors_in_x(sample, points.x_sigma, model, asked)
    else:
        if found is None and (model.kinds or model.shapes):
            found = explore(sample, model)
        weights = weigh(sample, model, asked, found)
    notices = list(data.source.notices)
    if model.prior_class.centred and not data.coefficients:
        notices.append(Notice("data_used_twice"))
    # Where scatter was weighed, the stated level has been doubted as much as it deserves.
    if model.noise.sigma is not None and "scatter" not in model.kinds and not weights.has_rival:
        notices += check_noise(weights.leading.factorisation, model.noise, weights.degrees[-1])
    return Fit(data, points, options, model, degree, weights, tuple(notices))
