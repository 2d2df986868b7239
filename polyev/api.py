"""The Python API. The commands call these same functions."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, Literal, ParamSpec, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.errors import DataError, OptionError, PolyevError
from polyev.base.limits import CURVES, LEVEL
from polyev.data.coefficients import with_coefficients
from polyev.data.dataset import Dataset, Source, as_vector, make_dataset
from polyev.inference.analysis import Analysis
from polyev.inference.options import Options
from polyev.prediction.predictive import Predictive, predict
from polyev.prediction.query import Query
from polyev.readers.load import load
from polyev.readers.opening import display_name
from polyev.results.evidence import Evidence, weigh_degrees
from polyev.results.loglik import Loglik, score_degrees
from polyev.results.report import Report, analyse
from polyev.views.json_output import to_dict
from polyev.views.report.folder import write_report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

P = ParamSpec("P")
R = TypeVar("R")


class ModelOptions(TypedDict, total=False):
    """The options of every function here. Each means what its command-line flag does."""

    prior: Literal["cauchy", "jzs", "gaussian", "box"] | None
    sigma: float | None
    relative_errors: bool
    half_width: float | None
    alpha: float | None
    scale: float | None
    max_degree: int | None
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
    sigma : float or (n_points,)
        The standard deviation of y.
    coefficients
        One vector per degree, from the constant up.
    descending
        Whether they start at the highest power instead. None refuses those that seem to.
    names
        What to call x and y in figures and reports.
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


def _naming_the_file(
    function: Callable[Concatenate[Dataset, P], R],
) -> Callable[Concatenate[Dataset, P], R]:
    @wraps(function)
    def named(data: Dataset, /, *args: P.args, **kwargs: P.kwargs) -> R:
        if not isinstance(data, Dataset):
            raise TypeError("pass a dataset, from polyev.load(path) or polyev.dataset(x, y).")
        try:
            return function(data, *args, **kwargs)
        except DataError as error:
            error.path = data.source.path and display_name(data.source.path)
            raise

    return named


@_naming_the_file
def loglik(data: Dataset, /, **options: Unpack[ModelOptions]) -> Loglik:
    """Score the supplied coefficients, or else the least-squares fit, of each degree."""
    return score_degrees(Analysis(data, Options(**options)))


@_naming_the_file
def evidence(
    data: Dataset, /, *, n_draws: int | None = None, **options: Unpack[ModelOptions]
) -> Evidence:
    """Weigh the degrees. `n_draws` adds the mean likelihood of that many draws from the prior."""
    return weigh_degrees(Analysis(data, Options(**options, n_draws=n_draws)))


@_naming_the_file
def predictive(
    data: Dataset,
    /,
    *,
    degree: int | None = None,
    at: ArrayLike = (),
    grid: tuple[float, float, int] | None = None,
    invert: ArrayLike = (),
    level: float = LEVEL,
    draws: int = CURVES,
    **options: Unpack[ModelOptions],
) -> Predictive:
    """Predict new readings, with one degree or averaged over all.

    Parameters
    ----------
    at, grid
        Where to predict: these x, else (low, high, count), else a little past the data.
    invert
        Readings of y to find the x of.
    level
        The probability that an interval holds.
    draws
        How many curves to draw from the posterior.
    """
    points, readings = (tuple(np.ravel(np.asarray(v, float)).tolist()) for v in (at, invert))
    query = Query(degree, points, grid, readings, level, draws)
    analysis = Analysis(data, Options(**options), degree)
    return predict(analysis, query, weigh_degrees(analysis) if degree is None else None)


@_naming_the_file
def report(
    data: Dataset, /, *, n_draws: int | None = None, **options: Unpack[ModelOptions]
) -> Report:
    """Run the whole analysis. `write_report` saves it."""
    return analyse(Analysis(data, Options(**options, n_draws=n_draws)))


def figure(result: Loglik | Evidence | Predictive) -> "Figure":
    """The matplotlib figure that the result's command saves."""
    from polyev.views import figures

    return figures.figure(result)


__all__ = [
    "DataError",
    "Dataset",
    "Evidence",
    "Loglik",
    "OptionError",
    "PolyevError",
    "Predictive",
    "Report",
    "dataset",
    "evidence",
    "figure",
    "load",
    "loglik",
    "predictive",
    "report",
    "to_dict",
    "write_report",
]
