"""Picks x, y and the error bars from named columns, for every format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from polyev.base.errors import DataError, listing
from polyev.data.dataset import Source

ERROR_NAMES = ("sigma", "sigma_y", "yerr", "y_err", "dy")


@dataclass(frozen=True)
class Wanted:
    """The user's choice of columns: names, or numbers from 1. `errors` is off under --sigma."""

    x: str | None = None
    y: str | None = None
    y_error: str | None = None
    errors: bool = True

    @property
    def names(self) -> list[str]:
        """The names that a header would have to hold."""
        return [name for name in (self.x or "x", self.y or "y") if not name.isdecimal()]


@dataclass(frozen=True)
class Column:
    """A column or a variable.

    Attributes
    ----------
    scope
        The path of the struct that holds it, ending in a dot, or empty.
    candidate
        Whether it holds numbers that could be x or y without being named so.
    remark
        What keeps it from being read, for the message that lists the columns.
    """

    name: str
    candidate: bool
    scope: str = ""
    remark: str = ""

    @property
    def path(self) -> str:
        return self.scope + self.name


@dataclass(frozen=True)
class Choice:
    """Indices of the columns to read. `by_position` says that nothing named x or y."""

    x: int
    y: int
    sigma: int | None
    by_position: bool

    @property
    def used(self) -> list[int]:
        return [k for k in (self.x, self.y, self.sigma) if k is not None]

    def named(self, source: Source, columns: Sequence[Column]) -> Source:
        """The source, with the user's names for these columns."""
        sigma = source.sigma if self.sigma is None else columns[self.sigma].name
        return replace(source, x=columns[self.x].name, y=columns[self.y].name, sigma=sigma)


def bare(name: str) -> str:
    """A name in lower case and without its unit: ``X (mm)`` and ``x / mm`` are both ``x``."""
    return re.sub(r"\s*[(\[].*[)\]]$|\s+/.*", "", name.strip(" \t'")).casefold()


def find(columns: Sequence[Column], name: str, scopes: Sequence[str] | None = None) -> int | None:
    """The column of this name, by the closest kind of match. Two that tie are refused."""
    folded = name.strip().casefold()
    tests: list[Callable[[Column], bool]] = [
        lambda column: column.path == name,
        lambda column: column.path.casefold() == folded,
        lambda column: column.name.casefold() == folded,
        lambda column: bare(column.name) == folded,
    ]
    for test in tests:
        found = [i for i, c in enumerate(columns) if test(c) and (not scopes or c.scope in scopes)]
        if len(found) > 1:
            both = listing([f"{columns[i].path} (number {i + 1})" for i in found])
            raise DataError(f"{name} could be {both}. Choose with --x, --y or --y-error.")
        if found:
            return found[0]
    return None


def choose(columns: Sequence[Column], wanted: Wanted) -> Choice:
    """The columns asked for, else those named x and y, else the only two with numbers."""
    x, y = _asked(columns, wanted.x, "--x"), _asked(columns, wanted.y, "--y")
    sigma = _asked(columns, wanted.y_error, "--y-error")
    x, y = _by_name(columns, x, y, sigma)
    by_position = x is None and y is None
    if x is None or y is None:
        x, y = _by_position(columns, x, y, sigma)
    if len({x, y, sigma}) < 3:
        raise DataError("--x, --y and --y-error must be different columns. Change one.")
    if not wanted.errors:
        return Choice(x, y, None, by_position)
    return Choice(x, y, _error_column(columns, x, y) if sigma is None else sigma, by_position)


def _by_name(
    columns: Sequence[Column], x: int | None, y: int | None, sigma: int | None
) -> tuple[int | None, int | None]:
    x_given = x is not None
    if x is None and (x := find(columns, "x", _near(columns, y))) in (y, sigma):
        x = None
    if y is None and (y := find(columns, "y", _near(columns, x))) in (x, sigma):
        y = None
    # In a table of t and x, x is what was measured.
    timed = x is not None and any(bare(c.name) in ("t", "time") for c in columns[:x])
    if y is None and timed and not x_given:
        x = None
    return x, y


def _by_position(
    columns: Sequence[Column], x: int | None, y: int | None, sigma: int | None
) -> tuple[int, int]:
    free = [i for i, c in enumerate(columns) if c.candidate and i not in (x, y, sigma)]
    if len(free) != [x, y].count(None) or any(_is_error(columns[i]) for i in free):
        raise DataError(
            f"cannot tell which are x and y among {describe(columns)}. "
            "Choose with --x and --y, by name or by number from 1. "
            "Each must be a column or a vector, so transpose data that run along rows."
        )
    return free.pop(0) if x is None else x, free.pop(0) if y is None else y


def describe(columns: Sequence[Column]) -> str:
    """The columns, listed for a message."""
    names = [column.path + (f" ({column.remark})" if column.remark else "") for column in columns]
    return listing(names, most=30) or "no columns"


def _near(columns: Sequence[Column], other: int | None) -> list[str] | None:
    return None if other is None or not columns[other].scope else [columns[other].scope, ""]


def _is_error(column: Column) -> bool:
    return bare(column.name) in ERROR_NAMES


def _error_column(columns: Sequence[Column], x: int, y: int) -> int | None:
    for scope in (columns[y].scope, ""):
        found = [
            i
            for i, c in enumerate(columns)
            if _is_error(c) and c.scope == scope and i not in (x, y)
        ]
        if len(found) > 1:
            names = listing([columns[i].path for i in found])
            raise DataError(f"{names} could each be the error bars. Choose with --y-error.")
        if found:
            return found[0]
    return None


def _asked(columns: Sequence[Column], name: str | None, option: str) -> int | None:
    if name is None:
        return None
    found = find(columns, name)
    if found is None and name.isdecimal() and 1 <= int(name[:9]) <= len(columns):
        found = int(name) - 1
    if found is None:
        raise DataError(
            f"{option} {name} matches none of {describe(columns)}. "
            "Give one of those names, or a number from 1."
        )
    return found
