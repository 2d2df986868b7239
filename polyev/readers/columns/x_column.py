"""Tells whether the column of x holds numbers or dates, and reads it as such."""

import re
from collections.abc import Sequence
from itertools import compress

import numpy as np

from polyev.base.arrays import Floats
from polyev.data.dataset import check_integers_survive
from polyev.data.names import words
from polyev.readers.cells import DOTTED_TIME, cell_text, is_missing, is_number
from polyev.readers.columns import dates
from polyev.readers.columns.dates import Dates
from polyev.readers.columns.missing import blank_stated_values
from polyev.readers.columns.names import DATE_WORDS, bare
from polyev.readers.table import Cells, Column, Kind, Request, Table

# As a date format, this says that numbers such as 202403 are numbers.
NO_DATES = "none"


def mark_dates(table: Table, date_format: str | None) -> None:
    """Mark the columns that are dates by their name, or by the user's format."""
    for k, column in enumerate(table.columns):
        if date_format != NO_DATES and _holds_dates(column, date_format):
            table.columns[k] = column._replace(kind=Kind.DATE)


def _holds_dates(column: Column, date_format: str | None) -> bool:
    if column.milliseconds or any(map(DOTTED_TIME.fullmatch, column.sample[:3])):
        return True
    named = not DATE_WORDS.isdisjoint(words(column.name)) and _has_long_cells(column)
    if column.kind not in (Kind.NUMBER, Kind.TEXT) or not (named or date_format):
        return False
    filled = [cell for cell in column.sample if not is_missing(cell)]
    if date_format is not None:
        return any(dates.parse_as(cell, date_format) != dates.FAULT for cell in filled[:3])
    if any(map(is_number, filled)):
        return dates.is_packed(column)
    digits = all(re.search(r"\d\d", cell) for cell in filled)
    return digits and bare(column.name) in ("date", "datetime", "timestamp")


def may_be_day_numbers(column: Column) -> bool:
    """Whether a column called date holds numbers such as 45304.

    They are left as numbers, since spreadsheets and astronomers count days from different dates.
    """
    if column.kind is not Kind.NUMBER or words(column.name) != ("date",):
        return False
    return all(re.fullmatch(r"[2-6]\d{4}([.,]\d*)?", cell.strip()) for cell in column.sample[:3])


def _has_long_cells(column: Column) -> bool:
    """Whether a column has cells of six characters or more, as dates are, that are no fractions."""
    cells = (cell.strip().removesuffix(".0") for cell in column.sample[:20] if len(cell) > 5)
    return any(len(cell) > 5 and (cell.isdecimal() or not is_number(cell)) for cell in cells)


def read_with_x(
    table: Table, request: Request, clock: int | None, form: str | None, missing: Sequence[str]
) -> tuple[Cells, Dates | None]:
    """The cells, and the dates if the first of the numbers asked for is dates after all.

    Its numbers are then microseconds. `clock` is the column of their times, and `form` the user's.
    """
    x, *others = request.numbers
    column = table.columns[x]
    dated = form != NO_DATES and (bool(form) or column.kind in (Kind.DATE, Kind.CLOCK))
    epoch, packed = form is None and column.milliseconds, False
    if form is None:
        dates.check_for_parts_of_years(column)
    if form is None and (dated or _has_long_cells(column)):
        dates.check_for_other_digits(column)
        packed = dates.is_packed(column)
    if clock is not None:
        request = request._replace(texts=[*request.texts, clock])
    if dated and not (epoch or packed):
        iso = form is None and clock is None and dates.is_iso(column.sample)
        request = request._replace(numbers=others, dates=x, iso=iso)
    cells = table.read(request)
    cells.dates = request.dates
    blank_stated_values(cells, missing)
    clocks = () if clock is None else cells.texts[clock]
    if x not in cells.numbers:
        texts, stated = cells.texts[x], {value.strip().casefold() for value in missing}
        texts = ["" if t.strip().casefold() in stated else t for t in texts] if stated else texts
        found = dates.parse_dates(texts, column.name, form, clocks)
    elif request.iso:
        found = Dates(cells.numbers[x], dates.has_zone(column.sample))
    elif epoch:
        found = Dates(cells.numbers[x] * 1000)
    elif packed:
        found = dates.unpack_dates(cells.numbers[x], clocks)
    else:
        _check_long_integers(table, x, cells.numbers[x])
        return cells, None
    faults, written = cells.faults.setdefault(x, {}), cells.numbers.get(x, cells.texts.get(x, []))
    for row in np.flatnonzero(np.isinf(found.microseconds)).tolist():
        faults[row] = f"{cell_text(written[row])} {clocks[row] if clocks else ''}"
        found.microseconds[row] = np.nan
    cells.numbers[x], cells.dates = found.microseconds, None if found.durations else x
    return cells, found


def _check_long_integers(table: Table, index: int, x: Floats) -> None:
    """Refuse whole numbers, such as nanoseconds, that differ only beyond a float's digits."""
    column = table.columns[index]
    long = any(len(cell) > 15 and cell.strip(" -").isdecimal() for cell in column.sample[:20])
    if long and len(np.unique(x)) < len(x):
        again = table.read(Request([index], [index]))
        present = ~np.isnan(again.numbers[index])
        distinct = set(map(str.strip, compress(again.texts[index], present)))
        check_integers_survive(len(distinct), again.numbers[index][present], column.name)
