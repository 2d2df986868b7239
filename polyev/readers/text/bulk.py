"""Reads a chunk of plain rows at once with Arrow's parser.

Any odd line leaves the whole chunk to `RowReader`, so both ways give the same rows.
"""

import re
from itertools import compress

import numpy as np
import pyarrow
from numpy.typing import NDArray
from pyarrow import csv

from polyev.base.arrays import Floats
from polyev.data.dates import EARLIEST
from polyev.readers.grid.records import COMMENT_MARKS, SPACES, is_blank
from polyev.readers.grid.rows import RowReader
from polyev.readers.text.dialect import split

NEWLINE = ord("\n")
# While the decimal mark is unsettled, Arrow is given one that makes it fail on the other two.
DECIMAL_MARKS = {True: ",", False: ".", None: "\x01"}


def add_chunk(rows: RowReader, chunk: str, first_line: int) -> int:
    """Add the lines of `chunk`, which ends in a newline, and return how many; or 0 if in doubt."""
    if not _suits_arrow(rows, chunk):
        return 0
    data = np.frombuffer(chunk.encode(errors="replace"), np.uint8)
    if rows.grid.separator == SPACES:
        data = _single_spaced(data)
    types, x = dict.fromkeys(rows.numbers, pyarrow.float64()), rows.request.values[0]
    if dated := rows.request.dates in ("ISO", "zoned ISO"):
        types[x] = pyarrow.timestamp("us", None if rows.request.dates == "ISO" else "UTC")
    as_text, quoted = dict.fromkeys(rows.texts, pyarrow.string()), '"' in chunk
    try:
        table = _parse(rows, data, as_text | types, quoted)
        text_table = _parse(rows, data, as_text, quoted) if as_text.keys() & types else table
    except pyarrow.ArrowInvalid:
        return 0
    numbers = {k: np.concatenate(list(map(_to_numpy, table[str(k)].chunks))) for k in types}
    n_lines = len(table)
    excluded = any(first_line <= line < first_line + n_lines for line in rows.request.exclude)
    # A quoted cell may hold a line break, and Arrow has a year 0 where Python has none.
    broken = quoted and n_lines != np.count_nonzero(data == NEWLINE)
    if excluded or broken or (dated and (numbers[x] < EARLIEST).any()):
        return 0
    texts = {k: text_table[str(k)].to_pylist() for k in as_text}
    for k in texts.keys() - {x, *types}:  # labels repeat, so each is kept once
        texts[k] = list(map({}.setdefault, texts[k], texts[k], strict=True))

    kept = ~np.logical_and.reduce([np.isnan(values) for values in numbers.values()])
    if not kept.all():  # a row with no number may be blank
        lines = chunk.split("\n")
        kept[~kept] = [not is_blank(lines[k]) for k in np.flatnonzero(~kept).tolist()]
        numbers = {k: values[kept] for k, values in numbers.items()}
        texts = {k: list(compress(cells, kept)) for k, cells in texts.items()}
    edges = first_line + np.flatnonzero(np.diff(kept, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2).tolist():
        rows.count_rows(start, stop - 1, stop - start)
    rows.add_columns(numbers, texts)
    return n_lines


def _suits_arrow(rows: RowReader, chunk: str) -> bool:
    separator = rows.grid.separator
    if rows.footer or not rows.numbers or max([*rows.numbers, *rows.texts]) >= rows.layout.width:
        return False
    # A comment could pass for a row if the first column is not read as numbers.
    marked = 0 not in rows.numbers and any(mark in chunk for mark in COMMENT_MARKS)
    if marked and re.search(rf"(?m)^[ \t]*({'|'.join(COMMENT_MARKS)})", chunk):
        return False
    if "#" in chunk and " #" in chunk:  # a comment may follow a number
        return False
    if '"' not in chunk:
        return True
    # Arrow closes a quote at the end of its input, and sees none after a space.
    last_line = chunk.rstrip("\n").rpartition("\n")[2]
    padded = separator != SPACES and ' "' in chunk and re.search(f'(?m)(^|[{separator}]) +"', chunk)
    return not padded and not "".join(split(last_line, separator)).endswith("\n")


def _parse(
    rows: RowReader, data: NDArray[np.uint8], types: dict[int, pyarrow.DataType], quoted: bool
) -> pyarrow.Table:
    return csv.read_csv(
        pyarrow.BufferReader(pyarrow.py_buffer(data)),
        csv.ReadOptions(column_names=list(map(str, range(rows.layout.width))), block_size=2**18),
        csv.ParseOptions(
            delimiter=rows.grid.separator, newlines_in_values=quoted, ignore_empty_lines=False
        ),
        csv.ConvertOptions(
            include_columns=list(map(str, types)),
            column_types={str(k): kind for k, kind in types.items()},
            null_values=list(rows.markers),
            decimal_point=DECIMAL_MARKS[rows.decimal_comma],
        ),
    )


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
