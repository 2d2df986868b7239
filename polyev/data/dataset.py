"""The points to be fitted, checked once whatever they came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Flags, Floats, Integers
from polyev.base.errors import DataError, Notice, numbered, plural
from polyev.base.limits import MAX_MAGNITUDE, MAX_ROWS
from polyev.base.records import Record
from polyev.data.dates import DateAxis
from polyev.data.lines import LineNumbers

# Past this share of rows, dropping those that lack an error bar would fit another dataset.
MOST_WITHOUT_BARS = 0.1
STDIN = "-"


class RowChoice(Record, frozen=True, eq=True):
    """The rows that the user asked for.

    Attributes
    ----------
    where
        Pairs of a column and a value. A row must hold one of the values given for each column.
    x_ranges, x_range
        The least and greatest x of each range, and of them all: numbers, or the text of dates.
    exclude
        The lines to leave out.
    """

    where: tuple[tuple[str, str], ...] = ()
    x_ranges: tuple[tuple[float | str, float | str], ...] = ()
    exclude: tuple[int, ...] = ()
    x_range: tuple[float | str, float | str] | None = None


class InputRows(Record, frozen=True):
    """Every row of a series, used or not, with the text of each of the file's columns."""

    x: Floats
    y: Floats
    lines: Integers
    excluded: Flags
    columns: Mapping[str, Sequence[str]]


class Source(Record, frozen=True):
    """Where the points came from, and what their owner calls them.

    Attributes
    ----------
    x, y, sigma, x_sigma
        The names of the columns.
    unit
        What a place in the source is called: line, row, record or element. Places count from 1.
    dropped_lines
        The places of rows that were dropped for a missing value.
    checksums
        The SHA-256 of each file read, by path, if it was asked for.
    sheet
        The name of the sheet, in a workbook.
    series
        The label of one of several series: the group, the name of y, or both.
    labels, group
        Each column that splits the rows into groups with its value here, and those values joined.
    dates
        How x stands for dates, if it does.
    missing
        The values that the user said mean "missing".
    unused
        The names of the columns that play no part.
    could_group_by
        An unused column that seems to split the rows into groups.
    input_rows
        Every row of the file, if that was asked for.
    """

    path: str | None = None
    x: str = "x"
    y: str = "y"
    sigma: str = "sigma"
    x_sigma: str = "x_sigma"
    unit: str = "element"
    line_numbers: LineNumbers = LineNumbers()
    dropped_lines: tuple[int, ...] = ()
    checksums: Mapping[str, str] = {}
    notices: tuple[Notice, ...] = ()
    sheet: str | None = None
    series: str | None = None
    group: str | None = None
    labels: Mapping[str, str] = {}
    dates: DateAxis | None = None
    choice: RowChoice = RowChoice()
    missing: tuple[str, ...] = ()
    unused: tuple[str, ...] = ()
    could_group_by: str | None = None
    input_rows: InputRows | None = None

    @property
    def by(self) -> str | None:
        """The columns that split the rows into groups, joined with commas."""
        return ", ".join(self.labels) or None

    @property
    def file_name(self) -> str:
        """What messages and headings call the input."""
        return display_name(self.path or "data")

    def lines(self, rows: ArrayLike) -> Integers:
        """The place in the source of each row index."""
        return self.line_numbers.at(rows)

    def place(self, row: int) -> str:
        """One row's place in words, such as ``line 14``."""
        return f"{self.unit} {self.lines(row)}"

    def places(self, rows: Integers) -> str:
        """Several rows' places in words, such as ``lines 3 and 9``."""
        return numbered(self.unit, self.lines(rows).tolist())


