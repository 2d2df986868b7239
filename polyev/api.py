"""The Python API, with every rule that the commands share with a notebook."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, TypedDict, TypeVar, Unpack

from numpy.typing import ArrayLike

from polyev.base.errors import DataError, OptionError, PolyevError
from polyev.base.limits import CURVES, LEVEL, MAX_DEGREE
from polyev.checks.sensitivity import alternatives
from polyev.data.coefficients import with_coefficients
from polyev.data.dataset import Dataset, Source, as_vector, make_dataset
from polyev.fitted import Fit, Prediction, fit_data
from polyev.inference.options import Options, check_count, finite_values
from polyev.readers.load import load
from polyev.readers.opening import display_name
from polyev.results.base import Result
from polyev.results.evidence import Evidence, weigh_degrees
from polyev.results.loglik import Loglik, score_degrees
from polyev.results.predictive import Predictive, predict
from polyev.results.query import Query
from polyev.results.report import Report
from polyev.views.json_output import to_dict
from polyev.views.report.folder import write_report
from polyev.views.warnings import worded

if TYPE_CHECKING:
    from matplotlib.figure import Figure

R = TypeVar("R", bound=Result)


class ModelOptions(TypedDict, total=False):
    """The options of every function here. `fit` describes them."""

    prior: str | None
    noise: str | None
    sigma: float | None
    relative_errors: bool
    half_width: float | None
    alpha: float | None
    scale: float | None
    max_degree: int | None
    origin: bool
    log_x: bool
    log_y: bool
    seed: int


def dataset(
    x: ArrayLike,
    y: ArrayLike,
    sigma: ArrayLike | None = None,
    *,
    coefficients: Iterable[ArrayLike] | None = None,
    descending: bool | None = None,
    names: tuple[str, str] = ("x", "y"),
) -> Dataset:
    """Check arrays, and copy them into a dataset. Rows with a NaN are dropped, with a warning.

    Parameters
    ----------
    x, y : (n_points,)
    sigma : float or (n_points,), optional
        The standard deviation of y.
    coefficients : optional
        One vector per degree, from the constant up.
    descending : bool, optional
        Whether they start at the highest power instead. None refuses those that seem to.
    names
        What to call x and y in figures and reports.

    Returns
    -------
    Dataset

    Raises
    ------
    DataError
        If the arrays differ in length, or hold anything but finite numbers and NaN.

    Examples
    --------
    >>> polyev.dataset([1, 2, 3, 4], [2.1, 3.9, float("nan"), 7.8]).n_points
    3
    """
    source = Source(x=names[0], y=names[1])
    errors = None if sigma is None else as_vector(sigma, "sigma").copy()
    data = make_dataset(
        as_vector(x, names[0]).copy(), as_vector(y, names[1]).copy(), errors, source
    )
    if coefficients is None:
        return data
    vectors = [as_vector(vector, "coefficients").copy() for vector in coefficients]
    return with_coefficients(data, [vectors], descending)


def fit(data: Dataset, /, *, degree: int | None = None, **model: Unpack[ModelOptions]) -> Fit:
    """Weigh the degrees once, so that the fit can be asked many questions.

    Parameters
    ----------
    data : Dataset
        From `load` or `dataset`.
    degree : int, optional
        Use this degree alone, in place of an average over degrees.
    prior : {"cauchy", "jzs", "gaussian", "box"}, optional
        By default, the one that the other options imply, else ``box`` if there are coefficients,
        else ``cauchy``.
    noise : str, optional
        The kinds of noise, as for ``--noise``.
    sigma : float, optional
        The standard deviation of y. It replaces any error bars.
    relative_errors : bool
        Trust only the ratios of the error bars.
    scale, alpha, half_width : float, optional
        The width of the ``cauchy`` or ``jzs``, the ``gaussian`` and the ``box`` prior.
    max_degree : int, optional
        The highest degree to try. By default the range ends two past the best, at 6 or more.
    seed : int
        Seeds every random draw.

    Returns
    -------
    Fit
        `loglik`, `evidence`, `predictive` and `report` take it in place of a dataset.

    Raises
    ------
    DataError, OptionError
        If the data cannot answer the question, or an option is out of range.

    References
    ----------
    Rouder, Speckman, Sun, Morey and Iverson (2009). Bayesian t tests for accepting and rejecting
    the null hypothesis. Psychonomic Bulletin & Review 16, 225–237.

    Examples
    --------
    >>> fit = polyev.fit(polyev.load("data/calibration.csv"))
    >>> fit.best_degree, fit.predict(25).mean.round(3).tolist()
    (2, [0.731])
    """
    with _fitting(data, model, degree) as fitted:
        _ = fitted.best  # refuses now, and not at the first question
        return fitted


def loglik(data: Dataset | Fit, /, **model: Unpack[ModelOptions]) -> Loglik:
    """Score the supplied coefficients, or else the least-squares fit, of each degree.

    Parameters
    ----------
    data : Dataset or Fit
    **model
        As for `fit`.

    Returns
    -------
    Loglik

    Examples
    --------
    >>> polyev.loglik(polyev.load("data/INPUT.mat")).best_degree
    6
    """
    with _fitting(data, model) as fitted:
        return _worded(score_degrees(fitted))


def evidence(
    data: Dataset | Fit, /, *, n_draws: int | None = None, **model: Unpack[ModelOptions]
) -> Evidence:
    """Give the evidence and the probability of each degree, and the best curve.

    Parameters
    ----------
    data : Dataset or Fit
    n_draws : int, optional
        Also estimate each evidence as the mean likelihood of this many draws from the prior.
    **model
        As for `fit`.

    Returns
    -------
    Evidence

    Examples
    --------
    >>> result = polyev.evidence(polyev.load("data/INPUT.mat"), n_draws=500)
    >>> result.best_degree, round(result.degrees[2].log_evidence, 4)
    (2, -27.3858)
    """
    with _fitting(data, model, n_draws=n_draws) as fitted:
        return _worded(weigh_degrees(fitted))


def predictive(
    data: Dataset | Fit,
    /,
    *,
    degree: int | None = None,
    at: ArrayLike = (),
    grid: tuple[float, float, int] | None = None,
    invert: ArrayLike = (),
    level: float = LEVEL,
    draws: int = CURVES,
    **model: Unpack[ModelOptions],
) -> Predictive:
    """Predict new readings, with one degree or averaged over all.

    Parameters
    ----------
    data : Dataset or Fit
    degree : int, optional
        Use this degree alone.
    at, grid : optional
        Where to predict: these x, else (low, high, count), else a little past the data.
    invert : optional
        Readings of y to find the x of.
    level
        The probability that an interval holds.
    draws
        How many curves to draw from the posterior.
    **model
        As for `fit`.

    Returns
    -------
    Predictive

    Examples
    --------
    >>> result = polyev.predictive(polyev.load("data/calibration.csv"), at=25, invert=0.5)
    >>> result.points.upper.round(3).tolist(), round(result.inverse[0].solutions[0].x, 2)
    ([0.737], 16.52)
    """
    query = Query(finite_values(at, "--at"), grid, finite_values(invert, "--invert"), level, draws)
    with _fitting(data, model, degree) as fitted:
        return _worded(predict(fitted, query))


def report(
    data: Dataset | Fit, /, *, n_draws: int | None = None, **model: Unpack[ModelOptions]
) -> Report:
    """Run the whole analysis on one fit. `write_report` saves it.

    Parameters
    ----------
    data : Dataset or Fit
    n_draws : int, optional
        As for `evidence`.
    **model
        As for `fit`.

    Returns
    -------
    Report

    Examples
    --------
    >>> polyev.report(polyev.load("data/calibration.csv")).best_degree
    2
    """
    with _fitting(data, model, n_draws=n_draws) as fitted:
        weighed = evidence(fitted)
        parts = loglik(fitted), weighed, predictive(fitted)
        return Report(fitted, weighed.warnings, *parts, tuple(alternatives(fitted)))


def figure(result: Result) -> "Figure":
    """Draw the figure that a result's command saves.

    Parameters
    ----------
    result : Loglik, Evidence or Predictive

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> polyev.figure(polyev.evidence(polyev.load("data/INPUT.mat"))).savefig("evidence.pdf")
    """
    from polyev.views import figures

    return figures.figure(result)


@contextmanager
def _fitting(
    data: Dataset | Fit, model: ModelOptions, degree: int | None = None, n_draws: int | None = None
) -> Iterator[Fit]:
    """The fit of a dataset, or a fit that was made before. A refusal within names the file."""
    if not isinstance(data, Dataset | Fit):
        raise TypeError("pass a dataset, from polyev.load(path) or polyev.dataset(x, y).")
    if isinstance(data, Fit) and (model or degree is not None or n_draws is not None):
        raise OptionError("a fit's options are fixed. To change them, pass its dataset instead.")
    check_count("--degree", degree, 0, MAX_DEGREE)
    path = (data.data if isinstance(data, Fit) else data).source.path
    try:
        if isinstance(data, Dataset):
            data = fit_data(data, Options(**model, n_draws=n_draws), degree)
        yield data
    except DataError as error:
        error.path = error.path or (path and display_name(path))
        raise


def _worded(result: R) -> R:
    return replace(result, warnings=tuple(worded(w, result.fitted) for w in result.warnings))


__all__ = [
    "DataError",
    "Dataset",
    "Evidence",
    "Fit",
    "Loglik",
    "OptionError",
    "PolyevError",
    "Prediction",
    "Predictive",
    "Report",
    "dataset",
    "evidence",
    "figure",
    "fit",
    "load",
    "loglik",
    "predictive",
    "report",
    "to_dict",
    "write_report",
]
