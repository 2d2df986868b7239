"""What a kind of noise is, and the covariance that several make together."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.numerics.whitening import Whitening, markov_whitening
from polyev.terms.base import Setting, Term
from polyev.terms.findings import Findings


class Covariance(NamedTuple):
    """The covariance of some readings, over the square of the noise's scale.

    Attributes
    ----------
    sound
        The variance of a sound reading, given the one before it.
    own, shared
        The variance that each reading has to itself, and the variance that neighbours share.
    correlation
        The correlation of the shared part across each gap in x. None if nothing is shared.
    growth
        The factor that a spread which changes along x has put on the variance.
    """

    sound: Floats | float
    own: Floats | float
    shared: Floats | float = 0.0
    correlation: Callable[[Floats], Floats] | None = None
    growth: Floats | float = 1.0

    @property
    def variance(self) -> Floats | float:
        """That of each reading."""
        return self.own + self.shared

    def markov(self, x: Floats) -> Floats:
        """The arguments of `markov_whitening` : (3, len(x)), for rows that are sorted by x."""
        arrays = np.zeros((3, len(x)))
        arrays[0], arrays[1] = self.own, self.shared
        if self.correlation is not None:
            arrays[2, 1:] = self.correlation(np.abs(x[1:] - x[:-1]))
        return arrays

    def whitening(self, x: Floats) -> Whitening:
        """The whitening, which also gives the log determinant."""
        if self.correlation is not None:
            return markov_whitening(*self.markov(x))
        return Whitening(self.own**-0.5) if isinstance(self.own, np.ndarray) else Whitening()


class Noise(Term, frozen=True):
    """A term that changes the covariance of the readings."""

    # Whether it sets a stated noise level aside, and measures the level from the scatter.
    frees_scale: ClassVar[bool] = False
    # Whether a new reading shares part of its error with the old ones.
    carries_over: ClassVar[bool] = False
    # If it never returns, the data cannot tell its level from the trend's. This is then its
    # variance about its own mean within the data, as a share of its whole variance.
    wander: ClassVar[float] = 0.0

    @abstractmethod
    def apply(self, covariance: Covariance, x: Floats, rows: Integers | None) -> Covariance:
        """The covariance once this term is added. `rows` is None for new readings."""

    @abstractmethod
    def describe(self, found: Findings) -> str:
        """One sentence in a user's words."""

    def envelope(self, x: Floats) -> Floats | None:
        """The factor on the sd at each x, if it scales a smooth as well."""
        return None

    @property
    def stray_rows(self) -> Integers:
        """The rows that it takes to be wrong."""
        return np.empty(0, np.int64)


def covariance_of(
    setting: Setting, variance: Floats | float, x: Floats, rows: Integers | None = None
) -> Covariance:
    """The covariance of readings whose plain noise would have this variance."""
    covariance = Covariance(variance, variance)
    for term in setting.of(Noise):
        covariance = term.apply(covariance, x, rows)
    return covariance


def frees_scale(setting: Setting) -> bool:
    """Whether a setting sets a stated noise level aside."""
    return any(term.frees_scale for term in setting.of(Noise))
