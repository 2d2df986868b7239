"""The χ² check of a stated noise level against the scatter of the data."""

from polyev.base.errors import DataError, Notice
from polyev.base.limits import PRIOR_WIDTHS
from polyev.inference.degrees import DEFAULT_SPARE, SCAN, USUAL, ceiling
from polyev.numerics.factorisation import Factorisation, factorise
from polyev.numerics.tails import UNUSUAL, chi2_tail
from polyev.priors.bayes_factors import chained_log_evidence

# Below this tail probability the exercise's σ, which nobody asked for, is refused.
ABSURD = 1e-6


def check_noise(fit: Factorisation, top: int) -> list[Notice]:
    """Warn if the noise is too small for degrees up to `top`, or too large for the data's own fit.

    That fit is the one that `cauchy` picks with the noise left free, whatever the range.
    """
    noise, n = fit.noise, fit.n_points
    if noise.sigma is None or n < 2:
        return []
    free, too_large, too_small = _tails(fit, top, noise.sigma)
    if too_small < UNUSUAL and ceiling(fit, DEFAULT_SPARE).open and fit.basis.degree < SCAN:
        fit = factorise(fit.x, fit.y, noise, SCAN)
        free, too_large, too_small = _tails(fit, top, noise.sigma)
    tail = min(too_large, too_small)
    if tail >= UNUSUAL:
        return []

    size = "large" if too_large < too_small else "small"
    scatter = 0.0 if fit.is_rounding(fit.rss[free]) else (fit.rss[free] / (n - free - 1)) ** 0.5
    measured = f"chi2/dof is {(scatter / noise.sigma) ** 2:.3g} about the degree-{free} fit"
    if noise.source == "exercise" and tail < ABSURD:
        raise DataError(
            f"the exercise's noise level, {noise.sigma:g}, is far too {size} for these data: "
            f"{measured}, whose scatter is {scatter:.3g}. Give the true level with --sigma."
        )
    if noise.errors is None:
        subject = f"The noise level {noise.sigma:g} is too {size} for the scatter of {scatter:.3g}"
        remedy = "Check it, or correct it with --sigma."
    else:
        subject = f"The error bars are too {size} for the scatter"
        remedy = "Check them, or keep only their ratios with --relative-errors."
    other = " Or else the curve is not a polynomial that these points can establish."
    message = f"{subject}: {measured}. {remedy}{other * (size == 'small')}"
    return [Notice(f"noise_too_{size}", message=message)]


def _tails(fit: Factorisation, top: int, sigma: float) -> tuple[int, float, float]:
    """The free fit's degree, the chance of a χ² so small, and the best chance of one so large."""
    n, chi2 = fit.n_points, fit.rss / sigma**2
    most = max(0, min(SCAN, ceiling(fit, DEFAULT_SPARE).degree))
    free = int(chained_log_evidence(fit, None, PRIOR_WIDTHS["cauchy"][1], most).argmax())
    too_small = chi2_tail(chi2[free], n - free - 1, upper=True)
    if n < 4:  # a line or a parabola through every point is as good an explanation as noise
        too_small = 1.0
    elif too_small < UNUSUAL:
        degrees = range(min(max(top, USUAL), ceiling(fit, 1).degree) + 1)
        too_small = max(too_small, *(chi2_tail(chi2[k], n - k - 1, upper=True) for k in degrees))
    return free, chi2_tail(chi2[free], n - free - 1, upper=False), too_small
