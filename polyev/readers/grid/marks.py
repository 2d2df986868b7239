"""Tells a decimal mark from a thousands separator."""

import re
from collections.abc import Iterable, Sequence

from polyev.base.errors import DataError
from polyev.readers.cells import is_either_mark, is_number, parse_cell


class DecimalMarkError(DataError):
    """The numbers seen so far leave the decimal mark in doubt, or contradict it."""


def has_decimal_comma(rows: Iterable[Sequence[str]], separator: str) -> bool | None:
    """Whether the numbers in these cells have a decimal comma; None if they have no mark at all.

    The first cell that can be read only one way decides. Cells such as 1,234 cannot.
    """
    unsure: dict[int, str] = {}
    whole: set[int] = set()
    hundreds: set[int] = set()
    for row in rows:
        for column, cell in enumerate(map(str.strip, row)):
            if is_either_mark(cell):
                unsure[column] = cell if cell.endswith("0") else unsure.get(column, cell)
            elif (marks := re.findall("[.,]", cell)) and is_number(cell):
                # The last mark is the decimal one, unless it is repeated.
                return bool(marks[-1] == ",") != (marks.count(marks[-1]) > 1)
            elif re.fullmatch(r"-?[1-9]\d{0,2}", cell):
                whole.add(column)
                if _is_hundreds(cell):
                    hundreds.add(column)
    verdicts = [_judge(cell, separator, k in whole, k in hundreds) for k, cell in unsure.items()]
    return verdicts[0] if verdicts else None


def _judge(cell: str, separator: str, beside_whole: bool, beside_hundreds: bool) -> bool:
    """Whether the comma is decimal, in a column whose only marks are like that in 1,234."""
    if separator == ",":  # those who write decimal commas seldom separate cells with them
        sure = "." in cell or beside_hundreds
    elif beside_whole and cell.endswith("0"):  # if 1.200 had three decimals, 85 would be 85.000
        sure = False
    elif separator == ";":  # semicolons go with decimal commas, but 950 and 1.075 may be counts
        sure = not beside_hundreds
    else:
        sure = "." in cell
    if not sure:
        raise DecimalMarkError(
            f"the mark in {cell} could be a decimal mark or a thousands separator. "
            "Save the numbers with decimal points, commas between them and no grouping."
        )
    return separator == ";" and "," in cell


def groups_thousands(sample: Sequence[str], decimal_comma: bool, separator: str) -> bool:
    """Whether the other mark groups thousands in a column, so that 1,087 is a whole number.

    Among fractions, it is more likely a slip of the finger.
    """
    numbers = [cell.strip() for cell in sample if is_number(cell)]
    decimal, grouping = (",", ".") if decimal_comma else (".", ",")
    if any(grouping in cell and parse_cell(cell, decimal_comma) for cell in numbers):
        return True  # as 1,234.5 and 1,234,567 show
    if any(decimal in cell for cell in numbers):
        return False
    if separator == ",":  # also a workbook's, in which 1.087 may be a cell that holds a number
        return not decimal_comma
    return any(map(_is_hundreds, numbers))


def _is_hundreds(cell: str) -> bool:
    return bool(re.fullmatch(r"-?[1-9]\d\d", cell))
