"""Tells whether the column of x holds numbers or dates, and reads it as such."""

import re

import numpy as np

from polyev.data.dataset import check_integers_survive
from polyev.data.names import words
from polyev.readers.cells import DOTTED_TIME, is_missing, is_number
from polyev.readers.columns import dates
from polyev.readers.columns.dates import Dates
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


class XColumn:
    """How to read x: as numbers, as numbers that spell dates, or as the text of dates."""

    def __init__(self, table: Table, index: int, clock: int | None, form: str | None) -> None:
        self._table, self._index, self._clock = table, index, clock
        self._column = column = table.columns[index]
        self._date_format = None if form == NO_DATES else form
        self._packed = self._iso = False
        self._as_text = form != NO_DATES and (bool(form) or column.kind in (Kind.DATE, Kind.CLOCK))
        self._epoch = form is None and column.milliseconds
        if form is None and (self._as_text or _has_long_cells(column)):
            dates.check_for_other_digits(column)
            self._packed = dates.is_packed(column) and not self._epoch
            self._iso = self._as_text and clock is None and dates.is_iso(column.sample)
            self._as_text = self._as_text and not (self._packed or self._epoch)

    def add_to(self, request: Request) -> Request:
        """The request, with x first in it."""
        texts = request.texts if self._clock is None else [*request.texts, self._clock]
        if self._as_text:
            return request._replace(dates=self._index, iso=self._iso, texts=texts)
        others = [k for k in request.numbers if k != self._index]
        return request._replace(numbers=[self._index, *others], texts=texts)

    def dates(self, cells: Cells) -> Dates | None:
        """The dates among the cells that were read, or None if x is numbers."""
        if not (self._as_text or self._packed or self._epoch):
            self._check_long_integers(cells)
            return None
        index = self._index
        if self._epoch:
            return Dates(cells.numbers[index] * 1000, cells.faults[index])
        clocks = None if self._clock is None else cells.texts[self._clock]
        if self._packed:
            found = dates.unpack_dates(cells.numbers[index], clocks)
            return found._replace(faults=found.faults | cells.faults[index])
        if self._iso and index in cells.numbers:
            zoned = dates.has_zone(self._column.sample)
            return Dates(cells.numbers[index], cells.faults[index], zoned)
        return dates.parse_dates(cells.texts[index], self._column.name, self._date_format, clocks)

    def _check_long_integers(self, cells: Cells) -> None:
        """Refuse whole numbers, such as nanoseconds, that differ only beyond a float's digits."""
        if not any(len(c) > 15 and c.strip(" -").isdecimal() for c in self._column.sample[:20]):
            return
        x = cells.numbers[self._index]
        if len(np.unique(x)) < len(x):
            request = Request([self._index], [self._index])
            again = self._table.read(request)
            values, texts = again.numbers[self._index], again.texts[self._index]
            present = ~np.isnan(values)
            distinct = {text.strip() for text, kept in zip(texts, present, strict=True) if kept}
            check_integers_survive(len(distinct), values[present], self._column.name)
