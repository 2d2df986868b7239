"""Mixtures of normal and Student-t distributions, one mixture per column, and their quantiles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats, Integers
from polyev.numerics.roots import find_roots

# A Student-t with this many degrees of freedom is a normal to the last digit that matters.
NORMAL_DOF = 1e12
GROUPS = 64


def condensed(draws: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """A few normals that stand for many weighted draws : (columns, count) in each column.

    The sorted draws are cut into groups, smaller towards the tails. Each group keeps its weight,
    its mean and its variance, which are returned as (groups, columns).
    """
    count = len(weights)
    starts = np.unique((count / (1 + np.exp(np.linspace(7, -7, GROUPS)))).astype(np.int64))
    sequence = np.argsort(draws)
    draws, weights = np.take_along_axis(draws, sequence, axis=1), weights[sequence]
    mass, first, second = (
        np.add.reduceat(values, np.union1d(0, starts), axis=1).T
        for values in (weights, weights * draws, weights * draws**2)
    )
    return mass, first / mass, np.maximum(second / mass - (first / mass) ** 2, 0)


def standard_quantile(dof: ArrayLike, probability: Floats | float) -> Floats:
    """A quantile of Student's t; of the normal where `dof` is infinite."""
    from scipy.special import ndtri, stdtrit

    dof = np.asarray(dof, np.float64)
    student = stdtrit(np.minimum(dof, NORMAL_DOF), probability)
    return np.where(np.isinf(dof), ndtri(probability), student)


@dataclass(frozen=True, eq=False)
class Mixture:
    """Weighted components.

    Attributes
    ----------
    dof : (components,)
        Infinite for a normal.
    weights, centres, scales : (components, columns)
        The weights sum to 1.
    """

    dof: Floats
    weights: Floats
    centres: Floats
    scales: Floats

    def quantile(self, probability: float, last_step: float) -> Floats:
        """The value with `probability` below it, for each column.

        It lies between the components' own quantiles, which an improbable degree can put many
        powers of ten apart. So it is sought on an arcsinh scale about the heaviest component's.
        The error left is far less than `last_step`, which is in widths of that component.
        """
        from scipy.special import ndtr, ndtri, stdtr

        # An upper quantile is found as a lower one of the mirror image, where tails keep digits.
        side, tail = (-1, 1 - probability) if probability > 0.5 else (1, probability)
        centres, normal = side * self.centres, bool(np.isinf(self.dof).all())
        scales, dof = np.maximum(self.scales, 1e-300), np.minimum(self.dof, NORMAL_DOF)[:, None]
        kinds, kind = np.unique(self.dof, return_inverse=True)
        own = centres + standard_quantile(kinds, tail)[kind, None] * self.scales
        heaviest = self.weights.argmax(axis=0), np.arange(own.shape[1])
        origin, unit = own[heaviest], scales[heaviest]

        def miss(steps: Floats, columns: Integers) -> Floats:
            value = origin[columns] + unit[columns] * np.sinh(steps)
            z = np.clip((value - centres[:, columns]) / scales[:, columns], -1e100, 1e100)
            mass = np.einsum(
                "ij,ij->j", self.weights[:, columns], ndtr(z) if normal else stdtr(dof, z)
            )
            return np.asarray(ndtri(np.clip(mass, 1e-300, 1 - 1e-16)) - ndtri(tail))

        with np.errstate(over="ignore", invalid="ignore"):
            low, high = np.arcsinh(
                np.clip(([own.min(0), own.max(0)] - origin) / unit, -1e300, 1e300)
            )
            steps = find_roots(miss, (low, high), np.zeros(len(origin)), 1.0, last_step)
            return np.asarray(side * (origin + unit * np.sinh(steps)))
