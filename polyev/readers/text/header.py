"""Names the columns of a table from the lines above its numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from polyev.base.errors import DataError, plural
from polyev.readers.columns import ERROR_NAMES, Wanted, bare
from polyev.readers.text.dialect import SPACES, is_blank, is_comment, split

# How far above the numbers the names may be: past a units row, a comment or two.
REACH = 4
_UNIT = re.compile(r"[(\[].*[)\]]|[^\s]{0,4}|\S*[/°%^]\S*")


@dataclass(frozen=True)
class Shape:
    """How many cells the rows have: usually, at most, and up to their last number and last text."""

    width: int
    widest: int
    numbers: int
    filled: int


def holds_names(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the cells hold all of these names, in any letter case, with or without units."""
    held = {form for cell in cells for form in (bare(cell), cell.strip().casefold())}
    return bool(names) and all(name.strip().casefold() in held for name in names)


def find_names(above: Sequence[str], separator: str, shape: Shape, wanted: Wanted) -> list[str]:
    """The names of the columns, or none. A header that does not match the rows is refused."""
    filled, plain = _nearest_lines(above, separator)
    readings = {k: _readings(above[k], separator) for k in filled}
    fitting = {
        k: cells
        for k in filled
        if (cells := next((r for r in readings[k] if _fits(r, separator, shape)), None))
    }
    for cells in fitting.values():
        if holds_names(cells, wanted.names):
            return cells
    for k in sorted({*filled[:1], *plain[:2]}, reverse=True):
        if k not in fitting and _is_broken_header(readings[k], wanted):
            return _mismatch(k, readings[k][0], shape, wanted)
    if plain and plain[0] in fitting:
        upper = fitting.get(plain[1], []) if plain[1:] else []
        return upper if _is_units_row(fitting[plain[0]], upper, shape) else fitting[plain[0]]
    if filled and filled[0] in fitting:
        return fitting[filled[0]]
    # A line of prose has spaces too, but other separators just above the rows mean a header.
    last = len(above) - 1
    if plain[:1] == [last] and separator != SPACES and _named(readings[last][0]) > 1:
        return _mismatch(last, readings[last][0], shape, wanted)
    return []


def _nearest_lines(above: Sequence[str], separator: str) -> tuple[list[int], list[int]]:
    """The lines that could be the header, nearest first, and those of them that are no comments."""
    filled = [k for k in reversed(range(len(above))) if not is_blank(above[k])]
    plain = [k for k in filled if not is_comment(above[k], separator)][:REACH]
    return sorted({*filled[:REACH], *plain}, reverse=True), plain


def _is_units_row(lower: list[str], upper: list[str], shape: Shape) -> bool:
    if len(set(filter(None, upper))) < shape.numbers or {"x", "y"} & set(map(bare, lower)):
        return False
    repeats = len(set(lower)) < len(lower) or bool(set(map(bare, upper)) & set(ERROR_NAMES))
    return repeats or all(map(_UNIT.fullmatch, lower))


def _readings(line: str, separator: str) -> list[list[str]]:
    """The ways to cut a line into names, likeliest first."""
    text = line.strip(" ").lstrip("#%!/") if is_comment(line, separator) else line
    ways = [split(text, separator)]
    if separator == SPACES:
        ways.append(re.split(r"\s{2,}|\t", text.strip()))
        ways.append(re.findall(r"\S+(?: [(\[][^)\]]*[)\]])?", text))
    loose = re.split(r"[\s,;]+", text.strip())
    if holds_names(loose, ["x", "y"]) or is_comment(line, separator):
        ways.append(loose)
    return [[" ".join(cell.split()) for cell in cells] for cells in ways]


def _named(cells: list[str]) -> int:
    """The number of cells up to the last name."""
    return max((k for k, cell in enumerate(cells, 1) if cell), default=0)


def _fits(cells: list[str], separator: str, shape: Shape) -> bool:
    if separator == SPACES:
        return len(cells) == shape.width
    return shape.numbers <= _named(cells) <= shape.widest and len(cells) >= shape.filled


def _is_broken_header(readings: list[list[str]], wanted: Wanted) -> bool:
    """Whether a line that does not fit the rows names columns that position would get wrong."""
    if (wanted.x or wanted.y) and any(holds_names(cells, wanted.names) for cells in readings):
        return True
    order = [name for name in map(bare, readings[-1]) if name in ("x", "y")]
    return order == ["y", "x"] or 0 < len(order) == len(readings[-1])


def _mismatch(index: int, cells: list[str], shape: Shape, wanted: Wanted) -> list[str]:
    if wanted.names:
        raise DataError(
            f"the header has {plural(_named(cells), 'name')} but the rows have "
            f"{shape.width} fields, so the names cannot be trusted. Choose columns by number, as "
            "in --x 1 --y 2, or mend the header. If commas are also decimal marks, save the "
            "file with semicolons.",
            f"line {index + 1}",
        )
    return []
