"""Results as JSON: unrounded, with null for a number that does not exist. Keys are only added."""

import json
from functools import cache
from typing import Any

import msgspec

from polyev.results.base import Result
from polyev.results.calibration import Calibration
from polyev.results.columns import columns_of, with_blanks
from polyev.results.equation import Equation, formula_equation
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.parts import follows_log_x
from polyev.results.predictive import Predictive
from polyev.results.report import Report
from polyev.views.formats import date_texts
from polyev.views.inputs import input_json

SCHEMA = 1
# Large tables are encoded this many rows at a time, so that their floats never exist all at once.
BLOCK = 2**10

Json = dict[str, Any]


class Rows:
    """Named columns that stand for a list of objects, or for a block of its items."""

    def __init__(self, columns: dict[str, Any], is_block: bool = False) -> None:
        self.columns, self.is_block = columns, is_block

    def encoded(self) -> list[Rows] | msgspec.Raw:
        """The list as blocks, which the encoder then asks for in turn; or one block's items."""
        count = len(next(iter(self.columns.values())))
        if not self.is_block:
            blocks = (slice(start, start + BLOCK) for start in range(0, count, BLOCK))
            return [Rows({k: v[rows] for k, v in self.columns.items()}, True) for rows in blocks]
        cells = (column.tolist() for column in self.columns.values())
        array = msgspec.json.encode(list(map(_row_type(tuple(self.columns)), *cells, strict=True)))
        return msgspec.Raw(memoryview(array)[1:-1])


@cache
def _row_type(keys: tuple[str, ...]) -> type:
    return msgspec.defstruct("Row", keys, gc=False)


def json_line(result: Result, filed: Json | None = None) -> bytes:
    """The result's JSON in UTF-8, with its newline. `filed` has the keys that a report adds."""
    return msgspec.json.Encoder(enc_hook=_encodable).encode_lines(
        [_document(result) | (filed or {})]
    )


def _encodable(value: Any) -> Any:
    return value.encoded() if isinstance(value, Rows) else value.tolist()


def path_json(path: str | None) -> str | msgspec.Raw | None:
    """A file's name. One that is not UTF-8 needs escapes, which the encoder does not write."""
    return path if path is None or path.isprintable() else msgspec.Raw(json.dumps(path))


def _document(result: Result) -> Json:
    options, model = result.fitted.options, result.model
    common = {
        "schema": SCHEMA,
        "command": "calibrate"
        if isinstance(result, Calibration)
        else type(result).__name__.lower(),
        "input": input_json(result.data) | {"path": path_json(result.data.source.path)},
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
        "shape": _shape(result),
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
    return common | _report(result) | {"files": []}


def _shape(result: Result) -> Json:
    shape, dates = result.shape, result.data.source.dates
    in_logs = formula_equation(result.shown) if follows_log_x(result.shown) else None
    steps = [
        vars(step) | ({"date": dates.to_text(step.x)} if dates else {}) for step in shape.steps
    ]
    log_x = in_logs and _curve(in_logs) | {"shift": in_logs.shift}
    found = {
        key: getattr(shape, key) for key in ("kinds", "probabilities", "description", "cycles")
    }
    return found | {"steps": steps, "log_x": log_x}


def _evidence(result: Evidence) -> Json:
    own = {
        "best_degree": result.best_degree,
        "degrees": result.degrees,
        "fit": _curve(result.fit),
        "residuals": result.residuals,
    }
    if result.n_draws is None:
        rows = [{k: v for k, v in vars(row).items() if k != "sampled"} for row in result.degrees]
        return own | {"degrees": rows}
    return own | {"n_draws": result.n_draws, "sampled_best_degree": result.sampled_best_degree}


def _curve(equation: Equation) -> Json:
    names = "degree", "coefficients", "standard_errors", "centre", "centred_coefficients"
    return {name: getattr(equation, name) for name in names}


def point_columns(result: Predictive) -> dict[str, Any]:
    """An array for each key of a point. A file of x values keeps its blank rows."""
    given, dates = result.query.given, result.data.source.dates
    texts = {"date": with_blanks(date_texts(dates, result.points.x), given)} if dates else {}
    return texts | columns_of(result.points, None, given)


def _calibration(result: Calibration) -> Json:
    return {
        "degree": result.fitted.degree,
        "level": result.level,
        "fit": _curve(result.fit),
        "residuals": result.residuals,
        "standards": Rows(vars(result.standards)),
        "limits": result.limits,
        "unknowns": Rows(vars(result.unknowns)),
    }


def _predictive(result: Predictive) -> Json:
    posterior, points = result.posterior, result.points
    return {
        "degree": result.degree,
        "plugin_degree": result.fitted.best_degree,
        "level": result.query.level,
        "reading_error": "constant" if result.model.noise.errors is None else "interpolated",
        "posterior": posterior and {"mean": posterior.mean, "covariance": posterior.covariance},
        "inverse": result.inverse,
        "points": Rows(point_columns(result)),
        "draws": [with_blanks(curve, result.query.given) for curve in points.draws],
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
