"""Noise whose spread changes along x."""

import math
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.noise.base import Covariance, Noise
from polyev.priors import weights
from polyev.priors.weights import log_shares, log_weights
from polyev.terms.base import Stage
from polyev.terms.findings import Findings
from polyev.terms.spacing import Spacing, ramp

# The knees of a dilution series fall by this factor, from the top standard to the lowest.
KNEE_STEP, MOST_KNEES = 4.0, 10


class Growing(Noise, frozen=True):
    """A standard deviation that follows some shape, and is 1 at the `median` x."""

    median: float

    name = "growing"
    stage = Stage.SPREAD
    needs = "at least 3 distinct x"
    frees_scale = True

    @classmethod
    def grid(cls, spacing: Spacing) -> list[Growing]:
        if len(spacing.levels) < 3:
            return []
        doubt = log_weights("growing, against a stated level") if spacing.level_stated else 0.0
        return [*_ramps(spacing, doubt), *_dilutions(spacing, doubt)]

    @abstractmethod
    def shape(self, x: Floats | float) -> Floats:
        """What the standard deviation is in proportion to."""

    def envelope(self, x: Floats) -> Floats:
        return self.shape(x) / self.shape(self.median)

    def apply(self, covariance: Covariance, x: Floats, rows: Integers | None) -> Covariance:
        growth = self.envelope(x) ** 2
        variance = covariance.own * growth
        return Covariance(variance, variance, growth=growth)

    def describe(self, found: Findings) -> str:
        first, last = found.sd(found.ends)
        verb = "grows" if last > first else "falls"
        return (
            f"Noise {verb} with {found.x_name}, from sd {found.size(first)} to {found.size(last)}."
        )


class Ramp(Growing, frozen=True):
    """A straight line from 1 at the `quiet` end to `ratio` at the `loud` one, and never under 1."""

    quiet: float
    loud: float
    ratio: float

    def shape(self, x: Floats | float) -> Floats:
        along = (x - self.quiet) / (self.loud - self.quiet)
        return np.asarray(1 + (self.ratio - 1) * np.maximum(along, 0))


class Dilution(Growing, frozen=True):
    """A power of sqrt(x² + knee²): a constant floor, and then noise that follows x."""

    knee: float
    power: float

    def shape(self, x: Floats | float) -> Floats:
        return np.asarray(np.hypot(x, self.knee) ** self.power)

    def describe(self, found: Findings) -> str:
        top = found.ends[1:]
        signal = 0.0 if found.curve is None else abs(found.curve(top)[0])
        if self.power < 0 or found.sd(top)[0] > signal / 2:
            return super().describe(found)
        share = 100 * found.sd(top)[0] / signal
        return f"Noise grows with {found.x_name}, to about {share:.2g}% of the signal at the top."


def _ramps(spacing: Spacing, doubt: Floats | float) -> Iterator[Ramp]:
    each_way = log_weights("growing") + doubt - math.log(2)
    for ends in (spacing.low, spacing.high), (spacing.high, spacing.low):
        for ratio, share in log_shares(weights.RAMP_RATIOS):
            yield Ramp(each_way + share, spacing.median, *ends, ratio)


def _dilutions(spacing: Spacing, doubt: Floats | float) -> Iterator[Dilution]:
    if not spacing.dilution:
        return
    knees = spacing.high / KNEE_STEP ** np.arange(1, MOST_KNEES + 1)
    reach = {knee: ramp(knee / spacing.lowest_positive, 1 / 8, 1 / 2) for knee in knees.tolist()}
    doubt = doubt + math.log(spacing.dilution)
    growing, falling = (
        log_weights(f"{way} in a dilution series") for way in ("growing", "falling")
    )
    for knee, share in log_shares(reach):
        for power, own in log_shares(weights.DILUTION_POWERS):
            yield Dilution(growing + doubt + share + own, spacing.median, knee, power)
        yield Dilution(falling + doubt + share, spacing.median, knee, -1.0)
