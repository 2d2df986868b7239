"""One row of a sheet, before anything is known about the table."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from polyev.base.errors import DataError
from polyev.readers.cells import is_date, is_missing, is_number

SPACES = " "
COMMENT_MARKS = ("#", "%", "//", "!")

_EMPTY_OR_RULE = re.compile(r'[\s,;|"\x1a\0]*|[-\s,;|:+=_]*(===|---|___)[-\s,;|:+=_]*')


class Record(NamedTuple):
    """A row that is not blank.

    Attributes
    ----------
    line, last_line
        Where it starts and ends, from 1. They differ if a quoted cell holds a line break.
    text
        The row as it is written.
    comment
        Whether it is marked as a comment.
    """

    line: int
    last_line: int
    text: str
    cells: list[str]
    comment: bool

    @property
    def label(self) -> str:
        """The first cell that is not empty."""
        return next((cell for cell in self.cells if cell), "")


def is_blank(text: str) -> bool:
    """Whether a line holds only spaces, bare separators or a ruled line."""
    return bool(_EMPTY_OR_RULE.fullmatch(text[:1000])) and not any(map(str.isalnum, text[1000:]))


def is_comment(text: str, cells: Sequence[str], separator: str) -> bool:
    """Whether a line is a comment, and not a row that starts with a spreadsheet error."""
    if not text.lstrip().startswith(COMMENT_MARKS):
        return False
    first, *rest = cells
    heading = separator == SPACES and not first.strip("#") and not all(map(is_number, rest))
    valued = any(is_number(cell) or is_date(cell) or is_missing(cell) for cell in rest)
    return heading or not (is_missing(first) and valued)


def has_numbered_label(record: Record) -> bool:
    """Whether a row starts with a label such as ``#4``, which only looks like a comment."""
    return len(record.cells) > 1 and bool(re.fullmatch(r"#\d+", record.cells[0].strip()))


def text_amid_numbers(place: str) -> DataError:
    """The refusal for a line that splits the numbers in two."""
    return DataError(
        "there is text between rows of numbers, so this may be two tables or a damaged row. "
        "Correct or remove it, or start it with #.",
        place,
    )
