"""Each command as a function of a fit, or of a dataset and the options of `polyev.fit`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import ArrayLike

from polyev.api.fitting import ModelOptions, dataset_of, fitting
from polyev.base.arrays import Floats
from polyev.base.errors import OptionError
from polyev.base.limits import CURVES, LEVEL, MAX_GRID
from polyev.data.ahead import steps_ahead
from polyev.data.dataset import Dataset, as_vector, rows_to_fit
from polyev.data.readings import Readings, XValues
from polyev.fitted import Fit, x_values
from polyev.inference.options import check_count, check_level, finite_values
from polyev.results.base import Result
from polyev.views.inputs import worded

if TYPE_CHECKING:
    from polyev.api import Calibration, Evidence, Loglik, Predictive, Report

Path = str | os.PathLike[str]


def loglik(data: Dataset | Fit, /, **model: Unpack[ModelOptions]) -> Loglik:
    """Score the supplied coefficients, or else the least-squares fit, of each degree.

    Examples
    --------
    >>> polyev.loglik(polyev.load("data/INPUT.mat")).best_degree
    6
    """
    from polyev.results.loglik import score_degrees

    with fitting(data, model) as fitted:
        return _worded(score_degrees(fitted, fitted.degrees, fitted.data.coefficients))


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
    n_draws : int, optional
        Also estimate each evidence as the mean likelihood of this many draws from the prior.
    degree : int, optional
        Give this degree's curve, in place of the best one.

    Examples
    --------
    >>> result = polyev.evidence(polyev.load("data/INPUT.mat"), n_draws=500)
    >>> result.best_degree, round(result.degrees[2].log_evidence, 4)
    (2, -27.3858)
    """
    from polyev.results.evidence import weigh_degrees

    with fitting(data, model, n_draws=n_draws) as fitted:
        return _worded(weigh_degrees(fitted.reaching(degree), fitted.with_degree(degree)))


def predictive(
    data: Dataset | Fit,
    /,
    *,
    degree: int | None = None,
    at: ArrayLike = (),
    at_file: Path | None = None,
    ahead: int | None = None,
    grid: tuple[float | str, float | str, int] | None = None,
    invert: ArrayLike = (),
    level: float = LEVEL,
    draws: int = CURVES,
    **model: Unpack[ModelOptions],
) -> Predictive:
    """Predict new readings, with one degree or averaged over all.

    Parameters
    ----------
    degree : int, optional
        Use this degree alone.
    at, at_file, grid : optional
        Where to predict: these x and those in this table, else on (low, high, count), else a
        little past the data. If x is dates, text and datetimes are dates.
    ahead : int, optional
        Predict this many steps past the data too, at their own spacing.
    invert : optional
        Readings of y to find the x of.
    level
        The probability that an interval holds.
    draws
        How many curves to draw from the posterior.

    Examples
    --------
    >>> result = polyev.predictive(polyev.load("data/calibration.csv"), at=25, invert=0.5)
    >>> result.points.upper.round(3).tolist(), round(result.inverse[0].solutions[0].x, 2)
    ([0.737], 16.52)
    """
    from polyev.results.predictive import Query, predict

    points = dataset_of(data)
    x, given = x_values(points, at), None
    check_count("--ahead", ahead, 1, MAX_GRID)
    if ahead is not None:
        if grid is not None:
            raise OptionError("--ahead and --grid each say where to predict. Drop one.")
        x = np.append(x, steps_ahead(rows_to_fit(points, sigma_given=True), ahead))
    if at_file is not None:
        from polyev.readers.questions import load_x_values

        given = load_x_values(at_file, points.source)
        others = {name: [""] * len(x) + texts for name, texts in given.other_columns.items()}
        given = XValues(np.append(x, given.x), others)
        x = given.x[~np.isnan(given.x)]
    if grid is not None:
        low, high = x_values(points, grid[:2], "--grid").tolist()
    span = None if grid is None else (low, high, grid[2])
    query = Query(x, span, finite_values(invert, "--invert"), level, draws, given)
    with fitting(data, model, degree) as fitted:
        return _worded(predict(fitted, query))


def calibrate(
    standards: Dataset | Fit,
    /,
    readings: Path | ArrayLike | None = None,
    *,
    sample: str | Sequence[object] | None = None,
    dilution: str | ArrayLike | None = None,
    expected: str | ArrayLike | None = None,
    degree: int | None = None,
    level: float = LEVEL,
    **model: Unpack[ModelOptions],
) -> Calibration:
    """Fit some standards, and find the x of each reading with its interval.

    Parameters
    ----------
    readings : path or (count,), optional
        A file with a column named like the standards' y, or the readings themselves.
    sample : str or (count,), optional
        The file's column of names, or the names themselves. Readings that share one are averaged.
    dilution, expected : str, float or (count,), optional
        The file's columns of dilution factors and of expected results, or those values themselves.
    degree : int, optional
        Use this degree alone.
    level
        The probability that an interval holds. The limits are one-sided at this level.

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
    from polyev.results import calibration

    check_level(level)
    unknowns = _readings(dataset_of(standards), readings, sample, dilution, expected)
    with fitting(standards, model, degree) as fitted:
        return _worded(calibration.calibrate(fitted, unknowns, level))


def _readings(
    standards: Dataset,
    readings: Path | ArrayLike | None,
    sample: str | Sequence[object] | None,
    dilution: str | ArrayLike | None,
    expected: str | ArrayLike | None,
) -> Readings | None:
    options = {"--sample": sample, "--dilution": dilution, "--expected": expected}
    if isinstance(readings, str | os.PathLike):
        from polyev.readers.questions import load_readings

        columns = (None if name is None else str(name) for name in options.values())
        return load_readings(readings, standards.source, *columns)
    for option, value in options.items():
        if isinstance(value, str) or (readings is None and value is not None):
            raise OptionError(f"{option} names a column of the readings. Give a file of them.")
    if readings is None:
        return None
    y = as_vector(readings, "readings").copy()
    names = None if sample is None else [str(name) for name in sample]
    if names is not None and len(names) != len(y):
        raise OptionError("with an array of readings, sample must hold one name for each.")
    factors = _for_each(y, dilution, "dilution", 1), _for_each(y, expected, "expected", np.nan)
    return Readings(y, names, np.arange(1, len(y) + 1), *factors)


def _for_each(readings: Floats, values: ArrayLike | None, name: str, blank: float) -> Floats:
    vector = as_vector(blank if values is None else values, name)
    if len(vector) not in (1, len(readings)):
        raise OptionError(f"{name} must be one number, or one for each reading.")
    return np.resize(np.where(np.isnan(vector), blank, vector), len(readings))


def report(
    data: Dataset | Fit,
    /,
    *,
    n_draws: int | None = None,
    degree: int | None = None,
    **model: Unpack[ModelOptions],
) -> Report:
    """Run the whole analysis on one fit, with the options of `evidence`. `write_report` saves it.

    Examples
    --------
    >>> polyev.report(polyev.load("data/calibration.csv")).best_degree
    2
    """
    from polyev.results.report import Report, alternatives

    with fitting(data, model, n_draws=n_draws) as whole:
        weighed = evidence(whole, degree=degree)
        fitted, shown = weighed.fitted, weighed.shown
        parts = loglik(fitted), weighed, predictive(shown), tuple(alternatives(fitted))
        return Report(fitted, weighed.warnings, *parts, asked=shown)


def _worded[R: Result](result: R) -> R:
    return replace(result, warnings=tuple(map(worded, result.warnings)))
