"""Reads a file of x values to predict at, or of readings to calibrate."""

import hashlib
import io
import os
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from polyev.base.arrays import Flags, Floats
from polyev.base.errors import DataError, OptionError, listing
from polyev.base.records import Record
from polyev.data.dataset import Source
from polyev.data.names import words
from polyev.data.readings import Readings, XValues
from polyev.readers.cells import is_censored
from polyev.readers.columns.labels import Labels, split_rows
from polyev.readers.columns.missing import blank_stated_values, without_codes
from polyev.readers.columns.names import bare, find, find_option
from polyev.readers.columns.roles import candidates, clock_beside, is_index
from polyev.readers.columns.x_column import mark_dates, read_with_x
from polyev.readers.formats import open_table
from polyev.readers.opening import opened
from polyev.readers.table import (
    NONE,
    Cells,
    Column,
    Kind,
    Request,
    Table,
    Wanted,
    columns_beside,
    describe,
)

# The names, as words, of the columns that need no option.
_NAMES: dict[str, set[tuple[str, ...]]] = {
    "--dilution": {("dilution",), ("dilution", "factor")},
    "--expected": {("expected",), ("nominal",)},
}


def load_x_values(path: str | os.PathLike[str], standards: Source) -> XValues:
    """The x of each row of a file: its column named like the fit's x, else its only one."""
    axis, wanted = standards.dates, Wanted(standards.x, (standards.x,))
    with opened(os.fspath(path)) as stream, open_table(stream, wanted) as table:
        try:
            return _x_values(table, standards, None if axis else NONE)
        except DataError:  # dates that do not settle their own form may have the fit's
            if axis is None or axis.date_format is None:
                raise
            return _x_values(table, standards, axis.date_format)


def _x_values(table: Table, standards: Source, date_format: str | None) -> XValues:
    axis, missing = standards.dates, standards.missing
    mark_dates(table, None if axis else NONE)
    kinds = (Kind.NUMBER, Kind.DATE, Kind.CLOCK) if axis else (Kind.NUMBER,)
    column = _find_column(table.columns, standards.x, kinds, set(), "values of x")
    others = {k: name for k, name in columns_beside(table.columns, column).items() if k != column}
    request = Request([column], list(others), keep_every_row=True)
    clock = clock_beside(table.columns, column)
    cells, dates = read_with_x(table, request, clock, date_format, missing)
    x = _finite(cells, column, "Write it as 2030-06-15." if axis else None)
    x = axis.elapsed(x) if axis and dates else without_codes(x, missing).copy()
    if np.isnan(x).all():
        name = table.columns[column].name
        raise DataError(f"{name} has no values. Fill it in, or name the right column {name}.")
    if axis and not dates:  # years
        for row in np.flatnonzero(~np.isnan(x)).tolist():
            try:
                x[row] = axis.to_x(float(x[row]))
            except OptionError as error:
                raise DataError(str(error), cells.place(row)) from None
    # Each line between the rows gives a blank one, so that the answers line up with the file.
    gaps, lines = cells.gaps, cells.line_numbers
    blanks = gaps.repeat(lines.at(gaps) - lines.at(gaps - 1) - 1)
    texts = {name: np.array(cells.texts[k], object) for k, name in others.items()}
    padded = {name: np.insert(column, blanks, "").tolist() for name, column in texts.items()}
    return XValues(np.insert(x, blanks, np.nan), padded)


class _Asked(Record, frozen=True, eq=True):
    """What the standards ask of a file of readings. It is the same for all their groups."""

    path: str
    y: str
    by_name_only: bool
    sample: str | None
    dilution: str | None
    expected: str | None
    by: tuple[str, ...]
    where: tuple[tuple[str, str], ...]
    missing: tuple[str, ...]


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
    rows = tuple(standards.labels), standards.choice.where, standards.missing
    asked = _Asked(os.fspath(path), standards.y, by_name_only, sample, dilution, expected, *rows)
    with opened(asked.path) as stream:
        return _readings_by_group(stream.read(), asked)(standards.group or "")


