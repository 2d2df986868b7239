"""Reads a file of x values to predict at, or of readings to calibrate."""

import io
import os
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError, OptionError, listing
from polyev.data.dataset import Source
from polyev.data.dates import DateAxis
from polyev.data.readings import Readings
from polyev.readers.cells import is_censored, why_not_a_number
from polyev.readers.columns.labels import group_rows, matching_labels, tidy
from polyev.readers.columns.missing import NO_CODES, blank_stated_values, find_nines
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

    Only the rows of the standards' group are given, and only those that their ``--where`` keeps.
    """
    # With several y, one curve must not be given the readings of another.
    by_name_only = standards.series != standards.group
    where, missing = standards.choice.where, standards.missing
    wanted = _WantedReadings(standards.y, by_name_only, sample, standards.by, where, missing)
    with opened(os.fspath(path)) as stream:
        file = _parse_readings(stream.read(), wanted)
        return file.readings(standards.group)


class _WantedReadings(NamedTuple):
    """What the standards ask of a file of readings. It is the same for all their groups."""

    y: str
    by_name_only: bool
    sample: str | None
    by: str | None
    where: tuple[tuple[str, str], ...]
    missing: tuple[str, ...]


@lru_cache(1)
def _parse_readings(content: bytes, wanted: _WantedReadings) -> "_ReadingsFile":
    """The latest file is kept, since each group of standards asks for it in turn."""
    with open_table(io.BytesIO(content), _wanting(wanted.y)) as table:
        return _ReadingsFile(table, wanted)


class _ReadingsFile:
    """The cells of a file of readings, and the rows of each group."""

    def __init__(self, table: Table, wanted: _WantedReadings) -> None:
        self._columns = columns = table.columns
        self._unit, self._finds_codes = table.unit, NO_CODES not in wanted.missing
        self._samples = None
        if wanted.sample is not None:
            self._samples = find_option(columns, wanted.sample, "--sample")
        by, where = _group_column(columns, wanted.by), _where_columns(columns, wanted)
        labels = [k for k in (self._samples, by, *where) if k is not None]
        kinds = () if wanted.by_name_only else (Kind.NUMBER,)
        self._y = _find_column(table, wanted.y, kinds, set(labels), "readings")
        self._others = [k for k in _columns_beside(columns, self._y) if k != self._samples]
        texts = list(dict.fromkeys([*self._others, *labels]))
        self._cells = table.read(Request([self._y], texts, keep_every_row=True))
        blank_stated_values(self._cells, wanted.missing, None)
        rows = np.arange(self._cells.n_rows)
        for column, values in where.items():
            rows = self._matching(rows, column, values)
        self._groups: dict[str, Integers] = {"": rows}
        if by is not None:
            self._groups = self._split(rows, by)
            self._check_labelled(self._groups, by)

    def readings(self, group: str | None) -> Readings:
        """The readings of one group, or all of them if there are no groups."""
        group = group or ""
        rows = self._groups.get(group, np.empty(0, np.int64))
        other_columns: dict[str, list[str]] = {}
        for k in self._others:
            name = self._columns[k].name
            heading = f"{name} ({k + 1})" if name in other_columns else name
            other_columns[heading] = self._texts(k, rows)
        names = None if self._samples is None else list(map(tidy, self._texts(self._samples, rows)))
        other_groups = tuple(label for label in self._groups if label != group)
        lines = self._cells.line_numbers.at(rows)
        return Readings(self._values(rows), names, lines, other_columns, other_groups)

    def _texts(self, column: int, rows: Integers) -> list[str]:
        return [self._cells.texts[column][row].strip() for row in rows.tolist()]

    def _place(self, row: int) -> str:
        return f"{self._unit} {self._cells.line_numbers.at(row)}"

    def _split(self, rows: Integers, column: int) -> dict[str, Integers]:
        groups = group_rows(self._texts(column, rows))
        return {label: rows[positions] for label, positions in groups.items()}

    def _check_labelled(self, groups: dict[str, Integers], column: int) -> None:
        if "" in groups:
            name = self._columns[column].name
            cause = f"this row has no {name}, so its curve is unknown. Fill it in."
            raise DataError(cause, self._place(groups[""][0]))

    def _matching(self, rows: Integers, column: int, values: list[str]) -> Integers:
        """Those of the rows that hold one of these values."""
        groups = self._split(rows, column)
        if "" not in values:
            self._check_labelled(groups, column)
        labels = {label for value in values for label in matching_labels(list(groups), value)}
        if not labels:
            name = self._columns[column].name
            raise DataError(
                f"--where keeps none of the readings, whose {name} is {listing(list(groups))}. "
                f"Correct {name}, or rename that column if it should not choose the readings."
            )
        return np.sort(np.concatenate([groups[label] for label in labels]))

    def _values(self, rows: Integers) -> Floats:
        """The readings in these rows. One such as <LOD, or a code such as -999, is missing."""
        name, faults = self._columns[self._y].name, self._cells.faults[self._y]
        column = self._cells.numbers[self._y]
        values = column[rows]
        for row in rows[~np.isfinite(values)].tolist():
            remedy = "Correct it, or leave it empty."
            if np.isinf(column[row]):
                raise DataError(f"{name} is infinite. {remedy}", self._place(row))
            if row in faults and not is_censored(faults[row]):
                raise DataError(why_not_a_number(faults[row], name, remedy), self._place(row))
        codes = find_nines(values)[0] if self._finds_codes else []
        return np.where(np.isin(values, codes), np.nan, values)


def _group_column(columns: list[Column], name: str | None) -> int | None:
    if name is None:
        return None
    by = find(columns, name)
    if by is None:
        raise DataError(
            f"the standards are split by {name}, which is not among {describe(columns)}. "
            "Add that column, so that each reading meets its own curve."
        )
    return by


def _where_columns(columns: list[Column], wanted: _WantedReadings) -> dict[int, list[str]]:
    """The values to keep, in each column of the standards' ``--where`` that is here too."""
    values: dict[int, list[str]] = {}
    for name, value in wanted.where:
        column = find(columns, name)
        if column is not None and columns[column].named and name != wanted.y:
            values.setdefault(column, []).append(value)
    return values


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
    table: Table, name: str, kinds: tuple[Kind, ...], taken: set[int], what: str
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
