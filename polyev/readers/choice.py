"""The rows that ``--where``, ``--x-range`` and ``--exclude`` choose."""

import numpy as np

from polyev.base.arrays import Flags, Floats
from polyev.base.errors import DataError, OptionError, listing
from polyev.data.dataset import RowChoice, Source
from polyev.data.dates import period, x_value
from polyev.readers.columns.dates import Dates
from polyev.readers.columns.labels import Labels
from polyev.readers.columns.roles import Roles
from polyev.readers.table import Cells


def choose_rows(
    cells: Cells, roles: Roles, source: Source, dates: Dates | None
) -> tuple[Flags, Source]:
    """Which rows are chosen, and the source with the choice in the table's own terms."""
    choice, chosen = source.choice, np.ones(cells.n_rows, bool)
    if choice == RowChoice():
        return chosen, source
    where = [(k, value) for k, (_, value) in zip(roles.where, choice.where, strict=True)]
    choice = choice.replacing(
        where=tuple((cells.table.columns[k].path, value) for k, value in where)
    )
    for column in set(roles.where):
        chosen &= _holding(cells, column, [value for k, value in where if k == column])
    if choice.exclude:
        chosen &= ~_on_lines(cells, choice.exclude)
    if choice.x_ranges:
        outside, choice = _outside(cells.numbers[roles.x], choice, source, dates)
        chosen &= ~outside
    if not chosen.any():
        raise DataError("no row is left by --where, --x-range and --exclude. Widen the choice.")
    return chosen, source.replacing(choice=choice)


def _holding(cells: Cells, column: int, values: list[str]) -> Flags:
    labels = Labels(cells, column)
    for value in values:
        if not labels.matching(value):
            raise DataError(
                f"no row has {value!r} as its {cells.name(column)}, which holds "
                f"{listing(list(filter(None, labels.names)), 20)}. Give --where one of those."
            )
    return labels.holding(values)


def _on_lines(cells: Cells, excluded: tuple[int, ...]) -> Flags:
    lines = cells.lines
    for line in excluded:
        if line not in lines:
            raise DataError(
                f"--exclude {line} names no point. The points run from {cells.place(0)} to "
                f"{cells.place(len(lines) - 1)}. Give the {cells.table.unit} of one of them."
            )
    return np.isin(lines, excluded)


def _outside(
    x: Floats, choice: RowChoice, source: Source, dates: Dates | None
) -> tuple[Flags, RowChoice]:
    """The rows outside every range. A missing x is not, so that its row is reported."""
    ranges = choice.x_ranges
    if dates is None:
        ranges = ends = tuple((x_value(source, low), x_value(source, high)) for low, high in ranges)
    else:
        form = dates.date_format
        ends = tuple((period(low, form)[0], period(high, form)[1]) for low, high in ranges)
    outside = np.ones(len(x), bool)
    for (low, high), (first, last) in zip(choice.x_ranges, ends, strict=True):
        if first > last:
            raise OptionError(f"--x-range {low} {high} runs backwards. Give the lower end first.")
        outside &= (x < first) | (x > last)
    span = ranges[np.argmin(ends, axis=0)[0]][0], ranges[np.argmax(ends, axis=0)[1]][1]
    return outside, choice.replacing(x_ranges=ranges, x_range=span)
