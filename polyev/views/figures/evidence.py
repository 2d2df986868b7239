"""The bar chart of evidence against degree, and the winning curve beside it."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from polyev.base.arrays import Flags, Floats, Integers
from polyev.fitted import Fit
from polyev.results.evidence import Evidence
from polyev.results.parts import added_shapes, trend_probabilities
from polyev.views.figures.axes import degree_axis, in_logs, span
from polyev.views.figures.curve import draw_curve, draw_residuals, stray_rows
from polyev.views.figures.parts import draw_parts
from polyev.views.figures.style import (
    ALONE,
    BESIDE,
    BLUE,
    ORANGE,
    PALE_BLUE,
    columns,
    rows,
    with_legend,
)
from polyev.views.formats import chance
from polyev.views.verdicts import fits_poorly

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def evidence_figure(result: Evidence) -> Figure:
    """The evidence on the left, and on the right the data, the curve and the residuals."""
    widths = [BESIDE, BESIDE] if result.model.absolute else [4.4, ALONE]
    left, *rest = columns([3.6, BESIDE, BESIDE] if added_shapes(result.shown) else widths, 6.2)
    draw_evidence(left, result)
    return fit_figure(result.shown, stray_rows(result), rest)


def fit_figure(fit: Fit, strays: Integers, places: list[SubFigure] | None = None) -> Figure:
    """The data and the curve over the residuals, and in a second column the curve's parts."""
    first, *rest = places or columns([ALONE, BESIDE] if added_shapes(fit) else [ALONE], 6.2)
    upper, lower = rows(first, 2, 1)
    draw_curve(upper, fit, strays)
    draw_residuals(lower, fit, strays)
    if rest:
        draw_parts(rest[0], fit)
    return with_legend(first)


def draw_evidence(column: SubFigure, result: Evidence) -> None:
    """Evidence on a linear axis. Under a proper prior, logs below it show what bars cannot."""
    axes, *below = rows(column, 2, *[1] * result.model.absolute)
    if result.fitted.weights.has_rival:
        chances = trend_probabilities(result.fitted)
        names = ["\n+ ".join(kinds) or "polynomial" for kinds in chances]
        bars = axes.bar(names, list(chances.values()), color=BLUE)
        axes.bar_label(bars, list(map(chance, chances.values())), color=BLUE)
        axes.set(title="The shape of the curve", ylabel="probability", ylim=(0, 1.08))
        return
    best, degrees = result.ranked[0], np.array(result.fitted.degrees)
    estimates = [row.sampled for row in result.degrees if row.sampled]
    logs = np.array([each.log_evidence for each in estimates]) - best.log_evidence
    failed = np.array([each.collapsed for each in estimates], bool)
    height = _name_bars(axes, result)
    sampled = height * np.exp(np.minimum(logs, 20))
    axes.set_ylim(0, 1.14 * sampled.max(initial=height))
    degree_axis(axes, result.fitted.degrees)
    offset, width = (0.2, 0.4) if estimates else (0.0, 0.75)
    heights = height * result.fitted.weights.probabilities / best.probability
    bars = axes.bar(degrees - offset, heights, width, color=PALE_BLUE)
    bars[result.degrees.index(best)].set(color=BLUE, label="converged" * bool(estimates))
    text = f"probability {chance(best.probability)}"
    middle = np.clip((best.degree - degrees[0] + 0.5) / len(degrees), 0.3, 0.7)
    axes.text(middle, 0.91, text, transform=axes.transAxes, ha="center", color=BLUE)
    if estimates:
        label = f"{result.n_draws:,}-draw estimate"
        axes.bar(degrees + offset, sampled, width, fc="w", ec=ORANGE, hatch="////", label=label)
    if failed.any():
        marks = degrees[failed] + offset, sampled[failed]
        axes.plot(*marks, "x", color=ORANGE, mew=2, clip_on=False, label="estimate collapsed")
    if below:
        _draw_logs(below[0], result, np.maximum(logs, -1e250), failed)


def _draw_logs(axes: Axes, result: Evidence, sampled: Floats, failed: Flags) -> None:
    converged = np.maximum([row.log_bayes_factor for row in result.degrees], -1e250)
    in_logs(axes.yaxis, (), linear_width=2.0)
    span(axes.yaxis, [*converged, *sampled, -10], 0.12)
    degree_axis(axes, result.fitted.degrees)
    axes.set(title="Log evidence below the best (compressed)", ylabel="nats")
    axes.plot(result.fitted.degrees, converged, "o-", color=BLUE, markersize=5)
    for kept, marker in (~failed, "s"), (failed, "x"):
        degrees = np.take(result.fitted.degrees, np.flatnonzero(kept))
        axes.plot(degrees, sampled[kept], marker, mfc="none", mec=ORANGE, ms=8, mew=1.8)


def _name_bars(axes: Axes, result: Evidence) -> float:
    """Title the bars and their axis, and give the height of the winner's."""
    best, log10 = result.ranked[0], result.ranked[0].log_evidence / math.log(10)
    standing = "has the highest evidence" if result.model.absolute else "is most probable"
    height, name = best.probability, "probability, among degrees"
    if result.model.absolute and abs(log10) >= 1e9:
        height, name = 1.0, "evidence / highest evidence"
    elif result.model.absolute:  # the power of ten goes in the name, so that nothing underflows
        power = str(math.floor(log10)).translate(_SUPERSCRIPT)
        height, name = 10 ** (log10 % 1), f"evidence (× 10{power})"
    standing = "leads, but fits poorly" if fits_poorly(result) else standing
    axes.set(title=f"Degree {best.degree} {standing}", ylabel=name)
    return height
