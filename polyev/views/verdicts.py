"""The verdicts: the shape of the curve, its rate, and which degree is best."""

import numpy as np

from polyev.base.errors import numbered
from polyev.base.limits import LEVEL
from polyev.data.ahead import is_time
from polyev.fitted import Fit
from polyev.prediction.noise_found import WORTH_MENTIONING
from polyev.priors.sampling import MIN_EFFECTIVE
from polyev.results.base import Result
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.parts import added_shapes, follows_log_x, is_smooth
from polyev.views.formats import chance, fixed, significant, to_within, x_text
from polyev.views.sentences import percent, x_unit

# Odds under 3 to 1 are "not worth more than a bare mention" (Kass and Raftery 1995).
TIE = 3
# The warnings which say that the best degree does not describe the data.
MISFITS = "poor_fit", "prior_misses_fit", "noise_too_small"
# Those which say that its probability is not to be taken at face value.
DOUBTFUL = *MISFITS, "noise_too_large", "outliers", "degree_rejected", "best_at_max_degree"


def has_warning(result: Result, *codes: str) -> bool:
    """Whether the result carries any of these warnings."""
    return any(notice.code in codes for notice in result.warnings)


def degrees_named(degrees: list[int]) -> str:
    """``degree 2``, ``degrees 2 and 5``, or ``degrees 3 to 6``."""
    if len(degrees) > 2 and degrees == list(range(degrees[0], degrees[-1] + 1)):
        return f"degrees {degrees[0]} to {degrees[-1]}"
    return numbered("degree", degrees, most=31)


def curve_verdict(fit: Fit) -> str:
    """What the curve does: its shape, and for a series its rate. It may be empty."""
    rate, shape = _rate(fit), shape_verdict(fit)
    return " ".join(filter(None, [shape, rate] if fit.weights.has_rival else [rate, shape]))


def shape_verdict(fit: Fit) -> str:
    """Any rival to the polynomial, and any cycles and steps."""
    shape, mixture = fit.shape, fit.weights.mixture
    if mixture is None or mixture.is_plain:
        return ""
    if fit.weights.has_rival:
        found = mixture.exploration
        rivals = [any(term.rivals_polynomial for term in each) for each in found.settings]
        rival = float(np.exp(found.log_masses) @ rivals)
        lead = "No polynomial fits" if rival > TIE * (1 - rival) else "A polynomial may not fit"
        if fit.model.assumed & set(shape.kinds):
            return f"As --shape assumes, the curve is no polynomial. {shape.description}"
        return (
            f"{lead} (probability {chance(rival)} that the curve is not one). {shape.description}"
        )
    others = [
        f"{kind}, probability {chance(probability)}"
        for kind, probability in shape.probabilities.items()
        if probability >= WORTH_MENTIONING and kind not in shape.kinds
    ]
    if not others or fit.degree is not None:
        return shape.description
    return f"{shape.description} Other shapes are allowed for ({'; '.join(others)}).".lstrip()


def _rate(fit: Fit) -> str:
    """The trend of a series: a line's in the middle of the data, and any other's at the end."""
    if not (is_time(fit.data) or added_shapes(fit)):
        return ""
    source, (low, high), best = fit.data.source, fit.x_range, fit.predictor.best
    bends = best.degree > 1 or is_smooth(fit) or follows_log_x(fit)
    if not bends and best.degree == 0:
        return f"There is no {'clear ' * (fit.degree is None)}trend in {source.y}."
    bends = bends or fit.x_scale.log or fit.y_scale.log
    slope = fit.slope(high if bends else (low + high) / 2)
    values = np.concatenate([slope.slope, slope.slope_lower, slope.slope_upper]).tolist()
    error = max(5 * (values[2] - values[1]), 1e-4 * abs(values[0]))
    rate, lower, upper = ("+" * (value > 0) + to_within(value, error) for value in values)
    when = f" at the end ({x_text(high, source)})" if bends else ""
    return (
        f"The trend in {source.y}{when} is {rate} per {x_unit(source)} "
        f"({percent(LEVEL)} interval {lower} to {upper})."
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
    return f"{curve_verdict(result.shown)} {degree_verdict(result)}".lstrip()


def fits_poorly(result: Evidence) -> bool:
    """Whether the best degree is the printed curve, and fails to describe the data."""
    return result.shown is result.fitted and has_warning(result, *MISFITS)


def degree_verdict(result: Evidence) -> str:
    """The best degree, its probability and the runner-up."""
    best, *rest = result.ranked
    probability = chance(best.probability)
    if result.fitted.weights.has_rival:
        return (
            f"Among polynomials in {result.data.source.x}, degree {best.degree} is the best "
            f"stand-in for {'it' if result.shown is result.fitted else 'a curve that is none'}."
        )
    if not rest:
        return f"Only degree {best.degree} was weighed, so there is nothing to compare it with."
    if fits_poorly(result):
        return (
            f"No degree that was tried describes the data. Among them, degree {best.degree} has "
            f"probability {probability}. Read the warnings before relying on it."
        )
    standing = "narrowly ahead" if best.probability < TIE * rest[0].probability else "favoured"
    odds = f", ln B = {fixed(rest[0].log_bayes_factor, 1)}" if result.model.absolute else ""
    text = (
        f"Degree {best.degree} is {standing} (probability {probability}); "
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
