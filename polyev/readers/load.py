"""Reads datasets from a text, workbook, JSON or MAT file, whatever the file is called."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from polyev.base.errors import DataError, OptionError, listing
from polyev.data.coefficients import Interpretations, with_coefficients
from polyev.data.dataset import STDIN, Dataset, RowChoice, Source
from polyev.readers.columns.roles import assign_roles
from polyev.readers.columns.x_column import mark_dates
from polyev.readers.formats import open_table
from polyev.readers.opening import opened
from polyev.readers.series import read_series
from polyev.readers.table import NONE, Table, Wanted, describe

Path = str | os.PathLike[str]
Name = str | int
Ends = Sequence[str | float | date]


def load_series(
    path: Path,
    *,
    x: Name | None = None,
    y: Name | Sequence[Name] | None = None,
    y_error: Name | None = None,
    x_error: Name | None = None,
    sheet: Name | None = None,
    missing: str | float | Sequence[str | float] | None = None,
    date_format: str | None = None,
    time_unit: str | None = None,
    by: Name | Sequence[Name] | None = None,
    where: Mapping[str, object] | str | Sequence[str] | None = None,
    x_range: Ends | Sequence[Ends] | None = None,
    exclude: int | Sequence[int] | None = None,
    coefficients: Path | None = None,
    descending: bool | None = None,
    errors: bool = True,
    checksums: bool = False,
    keep_rows: bool = False,
) -> list[Dataset]:
    """Read one dataset for each y and each group from a text, workbook, JSON or MAT file.

    Parameters
    ----------
    path : str or path-like
        The file, or ``-`` for standard input.
    x : str or int, optional
        The column of x, by name or by number from 1. By default names decide, then position.
    y : str, int or a sequence of them, optional
        The column of y, or several.
    y_error, x_error : str or int, optional
        The columns of standard deviations, or ``"none"``. By default they are found by name.
    sheet : str or int, optional
        The sheet of a workbook. By default it is the only one that holds a table.
    missing : str, float or a sequence of them, optional
        More values that mean "missing". ``"none"`` keeps codes such as -999 as numbers.
    date_format : str, optional
        How x's dates are written, in `strptime` codes. ``"none"`` keeps 202403 as a number.
    time_unit : {"years", "days", "hours", "seconds"}, optional
        The unit of x when it is dates. By default it is years if they span over two, else days.
    by : str, int or a sequence of them, optional
        A column whose labels split the rows into groups. Several split them by the combination.
    where : mapping, str or sequence of str, optional
        The rows to keep, as ``{"analyte": "Pb"}`` or ``"analyte=Pb"``. Several values for one
        column are alternatives.
    x_range : pair of numbers or dates, or a sequence of pairs, optional
        The least and greatest x to keep, in any of the ranges. A year, month or day is kept whole.
    exclude : int or sequence of int, optional
        The lines to leave out, numbered as the file's own are.
    coefficients : str or path-like, optional
        A file with one coefficient vector per degree, to use instead of any in `path`.
    descending : bool, optional
        Whether coefficients start at the highest power. None refuses those that seem to.
    errors : bool, default True
        Whether to read y's error bars.
    checksums : bool, default False
        Whether to record the SHA-256 of each file, as a report does.
    keep_rows : bool, default False
        Whether to keep every row and column of the file, so that they can be written out again.

    Returns
    -------
    list of Dataset
        For each y in turn, its groups as they first appear. `source.series` labels each. A series
        that cannot be read has no points: its `read_error` says why, and fitting it raises that.

    Examples
    --------
    >>> [data.n_points for data in polyev.load_series("data/INPUT.csv", exclude=[2, 3])]
    [6]
    """
    path = os.fspath(path)
    other = None if coefficients is None else os.fspath(coefficients)
    if path == other == STDIN:
        raise OptionError("standard input can hold the points or the coefficients, not both.")
    choice = _row_choice(where, x_range, exclude)
    if len(set(_texts(y))) < len(_texts(y)):
        raise OptionError("--y names the same column twice. Drop one.")
    y_error = y_error if errors else NONE
    columns = tuple(column for column, _ in choice.where)
    wanted = Wanted(_text(x), _texts(y), _text(y_error), _text(x_error), _texts(by), columns)
    sums: dict[str, str] = {}
    with (
        opened(path, sums if checksums else None) as stream,
        open_table(stream, wanted, _text(sheet)) as table,
    ):
        mark_dates(table, date_format)
        roles = assign_roles(table.columns, wanted, table.ordered)
        source = Source(path, checksums=sums, choice=choice, missing=_texts(missing))
        series = read_series(table, roles, source, date_format, time_unit, keep_rows)
        datasets = [data for groups in series.values() for data in groups]
        if (error := datasets[0].read_error) and all(data.read_error for data in datasets):
            raise error
        if other is None and table.format in ("JSON", "MAT"):
            from polyev.readers.coefficients.stored import beside

            own = {y: beside(table, y, roles.used) for y in series}
            datasets = [with_coefficients(d, own[y], descending) for y in series for d in series[y]]
    if other is not None:
        with opened(other, sums if checksums else None) as stream, open_table(stream, None) as file:
            vectors = _coefficients(file, bool(descending))
            datasets = [with_coefficients(data, vectors, descending) for data in datasets]
    if descending is not None and not any(data.coefficients for data in datasets):
        raise OptionError(
            f"--{'descending' if descending else 'ascending'} says how supplied coefficients "
            "run, and there are none. Drop it, or give --coefficients."
        )
    return datasets


def _with_parameters_of[**Parameters](
    _: Callable[Parameters, object],
) -> Callable[[Callable[..., Dataset]], Callable[Parameters, Dataset]]:
    """Lets a type checker see the keywords that are passed on."""
    return lambda function: function


@_with_parameters_of(load_series)
def load(path: Path, **options: Any) -> Dataset:
    """Read one dataset from a text, workbook, JSON or MAT file, with the options of `load_series`.

    Examples
    --------
    >>> data = polyev.load("data/INPUT.mat")
    >>> data.n_points, data.source.x, data.source.y
    (8, 'x', 'y')
    >>> polyev.load("data/INPUT.csv", x_range=(2, 5)).x.tolist()
    [2.0, 3.0, 4.0, 5.0]
    """
    datasets = load_series(path, **options)
    if len(datasets) > 1:
        labels = listing([data.source.series for data in datasets])
        raise OptionError(
            f"these options give {len(datasets):,} series: {labels}. Call load_series for all of "
            "them, or choose one with where and a single y."
        )
    return datasets[0]


def _coefficients(table: Table, descending: bool) -> Interpretations:
    """The ways to read a file that is given for its coefficients alone."""
    from polyev.readers.coefficients.stored import among
    from polyev.readers.coefficients.table import read_coefficient_table
    from polyev.readers.grid.rows import Grid

    if isinstance(table, Grid):
        return read_coefficient_table(table.records(), table.separator, descending)
    if found := among(table.columns):
        return found
    raise DataError(f"there is no b or coefficients among {describe(table.columns)}. Rename it.")


def _text(value: object) -> str | None:
    return None if value is None else str(value)


def _several(values: object) -> tuple[object, ...]:
    """No value, one or several, as a tuple."""
    if isinstance(values, Iterable) and not isinstance(values, str):
        return tuple(values)
    return () if values is None else (values,)


def _texts(values: object) -> tuple[str, ...]:
    return tuple(map(str, _several(values)))


def _row_choice(where: object, x_range: object, exclude: object) -> RowChoice:
    if isinstance(where, Mapping):
        pairs = [(str(name), value) for name, values in where.items() for value in _texts(values)]
    else:
        pairs = []
        for text in _texts(where):
            name, equals, value = text.partition("=")
            if not (name and equals):
                raise OptionError(f"--where takes COLUMN=VALUE, as in site=north, not {text!r}.")
            pairs.append((name.strip(), value))
    ranges, lines = list(map(_texts, _several(x_range))), _texts(exclude)
    if ranges and all(len(ends) == 1 for ends in ranges):
        ranges = [_texts(x_range)]
    if any(len(ends) != 2 for ends in ranges):
        raise OptionError("--x-range takes two values: the least x and the greatest.")
    if not all(line.isdecimal() and len(line) < 12 for line in lines):
        raise OptionError(f"--exclude takes line numbers, not {listing(lines)}.")
    spans = tuple((low, high) for low, high in ranges)
    return RowChoice(tuple(pairs), spans, tuple(sorted(set(map(int, lines)))))
