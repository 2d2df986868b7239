"""The report's pictures. Each is one column wide, so that it can be read on a phone."""

from matplotlib.figure import Figure

from polyev.results.report import Report
from polyev.views.figures.curve import printed_curve
from polyev.views.figures.drawing.layout import ALONE, add_legend, columns
from polyev.views.figures.drawing.style import styled
from polyev.views.figures.evidence import draw_evidence
from polyev.views.figures.loglik import draw_loglik
from polyev.views.figures.predictive import predictive_figure
from polyev.views.figures.residuals import draw_whitened


def report_figures(report: Report) -> dict[str, Figure]:
    """Each figure, by the name of its file."""
    with styled():
        (curve,) = columns([ALONE], 2.8)
        printed_curve(curve, report.evidence)
        (loglik,) = columns([ALONE], 4.4)
        draw_loglik(loglik, report.loglik)
        (evidence,) = columns([ALONE], 4.6)
        draw_evidence(evidence, report.evidence, with_logs=True)
        (residuals,) = columns([ALONE], 2.4)
        draw_whitened(residuals, report.evidence)
        for place in (curve, evidence, residuals):
            add_legend(place.figure)
        return {
            "curve.png": curve.figure,
            "loglik.png": loglik.figure,
            "evidence.png": evidence.figure,
            "predictive.png": predictive_figure(report.predictive),
            "residuals.png": residuals.figure,
        }
