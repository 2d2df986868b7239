"""What a kind may ask of a fit, to find the few of its many terms that could matter."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.numerics.whitening import Whitening
from polyev.terms.base import Setting
from polyev.terms.spacing import Spacing

# A term is worth weighing in full if it seems to come within this many nats of the best.
PROMISING = 5.0


@dataclass(eq=False)
class Residuals(ABC):
    """The residuals r of one setting, whose covariance is C, about the curves of a few degrees.

    Adding a column c to the fit gives it the coefficient cᵀC⁻¹r / cᵀΠc, with variance σ² / cᵀΠc,
    where Π is C⁻¹ less what the fit explains (de Jong and Penzer 1998). Here those are called the
    column's pull and its freedom.

    Attributes
    ----------
    x, y, rows : (n_points,)
        The points, and their place among all rows. `rows` is None if they are all the rows.
    degrees, log_odds, rss, dof : (fits,)
        The best degree and then lower ones, since a high degree can bend to hide a term. For each,
        the log of its probability over the best one's, its sum of squares and its freedom.
    sigma
        The size of the noise, or None if it is free.
    resolution
        The last decimal place of y.
    met
        Where a kind notes what it has found in this search, so as not to count it twice.
    """

    spacing: Spacing
    setting: Setting
    x: Floats
    y: Floats
    rows: Integers | None
    degrees: Integers
    log_odds: Floats
    rss: Floats
    dof: Floats
    sigma: float | None
    resolution: float
    met: dict[str, list[float]]

    @abstractmethod
    def under(self, setting: Setting) -> Residuals:
        """The residuals of another setting."""

    @abstractmethod
    def whitened(self) -> Floats:
        """W·r for the best fit, where WᵀW = C⁻¹."""

    @abstractmethod
    def spikes(self) -> tuple[Floats, Floats]:
        """For the best fit, how far each reading is from what its neighbours and the curve say.

        Returns that distance in units of a sound reading's sd, and in units of its own.
        """

    @abstractmethod
    def steps(self, places: Integers) -> tuple[Floats, Floats]:
        """The pull and the freedom : (fits, places) of columns that are 1 from each row on."""

    @abstractmethod
    def dense(self) -> tuple[Whitening, Floats, Floats, Floats] | None:
        """Everything at once, if the rows are few.

        Returns W; each sound reading's variance; Wᵀ·Q : (fits, columns, n_points), such that
        Π = C⁻¹ − WᵀQ·QᵀW; and the pull : (fits, n_points) of each reading.
        """

    def numbers(self, rows: Integers) -> Integers:
        """The place among all rows of some of these."""
        return rows if self.rows is None else self.rows[rows]

    def scale(self, rss: Floats, dof: Floats) -> Floats:
        """The size of the noise: as stated, or as these sums of squares have it."""
        free = np.sqrt(rss / np.maximum(dof, 1))
        return free if self.sigma is None else np.full_like(free, self.sigma)

    def log_gain(self, rss: Floats) -> Floats:
        """The rise in each fit's log likelihood, if its sum of squares were `rss` : (fits, …)."""
        before, dof = self.rss[:, None], self.dof[:, None]
        if self.sigma is None:
            return -dof / 2 * np.log(np.maximum(rss / before, 1e-16))
        return (before - rss) / (2 * self.sigma**2)
