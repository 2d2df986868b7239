"""Keeps count of what a MAT file would unpack to, so that it is refused before it is unpacked."""

from polyev.base.errors import DataError
from polyev.base.limits import MAX_ROWS
from polyev.readers.tree import Unreadable

# Room for x, y and error bars at the limit. Each cell or field costs far more than a number does.
MAX_NUMBERS = 3 * MAX_ROWS + 10**6
MAX_PARTS = 10**6

SPARSE_MATRIX = Unreadable("a sparse matrix", "convert it with full")
TOO_LARGE = Unreadable(
    f"too large, past the limit of {MAX_ROWS:,} rows", "thin the data, and save only x and y"
)


class TooLargeError(Exception):
    """The variable being looked at is past a limit."""


class Budget:
    """The numbers, and the cells and fields, counted so far."""

    def __init__(self) -> None:
        self.numbers = self.parts = 0

    def spend(self, numbers: int = 0, parts: int = 0) -> None:
        """Count one array, or raise TooLargeError."""
        too_many = self.numbers + numbers > MAX_NUMBERS or self.parts + parts > MAX_PARTS
        if numbers > MAX_ROWS or too_many:
            raise TooLargeError
        self.numbers += numbers
        self.parts += parts


def matlab_object(kind: str) -> Unreadable:
    """A MATLAB table, datetime or other object."""
    remedies = {
        "table": "export it with writetable, or save its columns as vectors",
        "timetable": "save its columns as numeric vectors",
        "datetime": "convert it to numbers, such as years or seconds",
        "duration": "convert it to numbers, such as seconds",
    }
    what = f"a MATLAB {kind}" if kind in remedies else f"a MATLAB {kind} object".replace("  ", " ")
    return Unreadable(what, remedies.get(kind, "save x and y as plain numeric vectors"))


def damaged() -> DataError:
    """The refusal for a MAT file that does not hold together."""
    return DataError("this MAT file is truncated or damaged. Copy or save it again.")
