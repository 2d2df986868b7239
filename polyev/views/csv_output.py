"""The tables of `evidence`, `predictive` and `calibrate` as CSV, with unrounded numbers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import msgspec
import numpy as np

from polyev.data.dataset import Dataset, Source
from polyev.data.readings import Readings
from polyev.fitted import Fit
from polyev.results.calibration import Calibration
from polyev.results.evidence import Evidence
from polyev.results.predictive import Predictive
from polyev.results.residuals import noise_sd_at
from polyev.results.unknowns import Unknowns, without_curve
from polyev.views.json_output import point_columns

# An array of numbers, or a sequence of texts, for each header.
Columns = dict[str, Any]

BLOCK = 2**13
# What a spreadsheet would run as a formula. A signed number is left as it is.
_FORMULA = re.compile(r"(?![-+]?[\d.,]+([eE][-+]?\d+)?\s*\Z)\s*[-=+@]|[\t\r]")
_ALL_NUMBERS = re.compile(r"(?:-?[\d.]++\0)++")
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


def csv_table(result: Evidence | Predictive | Calibration) -> Columns:
    """The input's rows; the points of a prediction; or the unknowns, else the standards."""
    source = result.data.source
    if isinstance(result, Evidence):
        return _rows(result.data, result.shown)
    if isinstance(result, Predictive):
        given, own = result.query.given, point_columns(result)
        return joined(source, given.other_columns if given else {}, own)
    if result.readings is None:
        return joined(source, {}, vars(result.standards))
    return _unknowns(source, result.readings, result.unknowns)


def unfitted_table(data: Dataset, readings: Readings | None) -> Columns:
    """The readings or the rows of a series that could not be fitted, so that none is lost."""
    if readings is None or not len(readings.y):
        return _rows(data, None)
    return _unknowns(data.source, readings, without_curve(readings))


def _rows(data: Dataset, fit: Fit | None) -> Columns:
    """Every row of one series, with its residual. If it could not be fitted, none was used."""
    source = data.source
    if (rows := source.input_rows) is None:
        return {}
    used = np.isin(rows.lines, source.lines(range(data.n_points)))
    status = np.full(len(used), "missing", object)
    status[rows.excluded | used] = "excluded"
    fitted, standardised = np.full((2, len(used)), np.nan)
    if fit is not None:
        status[used] = "used"
        status[np.flatnonzero(used)[fit.stray_rows]] = "stray"
        known = np.isfinite(rows.x) & (rows.x > 0 if fit.x_scale.log else True)
        fitted[known] = fit.expected(rows.x[known])
        sd = noise_sd_at(fit, rows.x)
        sd[used] = fit.noise_sd
        with np.errstate(divide="ignore", invalid="ignore"):
            standardised = (np.log10(rows.y / fitted) if fit.y_scale.log else rows.y - fitted) / sd
    given: Columns = dict(rows.columns)
    numbers = {source.y: rows.y} | ({} if source.dates else {source.x: rows.x})
    for name, values in numbers.items():
        if any("," in text for text in given.get(name, ())):  # so that they match the new columns
            given[name] = values
    own = {"fitted": fitted, "residual": rows.y - fitted, "standardised": standardised}
    return joined(source, given, own | {"status": status})


def in_input_sequence(series: Sequence[Dataset], tables: Sequence[Columns]) -> Columns:
    """The rows of several series as one table, in the input's sequence for each y in turn."""
    ys = list(dict.fromkeys(data.source.y for data in series))
    kept = [(rows, data.source.y) for data in series if (rows := data.source.input_rows)]
    lines = np.concatenate([rows.lines for rows, _ in kept])
    ranks = np.concatenate([np.full(len(rows.lines), ys.index(y)) for rows, y in kept])
    sequence, tables = np.lexsort((lines, ranks)), list(filter(None, tables))
    return {name: _stacked([table[name] for table in tables])[sequence] for name in tables[0]}


def _stacked(columns: list[Any]) -> Any:
    return np.concatenate([c if _is_numeric(c) else np.array(c, object) for c in columns])


def _unknowns(source: Source, readings: Readings, unknowns: Unknowns) -> Columns:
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


def joined(source: Source, given: Mapping[str, Any], own: Columns) -> Columns:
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
    if isinstance(column, list) and _ALL_NUMBERS.fullmatch("\0".join([*column, ""])):
        return column  # a file's own numbers, which need neither quotes nor an apostrophe
    cells = {text: _cell(text) for text in set(column)}
    return [cells[text] for text in column]


def _cell(text: str | float | None) -> str:
    if not isinstance(text, str):
        return "" if text is None else _numbers([np.array([text])])[0]
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
