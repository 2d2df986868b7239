"""The whole analysis: the other three results, and how far the verdict can be pushed."""

from dataclasses import dataclass

from polyev.checks.sensitivity import Alternative, alternatives
from polyev.inference.analysis import Analysis, Result
from polyev.prediction.predictive import Predictive, predict
from polyev.prediction.query import Query
from polyev.results.evidence import Evidence, weigh_degrees
from polyev.results.loglik import Loglik, score_degrees


@dataclass(frozen=True, eq=False)
class Report(Result):
    """The result of `polyev report`."""

    loglik: Loglik
    evidence: Evidence
    predictive: Predictive
    sensitivity: tuple[Alternative, ...]

    @property
    def best_degree(self) -> int:
        return self.evidence.best_degree


def analyse(analysis: Analysis) -> Report:
    """Run everything on one analysis, so that nothing is computed twice."""
    evidence, loglik = weigh_degrees(analysis), score_degrees(analysis)
    return Report(
        analysis.data,
        analysis.model,
        evidence.warnings,
        loglik,
        evidence,
        predict(analysis, Query(), evidence),
        tuple(alternatives(analysis, loglik)),
    )
