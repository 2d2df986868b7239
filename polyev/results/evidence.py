"""The evidence and probability of each degree."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.checks.doubts import fit_doubts, integral_doubts, range_doubts
from polyev.checks.residuals import FitCheck, check_fit
from polyev.inference.analysis import Analysis, Result
from polyev.priors.base import DrawablePrior
from polyev.priors.posterior import Posterior
from polyev.priors.sampling import Sampled, sample_evidence
from polyev.results.equation import Equation, equation_of


@dataclass(frozen=True)
class DegreeEvidence:
    """One degree's row.

    Attributes
    ----------
    error
        The standard error of `log_evidence`; 0 where nothing is sampled.
    log_bayes_factor
        Against the best degree.
    sampled
        The N-draw estimate, if one was asked for.
    """

    degree: int
    log_evidence: float
    error: float
    log_bayes_factor: float
    probability: float
    sampled: Sampled | None


@dataclass(frozen=True, eq=False)
class Evidence(Result):
    """The result of `polyev evidence`. `check` is of the best degree's least-squares fit."""

    degrees: tuple[DegreeEvidence, ...]
    n_draws: int | None
    check: FitCheck = field(repr=False)
    posterior: Callable[[int], Posterior] = field(repr=False)

    @property
    def ranked(self) -> list[DegreeEvidence]:
        """The rows, best first; of equals, the lower degree."""
        return sorted(self.degrees, key=lambda row: -row.log_evidence)

    @property
    def best_degree(self) -> int:
        return self.ranked[0].degree

    @property
    def sampled_best_degree(self) -> int | None:
        """The degree with the highest N-draw estimate."""
        scores = {row.degree: row.sampled.log_evidence for row in self.degrees if row.sampled}
        return max(scores, key=scores.__getitem__, default=None)

    @property
    def equation(self) -> Equation:
        """The posterior mean curve of the best degree."""
        return equation_of(self.posterior(self.best_degree), self.data)


def probabilities(log_evidence: Floats) -> Floats:
    """The probability of each degree, when all were equally likely beforehand."""
    odds = np.exp(log_evidence - log_evidence.max())
    return np.asarray(odds / odds.sum())


def weigh_degrees(analysis: Analysis) -> Evidence:
    """Weigh every degree of the analysis."""
    degrees, n_draws = analysis.degrees, analysis.options.n_draws
    if degrees == (0,) and analysis.options.max_degree is None and not analysis.data.coefficients:
        raise DataError(
            f"there is no degree to compare degree 0 with: {analysis.ceiling.reason}. "
            "Add points at other x, or fix the degree with --max-degree or --degree."
        )
    values, errors = analysis.log_evidence
    for degree, value in zip(degrees, values, strict=True):
        if not math.isfinite(value):
            raise DataError(
                f"the log evidence of degree {degree} is too large for a float, because its prior "
                "is so far from the data. Check the coefficients, or lower --max-degree."
            )
    sampled: list[Sampled | None] = [None] * len(degrees)
    if n_draws is not None:
        assert isinstance(analysis.prior, DrawablePrior)
        sampled = [*sample_evidence(analysis.prior, degrees, n_draws)]
    columns = (values, errors, values - values.max(), probabilities(values))
    rows = zip(degrees, *(column.tolist() for column in columns), sampled, strict=True)
    best = degrees[values.argmax()]
    check = check_fit(analysis.fit, best)
    warnings = (
        *analysis.warnings,
        *integral_doubts(degrees, errors),
        *range_doubts(analysis, best, check),
        *fit_doubts(analysis, best, check),
    )
    table = tuple(DegreeEvidence(*row) for row in rows)
    return Evidence(
        analysis.data, analysis.model, warnings, table, n_draws, check, analysis.posterior
    )
