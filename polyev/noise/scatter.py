"""Scatter that the stated error bars, or --sigma, do not match."""

import math

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.noise.base import Covariance, Noise
from polyev.priors import weights
from polyev.priors.weights import log_shares, log_weights
from polyev.terms.base import Stage
from polyev.terms.findings import Findings
from polyev.terms.spacing import Spacing


class Scatter(Noise, frozen=True):
    """The error bars with a constant `added` in quadrature, all times a free factor."""

    added: float

    name = "scatter"
    stage = Stage.SPREAD
    needs = "error bars or --sigma, and no --relative-errors"
    frees_scale = True

    @classmethod
    def grid(cls, spacing: Spacing) -> list[Scatter]:
        if not spacing.level_stated:
            return []
        unequal = spacing.errors is not None and np.ptp(spacing.errors) > 0
        shares = log_shares(weights.SCATTER_ADDED if unequal else {0.0: 1.0})
        return [cls(log_weights("scatter") + share, added) for added, share in shares]

    def apply(self, covariance: Covariance, x: Floats, rows: Integers | None) -> Covariance:
        """The median error bar keeps its size, so that the free factor says how wrong it is."""
        variance = (covariance.own + self.added**2) / (1 + self.added**2)
        return Covariance(variance, variance)

    def describe(self, found: Findings) -> str:
        factor = found.over_stated or math.nan
        even = ", and more even" if self.added else ""
        if factor >= 1:
            return f"The scatter is about {factor:.3g} times the stated errors{even}."
        return f"The scatter is only about {100 * factor:.2g}% of the stated errors{even}."
