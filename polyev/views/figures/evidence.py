"""The bar chart of evidence against degree."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from polyev.base.arrays import Flags, Floats
from polyev.results.evidence import Evidence
from polyev.views.figures.style import BLUE, GREY, ORANGE, PALE_BLUE, canvas, degree_axis
from polyev.views.formats import chance
from polyev.views.sentences import fits_poorly

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def evidence_figure(result: Evidence) -> Figure:
    """Evidence on a linear axis, and below it the logs, which show what the bars cannot."""
    drawn = canvas(6.4, top=0.7, gap=0.38)
    bars, logs = drawn.subplots(2, height_ratios=(11, 6))
    best, degrees = result.ranked[0], [row.degree for row in result.degrees]
    converged = np.array([row.log_bayes_factor for row in result.degrees])
    sampled = np.array([r.sampled.log_evidence for r in result.degrees if r.sampled])
    sampled -= best.log_evidence
    failed = np.array([bool(row.sampled and row.sampled.collapsed) for row in result.degrees])
    _bars(bars, result, converged, sampled, failed)
    _logs(logs, result, converged, sampled, failed)
    for axes in (bars, logs):
        degree_axis(axes, degrees)
    title = f"Degree {best.degree} has the highest evidence"
    if fits_poorly(result):
        title += ", but fits poorly"
    drawn.text(0.157, 0.955, title, fontsize=13)
    if result.n_draws:
        keys = [
            Patch(color=BLUE, label="converged"),
            Patch(fc="white", ec=ORANGE, hatch="////", label=f"{result.n_draws:,}-draw estimate"),
        ]
        cross = Line2D([], [], color=ORANGE, marker="x", ls="", mew=2, label="estimate collapsed")
        handles = [*keys, cross] if failed.any() else keys
        drawn.legend(handles=handles, loc=(0.15, 0.9), ncols=3, columnspacing=1.2)
    return drawn


def _bars(axes: Axes, result: Evidence, converged: Floats, sampled: Floats, failed: Flags) -> None:
    best, degrees = result.ranked[0], np.array([row.degree for row in result.degrees])
    log10 = best.log_evidence / math.log(10)
    if not result.model.absolute:
        height, name = best.probability, "probability"
    elif abs(log10) < 1e9:  # the power of ten goes in the label, so that nothing underflows
        height, name = 10 ** (log10 % 1), f"evidence (× {_power_of_ten(math.floor(log10))})"
    else:
        height, name = 1.0, "evidence / highest evidence"
    offset, width = (0.2, 0.4) if len(sampled) else (0.0, 0.75)
    colours = [BLUE if degree == best.degree else PALE_BLUE for degree in degrees]
    axes.bar(degrees - offset, height * np.exp(converged), width, color=colours)
    tallest = height
    if len(sampled):
        heights = height * np.exp(np.minimum(sampled, 20))
        axes.bar(degrees + offset, heights, width, color="white", ec=ORANGE, hatch="////")
        marks = degrees[failed] + offset, heights[failed]
        axes.plot(*marks, "x", color=ORANGE, mew=2, clip_on=False, zorder=3)
        tallest = max(height, heights.max())
    place = (best.degree - degrees[0] + 0.6) / (degrees[-1] - degrees[0] + 1.2)
    side = "left" if place < 0.2 else "right" if place > 0.8 else "center"
    x = best.degree + {"left": -0.4, "right": 0.4, "center": 0}[side]
    text = f"best: probability {chance(best.probability)}"
    axes.text(x, tallest * 1.03, text, ha=side, va="bottom", color=BLUE)
    axes.set_ylim(0, tallest * 1.14)
    axes.set_ylabel(name)


def _logs(axes: Axes, result: Evidence, converged: Floats, sampled: Floats, failed: Flags) -> None:
    """Nats below the best, on a scale that is linear near zero and logarithmic far from it."""

    def squeeze(nats: Floats) -> Floats:
        return np.asarray(np.arcsinh(np.maximum(nats, -1e300)))

    degrees = np.array([row.degree for row in result.degrees])
    axes.plot(degrees, squeeze(converged), "o-", color=BLUE)
    if len(sampled):
        depths = squeeze(sampled)
        axes.plot(degrees[~failed], depths[~failed], "s", mfc="none", mec=ORANGE, ms=10, mew=1.5)
        axes.plot(degrees[failed], depths[failed], "x", color=ORANGE, ms=8, mew=2)
    deepest = min(max(-np.append(converged, sampled).min(), 1.0), 1e300)
    decades = math.ceil(math.log10(deepest))
    ticks = -np.append(0, 10.0 ** np.arange(decades, -1, -(1 + decades // 6)))
    ticks = ticks[ticks >= -3 * deepest]
    ticks = ticks[(ticks == 0) | (squeeze(ticks) < squeeze(ticks).min() / 10)]
    axes.set_yticks(squeeze(ticks), [_tick_label(-tick) for tick in ticks])
    axes.margins(y=0.1)
    axes.grid(axis="y", alpha=0.3)
    axes.set_ylabel("nats")
    axes.set_title("Log evidence below the best (compressed scale)", fontsize=11, color=GREY)


def _power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPT)


def _tick_label(depth: float) -> str:
    if depth > 1000:
        return "−" + _power_of_ten(round(math.log10(depth)))
    return f"−{depth:.0f}" if depth else "0"