@dataclass(frozen=True, eq=False)
class Dataset:
    """Finite points, with any error bars and coefficients. Make one with `load` or `dataset`.

    Attributes
    ----------
    x, y : (n_points,)
    sigma : None, a float, or (n_points,)
        The standard deviation of y, if the source gave one.
    coefficients
        Supplied coefficients by degree, each from the constant up.
    x_sigma : None or (n_points,)
        The standard deviation of x, if the source gave one. Zero marks an exact x.
    without_error_bars
        The same points with no error bars, if rows were dropped only for lacking theirs.
    read_error
        Why this one of several series could not be read. It then has no points, and fitting it
        raises this error.
    source
        Where the points came from, with the names of their columns and the line of each.

    Examples
    --------
    >>> data = polyev.dataset([1, 2, 3], [2.1, float("nan"), 6.2], sigma=0.1)
    >>> data.n_points, data.sigma, data.source.dropped_lines
    (2, 0.1, (2,))
    """

    x: Floats
    y: Floats
    sigma: Floats | float | None = None
    coefficients: Mapping[int, Floats] = field(default_factory=dict)
    source: Source = field(default_factory=Source)
    x_sigma: Floats | None = None
    without_error_bars: Dataset | None = field(default=None, repr=False)
    read_error: DataError | None = None

    @property
    def n_points(self) -> int:
        return len(self.x)


def display_name(path: str) -> str:
    """What messages call a file."""
    return "standard input" if path == STDIN else path


def check_row_count(rows: int, what: str) -> None:
    """Refuse more rows than the stated limit."""
    if rows > MAX_ROWS:
        raise DataError(
            f"{what} is past the limit of {MAX_ROWS:,} rows. Average or thin the data first."
        )


def as_vector(values: ArrayLike, name: str) -> Floats:
    """Real numbers in one row or column, as float64. Masked entries become NaN."""
    array = np.asanyarray(values)
    if array.dtype.kind in "Mm":
        raise DataError(f"{name} holds dates or times. Convert them to numbers, such as years.")
    if array.dtype.kind == "c":
        raise DataError(f"{name} is complex. Use its real part or its magnitude.")
    if sum(length > 1 for length in array.shape) > 1:
        raise DataError(
            f"{name} is a {' x '.join(map(str, array.shape))} matrix, and polyev fits one x "
            "against one y. Save the row or column that you want as a vector."
        )
    check_row_count(array.size, name)
    try:
        vector = array.astype(np.float64, copy=False)
    except TypeError, ValueError, OverflowError:
        raise DataError(f"{name} holds something other than numbers. Correct it.") from None
    if type(vector) is not np.ndarray:
        vector = np.asarray(np.ma.filled(vector, np.nan))
    if array.dtype.kind in "iu" and array.size and np.abs(vector).max() > 2.0**53:
        check_integers_survive(len(np.unique(array)), vector, name)
    return vector.ravel()


def check_integers_survive(n_distinct: int, vector: Floats, name: str) -> None:
    """Refuse integers of which there are fewer distinct ones as floats than there were before."""
    if len(np.unique(vector)) < n_distinct:
        raise DataError(
            f"{name} holds integers too long to tell apart as floats. Subtract a common offset."
        )


def make_dataset(
    x: ArrayLike,
    y: ArrayLike,
    sigma: ArrayLike | None,
    source: Source,
    x_sigma: ArrayLike | None = None,
) -> Dataset:
    """Check the points, and drop and name the rows in which a value is NaN."""
    x, y = as_vector(x, source.x), as_vector(y, source.y)
    data = Dataset(x, y, source=source)
    if sigma is not None:
        data = replace(data, sigma=_y_errors(as_vector(sigma, source.sigma), source))
    if x_sigma is not None:
        errors = as_vector(x_sigma, source.x_sigma)
        data = replace(data, x_sigma=errors.repeat(data.n_points) if len(errors) == 1 else errors)
    _check_lengths(data)
    if not all(np.isfinite(column).all() for _, column in _columns(data)):
        data = _drop_missing(data)
    _check_ranges(data)
    if data.without_error_bars is not None:
        _check_ranges(data.without_error_bars)
    return data


def rows_to_fit(data: Dataset, sigma_given: bool) -> Dataset:
    """The dataset to fit, once it is known whether the user's sigma replaces the error bars."""
    if data.read_error is not None:
        raise data.read_error
    whole = data.without_error_bars
    if whole is None:
        return data
    if sigma_given:
        return whole
    lacking = whole.n_points - data.n_points
    if lacking > MOST_WITHOUT_BARS * whole.n_points:
        raise DataError(
            f"{data.source.sigma} is missing in {lacking:,} of {plural(whole.n_points, 'row')}. "
            "Fill it in, or give --y-error none to fit every row without error bars."
        )
    return data


