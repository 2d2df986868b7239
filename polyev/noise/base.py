"""What a kind of noise is, and the setting that several kinds make together."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from polyev.base.arrays import Floats
from polyev.numerics.whitening import Whitening


@dataclass(frozen=True, eq=False)
class Covariance:
    """The covariance of some readings, up to a scale. `own` is the variance of each."""

    own: Floats | float = 1.0

    def whitening(self) -> Whitening:
        """The whitening, which also gives the log determinant."""
        return Whitening(1 / np.sqrt(self.own) if np.ndim(self.own) else None)


@dataclass(frozen=True, eq=False)
class NoiseKind(ABC):
    """A kind of noise. An instance is one of its settings, with the log of its prior weight."""

    log_weight: float

    name: ClassVar[str]

    @abstractmethod
    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        """The covariance of the data at x, once this kind is added to it."""

    def new_reading(self, covariance: Covariance, x: Floats) -> Covariance:
        """The same for new readings at any x."""
        return self.apply(covariance, x)


@dataclass(frozen=True, eq=False)
class Setting:
    """One covariance: what some kinds of noise give when they are applied in turn."""

    parts: tuple[NoiseKind, ...]

    @property
    def log_weight(self) -> float:
        return sum(part.log_weight for part in self.parts)

    def whitening(self, x: Floats) -> Whitening:
        """The whitening of the data, which lie at x."""
        covariance = Covariance()
        for part in self.parts:
            covariance = part.apply(covariance, x)
        return covariance.whitening()

    def reading_variance(self, x: Floats) -> Floats | float:
        """The variance of a new reading at any x, in units of the whitened noise's."""
        covariance = Covariance()
        for part in self.parts:
            covariance = part.new_reading(covariance, x)
        return covariance.own
