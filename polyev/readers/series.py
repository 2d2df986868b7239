"""Makes one dataset for each y and each group, from the rows that the user chose."""

import numpy as np

from polyev.base.arrays import Flags
from polyev.base.errors import DataError, Notice, OptionError
from polyev.data.dataset import Dataset, InputRows, Source, make_dataset
from polyev.readers.choice import choose_rows
from polyev.readers.columns.dates import CODES
from polyev.readers.columns.labels import split_rows
from polyev.readers.columns.missing import without_codes
from polyev.readers.columns.roles import Roles, grouping_column, unused_columns
from polyev.readers.columns.totals import check_for_blocks, check_for_total
from polyev.readers.columns.x_column import may_be_day_numbers, read_with_x
from polyev.readers.table import Cells, Request, Table, columns_beside


def read_series(
    table: Table,
    roles: Roles,
    source: Source,
    date_format: str | None,
    time_unit: str | None,
    keep_rows: bool,
) -> dict[int, list[Dataset]]:
    """For each y, the dataset of each group. One that cannot be read holds only its error."""
    kept = columns_beside(table.columns, roles.x) if keep_rows else {}
    labels, exclude = [*roles.by, *roles.where], frozenset(source.choice.exclude)
    values = dict.fromkeys([roles.x, *roles.ys, *roles.ys.values(), roles.x_error])
    request = Request(
        [k for k in values if k is not None], [*labels, *kept], None, labels, [*roles.ys], exclude
    )
    cells, dates = read_with_x(table, request, roles.clock, date_format, source.missing)
    source = _described(source, table, roles)
    if dates is None and time_unit is not None:
        raise OptionError(f"--time-unit is for dates, and {source.x} is numbers.")
    if dates is not None and dates.durations:
        (cells.numbers[roles.x], source), dates = dates.as_x(source, time_unit), None
    chosen, source = choose_rows(cells, roles, source, dates)
    if dates is not None:  # all series count from the first of their points
        unread = [np.isnan(without_codes(cells.numbers[y], source.missing)) for y in roles.ys]
        used = chosen & ~np.all(unread, axis=0)
        cells.numbers[roles.x], source = dates.as_x(source, time_unit, used)
    groups = split_rows(cells, roles.by, chosen)
    for y in roles.ys if groups or not chosen.all() else ():  # a total may be that of every row
        check_for_total(cells, roles.x, y, chosen)
    cells = cells.replacing(texts={k: cells.texts[k] for k in kept})
    parts = {group: (cells.take(rows), chosen[rows]) for group, rows in groups.items()}

    series: dict[int, list[Dataset]] = {y: [] for y in roles.ys}
    for group, (part, chosen_here) in (parts or {(): (cells, chosen)}).items():
        by = dict(zip(map(cells.name, roles.by), group, strict=True))
        name = ", ".join(group) or None
        for y, datasets in series.items():
            label = ", ".join([*group, cells.name(y)]) if len(series) > 1 else name
            own = source.replacing(y=cells.name(y), series=label, labels=by, group=name)
            try:
                datasets.append(_dataset(part, chosen_here, roles, y, own, kept))
            except DataError as error:
                datasets.append(Dataset(np.empty(0), np.empty(0), source=own, read_error=error))
    return series


def _dataset(
    cells: Cells, chosen: Flags, roles: Roles, y: int, source: Source, kept: dict[int, str]
) -> Dataset:
    """One series, with its faults refused and its codes made missing."""
    x, y_error, x_error = roles.x, roles.ys[y], roles.x_error
    points = cells if chosen.all() else cells.replacing(texts={}).take(np.flatnonzero(chosen))
    values, notices = {}, list(source.notices)
    for k in (k for k in dict.fromkeys((x, y, y_error, x_error)) if k is not None):
        remedy = "Correct it. To drop the row, empty the cell or give its text to --missing."
        if k == cells.dates:
            remedy = f"Correct it, or describe the column with --date-format, in which {CODES}"
        elif 0 in points.faults[k] and not any(column.named for column in cells.table.columns):
            remedy = "Correct it. If this is the header, give its names to --x and --y."
        points.refuse_faults(k, remedy)
        values[k] = without_codes(points.numbers[k], source.missing, cells.name(k), notices)
    check_for_total(points, x, y)
    check_for_blocks(points, values[x], source.x)
    source = source.replacing(line_numbers=points.line_numbers, notices=tuple(notices))
    if y_error is not None:
        source = source.replacing(sigma=cells.name(y_error))
    if kept:
        xs, ys = (without_codes(cells.numbers[k], source.missing) for k in (x, y))
        xs, ys = (np.where(np.isinf(column), np.nan, column) for column in (xs, ys))
        xs[chosen], ys[chosen] = values[x], values[y]
        texts = {name: cells.texts[k] for k, name in kept.items()}
        source = source.replacing(input_rows=InputRows(xs, ys, cells.lines, ~chosen, texts))
    sigma, x_sigma = (None if k is None else values[k] for k in (y_error, x_error))
    return make_dataset(values[x], values[y], sigma, source, x_sigma)


def _described(source: Source, table: Table, roles: Roles) -> Source:
    """The source, with what all the series of a table share."""
    columns, unused = table.columns, unused_columns(table.columns, roles)
    x, y, notices = columns[roles.x], columns[next(iter(roles.ys))], []
    if roles.by_position and table.format == "MAT" and x.named:  # few choose their sequence there
        notices.append(Notice("columns_by_position", {"x": x.name, "y": y.name}))
    elif may_be_day_numbers(x):
        notices.append(Notice("day_numbers", {"column": x.name, "example": x.filled[0]}))
    return source.replacing(
        x=x.name,
        notices=tuple(notices),
        x_sigma=source.x_sigma if roles.x_error is None else columns[roles.x_error].name,
        unit=table.unit,
        sheet=table.sheet,
        unused=tuple(columns[k].path for k in unused),
        could_group_by=None if roles.by else grouping_column(table, unused),
    )
