"""Student's t distribution to about ten digits.

z = sqrt(dof · log(1 + t²/dof)) is nearly normal for any dof. Its density is integrated once for
each dof, and the log of the tail is then interpolated by cubics.
"""

import math
from functools import lru_cache

import numpy as np

from polyev.base.arrays import Floats

# z is tabulated in these steps up to REACH, where the tail is under 1e-30.
STEP, REACH = 1 / 64, 12.0
CELLS = round(REACH / STEP)
# With this many degrees of freedom it is a normal, to the last digit that matters.
NORMAL_DOF = 1e13


def cdf(dof: Floats, t: Floats) -> Floats:
    """The probability below `t` : (count, columns), given `dof` : (count,), which may be ∞."""
    kinds, kind = np.unique(np.minimum(dof, NORMAL_DOF), return_inverse=True)
    cubics, column = np.hstack([_cubics(each) for each in kinds.tolist()]), kinds[kind, None]
    way = np.sqrt(column / STEP**2 * np.log1p(np.minimum(np.abs(t), 1e150) ** 2 / column))
    way = np.fmin(way, CELLS - 1)
    cell = way.astype(np.int64)
    way -= cell
    cell += CELLS * kind[:, None]
    logs = cubics[3].take(cell)
    for coefficients in cubics[2::-1]:
        logs *= way
        logs += coefficients.take(cell)
    tail = np.exp(logs)
    return np.asarray(np.where(t > 0, 1 - tail, tail))


@lru_cache(maxsize=1024)
def quantile(dof: float, probability: float) -> float:
    """The t that has this probability below it."""
    dof, target = min(dof, NORMAL_DOF), math.log(min(probability, 1 - probability))
    cell = max(int(np.searchsorted(-_cubics(dof)[0], -target)) - 1, 0)
    (a, b, c, d), way = _cubics(dof)[:, cell].tolist(), 0.0
    for _ in range(4):  # Newton's method
        way -= (a + way * (b + way * (c + way * d)) - target) / (b + way * (2 * c + way * 3 * d))
    size = math.sqrt(dof * math.expm1(((cell + way) * STEP) ** 2 / dof))
    return math.copysign(size, probability - 0.5) if probability != 0.5 else 0.0


@lru_cache(maxsize=256)
def _cubics(dof: float) -> Floats:
    """The log tail in each cell, in powers of the way along it : (4, CELLS)."""

    def density(z: Floats) -> Floats:
        square = np.maximum(z**2 / dof, 1e-300)
        return np.asarray(np.exp(-(z**2) / 2) * np.sqrt(square / -np.expm1(-square)))

    edges = STEP * np.arange(CELLS + 2 / STEP)
    nodes = 0.5 + math.sqrt(0.15) * np.array([[-1], [0], [1]])  # Gauss-Legendre
    masses = np.array([5, 8, 5]) / 18 @ density(edges + STEP * nodes)
    tails = np.cumsum(masses[::-1])[::-1][: CELLS + 1]
    logs, rates = np.log(tails / (2 * tails[0])), -density(edges[: CELLS + 1]) / tails
    rise, first, last = np.diff(logs), rates[:-1], rates[1:]
    return np.array([logs[:-1], first, 3 * rise - 2 * first - last, first + last - 2 * rise])
