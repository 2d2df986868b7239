"""The verdicts: the shape of the curve, its rate, and which degree is best."""

import math
from collections.abc import Iterator

import numpy as np

from polyev.base.errors import listing, numbered
from polyev.base.limits import LEVEL
from polyev.data.ahead import is_time
from polyev.fitted import Fit
from polyev.prediction.noise_found import WORTH_MENTIONING
from polyev.priors.sampling import MIN_EFFECTIVE
from polyev.results.base import Result
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.parts import added_shapes, follows_log_x, is_smooth, trend_probabilities
from polyev.views.formats import chance, fixed, significant, to_within, x_text
from polyev.views.sentences import percent, x_unit

# Odds under 3 to 1 are "not worth more than a bare mention" (Kass and Raftery 1995).
TIE = 3
# A shape that is less probable than this is named with its probability.
SURE = 0.95
# The warnings which say that the best degree does not describe the data.
MISFITS = "poor_fit", "prior_misses_fit", "noise_too_small"
# Those which say that its probability is not to be taken at face value.
DOUBTFUL = *MISFITS, "noise_too_large", "outliers", "degree_rejected", "best_at_max_degree"
CURVES = {"log_x": "curve in log x", "smooth": "smooth curve"}


def has_warning(result: Result, *codes: str) -> bool:
    """Whether the result carries any of these warnings."""
    return any(notice.code in codes for notice in result.warnings)


def degrees_named(degrees: list[int]) -> str:
    """``degree 2``, ``degrees 2 and 5``, or ``degrees 3 to 6``."""
    if len(degrees) > 2 and degrees == list(range(degrees[0], degrees[-1] + 1)):
        return f"degrees {degrees[0]} to {degrees[-1]}"
    return numbered("degree", degrees, most=31)


def curve_verdict(fit: Fit, shown: Fit | None = None) -> str:
    """Any rival to the polynomial, and what the curve of `shown` does along a series."""
    return " ".join(
        filter(None, [_rival(fit), _series(shown or fit), *_doubts(fit), _other_shapes(fit)])
    )


def _rival(fit: Fit) -> str:
    if not fit.weights.has_rival:
        return ""
    does = fit.shape.of_trend or "has a cycle"
    if any(t.rivals_polynomial and t.name in fit.model.assumed for t in fit.weights.setting):
        return f"As --shape assumes, the curve {does}."
    polynomial = trend_probabilities(fit)[()]
    lead = "No polynomial fits" if TIE * polynomial < 1 - polynomial else "A polynomial may not fit"
    return (
        f"{lead}: the curve {does}. "
        f"The probability that it is a polynomial is {chance(polynomial)}."
    )


def _doubts(fit: Fit) -> Iterator[str]:
    """A cycle or a step that was named but is not sure, and a given period that was not found."""
    for kind in dict.fromkeys(term.name for term in added_shapes(fit)):
        if (probability := fit.shape.probabilities[kind]) < SURE:
            yield f"The probability that there is a {kind} is only {chance(probability)}."
    if fit.options.periods and "cycle" not in fit.shape.kinds:
        unit = f", in {dates.unit}" if (dates := fit.data.source.dates) else ""
        yield f"The data show no cycle of the period that was given{unit}."


def _other_shapes(fit: Fit) -> str:
    others = [
        f"a {CURVES.get(kind, kind)} (probability {chance(probability)} that there is one)"
        for kind, probability in fit.shape.probabilities.items()
        if probability >= WORTH_MENTIONING and kind not in fit.shape.kinds
    ]
    mixture = fit.weights.mixture
    if not others or mixture is None or mixture.is_plain or fit.degree is not None:
        return ""
    return f"Predictions also allow for {listing(others)}."


def _series(fit: Fit) -> str:
    """The trend's rate, with any cycles and steps. The rate of a bend is that at its end."""
    if not (is_time(fit.data) or added_shapes(fit)):
        return ""
    source, (low, high), best = fit.data.source, fit.x_range, fit.predictor.best
    added, fixed_at = fit.shape.of_added, "" if fit.degree is None else f" of degree {fit.degree}"
    bends = best.degree > 1 or is_smooth(fit) or follows_log_x(fit)
    if not bends and best.degree == 0:
        clear = "clear " if fit.degree is None else ""
        return f"There is no {clear}trend in {source.y}{added and f', but there is {added}'}."
    bends = bends or fit.x_scale.log or fit.y_scale.log
    values = np.concatenate([*vars(fit.slope(high if bends else (low + high) / 2)).values()])
    if error := max(5 * np.ptp(values), 1e-4 * abs(values[0])):
        values = values.round(2 - math.floor(math.log10(error)))
    rate, lower, upper = ("+" * (each > 0) + to_within(each, error) for each in values.tolist())
    when = f" at the end ({x_text(high, source)})" if bends else ""
    return (
        f"The trend{fixed_at} in {source.y}{when} is {rate} per {x_unit(source)} "
        f"({percent(LEVEL)} interval {lower} to {upper}){added and f', with {added}'}."
    )


def loglik_verdict(result: Loglik) -> str:
    """Which degree fits best."""
    best = result.best
    if best.exact:
        return f"Degree {best.degree} fits best: it passes through every point."
    verdict = f"Degree {best.degree} fits best (log-likelihood {fixed(best.log_likelihood, 2)})"
    if result.supplied or len(result.degrees) == 1:
        return f"{verdict}."
    return f"{verdict}; BIC prefers degree {min(result.degrees, key=lambda row: row.bic).degree}."


def evidence_verdict(result: Evidence) -> str:
    """What the curve does, and then which degree is best."""
    return f"{curve_verdict(result.fitted, result.shown)} {degree_verdict(result)}".strip()


def fits_poorly(result: Evidence) -> bool:
    """Whether the best degree is the printed curve, and fails to describe the data."""
    return result.shown is result.fitted and has_warning(result, *MISFITS)


def degree_verdict(result: Evidence) -> str:
    """The best degree, its probability and the runner-up, unless they only stand in for a rival."""
    best, *rest = result.ranked
    probability = chance(best.probability)
    if result.fitted.weights.has_rival:
        return ""
    if not rest:
        return f"Only degree {best.degree} was weighed, so there is nothing to compare it with."
    if fits_poorly(result):
        return (
            f"No degree that was tried describes the data. Among them, degree {best.degree} has "
            f"probability {probability}. Read the warnings before relying on it."
        )
    standing = "narrowly ahead" if best.probability < TIE * rest[0].probability else "favoured"
    odds = f", ln B = {fixed(rest[0].log_bayes_factor, 1)}" if result.model.absolute else ""
    lead = "For the trend, degree" if added_shapes(result.fitted) else "Degree"
    text = (
        f"{lead} {best.degree} is {standing} (probability {probability}); "
        f"degree {rest[0].degree} is next ({chance(rest[0].probability)}{odds})."
    )
    doubtful = has_warning(result, *DOUBTFUL)
    return f"{text} Read the warnings before relying on it." if doubtful else text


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
