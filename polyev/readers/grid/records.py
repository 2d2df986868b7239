"""One row of a sheet, before anything is known about the table."""

import re
from functools import cached_property

from polyev.base.errors import DataError
from polyev.readers.cells import is_missing, is_number, is_value

SPACES = " "
COMMENT_MARKS = ("#", "%", "//", "!")
_EMPTY_OR_RULE = r'[\s,;|"\x1a\0]*|[-\s,;|:+=_]*(===|---|___)[-\s,;|:+=_]*'


class Record:
    """A row that is not blank. Its `last_line` is not its first if a cell holds a line break."""

    def __init__(self, line: int, text: str, cells: list[str], separator: str) -> None:
        self.line = self.last_line = line
        self.text, self.cells = text, cells
        self.comment = not text[0].isalnum() and _is_comment(text, cells, separator)

    @cached_property
    def values(self) -> frozenset[int]:
        """The columns in which it has a number, a date or a time."""
        return frozenset([k for k, cell in enumerate(self.cells) if is_value(cell)])

    @property
    def dates(self) -> set[int]:
        """Those of `values` that are no number."""
        return {k for k in self.values if not is_number(self.cells[k])}

    @property
    def pattern(self) -> tuple[frozenset[int], int]:
        return self.values, len(self.cells)

    @property
    def has_numbered_label(self) -> bool:
        """Whether it starts with a label such as ``#4``, which only looks like a comment."""
        return len(self.cells) > 1 and bool(re.fullmatch(r"#\d+", self.cells[0].strip()))


def is_blank(text: str) -> bool:
    """Whether a line holds only spaces, bare separators or a ruled line."""
    return not any(map(str.isalnum, text)) and bool(re.fullmatch(_EMPTY_OR_RULE, text[:1000]))


def _is_comment(text: str, cells: list[str], separator: str) -> bool:
    """Whether a line is a comment, and not a row that starts with a spreadsheet error."""
    if not text.lstrip().startswith(COMMENT_MARKS):
        return False
    first, *rest = cells
    heading = separator == SPACES and not first.strip("#") and not all(map(is_number, rest))
    valued = any(is_value(cell) or is_missing(cell) for cell in rest)
    return heading or not (is_missing(first) and valued)


def text_amid_numbers(place: str) -> DataError:
    """The refusal for a line that splits the numbers in two."""
    return DataError(
        "there is text between rows of numbers, so this may be two tables or a damaged row. "
        "Correct or remove it, or start it with #.",
        place,
    )
