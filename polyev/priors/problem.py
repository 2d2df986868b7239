"""The data, the noise and their factorisation: all that a prior needs to know."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from polyev.base.arrays import Decimals, Floats
from polyev.data.dataset import Dataset
from polyev.numerics import exact
from polyev.numerics.factorisation import Factorisation

# Refining costs about five factorisations. Up to here nobody notices; past it only `loglik`, which
# promises every digit of the coefficients, and nearly exact fits pay for it.
REFINE_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Problem:
    """A factorised dataset. `top` is the highest degree that will be asked about."""

    data: Dataset
    fit: Factorisation
    top: int
    seed: int

    @cached_property
    def refined(self) -> Factorisation:
        """The factorisation to about 25 digits."""
        return self.fit.refined(self.top)

    @property
    def sharpest(self) -> Factorisation:
        """The refined factorisation where that is cheap, else the plain one."""
        return self.refined if self.data.n_points <= REFINE_ROWS else self.fit

    def generator(self, *purpose: int) -> "np.random.Generator":
        """A random stream of its own for each purpose, so that one never shifts another."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=purpose))

    def supplied(self, degree: int) -> Decimals:
        """The supplied coefficients, as the exact numbers they are, in the basis."""
        with exact.precision(self.fit.basis.digits(degree)):
            powers = exact.decimals(self.data.coefficients[degree])
            return np.asarray(self.fit.basis.from_powers(degree) @ powers)


def misfit(fit: Factorisation, curve: Decimals | Floats) -> float:
    """The weighted residual sum of squares of a curve given in the basis."""
    degree = len(curve) - 1
    with exact.precision(fit.basis.digits(degree)):
        upper, target, rest = fit.system(degree)
        gap = target - upper @ exact.decimals(curve)
        total: Decimal = gap @ gap + rest
    return float(total)


# The first key of each random stream.
INTEGRAL, PRIOR_DRAWS, POSTERIOR, CURVES = range(4)
