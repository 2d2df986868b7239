"""Mixtures of normal and Student-t distributions, one mixture per column, and their quantiles."""

import math
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats, Integers

MAX_STEPS = 200
# A quantile is found once the probability beyond it is right to this share.
ACCURACY = 1e-11


@dataclass(frozen=True, eq=False)
class Components:
    """Components with the same degrees of freedom and scale.

    Attributes
    ----------
    weights : (count,)
    centres : (count, columns)
    scale : (columns,)
    dof
        Infinite for a normal.
    """

    weights: Floats
    centres: Floats
    scale: Floats
    dof: float

    def tail(self, value: Floats, columns: Integers | slice, side: int) -> tuple[Floats, Floats]:
        """The weighted probability above (`side` 1) or below (−1) `value`, and the density."""
        from scipy.special import ndtr, stdtr

        scale, dof = self.scale[columns], self.dof
        z = np.clip((self.centres[:, columns] - value) * (side / scale), -1e100, 1e100)
        if math.isinf(dof):
            mass, log_density = ndtr(z), -(z**2 + math.log(2 * math.pi)) / 2
        else:
            peak = math.lgamma((dof + 1) / 2) - math.lgamma(dof / 2) - math.log(dof * math.pi) / 2
            mass, log_density = (
                np.asarray(stdtr(dof, z)),
                peak - (dof + 1) / 2 * np.log1p(z**2 / dof),
            )
        return self.weights @ mass, self.weights @ np.exp(log_density) / scale

    def reach(self, tail: float) -> Floats:
        """How far from its centre each component leaves `tail` beyond."""
        from scipy.special import ndtri, stdtrit

        z = ndtri(tail) if math.isinf(self.dof) else stdtrit(self.dof, tail)
        return -float(z) * self.scale


def tail_of(
    parts: list[Components], value: Floats, side: int, columns: Integers | slice = slice(None)
) -> Floats:
    """The mixture's probability beyond `value`, and its density there, as (2, columns)."""
    return np.asarray(np.sum([part.tail(value, columns, side) for part in parts], axis=0))


def quantile(parts: list[Components], tail: float, side: int) -> Floats:
    """The value that leaves `tail` above it (`side` 1) or below it (−1), for each column.

    It lies between the components' own quantiles. Newton's method on the log of the tail finds it,
    with bisection wherever a step would leave that bracket.
    """
    own = [part.centres + side * part.reach(tail) for part in parts]
    low = np.min([ends.min(axis=0) for ends in own], axis=0)
    high = np.max([ends.max(axis=0) for ends in own], axis=0)
    main = max(range(len(parts)), key=lambda k: parts[k].weights.sum())
    value = np.asarray(np.average(own[main], axis=0, weights=parts[main].weights))
    unit = parts[main].scale
    active = np.flatnonzero(low < high)
    for _ in range(MAX_STEPS):
        if not len(active):
            break
        now = value[active]
        mass, density = tail_of(parts, now, side, active)
        rising = (mass > tail) == (side > 0)
        low[active[rising]], high[active[~rising]] = now[rising], now[~rising]
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            miss = np.log(mass / tail)
            step = now + side * miss * mass / density
        inside = (low[active] <= step) & (step <= high[active])
        # An improbable degree can put the far end of the bracket many powers of ten away.
        span = (high[active] - low[active]) / unit[active]
        halfway = np.sinh(np.arcsinh(span) / 2) * unit[active]
        value[active] = np.where(inside, step, now + np.where(rising, halfway, -halfway))
        # Newton's method squares the error, so this step has brought it under ACCURACY.
        found = inside & (miss**2 < ACCURACY) | (value[active] == now)
        active = active[~found]
    return value
