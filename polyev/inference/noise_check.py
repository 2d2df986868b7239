"""The χ² check of a stated noise level against the scatter of the data."""

from polyev.base.errors import DataError, Notice
from polyev.base.limits import EXERCISE_SIGMA
from polyev.data.dataset import Dataset
from polyev.inference.degrees import SCAN_TOP, USUAL_TOP, ceiling, default_ceiling
from polyev.inference.model import Model, NoiseLevel
from polyev.inference.options import Options
from polyev.numerics.distributions.tails import UNUSUAL, chi2_is_large, chi2_is_small
from polyev.numerics.factorisation import Factorisation, factorise
from polyev.numerics.whitening import Whitening
from polyev.priors import DEFAULT, PRIORS
from polyev.priors.bayes_factors import Cauchy

# Below this tail probability the exercise's σ, which nobody asked for, is refused.
ABSURD = 1e-6


def free_fit(fit: Factorisation) -> tuple[int, float]:
    """The degree that `cauchy` picks with the noise left free, and the scatter about it."""
    top = max(0, min(SCAN_TOP, default_ceiling(fit, None).degree))
    prior = Cauchy(fit, PRIORS[DEFAULT].default_width, {}, 0)
    degree = int(prior.chain.relative_evidence(fit.floored_rss[: top + 1], None).argmax())
    rss = float(fit.rss[degree])
    return degree, 0.0 if fit.is_rounding(rss) else (rss / fit.dof(degree)) ** 0.5


def require_level(data: Dataset, model: Model, options: Options) -> None:
    """Refuse unknown noise where the prior, or drawing from it, needs a level."""
    by_prior = model.prior_class.needs_known_noise
    if model.noise.sigma is not None or not (by_prior or options.n_draws is not None):
        return
    needs = f"the {model.prior} prior" if by_prior else "-N"
    give = "Drop --relative-errors, or give" if options.relative_errors else "Give"
    top = min(SCAN_TOP, data.n_points - 1)
    scatter = free_fit(factorise(data.x, data.y, Whitening(), None, top, False))[1]
    suggested = f", and the scatter here suggests {scatter:.3g}" if scatter else ""
    raise DataError(
        f"{needs} needs a known noise level. {give} --sigma: the exercise uses "
        f"--sigma {EXERCISE_SIGMA:g}{suggested}."
    )


def check_noise(fit: Factorisation, level: NoiseLevel, top: int) -> list[Notice]:
    """Warn if the noise is too small for degrees up to `top`, or too large for the free fit."""
    if fit.sigma is None or fit.dof(0) < 1:
        return []
    size = _fault(fit, top, UNUSUAL)
    if size == "small" and default_ceiling(fit, None).open and fit.basis.degree < SCAN_TOP:
        fit = factorise(fit.x, fit.y, fit.whitening, fit.sigma, SCAN_TOP, fit.basis.origin)
        size = _fault(fit, top, UNUSUAL)
    if size is None:
        return []
    assert fit.sigma is not None
    degree, scatter = free_fit(fit)
    chi2_per_dof = (scatter / fit.sigma) ** 2
    if level.source == "exercise" and _fault(fit, top, ABSURD):
        raise DataError(
            f"the exercise's noise level, {fit.sigma:g}, is far too {size} for these data: "
            f"chi2/dof is {chi2_per_dof:.3g} about the degree-{degree} fit, whose scatter is "
            f"{scatter:.3g}. Give the true level with --sigma."
        )
    sigma = fit.sigma if level.errors is None else None
    facts = {"sigma": sigma, "scatter": scatter, "chi2_per_dof": chi2_per_dof, "degree": degree}
    return [Notice(f"noise_too_{size}", facts)]


def _fault(fit: Factorisation, top: int, tail: float) -> str | None:
    """Whether the stated noise is too ``large`` or too ``small``, at this tail probability."""
    assert fit.sigma is not None
    chi2, free = fit.rss / fit.sigma**2, free_fit(fit)[0]
    if chi2_is_small(chi2[free], fit.dof(free), tail):
        return "large"
    if fit.n_points < 4:  # a line or a parabola through every point explains as much as noise
        return None
    degrees = [free, *range(min(max(top, USUAL_TOP), ceiling(fit, 1).degree) + 1)]
    return "small" if all(chi2_is_large(chi2[k], fit.dof(k), tail) for k in degrees) else None
