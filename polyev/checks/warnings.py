"""The reasons to doubt a fit, each as a code with its numbers."""

import numpy as np

from polyev.base.errors import Notice
from polyev.checks.logs import straight_in_logs
from polyev.checks.residuals import FitCheck
from polyev.fitted import Fit
from polyev.inference.exploration import stand_in
from polyev.numerics.integral import TOLERANCE
from polyev.numerics.tails import chi2_is_large
from polyev.terms.base import Stage

# A degree is rejected if neither it nor a lower one has this probability under the whole model.
REJECTED = 0.01


def find_warnings(fit: Fit, check: FitCheck, shown: Fit | None = None) -> tuple[Notice, ...]:
    """Every warning about a fit. `check` is of the curve of `shown`, by default the same fit."""
    found, shown = list(fit.notices), shown or fit
    if fit.degree is None:
        found += _integrals(fit)
    if shown.weights.has_rival:
        return (*found, _stand_in(shown), *straight_in_logs(shown))
    if check.exact:
        found.append(Notice("exact_fit", {"degree": check.degree}))
    elif shown.degree is None:
        found += _range(fit) + straight_in_logs(fit)
    return (*found, *(_rejection(shown) or _residuals(shown, check)), *_prior(shown, check))


def _stand_in(fit: Fit) -> Notice:
    """How far the polynomial that stands in for the curve strays from it, within the data."""
    curve, posterior, y_scale = fit.predictor.best, fit.best.posterior, fit.y_scale
    low, high = fit.predictor.x_range
    x = np.union1d(np.linspace(low, high, 201), curve.landmarks(low, high)[:1000])
    values = posterior.basis.evaluate(posterior.rounded[0], x)
    whole = curve.offset + curve.polynomial(x)
    for term in curve.shapes:
        if term.rivals_polynomial:
            whole += curve.centre[curve.shapes[term]] @ term.values(x, curve.axis)[0]
    with np.errstate(invalid="ignore"):
        error = float(np.nanmax(np.abs(y_scale.back(values) - y_scale.back(whole))))
    return Notice("not_a_polynomial", {"degree": fit.best_degree, "largest_error": error})


def _rejection(fit: Fit) -> list[Notice]:
    """Whether the whole model prefers another trend to the polynomials that were allowed."""
    if (mixture := fit.weights.mixture) is None:
        return []
    found, top = mixture.exploration, fit.degrees[-1]
    shares = np.exp(found.table)
    is_rival = np.array([stand_in(each, fixed=True) != each for each in found.settings])
    by_degree = shares[~is_rival].sum(axis=0)
    if by_degree[: top + 1].sum() >= REJECTED:
        return []
    facts = {"degree": top, "preferred_degree": int(by_degree.argmax()), "preferred_shape": []}
    if by_degree.sum() < 0.5:
        best = found.settings[int(np.argmax(shares.sum(axis=1) * is_rival))]
        kinds = best.only(Stage.AXIS, Stage.TREND).kinds
        facts |= {"preferred_degree": None, "preferred_shape": list(kinds)}
    return [Notice("degree_rejected", facts)]


def _integrals(fit: Fit) -> list[Notice]:
    errors = fit.weights.table[1]
    short = [degree for degree, error in zip(fit.degrees, errors, strict=True) if error > TOLERANCE]
    if not short:
        return []
    return [Notice("integral_not_converged", {"degrees": short, "error": float(errors.max())})]


def _range(fit: Fit) -> list[Notice]:
    """Whether the best degree ends the range."""
    best, ceiling = fit.best_degree, fit.weights.ceiling
    if best < fit.degrees[-1]:
        return []
    supplied = best == max(fit.data.coefficients, default=None)
    reason = ceiling.reason if best >= ceiling.degree and not ceiling.open else None
    return [Notice("best_at_max_degree", {"degree": best, "supplied": supplied, "reason": reason})]


def _residuals(fit: Fit, check: FitCheck) -> list[Notice]:
    found, source = [], fit.data.source
    misfit = check.misfit and all(notice.code != "noise_too_small" for notice in fit.notices)
    if check.structured or misfit:
        facts = {
            "degree": check.degree,
            "durbin_watson": check.durbin_watson if check.structured else None,
            "chi2_per_dof": check.chi2_per_dof if misfit else None,
            "degree_limited": fit.degree is not None or check.degree == fit.options.max_degree,
        }
        found.append(Notice("poor_fit", facts))
    # Where strays were weighed, a far point has been allowed for as much as it deserves.
    strays_weighed = any(kind.stage == Stage.ROWS for kind in fit.model.kind_classes)
    if not strays_weighed and len(check.outliers):
        rows = fit.best.regression.sample.dataset_rows(check.outliers)
        found.append(
            Notice("outliers", {"degree": check.degree, "lines": source.lines(rows).tolist()})
        )
    return found


def _prior(fit: Fit, check: FitCheck) -> list[Notice]:
    """A prior may allow no good curve, although a polynomial of that degree fits."""
    prior, degree = fit.best.regression.prior, fit.best_degree
    sigma = prior.fit.sigma or check.scatter
    if not sigma or not chi2_is_large(excess := prior.excess_rss(degree) / sigma**2, degree + 1):
        return []
    return [Notice("prior_misses_fit", {"degree": degree, "chi2": excess})]
