"""Results as JSON: unrounded, with null for a number that does not exist. Keys are only added."""

import json
import math
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import msgspec
import numpy as np

from polyev.results.base import Result
from polyev.results.calibration import Calibration
from polyev.results.equation import Equation
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.predictive import Predictive
from polyev.results.report import Report
from polyev.views.inputs import input_json

SCHEMA = 1
# Large tables are encoded this many rows at a time, so that their floats never exist all at once.
BLOCK = 2**10

Json = dict[str, Any]


class Rows:
    """Named columns that stand for a list of objects, or for a block of its items."""

    def __init__(self, columns: dict[str, Any], is_block: bool = False) -> None:
        self.columns, self.is_block = columns, is_block

    def encoded(self) -> "list[Rows] | msgspec.Raw":
        """The list as blocks, which the encoder then asks for in turn; or one block's items."""
        count = len(next(iter(self.columns.values())))
        if not self.is_block:
            blocks = (slice(start, start + BLOCK) for start in range(0, count, BLOCK))
            return [Rows({k: v[rows] for k, v in self.columns.items()}, True) for rows in blocks]
        cells = (column.tolist() for column in self.columns.values())
        array = msgspec.json.encode(list(map(_row_type(tuple(self.columns)), *cells)))
        return msgspec.Raw(memoryview(array)[1:-1])


@cache
def _row_type(keys: tuple[str, ...]) -> type:
    return msgspec.defstruct("Row", keys, gc=False)


def to_dict(result: Result) -> Json:
    """Give the object that ``--json`` prints for a result.

    Parameters
    ----------
    result : Loglik, Evidence, Predictive, Calibration or Report

    Returns
    -------
    dict
        Of lists, dicts, text and unrounded numbers, with None for a number that does not exist.

    Examples
    --------
    >>> polyev.to_dict(polyev.evidence(polyev.load("data/calibration.csv")))["best_degree"]
    2
    """
    return dict(_plain(_document(result)))


def json_line(result: Result, files: Sequence[str] = ()) -> bytes:
    """The result's JSON in UTF-8, with its newline."""
    document = _document(result, files)
    try:
        return msgspec.json.Encoder(enc_hook=_encodable).encode_lines([document])
    except UnicodeEncodeError:  # a file name that is not UTF-8, which only `json` can escape
        return json.dumps(_plain(document), separators=(",", ":")).encode() + b"\n"


def _encodable(value: Any) -> Any:
    return value.encoded() if isinstance(value, Rows) else value.tolist()


def _plain(value: Any) -> Any:
    """Arrays as lists, dataclasses as dicts, and NaN and the infinities as None."""
    if isinstance(value, Rows):
        rows = zip(*map(_plain, value.columns.values()), strict=True)
        return [dict(zip(value.columns, row, strict=True)) for row in rows]
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f":
            value = np.where(np.isfinite(value), value, np.array(None))
        return value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value


def _document(result: Result, files: Sequence[str] = ()) -> Json:
    options, model = result.fitted.options, result.model
    common = {
        "schema": SCHEMA,
        "command": "calibrate"
        if isinstance(result, Calibration)
        else type(result).__name__.lower(),
        "input": input_json(result.data),
        "model": {
            "prior": model.prior,
            "prior_source": model.prior_source,
            model.width_name: model.width,
            "noise": model.noise.kind,
            "noise_source": model.noise.source,
            "sigma": model.noise.sigma if model.noise.kind == "known" else None,
            "log_evidence": "absolute"
            if model.absolute
            else f"relative to degree {result.fitted.degrees[0]}",
            "seed": model.seed,
            "origin": bool(options.origin),
            "log_x": bool(options.log_x),
            "log_y": bool(options.log_y),
        },
        "noise": result.noise,
        "warnings": [{"code": w.code, "message": w.message, **w.facts} for w in result.warnings],
    }
    if isinstance(result, Loglik):
        own = {
            "best_degree": result.best_degree,
            "centre": result.centre,
            "degrees": result.degrees,
        }
        return common | own
    if isinstance(result, Evidence):
        return common | _evidence(result)
    if isinstance(result, Predictive):
        return common | _predictive(result)
    if isinstance(result, Calibration):
        return common | _calibration(result)
    assert isinstance(result, Report)
    return common | _report(result) | {"files": files}


def _evidence(result: Evidence) -> Json:
    if result.n_draws is None:
        rows = [{k: v for k, v in vars(row).items() if k != "sampled"} for row in result.degrees]
        return {"best_degree": result.best_degree, "degrees": rows, "fit": _curve(result.fit)}
    return {
        "best_degree": result.best_degree,
        "n_draws": result.n_draws,
        "sampled_best_degree": result.sampled_best_degree,
        "degrees": result.degrees,
        "fit": _curve(result.fit),
    }


def _curve(equation: Equation) -> Json:
    names = "degree", "coefficients", "standard_errors", "centre", "centred_coefficients"
    return {name: getattr(equation, name) for name in names}


def point_columns(result: Predictive) -> dict[str, Any]:
    """An array for each key of a point."""
    points, dates = result.points, result.data.source.dates
    columns = {name: array for name, array in vars(points).items() if name != "draws"}
    if dates is None:
        return columns
    return {"date": np.array([dates.to_text(x) for x in points.x.tolist()], object)} | columns


def _calibration(result: Calibration) -> Json:
    return {
        "degree": result.fitted.degree,
        "level": result.level,
        "fit": _curve(result.fit),
        "standards": Rows(vars(result.standards)),
        "limits": result.limits,
        "unknowns": Rows(vars(result.unknowns)),
    }


def _predictive(result: Predictive) -> Json:
    posterior, points = result.posterior, result.points
    return {
        "degree": result.degree,
        "plugin_degree": result.plugin_degree,
        "level": result.query.level,
        "reading_error": "constant" if result.model.noise.errors is None else "interpolated",
        "posterior": posterior and {"mean": posterior.mean, "covariance": posterior.covariance},
        "inverse": result.inverse,
        "points": Rows(point_columns(result)),
        "draws": list(points.draws),
    }


def _report(result: Report) -> Json:
    from polyev.views.report.discussion import discussion

    return {
        "best_degree": result.best_degree,
        "discussion": discussion(result),
        "sensitivity": result.sensitivity,
        "loglik": _document(result.loglik),
        "evidence": _document(result.evidence),
        "predictive": _document(result.predictive),
    }
