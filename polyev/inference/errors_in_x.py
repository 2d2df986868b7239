"""Errors in x, by generalised distance regression (ISO/TS 28038).

It minimises χ² = Σ ((y − f(ξ)) / σy)² + ((x − ξ) / σx)² over the curve f and each true ξ. About the
minimum that is weighted least squares of y − f′(ξ)·(x − ξ) on ξ, with variances σy² + f′(ξ)²·σx².
So each degree becomes an ordinary regression, with points and weights of its own.

The fall in χ² from one minimum to the next is no fair test of a term. A curve that bends or folds
passes nearer to every point, which can then choose its ξ along it, so χ² falls even if the truth is
a line. So a term is tested in the regression of the degree below, where no ξ has seen it.
"""

import numpy as np

from polyev.algebra.sample import Sample
from polyev.base.arrays import Floats
from polyev.inference import degrees as ranges
from polyev.inference.candidates import Regression, Weights, probabilities
from polyev.inference.exploration import PLAIN, explore
from polyev.inference.mixture import plain_mixture
from polyev.inference.model import Model
from polyev.inference.weighing import weigh
from polyev.numerics.factorisation import Factorisation
from polyev.priors.bayes_factors import ScaleFreePrior
from polyev.priors.weights import log_weights

MAX_STEPS, SETTLED = 200, 1e-13
# An unknown σy is weighed on this grid, in units of the scatter that ignoring errors in x gives.
LEVELS = np.geomspace(0.03, 8, 57)
# The curve depends on σy and on the strays, and they on it, so each is found this many times.
PASSES = 3


def weigh_with_errors_in_x(
    sample: Sample, x_sigma: Floats, model: Model, asked: ranges.Asked
) -> Weights:
    """Weigh the degrees, and then other kinds of noise about the most plausible curve."""
    top = max(asked.top, min(ranges.SCAN_TOP, len(sample.x) - 1))
    ordinary = Regression(sample, model, PLAIN, top)
    weights, degree = _weigh_degrees(ordinary, x_sigma, asked)
    if not model.kinds and not model.shapes:
        return weights
    # Every ξ is distinct, so the range of degrees stays the one that x itself allows.
    same_degrees, inflation = asked.replacing(degrees=weights.degrees), np.ones(len(x_sigma))
    for _ in range(PASSES):
        linear = _linearised(ordinary, x_sigma, degree, inflation).sample
        noisy = weigh(linear, model, same_degrees, found := explore(linear, model))
        # A curve can fold to meet a stray, so plain noise is believed only if it needs that curve.
        if not noisy.setting and noisy.best_degree >= degree:
            break
        # The next curve is found without the strays' pull.
        degree, inflation = noisy.best_degree, np.ones(len(x_sigma))
        inflation[noisy.stray_rows] = 1e6
    if noisy.setting:
        return noisy.replacing(ceiling=weights.ceiling)
    mixture = plain_mixture(found, weights.degrees, weights.probabilities) if found else None
    return weights.replacing(mixture=mixture)


def _weigh_degrees(
    ordinary: Regression, x_sigma: Floats, asked: ranges.Asked
) -> tuple[Weights, int]:
    """The degrees under plain noise, and the most plausible if the error bars may be wrong."""
    fit, model, prior = ordinary.factorisation, ordinary.model, ordinary.prior
    assert isinstance(prior, ScaleFreePrior)
    asked.check(fit, model)
    ceiling = ranges.default_ceiling(fit, fit.sigma)
    degrees = asked.degrees or ranges.default_degrees(fit, ceiling, model)
    regressions: dict[int, Regression] = {}
    values, free = np.zeros(1), np.zeros(1)
    for degree in range(degrees[-1] + 1):
        if degree:
            rss = regressions[degree - 1].factorisation.floored_rss
            values = np.append(values, values[-1] + _last_step(prior, rss, fit.sigma))
            step = _last_step(prior, rss, None) if fit.dof(degree) >= 2 else -np.inf
            free = np.append(free, free[-1] + step)
        regressions[degree] = _linearised(ordinary, x_sigma, degree, np.ones(len(x_sigma)))
        past_best = degree - int(values.argmax())
        if not asked.degrees and degree >= ranges.USUAL_TOP and past_best >= ranges.BEYOND_BEST:
            break
    degrees = tuple(degree for degree in degrees if degree < len(values))
    plausible = degrees[int((free + log_weights("scatter")[: len(free)])[[*degrees]].argmax())]
    return Weights(
        regressions, degrees, ceiling, (values[[*degrees]], np.zeros(len(degrees)))
    ), plausible


