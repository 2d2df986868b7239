"""Gives the columns of any table their roles: by option, then by name, then by position."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from polyev.base.errors import DataError, listing
from polyev.base.records import Record
from polyev.data.names import words
from polyev.readers.columns import names
from polyev.readers.columns.names import bare, find, find_option, starts_with
from polyev.readers.table import NONE, Column, Kind, Table, Wanted, describe

TIMES = (Kind.DATE, Kind.CLOCK)
MOST_SUGGESTIONS = 4


class Roles(Record, frozen=True):
    """The indices of the columns to read.

    Attributes
    ----------
    ys
        Each y, with its error bars if it has any.
    clock
        The times of day that go with x's dates.
    where
        The column of each ``--where``.
    by_position
        Whether nothing but their sequence told x from y.
    """

    x: int
    ys: dict[int, int | None]
    x_error: int | None
    clock: int | None
    by: list[int]
    where: list[int]
    by_position: bool

    @property
    def used(self) -> set[int]:
        columns = (self.x, self.x_error, self.clock, *self.ys, *self.ys.values())
        return {k for k in (*columns, *self.by, *self.where) if k is not None}


def assign_roles(columns: Sequence[Column], wanted: Wanted, ordered: bool = True) -> Roles:
    """The role of each column. If x and y are in doubt, the refusal offers the choices.

    `ordered` says that the columns stand in a sequence that their owner chose.
    """
    errors = _error_columns(columns)
    by = list(dict.fromkeys(find_option(columns, name, "--by") for name in wanted.by))
    where = [find_option(columns, name, "--where") for name in wanted.where]
    y_error, x_error = (
        None if name is None or name.casefold() == NONE else find_option(columns, name, option)
        for name, option in ((wanted.y_error, "--y-error"), (wanted.x_error, "--x-error"))
    )
    x, ys = _named_axes(columns, wanted)
    by_position = False
    if x is None or not ys:
        free = _free_columns(columns, x, ys, never=by, last_resort=[y_error, x_error, *where])
        likely = _likely_x(columns, free, ys) if x is None else [x]
        by_position = len(likely) != 1 and not ys
        x = _choose_x(columns, free, likely, ys, ordered) if x is None else x
        if x is None or not (ys := ys or _choose_y(columns, free, x)):
            raise _refusal(columns, free, likely, ys, ordered)
    if x in ys or len(set(ys)) < len(ys):
        raise DataError("--x and each --y must be different columns. Change one.")

    errors = {k: owner for k, owner in errors.items() if k not in (x, *ys, *by, y_error, x_error)}
    if wanted.x_error is None:
        x_error = _error_bars(columns, errors, x, "x", several=False)
    bars: dict[int, int | None] = dict.fromkeys(ys, y_error)
    if wanted.y_error is None:
        bars = {y: _error_bars(columns, errors, y, "y", several=len(ys) > 1) for y in ys}
    clock = clock_beside(columns, x)
    return Roles(x, bars, x_error, None if clock in ys else clock, by, where, by_position)


def clock_beside(columns: Sequence[Column], index: int) -> int | None:
    """The column of times of day that follows a column of dates, if there is one."""
    if columns[index].kind is not Kind.DATE or index + 1 == len(columns):
        return None
    after = columns[index + 1]
    timed = any(":" in cell for cell in columns[index].sample)
    named = not after.named or starts_with(after.name, names.CLOCK_WORDS)
    # Numbers such as 10.15 are times of day if the days repeat and something else was measured.
    dotted = all(re.fullmatch(r"[012]?\d\.[0-5]\d(\.\d\d)?", c.strip()) for c in after.sample)
    days = columns[index].sample
    dotted = dotted and after.named and 2 * len(set(days)) <= len(days) and len(columns) > 2
    return index + 1 if (after.kind is Kind.CLOCK or dotted) and named and not timed else None


def candidates(columns: Sequence[Column]) -> list[int]:
    """The columns of numbers or dates, less error bars and times of day that go with dates."""
    clocks = {clock_beside(columns, k) for k in range(len(columns))}
    errors = _error_columns(columns)
    return [k for k in _measured(columns) if k not in clocks and k not in errors]


def is_index(columns: Sequence[Column], index: int) -> bool:
    """Whether a column only counts the rows: it runs up by one, and is unnamed or named so."""
    column = columns[index]
    unnamed = index == 0 and not column.named and any(other.named for other in columns)
    return (unnamed or bare(column.name) in names.INDEX_NAMES) and _counts_up(column)


def unused_columns(columns: Sequence[Column], roles: Roles) -> list[int]:
    """The columns that hold data and play no part."""
    used = roles.used
    return [
        k
        for k, column in enumerate(columns)
        if k not in used
        and column.n_rows != 0
        and (column.named or not (column.kind is Kind.EMPTY or is_index(columns, k)))
        and any(map(str.isalnum, column.name))
    ]


def grouping_column(table: Table, unused: Sequence[int]) -> str | None:
    """The first unused column whose few labels or whole numbers each stand on several rows."""
    for k in unused:
        column = table.columns[k]
        whole = column.kind is Kind.NUMBER and all(c.strip().isdecimal() for c in column.sample)
        if not (whole or column.kind is Kind.TEXT) or starts_with(column.name, names.NOTE_WORDS):
            continue
        counts = Counter(cell.strip() for cell in (*column.sample, *table.tail.get(k, ())))
        few = 3 * len(counts) <= len(column.sample)
        if few and "" not in counts and sum(count >= 3 for count in counts.values()) > 1:
            return column.path
    return None


def _as_argument(columns: Sequence[Column], index: int) -> str:
    """A column as it would be typed after an option: its name, or else its number."""
    import shlex

    column = columns[index]
    unique = sum(other.path == column.path for other in columns) == 1
    return shlex.quote(column.path) if column.named and unique else str(index + 1)


def _named_axes(columns: Sequence[Column], wanted: Wanted) -> tuple[int | None, list[int]]:
    """The x and the ys that options choose, or else that are called x and y."""
    x = None if wanted.x is None else find_option(columns, wanted.x, "--x")
    ys = [find_option(columns, name, "--y") for name in wanted.ys]
    if x is None and (called_x := find(columns, "x", ys[0] if ys else None)) not in ys:
        x = called_x
    if not ys and (called_y := find(columns, "y", x)) is not None and called_y != x:
        ys = [called_y]
    if x is not None and not ys and wanted.x is None:
        # In a table of time and x, x is what was measured.
        times = [k for k in range(x) if bare(columns[k].name) in ("t", "time")]
        others = [k for k in candidates(columns) if k != x]
        if not times and all(columns[k].kind in TIMES for k in others):
            times = others
        x = times[0] if times else x
    return x, ys


def _free_columns(
    columns: Sequence[Column],
    x: int | None,
    ys: list[int],
    never: list[int],
    last_resort: list[int | None],
) -> list[int]:
    """The columns that could be whichever of x and y is lacking.

    Some are left out if enough others remain: those that have another role, then an index, and
    then a column that gives only the day on which everything was measured.
    """
    free = [k for k in candidates(columns) if k not in (x, *ys, *never)]
    free = [k for k in free if x is None or columns[k].kind is Kind.NUMBER]
    days = [k for k in free if columns[k].kind is Kind.DATE and not clock_beside(columns, k)]
    one_day = [k for k in days if len(set(columns[k].sample)) == 1]
    for spare in (last_resort, [k for k in free if is_index(columns, k)], one_day):
        if len(rest := [k for k in free if k not in spare]) >= (x is None) + (not ys):
            free = rest
    return free


def _likely_x(columns: Sequence[Column], free: list[int], ys: list[int]) -> list[int]:
    """The columns of dates, or else those whose names say that they are x, or else an index."""
    if dates := [k for k in free if columns[k].kind in TIMES]:
        return dates
    if len(free) == 2 and not ys:
        first, second = (columns[k].name for k in free)
        if names.are_x_and_y(first, second) or names.are_x_and_y(second, first):
            return free[:1] if names.are_x_and_y(first, second) else free[1:]
        if not names.SIZE_WORDS.isdisjoint(words(first)) and starts_with(second, {"time"}):
            return free
    named = [k for k in free if starts_with(columns[k].name, names.X_WORDS)]
    return named or [k for k in free if is_index(columns, k)]


def _choose_x(
    columns: Sequence[Column], free: list[int], likely: list[int], ys: list[int], ordered: bool
) -> int | None:
    """The one column that is likely to be x, or else the only one left, or the first of two."""
    if len(likely) == 1:
        parts = [k for k in free if bare(columns[k].name) in names.YEAR_PARTS]
        if parts and bare(columns[likely[0]].name) == "year" and (ys or len(free) > 2):
            year, part = _as_argument(columns, likely[0]), _as_argument(columns, parts[0])
            raise DataError(
                f"{year} and {part} each hold part of the date. Join them in one column, as in "
                f"2024-03-15, or give --x {year} to fit against the year alone."
            )
        return likely[0]
    if ys:
        return free[0] if len(free) == 1 else None
    if len(free) != 2 or not ordered or columns[free[0]].kind in TIMES:
        return None
    first, second = (names.says_reading(columns[k].name) for k in free)
    return free[0] if second or not first else None


def _choose_y(columns: Sequence[Column], free: list[int], x: int) -> list[int]:
    """The one other column of numbers, if there is just one."""
    rest = [k for k in free if k != x and columns[k].kind is Kind.NUMBER]
    # Once a name has settled x, an index with gaps is that of a table that lost some rows.
    rest = [k for k in rest if columns[k].name != "index"] or rest
    if len(rest) != 1 or is_index(columns, rest[0]):
        return []
    for column in columns[x + 1 : rest[0]]:
        spare = names.says_role(column.name) or starts_with(column.name, names.NOTE_WORDS)
        if column.named and column.kind is Kind.EMPTY and not spare:
            raise DataError(
                f"{column.path} is empty, and it may be the column that was meant as y. "
                f"Fill it in, or give --y {_as_argument(columns, rest[0])} to fit that instead."
            )
    return rest


def _refusal(
    columns: Sequence[Column], free: list[int], likely: list[int], ys: list[int], ordered: bool
) -> DataError:
    """The refusal that offers the choices, with the columns that are `likely` to be x as x."""
    cause = f"cannot tell which are x and y among {describe(columns)}"
    if not ordered and len(free) == 2 and len(likely) != 1 and not ys:
        cause += ", since they are alphabetical and may have been sorted on saving"
    pool = free if len(free) > 1 else _measured(columns)
    numbers = [k for k in pool if columns[k].kind is Kind.NUMBER]
    others = [[k] for k in numbers if bare(columns[k].name) not in names.INDEX_NAMES]
    # Beside dates, a column such as conc may be what the user has in mind.
    named = [k for k in numbers if starts_with(columns[k].name, names.X_WORDS)]
    dated = likely and columns[likely[0]].kind in TIMES and likely[0] in free
    xs = (likely + named if dated else likely or pool)[: MOST_SUGGESTIONS + 1]
    choices = [(x, *y) for x in xs for y in ([ys] if ys else others) if x not in y]
    if not choices:
        return DataError(
            f"{cause}. Two columns of numbers are needed, or one of dates and one of numbers. "
            "Transpose data that run along rows, or choose with --x and --y."
        )
    if len(choices) > MOST_SUGGESTIONS:
        return DataError(f"{cause}. Choose with --x and --y, by name or by number from 1.")
    commands = ("--x " + " --y ".join(_as_argument(columns, k) for k in each) for each in choices)
    return DataError(f"{cause}. Say which you mean: {', or '.join(commands)}")


def _measured(columns: Sequence[Column]) -> list[int]:
    return [k for k, c in enumerate(columns) if c.n_rows != 0 and c.kind in (Kind.NUMBER, *TIMES)]


def _counts_up(column: Column) -> bool:
    cells = column.filled
    return bool(cells) and any(cells == list(map(str, range(k, k + len(cells)))) for k in (0, 1))


def _error_columns(columns: Sequence[Column]) -> dict[int, int | str]:
    """The owner of each column whose name says "error", unless it holds words or nothing."""
    found = {}
    for k, column in enumerate(columns):
        nothing = column.kind is Kind.EMPTY and column.n_rows == 0
        if column.kind in (Kind.TEXT, *TIMES) or nothing:
            continue
        # A laboratory's "Std" numbers its standards.
        if bare(column.name) == "std" and (k == 0 or _counts_up(column)):
            continue
        # A web service's "error": 0 says that all went well.
        if bare(column.name) in ("error", "errors") and list(column.sample) == ["0"]:
            continue
        if (owner := names.error_owner(k, columns)) is not None:
            found[k] = owner
    return found


def _error_bars(
    columns: Sequence[Column], errors: Mapping[int, int | str], of: int, axis: str, several: bool
) -> int | None:
    """The error bars that name a column, or else the nearest that belong to its axis."""
    option = f"--{axis}-error"
    found = [k for k, owner in errors.items() if owner == of]
    for scope in (columns[of].scope, ""):
        found = found or [k for k in errors if errors[k] == axis and columns[k].scope == scope]
    if not found:
        return None
    shown = listing([columns[k].path for k in found])
    if len(found) > 1:
        raise DataError(
            f"{shown} could each be the error bars of {columns[of].path}. "
            f"Choose with {option}, or give {option} none."
        )
    either = f"{option} {_as_argument(columns, found[0])}"
    if several and errors[found[0]] == axis:
        raise DataError(
            f"cannot tell which y has {shown} as its error bars. Name it after its column, as in "
            f"{columns[of].name}_sd, or give {either} for all of them, or {option} none."
        )
    if names.is_scaled(columns[found[0]].name, columns[of].name):
        raise DataError(
            f"{shown} does not seem to be a standard deviation in the units of "
            f"{columns[of].path}. Convert it to one, or give {option} none, or {either} if it is."
        )
    return found[0]
