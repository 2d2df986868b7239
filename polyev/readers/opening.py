"""Opens a path or standard input as bytes that can be read twice, and tells their format."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, cast

import numpy as np

from polyev.base.errors import DataError
from polyev.base.limits import MAX_ROWS
from polyev.data.dataset import STDIN, check_row_count, display_name

BLOCK, SAMPLE = 2**22, 2**16
# Latin-1 reads any bytes, so there is always a match.
ENCODINGS = ["utf_16", "utf_8", "cp1252", "latin_1"]

_OCTAVE = "In Octave, save it again with: save -v7 FILE.mat"
_REFUSED = {
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "this file is compressed. Unpack it first.",
    rb"# Created by Octave|# name: \w+\r?\n# type:": f"this is Octave's text format. {_OCTAVE}",
    rb"Octave-1-": f"this is Octave's binary format. {_OCTAVE}",
    rb"\x89HDF": f"this is HDF5, but not a MAT file. Export x and y as CSV. {_OCTAVE}",
}


@contextmanager
def opened(path: str, checksums: dict[str, str] | None = None) -> Iterator[BinaryIO]:
    """The bytes at `path`, with their SHA-256 added to any `checksums`.

    Whatever goes wrong with them is reported against that path.
    """
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
            if path == STDIN or not stream.seekable():
                stream = stack.enter_context(_spooled(stream))
            if checksums is not None:
                from hashlib import file_digest

                checksums[path] = file_digest(cast(io.BufferedReader, stream), "sha256").hexdigest()
                stream.seek(0)
            yield stream
    except DataError as error:
        error.path = error.path or display_name(path)
        raise
    except MemoryError:
        cause = "there is not enough memory to read it. Thin the data, or allow more memory."
        raise DataError(cause, path=display_name(path)) from None
    except OSError as error:
        cause = f"cannot be read: {error.strerror or error}. Check the path and its permissions."
        raise DataError(cause, path=display_name(path)) from None


@contextmanager
def _spooled(pipe: BinaryIO) -> Iterator[BinaryIO]:
    import tempfile

    with tempfile.SpooledTemporaryFile(BLOCK) as copy:
        lines, binary = 0, None
        while block := pipe.read(BLOCK):
            binary = format_of(block) != "text" if binary is None else binary
            lines += 0 if binary else block.count(b"\n")
            check_row_count(lines - 1, "the number of lines")  # so that an endless pipe ends
            copy.write(block)
        copy.seek(0)
        yield cast(BinaryIO, copy)


def size_of(stream: BinaryIO) -> int:
    """The size in bytes. It rewinds the stream."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    return size


def check_length(stream: BinaryIO, json: bool) -> None:
    """Refuse text with too many rows before parsing any.

    The rows of a table are its lines. Those of JSON are its records, or the items of one list.
    """
    if size_of(stream) <= MAX_ROWS:
        return
    counts, items = dict.fromkeys(b"}]" if json else b"\n\r", -1), 1
    while block := stream.read(BLOCK):
        counts = {mark: count + _count(block, mark) for mark, count in counts.items()}
        if json:
            ends = [end for mark in b"[]{" if (end := block.find(mark)) >= 0]
            items += block.count(b",", 0, min(ends, default=len(block)))
        check_row_count(max(items, *counts.values()), "the file")
        if json and ends:
            items = 1 + block.count(b",", max(map(block.rfind, b"[]{")))
    stream.seek(0)


def _count(block: bytes, mark: int) -> int:
    """As `bytes.count`, but several times quicker."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == mark)) if mark in block else 0


def format_of(head: bytes) -> str:
    """``mat4``, ``mat5``, ``mat73``, ``workbook`` or ``text``, from the first kilobyte."""
    if not head:
        raise DataError("the file is empty. Save or export the data again.")
    for signature, cause in _REFUSED.items():
        if re.match(signature, head):
            raise DataError(cause)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    # The HDF5 signature decides, since some v7.3 files call themselves "MATLAB 7.0".
    if head[512:516] == b"\x89HDF" or head[124:128] == b"\x00\x02IM":
        return "mat73"
    if head[124:128] in (b"\x00\x01IM", b"\x01\x00MI") or re.match(rb"MATLAB \d\.\d MAT", head):
        return "mat5"
    # A v4 file opens with five 32-bit numbers, of which the first is small and the fourth 0 or 1.
    if re.match(rb"(?s).\0\0\0.{8}[\0\1]\0\0\0[^\0]|\0\0[\3\4]..{8}\0\0\0[\0\1]", head):
        return "mat4"
    return "text"


@contextmanager
def as_text(stream: BinaryIO) -> Iterator[io.TextIOWrapper]:
    """The stream as text, without its byte-order mark and with any line end as a newline."""
    text = io.TextIOWrapper(stream, _encoding(stream), errors="replace")
    try:
        yield text
    except UnicodeError:
        raise DataError("the text is damaged. Save it again as UTF-8.") from None
    finally:
        text.detach()


def _encoding(stream: BinaryIO) -> str:
    """The encoding, judged from the first block that is not plain ASCII, if there is one."""
    stream.seek(0)
    while (block := stream.read(SAMPLE)) and block.isascii():
        pass
    block += stream.read(SAMPLE)
    while len(block) > 2 * SAMPLE - 1000 and block[-1] > 127:  # cut between characters
        block = block[:-2]
    stream.seek(0)
    if not block:
        return "utf_8"
    from charset_normalizer import from_bytes

    # A table has too few words to judge a code page by, so the library is told to weigh none.
    match = from_bytes(block, cp_isolation=ENCODINGS, steps=1, chunk_size=1, threshold=10).best()
    assert match is not None
    return match.encoding.replace("utf_8", "utf_8_sig")
