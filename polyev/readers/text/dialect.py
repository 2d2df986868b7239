"""How a table's lines are written: separator, quotes, comments and decimal mark."""

import csv
import re
from collections.abc import Iterable, Sequence

from polyev.base.errors import DataError
from polyev.readers.cells import is_missing, is_number

SPACES = " "
# Where two separators explain the numbers equally well, the earlier one wins.
SEPARATORS = ("\t", ";", ",", "|", SPACES)
COMMENT_MARKS = ("#", "%", "//", "!")

_WORD = re.compile(r'"([^"]*)"|([^ \t]+)')
_EMPTY_OR_RULE = re.compile(r'[\s,;|"\x1a]*|[-\s,;|:+=_]*(===|---|___)[-\s,;|:+=_]*')
_TRAILING_COMMENT = re.compile(r"(?<=\d)\s+#\s[^\"]*$")
_EITHER_MARK = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    if "#" in line:
        line = _TRAILING_COMMENT.sub("", line)
    if separator == SPACES:
        if '"' in line or not line.isascii():  # a no-break space groups digits
            return [quoted or word for quoted, word in _WORD.findall(line)]
        return line.split()
    if '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def is_blank(line: str) -> bool:
    """Whether a line holds only spaces, bare separators or a ruled line."""
    return bool(_EMPTY_OR_RULE.fullmatch(line[:1000])) and not any(map(str.isalnum, line[1000:]))


def is_comment(line: str, separator: str) -> bool:
    """Whether a line is a comment, and not a row that starts with a spreadsheet error."""
    if not line.lstrip().startswith(COMMENT_MARKS):
        return False
    first, *rest = split(line, separator)
    heading = separator == SPACES and not first.strip("#") and not all(map(is_number, rest))
    return heading or not (is_missing(first) and any(is_number(c) or is_missing(c) for c in rest))


def find_separator(lines: Sequence[str]) -> str:
    """The separator that turns the most digits of some lines into numbers."""
    rows = [
        line
        for line in lines
        if re.search(r"\d", line) and not line.lstrip().startswith(COMMENT_MARKS)
    ]
    rows = rows[:: 1 + len(rows) // 24]
    text = "".join(rows).replace("\t", "\t ")
    present = [separator for separator in SEPARATORS if separator in text]
    if len(present) < 2:
        return present[0] if present else ","

    def score(line: str, separator: str) -> int:
        cells = split(line, separator)
        if len(cells) == 1:
            return 0
        return sum(sum(map(str.isdigit, cell)) for cell in cells if is_number(cell))

    votes = dict.fromkeys(present, 0)
    for line in rows:
        scores = {separator: score(line, separator) for separator in present}
        for separator in present:
            if scores[separator] == max(scores.values()):
                votes[separator] += scores[separator]
    # One title with a number in it must not tip the balance towards spaces.
    return next(s for s in present if votes[s] >= 0.7 * max(votes.values()))


def has_decimal_comma(rows: Iterable[Sequence[str]], separator: str) -> bool | None:
    """Whether the numbers in these cells have a decimal comma; None if they have no mark at all.

    The first cell that can be read only one way decides. Cells such as 1,234 cannot.
    """
    unsure: dict[int, str] = {}
    whole: set[int] = set()
    hundreds: set[int] = set()
    for row in rows:
        for column, cell in enumerate(map(str.strip, row)):
            if _EITHER_MARK.fullmatch(cell):
                unsure[column] = cell if cell.endswith("0") else unsure.get(column, cell)
            elif (marks := re.findall("[.,]", cell)) and is_number(cell):
                return bool(marks[-1] == ",") != (marks.count(marks[-1]) > 1)
            elif re.fullmatch(r"-?[1-9]\d{0,2}", cell):
                (hundreds if len(cell.lstrip("-")) == 3 else whole).add(column)
    if not unsure:
        return None
    # Semicolons go with decimal commas, and points are decimal elsewhere. But in a column that
    # runs 950, 1.075, or one that pads 1.200 and not 85, the mark may well group thousands.
    for column, cell in unsure.items():
        padded = cell.endswith("0") and column in whole | hundreds and separator != ","
        if padded or (column in hundreds if separator == ";" else "," in cell):
            raise DataError(
                f"the mark in {cell} could be a decimal mark or a thousands separator. "
                "Save the numbers with decimal points, commas between them and no grouping."
            )
    return "," in next(iter(unsure.values()))


def join_quoted(lines: list[str], separator: str) -> list[str]:
    """Move the rest of a quoted cell that spans lines onto its first, leaving those lines empty."""
    opening = re.compile(rf'(^|{re.escape(separator)}) *"(?:[^"]|"")*$')
    start = 0
    while start < len(lines):
        if lines[start].count('"') % 2 and opening.search(lines[start]):
            later = range(start + 1, min(start + 50, len(lines)))
            stop = next((k + 1 for k in later if lines[k].count('"') % 2), start + 1)
            # If two of the lines hold rows of numbers, the quote is a stray and would swallow one.
            rows = [line.split(separator) for line in lines[start:stop]]
            if sum(len(row) >= len(rows[0]) and any(map(is_number, row)) for row in rows) < 2:
                lines[start:stop] = [" ".join(lines[start:stop])] + [""] * (stop - start - 1)
        start += 1
    return lines
