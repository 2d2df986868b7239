"""The paragraph on which degree is best and how far to trust that. Every claim is measured."""

from itertools import pairwise

from polyev.base.errors import listing, plural
from polyev.results.loglik import Loglik
from polyev.results.report import FACTOR, Report
from polyev.views.formats import from_log, significant
from polyev.views.verdicts import DOUBTFUL, degrees_named, evidence_verdict, sampling_verdict

ARTICLES = {"width": "a ", "prior": "the "}
# The warnings that bear on the choice of a degree.
CAUTIONS = *DOUBTFUL, "exact_fit", "data_used_twice"


def discussion(report: Report) -> str:
    """The verdict, its reasons and the doubts about it, as one paragraph."""
    cautions = [notice.message for notice in report.warnings if notice.code in CAUTIONS]
    return " ".join([evidence_verdict(report.evidence), reasons(report), *cautions])


def reasons(report: Report) -> str:
    """Why the best fit need not be the best model, and how far to trust the verdict."""
    if report.fitted.weights.has_rival:
        return (
            "Each shape was weighed against polynomials of every degree, by the same evidence and "
            "with the same kinds of noise. The scores of the degrees only rank the polynomials "
            "that could stand in for the curve, and say nothing of how well the curve itself fits."
        )
    parts = [
        trend(report.loglik),
        _fit_against_evidence(report),
        _role_of_noise(report),
        sampling_verdict(report.evidence),
        _robustness(report),
    ]
    return " ".join(filter(None, parts))


def trend(loglik: Loglik) -> str:
    """How the log-likelihood moves with the degree."""
    rows = loglik.degrees
    if len(rows) == 1:
        return f"Only degree {rows[0].degree} was scored."
    steps = {high.degree: high.log_likelihood - low.log_likelihood for low, high in pairwise(rows)}
    rounding = 1e-9 * max(1.0, abs(loglik.best.log_likelihood))
    if falls := [degree for degree, step in steps.items() if step < -rounding]:
        text = "The likelihood does not rise with degree throughout: it falls at "
        text += degrees_named(falls)
        if loglik.supplied:
            return f"{text}, so the supplied curves are not all least-squares fits."
        if loglik.data.x_sigma is not None:
            return f"{text}, as it can when errors in x give each degree weights of its own."
        return f"{text}."
    rises = [degree for degree, step in steps.items() if step > rounding]
    if not rises:
        return "The likelihood is the same at every degree."
    if rises[-1] < rows[-1].degree:
        return f"The likelihood rises up to degree {rises[-1]} and is level from there."
    if len(rises) < len(steps):
        return "The likelihood never falls as the degree rises."
    return "The likelihood rises with every degree, since each added term can bend nearer the data."


def _fit_against_evidence(report: Report) -> str:
    winner, fittest = report.best_degree, report.loglik.best
    if len(report.loglik.degrees) == 1:
        return ""
    if fittest.degree == winner:
        return "Here the best fit is also the most probable degree."
    own = next(row for row in report.loglik.degrees if row.degree == winner)
    loser = next(row for row in report.evidence.degrees if row.degree == fittest.degree)
    gain, loss = fittest.log_likelihood - own.log_likelihood, -loser.log_bayes_factor
    text = f"Degree {fittest.degree} fits best, "
    if report.model.absolute:
        text += (
            f"{significant(gain, 3)} nats above degree {winner}, "
            f"yet its evidence is {significant(loss, 3)} nats lower. "
        )
    else:
        loss += report.evidence.ranked[0].log_prior - loser.log_prior
        odds = f"{float(from_log(loss)):,g}" if loss < 13 else from_log(loss)
        text += f"yet degree {winner} is {odds} times as probable. "
    if report.loglik.supplied and not report.model.prior_class.centred:
        return f"{text}Under this prior the evidence takes no account of the supplied coefficients."
    if loser.log_bayes_factor > 0:
        return f"{text}Its evidence is the higher, but it was less probable beforehand."
    text += "The evidence is the likelihood averaged over all the curves that the prior allows, "
    if fittest.degree < winner:
        return f"{text}not that of one curve, and degree {winner}'s do better on average."
    extra = plural(fittest.degree - winner, "more coefficient")
    return f"{text}and with {extra} the gain in fit does not make up for the many that miss."


def _role_of_noise(report: Report) -> str:
    """Likelihood and evidence rest on different noise once more than plain noise is in play."""
    if (mixture := report.fitted.weights.mixture) is None or mixture.is_plain:
        return ""
    return (
        "The likelihoods are all under the most probable noise. The evidence also allows for "
        "doubt about the noise and the shape. A high degree could be imitating either, so it has "
        "less probability beforehand."
    )


def _robustness(report: Report) -> str:
    if len(report.evidence.degrees) == 1:
        return ""
    others = [row for row in report.sensitivity if row.best_degree != report.best_degree]
    if not others:
        return f"The verdict survives all {len(report.sensitivity)} checks of its sensitivity."
    dissent = "; ".join(
        f"degree {degree} is picked by "
        + listing([ARTICLES.get(r.kind, "") + r.setting for r in others if r.best_degree == degree])
        for degree in sorted({row.best_degree for row in others})
    )
    if any(row.kind == "width" for row in others):
        return f"The verdict does not survive a change in the prior's width: {dissent}."
    return (
        f"The verdict survives a prior {FACTOR} times narrower or wider, "
        f"but not every check: {dissent}."
    )
