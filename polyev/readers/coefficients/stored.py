"""Finds the coefficients among the variables of a MAT or JSON file."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.base.limits import MAX_DEGREE
from polyev.data.coefficients import Interpretations
from polyev.data.dataset import as_vector
from polyev.readers.cells import is_number, why_not_a_number
from polyev.readers.coefficients.layouts import from_matrix, strip_padding
from polyev.readers.coefficients.terms import by_power, names_degree
from polyev.readers.columns.names import find
from polyev.readers.table import Column, Table
from polyev.readers.variables.tree import (
    COEFFICIENT_NAMES,
    Tree,
    Unreadable,
    by_field,
    holds_vectors,
    is_nested,
    length,
    names_coefficients,
    to_numbers,
)


def beside(table: Table, y: int, used: Collection[int]) -> Interpretations:
    """The ways to read any coefficients that a file holds for one y, and never for another."""
    columns = table.columns
    n_rows, near = length(columns[y].value), {columns[y].scope, ""}
    # A flat b as long as x is one more column, but a short one in a MAT file is coefficients.
    may_be_column = table.format != "MAT" or n_rows > MAX_DEGREE + 1
    other_sets = {c.scope for c in columns if c.name.casefold() == "y"} - near
    rest = [
        column
        for k, column in enumerate(columns)
        if k not in used
        and column.scope not in other_sets
        and not _is_words(column.value)
        and not (may_be_column and column.sample and length(column.value) == n_rows)
    ]
    return among([c for c in rest if c.scope in near]) or among(rest)


def _is_words(value: Any) -> bool:
    """Whether a variable is text or true and false, and so no coefficients whatever its name."""
    if isinstance(value, Unreadable):
        return value.what == "logical"
    if isinstance(value, dict):
        return all(map(_is_words, value.values()))
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, str | bool) and not is_number(str(item)) for item in items)


def among(variables: Sequence[Column]) -> Interpretations:
    """The ways to read `b`, else `coefficients`, else `b0`, `b1` and so on, if there are any."""
    filled = [variable for variable in variables if length(variable.value)]
    for name in COEFFICIENT_NAMES:
        if (found := find(filled, name)) is not None:
            return _readings(filled[found].value, filled[found].path)
    numbered = {c.name: c.value for c in filled if names_coefficients(c.name)}
    return _fields(numbered, "b") if numbered else []


def _readings(value: Any, name: str) -> Interpretations:
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return from_matrix(as_vector(value.ravel(), name).reshape(value.shape))
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        value = by_field(value)
    if isinstance(value, dict):
        return _fields({k: v for k, v in value.items() if not names_degree(k)}, name)
    if isinstance(value, list) and len(value) == 1 and is_nested(value):
        return _readings(value[0], name)
    if isinstance(value, list) and is_nested(value):
        rows = [_vector(item, name) for item in value if length(item)]
        if len(set(map(len, rows))) == 1:  # vectors of one length are a padded matrix
            return from_matrix(np.array(rows))
        return [[strip_padding(row, zeros=False) for row in rows]]
    return [[_vector(value, name)]] if length(value) else []


def _fields(fields: Tree, name: str) -> Interpretations:
    """Named parts: all the vectors in one of them, a vector in each, or a number in each."""
    values = list(fields.values())
    nested = [value for value in values if isinstance(value, list) and holds_vectors(value)]
    if len(nested) == 1:
        return _readings(nested[0], name)
    vectors = [_vector(value, name) for value in values]
    if vectors and all(len(vector) == 1 for vector in vectors):
        return [[np.hstack(vectors)[by_power(list(fields))]]]
    return [vectors]


def _vector(value: Any, name: str) -> Floats:
    """The numbers in a value, with NaN for missing ones. Other text is refused."""
    numbers, faults = to_numbers(value, name)
    for row, text in faults.items():
        raise DataError(why_not_a_number(text, name), f"element {row + 1}")
    return numbers
