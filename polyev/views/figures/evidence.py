"""The bar chart of evidence against degree, and the winning curve beside it."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from polyev.base.arrays import Flags, Floats, Integers
from polyev.fitted import Fit
from polyev.results.evidence import Evidence
from polyev.results.parts import added_shapes
from polyev.views.figures.curve import draw_curve, stray_rows
from polyev.views.figures.drawing.layout import ALONE, BESIDE, Panel, Place, places, with_legend
from polyev.views.figures.drawing.rulers import Ruler, degree_ruler
from polyev.views.figures.drawing.style import BLUE, ORANGE, PALE_BLUE
from polyev.views.figures.parts import draw_parts
from polyev.views.figures.residuals import draw_residuals
from polyev.views.formats import chance
from polyev.views.verdicts import fits_poorly

LOWER = 0.33
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class _Odds(NamedTuple):
    """Log evidences against the best degree's. The last two are empty without -N."""

    converged: Floats
    sampled: Floats
    collapsed: Flags


def evidence_figure(result: Evidence) -> Figure:
    """The evidence on the left, and on the right the data, the curve and the residuals."""
    widths = [BESIDE, BESIDE] if result.model.absolute else [4.4, 6.4]
    if added_shapes(result.shown):
        widths = [3.6, BESIDE, BESIDE]
    left, *rest = places(widths, 6.2)
    draw_evidence(left, result)
    return draw_fit(rest, result.shown, stray_rows(result))


def fit_figure(fit: Fit) -> Figure:
    """The same without the evidence."""
    return draw_fit(
        places([ALONE, BESIDE] if added_shapes(fit) else [ALONE], 6.2), fit, fit.stray_rows
    )


def draw_fit(columns: list[Place], fit: Fit, strays: Integers) -> Figure:
    """The data and the curve over the residuals, and in a second column the curve's parts."""
    upper, lower = columns[0].split(LOWER)
    draw_residuals(lower, fit, draw_curve(upper, fit, strays).x, strays)
    if columns[1:]:
        draw_parts(columns[1], fit)
    return with_legend(upper.figure)


def draw_evidence(place: Place, result: Evidence) -> None:
    """Evidence on a linear axis. The logs below it show what the bars cannot."""
    estimates = [row.sampled for row in result.degrees if row.sampled]
    odds = _Odds(
        np.array([row.log_bayes_factor for row in result.degrees]),
        np.array([each.log_evidence for each in estimates]) - result.ranked[0].log_evidence,
        np.array([each.collapsed for each in estimates], bool),
    )
    if not result.model.absolute:
        _draw_bars(place, result, odds)
        return
    upper, lower = place.split(LOWER)
    _draw_bars(upper, result, odds)
    _draw_logs(lower, result, odds)


def _best_bar(result: Evidence) -> tuple[float, str]:
    """The height of the winner's bar, and the name of the axis."""
    best = result.ranked[0]
    if not result.model.absolute:
        return best.probability, "probability, among degrees"
    log10 = best.log_evidence / math.log(10)
    if abs(log10) >= 1e9:
        return 1.0, "evidence / highest evidence"
    # The power of ten goes in the name, so that nothing underflows.
    return 10 ** (log10 % 1), f"evidence (× 10{str(math.floor(log10)).translate(_SUPERSCRIPT)})"


def _draw_bars(place: Place, result: Evidence, odds: _Odds) -> None:
    best, degrees = result.ranked[0], np.array(result.fitted.degrees)
    height, name = _best_bar(result)
    sampled = height * np.exp(np.minimum(odds.sampled, 20))
    tallest = sampled.max(initial=height)
    standing = "has the highest evidence" if result.model.absolute else "is most probable"
    if result.fitted.weights.has_rival:
        standing = "is only a stand-in"
    elif fits_poorly(result):
        standing = "leads, but fits poorly"
    x = degree_ruler(result.fitted.degrees)
    axes = Panel(place, x, Ruler(name, 0, 1.14 * tallest), f"Degree {best.degree} {standing}").axes

    offset, width = (0.2, 0.4) if result.n_draws else (0.0, 0.75)
    colours = [BLUE if degree == best.degree else PALE_BLUE for degree in degrees]
    shares = result.fitted.weights.probabilities / best.probability
    bars = axes.bar(degrees - offset, height * shares, width, color=colours)
    if result.n_draws:
        bars[result.degrees.index(best)].set_label("converged")
        hatched = axes.bar(degrees + offset, sampled, width, fc="white", ec=ORANGE, hatch="////")
        hatched[0].set_label(f"{result.n_draws:,}-draw estimate")
    if odds.collapsed.any():
        marks = degrees[odds.collapsed] + offset, sampled[odds.collapsed]
        axes.plot(*marks, "x", color=ORANGE, mew=2, clip_on=False, label="estimate collapsed")
    middle = float(x.at(np.clip(x.share(best.degree), 0.3, 0.7)))
    text = f"probability {chance(best.probability)}"
    axes.text(middle, 1.03 * tallest, text, ha="center", va="bottom", color=BLUE)


def _draw_logs(place: Place, result: Evidence, odds: _Odds) -> None:
    degrees = np.array(result.fitted.degrees)
    converged, sampled = np.maximum(odds.converged, -1e250), np.maximum(odds.sampled, -1e250)
    y = Ruler("nats", log=True, linear_width=2.0).spanning([*converged, *sampled, -10.0])
    y, title = y.padded(0.12, 0.12), "Log evidence below the best (compressed)"
    axes = Panel(place, degree_ruler(result.fitted.degrees), y, title).axes
    axes.plot(degrees, converged, "o-", color=BLUE, markersize=5)
    if result.n_draws:
        failed = odds.collapsed
        axes.plot(degrees[~failed], sampled[~failed], "s", mfc="none", mec=ORANGE, ms=9, mew=1.5)
        axes.plot(degrees[failed], sampled[failed], "x", color=ORANGE, ms=7, mew=2)
    axes.grid(axis="y", alpha=0.3)