@lru_cache(1)
def _readings_by_group(content: bytes, asked: _Asked) -> Callable[[str], Readings]:
    """The latest file is kept, since each group of standards asks for it in turn."""
    with open_table(io.BytesIO(content), Wanted(asked.y, (asked.y,))) as table:
        columns = table.columns
        sample = None if asked.sample is None else find_option(columns, asked.sample, "--sample")
        by, where = [_by_column(columns, name) for name in asked.by], _where_columns(columns, asked)
        labels = [k for k in (sample, *by, *where) if k is not None]
        dilution = _optional_column(columns, asked.dilution, "--dilution", asked.y)
        expected = _optional_column(columns, asked.expected, "--expected", asked.y)
        factors = [k for k in (dilution, expected) if k is not None]
        kinds = () if asked.by_name_only else (Kind.NUMBER,)
        y = _find_column(columns, asked.y, kinds, {*labels, *factors}, "readings")
        beside = columns_beside(columns, y)
        others = [k for k in beside if k not in (y, sample, *factors)]
        numbers, texts = (list(dict.fromkeys(k)) for k in ([y, *factors], others + labels))
        cells = table.read(Request(numbers, texts, keep_every_row=True))
    blank_stated_values(cells, asked.missing)
    for k in set(numbers) - {dilution}:  # a reading such as <LOD is missing
        cells.faults[k] = {r: text for r, text in cells.faults[k].items() if not is_censored(text)}
    chosen = _kept_by_where(cells, where)
    split = split_rows(cells, by, chosen) if by else {(): np.arange(cells.n_rows)}
    groups = {", ".join(group): rows[chosen[rows]] for group, rows in split.items()}
    checksums = {asked.path: hashlib.sha256(content).hexdigest()}

    def readings(group: str) -> Readings:
        own = cells.take(groups.get(group, np.arange(0)))
        samples = None if sample is None else Labels(own, sample)
        factor = "Write it as a factor, such as 10 for a tenfold dilution."
        return Readings(
            without_codes(_finite(own, y), asked.missing),
            [samples.names[code] for code in samples.codes.tolist()] if samples else None,
            own.lines,
            np.nan_to_num(_finite(own, dilution, factor), nan=1),
            _finite(own, expected),
            table.unit,
            {beside[k]: list(map(str.strip, own.texts[k])) for k in others},
            tuple(other for other in groups if other != group),
            checksums,
        )

    return readings


def _kept_by_where(cells: Cells, where: dict[int, list[str]]) -> Flags:
    chosen = np.ones(cells.n_rows, bool)
    for column, values in where.items():
        labels, name = Labels(cells, column), cells.name(column)
        if "" not in values:
            labels.check_filled(chosen)
        chosen &= labels.holding(values)
        if not chosen.any():
            raise DataError(
                f"--where keeps none of the readings, whose {name} is {listing(labels.names)}. "
                f"Correct {name}, or rename that column if it should not choose the readings."
            )
    return chosen


def _finite(cells: Cells, column: int | None, remedy: str | None = None) -> Floats:
    """The numbers of a column, with NaN for the missing ones, which are all if there is none."""
    if column is None:
        return np.full(cells.n_rows, np.nan)
    remedy = remedy or "Correct it, or leave it empty."
    cells.refuse_faults(column, remedy)
    if (infinite := np.isinf(cells.numbers[column])).any():
        cause = f"{cells.name(column)} is infinite. {remedy}"
        raise DataError(cause, cells.place(int(infinite.argmax())))
    return cells.numbers[column]


def _optional_column(columns: list[Column], name: str | None, option: str, y: str) -> int | None:
    """The column that the option names, else the one whose own name says so."""
    if name is not None:
        return None if name == NONE else find_option(columns, name, option)
    found = [k for k, c in enumerate(columns) if words(c.name) in _NAMES[option] and c.name != y]
    if len(found) > 1:
        both = listing([columns[k].name for k in found])
        raise DataError(f"{both} could each be the {option[2:]} column. Choose one with {option}.")
    return found[0] if found else None


def _by_column(columns: list[Column], name: str) -> int:
    if (by := find(columns, name)) is None:
        raise DataError(
            f"the standards are split by {name}, which is not among {describe(columns)}. "
            "Add that column, so that each reading meets its own curve."
        )
    return by


def _where_columns(columns: list[Column], asked: _Asked) -> dict[int, list[str]]:
    """The values to keep, in each column of the standards' ``--where`` that is here too."""
    values: dict[int, list[str]] = {}
    for name, value in asked.where:
        column = find(columns, name)
        if column is not None and columns[column].named and name != asked.y:
            values.setdefault(column, []).append(value)
    return values


def _find_column(
    columns: list[Column], name: str, kinds: tuple[Kind, ...], taken: set[int], what: str
) -> int:
    """The column of this name, else the only one of these kinds."""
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
