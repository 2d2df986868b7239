"""The limits on a MAT file, and the words for what cannot be used in one."""

from polyev.base.errors import DataError
from polyev.base.limits import MAX_ROWS
from polyev.readers.variables.tree import Unreadable

# Room for x, y and error bars at the limit. Each cell or field costs far more than a number does.
MAX_BYTES = 8 * (3 * MAX_ROWS + 10**6)
MAX_PARTS = 10**6

TOO_LARGE = Unreadable(
    f"too large, past the limit of {MAX_ROWS:,} rows", "thin the data, and save only x and y"
)
_UNUSABLE = {
    "sparse": Unreadable("a sparse matrix", "convert it with full"),
    "logical": Unreadable("logical", "convert it with double"),
    "char": Unreadable("text", "save it as numbers, or as a cell array"),
    "table": Unreadable(
        "a MATLAB table", "export it with writetable, or save its columns as vectors"
    ),
    "timetable": Unreadable("a MATLAB timetable", "save its columns as numeric vectors"),
    "datetime": Unreadable("a MATLAB datetime", "convert it with yyyymmdd, or to years or seconds"),
    "duration": Unreadable("a MATLAB duration", "convert it to numbers, such as seconds"),
}


class TooLargeError(Exception):
    """The variable being unpacked is past a limit."""


class Allowance:
    """The bytes, and the cells and fields, that a file may still unpack to."""

    def __init__(self) -> None:
        self.size, self.parts = MAX_BYTES, MAX_PARTS

    def spend(self, size: int = 0, parts: int = 0) -> None:
        """Count one array, or raise TooLargeError."""
        if size > self.size or parts > self.parts:
            raise TooLargeError
        self.size -= size
        self.parts -= parts


def unusable(matlab_class: str) -> Unreadable:
    """Why a variable of this class cannot be fitted."""
    other = Unreadable(f"a MATLAB {matlab_class} object", "save x and y as plain numeric vectors")
    return _UNUSABLE.get(matlab_class, other)


def damaged() -> DataError:
    """The refusal for a MAT file that does not hold together."""
    return DataError("this MAT file is truncated or damaged. Copy or save it again.")
