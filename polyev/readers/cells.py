"""What one cell of text holds: a number, a missing value, a date, a typo or a word."""

import math
import re
from collections.abc import Sequence

_MISSING = re.compile(
    r"(?i)|n/?a|n\.a\.?|<na>|[-+]?nan(\(\w*\))?|null"
    r"|none|nil|missing|\\n|[*?.]+|[-–—]+|#{3,}|-?1\.#(qnan|ind)0*"
    r"|#(n/?[avdb]|[^\W\d][\w/]*[!?])|err:\d+"  # the errors of spreadsheets
)
_DATE = re.compile(
    r"(?i)\d{4}[-/]\d\d?([-/T ].*)?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?([T ].*)?|\d{4}\.\d\d\.\d\d"
    r"|\d+:\d\d([:. ].*)?"
    r"|(\d\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*[- ,]+\d.*"
)
# One comma before three digits could be either mark, so it does not count as grouping.
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}((,\d{3})+\.\d*|(,\d{3}){2,}|(['’ \u00a0\u202f\u2009]\d{3})+(\.\d*)?)"
)
_FORTRAN = re.compile(r"([-+]?\d*\.\d+)[dD]([-+]?\d+)")
_DECORATED = re.compile(r"[^\w\s]{0,2} ?[-+]?[\d.,]*\d ?[^\d]{0,4}")
_DROP = "Correct it, or leave it empty to drop the row."
_SWAP_MARKS = str.maketrans(",.", ".,")


def parse_cell(cell: str, decimal_comma: bool = False) -> float | None:
    """The cell's number, NaN if it marks a missing value, or None if it is anything else."""
    text = cell.translate(_SWAP_MARKS) if decimal_comma else cell
    if "_" in text:  # Python would read the label 1_2 as twelve
        return None
    try:
        return float(text)
    except ValueError:
        text = text.strip()
    if _MISSING.fullmatch(cell.strip()):
        return math.nan
    text = text.replace("−", "-").removeprefix("'")
    if _GROUPED.fullmatch(text):
        text = re.sub(r"[^-\d.]", "", text)
    elif fortran := _FORTRAN.fullmatch(text):
        text = "e".join(fortran.groups())
    try:
        return float(text)
    except ValueError:
        return None


def is_number(cell: str) -> bool:
    """Whether the cell is a number, with either decimal mark."""
    value = parse_cell(cell)
    if value is None and "," in cell:
        value = parse_cell(cell, decimal_comma=True)
    return value is not None and not math.isnan(value)


def is_missing(cell: str) -> bool:
    """Whether the cell is empty or marks a missing value."""
    return bool(_MISSING.fullmatch(cell.strip()))


def is_date(cell: str) -> bool:
    """Whether the cell is a date or a time of day."""
    return bool(_DATE.fullmatch(cell.strip()))


def _is_typo(cell: str) -> bool:
    """Whether the cell starts as a number does, and is mostly made of one."""
    cell = cell.strip()
    mostly = 2 * sum(c.isdigit() or c in ".,;+-" for c in cell) > len(cell)
    return mostly and bool(re.match(r"\W?\d|.\.\d", cell)) and not is_date(cell)


def resembles_number(cell: str) -> bool:
    """Whether the cell is a number, or one with a typo or a unit in it."""
    decorated = _DECORATED.fullmatch(cell.strip()) and re.search(r"\d[.,]?\d|\d [^\d]", cell)
    return bool(decorated) or _is_typo(cell) or is_number(cell)


def is_damaged_row(cells: Sequence[str], columns: Sequence[int]) -> bool:
    """Whether a line with no number in these columns was meant to have some."""
    if len(cells) == 1:
        return _is_typo(cells[0])
    chosen = [cells[k] if k < len(cells) else "" for k in columns]
    return any(map(_is_typo, chosen)) or all(map(resembles_number, chosen))


def is_label(cell: str) -> bool:
    """Whether a cell is words alone, as the label of a total, a setting or R2 is."""
    return not is_missing(cell) and bool(re.fullmatch(r"\D+|[Rr]\^?2\W*", cell))


def why_not_a_number(cell: str, column: str, remedy: str = _DROP) -> str:
    """The cause and the remedy, for a cell that `parse_cell` could not read."""
    cell = cell.strip()
    shown = f"{column} is {cell[:40]!r}"
    if is_date(cell):
        return f"{shown}, a date or time. Convert dates to numbers, such as years or seconds."
    if is_number(cell):
        return (
            f"{shown}, whose decimal mark or thousands separator is at odds with the other "
            "numbers. Write them all one way, with no thousands separators."
        )
    return f"{shown}, which is not a number. {remedy}"
