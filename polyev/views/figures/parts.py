"""The trend, each cycle and the steps apart, each among the data less all the other parts."""

import numpy as np
from matplotlib.figure import SubFigure

from polyev.base.arrays import Floats
from polyev.data.dataset import Source
from polyev.data.dates import DAY, MICROSECONDS
from polyev.fitted import Fit
from polyev.results.parts import added_shapes, part, whole
from polyev.shapes.base import Shape
from polyev.shapes.cycle import Cycle
from polyev.terms.findings import rounded
from polyev.views.figures.axes import MARGIN, name, span, x_axis
from polyev.views.figures.curve import PER_TURN
from polyev.views.figures.points import draw_points
from polyev.views.figures.style import BLUE, rows

# A cycle with more turns is folded onto its last one.
UNFOLDED_TURNS = 25
MOST_POINTS = 30_000


def draw_parts(column: SubFigure, fit: Fit) -> None:
    """Those of the most probable curve, in logs if y was fitted in them."""
    curve, shapes = fit.predictor.best, added_shapes(fit)
    sound = np.delete(np.arange(fit.data.n_points), fit.stray_rows)
    sound = np.random.default_rng(0).permutation(sound)[:MOST_POINTS]
    x, back = fit.points.x[sound], fit.x_scale.back
    residuals = fit.points.y[sound] - whole(curve, x)

    def values(shape: Shape | None, x: Floats) -> Floats:
        if shape is None:
            return whole(curve, x) - sum(part(curve, each, x) for each in shapes)
        return part(curve, shape, x)

    for axes, shape in zip(rows(column, 1, *[1] * len(shapes)), [None, *shapes], strict=True):
        at, grid, title = x, curve.axis.evenly(PER_TURN * UNFOLDED_TURNS), "Trend"
        if isinstance(shape, Cycle):
            title = f"Cycle of {_length(shape.period, fit.data.source)}"
            if np.ptp(grid) > UNFOLDED_TURNS * shape.period:
                grid = grid[-1] - shape.period * np.linspace(1, 0, 4 * PER_TURN)
                at = grid[0] + (x - grid[0]) % shape.period
                title += ", folded onto its last turn"
        elif shape is not None:
            grid, title = np.union1d(grid, shape.landmarks(curve.axis)), f"{shape.name}s".title()
        points, line = values(shape, x) + residuals, values(shape, grid)
        x_axis(axes, fit, ends=np.clip(back(grid[[0, -1]]), *fit.x_range))
        span(axes.yaxis, np.append(points, line), MARGIN)
        name(axes.yaxis, fit.y_scale.label(fit.data.source.y))
        axes.set_title(title)
        draw_points(axes, back(at), points)
        axes.plot(back(grid), line, color=BLUE, linewidth=1.8, zorder=9)


def _length(period: float, source: Source) -> str:
    if source.dates is None:
        return f"period {rounded(period, 4)}"
    days = rounded(period * MICROSECONDS[source.dates.unit] / DAY, 4)
    return {"1": "a day", "7": "a week", "365.2": "a year"}.get(days, f"{days} days")