def _y_errors(errors: Floats, source: Source) -> Floats | float:
    if len(errors) != 1:
        return errors
    if not 1 / MAX_MAGNITUDE <= errors[0] <= MAX_MAGNITUDE:
        raise DataError(
            f"{source.sigma} is {errors[0]:g} but must be positive and finite. "
            "Correct it, or give --sigma."
        )
    return float(errors[0])


def _columns(data: Dataset) -> list[tuple[str, Floats]]:
    """The name and values of everything that has a value for each point."""
    source = data.source
    names = (source.x, source.y, source.sigma, source.x_sigma)
    pairs = zip(names, (data.x, data.y, data.sigma, data.x_sigma), strict=True)
    return [(name, values) for name, values in pairs if isinstance(values, np.ndarray)]


def _check_lengths(data: Dataset) -> None:
    for name, column in _columns(data):
        if len(column) != data.n_points:
            raise DataError(
                f"{data.source.x} has {plural(data.n_points, 'value')} but {name} has "
                f"{len(column):,}. Give one of each for every point."
            )
    if not data.n_points:
        raise DataError("there are no points. Give rows of x and y.")


def _drop_missing(data: Dataset) -> Dataset:
    source = data.source
    for name, column in _columns(data):
        if (infinite := np.isinf(column)).any():
            raise DataError(
                f"{name} is infinite. Correct or remove that row.",
                source.place(int(infinite.argmax())),
            )
    missing = np.isnan(data.x) | np.isnan(data.y)
    if missing.all():
        name = source.x if np.isnan(data.x).all() else source.y
        raise DataError(
            f"{name} has no values, so every row is missing one. "
            "Fill in the column, or choose others with --x and --y."
        )
    if data.x_sigma is not None:
        lacking = np.isnan(data.x_sigma) & ~missing
        if lacking.sum() > MOST_WITHOUT_BARS * (~missing).sum():
            raise DataError(
                f"{source.x_sigma} is missing in {plural(int(lacking.sum()), 'row')}. "
                "Fill it in, with 0 for an exact x, or give --x-error none."
            )
        missing |= lacking
    if isinstance(data.sigma, np.ndarray) and (np.isnan(data.sigma) & ~missing).any():
        whole = _without_rows(replace(data, sigma=None), missing)
        with_bars = _without_rows(data, missing | np.isnan(data.sigma))
        return replace(with_bars, without_error_bars=whole)
    return _without_rows(data, missing)


def _without_rows(data: Dataset, missing: Flags) -> Dataset:
    if not missing.any():
        return data
    source, kept = data.source, np.flatnonzero(~missing)
    lines = tuple(source.lines(np.flatnonzero(missing)).tolist())
    notice = Notice("rows_dropped", {"lines": lines, "unit": source.unit})
    source = source.replacing(
        line_numbers=source.line_numbers.subset(kept),
        dropped_lines=lines,
        notices=(*source.notices, notice),
    )
    sigma = data.sigma[kept] if isinstance(data.sigma, np.ndarray) else data.sigma
    x_sigma = None if data.x_sigma is None else data.x_sigma[kept]
    return Dataset(data.x[kept], data.y[kept], sigma, {}, source, x_sigma)


def _check_ranges(data: Dataset) -> None:
    source = data.source
    if not data.n_points:  # no row has its error bar, which `rows_to_fit` deals with
        return
    if isinstance(data.sigma, np.ndarray) and data.sigma.min() < 1 / MAX_MAGNITUDE:
        raise DataError(
            f"{source.sigma} is {data.sigma.min():g} but must be positive (at least "
            f"{1 / MAX_MAGNITUDE:g}). Correct or remove that row, or give --y-error none.",
            source.place(int(data.sigma.argmin())),
        )
    if data.x_sigma is not None and data.x_sigma.min() < 0:
        raise DataError(
            f"{source.x_sigma} is {data.x_sigma.min():g} but must not be negative. "
            "Correct or remove that row, or give --x-error none.",
            source.place(int(data.x_sigma.argmin())),
        )
    for name, column in _columns(data):
        size = max(column.max(), -column.min())
        if size > MAX_MAGNITUDE or 0 < size < 1 / MAX_MAGNITUDE:
            raise DataError(
                f"{name} reaches {size:g}, outside the supported {1 / MAX_MAGNITUDE:g} to "
                f"{MAX_MAGNITUDE:g}. Correct that row, or change the units.",
                source.place(int(np.abs(column).argmax())),
            )
