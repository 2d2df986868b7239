"""What calamine cannot tell about a sheet.

In xlsx, it gives a formula that was never calculated as an empty cell or a zero. It allocates the
whole rectangle around the cells, which ends the process if a stray one lies far from the rest. And
in ods it does not see merged cells.
"""

import io
import posixpath
import re
import zipfile
from itertools import product
from xml.etree import ElementTree

from polyev.base.errors import DataError
from polyev.base.limits import MAX_ROWS

# The first and the last cell of a range, each as a row and a column from 0.
Span = tuple[tuple[int, int], tuple[int, int]]

MAX_CELLS = MAX_ROWS
MAX_BYTES = 2 * 10**9
WORKBOOK = "xl/workbook.xml"
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?!/)')
_FORMULA_CELL = re.compile(
    rb'<c ([^>]*?\br="([A-Z]+)(\d+)"[^>]*)>\s*'
    rb'<f\b(?: t="array" ref="\w+:([A-Z]+)(\d+)")?[^>]*?(?:/>|>[^<]*</f>)\s*(?:<v>([^<]*))?'
)


class SheetInspector:
    """Looks at the XML of a workbook's sheets. An xls file has none."""

    def __init__(self, content: bytes) -> None:
        self._paths: dict[str, str] = {}
        self._ods: bytes | None = None
        self.may_merge = True  # whether the sheet that was last inspected may have merged cells
        if not content.startswith(b"PK"):
            return
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in self._archive.infolist()) > MAX_BYTES:
            raise DataError(
                f"this workbook unpacks to over {MAX_BYTES / 1e9:g} GB. Save the sheet as CSV."
            )
        parts = self._archive.namelist()
        if WORKBOOK not in parts:
            self._ods = self._archive.read("content.xml") if "content.xml" in parts else None
            return
        workbook = self._archive.read(WORKBOOK)
        # Excel keeps a chain of the formulas that it has calculated, even on manual calculation.
        unchained = b'calcMode="manual"' in workbook and "xl/calcChain.xml" not in parts
        self._awaits_calculation = unchained or bool(re.search(b'CalcOnLoad="[1t]', workbook))
        links = ElementTree.fromstring(self._archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.get("Id"): link.get("Target", "") for link in links}
        for sheet in ElementTree.fromstring(workbook).iterfind(".//{*}sheet"):
            link = next(value for key, value in sheet.items() if key.endswith("}id"))
            path = posixpath.normpath(posixpath.join("xl", targets[link]))
            self._paths[sheet.get("name", "")] = path.lstrip("/")

    def inspect(self, name: str) -> list[tuple[int, int]]:
        """Refuse a sheet past the limit, and give the row and column of each bare formula."""
        if name not in self._paths:
            return []
        xml = self._archive.read(self._paths[name])
        if prefix := re.search(rb"<(\w+:)worksheet", xml[:4096]):  # as .NET's writers have
            xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
        _check_size(xml, name)
        self.may_merge = b"mergeCell" in xml
        if b"</f>" not in xml:
            return []
        bare: list[tuple[int, int]] = []
        for attributes, letters, row, last_letters, last_row, value in _FORMULA_CELL.findall(xml):
            # XlsxWriter stores 0 for a formula, and asks the spreadsheet to work it out.
            stand_in = self._awaits_calculation and value in (b"0", b"0.0")
            if stand_in or not (value or b't="str"' in attributes):
                rows = range(int(row) - 1, int(last_row or row))
                columns = range(
                    _column_number(letters) - 1, _column_number(last_letters or letters)
                )
                check_cell_count(rows.stop, columns.stop, name)
                bare += product(rows, columns)
        return bare

    def merged_in_ods(self, name: str) -> list[Span] | None:
        """The cells that are merged over several rows, or None if the workbook is not ods."""
        if self._ods is None or b"number-rows-spanned" not in self._ods:
            return None if self._ods is None else []
        tables = ElementTree.fromstring(self._ods).iter(f"{ODS_TABLE}table")
        table = next(table for table in tables if table.get(f"{ODS_TABLE}name") == name)
        spans, top = [], 0
        for row in table.iter(f"{ODS_TABLE}table-row"):
            column = 0
            for cell in row:
                if (height := int(cell.get(f"{ODS_TABLE}number-rows-spanned", 1))) > 1:
                    spans.append(((top, column), (top + height - 1, column)))
                column += int(cell.get(f"{ODS_TABLE}number-columns-repeated", 1))
            top += int(row.get(f"{ODS_TABLE}number-rows-repeated", 1))
        return spans


def _check_size(xml: bytes, name: str) -> None:
    stated = _DIMENSION.search(xml[:4096])
    if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_CELLS:
        return
    # The stated range also counts cells that are only formatted.
    cells = _FILLED_CELL.findall(xml)
    n_columns = max(map(_column_number, {letters for letters, _ in cells}), default=0)
    check_cell_count(max((int(row) for _, row in cells), default=0), n_columns, name)


def check_cell_count(n_rows: int, n_columns: int, name: str) -> None:
    """Refuse a sheet that spans too many cells from A1."""
    if n_rows * n_columns > MAX_CELLS:
        raise DataError(
            f"the sheet {name} spans {n_rows:,} rows and {n_columns:,} columns, past the limit of "
            f"{MAX_CELLS:,} cells. Delete any stray cells far from the table."
        )


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number
