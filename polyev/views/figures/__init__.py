"""Figures, drawn without pyplot. Importing this package imports matplotlib."""

import io
from typing import Any

from matplotlib.figure import Figure

from polyev.fitted import Fit
from polyev.results.base import Result
from polyev.results.calibration import Calibration
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.parts import added_shapes
from polyev.results.predictive import Predictive
from polyev.results.report import Report
from polyev.views.figures.calibration import calibration_figure
from polyev.views.figures.curve import draw_curve, draw_residuals, stray_rows
from polyev.views.figures.evidence import draw_evidence, evidence_figure, fit_figure
from polyev.views.figures.loglik import draw_loglik, loglik_figure
from polyev.views.figures.parts import draw_parts
from polyev.views.figures.predictive import predictive_figure
from polyev.views.figures.style import ALONE, columns, styled, with_legend

# No dates, so that a second run gives the same bytes.
_METADATA: dict[str, dict[str, str | None]] = {
    "png": {"Software": "polyev"},
    "svg": {"Creator": "polyev", "Date": None},
    "pdf": {"Creator": "polyev", "CreationDate": None},
}


def figure(result: Result | Fit) -> Figure:
    """The figure that the result's command saves, or a fit's curve over its residuals."""
    with styled():
        if isinstance(result, Fit):
            return fit_figure(result, result.stray_rows)
        if isinstance(result, Loglik):
            return loglik_figure(result)
        if isinstance(result, Evidence):
            return evidence_figure(result)
        if isinstance(result, Predictive):
            return predictive_figure(result)
        if isinstance(result, Calibration):
            return calibration_figure(result)
    raise TypeError("pass a fit or a result; of a report, its loglik, evidence or predictive.")


@styled()
def report_figures(report: Report | Calibration) -> dict[str, Figure]:
    """Each figure by the name of its file. Each is one column wide, to be read on a phone."""
    fit, strays = report.shown, stray_rows(report)
    (residuals,) = columns([ALONE], 3.2)
    draw_residuals(residuals.subplots(), fit, strays)
    if isinstance(report, Calibration):
        return {"curve.png": calibration_figure(report), "residuals.png": with_legend(residuals)}
    parts = 2.2 * (len(added_shapes(fit)) + 1) if added_shapes(fit) else 0.0
    heights = 4.0 + parts, 5.4, 5.8 if report.model.absolute else 3.4
    curve, loglik, evidence = (columns([ALONE], height)[0] for height in heights)
    if parts:
        curve, below = curve.subfigures(2, 1, squeeze=False, height_ratios=[4.0, parts])[:, 0]
        draw_parts(below, fit)
    draw_curve(curve.subplots(), fit, strays)
    draw_loglik(loglik, report.loglik)
    draw_evidence(evidence, report.evidence)
    places = {"curve": curve, "loglik": loglik, "evidence": evidence, "residuals": residuals}
    figures = {f"{name}.png": with_legend(place) for name, place in places.items()}
    return figures | {"predictive.png": predictive_figure(report.predictive)}


def render(drawn: Figure, kind: str) -> bytes:
    """The figure as png, svg or pdf."""
    buffer = io.BytesIO()
    quick: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
    with styled():
        drawn.savefig(buffer, format=kind, metadata=_METADATA[kind], **quick)
    return buffer.getvalue()
