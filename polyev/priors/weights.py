"""Every prior weight of the model. None of them depends on y.

A setting is a choice of terms, and its weight is the product of theirs. Leaving a term out has a
weight of 1. A kind's weight is divided among its terms in proportion to their shares.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.limits import MAX_DEGREE


class Weight(NamedTuple):
    """A weight, which each degree past `free` lowers by `cost` in logs, and which ends at `top`."""

    weight: float
    free: int = 0
    cost: float = 0.0
    top: int = MAX_DEGREE


WEIGHTS = {
    "x is time": Weight(1, 2, 1.0),
    "growing": Weight(0.3, 3, 1.0),
    "growing in a dilution series": Weight(3.0, 2, 1.5),
    "falling in a dilution series": Weight(0.1, 2, 1.5),
    "growing, against a stated level": Weight(0.15),
    "scatter": Weight(0.25, 3, 1.0),
    "replicates": Weight(1.0, 3, 1.0),
    "serial": Weight(0.05, 3, 1.0),
    "serial in a series": Weight(0.2, 3, 1.0),
    "serial in time": Weight(0.4, 2, 1.5),
    "random walk": Weight(0.15, 1, 3.0),
    "random walk in time": Weight(4.0, 1, 4.0),
    "random walk in time, with no trend": Weight(1.6),
    "strays": Weight(0.4, 3, 1.0),
    "log_x": Weight(0.1, 1, 1.0),
    "log_x in a dilution series": Weight(15.0, 1, 2.5),
    "smooth": Weight(0.3, 1, 4.0, top=2),
    "sigmoid": Weight(1.0, 0, 6.0, top=1),
    "cycle": Weight(0.5, 3, 1.0),
    "cycle of unknown period": Weight(0.2, 3, 1.0),
    "step": Weight(0.05, 1, 1.5),
}

# In every setting, degree d among m distinct x has the weight exp(−CROWDING · d · (d − 3) / m) once
# it is past 3. Among few points, a further term can serve to meet just one of them.
CROWDING = 12.0
# Where x is observed, a few far rows decide every bend. Each degree from 2 to 4 then costs this.
OBSERVED_COST = 2.0
# In a dilution series the top two standards decide a cubic. Degrees 3 and 4 then each cost this.
DILUTION_COST = 2.0
# growing: the ratio of the sd at the two ends of x, either way round.
RAMP_RATIOS = {2: 6.0, 4: 3.0, 9: 3.0, 25: 3.0, 70: 1.3}
# growing in a dilution series: the power of sqrt(x² + knee²) that the sd follows.
DILUTION_POWERS = {1.0: 3.0, 0.5: 1.0}
# scatter: a constant to add in quadrature, over the median error bar.
SCATTER_ADDED = {0.0: 6.0, 0.7: 1.0, 1.5: 1.0, 3.0: 1.0, 10.0: 1.0}
# Where a stated level is set aside, the log of the true one over it is Cauchy(centre, width).
LEVEL_CENTRE, LEVEL_WIDTH = 0.5, 1.0
# replicates: the variance that readings at one x share, over that of each alone.
REPLICATE_RATIOS = {
    0.5: 2.0,
    2.0: 3.0,
    7.0: 3.0,
    25.0: 2.0,
    150.0: 1.0,
    2e3: 0.3,
    1e5: 0.1,
    1e8: 0.1,
}
# serial: the variance that each reading has to itself, over the drift's in one step.
WHITE_RATIOS = {0.01: 3.0, 0.6: 2.0, 3.0: 1.5, 15.0: 0.7, 100.0: 0.3, 1000.0: 0.3}
# strays: their rate is Beta(1, STRAY_RATE). A stray's sd is 4 · 5^k times a sound reading's, with
# probability 2^−(k + 1).
STRAY_RATE, STRAY_FACTOR, STRAY_BASE, STRAY_ODDS = 15, 4.0, 5.0, 0.5
# strays: where x is observed, a row that lies u ranges from the median x has 1 + LEVERAGE_ODDS · u²
# times the weight.
LEVERAGE_ODDS = 20.0
# strays: if the gap to an end row is r times the next widest, it may be a typo in x. Its weight for
# k of 2 or more is then 1 + (r / TYPO_GAP)⁵ times as large, up to TYPO_ODDS.
TYPO_GAP, TYPO_ODDS = 12.0, 1000.0
# smooth: its length, over the range of x.
SMOOTH_LENGTHS = {0.08: 1.0, 0.3: 1.0, 1.0: 5.0, 4.0: 5.0}
# smooth: its variance over the noise's, in units of (length / 0.3)³ for the longer lengths.
SMOOTH_SIZES = {
    0.01: 0.1,
    0.1: 0.3,
    **dict.fromkeys([1, 10, 1e2, 1e3, 1e4], 1.0),
    1e5: 0.5,
    1e7: 0.3,
}
# sigmoid: its steepness in log x; the sd of its height, over the noise's; and the sd of each of its
# columns, over that.
SIGMOID_STEEPNESSES = {1.0: 2.0, 2.0: 1.0}
SIGMOID_SIZES = {15.0: 1.0, 80.0: 1.0, 400.0: 1.0}
SIGMOID_SDS = 1.0, 0.35, 0.25, 0.06, 0.06
# cycle: the sd of its first harmonic, over the noise's.
CYCLE_SIZES = {0.12: 0.5, 0.35: 1.0, 1.0: 1.0, 3.0: 1.0, 10.0: 0.5, 50.0: 0.2, 1000.0: 0.1}
# cycle: harmonic h has sd h^−decay, and over the range of x the whole grows by `growth` of itself
# and each harmonic changes by `change` of its sd. Keys are (decay, growth, change).
CYCLE_FORMS = {
    (0.7, 0.0, 0.0): 1.0,
    (2.0, 0.0, 0.0): 0.5,
    (np.inf, 0.0, 0.0): 0.5,
    (0.7, 0.7, 0.3): 0.5,
    (0.7, 0.0, 1.0): 0.5,
    (2.0, 0.3, 0.3): 0.3,
}
# step: its sd is 3 · 4^k times the noise's, with probability ¾ · 4^−k. That has a Cauchy's tails.
STEP_SIZE, STEP_BASE = 3.0, 4.0

# Clean data keep their classical numbers. If a polynomial in plain noise has a probability s over
# CLEAN_FROM, the classical answer is mixed in until that has become
# CLEAN_FROM + CLEAN_GAIN · (s − CLEAN_FROM).
CLEAN_FROM, CLEAN_GAIN = 0.1, 2.25


def log_weights(name: str) -> Floats:
    """The log of one row of WEIGHTS, at each degree from 0 to MAX_DEGREE."""
    row, degrees = WEIGHTS[name], np.arange(MAX_DEGREE + 1)
    values = np.log(row.weight) - row.cost * np.maximum(degrees - row.free, 0)
    return np.where(degrees <= row.top, values, -np.inf)


def log_degree_weights(levels: int, observed: float, dilution: float) -> Floats:
    """The log weight that each degree has in every setting, among this many distinct x."""
    degrees = np.arange(MAX_DEGREE + 1)
    crowding = CROWDING * degrees * np.maximum(degrees - 3, 0) / levels
    bends = OBSERVED_COST * observed * np.clip(degrees - 1, 0, 3)
    return np.asarray(-crowding - bends - DILUTION_COST * dilution * np.clip(degrees - 2, 0, 2))


def between(first: Floats, second: Floats, how_far: float) -> Floats:
    """Log weights that are some of the way, from 0 to 1, from the first to the second."""
    return (1 - how_far) * first + how_far * second


def log_shares[T](shares: Mapping[T, float]) -> list[tuple[T, float]]:
    """Each choice that has a share, and the log of its part of the whole."""
    total = sum(shares.values())
    return [(choice, float(np.log(share / total))) for choice, share in shares.items() if share > 0]
