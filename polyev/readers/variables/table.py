"""The variables of a MAT or JSON file as a table."""

from collections.abc import Collection

import numpy as np

from polyev.base.errors import DataError, plural
from polyev.base.limits import MAX_DEGREE
from polyev.data.coefficients import Interpretations
from polyev.data.lines import LineNumbers
from polyev.readers.cells import is_date, is_missing, is_number
from polyev.readers.coefficients import stored
from polyev.readers.table import TAIL_ROWS, Cells, Column, Kind, Request, Table, describe
from polyev.readers.variables.tree import (
    Tree,
    as_column,
    length,
    some_texts,
    to_numbers,
    to_texts,
    variables,
)

MOST_COLUMNS = 100


class VariableTable(Table):
    """The variables of a tree, as columns.

    Unless `ordered` says otherwise, the position of a variable means nothing if the names are
    in alphabetical sequence.
    `from_matlab` says that a short flat `b` is coefficients even if it is as long as x.
    """

    def __init__(
        self,
        tree: Tree,
        unit: str = "element",
        line_numbers: LineNumbers | None = None,
        ordered: bool = False,
        from_matlab: bool = False,
    ) -> None:
        self.unit, self.from_matlab = unit, from_matlab
        self._line_numbers = line_numbers or LineNumbers()
        columns = variables(tree, whole=stored.NAMES)
        self.ordered = ordered or not _is_alphabetical(columns)
        arrays = [c for c in columns if length(c.value) > 1 and not stored.is_named(c)]
        if len(arrays) == 1 and (inner := self._matrix_columns(arrays[0])):
            columns, self.ordered = inner + [c for c in columns if c is not arrays[0]], True
        # Coefficients are no data, unless x or y would be lacking without them.
        if sum(c.kind in (Kind.NUMBER, Kind.DATE) and not stored.is_named(c) for c in columns) > 1:
            columns = [c._replace(has_rows=False) if stored.is_named(c) else c for c in columns]
        self.columns = columns

    def read(self, request: Request) -> Cells:
        """The columns asked for, with dates as text. An error bar may be one value for all rows."""
        columns, dates = self.columns, [] if request.dates is None else [request.dates]
        for k in (*dates, *request.numbers):
            if not length(columns[k].value):
                raise DataError(
                    f"{columns[k].path} is empty. "
                    "Fill it in, or choose other variables with --x and --y."
                )
        numbers, faults = {}, {}
        for k in request.numbers:
            numbers[k], faults[k] = to_numbers(columns[k].value, columns[k].path)
        texts = {k: to_texts(columns[k].value, columns[k].path) for k in (*dates, *request.texts)}
        lengths = {k: len(values) for k, values in (texts | numbers).items()}
        first = (*dates, *request.numbers)[0]
        for k, count in lengths.items():
            is_error = request.measured and k not in (*request.measured, *request.texts)
            if count != lengths[first] and not (count == 1 and is_error):
                other = ", or give --y-error none or --x-error none" if is_error else ""
                raise DataError(
                    f"{columns[first].path} has {plural(lengths[first], 'value')} but "
                    f"{columns[k].path} has {count:,}. Give one of each for every point{other}."
                )
        last = slice(-TAIL_ROWS, None)
        tail = {k: some_texts(c.value, last) for k, c in enumerate(columns) if c.has_rows}
        lines = self._line_numbers, np.empty(0, int)
        return Cells(columns, self.unit, numbers, texts, faults, lengths[first], *lines, tail)

    def coefficients_beside(self, y: int, used: Collection[int]) -> Interpretations:
        """The coefficients nearest y, and never those of another y."""
        n_rows, near = length(self.columns[y].value), {self.columns[y].scope, ""}
        # A flat b as long as x is one more column, but a short one in a MAT file is coefficients.
        may_be_column = not self.from_matlab or n_rows > MAX_DEGREE + 1
        other_sets = {c.scope for c in self.columns if c.name.casefold() == "y"} - near
        rest = [
            column
            for k, column in enumerate(self.columns)
            if k not in used
            and column.scope not in other_sets
            and not stored.is_words(column.value)
            and not (may_be_column and (column.n_items or len(column.sample)) == n_rows)
        ]
        return stored.among([c for c in rest if c.scope in near]) or stored.among(rest)

    def coefficients(self, descending: bool) -> Interpretations:
        """The coefficients, in a file that is given for them alone."""
        if not (found := stored.among(self.columns)):
            cause = f"there is no b or coefficients among {describe(self.columns)}. Rename it."
            raise DataError(cause)
        return found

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
        if all(map(_is_name, rows[0])):
            self._line_numbers = self._line_numbers.subset(np.arange(1, len(rows)))
            return [as_column(name, values, matrix.scope) for name, *values in parts]
        numbered = (as_column(f"column {k}", part, matrix.scope) for k, part in enumerate(parts, 1))
        return [column._replace(named=False) for column in numbered]


def check_even(rows: list[list[object]], width: int, unit: str, lines: LineNumbers) -> None:
    """Refuse a row that has not a value for each column."""
    for index, row in enumerate(rows):
        if len(row) != width:
            cause = f"this row has {plural(len(row), 'value')} for {width} columns."
            raise DataError(f"{cause} Write null for a missing one.", f"{unit} {lines.at(index)}")


def _is_name(item: object) -> bool:
    return isinstance(item, str) and not (is_number(item) or is_date(item) or is_missing(item))


def _is_alphabetical(columns: list[Column]) -> bool:
    """Whether the names are sorted, with or without regard to case, as many programs save them."""
    paths = [column.path.split(".") for column in columns]
    folded = [[part.casefold() for part in path] for path in paths]
    return paths == sorted(paths) or folded == sorted(folded)
