"""The data with a curve and its band, which every command's figure shows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats, Integers
from polyev.base.limits import LEVEL
from polyev.fitted import Fit
from polyev.prediction.mixture import standard_quantile
from polyev.prediction.predictor import reading
from polyev.results.base import Result
from polyev.results.evidence import Evidence
from polyev.views.figures.drawing.layout import Panel, Place
from polyev.views.figures.drawing.points import draw_points, mark_points, name_points, off_scale
from polyev.views.figures.drawing.rulers import Y_REACH, Ruler, x_ruler, y_ruler
from polyev.views.figures.drawing.style import BLUE, GREY, RED
from polyev.views.formats import significant
from polyev.views.sentences import percent

GRID = 161


class Band(NamedTuple):
    """A curve, and the interval round it that holds a new reading with probability `level`."""

    x: Floats
    centre: Floats
    lower: Floats
    upper: Floats
    level: float


def grid_over(ruler: Ruler, ends: tuple[float, float] | None = None) -> Floats:
    """Values of x that look evenly spaced on the axis: between `ends`, or along all of it."""
    first, last = (0, 1) if ends is None else ruler.share(ends)
    return ruler.at(np.linspace(first, last, GRID))


def stray_rows(result: Result) -> Integers:
    """The dataset's rows that the result names as strays, or warns of as outliers."""
    fit = result.shown if isinstance(result, Evidence) else result.fitted
    rows = fit.weights.stray_rows if fit.model.kinds else np.empty(0, np.int64)
    check = getattr(result, "check", None)
    if check is not None and any(notice.code == "outliers" for notice in result.warnings):
        rows = np.union1d(rows, fit.best.regression.dataset_rows(check.outliers))
    return rows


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


def draw_band(panel: Panel, band: Band) -> None:
    """The curve on its band."""
    centre, lower, upper = panel.y.clipped([band.centre, band.lower, band.upper])
    legend = f"{percent(band.level)} of new readings"
    panel.axes.fill_between(
        band.x, lower, upper, fc=(BLUE, 0.18), ec=(BLUE, 0.6), lw=0.5, label=legend
    )
    panel.axes.plot(band.x, centre, color=BLUE, linewidth=1.8)
    panel.occupied = np.vstack([panel.occupied, panel.inches(band.x, centre)])


def shade_extrapolation(panel: Panel, fit: Fit) -> None:
    """Grey out the stretches of x that have no data."""
    low, high = fit.x_range
    for ends in ((panel.x.low, low), (high, panel.x.high)):
        panel.axes.axvspan(*ends, color=GREY, alpha=0.09, lw=0, zorder=0, label="extrapolated")


def frame(
    fit: Fit, x: Ruler, band: Band, strays: Integers, wanted: ArrayLike = (), reach: float = Y_REACH
) -> Ruler:
    """The axis of y. It has room for the band among the data, and for the curve beyond them."""
    inside = (band.x >= fit.x_range[0]) & (band.x <= fit.x_range[1])
    values = band.lower[inside], band.upper[inside], band.centre, np.asarray(wanted)
    return y_ruler(fit, x, strays, np.concatenate(values), reach)


def printed_curve(place: Place, result: Evidence, x_labels: bool = True) -> Panel:
    """The data with the curve whose equation is printed, and that curve's own band."""
    fit, strays, ruler = result.shown, stray_rows(result), x_ruler(result.shown)
    x = grid_over(ruler, fit.x_range)
    new = reading(fit.best, fit.x_scale.forward(x, "x"))
    half_width = standard_quantile(fit.best.posterior.dof, (1 + LEVEL) / 2) * new.sd
    centre, lower, upper = fit.y_scale.back(new.centre + np.outer([0, -1, 1], half_width))
    band = Band(x, centre, lower, upper, LEVEL)
    title = f"The data and the curve of degree {fit.best_degree}"
    panel = Panel(place, ruler, frame(fit, ruler, band, strays), title, x_labels)
    draw_band(panel, band)
    draw_data(panel, fit, strays)
    return panel
