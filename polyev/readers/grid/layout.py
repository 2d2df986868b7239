"""Finds the block of numbers among a sheet's first rows, and what each of its columns holds."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, islice
from typing import NamedTuple

from polyev.base.errors import DataError
from polyev.readers.cells import (
    is_clock,
    is_damaged_row,
    is_date,
    is_label,
    is_missing,
    is_number,
    is_placeholder,
)
from polyev.readers.columns.names import X_WORDS, bare
from polyev.readers.grid.header import Shape, find_header, holds_names
from polyev.readers.grid.records import Record, has_numbered_label, text_amid_numbers
from polyev.readers.table import SAMPLE_ROWS, Column, Kind, Wanted, kind_of

# The block must start within this many lines, comments and empty lines aside.
HEAD = 1000
MOST_COMMENTS = 100 * HEAD


class NoTableError(DataError):
    """The sheet has no rows of numbers."""


class Layout(NamedTuple):
    """Where a table starts and what its rows look like.

    Attributes
    ----------
    start, first_label
        The line of its first row, and that of the first under the header that has a label, even
        if it has no number.
    width
        The usual number of cells in a row.
    filled, numeric
        The columns that usually hold a number or a date, and those that ever do.
    labelled
        Whether the first column mostly holds labels, so that a row may start with any mark.
    rows
        The cells of its first rows of the usual width.
    """

    start: int
    first_label: int
    width: int
    filled: frozenset[int]
    numeric: frozenset[int]
    labelled: bool
    columns: list[Column]
    rows: list[list[str]]


class _Line(NamedTuple):
    """A record, with the columns in which it has a number or a date, and those with a date."""

    record: Record
    cells: list[str]
    values: frozenset[int]
    dates: frozenset[int]

    @property
    def pattern(self) -> tuple[frozenset[int], int]:
        return self.values, len(self.cells)


def find_layout(records: Iterable[Record], separator: str, unit: str, wanted: Wanted) -> Layout:
    """The layout of the table that starts among the first of these records."""
    head, content = _read_head(records)
    run = _best_run(content)
    patterns = Counter([line.pattern for line in run if line.values])
    filled, width = max(patterns, key=lambda key: (len(key[0]) > 1, patterns[key], len(key[0])))
    typical = next(line for line in run if line.values == filled)
    position = _first_row(content, typical, run, head, wanted)
    _check_above(content[:position], typical, unit, wanted)
    rows = content[position : content.index(run[-1]) + 1]
    regular = [line for line in rows if len(line.cells) == width]
    numeric = frozenset().union(*(line.values for line in regular))

    labelled = _is_labelled(regular)
    start = rows[0].record.line
    above = [record for record in head if record.line < start]
    # A comment that is shaped like a row may be one, so `RowReader` must see it.
    while labelled and above and above[-1].comment:
        if _classify(above[-1]).pattern != typical.pattern:
            break
        start = above.pop().line
    if position and _has_row_names(named := content[position - 1].record, typical.record):
        above = [r._replace(cells=["", *r.cells]) if r is named else r for r in above]
    end = _table_end(regular, filled)
    header = find_header(above, separator, unit, _shape(rows, regular, filled, end), wanted)
    if header is None:
        _check_first_row(rows, filled, unit, wanted)
    names = header.cells if header else []
    numeric |= {k for line in rows for k in line.values if k < len(names)}
    under = (r.line for r in above if header and r.line > header.line and not _could_be_units(r))
    columns, table = _columns(names, regular, numeric, end), [line.cells for line in regular]
    return Layout(start, next(under, start), width, filled, numeric, labelled, columns, table)


def _could_be_units(record: Record) -> bool:
    """Whether a line under the header lacks the label that a sample would have."""
    return is_missing(record.cells[0]) or record.cells[0].strip().startswith(("(", "["))


def _read_head(records: Iterable[Record]) -> tuple[list[Record], list[_Line]]:
    """The first records, as far as a long run of rows, and those that are not comments."""
    head: list[Record] = []
    content: list[_Line] = []
    run_length = 0
    for record in islice(records, MOST_COMMENTS):
        head.append(record)
        if record.comment and not has_numbered_label(record):
            continue
        content.append(line := _classify(record))
        run_length = run_length + 1 if _continues_run(line) else 0
        if len(content) == HEAD or (run_length >= SAMPLE_ROWS and len(line.values) > 1):
            break
    # Where other rows start with a number, #4 is a row that was commented out.
    plain = [line for line in content if not line.record.comment]
    if len(plain) < len(content) and not _is_labelled([line for line in plain if line.values]):
        return head, plain
    return head, content


def _is_labelled(rows: list[_Line]) -> bool:
    return 2 * sum(0 in line.values for line in rows) <= len(rows)


def _classify(record: Record) -> _Line:
    if _is_plain(record):
        return _Line(record, record.cells, frozenset(range(len(record.cells))), frozenset())
    numbers = {k for k, cell in enumerate(record.cells) if is_number(cell)}
    others = ((k, cell) for k, cell in enumerate(record.cells) if k not in numbers)
    dates = {k for k, cell in others if is_date(cell) or is_clock(cell)}
    return _Line(record, record.cells, frozenset(numbers | dates), frozenset(dates))


def _is_plain(record: Record) -> bool:
    """A quick test for the usual row, in which every cell is a number that Python can read."""
    try:
        return math.isfinite(sum(map(float, record.cells))) and "_" not in record.text
    except ValueError:
        return False


def _continues_run(line: _Line) -> bool:
    """Whether a line has a value, or has nothing after its label but marks of missing ones."""
    return bool(line.values) or all(map(is_placeholder, line.cells[1:] or line.cells))


def _best_run(content: list[_Line]) -> list[_Line]:
    """The unbroken run of lines that looks most like a table."""
    runs = [list(run) for unbroken, run in groupby(content, _continues_run) if unbroken] or [[]]
    best = max(runs, key=lambda run: sum(map(_row_score, run))) if runs[1:] else runs[0]
    if not any(line.values for line in best):
        raise NoTableError(
            "there are no rows of numbers. Give a table with x and y in columns, "
            f"starting within its first {HEAD:,} lines."
        )
    return best


def _row_score(line: _Line) -> float:
    """How much a line looks like a row: it has two values or more, and few words."""
    if not line.values:
        return 0
    share = len(line.values) / (len(line.cells) - line.cells.count(""))
    return share**2 * (8 if len(line.values) > 1 else 1)


def _first_row(
    content: list[_Line], typical: _Line, run: list[_Line], head: list[Record], wanted: Wanted
) -> int:
    """The first line of the table: a partly numeric line that touches the rows is one of them."""
    position = content.index(typical)
    spaced = run[-1].record.line - typical.record.line >= len(run) - run.index(typical)
    while position:
        line, below = content[position - 1], content[position]
        upper = content[position - 2] if position > 1 else None
        if _is_header(line, wanted) or not _could_be_row(line, typical, upper):
            break
        if 0 in typical.values and _has_numbers_as_names(line, upper, wanted):
            break
        gap = range(line.record.last_line + 1, below.record.line)
        apart = bool(gap) and (not spaced or any(record.line in gap for record in head))
        headed = upper is not None and holds_names(upper.cells, wanted.names)
        if apart and not headed and 0 in typical.values and is_label(line.cells[0]):
            break
        position -= 1
    return position


def _is_header(line: _Line, wanted: Wanted) -> bool:
    """Whether a line with numbers in it is a header all the same."""
    numbered = line.cells == ["", *map(str, range(len(line.cells) - 1))]  # as pandas writes
    named = any(holds_names(line.cells, [name]) for name in wanted.names)
    return named or (numbered and len(line.cells) > 2)


def _has_numbers_as_names(line: _Line, upper: _Line | None, wanted: Wanted) -> bool:
    """Whether a line is a header such as ``conc,450,520``, by its first name or the user's y."""
    first, *rest = line.cells
    if not is_label(first) or _is_headed(line, upper):
        return False
    return bare(first) in X_WORDS or any(len(y) > 2 and y in rest for y in wanted.ys)


