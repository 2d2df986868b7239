"""Tells whether the column of x holds numbers or dates, and reads it as such."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from polyev.base.errors import DataError
from polyev.data.dataset import check_integers_survive
from polyev.data.dates import DAY, to_microseconds
from polyev.data.names import words
from polyev.readers.cells import is_number, parse_iso
from polyev.readers.columns.dates import (
    CODES,
    DOTTED_TIME,
    FAULT,
    Dates,
    offer,
    parse_as,
    parse_dates,
)
from polyev.readers.columns.missing import blank_stated_values
from polyev.readers.columns.names import DATE_WORDS, EPOCH_WORDS, bare
from polyev.readers.table import NONE, Cells, Column, Kind, Request, Table

# YYYYMM and YYYYMMDD, and then hours, minutes and seconds. Ten digits from 1 up to 1.9e9 are left
# alone, since they are Unix times.
_PACKED = (
    r"(1[6-9]|2[01])\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])?"
    r"|(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d){0,2}"
)
# Other ways to write a date in digits alone. They are never guessed, only offered.
DIGIT_FORMATS = ("%y%m%d", "%d%m%y", "%m%d%y", "%d%m%Y", "%m%d%Y", "%Y%j")
WEEK_FORMATS = ("%G-%V", "%G%V", "%G-W%V", "%GW%V", "%Y-%W", "%Y%W")


def mark_dates(table: Table, date_format: str | None) -> None:
    """Mark the columns of numbers or text that are dates by their name, or the user's format."""
    for k, column in enumerate(table.columns):
        unmarked = column.kind in (Kind.NUMBER, Kind.TEXT) and date_format != NONE
        if unmarked and (_is_epoch(table, column) or _holds_dates(column, date_format)):
            table.columns[k] = column.replacing(kind=Kind.DATE)


def _holds_dates(column: Column, date_format: str | None) -> bool:
    if any(len(cell) > 10 and re.fullmatch(DOTTED_TIME, cell) for cell in column.sample[:3]):
        return True
    if date_format is not None:
        return any(parse_as(cell, date_format) != FAULT for cell in column.filled[:3])
    if DATE_WORDS.isdisjoint(words(column.name)):
        return False
    if any(map(is_number, column.filled)):
        return _is_packed(column)
    digits = all(len(cell) > 5 and re.search(r"\d\d", cell) for cell in column.filled)
    return digits and bare(column.name) in ("date", "datetime", "timestamp")


