"""JSON and JSON Lines as a tree of named variables."""

import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from polyev.base.errors import DataError
from polyev.data.dates import DAY
from polyev.data.lines import LineNumbers
from polyev.data.names import words
from polyev.readers.cells import is_date, is_number
from polyev.readers.columns.roles import candidates
from polyev.readers.table import Column
from polyev.readers.variables.table import VariableTable, check_even
from polyev.readers.variables.tree import Tree, by_field, check_depth, item_text

# An index that starts below this may only number the rows. Years and timestamps are data.
FIRST_YEAR = 1000
# The last words of names such as time and created_at.
TIME_NAMES = {"date", "datetime", "timestamp", "time", "index", "at", "ts", "when", "ds"}
_GAP = re.compile(r"\s*+(?=\S)")


def read_json(text: str, bare_name: str = "") -> VariableTable:
    """The variables of a document. One that is a bare list of numbers is called `bare_name`."""
    table = _table(text, bare_name)
    table.columns = [c._replace(milliseconds=_counts_milliseconds(c)) for c in table.columns]
    return table


def _counts_milliseconds(column: Column) -> bool:
    """Whether numbers are dates as pandas writes them: large, and whole days or named as time."""
    cells = [cell for cell in column.sample if cell]
    if not column.has_rows or not all(re.fullmatch(r"-?\d{1,13}", cell) for cell in cells):
        return False
    counts = list(map(int, cells))
    named = not TIME_NAMES.isdisjoint(words(column.name)[-1:])
    whole_days = not any(count % (DAY // 1000) for count in counts)
    return max(map(abs, counts), default=0) > 10**10 and (whole_days or named)


def _table(text: str, bare_name: str) -> VariableTable:
    documents, lines = _decode(text)
    value = documents[0] if len(documents) == 1 else documents
    if isinstance(value, dict):
        return _pandas_table(value) or VariableTable(value)
    of_records = value and isinstance(value[0], dict)
    unit = "line" if len(documents) > 1 else "record" if of_records else "element"
    places = LineNumbers.from_lines(np.array(lines)) if unit == "line" else LineNumbers()
    for row, record in enumerate(value) if of_records else ():
        if not isinstance(record, dict):
            cause = "this should be an object like the first. Correct or remove it."
            raise DataError(cause, f"{unit} {places.at(row)}")
    return VariableTable({bare_name: value}, unit, places)


def _decode(text: str) -> tuple[list[Any], list[int]]:
    """The documents, of which JSON Lines has many, and the line on which each starts."""
    decoder = json.JSONDecoder(object_pairs_hook=_unique)
    documents, lines, line, start, end = [], [], 1, 0, 0
    try:
        while gap := _GAP.match(text, end):
            if end and "\n" not in gap[0]:
                raise json.JSONDecodeError("More follows the document", text, end)
            line, start = line + text.count("\n", start, gap.end()), gap.end()
            document, end = decoder.raw_decode(text, start)
            documents.append(document)
            lines.append(line)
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
    return documents, lines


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
        return VariableTable({"index": list(document), "value": parts}, ordered=True)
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
    table = VariableTable(columns, unit, ordered=ordered)
    if not keys or (len(columns) > 1 and set(keys) == set(map(str, range(len(keys))))):
        return table
    # One that may only number the rows goes last, so that the columns keep their own numbers.
    several = len(candidates(table.columns)) > 1
    last = several and any(len(k) < 10 and k.isdecimal() and int(k) < FIRST_YEAR for k in keys)
    index = {"index" if "index" not in columns else "index (2)": keys}
    indexed = VariableTable(columns | index if last else index | columns, unit)
    indexed.ordered = table.ordered or not several
    return indexed
