"""The line plot of log-likelihood against degree, and each degree's curve beside it."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure, SubFigure

from polyev.results.loglik import DegreeFit, Loglik
from polyev.views.figures.axes import clipped, degree_axis, span, x_axis, y_axis
from polyev.views.figures.curve import draw_data, grid_over, stray_rows
from polyev.views.figures.points import name_points
from polyev.views.figures.style import BESIDE, GREY, RED, columns, rows, with_legend
from polyev.views.formats import fixed

# A close-up is added when the worst fits squeeze the rest into this share of the axis.
SQUEEZED = 0.1
# With more degrees than this, the coloured dots of the line plot are the only key to the curves.
IN_LEGEND = 14


def loglik_figure(result: Loglik) -> Figure:
    """The log-likelihoods on the left, and the curves that they score on the right."""
    fit, strays, (left, right) = result.fitted, stray_rows(result), columns([BESIDE, BESIDE], 5.8)
    draw_loglik(left, result)
    x_axis(axes := right.subplots(), fit)
    y_axis(axes, fit, strays)
    x, origin = grid_over(axes, fit.x_range), "supplied" if result.supplied else "least-squares"
    subject = "trend" if fit.weights.leading.setting.shape else "curve"
    axes.set_title(f"The {origin} {subject} of each degree")
    for degree, colour in _colours(result).items():
        with np.errstate(over="ignore", invalid="ignore"):
            curve = clipped(axes, result.curve(degree, x))
        label = f"degree {degree}" if len(fit.degrees) <= IN_LEGEND else ""
        axes.plot(x, curve, color=colour, label=label)
    draw_data(axes, fit, strays)
    return with_legend(left)


def draw_loglik(column: SubFigure, result: Loglik) -> None:
    """The whole trend, and a close-up of its top where that would otherwise look flat."""
    highest = result.best.log_likelihood
    depth = highest - min(row.log_likelihood for row in result.degrees)
    top = [row for row in result.degrees if highest - row.log_likelihood <= SQUEEZED * depth]
    is_flat = len(top) > 2 and len({row.log_likelihood for row in top}) > 1
    axes, *below = rows(column, 5, *[4] * is_flat)
    title = f"Degree {result.best_degree} has the highest likelihood"
    _draw_line(axes, result, result.degrees, title)
    if below:
        _draw_line(below[0], result, top, "Close-up of the best fits")


def _colours(result: Loglik) -> dict[int, str]:
    shades = matplotlib.colormaps["turbo"](np.linspace(0.05, 0.95, len(result.degrees)))
    return dict(zip(result.fitted.degrees, map(to_hex, shades), strict=True))


def _draw_line(axes: Axes, result: Loglik, shown: Sequence[DegreeFit], title: str) -> None:
    degrees, values = [row.degree for row in shown], [row.log_likelihood for row in shown]
    x, y = np.array([[result.best_degree], [result.best.log_likelihood]])
    degree_axis(axes, result.fitted.degrees)
    span(axes.yaxis, values, 0.25)
    axes.set(title=title, ylabel="log-likelihood")
    axes.grid(axis="y", alpha=0.3)
    axes.plot(degrees, values, color=GREY, linewidth=1.2)
    axes.scatter(degrees, values, 45, list(map(_colours(result).__getitem__, degrees)), zorder=3)
    axes.plot(x, y, "o", mfc="none", mec=RED, ms=13, mew=1.5)
    name_points(axes, x, y, lambda _: f"best fit: {fixed(y[0], 2)}".replace("-", "−"), RED)
