"""What was read, in words and as JSON: the heading of every output, and the warnings about it."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from polyev.base.errors import Notice, listing, numbered, plural
from polyev.data.dataset import Dataset, Source

Facts = Mapping[str, Any]


def _noise_level(size: str, facts: Facts) -> str:
    measured = f"chi2/dof is {facts['chi2_per_dof']:.3g} about the degree-{facts['degree']} fit"
    if facts["sigma"] is None:
        return (
            f"The error bars are too {size} for the scatter: {measured}. "
            "Check them, or keep only their ratios with --relative-errors."
        )
    return (
        f"The noise level {facts['sigma']:g} is too {size} for the scatter of "
        f"{facts['scatter']:.3g}: {measured}. Check it, or correct it with --sigma."
    )


INPUT_WARNINGS: dict[str, Callable[[Facts], str]] = {
    "rows_dropped": lambda facts: (
        f"Dropped {plural(len(facts['lines']), 'row')} with a missing value: "
        f"{numbered(facts['unit'], facts['lines'])}."
    ),
    "columns_by_position": lambda facts: (
        f"Nothing is named x or y, so {facts['x']} is taken as x and {facts['y']} as y. "
        "Give --x and --y to be sure."
    ),
    "missing_codes": lambda facts: (
        f"Took {listing([f'{value:.7g}' for value in facts['values']])} in {facts['column']} to "
        "mean a missing value. Give --missing none if it is a measurement."
    ),
    "possible_missing_code": lambda facts: (
        f"The lowest {facts['column']}, {facts['value']:.7g}, was fitted as a measurement. "
        f"Give --missing {facts['value']:.7g} if it means a missing value."
    ),
    "day_numbers": lambda facts: (
        f"{facts['column']} holds numbers such as {facts['example']}, which were fitted as they "
        "are. If they are a spreadsheet's serial dates, format them as dates and save it again."
    ),
    "data_used_twice": lambda _: (
        "No coefficients were supplied, so each box is centred on the least-squares fit and the "
        "data are used twice. That flatters high degrees; --prior cauchy does not."
    ),
    "noise_too_large": lambda facts: _noise_level("large", facts),
    "noise_too_small": lambda facts: (
        f"{_noise_level('small', facts)} "
        "Or else the curve is not a polynomial that these points can establish."
    ),
}


def worded(notice: Notice) -> Notice:
    """The notice, with its message if it came without one."""
    return replace(notice, message=notice.message or INPUT_WARNINGS[notice.code](notice.facts))


def input_json(data: Dataset) -> dict[str, Any]:
    """The ``input`` object of every command's JSON."""
    source, choice, dates = data.source, data.source.choice, data.source.dates
    return {
        "path": source.path,
        "x": source.x,
        "y": source.y,
        "y_error": source.sigma if isinstance(data.sigma, np.ndarray) else None,
        "n_points": data.n_points,
        "dropped_lines": list(source.dropped_lines),
        "x_error": None if data.x_sigma is None else source.x_sigma,
        "x_origin": None if dates is None else dates.to_text(0),
        "x_unit": None if dates is None else dates.unit,
        "sheet": source.sheet,
        "series": source.series,
        "by": source.by,
        "group": source.group,
        "labels": dict(source.labels),
        "unused_columns": list(source.unused),
        "where": [{"column": column, "value": value} for column, value in choice.where],
        "x_range": None if choice.x_range is None else list(choice.x_range),
        "x_ranges": [list(ends) for ends in choice.x_ranges],
        "excluded_lines": list(choice.exclude),
    }


def series_label(data: Dataset) -> str:
    """The input, and which of its series this is."""
    name, series = data.source.file_name, data.source.series
    return name if series is None else f"{name}, {series}"


def heading_lines(data: Dataset) -> list[str]:
    """What was fitted, and then whatever applies of dates, chosen rows and unused columns."""
    source = data.source
    names = [source.file_name]
    if source.sheet is not None:
        names.append(f"sheet {source.sheet}")
    names += [f"{column} {label}" for column, label in source.labels.items()]
    points = plural(data.n_points, "point")
    lines = [f"{', '.join(names)}: {points}, {source.y} against {source.x}"]
    if source.dates is not None:
        lines.append(f"Dates: x is {source.dates.unit} since {source.dates.to_text(0)}")
    if choices := _row_choices(source):
        lines.append(f"Rows: {'; '.join(choices)}")
    if source.unused:
        lines.append(f"Unused columns: {listing(source.unused, 12)}")
    if source.could_group_by is not None:
        option = f"--by {shlex.quote(source.could_group_by)}"
        lines.append(
            f"{source.could_group_by} splits the rows into groups. Give {option} to fit each."
        )
    return lines


def _row_choices(source: Source) -> list[str]:
    values: dict[str, list[str]] = {}
    for column, value in source.choice.where:
        values.setdefault(column, []).append(value)
    choices = [f"{column} is {' or '.join(either)}" for column, either in values.items()]
    spans = [
        " to ".join(end if isinstance(end, str) else f"{end:.15g}" for end in ends)
        for ends in source.choice.x_ranges
    ]
    if spans:
        choices.append(f"{source.x} from {' or '.join(spans)}")
    if source.choice.exclude:
        choices.append(f"without {numbered(source.unit, source.choice.exclude)}")
    return choices
