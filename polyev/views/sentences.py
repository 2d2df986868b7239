"""The settings and the answers, in words that the terminal and the report share."""

import math

import numpy as np

from polyev.base.errors import listing, plural
from polyev.data.dataset import Dataset, Source
from polyev.fitted import Fit
from polyev.inference.model import Model
from polyev.prediction.inverse import Inverse, Solution
from polyev.results.base import Result
from polyev.results.calibration import Calibration
from polyev.results.parts import is_smooth
from polyev.results.predictive import Predictive
from polyev.views.formats import chance, significant, to_within, x_text
from polyev.views.inputs import heading_lines

# The customary level of the test for lack of fit.
SIGNIFICANT = 0.05


def settings_lines(result: Result) -> list[str]:
    """What was read, the prior, the noise level and their sources, and the noise that was found."""
    model, options = result.model, result.fitted.options
    why = {"default": "the default", "coefficients": "as coefficients were supplied"}.get(
        model.prior_source, f"chosen by {model.prior_source}"
    )
    lines = heading_lines(result.data)
    if logs := [getattr(result.data.source, a) for a in "xy" if getattr(options, f"log_{a}")]:
        lines.append(f"Fitted in log10 of {listing(logs)}")
    if options.origin:
        lines.append("Fitted through the origin")
    lines.append(
        f"Prior: {model.prior}, {model.width_name.replace('_', '-')} {model.width:g} ({why})"
    )
    if model.noise.kind != "unknown" or model.noise.source == "data":
        lines.append(f"Noise: {_stated_noise(model, result.data)}")
    return [*lines, noise_line(result)] if noise_line(result) else lines


def _stated_noise(model: Model, data: Dataset) -> str:
    noise = model.noise
    if noise.kind == "unknown":
        return "estimated from the scatter (--relative-errors)"
    if noise.kind == "known":
        origin = {"exercise": "the exercise's value; set it with --sigma", "data": "from the data"}
        return f"sigma = {noise.sigma:g} ({origin.get(noise.source, 'from --sigma')})"
    scale = ", scaled to the scatter (--relative-errors)" if noise.kind == "relative" else ""
    return f"error bars from {data.source.sigma if noise.source == 'data' else '--sigma'}{scale}"


def noise_line(result: Result) -> str:
    """The noise that was found. It is empty where a stated level was simply taken."""
    model, description = result.model, result.noise.description
    if any(notice.code == "degree_rejected" for notice in result.warnings):
        description += " That includes the misfit of the curve."
    if model.kinds and not model.assumed & set(model.kinds):
        return description
    if model.noise.sigma is not None and not model.kinds and result.data.x_sigma is None:
        return ""
    return description if model.plain.kinds else f"{description} (Other kinds were not weighed.)"


def residual_lines(result: Result) -> list[str]:
    """The size of the residuals and R², and then any test for lack of fit."""
    residuals, fit = result.residuals, result.shown
    text = "Residuals of the smooth curve" if is_smooth(fit) else "Residuals"
    text += " without the strays: " if len(fit.stray_rows) else ": "
    text += f"RMS {significant(residuals.rms, 3)}, largest {significant(residuals.largest, 3)}."
    if (r_squared := residuals.r_squared) is not None:
        decimals = next((k for k in range(4, 9) if r_squared < 1 - 10.0 ** (1 - k)), 9)
        text += f" R-squared is {r_squared:z.{decimals}f}."
    if (test := residuals.lack_of_fit) is None:
        return [text]
    numbers = f"F({test.dof[0]}, {test.dof[1]}) = {significant(test.f, 3)}, p = {test.p:.2g}"
    if test.p >= SIGNIFICANT:
        return [text, f"No significant lack of fit: {numbers}."]
    return [
        text,
        f"Significant lack of fit: {numbers}. The curve misses the levels' means by more than "
        "their replicates scatter. Either its shape is wrong, or each level has an error of its "
        "own, as from its preparation.",
    ]


def curves_used(fit: Fit) -> str:
    """Which curves a prediction rests on."""
    if fit.degree is not None:
        return f"degree {fit.degree}"
    if fit.weights.has_rival:
        return "averaged over shapes and degrees"
    best = fit.best_degree
    return (
        f"averaged over degree (the best is {best}, probability {chance(fit.probabilities[best])})"
    )


