"""Reads a column of text as numbers, and tells a decimal mark from a thousands separator."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.readers.cells import Stored, is_either_mark, is_number, parse_cell


class DoubtfulMarkError(DataError):
    """The numbers leave it in doubt whether their mark is decimal."""


def parse_cells(cells: Sequence[str], decimal_comma: bool = False) -> list[float | None]:
    """As `parse_cell` gives them, but quicker if all are numbers that Python can read."""
    joined = "".join(cells)
    if "_" not in joined and not (decimal_comma and "." in joined):
        with suppress(ValueError):
            return list(
                map(float, [c.replace(",", ".") for c in cells] if decimal_comma else cells)
            )
    return [parse_cell(cell, decimal_comma) for cell in cells]


def with_faults(
    values: Sequence[float | None], cells: Sequence[str]
) -> tuple[Floats, dict[int, str]]:
    """The values of some cells with NaN for None, and by row the text of those that are None."""
    numbers = np.array(values, float)
    unread = np.flatnonzero(np.isnan(numbers)).tolist()
    return numbers, {row: cells[row] for row in unread if values[row] is None}


def has_decimal_comma(columns: Iterable[Iterable[str]], separator: str) -> bool | None:
    """Whether the numbers in these columns have a decimal comma; None if they have no mark at all.

    The first cell that can be read only one way decides. Cells such as 1,234 cannot.
    """
    unsure = []
    for cells in columns:
        doubtful, whole = "", set()
        for cell in (cell.strip() for cell in cells if type(cell) is not Stored or "." not in cell):
            if "." not in cell and "," not in cell:
                whole.add(cell[:5])
            elif is_either_mark(cell):
                doubtful = cell if cell.endswith("0") else doubtful or cell
            elif is_number(cell):  # the last mark is the decimal one, unless it is repeated
                last = max(".,", key=cell.rfind)
                return (last == ",") != (cell.count(last) > 1)
        unsure.append((doubtful, whole))
    verdicts = [_judge(cell, whole, separator) for cell, whole in unsure if cell]
    return verdicts[0] if verdicts else None


def _judge(cell: str, unmarked: set[str], separator: str) -> bool:
    """Whether the comma is decimal, in a column whose only marks are like that in 1,234."""
    whole = [other for other in unmarked if re.fullmatch(r"-?[1-9]\d{0,2}", other)]
    if separator == ",":  # those who write decimal commas seldom separate cells with them
        sure = "." in cell or any(map(_is_hundreds, whole))
    elif whole and cell.endswith("0"):  # if 1.200 had three decimals, 85 would be 85.000
        sure = False
    elif separator == ";":  # semicolons go with decimal commas, but 950 and 1.075 may be counts
        sure = not any(map(_is_hundreds, whole))
    else:
        sure = "." in cell
    if not sure:
        raise DoubtfulMarkError(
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
    return not decimal_comma if separator == "," else any(map(_is_hundreds, numbers))


def _is_hundreds(cell: str) -> bool:
    return bool(re.fullmatch(r"-?[1-9]\d\d", cell))
