"""The data under one noise setting, and the (setting, degree) candidates that a fit weighs."""

from dataclasses import dataclass, field
from functools import cached_property

from polyev.data.dataset import Dataset
from polyev.inference.model import Model
from polyev.noise.base import Setting
from polyev.numerics.factorisation import Factorisation, factorise
from polyev.priors.base import Prior
from polyev.priors.posterior import Posterior


@dataclass(frozen=True, eq=False)
class Regression:
    """The data under one setting, factorised up to degree `top` when first needed."""

    points: Dataset = field(repr=False)
    model: Model = field(repr=False)
    setting: Setting
    top: int

    @cached_property
    def factorisation(self) -> Factorisation:
        x, y = self.points.x, self.points.y
        return factorise(x, y, self.setting.whitening(x), self.model.noise.sigma, self.top)

    @cached_property
    def prior(self) -> Prior:
        model = self.model
        return model.prior_class(
            self.factorisation, model.width, self.points.coefficients, model.seed
        )


@dataclass(frozen=True, eq=False)
class Candidate:
    """One degree under one setting, with its probability. It has its own basis."""

    regression: Regression
    degree: int
    probability: float

    @cached_property
    def posterior(self) -> Posterior:
        return self.regression.prior.posterior(self.degree)
