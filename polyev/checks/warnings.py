"""The reasons to doubt a fit, each as a code with its numbers."""

from polyev.base.errors import Notice
from polyev.checks.residuals import FitCheck
from polyev.checks.shapes import find_shapes
from polyev.fitted import Fit
from polyev.noise import load_kind
from polyev.noise.base import Stage
from polyev.numerics.integral import TOLERANCE
from polyev.numerics.tails import chi2_is_large

# Hardly any real law is a polynomial of this degree; one that wins may be imitating another shape.
HIGH_DEGREE = 6


def find_warnings(fit: Fit, check: FitCheck, shown: Fit | None = None) -> tuple[Notice, ...]:
    """Every warning about a fit. `check` is of the curve of `shown`, by default the same fit."""
    found, shown = list(fit.notices), shown or fit
    if fit.degree is None:
        found += _integrals(fit)
    if check.exact:
        found.append(Notice("exact_fit", {"degree": check.degree}))
    elif shown.degree is None:
        found += _range(fit, explained=bool(shapes := find_shapes(fit, check))) + shapes
    return (*found, *_residuals(shown, check), *_prior(shown, check))


def _integrals(fit: Fit) -> list[Notice]:
    errors = fit.weights.table[1]
    short = [degree for degree, error in zip(fit.degrees, errors, strict=True) if error > TOLERANCE]
    if not short:
        return []
    return [Notice("integral_not_converged", {"degrees": short, "error": float(errors.max())})]


def _range(fit: Fit, explained: bool) -> list[Notice]:
    """Where the best degree lies in the range. A high one may be `explained` by another shape."""
    best, ceiling, found = fit.best_degree, fit.weights.ceiling, []
    if best == fit.degrees[-1]:
        supplied = best == max(fit.data.coefficients, default=None)
        reason = ceiling.reason if best >= ceiling.degree and not ceiling.open else None
        facts = {"degree": best, "supplied": supplied, "reason": reason}
        found.append(Notice("best_at_max_degree", facts))
    if best >= HIGH_DEGREE and not explained:
        found.append(Notice("high_degree", {"degree": best}))
    return found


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
    strays_weighed = any(load_kind(name).stage == Stage.ROWS for name in fit.model.kinds)
    if not strays_weighed and len(check.outliers):
        rows = fit.best.regression.dataset_rows(check.outliers)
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
