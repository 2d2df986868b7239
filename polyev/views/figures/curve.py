"""The data with a curve and its band, and the residuals, which every command's figure shows."""

from dataclasses import replace

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats, Integers
from polyev.base.limits import LEVEL
from polyev.fitted import Fit, Prediction
from polyev.results.base import Result
from polyev.results.parts import follows_log_x, part
from polyev.results.residuals import residual_of_each
from polyev.shapes.cycle import Cycle
from polyev.views.figures.axes import (
    Y_REACH,
    along,
    clipped,
    name,
    near,
    reach,
    share,
    span,
    x_axis,
    y_axis,
)
from polyev.views.figures.points import CIRCLES, ERROR_BARS, draw_points, mark_points, name_points
from polyev.views.figures.style import BLUE, GREY, ORANGE, RED
from polyev.views.formats import significant
from polyev.views.sentences import percent

GRID = 161
# A cycle gets this many points to a turn. More turns than MOST_TURNS cannot be told apart.
PER_TURN, MOST_TURNS = 24, 120


def grid_over(axes: Axes, ends: ArrayLike | None = None, count: int = GRID) -> Floats:
    """Values of x that look evenly spaced on the axis: between `ends`, or along all of it."""
    first, last = (0, 1) if ends is None else share(axes.xaxis, ends)
    return along(axes.xaxis, np.linspace(first, last, count))


