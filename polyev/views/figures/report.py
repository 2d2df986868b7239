"""The report's pictures. Each is one column wide, so that it can be read on a phone."""

from matplotlib.figure import Figure

from polyev.results.calibration import Calibration
from polyev.results.parts import added_shapes
from polyev.results.report import Report
from polyev.views.figures.calibration import calibration_figure
from polyev.views.figures.curve import draw_curve, stray_rows
from polyev.views.figures.drawing.layout import ALONE, places, with_legend
from polyev.views.figures.drawing.rulers import x_ruler
from polyev.views.figures.drawing.style import styled
from polyev.views.figures.evidence import draw_evidence
from polyev.views.figures.loglik import draw_loglik
from polyev.views.figures.parts import draw_parts
from polyev.views.figures.predictive import predictive_figure
from polyev.views.figures.residuals import draw_residuals


@styled()
def report_figures(report: Report | Calibration) -> dict[str, Figure]:
    """Each figure, by the name of its file."""
    fit, strays = report.shown, stray_rows(report)
    (residuals,) = places([ALONE], 3.2)
    draw_residuals(residuals, fit, x_ruler(fit), strays)
    figures = {"residuals.png": with_legend(residuals.figure)}
    if isinstance(report, Calibration):
        return figures | {"curve.png": calibration_figure(report)}
    parts = 2.2 * (len(added_shapes(fit)) + 1) if added_shapes(fit) else 0.0
    heights = 4.0 + parts, 5.4, 5.8 if report.model.absolute else 3.4
    curve, loglik, evidence = (places([ALONE], height)[0] for height in heights)
    if parts:
        curve, below = curve.split(parts / heights[0])
        draw_parts(below, fit)
    draw_curve(curve, fit, strays)
    draw_loglik(loglik, report.loglik)
    draw_evidence(evidence, report.evidence)
    return figures | {
        "curve.png": with_legend(curve.figure),
        "loglik.png": loglik.figure,
        "evidence.png": with_legend(evidence.figure),
        "predictive.png": predictive_figure(report.predictive),
    }
