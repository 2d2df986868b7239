"""What the name of a column says about its role."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from polyev.base.errors import DataError, listing
from polyev.data.names import UNIT, words
from polyev.readers.table import Column, describe

X_WORDS = {"date", "time", "year", "years", "conc", "concentration", "dose"}
# What an instrument reads. Exports often put it before the amount that it measures.
Y_WORDS = {"cp", "absorbance", "abs", "od", "rfu", "rlu", "response"}
# The cycle of a qPCR, which Applied Biosystems writes with a Cyrillic letter.
CYCLE_WORDS = {"cq", "ct", "cт"}
DATE_WORDS = {"date", "datetime", "timestamp", "time", "day", "month", "year", "yyyymm", "yyyymmdd"}
# The last words of the names under which JSON holds milliseconds since 1970, as in created_at.
EPOCH_WORDS = {"date", "datetime", "timestamp", "time", "index", "at", "ts", "when", "ds"}
CLOCK_WORDS = {"time", "hour", "clock", "utc", "zeit", "uhrzeit", "heure", "hora"}
NOTE_WORDS = {"note", "notes", "comment", "comments", "remark", "remarks", "flag", "flags", "tags"}
# Before a column of times, these are the size of a job that was timed.
SIZE_WORDS = {"n", "size", "length", "items", "elements", "rows", "bytes", "threads", "cores"}
# Beside a year, these hold the rest of a date.
YEAR_PARTS = {"quarter", "month", "week", "day", "doy"}
INDEX_NAMES = {"index", "idx", "unnamed: 0", "#", "no", "no.", "nr", "id", "row", "obs", "i"}

_ERROR_WORDS = {
    *("sigma", "sigm", "σ", "sd", "stdev", "stdv", "stddev", "stderr", "sem", "±"),
    *("err", "errs", "error", "errors", "unc", "uncert", "uncertainty", "uncertainties"),
}
# These say "error" only beside the name of a column: "Std conc" is a standard, and Se is selenium.
_WEAK_ERROR_WORDS = {"std", "se", "sig", "e", "s", "u"}
_WHOLE_ERROR_NAMES = {"se", "SE", "std", "Std", "STD", "+/-", "+-"}
_FILLER_WORDS = {"standard", "std", "of", "in", "bar", "bars", "abs"}
# With one of these, a name is that of another quantity: an error rate or an error code.
_OTHER_QUANTITIES = {"rate", "code", "flag", "count", "status", "message"}
_SCALED_WORDS = {"rel", "relative", "frac", "fractional", "pct", "percent", "expanded", "95"}
# A multiple or a square, as in 2sigma, error (2σ), U (k=2), sigma^2 and squared_error.
_MULTIPLE = (
    r"(?i)(^|[(\[±])[23][ _*x]?(σ|s[idet]|[eu])|\bk ?= ?[23]|(σ|sigma)(\^?2|²)$|squared|_sq$"
)
_GLUED = (r"(?:d|δ|sig|sigma|err)([xy])", r"([xy])(?:sd|sig|unc)", r"(\w+)(?:err|error|sigma)")


@lru_cache(1024)
def bare(name: str) -> str:
    """A name in lower case and without its unit: ``X (mm)`` and ``x / mm`` are both ``x``."""
    return UNIT.sub("", name.strip(" \t'")).casefold()


def starts_with(name: str, choices: set[str]) -> bool:
    """Whether the first word of a name is one of these."""
    return not choices.isdisjoint(words(name)[:1])


def says_role(name: str) -> bool:
    """Whether a name says what its column is for, as a unit or a label would not."""
    if bare(name) in ("x", "y", "dy", "yerr") or starts_with(name, X_WORDS):
        return True
    return not _ERROR_WORDS.isdisjoint(words(name))


def says_reading(name: str) -> bool:
    """Whether a name is that of an instrument's reading, such as ``OD600`` or ``Mean Cq``."""
    return starts_with(name, Y_WORDS) or not CYCLE_WORDS.isdisjoint(words(name.replace("(t)", "t")))


def are_x_and_y(one: str, other: str) -> bool:
    """Whether two names differ only by an x for a y at either end, as x_obs and y_obs do."""
    one, other = bare(one), bare(other)
    return one != other and other in (re.sub("^x", "y", one), re.sub("x$", "y", one))


