"""A table of coefficients: ragged or padded, with or without a header and a degree column."""

import math
import re
from collections.abc import Iterable
from itertools import islice

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.data.coefficients import Interpretations
from polyev.readers.cells import parse_cell, resembles_number, why_not_a_number
from polyev.readers.coefficients.layouts import from_matrix, with_degrees
from polyev.readers.coefficients.terms import by_power, names_degree, power_of
from polyev.readers.grid.marks import has_decimal_comma
from polyev.readers.grid.records import Record, text_amid_numbers
from polyev.readers.text.dialect import split

MOST_LINES = 2000

# Over a first column of whole numbers, these name a count of the rows and not a coefficient.
COUNTERS = ("", "model", "index", "#", "no", "d", "p", "m", "n", "k")

Cells = dict[int, list[str]]  # by line number


def read_coefficient_table(
    sheet: Iterable[Record], separator: str, descending: bool
) -> Interpretations:
    """The ways to read a table as one vector per degree, each running as `descending` says."""
    records = list(islice(sheet, MOST_LINES + 1))
    if len(records) > MOST_LINES:
        raise DataError("this is far too long for coefficients. Give one row for each degree.")
    header, rows = _header_and_rows({r.line: r.cells for r in records if not r.comment})
    if not header and (comments := [r.text for r in records if r.line < min(rows)]):
        commented = split(comments[-1].lstrip("#% "), separator)
        header = commented if _name_powers(commented) else []
    width = max(map(len, rows.values()))
    rows = {number: row + [""] * (width - len(row)) for number, row in rows.items()}
    names = [name.strip() for name in header] + [""] * (width - len(header))
    kept = _coefficient_columns(rows, names)
    matrix = _parse(rows, kept, names, bool(has_decimal_comma(rows.values(), separator)))

    names, degrees = [names[k] for k in kept], None
    label = _label_column(matrix, names if header else [])
    if label is not None:
        degrees = matrix[:, label] if names_degree(names.pop(label)) else None
        matrix = np.delete(matrix, label, axis=1)
    if matrix.shape[1] == 1 and len(matrix) > 1:  # one vector, written downwards
        labels = [row[0] if kept[0] else "" for row in rows.values()]
        names = labels if degrees is None else [f"{degree:g}" for degree in degrees]
        matrix, degrees = matrix.T, None
    sequence = by_power(names)
    matrix = matrix[:, sequence]
    readings = (
        from_matrix(matrix) if degrees is None else [with_degrees(matrix, degrees, list(rows))]
    )
    if descending and sequence != sorted(sequence):  # the names have already turned them round
        return [[vector[::-1] for vector in vectors] for vectors in readings]
    return readings


def _coefficient_columns(rows: Cells, names: list[str]) -> list[int]:
    """Columns of words at either side hold labels or notes. Those in between are damaged."""
    known = [
        k
        for k, cells in enumerate(zip(*rows.values(), strict=True))
        if any(map(_is_numeric, cells)) or power_of(names[k]) is not None
    ]
    return [k for k in range(known[0], known[-1] + 1) if k in known or not names[k]]


def _header_and_rows(table: Cells) -> tuple[list[str], Cells]:
    numeric = [n for n, row in table.items() if any(map(resembles_number, row))]
    if len(numeric) > 1 and _is_header(numeric[0], table):
        numeric.pop(0)
    if not numeric:
        raise DataError("there are no coefficients. Give one row of numbers for each degree.")
    text = [n for n in table if n < numeric[-1] and n not in numeric]
    if amid := [n for n in text if n > numeric[0]]:
        raise text_amid_numbers(f"line {amid[0]}")
    above = [n for n in text if _name_powers(table[n])] or text
    return table[above[-1]] if above else [], {n: table[n] for n in numeric}


def _is_header(number: int, table: Cells) -> bool:
    """Whether a first line with numbers in it names columns, as ``0,1,2`` or ``1,x,x^2`` does."""
    cells = table[number]
    if cells == ["0"] and max(map(len, table.values())) == 1:
        raise DataError(
            "this 0 could be a column's name or the constant. Remove it, or write 0.0.",
            f"line {number}",
        )
    names = cells[1:] if cells[0] in COUNTERS or names_degree(cells[0]) else cells
    headed = len(table.get(number - 1, [])) == len(cells)
    counting = not headed and names == [str(k) for k in range(len(names))]
    return (counting and len(cells) == max(map(len, table.values()))) or names[:2] == ["1", "x"]


def _name_powers(cells: list[str]) -> bool:
    return any(power_of(cell) is not None for cell in cells)


def _is_numeric(cell: str) -> bool:
    return resembles_number(cell) or bool(re.fullmatch(r"\W*\d\S?\S?\s*|#.+[!?]", cell))


def _parse(rows: Cells, kept: list[int], names: list[str], comma: bool) -> Floats:
    matrix = np.empty((len(rows), len(kept)))
    for values, (number, row) in zip(matrix, rows.items(), strict=True):
        for place, k in enumerate(kept):
            value = parse_cell(row[k], comma)
            if value is None or (math.isnan(value) and row[k].endswith(("!", "?"))):
                cause = why_not_a_number(row[k], names[k] or f"column {k + 1}")
                raise DataError(cause, f"line {number}")
            values[place] = value
    return matrix


def _label_column(matrix: Floats, names: list[str]) -> int | None:
    """The column that the header marks as giving the degree, or as counting the rows."""
    if matrix.shape[1] < 2 or not names:
        return None
    counts = len(matrix) > 1 and bool((np.diff(matrix[:, 0]) == 1).all())
    counts = counts or (not names[0] and any(names) and matrix[0, 0] in (0, 1))
    by_name = (k for k, name in enumerate(names) if names_degree(name))
    return next(by_name, 0 if counts and names[0].casefold() in COUNTERS else None)
