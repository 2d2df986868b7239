"""A tree of named variables, as MAT and JSON files hold them, and its values as vectors."""

import re
from typing import Any

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.base.records import Record
from polyev.data.dataset import as_vector, check_row_count
from polyev.readers.cells import cell_text, is_date, is_number
from polyev.readers.marks import parse_cells, with_faults
from polyev.readers.table import SAMPLE_ROWS, Column, Kind, kind_of

# A tree is a dict of arrays, lists, text, numbers, `Unreadable`s and further trees.
Tree = dict[str, Any]

MAX_DEPTH = 32
COEFFICIENT_NAMES = ("b", "coefficients")


class Unreadable(Record, frozen=True):
    """A variable that polyev cannot use. It matters only if it is needed."""

    what: str
    remedy: str


def check_depth(depth: float) -> None:
    """Refuse nesting past the limit."""
    if depth > MAX_DEPTH:
        raise DataError(f"the data are nested over {MAX_DEPTH} deep. Save x and y at the top.")


def names_coefficients(name: str) -> bool:
    """Whether a variable is called as coefficients are."""
    return name.casefold() in COEFFICIENT_NAMES or bool(re.fullmatch(r"[bB]_?\d+", name))


def variables(tree: Tree, scope: str = "", depth: int = 0) -> list[Column]:
    """Every variable, inside structs and records too, unless these are coefficients."""
    check_depth(depth)
    columns = []
    for name, value in tree.items():
        branch = name.casefold() not in COEFFICIENT_NAMES
        if branch and isinstance(value, list) and set(map(type, value)) == {dict}:
            value = by_field(value)
        if branch and isinstance(value, dict):
            columns += variables(value, f"{scope}{name}." if name else scope, depth + 1)
        else:
            columns.append(as_column(name, value, scope))
    return columns


def as_column(name: str, value: Any, scope: str = "") -> Column:
    """A variable, with the kind of its values."""
    other = Column(name, Kind.OTHER, value=value, scope=scope, n_rows=0)
    if isinstance(value, Unreadable):
        return other.replacing(remark=f"{value.what}: {value.remedy}")
    if not length(value):
        return other.replacing(kind=Kind.EMPTY)
    if holds_vectors(value):
        return other.replacing(remark="a matrix")
    if isinstance(value, str | bool) and not is_number(str(value)):
        return other.replacing(kind=Kind.TEXT)
    if length(value) == 1:
        return other.replacing(sample=[item_text(value)])
    sample = some_texts(value, slice(SAMPLE_ROWS))
    kind = Kind.NUMBER if isinstance(value, np.ndarray) else kind_of(sample)
    return other.replacing(kind=kind, sample=sample, n_rows=length(value))


def some_texts(value: Any, rows: slice) -> list[str]:
    """The text of some items of an array or a list."""
    items = value.flat[rows].tolist() if isinstance(value, np.ndarray) else value[rows]
    return list(map(item_text, items))


def to_numbers(value: Any, name: str) -> tuple[Floats, dict[int, str]]:
    """The numbers in a value, with NaN for missing ones, and the text that is neither, by row."""
    if isinstance(value, np.ndarray):
        return as_vector(value, name), {}
    items = _items(value, name)
    if set(map(type, items)) <= {float, int, type(None)}:
        return as_vector(np.array(items, object), name), {}
    texts = to_texts(items, name)
    return with_faults(parse_cells(texts), texts)


def to_texts(value: Any, name: str) -> list[str]:
    """The items of a value, as a text table would hold them."""
    items = _items(value, name)
    for item in items:
        if isinstance(item, list | np.ndarray) and length(item) > 1:
            as_vector(np.broadcast_to(0.0, (len(items), length(item))), name)  # refuses the matrix
    return list(map(item_text, items))


def _items(value: Any, name: str) -> list[Any]:
    if isinstance(value, Unreadable):
        raise DataError(f"{name} is {value.what}. To use it, {value.remedy}.")
    if isinstance(value, str) and " " in value and not is_date(value):
        raise DataError(f"{name} is one text. Save it as numbers, or as a list or a cell array.")
    if isinstance(value, np.ndarray):
        as_vector(value.real, name)  # refuses a matrix
        return list(value.ravel().tolist())
    items = value if isinstance(value, list) else [value]
    check_row_count(len(items), name)
    return _items(items[0], name) if len(items) == 1 and is_nested(items) else items


def item_text(item: Any) -> str:
    """One item as text. MATLAB wraps each number of a cell or a struct array in a matrix."""
    if isinstance(item, np.ndarray):
        return item_text(item.flat[:1].tolist())
    if isinstance(item, list):
        return item_text(item[0]) if item else ""
    return cell_text(item)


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
    if isinstance(value, list):
        return len(value)
    return 0 if value is None else 1


def by_field(records: list[Tree]) -> Tree:
    """Records as one list for each field. A field that a record lacks is missing there."""
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) > 1000:
        raise DataError("the records have over 1,000 different keys. Give each an x and a y.")
    return {name: [record.get(name) for record in records] for name in names}