def error_owner(index: int, columns: Sequence[Column]) -> int | str | None:
    """If a column's name says "error", the column that it names, or else its axis: x or y."""
    name = columns[index].name
    if name in _WHOLE_ERROR_NAMES:
        return "y"
    parts = _split_error_name(name)
    strong = not _ERROR_WORDS.isdisjoint(parts)
    weak = len(columns) > 2 and not _WEAK_ERROR_WORDS.isdisjoint(parts)
    # A single letter must come first and be small: time_s has a unit, and E_y is a field.
    if weak and _WEAK_ERROR_WORDS.isdisjoint(word for word in parts if len(word) > 1):
        weak = name[0] in _WEAK_ERROR_WORDS
    if not (strong or weak) or not _OTHER_QUANTITIES.isdisjoint(parts):
        return None
    markers = _ERROR_WORDS | _FILLER_WORDS if strong else _WEAK_ERROR_WORDS
    subject = [word for word in parts if word not in markers]
    owner = _named_column(subject, index, columns, exactly=not strong)
    if owner is not None or not strong:
        return owner
    return "x" if subject == ["x"] else "y"


def is_scaled(error: str, owner: str) -> bool:
    """Whether error bars seem to be relative or a multiple, as their column is not."""
    if "%" in error:
        return "%" not in owner
    numbered = words(error)[1:] == ("2",) and "^" not in error and "2" in words(owner)  # of y2
    multiple = re.search(_MULTIPLE, error) and not (numbered or re.search(_MULTIPLE, owner))
    return bool(multiple or _SCALED_WORDS & set(words(error)) - set(words(owner)))


@lru_cache(1024)
def _split_error_name(name: str) -> tuple[str, ...]:
    """The words of a name, with ``yerr``, ``dy``, ``sigma(x)`` and ``area (SD)`` taken apart."""
    parts = words(name)
    if len(parts) == 1 and parts[0] not in _ERROR_WORDS:
        for pattern in _GLUED:
            if match := re.fullmatch(pattern, parts[0]):
                return ("error", match[1])
        if match := re.fullmatch(r"[es]([xy])", name):  # Ex and Sx are components of a vector
            return ("e", match[1])
    if bracket := re.search(r"([ ]?)[(\[](.*)[)\]]$", name):
        inside = words(bracket[2])
        if len(inside) == 1 and inside[0] in _ERROR_WORDS:
            return parts + inside
        if len(parts) == 1 and parts[0] in _ERROR_WORDS | {"u"} and not bracket[1]:
            return parts + inside
    return parts


def _named_column(
    subject: list[str], index: int, columns: Sequence[Column], exactly: bool
) -> int | None:
    """The column that these words name: in full, or as ``flux`` names ``flux_mean``."""
    near = (columns[index].scope, "")
    others = {
        k: words(column.name)
        for k, column in enumerate(columns)
        if k != index and column.scope in near and _ERROR_WORDS.isdisjoint(words(column.name))
    }
    found = [k for k, parts in others.items() if "".join(parts) == "".join(subject)]
    if not found and not exactly:
        found = [k for k, parts in others.items() if set(subject) <= set(parts)]
    return found[0] if subject and len(found) == 1 else None


def find(columns: Sequence[Column], name: str, near: int | None = None) -> int | None:
    """The column of this name, by the closest kind of match. Two that tie are refused.

    If the column `near` is in a struct, those of other structs are passed over.
    """
    scope = "" if near is None else columns[near].scope
    among = [(k, c) for k, c in enumerate(columns) if not scope or c.scope in (scope, "")]
    folded = name.strip().casefold()
    tests: list[Callable[[Column], bool]] = [
        lambda column: column.path == name,
        lambda column: column.path.casefold() == folded,
        lambda column: column.name.casefold() == folded,
        lambda column: bare(column.name) == folded,
        # A header that starts with %RH has lost that sign, which also marks a comment.
        lambda column: column.name.casefold() == folded.lstrip("#% "),
    ]
    for test in tests:
        found = [k for k, column in among if test(column)]
        if len(found) > 1:
            both = listing([f"{columns[i].path} (number {i + 1})" for i in found])
            raise DataError(
                f"{name} could be {both}. Rename one, or give its full name or its number to an "
                "option such as --x or --y."
            )
        if found:
            return found[0]
    return None


def find_option(columns: Sequence[Column], name: str, option: str) -> int:
    """The column that an option gives by name or by number from 1."""
    found = find(columns, name)
    if found is None and name.isdecimal() and 1 <= int(name[:9]) <= len(columns):
        found = int(name) - 1
    if found is None:
        raise DataError(
            f"{option} {name} matches none of {describe(columns)}. "
            "Give one of those names, or a number from 1."
        )
    return found
