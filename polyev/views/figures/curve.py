"""The data with a curve and its band, which every command's figure shows."""

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats, Integers
from polyev.base.limits import LEVEL
from polyev.fitted import Fit, Prediction
from polyev.results.base import Result
from polyev.results.evidence import Evidence
from polyev.views.figures.drawing.layout import Panel, Place
from polyev.views.figures.drawing.points import (
    CIRCLES,
    draw_points,
    mark_points,
    name_points,
    off_scale,
)
from polyev.views.figures.drawing.rulers import Y_REACH, Ruler, x_ruler, y_ruler
from polyev.views.figures.drawing.style import BLUE, GREY, RED, users_text
from polyev.views.formats import significant
from polyev.views.sentences import percent

GRID = 161


def grid_over(ruler: Ruler, ends: tuple[float, float] | None = None) -> Floats:
    """Values of x that look evenly spaced on the axis: between `ends`, or along all of it."""
    first, last = (0, 1) if ends is None else ruler.share(ends)
    return ruler.at(np.linspace(first, last, GRID))


def stray_rows(result: Result) -> Integers:
    """The dataset's rows that the result names as strays, or warns of as outliers."""
    fit = result.shown if isinstance(result, Evidence) else result.fitted
    lines = [notice.facts["lines"] for notice in result.warnings if notice.code == "outliers"]
    if not lines:
        return fit.stray_rows
    outlying = np.isin(fit.data.source.lines(np.arange(fit.data.n_points)), lines)
    return np.union1d(fit.stray_rows, np.flatnonzero(outlying))


def draw_data(panel: Panel, fit: Fit, strays: Integers, named: bool = True) -> None:
    """The points with their error bars, and the strays in red with their places in the file."""
    data = fit.data
    draw_points(panel, data.x, data.y, data.x_sigma, data.sigma)
    x, y = data.x[strays], data.y[strays]
    mark_points(panel, x, y, "o", RED, "looks wrong")

    def name(index: int) -> str:
        place = data.source.place(strays[index])
        return f"{place}: {significant(y[index])}" if index in off_scale(panel, y) else place

    if named:
        name_points(panel, x, y, name, RED)


def draw_band(panel: Panel, band: Prediction, level: float) -> None:
    """The curve on its band."""
    centre, lower, upper = panel.y.clipped([band.mean, band.lower, band.upper])
    legend = f"{percent(level)} of new readings"
    panel.axes.fill_between(
        band.x, lower, upper, fc=(BLUE, 0.18), ec=(BLUE, 0.6), lw=0.5, label=legend
    )
    panel.axes.plot(band.x, centre, color=BLUE, linewidth=1.8)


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
    if fit.degree is None:
        return f"{subject}, averaged (degree {fit.best_degree} leads)"
    return f"{subject} of degree {fit.degree}"


def draw_curve(place: Place, fit: Fit, strays: Integers) -> Panel:
    """The data, with the curve and its band across them."""
    ruler = x_ruler(fit)
    band = fit.predict(grid_over(ruler, fit.x_range))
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
    band = fit.predict(grid_over(ruler, fit.x_range))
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
    for scale, set_scale in ((fit.x_scale, axes.set_xscale), (fit.y_scale, axes.set_yscale)):
        if scale.log:
            set_scale("log")
    return axes
