"""Weighs noise settings and degrees against each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.data.dataset import Dataset
from polyev.inference import degrees as ranges
from polyev.inference.candidates import Candidate, Regression
from polyev.inference.model import Model
from polyev.noise.base import Setting
from polyev.noise.plain import Plain
from polyev.numerics.factorisation import Factorisation


def probabilities(log_evidence: Floats) -> Floats:
    """Evidences as probabilities that sum to 1."""
    odds = np.exp(log_evidence - log_evidence.max())
    return np.asarray(odds / odds.sum())


@dataclass(frozen=True, eq=False)
class Weights:
    """The evidence of each degree under each setting.

    Attributes
    ----------
    ceiling
        Where the data end a default range of degrees.
    scores
        The log evidence : (settings, degrees) and its standard error : (degrees,), if finding the
        range has given them already.
    """

    regressions: Sequence[Regression]
    degrees: tuple[int, ...]
    ceiling: ranges.Ceiling
    scores: tuple[Floats, Floats] | None = None

    @cached_property
    def table(self) -> tuple[Floats, Floats]:
        """`scores`, computed now if need be. `loglik` never asks, and so integrates nothing."""
        if self.scores is not None:
            return self.scores
        values, errors = np.stack([r.prior.log_evidence(self.degrees) for r in self.regressions], 1)
        if len(self.regressions) > 1:
            values += [[r.prior.log_baseline + r.setting.log_weight] for r in self.regressions]
        if not (finite := np.isfinite(values).all(axis=0)).all():
            raise DataError(
                f"the log evidence of degree {self.degrees[finite.argmin()]} is too large for a "
                "float, because its prior is so far from the data. Check the coefficients, or "
                "lower --max-degree."
            )
        return values, errors.max(axis=0)

    @cached_property
    def log_evidence(self) -> Floats:
        """The log evidence of each degree, summed over the settings."""
        return np.asarray(np.logaddexp.reduce(self.table[0], axis=0))

    @property
    def best_degree(self) -> int:
        """The degree with the highest evidence; of equals, the lowest."""
        return self.degrees[self.log_evidence.argmax() if len(self.degrees) > 1 else 0]

    @cached_property
    def joint(self) -> Floats:
        """The probability of each (setting, degree)."""
        if len(self.regressions) == len(self.degrees) == 1:
            return np.ones((1, 1))
        return probabilities(self.table[0])

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """The candidates that predictions mix."""
        return tuple(
            Candidate(self.regressions[row], self.degrees[column], float(self.joint[row, column]))
            for row, column in np.argwhere(self.joint)
        )

    def candidate(self, degree: int) -> Candidate:
        """A degree under its most probable setting."""
        own = [candidate for candidate in self.candidates if candidate.degree == degree]
        return max(own, key=lambda candidate: candidate.probability)

    @property
    def leading(self) -> Regression:
        """The data under the most probable setting."""
        if len(self.regressions) == 1:
            return self.regressions[0]
        return self.candidate(self.best_degree).regression


def weigh(points: Dataset, model: Model, max_degree: int | None, degree: int | None) -> Weights:
    """Find the range of degrees, and set up the settings to weigh over it."""
    asked = ranges.asked_degrees(points, model, max_degree, degree)
    sigma, scans = model.noise.sigma, model.prior_class.scans
    top = ranges.SCAN_TOP + ranges.BEYOND_BEST if scans else ranges.USUAL_TOP
    if asked:
        # The χ² check looks at the usual range too, so that a short range is not taken for noise.
        top = asked[-1] if sigma is None else max(asked[-1], ranges.USUAL_TOP)
    top = min(top, max([points.n_points - 1, *asked]))
    regression = Regression(points, model, Setting((Plain(0, points.x, model.noise.errors),)), top)
    ceiling = ranges.default_ceiling(regression.factorisation, sigma)
    if asked:
        by_max_degree = degree is None and not points.coefficients
        _check_fits(regression.factorisation, points, model, asked[-1], by_max_degree)
        return Weights([regression], asked, ceiling)
    ranges.ceiling(regression.factorisation, sigma is None).check(0, "Add points.")
    degrees = tuple(range(max(0, min(top, ceiling.degree)) + 1))
    if not scans:
        return Weights([regression], degrees, ceiling)
    values, errors = regression.prior.log_evidence(degrees)
    count = ranges.default_top(values) + 1
    return Weights([regression], degrees[:count], ceiling, (values[None, :count], errors[:count]))


def _check_fits(
    fit: Factorisation, points: Dataset, model: Model, degree: int, by_max_degree: bool
) -> None:
    """A proper prior needs no least-squares fit, unless it is to be centred on one."""
    prior = model.prior_class
    if by_max_degree or not prior.proper or (prior.centred and not points.coefficients):
        spare = model.noise.sigma is None and not prior.proper
        ranges.ceiling(fit, spare).check(degree, "Ask for a lower degree.")
