"""The posterior of one degree, in the one form that every prior hands to prediction."""

import math
from functools import cached_property

from polyev.base.arrays import Decimals, Floats
from polyev.base.records import Record
from polyev.numerics import exact
from polyev.numerics.basis import Basis
from polyev.numerics.factorisation import Factorisation


class WeightedDraws(Record, frozen=True):
    """Weighted draws of ξ with mean 0 and covariance I. Any leading 2^k of them are a fair sample.

    Attributes
    ----------
    draws : (degree + 1, count)
    weights : (count,), summing to 1
    """

    draws: Floats
    weights: Floats


class Posterior(Record, frozen=True):
    """Coefficients in `basis` are ``centre + spread @ ξ``.

    ξ is standard normal, or Student-t with `dof` degrees of freedom, or as `sample` has it.

    Attributes
    ----------
    centre : (degree + 1,)
    spread : (degree + 1, degree + 1)
    sigma
        The scale of the noise on a new reading of weight 1.
    """

    basis: Basis
    centre: Decimals
    spread: Decimals
    sigma: float
    dof: float = math.inf
    sample: WeightedDraws | None = None

    @property
    def degree(self) -> int:
        return len(self.centre) - 1

    @cached_property
    def rounded(self) -> tuple[Floats, Floats]:
        """`centre` and `spread` as floats, which is accurate in this basis."""
        return exact.floats(self.centre), exact.floats(self.spread)

    @cached_property
    def mean(self) -> Floats:
        """The mean coefficients of the powers of x, from the constant up."""
        with exact.precision(self.basis.digits(self.degree)):
            return exact.floats(self.basis.to_powers(self.degree) @ self.centre)

    @cached_property
    def covariance(self) -> Floats:
        """Their covariance; for a Student-t its scale matrix, as classical least squares gives."""
        with exact.precision(self.basis.digits(self.degree)):
            spread = self.basis.to_powers(self.degree) @ self.spread
            return exact.floats(spread @ spread.T)


def flat_posterior(fit: Factorisation, degree: int) -> Posterior:
    """The posterior under a flat prior: least squares with the classical normal or Student-t."""
    sigma, dof = fit.sigma, math.inf
    if sigma is None:
        dof = fit.dof(degree)
        sigma = math.sqrt(fit.floored_rss[degree] / dof)
    with exact.precision(fit.basis.digits(degree)):
        upper, target, _ = fit.system(degree)
        inverse = exact.invert_upper(upper)
        return Posterior(fit.basis, inverse @ target, inverse * exact.decimals(sigma), sigma, dof)
