"""Scatter that the stated error bars do not match."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats
from polyev.noise.base import (
    Covariance,
    Findings,
    NoiseKind,
    Sample,
    Setting,
    Stage,
    batch,
    shared_out,
)

WEIGHT = 0.25
# A constant to add in quadrature, over the median error bar, and each one's share of the weight.
ADDED = {0.0: 6.0, 0.7: 1.0, 1.5: 1.0, 3.0: 1.0, 10.0: 1.0}


@dataclass(frozen=True, eq=False)
class Scatter(NoiseKind):
    """The error bars with a constant `added` in quadrature, all times a free factor."""

    added: Floats
    typical: float

    name = "scatter"
    stage = Stage.SPREAD
    needs = "error bars or --sigma, and no --relative-errors"
    frees_scale = True

    @classmethod
    def settings(cls, sample: Sample, others: Setting) -> Sequence[NoiseKind]:
        if not sample.known:
            return []
        weights = np.asarray(sample.fit.whitening.weights_of(slice(None)))
        added = ADDED if np.ptp(weights) else {0.0: 1.0}
        typical = float(np.median(weights)) ** -2
        return [cls(shared_out(WEIGHT, list(added.values())), batch(list(added)), typical)]

    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        """The median error bar keeps its size, so that the free factor says how wrong it is."""
        return Covariance((covariance.own + self.added**2 * self.typical) / (1 + self.added**2))

    def describe(self, found: Findings) -> str:
        factor = found.over_stated or math.nan
        even = ", and more even" if self.added.item() else ""
        if factor >= 1:
            return f"The scatter is about {factor:.3g} times the stated errors{even}."
        return f"The scatter is only about {100 * factor:.2g}% of the stated errors{even}."
