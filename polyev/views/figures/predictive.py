"""Predictions: the data and the band, or the plug-in beside the posterior in four panels."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import plural
from polyev.fitted import Prediction
from polyev.results.predictive import Points, Predictive
from polyev.views.figures.curve import (
    GRID,
    band_over,
    curve_title,
    draw_band,
    draw_data,
    frame,
    grid_over,
    shade_extrapolation,
    stray_rows,
)
from polyev.views.figures.drawing.layout import ALONE, Panel, places, with_legend
from polyev.views.figures.drawing.points import NAMED, mark_points, name_points
from polyev.views.figures.drawing.rulers import Y_REACH, Ruler, lowest_dilution, x_ruler
from polyev.views.figures.drawing.style import BLUE, GREEN, ORANGE
from polyev.views.formats import to_within, x_text
from polyev.views.sentences import percent

ERROR_BARS = 15
# With more answers than this, their intervals would only paint over the band.
INTERVALS = 40
# The four panels show how bands fan out over a --grid, so there the y axis may reach further.
GRID_REACH = 4.0
# A forecast that reaches less than this share of the data's range gets a close-up.
SHORT = 0.1


def predictive_figure(result: Predictive) -> Figure:
    """Four panels under a proper prior, where the plug-in is the lesson, and otherwise one."""
    return _four_panels(result) if result.model.absolute else _forecast(result)


def _wanted_x(result: Predictive) -> Floats:
    solved = [solution.x for found in result.inverse for solution in found.solutions]
    grid = result.query.grid[:2] if result.query.grid else ()
    return np.concatenate([result.query.at, solved, grid])


def _wanted_y(result: Predictive) -> Floats:
    readings = result.query.invert
    if not len(result.query.at):
        return readings
    return np.concatenate([readings, result.points.lower, result.points.upper])


def _forecast(result: Predictive) -> Figure:
    """The data and the band, and below them a close-up of a forecast that is too short to see."""
    fit, at, (low, high) = result.fitted, result.query.at, result.fitted.x_range
    x, ahead = x_ruler(fit, _wanted_x(result)), at.max(initial=high) - high
    strays, title = stray_rows(result), curve_title(fit, "Prediction")
    is_short = len(at) > 1 and at.min() > high and ahead < SHORT * (high - low)
    (place,) = places([ALONE], 7.5 if is_short else 5.0)
    if is_short:
        place, lower = place.split(0.45)
        near = x.spanning([max(high - 3 * ahead, low), high + ahead]).padded(0, 0.02)
        band = band_over(fit, near, result.query.level)
        y = Ruler(fit.data.source.y, log=fit.y_scale.log).spanning([band.lower, band.upper])
        _draw_forecast(Panel(lower, near, y.padded(0.1, 0.1), "Close-up"), result, band, strays)
    band = band_over(fit, x, result.query.level)
    y = frame(fit, x, band, strays, _wanted_y(result))
    _draw_forecast(Panel(place, x, y, title), result, band, strays)
    return with_legend(place.figure)


def _draw_forecast(panel: Panel, result: Predictive, band: Prediction, strays: Integers) -> None:
    draw_band(panel, band, result.query.level)
    if not result.shape.cycles and "serial" not in result.noise.kinds:
        lower, upper = panel.y.clipped([band.curve_lower, band.curve_upper])
        legend = f"{percent(result.query.level)} for the curve"
        panel.axes.fill_between(band.x, lower, upper, color=BLUE, alpha=0.35, lw=0, label=legend)
    shade_extrapolation(panel, result.fitted)
    draw_data(panel, result.fitted, strays)
    _mark_predictions(panel, result)
    _mark_solutions(panel, result)


def _four_panels(result: Predictive) -> Figure:
    fit, strays, level = result.fitted, stray_rows(result), result.query.level
    x, curve = _curves_across(result)
    wanted = [_wanted_y(result), curve.plugin_mean, curve.mean - curve.sd, curve.mean + curve.sd]
    reach = GRID_REACH if result.query.grid else Y_REACH
    y = frame(fit, x, curve, strays, np.concatenate(wanted), reach)
    grid = places([4.5, 4.5], 7.3, rows=2)
    degree = f"degree {result.plugin_degree}"
    averaged = "averaged" if result.degree is None else degree
    drawn = f"{plural(len(curve.draws), 'curve')} from the posterior"
    plugin = Panel(grid[0], x, y, f"Plug-in, {degree}", x_labels=False)
    posterior = Panel(grid[1], x, y, f"Posterior predictive, {averaged}", False, False)
    one = Panel(grid[2], x, y, "The plug-in's one curve")
    many = Panel(grid[3], x, y, drawn, y_labels=False)

    legend = "plug-in ± residual sd"
    if np.isnan(curve.plugin_sd).all():
        legend = "plug-in: no residual sd"
    _draw_error_band(plugin, curve.x, curve.plugin_mean, curve.plugin_sd, ORANGE, legend)
    _draw_error_band(posterior, curve.x, curve.mean, curve.sd, BLUE, "posterior ± predictive sd")
    legend = f"{percent(level)} of new readings"
    posterior.axes.plot(curve.x, curve.lower, ":", color=BLUE, label=legend)
    posterior.axes.plot(curve.x, curve.upper, ":", color=BLUE)
    one.axes.plot(curve.x, curve.plugin_mean, color=ORANGE, linewidth=2)
    if len(curve.draws):
        many.axes.plot(curve.x, curve.draws.T, color=BLUE, linewidth=1, alpha=0.6)
    for panel in (plugin, posterior, one, many):
        shade_extrapolation(panel, fit)
        draw_data(panel, fit, strays, named=panel is plugin)
    _mark_predictions(posterior, result)
    _mark_solutions(posterior, result)
    return with_legend(grid[0].figure)


def _curves_across(result: Predictive) -> tuple[Ruler, Points]:
    """The x axis, and along it the predictions, the plug-in and the posterior's curves."""
    fit, query = result.fitted, result.query
    # The table's own points are used if they will do, since they are slow to find under a box.
    is_grid = not (len(query.at) or result.inverse) and lowest_dilution(fit) is None
    if is_grid and GRID / 2 <= len(result.points.x) <= 2 * GRID:
        return x_ruler(fit, result.points.x, margin=0.02), result.points
    x = x_ruler(fit, _wanted_x(result))
    return x, replace(result, query=replace(query, at=grid_over(x), grid=None)).points


