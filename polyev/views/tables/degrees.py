"""Tables with a row for each degree or each term."""

import numpy as np

from polyev.fitted import Fit
from polyev.results.equation import Equation, Expansion
from polyev.results.evidence import DegreeEvidence, Evidence
from polyev.results.loglik import Loglik
from polyev.results.parts import trend_probabilities
from polyev.results.report import Alternative, Report
from polyev.views.equations import power, symbols
from polyev.views.formats import fixed, from_log, literal, rounded, significant
from polyev.views.tables import Table, probability_cell


def _starred(degree: int, best: int) -> str:
    return f"* {degree}" if degree == best else str(degree)


def loglik_table(result: Loglik) -> Table:
    """The likelihood and the criteria of each degree."""
    weighted = result.model.noise.errors is not None
    has_loo = any(row.loo_mse is not None for row in result.degrees)
    sums = "chi2" if weighted else "weighted RSS" if result.noise.kinds else "RSS"
    headers = ["degree", "log-likelihood", "largest residual", sums, "AIC", "BIC"]
    rows = [
        [
            _starred(row.degree, result.best_degree),
            fixed(row.log_likelihood),
            significant(row.largest_residual, 4),
            significant(row.rss, 5),
            fixed(row.aic, 2),
            fixed(row.bic, 2),
            *([significant(row.loo_mse, 5)] if has_loo else []),
        ]
        for row in result.degrees
    ]
    note = f"* highest likelihood{', of the supplied coefficients' * result.supplied}."
    if has_loo:
        headers.append("LOO error")
        note += " LOO error: mean squared leave-one-out error."
    if result.fitted.weights.leading.setting.shape:
        note += " Any cycles and steps are added to each polynomial."
    winners = {"log-likelihood": result.degrees.index(result.best)}
    for header, name in (("AIC", "aic"), ("BIC", "bic"), ("LOO error", "loo_mse")):
        scores = np.array([getattr(row, name) for row in result.degrees], np.float64)
        if not np.isnan(scores).all():
            winners[header] = int(np.nanargmin(scores))
    return Table(headers, rows, note, spare=(4,), winners=winners)


def coefficient_table(result: Loglik) -> Table:
    """The least-squares coefficients of every degree, with the digits that keep its curve."""
    x, rows = symbols(result.fitted)[0], []
    for row in result.degrees:
        equation = result.equation(row.degree)
        plain, centred = equation.plain, equation.centred
        for k in range(row.degree + 1):
            error = None if row.standard_errors is None else row.standard_errors[k]
            cells = ["" if k else str(row.degree), power(plain, x, k) or "1", _digits(plain, k)]
            cells.append(significant(error, 3))
            rows.append(cells if result.centre is None else [*cells, _digits(centred or plain, k)])
    headers = ["degree", "term", "coefficient", "standard error"]
    if result.centre is None:
        return Table(headers, rows, words=(1,))
    shift = f"{'-' if result.centre > 0 else '+'} {abs(result.centre):.15g}"
    note = (
        f"centred: the coefficient of the same power of ({x} {shift}). Compute with these: "
        f"so far from zero, plain powers of {x} soon need more digits than a float has."
    )
    return Table([*headers, "centred"], rows, note, words=(1,))


def _digits(form: Expansion, k: int, most: int = 17) -> str:
    """Those that keep the curve: at least three, and at most `most`."""
    value = form.coefficients[k]
    digits = min(max(value.adjusted() + 1 - form.places[k], 3), most)
    return literal(rounded(value, value.adjusted() + 1 - digits))


def evidence_table(result: Evidence) -> Table:
    """The probability of each degree. A proper prior adds the evidence, and any N-draw estimate."""
    if result.fitted.weights.has_rival:
        return _trend_table(result.fitted)
    shown, lowest = result.degrees, result.degrees[0]
    best, headers = shown.index(result.ranked[0]), ["degree", "probability", "log evidence"]
    rows = [
        [
            _starred(row.degree, result.best_degree),
            probability_cell(row.probability),
            fixed(row.log_evidence, 4 if result.model.absolute else 2),
        ]
        for row in shown
    ]
    if not result.model.absolute:
        note = f"Log evidence: the natural log of the odds against degree {lowest.degree}."
        if any(abs(row.log_prior - lowest.log_prior) >= 0.005 for row in shown):
            headers.append("log prior")
            for cells, row in zip(rows, shown, strict=True):
                cells.append(f"{row.log_prior - lowest.log_prior:z.2f}")
            note = f"The two natural logs add up to the log odds against degree {lowest.degree}."
        return Table(headers, rows, f"* most probable. {note}", best)
    headers.append("evidence")
    notes = ["* highest evidence."]
    if error := max(row.error for row in result.degrees):
        notes.append(f"Standard error of the log evidence: at most {error:.1g}.")
    if result.n_draws:
        headers += [f"mean of {result.n_draws:,} draws", "its log", "error of log", "eff. samples"]
    for cells, row in zip(rows, result.degrees, strict=True):
        cells += [from_log(row.log_evidence), *_sampled(row)]
    return Table(headers, rows, " ".join(notes), best, spare=(5,) if result.n_draws else ())


def _trend_table(fit: Fit) -> Table:
    """Beside a rival, the degrees would only rank polynomials that are all wrong."""
    chances = trend_probabilities(fit)
    rows = [
        [" + ".join(kinds) or "polynomial", probability_cell(p)] for kinds, p in chances.items()
    ]
    best = list(chances.values()).index(max(chances.values()))
    return Table(["shape", "probability"], rows, best=best, words=(0,))


def _sampled(row: DegreeEvidence) -> list[str]:
    if (sampled := row.sampled) is None:
        return []
    return [
        from_log(sampled.log_evidence),
        fixed(sampled.log_evidence, 2 if sampled.log_evidence > -1000 else 0),
        "collapsed" if sampled.error is None else significant(sampled.error, 2),
        f"{sampled.effective_samples:.{int(sampled.effective_samples < 100)}f}",
    ]


def equation_table(equation: Equation, fit: Fit) -> Table:
    """The terms of the winning curve with their standard errors, centred if x is far from zero."""
    form, x = equation.centred or equation.plain, symbols(fit, equation.shift)[0]
    rows = [
        [power(form, x, k) or "constant", _digits(form, k, 999), f"{float(error):.3g}"]
        for k, error in enumerate(form.standard_errors)
    ]
    return Table(["term", "coefficient", "standard error"], rows, words=(0,))


def sensitivity_table(report: Report) -> Table:
    """The winner under each other setting."""
    best = report.evidence.ranked[0]
    reported = Alternative(f"as reported ({report.model.prior})", "", best.degree, best.probability)
    cells = [
        [row.setting, str(row.best_degree), probability_cell(row.probability)]
        for row in (reported, *report.sensitivity)
    ]
    degree = "best stand-in" if report.fitted.weights.has_rival else "best degree"
    return Table(["setting", degree, "probability"], cells, best=0, words=(0,))
