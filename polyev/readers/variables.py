"""Picks a dataset out of a tree of named variables, as MAT and JSON files hold them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polyev.core.arrays import Floats
from polyev.core.dataset import Dataset, Source, as_vector, check_row_count, make_dataset
from polyev.core.errors import DataError, Notice
from polyev.core.limits import MAX_DEGREE
from polyev.readers.cells import is_number, parse_cell, why_not_a_number
from polyev.readers.columns import Column, Wanted, choose, describe, find
from polyev.readers.layouts import Readings, from_matrix, from_rows
from polyev.readers.terms import by_power, names_degree

# A tree is a dict of arrays, lists, text, numbers, `Unreadable`s and further trees.
Tree = dict[str, Any]

MAX_DEPTH = 32
COEFFICIENT_NAMES = ("b", "coefficients")
_NUMBERED = re.compile(r"(?i)b_?\d+")


@dataclass(frozen=True)
class Unreadable:
    """A variable that polyev cannot use. It matters only if it is needed."""

    what: str
    remedy: str = "save x and y as plain numeric vectors"


def too_deep() -> DataError:
    """The refusal for nesting past the limit."""
    return DataError(f"the data are nested over {MAX_DEPTH} deep. Save x and y at the top level.")


class Variables:
    """The leaves of a tree, as columns to choose from.

    `source` says how to name places. `ordered` says whether the variables stand in a sequence that
    their owner chose, so that the first of two is surely x.
    """

    def __init__(self, tree: Tree, source: Source, ordered: bool) -> None:
        self.source, self.ordered = source, ordered
        # A null or an empty sigma is no sigma.
        self.leaves = [leaf for leaf in _leaves(tree, "", 0) if _length(leaf[2])]
        arrays = [leaf for leaf in self.leaves if _length(leaf[2]) > 1 and not _is_b(leaf[1])]
        if len(arrays) == 1 and (table := _as_table(*arrays[0])):
            self.leaves = table + [leaf for leaf in self.leaves if leaf is not arrays[0]]
            self.ordered = True
        self.columns = [_column(*leaf) for leaf in self.leaves]

    def points(self, wanted: Wanted, coefficients: bool) -> tuple[Dataset, Readings | None]:
        """The dataset, and if asked the coefficients that stand beside it."""
        columns = self.columns
        plain = [replace(c, candidate=False) if _is_b(c.name) else c for c in columns]
        choice = choose(plain if sum(c.candidate for c in plain) > 1 else columns, wanted)
        x, y, *sigma = (self._vector(self.leaves[k][2], columns[k].path) for k in choice.used)
        source = choice.named(self.source, columns)
        if choice.by_position and not self.ordered:
            message = (
                f"Nothing is named x or y, so {source.x} is taken as x and {source.y} as y. "
                "Give --x and --y to be sure."
            )
            source = replace(source, notices=(Notice("columns_by_position", message),))
        data = make_dataset(x, y, sigma[0] if sigma else None, source)
        if not coefficients:
            return data, None

        # A flat b as long as x is one more column, but a short one in a MAT file is coefficients.
        as_column = self.ordered or len(x) > MAX_DEGREE + 1
        home = columns[choice.y].scope
        other_sets = {c.scope for c in columns if c.name.casefold() == "y"} - {home, ""}
        beside = [
            k
            for k, (scope, _, value) in enumerate(self.leaves)
            if k not in choice.used
            and scope not in other_sets
            and not (as_column and _length(value) == len(x) and not _holds_vectors(value))
        ]
        near = [k for k in beside if columns[k].scope in (home, "")]
        return data, self._coefficients(near) or self._coefficients(beside)

    def coefficients(self) -> Readings:
        """The coefficients, in a file that is given for them alone."""
        found = self._coefficients(list(range(len(self.columns))))
        if found is None:
            raise DataError(
                f"there is no b or coefficients among {describe(self.columns)}. Rename it."
            )
        return found

    def _coefficients(self, among: list[int]) -> Readings | None:
        columns = [self.columns[k] for k in among]
        for name in COEFFICIENT_NAMES:
            if (found := find(columns, name)) is not None:
                return self._readings(self.leaves[among[found]][2], columns[found].path)
        numbered = {
            self.columns[k].name: self.leaves[k][2]
            for k in among
            if _NUMBERED.fullmatch(self.columns[k].name)
        }
        return self._fields(numbered, "b") if numbered else None

    def _readings(self, value: Any, name: str) -> Readings | None:
        if isinstance(value, np.ndarray) and value.ndim == 2:
            return from_matrix(as_vector(value.ravel(), name).reshape(value.shape))
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            value = _by_field(value)
        if isinstance(value, dict):
            return self._fields({k: v for k, v in value.items() if not names_degree(k)}, name)
        if isinstance(value, list) and len(value) == 1 and _is_nested(value):
            return self._readings(value[0], name)
        if isinstance(value, list) and _is_nested(value):
            return from_rows([self._vector(item, name) for item in value if _length(item)])
        return [[self._vector(value, name)]] if _length(value) else None

    def _fields(self, fields: Tree, name: str) -> Readings | None:
        """Named parts: all the vectors in one of them, a vector in each, or a number in each."""
        values = list(fields.values())
        nested = [value for value in values if isinstance(value, list) and _holds_vectors(value)]
        if len(nested) == 1:
            return self._readings(nested[0], name)
        vectors = [self._vector(value, name) for value in values]
        if vectors and all(len(vector) == 1 for vector in vectors):
            return [[np.hstack(vectors)[by_power(list(fields))]]]
        return [vectors]

    def _vector(self, value: Any, name: str) -> Floats:
        if isinstance(value, Unreadable):
            raise DataError(f"{name} is {value.what}. To use it, {value.remedy}.")
        if isinstance(value, np.ndarray):
            return as_vector(value, name)
        items = value if isinstance(value, list) else [value]
        check_row_count(len(items), name)
        if len(items) == 1 and _is_nested(items):
            return self._vector(items[0], name)
        if not set(map(type, items)) <= {float, int, type(None)}:
            items = [self._number(item, name, items, row) for row, item in enumerate(items)]
        return as_vector(np.array(items, object), name)

    def _number(self, item: Any, name: str, items: list[Any], row: int) -> float:
        if isinstance(item, list | np.ndarray):
            if _length(item) > 1:
                as_vector(np.broadcast_to(0.0, (len(items), _length(item))), name)
            return float(self._vector(item, name)[0]) if _length(item) else math.nan
        number = math.nan if item is None else parse_cell(str(item))
        if number is None:
            raise DataError(why_not_a_number(str(item), name), self.source.place(row))
        return number


def _is_b(name: str) -> bool:
    return name.casefold() in COEFFICIENT_NAMES or bool(_NUMBERED.fullmatch(name))


def _is_nested(items: list[Any]) -> bool:
    return any(isinstance(item, list | np.ndarray) for item in items[:100])


def _holds_vectors(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return sum(length > 1 for length in value.shape) > 1
    return isinstance(value, list) and any(_length(item) > 1 for item in value[:100])


def _length(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.size
    return len(value) if isinstance(value, list) else int(value is not None)


def _by_field(records: list[Tree]) -> Tree:
    """Records as one list for each field. A field that a record lacks is missing there."""
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > 1000:
        raise DataError("the records have over 1,000 different keys. Give each an x and a y.")
    return {name: [record.get(name) for record in records] for name in names}


def _leaves(tree: Tree, scope: str, depth: int) -> Iterator[tuple[str, str, Any]]:
    if depth > MAX_DEPTH:
        raise too_deep()
    for name, value in tree.items():
        branch = name.casefold() not in COEFFICIENT_NAMES
        if branch and isinstance(value, list) and value and set(map(type, value)) == {dict}:
            value = _by_field(value)
        if branch and isinstance(value, dict):
            yield from _leaves(value, f"{scope}{name}." if name else scope, depth + 1)
        else:
            yield scope, name, value


def _as_table(scope: str, name: str, value: Any) -> list[tuple[str, str, Any]]:
    """The columns of a file's only variable, if that is a tall matrix or a list of rows."""
    if name.casefold() in ("x", "y"):
        return []
    columns: list[Any] = []
    if isinstance(value, np.ndarray) and value.ndim == 2 and 1 < value.shape[1] < value.shape[0]:
        columns = list(value.T[:100])
    elif isinstance(value, list) and set(map(type, value)) == {list}:
        even = len(set(map(len, value))) == 1 and 1 < len(value[0]) < len(value)
        columns = [list(column) for column in zip(*value, strict=True)] if even else []
    return [(scope, f"column {k}", column) for k, column in enumerate(columns, 1)]


def _column(scope: str, name: str, value: Any) -> Column:
    if isinstance(value, Unreadable):
        return Column(name, False, scope, f"{value.what}: {value.remedy}")
    if isinstance(value, np.ndarray):
        matrix = _holds_vectors(value)
        remark = f"a {' x '.join(map(str, value.shape))} matrix" if matrix else ""
        return Column(name, value.size > 1 and not matrix, scope, remark)
    items = value[:100] if isinstance(value, list) else []
    flat = len(items) > 1 and all(_length(item) <= 1 for item in items)
    return Column(name, flat and any(is_number(str(item).strip("[]")) for item in items), scope)
