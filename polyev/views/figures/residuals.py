"""The residuals of a curve against x: as they are, or whitened as the report's checks see them."""

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.fitted import Fit
from polyev.noise.base import Stage
from polyev.results.evidence import Evidence
from polyev.views.figures.curve import stray_rows
from polyev.views.figures.drawing.layout import Panel, Place
from polyev.views.figures.drawing.points import NAMED, draw_points, mark_points, name_points
from polyev.views.figures.drawing.rulers import Ruler, x_ruler
from polyev.views.figures.drawing.style import BLUE, PINK, RED

# The band about zero is this many standard deviations of the noise each way.
SDS = 2
# A stray keeps its true place within this many lengths of the range of the sound residuals.
NEAR = 1.5


def draw_residuals(place: Place, fit: Fit, x: Ruler, strays: Integers) -> None:
    """In the units of y if every sound reading has the same spread, and else over each spread."""
    regression, posterior = fit.best.regression, fit.best.posterior
    residuals = regression.y - posterior.basis.evaluate(posterior.rounded[0], regression.x)
    covariance = regression.setting.without(Stage.ROWS).covariance(regression.x)
    spread = posterior.sigma * np.sqrt(np.ravel(covariance.variance))
    sd, name = float(spread[0]), "residual"
    if spread.min() > 0 and (fit.y_scale.log or spread.max() > 1.001 * spread.min()):
        residuals, sd, name = residuals / spread, 1.0, "residual / sd"
    title = f"Residuals, and ± {SDS} sd of the noise"
    _draw(place, fit, x, Ruler(name), title, _by_dataset_row(fit, residuals), sd, strays)


def draw_whitened(place: Place, result: Evidence) -> None:
    """The residuals that were checked, with the points that the checks single out."""
    fit, check, strays = result.shown, result.check, stray_rows(result)
    regression, data = fit.best.regression, fit.data
    sd = regression.factorisation.sigma or check.scatter
    residuals = _by_dataset_row(fit, check.residuals)
    if sd and not check.exact:
        residuals, sd, ruler = residuals / sd, 1.0, Ruler("whitened residual / sd")
        title = f"Whitened residuals of degree {check.degree}, and ± {SDS} sd"
    else:
        sd, ruler, title = 0.0, Ruler("residual"), f"Residuals of degree {check.degree}"
    wrong = np.union1d(strays, regression.dataset_rows(check.outliers))
    panel = _draw(place, fit, x_ruler(fit), ruler, title, residuals, sd, wrong)
    dominating = np.setdiff1d(regression.dataset_rows(check.dominating), wrong)
    mark_points(panel, data.x[dominating], residuals[dominating], "s", PINK, "dominates the fit")
    for rows, colour in ((wrong, RED), (dominating, PINK)):
        places = [data.source.place(row) for row in rows[:NAMED]]
        name_points(panel, data.x[rows], residuals[rows], places.__getitem__, colour)


def _by_dataset_row(fit: Fit, values: Floats) -> Floats:
    """Values for the regression's rows, which may have been sorted, in the dataset's sequence."""
    ordered = np.empty(len(values))
    ordered[fit.best.regression.dataset_rows(np.arange(len(values)))] = values
    return ordered


def _draw(
    place: Place,
    fit: Fit,
    x: Ruler,
    y: Ruler,
    title: str,
    residuals: Floats,
    sd: float,
    strays: Integers,
) -> Panel:
    sound = np.delete(residuals, strays)
    y = y.spanning([sound.min(), sound.max(), -SDS * sd, SDS * sd])
    y = y.reaching(y.near(residuals[strays], NEAR), 2 * NEAR)
    # Further strays stand at the edge, where they must be well clear of the band.
    y = y.reaching(residuals[strays], 0.4).padded(0.1, 0.1)
    panel = Panel(place, x, y, title)
    panel.axes.axhspan(-SDS * sd, SDS * sd, color=BLUE, alpha=0.12, linewidth=0)
    panel.axes.axhline(0, color=BLUE, linewidth=1.2)
    draw_points(panel, fit.data.x, residuals)
    mark_points(panel, fit.data.x[strays], residuals[strays], "o", RED, "looks wrong")
    return panel
