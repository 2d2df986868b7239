"""Checks the tags of one v5 to v7 variable before SciPy reads it.

`whosmat` sees only a variable's outermost header, and three things need the tags inside it.
SciPy crashes the process on a tag of the wrong type, which one damaged byte can make. It
allocates however many cells a header claims, so the limits must be applied first. And it fails on
a whole struct for one sparse or Unicode field as Octave writes them, so such fields are replaced.
The layout is that of MathWorks' "MAT-File Format".
"""

import math
import struct

from polyev.readers.mat.refusals import Allowance, damaged
from polyev.readers.variables.tree import MAX_DEPTH, too_deep

INT8, UINT32, MATRIX = 1, 6, 14
DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
CELL, STRUCT, OBJECT, CHAR, SPARSE, FUNCTION, OPAQUE = 1, 2, 3, 4, 5, 16, 17
COMPLEX, LOGICAL = 0x800, 0x200
# How many elements follow the flags in each class of array. Numeric arrays have three.
N_ELEMENTS = {CELL: 2, STRUCT: 4, OBJECT: 5, SPARSE: 5, FUNCTION: 2}


class TagChecker:
    """Steps through an uncompressed variable.

    Attributes
    ----------
    pieces
        The bytes to give SciPy.
    replaced_any
        Whether they differ from the variable's own.
    """

    def __init__(self, data: memoryview, endian: str, allowance: Allowance) -> None:
        self._data, self._endian, self._allowance = data, endian, allowance
        self._position = 0
        self.pieces: list[bytes | memoryview] = []
        self.replaced_any = False

    def check_array(self, depth: int = 0) -> None:
        """Check the next array, with any cells and fields that it has."""
        if depth > MAX_DEPTH:
            raise too_deep()
        start = self._position
        tag, length = struct.unpack_from(self._endian + "II", self._data, start)
        self._position += 8
        if tag != MATRIX:
            raise damaged()
        n_children, unusable_class = self._check_elements() if length else (0, None)
        if unusable_class:
            self.pieces.append(self._stand_in(unusable_class))
            self.replaced_any = True
        else:
            self.pieces.append(self._data[start : self._position])
        self._allowance.spend(parts=n_children)
        for _ in range(n_children):
            self.check_array(depth + 1)

    def _check_elements(self) -> tuple[int, bytes | None]:
        """The number of arrays inside this one, and its class if it is to be replaced."""
        flags, _ = self._integers(self._element())
        kind = flags & 0xFF
        if not CELL <= kind <= OPAQUE:
            raise damaged()
        elements = [self._element() for _ in range(N_ELEMENTS.get(kind, 3))]
        if kind in (FUNCTION, OPAQUE):
            return 1, None
        size = math.prod(self._integers(elements[0]))
        if kind == CELL:
            return size, None
        if kind in (STRUCT, OBJECT):
            (name_length,) = self._integers(elements[-2])
            n_fields = len(elements[-1]) // max(name_length, 1)
            if not n_fields:
                self._allowance.spend(parts=size)
            return size * n_fields, None
        if flags & COMPLEX:
            self._element()
        if kind == SPARSE:
            return 0, b"sparse"
        if flags & LOGICAL:
            return 0, b"logical"
        # Octave gives the size of UTF-8 text in bytes, and SciPy expects characters.
        if kind == CHAR and len(elements[2]) <= size > len(str(elements[2], "utf-8", "replace")):
            return 0, b"char"
        return 0, None

    def _element(self) -> memoryview:
        tag, length = struct.unpack_from(self._endian + "II", self._data, self._position)
        start, room = self._position + 8, length + -length % 8
        if tag >> 16:  # up to four bytes share their tag's eight
            tag, length, start, room = tag & 0xFFFF, tag >> 16, start - 4, 4
        if tag not in DATA_TYPES or length > room or start + length > len(self._data):
            raise damaged()
        self._position = start + room
        return self._data[start : start + length]

    def _integers(self, element: memoryview) -> tuple[int, ...]:
        return struct.unpack(f"{self._endian}{len(element) // 4}I", element)

    def _stand_in(self, matlab_class: bytes) -> bytes:
        """An empty object of this class, which SciPy passes on with the class's name."""
        nameless = (INT8, 0, INT8, 0)
        words = (MATRIX, 56, UINT32, 8, OPAQUE, 0, *nameless, INT8, len(matlab_class))
        return struct.pack(f"{self._endian}12I8s2I", *words, matlab_class, MATRIX, 0)
