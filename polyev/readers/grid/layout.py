"""Finds the block of numbers among a sheet's first rows, and what each of its columns holds."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, islice, zip_longest

from polyev.base.errors import DataError
from polyev.readers.cells import is_damaged_row, is_label, is_missing, is_placeholder
from polyev.readers.columns.names import X_WORDS, bare
from polyev.readers.grid.header import Shape, find_header, holds_names
from polyev.readers.grid.records import Record, text_amid_numbers
from polyev.readers.table import SAMPLE_ROWS, Column, Kind, Wanted, kind_of

# The block must start within this many lines, comments and empty lines aside.
HEAD = 1000
MOST_COMMENTS = 100 * HEAD


class NoTableError(DataError):
    """The sheet has no rows of numbers."""


class Layout:
    """Where the table starts among some records, and what its rows look like.

    Attributes
    ----------
    start, first_label
        The line of its first row, and that of the first under the header that has a label, even
        if it has no number.
    width, rows
        The usual number of cells in a row, and the first rows that have as many.
    filled, numeric
        The columns that usually hold a number or a date, and those that ever do.
    labelled
        Whether the first column mostly holds labels, so that a row may start with any mark.
    """

    def __init__(self, records: Iterable[Record], separator: str, unit: str, wanted: Wanted):
        head, content = _read_head(records)
        run = _best_run(content)
        counts = Counter(record.pattern for record in run if record.values)
        self.filled, self.width = max(counts, key=lambda p: (len(p[0]) > 1, counts[p], len(p[0])))
        typical = next(record for record in run if record.values == self.filled)
        first = _first_row(content, typical, run, wanted)
        _check_above(content[:first], typical, unit, wanted)
        block = content[first : content.index(run[-1]) + 1]
        self.rows = [record for record in block if len(record.cells) == self.width]
        self.labelled, self.start = _is_labelled(self.rows), block[0].line

        above = head[: head.index(block[0])]
        # A comment that is shaped like a row may be one, so it must be read with the rows.
        while self.labelled and above and above[-1].comment:
            if above[-1].pattern != typical.pattern:
                break
            self.start = above.pop().line
        # Notes in the margin lie beyond the first empty column after two of values.
        after_two = range(sorted(self.filled)[:2][-1] + 1, self.width)
        end = next((k for k in after_two if not any(r.cells[k] for r in self.rows)), self.width)
        if first and _has_row_names(content[first - 1], typical):
            content[first - 1].cells.insert(0, "")
        line, names = find_header(above, separator, unit, self._shape(block, end), wanted)
        if not names:
            _check_first_row(block, typical, unit, wanted)
        under = (record for record in above if names and record.line > line)
        self.first_label = next((r.line for r in under if not _is_unit(r.cells[0])), self.start)

        self.numeric = set().union(*(record.values for record in self.rows))
        self.numeric |= {k for record in block for k in record.values if k < len(names)}
        self.columns, dated = [], {k for record in self.rows for k in record.dates}
        samples = zip(*(record.cells for record in self.rows), strict=True)
        for k, (name, sample) in enumerate(zip_longest(names, samples, fillvalue="")):
            kind = Kind.NUMBER if k in self.numeric and k not in dated else kind_of(sample)
            if names and not name and k > end and kind is not Kind.EMPTY:
                kind = Kind.OTHER
            self.columns.append(Column(str(name) or f"column {k + 1}", kind, sample, bool(name)))

    def _shape(self, block: list[Record], end: int) -> Shape:
        last = max(k for k in self.filled if k < end)
        full = [k for k in range(last, end) if all(r.cells[k].strip() for r in self.rows[:20])]
        widest = max(len(record.cells) for record in block)
        return Shape(self.width, widest, last + 1, max(full, default=last) + 1)


def _has_row_names(header: Record, row: Record) -> bool:
    """Whether rows start with R's quoted row names, which have no name above them."""
    return header.text[0] == row.text[0] == '"' and len(header.cells) == len(row.cells) - 1 > 1


def _is_unit(cell: str) -> bool:
    """Whether the first cell of a line under the header is not the label of a sample."""
    return is_missing(cell) or cell.strip().startswith(("(", "["))


def _read_head(records: Iterable[Record]) -> tuple[list[Record], list[Record]]:
    """The first records, as far as a long run of rows, and those that are not comments."""
    head, content, run_length = [], [], 0
    for record in islice(records, MOST_COMMENTS):
        head.append(record)
        if record.comment and not record.has_numbered_label:
            continue
        content.append(record)
        run_length = run_length + 1 if _continues_run(record) else 0
        if len(content) == HEAD or (run_length >= SAMPLE_ROWS and len(record.values) > 1):
            break
    # Where other rows start with a number, #4 is a row that was commented out.
    plain = [record for record in content if not record.comment]
    return head, content if _is_labelled([r for r in plain if r.values]) else plain


