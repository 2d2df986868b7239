"""Noise whose spread changes along x, or with the signal."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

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
from polyev.numerics.basis import Basis

WEIGHT, SIGNAL_WEIGHT, DILUTION_WEIGHT = 0.2, 0.06, 1.5
# Where the level is stated, growing noise also means that the statement is wrong.
MISSTATED = 0.15
# Each row is the power of a straight line that the sd follows, the ratio of the sd at its two ends,
# and the row's share of the weight. A vast ratio can pin the curve to one point, so it gets little.
RAMPS = np.array(
    [
        (1, 2, 2),
        (1, 4, 3),
        (1, 9, 3),
        (1, 25, 3),
        (1, 70, 1.3),
        (0.5, 4, 2),
        (0.5, 20, 1),
        (2, 15, 1),
        (2, 100, 0.5),
    ]
)
# The signal is another shape than x only if the two are correlated less than this.
UNLIKE_X = 0.95
# The signal is taken from a low degree, or the noise could trace a shape that the curve leaves out.
SIGNAL_DEGREE = 3
# Residuals are slight if their size is under this share of the spread of y.
SLIGHT = 0.15


@dataclass(frozen=True, eq=False)
class Growing(NoiseKind):
    """A standard deviation that is some power of a shape, and is 1 in the middle of the data."""

    power: Floats
    middle: float

    name = "growing"
    stage = Stage.SPREAD
    needs = "at least 3 distinct x"
    frees_scale = True

    @classmethod
    def settings(cls, sample: Sample, others: Setting) -> Sequence[NoiseKind]:
        x, levels, fit = sample.x, sample.levels, sample.fit
        if len(levels) < 3:
            return []
        power, ratio, shares = np.tile(RAMPS, (2, 1)).T[:, :, None]
        rising = batch(np.repeat([1, 0], len(RAMPS)))
        middle, floor = float(x[len(x) // 2] + x[(len(x) - 1) // 2]) / 2, ratio ** (-1 / power)
        ramp = Ramp(shared_out(WEIGHT, shares), power, middle, floor, rising, (x[0], x[-1]))
        found: list[NoiseKind] = [ramp]
        if (degree := min(sample.degree, SIGNAL_DEGREE)) > 1:
            curve = fit.curve(degree)
            signal = fit.basis.evaluate(curve, x)
            along, bend = x - x.mean(), signal - signal.mean()
            if abs(along @ bend) < UNLIKE_X * np.sqrt(along @ along) * np.sqrt(bend @ bend):
                weights, ends = shared_out(SIGNAL_WEIGHT, shares), (signal.min(), signal.max())
                found.append(Signal(weights, power, middle, floor, rising, ends, fit.basis, curve))
        if is_dilution_series(levels):
            found.append(Dilution.over(levels, middle))
        if sample.known:
            return [replace(part, log_weight=part.log_weight + np.log(MISSTATED)) for part in found]
        return found

    @abstractmethod
    def shape(self, x: Floats) -> Floats:
        """What the standard deviation is a power of."""

    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        relative = self.shape(x) / self.shape(np.array([self.middle]))
        return replace(covariance, own=covariance.own * relative ** (2 * self.power))

    def log_degree_weights(self, sample: Sample, degrees: Integers) -> Floats:
        return sample.curve_charge(degrees)

    def describe(self, found: Findings) -> str:
        first, last = found.sd(found.ends)
        verb = "grows" if last > first else "falls"
        return (
            f"Noise {verb} with {found.x_name}, from sd {found.size(first)} to {found.size(last)}."
        )


@dataclass(frozen=True, eq=False)
class Ramp(Growing):
    """A straight line in x from `floor` to 1, held level past its low end."""

    floor: Floats
    rising: Floats
    ends: tuple[float, float]

    def shape(self, x: Floats) -> Floats:
        along = (x - self.ends[0]) / (self.ends[1] - self.ends[0])
        along = np.where(self.rising, along, 1 - along)
        return np.asarray(self.floor + (1 - self.floor) * np.maximum(along, 0))


@dataclass(frozen=True, eq=False)
class Signal(Ramp):
    """The same line in the signal, as plain noise fits it. It is held level past the data."""

    basis: Basis
    curve: Floats

    def shape(self, x: Floats) -> Floats:
        inside = np.clip(x, self.basis.low, self.basis.high)
        return super().shape(self.basis.evaluate(self.curve, inside))

    def log_degree_weights(self, sample: Sample, degrees: Integers) -> Floats:
        """The noise cannot follow a bend that the curve does not have."""
        return np.where(degrees >= 2, sample.curve_charge(degrees), -np.inf)

    def describe(self, found: Findings) -> str:
        sd = found.sd(np.linspace(found.ends[0], found.ends[1], 101))
        least, most = found.size(sd.min()), found.size(sd.max())
        if self.rising.item():
            return f"Noise grows with the signal, from sd {least} to {most}."
        return f"Noise falls as the signal rises, from sd {most} to {least}."


@dataclass(frozen=True, eq=False)
class Dilution(Growing):
    """sqrt(x² + knee²): a constant floor, and then noise in proportion to x or to its root."""

    knee: Floats

    @classmethod
    def over(cls, levels: Floats, middle: float) -> "Dilution":
        """Knees from below the lowest standard to near the top one."""
        highest = np.abs(levels).max()
        lowest = max(np.abs(levels[levels != 0]).min(), 1e-12 * highest)
        count = min(round(np.log(highest / lowest)) + 1, 10)
        knees = np.geomspace(lowest / 2, highest / 5, count)
        shares = np.outer([1, 0.2, 0.2], np.linspace(1, 0.2, count))
        powers = batch(np.repeat([1, 0.75, 0.5], count))
        return cls(shared_out(DILUTION_WEIGHT, shares), powers, middle, batch(np.tile(knees, 3)))

    def shape(self, x: Floats) -> Floats:
        return np.asarray(np.hypot(x, self.knee))

    def log_degree_weights(self, sample: Sample, degrees: Integers) -> Floats:
        """A high degree always follows the noise of the top standards, so slight noise is free."""
        rss = sample.fit.floored_rss
        return np.where(rss[degrees] < SLIGHT**2 * rss[0], 0, sample.curve_charge(degrees))

    def describe(self, found: Findings) -> str:
        top = found.ends[[np.abs(found.ends).argmax()]]
        signal = 0.0 if found.curve is None else abs(found.curve(top)[0])
        if found.sd(top)[0] > signal / 2:
            return super().describe(found)
        share = found.sd(top)[0] / signal
        where = "" if self.power.item() == 1 else " at the top"
        return f"Noise grows with {found.x_name}, about {100 * share:.2g}% of the signal{where}."


def is_dilution_series(levels: Floats) -> bool:
    """Whether distinct x run from 0 up over a decade, with most in the lowest quarter."""
    if levels[0] < 0 < levels[-1] or len(levels) < 3:
        return False
    sizes = np.abs(levels)
    crowded = np.count_nonzero(sizes <= sizes.max() / 4) > len(levels) / 2
    return bool(crowded and sizes.max() >= 10 * sizes[sizes > 0].min())
