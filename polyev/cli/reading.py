"""The options that say which rows and columns to read. Nothing here imports NumPy."""

from collections.abc import Mapping
from typing import Any

import click

from polyev.base.errors import OptionError
from polyev.base.limits import TIME_UNITS

READING_OPTIONS = [
    click.option("--x", metavar="COLUMN", help="The column of x: a name, or a number from 1."),
    click.option(
        "--y", metavar="COLUMN", multiple=True, help="The column of y. Repeat it for several fits."
    ),
    click.option(
        "--y-error",
        metavar="COLUMN",
        help="The column of y's standard deviations, or none.  [default: found by name]",
    ),
    click.option(
        "--x-error",
        metavar="COLUMN",
        help="The column of x's standard deviations, or none.  [default: found by name]",
    ),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook: a name, or a number."),
    click.option(
        "--missing",
        metavar="VALUE",
        multiple=True,
        help="A value that means missing; repeatable. With none, -999 and the like are numbers.",
    ),
    click.option(
        "--date-format",
        metavar="FORMAT",
        help="How dates are written, as in %d/%m/%Y. With none, 202403 is a number.",
    ),
    click.option(
        "--time-unit",
        type=click.Choice(TIME_UNITS),
        help="The unit of x when it is dates.  [default: years if they span over two, else days]",
    ),
    click.option(
        "--by",
        metavar="COLUMN",
        multiple=True,
        help="Fit each group of this column by itself. Repeat it to group by several.",
    ),
    click.option(
        "--where",
        metavar="COLUMN=VALUE",
        multiple=True,
        help="Keep only the rows with this value; repeatable.",
    ),
    click.option(
        "--x-range",
        nargs=2,
        metavar="LO HI",
        multiple=True,
        help="Keep only x, or dates, in this range. Repeat it to keep several.",
    ),
    click.option(
        "--exclude",
        type=click.IntRange(min=1),
        metavar="LINE",
        multiple=True,
        help="Leave out the point on this line of the file; repeatable.",
    ),
    click.option(
        "--coefficients",
        type=click.Path(allow_dash=True, readable=False),
        metavar="FILE",
        help="One coefficient vector per degree.",
    ),
    click.option("--ascending", is_flag=True, help="Coefficients start at the constant."),
    click.option("--descending", is_flag=True, help="Coefficients start at the highest power."),
]
_PASSED_ON = (
    *("x", "y", "y_error", "x_error", "sheet", "missing", "date_format", "time_unit"),
    *("by", "where", "x_range", "exclude", "coefficients"),
)


def reading_arguments(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords for `load_series`, from the values that click parsed."""
    if settings["ascending"] and settings["descending"]:
        raise OptionError("--ascending and --descending contradict each other. Drop one.")
    if len(set(settings["y"])) < len(settings["y"]):
        raise OptionError("--y names the same column twice. Drop one.")
    arguments = {name: settings[name] for name in _PASSED_ON}
    arguments["descending"] = None
    if settings["ascending"] or settings["descending"]:
        arguments["descending"] = settings["descending"]
    return arguments
