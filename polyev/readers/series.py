"""Makes one dataset for each y and each group, from the rows that the user chose."""

from dataclasses import replace

import numpy as np

from polyev.base.arrays import Flags, Floats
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


class SeriesReader:
    """Reads the columns that have roles, and cuts them into datasets."""

    def __init__(
        self,
        table: Table,
        roles: Roles,
        source: Source,
        date_format: str | None,
        time_unit: str | None,
        keep_rows: bool,
    ) -> None:
        self._roles = roles
        self._kept = columns_beside(table.columns, roles.x) if keep_rows else {}
        errors = [k for k in (*roles.ys.values(), roles.x_error) if k is not None]
        request = Request(
            numbers=list(dict.fromkeys([roles.x, *roles.ys, *errors])),
            texts=list(dict.fromkeys([*roles.by, *roles.where, *self._kept])),
            labels=[*roles.by, *roles.where],
            measured=list(roles.ys),
            exclude=frozenset(source.choice.exclude),
        )
        cells, dates = read_with_x(table, request, roles.clock, date_format, source.missing)
        source = _described(source, table, roles, cells)
        has_header = any(column.named for column in table.columns)
        self._possible_header = None if has_header or not cells.n_rows else cells.place(0)
        if dates is None and time_unit is not None:
            raise OptionError(f"--time-unit is for dates, and {source.x} is numbers.")
        if dates is not None and dates.durations:
            (cells.numbers[roles.x], source), dates = dates.as_x(source, time_unit), None
        chosen, self._source = choose_rows(cells, roles, source, dates)
        if dates is not None:  # all series count from the first of their points
            ys = (without_codes(cells.numbers[y], source.missing) for y in roles.ys)
            used = chosen & ~np.all([np.isnan(y) for y in ys], axis=0)
            cells.numbers[roles.x], self._source = dates.as_x(self._source, time_unit, used)
        groups = split_rows(cells, roles.by, chosen)
        if groups or not chosen.all():  # a total may be that of every row
            for y in roles.ys:
                check_for_total(cells, roles.x, y, chosen)
        cells.texts = {k: cells.texts[k] for k in self._kept}
        parts = {group: (cells.take(rows), chosen[rows]) for group, rows in groups.items()}
        self._groups = parts or {(): (cells, chosen)}

    def datasets(self, y: int) -> list[Dataset]:
        """The dataset of each group, for one y. One that cannot be read holds only its error."""
        datasets, roles = [], self._roles
        for group, (cells, chosen) in self._groups.items():
            name = cells.columns[y].name
            labels = dict(zip((cells.columns[k].name for k in roles.by), group, strict=True))
            series = ", ".join([*group, name] if len(roles.ys) > 1 else group) or None
            source = replace(
                self._source, y=name, series=series, labels=labels, group=", ".join(group) or None
            )
            try:
                datasets.append(self._dataset(y, cells, chosen, source))
            except DataError as error:
                datasets.append(Dataset(np.empty(0), np.empty(0), source=source, read_error=error))
        return datasets

    def _dataset(self, y: int, cells: Cells, chosen: Flags, source: Source) -> Dataset:
        x, y_error, x_error = self._roles.x, self._roles.ys[y], self._roles.x_error
        columns = [k for k in dict.fromkeys((x, y, y_error, x_error)) if k is not None]
        points = cells if chosen.all() else cells.take(np.flatnonzero(chosen), columns)
        notices = list(source.notices)
        values = {k: self._values(points, k, notices) for k in columns}
        check_for_total(points, x, y)
        check_for_blocks(points, values[x], source.x)
        source = replace(source, line_numbers=points.line_numbers, notices=tuple(notices))
        if y_error is not None:
            source = replace(source, sigma=cells.columns[y_error].name)
        if self._kept:
            xs, ys = (without_codes(cells.numbers[k], source.missing) for k in (x, y))
            xs, ys = (np.where(np.isinf(column), np.nan, column) for column in (xs, ys))
            xs[chosen], ys[chosen] = values[x], values[y]
            texts = {name: cells.texts[k] for k, name in self._kept.items()}
            rows = InputRows(xs, ys, cells.line_numbers, ~chosen, texts)
            source = replace(source, input_rows=rows)
        sigma, x_sigma = (None if k is None else values[k] for k in (y_error, x_error))
        return make_dataset(values[x], values[y], sigma, source, x_sigma)

    def _values(self, cells: Cells, column: int, notices: list[Notice]) -> Floats:
        """One column of one series, with its faults refused and its codes made missing."""
        remedy = "Correct it. To drop the row, empty the cell or give its text to --missing."
        if column == cells.dates:
            remedy = f"Correct it, or describe the column with --date-format, in which {CODES}"
        elif 0 in cells.faults[column] and cells.place(0) == self._possible_header:
            remedy = "Correct it. If this is the header, give its names to --x and --y."
        cells.refuse_faults(column, remedy)
        values, name = cells.numbers[column], cells.columns[column].name
        return without_codes(values, self._source.missing, name, notices)


def _described(source: Source, table: Table, roles: Roles, cells: Cells) -> Source:
    """The source, with what all the series of a table share."""
    columns, unused = table.columns, unused_columns(table.columns, roles)
    x, y, notices = columns[roles.x], columns[next(iter(roles.ys))], []
    if roles.by_position and table.from_matlab and x.named:  # few choose a MAT file's sequence
        notices.append(Notice("columns_by_position", {"x": x.name, "y": y.name}))
    elif may_be_day_numbers(x):
        notices.append(Notice("day_numbers", {"column": x.name, "example": x.sample[0].strip()}))
    return replace(
        source,
        x=x.name,
        notices=tuple(notices),
        x_sigma=source.x_sigma if roles.x_error is None else columns[roles.x_error].name,
        unit=table.unit,
        sheet=table.sheet,
        unused=tuple(columns[k].path for k in unused),
        could_group_by=None if roles.by else grouping_column(columns, unused, cells.tail),
    )
