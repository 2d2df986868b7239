"""A text table as a dataset, read a chunk at a time."""

from collections.abc import Iterable
from typing import TextIO

import numpy as np

from polyev.base.errors import DataError
from polyev.base.progress import advance
from polyev.data.dataset import Dataset, Source, check_row_count, make_dataset
from polyev.readers.columns import Wanted, choose
from polyev.readers.text.dialect import (
    find_separator,
    has_decimal_comma,
    is_comment,
    join_quoted,
    split,
)
from polyev.readers.text.layout import HEAD, find_layout
from polyev.readers.text.rows import Rows

FIRST_CHUNK, CHUNK = 2**18, 2**21
# The characters kept from the end of the file, where totals would be.
TAIL = 2**14
# In a smaller file, importing Arrow would take longer than it saves.
BULK_BYTES = 2**21


def complete_line(chunk: str, text: TextIO) -> str:
    """The chunk, read on from `text` until it ends in a newline."""
    if chunk and not chunk.endswith("\n"):
        rest = text.readline(CHUNK)
        if len(rest) == CHUNK:
            raise DataError("a line is millions of characters long. Put each point on its own.")
        chunk += rest if rest.endswith("\n") else rest + "\n"
    return chunk


def to_lines(chunk: str, separator: str | None = None) -> tuple[list[str], str]:
    """The lines of a chunk, and their separator, which is found if it is not given."""
    if "\0" in chunk:
        raise DataError(
            "there are NUL bytes, so this is damaged, or is not text, or is UTF-16 with no "
            "byte-order mark. Export it as CSV in UTF-8."
        )
    lines = chunk.split("\n")[:-1]
    if separator is None:
        content = [line for line in lines[: 20 * HEAD] if not is_comment(line, ",")]
        separator = find_separator(content[:HEAD])
    return join_quoted(lines, separator) if '"' in chunk else lines, separator


def read_table(head: str, text: TextIO, size: int, wanted: Wanted) -> Dataset:
    """The points of a table that starts with the chunk `head` and has `size` bytes in all."""
    lines, separator = to_lines(head)
    layout = find_layout(lines, separator, wanted)
    choice = choose(layout.columns, wanted)
    rows = Rows(layout, separator, choice.used)
    _settle_decimal_mark(rows, lines[layout.start :])
    rows.read(lines[layout.start :], layout.start + 1)

    done, read, ending = len(lines), len(head), head[-TAIL:]
    while chunk := complete_line(text.read(CHUNK), text):
        done += _read_more(rows, chunk, done + 1, bulk=size > BULK_BYTES)
        read, ending = read + len(chunk), (ending + chunk[-TAIL:])[-TAIL:]
        check_row_count(len(rows.values[0]), "the table")
        advance("Reading", read / size)
    rows.check_for_summaries(lines[layout.start], ending.split("\n")[-13:-1], done)

    x, y, *sigma = (np.frombuffer(column) for column in rows.values)
    source = Source(unit="line", skipped=np.frombuffer(rows.skipped, np.int64))
    source = choice.named(source, layout.columns)
    return make_dataset(x, y, sigma[0] if sigma else None, source)


def _read_more(rows: Rows, chunk: str, first: int, bulk: bool) -> int:
    """Add a later chunk, and return its number of lines."""
    if rows.decimal_comma is None:
        marks = '."' if rows.separator == "," else ".,"
        if any(mark in chunk for mark in marks):
            # Text columns can have marks on every line, so only a sample is looked at.
            lines = chunk.split("\n")
            marked = [line for line in lines if marks[0] in line or marks[1] in line]
            _settle_decimal_mark(rows, lines[:HEAD] + marked[:: 1 + len(marked) // HEAD])
    if bulk:
        from polyev.readers.text.bulk import read_chunk

        if count := read_chunk(rows, chunk, first):
            return count
    lines, _ = to_lines(chunk, rows.separator)
    rows.read(lines, first)
    return len(lines)


def _settle_decimal_mark(rows: Rows, lines: Iterable[str]) -> None:
    width, separator = rows.layout.width, rows.separator
    table = (split(line, separator) for line in lines if not is_comment(line, separator))
    cells = ([row[k] for k in rows.used if k < width] for row in table if len(row) == width)
    rows.decimal_comma = has_decimal_comma(cells, separator)
