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
_UNIT = r"[(\[].*[)\]]|[^\s]{0,4}|\S*[/°%^]\S*"


def holds_names(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Whether the cells hold all of these names, in any letter case, with or without units."""
    held = {form for cell in cells for form in (bare(cell), cell.strip().casefold())}
    return bool(names) and all(name.strip().casefold() in held for name in names)


class Shape(NamedTuple):
    """How many cells the rows have: usually, at most, and up to their last number and last text."""

    width: int
    widest: int
    numbers: int
    filled: int

    def fits(self, names: list[str], separator: str) -> bool:
        """Whether these could be the names of such rows."""
        if separator == SPACES:
            return len(names) == self.width
        return self.numbers <= _count(names) <= self.widest and len(names) >= self.filled


def find_header(
    above: list[Record], separator: str, unit: str, shape: Shape, wanted: Wanted
) -> tuple[int, list[str]]:
    """The header's line and names, if there is one. One that does not fit the rows is refused."""
    plain = [record.line for record in reversed(above) if not record.comment][:REACH]
    near = [r for k, r in enumerate(reversed(above)) if k < REACH or r.line in plain]
    ways = {record.line: _ways_to_split(record, separator) for record in near}
    fitting = {n: next((w for w in ways[n] if shape.fits(w, separator)), []) for n in ways}
    for line, names in fitting.items():
        if holds_names(names, wanted.names):
            return line, names
    nearest = next(iter(ways), 0)
    unfit = (n for n in ways if n in (nearest, *plain[:2]) and not fitting[n])
    broken = next((line for line in unfit if _is_broken_header(ways[line], wanted)), None)
    if broken is None and plain and fitting[plain[0]]:
        upper = plain[1] if plain[1:] else 0
        line = (
            upper if _is_no_header(fitting[plain[0]], fitting.get(upper, []), shape) else plain[0]
        )
        return line, fitting.get(line, [])
    # A line of prose has spaces too, but other separators just above the rows mean a header.
    if broken is None and nearest in plain and separator != SPACES and _count(ways[nearest][0]) > 1:
        broken = nearest
    if broken is None or not wanted.names:
        return nearest, [] if broken else fitting.get(nearest, [])
    raise DataError(
        f"the header has {plural(_count(ways[broken][0]), 'name')} but the rows have "
        f"{shape.width} fields, so the names cannot be trusted. Mend the header, or give --x "
        "and --y the numbers of their columns, from 1. If commas are also decimal marks, "
        "save the file with semicolons.",
        f"{unit} {broken}",
    )


def _is_no_header(cells: list[str], upper: list[str], shape: Shape) -> bool:
    """Whether the line just above the numbers is units, or a row with no numbers."""
    if any(map(is_censored, cells)):
        return True
    if len(set(filter(None, upper))) < shape.numbers or any(map(says_role, cells)):
        return False
    no_names = len(set(cells)) < len(cells) or any(name and is_missing(name) for name in cells)
    return no_names or all(re.fullmatch(_UNIT, c) for c in cells) or any(map(says_role, upper))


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


def _count(cells: list[str]) -> int:
    """The number of cells up to the last name."""
    return max((k for k, cell in enumerate(cells, 1) if cell), default=0)


def _is_broken_header(ways: list[list[str]], wanted: Wanted) -> bool:
    """Whether a line that does not fit the rows names columns that position would get wrong."""
    if (wanted.x or wanted.ys) and any(holds_names(cells, wanted.names) for cells in ways):
        return True
    axes = [name for name in map(bare, ways[-1]) if name in ("x", "y")]
    return axes == ["y", "x"] or 0 < len(axes) == len(ways[-1])
