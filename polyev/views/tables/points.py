"""Tables with a row for each x or each reading."""

import math

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.results.calibration import Calibration
from polyev.results.predictive import Predictive
from polyev.views.formats import significant, to_within, x_text
from polyev.views.sentences import error_bar_note, percent, slope_unit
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
    spare: tuple[int, ...] = (5, 4)
    if slope:
        rates = [points.slope, points.slope_lower, points.slope_upper]
        error = _rounding(3 * (rates[2] - rates[1]) / 2, *rates[1:])
        headers += ["slope", "slope lower", "slope upper"]
        columns += [_cells(values, error, shown) for values in rates]
        notes.append(f"The slope is in {slope_unit(source)}, with its {level} interval.")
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
        headers += ["curve lower", "curve upper"]
        columns += [_cells(ends, error, shown) for ends in (points.curve_lower, points.curve_upper)]
        notes.append("The curve's own interval leaves out the noise of a reading.")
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


def _first_rows(count: int, what: str) -> tuple[Integers, str]:
    if count <= MOST_ROWS:
        return np.arange(count), ""
    note = f"The first {MOST_ROWS} of {count:,} {what} are shown; --csv or --json gives all."
    return np.arange(MOST_ROWS), note


def _x_cells(result: Predictive, shown: Integers) -> list[str]:
    x, source, cells = result.points.x, result.data.source, []
    step = np.ptp(x) / len(shown)
    for k in shown:
        if len(result.query.at) or not step:
            text = x_text(x[k], source)
        else:
            text = x_text(x[k], source, x[k] / 10 if result.fitted.x_scale.log else step / 10)
            if source.dates is None and "." in text and "e" not in text:
                text = text.rstrip("0").rstrip(".")
        cells.append(f"* {text}" if result.points.extrapolated[k] else text)
    return cells


def _rounding(error: Floats, lower: Floats, upper: Floats) -> Floats:
    """An exact fit has no error to round to, so ten digits are the most that is shown."""
    return np.maximum(error, 1e-7 * np.maximum(abs(lower), abs(upper)))


def _cells(values: Floats, error: Floats, shown: Integers) -> list[str]:
    return [to_within(values[k], error[k]) for k in shown]


def standards_table(result: Calibration) -> Table:
    """Each level of the standards, read back through the curve."""
    standards, source = result.standards, result.data.source
    shown, cut = _first_rows(len(standards.x), "levels")
    rows = [
        [
            x_text(standards.x[k], source),
            str(standards.n[k]),
            significant(standards.y[k], 6),
            x_text(standards.found[k], source)
            if source.dates
            else significant(standards.found[k], 5),
            "-" if math.isnan(standards.recovery[k]) else f"{standards.recovery[k]:.1%}",
        ]
        for k in shown
    ]
    return Table([short(source.x), "n", f"mean {short(source.y)}", "found", "recovery"], rows, cut)


def unknowns_table(result: Calibration) -> Table:
    """Each unknown, with its interval and its flag."""
    unknowns, source = result.unknowns, result.data.source
    shown, cut = _first_rows(len(unknowns.x), "unknowns")
    # Without --sample, the file's first other column is most likely to say which reading is which.
    title, labels = "sample", result.readings.samples
    if labels is None:
        others = {k: v for k, v in result.readings.other_columns.items() if k != source.by}
        title, labels = next(iter(others.items()), ("line", [str(n) for n in unknowns.line[shown]]))
    else:
        labels = unknowns.sample.tolist()
    rows = []
    for k in shown:
        x, ends = unknowns.x[k], (unknowns.lower[k], unknowns.upper[k])
        error = 10 * min([abs(end - x) for end in ends if math.isfinite(end - x)] or [math.nan])
        cells = ["open" if math.isinf(v) else x_text(v, source, error) for v in (x, *ends)]
        flag = (unknowns.flag[k] or "").replace("_", " ")
        rows.append([labels[k], str(unknowns.n[k]), significant(unknowns.y[k], 6), *cells, flag])
    headers = [short(title), "n", short(source.y), short(source.x), "lower", "upper", "flag"]
    note = f"Lower to upper is the {percent(result.level)} interval. {cut}".strip()
    return Table(headers, rows, note, words=(0, 6), spare=(1, 2))
