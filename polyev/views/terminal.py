"""Draws results on a terminal, through Rich. Users' text is never read as markup."""

import re
from collections.abc import Sequence

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table as RichTable
from rich.text import Text

from polyev.results.base import Result
from polyev.results.calibration import Calibration
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.predictive import Predictive
from polyev.results.report import Report
from polyev.views import sentences, verdicts
from polyev.views.equations import equation_lines
from polyev.views.formats import printable
from polyev.views.report.discussion import discussion
from polyev.views.tables import Table, degrees, points
from polyev.views.tables.summary import summary_table

# Spaces between columns.
GAP = 2


def show(result: Result, slope: bool = False) -> None:
    """Print the settings, the tables and the verdict of any command."""
    console = Console()
    heading, *settings = sentences.settings_lines(result)
    _say(console, heading, style="bold")
    _say(console, *settings)
    if isinstance(result, Loglik):
        _say(console, result.shape.description)
        if not result.supplied:
            _draw(console, degrees.coefficient_table(result))
        _draw(console, degrees.loglik_table(result))
        _say(console, "\n" + verdicts.loglik_verdict(result), style="bold")
    elif isinstance(result, Evidence):
        _draw(console, degrees.evidence_table(result))
        _say(console, "\n" + verdicts.evidence_verdict(result), style="bold")
        _equation(console, result)
        if not result.data.coefficients:  # the exercise is about those, and not this curve
            _say(console, *sentences.residual_lines(result))
        _say(console, verdicts.sampling_verdict(result))
    elif isinstance(result, Predictive):
        _predictive(console, result, slope)
    elif isinstance(result, Calibration):
        _calibration(console, result)
    elif isinstance(result, Report):
        _draw(console, degrees.loglik_table(result.loglik))
        _draw(console, degrees.evidence_table(result.evidence))
        _draw(console, degrees.sensitivity_table(result))
        _say(console, "\n" + discussion(result))
        _equation(console, result)


def show_summary(rows: Sequence[dict[str, str]]) -> None:
    """Print one table for several inputs."""
    _draw(Console(), summary_table(rows))


def _predictive(console: Console, result: Predictive, slope: bool) -> None:
    _say(console, verdicts.curve_verdict(result.fitted), style="bold")
    _say(console, f"Prediction: {sentences.curves_used(result.fitted)}")
    if len(result.query.at) or result.query.grid or slope or not result.inverse:
        _draw(console, points.predictive_table(result, slope))
    else:
        _say(console, sentences.error_bar_note(result))
    _say(console, *sentences.lesson_notes(result))
    for found in result.inverse:
        first, *solutions = sentences.inverse_lines(result, found)
        _say(console, "\n" + first, style="bold")
        _say(console, *solutions)


def _calibration(console: Console, result: Calibration) -> None:
    _say(console, verdicts.curve_verdict(result.fitted), style="bold")
    _say(console, f"Curve: {sentences.curves_used(result.fitted)}")
    _equation(console, result)
    _say(console, *sentences.residual_lines(result))
    _draw(console, points.standards_table(result))
    _say(console, "\n" + sentences.limits_line(result), style="bold")
    _say(console, sentences.error_bar_note(result))
    for table in points.unknowns_tables(result):
        _draw(console, table)


def _equation(console: Console, result: Result) -> None:
    """Each line breaks only before a sign, so that a term stays whole."""
    if result.shown is not result.fitted:
        rejected = ", although the data reject it" * verdicts.has_warning(result, "degree_rejected")
        _say(console, f"The curve of degree {result.shown.degree}, as asked{rejected}:")
    for line in equation_lines(result.shown):
        rows = [""]
        for term in re.split(r"(?= [-+] (?![^()]*\)))", printable(line)):
            if rows[-1] and len(rows[-1] + term) > console.width - 2:
                rows.append("   ")
            rows[-1] += term
        console.print(Text("\n".join(f"  {row}" for row in rows)))


def _say(console: Console, *paragraphs: str, style: str = "") -> None:
    for text in filter(None, paragraphs):
        if text.startswith("\n"):
            console.print()
        for line in Text(printable(text.removeprefix("\n")), style).wrap(console, console.width):
            line.rstrip()
            console.print(line)


def _draw(console: Console, table: Table) -> None:
    rows = [[Text(printable(cell)) for cell in row] for row in table.rows]
    headers = [Text(printable(header)) for header in table.headers]
    widths = _fit(table, headers, rows, console.width)
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    for k, width in widths.items():
        justify: JustifyMethod = "left" if k in table.words else "right"
        drawn.add_column(headers[k], justify=justify, width=width, overflow="fold")
    for number, row in enumerate(rows):
        for k in widths:
            row[k].stylize("bold green" if table.stands_out(number, k) else "")
        drawn.add_row(*(row[k] for k in widths))
    console.print()
    Console(width=sum(widths.values()) + GAP * len(widths)).print(drawn)
    _say(console, table.note, style="dim")


def _fit(table: Table, headers: list[Text], rows: list[list[Text]], room: int) -> dict[int, int]:
    """The width of each column to show. Headers and words wrap to fit; numbers never do."""

    def excess() -> int:
        return sum(widths.values()) + GAP * (len(widths) - 1) - room

    cells = [max(row[k].cell_len for row in rows) for k in range(len(headers))]
    widths = {k: max(cells[k], header.cell_len) for k, header in enumerate(headers)}
    if excess() > 0:
        words = [max(word.cell_len for word in header.split(" ")) for header in headers]
        widths = dict(enumerate(map(max, cells, words, strict=True)))
    for k in table.spare:
        if excess() > 0:
            del widths[k]
    if excess() > 0 and 0 in table.words:
        widths[0] = max(widths[0] - excess(), 12)
    return widths
