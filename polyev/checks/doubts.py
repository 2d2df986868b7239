"""The reasons to doubt a degree, as coded warnings."""

from polyev.base.arrays import Floats
from polyev.base.errors import Notice, listing, plural
from polyev.base.limits import MAX_DEGREE
from polyev.checks.residuals import FitCheck
from polyev.inference.analysis import Analysis
from polyev.numerics.integral import TOLERANCE
from polyev.numerics.tails import UNUSUAL, chi2_tail

# Hardly any real law is a polynomial of this degree; one that wins may be imitating another shape.
HIGH_DEGREE = 6


def range_doubts(analysis: Analysis, best: int, check: FitCheck) -> list[Notice]:
    """Doubts about where the best degree lies in the range."""
    if check.exact:
        return []
    found = []
    if best == analysis.degrees[-1]:
        if analysis.data.coefficients and best == max(analysis.data.coefficients):
            remedy = "Supply coefficients for higher degrees to test them."
        elif best >= analysis.ceiling.degree and not analysis.ceiling.open:
            remedy = f"The data carry no more: {analysis.ceiling.reason}."
        elif best == MAX_DEGREE:
            remedy = "That is the limit."
        else:
            remedy = f"Rerun with --max-degree {min(best + 3, MAX_DEGREE)}."
        message = f"The best degree, {best}, is the highest tried. {remedy}"
        found.append(Notice("best_at_max_degree", message=message))
    if best >= HIGH_DEGREE:
        message = (
            f"A polynomial of degree {best} often imitates another shape, such as an exponential, "
            "a wave, a step or a stray point. Use it only inside the data, and look at the plot."
        )
        found.append(Notice("high_degree", message=message))
    return found


def fit_doubts(analysis: Analysis, best: int, check: FitCheck) -> list[Notice]:
    """Doubts that the residuals of one degree raise."""
    found, degree, source = [], check.degree, analysis.data.source
    if check.exact:
        message = (
            f"A polynomial of degree {degree} passes through every point, to rounding error. "
            "There is no scatter left to check the noise or the intervals by."
        )
        found.append(Notice("exact_fit", message=message))
    signs = []
    if check.structured:
        signs.append(f"its residuals follow a pattern (Durbin-Watson {check.durbin_watson:.2f})")
    if check.misfit and all(notice.code != "noise_too_small" for notice in analysis.warnings):
        signs.append(f"chi2/dof is {check.chi2_per_dof:.3g}")
    if signs:
        message = (
            f"Degree {degree} does not describe the data: {listing(signs)}. The curve may not be a "
            "polynomial, or the errors may be correlated, so probabilities and intervals are "
            "too confident."
        )
        found.append(Notice("poor_fit", message=message))
    if len(check.outliers):
        message = (
            f"The degree-{degree} fit misses {plural(len(check.outliers), 'point')} by far more "
            f"than the rest: {source.places(check.outliers)}. "
            "Check the data there; an outlier can change the best degree."
        )
        found.append(Notice("outliers", message=message))
    return found + _prior_doubts(analysis, best, check)


def _prior_doubts(analysis: Analysis, degree: int, check: FitCheck) -> list[Notice]:
    """A prior may allow no good curve, although a polynomial of that degree fits."""
    sigma = analysis.model.noise.sigma or check.scatter
    if not sigma:
        return []
    excess = analysis.prior.strain(degree) / sigma**2
    if chi2_tail(excess, degree + 1, upper=True) >= UNUSUAL:
        return []
    remedy = "Lower --alpha, or centre x and y."
    if analysis.model.prior == "box":
        remedy = "Check the coefficients, or raise --half-width."
    message = (
        f"The prior keeps degree {degree} away from the data, at a cost of {excess:.3g} in chi2 "
        f"beside least squares. {remedy}"
    )
    return [Notice("prior_misses_fit", message=message)]


def integral_doubts(degrees: tuple[int, ...], errors: Floats) -> list[Notice]:
    """Say which integrals stopped short of the tolerance."""
    short = [degree for degree, error in zip(degrees, errors, strict=True) if error > TOLERANCE]
    if not short:
        return []
    message = (
        f"The integral of degree {listing(short)} stopped at a standard error of up to "
        f"{errors.max():.2g}, short of the usual {TOLERANCE:g}."
    )
    return [Notice("integral_not_converged", message=message)]
