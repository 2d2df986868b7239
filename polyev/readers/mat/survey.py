"""Walks the headers of a v5 to v7 file before SciPy unpacks it.

SciPy allocates whatever a header claims, can crash on a tag of the wrong type, and names every
MATLAB object ``None``. The layout is that of MathWorks' "MAT-File Format".
"""

import io
import math
import struct
import zlib
from typing import BinaryIO

from polyev.readers.mat.budget import (
    SPARSE_MATRIX,
    TOO_LARGE,
    Budget,
    TooLargeError,
    damaged,
    matlab_object,
)
from polyev.readers.opening import size_of
from polyev.readers.tree import MAX_DEPTH, Unreadable, too_deep

MATRIX, COMPRESSED = 14, 15
DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
CELL, STRUCT, OBJECT, SPARSE, FUNCTION, OPAQUE = 1, 2, 3, 5, 16, 17
COMPLEX, LOGICAL = 0x800, 0x200
STEP = 2**20


def survey(stream: BinaryIO) -> dict[str, Unreadable | None]:
    """Each variable's name, with None if SciPy may load it, or else the reason why not."""
    size, budget, found = size_of(stream), Budget(), {}
    endian = "<" if stream.read(128)[126:] == b"IM" else ">"
    position = 128
    while position != size:
        stream.seek(position)
        kind, length = struct.unpack(endian + "II", stream.read(8))
        if kind != COMPRESSED:
            stream.seek(position)
        position += 8 + length
        if position > size or not length:
            raise damaged()
        walk = _Walk(stream, endian, kind == COMPRESSED, budget)
        try:
            reason = walk.matrix(0)
        except TooLargeError:
            reason = TOO_LARGE
        if walk.name:
            found[walk.name] = reason
    return found


class _Walk:
    """Steps through one variable, reading its headers and passing over its numbers."""

    def __init__(self, stream: BinaryIO, endian: str, compressed: bool, budget: Budget) -> None:
        self.name = ""
        self._stream, self._endian, self._budget = stream, endian, budget
        self._inflater = zlib.decompressobj() if compressed else None
        self._buffer = io.BytesIO()
        self._owed = 0  # numbers are passed over only if a header follows them

    def _read(self, count: int) -> bytes:
        if self._inflater is None:
            data = self._stream.read(count)
        else:
            data = self._buffer.read(count)
            while len(data) < count and not self._inflater.eof:
                packed = self._inflater.unconsumed_tail or self._stream.read(2**14)
                self._buffer = io.BytesIO(self._inflater.decompress(packed, STEP))
                data += (more := self._buffer.read(count - len(data)))
                if not packed and not more:
                    break
        if len(data) < count:
            raise damaged()
        return data

    def _tag(self) -> tuple[int, int, int]:
        """The next element's type, its length, and the room that it takes after its tag."""
        while self._owed:
            self._owed -= len(self._read(min(self._owed, STEP)))
        (kind,) = struct.unpack(self._endian + "I", self._read(4))
        if kind >> 16:  # up to four bytes share their tag's eight
            return kind & 0xFFFF, kind >> 16, 4
        (length,) = struct.unpack(self._endian + "I", self._read(4))
        return kind, length, length + -length % 8

    def _field(self) -> bytes:
        kind, length, room = self._tag()
        if kind not in DATA_TYPES or not length <= room <= STEP:
            raise damaged()
        return self._read(room)[:length]

    def _integers(self) -> tuple[int, ...]:
        data = self._field()
        return struct.unpack(f"{self._endian}{len(data) // 4}I", data)

    def matrix(self, depth: int) -> Unreadable | None:
        if depth > MAX_DEPTH:
            raise too_deep()
        kind, length, _ = self._tag()
        if kind != MATRIX:
            raise damaged()
        if not length:
            return None
        flags, _ = self._integers()
        kind = flags & 0xFF
        count = 1 if kind == OPAQUE else math.prod(self._integers())
        name = self._field().decode("latin-1")
        self.name = self.name if depth else name
        if kind in (FUNCTION, OPAQUE):
            names = [self._field().decode("latin-1") for _ in range(2 * (kind == OPAQUE))]
            if depth:
                self.matrix(depth + 1)
            return matlab_object(names[1] if names else "function")
        if not depth and (kind == SPARSE or flags & LOGICAL):  # SciPy fails on some of Octave's
            return (
                SPARSE_MATRIX if kind == SPARSE else Unreadable("logical", "convert it with double")
            )
        if kind in (CELL, STRUCT, OBJECT):
            self._children(kind, count, depth)
        elif OBJECT < kind < FUNCTION:
            self._numbers(count, 1 + 2 * (kind == SPARSE) + bool(flags & COMPLEX))
        else:
            raise damaged()
        return None

    def _children(self, kind: int, count: int, depth: int) -> None:
        if kind == OBJECT:
            self._field()
        fields = 1
        if kind != CELL:
            (width,) = self._integers()
            fields = len(self._field()) // max(width, 1)
        self._budget.spend(parts=count * max(fields, 1))
        for _ in range(count * fields):
            self.matrix(depth + 1)

    def _numbers(self, count: int, elements: int) -> None:
        self._budget.spend(count)
        for _ in range(elements):
            kind, length, self._owed = self._tag()
            if kind not in DATA_TYPES or length > min(self._owed, 8 * count + 2**16):
                raise damaged()
