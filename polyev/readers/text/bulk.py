"""Reads a chunk of plain rows at once with Arrow's parser.

Any odd line leaves the whole chunk to `RowReader`, so both ways give the same rows.
"""

import re
from itertools import compress

import numpy as np
import pyarrow
from numpy.typing import NDArray
from pyarrow import csv

from polyev.base.arrays import Flags, Floats, Integers
from polyev.data.dates import EARLIEST
from polyev.readers.grid.records import COMMENT_MARKS, SPACES, is_blank
from polyev.readers.grid.rows import RowReader
from polyev.readers.text.dialect import split

NEWLINE = ord("\n")
_COMMENT = re.compile(rf"(?m)^[ \t]*({'|'.join(COMMENT_MARKS)})")


def add_chunk(rows: RowReader, chunk: str, first_line: int) -> int:
    """Add the lines of `chunk`, which ends in a newline, and return how many; or 0 if in doubt."""
    if not _suits_arrow(rows, chunk):
        return 0
    data = np.frombuffer(chunk.encode(errors="replace"), np.uint8)
    if rows.separator == SPACES:
        data = _single_spaced(data)
    n_lines = int(np.count_nonzero(data == NEWLINE))
    if any(first_line <= line < first_line + n_lines for line in rows.request.exclude):
        return 0
    types = dict.fromkeys(rows.numbers, pyarrow.float64())
    if rows.iso_dates is not None:
        types[rows.iso_dates] = pyarrow.timestamp("us", "UTC" if rows.zoned else None)
    as_text, quoted = dict.fromkeys(rows.texts, pyarrow.binary()), '"' in chunk
    table = text_table = _parse(rows, data, as_text | types, quoted)
    if not as_text.keys().isdisjoint(types):
        text_table = _parse(rows, data, as_text, quoted)
    if table is None or text_table is None:
        return 0
    numbers = {k: np.concatenate(list(map(_to_numpy, table[str(k)].chunks))) for k in rows.numbers}
    if rows.iso_dates is not None and (numbers[rows.iso_dates] < EARLIEST).any():
        return 0  # Arrow has a year 0, and Python has none
    unfilled = np.logical_and.reduce([np.isnan(values) for values in numbers.values()])

    lines: Integers | range = range(first_line, first_line + n_lines)
    kept = None
    if n_lines != table.num_rows or unfilled.any():
        indices = np.flatnonzero(np.diff(np.flatnonzero(data == NEWLINE), prepend=-1) > 1)
        if len(indices) != table.num_rows:  # a quoted cell holds a line break
            return 0
        kept = _not_blank(chunk, indices, unfilled)
        lines = first_line + indices[kept]
        if not len(lines):
            return 0
    for k, values in numbers.items():
        rows.numbers[k].frombytes((values if kept is None else values[kept]).view(np.uint8).data)
    for k, texts in rows.texts.items():
        cells = [cell for part in text_table[str(k)].chunks for cell in _to_texts(part)]
        cells = cells if kept is None else list(compress(cells, kept))
        # Labels repeat, so each is kept once.
        labels: dict[str, str] = {}
        texts.extend(
            cells if k in (rows.request.dates, *types) else map(labels.setdefault, cells, cells)
        )
    rows.count_rows(lines)
    return n_lines


def _suits_arrow(rows: RowReader, chunk: str) -> bool:
    columns = [*rows.numbers, *rows.texts]
    if rows.footer or not rows.numbers:
        return False
    # A comment could pass for a row if the first column is not read as numbers.
    marked = 0 not in rows.numbers and any(mark in chunk for mark in COMMENT_MARKS)
    if max(columns) >= rows.layout.width or (marked and _COMMENT.search(chunk)):
        return False
    if "#" in chunk and " #" in chunk:  # a comment may follow a number
        return False
    if '"' not in chunk:
        return True
    # Arrow closes a quote at the end of its input, and sees none after a space.
    last_line = chunk.rstrip("\n").rpartition("\n")[2]
    padded = rows.separator != SPACES and ' "' in chunk
    padded = padded and bool(re.search(f'(?m)(^|[{rows.separator}]) +"', chunk))
    return not padded and not "".join(split(last_line, rows.separator)).endswith("\n")


def _parse(
    rows: RowReader, data: NDArray[np.uint8], types: dict[int, pyarrow.DataType], quoted: bool
) -> pyarrow.Table | None:
    names = [str(k) for k in range(rows.layout.width)]
    try:
        table = csv.read_csv(
            pyarrow.BufferReader(pyarrow.py_buffer(data)),
            csv.ReadOptions(column_names=names, block_size=2**18),
            csv.ParseOptions(delimiter=rows.separator, newlines_in_values=quoted),
            csv.ConvertOptions(
                include_columns=list(map(str, types)),
                column_types={str(k): kind for k, kind in types.items()},
                null_values=list(rows.markers),
                decimal_point="," if rows.decimal_comma else ".",
            ),
        )
    except pyarrow.ArrowInvalid:
        return None
    return table if table.num_rows else None


def _not_blank(chunk: str, indices: Integers, unfilled: Flags) -> Flags:
    """Which rows are more than bare separators. Only those with no number need a look."""
    kept = ~unfilled
    if unfilled.any():
        lines = chunk.split("\n")
        kept[unfilled] = [not is_blank(lines[k]) for k in indices[unfilled].tolist()]
    return kept


def _to_texts(part: pyarrow.Array) -> list[str]:
    """Straight from the buffers, which is several times quicker than Arrow's own conversion."""
    _, offsets, data = part.buffers()
    ends = np.frombuffer(offsets, np.int32, len(part) + 1)[1:]
    joined = np.insert(np.frombuffer(data or b"", np.uint8), ends, NEWLINE)
    return joined.tobytes().decode(errors="replace").split("\n")[: len(part)]


def _to_numpy(part: pyarrow.Array) -> Floats:
    """Straight from the buffers, since Arrow's own conversion imports pandas if it can."""
    valid, data = part.buffers()
    values = np.frombuffer(data, np.float64, len(part))
    if pyarrow.types.is_timestamp(part.type):
        values = values.view(np.int64).astype(np.float64)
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
