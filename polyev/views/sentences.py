"""The settings and the verdicts, in words that the terminal and the report share."""

from polyev.base.errors import listing, plural
from polyev.data.dataset import Dataset
from polyev.inference.model import Model
from polyev.prediction.inverse import Inverse, Solution
from polyev.priors.sampling import MIN_EFFECTIVE
from polyev.results.base import Result
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.predictive import Predictive
from polyev.views.formats import chance, fixed, significant, to_within

# Odds under 3 to 1 are "not worth more than a bare mention" (Kass and Raftery 1995).
TIE = 3
# The warnings which say that the winner's probability is not to be taken at face value.
DOUBTFUL = (
    "poor_fit",
    "prior_misses_fit",
    "noise_too_small",
    "noise_too_large",
    "outliers",
    "high_degree",
    "best_at_max_degree",
)


def has_warning(result: Result, *codes: str) -> bool:
    """Whether the result carries any of these warnings."""
    return any(notice.code in codes for notice in result.warnings)


def fits_poorly(result: Evidence) -> bool:
    """Whether the winning degree fails to describe the data."""
    return result.check.structured or result.check.misfit or has_warning(result, "prior_misses_fit")


def degrees_named(degrees: list[int]) -> str:
    """``degree 2``, ``degrees 2 and 5``, or ``degrees 3 to 6``."""
    if len(degrees) > 2 and degrees == list(range(degrees[0], degrees[-1] + 1)):
        return f"degrees {degrees[0]} to {degrees[-1]}"
    return f"degree{'s' * (len(degrees) > 1)} {listing(degrees, most=31)}"


def input_name(data: Dataset) -> str:
    """What to call the data."""
    return {None: "data", "-": "standard input"}.get(data.source.path, data.source.path or "")


def data_line(data: Dataset) -> str:
    """The file, its size and the columns read."""
    source = data.source
    return f"{input_name(data)}: {plural(data.n_points, 'point')}, {source.y} against {source.x}"


def model_lines(result: Result) -> list[str]:
    """The prior and the noise, and where each came from."""
    model = result.model
    why = {"default": "the default", "coefficients": "as coefficients were supplied"}.get(
        model.prior_source, f"chosen by {model.prior_source}"
    )
    width = f"{model.width_name.replace('_', '-')} {model.width:g}"
    return [f"Prior: {model.prior}, {width} ({why})", f"Noise: {_noise(model, result.data)}"]


def _noise(model: Model, data: Dataset) -> str:
    noise, column = model.noise, data.source.sigma
    if noise.kind == "unknown":
        why = "--relative-errors" if noise.source == "data" else "none was given"
        return f"unknown, so estimated from the scatter ({why})"
    if noise.kind == "known":
        origin = {"exercise": "the exercise's value; set it with --sigma", "data": "from the data"}
        return f"sigma = {noise.sigma:g} ({origin.get(noise.source, 'from --sigma')})"
    scale = ", scaled to the scatter (--relative-errors)" if noise.kind == "relative" else ""
    return f"error bars from {column}{scale}"


def loglik_verdict(result: Loglik) -> str:
    """Which degree fits best."""
    best = result.best
    if best.exact:
        return f"Degree {best.degree} fits best: it passes through every point."
    verdict = f"Degree {best.degree} fits best (log-likelihood {fixed(best.log_likelihood, 2)})"
    if result.supplied or len(result.degrees) == 1:
        return f"{verdict}."
    return f"{verdict}; BIC prefers degree {min(result.degrees, key=lambda row: row.bic).degree}."


def is_near_tie(result: Evidence) -> bool:
    """Whether the data barely tell the first two degrees apart."""
    best, *rest = result.ranked
    return bool(rest) and best.probability < TIE * rest[0].probability


