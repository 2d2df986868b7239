"""A fit or a result as code, as a figure, as plain data or as a report on disk."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyev.api.commands import evidence
from polyev.fitted import Fit
from polyev.results.base import Result
from polyev.views.json_output import json_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from polyev.api import Calibration, Report


def export(fit: Fit, language: str) -> str:
    """Write a fit's best curve in ``c`` or ``python``, as ``curve(x)``, or in ``excel``, of A1.

    It is Horner's form in a centred and scaled x, so that it holds in single precision.

    >>> polyev.export(polyev.fit(polyev.load("data/calibration.csv")), "python").splitlines()[0]
    'def curve(x):'
    """
    from polyev.views.export import curve_as_code

    return curve_as_code(fit, language)


def figure(result: Result | Fit) -> Figure:
    """Draw the figure that a result's command saves, or a fit's curve over its residuals.

    >>> polyev.figure(polyev.evidence(polyev.load("data/INPUT.mat"))).savefig("evidence.pdf")
    """
    from polyev.views import figures

    return figures.figure(result)


def to_dict(result: Result | Fit) -> dict[str, Any]:
    """Give the object that ``--json`` prints for a result, or for the `evidence` of a fit.

    >>> polyev.to_dict(polyev.evidence(polyev.load("data/calibration.csv")))["best_degree"]
    2
    """
    import json

    return dict(json.loads(json_line(evidence(result) if isinstance(result, Fit) else result)))


def write_report(
    report: Report | Calibration, folder: str | os.PathLike[str], command: str | None = None
) -> list[Path]:
    """Write report.html, report.md, results.json and the figures, and give their paths in turn.

    The folder is made if need be, and files in it that polyev did not write are never replaced.
    The report quotes any `command`.

    >>> polyev.write_report(polyev.report(polyev.load("data/calibration.csv")), "filed")[0].name
    'report.html'
    """
    from polyev.views.report.folder import fill_folder

    return fill_folder(Path(folder), report, command)