def _draw_error_band(
    panel: Panel, x: Floats, mean: Floats, sd: Floats, colour: str, legend: str
) -> None:
    lower, upper = mean - sd, mean + sd
    panel.axes.fill_between(x, lower, upper, color=colour, alpha=0.25, linewidth=0, label=legend)
    bars = np.linspace(0, len(x) - 1, ERROR_BARS + 2).round().astype(int)[1:-1]
    panel.axes.vlines(x[bars], lower[bars], upper[bars], color=colour, linewidth=1.2)
    panel.axes.plot(x, mean, color=colour, linewidth=2)


def _mark_predictions(panel: Panel, result: Predictive) -> None:
    """Each `at` value, with its interval."""
    if not len(result.query.at):
        return
    points, source = result.points, result.data.source
    if len(points.x) > NAMED and points.extrapolated.all() and result.shape.cycles:
        return  # the band has them, and marks would hide its turns
    if len(points.x) <= INTERVALS:
        panel.axes.vlines(points.x, points.lower, points.upper, GREEN, linewidth=2, zorder=6)
    mark_points(panel, points.x, points.mean, "D", GREEN, "asked for")

    def name(index: int) -> str:
        value = to_within(points.mean[index], 10 * points.sd[index])
        if panel.x.low <= points.x[index] <= panel.x.high:
            return value
        return f"{value} at {x_text(points.x[index], source)}"

    if len(points.x) <= NAMED:
        name_points(panel, points.x, points.mean, name, GREEN)


def _mark_solutions(panel: Panel, result: Predictive) -> None:
    """Each reading that was read backwards, with the x that it gives and their intervals."""
    pairs = [(found.y, solution) for found in result.inverse for solution in found.solutions]
    x, y = np.array([solution.x for _, solution in pairs]), np.array([y for y, _ in pairs])
    lower = [panel.x.low if each.lower is None else each.lower for _, each in pairs]
    upper = [panel.x.high if each.upper is None else each.upper for _, each in pairs]
    if 0 < len(result.inverse) <= INTERVALS:
        readings = result.query.invert
        panel.axes.hlines(readings, panel.x.low, panel.x.high, GREEN, "dashed", linewidth=0.8)
        panel.axes.hlines(y, lower, upper, GREEN, linewidth=2.5, zorder=6)
    mark_points(panel, x, y, "D", GREEN, "asked for")

    def name(index: int) -> str:
        source = result.data.source
        if source.dates is None:
            return f"at {to_within(x[index], upper[index] - lower[index])}"
        return x_text(x[index], source, upper[index] - lower[index])

    if len(x) <= NAMED:
        name_points(panel, x, y, name, GREEN)
