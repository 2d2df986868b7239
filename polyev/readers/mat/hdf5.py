"""MAT files v7.3, which are HDF5, through h5py."""

from typing import Any, BinaryIO

import h5py
import numpy as np

from polyev.data.dataset import check_row_count
from polyev.readers.mat.values import Allowance, cell_array, unusable
from polyev.readers.variables.tree import Tree, check_depth


def read_hdf5(stream: BinaryIO) -> Tree:
    """The file's variables, by name."""
    with h5py.File(stream, "r") as file:
        return _group(file, Allowance(), 0)


def _group(group: Any, allowance: Allowance, depth: int) -> Tree:
    """The fields in MATLAB's sequence, where it was recorded. HDF5's own is alphabetical."""
    allowance.spend(parts=len(group))
    recorded = [field.tobytes().decode("latin-1") for field in group.attrs.get("MATLAB_fields", ())]
    return {
        name: _value(group[name], allowance, depth + 1)
        for name in dict.fromkeys([*recorded, *group])
        # Links to other files are no part of the format.
        if not name.startswith("#") and isinstance(group.get(name, getlink=True), h5py.HardLink)
    }


def _value(node: Any, allowance: Allowance, depth: int) -> Any:
    check_depth(depth)
    kind = node.attrs.get("MATLAB_class", b"")
    kind = kind.decode("latin-1") if isinstance(kind, bytes) else str(kind)
    if "MATLAB_sparse" in node.attrs:
        return unusable("sparse")
    if "MATLAB_object_decode" in node.attrs or kind == "logical":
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
        return unusable("complex" if node.dtype.names else "string")
    check_row_count(max(node.shape, default=1), node.name.lstrip("/"))
    allowance.spend(size=node.nbytes)
    values = np.asarray(node[()])
    if kind == "char":
        return values.astype("<u2").tobytes().decode("utf-16-le", "replace")
    return values.T  # HDF5 lists MATLAB's dimensions backwards
