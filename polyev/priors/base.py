"""What every prior answers: the evidence of each degree, and its posterior."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.records import Record
from polyev.numerics.factorisation import Factorisation
from polyev.priors.posterior import Posterior

# The first key of each random stream.
INTEGRAL, PRIOR_DRAWS, POSTERIOR, CURVES = range(4)


class Quadratic(Record, frozen=True):
    """The log-likelihood of a standard draw u from a prior: ``level − |gap − slope @ u|² / 2``."""

    slope: Floats
    gap: Floats
    level: float


@dataclass(eq=False)
class Prior(ABC):
    """A prior of a given width, applied to the data under one noise setting."""

    fit: Factorisation
    width: float
    coefficients: Mapping[int, Floats]
    seed: int

    # A proper prior gives an absolute evidence, and can have more coefficients than points.
    proper: ClassVar[bool] = True
    needs_known_noise: ClassVar[bool] = False
    # Whether it is centred on the supplied coefficients, or else on the least-squares fit.
    centred: ClassVar[bool] = False
    # Whether its evidence is cheap enough to weigh every degree up to 20 by default.
    scans: ClassVar[bool] = True
    # What to do if it keeps the curve away from the data.
    remedy: ClassVar[str] = "Widen it."

    @abstractmethod
    def log_evidence(self, degrees: Sequence[int]) -> tuple[Floats, Floats]:
        """The log evidence of each of the ascending `degrees`, and its standard error."""

    @abstractmethod
    def posterior(self, degree: int) -> Posterior:
        """The posterior of the coefficients, given the degree."""

    def excess_rss(self, degree: int) -> float:
        """How much the prior adds to the least sum of squares, by holding the curve back."""
        return 0.0

    def widened(self, factor: float) -> Self:
        """The same prior with coefficients `factor` times as spread out."""
        return replace(self, width=self.width * factor)

    def generator(self, *purpose: int) -> np.random.Generator:
        """A random stream of its own for each purpose, so that one never shifts another."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=purpose))


class DrawablePrior(Prior):
    """A prior that the plain Monte Carlo estimate can draw from, when the noise is known."""

    # Whether a standard draw is uniform on [0, 1). If not, it is standard normal.
    uniform: ClassVar[bool]

    @abstractmethod
    def quadratic(self, degree: int) -> Quadratic:
        """The log-likelihood as a function of a standard draw."""
