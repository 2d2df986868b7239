"""What the versions of MAT share: the limits on a file, and how its values enter a tree."""

from typing import Any

from polyev.base.errors import DataError
from polyev.base.limits import MAX_ROWS
from polyev.readers.variables.tree import Unreadable, holds_vectors, item_text

# Room for x, y and error bars at the limit. Each cell or field costs far more than a number does.
MAX_BYTES = 8 * (3 * MAX_ROWS + 10**6)
MAX_PARTS = 10**6

_UNUSABLE = {
    "sparse": Unreadable("a sparse matrix", "convert it with full"),
    "logical": Unreadable("logical", "convert it with double"),
    "complex": Unreadable("complex", "save its real part or its magnitude"),
    "table": Unreadable(
        "a MATLAB table", "export it with writetable, or save its columns as vectors"
    ),
    "timetable": Unreadable("a MATLAB timetable", "save its columns as numeric vectors"),
    "datetime": Unreadable("a MATLAB datetime", "convert it with yyyymmdd, or to years or seconds"),
    "duration": Unreadable("a MATLAB duration", "convert it to numbers, such as seconds"),
}


class Allowance:
    """The bytes, and the cells and fields, that a file may still unpack to."""

    size, parts = MAX_BYTES, MAX_PARTS

    def spend(self, size: int = 0, parts: int = 0) -> None:
        """Count what is about to be unpacked, and refuse the file if that is too much."""
        self.size, self.parts = self.size - size, self.parts - parts
        if min(self.size, self.parts) < 0:
            raise DataError(
                f"this MAT file unpacks past the limit of {MAX_BYTES / 1e9:.1f} GB, or of "
                f"{MAX_PARTS:,} cells and fields. Save x and y by themselves."
            )


def unusable(matlab_class: str) -> Unreadable:
    """Why a variable of this class cannot be fitted."""
    other = Unreadable(f"a MATLAB {matlab_class} object", "save x and y as plain numeric vectors")
    return _UNUSABLE.get(matlab_class, other)


def cell_array(items: list[Any], n_rows: int) -> list[Any]:
    """MATLAB's cells, which it lists column by column. A matrix of single values keeps its rows."""
    if 1 < n_rows < len(items) and not holds_vectors(items):
        return [[item_text(item) for item in items[row::n_rows]] for row in range(n_rows)]
    return items
