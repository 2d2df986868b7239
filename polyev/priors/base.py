"""What every prior answers: the evidence of each degree, and its posterior."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from polyev.base.arrays import Floats
from polyev.priors.posterior import Posterior
from polyev.priors.problem import Problem


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The log-likelihood of a standard draw u from a prior: ``level − |gap − slope @ u|² / 2``."""

    slope: Floats
    gap: Floats
    level: float


class Prior(ABC):
    """A prior of a given width, applied to one problem."""

    name: ClassVar[str]
    # A proper prior gives an absolute evidence, and can have more coefficients than points.
    proper: ClassVar[bool]

    def __init__(self, problem: Problem, width: float) -> None:
        self.problem = problem
        self.width = width

    @abstractmethod
    def log_evidence(self, degrees: Sequence[int]) -> tuple[Floats, Floats]:
        """The log evidence of each of the ascending `degrees`, and its standard error."""

    @abstractmethod
    def posterior(self, degree: int) -> Posterior:
        """The posterior of the coefficients, given the degree."""

    def strain(self, degree: int) -> float:
        """How much the prior adds to the least weighted sum of squares, by holding a curve back."""
        return 0.0

    def widened(self, factor: float) -> "Prior":
        """The same prior with coefficients `factor` times as spread out."""
        return type(self)(self.problem, self.width * factor)


class DrawablePrior(Prior):
    """A prior that the plain Monte Carlo estimate can draw from, when the noise is known."""

    proper = True
    # Whether a standard draw is uniform on [0, 1). If not, it is standard normal.
    uniform: ClassVar[bool]

    @abstractmethod
    def quadratic(self, degree: int) -> Quadratic:
        """The log-likelihood as a function of a standard draw."""
