"""Reads the chosen columns record by record, and decides what each odd record is."""

import math
import re
from array import array
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import dropwhile, islice
from typing import cast

import numpy as np

from polyev.base.arrays import Integers
from polyev.base.errors import DataError, plural
from polyev.data.lines import LineNumbers
from polyev.readers.cells import (
    is_damaged_row,
    is_date,
    is_label,
    is_number,
    is_placeholder,
    parse_cell,
    why_not_a_number,
)
from polyev.readers.columns.dates import has_zone, parse_iso
from polyev.readers.grid.layout import Layout
from polyev.readers.grid.marks import DecimalMarkError, groups_thousands
from polyev.readers.grid.records import SPACES, Record, has_numbered_label, text_amid_numbers
from polyev.readers.table import TAIL_ROWS, Cells, Request

# A bad cell is refused only if its row is used. This many are refused at once, to save memory.
MOST_FAULTS = 10**6
# Records are tried together in batches of up to this many, and judged one by one once this few.
BATCH, FEW = 256, 4
_SUMMARY = re.compile(r"(?i)(grand |sub)?totals?|sum|mean|average|avg|median|all")


def _date_pattern(cell: str) -> str:
    """A cell with 0 for each number and a for each word, so that 3 Mar 2024 is ``0 a 0``."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell.strip()))


class RowReader:
    """The values read so far, and where in the table the reading stands.

    Attributes
    ----------
    numbers, texts
        The values of each column, by its index. A missing number is NaN.
    iso_dates, zoned
        The column among `numbers` that holds ISO dates, if any, and whether they state a zone.
    markers
        The ways in which this file writes a missing value.
    footer
        The first line of the footer, once there is one.
    """

    def __init__(
        self, layout: Layout, separator: str, unit: str, request: Request, comma: bool | None
    ) -> None:
        self.layout, self.separator, self.unit, self.request = layout, separator, unit, request
        self.decimal_comma = comma
        dates = [] if request.dates is None else [request.dates]
        # The columns that tell a row from a title or a footer, x and y first.
        self._keys = [*dates, *request.numbers]
        dated = layout.columns[dates[0]].sample if dates else ()
        self._date_patterns = {form for form in map(_date_pattern, dated[-20:]) if "0" in form}
        self.iso_dates = request.dates if request.iso else None
        self.zoned = request.iso and has_zone(dated)
        self.numbers = {k: array("d") for k in (self._keys if request.iso else request.numbers)}
        self.texts: dict[int, list[str]] = {k: [] for k in request.texts}
        if dates and not request.iso:
            self.texts[dates[0]] = []
        self._within_width = max([*self.numbers, *self.texts]) < layout.width
        self.markers = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
        self.footer: int | None = None
        self.n_rows = 0
        self._faults: dict[int, dict[int, str]] = {k: {} for k in self.numbers}
        self._grouped: dict[int, bool] = {}
        self._first_rows, self._first_lines, self._gaps = array("q"), array("q"), array("q")
        # Where the latest row starts and ends.
        self._line = self._last_line = -1
        self._tail: deque[Record] = deque(maxlen=TAIL_ROWS)

    def add_records(self, records: Iterable[Record]) -> None:
        """Take in some records, of which those above the table are passed over."""
        start = self.layout.first_label if self.request.keep_every_row else self.layout.start
        below = dropwhile(lambda record: record.line < start, records)
        while batch := list(islice(below, BATCH)):
            self._add_batch(batch)

    def count_rows(self, lines: Integers | Sequence[int]) -> None:
        """Note the lines of the rows that were just added to `numbers` and `texts`."""
        if lines[0] != self._line + 1:
            self._first_rows.append(self.n_rows)
            self._first_lines.append(lines[0])
            if self.n_rows and lines[0] != self._last_line + 1:
                self._gaps.append(self.n_rows)
        if lines[-1] - lines[0] >= len(lines):
            breaks = np.flatnonzero(np.diff(lines) != 1) + 1
            self._first_lines.frombytes(np.take(lines, breaks).tobytes())
            for rows in (self._first_rows, self._gaps):
                rows.frombytes((self.n_rows + breaks).tobytes())
        self._line = self._last_line = int(lines[-1])
        self.n_rows += len(lines)

    def finish(self) -> Cells:
        """The columns, once the last record has been added."""
        self._check_for_summaries()
        runs = (np.frombuffer(part, np.int64) for part in (self._first_rows, self._first_lines))
        return Cells(
            self.layout.columns,
            self.unit,
            {k: np.frombuffer(values) for k, values in self.numbers.items()},
            self.texts,
            self._faults,
            self.n_rows,
            LineNumbers(*runs),
            np.frombuffer(self._gaps, np.int64),
            dict(enumerate(zip(*(record.cells for record in self._tail), strict=False))),
        )

    def _is_value(self, cell: str, column: int) -> bool:
        """Whether a cell holds what its column should: a number, or a date in any form."""
        if column == self.request.dates:
            return is_date(cell) or _date_pattern(cell) in self._date_patterns
        return is_number(cell)

    def _add_batch(self, records: list[Record]) -> None:
        """Add plain rows a column at a time, and halve any other batch to find its odd records."""
        if self._add_plain_rows(records):
            return
        if len(records) > FEW:
            self._add_batch(records[: len(records) // 2])
            self._add_batch(records[len(records) // 2 :])
            return
        for record in records:
            if record.line in self.request.exclude:
                # Its numbers are kept if they can be, since a total further down includes them.
                self._add_row(record, numbers=len(record.cells) == self.layout.width)
            elif self._is_row(record):
                self._tail.append(record._replace(cells=self._add_row(record)))

    def _add_plain_rows(self, records: list[Record]) -> bool:
        """Add the records if each is a whole row on one line, with nothing odd in its cells."""
        lines, last_lines, _, rows, comments = zip(*records, strict=True)
        if self.footer or any(comments) or lines != last_lines or not self._within_width:
            return False
        if set(map(len, rows)) != {self.layout.width} or not self.request.exclude.isdisjoint(lines):
            return False
        columns = list(zip(*rows, strict=True))
        dates = self.request.dates
        # A label where a date should be may start a footer.
        if dates in self.texts and not all(cell[:1].isdigit() for cell in columns[dates]):
            return False
        try:
            numbers = [self._plain_numbers(columns[k], k) for k in self.numbers]
        except ValueError:
            return False
        for values, more in zip(self.numbers.values(), numbers, strict=True):
            values.fromlist(more)
        for k, texts in self.texts.items():
            texts.extend(columns[k])
        self.count_rows(lines)
        self._tail.extend(records[-TAIL_ROWS:])
        return True

    def _plain_numbers(self, cells: Sequence[str], column: int) -> list[float]:
        """Numbers as Python writes them, but for the decimal mark. Anything else raises."""
        if column == self.iso_dates:
            moments = [parse_iso(cell, self.zoned) for cell in cells]
            if None in moments:
                raise ValueError
            return cast(list[float], moments)
        joined = "".join(cells)
        if "_" in joined or (self.decimal_comma and "." in joined):
            raise ValueError
        if self.decimal_comma:
            cells = [cell.replace(",", ".") for cell in cells]
        return list(map(float, cells))

    def _add_row(self, record: Record, numbers: bool = True) -> list[str]:
        """Add one row, and return its cells with any that it lacks as empty ones."""
        cells = record.cells + [""] * (len(self.layout.columns) - len(record.cells))
        for k, values in self.numbers.items():
            values.append(self._parse(cells[k], k, record.line) if numbers else math.nan)
        for k, texts in self.texts.items():
            texts.append(cells[k])
        self.count_rows([record.line])
        self._last_line = record.last_line
        return cells

    def _parse(self, cell: str, column: int, line: int) -> float:
        if column == self.iso_dates:
            value = parse_iso(cell, self.zoned)
        else:
            value = parse_cell(cell, bool(self.decimal_comma))
            if value is None and self._groups_thousands(cell, column):
                value = parse_cell(cell, bool(self.decimal_comma), grouped=True)
        if value is None:
            self._faults[column][self.n_rows] = cell
            other_mark = column != self.iso_dates and is_number(cell) and re.search("[.,]", cell)
            used = line not in self.request.exclude
            if (other_mark and used) or len(self._faults[column]) > MOST_FAULTS:
                cause = why_not_a_number(cell, self.layout.columns[column].name)
                raise (DecimalMarkError if other_mark else DataError)(cause, f"{self.unit} {line}")
        elif math.isnan(value):
            self.markers.add(cell)
        return math.nan if value is None else value

    def _groups_thousands(self, cell: str, column: int) -> bool:
        if self.decimal_comma is None or not is_number(cell):
            return False
        if column not in self._grouped:
            sample = self.layout.columns[column].sample
            self._grouped[column] = groups_thousands(sample, self.decimal_comma, self.separator)
        return self._grouped[column]

    def _is_row(self, record: Record) -> bool:
        """Whether a record is a row, and not a comment, a title or a footer."""
        cells = record.cells
        chosen = [cells[k] if k < len(cells) else "" for k in self._keys]
        valued = list(map(self._is_value, chosen, self._keys))
        if record.comment and not self._is_labelled_row(record, all(valued)):
            return False
        if self.footer:
            if all(valued[:2]) or (len(cells) > 1 and all(map(is_number, cells))):
                raise text_amid_numbers(f"{self.unit} {self.footer}")
            return False
        kept = self.request.keep_every_row and (not self.n_rows or not self._is_apart(record))
        if not kept and self._is_outside(record, chosen, valued):
            self.footer = record.line if self.n_rows else None
            return False
        if len(cells) != self.layout.width and not (kept and len(cells) == 1 and not any(valued)):
            self._check_width(record)
        return True

    def _is_labelled_row(self, record: Record, complete: bool) -> bool:
        """Whether a record that starts like a comment is a row. If it may be, it is refused."""
        if len(record.cells) != self.layout.width or not self.layout.labelled:
            return False
        if complete and not has_numbered_label(record):
            raise DataError(
                "this could be a comment, or a row whose label starts like one. "
                f"Change its label, or give --exclude {record.line}.",
                f"{self.unit} {record.line}",
            )
        return has_numbered_label(record)

    def _is_apart(self, record: Record) -> bool:
        """Whether a record follows a gap, in a table that has had none."""
        return self.n_rows > 0 and record.line > self._last_line + 1 and not self._gaps

    def _is_outside(self, record: Record, chosen: Sequence[str], valued: Sequence[bool]) -> bool:
        regular = len(record.cells) == self.layout.width
        if not any(valued):
            if regular and all(map(is_placeholder, chosen)):
                return False
            return not is_damaged_row(record.cells, self._keys)
        # A labelled figure that is set apart is a footer.
        in_place_of_value = record.cells.index(record.label) == min(self.layout.filled)
        labelled = is_label(record.label) and (in_place_of_value or not regular)
        return self._is_apart(record) and labelled and not all(valued)

    def _check_width(self, record: Record) -> None:
        """A row may lack or add trailing text. Any other difference could shift a number."""
        layout, cells = self.layout, record.cells
        strays = [k for k, cell in enumerate(cells) if k not in layout.numeric and is_number(cell)]
        shifted = self.separator == SPACES and min(layout.filled) > 0
        if strays or shifted or len(cells) <= max(layout.filled):
            raise DataError(
                f"this row has {plural(len(cells), 'field')} where the others have {layout.width}. "
                "Look for a stray or lost separator, a decimal comma or a thousands separator, "
                "and write NA for a missing value.",
                f"{self.unit} {record.line}",
            )

    def _check_for_summaries(self) -> None:
        """Refuse a late row labelled as a total, unless the label is one that the rows use."""
        usual = self.layout.rows[0]
        for record in self._tail:
            if not _SUMMARY.search(record.text):
                continue
            for k, cell in enumerate(record.cells):
                repeated = sum(other.cells[k : k + 1] == [cell] for other in self._tail) > 1
                in_use = cell in usual or (k in self.request.labels and repeated)
                if _SUMMARY.fullmatch(cell.strip(" :")) and not in_use:
                    raise DataError(
                        f"this row is labelled {cell.strip()!r}, so it may be a summary and not a "
                        f"point. Give --exclude {record.line}, or change its label if it is one.",
                        f"{self.unit} {record.line}",
                    )
