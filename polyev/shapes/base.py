"""What a shape is: some columns of the design, and a normal prior on their coefficients."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.records import Record
from polyev.data.dataset import Source
from polyev.data.transform import Scale
from polyev.noise.base import Noise
from polyev.terms.base import Setting, Stage, Term
from polyev.terms.findings import rounded

Envelope = Callable[[Floats], Floats | None]


class Axis(Record, frozen=True, eq=True):
    """What the trend is a function of: x itself. The data run from x = `low` to `high`."""

    low: float
    high: float

    def along(self, x: Floats) -> Floats:
        """Each x, as the polynomial takes it."""
        return x

    def rate(self, x: Floats) -> Floats | float:
        """The derivative of `along`."""
        return 1.0

    def back(self, along: Floats) -> Floats:
        """The inverse of `along`."""
        return along

    @property
    def code(self) -> str:
        """`along` within the data, as `Shape.code` writes it."""
        return "x"

    @property
    def reaches_zero(self) -> bool:
        """Whether a curve along it has a value at x = 0."""
        return True

    @cached_property
    def ends(self) -> tuple[float, float]:
        """Where the data begin and end along it."""
        first, last = self.along(np.array([self.low, self.high])).tolist()
        return first, last

    def evenly(self, count: int) -> Floats:
        """Some x that are evenly spaced along it, from end to end."""
        return self.back(np.linspace(*self.ends, count))


class Columns(Record, frozen=True, eq=True):
    """Some columns of the design. Equal ones are computed once, for all terms that use them."""

    @property
    @abstractmethod
    def count(self) -> int:
        """How many there are."""

    @abstractmethod
    def values(self, x: Floats, axis: Axis) -> tuple[int, Floats]:
        """The first column that is not 0 at these x, and those from it on : (some, len(x))."""

    def all_values(self, x: Floats, axis: Axis) -> Floats:
        """Every column at these x : (count, len(x))."""
        first, some = self.values(x, axis)
        values = np.zeros((self.count, len(x)))
        values[first : first + len(some)] = some
        return values


@dataclass(frozen=True)
class CycleFound:
    """A cycle's `period` in units of x, and half its height from trough to peak."""

    period: float
    amplitude: float


@dataclass(frozen=True)
class StepFound:
    """The first `x` after a step, and its `size` with a 95% interval. In log y those are logs."""

    x: float
    size: float
    lower: float
    upper: float


class Part(Record, frozen=True):
    """What a shape may quote when it describes itself.

    Attributes
    ----------
    coefficients, reach
        Its own, and how far their 95% intervals reach on each side.
    trend
        The whole trend at any x.
    """

    coefficients: Floats
    reach: Floats
    trend: Callable[[Floats], Floats]
    axis: Axis
    source: Source
    x_scale: Scale
    y_scale: Scale

    def place(self, x: float, digits: int) -> str:
        """An x in the user's units, to some digits of the range, or else as a date."""
        value, low, high = self.x_scale.back(np.array([x, self.axis.low, self.axis.high])).tolist()
        if self.source.dates:
            return self.source.dates.to_text(value)
        return rounded(value, digits + max(int(np.log10(abs(value) / (high - low) + 1)), 0))

    def amount(self, change: float) -> str:
        """A change in y, which in logs is a share."""
        return f"{rounded(100 * (10**change - 1))}%" if self.y_scale.log else rounded(change)


class Shape(Term, frozen=True):
    """A term that adds to the curve, or changes its axis."""

    # Whether it is left out of the curve and its slope, and counts only in a new reading.
    periodic: ClassVar[bool] = False

    @abstractmethod
    def describe(self, part: Part) -> str:
        """For a rival to the polynomial, what the curve does. For any other, what there is."""

    def measure(self, part: Part) -> Sequence[CycleFound | StepFound]:
        """Its sizes, in numbers."""
        return []

    def code(self, coefficients: Floats, axis: Axis) -> list[tuple[float, str]]:
        """It as a sum of numbers times expressions in x, cos, log10 and clip(value, low, high)."""
        return []

    @property
    def columns(self) -> tuple[Columns, ...]:
        return ()

    @property
    def axis(self) -> Axis | None:
        """The axis that it puts the trend on, if it changes that."""
        return None

    def prior(self, axis: Axis, envelope: Envelope | None) -> tuple[Floats, float]:
        """The precision of its coefficients times σ², and the log determinant of its inverse."""
        return np.empty((0, 0)), 0.0

    @property
    def form(self) -> Hashable:
        """Equal for terms whose `values` and `slopes` are."""
        return self.columns

    def values(self, x: Floats, axis: Axis) -> tuple[Floats, Floats | float]:
        """Its columns at any x, and the share of `variance` that they leave out there."""
        parts = [columns.all_values(x, axis) for columns in self.columns]
        return np.vstack([np.empty((0, len(x))), *parts]), 0.0

    def slopes(self, x: Floats, axis: Axis) -> tuple[Floats, Floats | float]:
        """The same for its part in the slope of the trend."""
        return np.zeros((sum(columns.count for columns in self.columns), len(x))), 0.0

    def landmarks(self, axis: Axis) -> Floats:
        """Some x, between any two of which it is nearly straight."""
        return np.empty(0)

    def variance(self, x: Floats, envelope: Envelope | None) -> Floats | float:
        """Its prior variance at each x over σ², if its columns leave any out."""
        return 0.0


def axis_of(setting: Setting, plain: Axis) -> Axis:
    """The axis of a setting's trend."""
    return next((term.axis for term in setting.of(Shape) if term.axis), plain)


def envelope_of(setting: Setting) -> Envelope | None:
    """How a setting's noise changes its spread along x, if it may."""
    first = setting[0] if setting else None
    return first.envelope if isinstance(first, Noise) and first.stage is Stage.SPREAD else None
