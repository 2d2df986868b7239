"""The tables of `evidence`, `predictive` and `calibrate` as CSV, with unrounded numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import msgspec
import numpy as np

from polyev.data.dataset import Dataset, Source
from polyev.data.readings import Readings
from polyev.fitted import Fit
from polyev.readers.whole import whole_table
from polyev.results.calibration import Calibration
from polyev.results.predictive import Predictive
from polyev.results.residuals import noise_sd_at
from polyev.results.unknowns import Unknowns
from polyev.views.json_output import point_columns

# An array of numbers, or a sequence of texts, for each header.
Columns = dict[str, Any]

BLOCK = 2**13
# What a spreadsheet would run as a formula. A signed number is left as it is.
_FORMULA = re.compile(r"(?![-+]?[\d.,]+([eE][-+]?\d+)?\s*\Z)\s*[-=+@]|[\t\r]")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def csv_blocks(tables: Sequence[Columns]) -> Iterator[bytes]:
    """Some tables as one, in UTF-8, a few thousand rows at a time."""
    header = list(dict.fromkeys(name for table in tables for name in table))
    if header:
        yield _lines([[name] for name in header])
    for table in tables:
        count = len(next(iter(table.values())))
        columns = [table[name] if name in table else [""] * count for name in header]
        for start in range(0, count, BLOCK):
            yield _lines([column[start : start + BLOCK] for column in columns])


def csv_table(result: Predictive | Calibration) -> Columns:
    """The points of a prediction; or a calibration's unknowns, else its standards."""
    source = result.data.source
    if isinstance(result, Predictive):
        given, own = result.query.given, point_columns(result)
        return joined(source, given.other_columns if given else {}, own)
    if result.readings is None:
        return joined(source, {}, vars(result.standards))
    return unknowns_csv(source, result.readings, result.unknowns)


def rows_csv(series: Sequence[Dataset], fits: Sequence[Fit]) -> Columns:
    """Every row of the input with its residual, in the input's sequence for each y in turn."""
    fit_of = {fit.data.source.series: fit for fit in fits}
    ys = list(dict.fromkeys(data.source.y for data in series))
    tables, lines, ranks = [], [], []
    for data in series:
        if (rows := data.source.input_rows) is not None:
            tables.append(_rows(data, fit_of.get(data.source.series)))
            lines.append(rows.line_numbers.at(np.arange(len(rows.x))))
            ranks.append(np.full(len(rows.x), ys.index(data.source.y)))
    if len(tables) == 1:
        return tables[0]
    sequence = np.lexsort((np.concatenate(lines), np.concatenate(ranks)))
    return {name: _stacked([table[name] for table in tables])[sequence] for name in tables[0]}


def _stacked(columns: list[Any]) -> Any:
    return np.concatenate([c if _is_numeric(c) else np.array(c, object) for c in columns])


def _rows(data: Dataset, fit: Fit | None) -> Columns:
    """The rows of one series. If it could not be fitted, none was used."""
    table = whole_table(fit.data if fit else data)
    fitted, standardised = np.full((2, len(table.x)), np.nan)
    used, status = table.rows >= 0, table.status
    if fit is None:
        status[used] = "excluded"
    else:
        known = np.isfinite(table.x) & (table.x > 0 if fit.x_scale.log else True)
        fitted[known] = fit.expected(table.x[known])
        sd = noise_sd_at(fit, table.x)
        sd[used] = fit.noise_sd
        with np.errstate(divide="ignore", invalid="ignore"):
            standardised = (
                np.log10(table.y / fitted) if fit.y_scale.log else table.y - fitted
            ) / sd
        status[np.flatnonzero(used)[fit.stray_rows]] = "stray"
    own = {"fitted": fitted, "residual": table.y - fitted, "standardised": standardised}
    given: Columns = dict(table.columns)
    numbers = {data.source.y: table.y} | ({} if data.source.dates else {data.source.x: table.x})
    for name, values in numbers.items():
        if any("," in text for text in given.get(name, ())):  # so that they match the new columns
            given[name] = values
    return joined(data.source, given, own | {"status": status})


def unknowns_csv(source: Source, readings: Readings, unknowns: Unknowns) -> Columns:
    """The sample, the file's other columns, and then the answer."""
    own = {k: v for k, v in unknowns.columns.items() if k not in ("sample", "line")}
    if readings.samples is None:
        return joined(source, readings.other_columns, own)
    given: Columns = {"sample": unknowns.sample}
    for name, texts in readings.other_columns.items():
        # Where a sample's rows differ in a column, all their values are kept.
        values: list[dict[str, None]] = [{} for _ in unknowns.x]
        for index, text in zip(readings.membership.tolist(), texts, strict=True):
            values[index][text] = None
        given[_unused(name, given)] = ["; ".join(filter(None, each)) for each in values]
    return joined(source, given, own)


def joined(source: Source, given: Columns, own: Columns) -> Columns:
    """The name of any series, the user's columns, and polyev's own, which keep their names."""
    table: Columns = {}
    if source.series is not None:
        table["series"] = [source.series] * len(next(iter(own.values())))
    for name, column in given.items():
        table[_unused(name, table | own)] = column
    return table | own


def _unused(name: str, taken: Columns) -> str:
    return _unused(f"{name} (given)", taken) if name in taken else name


def _lines(columns: list[Any]) -> bytes:
    parts: list[Sequence[str]] = []
    for numeric, neighbours in groupby(columns, _is_numeric):
        run = list(neighbours)
        parts += [_numbers(run)] if numeric else map(_texts, run)
    rows = map(",".join, zip(*parts, strict=True))
    return ("\n".join(rows) + "\n").encode(errors="backslashreplace")


def _is_numeric(column: object) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "bif"


def _numbers(columns: list[Any]) -> list[str]:
    """Each row's cells, joined. Python's own repr of a float takes ten times as long as JSON's."""
    rows = list(zip(*(column.tolist() for column in columns), strict=True))
    return msgspec.json.encode(rows)[2:-2].replace(b"null", b"").decode().split("],[")


def _texts(column: Sequence[str | float | None]) -> list[str]:
    cells = {text: _cell(text) for text in set(column)}
    return [cells[text] for text in column]


def _cell(text: str | float | None) -> str:
    if not isinstance(text, str):
        return "" if text is None else _numbers([np.array([text])])[0]
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
