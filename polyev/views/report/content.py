"""What the report says, as blocks of plain text. It is written once, for Markdown and HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from polyev import __version__
from polyev.base.errors import plural
from polyev.results.evidence import Evidence
from polyev.results.report import Report
from polyev.views import sentences
from polyev.views.equations import equation_lines
from polyev.views.formats import chance, significant
from polyev.views.report.discussion import discussion, trend
from polyev.views.tables import Table, degrees, points


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Verbatim:
    lines: list[str]


@dataclass(frozen=True)
class Picture:
    file: str
    description: str


# A bare string is a paragraph.
Block = str | Heading | Bullets | Verbatim | Picture | Table


def title(report: Report) -> str:
    """The report's title."""
    return f"Polynomial degree of {PurePath(sentences.input_name(report.data)).name}"


def blocks(report: Report, command: str | None) -> Iterator[Block]:
    """The whole report, from the verdict down."""
    evidence, source = report.evidence, report.data.source
    yield Heading(title(report), 1)
    yield Bullets(sentences.settings_lines(report))
    yield Heading("Which degree is best")
    yield discussion(report)
    if report.warnings:
        yield Heading("Warnings")
        yield Bullets([notice.message for notice in report.warnings])

    yield Heading("Fit: the log-likelihood")
    yield f"{trend(report.loglik)} {sentences.loglik_verdict(report.loglik)}"
    yield Picture("loglik.png", "Log-likelihood against degree")
    yield degrees.loglik_table(report.loglik)
    yield Heading("Support: the evidence")
    yield (
        f"{sentences.evidence_verdict(evidence)} B is the ratio of two evidences. "
        "Logs are natural, and a difference of 1 in them is called a nat."
    )
    yield Picture("evidence.png", "Evidence against degree")
    yield degrees.evidence_table(evidence)

    yield Heading(f"The curve of degree {report.best_degree}")
    equation = evidence.fit
    yield Verbatim(equation_lines(equation, evidence.shown))
    yield degrees.equation_table(equation, evidence.shown)
    kind = "least-squares coefficients and their standard errors"
    if report.model.absolute:
        kind = f"posterior means and standard deviations under the {report.model.prior} prior"
    yield f"These are {kind}. They are correlated, so keep every digit to reproduce the curve."
    yield Heading("Predictions")
    yield (
        "The plug-in takes one curve as exact. The posterior predictive also allows for doubt "
        "about the coefficients, and averages over degree. Shaded ranges are extrapolated."
    )
    yield Picture("predictive.png", "The plug-in and the posterior predictive")
    yield points.predictive_table(report.predictive)

    yield Heading("Check of the fit")
    yield Bullets(list(_fit_findings(evidence)))
    yield Picture("residuals.png", "Residuals of the best degree")
    yield Heading("Sensitivity")
    yield "The best degree, and its probability, when the question is put in other ways."
    yield degrees.sensitivity_table(report)
    if any(row.setting == "gaussian prior" for row in report.sensitivity):
        yield "The gaussian prior depends on the units and origin of x, so it may dissent for that."

    yield Heading("To repeat this")
    facts = [f"polyev {__version__}, seed {report.model.seed}"]
    facts += [f"SHA-256 of {path}: {digest}" for path, digest in source.checksums.items()]
    yield Verbatim([command, "", *facts] if command else facts)


def _fit_findings(evidence: Evidence) -> Iterator[str]:
    check, source = evidence.check, evidence.data.source
    freedom = f"{plural(check.dof, 'degree')} of freedom"
    if check.chi2_per_dof is not None:
        verdict = "consistent with the stated noise"
        if check.misfit or sentences.has_warning(evidence, "noise_too_large"):
            verdict = f"too {'large' if check.misfit else 'small'} for the stated noise"
        yield f"chi2 per degree of freedom: {check.chi2_per_dof:.3g} on {freedom}, {verdict}."
    if check.scatter is not None:
        unit = "" if evidence.model.noise.errors is None else " at the median error bar"
        yield f"Residual standard deviation{unit}: {significant(check.scatter, 3)}, on {freedom}."
    if check.structure_tail is None:
        why = "the fit is exact" if check.exact else "there are too few points"
        yield f"Leftover structure: not tested, as {why}."
    else:
        yield (
            f"Leftover structure: {'found' if check.structured else 'none established'}. "
            f"Durbin-Watson is {check.durbin_watson:.2f}; noise alone gives one so low with "
            f"probability {chance(check.structure_tail)}, and the test asks for under 0.001."
        )
    for name, rows in (("Outlying", check.outliers), ("Dominating", check.dominating)):
        places = source.places(rows) if len(rows) else "none found"
        yield f"{name} points: {places}."
