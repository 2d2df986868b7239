"""Reads the chosen columns of a sheet, and decides what each odd record among the rows is."""

import re
from abc import abstractmethod
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, dropwhile, islice

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError, plural
from polyev.data.lines import LineNumbers
from polyev.readers import marks
from polyev.readers.cells import (
    is_damaged_row,
    is_date,
    is_label,
    is_number,
    is_placeholder,
    parse_cell,
    parse_iso,
)
from polyev.readers.grid.layout import Layout
from polyev.readers.grid.records import SPACES, Record, text_amid_numbers
from polyev.readers.table import TAIL_ROWS, Cells, Request, Table, Wanted

# A bad cell is refused only if its row is used. This many are refused at once, to save memory.
MOST_FAULTS = 10**6
BATCH = 64
_NUMBERS = re.compile(r"(?: *+-?[0-9]++[.,]?[0-9]*+(?:[eE][-+]?[0-9]++)?\n)++")
_SUMMARIES = {"total", "totals", "subtotal", "subtotals", "grand total", "sum", "all"}
_SUMMARIES |= {"mean", "average", "avg", "median"}


class Grid(Table):
    """The table in a sheet of cells that can be read from its top any number of times."""

    separator: str

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """Every record, from the top."""

    @abstractmethod
    def feed(self, rows: RowReader) -> None:
        """Give `rows` every record."""

    def with_columns(self, wanted: Wanted | None) -> Grid:
        """The sheet, once its block of numbers and its header are found, if columns are wanted."""
        if wanted is not None:
            self.layout = Layout(self.records(), self.separator, self.unit, wanted)
            self.columns = self.layout.columns
        return self

    def read(self, request: Request) -> Cells:
        """The columns asked for."""
        try:
            self.feed(rows := RowReader(self, request))
        except marks.DoubtfulMarkError:  # the rest of a large file may show what the mark means
            columns = map(self._column, request.values[bool(request.dates) :])
            comma = bool(marks.has_decimal_comma(columns, self.separator))
            self.feed(rows := RowReader(self, request, comma))
        rows.check_for_summaries()
        self.tail = dict(enumerate(zip(*(record.cells for record in rows.tail), strict=False)))
        return rows.cells()

    def _column(self, k: int) -> Iterator[str]:
        rows = (r.cells for r in self.records() if r.line >= self.layout.start and not r.comment)
        return (cells[k] for cells in rows if k < len(cells))


