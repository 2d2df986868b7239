"""The typed table that every format gives, and what may be asked of it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError, listing
from polyev.data.coefficients import Interpretations
from polyev.data.lines import LineNumbers
from polyev.readers.cells import is_clock, is_date, is_missing, resembles_number, why_not_a_number

# How many rows at the top, and at the bottom, stand for a column before it is read.
SAMPLE_ROWS, TAIL_ROWS = 200, 12


class Kind(Enum):
    """What a column holds. `OTHER` is a matrix, a lone value, an object or a margin of notes."""

    NUMBER = "number"
    DATE = "date"
    CLOCK = "time of day"
    TEXT = "text"
    EMPTY = "empty"
    OTHER = "other"


class Column(NamedTuple):
    """A column or a variable.

    Attributes
    ----------
    sample
        The text of its first cells.
    scope
        The path of the struct that holds it, ending in a dot, or empty.
    remark
        What keeps it from being read, for the message that lists the columns.
    named
        Whether the name is the file's own, and not one like ``column 2``.
    has_rows
        Whether it has a value for each row, as a setting or a set of coefficients has not.
    n_items
        Its length, if it is a variable. The columns of a sheet all have the same.
    milliseconds
        Whether its numbers are dates as JSON holds them, in milliseconds since 1970.
    value
        What it holds, if it is a variable.
    """

    name: str
    kind: Kind
    sample: Sequence[str] = ()
    scope: str = ""
    remark: str = ""
    named: bool = True
    has_rows: bool = True
    n_items: int | None = None
    milliseconds: bool = False
    value: Any = None

    @property
    def path(self) -> str:
        return self.scope + self.name


class Wanted(NamedTuple):
    """The user's choice of columns, by name or by number from 1. An error may be ``none``."""

    x: str | None = None
    ys: tuple[str, ...] = ()
    y_error: str | None = None
    x_error: str | None = None
    by: tuple[str, ...] = ()
    where: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """The names that a header would have to hold."""
        return [name for name in (self.x or "x", *(self.ys or ["y"])) if not name.isdecimal()]


class Request(NamedTuple):
    """The columns to read, by index.

    Attributes
    ----------
    numbers
        The first is x, unless x is `dates`.
    dates
        A column of dates, which is read as text unless `iso` lets the table parse it.
    iso
        Whether those dates are written as ISO's are, so that a table may give microseconds.
    labels
        Those of `texts` that choose or group the rows.
    measured
        Those of `numbers` that are y. A cell that is merged over several rows is one measurement.
    exclude
        Lines whose content does not matter. Each still gives a row.
    keep_every_row
        Whether a line that touches the rows is one of them even if it has no number.
    """

    numbers: Sequence[int]
    texts: Sequence[int] = ()
    dates: int | None = None
    iso: bool = False
    labels: Sequence[int] = ()
    exclude: frozenset[int] = frozenset()
    keep_every_row: bool = False
    measured: Sequence[int] = ()


@dataclass
class Cells:
    """The columns that were read, by index.

    Attributes
    ----------
    numbers
        NaN marks a missing value or a fault.
    faults
        For each column of numbers, the text that was no number, by row. A fault is refused only
        if its row is used.
    gaps
        The rows that follow an empty line or a comment.
    tail
        The text of each column's last cells.
    dates
        The column among `numbers` that holds dates.
    """

    columns: list[Column]
    unit: str
    numbers: dict[int, Floats]
    texts: dict[int, list[str]]
    faults: dict[int, dict[int, str]]
    n_rows: int
    line_numbers: LineNumbers
    gaps: Integers
    tail: Mapping[int, Sequence[str]]
    dates: int | None = None

    def place(self, row: int) -> str:
        """One row's place in words, such as ``line 14``."""
        return f"{self.unit} {self.line_numbers.at(row)}"

    def take(self, rows: Integers, only: Sequence[int] | None = None) -> "Cells":
        """These rows, of every column or `only` of some numbers. A lone value stays as it is."""
        part = replace(self, numbers={}, texts={}, faults={}, n_rows=len(rows))
        part.line_numbers = self.line_numbers.subset(rows)
        if len(self.gaps):
            part.gaps = np.flatnonzero(np.diff(np.searchsorted(self.gaps, rows, "right"))) + 1
        for k in only or self.numbers:
            values, faults = self.numbers[k], self.faults[k]
            part.numbers[k] = values[rows] if len(values) == self.n_rows else values
            unread = np.flatnonzero(np.isnan(part.numbers[k])).tolist() if faults else []
            part.faults[k] = {row: faults[rows[row]] for row in unread if rows[row] in faults}
        for k in () if only else self.texts:
            part.texts[k] = list(map(self.texts[k].__getitem__, rows.tolist()))
        return part

    def refuse_faults(self, column: int, remedy: str) -> None:
        """Refuse the first cell of a column that was no number, or no date."""
        if faults := self.faults[column]:
            text, name = faults[min(faults)], self.columns[column].name
            cause = why_not_a_number(text, name, remedy)
            if column == self.dates:
                cause = f"{name} is {text.strip()[:40]!r}, which is no date. {remedy}"
            raise DataError(cause, self.place(min(faults)))


class Table(ABC):
    """Typed columns, of which only those asked for are read.

    Attributes
    ----------
    unit
        What the place of a row is called: line, row, record or element.
    sheet
        The name of the sheet, in a workbook.
    ordered
        Whether the columns stand in a sequence that their owner chose.
    from_matlab
        Whether they are the variables of a MAT file.
    """

    columns: list[Column]
    unit: str
    sheet: str | None = None
    ordered, from_matlab = True, False

    @abstractmethod
    def read(self, request: Request) -> Cells:
        """The columns asked for."""

    @abstractmethod
    def coefficients(self, descending: bool) -> Interpretations:
        """The ways to read a file that is given for its coefficients alone."""

    def coefficients_beside(self, y: int, used: Collection[int]) -> Interpretations:
        """The ways to read any coefficients that the file holds for one y."""
        return []


def kind_of(sample: Sequence[str]) -> Kind:
    """What a column with these cells holds. One number is enough, so that typos are refused."""
    filled = [cell for cell in dict.fromkeys(sample[:50]) if not is_missing(cell)]
    if not filled:
        return kind_of(sample[50:]) if sample[50:] else Kind.EMPTY
    if 2 * sum(map(is_date, filled)) >= len(filled):
        return Kind.DATE
    if 2 * sum(map(is_clock, filled)) >= len(filled):
        return Kind.CLOCK
    return Kind.NUMBER if any(map(resembles_number, filled)) else Kind.TEXT


def columns_beside(columns: Sequence[Column], index: int) -> dict[int, str]:
    """One column and all that have a cell in each of its rows, each with a name of its own."""
    names: dict[int, str] = {}
    for k, column in enumerate(columns):
        beside = column.has_rows and column.n_items == columns[index].n_items
        if k == index or (beside and (column.named or column.kind is not Kind.EMPTY)):
            names[k] = f"{column.path} ({k + 1})" if column.path in names.values() else column.path
    return names


def describe(columns: Sequence[Column]) -> str:
    """The columns, listed for a message."""
    names = []
    for column in columns:
        remark = "empty" if column.kind is Kind.EMPTY else column.remark
        name = column.path or "one list"  # JSON that is a bare array
        if column.named or column.kind is not Kind.EMPTY:
            names.append(f"{name} ({remark})" if remark else name)
    return listing(names, most=30) or "no columns"
