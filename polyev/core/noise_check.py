"""The χ² check of a stated noise level against the scatter of the data."""

from polyev.core.degrees import DEFAULT_SPARE, SCAN, ceiling
from polyev.core.errors import DataError, Notice
from polyev.core.factorisation import Factorisation
from polyev.core.limits import PRIOR_WIDTHS
from polyev.core.priors.bayes_factors import chained_log_evidence
from polyev.core.tails import UNUSUAL, chi2_tail

# Below this tail probability the exercise's σ, which nobody asked for, is refused.
ABSURD = 1e-6


def check_noise(fit: Factorisation) -> list[Notice]:
    """Warn if the noise is too small for every degree, or too large for the fit the data pick."""
    noise, n = fit.noise, fit.n_points
    if noise.sigma is None or n < 2:
        return []
    chi2 = fit.rss / noise.sigma**2
    top = max(0, min(SCAN, ceiling(fit, DEFAULT_SPARE).degree))
    free = int(chained_log_evidence(fit, None, PRIOR_WIDTHS["cauchy"][1], top).argmax())
    dof = n - free - 1

    too_large = chi2_tail(chi2[free], dof, upper=False)
    too_small = chi2_tail(chi2[free], dof, upper=True)
    highest = ceiling(fit, 1).degree
    if too_small < UNUSUAL:
        too_small = max(chi2_tail(chi2[k], n - k - 1, upper=True) for k in range(highest + 1))
    tail = min(too_large, too_small)
    if tail >= UNUSUAL:
        return []

    size = "large" if too_large < too_small else "small"
    measured = f"chi2/dof is {chi2[free] / dof:.3g} about the degree-{free} fit"
    scatter = (fit.rss[free] / dof) ** 0.5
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
    other = f" Or else no polynomial up to degree {highest} describes the data."
    message = f"{subject}: {measured}. {remedy}{other * (size == 'small')}"
    return [Notice(f"noise_too_{size}", message)]
