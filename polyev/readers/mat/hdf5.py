"""MAT files v7.3, which are HDF5, through h5py."""

from typing import Any, BinaryIO

import h5py
import numpy as np

from polyev.base.limits import MAX_ROWS
from polyev.readers.mat.refusals import TOO_LARGE, Allowance, TooLargeError, unusable
from polyev.readers.variables.tree import MAX_DEPTH, Tree, Unreadable, cell_array, too_deep


def read_hdf5(stream: BinaryIO) -> Tree:
    """The file's variables, by name."""
    with h5py.File(stream, "r") as file:
        return _group(file, Allowance(), 0)


def _group(group: Any, allowance: Allowance, depth: int) -> Tree:
    tree: Tree = {}
    allowance.spend(parts=len(group))
    for name in _field_names(group):
        # Links to other files are no part of the format.
        if not name.startswith("#") and isinstance(group.get(name, getlink=True), h5py.HardLink):
            try:
                tree[name] = _value(group[name], allowance, depth + 1)
            except TooLargeError:
                tree[name] = TOO_LARGE
    return tree


def _field_names(group: Any) -> list[str]:
    """The names in MATLAB's sequence, where it was recorded. HDF5's own is alphabetical."""
    recorded = [field.tobytes().decode("latin-1") for field in group.attrs.get("MATLAB_fields", ())]
    return list(dict.fromkeys([*recorded, *group]))


def _value(node: Any, allowance: Allowance, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise too_deep()
    kind = node.attrs.get("MATLAB_class", b"")
    kind = kind.decode("latin-1") if isinstance(kind, bytes) else str(kind)
    if "MATLAB_object_decode" in node.attrs:
        return unusable(kind)
    if "MATLAB_sparse" in node.attrs:
        return unusable("sparse")
    if kind == "logical":
        return unusable(kind)
    if isinstance(node, h5py.Group):
        return _group(node, allowance, depth)
    if node.attrs.get("MATLAB_empty") or node.external or node.is_virtual:
        return np.empty(0)
    if h5py.check_ref_dtype(node.dtype):
        allowance.spend(parts=node.size)
        items = [_value(node.file[ref], allowance, depth + 1) for ref in node[()].ravel()]
        return cell_array(items, node.shape[-1])
    if node.dtype.kind not in "biuf":
        return Unreadable("complex, or not numeric", "save its real part or its magnitude")
    if node.size > MAX_ROWS:
        raise TooLargeError
    allowance.spend(size=node.nbytes)
    values = np.asarray(node[()])
    if kind == "char":
        return values.astype("<u2").tobytes().decode("utf-16-le", "replace")
    return values.T  # HDF5 lists MATLAB's dimensions backwards
