"""Names the columns of a table from the lines above its numbers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from polyev.base.errors import DataError, plural
from polyev.readers.cells import is_censored, is_missing
from polyev.readers.columns.names import bare, says_role
from polyev.readers.grid.records import SPACES, Record
from polyev.readers.table import Wanted

# How far above the numbers the names may be: past a units row, a comment or two.
REACH = 4
_UNIT = re.compile(r"[(\[].*[)\]]|[^\s]{0,4}|\S*[/°%^]\S*")


class Shape(NamedTuple):
    """How many cells the rows have: usually, at most, and up to their last number and last text."""

    width: int
    widest: int
    numbers: int
    filled: int


def holds_names(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the cells hold all of these names, in any letter case, with or without units."""
    held = {form for cell in cells for form in (bare(cell), cell.strip().casefold())}
    return bool(names) and all(name.strip().casefold() in held for name in names)


def find_header(
    above: Sequence[Record], separator: str, unit: str, shape: Shape, wanted: Wanted
) -> Record | None:
    """The record that holds the names, if any does. One that does not match the rows is refused."""
    plain = [record.line for record in reversed(above) if not record.comment][:REACH]
    near = [r for k, r in enumerate(reversed(above)) if k < REACH or r.line in plain]
    splits, fitting = {}, {}
    for record in near:
        splits[record.line] = ways = _ways_to_split(record, separator)
        if names := next((way for way in ways if _fits(way, separator, shape)), None):
            fitting[record.line] = record._replace(cells=names)
            if holds_names(names, wanted.names):
                return fitting[record.line]
    nearest = near[0].line if near else 0
    unfit = sorted({nearest, *plain[:2]} & splits.keys() - fitting.keys(), reverse=True)
    broken = next((line for line in unfit if _is_broken_header(splits[line], wanted)), None)
    if broken is None:
        if plain and plain[0] in fitting:
            upper = fitting.get(plain[1]) if plain[1:] else None
            return _upper_or_lower(upper, fitting[plain[0]], shape)
        # A line of prose has spaces too, but other separators just above the rows mean a header.
        separated = nearest in plain and separator != SPACES and _named(splits[nearest][0]) > 1
        if not separated:
            return fitting.get(nearest)
    if not wanted.names:
        return None
    raise DataError(
        f"the header has {plural(_named(splits[broken or nearest][0]), 'name')} but the rows have "
        f"{shape.width} fields, so the names cannot be trusted. Mend the header, or give --x "
        "and --y the numbers of their columns, from 1. If commas are also decimal marks, "
        "save the file with semicolons.",
        f"{unit} {broken or nearest}",
    )


def _upper_or_lower(upper: Record | None, lower: Record, shape: Shape) -> Record | None:
    """Which of two lines holds the names. The lower may be units, or a row with no numbers."""
    above, below = upper.cells if upper else [], lower.cells
    if any(map(is_censored, below)):
        return upper
    if len(set(filter(None, above))) < shape.numbers or any(map(says_role, below)):
        return lower
    no_names = len(set(below)) < len(below) or any(name and is_missing(name) for name in below)
    units = all(map(_UNIT.fullmatch, below))
    return upper if no_names or units or any(map(says_role, above)) else lower


def _ways_to_split(record: Record, separator: str) -> list[list[str]]:
    """The ways to cut a line into names, likeliest first."""
    text, cells = record.text.strip(), record.cells
    if record.comment:
        text = text.lstrip("#%!/").strip()
        first = cells[0].strip().lstrip("#%!/")
        cells = [first, *cells[1:]] if first or separator != SPACES else cells[1:]
    ways = [cells]
    if separator == SPACES:
        ways.append(re.split(r"\s{2,}|\t", text))
        ways.append(re.findall(r"\S+(?: [(\[][^)\]]*[)\]])?", text))
    loose = re.split(r"[\s,;]+", text)
    if record.comment or holds_names(loose, ["x", "y"]):
        ways.append(loose)
    if loose[0].endswith(":") and holds_names(loose[1:], ["x", "y"]):  # as in NIST's "Data: y x"
        ways.append(loose[1:])
    return [[" ".join(cell.replace("\0", " ").split()) for cell in way] for way in ways]


def _named(cells: list[str]) -> int:
    """The number of cells up to the last name."""
    return max((k for k, cell in enumerate(cells, 1) if cell), default=0)


def _fits(cells: list[str], separator: str, shape: Shape) -> bool:
    if separator == SPACES:
        return len(cells) == shape.width
    return shape.numbers <= _named(cells) <= shape.widest and len(cells) >= shape.filled


def _is_broken_header(ways: list[list[str]], wanted: Wanted) -> bool:
    """Whether a line that does not fit the rows names columns that position would get wrong."""
    if (wanted.x or wanted.ys) and any(holds_names(cells, wanted.names) for cells in ways):
        return True
    axes = [name for name in map(bare, ways[-1]) if name in ("x", "y")]
    return axes == ["y", "x"] or 0 < len(axes) == len(ways[-1])