class RowReader:
    """The values read so far, and where in the table the reading stands.

    Attributes
    ----------
    decimal_comma
        Unless it is given, it is None until the first number with a mark settles it.
    markers
        The ways in which this file writes a missing value.
    footer
        The first line of the footer, once there is one.
    """

    def __init__(self, grid: Grid, request: Request, decimal_comma: bool | None = None) -> None:
        self.grid, self.layout, self.request = grid, grid.layout, request
        x, as_text = request.values[0], request.dates == "any form"
        self.numbers = {k: array("d") for k in request.values if not (as_text and k == x)}
        self.texts: dict[int, list[str]] = {k: [] for k in request.texts}
        if as_text:
            self.texts[x] = []
        self.decimal_comma, self._mark_is_final = decimal_comma, decimal_comma is not None
        self.markers = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
        self.footer: int | None = None
        self.tail: deque[Record] = deque(maxlen=TAIL_ROWS)
        self.n_rows = self._last_line = 0
        self._dates = x if request.dates else None
        dated = grid.columns[x].sample[-20:] if request.dates else ()
        self._date_patterns = {form for form in map(_date_pattern, dated) if "0" in form}
        self._faults: dict[int, dict[int, str]] = {k: {} for k in self.numbers}
        self._first_rows, self._first_lines, self._gaps = array("q"), array("q"), array("q")
        self._offset = 0  # the line of the latest row, less its index

    def add_records(self, records: Iterable[Record]) -> None:
        """Take in the rows among some records. Those above the table are passed over."""
        start = self.layout.first_label if self.request.keep_every_row else self.layout.start
        below, first_row = dropwhile(lambda record: record.line < start, records), self.n_rows
        columns: dict[int, list[str]] = {k: [] for k in (*self.numbers, *self.texts)}
        while batch := list(islice(below, BATCH)):
            rows = self._rows_among(batch)
            for k, cells in columns.items():
                cells += [row[k] if k < len(row) else "" for row in rows]
        if self.decimal_comma is None:
            plain = (k for k in self.numbers if k != self._dates)
            seen = (chain(self.grid.columns[k].sample, columns[k]) for k in plain)
            self.decimal_comma = marks.has_decimal_comma(seen, self.grid.separator)
        self.add_columns({k: self._parse(k, columns[k], first_row) for k in self.numbers}, columns)
        for k, faults in self._faults.items():
            if len(faults) > MOST_FAULTS:
                self.cells().refuse_faults(k, "Correct it, or choose another column.")

    def count_rows(self, line: int, last_line: int, count: int) -> None:
        """Note the first and the last line of some rows that have no gap between them."""
        if line - self.n_rows != self._offset:
            self._offset = line - self.n_rows
            self._first_rows.append(self.n_rows)
            self._first_lines.append(line)
            if self.n_rows and line > self._last_line + 1:
                self._gaps.append(self.n_rows)
        self.n_rows, self._last_line = self.n_rows + count, last_line

    def add_columns(self, numbers: Mapping[int, Floats], texts: Mapping[int, list[str]]) -> None:
        """Add the cells of rows that have been counted."""
        for k, values in self.numbers.items():
            values.frombytes(numbers[k].view(np.uint8).data)
        for k, cells in self.texts.items():
            cells.extend(texts[k])

    def cells(self) -> Cells:
        """The columns, once the last record has been added."""
        numbers = {k: np.frombuffer(values) for k, values in self.numbers.items()}
        lines = LineNumbers(np.asarray(self._first_rows), np.asarray(self._first_lines))
        gaps = np.asarray(self._gaps)
        return Cells(self.grid, numbers, self._faults, self.texts, self.n_rows, lines, gaps)

    def _rows_among(self, records: list[Record]) -> list[list[str]]:
        """The cells of those records that are rows, which are counted."""
        rows, width = [record.cells for record in records], self.layout.width
        first, last, key = records[0].line, records[-1].last_line, self.request.values[-1]
        # Usually they are whole rows with a number in each, and no gap between them.
        odd = self.footer or self.request.exclude or any(record.comment for record in records)
        whole = last - first < len(rows) and set(map(len, rows)) == {width} and key < width
        adjacent = not self.n_rows or first == self._last_line + 1
        is_plain = whole and adjacent and not odd
        if is_plain and _NUMBERS.fullmatch("\n".join([row[key] for row in rows]) + "\n"):
            self.tail.extend(records)
            self.count_rows(first, last, len(rows))
            return rows
        rows = []
        for record in records:
            if record.line in self.request.exclude:
                # Its numbers are kept if they can be, since a total further down includes them.
                rows.append(record.cells if len(record.cells) == width else [])
            elif self._is_row(record):
                rows.append(record.cells)
                self.tail.append(record)
            else:
                continue
            self.count_rows(record.line, record.last_line, 1)
        return rows

    def _parse(self, column: int, cells: list[str], first_row: int) -> Floats:
        """The numbers in one column of some rows. Its faults and missing values are noted."""
        comma, sample = bool(self.decimal_comma), self.layout.columns[column].sample
        if column == self._dates:
            values = [parse_iso(cell, self.request.dates == "zoned ISO") for cell in cells]
        else:
            values = marks.parse_cells(cells, comma)
            if None in values and marks.groups_thousands(sample, comma, self.grid.separator):
                values = [parse_cell(cell, comma, grouped=True) for cell in cells]
        numbers, faults = marks.with_faults(values, cells)
        other_mark = column != self._dates and any(map(is_number, faults.values()))
        if other_mark and not self._mark_is_final:
            raise marks.DoubtfulMarkError("the numbers have both marks.")
        self._faults[column].update((first_row + row, text) for row, text in faults.items())
        self.markers |= {cells[r] for r in np.flatnonzero(np.isnan(numbers)) if r not in faults}
        return numbers

    def _is_value(self, cell: str, column: int) -> bool:
        """Whether a cell holds what its column should: a number, or a date in any form."""
        if column == self._dates:
            return is_date(cell) or _date_pattern(cell) in self._date_patterns
        return is_number(cell)

    def _is_row(self, record: Record) -> bool:
        """Whether a record is a row, and not a comment, a title or a footer."""
        cells, keys = record.cells, self.request.values
        regular = len(cells) == self.layout.width
        # Whether the record follows a gap, in a table that has had none.
        apart = self.n_rows > 0 and record.line > self._last_line + 1 and not self._gaps
        chosen = [cells[k] if k < len(cells) else "" for k in keys]
        valued = list(map(self._is_value, chosen, keys, strict=True))
        if record.comment and not self._is_labelled_row(record, all(valued)):
            return False
        if self.footer:
            if all(valued[:2]) or (len(cells) > 1 and all(map(is_number, cells))):
                raise text_amid_numbers(f"{self.grid.unit} {self.footer}")
            return False
        kept = self.request.keep_every_row and not apart
        if any(valued):  # a labelled figure that is set apart is a footer
            first = next(k for k, cell in enumerate(cells) if cell)
            labelled = is_label(cells[first]) and (first == min(self.layout.filled) or not regular)
            outside = apart and labelled and not all(valued)
        else:
            unfilled = regular and all(map(is_placeholder, chosen))
            outside = not (kept or unfilled or is_damaged_row(cells, keys))
        if outside:
            self.footer = record.line if self.n_rows else None
        elif not regular and not (kept and len(cells) == 1 and not any(valued)):
            self._check_width(record)
        return not outside

    def _is_labelled_row(self, record: Record, complete: bool) -> bool:
        """Whether a record that starts like a comment is a row. If it may be, it is refused."""
        if len(record.cells) != self.layout.width or not self.layout.labelled:
            return False
        if complete and not record.has_numbered_label:
            raise DataError(
                "this could be a comment, or a row whose label starts like one. "
                f"Change its label, or give --exclude {record.line}.",
                f"{self.grid.unit} {record.line}",
            )
        return record.has_numbered_label

    def _check_width(self, record: Record) -> None:
        """A row may lack or add trailing text. Any other difference could shift a number."""
        layout, cells = self.layout, record.cells
        strays = [k for k, cell in enumerate(cells) if k not in layout.numeric and is_number(cell)]
        shifted = self.grid.separator == SPACES and min(layout.filled) > 0
        if strays or shifted or len(cells) <= max(layout.filled):
            raise DataError(
                f"this row has {plural(len(cells), 'field')} where the others have {layout.width}. "
                "Look for a stray or lost separator, a decimal comma or a thousands separator, "
                "and write NA for a missing value.",
                f"{self.grid.unit} {record.line}",
            )

    def check_for_summaries(self) -> None:
        """Refuse a late row labelled as a total, unless the label is one that the rows use."""
        for record in self.tail:
            for k, cell in enumerate(record.cells):
                is_summary = cell.strip(" :").casefold() in _SUMMARIES
                if not is_summary or cell in self.layout.rows[0].cells:
                    continue
                repeated = sum(other.cells[k : k + 1] == [cell] for other in self.tail) > 1
                if not (repeated and k in self.request.labels):
                    raise DataError(
                        f"this row is labelled {cell.strip()!r}, so it may be a summary and not a "
                        f"point. Give --exclude {record.line}, or change its label if it is one.",
                        f"{self.grid.unit} {record.line}",
                    )


def _date_pattern(cell: str) -> str:
    """A cell with 0 for each number and a for each word, so that 3 Mar 2024 is ``0 a 0``."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell.strip()))
