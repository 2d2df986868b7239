"""A tree of named variables, as MAT and JSON files hold them, and its values as vectors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.data.dataset import Source, as_vector, check_row_count
from polyev.readers.cells import parse_cell, why_not_a_number

# A tree is a dict of arrays, lists, text, numbers, `Unreadable`s and further trees.
Tree = dict[str, Any]

MAX_DEPTH = 32
_ELEMENTS = Source()


class Leaf(NamedTuple):
    """A variable. `scope` is the path of the struct that holds it, ending in a dot, or empty."""

    scope: str
    name: str
    value: Any


@dataclass(frozen=True)
class Unreadable:
    """A variable that polyev cannot use. It matters only if it is needed."""

    what: str
    remedy: str


def too_deep() -> DataError:
    """The refusal for nesting past the limit."""
    return DataError(f"the data are nested over {MAX_DEPTH} deep. Save x and y at the top level.")


def leaves(tree: Tree, whole: tuple[str, ...], scope: str = "", depth: int = 0) -> Iterator[Leaf]:
    """Every variable, inside structs and records too, unless these have a name in `whole`."""
    if depth > MAX_DEPTH:
        raise too_deep()
    for name, value in tree.items():
        branch = name.casefold() not in whole
        if branch and isinstance(value, list) and set(map(type, value)) == {dict}:
            value = by_field(value)
        if branch and isinstance(value, dict):
            yield from leaves(value, whole, f"{scope}{name}." if name else scope, depth + 1)
        elif length(value):  # a null or empty sigma is no sigma
            yield Leaf(scope, name, value)


def to_vector(value: Any, name: str, source: Source = _ELEMENTS) -> Floats:
    """The numbers in a value, with NaN for missing ones. `source` names their places."""
    if isinstance(value, Unreadable):
        raise DataError(f"{name} is {value.what}. To use it, {value.remedy}.")
    if isinstance(value, np.ndarray):
        return as_vector(value, name)
    items = value if isinstance(value, list) else [value]
    check_row_count(len(items), name)
    if len(items) == 1 and is_nested(items):
        return to_vector(items[0], name)
    if not set(map(type, items)) <= {float, int, type(None)}:
        items = [_number(item, name, len(items), source, row) for row, item in enumerate(items)]
    return as_vector(np.array(items, object), name)


def _number(item: Any, name: str, count: int, source: Source, row: int) -> float:
    if isinstance(item, list | np.ndarray):
        if length(item) > 1:
            as_vector(np.broadcast_to(0.0, (count, length(item))), name)  # refuses the matrix
        return float(to_vector(item, name)[0]) if length(item) else math.nan
    number = math.nan if item is None else parse_cell(str(item))
    if number is None:
        raise DataError(why_not_a_number(str(item), name), source.place(row))
    return number


def is_nested(items: list[Any]) -> bool:
    """Whether a list holds lists or arrays."""
    return any(isinstance(item, list | np.ndarray) for item in items[:100])


def holds_vectors(value: Any) -> bool:
    """Whether a value is a matrix, or a list of vectors."""
    if isinstance(value, np.ndarray):
        return sum(length > 1 for length in value.shape) > 1
    return isinstance(value, list) and any(length(item) > 1 for item in value[:100])


def length(value: Any) -> int:
    """The number of items in a value."""
    if isinstance(value, np.ndarray):
        return value.size
    return len(value) if isinstance(value, list) else int(value is not None)


def by_field(records: list[Tree]) -> Tree:
    """Records as one list for each field. A field that a record lacks is missing there."""
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > 1000:
        raise DataError("the records have over 1,000 different keys. Give each an x and a y.")
    return {name: [record.get(name) for record in records] for name in names}
