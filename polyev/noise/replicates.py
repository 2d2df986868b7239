"""Readings at one x share an error, as several injections of one preparation do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats, Integers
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

WEIGHT = 0.6
# With fewer levels, what they share cannot be told from the curve.
MIN_LEVELS = 4
# The share of the variance that readings at one x have in common, and each one's of the weight.
SHARES = {0.3: 2.0, 0.55: 2.0, 0.75: 2.0, 0.88: 2.0, 0.95: 2.0, 0.985: 1.0, 0.997: 0.5, 0.9995: 0.2}


@dataclass(frozen=True, eq=False)
class Replicates(NoiseKind):
    """A random effect for each level of x, which makes up a `share` of the variance."""

    share: Floats

    name = "replicates"
    stage = Stage.CORRELATION
    needs = f"at least {MIN_LEVELS} distinct x, and a third of the rows to repeat an x"

    @classmethod
    def settings(cls, sample: Sample, others: Setting) -> Sequence[NoiseKind]:
        count = len(sample.levels)
        if count < MIN_LEVELS or 3 * (len(sample.x) - count) < len(sample.x):
            return []
        return [cls(shared_out(WEIGHT, list(SHARES.values())), batch(list(SHARES)))]

    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        return covariance.sharing(self.share, lambda gaps: (gaps == 0).astype(np.float64))

    def log_degree_weights(self, sample: Sample, degrees: Integers) -> Floats:
        """A curve through every level's mean would leave nothing to measure the shared part by."""
        return np.where(degrees <= len(sample.levels) - 2, 0, -np.inf)

    def describe(self, found: Findings) -> str:
        amount = "most" if self.share.item() > 0.5 else "part"
        return (
            f"Readings at the same {found.x_name} share {amount} of their error, "
            "so repeats add less than new levels would."
        )
