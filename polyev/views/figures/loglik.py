"""The line plot of log-likelihood against degree."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyev.results.loglik import DegreeFit, Loglik
from polyev.views.figures.style import BLUE, RED, canvas, degree_axis
from polyev.views.formats import fixed

# A close-up is added when the worst fits squeeze the rest into this share of the axis.
SQUEEZED = 0.1


def loglik_figure(result: Loglik) -> Figure:
    """The whole trend, and a close-up of its top where that would otherwise look flat."""
    best = result.best
    depth = best.log_likelihood - min(row.log_likelihood for row in result.degrees)
    top = [r for r in result.degrees if best.log_likelihood - r.log_likelihood <= SQUEEZED * depth]
    close_up = len(top) > 2 and len({row.log_likelihood for row in top}) > 1
    drawn = canvas(6.2 if close_up else 4.2)
    panels = drawn.subplots(1 + close_up, squeeze=False)[:, 0]
    for axes, rows in zip(panels, (result.degrees, top), strict=False):
        _line(axes, rows, best)
        degree_axis(axes, [row.degree for row in result.degrees])
    curves = "supplied curves" if result.supplied else "least-squares fits"
    panels[0].set_title(f"Log-likelihood of {curves}: degree {best.degree} fits best", pad=16)
    if close_up:
        panels[1].set_title("Close-up of the best fits", loc="center")
    return drawn


def _line(axes: Axes, rows: Sequence[DegreeFit], best: DegreeFit) -> None:
    axes.plot([r.degree for r in rows], [r.log_likelihood for r in rows], "o-", color=BLUE)
    point, left = (best.degree, best.log_likelihood), 2 * rows.index(best) < len(rows) - 1
    axes.plot(*point, "*", color=RED, markersize=17)
    axes.annotate(
        f"best fit: {fixed(best.log_likelihood, 2)}",
        point,
        (-8 if left else 8, 11),
        textcoords="offset points",
        ha="left" if left else "right",
        color=RED,
    )
    axes.set_ylabel("log-likelihood")
    axes.margins(y=0.2)
    axes.grid(axis="y", alpha=0.3)
