"""The two things about an xlsx sheet that calamine cannot tell.

It gives a formula with no stored value as an empty cell. And it allocates the whole rectangle
around a sheet's cells, which ends the process if one stray cell lies far from the rest.
"""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree

from polyev.base.errors import DataError
from polyev.base.limits import MAX_ROWS

MAX_CELLS = MAX_ROWS
MAX_BYTES = 2 * 10**9
WORKBOOK = "xl/workbook.xml"

_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb'<c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)><(?!/)')
_FORMULA_CELL = re.compile(
    rb'<c ([^>]*?\br="([A-Z]+)(\d+)"[^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v>([^<]*))?'
)


class SheetInspector:
    """Looks at the XML of a workbook's sheets. Other formats than xlsx give it nothing to see."""

    def __init__(self, content: bytes) -> None:
        self._paths: dict[str, str] = {}
        if not content.startswith(b"PK"):
            return
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in self._archive.infolist()) > MAX_BYTES:
            raise DataError(
                f"this workbook unpacks to over {MAX_BYTES / 1e9:g} GB. Save the sheet as CSV."
            )
        if WORKBOOK not in self._archive.namelist():
            return
        workbook = self._archive.read(WORKBOOK)
        self._awaits_calculation = b'fullCalcOnLoad="1"' in workbook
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
        _check_size(xml, name)
        if b"</f>" not in xml:
            return []
        formulas = _FORMULA_CELL.findall(xml)
        # XlsxWriter stores 0 for every formula, and asks the spreadsheet to work them out.
        stand_ins = self._awaits_calculation and all(cell[-1] == b"0" for cell in formulas)
        return [
            (int(row) - 1, _column_number(letters) - 1)
            for attributes, letters, row, value in formulas
            if stand_ins or not (value or b't="str"' in attributes)
        ]


def _check_size(xml: bytes, name: str) -> None:
    stated = _DIMENSION.search(xml[:4096])
    if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_CELLS:
        return
    # The stated range also counts cells that are only formatted.
    cells = _FILLED_CELL.findall(xml)
    n_columns = max(map(_column_number, {letters for letters, _ in cells}), default=0)
    n_rows = max((int(row) for _, row in cells), default=0)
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
