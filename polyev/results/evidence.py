"""The evidence and probability of each degree."""

from dataclasses import dataclass
from functools import cached_property

from polyev.checks.residuals import FitCheck, check_fit
from polyev.checks.warnings import find_warnings
from polyev.fitted import Fit
from polyev.priors.base import DrawablePrior
from polyev.priors.sampling import Sampled, sample_evidence
from polyev.results.base import Result


@dataclass(frozen=True)
class DegreeEvidence:
    """One degree's row.

    Attributes
    ----------
    error
        The standard error of `log_evidence`; 0 where nothing is sampled.
    log_bayes_factor
        Against the best degree.
    log_prior
        The log of its probability beforehand, among the degrees in the table.
    sampled
        The N-draw estimate, if one was asked for.
    """

    degree: int
    log_evidence: float
    error: float
    log_bayes_factor: float
    probability: float
    log_prior: float
    sampled: Sampled | None


@dataclass(frozen=True, eq=False)
class Evidence(Result):
    """The result of `polyev.evidence`.

    Attributes
    ----------
    degrees, ranked
        A row for each degree: ascending, and best first.
    best_degree, sampled_best_degree
        The most probable degree, and by the N-draw estimate if there is one.
    fit
        The best or the given degree's curve: `degree`, `coefficients`, `standard_errors`, `centre`
        and `centred_coefficients`.

    Examples
    --------
    >>> result = polyev.evidence(polyev.load("data/calibration.csv"))
    >>> [row.degree for row in result.ranked[:2]]
    [2, 3]
    """

    command = "evidence"
    degrees: tuple[DegreeEvidence, ...]
    n_draws: int | None

    @property
    def ranked(self) -> list[DegreeEvidence]:
        """The rows, best first; of equals, the lower degree."""
        return sorted(self.degrees, key=lambda row: -row.log_evidence - row.log_prior)

    @property
    def best_degree(self) -> int:
        return self.ranked[0].degree

    @property
    def sampled_best_degree(self) -> int | None:
        """The degree with the highest N-draw estimate."""
        scores = {row.degree: row.sampled.log_evidence for row in self.degrees if row.sampled}
        return max(scores, key=scores.__getitem__, default=None)

    @cached_property
    def check(self) -> FitCheck:
        return check_fit(self.shown)


def weigh_degrees(fit: Fit, shown: Fit) -> Evidence:
    """Tabulate every degree of the fit, and check the curve of `shown`."""
    regression, n_draws = fit.best.regression, fit.options.n_draws
    values, errors = fit.weights.table
    if not fit.model.absolute:
        values = values - values[0]
    sampled: list[Sampled | None] = [None] * len(fit.degrees)
    if n_draws is not None:
        assert isinstance(regression.prior, DrawablePrior)
        sampled = [*sample_evidence(regression.prior, fit.degrees, n_draws)]
    factors = values - values[fit.degrees.index(fit.best_degree)]
    columns = values, errors, factors, fit.weights.probabilities, fit.weights.log_prior
    rows = zip(fit.degrees, *(column.tolist() for column in columns), sampled, strict=True)
    table = tuple(DegreeEvidence(*row) for row in rows)
    return Evidence(fit, find_warnings(fit, shown), table, n_draws, asked=shown)
