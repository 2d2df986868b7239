"""MAT files v4 to v7, through SciPy."""

import warnings
from typing import Any

import numpy as np
from scipy.io import matlab

from polyev.readers.mat.budget import SPARSE_MATRIX, TOO_LARGE, Budget, TooLargeError, matlab_object
from polyev.readers.mat.survey import survey
from polyev.readers.tree import Tree, Unreadable


def read_classic(stream: Any, v4: bool) -> Tree:
    """The file's variables, in the sequence in which they are stored."""
    with warnings.catch_warnings(action="ignore"):
        found = _survey_v4(stream) if v4 else survey(stream)
        stream.seek(0)
        # Not squeeze_me, which would turn a cell of one coefficient into a scalar.
        names = [name for name, reason in found.items() if reason is None]
        loaded = matlab.loadmat(stream, variable_names=names) if names else {}
    return {name: reason or _plain(loaded[name]) for name, reason in found.items()}


def _survey_v4(stream: Any) -> dict[str, Unreadable | None]:
    found: dict[str, Unreadable | None] = {}
    budget = Budget()
    for name, shape, _ in matlab.whosmat(stream):
        try:
            budget.spend(int(np.prod(shape, dtype=object)))
            found[name] = None
        except TooLargeError:
            found[name] = TOO_LARGE
    return found


def _plain(value: Any) -> Any:
    """Cells as lists, structs as dicts, text as text, and numbers as they are."""
    if isinstance(value, matlab.MatlabOpaque):
        kinds = [part.decode("latin-1") for part in value.item() if isinstance(part, bytes)]
        return matlab_object(kinds[-1] if kinds else "")
    if isinstance(value, matlab.MatlabFunction):
        return matlab_object("function")
    if not isinstance(value, np.ndarray):
        return SPARSE_MATRIX
    if value.dtype.names:
        records = [
            {name: _plain(item[name]) for name in value.dtype.names} for item in value.ravel("F")
        ]
        return records[0] if len(records) == 1 else records
    if value.dtype.kind == "O":
        return [_plain(item) for item in value.ravel("F")]
    return " ".join(value.ravel()) if value.dtype.kind == "U" else value
