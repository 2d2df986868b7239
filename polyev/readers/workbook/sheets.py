"""Reads the sheets of a workbook through calamine, and chooses the one that holds a table."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import python_calamine as calamine

from polyev.base.errors import DataError, listing
from polyev.readers.cells import UNCALCULATED, cell_text, is_number
from polyev.readers.grid.layout import NoTableError, find_layout
from polyev.readers.grid.records import Record, is_blank, is_comment
from polyev.readers.grid.table import Grid
from polyev.readers.table import Wanted
from polyev.readers.workbook.xlsx import SheetInspector


class SheetGrid(Grid):
    """The records of one sheet, each under the sheet's own row number."""

    separator = ","
    unit = "row"

    def __init__(self, name: str, rows: list[list[Any]], first_row: int) -> None:
        self.sheet = name
        self._rows, self._first_row = rows, first_row

    def records(self) -> Iterator[Record]:
        """Every record, from the top."""
        for number, row in enumerate(self._rows, self._first_row):
            cells = list(map(_text, row))
            text = ",".join(cells)
            if text[:1].isalnum():
                yield Record(number, number, text, cells, False)
            elif not is_blank(text):
                yield Record(number, number, text, cells, is_comment(text, cells, ","))


def open_sheet(stream: BinaryIO, sheet: str | None) -> SheetGrid:
    """The sheet of this name or number, or else the only visible one that holds a table."""
    content = stream.read()
    with _reading():
        inspector = SheetInspector(content)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        if sheet is not None:
            names = [_find_sheet([s.name for s in sheets], sheet)]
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
    except (DataError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in calamine's Rust code is no Exception
        raise DataError(
            "this is a damaged workbook, or an archive or document of another kind. "
            "Save it again as xlsx or CSV, or unpack it."
        ) from None


def _find_sheet(names: list[str], sheet: str) -> str:
    alike = [name for name in names if name.strip().casefold() == sheet.strip().casefold()]
    if alike:
        return sheet if sheet in alike else alike[0]
    if sheet.isdecimal() and 1 <= int(sheet[:9]) <= len(names):
        return names[int(sheet) - 1]
    raise DataError(
        f"--sheet {sheet} matches none of {listing(names, 30)}. "
        "Give one of those names, or a number from 1."
    )


def _read_sheet(workbook: Any, name: str, inspector: SheetInspector) -> SheetGrid:
    uncalculated = inspector.inspect(name)
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    if not uncalculated:
        first_row = sheet.start[0] + 1 if sheet.start else 1
        return SheetGrid(name, sheet.to_python(preserve_errors=True), first_row)
    # Such cells are empty to calamine, so they may lie outside the range that it gives.
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    width = max(sheet.end[1] if sheet.end else 0, *(column for _, column in uncalculated)) + 1
    rows += [[] for _ in range(len(rows), max(row for row, _ in uncalculated) + 1)]
    rows = [row + [""] * (width - len(row)) for row in rows]
    for row, column in uncalculated:
        rows[row][column] = UNCALCULATED
    left = min(sheet.start[1] if sheet.start else width, *(column for _, column in uncalculated))
    return SheetGrid(name, [row[left:] for row in rows], 1)


def _text(value: object) -> str:
    return value.value if isinstance(value, calamine.CellError) else cell_text(value)


def _table_width(grid: SheetGrid) -> int:
    """How many columns of numbers or dates a sheet's table has, or 0 if it has no table."""
    try:
        layout = find_layout(grid.records(), grid.separator, grid.unit, Wanted("1", ("2",)))
    except NoTableError:
        return 0
    except DataError:  # a faulty table must not be passed over for another sheet
        return 2 if any(sum(map(is_number, r.cells)) > 1 for r in grid.records()) else 1
    return len(layout.filled) if len(layout.rows) > 1 else 1
