"""JSON and JSON Lines as a tree of named variables."""

import json
import re
from typing import Any

import numpy as np

from polyev.base.errors import DataError
from polyev.data.dataset import Source
from polyev.readers.variables.table import Variables
from polyev.readers.variables.tree import Tree, too_deep

_JSON_START = re.compile(r'\s*(```\w*\s*|//.*\n\s*)*(\{\s*(["\'}/]|\w+\s*:|$)|\[\s*([\[{\]]|$))')
_NUMBER_LIST = re.compile(r"\s*\[[-+\d.eE,\s]*\]\s*")


def is_json(head: str) -> bool:
    """Whether text is meant as JSON. A table can open with a bracket too, as in ``[Data]``."""
    return bool(_JSON_START.match(head) or _NUMBER_LIST.fullmatch(head))


def read_json(text: str, bare_name: str = "") -> Variables:
    """The variables of a document. One that is a bare list of numbers is called `bare_name`."""
    decoder = json.JSONDecoder(object_pairs_hook=_unique)
    source = Source()
    try:
        start = len(text) - len(text.lstrip())
        value, end = decoder.raw_decode(text, start)
        if text[end:].strip():
            if "\n" in text[start:end]:
                raise json.JSONDecodeError("More follows the first document", text, end)
            value, source = _read_lines(text, decoder)
    except json.JSONDecodeError as error:
        raise DataError(
            f"this is not valid JSON: {error.msg[0].lower()}{error.msg[1:]}. Correct it; JSON "
            "allows no comments, code fences, single quotes or trailing commas.",
            f"line {error.lineno}, column {error.colno}",
        ) from None
    except RecursionError:
        raise too_deep() from None
    except DataError:
        raise
    except ValueError:
        raise DataError("a number has thousands of digits. Correct it.") from None
    if isinstance(value, dict):
        return Variables(_without_row_keys(value), source, ordered=True)
    if value and isinstance(value[0], dict):
        source = source if source.unit == "line" else Source(unit="record")
        for row, record in enumerate(value):
            if not isinstance(record, dict):
                raise DataError("this is no record. Correct or remove it.", source.place(row))
    return Variables({bare_name: value}, source, ordered=True)


def _unique(pairs: list[tuple[str, Any]]) -> Tree:
    tree = dict(pairs)
    if len(tree) < len(pairs):
        names = [name for name, _ in pairs]
        twice = next(name for name in tree if names.count(name) > 1)
        raise DataError(f"the key {twice!r} stands twice in one object. Remove one.")
    return tree


def _read_lines(text: str, decoder: json.JSONDecoder) -> tuple[list[Any], Source]:
    records, skipped = [], []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            skipped.append(number)
            continue
        try:
            records.append(decoder.decode(line))
        except json.JSONDecodeError as error:
            error.lineno = number
            raise
    return records, Source(unit="line", skipped=np.array(skipped, np.int64))


def _without_row_keys(tree: Tree) -> Tree:
    """pandas writes each column as an object keyed by row number."""
    columns = list(tree.values())
    if not columns or not all(isinstance(column, dict) for column in columns):
        return tree
    rows = columns[0].keys()
    if not all(map(str.isdecimal, rows)) or any(column.keys() != rows for column in columns):
        return tree
    return {name: [column[row] for row in rows] for name, column in tree.items()}