def _is_labelled(rows: list[Record]) -> bool:
    return 2 * sum(0 in record.values for record in rows) <= len(rows)


def _continues_run(record: Record) -> bool:
    """Whether a line has a value, or has nothing after its label but marks of missing ones."""
    return bool(record.values) or all(map(is_placeholder, record.cells[1:] or record.cells))


def _best_run(content: list[Record]) -> list[Record]:
    """The unbroken run of lines that looks most like a table."""
    runs = [list(run) for unbroken, run in groupby(content, _continues_run) if unbroken]
    best = max(runs, key=lambda run: sum(_row_score(r) for r in run if r.values), default=[])
    if not any(record.values for record in best):
        raise NoTableError(
            "there are no rows of numbers. Give a table with x and y in columns, "
            f"starting within its first {HEAD:,} lines."
        )
    return best


def _row_score(record: Record) -> float:
    """How much a line looks like a row: it has two values or more, and few words."""
    share = len(record.values) / (len(record.cells) - record.cells.count(""))
    return share**2 * (8 if len(record.values) > 1 else 1)


def _first_row(content: list[Record], typical: Record, run: list[Record], wanted: Wanted) -> int:
    """The first line of the table: a partly numeric line that touches the rows is one of them."""
    spaced = run[-1].line - typical.line >= len(run) - run.index(typical)
    for k in range(content.index(typical), 0, -1):
        record, upper = content[k - 1], content[k - 2].cells if k > 1 else []
        headed = len(upper) == len(record.cells) and all(upper)
        if _is_header(record, wanted) or not _could_be_row(record, typical, headed):
            return k
        if 0 in typical.values and is_label(first := record.cells[0]):
            # It may be a header such as conc,450,520, or a setting that is set apart.
            named = bare(first) in X_WORDS or any(
                len(y) > 2 and y in record.cells for y in wanted.ys
            )
            apart = content[k].line > record.last_line + 1 and not spaced
            if (named and not headed) or (apart and not holds_names(upper, wanted.names)):
                return k
    return 0


def _is_header(record: Record, wanted: Wanted) -> bool:
    """Whether a line with numbers in it is a header all the same."""
    numbered = record.cells == ["", *map(str, range(len(record.cells) - 1))]  # as pandas writes
    named = any(holds_names(record.cells, [name]) for name in wanted.names)
    return named or (numbered and len(record.cells) > 2)


def _could_be_row(record: Record, typical: Record, headed: bool) -> bool:
    """Whether a line above the rows is one. It is `headed` if it has a name above each cell."""
    cells, columns = record.cells, sorted(typical.values)
    regular = len(cells) == len(typical.cells)
    if regular and all(is_placeholder(cells[k]) for k in columns):
        return bool("".join(cells).strip("-–— "))  # dashes alone are a row of units
    if not regular and is_label(cells[0]) and 2 * len(record.values) < len(cells):
        return False  # prose
    if record.values & typical.values - (record.dates ^ typical.dates):
        return True
    if regular and _are_names([cells[k].strip() for k in columns], headed):
        return False
    return is_damaged_row(cells, columns)


def _are_names(cells: list[str], headed: bool) -> bool:
    """Whether cells such as 450nm, 14C and d18O are names, and not numbers with typos or units."""
    if any(re.fullmatch(r"[^\W\d][^\d]*|[^\W\d]{2}.*", cell) for cell in cells):
        return True
    return not headed and all(re.fullmatch(r"(\d+\.\d+)?[^.]*[^\W\d_][^.]*", c) for c in cells)


def _check_above(above: list[Record], typical: Record, unit: str, wanted: Wanted) -> None:
    """Refuse a row above the table, unless it is a labelled setting above the one true header."""
    header = next((k for k, r in enumerate(above) if holds_names(r.cells, wanted.names)), 0)
    for k, record in enumerate(above):
        alike = record.pattern == typical.pattern and record.dates == typical.dates
        setting = k < header and is_label(record.cells[0])
        if alike and not setting and not _is_header(record, wanted):
            text = next((other for other in above[k:] if not other.values), record)
            raise text_amid_numbers(f"{unit} {text.line}")


def _check_first_row(rows: list[Record], typical: Record, unit: str, wanted: Wanted) -> None:
    """Refuse a first row that may be a header whose names are numbers."""
    first, *rest = rows
    counting = first.cells == [str(k) for k in range(len(first.cells))]  # as pandas writes
    counting = counting and len(rest) > 1 and all("." in c for row in rest for c in row.cells if c)
    unread = wanted.x and wanted.ys and "1" not in (wanted.x, *wanted.ys)
    if counting or (unread and 0 in typical.values and is_label(first.cells[0])):
        raise DataError(
            f"this {unit} could be the names of the columns or the first point. "
            "If it is names, change them to words. If it is a point, add a header above it.",
            f"{unit} {first.line}",
        )
