"""Reads a chunk of plain rows at once with Arrow's parser. Any odd line leaves it to `Rows`."""

import re

import numpy as np
import pyarrow
from numpy.typing import NDArray
from pyarrow import csv

from polyev.readers.text.dialect import COMMENT_MARKS, SPACES, is_blank
from polyev.readers.text.rows import Rows

NEWLINE = ord("\n")
# A comment could pass for a row if the first column is not read.
_COMMENT = re.compile(rf"(?m)^\s*({'|'.join(COMMENT_MARKS)})")


def read_chunk(rows: Rows, chunk: str, first: int) -> int:
    """Add the lines of `chunk`, which ends in a newline, and return how many; or 0 if in doubt."""
    marked = 0 not in rows.used and any(mark[0] in chunk for mark in COMMENT_MARKS)
    if rows.ended or max(rows.used) >= rows.layout.width or (marked and _COMMENT.search(chunk)):
        return 0
    data = np.frombuffer(chunk.encode(errors="replace"), np.uint8)
    if rows.separator == SPACES:
        data = _single_spaced(data)
    columns = _parse(rows, data)
    if columns is None:
        return 0

    count = int(np.count_nonzero(data == NEWLINE))
    unfilled = np.isnan(columns[0]) & np.isnan(columns[1])
    last = count - 1
    if count != len(columns[0]) or unfilled.any():
        filled = np.flatnonzero(np.diff(np.flatnonzero(data == NEWLINE), prepend=-1) > 1)
        if len(filled) != len(columns[0]):
            return 0
        if unfilled.any():
            lines = chunk.split("\n")
            unfilled[unfilled] = [is_blank(lines[k]) for k in filled[unfilled].tolist()]
            columns, filled = [column[~unfilled] for column in columns], filled[~unfilled]
        if not len(filled):
            return 0
        skipped = np.ones(count, bool)
        skipped[filled] = False
        rows.skipped.frombytes((first + np.flatnonzero(skipped)).astype(np.int64).tobytes())
        last = int(filled[-1])
    for values, column in zip(rows.values, columns, strict=True):
        values.frombytes(column.view(np.uint8).data)
    rows.last = first + last
    return count


def _parse(rows: Rows, data: NDArray[np.uint8]) -> list[NDArray[np.float64]] | None:
    names = [str(k) for k in range(rows.layout.width)]
    used = [names[k] for k in rows.used]
    try:
        table = csv.read_csv(
            pyarrow.BufferReader(pyarrow.py_buffer(data)),
            csv.ReadOptions(column_names=names, block_size=2**18),
            csv.ParseOptions(delimiter=rows.separator),
            csv.ConvertOptions(
                include_columns=used,
                column_types=dict.fromkeys(used, pyarrow.float64()),
                null_values=list(rows.markers),
                decimal_point="," if rows.decimal_comma else ".",
            ),
        )
    except pyarrow.ArrowInvalid:
        return None
    return [np.concatenate([_to_numpy(part) for part in table[name].chunks]) for name in used]


def _to_numpy(part: pyarrow.Array) -> NDArray[np.float64]:
    """Straight from the buffers, since Arrow's own conversion imports pandas if it can."""
    valid, data = part.buffers()
    values = np.frombuffer(data, np.float64, len(part))
    if not part.null_count:
        return values
    present = np.unpackbits(np.frombuffer(valid, np.uint8), count=len(part), bitorder="little")
    return np.where(present, values, np.nan)


def _single_spaced(data: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The bytes with one space between cells, and none at either end of a line."""
    data = np.where(data == ord("\t"), np.uint8(ord(" ")), data)
    space = data == ord(" ")
    data = data[~(space & np.roll(space | (data == NEWLINE), -1))]
    return np.asarray(data[~((data == ord(" ")) & np.roll(data == NEWLINE, 1))])
