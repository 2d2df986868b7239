"""MAT files v7.3, which are HDF5, through h5py."""

from typing import Any, BinaryIO

import h5py
import numpy as np

from polyev.readers.mat.budget import SPARSE_MATRIX, TOO_LARGE, Budget, TooLargeError, matlab_object
from polyev.readers.tree import MAX_DEPTH, Tree, Unreadable, too_deep


def read_hdf5(stream: BinaryIO) -> Tree:
    """The file's variables, by name."""
    with h5py.File(stream, "r") as file:
        return _group(file, Budget(), 0)


def _group(group: Any, budget: Budget, depth: int) -> Tree:
    tree: Tree = {}
    budget.spend(parts=len(group))
    for name in group:
        # Links to other files are no part of the format.
        if not name.startswith("#") and isinstance(group.get(name, getlink=True), h5py.HardLink):
            try:
                tree[name] = _value(group[name], budget, depth + 1)
            except TooLargeError:
                tree[name] = TOO_LARGE
    return tree


def _value(node: Any, budget: Budget, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise too_deep()
    kind = node.attrs.get("MATLAB_class", b"")
    kind = kind.decode("latin-1") if isinstance(kind, bytes) else str(kind)
    if "MATLAB_object_decode" in node.attrs:
        return matlab_object(kind)
    if "MATLAB_sparse" in node.attrs:
        return SPARSE_MATRIX
    if isinstance(node, h5py.Group):
        return _group(node, budget, depth)
    if node.attrs.get("MATLAB_empty") or node.external or node.is_virtual:
        return np.empty(0)
    if h5py.check_ref_dtype(node.dtype):
        budget.spend(parts=node.size)
        return [_value(node.file[ref], budget, depth + 1) for ref in node[()].ravel()]
    if node.dtype.kind not in "biuf":
        return Unreadable("complex, or not numeric", "save its real part or its magnitude")
    budget.spend(node.size)
    values = np.asarray(node[()])
    if kind == "char":
        return values.astype("<u2").tobytes().decode("utf-16-le", "replace")
    return values.T  # HDF5 lists MATLAB's dimensions backwards
