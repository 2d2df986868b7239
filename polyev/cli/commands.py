"""The five commands: their arguments and their help. `options.Command` runs them."""

import click

from polyev import __version__
from polyev.base.limits import CURVES, LANGUAGES
from polyev.cli import options
from polyev.cli.options import BY_NAME, PATH, output, question


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="polyev")
def polyev() -> None:
    """\b
    Examples:
      polyev evidence data.csv
      polyev evidence INPUT.mat -N 500

    Find which polynomial degree your x, y data support, and what it predicts. Inputs are text
    tables, workbooks, JSON or MAT files, or - for standard input.
    """


polyev.command_class = options.Command


@polyev.command(
    short_help="How well does each degree fit?", first="--x --y --coefficients --sigma --plot"
)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@options.shared
@options.plotting
def loglik() -> None:
    """\b
    Example:
      polyev loglik INPUT.mat

    Print and plot the log-likelihood of each degree: of the supplied coefficients if there are
    any, else of the least-squares fit, with its coefficients and standard errors.
    """


@polyev.command(short_help="Which degree do the data support?", first="--x --y --degree -N --plot")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
@options.n_draws
@options.shown_degree
@output("--export", type=click.Choice(LANGUAGES), help="Print the curve as code, and nothing else.")
@output("--csv", "as_csv", is_flag=True, help="Print every row as CSV, with its residual.")
@options.shared
@options.plotting
def evidence() -> None:
    """\b
    Examples:
      polyev evidence data.csv
      polyev evidence INPUT.mat -N 500
      polyev evidence sensor.csv --degree 5 --export c

    Print and plot the probability of each degree, the noise that was found, and the best curve.
    """


@polyev.command(
    short_help="What do the data predict, and how surely?", first="--x --y --at --ahead --invert"
)
@click.argument("source", metavar="INPUT", type=PATH)
@options.used_degree
@question("--at", multiple=True, metavar="X", help="Predict at this x or date. Repeatable.")
@question("--at-file", type=PATH, metavar="FILE", help="Predict at each x in a table.")
@question("--ahead", type=int, metavar="N", help="Predict the next N steps, at the data's spacing.")
@question(
    "--grid",
    type=(str, str, int),
    metavar="LO HI COUNT",
    help="Predict on this grid.  [default: a little past the data]",
)
@question(
    "--invert", type=float, multiple=True, metavar="Y", help="Find the x of a reading. Repeatable."
)
@output("--slope", is_flag=True, help="Show the rate of change of y, with its interval.")
@options.level
@options.as_csv
@question("--draws", type=int, default=CURVES, show_default=True, help="How many posterior curves.")
@options.shared
@options.plotting
def predictive() -> None:
    """\b
    Examples:
      polyev predictive data.csv --at 2030 --slope
      polyev predictive monthly.csv --ahead 12
      polyev predictive calibration.csv --invert 1.25

    Predict new readings with their intervals, give the rate of change, or read the curve backwards.
    """


@polyev.command(
    short_help="Which x gave each of these readings?", first="--sample --degree --noise --csv -o"
)
@click.argument("source", metavar="STANDARDS", type=PATH)
@click.argument("readings", required=False, type=PATH)
@options.used_degree
@question("--sample", metavar="COLUMN", help="Average the readings that share this name.")
@question(
    "--dilution", metavar="COLUMN", help=f"The column of dilution factors, or none.  {BY_NAME}"
)
@question(
    "--expected", metavar="COLUMN", help=f"The column of expected results, or none.  {BY_NAME}"
)
@options.folder("Write a report of the run into this folder.")
@options.level
@options.as_csv
@options.shared
@options.plotting
def calibrate() -> None:
    """\b
    Examples:
      polyev calibrate standards.csv unknowns.csv --sample sample
      polyev calibrate standards.csv run.csv --degree 1 -o filed

    Fit the standards. Give the recovery of each, the decision, detection and quantification
    limits, and the x of every reading with its interval.
    """


@polyev.command(
    short_help="Write the whole analysis as HTML and Markdown.", first="--x --y --degree -N -o"
)
@click.argument("source", metavar="INPUT", type=PATH)
@options.n_draws
@options.shown_degree
@options.folder("The folder to write into.  [default: INPUT-report]")
@options.shared
def report() -> None:
    """\b
    Example:
      polyev report INPUT.mat -N 500 -o handin

    Say which degree is best and how far to trust that. Write report.html, report.md,
    results.json and the figures.
    """
