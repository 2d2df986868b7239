"""Finds the block of numbers among a file's first lines, and what each of its columns holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from polyev.base.errors import DataError
from polyev.readers.cells import (
    is_damaged_row,
    is_date,
    is_label,
    is_missing,
    is_number,
    resembles_number,
)
from polyev.readers.columns import Column, Wanted, bare
from polyev.readers.text.dialect import is_blank, is_comment, split
from polyev.readers.text.header import Shape, find_names, holds_names

# The block must start within this many lines, comments and empty lines aside.
HEAD = 1000
# A run of this many rows of numbers is the table, whatever follows.
CONVINCING = 200
INDEX_NAMES = ("", "index", "unnamed: 0", "#", "no", "no.", "nr", "id", "row", "obs", "n", "i")


@dataclass(frozen=True)
class Layout:
    """Where a table starts and what its rows look like.

    Attributes
    ----------
    start
        The index of its first line.
    width
        The usual number of cells in a row.
    filled, numeric
        The columns that usually hold a number, and those that ever do.
    """

    start: int
    width: int
    filled: frozenset[int]
    numeric: frozenset[int]
    columns: list[Column]


@dataclass(frozen=True)
class _Line:
    index: int
    cells: list[str]
    numbers: frozenset[int]


def find_layout(lines: Sequence[str], separator: str, wanted: Wanted) -> Layout:
    """The layout of the table in `lines`."""
    content, run = _best_run(lines, separator)
    patterns = Counter((line.numbers, len(line.cells)) for line in run if line.numbers)
    filled, width = max(patterns, key=lambda key: (len(key[0]) > 1, patterns[key], len(key[0])))
    first = next(line for line in run if line.numbers == filled)
    position = _climb(content, content.index(first), first, lines, wanted, run)
    _check_above(content[:position], first, wanted)
    start = content[position].index
    rows = [line for line in content[position:] if line.index <= run[-1].index]
    regular = [line for line in rows if len(line.cells) == width]
    numeric = frozenset().union(*(line.numbers for line in regular))

    above = list(lines[:start])
    if position and _has_row_names(content[position - 1], first, lines):
        header = content[position - 1].index
        above[header] = f'""{separator}{lines[header]}'
    used = [k for k in range(width) if all(line.cells[k].strip() for line in regular[:20])]
    shape = Shape(width, max(len(r.cells) for r in rows), max(filled) + 1, max(used, default=0) + 1)
    names = find_names(above, separator, shape, wanted)
    if not names:
        _check_first_row(rows, filled, wanted)
    numeric |= {k for line in rows for k in line.numbers if k < len(names)}
    return Layout(start, width, filled, numeric, _columns(names, regular, numeric, width))


def _has_row_names(header: _Line, row: _Line, lines: Sequence[str]) -> bool:
    """Whether rows start with R's quoted row names, which have no name above them."""
    quoted = lines[row.index].startswith('"') and lines[header.index].startswith('"')
    return quoted and len(header.cells) == len(row.cells) - 1 > 1


def _check_above(above: list[_Line], typical: _Line, wanted: Wanted) -> None:
    """Refuse a row above the table, unless it is a labelled setting above the one true header."""
    headers = [line.index for line in above if holds_names(line.cells, wanted.names)]
    for k, line in enumerate(above):
        if (line.numbers, len(line.cells)) != (typical.numbers, len(typical.cells)):
            continue
        setting = is_label(line.cells[0]) and headers and line.index < headers[0]
        if not setting and not _is_header(line, wanted):
            text = next((other for other in above[k:] if not other.numbers), line)
            raise text_amid_numbers(text.index + 1)


def _check_first_row(rows: list[_Line], filled: frozenset[int], wanted: Wanted) -> None:
    """Refuse a first row that may be a header whose names are numbers."""
    first, *rest = rows
    counting = first.cells == [str(k) for k in range(len(first.cells))]  # as pandas writes
    counting = counting and len(rest) > 1 and all("." in c for row in rest for c in row.cells if c)
    unread = wanted.x and wanted.y and "1" not in (wanted.x, wanted.y)
    if counting or (unread and 0 in filled and is_label(first.cells[0])):
        raise DataError(
            "this line could be the names of the columns or the first point. "
            "Write words in its place if it is names, or above it if it is a point.",
            f"line {first.index + 1}",
        )


