"""The options that the commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from polyev.base.limits import EXERCISE_SIGMA, MAX_DEGREE
from polyev.noise import KINDS
from polyev.priors import PRIORS

F = TypeVar("F", bound=Callable[..., Any])

# Missing files are reported by the command, so that one does not stop the others.
INPUT = click.Path(allow_dash=True, readable=False)


def _together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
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


shared: Callable[[Any], Any] = _together(
    click.option("--x", metavar="COLUMN", help="The column of x: a name, or a number from 1."),
    click.option("--y", metavar="COLUMN", help="The column of y."),
    click.option("--y-error", metavar="COLUMN", help="The column of y's standard deviations."),
    click.option(
        "--coefficients", type=INPUT, metavar="FILE", help="One coefficient vector per degree."
    ),
    click.option("--ascending", is_flag=True, help="Coefficients start at the constant."),
    click.option("--descending", is_flag=True, help="Coefficients start at the highest power."),
    click.option(
        "--prior",
        type=click.Choice(list(PRIORS)),
        help="[default: box with coefficients or -N, else cauchy]",
    ),
    click.option(
        "--noise",
        metavar="KINDS",
        help=f"auto, or kinds with commas between: {', '.join(KINDS)}.  [default: auto under cauchy without --sigma, else plain]",
    ),
    click.option(
        "--sigma",
        type=float,
        help="The standard deviation of the noise.  [default: the file's; else "
        f"{EXERCISE_SIGMA:g} with coefficients; else unknown]",
    ),
    click.option("--relative-errors", is_flag=True, help="Trust only the error bars' ratios."),
    _width("half_width", "How far the prior reaches from each coefficient."),
    _width("alpha", "Ridge strength: coefficients have variance sigma^2/alpha."),
    _width("scale", "The width of the prior on an added term."),
    click.option(
        "--max-degree",
        type=int,
        help=f"The highest degree to try, up to {MAX_DEGREE}.  [default: 6, or two past the best]",
    ),
    click.option("--seed", type=int, default=0, show_default=True, help="Seeds every random draw."),
    click.option("--json", "as_json", is_flag=True, help="Print one line of JSON per input."),
)

plotting: Callable[[Any], Any] = _together(
    click.option(
        "--plot",
        type=click.Path(allow_dash=True, readable=False),
        help="Save the figure here, as png, svg or pdf.  [default: figures/INPUT-COMMAND.png]",
    ),
    click.option("--no-plot", is_flag=True, help="Save no figure."),
)

n_draws: Callable[[Any], Any] = click.option(
    "-N",
    "--n-draws",
    type=int,
    metavar="DRAWS",
    help="Also estimate each evidence as the mean likelihood of this many prior draws.",
)
