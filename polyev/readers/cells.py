"""What one cell of text holds: a number, a missing value, a date, a typo or a word."""

import math
import re
from collections.abc import Sequence

from polyev.data.dates import from_iso, to_microseconds

_MISSING = re.compile(
    r"(?i)|n/?a|n\.a\.?|<na>|[-+]?nan(\(\w*\))?|null"
    r"|none|nil|missing|\\n|[*?.]+|[-–—]+|#{3,}|-?1\.#(qnan|ind)0*"
    r"|#(n/?[avdb]|[^\W\d][\w/]*[!?])|err:\d+"  # the errors of spreadsheets
)
# The other patterns are left for `re` to compile when it meets them, since most files need few.
# This is what a laboratory writes for a value outside the range that it can measure.
_CENSORED = r"[<>≤≥].{1,12}|nd|ND|(?i:n[./] ?[dq]\.?|b[dq]l|bl[oq][dq]?|not detected)"
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d{4}[-/]\d\d?"
    r"|\d\d?[-/](1[6-9]|2[01])\d\d"  # 3/2024, but not a dilution of 1/4000
    rf"|\d{{4}}[-/ ]?{_MONTH}([-/ ]\d\d?)?"  # 1880-Jan
    rf"|\d\d?\.?[-/ ]?{_MONTH}[-/, ]*\d\d(\d\d)?"  # 31 Jan 2024
    rf"|{_MONTH}[-/ ]+(\d\d?,?[-/ ]+)?\d\d(\d\d)?"  # Jan 31, 2024
)
_CLOCK = r"\d+:\d\d(:\d\d([.,]\d+)?)?( ?[a-z]{1,4})?( ?[-+]\d\d(:?\d\d)?)?"
_DATE = rf"(?i)({_DAY})([T ,]+{_CLOCK})?"
# Stands in a workbook's cell for a formula that was saved without its result.
UNCALCULATED = "=?"
# One comma before three digits could be either mark, so it does not count as grouping.
_GROUPED = r"[-+]?[1-9]\d{0,2}((,\d{3})+\.\d*|(,\d{3}){2,}|(['’ \xa0\u202f\u2009]\d{3})+(\.\d*)?)"
_DECORATED = r"[^\w\s]{0,2} ?[-+]?[\d.,]*\d ?[^\d]{0,4}"
_SWAP_MARKS = str.maketrans(",.", ".,")


class Stored(str):
    """The text of what a workbook holds as a number, whose point is never in doubt."""

    __slots__ = ()


def cell_text(value: object) -> str:
    """A value from a workbook, JSON or a MAT file, as a text table would hold it."""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def parse_cell(cell: str, decimal_comma: bool = False, grouped: bool = False) -> float | None:
    """The cell's number, NaN if it marks a missing value, or None if it is anything else.

    `grouped` says that a lone mark before three digits, as in 1,087, separates thousands.
    """
    text = cell.translate(_SWAP_MARKS) if decimal_comma and type(cell) is not Stored else cell
    if "_" in text:  # Python would read the label 1_2 as twelve
        return None
    try:
        return float(text)
    except ValueError:
        text = text.strip()
    if _MISSING.fullmatch(cell.strip()):
        return math.nan
    text = text.replace("−", "-").removeprefix("'")
    if re.fullmatch(_GROUPED, text) or (grouped and is_either_mark(text)):
        text = re.sub(r"[^-\d.]", "", text)
    elif fortran := re.fullmatch(r"([-+]?\d*\.\d+)[dD]([-+]?\d+)", text):
        text = "e".join(fortran.groups())
    try:
        return float(text)
    except ValueError:
        return None


def parse_iso(cell: str, zoned: bool) -> float | None:
    """An ISO date in microseconds, NaN if missing, or None. It states a zone just if `zoned`."""
    try:
        moment = from_iso(cell.strip())
    except ValueError:
        return math.nan if is_missing(cell) else None
    return to_microseconds(moment) if (moment.tzinfo is not None) == zoned else None


def is_either_mark(cell: str) -> bool:
    """Whether a number's one mark could be decimal or separate thousands, as in 1,234."""
    return bool(re.fullmatch(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}", cell))


def is_number(cell: str) -> bool:
    """Whether the cell is a number, with either decimal mark."""
    if cell[:1].isalpha() and cell[:3].lower() != "inf":
        return False
    value = parse_cell(cell)
    if value is None and "," in cell:
        value = parse_cell(cell, decimal_comma=True)
    if value is None:
        return cell == UNCALCULATED
    return not math.isnan(value)


def is_missing(cell: str) -> bool:
    """Whether the cell is empty or marks a missing value."""
    return bool(_MISSING.fullmatch(cell.strip()))


def is_censored(cell: str) -> bool:
    """Whether the cell says that a value was out of range, as ``<LOD`` and ``n.d.`` do."""
    return bool(re.fullmatch(_CENSORED, cell.strip()))


def is_placeholder(cell: str) -> bool:
    """Whether the cell stands for a value that is missing or out of range."""
    return is_missing(cell) or is_censored(cell)


def is_date(cell: str) -> bool:
    """Whether the cell is a date, with or without a time of day."""
    return _could_be_date(cell) and bool(re.fullmatch(_DATE, cell.strip()))


def is_clock(cell: str) -> bool:
    """Whether the cell is a time of day alone, or a duration."""
    return ":" in cell and bool(re.fullmatch(rf"(?i)(\d+ days?,? )?{_CLOCK}", cell.strip()))


def is_value(cell: str) -> bool:
    """Whether the cell is a number, a date or a time."""
    return is_number(cell) or is_date(cell) or is_clock(cell)


def _could_be_date(cell: str) -> bool:
    """A quick test, which spares most files from compiling the pattern of a date."""
    return len(cell) > 5 and sum(map(str.isdigit, cell)) > 1


def _starts_as_date(cell: str) -> bool:
    return is_clock(cell) or (_could_be_date(cell) and bool(re.match(_DATE, cell)))


def _is_typo(cell: str) -> bool:
    """Whether the cell starts as a number does, and is mostly made of one."""
    cell = cell.strip()
    mostly = 2 * sum(c.isdigit() or c in ".,;+-" for c in cell) > len(cell)
    return mostly and bool(re.match(r"\W?\d|.\.\d", cell)) and not _starts_as_date(cell)


def resembles_number(cell: str) -> bool:
    """Whether the cell is a number, or one with a typo or a unit in it."""
    decorated = re.fullmatch(_DECORATED, cell.strip()) and re.search(r"\d[.,]?\d|\d [^\d]", cell)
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


def why_not_a_number(cell: str, column: str, remedy: str = "Correct it.") -> str:
    """The cause and the remedy, for a cell that `parse_cell` could not read."""
    cell = cell.strip()
    shown = f"{column} is {cell[:40]!r}"
    if cell == UNCALCULATED:
        return (
            f"{column} is a formula with no stored value. "
            "Open the workbook in a spreadsheet program, and save it again."
        )
    if is_date(cell) or is_clock(cell):
        return f"{shown}, a date or time where a number should be. {remedy}"
    if is_number(cell):
        return (
            f"{shown}, whose decimal mark or thousands separator differs from that of the other "
            "numbers. Write them all one way, with no thousands separators."
        )
    return f"{shown}, which is not a number. {remedy}"
