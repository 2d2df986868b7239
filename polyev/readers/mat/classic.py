"""MAT files v4 to v7. The layout from v5 on is that of MathWorks' "MAT-File Format".

SciPy reads only v4 here. For the later versions it would need a guard as long as this reader: it
crashes the process on one wrong tag, allocates however many cells a header claims, and fails on
the Unicode text that Octave writes. It also takes longer to import than a small job takes to run.
"""

import math
import struct
import warnings
import zlib
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from polyev.data.dataset import check_row_count
from polyev.readers.mat.values import Allowance, cell_array, unusable
from polyev.readers.variables.tree import Tree, check_depth

# The types of element. Those from UTF8 on hold text.
MATRIX, COMPRESSED, UTF8 = 14, 15, 16
SIGNED = {1: "i1", 3: "i2", 5: "i4", 7: "f4", 9: "f8", 12: "i8"}
DTYPES = SIGNED | {2: "u1", 4: "u2", 6: "u4", 13: "u8", UTF8: "u1", 17: "u2", 18: "u4"}
# The classes of array, of which the others are numeric, and the flags that go with them.
CELL, STRUCT, OBJECT, CHAR, SPARSE, FUNCTION, OPAQUE = 1, 2, 3, 4, 5, 16, 17
COMPLEX, LOGICAL = 0x800, 0x200


def read_v4(stream: Any) -> Tree:
    """The file's variables, in the sequence in which they are stored."""
    from scipy.io import loadmat

    with warnings.catch_warnings(action="ignore"):
        loaded = loadmat(stream)
    arrays = {k: v if isinstance(v, np.ndarray) else unusable("sparse") for k, v in loaded.items()}
    return arrays | {name: " ".join(v) for name, v in loaded.items() if v.dtype.kind == "U"}


def read_v5(stream: BinaryIO) -> Tree:
    """The file's variables in their sequence. Of one that was saved twice, the later counts."""
    endian = "<" if stream.read(128).endswith(b"IM") else ">"
    tree, allowance = {}, Allowance()
    while tag := stream.read(8):
        kind, length = struct.unpack(endian + "II", tag)
        if len(data := stream.read(length)) < length:
            raise EOFError
        if kind == COMPRESSED:
            head = zlib.decompressobj().decompress(data[:4096], 1024)
            _Elements(head, 8, endian, allowance).header()  # which refuses too many rows
            _, length = struct.unpack_from(endian + "II", head)
        allowance.spend(size=length)
        if kind == COMPRESSED:
            inflater = zlib.decompressobj()
            data = inflater.decompress(data, length + 2**20)  # Octave can understate the size
            if not inflater.eof:
                raise EOFError
        elements = _Elements(data, 8 if kind == COMPRESSED else 0, endian, allowance)
        flags, shape, name = elements.header()
        if name:  # MATLAB's own store of its objects' contents has none
            tree[name] = elements.value(flags, shape, depth=0)
    return tree


class _Elements:
    """Steps through the elements of one variable, from a position in its bytes."""

    def __init__(self, data: bytes, position: int, endian: str, allowance: Allowance) -> None:
        self._data, self._position, self._endian = memoryview(data), position, endian
        self._allowance = allowance

    def header(self) -> tuple[int, list[int], str]:
        """The flags, the shape and the name of the next array."""
        flags = int(self._numbers()[0])
        shape = [1] if flags & 0xFF == OPAQUE else self._numbers().tolist()
        if min(shape) < 0 or not CELL <= flags & 0xFF <= OPAQUE:
            raise ValueError(flags, shape)
        name = self._name()
        check_row_count(0 if flags & 0xFF == SPARSE else max(shape), name or "a cell or a field")
        return flags, shape, name

    def value(self, flags: int, shape: list[int], depth: int) -> Any:
        """What follows a header: cells as a list, a struct as a dict, text, or numbers."""
        kind, size = flags & 0xFF, math.prod(shape)
        if kind == CELL:
            return cell_array(self._children(size, depth), shape[0])
        if kind in (STRUCT, OBJECT):
            if kind == OBJECT:
                self._name()
            width, packed = int(self._numbers()[0]), self._name()
            names = [
                packed[k : k + width].split("\0")[0] for k in range(0, len(packed), width or 1)
            ]
            self._allowance.spend(parts=0 if names else size)
            fields = iter(self._children(size * len(names), depth))
            records = [{name: next(fields) for name in names} for _ in range(size)]
            return records[0] if size == 1 else records
        if kind in (FUNCTION, OPAQUE):
            *_, matlab_class = ["function"] if kind == FUNCTION else [self._name(), self._name()]
            self._children(1, depth)
            return unusable(matlab_class)
        if kind == CHAR:
            return self._text(shape[0])
        if kind == SPARSE or flags & (LOGICAL | COMPLEX):
            for _ in range((3 if kind == SPARSE else 1) + bool(flags & COMPLEX)):
                self._element()
            other = "logical" if flags & LOGICAL else "complex"
            return unusable("sparse" if kind == SPARSE else other)
        return self._numbers().reshape(shape, order="F").copy()

    def _children(self, count: int, depth: int) -> list[Any]:
        """The next arrays. Their stated sizes are not relied on, since Octave's can be wrong."""
        check_depth(depth + 1)
        self._allowance.spend(parts=count)
        children = []
        for _ in range(count):
            kind, length = struct.unpack_from(self._endian + "II", self._data, self._position)
            self._position += 8
            if kind != MATRIX:
                raise ValueError(kind)
            children.append(self.value(*self.header()[:2], depth + 1) if length else np.empty(0))
        return children

    def _element(self) -> tuple[int, memoryview]:
        kind, length = struct.unpack_from(self._endian + "II", self._data, self._position)
        start, room = self._position + 8, length + -length % 8
        if kind >> 16:  # up to four bytes share their tag's eight
            kind, length, start, room = kind & 0xFFFF, kind >> 16, start - 4, 4
        if length > room or start + length > len(self._data):
            raise EOFError
        self._position = start + room
        return kind, self._data[start : start + length]

    def _numbers(self) -> NDArray[Any]:
        kind, data = self._element()
        return np.frombuffer(data, self._endian + DTYPES[kind])

    def _name(self) -> str:
        return str(self._element()[1], "latin-1")

    def _text(self, n_rows: int) -> str:
        """Characters, which are stored column by column, with a space between their rows."""
        kind, data = self._element()
        wide = np.frombuffer(data, self._endian + DTYPES[kind]).astype("<u2").tobytes()
        text = str(data, "utf-8", "replace") if kind == UTF8 else str(wide, "utf-16-le", "replace")
        return " ".join(text[row::n_rows] for row in range(min(n_rows, len(text))))
