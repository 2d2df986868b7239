"""Reads a dataset from a MAT, JSON or text file, whatever the file is called."""

import io
import os
from dataclasses import replace
from typing import BinaryIO, cast

from polyev.base.errors import DataError, OptionError
from polyev.data.coefficients import with_coefficients
from polyev.data.dataset import Dataset, Source
from polyev.readers.coefficients.layouts import Interpretations
from polyev.readers.columns import Wanted
from polyev.readers.mat.refusals import damaged
from polyev.readers.opening import (
    STDIN,
    as_text,
    check_length,
    format_of,
    opened,
    size_of,
)
from polyev.readers.text.table import FIRST_CHUNK, complete_line, read_table
from polyev.readers.variables.json_file import is_json, read_json
from polyev.readers.variables.table import Variables

Path = str | os.PathLike[str]


def load(
    path: Path,
    *,
    x: str | int | None = None,
    y: str | int | None = None,
    y_error: str | int | None = None,
    coefficients: Path | None = None,
    descending: bool | None = None,
    errors: bool = True,
    checksums: bool = False,
) -> Dataset:
    """Read points from a MAT, JSON or text file, or from standard input if `path` is ``-``.

    Parameters
    ----------
    x, y, y_error
        A column or variable, by name or by number from 1.
    coefficients
        A file with one coefficient vector per degree, to use instead of any in `path`.
    descending
        Whether coefficients start at the highest power. None refuses those that seem to.
    errors
        Whether to read error bars.
    checksums
        Whether to record the SHA-256 of each file, as a report does.

    Raises
    ------
    DataError
        If the file cannot be read for certain. The message gives the place and the remedy.
    """
    path, sums = os.fspath(path), {}
    other = None if coefficients is None else os.fspath(coefficients)
    if path == other == STDIN:
        raise OptionError("standard input can hold the points or the coefficients, not both.")
    names = (None if name is None else str(name) for name in (x, y, y_error))
    wanted = Wanted(next(names), next(names), next(names), errors)
    with opened(path) as stream:
        if checksums:
            sums[path] = _sha256(stream)
        data, readings = _read_points(stream, wanted, own_coefficients=other is None)
        if readings:
            data = with_coefficients(data, readings, descending)
    if other is not None:
        with opened(other) as stream:
            if checksums:
                sums[other] = _sha256(stream)
            data = with_coefficients(data, _read_coefficients(stream, bool(descending)), descending)
    return replace(data, source=replace(data.source, path=path, checksums=sums))


def _sha256(stream: BinaryIO) -> str:
    import hashlib

    digest = hashlib.file_digest(cast(io.BufferedReader, stream), "sha256").hexdigest()
    stream.seek(0)
    return digest


def _read_points(
    stream: BinaryIO, wanted: Wanted, own_coefficients: bool
) -> tuple[Dataset, Interpretations | None]:
    variables = _read_variables(stream, bare_name="")
    if variables is not None:
        return variables.points(wanted, own_coefficients)
    check_length(stream, json=False)
    size = size_of(stream)
    with as_text(stream) as text:
        head = complete_line(text.read(FIRST_CHUNK), text)
        return read_table(head, text, size, wanted), None


def _read_coefficients(stream: BinaryIO, descending: bool) -> Interpretations:
    from polyev.readers.coefficients.text import read_coefficients

    variables = _read_variables(stream, bare_name="b")
    if variables is not None:
        return variables.coefficients()
    if size_of(stream) > FIRST_CHUNK:
        raise DataError("this is far too long for coefficients. Give one row for each degree.")
    with as_text(stream) as text:
        return read_coefficients(complete_line(text.read(), text), descending)


def _read_variables(stream: BinaryIO, bare_name: str) -> Variables | None:
    """The variables of a MAT or JSON file, or None for a text table."""
    kind = format_of(stream.read(1024))
    stream.seek(0)
    if kind != "text":
        return _read_mat(stream, kind)
    with as_text(stream) as text:
        if not is_json(text.read(4096)):
            return None
    check_length(stream, json=True)
    with as_text(stream) as text:
        return read_json(text.read(), bare_name)


def _read_mat(stream: BinaryIO, kind: str) -> Variables:
    if kind == "mat73":
        from polyev.readers.mat.hdf5 import read_hdf5 as read
    else:
        from polyev.readers.mat.classic import read_v4, read_v5

        read = read_v4 if kind == "mat4" else read_v5
    try:
        tree = read(stream)
    except (DataError, MemoryError):
        raise
    except Exception:  # on damaged bytes, SciPy and h5py raise a dozen unrelated types
        raise damaged() from None
    return Variables(tree, Source(), ordered=False)
