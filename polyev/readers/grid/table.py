"""The table in a sheet of cells, whether that is a text file or a workbook's."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from polyev.base.arrays import Floats
from polyev.data.coefficients import Interpretations
from polyev.readers.grid.layout import find_layout
from polyev.readers.grid.marks import DecimalMarkError, has_decimal_comma
from polyev.readers.grid.records import Record
from polyev.readers.grid.rows import RowReader
from polyev.readers.table import Cells, Request, Table, Wanted


class Grid(Table):
    """A sheet of cells that can be read from its top any number of times."""

    separator: str

    @abstractmethod
    def records(self) -> Iterator[Record]:
        """Every record."""

    @abstractmethod
    def feed(self, rows: RowReader) -> None:
        """Give `rows` every record."""

    def find_columns(self, wanted: Wanted) -> None:
        """Find the one block of numbers, with its header."""
        self.layout = find_layout(self.records(), self.separator, self.unit, wanted)
        self.columns = self.layout.columns

    def read(self, request: Request) -> Cells:
        """The columns asked for.

        The first rows nearly always settle the decimal mark. If they do not, or a later row is at
        odds with them, it is settled from all the rows and the table is read again.
        """
        try:
            comma = self._decimal_comma(self.layout.rows, request)
            cells = self._read_rows(request, comma)
            marked = (_has_fractions(cells.numbers[k]) for k in request.numbers)
            if comma is not None or not any(marked):
                return cells
        except DecimalMarkError:
            pass
        rows = (r.cells for r in self.records() if r.line >= self.layout.start and not r.comment)
        return self._read_rows(request, self._decimal_comma(rows, request))

    def coefficients(self, descending: bool) -> Interpretations:
        """The ways to read the sheet as one vector per degree."""
        from polyev.readers.coefficients.table import read_coefficient_table

        return read_coefficient_table(self.records(), self.separator, descending)

    def _decimal_comma(self, rows: Iterable[list[str]], request: Request) -> bool | None:
        width = self.layout.width
        columns = [k for k in request.numbers if k < width]
        cells = ([row[k] for k in columns] for row in rows if len(row) == width)
        return has_decimal_comma(cells, self.separator)

    def _read_rows(self, request: Request, comma: bool | None) -> Cells:
        rows = RowReader(self.layout, self.separator, self.unit, request, comma)
        self.feed(rows)
        return rows.finish()


def _has_fractions(values: Floats, block: int = 2**16) -> bool:
    parts = (values[start : start + block] for start in range(0, len(values), block))
    return any((np.floor(part) < part).any() for part in parts)