def _is_epoch(table: Table, column: Column) -> bool:
    """Whether numbers are pandas' milliseconds: in JSON, large, and whole days or named as time."""
    if table.format != "JSON" or not all(re.fullmatch(r"-?\d{1,13}", c) for c in column.filled):
        return False
    counts = list(map(int, column.filled))
    named = not EPOCH_WORDS.isdisjoint(words(column.name)[-1:])
    whole_days = not any(count % (DAY // 1000) for count in counts)
    return max(map(abs, counts), default=0) > 10**10 and (whole_days or named)


def _is_packed(column: Column) -> bool:
    """Whether a column's numbers are dates such as 202403 or 20240315, but for a few typos."""
    cells = {cell.removesuffix(".0") for cell in column.filled}
    n_dates = sum(1 for c in cells if c[5:].isdecimal() and re.fullmatch(_PACKED, c))
    if DATE_WORDS.isdisjoint(words(column.name)):
        return n_dates >= max(3, 0.9 * len(cells))
    return 2 * n_dates > len(cells)


def _unpacked(cell: str) -> str:
    """202403151230 as ``2024-03-15 12:30:00``. Anything else is left to be refused."""
    parts = re.fullmatch(r"(\d{4})(\d\d)(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:\.0)?", cell.strip())
    if not parts:
        return cell
    day = "-".join(filter(None, parts.groups()[:3]))
    return f"{day} {':'.join(parts.groups('00')[3:])}" if parts[4] else day


def may_be_day_numbers(column: Column) -> bool:
    """Whether a column called date holds numbers such as 45304.

    They are left as numbers, since spreadsheets and astronomers count days from different dates.
    """
    if column.kind is not Kind.NUMBER or words(column.name) != ("date",):
        return False
    return all(re.fullmatch(r"[2-6]\d{4}([.,]\d*)?", cell) for cell in column.filled[:3])


def read_with_x(
    table: Table, request: Request, clock: int | None, form: str | None, missing: Sequence[str]
) -> tuple[Cells, Dates | None]:
    """The cells, and the dates if x is dates, whose numbers are then microseconds.

    `clock` is the column of their times of day, and `form` is the user's format.
    """
    x = request.values[0]
    column = table.columns[x]
    if form is None:
        _check_for_other_digits(column)
        _check_for_parts_of_years(column)
    epoch, packed = form is None and _is_epoch(table, column), form is None and _is_packed(column)
    dated = form != NONE and (form or packed or column.kind in (Kind.DATE, Kind.CLOCK))
    if dated and not epoch:
        request = request.replacing(dates="any form")
        if form is None and clock is None and all(cell[4:5] == "-" for cell in column.filled):
            if all(parse_iso(cell, zoned=False) is not None for cell in column.filled):
                request = request.replacing(dates="ISO")
            elif all(parse_iso(cell, zoned=True) is not None for cell in column.filled):
                request = request.replacing(dates="zoned ISO")
    # Whole numbers such as nanoseconds may differ only beyond a float's digits.
    long = any(len(cell) > 15 and cell.strip(" -").isdecimal() for cell in column.sample[:20])
    texts = [*request.texts, *([x] if long else []), *([] if clock is None else [clock])]
    cells = table.read(request.replacing(texts=texts)).replacing(dates=x if request.dates else None)
    blank_stated_values(cells, missing)
    if not dated:
        if long:
            present = np.flatnonzero(~np.isnan(cells.numbers[x]))
            distinct = {cells.texts[x][row].strip() for row in present.tolist()}
            check_integers_survive(len(distinct), cells.numbers[x][present], column.name)
        return cells, None
    if x in cells.numbers:
        microseconds = cells.numbers[x] * 1000 if epoch else cells.numbers[x]
        found = Dates(microseconds, utc=request.dates == "zoned ISO")
    else:
        written, clocks = cells.texts[x], () if clock is None else cells.texts[clock]
        if stated := {value.strip().casefold() for value in missing}:
            written = ["" if text.strip().casefold() in stated else text for text in written]
        days = list(map(_unpacked, written)) if packed else written
        found = parse_dates(days, column.name, form, clocks)
        faults = np.flatnonzero(np.isinf(found.microseconds)).tolist()
        cells.faults[x] = {row: f"{written[row]} {clocks[row] if clocks else ''}" for row in faults}
        found.microseconds[faults] = np.nan
    cells.numbers[x] = found.microseconds
    return cells.replacing(dates=None if found.durations else x), found


def _check_for_other_digits(column: Column) -> None:
    """Refuse digits that their name shows to be dates in another form: 240315, or week 2024-03."""
    cells, forms = column.filled, list[str]()
    if "week" in words(column.name) and all(re.fullmatch(r"\d{4}-?W?\d\d", c) for c in cells):
        forms += WEEK_FORMATS
    elif bare(column.name) == "date" and all(len(c) > 4 and c.isdecimal() for c in cells):
        forms += () if _is_packed(column) or all(len(c) == 5 for c in cells) else DIGIT_FORMATS
    first, last = (to_microseconds(datetime(year, 1, 1)) for year in (1900, 2100))
    forms = [f for f in forms if all(first <= parse_as(cell, f) < last for cell in cells)]
    if cells and forms:
        raise DataError(
            f"{column.name} holds numbers such as {cells[0]}, which seem to be dates. Give "
            f"{offer(forms)}, or --date-format none if they are numbers. {CODES}"
        )


def _check_for_parts_of_years(column: Column) -> None:
    """Refuse years such as 2009-10, which would pass for months, and months such as 2023.01."""
    cells = sorted(set(column.filled))
    if len(cells) < 2 or not all(len(cell) in (6, 7) for cell in cells):
        return
    spans = (re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", cell) for cell in cells)
    if all(span and (int(span[1]) + 1) % 100 == int(span[2]) for span in spans):
        raise DataError(
            f"{column.name} seems to hold spans of two years, such as {cells[0]}. Keep the first "
            f"year alone, or give --date-format %Y{cells[0][4]}%m if they are months."
        )
    months = all(re.fullmatch(r"\d{4}\.(0[1-9]|1[0-2]?)", cell) for cell in cells)
    if months and len({cell[5:] for cell in cells}) > 2 and DATE_WORDS & set(words(column.name)):
        raise DataError(
            f"{column.name} seems to hold years and months, such as {cells[0]}. Write them as "
            "2024-03, or give --date-format none if they are decimal years."
        )
