"""The four panels: the plug-in and the posterior predictive, as bands and as curves."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyev.base.arrays import Floats
from polyev.base.errors import plural
from polyev.results.predictive import Points, Predictive
from polyev.views.figures.points import draw_points
from polyev.views.figures.style import BLUE, GREY, ORANGE, RED, canvas, label
from polyev.views.sentences import percent

ERROR_BARS = 15


def predictive_figure(result: Predictive) -> Figure:
    """Four panels on shared axes."""
    drawn = canvas(7.6, top=0.4, bottom=1.2, width=8.8, gap=0.16)
    panels = list(drawn.subplots(2, 2, sharex=True, sharey=True).flat)
    plugin, bayes, one, many = panels
    curve, data = result.outline, result.data
    degree = f"degree {result.plugin_degree}"

    plugin.set_title(f"Plug-in, {degree}", loc="center")
    name = "plug-in ± residual sd"
    if np.isnan(curve.plugin_sd).all():
        name = "plug-in: no residual sd"
    _band(plugin, curve.x, curve.plugin_mean, curve.plugin_sd, ORANGE, name)
    bayes.set_title(
        f"Posterior predictive, {'averaged' if result.degree is None else degree}", loc="center"
    )
    _band(bayes, curve.x, curve.mean, curve.sd, BLUE, "mean ± predictive sd")
    interval = f"{percent(result.query.level)} of new readings"
    bayes.plot(curve.x, curve.lower, ":", color=BLUE, label=interval)
    bayes.plot(curve.x, curve.upper, ":", color=BLUE)
    _mark_questions(bayes, result)
    one.set_title("The plug-in's one curve", loc="center")
    one.plot(curve.x, curve.plugin_mean, color=ORANGE, linewidth=2)
    many.set_title(f"{plural(len(curve.draws), 'curve')} from the posterior", loc="center")
    if len(curve.draws):
        many.plot(curve.x, curve.draws.T, color=BLUE, linewidth=1, alpha=0.6)

    draw_points(panels, data.x, data.y, result.model.noise.errors)
    _frame(panels, result, curve)
    for axes in (one, many):
        axes.set_xlabel(label(data.source.x))
    for axes in (plugin, one):
        axes.set_ylabel(label(data.source.y))
    drawn.legend(loc="lower center", ncols=3 if len(result.query.at) or result.inverse else 4)
    return drawn


def _band(axes: Axes, x: Floats, mean: Floats, sd: Floats, colour: str, name: str) -> None:
    axes.fill_between(x, mean - sd, mean + sd, color=colour, alpha=0.25, linewidth=0, label=name)
    bars = np.linspace(0, len(x) - 1, ERROR_BARS).round().astype(int)
    axes.vlines(x[bars], (mean - sd)[bars], (mean + sd)[bars], color=colour, linewidth=1.2)
    axes.plot(x, mean, color=colour, linewidth=2)


def _mark_questions(axes: Axes, result: Predictive) -> None:
    """The `at` values and the readings that were read backwards."""
    marks: list[tuple[float, float, bool]] = []
    if len(result.query.at):
        points = result.points
        axes.vlines(points.x, points.lower, points.upper, color=RED, zorder=6)
        marks += zip(points.x, points.mean, points.extrapolated, strict=True)
    left, right = result.outline.x[[0, -1]]
    for found in result.inverse:
        axes.axhline(found.y, color=RED, linewidth=0.8, linestyle="--")
        for s in found.solutions:
            ends = left if s.lower is None else s.lower, right if s.upper is None else s.upper
            axes.hlines(found.y, *ends, color=RED, linewidth=3, zorder=6)
            marks.append((s.x, found.y, s.extrapolated))
    for outside, face, name in ((False, RED, "asked for"), (True, "white", "asked, extrapolated")):
        if chosen := [mark[:2] for mark in marks if mark[2] == outside]:
            axes.plot(*np.transpose(chosen), "D", mfc=face, mec=RED, zorder=7, label=name)


def _frame(panels: list[Axes], result: Predictive, curve: Points) -> None:
    """Set the shared limits, and shade where the curves are extrapolated."""
    basis, y = result.fitted.predictor.basis, result.data.y
    left, right = min(curve.x[0], basis.low), max(curve.x[-1], basis.high)
    bulk = np.clip(curve.mean, curve.lower, curve.upper)
    core = np.hstack([y.min(), y.max(), bulk, [found.y for found in result.inverse]])
    inside = ~curve.extrapolated
    core = np.hstack([core, curve.lower[inside], curve.upper[inside], curve.plugin_mean[inside]])
    # A band may blow up past the data. It gets half as much room as the curve has, at most.
    span = float(np.ptp(core))
    bottom = max(
        min(curve.lower.min(), curve.draws.min(initial=np.inf), core.min()), core.min() - span / 2
    )
    top = min(
        max(curve.upper.max(), curve.draws.max(initial=-np.inf), core.max()), core.max() + span / 2
    )
    pad = 0.04 * max(top - bottom, 1e-9 * abs(top)) or 1.0
    panels[0].set_xlim(left - 0.02 * (right - left), right + 0.02 * (right - left))
    panels[0].set_ylim(bottom - pad, top + pad)
    panels[0].locator_params(axis="x", nbins=5)
    left, right = panels[0].get_xlim()
    for axes in panels:
        for ends in ((left, basis.low), (basis.high, right)):
            shade = axes.axvspan(*ends, color=GREY, alpha=0.1, linewidth=0, zorder=0)
    shade.set_label("extrapolated")
