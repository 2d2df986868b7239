"""The Python API, with every rule that the commands share with a notebook."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.errors import DataError, OptionError, PolyevError
from polyev.base.limits import CURVES, LEVEL
from polyev.checks.sensitivity import alternatives
from polyev.data.coefficients import with_coefficients
from polyev.data.dataset import Dataset, Source, as_vector, make_dataset
from polyev.data.readings import Readings
from polyev.fitted import Fit, Prediction, Slope, fit_data, x_values
from polyev.inference.options import Options, check_level, finite_values
from polyev.readers.load import load, load_series
from polyev.readers.opening import display_name
from polyev.results import calibration
from polyev.results.base import Result
from polyev.results.calibration import Calibration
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

Path = str | os.PathLike[str]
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
    x_sigma: ArrayLike | None = None,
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
    x_sigma : float or (n_points,), optional
        The standard deviation of x.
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
    xs, ys = as_vector(x, names[0]).copy(), as_vector(y, names[1]).copy()
    errors = None if sigma is None else as_vector(sigma, "sigma").copy()
    x_errors = None if x_sigma is None else as_vector(x_sigma, "x_sigma").copy()
    data = make_dataset(xs, ys, errors, source, x_errors)
    if coefficients is None:
        return data
    vectors = [as_vector(vector, "coefficients").copy() for vector in coefficients]
    return with_coefficients(data, [vectors], descending)


def fit(data: Dataset, /, *, degree: int | None = None, **model: Unpack[ModelOptions]) -> Fit:
    """Weigh the noise and the degrees once, so that the fit can be asked many questions.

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
        ``auto`` weighs every kind, and is the default under ``cauchy`` without `sigma`. Otherwise
        the kinds to assume, with commas between them: ``plain``, ``growing``, ``serial``,
        ``replicates``, ``strays`` or ``scatter``; or the fixed weights ``1/x`` or ``1/x2``.
    sigma : float, optional
        The standard deviation of y. It replaces any error bars.
    relative_errors : bool
        Trust only the ratios of the error bars.
    scale, alpha, half_width : float, optional
        The width of the ``cauchy`` or ``jzs``, the ``gaussian`` and the ``box`` prior.
    max_degree : int, optional
        The highest degree to try. By default the range ends two past the best, at 6 or more.
    origin : bool
        Fit through (0, 0).
    log_x, log_y : bool
        Fit in log₁₀. Questions and answers stay in the original units.
    seed : int
        Seeds every random draw.

    Returns
    -------
    Fit
        `loglik`, `evidence`, `predictive`, `calibrate` and `report` take it in
        place of a dataset.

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
    data: Dataset | Fit,
    /,
    *,
    n_draws: int | None = None,
    degree: int | None = None,
    **model: Unpack[ModelOptions],
) -> Evidence:
    """Give the evidence and the probability of each degree, and the best curve.

    Parameters
    ----------
    data : Dataset or Fit
    n_draws : int, optional
        Also estimate each evidence as the mean likelihood of this many draws from the prior.
    degree : int, optional
        Give this degree's curve, in place of the best one.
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
        return _worded(weigh_degrees(fitted, fitted.with_degree(degree)))


def predictive(
    data: Dataset | Fit,
    /,
    *,
    degree: int | None = None,
    at: ArrayLike = (),
    at_file: Path | None = None,
    grid: tuple[float | str, float | str, int] | None = None,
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
    at, at_file, grid : optional
        Where to predict: these x and those in this table, else on (low, high, count), else a
        little past the data. If x is dates, text and datetimes are dates.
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
    points = _dataset_of(data)
    x = x_values(points, at)
    if at_file is not None:
        from polyev.readers.questions import load_x_values

        x = np.append(x, load_x_values(at_file, points.source))
    if grid is not None:
        low, high = x_values(points, grid[:2], "--grid").tolist()
    span = None if grid is None else (low, high, grid[2])
    query = Query(x, span, finite_values(invert, "--invert"), level, draws)
    with _fitting(data, model, degree) as fitted:
        return _worded(predict(fitted, query))


def calibrate(
    standards: Dataset | Fit,
    /,
    readings: Path | ArrayLike | None = None,
    *,
    sample: str | Sequence[object] | None = None,
    degree: int | None = None,
    level: float = LEVEL,
    **model: Unpack[ModelOptions],
) -> Calibration:
    """Fit some standards, and find the x of each reading with its interval.

    Parameters
    ----------
    standards : Dataset or Fit
    readings : path or (count,), optional
        A file with a column named like the standards' y, or the readings themselves.
    sample : str or (count,), optional
        The file's column of names, or the names themselves. Readings that share one are averaged.
    degree : int, optional
        Use this degree alone.
    level
        The probability that an interval holds. The limits are one-sided at this level.
    **model
        As for `fit`.

    Returns
    -------
    Calibration

    References
    ----------
    DIN 32645:2008, Decision limit, detection limit and determination limit.

    Examples
    --------
    >>> standards = polyev.load("data/calibration.csv")
    >>> result = polyev.calibrate(standards, [0.5, 0.51, 0.9], sample=["a", "a", "b"])
    >>> result.unknowns.x.round(1).tolist(), round(result.limits.detection, 2)
    ([16.7, 31.5], 0.33)
    """
    check_level(level)
    unknowns = _readings(_dataset_of(standards), readings, sample)
    with _fitting(standards, model, degree) as fitted:
        return _worded(calibration.calibrate(fitted, unknowns, level))


def _readings(
    standards: Dataset, readings: Path | ArrayLike | None, sample: str | Sequence[object] | None
) -> Readings:
    if readings is None:
        if sample is not None:
            raise OptionError("--sample names a column of the readings. Give a file of them.")
        return calibration.NO_READINGS
    if isinstance(readings, str | os.PathLike):
        from polyev.readers.questions import load_readings

        return load_readings(readings, standards.source, None if sample is None else str(sample))
    y = as_vector(readings, "readings").copy()
    names = None if sample is None else [str(name) for name in sample]
    if isinstance(sample, str) or (names is not None and len(names) != len(y)):
        raise OptionError("with an array of readings, sample must hold one name for each.")
    return Readings(y, names, np.arange(1, len(y) + 1))


def report(
    data: Dataset | Fit,
    /,
    *,
    n_draws: int | None = None,
    degree: int | None = None,
    **model: Unpack[ModelOptions],
) -> Report:
    """Run the whole analysis on one fit. `write_report` saves it.

    Parameters
    ----------
    data : Dataset or Fit
    n_draws, degree : int, optional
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
        weighed = evidence(fitted, degree=degree)
        parts = loglik(fitted), weighed, predictive(weighed.shown)
        return Report(fitted, weighed.warnings, *parts, tuple(alternatives(fitted)))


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


def figure(result: Result) -> "Figure":
    """Draw the figure that a result's command saves.

    Parameters
    ----------
    result : Loglik, Evidence, Predictive or Calibration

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
    path = _dataset_of(data).source.path
    if isinstance(data, Fit) and (model or n_draws is not None):
        raise OptionError("a fit's options are fixed. To change them, pass its dataset instead.")
    try:
        if isinstance(data, Dataset):
            yield fit_data(data, Options(**model, n_draws=n_draws), degree)
        else:
            yield data.with_degree(degree)
    except DataError as error:
        error.path = error.path or (path and display_name(path))
        raise


def _dataset_of(data: Dataset | Fit) -> Dataset:
    if not isinstance(data, Dataset | Fit):
        raise TypeError("pass a dataset, from polyev.load(path) or polyev.dataset(x, y).")
    return data.data if isinstance(data, Fit) else data


def _worded(result: R) -> R:
    return replace(result, warnings=tuple(worded(w, result.fitted) for w in result.warnings))


__all__ = [
    "Calibration",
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
    "Slope",
    "calibrate",
    "dataset",
    "evidence",
    "export",
    "figure",
    "fit",
    "load",
    "load_series",
    "loglik",
    "predictive",
    "report",
    "to_dict",
    "write_report",
]
