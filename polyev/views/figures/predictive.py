"""Predictions: the data and the band, or the plug-in beside the posterior in four panels."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyev.base.arrays import Floats
from polyev.base.errors import plural
from polyev.data.ahead import is_time
from polyev.results.predictive import Predictive
from polyev.views.figures import curve
from polyev.views.figures.axes import Y_REACH, clipped, near, span, x_axis
from polyev.views.figures.points import INTERVALS, NAMED, mark_points, name_points
from polyev.views.figures.style import ALONE, BLUE, GREEN, ORANGE, columns, rows, with_legend
from polyev.views.formats import to_within, x_text
from polyev.views.sentences import percent

ERROR_BARS = 15
# The four panels show how bands fan out over a --grid, so there the y axis may reach further.
GRID_REACH = 4.0
# A forecast that reaches less than this share of the data's range gets a close-up.
SHORT = 0.1


def predictive_figure(result: Predictive) -> Figure:
    """Four panels under a proper prior, where the plug-in is the lesson, and otherwise one."""
    query, solved = result.query, [s.x for found in result.inverse for s in found.solutions]
    x, y = np.concatenate([query.at, solved, query.grid[:2] if query.grid else ()]), query.invert
    if len(query.at):
        y = np.concatenate([y, result.points.lower, result.points.upper])
    return (_four_panels if result.model.absolute else _forecast)(result, x, y)


def _forecast(result: Predictive, x: Floats, y: Floats) -> Figure:
    """The data and the band, and below them a close-up of a series' forecast too short to see."""
    fit, at, level = result.fitted, result.query.at, result.query.level
    low, high = fit.x_range
    ahead, strays = at.max(initial=high) - high, curve.stray_rows(result)
    is_series = is_time(fit.data) or fit.shape.cycles
    is_short = is_series and len(at) > 1 and at.min() > high and ahead < SHORT * (high - low)
    (column,) = columns([ALONE], 7.5 if is_short else 5.0)
    for is_close, axes in enumerate(rows(column, 5, *[4] * bool(is_short))):
        x_axis(axes, fit, x, [high - 3 * ahead, high] if is_close else None)
        curve.frame(axes, fit, band := curve.band_over(axes, fit, level), strays, y)
        axes.set_title("Close-up" if is_close else curve.curve_title(fit, "Prediction"))
        if is_close:
            span(axes.yaxis, clipped(axes, [band.lower, band.upper]), 0.1)
        curve.draw_band(axes, fit, band, strays, level)
        if not result.shape.cycles and "serial" not in result.noise.kinds:
            lower, upper = clipped(axes, [band.curve_lower, band.curve_upper])
            legend = f"{percent(level)} for the curve"
            axes.fill_between(band.x, lower, upper, color=BLUE, alpha=0.35, lw=0, label=legend)
        curve.shade_extrapolation(axes, fit)
        _mark_predictions(axes, result)
        _mark_solutions(axes, result)
    return with_legend(column)


def _four_panels(result: Predictive, x: Floats, y: Floats) -> Figure:
    fit, strays, query = result.fitted, curve.stray_rows(result), result.query
    (column,) = columns([9.6], 7.6)
    plugin, posterior, one, many = panels = column.subplots(2, 2).ravel()
    for axes in panels:
        x_axis(axes, fit, x)
    at = replace(result, query=query.replacing(at=curve.grid_over(plugin), grid=None)).points
    y = np.concatenate([y, at.plugin_mean, at.mean - at.sd, at.mean + at.sd])
    for axes in panels:
        curve.frame(axes, fit, at, strays, y, GRID_REACH if query.grid else Y_REACH)
        curve.shade_extrapolation(axes, fit)
        curve.draw_data(axes, fit, strays)
    degree = f"degree {fit.best_degree}"
    plugin.set_title(f"Plug-in, {degree}")
    posterior.set_title(f"Posterior predictive, {'averaged' if fit.degree is None else degree}")
    one.set_title("The plug-in's one curve")
    many.set_title(f"{plural(len(at.draws), 'curve')} from the posterior")
    legend = "plug-in: no residual sd" if np.isnan(at.plugin_sd).all() else "plug-in ± residual sd"
    _draw_error_band(plugin, at.x, at.plugin_mean, at.plugin_sd, ORANGE, legend)
    _draw_error_band(posterior, at.x, at.mean, at.sd, BLUE, "posterior ± predictive sd")
    posterior.plot(at.x, at.lower, ":", color=BLUE, label=f"{percent(query.level)} of new readings")
    posterior.plot(at.x, at.upper, ":", color=BLUE)
    one.plot(at.x, at.plugin_mean, color=ORANGE, linewidth=2)
    for draw in at.draws:
        many.plot(at.x, draw, color=BLUE, linewidth=1, alpha=0.6)
    _mark_predictions(posterior, result)
    _mark_solutions(posterior, result)
    return with_legend(column)


def _draw_error_band(
    axes: Axes, x: Floats, mean: Floats, sd: Floats, colour: str, legend: str
) -> None:
    lower, upper = mean - sd, mean + sd
    axes.fill_between(x, lower, upper, color=colour, alpha=0.25, linewidth=0, label=legend)
    bars = np.linspace(0, len(x) - 1, ERROR_BARS + 2).round().astype(int)[1:-1]
    axes.vlines(x[bars], lower[bars], upper[bars], color=colour, linewidth=1.2)
    axes.plot(x, mean, color=colour, linewidth=2)


def _mark_predictions(axes: Axes, result: Predictive) -> None:
    """Each `at` value, with its interval."""
    if not len(result.query.at):
        return
    points, source = result.points, result.data.source
    if len(points.x) > NAMED and points.extrapolated.all() and result.shape.cycles:
        return  # the band has them, and marks would hide its turns
    if len(points.x) <= INTERVALS:
        axes.vlines(points.x, points.lower, points.upper, GREEN, linewidth=2, zorder=6)
    mark_points(axes, points.x, points.mean, "D", GREEN, "asked for")

    def name(index: int) -> str:
        value = to_within(points.mean[index], 10 * points.sd[index])
        on_scale = len(near(axes.xaxis, points.x[index, None], 0))
        return value if on_scale else f"{value} at {x_text(points.x[index], source)}"

    if len(points.x) <= NAMED:
        name_points(axes, points.x, points.mean, name, GREEN)


def _mark_solutions(axes: Axes, result: Predictive) -> None:
    """Each reading that was read backwards, with the x that it gives and their intervals."""
    left, right = axes.get_xlim()
    pairs = [(found.y, solution) for found in result.inverse for solution in found.solutions]
    x, y = np.array([solution.x for _, solution in pairs]), np.array([y for y, _ in pairs])
    lower = [left if each.lower is None else each.lower for _, each in pairs]
    upper = [right if each.upper is None else each.upper for _, each in pairs]
    if 0 < len(result.inverse) <= INTERVALS:
        axes.hlines(result.query.invert, left, right, GREEN, "dashed", linewidth=0.8)
        axes.hlines(y, lower, upper, GREEN, linewidth=2.5, zorder=6)
    mark_points(axes, x, y, "D", GREEN, "asked for")

    def name(index: int) -> str:
        source = result.data.source
        if source.dates is None:
            return f"at {to_within(x[index], upper[index] - lower[index])}"
        return x_text(x[index], source, upper[index] - lower[index])

    if len(x) <= NAMED:
        name_points(axes, x, y, name, GREEN)
