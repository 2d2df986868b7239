"""The residuals of the best degree against x."""

from matplotlib.figure import Figure

from polyev.results.evidence import Evidence
from polyev.views.figures.points import draw_points
from polyev.views.figures.style import BLUE, RED, canvas, label, styled

NAMED = 8


def residual_figure(result: Evidence) -> Figure:
    """The residuals, with outlying and dominating points named by their place in the file."""
    check, data, noise = result.check, result.data, result.model.noise
    with styled():
        drawn = canvas(4.2, bottom=0.85)
        axes = drawn.add_subplot()
        draw_points([axes], data.x, check.residuals, noise.errors)
        axes.axhline(0, color=BLUE)
        if noise.errors is None and (sd := noise.sigma or check.scatter):
            name = "± the stated noise" if noise.sigma else "± residual sd"
            axes.axhspan(-sd, sd, color=BLUE, alpha=0.12, linewidth=0, label=name)
            drawn.legend(loc="lower left")
        middle = (data.x.min() + data.x.max()) / 2
        for row in list(dict.fromkeys([*check.outliers, *check.dominating]))[:NAMED]:
            point, side = (data.x[row], check.residuals[row]), 1 if data.x[row] < middle else -1
            axes.plot(*point, "o", color=RED, zorder=6)
            axes.annotate(
                data.source.place(row),
                point,
                (7 * side, 0),
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                va="center",
                color=RED,
                fontsize=9,
            )
        axes.margins(0.04, 0.08)
        axes.set_title(f"Residuals of the degree-{check.degree} least-squares fit", pad=16)
        axes.set_xlabel(label(data.source.x))
        axes.set_ylabel(f"residual in {label(data.source.y)}")
    return drawn
