"""Reads the files that put questions to a fit: values of x to predict at, and readings."""

import os

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError, OptionError
from polyev.data.dataset import Source
from polyev.data.dates import DateAxis
from polyev.data.readings import Readings
from polyev.readers.cells import is_censored, why_not_a_number
from polyev.readers.columns.labels import group_rows, tidy
from polyev.readers.columns.missing import find_nines
from polyev.readers.columns.names import bare, find, find_option
from polyev.readers.columns.roles import candidates, clock_beside, is_index
from polyev.readers.columns.x_column import NO_DATES, XColumn, mark_dates
from polyev.readers.formats import open_table
from polyev.readers.opening import opened
from polyev.readers.table import Cells, Column, Kind, Request, Table, Wanted, describe


def load_x_values(path: str | os.PathLike[str], standards: Source) -> Floats:
    """The x of each row of a file: its column named like the fit's x, else its only one."""
    with opened(os.fspath(path)) as stream, open_table(stream, _wanting(standards.x)) as table:
        axis = standards.dates
        mark_dates(table, None if axis else NO_DATES)
        kinds = (Kind.NUMBER, Kind.DATE, Kind.CLOCK) if axis else (Kind.NUMBER,)
        column = _find_column(table, standards.x, kinds, set(), "values of x")
        name = table.columns[column].name
        if axis is None:
            cells = table.read(Request([column], keep_every_row=True))
            x, faults = cells.numbers[column], cells.faults[column]
        else:
            cells, x, faults = _read_dates(table, column, axis)
        if not np.isfinite(x).all():
            row = int(np.isfinite(x).argmin())
            if row not in faults:
                cause = f"{name} is missing or infinite. Fill it in, or remove the row."
            elif axis is None:
                cause = why_not_a_number(faults[row], name)
            else:
                cause = f"{name} is {faults[row][:40]!r}, which is no date. Write it as 2030-06-15."
            raise DataError(cause, f"{table.unit} {cells.line_numbers.at(row)}")
        return x


def load_readings(path: str | os.PathLike[str], standards: Source, sample: str | None) -> Readings:
    """The readings in a file: its column named like the standards' y, else its only numeric one.

    If the standards are one of several groups, only that group's rows are given.
    """
    with opened(os.fspath(path)) as stream, open_table(stream, _wanting(standards.y)) as table:
        columns = table.columns
        samples = None if sample is None else find_option(columns, sample, "--sample")
        by = _group_column(table, standards)
        # With several y, one curve must not be given the readings of another.
        kinds = (Kind.NUMBER,) if standards.series == standards.group else ()
        y = _find_column(table, standards.y, kinds, {samples, by}, "readings")
        others = [k for k in _columns_beside(columns, y) if k != samples]
        labels = [k for k in dict.fromkeys((*others, samples, by)) if k is not None]
        cells = table.read(Request([y], labels, keep_every_row=True))
        rows: Integers = np.arange(cells.n_rows)
        other_groups: tuple[str, ...] = ()
        if by is not None:
            rows, other_groups = _rows_of_group(table, cells, by, standards)
        values = _readings(table, cells, y, rows)

    def texts(column: int) -> list[str]:
        return [cells.texts[column][row].strip() for row in rows.tolist()]

    other_columns: dict[str, list[str]] = {}
    for k in others:
        repeated = columns[k].name in other_columns
        other_columns[f"{columns[k].name} ({k + 1})" if repeated else columns[k].name] = texts(k)
    names = None if samples is None else list(map(tidy, texts(samples)))
    return Readings(values, names, cells.line_numbers.at(rows), other_columns, other_groups)


def _columns_beside(columns: list[Column], y: int) -> list[int]:
    """The other columns that have a cell for each reading."""
    return [
        k
        for k, column in enumerate(columns)
        if k != y
        and column.has_rows
        and column.n_items == columns[y].n_items
        and (column.named or column.kind is not Kind.EMPTY)
    ]


def _wanting(name: str) -> Wanted:
    return Wanted(name, (name,))


def _find_column(
    table: Table, name: str, kinds: tuple[Kind, ...], taken: set[int | None], what: str
) -> int:
    """The column of this name, else the only one of these kinds."""
    columns = table.columns
    for form in (name, bare(name)):
        found = find(columns, form)
        if found is not None and columns[found].named:
            return found
    free = [k for k in candidates(columns) if k not in taken and columns[k].kind in kinds]
    free = [k for k in free if not is_index(columns, k)] or free
    if len(columns) == 1 and kinds:
        return 0
    if len(free) != 1:
        raise DataError(
            f"cannot tell which of {describe(columns)} holds the {what}. Name that column {name}."
        )
    return free[0]


def _read_dates(table: Table, column: int, axis: DateAxis) -> tuple[Cells, Floats, dict[int, str]]:
    """The x of a column of dates. If they do not settle their own form, the fit's is tried."""
    try:
        found = _read_dates_as(table, column, axis, None)
        if not found[2] or axis.date_format is None:
            return found
    except DataError:
        if axis.date_format is None:
            raise
    return _read_dates_as(table, column, axis, axis.date_format)


def _read_dates_as(
    table: Table, column: int, axis: DateAxis, date_format: str | None
) -> tuple[Cells, Floats, dict[int, str]]:
    x_column = XColumn(table, column, clock_beside(table.columns, column), date_format)
    cells = table.read(x_column.add_to(Request([], keep_every_row=True)))
    if dates := x_column.dates(cells):
        return cells, axis.elapsed(dates.microseconds), dates.faults
    x, faults = cells.numbers[column].copy(), cells.faults[column]
    for row in np.flatnonzero(np.isfinite(x)).tolist():  # years
        try:
            x[row] = axis.to_x(float(x[row]))
        except OptionError as error:
            raise DataError(str(error), f"{table.unit} {cells.line_numbers.at(row)}") from None
    return cells, x, faults


def _group_column(table: Table, standards: Source) -> int | None:
    if standards.by is None:
        return None
    by = find(table.columns, standards.by)
    if by is None:
        raise DataError(
            f"the standards are split by {standards.by}, which is not among "
            f"{describe(table.columns)}. Add that column, so that each reading meets its own curve."
        )
    return by


def _rows_of_group(
    table: Table, cells: Cells, by: int, standards: Source
) -> tuple[Integers, tuple[str, ...]]:
    groups = group_rows(cells.texts[by])
    if "" in groups:
        raise DataError(
            f"this row has no {standards.by}, so its curve is unknown. Fill it in.",
            f"{table.unit} {cells.line_numbers.at(groups[''][0])}",
        )
    rows = groups.pop(standards.group or "", np.empty(0, np.int64))
    return rows, tuple(groups)


def _readings(table: Table, cells: Cells, y: int, rows: Integers) -> Floats:
    """The readings in these rows. One beyond a limit, or a code such as -999, is missing."""
    name, faults, values = table.columns[y].name, cells.faults[y], cells.numbers[y][rows]
    for row in rows[~np.isfinite(values)].tolist():
        if np.isinf(cells.numbers[y][row]):
            cause = f"{name} is infinite. Correct it, or leave it empty."
        elif row in faults and not is_censored(faults[row]):
            cause = why_not_a_number(faults[row], name, "Correct it, or leave it empty.")
        else:
            continue
        raise DataError(cause, f"{table.unit} {cells.line_numbers.at(row)}")
    codes, _ = find_nines(values)
    return np.where(np.isin(values, codes), np.nan, values)