def x_unit(source: Source) -> str:
    """What a rate is per, such as ``year``."""
    if source.dates:
        return source.dates.unit.removesuffix("s")
    return "year" if source.x.lower() == "year" else f"unit of {source.x}"


def limits_line(result: Calibration) -> str:
    """The limits of a calibration, in a sentence."""
    limits, name = vars(result.limits), result.data.source.x
    if result.fitted.x_scale.log:
        return "No detection limits: a log scale has no blank. Drop --log-x to get them."
    if not any(limits.values()):
        return f"No detection limits: they need a curve that changes from a blank at {name} = 0."
    values = [f"{kind} {'none' if x is None else significant(x, 3)}" for kind, x in limits.items()]
    return f"Limits in {name}, at {percent(result.level)}: {', '.join(values)}."


def lesson_notes(result: Predictive) -> list[str]:
    """What a student needs to know to read the plug-in beside the posterior predictive."""
    model, posterior = result.model, result.fitted.best.posterior
    notes: list[str] = []
    if not model.absolute:
        return notes
    if model.prior_class.centred:
        # A coefficient that the data say nothing about keeps the sd of its uniform prior.
        shares = np.sqrt(np.diag(posterior.covariance)) / (model.width / math.sqrt(3))
        if (count := np.count_nonzero(shares > 0.8)) >= len(shares) / 2:
            notes.append(
                f"The posterior's spread is mostly the box itself: at degree {posterior.degree}, "
                f"the data barely narrow {count} of {plural(len(shares), 'coefficient')} within "
                f"its half-width of {model.width:g}."
            )
    wider = result.points.plugin_sd > result.points.sd
    if wider.any():
        cause = "which the posterior predictive takes as known"
        if model.noise.sigma is None:
            cause = "which the posterior averages over all n points"
        notes.append(
            f"The plug-in's band is the wider one {'everywhere' if wider.all() else 'in places'}, "
            "because it takes its width from the residuals, and these happen to be larger than "
            f"the noise level of {posterior.sigma:.3g}, {cause}."
        )
    return notes


def percent(level: float) -> str:
    """``95%``."""
    return f"{100 * level:.10g}%"


def error_bar_note(result: Result) -> str:
    """How a new reading's error was found, if the points have error bars."""
    if not isinstance(result.data.sigma, np.ndarray) or result.model.noise.errors is None:
        return ""
    return "A new reading's error bar is interpolated in x, and held level past the ends."


def inverse_lines(result: Predictive, found: Inverse) -> list[str]:
    """Each solution for one reading, or why there is none."""
    source, (low, high) = result.data.source, result.fitted.x_range
    reading, span = f"{source.y} = {found.y:.15g}", high - low
    lines = [f"{reading}: {plural(len(found.solutions), 'solution')}."]
    if found.closest is not None:
        x, y = found.closest
        where = "at a turning point" if min(x - low, high - x) > 1e-9 * span else "at an end"
        lines = [
            f"{reading}: no solution inside the data. The curve comes closest {where}, "
            f"{source.x} = {x_text(x, source, span / 100)}, "
            f"where it is {to_within(y, y - found.y)}. "
            + ("The nearest root outside is:" if found.solutions else "There is none outside.")
        ]
    elif not found.solutions:
        lines = [f"{reading}: the curve is flat, so no solution stands out from any other x."]
    level = percent(result.query.level)
    return lines + [f"  {source.x} = {_solution(s, level, span, source)}" for s in found.solutions]


def _solution(solution: Solution, level: str, span: float, source: Source) -> str:
    x, lower, upper = solution.x, solution.lower, solution.upper
    error = min(
        [abs(end - x) or span * 1e-9 for end in (lower, upper) if end is not None] or [span]
    )
    if lower == upper == x:
        interval = "with no interval of any width"
    elif lower is None and upper is None:
        interval = f"{level} interval open at both ends: the reading does not pin it down"
    else:
        ends = (
            "an open end" if end is None else x_text(end, source, error) for end in (lower, upper)
        )
        interval = f"{level} interval from {' to '.join(ends)}"
    notes = ["extrapolated"] if solution.extrapolated else []
    if solution.turning_point:
        notes.append("the curve has a turning point in this interval")
    text = f"{x_text(x, source, error)}, {interval}"
    return f"{text} ({'; '.join(notes)})" if notes else text
