"""The tables of `predictive` and `calibrate` as CSV, with unrounded numbers."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from polyev.results.calibration import Calibration
from polyev.results.predictive import Predictive
from polyev.views.json_output import point_columns

# What a spreadsheet would run as a formula. A signed number is left as it is.
_FORMULA = re.compile(r"(?![-+]?[\d.,]+([eE][-+]?\d+)?\s*\Z)\s*[-=+@]|[\t\r]")


def to_csv(results: Iterable[Predictive | Calibration]) -> bytes:
    """One table in UTF-8 for all the results, which are the series of one input."""
    text = io.StringIO()
    writer, header = csv.writer(text, lineterminator="\n"), None
    for result in results:
        columns = _columns(result)
        if header is None:
            header = list(columns)
            writer.writerow(_cells(header))
        blank = [""] * len(next(iter(columns.values())))
        writer.writerows(zip(*(_cells(columns.get(name, blank)) for name in header), strict=True))
    return text.getvalue().encode(errors="backslashreplace")


def _columns(result: Predictive | Calibration) -> dict[str, Any]:
    if isinstance(result, Predictive):
        columns = point_columns(result)
    elif result.readings_given:
        columns = _unknowns(result)
    else:
        columns = vars(result.standards)
    if (series := result.data.source.series) is None:
        return columns
    return {"series": [series] * len(columns["x"])} | columns


def _unknowns(result: Calibration) -> dict[str, Any]:
    """The sample, the file's other columns, and then the answer."""
    own = {k: v for k, v in vars(result.unknowns).items() if k not in ("sample", "line")}
    columns: dict[str, Any] = {}
    if result.readings.samples is not None:
        columns["sample"] = result.unknowns.sample
    for name, texts in result.readings.other_columns.items():
        taken = name in own or name in columns or name == "series"
        columns[f"{name} (given)" if taken else name] = _by_sample(texts, result)
    return columns | own


def _by_sample(texts: list[str], result: Calibration) -> list[str]:
    """Where a sample's rows differ in a column, all their values are kept."""
    if result.readings.samples is None:
        return texts
    groups: list[dict[str, None]] = [{} for _ in result.unknowns.x]
    for index, text in zip(result.membership.tolist(), texts, strict=True):
        groups[index][text] = None
    return ["; ".join(filter(None, group)) for group in groups]


def _cells(column: Sequence[Any] | np.ndarray[Any, Any]) -> Sequence[str]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "bif":
        # Python's own repr of a float takes ten times as long. What is not finite is left empty.
        numbers = msgspec.json.encode(column.tolist())[1:-1].replace(b"null", b"")
        return numbers.decode().split(",") if len(column) else []
    texts = (text or "" for text in column)
    return [f"'{text}" if _FORMULA.match(text) else text for text in texts]
