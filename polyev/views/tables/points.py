"""Tables with a row for each x or each reading."""

import math

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.data.dataset import Source
from polyev.results.calibration import Calibration
from polyev.results.parts import follows_log_x
from polyev.results.predictive import Predictive
from polyev.views.formats import significant, to_within, x_text
from polyev.views.sentences import error_bar_note, percent, x_unit
from polyev.views.tables import Table, short

GRID_ROWS = 13
# A longer table is cut, since nobody reads it on a screen.
MOST_ROWS = 200


def predictive_table(result: Predictive, slope: bool = False) -> Table:
    """Every `at` value, or a few points of the grid."""
    points, source, level = result.points, result.data.source, percent(result.query.level)
    shown, cut = _shown_points(result)
    notes = ["* extrapolated." if points.extrapolated[shown].any() else ""]
    notes.append(f"Lower to upper holds {level} of new readings.")
    reading = [points.mean, points.lower, points.upper]
    error = _rounding(np.minimum(points.sd, (points.upper - points.lower) / 2), *reading[1:])
    headers = [short(source.x), f"predicted {short(source.y)}", "lower", "upper"]
    columns = [_x_cells(result, shown), *(_cells(values, error, shown) for values in reading)]
    curve, its = "curve", "The slope"
    if result.shape.cycles:
        curve, its = "trend", "The trend's slope"
        headers.append(curve)
        columns.append(_cells(points.curve, error, shown))
        notes.append("The trend has any steps, and no cycle.")
    spare: tuple[int, ...] = (len(headers) + 1, len(headers))
    if slope:
        rates = [points.slope, points.slope_lower, points.slope_upper]
        error = _rounding(3 * (rates[2] - rates[1]) / 2, *rates[1:])
        headers += ["slope", "slope lower", "slope upper"]
        columns += [_cells(values, error, shown) for values in rates]
        notes.append(f"{its} is in {source.y} per {x_unit(source)}, with its {level} interval.")
        spare = (3, 2)
    elif result.model.absolute:
        headers += ["sd", "curve sd", "plug-in sd"]
        sds = points.sd, points.curve_sd, points.plugin_sd
        columns += [[significant(values[k], 3) for k in shown] for values in sds]
        notes.append(
            "sd is a new reading's, curve sd is the curve's alone, and plug-in sd is the scatter "
            "about one curve taken as exact."
        )
        spare = (6, 5, 4)
    else:
        headers += [f"{curve} lower", f"{curve} upper"]
        columns += [_cells(ends, error, shown) for ends in (points.curve_lower, points.curve_upper)]
        notes.append(f"The {curve}'s own interval leaves out the noise of a reading.")
    note = " ".join(filter(None, [*notes, error_bar_note(result), cut]))
    return Table(headers, list(zip(*columns, strict=True)), note, spare=spare)


def _shown_points(result: Predictive) -> tuple[Integers, str]:
    count = len(result.points.x)
    if len(result.query.at) or count <= GRID_ROWS + 2:
        return _first_rows(count, "points")
    rows = GRID_ROWS
    if result.query.grid:  # a number of rows that falls on round values, if there is one
        rows = min(range(9, GRID_ROWS + 3), key=lambda rows: ((count - 1) % (rows - 1), -rows))
    note = f"{rows} of {count:,} grid points are shown; --csv or --json gives all."
    return np.linspace(0, count - 1, rows).round().astype(np.int64), note


def _first_rows(count: int, what: str, whole: bool = False) -> tuple[Integers, str]:
    if whole or count <= MOST_ROWS:
        return np.arange(count), ""
    note = f"The first {MOST_ROWS} of {count:,} {what} are shown; --csv or --json gives all."
    return np.arange(MOST_ROWS), note


