"""The exercise's prior: each coefficient is Uniform(b_k − h, b_k + h), and the noise is known.

With β = b + h·u the log-likelihood is quadratic in u, so the evidence is the mean of a Gaussian
over the cube [−1, 1]^d, which `polyev.numerics.integral` computes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from polyev.base.arrays import Decimals, Floats
from polyev.base.progress import track
from polyev.base.records import Record
from polyev.numerics import exact
from polyev.numerics.factorisation import Factorisation
from polyev.priors.base import INTEGRAL, POSTERIOR, DrawablePrior, Quadratic
from polyev.priors.posterior import Posterior, WeightedDraws, flat_posterior

if TYPE_CHECKING:
    from polyev.numerics.integral.sampler import Sampler


class _Cube(Record, frozen=True):
    """Coefficients in the basis are ``centre + axes @ u``; the rest is as in `Quadratic`."""

    centre: Decimals
    axes: Decimals
    slope: Decimals
    gap: Decimals
    level: float


@dataclass(eq=False)
class Box(DrawablePrior):
    """A box round the supplied coefficients, or else round the least-squares fit."""

    _cubes: dict[int, _Cube] = field(default_factory=dict, init=False)
    _samplers: dict[int, Sampler] = field(default_factory=dict, init=False)

    uniform = True
    needs_known_noise = True
    centred = True
    scans = False
    remedy = "Check the coefficients, or raise --half-width."

    @property
    def _refined(self) -> Factorisation:
        return self.fit.refined_if_small(self.fit.basis.degree)

    def _cube(self, degree: int) -> _Cube:
        if degree not in self._cubes:
            fit = self._refined
            assert fit.sigma is not None
            if self.coefficients:
                centre = fit.basis.from_coefficients(self.coefficients[degree])
            else:
                centre = flat_posterior(fit, degree).centre
            with exact.precision(fit.basis.digits(degree)):
                upper, target, rest = fit.system(degree)
                axes = fit.basis.from_powers(degree) * exact.decimals(self.width)
                sigma = Decimal(fit.sigma)
                slope, gap = upper @ axes / sigma, (target - upper @ centre) / sigma
            level = fit.log_likelihood(float(rest))
            self._cubes[degree] = _Cube(centre, axes, slope, gap, level)
        return self._cubes[degree]

    def _sampler(self, degree: int) -> Sampler:
        from polyev.numerics.integral.sampler import build_sampler  # loglik never needs it

        if degree not in self._samplers:
            cube = self._cube(degree)
            self._samplers[degree] = build_sampler(cube.slope, cube.gap)
        return self._samplers[degree]

    def log_evidence(self, degrees: Sequence[int]) -> tuple[Floats, Floats]:
        values, errors = np.empty((2, len(degrees)))
        for row, degree in enumerate(track(degrees, len(degrees), "Integrating")):
            generator = self.generator(INTEGRAL, degree)
            log_mean, errors[row] = self._sampler(degree).integrate(generator)
            values[row] = self._cube(degree).level + log_mean
        return values, errors

    def excess_rss(self, degree: int) -> float:
        cube, fit = self._cube(degree), self._refined
        sampler = self._sampler(degree)
        with exact.precision(sampler.digits + fit.basis.digits(degree)):
            held = cube.centre + cube.axes @ sampler.mean
        return fit.rss_of(held) - float(fit.rss[min(degree, fit.supported)])

    def posterior(self, degree: int) -> Posterior:
        cube, sampler = self._cube(degree), self._sampler(degree)
        steps, weights = sampler.sample(self.generator(POSTERIOR, degree))
        mean = steps @ weights
        steps -= mean[:, None]
        variances, directions = np.linalg.eigh((steps * weights) @ steps.T)
        sds = np.sqrt(np.maximum(variances, 1e-12))
        with exact.precision(sampler.digits + self.fit.basis.digits(degree)):
            root = cube.axes @ sampler.root
            centre = cube.centre + cube.axes @ sampler.mean + root @ exact.decimals(mean)
            spread = root @ exact.decimals(directions * sds)
        sample = WeightedDraws((directions / sds).T @ steps, weights)
        assert self.fit.sigma is not None
        return Posterior(self.fit.basis, centre, spread, self.fit.sigma, sample=sample)

    def quadratic(self, degree: int) -> Quadratic:
        cube = self._cube(degree)
        with exact.precision(50):  # u = 2·draw − 1
            slope, gap = 2 * cube.slope, cube.gap + cube.slope.sum(axis=1)
        return Quadratic(exact.floats(slope), exact.floats(gap), cube.level)
