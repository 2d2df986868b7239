"""The polynomials in x: their evidence, and their fit under the most probable setting."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from polyev.algebra.sample import Sample
from polyev.algebra.scorer import Solved
from polyev.base.arrays import Floats, Integers
from polyev.base.blocks import map_blocks
from polyev.base.errors import DataError
from polyev.base.records import Record
from polyev.inference.degrees import Ceiling
from polyev.inference.model import Model
from polyev.noise.base import frees_scale
from polyev.numerics import exact
from polyev.numerics.factorisation import Factorisation, factorise
from polyev.priors.base import Prior
from polyev.priors.posterior import Posterior
from polyev.terms.base import Setting

if TYPE_CHECKING:
    from polyev.inference.mixture import Mixture


def probabilities(log_odds: Floats) -> Floats:
    """Odds as probabilities that sum to 1."""
    odds = np.exp(log_odds - log_odds.max())
    return np.asarray(odds / odds.sum())


class Regression(Record, frozen=True):
    """The data under one setting, factorised up to degree `top` when first needed.

    Attributes
    ----------
    solved
        If the setting has shapes: its fit, and the degree at which they are taken off y.
    """

    sample: Sample
    model: Model
    setting: Setting
    top: int
    solved: tuple[Solved, int] | None = None

    @property
    def sigma(self) -> float | None:
        """The size of the noise, or None if it is free."""
        return None if frees_scale(self.setting) else self.model.noise.sigma

    @cached_property
    def factorisation(self) -> Factorisation:
        sample, origin, sigma = self.sample, self.model.origin, self.sigma
        whitening = sample.covariance(self.setting.noise).whitening(sample.x)
        if self.solved is None:
            return factorise(sample.x, sample.y, whitening, sigma, self.top, origin)
        # The triangle has the shapes integrated out, so its standard errors allow for them.
        solved, degree = self.solved
        design, size = solved.design, solved.size(degree)
        shapes = (solved.root(degree) @ solved.upper[:size, -1])[: design.starts[-1]]
        constant = design.replacing(basis=design.basis.truncated(0))

        def less_shapes(rows: slice) -> Floats:
            columns, values = constant.values(sample.x[rows], sample.y[rows])
            count = len(columns) - constant.last_columns
            return np.asarray(sample.y[rows] - shapes[columns[:count]] @ values[:count])

        y = np.concatenate(list(map_blocks(less_shapes, len(sample.x), "Fitting")))
        triangle, last = np.eye(design.basis.degree + 2), design.last_columns
        triangle[-last:, -last:] = solved.upper[-last:, -last:]
        triangle *= np.where(np.diag(triangle) < 0, -1, 1)[:, None]
        points = design.axis.along(sample.x), y, whitening, sigma, design.basis, design.offset
        return Factorisation(*points, triangle, exact.decimals(triangle), solved.log_det)

    @cached_property
    def prior(self) -> Prior:
        model = self.model
        return model.prior_class(self.factorisation, model.width, model.coefficients, model.seed)


class Candidate(Record, frozen=True):
    """The polynomial of one degree, under one setting."""

    regression: Regression
    degree: int

    @cached_property
    def posterior(self) -> Posterior:
        return self.regression.prior.posterior(self.degree)


class Weights(Record, frozen=True):
    """The evidence and the prior of each degree.

    Attributes
    ----------
    regressions
        The data under the most probable setting. With errors in x, each degree has its own.
    ceiling
        Where the data end a default range of degrees.
    scores
        The log evidence and its standard error, if the search for the range has given them already.
    log_weights
        The log prior weight of each degree, or None if they are equally likely.
    mixture
        The other settings, if any were weighed.
    """

    regressions: Mapping[int, Regression]
    degrees: tuple[int, ...]
    ceiling: Ceiling
    scores: tuple[Floats, Floats] | None = None
    log_weights: Floats | None = None
    mixture: Mixture | None = None

    @cached_property
    def table(self) -> tuple[Floats, Floats]:
        """`scores`, computed now if need be. `loglik` never asks, and so integrates nothing."""
        if self.scores is not None:
            return self.scores
        values, errors = self.regressions[self.degrees[0]].prior.log_evidence(self.degrees)
        if not (finite := np.isfinite(values)).all():
            raise DataError(
                f"the log evidence of degree {self.degrees[finite.argmin()]} is too large for a "
                "float, because its prior is so far from the data. Check the coefficients, or "
                "lower --max-degree."
            )
        return values, errors

    @property
    def log_prior(self) -> Floats:
        """The log of the prior probability of each degree, among these."""
        weights = np.zeros(len(self.degrees)) if self.log_weights is None else self.log_weights
        return np.asarray(weights - np.logaddexp.reduce(weights))

    @cached_property
    def probabilities(self) -> Floats:
        if len(self.degrees) == 1:
            return np.ones(1)
        return probabilities(self.table[0] + (0 if self.log_weights is None else self.log_weights))

    @property
    def best_degree(self) -> int:
        """The most probable degree; of equals, the lowest."""
        return self.degrees[self.probabilities.argmax()]

    @property
    def is_shared(self) -> bool:
        """Whether one regression serves every degree."""
        return self.regressions[self.degrees[0]] is self.regressions[self.degrees[-1]]

    @property
    def leading(self) -> Regression:
        """The data under the most probable setting."""
        return self.regressions[self.degrees[0] if self.is_shared else self.best_degree]

    @property
    def setting(self) -> Setting:
        """The most probable setting, with any rival to the polynomial."""
        return self.mixture.leader[0] if self.mixture else Setting()

    @property
    def has_rival(self) -> bool:
        """Whether the polynomials only stand in for the most probable curve."""
        return self.setting != self.leading.setting

    @cached_property
    def stray_rows(self) -> Integers:
        """The dataset's rows that are more likely stray than not."""
        if self.mixture is None:
            return np.empty(0, np.int64)
        return np.sort(self.mixture.scorer.sample.dataset_rows(self.mixture.stray_rows))

    def least_squares(self, degrees: Sequence[int]) -> list[tuple[Factorisation, Sequence[int]]]:
        """The refined factorisations of the most probable setting, and the degrees of each."""
        if self.is_shared:
            return [(self.leading.factorisation.refined(degrees[-1]), degrees)]
        return [(self.regressions[d].factorisation.refined(d), [d]) for d in degrees]

    @cached_property
    def candidates(self) -> dict[int, Candidate]:
        return {degree: Candidate(self.regressions[degree], degree) for degree in self.degrees}

    @property
    def best(self) -> Candidate:
        """The best degree, under its most probable setting."""
        return self.candidates[self.best_degree]
