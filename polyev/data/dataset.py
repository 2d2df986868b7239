"""The points to be fitted, checked once whatever they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError, Notice, listing, plural
from polyev.base.limits import MAX_MAGNITUDE, MAX_ROWS


@dataclass(frozen=True, eq=False)
class Source:
    """Where the points came from, and what their owner calls them.

    Attributes
    ----------
    unit
        What a place in the source is called: line, record or element. Places count from 1.
    skipped
        The places, ascending, that hold no point: headers, comments and dropped rows.
    dropped_lines
        The places of rows that were dropped for a missing value.
    checksums
        The SHA-256 of each file read, by path, if it was asked for.
    """

    path: str | None = None
    x: str = "x"
    y: str = "y"
    sigma: str = "sigma"
    x_sigma: str = "x_sigma"
    unit: str = "element"
    skipped: Integers = field(default_factory=lambda: np.empty(0, np.int64), repr=False)
    dropped_lines: tuple[int, ...] = ()
    checksums: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()

    def lines(self, rows: ArrayLike) -> Integers:
        """The place in the source of each row index."""
        places = np.asarray(rows, np.int64) + 1
        kept_before = self.skipped - np.arange(len(self.skipped))
        return places + np.searchsorted(kept_before, places, side="right")

    def place(self, row: int) -> str:
        """One row's place in words, such as ``line 14``."""
        return f"{self.unit} {self.lines(row)}"

    def places(self, rows: Integers) -> str:
        """Several rows' places in words, such as ``lines 3 and 9``."""
        unit = self.unit if len(rows) == 1 else f"{self.unit}s"
        return f"{unit} {listing(self.lines(rows).tolist())}"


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
    """

    x: Floats
    y: Floats
    sigma: Floats | float | None = None
    coefficients: Mapping[int, Floats] = field(default_factory=dict)
    source: Source = field(default_factory=Source)
    x_sigma: Floats | None = None
    without_error_bars: "Dataset | None" = field(default=None, repr=False)

    @property
    def n_points(self) -> int:
        return len(self.x)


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
    except (TypeError, ValueError, OverflowError):
        raise DataError(f"{name} holds something other than numbers. Correct it.") from None
    if type(vector) is not np.ndarray:
        vector = np.asarray(np.ma.filled(vector, np.nan))
    if array.dtype.kind in "iu" and array.size and np.abs(vector).max() > 2.0**53:
        _check_integers_survive(array, vector, name)
    return vector.ravel()


def _check_integers_survive(array: ArrayLike, vector: Floats, name: str) -> None:
    if len(np.unique(vector)) < len(np.unique(array)):
        raise DataError(
            f"{name} holds integers too long to tell apart as floats. Subtract a common offset."
        )


def make_dataset(x: ArrayLike, y: ArrayLike, sigma: ArrayLike | None, source: Source) -> Dataset:
    """Check the points, and drop and name the rows in which a value is NaN."""
    columns = [as_vector(x, source.x), as_vector(y, source.y)]
    names = [source.x, source.y, source.sigma]
    common = None
    if sigma is not None:
        errors = as_vector(sigma, source.sigma)
        if len(errors) == 1:
            common = float(errors[0])
            if not 1 / MAX_MAGNITUDE <= common <= MAX_MAGNITUDE:
                raise DataError(
                    f"{source.sigma} is {common:g} but must be positive and finite. "
                    "Correct it, or give --sigma."
                )
        else:
            columns.append(errors)
    for name, column in zip(names[1:], columns[1:], strict=False):
        if len(column) != len(columns[0]):
            raise DataError(
                f"{source.x} has {plural(len(columns[0]), 'value')} but {name} has "
                f"{len(column):,}. Give one of each for every point."
            )
    if not all(np.isfinite(column).all() for column in columns):
        columns, source = _drop_missing(columns, names, source)
    if not len(columns[0]):
        raise DataError("there are no points. Give rows of x and y.")
    _check_ranges(columns, names, source)
    return Dataset(columns[0], columns[1], columns[2] if columns[2:] else common, {}, source)


def _drop_missing(
    columns: list[Floats], names: list[str], source: Source
) -> tuple[list[Floats], Source]:
    missing = np.zeros(len(columns[0]), bool)
    for name, column in zip(names, columns, strict=False):
        if (infinite := np.isinf(column)).any():
            raise DataError(
                f"{name} is infinite. Correct or remove that row.",
                source.place(int(infinite.argmax())),
            )
        missing |= np.isnan(column)
        if missing.all():
            remedy = "give --sigma" if name == source.sigma else "choose with --x and --y"
            raise DataError(
                f"every row has a missing value, so none is left once {name} is read. "
                f"Fill in the column, or {remedy}."
            )
    rows = np.flatnonzero(missing)
    dropped = source.lines(rows)
    lines = tuple(dropped.tolist())
    notice = Notice(
        "rows_dropped",
        message=f"Dropped {plural(len(lines), 'row')} with a missing value: {source.places(rows)}.",
    )
    return [column[~missing] for column in columns], replace(
        source,
        skipped=np.union1d(source.skipped, dropped),
        dropped_lines=lines,
        notices=(*source.notices, notice),
    )


def _check_ranges(columns: list[Floats], names: list[str], source: Source) -> None:
    for errors in columns[2:]:
        row = int(errors.argmin())
        if errors[row] < 1 / MAX_MAGNITUDE:
            raise DataError(
                f"{source.sigma} is {errors[row]:g} but must be positive (at least "
                f"{1 / MAX_MAGNITUDE:g}). Correct or remove that row.",
                source.place(row),
            )
    for name, column in zip(names, columns, strict=False):
        size = max(column.max(), -column.min())
        if size > MAX_MAGNITUDE or 0 < size < 1 / MAX_MAGNITUDE:
            raise DataError(
                f"{name} reaches {size:g}, outside the supported {1 / MAX_MAGNITUDE:g} to "
                f"{MAX_MAGNITUDE:g}. Correct that row, or change the units.",
                source.place(int(np.abs(column).argmax())),
            )
