"""Makes one dataset for each y and each group, from the rows that the user chose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from polyev.base.arrays import Flags, Floats, Integers
from polyev.base.errors import DataError, Notice, OptionError, listing
from polyev.data.dataset import Dataset, InputRows, RowChoice, Source, make_dataset
from polyev.data.dates import date_axis, period, unit_length, x_value
from polyev.readers.cells import why_not_a_number
from polyev.readers.columns.dates import why_not_a_date
from polyev.readers.columns.labels import combined_groups, group_rows, matching_labels
from polyev.readers.columns.missing import NO_CODES, blank_stated_values, find_nines, without_codes
from polyev.readers.columns.roles import Roles, grouping_column, unused_columns
from polyev.readers.columns.totals import find_second_block, find_total
from polyev.readers.columns.x_column import XColumn
from polyev.readers.table import Kind, Request, Table

# The rows of one series. None stands for all of them, so that a large table is not copied.
Rows = Integers | None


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
        self._roles, self._names = roles, [column.name for column in table.columns]
        self._has_header = any(column.named for column in table.columns)
        x_column = XColumn(table, roles.x, roles.clock, date_format)
        request = x_column.add_to(_request(roles, source.choice))
        self._cells = cells = table.read(request)
        blank_stated_values(cells, source.missing, request.dates)
        self._dates = x_column.dates(cells)
        if self._dates is not None:
            cells.numbers[roles.x], cells.faults[roles.x] = self._dates[:2]
            if self._dates.durations:
                unit, self._dates = time_unit or "days", None
                cells.numbers[roles.x] /= unit_length(unit)
                self._names[roles.x] += f" ({unit})"
        elif time_unit is not None:
            raise OptionError(f"--time-unit is for dates, and {self._names[roles.x]} is numbers.")
        self._source = self._describe(table, source)
        self._chosen = self._choose_rows(source.choice)
        if self._dates is not None:
            self._count_from_first_date(time_unit)
        self._groups = self._split_into_groups()
        self._texts = _every_column(table, request, roles.x) if keep_rows else None

    def datasets(self, y: int) -> Iterator[Dataset]:
        """The dataset of each group, for one y. One that cannot be read holds only its error."""
        if self._chosen is not None or self._roles.by:
            self._check_for_total(y, None)
        for group, all_rows in self._groups.items():
            parts = [*group, self._names[y]] if len(self._roles.ys) > 1 else group
            labels = {self._names[k]: label for k, label in zip(self._roles.by, group, strict=True)}
            series, by, label = (", ".join(words) or None for words in (parts, labels, group))
            source = replace(self._source, y=self._names[y], series=series)
            source = replace(source, labels=labels, by=by, group=label)
            try:
                yield self._dataset(y, all_rows, source)
            except DataError as error:
                yield Dataset(np.empty(0), np.empty(0), source=source, read_error=error)

    def _describe(self, table: Table, source: Source) -> Source:
        roles, columns = self._roles, table.columns
        unused = unused_columns(columns, roles)
        hint = None if roles.by else grouping_column(columns, unused, self._cells.tail)
        where = zip(roles.where, source.choice.where, strict=True)
        by_name = tuple((columns[k].path, value) for k, (_, value) in where)
        return replace(
            source,
            choice=source.choice._replace(where=by_name),
            x=self._names[roles.x],
            x_sigma=source.x_sigma if roles.x_error is None else self._names[roles.x_error],
            unit=table.unit,
            sheet=table.sheet,
            line_numbers=self._cells.line_numbers,
            unused=tuple(columns[k].path for k in unused),
            could_group_by=None if hint is None else columns[hint].path,
        )

    def _choose_rows(self, choice: RowChoice) -> Flags | None:
        if choice == RowChoice():
            return None
        chosen = np.ones(self._cells.n_rows, bool)
        for column in set(self._roles.where):
            pairs = zip(self._roles.where, choice.where, strict=True)
            chosen &= self._holding(column, [value for k, (_, value) in pairs if k == column])
        if choice.exclude:
            chosen &= ~self._on_lines(choice.exclude)
        if choice.x_ranges:
            chosen &= ~self._outside(choice.x_ranges)
        if not chosen.any():
            raise DataError("no row is left by --where, --x-range and --exclude. Widen the choice.")
        return chosen

    def _holding(self, column: int, values: list[str]) -> Flags:
        groups = group_rows(self._cells.texts[column])
        holding = np.zeros(self._cells.n_rows, bool)
        for value in values:
            labels = matching_labels(list(groups), value)
            if not labels:
                raise DataError(
                    f"no row has {value!r} as its {self._names[column]}, which holds "
                    f"{listing(list(filter(None, groups)), 20)}. Give --where one of those."
                )
            for label in labels:
                holding[groups[label]] = True
        return holding

    def _on_lines(self, lines: Sequence[int]) -> Flags:
        source, all_lines = self._source, self._source.lines(np.arange(self._cells.n_rows))
        for line in lines:
            if not all_lines[0] <= line <= all_lines[-1] or line not in all_lines:
                raise DataError(
                    f"--exclude {line} names no point. The points run from {source.place(0)} to "
                    f"{source.place(len(all_lines) - 1)}. Give the {source.unit} of one of them."
                )
        return np.isin(all_lines, lines)

    def _outside(self, ranges: Sequence[tuple[float | str, float | str]]) -> Flags:
        """The rows outside every range. A missing x is not, so that its row is reported."""
        source, x = self._source, self._cells.numbers[self._roles.x]
        if self._dates is None:
            ranges = ends = [(x_value(source, low), x_value(source, high)) for low, high in ranges]
        else:
            form = self._dates.date_format
            ends = [(period(low, form)[0], period(high, form)[1]) for low, high in ranges]
        outside = np.ones(len(x), bool)
        for (low, high), (first, last) in zip(source.choice.x_ranges, ends, strict=True):
            if first > last:
                raise OptionError(
                    f"--x-range {low} {high} runs backwards. Give the lower end first."
                )
            outside &= (x < first) | (x > last)
        span = ranges[np.argmin(ends, axis=0)[0]][0], ranges[np.argmax(ends, axis=0)[1]][1]
        choice = source.choice._replace(x_ranges=tuple(ranges), x_range=span)
        self._source = replace(source, choice=choice)
        return outside

    def _count_from_first_date(self, time_unit: str | None) -> None:
        """Turn dates into time since the first point. All series share that origin and unit."""
        assert self._dates is not None
        moments, _, utc, date_format, _ = self._dates
        used = np.zeros(len(moments), bool)
        for y in self._roles.ys:
            used |= ~np.isnan(without_codes(self._cells.numbers[y], self._source.missing))
        if self._chosen is not None:
            used &= self._chosen
        dated = moments if used.all() else moments[used]
        if not np.isnan(dated).all():
            axis = date_axis(dated, time_unit, utc, date_format)
            self._cells.numbers[self._roles.x] = axis.elapsed(moments)
            self._source = replace(self._source, dates=axis)

    def _split_into_groups(self) -> dict[tuple[str, ...], Rows]:
        """All the rows of each group in which any is chosen."""
        by = self._roles.by
        if not by:
            return {(): None}
        groups: dict[tuple[str, ...], Rows] = {}
        for labels, all_rows in combined_groups([self._cells.texts[k] for k in by]).items():
            rows = all_rows if self._chosen is None else all_rows[self._chosen[all_rows]]
            if all(labels) and len(rows):
                groups[labels] = all_rows
            elif len(rows):
                raise DataError(
                    f"this row has no {self._names[by[labels.index('')]]}, so its group is "
                    "unknown. Write the label in every row, or use --exclude.",
                    self._source.place(rows[0]),
                )
        return groups

    def _input_rows(self, y: int, rows: Rows, chosen_values: dict[int, Floats]) -> InputRows | None:
        if self._texts is None:
            return None
        columns, x, missing = self._texts, self._roles.x, self._source.missing
        if rows is None:
            rows = np.arange(self._cells.n_rows)
        else:
            columns = {name: [texts[k] for k in rows.tolist()] for name, texts in columns.items()}
        chosen = np.ones(len(rows), bool) if self._chosen is None else self._chosen[rows]
        numbers = {k: without_codes(self._cells.numbers[k][rows], missing) for k in (x, y)}
        for k, values in numbers.items():
            values[np.isinf(values)] = np.nan
            values[chosen] = chosen_values[k]
        lines = self._source.line_numbers.subset(rows)
        return InputRows(numbers[x], numbers[y], lines, ~chosen, columns)

    def _dataset(self, y: int, all_rows: Rows, source: Source) -> Dataset:
        rows, chosen = all_rows, self._chosen
        if chosen is not None:
            rows = np.flatnonzero(chosen) if all_rows is None else all_rows[chosen[all_rows]]
        roles, y_error = self._roles, self._roles.ys[y]
        notices = list(source.notices)
        values = {
            k: self._values(k, rows, notices)
            for k in dict.fromkeys((roles.x, y, y_error, roles.x_error))
            if k is not None
        }
        self._check_for_total(y, rows)
        self._check_for_blocks(values[roles.x], rows)
        source = replace(
            source,
            sigma=source.sigma if y_error is None else self._names[y_error],
            line_numbers=source.line_numbers if rows is None else source.line_numbers.subset(rows),
            notices=tuple(notices),
            input_rows=self._input_rows(y, all_rows, values),
        )
        sigma, x_sigma = (None if k is None else values[k] for k in (y_error, roles.x_error))
        return make_dataset(values[roles.x], values[y], sigma, source, x_sigma)

    def _values(self, column: int, rows: Rows, notices: list[Notice]) -> Floats:
        """One column of one series, with its faults refused and its codes made missing."""
        values, name = self._cells.numbers[column], self._names[column]
        if rows is not None and len(values) == self._cells.n_rows:
            values = values[rows]
        if faults := self._cells.faults[column]:
            gaps = np.flatnonzero(np.isnan(values))
            for row in (gaps if rows is None else rows[gaps]).tolist():
                if row in faults:
                    raise DataError(self._why(faults[row], column, row), self._source.place(row))
        if NO_CODES not in self._source.missing:
            codes, doubtful = find_nines(values)
            if codes:
                values = np.where(np.isin(values, codes), np.nan, values)
                notices.append(Notice("missing_codes", {"column": name, "values": codes}))
            if doubtful:
                notices.append(
                    Notice("possible_missing_code", {"column": name, "value": doubtful[0]})
                )
        return values

    def _why(self, text: str, column: int, row: int) -> str:
        if self._dates is not None and column == self._roles.x:
            return why_not_a_date(text, self._names[column])
        remedy = "Correct it. To drop the row, empty the cell or give its text to --missing."
        if row == 0 and not self._has_header:
            remedy = "Correct it. If this is the header, give its names to --x and --y."
        return why_not_a_number(text, self._names[column], remedy)

    def _gaps_within(self, rows: Rows) -> Integers:
        """The positions among these rows that follow an empty line or a comment."""
        gaps = self._cells.gaps
        if rows is None or not len(gaps):
            return gaps
        return np.flatnonzero(np.diff(np.searchsorted(gaps, rows, side="right"))) + 1

    def _check_for_total(self, y: int, rows: Rows) -> None:
        if self._dates is not None or self._source.unit not in ("line", "row"):
            return
        which = slice(None) if rows is None else rows
        numbers = self._cells.numbers
        found = find_total(
            numbers[self._roles.x][which], numbers[y][which], self._gaps_within(rows)
        )
        if found is None:
            return
        row = found if rows is None else int(rows[found])
        if self._chosen is None or self._chosen[row]:
            raise DataError(
                "this row holds the sums or the means of the rows above, so it may not be a point. "
                f"Give --exclude {self._source.lines(row)}, or move it up if it is one.",
                self._source.place(row),
            )

    def _check_for_blocks(self, x: Floats, rows: Rows) -> None:
        found = find_second_block(x, self._gaps_within(rows))
        if found is not None:
            raise DataError(
                f"{self._source.x} starts over after a gap, so this may be a second dataset. "
                "Close the gap if the rows belong together. If not, put each block in a file of "
                "its own, or label the blocks in a column and give --by.",
                self._source.place(found if rows is None else rows[found]),
            )


def _every_column(table: Table, request: Request, x: int) -> dict[str, list[str]]:
    """The text of each column that has a cell for every row, by a name of its own."""
    names: dict[str, int] = {}
    for k, column in enumerate(table.columns):
        beside = column.has_rows and column.n_items == table.columns[x].n_items
        if k == x or (beside and (column.named or column.kind is not Kind.EMPTY)):
            names[f"{column.path} ({k + 1})" if column.path in names else column.path] = k
    texts = table.read(request._replace(texts=list(names.values()))).texts
    return {name: texts[k] for name, k in names.items()}


def _request(roles: Roles, choice: RowChoice) -> Request:
    """Every column but x."""
    errors = [k for k in (*roles.ys.values(), roles.x_error) if k is not None]
    return Request(
        numbers=list(dict.fromkeys([*roles.ys, *errors])),
        texts=list(dict.fromkeys([*roles.by, *roles.where])),
        errors=errors,
        measured=list(roles.ys),
        exclude=frozenset(choice.exclude),
    )