def band_over(
    axes: Axes, fit: Fit, level: float = LEVEL, ends: ArrayLike | None = None
) -> Prediction:
    """Predictions that show every turn, step and drift. A cycle too fast for that widens them."""
    curve = fit.predictor.best
    width = np.ptp(fit.x_scale.forward(grid_over(axes, ends, 2), "x"))
    turns = {cycle: width / cycle.period for cycle in curve.setting.of(Cycle)}
    fast = [cycle for cycle in turns if turns[cycle] > MOST_TURNS]
    count = max([GRID, *(PER_TURN * turns[cycle] for cycle in turns if cycle not in fast)])
    grid = grid_over(axes, ends, round(count))
    marks = [fit.x_scale.back(s.landmarks(curve.axis)) for s in curve.shapes if not s.periodic]
    if curve.drift is not None:  # which bends at every reading
        shown = fit.data.x[(fit.data.x >= grid[0]) & (fit.data.x <= grid[-1])]
        marks.append(shown[:: 1 + len(shown) // CIRCLES])
    at = np.unique(np.clip(np.concatenate([grid, *marks]), grid[0], grid[-1]))
    band = fit.predict(at[at >= 0] if follows_log_x(fit) else at, level)
    for cycle in fast:
        fitted_x, phases = fit.x_scale.forward(band.x, "x"), np.arange(PER_TURN) / PER_TURN
        waves = np.array([part(curve, cycle, fitted_x + k * cycle.period) for k in phases])
        moves = np.array([0 * waves[0], waves.min(axis=0), waves.max(axis=0)]) - waves[0]
        values = np.array([band.mean, band.lower, band.upper])
        mean, lower, upper = values * 10**moves if fit.y_scale.log else values + moves
        band = replace(band, mean=mean, lower=lower, upper=upper)
    return band


def stray_rows(result: Result) -> Integers:
    """The dataset's rows that the result names as strays, or warns of as outliers."""
    fit = result.shown
    lines = [notice.facts["lines"] for notice in result.warnings if notice.code == "outliers"]
    if not lines:
        return fit.stray_rows
    outlying = np.isin(fit.data.source.lines(np.arange(fit.data.n_points)), lines)
    return np.union1d(fit.stray_rows, np.flatnonzero(outlying))


def draw_data(axes: Axes, fit: Fit, strays: Integers) -> None:
    """The points with their error bars, and the strays in red with their places in the file."""
    data = fit.data
    if data.n_points <= ERROR_BARS and not (data.sigma is None and data.x_sigma is None):
        axes.errorbar(data.x, data.y, data.sigma, data.x_sigma, "none", ecolor="k", lw=0.7)
    draw_points(axes, data.x, data.y)
    strays = strays[np.abs(share(axes.xaxis, data.x[strays]) - 0.5) <= 0.5]
    x, y = data.x[strays], data.y[strays]
    mark_points(axes, x, y, "o", RED, "looks wrong")

    def place(index: int) -> str:
        off_scale = not len(near(axes.yaxis, y[index, None], 0))
        return data.source.place(strays[index]) + f": {significant(y[index])}" * off_scale

    name_points(axes, x, y, place, RED)


def draw_band(
    axes: Axes, fit: Fit, band: Prediction, strays: Integers, level: float = LEVEL
) -> None:
    """The data on the curve and its band, with the trend where a cycle or a drift leaves that."""
    centre, lower, upper, trend = clipped(axes, [band.mean, band.lower, band.upper, band.curve])
    legend = f"{percent(level)} of new readings"
    axes.fill_between(band.x, lower, upper, fc=(BLUE, 0.18), ec=(BLUE, 0.6), lw=0.5, label=legend)
    axes.plot(band.x, centre, color=BLUE, linewidth=1.8 if len(band.x) <= 2 * GRID else 1)
    if np.median(np.abs(centre - trend)) > 0.02 * np.median(upper - lower):
        axes.plot(band.x, trend, color=ORANGE, linewidth=1.8, label="trend", zorder=5)
    draw_data(axes, fit, strays)


def shade_extrapolation(axes: Axes, fit: Fit) -> None:
    """Grey out the stretches of x that have no data."""
    for ends in zip(axes.get_xlim(), fit.x_range, strict=True):
        if 0 < share(axes.xaxis, ends[1]) < 1:
            axes.axvspan(*ends, color=GREY, alpha=0.09, lw=0, zorder=0, label="extrapolated")


def frame(
    axes: Axes,
    fit: Fit,
    band: Prediction,
    strays: Integers,
    wanted: ArrayLike = (),
    most: float = Y_REACH,
) -> None:
    """Settle y, with room for the band among the data, and for the curve beyond them."""
    inside = ~band.extrapolated
    values = band.lower[inside], band.upper[inside], band.mean, np.ravel(wanted)
    y_axis(axes, fit, strays, np.concatenate(values), most)


def curve_title(fit: Fit, subject: str) -> str:
    """Such as ``Prediction of degree 2``."""
    if fit.weights.has_rival:
        return f"{subject}: no polynomial"
    if fit.degree is None:
        return f"{subject}, averaged (degree {fit.best_degree} leads)"
    return f"{subject} of degree {fit.degree}"


def draw_curve(axes: Axes, fit: Fit, strays: Integers) -> None:
    """The data, with the curve and its band across them."""
    x_axis(axes, fit)
    frame(axes, fit, band := band_over(axes, fit, ends=fit.x_range), strays)
    draw_band(axes, fit, band, strays)
    axes.set_title(curve_title(fit, "The data and the curve"))


def draw_residuals(axes: Axes, fit: Fit, strays: Integers, wanted: ArrayLike = ()) -> None:
    """In the units of y if every sound reading has the same spread, and else over each spread."""
    residuals, spread = residual_of_each(fit, as_fitted=True), fit.noise_sd
    edge, label = 2 * float(spread[0]), "residual"
    if spread.min() > 0 and (fit.y_scale.log or spread.max() > 1.001 * spread.min()):
        residuals, edge, label = residuals / spread, 2.0, "residual / sd"
    x_axis(axes, fit, wanted)
    span(axes.yaxis, np.append(np.delete(residuals, strays), [-edge, edge]))
    # A near stray keeps its place. Others stand at the edge, which must be well clear of the band.
    reach(axes.yaxis, near(axes.yaxis, residuals[strays], 1.5), 3)
    reach(axes.yaxis, residuals[strays], 0.4, margin=0.1)
    axes.set(title="Residuals, and ± 2 sd of the noise", ylabel=label)
    axes.axhspan(-edge, edge, color=BLUE, alpha=0.12, linewidth=0)
    axes.axhline(0, color=BLUE, linewidth=1.2)
    draw_points(axes, fit.data.x, residuals)
    mark_points(axes, fit.data.x[strays], residuals[strays], "o", RED, "looks wrong")


def plot_on(axes: Axes | None, fit: Fit) -> Axes:
    """The same on a caller's axes, in their style, with real dates and limits that can grow."""
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots()[1]
    data, source, strays = fit.data, fit.data.source, fit.stray_rows
    x_axis(scratch := Figure().add_subplot(), fit)
    band = band_over(scratch, fit, ends=fit.x_range)
    x, grid = (source.dates.to_datetime64(at) if source.dates else at for at in (data.x, band.x))
    with rc_context({"date.converter": "concise"}):
        (line,) = axes.plot(grid, band.mean, zorder=3, label="fitted curve")
    colour, legend = line.get_color(), f"{percent(LEVEL)} of new readings"
    axes.fill_between(grid, band.lower, band.upper, color=colour, alpha=0.2, lw=0, label=legend)
    axes.plot(x, data.y, ".", color=GREY, rasterized=data.n_points > CIRCLES, zorder=1)
    if len(strays):
        axes.plot(x[strays], data.y[strays], "o", color=RED, label="looks wrong")
    name(axes.xaxis, source.x)
    name(axes.yaxis, source.y)
    if scratch.get_xscale() == "log":
        axes.set_xscale("log")
    if fit.y_scale.log:
        axes.set_yscale("log")
    return axes
