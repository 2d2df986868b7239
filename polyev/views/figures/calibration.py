"""A calibration: the standards, the curve, the limits and the unknowns, over the recoveries."""

import numpy as np
from matplotlib.figure import Figure

from polyev.results.calibration import Calibration
from polyev.views.figures.curve import (
    band_over,
    curve_title,
    draw_band,
    draw_data,
    frame,
    shade_extrapolation,
    stray_rows,
)
from polyev.views.figures.drawing.layout import Panel, Place, places, with_legend
from polyev.views.figures.drawing.points import (
    NAMED,
    draw_points,
    mark_points,
    name_points,
    off_scale,
)
from polyev.views.figures.drawing.rulers import Ruler, x_ruler
from polyev.views.figures.drawing.style import BLUE, GREEN, GREY
from polyev.views.figures.predictive import INTERVALS
from polyev.views.figures.residuals import draw_residuals
from polyev.views.formats import significant

LIMIT_LINES = {"decision": "dotted", "detection": "dashed", "quantification": "dashdot"}
# Recoveries outside this range, in percent, stand at the edge so that the rest can be read.
RECOVERIES = (0, 200)


def calibration_figure(result: Calibration) -> Figure:
    """The curve with all that is read from it, and below it how well the standards read back."""
    fit, strays, unknowns = result.fitted, stray_rows(result), result.unknowns
    limits = {kind: x for kind, x in vars(result.limits).items() if x is not None}
    x = x_ruler(fit, np.append(unknowns.x, list(limits.values())))
    curve = band_over(fit, x, result.level)
    (place,) = places([8.0], 7.2)
    upper, lower = place.split(0.27)
    title = curve_title(fit, "Calibration curve")
    panel = Panel(upper, x, frame(fit, x, curve, strays), title, x_labels=False)
    draw_band(panel, curve, result.level)
    shade_extrapolation(panel, fit)
    for kind, limit in limits.items():
        legend = f"{kind} limit {significant(limit, 3)}"
        panel.axes.axvline(limit, color=GREY, ls=LIMIT_LINES[kind], linewidth=1, label=legend)
    draw_data(panel, fit, strays)
    _mark_unknowns(panel, result)
    # A recovery is a share of an amount, which a date or a negative x is not.
    if x.dates is None and fit.x_range[0] >= 0:
        _draw_recoveries(lower, result, x)
    else:
        draw_residuals(lower, fit, x, strays)
    return with_legend(place.figure)


def _mark_unknowns(panel: Panel, result: Calibration) -> None:
    """Each unknown that has one solution, with its interval. A flagged one is hollow."""
    unknowns = result.unknowns
    solved = np.flatnonzero(~np.isnan(unknowns.x))
    x, y, flagged = unknowns.x[solved], unknowns.y[solved], unknowns.flag[solved].astype(bool)
    if len(solved) <= INTERVALS:
        ends = [unknowns.lower[solved], unknowns.upper[solved]]
        lower, upper = np.clip(ends, panel.x.low, panel.x.high)
        panel.axes.hlines(y, lower, upper, GREEN, linewidth=2, zorder=6)
    mark_points(panel, x[~flagged], y[~flagged], "D", GREEN, "unknown")
    mark_points(panel, x[flagged], y[flagged], "D", GREEN, "flagged unknown", filled=False)
    if len(solved) <= NAMED:
        names = [
            sample or significant(value, 3)
            for sample, value in zip(unknowns.sample[solved], x, strict=True)
        ]
        name_points(panel, x, y, names.__getitem__, GREEN)


def _draw_recoveries(place: Place, result: Calibration, x: Ruler) -> None:
    known = np.isfinite(result.standards.recovery)
    levels, percents = result.standards.x[known], 100 * result.standards.recovery[known]
    usual = percents[(percents >= RECOVERIES[0]) & (percents <= RECOVERIES[1])]
    reach = max(np.abs(usual - 100).max(initial=0), 0.01)
    y = Ruler("recovery (%)", 100 - reach, 100 + reach).padded(0.15, 0.15)
    panel = Panel(place, x, y, "Each level of the standards, read back through the curve")
    panel.axes.axhline(100, color=BLUE, linewidth=1.2)
    draw_points(panel, levels, percents)
    far = off_scale(panel, percents)
    mark_points(panel, levels[far], percents[far], "o", GREY, legend="")
    name_points(panel, levels[far], percents[far], lambda k: f"{percents[far[k]]:.0f}%", GREY)
