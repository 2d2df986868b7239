"""Readings at one x share an error, as several injections of one preparation do."""

import math

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.noise.base import Covariance, Noise
from polyev.priors import weights
from polyev.priors.weights import log_shares, log_weights
from polyev.terms.base import Stage
from polyev.terms.findings import Findings
from polyev.terms.spacing import Spacing, ramp

# With fewer levels, what they share cannot be told from the curve.
MIN_LEVELS = 4


class Replicates(Noise, frozen=True):
    """A random effect for each level of x, whose variance is `ratio` times a reading's own."""

    ratio: float

    name = "replicates"
    stage = Stage.CORRELATION
    needs = f"at least {MIN_LEVELS} distinct x, and a fifth of the rows to repeat an x"

    @classmethod
    def grid(cls, spacing: Spacing) -> list[Replicates]:
        count = len(spacing.levels)
        repeated = ramp(1 - count / len(spacing.x), 0.15, 0.33)
        if count < MIN_LEVELS or not repeated:
            return []
        whole = log_weights("replicates") + math.log(repeated)
        # A curve through every level's mean would leave nothing to measure the shared part by.
        whole[count - 1 :] = -np.inf
        return [cls(whole + share, ratio) for ratio, share in log_shares(weights.REPLICATE_RATIOS)]

    def apply(self, covariance: Covariance, x: Floats, rows: Integers | None) -> Covariance:
        """A level shares one variance. Error bars that are a share of y would let it redraw y."""
        shared = self.ratio * covariance.own
        if rows is not None and isinstance(shared, np.ndarray):
            level = np.cumsum(np.append(0, x[1:] > x[:-1]))
            shared = (np.bincount(level, shared) / np.bincount(level))[level]
        return covariance._replace(shared=shared, correlation=lambda gaps: 1.0 * (gaps == 0))

    def describe(self, found: Findings) -> str:
        amount = "most" if self.ratio > 1 else "part"
        return (
            f"Readings at the same {found.x_name} share {amount} of their error, "
            "so repeats add less than new levels would."
        )
