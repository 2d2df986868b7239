"""Opens a file of any format as a table, going by its content and not its name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO

from polyev.base.errors import DataError
from polyev.readers.grid.table import Grid, GridTable
from polyev.readers.opening import as_text, check_length, format_of, size_of
from polyev.readers.table import Table, Wanted
from polyev.readers.text.file import TextGrid

if TYPE_CHECKING:
    from polyev.readers.coefficients.layouts import Interpretations
    from polyev.readers.variables.table import VariableTable

# A table can open with a bracket too, as in [Data]. Fences and comments are passed over so that
# the refusal can name them.
_JSON_START = (
    r"\s*(```\w*\s*|//.*\n\s*)*"
    r"""(\{\s*(["'}/]|\w+\s*:|$)"""
    r"""|\[\s*([\[{\]]|$|(-?\d[-+\d.eE]*|"[^"]*"|null|NaN)\s*(,|\]\s*$)))"""
)


@contextmanager
def open_table(stream: BinaryIO, wanted: Wanted, sheet: str | None = None) -> Iterator[Table]:
    """The table in a file. It can be read for as long as the context lasts."""
    with _open(stream, sheet, bare_name="") as content:
        yield GridTable(content, wanted) if isinstance(content, Grid) else content


def read_coefficients(stream: BinaryIO, descending: bool) -> "Interpretations":
    """The coefficients in a file that is given for them alone."""
    from polyev.readers.coefficients.table import read_coefficient_table

    with _open(stream, None, bare_name="b") as content:
        if isinstance(content, Grid):
            return read_coefficient_table(content, descending)
        return content.coefficients()


@contextmanager
def _open(stream: BinaryIO, sheet: str | None, bare_name: str) -> Iterator["Grid | VariableTable"]:
    kind = format_of(stream.read(1024))
    stream.seek(0)
    if kind == "workbook":
        from polyev.readers.workbook.sheets import open_sheet

        yield open_sheet(stream, sheet)
    elif sheet is not None:
        raise DataError("this is not a workbook, so it has no sheets. Drop --sheet.")
    elif kind != "text":
        yield _read_mat(stream, kind)
    else:
        size = size_of(stream)
        with as_text(stream) as text:
            head = text.read(4096)
            is_json = ("{" in head or "[" in head) and bool(re.match(_JSON_START, head))
            check_length(stream, is_json)
            text.seek(0)
            if is_json:
                from polyev.readers.variables.json_file import read_json

                yield read_json(text.read(), bare_name)
            else:
                yield TextGrid(text, size)


def _read_mat(stream: BinaryIO, kind: str) -> "VariableTable":
    from polyev.readers.mat.refusals import damaged
    from polyev.readers.variables.table import VariableTable

    if kind == "mat73":
        try:
            from polyev.readers.mat.hdf5 import read_hdf5 as read
        except ImportError:
            raise DataError(
                "this is a MAT v7.3 file, which needs h5py. Run pip install h5py, "
                "or save the file again with: save -v7 FILE.mat"
            ) from None
    else:
        from polyev.readers.mat.classic import read_v4, read_v5

        read = read_v4 if kind == "mat4" else read_v5
    try:
        tree = read(stream)
    except (DataError, MemoryError):
        raise
    except Exception:  # on damaged bytes, SciPy and h5py raise a dozen unrelated types
        raise damaged() from None
    return VariableTable(tree, from_matlab=True)
