"""The variables of a MAT or JSON file as a table."""

from collections.abc import Collection
from typing import Any

import numpy as np

from polyev.base.errors import DataError, plural
from polyev.base.limits import MAX_DEGREE
from polyev.data.coefficients import Interpretations
from polyev.data.lines import LineNumbers
from polyev.readers.cells import is_date, is_missing, is_number
from polyev.readers.coefficients.stored import (
    NAMES,
    find_coefficients,
    is_words,
    names_coefficients,
)
from polyev.readers.table import (
    SAMPLE_ROWS,
    TAIL_ROWS,
    Cells,
    Column,
    Kind,
    Request,
    Table,
    describe,
    kind_of,
)
from polyev.readers.variables.tree import (
    Leaf,
    Tree,
    Unreadable,
    holds_vectors,
    item_text,
    leaves,
    length,
    to_numbers,
    to_texts,
)

MOST_COLUMNS = 100


class VariableTable(Table):
    """The leaves of a tree, as columns.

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
        self._leaves = list(leaves(tree, whole=NAMES))
        self.ordered = ordered or not _is_alphabetical(self._leaves)
        arrays = [v for v in self._leaves if length(v.value) > 1 and not names_coefficients(v.name)]
        if len(arrays) == 1 and (columns := self._matrix_columns(arrays[0])):
            self._leaves = columns + [leaf for leaf in self._leaves if leaf is not arrays[0]]
            self.ordered = True
        self.columns = [_column(leaf) for leaf in self._leaves]
        # Coefficients are no data, unless x or y would be lacking without them.
        data = [c for c in self.columns if c.has_rows and not names_coefficients(c.name)]
        if sum(column.kind in (Kind.NUMBER, Kind.DATE) for column in data) > 1:
            self.columns = [c if c in data else c._replace(has_rows=False) for c in self.columns]

    def read(self, request: Request) -> Cells:
        """The columns asked for. Dates are given as text."""
        dates = [] if request.dates is None else [request.dates]
        for k in (*dates, *request.numbers):
            if not length(self._leaves[k].value):
                raise DataError(
                    f"{self.columns[k].path} is empty. "
                    "Fill it in, or choose other variables with --x and --y."
                )
        numbers, faults = {}, {}
        for k in request.numbers:
            numbers[k], faults[k] = to_numbers(self._leaves[k].value, self.columns[k].path)
        texts = {
            k: to_texts(self._leaves[k].value, self.columns[k].path)
            for k in (*dates, *request.texts)
        }
        lengths = {k: len(texts[k]) for k in dates}
        lengths |= {k: len(values) for k, values in numbers.items()}
        lengths |= {k: len(values) for k, values in texts.items()}
        n_rows = self._common_length(lengths, request)
        tail = {k: _sample(v.value, slice(-TAIL_ROWS, None)) for k, v in enumerate(self._leaves)}
        lines = self._line_numbers, np.empty(0, int)
        return Cells(self.columns, self.unit, numbers, texts, faults, n_rows, *lines, tail)

    def coefficients_beside(self, y: int, used: Collection[int]) -> Interpretations:
        """The coefficients nearest y, and never those of another y."""
        n_rows = length(self._leaves[y].value)
        # A flat b as long as x is one more column, but a short one in a MAT file is coefficients.
        as_column = not self.from_matlab or n_rows > MAX_DEGREE + 1
        near = {self._leaves[y].scope, ""}
        other_sets = {leaf.scope for leaf in self._leaves if leaf.name.casefold() == "y"} - near
        rest = [
            leaf
            for k, leaf in enumerate(self._leaves)
            if k not in used
            and length(leaf.value)
            and not is_words(leaf.value)
            and leaf.scope not in other_sets
            and not (as_column and length(leaf.value) == n_rows and not holds_vectors(leaf.value))
        ]
        return find_coefficients([v for v in rest if v.scope in near]) or find_coefficients(rest)

    def coefficients(self, descending: bool) -> Interpretations:
        """The coefficients, in a file that is given for them alone."""
        found = find_coefficients([leaf for leaf in self._leaves if length(leaf.value)])
        if not found:
            raise DataError(
                f"there is no b or coefficients among {describe(self.columns)}. Rename it."
            )
        return found

    def _common_length(self, lengths: dict[int, int], request: Request) -> int:
        """The number of rows. Only an error bar may be one value for all of them."""
        first, n_rows = next(iter(lengths.items()))
        for k, count in lengths.items():
            is_error = request.measured and k not in (first, *request.measured, *request.texts)
            if count != n_rows and not (count == 1 and is_error):
                other = ", or give --y-error none or --x-error none" if is_error else ""
                raise DataError(
                    f"{self.columns[first].path} has {plural(n_rows, 'value')} but "
                    f"{self.columns[k].path} has {count:,}. "
                    f"Give one of each for every point{other}."
                )
        return n_rows

    def _matrix_columns(self, leaf: Leaf) -> list[Leaf]:
        """The columns of a file's only variable, if that is a tall matrix or a list of rows."""
        value, names = leaf.value, None
        if leaf.name.casefold() in ("x", "y"):
            return []
        if isinstance(value, np.ndarray) and value.ndim == 2 and 1 < value.shape[1] < len(value):
            columns = list(value.T[:MOST_COLUMNS])
        elif isinstance(value, list) and set(map(type, value)) == {list}:
            if not 1 < len(value[0]) < len(value):
                return []
            self._check_even(value)
            if all(map(_is_name, value[0])):
                names, *value = value
                self._line_numbers = self._line_numbers.subset(np.arange(len(value)) + 1)
            columns = [list(column) for column in zip(*value, strict=True)]
        else:
            return []
        if names:
            return [Leaf(leaf.scope, *pair) for pair in zip(names, columns, strict=True)]
        return [Leaf(leaf.scope, f"column {k}", v, named=False) for k, v in enumerate(columns, 1)]

    def _check_even(self, rows: list[list[Any]]) -> None:
        for index, row in enumerate(rows):
            if len(row) != len(rows[0]):
                raise DataError(
                    f"this row has {plural(len(row), 'value')} where the first has "
                    f"{len(rows[0])}. Write null for a missing value.",
                    f"{self.unit} {self._line_numbers.at(index)}",
                )


