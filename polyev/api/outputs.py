"""A fit or a result as code, as a figure or as plain data."""

import json
from typing import TYPE_CHECKING, Any

from polyev.api.commands import evidence
from polyev.fitted import Fit
from polyev.results.base import Result
from polyev.views.json_output import json_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def export(fit: Fit, language: str) -> str:
    """Write a fit's best curve as code.

    Parameters
    ----------
    fit : Fit
    language : {"c", "python", "excel"}

    Returns
    -------
    str
        A function named ``curve``, or a formula that reads cell A1. It is Horner's form in a
        centred and scaled x, so that it holds in single precision.

    Examples
    --------
    >>> code = polyev.export(polyev.fit(polyev.load("data/calibration.csv")), "python")
    >>> code.splitlines()[0]
    'def curve(x):'
    """
    from polyev.views.export import curve_as_code

    return curve_as_code(fit, language)


def figure(result: Result | Fit) -> "Figure":  # noqa: UP037
    """Draw the figure that a result's command saves.

    Parameters
    ----------
    result : Loglik, Evidence, Predictive, Calibration or Fit
        A fit gives its data and its curve, over the residuals.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> polyev.figure(polyev.evidence(polyev.load("data/INPUT.mat"))).savefig("evidence.pdf")
    """
    from polyev.views import figures

    return figures.figure(result)


def to_dict(result: Result | Fit) -> dict[str, Any]:
    """Give the object that ``--json`` prints for a result.

    Parameters
    ----------
    result : Loglik, Evidence, Predictive, Calibration, Report or Fit
        A fit gives what `evidence` does.

    Returns
    -------
    dict
        Of lists, dicts, text and unrounded numbers, with None for a number that does not exist.

    Examples
    --------
    >>> polyev.to_dict(polyev.evidence(polyev.load("data/calibration.csv")))["best_degree"]
    2
    """
    return dict(json.loads(json_line(evidence(result) if isinstance(result, Fit) else result)))
