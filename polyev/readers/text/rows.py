"""Reads the chosen columns line by line, and decides what each odd line is."""

import math
import re
from array import array
from bisect import bisect
from collections.abc import Sequence

from polyev.base.errors import DataError, plural
from polyev.readers.cells import (
    is_damaged_row,
    is_label,
    is_missing,
    is_number,
    parse_cell,
    why_not_a_number,
)
from polyev.readers.text.dialect import COMMENT_MARKS, SPACES, is_blank, is_comment, split
from polyev.readers.text.layout import Layout, text_amid_numbers

_SUMMARY = re.compile(r"(?i)(grand |sub)?totals?|sum|mean|average|avg|median|all")


class Rows:
    """The values read so far, and where in the table the reading stands.

    Attributes
    ----------
    values
        One array for each of the `used` columns. A missing value is NaN.
    skipped
        The numbers of the lines that gave no row.
    markers
        The ways in which this file writes a missing value.
    last
        The line of the latest row.
    ended
        The first line of the footer, once there is one.
    """

    def __init__(self, layout: Layout, separator: str, used: Sequence[int]) -> None:
        self.layout, self.separator, self.used = layout, separator, list(used)
        self.decimal_comma: bool | None = None
        self.values = [array("d") for _ in used]
        self.skipped = array("q", range(1, layout.start + 1))
        self.markers = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
        self.last = 0
        self.ended: int | None = None

    def read(self, lines: Sequence[str], first: int) -> None:
        """Take in some lines, of which the first has number `first`."""
        width, used, comma = self.layout.width, self.used, bool(self.decimal_comma)
        separator, labelled = self.separator, 0 not in used
        plain = max(used) < width and not self.ended
        flat: list[float] = []
        for number, line in enumerate(lines, first):
            cells = split(line, separator)
            row: list[float] | None = None
            if plain and len(cells) == width and "_" not in line:
                try:
                    if not comma:
                        row = [float(cells[k]) for k in used]
                    elif "." not in line:
                        row = [float(cells[k].replace(",", ".")) for k in used]
                except ValueError:
                    pass
            if row is None or (labelled and line.lstrip().startswith(COMMENT_MARKS)):
                row = self._judge(line, cells, number)
                plain = plain and not self.ended
            if row is None:
                self.skipped.append(number)
            else:
                flat += row
                self.last = number
        for k, column in enumerate(self.values):
            column.extend(flat[k :: len(used)])

    def check_for_summaries(self, head: str, tail: Sequence[str], last: int) -> None:
        """Refuse a total in `tail`, which ends at line `last`, unless the first row is one too."""
        usual = split(head, self.separator)
        skipped = self.skipped[-len(tail) :]
        for number, line in enumerate(tail, last - len(tail) + 1):
            if number in skipped or not _SUMMARY.search(line):
                continue
            for cell in split(line, self.separator):
                if _SUMMARY.fullmatch(cell.strip(" :")) and cell not in usual:
                    raise DataError(
                        f"this row is labelled {cell.strip()!r}, so it may be a summary and not a "
                        "point. Remove it, or change its label.",
                        f"line {number}",
                    )

    def _judge(self, line: str, cells: list[str], number: int) -> list[float] | None:
        """The row that a line holds, or None if it holds none."""
        if is_blank(line):
            return None
        chosen = [cells[k] if k < len(cells) else "" for k in self.used]
        numbers = list(map(is_number, chosen))
        if is_comment(line, self.separator):
            if all(numbers) and len(cells) == self.layout.width and 0 not in self.layout.numeric:
                raise DataError(
                    "this could be a comment, or a row whose label starts like one. "
                    "Remove the line, or change its label.",
                    f"line {number}",
                )
            return None
        if self.ended:
            only_numbers = len(cells) > 1 and all(map(is_number, cells))
            if all(numbers[:2]) or only_numbers:
                raise text_amid_numbers(self.ended)
            return None
        if self._is_outside(cells, chosen, numbers, number):
            self.ended = number if self.last else None
            return None
        if len(cells) != self.layout.width:
            self._check_width(cells, number)
        row = []
        for k, cell in zip(self.used, chosen, strict=True):
            value = parse_cell(cell, bool(self.decimal_comma))
            if value is None:
                name = self.layout.columns[k].name
                raise DataError(why_not_a_number(cell, name), f"line {number}")
            if math.isnan(value):
                self.markers.add(cell)
            row.append(value)
        return row

    def _is_outside(
        self, cells: list[str], chosen: list[str], numbers: list[bool], number: int
    ) -> bool:
        """Whether a line is a title or a footer, and not a row."""
        regular = len(cells) == self.layout.width
        if not any(numbers):
            return not (regular and all(map(is_missing, chosen))) and not is_damaged_row(
                cells, self.used
            )
        # A labelled figure after an empty line is a footer, unless the rows have such gaps too.
        gaps = bisect(self.skipped, self.last) - self.layout.start
        apart = self.last and number - self.last > 1 and not gaps
        labelled = is_label(cells[0]) and (0 in self.layout.filled or not regular)
        return bool(apart and labelled and not all(numbers))

    def _check_width(self, cells: list[str], number: int) -> None:
        """A row may lack or add trailing text. Any other difference could shift a number."""
        layout = self.layout
        strays = [k for k, cell in enumerate(cells) if k not in layout.numeric and is_number(cell)]
        shifted = self.separator == SPACES and min(layout.filled) > 0
        if strays or shifted or len(cells) <= max(layout.filled):
            raise DataError(
                f"this row has {plural(len(cells), 'field')} where the others have {layout.width}. "
                "Look for a stray or lost separator, a decimal comma or a thousands separator, "
                "and write NA for a missing value.",
                f"line {number}",
            )