def _is_name(item: Any) -> bool:
    return isinstance(item, str) and not (is_number(item) or is_date(item) or is_missing(item))


def _is_alphabetical(variables: list[Leaf]) -> bool:
    """Whether the names are sorted, with or without regard to case, as many programs save them."""
    paths = [(leaf.scope + leaf.name).split(".") for leaf in variables]
    folded = [[part.casefold() for part in path] for path in paths]
    return paths == sorted(paths) or folded == sorted(folded)


def _sample(value: Any, rows: slice) -> list[str]:
    if isinstance(value, np.ndarray):
        return list(map(item_text, value.flat[rows].tolist()))
    return list(map(item_text, value[rows])) if isinstance(value, list) else []


def _column(leaf: Leaf) -> Column:
    value = leaf.value
    other = Column(leaf.name, Kind.OTHER, (), leaf.scope, named=leaf.named, has_rows=False)
    if isinstance(value, Unreadable):
        return other._replace(remark=f"{value.what}: {value.remedy}")
    if not length(value):
        return other._replace(kind=Kind.EMPTY)
    if holds_vectors(value):
        return other._replace(remark="a matrix")
    if isinstance(value, str | bool) and not is_number(str(value)):
        return other._replace(kind=Kind.TEXT)
    if length(value) == 1:
        return other._replace(sample=[item_text(value)])
    sample = _sample(value, slice(SAMPLE_ROWS))
    kind = Kind.NUMBER if isinstance(value, np.ndarray) else kind_of(sample)
    return other._replace(kind=kind, sample=sample, has_rows=True, n_items=length(value))
