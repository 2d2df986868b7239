"""The options that commands share. An option's section says where it is listed and sent."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from polyev.base.limits import EXERCISE_SIGMA, LEVEL, MAX_DEGREE, TIME_UNITS
from polyev.noise import AUTO, KINDS, PLAIN
from polyev.priors import DEFAULT, PRIORS
from polyev.shapes import POLYNOMIAL, SHAPES

Decorator = Callable[[Any], Any]

# Missing files are reported by the command, so that one does not stop the others.
PATH = click.Path(allow_dash=True, readable=False)
BY_NAME = "[default: found by name]"
QUESTIONS, READING, MODEL, OUTPUT = "Questions", "Rows and columns", "The model", "Output"


class Option(click.Option):
    """An option, and the section of the help that lists it."""

    def __init__(self, *args: Any, section: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section


question = partial(click.option, cls=Option, section=QUESTIONS)
reading = partial(click.option, cls=Option, section=READING)
model = partial(click.option, cls=Option, section=MODEL)
output = partial(click.option, cls=Option, section=OUTPUT)
column = partial(reading, metavar="COLUMN")
repeatable = partial(reading, multiple=True)


def section_of(parameter: click.Parameter) -> str:
    """Arguments and ``--help`` count as output, which the API never sees."""
    return getattr(parameter, "section", OUTPUT)


class Command(click.Command):
    """A command whose help opens with the options in `first`, and which takes no value twice."""

    def __init__(self, *args: Any, first: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.first = first.split()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["arguments"] = tuple(args)  # for a report to quote
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            single = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if single and count > 1 and not ctx.resilient_parsing:
                remedy = "Put commas between them" if option.metavar == "KINDS" else "Keep one"
                ctx.fail(f"{option.opts[0]} is given {count} times, but takes one value. {remedy}.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        from polyev.cli.runner import run_job

        ctx.exit(run_job(ctx))

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        titles = "Most used", QUESTIONS, READING, MODEL, OUTPUT
        sections: dict[str, list[tuple[str, str]]] = {title: [] for title in titles}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                title = "Most used" if option.opts[0] in self.first else section_of(option)
                sections[title].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def together[F: Callable[..., Any]](*decorators: Callable[[F], F]) -> Callable[[F], F]:
    """One decorator that adds these options, in this sequence."""

    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _width[F: Callable[..., Any]](option: str, what: str) -> Callable[[F], F]:
    own = {name: entry for name, entry in PRIORS.items() if entry.width_option == option}
    defaults = [f"{entry.default_width:g} for {name}" for name, entry in own.items()]
    text = f"{what}  [default: {', '.join(defaults)}]"
    return model("--" + option.replace("_", "-"), type=float, help=text)


shared: Decorator = together(
    column("--x", help="The column of x: a name, or a number from 1."),
    column("--y", multiple=True, help="The column of y. Repeat it for several fits."),
    column("--y-error", help=f"The column of y's standard deviations, or none.  {BY_NAME}"),
    column("--x-error", help=f"The column of x's standard deviations, or none.  {BY_NAME}"),
    reading("--sheet", metavar="NAME", help="The sheet of a workbook: a name, or a number."),
    repeatable(
        "--missing",
        metavar="VALUE",
        help="A value that means missing; repeatable. With none, -999 and the like are numbers.",
    ),
    reading(
        "--date-format",
        metavar="FORMAT",
        help="How dates are written, as in %d/%m/%Y. With none, 202403 is a number.",
    ),
    reading(
        "--time-unit",
        type=click.Choice(TIME_UNITS),
        help="The unit of x when it is dates.  [default: years if they span over two, else days]",
    ),
    column("--by", multiple=True, help="Fit each group of this column by itself; repeatable."),
    repeatable("--where", metavar="COLUMN=VALUE", help="Keep rows with this value; repeatable."),
    repeatable("--x-range", nargs=2, metavar="LO HI", help="Keep x in this range; repeatable."),
    repeatable("--exclude", metavar="LINE", help="Leave out this line of the file; repeatable."),
    reading("--coefficients", type=PATH, metavar="FILE", help="One coefficient vector per degree."),
    reading("--ascending", is_flag=True, help="Coefficients start at the constant."),
    reading("--descending", is_flag=True, help="Coefficients start at the highest power."),
    model("--origin", is_flag=True, help="Fit through (0, 0)."),
    model("--log-x", is_flag=True, help="Fit in log10 of x. Answers stay in its own units."),
    model("--log-y", is_flag=True, help="Fit in log10 of y. Answers stay in its own units."),
    model(
        "--noise",
        metavar="KINDS",
        help=f"Assume these kinds of noise, with commas between them: {', '.join(KINDS)}.  "
        f"[default: {AUTO} under {DEFAULT}, else {PLAIN}]",
    ),
    model(
        "--shape",
        metavar="KINDS",
        help=f"Assume these shapes, with commas between them: {', '.join([POLYNOMIAL, *SHAPES])}.  "
        f"[default: {AUTO} when the noise is, else {POLYNOMIAL}]",
    ),
    model(
        "--period",
        metavar="P",
        multiple=True,
        help="A cycle's period: a number in units of x, or day, week or year. Repeatable.  "
        "[default: the calendar's, and the periodogram's]",
    ),
    model(
        "--sigma",
        type=float,
        help="The standard deviation of y.  [default: the file's; else "
        f"{EXERCISE_SIGMA:g} for the exercise; else unknown]",
    ),
    model("--relative-errors", is_flag=True, help="Trust only the error bars' ratios."),
    model(
        "--prior",
        type=click.Choice(list(PRIORS)),
        help=f"[default: box with coefficients or -N, else {DEFAULT}]",
    ),
    _width("half_width", "How far the prior reaches from each coefficient."),
    _width("alpha", "Ridge strength: coefficients have variance sigma^2/alpha."),
    _width("scale", "The width of the prior on an added term."),
    model(
        "--max-degree",
        type=int,
        help=f"The highest degree to try, up to {MAX_DEGREE}.  [default: 6, or two past the best]",
    ),
    model("--seed", type=int, default=0, show_default=True, help="Seeds every random draw."),
    output("--json", "as_json", is_flag=True, help="Print one line of JSON for each fit."),
)

plotting: Decorator = together(
    output(
        "--plot",
        type=PATH,
        help="Save the figure here, as png, svg or pdf.  [default: figures/INPUT-COMMAND.png]",
    ),
    output("--no-plot", is_flag=True, help="Save no figure."),
)

n_draws: Decorator = question(
    "-N",
    "--n-draws",
    type=int,
    metavar="DRAWS",
    help="Also estimate each evidence as the mean likelihood of this many prior draws.",
)
shown_degree: Decorator = question(
    "--degree", type=int, help="Give this degree's curve.  [default: the best]"
)
used_degree: Decorator = question(
    "--degree", type=int, help="Use this degree alone.  [default: average over all]"
)
level: Decorator = question(
    "--level", type=float, default=LEVEL, show_default=True, help="The intervals' probability."
)
as_csv: Decorator = output("--csv", "as_csv", is_flag=True, help="Print the table as CSV.")


def folder(text: str) -> Decorator:
    """The option that names a report's folder."""
    return output("-o", "--output", type=click.Path(readable=False), metavar="DIR", help=text)
