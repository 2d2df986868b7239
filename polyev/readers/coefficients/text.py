"""A text table of coefficients: ragged or padded, with or without a header and a degree column."""

import math
import re

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.readers.cells import is_number, parse_cell, resembles_number, why_not_a_number
from polyev.readers.coefficients.layouts import Interpretations, from_matrix, with_degrees
from polyev.readers.coefficients.terms import by_power, names_degree, power_of
from polyev.readers.text.dialect import has_decimal_comma, is_blank, is_comment, split
from polyev.readers.text.layout import text_amid_numbers
from polyev.readers.text.table import to_lines

# Over a first column of whole numbers, these name a count of the rows and not a coefficient.
COUNTERS = ("", "model", "index", "#", "no", "d", "p", "m", "n", "k")

Cells = dict[int, list[str]]  # by line number


def read_coefficients(chunk: str, descending: bool) -> Interpretations:
    """The ways to read a table as one vector per degree, each running as `descending` says."""
    lines, separator = to_lines(chunk)
    table = {
        number: split(line, separator)
        for number, line in enumerate(lines, 1)
        if not is_blank(line) and not is_comment(line, separator)
    }
    header, rows = _header_and_rows(table)
    if not header:
        above = [line for line in lines[: min(rows) - 1] if not is_blank(line)]
        names = split(above[-1].lstrip("#% "), separator) if above else []
        header = names if _name_powers(names) else []
    width = max(map(len, rows.values()))
    rows = {number: row + [""] * (width - len(row)) for number, row in rows.items()}
    names = [name.strip() for name in header] + [""] * (width - len(header))

    # Columns of words at either side hold labels or notes. Those in between are damaged.
    columns = list(zip(*rows.values(), strict=True))
    numeric = [k for k in range(width) if any(map(_is_numeric, columns[k]))]
    named = [k for k in range(width) if power_of(names[k]) is not None]
    first, last = min(numeric + named), max(numeric + named)
    kept = [k for k in range(first, last + 1) if k in numeric + named or not names[k]]
    matrix = _parse(rows, kept, names, bool(has_decimal_comma(rows.values(), separator)))

    names, degrees = [names[k] for k in kept], None
    label = _label_column(matrix, names if header else [])
    if label is not None:
        degrees = matrix[:, label] if names_degree(names.pop(label)) else None
        matrix = np.delete(matrix, label, axis=1)
    if matrix.shape[1] == 1 and len(matrix) > 1:  # one vector, written downwards
        labels = [f"{k:g}" for k in degrees] if degrees is not None else columns[0] * (first > 0)
        matrix, names, degrees = matrix.T, list(labels) or [""] * len(matrix), None
    sequence = by_power(names)
    matrix = matrix[:, sequence]
    readings = (
        from_matrix(matrix) if degrees is None else [with_degrees(matrix, degrees, list(rows))]
    )
    if descending and sequence != sorted(sequence):  # the names have already turned them round
        return [[vector[::-1] for vector in vectors] for vectors in readings]
    return readings


def _header_and_rows(table: Cells) -> tuple[list[str], Cells]:
    numbers = [n for n, row in table.items() if any(map(resembles_number, row))]
    if len(numbers) > 1 and _is_header(numbers[0], table):
        numbers.pop(0)
    if not numbers:
        raise DataError("there are no coefficients. Give one row of numbers for each degree.")
    # Settings above a header, such as "Rows,7", are no coefficients.
    headers = [n for n in table if n < numbers[-1] and n not in numbers and _name_powers(table[n])]
    if headers and not any(is_number(table[n][0]) for n in numbers if n < headers[-1]):
        numbers = [n for n in numbers if n > headers[-1]]
    if stray := [n for n in table if numbers[0] < n < numbers[-1] and n not in numbers]:
        raise text_amid_numbers(stray[0])
    above = headers or [n for n in table if n < numbers[0]]
    return table[above[-1]] if above else [], {n: table[n] for n in numbers}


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
                cause = why_not_a_number(row[k], names[k] or f"column {k + 1}", "Correct it.")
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