def text_amid_numbers(line: int) -> DataError:
    """The refusal for a line that splits the numbers in two."""
    return DataError(
        "there is text between rows of numbers, so this may be two tables or a damaged row. "
        "Correct or remove it, or start it with #.",
        f"line {line}",
    )


def _best_run(lines: Sequence[str], separator: str) -> tuple[list[_Line], list[_Line]]:
    """The first lines with any content, and the unbroken run of them richest in numbers."""
    content: list[_Line] = []
    runs: list[list[_Line]] = [[]]
    kept = (k for k, line in enumerate(lines) if not is_blank(line))
    for index in islice((k for k in kept if not is_comment(lines[k], separator)), HEAD):
        cells = split(lines[index], separator)
        line = _Line(index, cells, frozenset(k for k, cell in enumerate(cells) if is_number(cell)))
        content.append(line)
        if line.numbers or all(map(is_missing, cells[len(cells) > 2 :])):
            runs[-1].append(line)
        else:
            runs.append([])
        if len(runs[-1]) >= CONVINCING and len(line.numbers) > 1:
            break

    def richness(run: list[_Line]) -> float:
        return sum(
            (len(line.numbers) / sum(map(bool, line.cells))) ** 2 * min(len(line.numbers), 2) ** 3
            for line in run
            if line.numbers
        )

    best = max(runs, key=richness)
    if not richness(best):
        raise DataError(
            "there are no rows of numbers. Give a table with x and y in columns, "
            f"starting within its first {HEAD:,} lines."
        )
    return content, best


def _is_header(line: _Line, wanted: Wanted) -> bool:
    """Whether a line with numbers in it is a header all the same."""
    numbered = line.cells == ["", *map(str, range(len(line.cells) - 1))]  # as pandas writes
    named = any(holds_names(line.cells, [name]) for name in wanted.names)
    return named or (numbered and len(line.cells) > 2)


def _climb(
    content: list[_Line],
    position: int,
    typical: _Line,
    lines: Sequence[str],
    wanted: Wanted,
    run: list[_Line],
) -> int:
    """The first line of the table: a partly numeric line that touches the rows is one of them."""
    spaced = run[-1].index - typical.index > len(run) - run.index(typical) - 1
    while position:
        line = content[position - 1]
        if _is_header(line, wanted) or not _could_be_row(line, typical):
            break
        gap = lines[line.index + 1 : content[position].index]
        apart = bool(gap) and not (spaced and all(map(is_blank, gap)))
        headed = position > 1 and holds_names(content[position - 2].cells, wanted.names)
        if apart and not headed and 0 in typical.numbers and is_label(line.cells[0]):
            break
        position -= 1
    return position


def _could_be_row(line: _Line, typical: _Line) -> bool:
    columns, regular = sorted(typical.numbers), len(line.cells) == len(typical.cells)
    if regular and all(is_missing(line.cells[k]) for k in columns):
        return bool("".join(line.cells).strip("-–— "))  # dashes alone are a row of units
    prose = not regular and is_label(line.cells[0]) and 2 * len(line.numbers) < len(line.cells)
    return not prose and (
        bool(line.numbers & typical.numbers) or is_damaged_row(line.cells, columns)
    )


def _columns(
    names: list[str], rows: list[_Line], numeric: frozenset[int], width: int
) -> list[Column]:
    columns = []
    for k in range(max(width, len(names))):
        name = names[k] if k < len(names) else ""
        cells = [line.cells[k] for line in rows[:50]] if k < width else []
        candidate = k in numeric or any(map(resembles_number, cells))
        if k == 0 and names and len(numeric) > 2 and bare(name) in INDEX_NAMES:
            candidate = not _counts_up(cells)
        dates = not candidate and any(map(is_date, cells))
        remark = "dates, which must be converted to numbers" if dates else ""
        columns.append(Column(name or f"column {k + 1}", candidate, remark=remark))
    return columns


def _counts_up(cells: list[str]) -> bool:
    digits = [cell.strip() for cell in cells]
    if not all(cell.isdecimal() and len(cell) < 10 for cell in digits):
        return False
    return [int(cell) - k for k, cell in enumerate(digits)] in ([0] * len(cells), [1] * len(cells))
