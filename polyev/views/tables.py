"""Results as tables of text, which the terminal and the report both draw."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyev.data.dataset import Source
from polyev.results.equation import Equation
from polyev.results.evidence import DegreeEvidence, Evidence
from polyev.results.loglik import DegreeFit, Loglik
from polyev.results.predictive import Predictive
from polyev.results.report import Report
from polyev.views.equations import power, symbols
from polyev.views.formats import fixed, from_log, literal, rounded, significant, to_within
from polyev.views.sentences import error_bar_note, input_name, percent

GRID_ROWS = 13


@dataclass(frozen=True)
class Table:
    """Plain text in rows. The columns in `words` are set left, and row `best` stands out.

    The columns in `spare` may be left out, in that sequence, where there is no room.
    """

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    best: int | None = None
    words: tuple[int, ...] = ()
    spare: tuple[int, ...] = ()


def _starred(degree: int, best: int) -> str:
    return f"{'* ' * (degree == best)}{degree}"


def loglik_table(result: Loglik) -> Table:
    """The likelihood and the criteria of each degree."""
    weighted = result.model.noise.errors is not None
    headers = ["degree", "log-likelihood", "chi2" if weighted else "RSS", "AIC", "BIC"]
    rows = [
        [
            _starred(row.degree, result.best_degree),
            fixed(row.log_likelihood),
            significant(row.rss, 5),
            fixed(row.aic, 2),
            fixed(row.bic, 2),
            *([] if result.supplied else [significant(row.loo_mse, 5)]),
        ]
        for row in result.degrees
    ]
    note = "* highest likelihood, of the supplied coefficients."
    if not result.supplied:
        headers.append("LOO error")
        note = "* highest likelihood. LOO error: mean squared leave-one-out error."
    return Table(headers, rows, note, result.degrees.index(result.best))


def coefficient_table(result: Loglik) -> Table:
    """The least-squares coefficients of every degree, with the digits that keep its curve."""
    x = symbols(result.data.source)[0]
    reach = float(np.abs(result.data.x).max()) or 1.0, float(np.ptp(result.data.x))
    rows = [
        [
            str(row.degree) * (k == 0),
            {0: "1", 1: x}.get(k, f"{x}^{k}"),
            *_term(result, row, k, reach),
        ]
        for row in result.degrees
        for k in range(row.degree + 1)
    ]
    headers = ["degree", "term", "coefficient", "standard error"]
    if result.centre is None:
        return Table(headers, rows, words=(1,))
    shift = f"{'-' if result.centre > 0 else '+'} {abs(result.centre):.15g}"
    note = (
        f"centred: the coefficient of the same power of ({x} {shift}). Compute with these: "
        f"so far from zero, plain powers of {x} soon need more digits than a float has."
    )
    return Table([*headers, "centred"], rows, note, words=(1,))


def _term(result: Loglik, row: DegreeFit, k: int, reaches: tuple[float, float]) -> list[str]:
    error = None if row.standard_errors is None else row.standard_errors[k]
    slack = result.slack(row) / (row.degree + 1)

    def digits(value: float, reach: float) -> str:
        if not value or not math.isfinite(value):
            return significant(value)
        needed = math.log10(abs(value)) - math.log10(slack) + k * math.log10(reach)
        return f"{value:.{min(max(math.ceil(needed) + 1, 3), 17)}g}"

    cells = [digits(row.coefficients[k], reaches[0]), significant(error, 3)]
    if row.centred_coefficients is not None:
        cells.append(digits(row.centred_coefficients[k], reaches[1]))
    return cells


def evidence_table(result: Evidence) -> Table:
    """The evidence and probability of each degree, with any N-draw estimate beside them."""
    headers = ["degree", "log evidence", "evidence", "probability"]
    notes = ["* highest evidence" + ("." if result.model.absolute else ", relative to degree 0.")]
    if error := max(row.error for row in result.degrees):
        notes.append(f"Standard error of the log evidence: at most {error:.1g}.")
    if result.n_draws:
        headers += [f"log of {result.n_draws:,} draws", "its error", "effective samples"]
    rows = [
        [
            _starred(row.degree, result.best_degree),
            fixed(row.log_evidence),
            from_log(row.log_evidence),
            _probability(row.probability),
            *_sampled(row),
        ]
        for row in result.degrees
    ]
    return Table(headers, rows, " ".join(notes), result.degrees.index(result.ranked[0]), spare=(2,))


def _probability(value: float) -> str:
    text = f"{value:.4f}"
    return {"0.0000": "<0.0001", "1.0000": ">0.9999"}.get(text, text)


def _sampled(row: DegreeEvidence) -> list[str]:
    if (sampled := row.sampled) is None:
        return []
    return [
        fixed(sampled.log_evidence, 2 if sampled.collapsed else 4),
        "collapsed" if sampled.error is None else significant(sampled.error, 2),
        f"{sampled.effective_samples:.{int(sampled.effective_samples < 100)}f}",
    ]


def predictive_table(result: Predictive) -> Table:
    """Every `at` value, or a few points of the grid."""
    points, source = result.points, result.data.source
    count = len(points.x)
    shown = np.arange(count)
    notes = ["The interval and sd are for a new reading.", error_bar_note(result)]
    if not len(result.query.at) and count > GRID_ROWS + 2:
        rows = min(range(9, GRID_ROWS + 3), key=lambda rows: ((count - 1) % (rows - 1), -rows))
        rows = rows if result.query.grid else GRID_ROWS
        shown = np.linspace(0, count - 1, rows).round().astype(int)
        notes.append(f"{rows} of {count:,} grid points are shown; --json gives all.")
    if points.extrapolated[shown].any():
        notes.insert(0, "* extrapolated.")
    step = np.ptp(points.x) / len(shown)
    exact_x = len(result.query.at) or not step
    level = percent(result.query.level)
    # An exact fit has no error to round to, so ten digits are the most that is shown.
    error = np.minimum(points.sd, (points.upper - points.lower) / 2)
    error = np.maximum(error, 1e-7 * np.maximum(abs(points.lower), abs(points.upper)))
    table = [
        [
            "* " * bool(points.extrapolated[k])
            + (f"{points.x[k]:.15g}" if exact_x else _trimmed(to_within(points.x[k], step / 10))),
            *(to_within(v[k], error[k]) for v in (points.mean, points.lower, points.upper)),
            *(significant(v[k], 3) for v in (points.sd, points.curve_sd, points.plugin_sd)),
        ]
        for k in shown
    ]
    x, y = (re.sub(r"(\S{13})\S{4,}", r"\1...", name) for name in (source.x, source.y))
    headers = [
        x,
        f"predicted {y}",
        f"{level} lower",
        f"{level} upper",
        "sd",
        "curve sd",
        "plug-in sd",
    ]
    return Table(headers, table, " ".join(filter(None, notes)), spare=(6, 5, 4))


def _trimmed(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number and "e" not in number else number


def equation_table(equation: Equation, source: Source) -> Table:
    """The terms of the winning curve with their standard errors, centred if x is far from zero."""
    form, x = equation.centred or equation.plain, symbols(source)[0]
    rows = [
        [power(form, x, k) or "constant", literal(rounded(value, place)), f"{float(error):.3g}"]
        for k, (value, error, place) in enumerate(
            zip(form.coefficients, form.standard_errors, form.places, strict=True)
        )
    ]
    return Table(["term", "coefficient", "standard error"], rows, words=(0,))


def sensitivity_table(report: Report) -> Table:
    """The winner under each other setting."""
    best = report.evidence.ranked[0]
    rows = [(f"as reported ({report.model.prior})", best.degree, _probability(best.probability))]
    rows += [
        (
            row.setting,
            row.best_degree,
            "-" if row.probability is None else _probability(row.probability),
        )
        for row in report.sensitivity
    ]
    cells = [[str(cell) for cell in row] for row in rows]
    return Table(["setting", "best degree", "probability"], cells, best=0, words=(0,))


def summary_row(result: Loglik | Evidence) -> dict[str, str]:
    """One input's line in the table of several, by header."""
    row = {"input": input_name(result.data), "points": f"{result.data.n_points:,}"}
    row |= {"prior": result.model.prior, "noise": significant(result.model.noise.sigma)}
    if result.model.noise.kind != "known":
        row["noise"] = result.model.noise.kind
    row["best degree"] = str(result.best_degree)
    if isinstance(result, Loglik):
        return row | {"log-likelihood": fixed(result.best.log_likelihood, 2)}
    best, *rest = result.ranked
    row |= {
        "probability": _probability(best.probability),
        "next": str(rest[0].degree) if rest else "-",
    }
    if result.n_draws:
        row["draws pick"] = str(result.sampled_best_degree)
    return row | {"warned": "yes" if result.warnings else "no"}


def summary_table(rows: Sequence[dict[str, str]]) -> Table:
    """One line for each of several inputs."""
    folder = "".join(rows[0]["input"].rpartition(os.sep)[:2])
    while not all(row["input"].startswith(folder) for row in rows):
        folder = "".join(folder[:-1].rpartition(os.sep)[:2])
    cells = [[*(row | {"input": row["input"].removeprefix(folder)}).values()] for row in rows]
    return Table(list(rows[0]), cells, folder and f"Inputs are in {folder}", words=(0, 2, 3))
