"""What the report says, as blocks of plain text. It is written once, for Markdown and HTML."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath

from polyev import __version__
from polyev.base.errors import plural
from polyev.fitted import Fit
from polyev.results.base import Result
from polyev.results.calibration import Calibration
from polyev.results.equation import formula_equation
from polyev.results.evidence import Evidence
from polyev.results.parts import is_smooth
from polyev.results.report import Report
from polyev.results.residuals import summarise_residuals
from polyev.views import sentences, verdicts
from polyev.views.equations import equation_lines, has_equation
from polyev.views.formats import chance, significant
from polyev.views.report.discussion import reasons, trend
from polyev.views.tables import Table, degrees, points, probability_cell

# About how many characters of a table fit across a phone, and the columns that stay together.
PHONE_WIDTH, LEADING_COLUMNS = 50, 4


@dataclass(frozen=True)
class Verdict:
    text: str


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
Block = str | Verdict | Heading | Bullets | Verbatim | Picture | Table


def title(result: Report | Calibration) -> str:
    """The report's title."""
    subject = "The curve of" if result.shape.kinds else "Polynomial degree of"
    subject = subject if isinstance(result, Report) else "Calibration with"
    name, series = PurePath(sentences.input_name(result.data)).name, result.data.source.series
    return f"{subject} {name}" if series is None else f"{subject} {name}, {series}"


def blocks(
    result: Report | Calibration, command: str | None, checksums: Mapping[str, str]
) -> Iterator[Block]:
    """The whole report, from its title to what it takes to repeat it."""
    yield Heading(title(result), 1)
    yield from _analysis(result) if isinstance(result, Report) else _calibration(result)
    yield Heading("To repeat this")
    facts = [f"polyev {__version__}, seed {result.model.seed}"]
    facts += [f"SHA-256 of {path}: {digest}" for path, digest in checksums.items()]
    yield Verbatim([command, "", *facts] if command else facts)


def _calibration(result: Calibration) -> Iterator[Block]:
    fit = result.fitted
    settings = [*sentences.settings_lines(result), verdicts.shape_verdict(fit)]
    yield Bullets([*filter(None, settings), f"Curve: {sentences.curves_used(fit)}"])
    yield Verbatim(equation_lines(fit))
    yield from sentences.residual_lines(result.residuals, fit)
    yield Picture("curve.png", "The standards, the curve, the limits and the unknowns")
    yield from _warnings(result)
    yield Heading("Limits")
    yield Verdict(sentences.limits_line(result))
    if result.limits.decision is not None:
        yield (
            "These are for one reading. A result under the decision limit for its number of "
            "readings cannot be told from a blank, and is flagged as below detection. A true "
            "amount at the detection limit is seldom missed. From the quantification limit up, an "
            "interval reaches no further than a third of its value."
        )
    if tables := points.unknowns_tables(result, whole=True):
        yield Heading("Unknowns")
        yield from tables
    yield Heading("Standards")
    yield points.standards_table(result, whole=True)
    yield Picture("residuals.png", "Residuals against x")
    yield from _coefficients(fit)


def _analysis(report: Report) -> Iterator[Block]:
    yield from _opening(report)
    yield Heading("Why this curve" if report.shape.kinds else "Why this degree")
    yield reasons(report)
    yield Heading("The data and the model")
    noise = sentences.noise_line(report)
    yield Bullets([line for line in sentences.settings_lines(report) if line != noise])
    yield from _kinds(report)
    yield from _scores(report)
    yield from _coefficients(report.shown)
    yield from _predictions(report)
    yield from _checks(report.evidence)
    yield from _sensitivity(report)


def _opening(report: Report) -> Iterator[Block]:
    """What a reader needs on the first screen, and then any warnings."""
    evidence = report.evidence
    yield Verdict(verdicts.evidence_verdict(evidence))
    # Where a stated level was simply taken, the last line of the settings gives it.
    yield sentences.noise_line(report) or sentences.settings_lines(report)[-1]
    if evidence.shown is not evidence.fitted:
        yield f"As asked, the curve, predictions and checks are of degree {evidence.fit.degree}."
    yield Verbatim(equation_lines(evidence.shown))
    yield Picture("curve.png", "The data and the curve")
    yield from _warnings(report)


def _warnings(result: Result) -> Iterator[Block]:
    if result.warnings:
        yield Heading("Warnings")
        yield Bullets([notice.message for notice in result.warnings])


def _scores(report: Report) -> Iterator[Block]:
    yield Heading("Fit: the log-likelihood")
    yield f"{trend(report.loglik)} {verdicts.loglik_verdict(report.loglik)}"
    yield Picture("loglik.png", "Log-likelihood against degree")
    scores = degrees.loglik_table(report.loglik)
    yield from _narrow(replace(scores, note=f"{scores.note} Each criterion's winner is in bold."))
    yield Heading("Support: the evidence")
    yield (
        "A degree's evidence is the probability of the data under it. The degree's own probability "
        "is in proportion to that times its prior probability. Logs are natural."
    )
    if report.model.absolute:
        yield (
            "A difference of 1 in the logs is a nat. B, in the verdict, is the ratio of the "
            "runner-up's evidence to the winner's."
        )
    yield Picture("evidence.png", "Evidence against degree")
    yield from _narrow(degrees.evidence_table(report.evidence))


