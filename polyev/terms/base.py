"""A term is one choice of one kind of noise or shape. A setting is a set of terms."""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from enum import IntEnum
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, ClassVar, Self

import msgspec
import numpy as np

from polyev.base.arrays import Floats
from polyev.base.records import Record
from polyev.terms.spacing import Spacing

if TYPE_CHECKING:
    from polyev.terms.residuals import Residuals


class Stage(IntEnum):
    """Terms are applied in this sequence."""

    SPREAD = 0
    CORRELATION = 1
    ROWS = 2
    AXIS = 3
    TREND = 4
    CYCLE = 5
    LEVEL = 6


Slot = tuple[Stage, float]
_SLOT = attrgetter("slot")


class Term(Record, frozen=True):
    """One choice of one kind. Subclass `Noise` or `Shape` to add a kind.

    Attributes
    ----------
    log_weights : (MAX_DEGREE + 1,)
        The log of its prior weight beside a polynomial of each degree.
    """

    log_weights: Floats

    name: ClassVar[str]
    stage: ClassVar[Stage]
    # What the data must have for the kind to be assumed. Empty if it may turn out to be absent.
    needs: ClassVar[str] = ""
    # Whether a term that was found in one setting's residuals is worth trying in every other.
    serves_all: ClassVar[bool] = False

    @classmethod
    def grid(cls, spacing: Spacing) -> Sequence[Self]:
        """The terms that are few enough to be tried in turn."""
        return []

    @classmethod
    def found(cls, residuals: Residuals, assumed: bool) -> Sequence[Self]:
        """Of terms too many to be tried in turn, those that the residuals of a fit point to."""
        return []

    @classmethod
    def log_weights_of_found(cls, spacing: Spacing) -> Floats | None:
        """The whole prior weight of the terms that `found` chooses among."""
        return None

    @property
    def rivals_polynomial(self) -> bool:
        """Whether a polynomial of some degree could stand in for it."""
        return self.stage in (Stage.AXIS, Stage.TREND)

    @cached_property
    def slot(self) -> Slot:
        """A setting has at most one term in each slot."""
        return self.stage, 0.0

    @cached_property
    def key(self) -> tuple[Hashable, ...]:
        """Equal only for equal terms, and such that terms can be sorted by it."""
        values = msgspec.structs.astuple(self)[1:]
        plain = (value.tobytes() if isinstance(value, np.ndarray) else value for value in values)
        return self.slot, type(self).__name__, *plain


class Setting(tuple[Term, ...]):
    """Some terms, in the sequence of their slots. With none, it is a polynomial in plain noise."""

    __slots__ = ()

    def including(self, term: Term) -> Setting:
        """The setting with this term, in place of any other in its slot."""
        place = bisect_left(self, term.slot, key=_SLOT)
        taken = place < len(self) and self[place].slot == term.slot
        return Setting((*self[:place], term, *self[place + taken :]))

    def without(self, slot: Slot) -> Setting:
        """The setting with nothing in this slot."""
        return Setting([term for term in self if term.slot != slot])

    def only(self, *stages: Stage) -> Setting:
        """The terms of these stages."""
        return Setting([term for term in self if term.stage in stages])

    def of[T](self, kind: type[T]) -> list[T]:
        """The terms of one class."""
        return [term for term in self if isinstance(term, kind)]

    @property
    def noise(self) -> Setting:
        return Setting([term for term in self if term.stage < Stage.AXIS])

    @property
    def shape(self) -> Setting:
        return Setting([term for term in self if term.stage >= Stage.AXIS])

    @property
    def kinds(self) -> tuple[str, ...]:
        """The names of its kinds, sorted."""
        return tuple(sorted({term.name for term in self}))

    @property
    def key(self) -> list[tuple[Hashable, ...]]:
        return [term.key for term in self]