def evidence_verdict(result: Evidence) -> str:
    """The best degree, its probability and the runner-up."""
    best, *rest = result.ranked
    if not rest:
        return f"Only degree {best.degree} was weighed, so there is nothing to compare it with."
    standing = "is narrowly ahead" if is_near_tie(result) else "is favoured"
    if fits_poorly(result):
        standing = "ranks first but does not describe the data"
    verdict = (
        f"Degree {best.degree} {standing} (probability {chance(best.probability)}); "
        f"degree {rest[0].degree} is next ({chance(rest[0].probability)}, "
        f"ln B = {fixed(rest[0].log_bayes_factor, 1)})."
    )
    return verdict + " Read the warnings before relying on it." * has_warning(result, *DOUBTFUL)


def sampling_verdict(result: Evidence) -> str:
    """Whether the N-draw estimate agrees, and where it has collapsed."""
    if result.n_draws is None:
        return ""
    text = f"The {result.n_draws:,}-draw estimate "
    if result.sampled_best_degree == result.best_degree:
        text += "picks the same degree."
    else:
        text += (
            f"disagrees and picks degree {result.sampled_best_degree}; "
            "the verdict rests on the converged values."
        )
    collapsed = [row for row in result.degrees if row.sampled and row.sampled.collapsed]
    if not collapsed:
        return text
    text += (
        f" It has collapsed at {degrees_named([row.degree for row in collapsed])}, "
        f"where fewer than {MIN_EFFECTIVE} draws carry the weight"
    )
    shortfall, degree = max(
        (row.log_evidence - row.sampled.log_evidence, row.degree)
        for row in collapsed
        if row.sampled
    )
    if shortfall < 2:
        return f"{text}, so it means little there."
    amount = f"{significant(shortfall, 3)} nats" if shortfall < 1e300 else "vastly"
    return (
        f"{text}. It is {amount} too low at degree {degree}: "
        "that is sampling failure, not a penalty for complexity."
    )


def predictive_basis(result: Predictive) -> str:
    """Which degrees the prediction rests on."""
    if result.degree is not None:
        return f"degree {result.degree}"
    return f"averaged over degree (the best is {result.plugin_degree})"


def percent(level: float) -> str:
    """``95%``."""
    return f"{100 * level:.10g}%"


def error_bar_note(result: Predictive) -> str:
    """How a new reading's error was found, if the points have error bars."""
    if result.model.noise.errors is None:
        return ""
    return "A new reading's error bar is interpolated in x, and held level past the ends."


def inverse_lines(result: Predictive, found: Inverse) -> list[str]:
    """Each solution for one reading, or why there is none."""
    source, basis = result.data.source, result.fitted.predictor.basis
    reading, span = f"{source.y} = {found.y:.15g}", basis.high - basis.low
    lines = [f"{reading}: {plural(len(found.solutions), 'solution')}."]
    if found.closest is not None:
        x, y = found.closest
        where = "at a turning point" if basis.low < x < basis.high else "at an end"
        lines = [
            f"{reading}: no solution inside the data. The curve comes closest {where}, "
            f"{source.x} = {to_within(x, span / 100)}, where it is {to_within(y, y - found.y)}. "
            + ("The nearest root outside is:" if found.solutions else "There is none outside.")
        ]
    elif not found.solutions:
        lines = [f"{reading}: the curve is flat, so no solution stands out from any other x."]
    level = percent(result.query.level)
    return lines + [f"  {source.x} = {_solution(s, level, span)}" for s in found.solutions]


def _solution(solution: Solution, level: str, span: float) -> str:
    x, lower, upper = solution.x, solution.lower, solution.upper
    error = min(
        [abs(end - x) or span * 1e-9 for end in (lower, upper) if end is not None] or [span]
    )
    if lower == upper == x:
        interval = "with no interval of any width"
    elif lower is None and upper is None:
        interval = f"{level} interval open at both ends: the reading does not pin it down"
    else:
        ends = ("an open end" if end is None else to_within(end, error) for end in (lower, upper))
        interval = f"{level} interval from {' to '.join(ends)}"
    notes = ["extrapolated"] * solution.extrapolated
    notes += ["the curve has a turning point in this interval"] * solution.turning_point
    return f"{to_within(x, error)}, {interval}" + f" ({'; '.join(notes)})" * bool(notes)
