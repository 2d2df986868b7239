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


class Header(NamedTuple):
    """The names of the columns, and their line. There are none if the table has no header."""

    line: int
    names: list[str]


NO_HEADER = Header(0, [])


def holds_names(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the cells hold all of these names, in any letter case, with or without units."""
    held = {form for cell in cells for form in (bare(cell), cell.strip().casefold())}
    return bool(names) and all(name.strip().casefold() in held for name in names)


def find_header(
    above: Sequence[Record], separator: str, unit: str, shape: Shape, wanted: Wanted
) -> Header:
    """The header among the records above the rows. One that does not match them is refused."""
    plain = [record.line for record in reversed(above) if not record.comment][:REACH]
    splits = _nearest_lines(above, plain, separator)
    fitting = {}
    for line, ways in splits.items():
        if names := next((way for way in ways if _fits(way, separator, shape)), None):
            fitting[line] = Header(line, names)
            if holds_names(names, wanted.names):
                return fitting[line]
    nearest = list(splits)[:1]
    for line in sorted({*nearest, *plain[:2]} - fitting.keys(), reverse=True):
        if _is_broken_header(splits[line], wanted):
            return _mismatch(f"{unit} {line}", splits[line][0], shape, wanted)
    if plain and plain[0] in fitting:
        upper = fitting.get(plain[1], NO_HEADER) if plain[1:] else NO_HEADER
        return _upper_or_lower(upper, fitting[plain[0]], shape)
    if nearest and nearest[0] in fitting:
        return fitting[nearest[0]]
    # A line of prose has spaces too, but other separators just above the rows mean a header.
    if plain and plain[:1] == nearest and separator != SPACES and _named(splits[plain[0]][0]) > 1:
        return _mismatch(f"{unit} {plain[0]}", splits[plain[0]][0], shape, wanted)
    return NO_HEADER


def _nearest_lines(
    above: Sequence[Record], plain: list[int], separator: str
) -> dict[int, list[list[str]]]:
    """The ways to split each line that could be the header, by line number and nearest first."""
    near = [r for k, r in enumerate(reversed(above)) if k < REACH or r.line in plain]
    return {record.line: _ways_to_split(record, separator) for record in near}


def _upper_or_lower(upper: Header, lower: Header, shape: Shape) -> Header:
    """Which of two lines holds the names. The lower may be units, or a row with no numbers."""
    if any(map(is_censored, lower.names)):
        return upper
    distinct = len(set(filter(None, upper.names))) >= shape.numbers
    if not distinct or any(map(says_role, lower.names)):
        return lower
    repeats = len(set(lower.names)) < len(lower.names)
    placeholders = any(name and is_missing(name) for name in lower.names)
    units = all(map(_UNIT.fullmatch, lower.names))
    return upper if repeats or placeholders or units or any(map(says_role, upper.names)) else lower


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


def _mismatch(place: str, cells: list[str], shape: Shape, wanted: Wanted) -> Header:
    if wanted.names:
        raise DataError(
            f"the header has {plural(_named(cells), 'name')} but the rows have "
            f"{shape.width} fields, so the names cannot be trusted. Mend the header, or give --x "
            "and --y the numbers of their columns, from 1. If commas are also decimal marks, "
            "save the file with semicolons.",
            place,
        )
    return NO_HEADER
