"""The reasons to doubt a fit, each as a code, its numbers, and a sentence with a remedy."""

from collections.abc import Iterator

import numpy as np

from polyev.base.arrays import distinct
from polyev.base.errors import Notice, listing, numbered, plural
from polyev.base.limits import MAX_DEGREE
from polyev.checks.logs import straight_in_logs
from polyev.checks.residuals import FitCheck, check_fit
from polyev.fitted import Fit
from polyev.inference.exploration import stand_in
from polyev.numerics.distributions.tails import chi2_is_large
from polyev.numerics.integral import TOLERANCE
from polyev.terms.base import Stage
from polyev.terms.findings import rounded

# A degree is rejected if neither it nor a lower one has this probability under the whole model.
REJECTED = 0.01
SHORTER = "fit a shorter stretch with --x-range"


def find_warnings(fit: Fit, shown: Fit) -> tuple[Notice, ...]:
    """Every warning about the degrees of `fit` and the curve of `shown`, which may be the same."""
    found = [*fit.notices, *_integrals(fit)]
    if shown.weights.has_rival:
        return (*found, _stand_in(shown), *straight_in_logs(shown))
    if (check := check_fit(shown)).exact:
        message = (
            f"A polynomial of degree {check.degree} passes through every point, to rounding error, "
            "so there is no scatter to check the intervals by. If y was measured, add more points."
        )
        found.append(Notice("exact_fit", {"degree": check.degree}, message))
    elif shown.degree is None:
        found += [*_range(fit), *straight_in_logs(fit)]
    misfits = [*_rejection(shown)] or [*_poor_fit(shown, check), *_outliers(shown, check)]
    return (*found, *misfits, *_prior(shown, check))


def _stand_in(fit: Fit) -> Notice:
    """How far the polynomial that stands in for the curve strays from it, within the data."""
    curve, posterior, y_scale = fit.predictor.best, fit.best.posterior, fit.y_scale
    low, high = fit.predictor.x_range
    x = distinct(np.linspace(low, high, 201), curve.landmarks(low, high)[:1000])
    values = posterior.basis.evaluate(posterior.rounded[0], x)
    whole = curve.offset + curve.polynomial(x)
    for term in curve.shapes:
        if term.rivals_polynomial:
            whole += curve.centre[curve.shapes[term]] @ term.values(x, curve.axis)[0]
    with np.errstate(invalid="ignore"):
        error = float(np.nanmax(np.abs(y_scale.back(values) - y_scale.back(whole))))
    users = "Predictions" if curve.setting.only(Stage.TREND) else "Predictions and --export"
    message = (
        f"The polynomial of degree {fit.best_degree} in {fit.data.source.x} only stands in for the "
        f"curve, and is off by up to {rounded(error, 2)} within the data. {users} use the curve "
        "itself, unless you give --shape polynomial."
    )
    return Notice("not_a_polynomial", {"degree": fit.best_degree, "largest_error": error}, message)


def _rejection(fit: Fit) -> Iterator[Notice]:
    """Whether the whole model prefers another trend to the polynomials that were allowed."""
    if (mixture := fit.weights.mixture) is None:
        return
    found, top = mixture.exploration, fit.degrees[-1]
    shares = np.exp(found.table)
    is_rival = np.array([stand_in(each, fixed=True) != each for each in found.settings])
    by_degree = shares[~is_rival].sum(axis=0)
    if by_degree[: top + 1].sum() >= REJECTED:
        return
    facts = {"degree": top, "preferred_degree": int(by_degree.argmax()), "preferred_shape": []}
    preferred = f"degree {by_degree.argmax()}"
    if by_degree.sum() < 0.5:
        best = found.settings[int(np.argmax(shares.sum(axis=1) * is_rival))]
        kinds = best.only(Stage.AXIS, Stage.TREND).kinds
        facts |= {"preferred_degree": None, "preferred_shape": list(kinds)}
        preferred = "a curve in log x" if kinds == ("log_x",) else "a smooth curve"
    given = {"--degree": fit.degree, "--max-degree": fit.options.max_degree}
    given |= {"--origin": fit.options.origin or None, "--log-x": fit.options.log_x or None}
    option = next((name for name, value in given.items() if value is not None), None)
    rejected = f"degree {top}" if len(fit.degrees) == 1 else f"every degree up to {top}"
    message = (
        f"The data reject {rejected}, and prefer {preferred}. The misfit is not noise, so "
        f"intervals may not hold. {f'Drop {option}, or' if option else 'To mend it,'} {SHORTER}."
    )
    yield Notice("degree_rejected", facts, message)


