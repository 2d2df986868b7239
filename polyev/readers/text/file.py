"""A text file as a grid, read a chunk at a time."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, filterfalse, islice
from typing import TextIO

from polyev.base.errors import DataError
from polyev.base.progress import advance
from polyev.data.dataset import check_row_count
from polyev.readers.cells import is_number
from polyev.readers.grid.layout import HEAD, MOST_COMMENTS
from polyev.readers.grid.records import COMMENT_MARKS, Record, is_blank
from polyev.readers.grid.rows import Grid, RowReader
from polyev.readers.table import TAIL_ROWS
from polyev.readers.text.dialect import (
    find_separator,
    split,
    split_quoted,
    without_trailing_comment,
)

FIRST_CHUNK, CHUNK = 2**14, 2**20
LONGEST_LINE = 2**21
# In a smaller file, importing Arrow would take longer than it saves.
BULK_BYTES = 2**20
FILLER = " \t\n,;"


class TextGrid(Grid):
    """The records of a text file of `size` bytes."""

    format, unit = "text", "line"

    def __init__(self, text: TextIO, size: int) -> None:
        self._text, self._size = text, size
        self._n_lines = self._n_read = 0
        _check_is_text(text.read(4096))
        lines = (line for chunk in self._chunks() for line in filter(None, chunk.split("\n")))
        plain = filterfalse(_starts_as_comment, islice(lines, MOST_COMMENTS))
        self.separator = find_separator(list(islice(plain, HEAD)))

    def records(self) -> Iterator[Record]:
        """Every record, from the top."""
        return chain.from_iterable(map(self._split, self._chunks()))

    def feed(self, rows: RowReader) -> None:
        """Give `rows` every record. In a large file, chunks of plain rows are parsed in bulk."""
        if self._size <= BULK_BYTES:
            rows.add_records(self.records())
            return
        for chunk in self._chunks(CHUNK):
            rows.add_records(self._split(self._feed_in_bulk(rows, chunk) if rows.n_rows else chunk))
            check_row_count(rows.n_rows, "the table")
            advance("Reading", self._n_read / self._size)

    def _feed_in_bulk(self, rows: RowReader, chunk: str) -> str:
        """Add what Arrow can, and return the rest. The last lines may be totals or a footer."""
        from polyev.readers.text.bulk import add_chunk

        cut = len(chunk.rstrip(FILLER))
        for _ in range(TAIL_ROWS):
            cut = max(chunk.rfind("\n", 0, cut), 0)
        n_lines = cut and add_chunk(rows, chunk[: cut + 1], self._n_lines + 1)
        self._n_lines += n_lines
        return chunk[cut + 1 :] if n_lines else chunk

    def _chunks(self, size: int = 0) -> Iterator[str]:
        """The text from the top, in whole lines. Chunks after the first may have a larger size."""
        self._text.seek(0)
        self._n_lines = self._n_read = 0
        while chunk := self._text.read(size if size and self._n_read else FIRST_CHUNK):
            if not chunk.endswith("\n"):
                if len(rest := self._text.readline(LONGEST_LINE)) == LONGEST_LINE:
                    raise DataError("a line has millions of characters. Put each point on its own.")
                chunk += rest if rest.endswith("\n") else rest + "\n"
            self._n_read += len(chunk)
            if not chunk.isspace() and chunk.lstrip(FILLER):
                yield chunk
            else:
                self._n_lines += chunk.count("\n")

    def _split(self, chunk: str) -> Iterator[Record]:
        """The records that start in a chunk. A quoted cell may take lines from beyond it."""
        separator, lines = self.separator, iter(chunk.split("\n")[:-1])
        for text in lines:
            self._n_lines += 1
            if not text[:1].isalnum() and is_blank(text):
                continue
            record = Record(self._n_lines, text, split(text, separator), separator)
            if '"' in text and not record.comment and record.cells[-1].endswith("\n"):
                record.cells, record.last_line = self._split_over_lines(text, lines), self._n_lines
            if "#" in text and not record.comment:
                record.cells = without_trailing_comment(record.cells, separator)
            yield record

    def _split_over_lines(self, first: str, lines: Iterator[str]) -> list[str]:
        """The cells of a record whose first line leaves a quote open."""
        place, taken = f"line {self._n_lines}", []

        def following() -> Iterator[str]:
            for line in chain(lines, iter(lambda: self._text.readline(LONGEST_LINE), "")):
                taken.append(line.removesuffix("\n"))
                yield taken[-1]

        try:
            cells = split_quoted(chain([first], following()), self.separator, strict=True)
        except csv.Error:
            cause = "a quote opens here and is not closed at the end of a cell. Close or remove it."
            raise DataError(cause, place) from None
        # Two ditto marks would make one cell of all the rows between them.
        opening, closing = split(first, self.separator), split(taken[-1], self.separator)
        if opening[-1] == "\n" and len(closing) >= len(opening) and any(map(is_number, closing)):
            cause = "a lone quote here would swallow the rows below it. Write the cell out in full."
            raise DataError(cause, place)
        self._n_lines += len(taken)
        return cells


def _starts_as_comment(line: str) -> bool:
    """Whether a line has a comment's mark, and not a label such as #4."""
    return line.lstrip().startswith(COMMENT_MARKS) and not re.match(r"#\d+[,;\t ]", line)


def _check_is_text(head: str) -> None:
    """Refuse binary data. NULs alone are allowed, since instruments pad names with them."""
    wide = "\0" in head and re.search(r"(?:[^\0]\0){4}", head)
    if wide or sum(map(head.count, "\1\2\3\4\5\6\7")) > len(head) / 100:
        raise DataError(
            "this is damaged, or is not text, or is UTF-16 with no byte-order mark. "
            "Export it as CSV in UTF-8."
        )
