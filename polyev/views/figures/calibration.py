"""A calibration: the standards, the curve, the limits and the unknowns, over the recoveries."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyev.results.calibration import Calibration
from polyev.views.figures import curve
from polyev.views.figures.axes import span, x_axis
from polyev.views.figures.points import INTERVALS, NAMED, draw_points, mark_points, name_points
from polyev.views.figures.style import BLUE, GREEN, GREY, columns, rows, with_legend
from polyev.views.formats import significant

LIMIT_LINES = {"decision": "dotted", "detection": "dashed", "quantification": "dashdot"}
# Recoveries outside this range, in percent, stand at the edge so that the rest can be read.
RECOVERIES = (0, 200)


def calibration_figure(result: Calibration) -> Figure:
    """The curve with all that is read from it, and below it how well the standards read back."""
    fit, strays, unknowns = result.fitted, curve.stray_rows(result), result.unknowns
    limits = {kind: x for kind, x in vars(result.limits).items() if x is not None}
    wanted, (column,) = np.append(unknowns.x, list(limits.values())), columns([8.0], 7.2)
    upper, lower = rows(column, 8, 3)
    x_axis(upper, fit, wanted)
    curve.frame(upper, fit, band := curve.band_over(upper, fit, result.level), strays)
    curve.draw_band(upper, fit, band, strays, result.level)
    curve.shade_extrapolation(upper, fit)
    upper.set_title(curve.curve_title(fit, "Calibration curve"))
    for kind, limit in limits.items():
        legend = f"{kind} limit {significant(limit, 3)}"
        upper.axvline(limit, color=GREY, ls=LIMIT_LINES[kind], linewidth=1, label=legend)
    _mark_unknowns(upper, result)
    # A recovery is a share of an amount, which a date or a negative x is not.
    if fit.data.source.dates is None and fit.x_range[0] >= 0:
        x_axis(lower, fit, wanted)
        _draw_recoveries(lower, result)
    else:
        curve.draw_residuals(lower, fit, strays, wanted)
    return with_legend(column)


def _mark_unknowns(axes: Axes, result: Calibration) -> None:
    """Each unknown that has one solution, with its interval. A flagged one is hollow."""
    unknowns = result.unknowns
    solved = np.flatnonzero(~np.isnan(unknowns.x))
    x, y, flagged = unknowns.x[solved], unknowns.y[solved], unknowns.flag[solved].astype(bool)
    if len(solved) <= INTERVALS:
        ends = [unknowns.lower[solved], unknowns.upper[solved]]
        lower, upper = np.clip(ends, *axes.get_xlim())
        axes.hlines(y, lower, upper, GREEN, linewidth=2, zorder=6)
    mark_points(axes, x[~flagged], y[~flagged], "D", GREEN, "unknown")
    mark_points(axes, x[flagged], y[flagged], "D", GREEN, "flagged unknown", filled=False)
    if len(solved) <= NAMED:
        names = unknowns.sample[solved]
        name_points(axes, x, y, lambda k: names[k] or significant(x[k], 3), GREEN)


def _draw_recoveries(axes: Axes, result: Calibration) -> None:
    known = np.isfinite(result.standards.recovery)
    levels, percents = result.standards.x[known], 100 * result.standards.recovery[known]
    far = (percents < RECOVERIES[0]) | (percents > RECOVERIES[1])
    widest = np.abs(percents[~far] - 100).max(initial=0.01)
    span(axes.yaxis, [100 - widest, 100 + widest], 0.15)
    axes.set(
        title="Each level of the standards, read back through the curve", ylabel="recovery (%)"
    )
    axes.axhline(100, color=BLUE, linewidth=1.2)
    draw_points(axes, levels, percents)
    mark_points(axes, levels[far], percents[far], "o", GREY, legend="")
    name_points(axes, levels[far], percents[far], lambda k: f"{percents[far][k]:.0f}%", GREY)
