"""Mixtures of normal and Student-t distributions, one mixture per column, and their quantiles."""

from collections.abc import Sequence

import numpy as np

from polyev.base.arrays import Floats, Integers, distinct
from polyev.base.records import Record
from polyev.numerics.distributions import student
from polyev.numerics.roots import find_roots

GROUPS = 64


def condensed(draws: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """A few normals that stand for many weighted draws : (columns, count) in each column.

    The sorted draws are cut into groups, smaller towards the tails. Each group keeps its weight,
    its mean and its variance, which are returned as (groups, columns).
    """
    count = len(weights)
    starts = distinct((count / (1 + np.exp(np.linspace(7, -7, GROUPS)))).astype(np.int64))
    sequence = np.argsort(draws)
    draws, weights = np.take_along_axis(draws, sequence, axis=1), weights[sequence]
    mass, first, second = (
        np.add.reduceat(values, distinct(0, starts), axis=1).T
        for values in (weights, weights * draws, weights * draws**2)
    )
    return mass, first / mass, np.maximum(second / mass - (first / mass) ** 2, 0)


class Components(Record, frozen=True):
    """Weighted components.

    Attributes
    ----------
    dof : (components,)
        Infinite for a normal.
    weights : (components, columns) or (components, 1)
        They sum to 1.
    centres, scales : (components, columns)
    """

    dof: Floats
    weights: Floats
    centres: Floats
    scales: Floats

    def quantiles(self, probabilities: Sequence[float], last_step: float) -> Floats:
        """The value with each probability below it : (len(probabilities), columns).

        It lies between the components' own quantiles, which an improbable degree can put many
        powers of ten apart. So it is sought on an arcsinh scale about the heaviest component's.
        The error left is far less than `last_step`, which is in widths of that component.
        """
        # An upper quantile is found as a lower one of the mirror image, where tails keep digits.
        count, tails = self.centres.shape[1], [min(p, 1 - p) for p in probabilities]
        sides = np.repeat([-1 if p > 0.5 else 1 for p in probabilities], count)
        weights = np.tile(np.broadcast_to(self.weights, self.centres.shape), len(tails))
        centres = sides * np.tile(self.centres, len(tails))
        scales = np.tile(np.maximum(self.scales, 1e-300), len(tails))
        standard = [[student.quantile(dof, tail) for tail in tails] for dof in self.dof.tolist()]
        own = centres + np.repeat(standard, count, axis=1) * scales
        each = np.arange(own.shape[1])
        origin, target = own[weights.argmax(axis=0), each], _logit(np.repeat(tails, count))
        # Degree 0 has a slope of exactly 0, and so no width to measure by.
        unit = scales[np.argmax(weights * (scales > 1e-300), axis=0), each]

        def miss(steps: Floats, columns: Integers) -> Floats:
            some = slice(None) if len(columns) == len(origin) else columns
            t = (origin[some] + unit[some] * np.sinh(steps) - centres[:, some]) / scales[:, some]
            mass = np.einsum("ij,ij->j", weights[:, some], student.cdf(self.dof, t))
            return np.asarray(_logit(np.clip(mass, 1e-300, 1 - 1e-16)) - target[some])

        with np.errstate(over="ignore", invalid="ignore"):
            ends = np.clip(([own.min(0), own.max(0)] - origin) / unit, -1e300, 1e300)
            low, high = np.arcsinh(ends)
            steps = find_roots(miss, (low, high), np.zeros(len(origin)), 2.0, last_step)
            found = origin + unit * np.sinh(steps)
            # A quantile that falls on a component of no width is exactly its centre.
            near = np.abs(found - centres) <= 4 * last_step * unit * np.cosh(steps) + 1e-290
            atoms = near & (scales == 1e-300)
            found = np.where(atoms.any(axis=0), centres[atoms.argmax(axis=0), each], found)
        return np.asarray(sides * found).reshape(len(tails), count)


def _logit(probability: Floats) -> Floats:
    return np.log(probability / (1 - probability))
