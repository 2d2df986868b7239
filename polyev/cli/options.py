"""The options that several commands share. Those for reading a file are in `reading`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from polyev.base.limits import EXERCISE_SIGMA, LEVEL, MAX_DEGREE
from polyev.cli.reading import READING_OPTIONS
from polyev.noise import AUTO, KINDS, PLAIN
from polyev.priors import DEFAULT, PRIORS

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[Any], Any]

# Missing files are reported by the command, so that one does not stop the others.
INPUT = click.Path(allow_dash=True, readable=False)


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    """One decorator that adds these options, in this sequence."""

    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _width(option: str, what: str) -> Callable[[F], F]:
    own = {name: entry for name, entry in PRIORS.items() if entry.width_option == option}
    defaults = [f"{entry.default_width:g} for {name}" for name, entry in own.items()]
    text = f"{what}  [default: {', '.join(defaults)}]"
    return click.option("--" + option.replace("_", "-"), type=float, help=text)


shared: Decorator = together(
    *READING_OPTIONS,
    click.option("--origin", is_flag=True, help="Fit through (0, 0)."),
    click.option("--log-x", is_flag=True, help="Fit in log10 of x. Answers stay in its own units."),
    click.option("--log-y", is_flag=True, help="Fit in log10 of y. Answers stay in its own units."),
    click.option(
        "--noise",
        metavar="KINDS",
        help=f"Assume these kinds of noise, with commas between them: {', '.join(KINDS)}.  "
        f"[default: {AUTO} under {DEFAULT} without --sigma, else {PLAIN}]",
    ),
    click.option(
        "--sigma",
        type=float,
        help="The standard deviation of y.  [default: the file's; else "
        f"{EXERCISE_SIGMA:g} for the exercise; else unknown]",
    ),
    click.option("--relative-errors", is_flag=True, help="Trust only the error bars' ratios."),
    click.option(
        "--prior",
        type=click.Choice(list(PRIORS)),
        help=f"[default: box with coefficients or -N, else {DEFAULT}]",
    ),
    _width("half_width", "How far the prior reaches from each coefficient."),
    _width("alpha", "Ridge strength: coefficients have variance sigma^2/alpha."),
    _width("scale", "The width of the prior on an added term."),
    click.option(
        "--max-degree",
        type=int,
        help=f"The highest degree to try, up to {MAX_DEGREE}.  [default: 6, or two past the best]",
    ),
    click.option("--seed", type=int, default=0, show_default=True, help="Seeds every random draw."),
    click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each fit."),
)

plotting: Decorator = together(
    click.option(
        "--plot",
        type=click.Path(allow_dash=True, readable=False),
        help="Save the figure here, as png, svg or pdf.  [default: figures/INPUT-COMMAND.png]",
    ),
    click.option("--no-plot", is_flag=True, help="Save no figure."),
)

n_draws: Decorator = click.option(
    "-N",
    "--n-draws",
    type=int,
    metavar="DRAWS",
    help="Also estimate each evidence as the mean likelihood of this many prior draws.",
)
shown_degree: Decorator = click.option(
    "--degree", type=int, help="Give this degree's curve.  [default: the best]"
)
used_degree: Decorator = click.option(
    "--degree", type=int, help="Use this degree alone.  [default: average over all]"
)
level: Decorator = click.option(
    "--level", type=float, default=LEVEL, show_default=True, help="The intervals' probability."
)
as_csv: Decorator = click.option("--csv", "as_csv", is_flag=True, help="Print the table as CSV.")