def _kinds(report: Report) -> Iterator[Block]:
    rows = [
        [f"{part}: {kind}", probability_cell(probability), "yes" if kind in found.kinds else "no"]
        for part, found in (("shape", report.fitted.shape), ("noise", report.noise))
        for kind, probability in found.probabilities.items()
        if probability  # a kind that cannot apply was never weighed
    ]
    if rows and report.fitted.weights.mixture:
        yield Heading("The shape and the noise")
        yield (
            "Each kind was weighed together with the degree. Kinds can occur together, and a "
            "polynomial in plain noise has none of them, so these need not sum to 1."
        )
        yield Table(
            ["kind", "probability that it is present", "in the best model"], rows, words=(0,)
        )


def _coefficients(shown: Fit) -> Iterator[Block]:
    if not has_equation(shown):
        return
    equation = formula_equation(shown)
    subject = "stand-in" if is_smooth(shown) else "polynomial" if shown.shape.kinds else "curve"
    yield Heading(f"The {subject} of degree {equation.degree}")
    yield degrees.equation_table(equation, shown)
    kind = "least-squares coefficients and their standard errors"
    if shown.model.absolute:
        kind = f"posterior means and standard deviations under the {shown.model.prior} prior"
    elif shown.noise.kinds:
        kind = f"generalised {kind}, under the most probable noise"
    yield f"These are {kind}. They are correlated, so keep every digit to reproduce the curve."


def _predictions(report: Report) -> Iterator[Block]:
    predictive = report.predictive
    yield Heading("Predictions")
    text = f"Prediction: {sentences.curves_used(predictive.fitted)}."
    if report.model.absolute:
        text += (
            " The plug-in takes one curve as exact. The posterior predictive also allows for doubt "
            "about the coefficients."
        )
    yield " ".join([text, *sentences.lesson_notes(predictive)])
    yield Picture("predictive.png", "The data, and the band in which new readings should fall")
    yield from _narrow(points.predictive_table(predictive))


def _checks(evidence: Evidence) -> Iterator[Block]:
    yield Heading("Check of the fit")
    # A stand-in's residuals say nothing of the curve.
    if not evidence.shown.weights.has_rival:
        yield (
            f"These checks look at the whitened residuals of the least-squares fit of degree "
            f"{evidence.check.degree}. Whitening takes out what the noise accounts for: an unequal "
            "spread, any error that neighbours share, and most of a stray. What is left, once any "
            "cycles and steps are taken off, should look like plain noise."
        )
        yield Bullets(list(_findings(evidence)))
    yield from sentences.residual_lines(summarise_residuals(evidence.shown), evidence.shown)
    yield Picture("residuals.png", "Residuals against x")


def _findings(evidence: Evidence) -> Iterator[str]:
    check, source, shown = evidence.check, evidence.data.source, evidence.shown
    regression = shown.best.regression
    freedom = f"{plural(check.dof, 'degree')} of freedom"
    if check.chi2_per_dof is not None:
        verdict = "consistent with the stated noise"
        if check.misfit:
            verdict = "too large for the stated noise"
        elif verdicts.has_warning(evidence, "noise_too_large"):
            verdict = "too small for the stated noise"
        yield f"chi2 per degree of freedom: {check.chi2_per_dof:.3g} on {freedom}, {verdict}."
    # Under unequal weights the scatter is in no unit of the user's, and the noise's line says more.
    if check.scatter is not None and regression.factorisation.whitening.weights is None:
        unit = f" in {shown.y_scale.label(source.y)}" if shown.y_scale.log else ""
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
    if len(strays := shown.stray_rows):
        yield f"Strays, which count for little: {source.places(strays)}."
    for name, rows in (("Outlying", check.outliers), ("Dominating", check.dominating)):
        places = source.places(regression.sample.dataset_rows(rows)) if len(rows) else "none found"
        yield f"{name} points: {places}."


def _sensitivity(report: Report) -> Iterator[Block]:
    yield Heading("Sensitivity")
    yield "The best degree, and its probability, when the question is put in other ways."
    yield degrees.sensitivity_table(report)
    if any(row.setting == "gaussian prior" for row in report.sensitivity):
        yield "The gaussian prior depends on the units and origin of x, so it may dissent for that."


def _narrow(table: Table) -> list[Table]:
    """The table, or two that share its first column if it is too wide for a phone."""
    count = len(table.headers)
    width = sum(
        1 + max(len(text) for text in [*header.split(), *(row[k] for row in table.rows)])
        for k, header in enumerate(table.headers)
    )
    if width <= PHONE_WIDTH or count <= LEADING_COLUMNS:
        return [table]

    def part(kept: list[int], note: str) -> Table:
        rows = [[row[k] for k in kept] for row in table.rows]
        return replace(table, headers=[table.headers[k] for k in kept], rows=rows, note=note)

    first, rest = list(range(LEADING_COLUMNS)), [0, *range(LEADING_COLUMNS, count)]
    return [part(first, ""), part(rest, table.note)]
