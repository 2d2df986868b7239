"""Datasets from arrays, and from pandas' series and data frames, without importing pandas."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyev.base.arrays import Floats
from polyev.base.errors import DataError, OptionError
from polyev.data.dataset import Dataset, Source, as_vector, make_dataset
from polyev.readers.cells import cell_text
from polyev.readers.columns.dates import Dates, parse_dates
from polyev.readers.columns.roles import assign_roles, unused_columns
from polyev.readers.table import SAMPLE_ROWS, Column, Kind, Wanted, kind_of


def from_pair(
    x: Any,
    y: Any,
    sigma: Any = None,
    *,
    x_sigma: Any = None,
    names: tuple[str, str] | None = None,
    time_unit: str | None = None,
) -> Dataset:
    """Copy arrays, lists or series into a dataset. They are paired by position, and x may be dates.

    Without `names`, a series keeps its own. Rows with a missing value are dropped, and are named
    by their position from 1.
    """
    x_name, y_name = names or (_name(x, "x"), _name(y, "y"))
    source = Source(x=x_name, y=y_name, sigma=_name(sigma, "sigma"))
    source = source.replacing(x_sigma=_name(x_sigma, "x_sigma"))
    ys, dates = _numbers(y, y_name), _dates(x, x_name)
    if dates is not None:
        used = len(ys) != len(dates.microseconds) or ~np.isnan(ys)
        xs, source = dates.as_x(source, time_unit, used)
    elif time_unit is not None:
        raise OptionError(f"time_unit is for dates, and {x_name} is numbers.")
    else:
        xs = _numbers(x, x_name)
    errors = None if sigma is None else _numbers(sigma, source.sigma)
    x_errors = None if x_sigma is None else _numbers(x_sigma, source.x_sigma)
    return make_dataset(xs, ys, errors, source, x_errors)


def from_frame(
    frame: Any,
    x: Hashable = None,
    y: Hashable = None,
    *,
    y_error: Hashable = None,
    x_error: Hashable = None,
    time_unit: str | None = None,
) -> Dataset:
    """A series against its index, or the columns of a data frame or a dict, chosen as a file's are.

    A frame's index counts as its first column, unless it is unnamed and only numbers the rows.
    """
    if not hasattr(frame, "keys") and not hasattr(frame, "columns"):
        raise OptionError("give x and y, a data frame, or a series whose index is x.")
    if getattr(frame, "ndim", 2) == 1:
        if (x, y, y_error, x_error) != (None,) * 4:
            raise OptionError("a series has no columns to choose from. Its index is x.")
        return from_pair(frame.index, frame, time_unit=time_unit)
    items = frame.items() if hasattr(frame, "items") else ((k, frame[k]) for k in frame.columns)
    named = [(str(name), values) for name, values in items]
    x, y, y_error, x_error = (None if k is None else str(k) for k in (x, y, y_error, x_error))
    index = getattr(frame, "index", None)
    for level in reversed(range(getattr(index, "nlevels", 0))):
        values = frame.index.get_level_values(level)
        name = _name(values, "index")
        is_data = values.name is not None or values.dtype.kind != "i" or len(named) == 1
        if (is_data or x == name) and name not in dict(named):
            named.insert(0, (name, values))
    columns = [_column(name, values) for name, values in named]
    roles = assign_roles(columns, Wanted(x, () if y is None else (y,), y_error, x_error))
    [(y_column, bars)] = roles.ys.items()
    xs, ys = named[roles.x][1], named[y_column][1]
    if roles.clock is not None:
        xs = [f"{day} {clock}" for day, clock in zip(xs, named[roles.clock][1], strict=True)]
    sigma, x_sigma = (None if k is None else named[k][1] for k in (bars, roles.x_error))
    names = columns[roles.x].name, columns[y_column].name
    data = from_pair(xs, ys, sigma, x_sigma=x_sigma, names=names, time_unit=time_unit)
    unused = tuple(columns[k].name for k in unused_columns(columns, roles))
    return replace(data, source=data.source.replacing(unused=unused))


def _name(values: Any, default: str) -> str:
    name = getattr(values, "name", None)
    return default if name is None else str(name)


def _column(name: str, values: Any) -> Column:
    array = np.atleast_1d(_array(values))
    sample = _texts(array[:SAMPLE_ROWS])
    kind = Kind.NUMBER if array.dtype.kind in "fiu" else kind_of(sample)
    return Column(name, Kind.DATE if array.dtype.kind in "Mm" else kind, sample)


def _array(values: Any) -> NDArray[Any]:
    """The values in NumPy's types. A period stands for its start, and zoned times are in UTC."""
    dtype = getattr(values, "dtype", None)
    if str(dtype).startswith("period"):
        values = getattr(values, "dt", values).to_timestamp()
    elif getattr(dtype, "tz", None) is not None:
        values = getattr(values, "dt", values).tz_convert(None)
    try:
        array: NDArray[Any] = np.asanyarray(values)
    except ValueError:
        raise DataError("the values are lists of several lengths. Give one for each.") from None
    return array


def _texts(array: NDArray[Any]) -> list[str]:
    return ["" if text in ("NaT", "<NA>") else text for text in map(cell_text, array.flat)]


def _numbers(values: Any, name: str) -> Floats:
    array = _array(values)
    if array.dtype.kind == "O":
        absent = [text == "" for text in _texts(array)]
        array = np.where(np.reshape(absent, array.shape), np.nan, array)
    return as_vector(array, name).copy()


def _dates(values: Any, name: str) -> Dates | None:
    """The dates or the durations, or None if these are neither."""
    array = _array(values)
    if array.dtype.kind == "m":
        return Dates(as_vector(array / np.timedelta64(1, "us"), name), durations=True)
    if array.dtype.kind == "M":
        moments = as_vector(array.astype("datetime64[us]").astype(np.float64), name)
        zoned = getattr(getattr(values, "dtype", None), "tz", None) is not None
        return Dates(np.where(np.isnat(array).ravel(), np.nan, moments), zoned)
    if array.dtype.kind not in "OU" or _column(name, array).kind is not Kind.DATE:
        return None
    try:
        dates = parse_dates(_texts(array), name, None)
    except DataError:
        cause = f"the dates in {name} can be read in more than one way. Convert them to datetimes."
        raise DataError(cause) from None
    for row in np.flatnonzero(np.isinf(dates.microseconds)):
        cause = f"{name} is {str(array.flat[row])!r}, which is no date. Correct it."
        raise DataError(cause, f"element {row + 1}")
    return dates
