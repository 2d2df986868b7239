"""Results as JSON: unrounded, with null for a number that does not exist. Keys are only added."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from polyev.base.progress import track
from polyev.inference.analysis import Result
from polyev.prediction.predictive import Points, Predictive
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.report import Report
from polyev.views.report.discussion import discussion

SCHEMA = 1
BLOCK = 2**14
_ENCODER = json.JSONEncoder(allow_nan=False)

Json = dict[str, Any]


def to_dict(result: Result) -> Json:
    """The object that `--json` prints for this result."""
    return dict(json.loads("".join(json_line(result))))


def json_line(result: Result, files: Sequence[str] = ()) -> Iterator[str]:
    """The result's line of JSON, in pieces, so that a large grid is never held as one string."""
    yield from _pieces(result, files)
    yield "\n"


def _pieces(result: Result, files: Sequence[str] = ()) -> Iterator[str]:
    points = result.points if isinstance(result, Predictive) else None  # may still be refused
    yield _ENCODER.encode(_common(result) | _own(result, files))[:-1]
    if points is not None:
        yield from _points(points)
    if isinstance(result, Report):
        for part in (result.loglik, result.evidence, result.predictive):
            yield f', "{_command(part)}": '
            yield from _pieces(part)
    yield "}"


def _command(result: Result) -> str:
    return type(result).__name__.lower()


def _plain(value: Any) -> Any:
    """Arrays as lists, dataclasses as objects, and NaN and the infinities as None."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, np.ndarray):
        return np.where(np.isfinite(value), value, np.array(None)).tolist()
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "__dataclass_fields__"):
        return {name: _plain(item) for name, item in vars(value).items()}
    return value


def _common(result: Result) -> Json:
    source, model = result.data.source, result.model
    return {
        "schema": SCHEMA,
        "command": _command(result),
        "input": {
            "path": source.path,
            "x": source.x,
            "y": source.y,
            "y_error": None if model.noise.errors is None else source.sigma,
            "n_points": result.data.n_points,
            "dropped_lines": source.dropped_lines,
        },
        "model": {
            "prior": model.prior,
            "prior_source": model.prior_source,
            model.width_name: model.width,
            "noise": model.noise.kind,
            "noise_source": model.noise.source,
            "sigma": model.noise.sigma if model.noise.kind == "known" else None,
            "log_evidence": "absolute" if model.absolute else "relative to degree 0",
            "seed": int(model.seed),
        },
        "warnings": _plain(result.warnings),
    }


def _own(result: Result, files: Sequence[str]) -> Json:
    if isinstance(result, Loglik):
        rows = _plain(result.degrees)
        return {"best_degree": result.best_degree, "centre": result.centre, "degrees": rows}
    if isinstance(result, Evidence):
        rows = _plain(result.degrees)
        if result.n_draws is None:
            rows = [{key: row[key] for key in row if key != "sampled"} for row in rows]
            return {"best_degree": result.best_degree, "degrees": rows}
        sampled = {
            "n_draws": int(result.n_draws),
            "sampled_best_degree": result.sampled_best_degree,
        }
        return {"best_degree": result.best_degree, **sampled, "degrees": rows}
    if isinstance(result, Predictive):
        posterior = result.posterior and {
            "mean": _plain(result.posterior.mean),
            "covariance": _plain(result.posterior.covariance),
        }
        return {
            "degree": None if result.degree is None else int(result.degree),
            "plugin_degree": int(result.plugin_degree),
            "level": result.query.level,
            "reading_error": "constant" if result.model.noise.errors is None else "interpolated",
            "posterior": posterior,
            "inverse": _plain(result.inverse),
        }
    assert isinstance(result, Report)
    return {
        "best_degree": result.best_degree,
        "discussion": discussion(result),
        "sensitivity": _plain(result.sensitivity),
        "files": list(files),
    }


def _points(points: Points) -> Iterator[str]:
    names = [field.name for field in fields(points) if field.name != "draws"]
    starts = range(0, len(points.x), BLOCK)
    yield ', "points": ['
    for start in track(starts, len(starts), "Writing points"):
        columns = [_plain(getattr(points, name)[start : start + BLOCK]) for name in names]
        rows = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
        yield ", " * bool(start) + _ENCODER.encode(rows)[1:-1]
    yield '], "draws": ['
    for k, curve in enumerate(track(points.draws, len(points.draws), "Writing curves")):
        yield ", " * bool(k) + _ENCODER.encode(_plain(curve))
    yield "]"
