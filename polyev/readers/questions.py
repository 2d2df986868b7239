"""Reads a file of x values to predict at, or of readings to calibrate."""

import hashlib
import io
import os
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError, OptionError, listing
from polyev.data.dataset import Source
from polyev.data.dates import DateAxis
from polyev.data.names import words
from polyev.data.readings import Readings, XValues
from polyev.readers.cells import is_censored, why_not_a_number
from polyev.readers.columns.labels import combined_groups, group_rows, matching_labels, tidy
from polyev.readers.columns.missing import NO_CODES, blank_stated_values, find_nines
from polyev.readers.columns.names import bare, find, find_option
from polyev.readers.columns.roles import NONE, candidates, clock_beside, is_index
from polyev.readers.columns.x_column import NO_DATES, XColumn, mark_dates
from polyev.readers.formats import open_table
from polyev.readers.opening import opened
from polyev.readers.table import Cells, Column, Kind, Request, Table, Wanted, describe

# The names, as words, of the columns that need no option.
_NAMES: dict[str, set[tuple[str, ...]]] = {
    "--dilution": {("dilution",), ("dilution", "factor")},
    "--expected": {("expected",), ("nominal",)},
}


def load_x_values(path: str | os.PathLike[str], standards: Source) -> XValues:
    """The x of each row of a file: its column named like the fit's x, else its only one."""
    with opened(os.fspath(path)) as stream, open_table(stream, _wanting(standards.x)) as table:
        axis = standards.dates
        mark_dates(table, None if axis else NO_DATES)
        kinds = (Kind.NUMBER, Kind.DATE, Kind.CLOCK) if axis else (Kind.NUMBER,)
        column = _find_column(table, standards.x, kinds, set(), "values of x")
        name, others = table.columns[column].name, _columns_beside(table.columns, column)
        if axis is None:
            cells = table.read(Request([column], others, keep_every_row=True))
            blank_stated_values(cells, standards.missing, None)
            x, faults = (
                _without_codes(cells.numbers[column], standards.missing),
                cells.faults[column],
            )
        else:
            cells, x, faults = _read_dates(table, column, others, axis)
        if (row := min([*faults, *np.flatnonzero(np.isinf(x))], default=None)) is not None:
            if row not in faults:
                cause = f"{name} is infinite. Correct it, or leave it empty."
            elif axis is None:
                cause = why_not_a_number(faults[row], name, "Correct it, or leave it empty.")
            else:
                cause = f"{name} is {faults[row][:40]!r}, which is no date. Write it as 2030-06-15."
            raise DataError(cause, f"{table.unit} {cells.line_numbers.at(row)}")
        if np.isnan(x).all():
            raise DataError(f"{name} has no values. Fill it in, or name the right column {name}.")
        texts = {heading: cells.texts[k] for k, heading in _headings(table.columns, others).items()}
        return _with_empty_lines(XValues(x, texts), cells)


def _with_empty_lines(values: XValues, cells: Cells) -> XValues:
    """A blank row for each line between the rows, so that the answers line up with the file."""
    gaps = cells.gaps[cells.gaps > 0]
    if not len(gaps):
        return values
    places = gaps.repeat(cells.line_numbers.at(gaps) - cells.line_numbers.at(gaps - 1) - 1)
    texts = {
        name: np.insert(np.array(column, object), places, "").tolist()
        for name, column in values.other_columns.items()
    }
    return XValues(np.insert(values.x, places, np.nan), texts)


def load_readings(
    path: str | os.PathLike[str],
    standards: Source,
    sample: str | None = None,
    dilution: str | None = None,
    expected: str | None = None,
) -> Readings:
    """The readings in a file: its column named like the standards' y, else its only numeric one.

    Only the rows of the standards' group are given, and only those that their ``--where`` keeps.
    """
    # With several y, one curve must not be given the readings of another.
    by_name_only = standards.series != standards.group
    where, missing = standards.choice.where, standards.missing
    named = sample, dilution, expected
    wanted = _WantedReadings(
        standards.y, by_name_only, *named, tuple(standards.labels), where, missing
    )
    with opened(os.fspath(path)) as stream:
        file = _parse_readings(stream.read(), wanted)
        return file.readings(standards.group, os.fspath(path))


class _WantedReadings(NamedTuple):
    """What the standards ask of a file of readings. It is the same for all their groups."""

    y: str
    by_name_only: bool
    sample: str | None
    dilution: str | None
    expected: str | None
    by: tuple[str, ...]
    where: tuple[tuple[str, str], ...]
    missing: tuple[str, ...]


@lru_cache(1)
def _parse_readings(content: bytes, wanted: _WantedReadings) -> "_ReadingsFile":
    """The latest file is kept, since each group of standards asks for it in turn."""
    with open_table(io.BytesIO(content), _wanting(wanted.y)) as table:
        return _ReadingsFile(table, wanted, hashlib.sha256(content).hexdigest())


