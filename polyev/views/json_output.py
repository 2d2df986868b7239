"""Results as JSON: unrounded, with null for a number that does not exist. Keys are only added."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from polyev.results.base import Result
from polyev.results.columns import columns_of, with_blanks
from polyev.results.equation import Equation, formula_equation
from polyev.results.parts import follows_log_x
from polyev.views.inputs import input_json

if TYPE_CHECKING:
    from polyev.results.calibration import Calibration
    from polyev.results.evidence import Evidence
    from polyev.results.loglik import Loglik
    from polyev.results.predictive import Predictive
    from polyev.results.report import Report

SCHEMA = 1
# Large tables are encoded this many rows at a time, so that their floats never exist all at once.
BLOCK = 2**10

Json = dict[str, Any]


def _rows(columns: dict[str, Any]) -> list[Callable[[], msgspec.Raw]]:
    """Named columns as a list of objects, in blocks that the encoder asks for in turn."""
    row_type = msgspec.defstruct("Row", list(columns), gc=False)

    def block(start: int) -> msgspec.Raw:
        cells = (column[start : start + BLOCK].tolist() for column in columns.values())
        array = msgspec.json.encode(list(map(row_type, *cells, strict=True)))
        return msgspec.Raw(memoryview(array)[1:-1])

    return [partial(block, start) for start in range(0, len(columns["x"]), BLOCK)]


def json_line(result: Result, filed: Json | None = None) -> bytes:
    """The result's JSON in UTF-8, with its newline. `filed` has the keys that a report adds."""
    encoder = msgspec.json.Encoder(enc_hook=lambda v: v() if callable(v) else v.tolist())
    return encoder.encode_lines([_document(result) | (filed or {})])


def path_json(path: str | None) -> str | msgspec.Raw | None:
    """A file's name. One that is not UTF-8 needs escapes, which the encoder does not write."""
    if path is None or path.isprintable():
        return path
    import json

    return msgspec.Raw(json.dumps(path))


def _document(result: Result) -> Json:
    options, model = result.fitted.options, result.model
    scale = "absolute" if model.absolute else f"relative to degree {result.fitted.degrees[0]}"
    common = {
        "schema": SCHEMA,
        "command": result.command,
        "input": input_json(result.data) | {"path": path_json(result.data.source.path)},
        "model": {
            "prior": model.prior,
            "prior_source": model.prior_source,
            model.width_name: model.width,
            "noise": model.noise.kind,
            "noise_source": model.noise.source,
            "sigma": model.noise.sigma if model.noise.kind == "known" else None,
            "log_evidence": scale,
            "seed": model.seed,
            "origin": bool(options.origin),
            "log_x": bool(options.log_x),
            "log_y": bool(options.log_y),
        },
        "noise": result.noise,
        "shape": _shape(result),
        "warnings": [{"code": w.code, "message": w.message, **w.facts} for w in result.warnings],
    }
    return common | _OWN_KEYS[result.command](result)


def _loglik(result: Loglik) -> Json:
    return _attributes(result, "best_degree centre degrees")


def _attributes(value: object, names: str) -> Json:
    return {name: getattr(value, name) for name in names.split()}


def _shape(result: Result) -> Json:
    shape, dates = result.shape, result.data.source.dates
    in_logs = formula_equation(result.shown) if follows_log_x(result.shown) else None
    found = _attributes(shape, "kinds probabilities description cycles")
    steps = [vars(s) | ({"date": dates.to_text(s.x)} if dates else {}) for s in shape.steps]
    return found | {"steps": steps, "log_x": in_logs and _curve(in_logs) | {"shift": in_logs.shift}}


def _evidence(result: Evidence) -> Json:
    own = _attributes(result, "best_degree degrees fit residuals") | {"fit": _curve(result.fit)}
    if result.n_draws is None:
        rows = [{k: v for k, v in vars(row).items() if k != "sampled"} for row in result.degrees]
        return own | {"degrees": rows}
    return own | {"n_draws": result.n_draws, "sampled_best_degree": result.sampled_best_degree}


def _curve(equation: Equation) -> Json:
    return _attributes(equation, "degree coefficients standard_errors centre centred_coefficients")


def point_columns(result: Predictive) -> dict[str, Any]:
    """An array for each key of a point. A file of x values keeps its blank rows."""
    given, dates = result.query.given, result.data.source.dates
    texts = {"date": with_blanks(dates.to_texts(result.points.x), given)} if dates else {}
    return texts | columns_of(result.points, None, given)


def _calibration(result: Calibration) -> Json:
    return {
        "degree": result.fitted.degree,
        "level": result.level,
        "fit": _curve(result.fit),
        "residuals": result.residuals,
        "standards": _rows(vars(result.standards)),
        "limits": result.limits,
        "unknowns": _rows(vars(result.unknowns)),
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
        "points": _rows(point_columns(result)),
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
        "files": [],
    }


_OWN_KEYS: dict[str, Callable[[Any], Json]] = {
    "loglik": _loglik,
    "evidence": _evidence,
    "predictive": _predictive,
    "calibrate": _calibration,
    "report": _report,
}
