"""Finds the block of numbers among a file's first lines, and what each of its columns holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from polyev.core.errors import DataError
from polyev.readers.cells import is_date, is_missing, is_number, resembles_number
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
    position = _climb(content, content.index(first), filled, wanted, run)
    start = content[position].index
    rows = [line for line in content[position:] if line.index <= run[-1].index]
    for line in content[:position]:
        if line.numbers == filled and len(line.cells) == width and not _is_header(line, wanted):
            between = content[content.index(line) + 1 : position] or [line]
            raise text_amid_numbers(next((k for k in between if not k.numbers), line).index + 1)

    regular = [line for line in rows if len(line.cells) == width]
    numeric = frozenset().union(*(line.numbers for line in regular))
    shape = Shape(width, max(len(line.cells) for line in rows), max(filled) + 1)
    # R writes quoted row names, with no name above them.
    row_names = lines[first.index].startswith('"') and lines[first.index].count('"') == 2
    above = list(lines[:start])
    if row_names and position and len(content[position - 1].cells) == width - 1 > 1:
        above[content[position - 1].index] = f'""{separator}{lines[content[position - 1].index]}'
    names = find_names(above, separator, shape, wanted)
    numeric |= {k for line in rows for k in line.numbers if k < len(names)}
    return Layout(start, width, filled, numeric, _columns(names, regular, numeric, width))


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
        if line.numbers or all(map(is_missing, cells)):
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
    content: list[_Line], position: int, filled: frozenset[int], wanted: Wanted, run: list[_Line]
) -> int:
    """The first line of the table: a partly numeric line that touches the rows is one of them."""
    spaced = run[-1].index - content[position].index > len(run) - run.index(content[position]) - 1
    while position:
        line = content[position - 1]
        cells = [line.cells[k] for k in filled if k < len(line.cells)]
        damaged = line.cells[:1] if len(line.cells) == 1 else cells
        no_units = not "".join(line.cells).strip("-–— ")
        row = bool(line.numbers & filled) or (all(map(is_missing, line.cells)) and not no_units)
        if _is_header(line, wanted) or not (row or all(map(resembles_number, damaged or [""]))):
            break
        apart = content[position].index - line.index > 1 and not spaced
        headed = position > 1 and holds_names(content[position - 2].cells, wanted.names)
        if apart and not headed and is_label(line.cells[0]):
            break
        position -= 1
    return position


def is_label(cell: str) -> bool:
    """Whether a cell is words alone, as the label of a total or a setting is."""
    return not is_missing(cell) and not any(map(str.isdigit, cell))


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
