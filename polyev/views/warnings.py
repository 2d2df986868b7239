"""The sentence of each warning, written from its numbers. Each one gives a remedy."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from polyev.base.errors import Notice, listing, numbered, plural
from polyev.base.limits import MAX_DEGREE
from polyev.fitted import Fit
from polyev.numerics.integral import TOLERANCE
from polyev.views.formats import significant
from polyev.views.inputs import INPUT_WARNINGS

Facts = Mapping[str, Any]


def _data_used_twice(facts: Facts, fit: Fit) -> str:
    return (
        "No coefficients were supplied, so each box is centred on the least-squares fit and the "
        "data are used twice. That flatters high degrees; --prior cauchy does not."
    )


def _noise_level(size: str, facts: Facts) -> str:
    measured = f"chi2/dof is {facts['chi2_per_dof']:.3g} about the degree-{facts['degree']} fit"
    if facts["sigma"] is None:
        return (
            f"The error bars are too {size} for the scatter: {measured}. "
            "Check them, or keep only their ratios with --relative-errors."
        )
    return (
        f"The noise level {facts['sigma']:g} is too {size} for the scatter of "
        f"{facts['scatter']:.3g}: {measured}. Check it, or correct it with --sigma."
    )


def _noise_too_small(facts: Facts, fit: Fit) -> str:
    other = "Or else the curve is not a polynomial that these points can establish."
    return f"{_noise_level('small', facts)} {other}"


def _noise_too_large(facts: Facts, fit: Fit) -> str:
    return _noise_level("large", facts)


def _exact_fit(facts: Facts, fit: Fit) -> str:
    return (
        f"A polynomial of degree {facts['degree']} passes through every point, to rounding error, "
        "so there is no scatter to check the intervals by. If y was measured, add more points."
    )


def _best_at_max_degree(facts: Facts, fit: Fit) -> str:
    degree = facts["degree"]
    if facts["supplied"]:
        remedy = "Supply coefficients for higher degrees to test them."
    elif facts["reason"]:
        remedy = f"The data carry no more: {facts['reason']}. Add points to test a higher one."
    elif degree == MAX_DEGREE:
        remedy = "That is the limit, so fit a shorter stretch with --x-range."
    else:
        remedy = f"Rerun with --max-degree {min(degree + 3, MAX_DEGREE)}."
    return f"The best degree, {degree}, is the highest tried. {remedy}"


def _not_a_polynomial(facts: Facts, fit: Fit) -> str:
    return (
        f"Degree {facts['degree']} in {fit.data.source.x} only stands in for the curve, and is off "
        f"by up to {significant(facts['largest_error'], 2)} within the data. Predictions use the "
        "curve itself; --shape polynomial keeps them to polynomials."
    )


def _degree_rejected(facts: Facts, fit: Fit) -> str:
    preferred = f"degree {facts['preferred_degree']}"
    if facts["preferred_degree"] is None:
        preferred = "a smooth curve" if "smooth" in facts["preferred_shape"] else "a curve in log x"
    given = {"--degree": fit.degree, "--max-degree": fit.options.max_degree}
    option = next((name for name, value in given.items() if value is not None), None)
    remedy = f"Drop {option}, or fit" if option else "Fit"
    return (
        f"The data reject degree {facts['degree']}, and prefer {preferred}. The misfit is not "
        f"noise, so intervals may not hold. {remedy} a shorter stretch with --x-range."
    )


def _poor_fit(facts: Facts, fit: Fit) -> str:
    signs = []
    if facts["durbin_watson"] is not None:
        signs.append(f"its residuals follow a pattern (Durbin-Watson {facts['durbin_watson']:.2f})")
    if facts["chi2_per_dof"] is not None:
        signs.append(f"chi2/dof is {facts['chi2_per_dof']:.3g}")
    if facts["degree_limited"]:
        remedy = "Allow a higher degree, or fit a shorter stretch with --x-range."
    elif not fit.model.kinds and not fit.model.absolute:
        remedy = "Give --noise auto to allow for drift and wrong error bars."
    elif fit.model.kinds:
        remedy = (
            "If there is a cycle, give its --period; else fit a shorter stretch with --x-range."
        )
    else:
        remedy = "The cauchy prior, without --sigma, allows for other kinds of noise."
    return (
        f"Degree {facts['degree']} does not describe the data: {listing(signs)}. "
        f"Probabilities and intervals may be too confident. {remedy}"
    )


def _straight_in_logs(facts: Facts, fit: Fit) -> str:
    flags = " ".join(f"--log-{axis}" for axis in "xy" if facts[f"log_{axis}"])
    return f"A straight line in logs describes these data better than this curve. Try {flags}."


def _outliers(facts: Facts, fit: Fit) -> str:
    lines, unit = facts["lines"], fit.data.source.unit
    return (
        f"The degree-{facts['degree']} fit misses {plural(len(lines), 'point')} by far more than "
        f"the rest: {numbered(unit, lines)}. "
        "Check the data there, or leave them out with --exclude."
    )


def _prior_misses_fit(facts: Facts, fit: Fit) -> str:
    return (
        f"The prior keeps degree {facts['degree']} away from the data, at a cost of "
        f"{facts['chi2']:.3g} in chi2 beside least squares. {fit.model.prior_class.remedy}"
    )


def _integral_not_converged(facts: Facts, fit: Fit) -> str:
    return (
        f"The integral of degree {listing(facts['degrees'])} stopped at a standard error of up to "
        f"{facts['error']:.2g}, short of the usual {TOLERANCE:g}. "
        "Lower --max-degree if that matters."
    )


SENTENCES: dict[str, Callable[[Facts, Fit], str]] = {
    "data_used_twice": _data_used_twice,
    "noise_too_small": _noise_too_small,
    "noise_too_large": _noise_too_large,
    "exact_fit": _exact_fit,
    "best_at_max_degree": _best_at_max_degree,
    "not_a_polynomial": _not_a_polynomial,
    "degree_rejected": _degree_rejected,
    "poor_fit": _poor_fit,
    "straight_in_logs": _straight_in_logs,
    "outliers": _outliers,
    "prior_misses_fit": _prior_misses_fit,
    "integral_not_converged": _integral_not_converged,
}


def worded(notice: Notice, fit: Fit) -> Notice:
    """The notice, with its message."""
    if notice.code in INPUT_WARNINGS:
        return replace(notice, message=INPUT_WARNINGS[notice.code](notice.facts))
    return replace(notice, message=SENTENCES[notice.code](notice.facts, fit))