def _could_be_row(line: _Line, typical: _Line, upper: _Line | None) -> bool:
    columns, regular = sorted(typical.values), len(line.cells) == len(typical.cells)
    if regular and all(is_placeholder(line.cells[k]) for k in columns):
        return bool("".join(line.cells).strip("-–— "))  # dashes alone are a row of units
    if not regular and is_label(line.cells[0]) and 2 * len(line.values) < len(line.cells):
        return False  # prose
    if any((k in line.dates) == (k in typical.dates) for k in line.values & typical.values):
        return True
    if regular and _has_names_with_digits(line, columns, upper):
        return False
    return is_damaged_row(line.cells, columns)


def _has_names_with_digits(line: _Line, columns: list[int], upper: _Line | None) -> bool:
    """Whether cells such as 450nm, 14C and d18O are names, and not numbers with typos or units."""
    cells = [line.cells[k].strip() for k in columns]
    if any(re.fullmatch(r"[^\W\d][^\d]*|[^\W\d]{2}.*", cell) for cell in cells):
        return True
    pattern = r"(\d+\.\d+)?[^.]*[^\W\d_][^.]*"
    return not _is_headed(line, upper) and all(re.fullmatch(pattern, cell) for cell in cells)


def _is_headed(line: _Line, upper: _Line | None) -> bool:
    """Whether the line above has a name for each of a line's cells."""
    return upper is not None and len(upper.cells) == len(line.cells) and all(upper.cells)


