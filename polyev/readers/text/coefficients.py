"""A text table of coefficients: ragged or padded, with or without a header and a degree column."""

import math
import re

import numpy as np

from polyev.core.arrays import Floats
from polyev.core.errors import DataError
from polyev.readers.cells import is_number, parse_cell, resembles_number, why_not_a_number
from polyev.readers.columns import bare
from polyev.readers.layouts import Readings, from_rows, strip_padding
from polyev.readers.text.dialect import has_decimal_comma, is_blank, is_comment, split
from polyev.readers.text.layout import text_amid_numbers
from polyev.readers.text.table import to_lines

DEGREE_NAMES = ("degree", "deg", "order", "d", "p", "m", "n", "k", "model")
_POWER = re.compile(r"(?i)(?:b|beta|a|c|w|p|theta|coef\w*?|x)[ _^\[(]?(\d{1,2})[\])]?|(\d{1,2})")


def read_coefficients(chunk: str) -> Readings:
    """The ways to read a table as one vector per degree."""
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
        header = names if any(_POWER.fullmatch(name.strip()) for name in names) else []
    comma = bool(has_decimal_comma(rows.values(), separator))
    width = max(map(len, rows.values()))
    names = [bare(name) for name in header] + [""] * (width - len(header))

    # A column with no number in it holds labels or notes.
    columns = [[row[k] for row in rows.values() if k < len(row)] for k in range(width)]
    kept = [k for k in range(width) if any(map(_is_numeric, columns[k])) or _power(names[k])]
    matrix = np.full((len(rows), len(kept)), math.nan)
    for values, (number, row) in zip(matrix, rows.items(), strict=True):
        for place, k in enumerate(kept):
            value = parse_cell(row[k], comma) if k < len(row) else math.nan
            if value is None:
                name = names[k] or f"column {k + 1}"
                cause = why_not_a_number(row[k], name).partition(" Correct it")[0]
                raise DataError(f"{cause} Correct it.", f"line {number}")
            values[place] = value
    return _lay_out(matrix, [names[k] for k in kept], list(rows))


def _header_and_rows(table: dict[int, list[str]]) -> tuple[list[str], dict[int, list[str]]]:
    def is_header(cells: list[str]) -> bool:
        numbered = cells[1:] == [str(k) for k in range(len(cells) - 1)] and len(cells) > 2
        return numbered and bare(cells[0]) in ("", *DEGREE_NAMES)

    numbers = [n for n, row in table.items() if any(map(resembles_number, row))]
    numbers = [n for n in numbers if n != numbers[0] or not is_header(table[n])]
    if not numbers:
        raise DataError("there are no coefficients. Give one row of numbers for each degree.")
    # Settings above a header, such as "Rows,7", are no coefficients.
    headers = [
        n
        for n, row in table.items()
        if n < numbers[-1] and n not in numbers and any(_power(bare(cell)) for cell in row)
    ]
    if headers and not any(is_number(table[n][0]) for n in numbers if n < headers[-1]):
        numbers = [n for n in numbers if n > headers[-1]]
    if stray := [n for n in table if numbers[0] < n < numbers[-1] and n not in numbers]:
        raise text_amid_numbers(stray[0])
    above = headers or [n for n in table if n < numbers[0]]
    return table[above[-1]] if above else [], {n: table[n] for n in numbers}


def _is_numeric(cell: str) -> bool:
    return resembles_number(cell) or bool(re.fullmatch(r"\W*\d\S?\S?\s*", cell))


def _power(name: str) -> str | None:
    match = _POWER.fullmatch(name)
    return match and (match[1] or match[2])


def _lay_out(matrix: Floats, names: list[str], lines: list[int]) -> Readings:
    labels = [k for k, name in enumerate(names) if name in DEGREE_NAMES]
    powers = {k: int(power) for k, name in enumerate(names) if (power := _power(name))}
    if len(powers) > 1:
        columns = sorted(powers, key=powers.__getitem__)
    else:
        labels = labels or [0] * _first_is_degree(matrix)
        columns = [k for k in range(len(names)) if k not in labels]
    if not labels:
        return from_rows(list(matrix[:, columns]))
    vectors = []
    for row, degree, line in zip(matrix[:, columns], matrix[:, labels[0]], lines, strict=True):
        if degree not in range(len(row)) or len(strip_padding(row, zeros=True)) > degree + 1:
            raise DataError(
                f"the row does not have the {degree + 1:g} coefficients that degree {degree:g} "
                "needs. Correct the degree or the row.",
                f"line {line}",
            )
        vectors.append(row[: int(degree) + 1])
    return [vectors]


def _first_is_degree(matrix: Floats) -> bool:
    """Whether each of several rows starts with the degree of the rest of it."""
    return min(matrix.shape) > 1 and any(
        [len(strip_padding(row, zeros)) - 2 for row in matrix] == matrix[:, 0].tolist()
        for zeros in (False, True)
    )
