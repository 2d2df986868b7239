"""Reads the chosen columns line by line, and decides what each odd line is."""

import math
from array import array
from bisect import bisect
from collections.abc import Sequence

from polyev.core.errors import DataError, plural
from polyev.readers.cells import (
    is_missing,
    is_number,
    parse_cell,
    resembles_number,
    why_not_a_number,
)
from polyev.readers.text.dialect import COMMENT_MARKS, SPACES, is_blank, is_comment, split
from polyev.readers.text.layout import Layout, is_label, text_amid_numbers

SUMMARIES = {"total", "totals", "sum", "mean", "average", "avg", "median", "sd", "std", "stdev"}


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
    last, last_text
        The number and the text of the latest row.
    ended
        The first line of the footer, once there is one.
    """

    def __init__(self, layout: Layout, separator: str, used: Sequence[int]) -> None:
        self.layout, self.separator, self.used = layout, separator, list(used)
        self.decimal_comma: bool | None = None
        self.values = [array("d") for _ in used]
        self.skipped = array("q", range(1, layout.start + 1))
        self.markers = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
        self.last, self.last_text = 0, ""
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
                self.last, self.last_text = number, line
        for k, column in enumerate(self.values):
            column.extend(flat[k :: len(used)])

    def finish(self) -> None:
        """Refuse a last row that calls itself a total."""
        for cell in split(self.last_text, self.separator):
            if cell.strip(" :").casefold() in SUMMARIES:
                raise DataError(
                    f"the last row is labelled {cell.strip()!r}, so it may be a summary and not a "
                    "point. Remove it, or change its label.",
                    f"line {self.last}",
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
        if not any(numbers):
            if all(map(is_missing, chosen)) and len(cells) == self.layout.width:
                return is_label(cells[0]) and not any(map(is_number, cells)) and not any(chosen)
            return not any(map(resembles_number, cells[:1] if len(cells) == 1 else chosen))
        # A labelled figure after an empty line is a footer, unless the rows have such gaps too.
        gaps = bisect(self.skipped, self.last) - self.layout.start
        apart = self.last and number - self.last > 1 and not gaps
        return bool(apart and not all(numbers) and is_label(cells[0]))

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
