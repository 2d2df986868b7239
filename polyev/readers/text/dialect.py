"""How the lines of a text table are cut into cells."""

import csv
import re
from collections.abc import Iterable, Sequence

from polyev.readers.cells import is_date, is_missing, is_number, is_value
from polyev.readers.grid.records import SPACES

# Where two separators explain the numbers equally well, the earlier one wins.
SEPARATORS = ("\t", ";", ",", "|", SPACES)


def split(line: str, separator: str) -> list[str]:
    """The cells of one line. If a quote is left open, the last cell ends in a newline."""
    if '"' in line:
        try:
            return split_quoted([line], separator, strict=False)
        except csv.Error:  # a cell of over 128 kB
            return [line]
    if separator != SPACES:
        return line.split(separator)
    # A no-break space groups digits, so it does not separate cells.
    return line.split() if line.isascii() else re.findall(r"[^ \t]+", line)


def split_quoted(lines: Iterable[str], separator: str, strict: bool) -> list[str]:
    """The cells of the first record in some lines, by RFC 4180. Only its own lines are taken."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip(" ") for line in lines)
    ended = (f"{line}\n" for line in lines)
    return next(csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict))


def without_trailing_comment(cells: list[str], separator: str) -> list[str]:
    """The cells up to a # that follows a number. In ``Lot 12 # 4`` it is part of a label."""
    for k, cell in enumerate(cells[1:], 1):
        if separator == SPACES:
            marked = cell == "#" or (cell.startswith("#") and not is_missing(cell))
            if marked and is_number(cells[k - 1]) and sum(map(is_number, cells[:k])) > 1:
                return cells[:k]
        elif " #" in cell and not any(map(is_number, cells[k + 1 :])):
            number = cell[: cell.index(" #")]
            if is_number(number):
                return [*cells[:k], number]
    return cells


def find_separator(lines: Sequence[str]) -> str:
    """The separator that turns the most digits of some lines into numbers and dates."""
    rows = list(filter(re.compile(r"\d").search, lines))
    rows = rows[:: 1 + len(rows) // 24]
    text = "".join(rows).replace("\t", "\t ")
    present = [separator for separator in SEPARATORS if separator in text]
    if len(present) < 2:
        # A column of dates with their times has spaces, and no separator.
        alone = present == [SPACES] and 2 * sum(map(is_date, rows)) > len(rows)
        return present[0] if present and not alone else ","
    votes = dict.fromkeys(present, 0)
    for line in rows:
        scores = {separator: _digits_explained(line, separator) for separator in present}
        for separator in present:
            if scores[separator] == max(scores.values()):
                votes[separator] += scores[separator]
    # One title with a number in it must not tip the balance towards spaces.
    best = next(s for s in present if votes[s] >= 0.7 * max(votes.values()))
    return "," if best == SPACES and _has_comma_header(lines, rows) else best


def _has_comma_header(lines: Sequence[str], rows: Sequence[str]) -> bool:
    """Whether a header shows that ``Sample 1,15`` is two cells, and holds no decimal comma."""
    counts = {row.count(",") for row in rows if "," in row}
    headers = (line for line in lines if re.search(r"[^\d\s],[^\d\s]", line))
    return any(counts == {header.count(",")} for header in headers)


def _digits_explained(line: str, separator: str) -> int:
    """How many digits a separator leaves in numbers and dates. Tabs allow labels such as Std 1."""
    cells = split(line, separator)
    values = list(filter(is_value, cells))
    if len(cells) == 1 or not values:
        return 0
    if separator in "\t;":
        values += [c for c in cells if c[:1].isalpha() and c not in values and "." not in c]
    return sum(map(str.isdigit, "".join(values)))
