"""Reads the sheets of a workbook through calamine, and chooses the one that holds a table."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import python_calamine as calamine

from polyev.base.errors import DataError, listing
from polyev.readers.cells import UNCALCULATED, Stored, cell_text, is_number
from polyev.readers.columns.names import find_option
from polyev.readers.grid.layout import Layout, NoTableError
from polyev.readers.grid.records import Record, is_blank
from polyev.readers.grid.rows import Grid, RowReader
from polyev.readers.table import Column, Kind, Wanted
from polyev.readers.workbook.inspector import SheetInspector, Span, check_cell_count


class SheetGrid(Grid):
    """The records of one sheet, each under the sheet's own row number."""

    format, unit, separator = "workbook", "row", ","

    def __init__(self, name: str, rows: list[list[Any]], merged: Iterable[Span]) -> None:
        """`rows` start at A1. A merged cell fills those of its rows that are not blank."""
        self.sheet, self._rows = name, rows
        width = len(rows[0]) if rows else 0
        self._left = next((k for k in range(width) if any(row[k] != "" for row in rows)), 0)
        commas = any("," in cell for row in rows for cell in row if type(cell) is str)
        self._text = _marked_text if commas else _text
        self._repeats: list[tuple[list[Any], int]] = []
        for (top, column), (bottom, _) in merged:
            span = rows[top : bottom + 1]
            if column < width and any(is_number(_text(cell)) for row in span for cell in row):
                for row in (row for row in span[1:] if any(map(_text, row))):
                    row[column] = span[0][column]
                    self._repeats.append((row, column))

    def records(self) -> Iterator[Record]:
        """Every record, from the top."""
        for number, row in enumerate(self._rows, 1):
            cells = list(map(self._text, row[self._left :]))
            if (text := ",".join(cells))[:1].isalnum() or not is_blank(text):
                yield Record(number, text, cells, self.separator)

    def feed(self, rows: RowReader) -> None:
        """Give `rows` every record. A merged y is one measurement, so only its first row has it."""
        for row, column in self._repeats:
            if column - self._left in rows.request.ys:
                row[column] = ""
        rows.add_records(self.records())


def open_sheet(stream: BinaryIO, sheet: str | None) -> SheetGrid:
    """The sheet of this name or number, or else the only visible one that holds a table."""
    content = stream.read()
    with _reading():
        inspector = SheetInspector(content)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        if sheet is not None:
            named = [Column(s.name, Kind.OTHER) for s in sheets]
            names = [named[find_option(named, sheet, "--sheet")].name]
        else:
            names = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        grids = [_read_sheet(workbook, name, inspector) for name in names]
    if len(grids) == 1:
        return grids[0]
    # A sheet of notes may have a column of numbers, so one column counts only if none has two.
    widths = [min(_table_width(grid), 2) for grid in grids]
    if not any(widths):
        raise DataError(
            f"none of the sheets {listing(names, 30)} holds a table. "
            "Put x and y in columns, or name a hidden sheet with --sheet."
        )
    tables = [grid for grid, width in zip(grids, widths, strict=True) if width == max(widths)]
    if len(tables) > 1:
        raise DataError(
            f"the sheets {listing([grid.sheet for grid in tables], 30)} each hold a table. "
            "Choose one with --sheet, or if the file holds readings, x values or coefficients, "
            "save their sheet as a file of its own."
        )
    return tables[0]


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except calamine.PasswordError:
        raise DataError("this workbook has a password. Save a copy without one.") from None
    except DataError, MemoryError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException:  # a panic in calamine's Rust code is no Exception
        raise DataError(
            "this is a damaged workbook, or an archive or document of another kind. "
            "Save it again as xlsx or CSV, or unpack it."
        ) from None


def _read_sheet(workbook: Any, name: str, inspector: SheetInspector) -> SheetGrid:
    uncalculated = inspector.inspect(name)
    merged = inspector.merged_in_ods(name) if inspector.may_merge else []
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=merged is None)
    check_cell_count(sheet.total_height + 1, sheet.total_width + 1, name)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    if uncalculated:  # they are empty to calamine, so they may lie outside the range that it gives
        height, width = (max(indices) + 1 for indices in zip(*uncalculated, strict=True))
        rows += [[] for _ in range(len(rows), height)]
        width = max(width, len(rows[0]))
        rows = [row + [""] * (width - len(row)) for row in rows]
        for row, column in uncalculated:
            rows[row][column] = UNCALCULATED
    return SheetGrid(name, rows, sheet.merged_cell_ranges if merged is None else merged)


def _text(value: object) -> str:
    return value.value if isinstance(value, calamine.CellError) else cell_text(value)


def _marked_text(value: object) -> str:
    """Marks the numbers, so that decimal commas in cells of text cannot change their meaning."""
    return Stored(cell_text(value)) if isinstance(value, float) else _text(value)


def _table_width(grid: SheetGrid) -> int:
    """How many columns of numbers or dates a sheet's table has, or 0 if it has no table."""
    try:
        layout = Layout(grid.records(), grid.separator, grid.unit, Wanted("1", ("2",)))
    except NoTableError:
        return 0
    except DataError:  # a faulty table must not be passed over for another sheet
        return 2 if any(sum(map(is_number, r.cells)) > 1 for r in grid.records()) else 1
    return len(layout.filled) if len(layout.rows) > 1 else 1
