"""The residuals of a curve against x."""

import numpy as np

from polyev.base.arrays import Integers
from polyev.fitted import Fit
from polyev.results.residuals import residual_of_each
from polyev.views.figures.drawing.layout import Panel, Place
from polyev.views.figures.drawing.points import draw_points, mark_points
from polyev.views.figures.drawing.rulers import Ruler
from polyev.views.figures.drawing.style import BLUE, RED

# The band about zero is this many standard deviations of the noise each way.
SDS = 2
# A stray keeps its true place within this many lengths of the range of the sound residuals.
NEAR = 1.5


def draw_residuals(place: Place, fit: Fit, x: Ruler, strays: Integers) -> None:
    """In the units of y if every sound reading has the same spread, and else over each spread."""
    residuals, spread = residual_of_each(fit, as_fitted=True), fit.noise_sd
    sd, y = float(spread[0]), Ruler("residual")
    if spread.min() > 0 and (fit.y_scale.log or spread.max() > 1.001 * spread.min()):
        residuals, sd, y = residuals / spread, 1.0, Ruler("residual / sd")
    sound = np.delete(residuals, strays)
    y = y.spanning([sound.min(), sound.max(), -SDS * sd, SDS * sd])
    y = y.reaching(y.near(residuals[strays], NEAR), 2 * NEAR)
    # Further strays stand at the edge, where they must be well clear of the band.
    y = y.reaching(residuals[strays], 0.4).padded(0.1, 0.1)
    panel = Panel(place, x, y, f"Residuals, and ± {SDS} sd of the noise")
    panel.axes.axhspan(-SDS * sd, SDS * sd, color=BLUE, alpha=0.12, linewidth=0)
    panel.axes.axhline(0, color=BLUE, linewidth=1.2)
    draw_points(panel, fit.data.x, residuals)
    mark_points(panel, fit.data.x[strays], residuals[strays], "o", RED, "looks wrong")
