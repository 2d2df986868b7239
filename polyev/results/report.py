"""The result of `polyev report`: the other three, and how far the verdict can be pushed."""

from dataclasses import dataclass

from polyev.checks.sensitivity import Alternative
from polyev.results.base import Result
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.predictive import Predictive


@dataclass(frozen=True, eq=False)
class Report(Result):
    """The result of `polyev.report`.

    Attributes
    ----------
    loglik, evidence, predictive
        The result of each of those functions.
    sensitivity
        The best degree under other priors and other ways of choosing.

    Examples
    --------
    >>> report = polyev.report(polyev.load("data/INPUT.mat"))
    >>> report.best_degree, report.loglik.best_degree
    (2, 6)
    """

    loglik: Loglik
    evidence: Evidence
    predictive: Predictive
    sensitivity: tuple[Alternative, ...]

    @property
    def best_degree(self) -> int:
        return self.evidence.best_degree
