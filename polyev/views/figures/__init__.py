"""Figures, drawn without pyplot. Importing this package imports matplotlib."""

import io
from typing import Any

from matplotlib.figure import Figure

from polyev.fitted import Fit
from polyev.results.base import Result
from polyev.results.calibration import Calibration
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.predictive import Predictive
from polyev.views.figures.calibration import calibration_figure
from polyev.views.figures.drawing.style import styled
from polyev.views.figures.evidence import evidence_figure, fit_figure
from polyev.views.figures.loglik import loglik_figure
from polyev.views.figures.predictive import predictive_figure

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
            return fit_figure(result)
        if isinstance(result, Loglik):
            return loglik_figure(result)
        if isinstance(result, Evidence):
            return evidence_figure(result)
        if isinstance(result, Predictive):
            return predictive_figure(result)
        if isinstance(result, Calibration):
            return calibration_figure(result)
    raise TypeError("pass a fit or a result; of a report, its loglik, evidence or predictive.")


def render(drawn: Figure, kind: str) -> bytes:
    """The figure as png, svg or pdf."""
    buffer = io.BytesIO()
    quick: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
    with styled():
        drawn.savefig(buffer, format=kind, metadata=_METADATA[kind], **quick)
    return buffer.getvalue()
