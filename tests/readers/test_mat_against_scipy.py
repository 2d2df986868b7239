"""The reader of MAT v5 to v7 against SciPy's, on the files from MATLAB that come with SciPy."""

import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy.io import matlab

from polyev.readers.mat.classic import read_v5
from polyev.readers.variables.tree import Unreadable

FOLDER = Path(matlab.__file__).parent / "tests" / "data"
# They are named after the version that wrote them, and those from Solaris are big-endian.
FILES = sorted(path.name for path in FOLDER.glob("test*_[5-8].*.mat") if "hdf5" not in path.name)
FILES += ["logical_sparse.mat", "big_endian.mat", "test_empty_struct.mat"]


def assert_alike(ours, theirs):
    if isinstance(ours, Unreadable):
        numeric = type(theirs) is np.ndarray and theirs.dtype.kind in "fiu"
        assert not numeric or ours.what == "logical"
    elif isinstance(ours, dict) and not ours:
        assert theirs.tolist() == [[None]]
    elif theirs.dtype.names:
        for record, other in zip([ours] if theirs.size == 1 else ours, theirs.flat, strict=True):
            assert tuple(record) == theirs.dtype.names
            for name, value in record.items():
                assert_alike(value, other[name])
    elif theirs.dtype.kind == "O":
        for item, other in zip(ours, theirs.ravel("F"), strict=True):
            assert_alike(item, other)
    elif theirs.dtype.kind == "U":
        assert ours == " ".join(theirs)
    else:
        np.testing.assert_array_equal(ours, theirs)


def test_the_files_are_there():
    assert len(FILES) > 50


@pytest.mark.parametrize("name", FILES)
def test_every_variable_is_what_scipy_reads(name):
    with (FOLDER / name).open("rb") as stream, warnings.catch_warnings(action="ignore"):
        ours, theirs = read_v5(stream), matlab.loadmat(FOLDER / name)
    assert list(ours) == [key for key in theirs if not key.startswith("__")]
    for key, value in ours.items():
        assert_alike(value, theirs[key])
