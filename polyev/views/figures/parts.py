"""The trend, each cycle and the steps apart, each among the data less all the other parts."""

from dataclasses import replace

import numpy as np

from polyev.base.arrays import Floats
from polyev.data.dataset import Source
from polyev.data.dates import DAY, MICROSECONDS
from polyev.fitted import Fit
from polyev.results.parts import added_shapes, part, whole
from polyev.shapes.base import Shape
from polyev.shapes.cycle import Cycle
from polyev.terms.findings import rounded
from polyev.views.figures.curve import PER_TURN, grid_over
from polyev.views.figures.drawing.layout import Panel, Place
from polyev.views.figures.drawing.points import draw_points
from polyev.views.figures.drawing.rulers import Ruler, x_ruler
from polyev.views.figures.drawing.style import BLUE

# A cycle with more turns is folded onto its last one.
UNFOLDED_TURNS = 25
MOST_POINTS = 30_000


def draw_parts(place: Place, fit: Fit) -> None:
    """Those of the most probable curve, in logs if y was fitted in them."""
    curve, shapes, ruler = fit.predictor.best, added_shapes(fit), x_ruler(fit)
    rows = np.delete(np.arange(fit.data.n_points), fit.stray_rows)
    rows = np.random.default_rng(0).permutation(rows)[:MOST_POINTS]
    x, back = fit.points.x[rows], fit.x_scale.back
    residuals = fit.points.y[rows] - whole(curve, x)

    def values(shape: Shape | None, x: Floats) -> Floats:
        if shape is None:
            return whole(curve, x) - sum(part(curve, each, x) for each in shapes)
        return part(curve, shape, x)

    for cell, shape in zip(place.stacked(len(shapes) + 1), [None, *shapes], strict=True):
        at, across, title = x, ruler, "Trend"
        grid = fit.x_scale.forward(grid_over(ruler, fit.x_range, PER_TURN * UNFOLDED_TURNS), "x")
        if isinstance(shape, Cycle):
            title = f"Cycle of {_length(shape.period, fit.data.source)}"
            if np.ptp(grid) > UNFOLDED_TURNS * shape.period:
                grid = grid[-1] - shape.period * np.linspace(1, 0, 4 * PER_TURN)
                at = grid[0] + (x - grid[0]) % shape.period
                across = replace(ruler, log=fit.x_scale.log).spanning(back(grid))
                title += ", folded onto its last turn"
        elif shape is not None:
            grid, title = np.union1d(grid, shape.landmarks(curve.axis)), f"{shape.name}s".title()
        points, line = values(shape, x) + residuals, values(shape, grid)
        y = Ruler(fit.y_scale.label(fit.data.source.y)).spanning(np.append(points, line)).padded()
        panel = Panel(cell, across, y, title)
        draw_points(panel, back(at), points)
        panel.axes.plot(back(grid), line, color=BLUE, linewidth=1.8, zorder=9)


def _length(period: float, source: Source) -> str:
    if source.dates is None:
        return f"period {rounded(period, 4)}"
    days = rounded(period * MICROSECONDS[source.dates.unit] / DAY, 4)
    return {"1": "a day", "7": "a week", "365.2": "a year"}.get(days, f"{days} days")
