"""What the report says, block by block."""

from collections.abc import Iterator, Mapping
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
from polyev.views import sentences, verdicts
from polyev.views.equations import equation_lines, has_equation
from polyev.views.formats import chance, significant
from polyev.views.report.discussion import reasons, trend
from polyev.views.report.markup import Block, bullets, heading, picture, strong, verbatim
from polyev.views.tables import Table, degrees, points, probability_cell


def title(result: Report | Calibration) -> str:
    """The report's title."""
    subject = "The curve of" if result.shape.kinds else "Polynomial degree of"
    subject = subject if isinstance(result, Report) else "Calibration with"
    name, series = PurePath(result.data.source.file_name).name, result.data.source.series
    return f"{subject} {name}" if series is None else f"{subject} {name}, {series}"


def blocks(
    result: Report | Calibration, command: str | None, checksums: Mapping[str, str]
) -> Iterator[Block]:
    """The whole report, from its title to what it takes to repeat it."""
    yield heading(title(result), 1)
    yield from _analysis(result) if isinstance(result, Report) else _calibration(result)
    yield heading("To repeat this")
    facts = [f"polyev {__version__}, seed {result.model.seed}"]
    facts += [f"SHA-256 of {path}: {digest}" for path, digest in checksums.items()]
    yield verbatim([command, "", *facts] if command else facts)


def fit_blocks(result: Result) -> Iterator[Block]:
    """What was fitted, its curve and its residuals. A notebook shows a fit by these."""
    yield bullets(
        [*sentences.settings_lines(result), f"Curve: {sentences.curves_used(result.shown)}"]
    )
    yield strong(verdicts.curve_verdict(result.shown))
    yield verbatim(equation_lines(result.shown))
    yield from sentences.residual_lines(result)


def _calibration(result: Calibration) -> Iterator[Block]:
    yield from fit_blocks(result)
    yield picture("curve.png", "The standards, the curve, the limits and the unknowns")
    yield from _warnings(result)
    yield heading("Limits")
    yield strong(sentences.limits_line(result))
    if result.limits.decision is not None:
        yield (
            "These are for one reading. A result under the decision limit for its number of "
            "readings cannot be told from a blank, and is flagged as below detection. A true "
            "amount at the detection limit is seldom missed. At the quantification limit, an "
            "interval first narrows to a third of its value on each side."
        )
    if tables := points.unknowns_tables(result, whole=True):
        yield heading("Unknowns")
        yield from tables
    yield heading("Standards")
    yield points.standards_table(result, whole=True)
    yield picture("residuals.png", "Residuals against x")
    yield from _coefficients(result.fitted)


def _analysis(report: Report) -> Iterator[Block]:
    evidence = report.evidence
    yield strong(verdicts.evidence_verdict(evidence))
    # Where a stated level was simply taken, the last line of the settings gives it.
    yield sentences.noise_line(report) or sentences.settings_lines(report)[-1]
    if evidence.shown is not evidence.fitted:
        yield f"As asked, the curve, predictions and checks are of degree {evidence.fit.degree}."
    yield verbatim(equation_lines(evidence.shown))
    yield picture("curve.png", "The data and the curve")
    yield from _warnings(report)
    yield heading("Why this curve" if report.shape.kinds else "Why this degree")
    yield reasons(report)
    yield heading("The data and the model")
    noise = sentences.noise_line(report)
    yield bullets(line for line in sentences.settings_lines(report) if line != noise)
    yield from _kinds(report)
    yield from _scores(report)
    yield from _coefficients(report.shown)
    yield from _predictions(report)
    yield from _checks(report.evidence)
    yield from _sensitivity(report)


def _warnings(result: Result) -> Iterator[Block]:
    if result.warnings:
        yield heading("Warnings")
        yield bullets([notice.message for notice in result.warnings])


def _scores(report: Report) -> Iterator[Block]:
    yield heading("Fit: the log-likelihood")
    yield f"{trend(report.loglik)} {verdicts.loglik_verdict(report.loglik)}"
    yield picture("loglik.png", "Log-likelihood against degree")
    scores = degrees.loglik_table(report.loglik)
    yield scores.replacing(note=f"{scores.note} Each criterion's winner is in bold.")
    yield heading("Support: the evidence")
    yield (
        "A model's evidence is the probability of the data under it. The model's own probability "
        "is in proportion to that times its prior probability. Logs are natural."
    )
    if report.model.absolute:
        yield (
            "A difference of 1 in the logs is a nat. B, in the verdict, is the ratio of the "
            "runner-up's evidence to the winner's."
        )
    yield picture("evidence.png", "The evidence")
    yield degrees.evidence_table(report.evidence)


def _kinds(report: Report) -> Iterator[Block]:
    rows = [
        [f"{part}: {kind}", probability_cell(probability), "yes" if kind in found.kinds else "no"]
        for part, found in (("shape", report.fitted.shape), ("noise", report.noise))
        for kind, probability in found.probabilities.items()
        if probability  # a kind that cannot apply was never weighed
    ]
    if rows and report.fitted.weights.mixture:
        yield heading("The shape and the noise")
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
    yield heading(f"The {subject} of degree {equation.degree}")
    yield degrees.equation_table(equation, shown)
    kind = "least-squares coefficients and their standard errors"
    if shown.model.absolute:
        kind = f"posterior means and standard deviations under the {shown.model.prior} prior"
    elif shown.noise.kinds:
        kind = f"generalised {kind}, under the most probable noise"
    yield f"These are {kind}. They are correlated, so keep every digit to reproduce the curve."


def _predictions(report: Report) -> Iterator[Block]:
    predictive = report.predictive
    yield heading("Predictions")
    text = f"Prediction: {sentences.curves_used(predictive.fitted)}."
    if report.model.absolute:
        text += (
            " The plug-in takes one curve as exact. The posterior predictive also allows for doubt "
            "about the coefficients."
        )
    yield " ".join([text, *sentences.lesson_notes(predictive)])
    yield picture("predictive.png", "The data, and the band in which new readings should fall")
    yield points.predictive_table(predictive)


def _checks(evidence: Evidence) -> Iterator[Block]:
    yield heading("Check of the fit")
    # A stand-in's residuals say nothing of the curve.
    if not evidence.shown.weights.has_rival:
        yield (
            f"These checks look at the whitened residuals of the least-squares fit of degree "
            f"{evidence.check.degree}. Whitening takes out what the noise accounts for: an unequal "
            "spread, any error that neighbours share, and most of a stray. What is left, once any "
            "cycles and steps are taken off, should look like plain noise."
        )
        yield bullets(_findings(evidence))
    yield from sentences.residual_lines(evidence)
    yield picture("residuals.png", "Residuals against x")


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
    for name, rows in zip(("Outlying", "Dominating"), check.odd_points, strict=True):
        places = source.places(regression.sample.dataset_rows(rows)) if len(rows) else "none found"
        yield f"{name} points: {places}."


def _sensitivity(report: Report) -> Iterator[Block]:
    yield heading("Sensitivity")
    yield "The best degree, and its probability, when the question is put in other ways."
    yield degrees.sensitivity_table(report)
    if any(row.setting == "gaussian prior" for row in report.sensitivity):
        yield "The gaussian prior depends on the units and origin of x, so it may dissent for that."
