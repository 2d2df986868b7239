"""Picks a dataset out of the variables of a MAT or JSON file."""

from dataclasses import replace
from typing import Any

import numpy as np

from polyev.base.errors import DataError, Notice
from polyev.base.limits import MAX_DEGREE
from polyev.data.dataset import Dataset, Source, make_dataset
from polyev.readers.cells import is_number
from polyev.readers.coefficients.layouts import Interpretations
from polyev.readers.coefficients.stored import NAMES, find_coefficients, names_coefficients
from polyev.readers.columns import Choice, Column, Wanted, choose, describe
from polyev.readers.variables.tree import (
    Leaf,
    Tree,
    Unreadable,
    holds_vectors,
    leaves,
    length,
    to_vector,
)


class Variables:
    """The leaves of a tree, as columns to choose from.

    `source` says how to name places. `ordered` says whether the variables stand in a sequence that
    their owner chose, so that the first of two is surely x.
    """

    def __init__(self, tree: Tree, source: Source, ordered: bool) -> None:
        self.source, self.ordered = source, ordered
        self.leaves = list(leaves(tree, whole=NAMES))
        arrays = [v for v in self.leaves if length(v.value) > 1 and not names_coefficients(v.name)]
        if len(arrays) == 1 and (table := _as_table(*arrays[0])):
            self.leaves = table + [leaf for leaf in self.leaves if leaf is not arrays[0]]
            self.ordered = True
        self.columns = [_column(*leaf) for leaf in self.leaves]

    def points(self, wanted: Wanted, coefficients: bool) -> tuple[Dataset, Interpretations | None]:
        """The dataset, and if asked the coefficients that stand beside it."""
        columns = self.columns
        plain = [replace(c, candidate=False) if names_coefficients(c.name) else c for c in columns]
        choice = choose(plain if sum(c.candidate for c in plain) > 1 else columns, wanted)
        x, y, *sigma = (
            to_vector(self.leaves[k].value, columns[k].path, self.source) for k in choice.used
        )
        source = choice.named(self.source, columns)
        if choice.by_position and not self.ordered:
            message = (
                f"Nothing is named x or y, so {source.x} is taken as x and {source.y} as y. "
                "Give --x and --y to be sure."
            )
            source = replace(source, notices=(Notice("columns_by_position", message=message),))
        data = make_dataset(x, y, sigma[0] if sigma else None, source)
        return data, self._beside(choice, len(x)) if coefficients else None

    def _beside(self, choice: Choice, rows: int) -> Interpretations | None:
        """The coefficients nearest y, and never those of another y."""
        # A flat b as long as x is one more column, but a short one in a MAT file is coefficients.
        as_column = self.ordered or rows > MAX_DEGREE + 1
        near = {self.leaves[choice.y].scope, ""}
        other_sets = {leaf.scope for leaf in self.leaves if leaf.name.casefold() == "y"} - near
        rest = [
            leaf
            for k, leaf in enumerate(self.leaves)
            if k not in choice.used
            and leaf.scope not in other_sets
            and not (as_column and length(leaf.value) == rows and not holds_vectors(leaf.value))
        ]
        return find_coefficients([v for v in rest if v.scope in near]) or find_coefficients(rest)

    def coefficients(self) -> Interpretations:
        """The coefficients, in a file that is given for them alone."""
        found = find_coefficients(self.leaves)
        if found is None:
            raise DataError(
                f"there is no b or coefficients among {describe(self.columns)}. Rename it."
            )
        return found


def _as_table(scope: str, name: str, value: Any) -> list[Leaf]:
    """The columns of a file's only variable, if that is a tall matrix or a list of rows."""
    if name.casefold() in ("x", "y"):
        return []
    columns: list[Any] = []
    if isinstance(value, np.ndarray) and value.ndim == 2 and 1 < value.shape[1] < value.shape[0]:
        columns = list(value.T[:100])
    elif isinstance(value, list) and set(map(type, value)) == {list}:
        even = len(set(map(len, value))) == 1 and 1 < len(value[0]) < len(value)
        columns = [list(column) for column in zip(*value, strict=True)] if even else []
    return [Leaf(scope, f"column {k}", column) for k, column in enumerate(columns, 1)]


def _column(scope: str, name: str, value: Any) -> Column:
    if isinstance(value, Unreadable):
        return Column(name, False, scope, f"{value.what}: {value.remedy}")
    if isinstance(value, np.ndarray):
        matrix = holds_vectors(value)
        remark = f"a {' x '.join(map(str, value.shape))} matrix" if matrix else ""
        return Column(name, value.size > 1 and not matrix, scope, remark)
    items = value[:100] if isinstance(value, list) else []
    flat = len(items) > 1 and all(length(item) <= 1 for item in items)
    return Column(name, flat and any(is_number(str(item).strip("[]")) for item in items), scope)
