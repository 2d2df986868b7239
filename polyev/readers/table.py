"""The typed table that every format gives, and what may be asked of it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, Literal

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError, listing
from polyev.base.records import Record
from polyev.data.lines import LineNumbers
from polyev.readers.cells import is_clock, is_date, is_missing, resembles_number, why_not_a_number

# How many rows at the top, and at the bottom, stand for a column before it is read.
SAMPLE_ROWS, TAIL_ROWS = 200, 12
# As the value of an option, this turns off what polyev would find by itself.
NONE = "none"


class Kind(Enum):
    """What a column holds. `OTHER` is a matrix, a lone value, an object or a margin of notes."""

    NUMBER = "number"
    DATE = "date"
    CLOCK = "time of day"
    TEXT = "text"
    EMPTY = "empty"
    OTHER = "other"


class Column(Record, frozen=True):
    """A column of a sheet, or a variable.

    Attributes
    ----------
    sample
        The text of its first cells.
    named
        Whether the name is the file's own, and not one like ``column 2``.
    value, scope, n_rows
        What a variable holds, the path of its struct with a final dot, and its length. That is 0
        for one with no value for each row, such as a setting or a set of coefficients.
    remark
        What keeps it from being read, for the message that lists the columns.
    """

    name: str
    kind: Kind
    sample: Sequence[str] = ()
    named: bool = True
    value: Any = None
    scope: str = ""
    n_rows: int | None = None
    remark: str = ""

    @property
    def path(self) -> str:
        return self.scope + self.name

    @property
    def filled(self) -> list[str]:
        """The cells of the sample that are not missing."""
        return [cell.strip() for cell in self.sample if not is_missing(cell)]


class Wanted(Record, frozen=True):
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


class Request(Record, frozen=True):
    """The columns to read, by index. The first of `values` is x.

    Attributes
    ----------
    dates
        How x is written, if it is dates. They come as text, but a table may give ISO's as
        microseconds, whether all or none of them state a zone.
    labels, ys
        Those of `texts` that choose or group the rows, and those of `values` that are y.
    exclude
        Lines whose content does not matter. Each still gives a row.
    keep_every_row
        Whether a line that touches the rows is one of them even if it has no number.
    """

    values: Sequence[int]
    texts: Sequence[int] = ()
    dates: Literal["any form", "ISO", "zoned ISO"] | None = None
    labels: Sequence[int] = ()
    ys: Sequence[int] = ()
    exclude: frozenset[int] = frozenset()
    keep_every_row: bool = False


class Cells(Record, frozen=True):
    """The columns that were read, by index.

    Attributes
    ----------
    numbers, faults
        Each column's values, and by row the text that was no number. Both that and a missing
        value are NaN. A fault is refused only if its row is used.
    gaps
        The rows that follow an empty line or a comment.
    dates
        The column among `numbers` that holds dates.
    """

    table: Table
    numbers: dict[int, Floats]
    faults: dict[int, dict[int, str]]
    texts: dict[int, list[str]]
    n_rows: int
    line_numbers: LineNumbers
    gaps: Integers = np.empty(0, int)
    dates: int | None = None

    @property
    def lines(self) -> Integers:
        """The place of each row in its file."""
        return self.line_numbers.at(np.arange(self.n_rows))

    def name(self, column: int) -> str:
        """What a column is called."""
        return self.table.columns[column].name

    def place(self, row: int) -> str:
        """One row's place in words, such as ``line 14``."""
        return f"{self.table.unit} {self.line_numbers.at(row)}"

    def take(self, rows: Integers) -> Cells:
        """These rows of every column. A lone value stays as it is."""
        numbers = {k: v[rows] if len(v) == self.n_rows else v for k, v in self.numbers.items()}
        faults = {}
        for k, found in self.faults.items():
            unread = np.flatnonzero(np.isnan(numbers[k])).tolist() if found else []
            faults[k] = {row: found[rows[row]] for row in unread if rows[row] in found}
        texts = {k: [cells[row] for row in rows.tolist()] for k, cells in self.texts.items()}
        gaps = np.flatnonzero(np.diff(np.searchsorted(self.gaps, rows, "right"))) + 1
        lines = self.line_numbers.subset(rows)
        return Cells(self.table, numbers, faults, texts, len(rows), lines, gaps, self.dates)

    def refuse_faults(self, column: int, remedy: str) -> None:
        """Refuse the first cell of a column that was no number, or no date."""
        if faults := self.faults[column]:
            text, name = faults[min(faults)], self.name(column)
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
    ordered
        Whether the columns stand in a sequence that their owner chose.
    tail
        The text of each column's last cells, once the table has been read.
    """

    format: Literal["text", "workbook", "JSON", "MAT"]
    columns: list[Column]
    unit: str
    sheet: str | None = None
    ordered = True
    tail: Mapping[int, Sequence[str]]

    @abstractmethod
    def read(self, request: Request) -> Cells:
        """The columns asked for."""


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
        beside = 0 != column.n_rows == columns[index].n_rows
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