def _integrals(fit: Fit) -> Iterator[Notice]:
    if fit.degree is None and (errors := fit.weights.table[1]).max() > TOLERANCE:
        short, error = np.array(fit.degrees)[errors > TOLERANCE].tolist(), float(errors.max())
        message = (
            f"The integral of degree {listing(short)} stopped at a standard error of up to "
            f"{error:.2g}, short of the usual {TOLERANCE:g}. Lower --max-degree if that matters."
        )
        yield Notice("integral_not_converged", {"degrees": short, "error": error}, message)


def _range(fit: Fit) -> Iterator[Notice]:
    """Whether the best degree ends the range."""
    best, ceiling = fit.best_degree, fit.weights.ceiling
    if best < fit.degrees[-1]:
        return
    supplied = best == max(fit.data.coefficients, default=None)
    reason = ceiling.reason if best >= ceiling.degree and not ceiling.open else None
    if supplied:
        remedy = "Supply coefficients for higher degrees to test them."
    elif reason:
        remedy = f"The data carry no more: {reason}. Add points to test a higher one."
    elif best == MAX_DEGREE:
        remedy = f"That is the limit, so {SHORTER}."
    else:
        remedy = f"Rerun with --max-degree {min(best + 3, MAX_DEGREE)}."
    facts = {"degree": best, "supplied": supplied, "reason": reason}
    message = f"The best degree, {best}, is the highest tried. {remedy}"
    yield Notice("best_at_max_degree", facts, message)


def _poor_fit(fit: Fit, check: FitCheck) -> Iterator[Notice]:
    limited = fit.degree is not None or check.degree == fit.options.max_degree
    signs, pattern, chi2 = [], None, None
    if check.structured:
        pattern = check.durbin_watson
        signs.append(f"its residuals follow a pattern (Durbin-Watson {pattern:.2f})")
    if check.misfit and all(notice.code != "noise_too_small" for notice in fit.notices):
        chi2 = check.chi2_per_dof
        signs.append(f"chi2/dof is {chi2:.3g}")
    if not signs:
        return
    if limited:
        remedy = f"Allow a higher degree, or {SHORTER}."
    elif fit.model.kinds:
        remedy = f"If there is a cycle, give its --period; else {SHORTER}."
    elif fit.model.absolute:
        remedy = "The cauchy prior, without --sigma, allows for other kinds of noise."
    else:
        remedy = "Give --noise auto to allow for drift and wrong error bars."
    message = (
        f"Degree {check.degree} does not describe the data: {listing(signs)}. "
        f"Probabilities and intervals may be too confident. {remedy}"
    )
    facts = {"degree": check.degree, "durbin_watson": pattern, "chi2_per_dof": chi2}
    yield Notice("poor_fit", facts | {"degree_limited": limited}, message)


def _outliers(fit: Fit, check: FitCheck) -> Iterator[Notice]:
    """Where strays were weighed, a far point has been allowed for as much as it deserves."""
    strays_weighed = any(kind.stage == Stage.ROWS for kind in fit.model.kind_classes)
    if not strays_weighed and len(rows := check.odd_points[0]):
        lines = fit.data.source.lines(fit.best.regression.sample.dataset_rows(rows)).tolist()
        message = (
            f"The degree-{check.degree} fit misses {plural(len(lines), 'point')} by far more than "
            f"the rest: {numbered(fit.data.source.unit, lines)}. "
            "Check the data there, or leave them out with --exclude."
        )
        yield Notice("outliers", {"degree": check.degree, "lines": lines}, message)


def _prior(fit: Fit, check: FitCheck) -> Iterator[Notice]:
    """A prior may allow no good curve, although a polynomial of that degree fits."""
    prior, degree = fit.best.regression.prior, fit.best_degree
    sigma = prior.fit.sigma or check.scatter
    if sigma and chi2_is_large(excess := prior.excess_rss(degree) / sigma**2, degree + 1):
        message = (
            f"The prior keeps degree {degree} away from the data, at a cost of {excess:.3g} in "
            f"chi2 beside least squares. {fit.model.prior_class.remedy}"
        )
        yield Notice("prior_misses_fit", {"degree": degree, "chi2": excess}, message)
