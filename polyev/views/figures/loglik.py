"""The line plot of log-likelihood against degree, and each degree's curve beside it."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from polyev.results.loglik import DegreeFit, Loglik
from polyev.views.figures.curve import draw_data, grid_over, stray_rows
from polyev.views.figures.drawing.layout import BESIDE, Panel, Place, places, with_legend
from polyev.views.figures.drawing.rulers import Ruler, degree_ruler, x_ruler, y_ruler
from polyev.views.figures.drawing.style import BLUE, GREEN, GREY, ORANGE, PALE_BLUE, PINK, RED
from polyev.views.formats import fixed

# A close-up is added when the worst fits squeeze the rest into this share of the axis.
SQUEEZED = 0.1
# A colour for each degree, while they last.
COLOURS = ("#999999", ORANGE, BLUE, GREEN, PINK, PALE_BLUE, "#5D3A9B")
# With more degrees than this, the coloured dots of the line plot are the only key to the curves.
IN_LEGEND = 14


def loglik_figure(result: Loglik) -> Figure:
    """The log-likelihoods on the left, and the curves that they score on the right."""
    left, right = places([BESIDE, BESIDE], 5.8)
    draw_loglik(left, result)
    _draw_curves(right, result)
    return with_legend(left.figure)


def draw_loglik(place: Place, result: Loglik) -> None:
    """The whole trend, and a close-up of its top where that would otherwise look flat."""
    highest = result.best.log_likelihood
    depth = highest - min(row.log_likelihood for row in result.degrees)
    top = [row for row in result.degrees if highest - row.log_likelihood <= SQUEEZED * depth]
    title = f"Degree {result.best_degree} has the highest likelihood"
    if len(top) <= 2 or len({row.log_likelihood for row in top}) == 1:
        _draw_line(place, result, result.degrees, title)
        return
    upper, lower = place.split(0.45)
    _draw_line(upper, result, result.degrees, title)
    _draw_line(lower, result, top, "Close-up of the best fits")


def _colours(result: Loglik) -> dict[int, str]:
    degrees = result.fitted.degrees
    if len(degrees) <= len(COLOURS):
        return dict(zip(degrees, COLOURS, strict=False))
    shades = matplotlib.colormaps["viridis"](np.linspace(0.9, 0, len(degrees)))
    return dict(zip(degrees, map(to_hex, shades), strict=True))


def _draw_line(place: Place, result: Loglik, rows: Sequence[DegreeFit], title: str) -> None:
    degrees, values = [row.degree for row in rows], [row.log_likelihood for row in rows]
    best, colours = result.best, _colours(result)
    x = degree_ruler(result.fitted.degrees)
    y = Ruler("log-likelihood").spanning(values).padded(0.1, 0.3)
    axes = Panel(place, x, y, title).axes
    axes.plot(degrees, values, color=GREY, linewidth=1.2)
    axes.scatter(degrees, values, 45, [colours[degree] for degree in degrees], zorder=3)
    axes.plot(best.degree, best.log_likelihood, "o", mfc="none", mec=RED, ms=13, mew=1.5)
    on_the_left = x.share(best.degree) < 0.5
    axes.annotate(
        f"best fit: {fixed(best.log_likelihood, 2)}".replace("-", "−"),
        (best.degree, best.log_likelihood),
        (-6 if on_the_left else 6, 11),
        textcoords="offset points",
        ha="left" if on_the_left else "right",
        color=RED,
    )
    axes.grid(axis="y", alpha=0.3)


def _draw_curves(place: Place, result: Loglik) -> None:
    fit, strays, ruler = result.fitted, stray_rows(result), x_ruler(result.fitted)
    x = grid_over(ruler, fit.x_range)
    with np.errstate(over="ignore", invalid="ignore"):
        curves = {degree: result.curve(degree, x) for degree in fit.degrees}
    y = y_ruler(fit, ruler, strays).padded()
    kind = "supplied" if result.supplied else "least-squares"
    subject = "trend" if fit.weights.leading.setting.shape else "curve"
    panel = Panel(place, ruler, y, f"The {kind} {subject} of each degree")
    for degree, colour in _colours(result).items():
        legend = f"degree {degree}" if len(curves) <= IN_LEGEND else ""
        curve = y.clipped(curves[degree])
        panel.axes.plot(x, curve, color=colour, linewidth=1.4, label=legend)
    draw_data(panel, fit, strays)
