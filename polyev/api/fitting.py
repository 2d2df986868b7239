"""From arrays to a dataset, and from a dataset to a fit."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from polyev.api import notebook
from polyev.api.notebook import recast
from polyev.base.errors import DataError, OptionError
from polyev.data.coefficients import with_coefficients
from polyev.data.dataset import Dataset, as_vector, display_name
from polyev.fitted import Fit, fit_data
from polyev.inference.options import Options


class ModelOptions(TypedDict, total=False):
    """The options of every function that fits. `fit` describes them."""

    prior: str | None
    noise: str | None
    shape: str | None
    period: float | str | Sequence[float | str] | None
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
    names: tuple[str, str] | None = None,
) -> Dataset:
    """Check arrays, and copy them into a dataset. Rows with a NaN are dropped, with a warning.

    Parameters
    ----------
    x, y : (n_points,)
        x may be dates.
    sigma : float or (n_points,), optional
        The standard deviation of y.
    x_sigma : float or (n_points,), optional
        The standard deviation of x.
    coefficients : optional
        One vector per degree, from the constant up.
    descending : bool, optional
        Whether they start at the highest power instead. None refuses those that seem to.
    names
        What to call x and y in figures and reports. By default a series keeps its own name.

    Examples
    --------
    >>> polyev.dataset([1, 2, 3, 4], [2.1, 3.9, float("nan"), 7.8]).n_points
    3
    """
    from polyev.readers.frames import from_pair

    data = from_pair(x, y, sigma, x_sigma=x_sigma, names=names)
    if coefficients is None:
        if descending is not None:
            raise OptionError("descending says how coefficients run, and there are none. Drop it.")
        return data
    vectors = [as_vector(vector, "coefficients").copy() for vector in coefficients]
    return with_coefficients(data, [vectors], descending)


def fit(
    data: Any = None,
    /,
    y: Any = None,
    *,
    x: Any = None,
    y_error: Any = None,
    x_error: Any = None,
    time_unit: str | None = None,
    degree: int | None = None,
    **model: Unpack[ModelOptions],
) -> notebook.Fit:
    """Weigh the noise and the degrees once, so that the fit can be asked many questions.

    Parameters
    ----------
    data : Dataset, data frame, series or (n_points,)
        A dataset from `load` or `dataset`; a table; a series, whose index is x; or x itself.
    y, x, y_error, x_error : optional
        The names of a table's columns, which are otherwise chosen as a file's are. Without a table,
        the values themselves. Errors are standard deviations.
    time_unit : {"years", "days", "hours", "seconds"}, optional
        The unit of x when it is dates.
    degree : int, optional
        Use this degree alone, in place of an average over degrees.
    prior : {"cauchy", "jzs", "gaussian", "box"}, optional
        By default, the one that the other options imply, else ``box`` if there are coefficients,
        else ``cauchy``.
    noise : str, optional
        ``auto`` weighs every kind, and is the default under ``cauchy``. Otherwise
        the kinds to assume, with commas between them: ``plain``, ``growing``, ``serial``,
        ``replicates``, ``strays`` or ``scatter``; or the fixed weights ``1/x`` or ``1/x2``.
    shape : str, optional
        ``auto`` weighs every shape, and is the default when the noise is. Otherwise
        ``polynomial``, or the shapes to assume: ``log_x``, ``smooth``, ``cycle`` or ``step``.
    period : float or str, or several, optional
        A cycle's period in units of x, or ``day``, ``week`` or ``year``.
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

    References
    ----------
    Rouder, Speckman, Sun, Morey and Iverson (2009). Bayesian t tests for accepting and rejecting
    the null hypothesis. Psychonomic Bulletin & Review 16, 225–237.

    Examples
    --------
    >>> fit = polyev.fit(polyev.load("data/calibration.csv"))
    >>> fit.best_degree, fit.predict(25).mean.round(3).tolist()
    (2, [0.731])
    >>> line = polyev.fit([0, 1, 2, 3, 4, 5], [1.1, 2.9, 5.2, 6.8, 9.1, 11.0])
    >>> line.coefficients.round(1).tolist()
    [1.0, 2.0]
    """
    from polyev.readers.frames import from_frame, from_pair

    if np.ndim(model.get("sigma")):  # type: ignore[arg-type]
        raise OptionError("sigma is one number. Give an error bar for each point as y_error.")
    if isinstance(data, Dataset):
        if any(value is not None for value in (x, y, y_error, x_error, time_unit)):
            raise OptionError("a dataset's columns are settled. Choose them in polyev.load.")
    elif isinstance(data, str | os.PathLike | Fit):
        raise OptionError("fit takes points. Pass polyev.load(path), or a fit's data.")
    elif hasattr(data, "columns") or isinstance(data, Mapping) or y is None:
        data = from_frame(data, x, y, y_error=y_error, x_error=x_error, time_unit=time_unit)
    elif (data is None) == (x is None):
        raise OptionError("give x once: fit(x, y), or fit(frame, x=NAME, y=NAME).")
    else:
        x = x if data is None else data
        data = from_pair(x, y, y_error, x_sigma=x_error, time_unit=time_unit)
    with fitting(data, model, degree) as fitted:
        _ = fitted.best_degree  # refuses now, and not at the first question
        return recast(fitted, notebook.Fit)


@contextmanager
def fitting(
    data: Dataset | Fit, model: ModelOptions, degree: int | None = None, n_draws: int | None = None
) -> Iterator[Fit]:
    """The fit of a dataset, or a fit that was made before. A refusal within names the file."""
    path = dataset_of(data).source.path
    if isinstance(data, Fit) and (model or n_draws is not None):
        raise OptionError("a fit's options are fixed. To change them, pass its dataset instead.")
    try:
        if isinstance(data, Dataset):
            yield fit_data(data, Options(**model, n_draws=n_draws), degree)
        else:
            yield recast(data, Fit).with_degree(degree)
    except DataError as error:
        error.path = error.path or (path and display_name(path))
        raise


def dataset_of(data: Dataset | Fit) -> Dataset:
    """The points of a dataset or of a fit."""
    if not isinstance(data, Dataset | Fit):
        raise TypeError("pass a dataset, from polyev.load(path), or a fit, from polyev.fit(x, y).")
    return data.data if isinstance(data, Fit) else data