def _check_above(above: list[_Line], typical: _Line, unit: str, wanted: Wanted) -> None:
    """Refuse a row above the table, unless it is a labelled setting above the one true header."""
    for k, line in enumerate(above):
        if (line.pattern, line.dates) != (typical.pattern, typical.dates):
            continue
        headers = [j for j, other in enumerate(above) if holds_names(other.cells, wanted.names)]
        setting = is_label(line.cells[0]) and headers and k < headers[0]
        if not setting and not _is_header(line, wanted):
            text = next((other for other in above[k:] if not other.values), line)
            raise text_amid_numbers(f"{unit} {text.record.line}")


def _check_first_row(rows: list[_Line], filled: frozenset[int], unit: str, wanted: Wanted) -> None:
    """Refuse a first row that may be a header whose names are numbers."""
    first, *rest = rows
    counting = first.cells == [str(k) for k in range(len(first.cells))]  # as pandas writes
    counting = counting and len(rest) > 1 and all("." in c for row in rest for c in row.cells if c)
    unread = wanted.x and wanted.ys and "1" not in (wanted.x, *wanted.ys)
    if counting or (unread and 0 in filled and is_label(first.cells[0])):
        raise DataError(
            f"this {unit} could be the names of the columns or the first point. "
            "If it is names, change them to words. If it is a point, add a header above it.",
            f"{unit} {first.record.line}",
        )


def _has_row_names(header: Record, row: Record) -> bool:
    """Whether rows start with R's quoted row names, which have no name above them."""
    quoted = row.text.startswith('"') and header.text.startswith('"')
    return quoted and len(header.cells) == len(row.cells) - 1 > 1


def _shape(rows: list[_Line], regular: list[_Line], filled: frozenset[int], end: int) -> Shape:
    last = max(k for k in filled if k < end)
    full = [k for k in range(last + 1, end) if all(r.cells[k].strip() for r in regular[:20])]
    widest = max(len(line.cells) for line in rows)
    return Shape(len(regular[0].cells), widest, last + 1, max(full, default=last) + 1)


def _table_end(rows: list[_Line], filled: frozenset[int]) -> int:
    """The first empty column after two of values. What lies beyond may be notes in the margin."""
    width = len(rows[0].cells)
    after_two = range(sorted(filled)[:2][-1] + 1, width)
    return next((k for k in after_two if not any(row.cells[k] for row in rows)), width)


def _columns(
    names: list[str], rows: list[_Line], numeric: frozenset[int], end: int
) -> list[Column]:
    samples = list(zip(*(line.cells for line in rows), strict=True))
    dated = frozenset().union(*(line.dates for line in rows))
    columns = []
    for k in range(max(len(samples), len(names))):
        name = names[k] if k < len(names) else ""
        sample = samples[k] if k < len(samples) else ()
        kind = Kind.NUMBER if k in numeric and k not in dated else kind_of(sample)
        if names and not name and k > end and kind is not Kind.EMPTY:
            kind = Kind.OTHER
        columns.append(Column(name or f"column {k + 1}", kind, sample, named=bool(name)))
    return columns
