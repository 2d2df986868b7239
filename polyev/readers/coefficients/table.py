"""A table of coefficients: ragged or padded, with or without a header and a degree column."""

import re
from collections.abc import Iterable
from itertools import islice, zip_longest

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.data.coefficients import Interpretations
from polyev.readers.cells import parse_cell, resembles_number, why_not_a_number
from polyev.readers.coefficients.layouts import from_matrix, with_degrees
from polyev.readers.coefficients.terms import by_power, names_degree, power_of
from polyev.readers.grid.records import Record, text_amid_numbers
from polyev.readers.marks import has_decimal_comma
from polyev.readers.text.dialect import split

MOST_LINES = 2000
# Over a first column of whole numbers, these name a count of the rows and not a coefficient.
COUNTERS = ("", "model", "index", "#", "no", "d", "p", "m", "n", "k")


def read_coefficient_table(
    sheet: Iterable[Record], separator: str, descending: bool
) -> Interpretations:
    """The ways to read a table as one vector per degree, each running as `descending` says."""
    header, rows = _header_and_rows(list(islice(sheet, MOST_LINES + 1)), separator)
    columns = list(zip_longest(*(row.cells for row in rows), fillvalue=""))
    lines, names = [row.line for row in rows], [*map(str.strip, header), *[""] * len(columns)]
    # Columns of words at either side hold labels or notes. Those in between are damaged.
    known = [
        k
        for k, c in enumerate(columns)
        if any(map(_is_numeric, c)) or _name_powers(names[k : k + 1])
    ]
    kept = [k for k in range(known[0], known[-1] + 1) if k in known or not names[k]]
    comma = bool(has_decimal_comma(columns, separator))
    matrix = np.transpose(
        [_parse(columns[k], names[k] or f"column {k + 1}", lines, comma) for k in kept]
    )

    names, degrees = [names[k] for k in kept], None
    if header and len(kept) > 1 and (label := _label_column(matrix[:, 0], names)) is not None:
        degrees = matrix[:, label] if names_degree(names.pop(label)) else None
        matrix = np.delete(matrix, label, axis=1)
    if matrix.shape[1] == 1 and len(matrix) > 1:  # one vector, written downwards
        labels = [cell if kept[0] else "" for cell in columns[0]]
        names = labels if degrees is None else [f"{degree:g}" for degree in degrees]
        matrix, degrees = matrix.T, None
    sequence = by_power(names)
    matrix = matrix[:, sequence]
    readings = from_matrix(matrix) if degrees is None else [with_degrees(matrix, degrees, lines)]
    if descending and sequence != sorted(sequence):  # the names have already turned them round
        return [[vector[::-1] for vector in vectors] for vectors in readings]
    return readings


def _header_and_rows(records: list[Record], separator: str) -> tuple[list[str], list[Record]]:
    if len(records) > MOST_LINES:
        raise DataError("this is far too long for coefficients. Give one row for each degree.")
    rows = [r for r in records if not r.comment and any(map(resembles_number, r.cells))]
    if not rows:
        raise DataError("there are no coefficients. Give one row of numbers for each degree.")
    words = [r for r in records if r.line < rows[-1].line and not r.comment and r not in rows]
    if amid := [record.line for record in words if record.line > rows[0].line]:
        raise text_amid_numbers(f"line {amid[0]}")
    if len(rows) > 1 and _is_header(rows, words):
        words.append(rows.pop(0))
    comments = [split(r.text.lstrip("#% "), separator) for r in records[: records.index(rows[0])]]
    above = [record.cells for record in words] or list(filter(_name_powers, comments[-1:]))
    return (list(filter(_name_powers, above)) or above or [[]])[-1], rows


def _is_header(rows: list[Record], above: list[Record]) -> bool:
    """Whether a first line with numbers in it names columns, as ``0,1,2`` or ``1,x,x^2`` does."""
    cells, line, width = rows[0].cells, rows[0].line, max(len(row.cells) for row in rows)
    if cells == ["0"] and width == 1:
        cause = "this 0 could be a column's name or the constant. Remove it, or write 0.0."
        raise DataError(cause, f"line {line}")
    names = cells[1:] if cells[0] in COUNTERS or names_degree(cells[0]) else cells
    headed = any(r.line == line - 1 and len(r.cells) == len(cells) for r in above)
    counting = not headed and names == [str(k) for k in range(len(names))]
    return (counting and len(cells) == width) or names[:2] == ["1", "x"]


def _name_powers(cells: list[str]) -> bool:
    return any(power_of(cell) is not None for cell in cells)


def _is_numeric(cell: str) -> bool:
    return resembles_number(cell) or bool(re.fullmatch(r"\W*\d\S?\S?\s*|#.+[!?]", cell))


def _parse(cells: tuple[str, ...], name: str, lines: list[int], comma: bool) -> Floats:
    """The numbers in a column. A spreadsheet's error is no padding."""
    for cell, line in zip(cells, lines, strict=True):
        if parse_cell(cell, comma) is None or cell.endswith(("!", "?")):
            raise DataError(why_not_a_number(cell, name), f"line {line}")
    return np.array([parse_cell(cell, comma) for cell in cells])


def _label_column(first: Floats, names: list[str]) -> int | None:
    """The column that the header marks as giving the degree, or as counting the rows."""
    counts = len(first) > 1 and bool((np.diff(first) == 1).all())
    counts = counts or (not names[0] and any(names) and first[0] in (0, 1))
    by_name = (k for k, name in enumerate(names) if names_degree(name))
    return next(by_name, 0 if counts and names[0].casefold() in COUNTERS else None)
