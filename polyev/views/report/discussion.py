"""The paragraph on which degree is best and how far to trust that. Every claim is measured."""

from itertools import pairwise

from polyev.base.errors import listing, plural
from polyev.checks.sensitivity import FACTOR
from polyev.results.loglik import Loglik
from polyev.results.report import Report
from polyev.views.formats import from_log, significant
from polyev.views.sentences import (
    degrees_named,
    evidence_verdict,
    has_warning,
    sampling_verdict,
)


def discussion(report: Report) -> str:
    """The verdict and its reasons, as one paragraph."""
    parts = [_description(report), evidence_verdict(report.evidence), *_reasons(report)]
    return " ".join(filter(None, parts))


def reasons(report: Report) -> str:
    """The same paragraph without the verdict, for a page that has opened with it."""
    return " ".join(filter(None, [_description(report), *_reasons(report)]))


def _reasons(report: Report) -> list[str]:
    """Why the best fit need not be the best model, and how far to trust the verdict."""
    return [
        _exact_fit(report),
        trend(report.loglik),
        _fit_against_evidence(report),
        _role_of_noise(report),
        sampling_verdict(report.evidence),
        _robustness(report),
        *_cautions(report),
    ]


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


def _description(report: Report) -> str:
    """A warning up front, if the curve that was checked does not describe the data."""
    check, curve = report.evidence.check, "even the winning polynomial"
    if report.evidence.fit.degree != report.best_degree:
        curve = f"the curve of degree {report.evidence.fit.degree}"
    signs = ["its residuals follow a pattern"] if check.structured else []
    if check.misfit:
        signs.append(
            f"chi2 per degree of freedom is {significant(check.chi2_per_dof, 3)}, not near 1"
        )
    if has_warning(report, "prior_misses_fit"):
        return f"The prior keeps {curve} away from the data, which skews this."
    if not signs:
        return ""
    within = "" if check.structured else " within the stated noise"
    return f"{curve.capitalize()} does not describe these data{within}: {listing(signs)}."


def _exact_fit(report: Report) -> str:
    check = report.evidence.check
    if not check.exact:
        return ""
    text = f"A polynomial of degree {check.degree} passes through every point"
    if check.dof:
        return f"{text}, to rounding error, so higher degrees have nothing left to explain."
    return f"{text}, as one with that many coefficients always can."


def _fit_against_evidence(report: Report) -> str:
    winner, fittest = report.best_degree, report.loglik.best
    if len(report.loglik.degrees) == 1:
        return ""
    if fittest.degree == winner:
        return "Here the best fit is also the degree with the highest evidence."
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
        odds = f"{float(from_log(loss)):,g}" if loss < 13 else from_log(loss)
        text += f"yet degree {winner} is {odds} times as probable. "
    if report.loglik.supplied and not report.model.prior_class.centred:
        return f"{text}Under this prior the evidence takes no account of the supplied coefficients."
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
        "doubt about the noise, and asks more of a high degree, which could be imitating it."
    )


def _robustness(report: Report) -> str:
    if len(report.evidence.degrees) == 1:
        return ""
    others = [row for row in report.sensitivity if row.best_degree != report.best_degree]
    if not others:
        return f"The verdict survives all {len(report.sensitivity)} checks of its sensitivity."
    by_degree: dict[int, list[str]] = {}
    for row in others:
        name = row.setting
        if row.kind == "width":
            name = f"a {name}"
        elif row.kind == "prior":
            name = f"the {name}"
        by_degree.setdefault(row.best_degree, []).append(name)
    dissent = "; ".join(
        f"{listing(names)} {'picks' if len(names) == 1 else 'pick'} degree {degree}"
        for degree, names in by_degree.items()
    )
    if any(row.kind == "width" for row in others):
        return f"The verdict does not survive a change in the prior's width: {dissent}."
    return (
        f"The verdict survives a prior {FACTOR} times narrower or wider, "
        f"but not every check: {dissent}."
    )


def _cautions(report: Report) -> list[str]:
    regression, source = report.evidence.shown.best.regression, report.data.source
    outliers = regression.sample.dataset_rows(report.evidence.check.outliers)
    cautions = {
        "best_at_max_degree": "The winner is the highest degree tried, so none above is ruled out.",
        "noise_too_large": "The stated noise is well above the scatter, which can hide real terms.",
        "data_used_twice": "Each box is centred on the fit, so the data are used twice.",
        "outliers": f"Check {source.places(outliers)}, far off the curve.",
    }
    return [text for code, text in cautions.items() if has_warning(report, code)]
