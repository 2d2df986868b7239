"""The table of several inputs or series, with a row for each."""

import os
from collections.abc import Sequence

from polyev.results.base import Result
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.views.formats import fixed, significant
from polyev.views.inputs import series_label
from polyev.views.tables import Table, probability_cell


def summary_row(result: Result) -> dict[str, str]:
    """One fit's line, by header."""
    assert isinstance(result, Loglik | Evidence)
    level, noise = result.model.noise, "+".join(result.noise.kinds)
    if not noise:
        stated = significant(level.sigma) if level.kind == "known" else "error bars"
        noise = "plain" if level.kind == "unknown" else stated
    row = {"input": series_label(result.data), "points": f"{result.data.n_points:,}"}
    row |= {"prior": result.model.prior, "shape": "+".join(result.shape.kinds) or "-"}
    stands_in = result.fitted.weights.has_rival
    degree = f"({result.best_degree})" if stands_in else str(result.best_degree)
    row |= {"noise": noise, "best degree": degree}
    if isinstance(result, Loglik):
        return row | {"log-likelihood": fixed(result.best.log_likelihood, 2)}
    best, *rest = result.ranked
    row["probability"] = probability_cell(best.probability)
    row["next"] = str(rest[0].degree) if rest else "-"
    if result.n_draws:
        row["draws pick"] = str(result.sampled_best_degree)
    return row | {"warned": "yes" if result.warnings else "no"}


def summary_table(rows: Sequence[dict[str, str]]) -> Table:
    """The rows, with what they all share moved to the note."""
    folder = "".join(rows[0]["input"].rpartition(os.sep)[:2])
    while not all(row["input"].startswith(folder) for row in rows):
        folder = "".join(folder[:-1].rpartition(os.sep)[:2])
    notes = [f"Inputs are in {folder}"] if folder else []
    rows = [row | {"input": row["input"].removeprefix(folder)} for row in rows]
    one_prior = len({row["prior"] for row in rows}) == 1
    if one_prior:
        notes.insert(0, f"Prior: {rows[0]['prior']}.")
    if any("(" in row["best degree"] for row in rows):
        notes.insert(0, "A degree in brackets only stands in for the curve.")
    if "probability" in rows[0]:
        notes.insert(0, "The probability is the best degree's, among degrees.")
    left_out = {"prior": one_prior, "shape": all(row["shape"] == "-" for row in rows)}
    headers = [header for header in rows[0] if not left_out.get(header)]
    words = tuple(k for k, h in enumerate(headers) if h in ("input", "prior", "shape", "noise"))
    spare = tuple(headers.index(header) for header in ("next", "points") if header in headers)
    cells = [[row[header] for header in headers] for row in rows]
    return Table(headers, cells, " ".join(notes), words=words, spare=spare)