def _last_step(prior: ScaleFreePrior, rss: Floats, sigma: float | None) -> float:
    """The log Bayes factor of the highest of some degrees against the one below."""
    return float(np.diff(prior.chain.relative_evidence(rss, sigma))[-1])


def _linearised(
    ordinary: Regression, x_sigma: Floats, degree: int, inflation: Floats
) -> Regression:
    """One degree's regression about its minimum of χ². It reaches one degree higher."""
    level = _level(ordinary, x_sigma, degree, inflation)
    sample = _linear_sample(ordinary, x_sigma / level, degree, inflation)
    return Regression(sample, ordinary.model, PLAIN, degree + 1)


def _linear_sample(ordinary: Regression, x_sigma: Floats, degree: int, inflation: Floats) -> Sample:
    """The points of that regression. `x_sigma` is over the level of σy."""
    fit, sample = ordinary.factorisation, ordinary.sample
    true_x, slopes = _closest_points(fit, x_sigma**2, degree, inflation)
    variance = (1.0 if sample.variance is None else sample.variance) + (slopes * x_sigma) ** 2
    return Sample(true_x, fit.y - slopes * (fit.x - true_x), sample.plain, variance)


def _closest_points(
    fit: Factorisation, x_variance: Floats, degree: int, inflation: Floats
) -> tuple[Floats, Floats]:
    """Each ξ and the slope there, by Gauss-Newton steps that are halved until χ² falls."""
    x, y, basis = fit.x, fit.y, fit.basis
    y_variance = inflation / fit.whitening.weights_of(slice(None)) ** 2
    lowest, x_weights = int(basis.origin), 1 / np.where(x_variance > 0, x_variance, np.inf)

    def chi2(curve: Floats, true_x: Floats) -> float:
        along_y = (y - basis.evaluate(curve, true_x)) ** 2 / y_variance
        return float((along_y + (x - true_x) ** 2 * x_weights).sum())

    curve, true_x = fit.curve(degree), x
    best = chi2(curve, true_x)
    for _ in range(MAX_STEPS if degree else 0):
        values, slopes = basis.values(true_x, degree), curve @ basis.slopes(true_x, degree)
        variance = y_variance + slopes**2 * x_variance
        gaps = y - curve @ values - slopes * (x - true_x)
        weighted, step = values[lowest:] / variance, np.zeros(degree + 1)
        step[lowest:] = np.linalg.lstsq(weighted @ values[lowest:].T, weighted @ gaps)[0]
        move = x - true_x + x_variance * slopes * (gaps - step @ values) / variance
        share = 1.0
        while (new := chi2(curve + share * step, true_x + share * move)) > best and share > 1e-4:
            share /= 2
        if new <= best:
            curve, true_x = curve + share * step, true_x + share * move
        if not best - new > SETTLED * best:
            break
        best = new
    return true_x, curve @ basis.slopes(true_x, degree)


def _level(ordinary: Regression, x_sigma: Floats, degree: int, inflation: Floats) -> float:
    """σy as stated, or else its posterior mean on a grid, under a flat prior.

    The most probable level would often be 0, where the errors in x could explain all the scatter.
    """
    fit = ordinary.factorisation
    level = max(fit.scale(degree), 1e-100 * float(x_sigma.max()))
    if fit.sigma is not None or not degree:
        return level
    levels, own = LEVELS * level, 1 / fit.whitening.weights_of(slice(None)) ** 2
    for _ in range(PASSES - 1):
        linear = _linear_sample(ordinary, x_sigma / level, degree, inflation)
        assert linear.variance is not None
        from_x = (linear.variance - own) * level**2
        q = np.linalg.qr(fit.basis.values(linear.x, degree)[int(fit.basis.origin) :].T)[0].T
        y, values = linear.y - (q @ linear.y) @ q, []
        for some in np.array_split(levels, 1 + min(fit.n_points // 256, len(levels) - 1)):
            weights = 1 / (some[:, None] ** 2 * own * inflation + from_x)
            gram, pull = weights[:, None] * q @ q.T, (weights * y @ q.T)[..., None]
            chi2 = weights @ y**2 - (pull.mT @ np.linalg.solve(gram, pull))[:, 0, 0]
            values.append(np.log(weights).sum(axis=1) - np.linalg.slogdet(gram)[1] - chi2)
        level = float(probabilities(np.concatenate(values) / 2 + np.log(LEVELS)) @ levels)
    return level
