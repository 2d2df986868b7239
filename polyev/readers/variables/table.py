"""The variables of a MAT or JSON file as a table."""

from typing import Literal

import numpy as np

from polyev.base.errors import DataError, plural
from polyev.data.lines import LineNumbers
from polyev.readers.cells import is_missing, is_value
from polyev.readers.table import TAIL_ROWS, Cells, Column, Kind, Request, Table
from polyev.readers.variables.tree import (
    Tree,
    as_column,
    length,
    names_coefficients,
    some_texts,
    to_numbers,
    to_texts,
    variables,
)

MOST_COLUMNS = 100


class VariableTable(Table):
    """The variables of a tree, as columns. If their names are sorted, position means nothing."""

    def __init__(
        self,
        tree: Tree,
        format: Literal["JSON", "MAT"] = "JSON",
        unit: str = "element",
        line_numbers: LineNumbers | None = None,
    ) -> None:
        self.format, self.unit, self._line_numbers = format, unit, line_numbers or LineNumbers()
        columns = variables(tree)
        self.ordered = not _is_alphabetical(columns)
        arrays = [c for c in columns if length(c.value) > 1 and not names_coefficients(c.name)]
        if len(arrays) == 1 and (inner := self._matrix_columns(arrays[0])):
            columns, self.ordered = inner + [c for c in columns if c is not arrays[0]], True
        # Coefficients are no data, unless x or y would be lacking without them.
        data = [c for c in columns if not names_coefficients(c.name)]
        if sum(column.kind in (Kind.NUMBER, Kind.DATE) for column in data) > 1:
            columns = [c.replacing(n_rows=0) if names_coefficients(c.name) else c for c in columns]
        self.columns, last = columns, slice(-TAIL_ROWS, None)
        self.tail = {k: some_texts(c.value, last) for k, c in enumerate(columns) if c.n_rows}

    def read(self, request: Request) -> Cells:
        """The columns asked for, with dates as text. An error bar may be one value for all rows."""
        columns, x, numbers, faults = self.columns, request.values[0], {}, {}
        for k in request.values:
            if not length(columns[k].value):
                remedy = "Fill it in, or choose other variables with --x and --y."
                raise DataError(f"{columns[k].path} is empty. {remedy}")
            if k != x or not request.dates:
                numbers[k], faults[k] = to_numbers(columns[k].value, columns[k].path)
        as_text = [*request.texts, *([x] if request.dates else [])]
        texts = {k: to_texts(columns[k].value, columns[k].path) for k in as_text}
        lengths = {k: len(values) for k, values in (texts | numbers).items()}
        for k, count in lengths.items():
            is_error = request.ys and k not in (*request.ys, *texts)
            if count != lengths[x] and not (count == 1 and is_error):
                other = ", or give --y-error none or --x-error none" if is_error else ""
                raise DataError(
                    f"{columns[x].path} has {plural(lengths[x], 'value')} but "
                    f"{columns[k].path} has {count:,}. Give one of each for every point{other}."
                )
        return Cells(self, numbers, faults, texts, lengths[x], self._line_numbers)

    def _matrix_columns(self, matrix: Column) -> list[Column]:
        """The columns of a file's only variable, if that is a tall matrix or a list of rows."""
        rows = matrix.value
        listed = isinstance(rows, list) and set(map(type, rows)) == {list}
        two_way = listed or (isinstance(rows, np.ndarray) and rows.ndim == 2)
        if matrix.name.casefold() in ("x", "y") or not (two_way and 1 < len(rows[0]) < len(rows)):
            return []
        if listed:
            check_even(rows, len(rows[0]), self.unit, self._line_numbers)
        parts = list(map(list, zip(*rows, strict=True))) if listed else rows.T[:MOST_COLUMNS]
        if all(isinstance(c, str) and not (is_value(c) or is_missing(c)) for c in rows[0]):
            self._line_numbers = self._line_numbers.subset(np.arange(1, len(rows)))
            return [as_column(name, values, matrix.scope) for name, *values in parts]
        numbered = (as_column(f"column {k}", part, matrix.scope) for k, part in enumerate(parts, 1))
        return [column.replacing(named=False) for column in numbered]


def check_even(rows: list[list[object]], width: int, unit: str, lines: LineNumbers) -> None:
    """Refuse a row that has not a value for each column."""
    for index, row in enumerate(rows):
        if len(row) != width:
            cause = f"this row has {plural(len(row), 'value')} for {width} columns."
            raise DataError(f"{cause} Write null for a missing one.", f"{unit} {lines.at(index)}")


def _is_alphabetical(columns: list[Column]) -> bool:
    """Whether the names are sorted, with or without regard to case, as many programs save them."""
    paths = [column.path.split(".") for column in columns]
    folded = [[part.casefold() for part in path] for path in paths]
    return paths == sorted(paths) or folded == sorted(folded)
