"""The data with a curve and its band, which every command's figure shows."""

from dataclasses import replace

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats, Integers
from polyev.base.limits import LEVEL
from polyev.fitted import Fit, Prediction
from polyev.results.base import Result
from polyev.results.parts import follows_log_x, part
from polyev.shapes.cycle import Cycle
from polyev.views.figures.drawing.layout import Panel, Place
from polyev.views.figures.drawing.points import (
    CIRCLES,
    draw_points,
    mark_points,
    name_points,
    off_scale,
)
from polyev.views.figures.drawing.rulers import Y_REACH, Ruler, x_ruler, y_ruler
from polyev.views.figures.drawing.style import BLUE, GREY, ORANGE, RED, users_text
from polyev.views.formats import significant
from polyev.views.sentences import percent

GRID = 161
# A cycle gets this many points to a turn. More turns than MOST_TURNS cannot be told apart.
PER_TURN, MOST_TURNS = 24, 120


def grid_over(ruler: Ruler, ends: tuple[float, float] | None = None, count: int = GRID) -> Floats:
    """Values of x that look evenly spaced on the axis: between `ends`, or along all of it."""
    first, last = (0, 1) if ends is None else ruler.share(ends)
    return ruler.at(np.linspace(first, last, count))


def band_over(fit: Fit, x: Ruler, level: float = LEVEL, within_data: bool = False) -> Prediction:
    """Predictions that show every turn, step and drift. A cycle too fast for that widens them."""
    curve, ends = fit.predictor.best, fit.x_range if within_data else None
    span = np.ptp(fit.x_scale.forward(grid_over(x, ends, 2), "x"))
    turns = {cycle: span / cycle.period for cycle in curve.setting.of(Cycle)}
    fast = [cycle for cycle in turns if turns[cycle] > MOST_TURNS]
    count = max([GRID, *(PER_TURN * turns[cycle] for cycle in turns if cycle not in fast)])
    grid = grid_over(x, ends, round(count))
    marks = [fit.x_scale.back(s.landmarks(curve.axis)) for s in curve.shapes if not s.periodic]
    if curve.drift is not None:  # which bends at every reading
        near = fit.data.x[(fit.data.x >= grid[0]) & (fit.data.x <= grid[-1])]
        marks.append(near[:: 1 + len(near) // CIRCLES])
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


def draw_data(panel: Panel, fit: Fit, strays: Integers, named: bool = True) -> None:
    """The points with their error bars, and the strays in red with their places in the file."""
    data = fit.data
    draw_points(panel, data.x, data.y, data.x_sigma, data.sigma)
    strays = strays[np.abs(panel.x.share(data.x[strays]) - 0.5) <= 0.5]
    x, y = data.x[strays], data.y[strays]
    mark_points(panel, x, y, "o", RED, "looks wrong")

    def name(index: int) -> str:
        place = data.source.place(strays[index])
        return f"{place}: {significant(y[index])}" if index in off_scale(panel, y) else place

    if named:
        name_points(panel, x, y, name, RED)


def draw_band(panel: Panel, band: Prediction, level: float) -> None:
    """The curve on its band, and its trend where a cycle or a drift moves it off that."""
    centre, lower, upper, trend = panel.y.clipped([band.mean, band.lower, band.upper, band.curve])
    legend = f"{percent(level)} of new readings"
    panel.axes.fill_between(
        band.x, lower, upper, fc=(BLUE, 0.18), ec=(BLUE, 0.6), lw=0.5, label=legend
    )
    panel.axes.plot(band.x, centre, color=BLUE, linewidth=1.8 if len(band.x) <= 2 * GRID else 1)
    if np.median(np.abs(centre - trend)) > 0.05 * np.median(upper - lower):
        panel.axes.plot(band.x, trend, color=ORANGE, linewidth=1.8, label="trend", zorder=5)


def shade_extrapolation(panel: Panel, fit: Fit) -> None:
    """Grey out the stretches of x that have no data."""
    low, high = fit.x_range
    for ends in ((panel.x.low, low), (high, panel.x.high)):
        panel.axes.axvspan(*ends, color=GREY, alpha=0.09, lw=0, zorder=0, label="extrapolated")


def frame(
    fit: Fit,
    x: Ruler,
    band: Prediction,
    strays: Integers,
    wanted: ArrayLike = (),
    reach: float = Y_REACH,
) -> Ruler:
    """The axis of y. It has room for the band among the data, and for the curve beyond them."""
    inside = (band.x >= fit.x_range[0]) & (band.x <= fit.x_range[1])
    values = band.lower[inside], band.upper[inside], band.mean, np.asarray(wanted)
    return y_ruler(fit, x, strays, np.concatenate(values), reach)


def curve_title(fit: Fit, subject: str) -> str:
    """Such as ``Prediction of degree 2``."""
    if fit.weights.has_rival:
        return f"{subject}: no polynomial"
    if fit.degree is None:
        return f"{subject}, averaged (degree {fit.best_degree} leads)"
    return f"{subject} of degree {fit.degree}"


def draw_curve(place: Place, fit: Fit, strays: Integers) -> Panel:
    """The data, with the curve and its band across them."""
    ruler = x_ruler(fit)
    band = band_over(fit, ruler, within_data=True)
    title = curve_title(fit, "The data and the curve")
    panel = Panel(place, ruler, frame(fit, ruler, band, strays), title)
    draw_band(panel, band, LEVEL)
    draw_data(panel, fit, strays)
    return panel


def plot_on(axes: Axes | None, fit: Fit) -> Axes:
    """The same on a caller's axes, in their style, with real dates and limits that can grow."""
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots()[1]
    data, source, strays = fit.data, fit.data.source, fit.stray_rows
    ruler = x_ruler(fit)
    band = band_over(fit, ruler, within_data=True)
    x, grid = (source.dates.to_datetime64(at) if source.dates else at for at in (data.x, band.x))
    with rc_context({"date.converter": "concise"}):
        (line,) = axes.plot(grid, band.mean, zorder=3, label="fitted curve")
    colour, legend = line.get_color(), f"{percent(LEVEL)} of new readings"
    axes.fill_between(grid, band.lower, band.upper, color=colour, alpha=0.2, lw=0, label=legend)
    axes.plot(x, data.y, ".", color=GREY, rasterized=data.n_points > CIRCLES, zorder=1)
    if len(strays):
        axes.plot(x[strays], data.y[strays], "o", color=RED, label="looks wrong")
    for axis, name in ((axes.xaxis, source.x), (axes.yaxis, source.y)):
        axis.set_label_text(name, **users_text(name))
    if fit.x_scale.log or (follows_log_x(fit) and fit.x_range[0] > 0):
        axes.set_xscale("log")
    if fit.y_scale.log:
        axes.set_yscale("log")
    return axes
