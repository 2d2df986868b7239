"""JSON and JSON Lines as a tree of named variables."""

import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from polyev.base.errors import DataError
from polyev.data.lines import LineNumbers
from polyev.readers.cells import is_date, is_number
from polyev.readers.columns.roles import candidates
from polyev.readers.variables.table import VariableTable, check_even
from polyev.readers.variables.tree import Tree, by_field, check_depth, item_text

# An index that starts below this may only number the rows. Years and timestamps are data.
FIRST_YEAR = 1000
_GAP = re.compile(r"\s*+(?=\S)")


def read_json(text: str, bare_name: str = "") -> VariableTable:
    """The variables of a document. One that is a bare list of numbers is called `bare_name`."""
    documents = _decode(text)
    values, places = list(documents.values()), LineNumbers()
    if len(values) > 1:
        unit, places = "line", LineNumbers.from_lines(np.array(list(documents)))
    elif isinstance(values := values[0], dict):
        return _pandas_table(values) or VariableTable(values)
    else:
        unit = "record" if values and isinstance(values[0], dict) else "element"
    for row, record in enumerate(values) if values and isinstance(values[0], dict) else ():
        if not isinstance(record, dict):
            cause = "this should be an object like the first. Correct or remove it."
            raise DataError(cause, f"{unit} {places.at(row)}")
    return VariableTable({bare_name: values}, "JSON", unit, places)


def _decode(text: str) -> dict[int, Any]:
    """The documents, of which JSON Lines has many, by the line on which each starts."""
    decoder = json.JSONDecoder(object_pairs_hook=_unique)
    documents, line, start, end = {}, 1, 0, 0
    try:
        while gap := _GAP.match(text, end):
            if end and "\n" not in gap[0]:
                raise json.JSONDecodeError("More follows the document", text, end)
            line, start = line + text.count("\n", start, gap.end()), gap.end()
            documents[line], end = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        raise DataError(
            f"this is not valid JSON: {error.msg[0].lower()}{error.msg[1:]}. Correct it; JSON "
            "allows no comments, code fences, single quotes or trailing commas.",
            f"line {error.lineno}, column {error.colno}",
        ) from None
    except RecursionError:
        check_depth(np.inf)
    except DataError:
        raise
    except ValueError:
        raise DataError("a number has thousands of digits. Correct it.") from None
    return documents


def _unique(pairs: list[tuple[str, Any]]) -> Tree:
    tree = dict(pairs)
    if len(tree) < len(pairs):
        names = [name for name, _ in pairs]
        twice = next(name for name in tree if names.count(name) > 1)
        raise DataError(f"the key {twice!r} stands twice in one object. Remove one.")
    return tree


def _pandas_table(document: Tree) -> VariableTable | None:
    """The table in one of pandas' layouts: split, columns or index, or a Series."""
    names, rows, index = map(document.get, ("columns", "data", "index"))
    if isinstance(names, list) and isinstance(rows, list) and set(map(type, rows)) == {list}:
        check_even(rows, len(names), "record", LineNumbers())
        columns = _unique([(str(name), [row[k] for row in rows]) for k, name in enumerate(names)])
        keys = list(map(item_text, index)) if isinstance(index, list) else []
        return _indexed(keys, columns, "record", ordered=True)
    # The other layouts have a key for each row, at the top or inside each column.
    parts = list(document.values())
    if len(parts) > 2 and _are_row_keys(document) and _are_single(parts):
        return _indexed(list(document), {"value": parts}, "element")
    if not parts or not all(isinstance(part, dict) and part for part in parts):
        return None
    keys, alike = list(parts[0]), all(part.keys() == parts[0].keys() for part in parts)
    # Where the keys are words both ways, the rows are the more numerous.
    labelled = alike and _are_single(parts[0].values()) and not _are_row_keys(keys)
    if _are_row_keys(document) or (labelled and len(parts) > len(keys) > 1):
        return _indexed(list(document), by_field(parts), "record")
    if (alike and _are_row_keys(keys)) or (labelled and len(keys) > len(parts) > 1):
        columns = {name: [part[key] for key in keys] for name, part in document.items()}
        return _indexed(keys, columns, "element")
    return None


def _are_row_keys(keys: Iterable[str]) -> bool:
    return all(is_number(key) or is_date(key) for key in keys)


def _are_single(values: Iterable[Any]) -> bool:
    return not any(isinstance(value, list | dict) for value in values)


def _indexed(keys: list[str], columns: Tree, unit: str, ordered: bool = False) -> VariableTable:
    """Columns with their index, unless that only numbers the rows of several from 0."""
    table = VariableTable(columns, unit=unit)
    table.ordered |= ordered
    if not keys or (len(columns) > 1 and set(keys) == set(map(str, range(len(keys))))):
        return table
    # One that may only number the rows goes last, so that the columns keep their own numbers.
    several = len(candidates(table.columns)) > 1
    last = several and any(len(k) < 10 and k.isdecimal() and int(k) < FIRST_YEAR for k in keys)
    index = {"index" if "index" not in columns else "index (2)": keys}
    indexed = VariableTable(columns | index if last else index | columns, unit=unit)
    indexed.ordered = table.ordered or not several
    return indexed
