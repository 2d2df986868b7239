"""MAT files v4 to v7, through SciPy."""

import io
import math
import struct
import warnings
import zlib
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.io import matlab

from polyev.base.limits import MAX_ROWS
from polyev.readers.mat.refusals import TOO_LARGE, Allowance, TooLargeError, damaged, unusable
from polyev.readers.mat.tags import TagChecker
from polyev.readers.variables.tree import Tree, cell_array

HEADER_BYTES, COMPRESSED = 128, 15


def read_v4(stream: Any) -> Tree:
    """The file's variables, in the sequence in which they are stored."""
    with warnings.catch_warnings(action="ignore"):
        sizes = {name: math.prod(map(int, shape)) for name, shape, _ in matlab.whosmat(stream)}
        small = [name for name, size in sizes.items() if size <= MAX_ROWS]
        # Given names, SciPy stops at the first copy of each. So they are given only if needed.
        loaded = matlab.loadmat(stream, variable_names=small if len(small) < len(sizes) else None)
    return {name: _plain(loaded[name]) if name in small else TOO_LARGE for name in sizes}


def read_v5(stream: Any) -> Tree:
    """The file's variables, in the sequence in which they are stored.

    Each is read by itself, since `whosmat` fails on a file that holds a MATLAB object. Of a
    variable that was saved twice the later copy counts, as it does in MATLAB.
    """
    tree, allowance = {}, Allowance()
    with warnings.catch_warnings(action="ignore"):
        files = deque(matlab.varmats_from_mat(stream))
        while files:
            name, file = files.popleft()  # so that each is freed once it is read
            if not name:  # MATLAB's own store of the objects' contents
                continue
            try:
                name, value = _read_variable(name, file, allowance)
            except TooLargeError:
                value = TOO_LARGE
            tree[name] = value
    return tree


def _read_variable(name: str, file: Any, allowance: Allowance) -> tuple[str, Any]:
    """The name and value of the one variable in a file."""
    header = file.read(HEADER_BYTES)
    endian = "<" if header.endswith(b"IM") else ">"
    data = file.getbuffer()[HEADER_BYTES:]
    tag, length = struct.unpack_from(endian + "II", data)
    if len(data) < 8 + length:
        raise damaged()
    with suppress(TypeError):  # which `whosmat` raises for a MATLAB object, since it has no shape
        [(_, shape, matlab_class)] = matlab.whosmat(file)
        if matlab_class in ("sparse", "logical", "char"):
            return name, unusable(matlab_class)
        if math.prod(map(int, shape)) > MAX_ROWS:
            raise TooLargeError
    if tag == COMPRESSED:
        data = _inflate(data[8:], endian, allowance)
    checker = TagChecker(data, endian, allowance)
    checker.check_array()
    if tag == COMPRESSED or checker.replaced_any:
        file = io.BytesIO(b"".join([header, *checker.pieces]))
    del data, checker  # so that the bytes are not held twice while SciPy makes its arrays
    # Not squeeze_me, which would turn a cell of one coefficient into a scalar.
    value = matlab.loadmat(file, variable_names=[name])[name]
    # Before 1.18, SciPy calls every object "None" and keeps the real name inside it.
    if isinstance(value, matlab.MatlabOpaque) and name == "None":
        name = _object_names(value)[0]
    return name, _plain(value)


def _inflate(packed: memoryview, endian: str, allowance: Allowance) -> memoryview:
    """A compressed variable, unpacked if the size that it states is within the limit."""
    _, length = struct.unpack(endian + "II", zlib.decompressobj().decompress(packed[:4096], 8))
    allowance.spend(size=length)
    # Octave can understate the size a little.
    return memoryview(zlib.decompressobj().decompress(packed, length + 2**16))


def _object_names(value: Any) -> list[str]:
    """The names that SciPy keeps in an object. The last is that of its class."""
    *names, _ = value.item()
    return [name.decode("latin-1") if isinstance(name, bytes) else name for name in names]


def _plain(value: Any) -> Any:
    """Cells as lists, structs as dicts, text as text, and numbers as they are."""
    if isinstance(value, matlab.MatlabOpaque):
        return unusable(_object_names(value)[-1])
    if isinstance(value, matlab.MatlabFunction):
        return unusable("function")
    if not isinstance(value, np.ndarray):
        return unusable("sparse")
    if value.dtype.names:
        records = [
            {name: _plain(item[name]) for name in value.dtype.names} for item in value.ravel("F")
        ]
        return records[0] if len(records) == 1 else records
    if value.dtype.kind == "O":
        return cell_array([_plain(item) for item in value.ravel("F")], len(value))
    return " ".join(value.ravel()) if value.dtype.kind == "U" else value
