"""Opens a file of any format as a table, going by its content and not its name."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from polyev.base.errors import DataError
from polyev.readers.opening import as_text, check_length, format_of, size_of
from polyev.readers.table import Table, Wanted

# A table can open with a bracket too, as in [Data]. Fences and comments are passed over so that
# the refusal can name them.
_JSON_START = (
    r"\s*(```\w*\s*|//.*\n\s*)*"
    r"""(\{\s*(["'}/]|\w+\s*:|$)"""
    r"""|\[\s*([\[{\]]|$|(-?\d[-+\d.eE]*|"[^"]*"|null|NaN)\s*(,|\]\s*$)))"""
)


@contextmanager
def open_table(
    stream: BinaryIO, wanted: Wanted | None, sheet: str | None = None
) -> Iterator[Table]:
    """The table in a file, while the context lasts. No columns are wanted of coefficients."""
    kind = format_of(stream.read(1024))
    stream.seek(0)
    if kind == "workbook":
        from polyev.readers.workbook.sheets import open_sheet

        yield open_sheet(stream, sheet).with_columns(wanted)
    elif sheet is not None:
        raise DataError("this is not a workbook, so it has no sheets. Drop --sheet.")
    elif kind != "text":
        yield _read_mat(stream, kind)
    else:
        with as_text(stream) as text:
            yield _read_text(stream, text, wanted)


def _read_text(stream: BinaryIO, text: TextIO, wanted: Wanted | None) -> Table:
    head = text.read(4096)
    is_json = ("{" in head or "[" in head) and bool(re.match(_JSON_START, head))
    check_length(stream, is_json)
    size = size_of(stream)
    text.seek(0)
    if is_json:
        from polyev.readers.variables.json_file import read_json

        return read_json(text.read(), "" if wanted else "b")
    from polyev.readers.text.file import TextGrid

    return TextGrid(text, size).with_columns(wanted)


def _read_mat(stream: BinaryIO, kind: str) -> Table:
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
    except DataError, MemoryError:
        raise
    except Exception:  # on damaged bytes, the readers raise a dozen unrelated types
        raise DataError("this MAT file is truncated or damaged. Copy or save it again.") from None
    return VariableTable(tree, "MAT")