class _ReadingsFile:
    """The cells of a file of readings, and the rows of each group."""

    def __init__(self, table: Table, wanted: _WantedReadings, checksum: str) -> None:
        self._columns = columns = table.columns
        self._unit, self._missing, self._checksum = table.unit, wanted.missing, checksum
        self._samples = None
        if wanted.sample is not None:
            self._samples = find_option(columns, wanted.sample, "--sample")
        by, where = (
            [_group_column(columns, name) for name in wanted.by],
            _where_columns(columns, wanted),
        )
        labels = [k for k in (self._samples, *by, *where) if k is not None]
        kinds = () if wanted.by_name_only else (Kind.NUMBER,)
        self._dilution = _optional_column(columns, wanted.dilution, "--dilution", wanted.y)
        self._expected = _optional_column(columns, wanted.expected, "--expected", wanted.y)
        factors = [k for k in (self._dilution, self._expected) if k is not None]
        self._y = _find_column(table, wanted.y, kinds, {*labels, *factors}, "readings")
        others = [
            k for k in _columns_beside(columns, self._y) if k not in (self._samples, *factors)
        ]
        self._others = _headings(columns, others)
        numbers, texts = (list(dict.fromkeys(k)) for k in ([self._y, *factors], others + labels))
        self._cells = table.read(Request(numbers, texts, keep_every_row=True))
        blank_stated_values(self._cells, wanted.missing, None)
        rows = np.arange(self._cells.n_rows)
        for column, values in where.items():
            rows = self._matching(rows, column, values)
        self._groups: dict[str, Integers] = {"": rows}
        for column in by:
            self._check_labelled(self._split(rows, column), column)
        if by:
            groups = combined_groups([self._texts(column, rows) for column in by])
            self._groups = {", ".join(labels): rows[own] for labels, own in groups.items()}

    def readings(self, group: str | None, path: str) -> Readings:
        """The readings of one group, or all of them if there are no groups."""
        group = group or ""
        rows = self._groups.get(group, np.empty(0, np.int64))
        names = None if self._samples is None else list(map(tidy, self._texts(self._samples, rows)))
        return Readings(
            _without_codes(self._values(self._y, rows), self._missing),
            names,
            self._cells.line_numbers.at(rows),
            np.nan_to_num(self._values(self._dilution, rows), nan=1),
            self._values(self._expected, rows),
            self._unit,
            {heading: self._texts(k, rows) for k, heading in self._others.items()},
            tuple(label for label in self._groups if label != group),
            {path: self._checksum},
        )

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

    def _values(self, k: int | None, rows: Integers) -> Floats:
        """The numbers of any column in these rows. A reading such as <LOD is missing."""
        if k is None:
            return np.full(len(rows), np.nan)
        name, faults, column = self._columns[k].name, self._cells.faults[k], self._cells.numbers[k]
        remedy = "Correct it, or leave it empty."
        if k == self._dilution:
            remedy = "Write it as a factor, such as 10 for a tenfold dilution."
        for row in rows[~np.isfinite(column[rows])].tolist():
            if np.isinf(column[row]):
                raise DataError(f"{name} is infinite. {remedy}", self._place(row))
            if row in faults and (k == self._dilution or not is_censored(faults[row])):
                raise DataError(why_not_a_number(faults[row], name, remedy), self._place(row))
        return column[rows]


def _without_codes(values: Floats, missing: tuple[str, ...]) -> Floats:
    """The values, with NaN for a code such as -999."""
    codes = [] if NO_CODES in missing else find_nines(values)[0]
    return np.where(np.isin(values, codes), np.nan, values)


def _optional_column(columns: list[Column], name: str | None, option: str, y: str) -> int | None:
    """The column that the option names, else the one whose own name says so."""
    if name is not None:
        return None if name == NONE else find_option(columns, name, option)
    found = [k for k, c in enumerate(columns) if words(c.name) in _NAMES[option] and c.name != y]
    if len(found) > 1:
        both = listing([columns[k].name for k in found])
        raise DataError(f"{both} could each be the {option[2:]} column. Choose one with {option}.")
    return found[0] if found else None


def _headings(columns: list[Column], chosen: list[int]) -> dict[int, str]:
    """The names of some columns. One that is taken already gets its column's number."""
    headings: dict[int, str] = {}
    for k in chosen:
        name = columns[k].name
        headings[k] = f"{name} ({k + 1})" if name in headings.values() else name
    return headings


def _group_column(columns: list[Column], name: str) -> int:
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


def _read_dates(
    table: Table, column: int, others: list[int], axis: DateAxis
) -> tuple[Cells, Floats, dict[int, str]]:
    """The x of a column of dates. If they do not settle their own form, the fit's is tried."""
    try:
        found = _read_dates_as(table, column, others, axis, None)
        if not found[2] or axis.date_format is None:
            return found
    except DataError:
        if axis.date_format is None:
            raise
    return _read_dates_as(table, column, others, axis, axis.date_format)


def _read_dates_as(
    table: Table, column: int, others: list[int], axis: DateAxis, date_format: str | None
) -> tuple[Cells, Floats, dict[int, str]]:
    x_column = XColumn(table, column, clock_beside(table.columns, column), date_format)
    cells = table.read(x_column.add_to(Request([], others, keep_every_row=True)))
    if dates := x_column.dates(cells):
        return cells, axis.elapsed(dates.microseconds), dates.faults
    x, faults = cells.numbers[column].copy(), cells.faults[column]
    for row in np.flatnonzero(np.isfinite(x)).tolist():  # years
        try:
            x[row] = axis.to_x(float(x[row]))
        except OptionError as error:
            raise DataError(str(error), f"{table.unit} {cells.line_numbers.at(row)}") from None
    return cells, x, faults
