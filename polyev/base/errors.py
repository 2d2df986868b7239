"""The ways polyev objects: a refusal, which stops the work, and a notice, which qualifies it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


class PolyevError(ValueError):
    """A refusal whose message gives the cause and the remedy.

    Examples
    --------
    >>> issubclass(polyev.DataError, polyev.PolyevError)
    True
    """


class OptionError(PolyevError):
    """The options are out of range or contradict each other.

    Examples
    --------
    >>> polyev.fit(polyev.load("data/INPUT.mat"), max_degree=99)
    Traceback (most recent call last):
    polyev.base.errors.OptionError: --max-degree must be a whole number from 0 to 30, not 99.
    """


class DataError(PolyevError):
    """The data cannot be read for certain, or cannot answer the question.

    Attributes
    ----------
    place
        Where in the file, such as ``line 14``, or None for the file as a whole.
    path
        The file at fault, filled in by whoever knows it.

    Examples
    --------
    >>> polyev.dataset([1, 2, 3], [1, 2])
    Traceback (most recent call last):
    polyev.base.errors.DataError: x has 3 values but y has 2. Give one of each for every point.
    """

    def __init__(self, cause: str, place: str | None = None, path: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place
        self.path = path

    def __str__(self) -> str:
        where = ", ".join(part for part in (self.path, self.place) if part)
        return f"{where}: {self.cause}" if where else self.cause


@dataclass(frozen=True)
class Notice:
    """A reason to doubt a result.

    Attributes
    ----------
    code
        A stable name, such as ``best_at_max_degree``.
    facts
        The numbers behind it, by name.
    message
        The sentence for people. If it is empty, `polyev.views.inputs` writes it from the facts.
    """

    code: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    message: str = ""


def listing(items: Sequence[object], most: int = 8) -> str:
    """Join items as a sentence does: ``a, b and c``, or ``a, b and 5 more``."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def plural(count: int, noun: str) -> str:
    """``1 row`` or ``2,000 rows``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def numbered(noun: str, numbers: Sequence[int], most: int = 8) -> str:
    """``line 3`` or ``lines 3 and 9``."""
    return f"{noun}{'' if len(numbers) == 1 else 's'} {listing(numbers, most)}"