def _x_cells(result: Predictive, shown: Integers) -> list[str]:
    x, source, cells = result.points.x, result.data.source, []
    in_logs = result.fitted.x_scale.log or follows_log_x(result.fitted)
    step = np.ptp(x) / len(shown)
    for k in shown:
        text = x_text(x[k], source)
        # What was typed stands as it is, and what was worked out is rounded to suit its spacing.
        if step and (not len(result.query.at) or (len(text) > 15 and source.dates is None)):
            text = x_text(x[k], source, x[k] / 10 if in_logs else step / 10)
            if source.dates is None and "." in text and "e" not in text:
                text = text.rstrip("0").rstrip(".")
        cells.append(f"* {text}" if result.points.extrapolated[k] else text)
    return cells


def _rounding(error: Floats, lower: Floats, upper: Floats) -> Floats:
    """An exact fit has no error to round to, so ten digits are the most that is shown."""
    return np.maximum(error, 1e-7 * np.maximum(abs(lower), abs(upper)))


def _cells(values: Floats, error: Floats, shown: Integers) -> list[str]:
    return [to_within(values[k], error[k]) for k in shown]


def standards_table(result: Calibration, whole: bool = False) -> Table:
    """Each level of the standards, read back through the curve."""
    standards, source = result.standards, result.data.source
    shown, cut = _first_rows(len(standards.x), "levels", whole)
    rows = [
        [
            x_text(standards.x[k], source),
            str(standards.n[k]),
            significant(standards.y[k], 6),
            x_text(standards.found[k], source)
            if source.dates
            else significant(standards.found[k], 5),
            _percentage(standards.recovery[k]),
            _percentage(standards.rsd[k]),
        ]
        for k in shown
    ]
    headers = [short(source.x), "n", f"mean {short(source.y)}", "found", "recovery", "RSD"]
    return Table(headers, rows, cut)


def unknowns_tables(result: Calibration, whole: bool = False) -> list[Table]:
    """Each unknown's x with its flag; and its result, if any is diluted or has an expected one."""
    unknowns, readings, source = result.unknowns, result.readings, result.data.source
    if readings is None or not len(unknowns.x):
        return []
    shown, cut = _first_rows(len(unknowns.x), "unknowns", whole)
    # Without --sample, the file's first other column is most likely to say which reading is which.
    title, labels = "sample", unknowns.sample.tolist()
    if readings.samples is None:
        others = {k: v for k, v in readings.other_columns.items() if k not in source.labels}
        title, labels = next(iter(others.items()), ("line", [str(n) for n in unknowns.line[shown]]))
    measured, scaled = [], []
    for k in shown:
        flag = (unknowns.flag[k] or "").replace("_", " ")
        reading = str(unknowns.n[k]), significant(unknowns.y[k], 6), _percentage(unknowns.rsd[k])
        found = _with_ends(source, unknowns.x[k], unknowns.lower[k], unknowns.upper[k])
        measured.append([labels[k], *reading, *found, flag])
        ends = unknowns.result_lower[k], unknowns.result_upper[k]
        found = _with_ends(source, unknowns.result[k], *ends)
        check = significant(unknowns.expected[k], 6), _percentage(unknowns.recovery[k])
        scaled.append([labels[k], significant(unknowns.dilution[k], 6), *found, *check, flag])
    headers = [short(title), "n", short(source.y), "RSD", short(source.x), "lower", "upper", "flag"]
    note = f"Lower to upper is the {percent(result.level)} interval. {cut}".strip()
    tables = [Table(headers, measured, note, words=(0, 7), spare=(1, 3, 2))]
    if (unknowns.dilution != 1).any() or not np.isnan(unknowns.expected).all():
        headers = [short(title), "dilution", "result", "lower", "upper"]
        headers += ["expected", "recovery", "flag"]
        note = f"The result is {source.x} times the dilution."
        tables.append(Table(headers, scaled, note, words=(0, 7), spare=(5, 7)))
    return tables


def _with_ends(source: Source, x: float, *ends: float) -> list[str]:
    error = 10 * min([abs(end - x) for end in ends if math.isfinite(end - x)] or [math.nan])
    return ["open" if math.isinf(value) else x_text(value, source, error) for value in (x, *ends)]


def _percentage(share: float) -> str:
    return "-" if math.isnan(share) else f"{share:.1%}"
