"""Errors in x, by generalised distance regression (ISO/TS 28038).

It minimises χ² = Σ ((y − f(ξ)) / σy)² + ((x − ξ) / σx)² over the curve f and each true ξ. About the
minimum that is weighted least squares of y − f′(ξ)·(x − ξ) on ξ, with variances σy² + f′(ξ)²·σx².
So each degree becomes an ordinary regression, with points and weights of its own.
"""

from dataclasses import replace

import numpy as np

from polyev.base.arrays import Floats
from polyev.inference import degrees as ranges
from polyev.inference.candidates import Regression, Weights, probabilities
from polyev.inference.model import Model
from polyev.inference.search import log_parsimony
from polyev.inference.weighing import weigh
from polyev.noise.base import Setting, batch
from polyev.noise.plain import Plain
from polyev.numerics.factorisation import Factorisation
from polyev.numerics.whitening import Whitening
from polyev.priors.bayes_factors import ScaleFreePrior

MAX_STEPS, SETTLED = 200, 1e-13
# An unknown σy is weighed on this grid, in units of the scatter that ignoring errors in x gives.
LEVELS = np.geomspace(0.03, 8, 57)
LEVEL_ROWS = 2048
# The curve depends on σy and on the strays, and they on it, so each is found this many times.
PASSES = 3


def weigh_with_errors_in_x(
    x: Floats, y: Floats, x_sigma: Floats, model: Model, asked: ranges.Asked
) -> Weights:
    """Weigh the degrees, and then other kinds of noise about the most plausible curve."""
    base = Plain(batch(0), x, model.noise.errors)
    top = max(asked.top, min(ranges.SCAN_TOP, len(x) - 1))
    ordinary = Regression(x, y, model, Setting((base,)), top)
    weights = _weigh_degrees(ordinary, x_sigma, asked)
    if not model.kinds:
        return weights
    # Every ξ is distinct, so the range of degrees stays the one that x itself allows.
    same_degrees, degree = ranges.Asked(weights.degrees), _plausible_degree(weights)
    inflation = np.ones(len(x))
    for _ in range(PASSES):
        level = _level(ordinary, x_sigma, degree, inflation)
        linear = _linearised(ordinary, x_sigma / level, degree, inflation)
        noisy = weigh(linear.x, linear.y, _base(linear), model, same_degrees)
        leading = noisy.leading
        if len(noisy.regressions) == 1 and not leading.setting.kinds:
            return replace(weights, kind_probabilities=noisy.kind_probabilities)
        # The next curve is found without the strays' pull.
        degree, inflation = noisy.best_degree, np.ones(len(x))
        inflation[leading.dataset_rows(leading.setting.stray_rows)] = 1e6
    return replace(noisy, ceiling=weights.ceiling)


def _weigh_degrees(ordinary: Regression, x_sigma: Floats, asked: ranges.Asked) -> Weights:
    """Each term is tested by its fall in χ². An unknown σy is the higher degree's for both."""
    fit, model, prior = ordinary.factorisation, ordinary.model, ordinary.prior
    assert isinstance(prior, ScaleFreePrior)
    asked.check(fit, model)
    ceiling = ranges.default_ceiling(fit, fit.sigma)
    degrees = asked.degrees or ranges.default_degrees(fit, ceiling, model)
    regressions: list[Regression] = []
    sums, ones = [float(fit.floored_rss[0])], np.ones(len(x_sigma))
    for degree in range(degrees[-1] + 1):
        relative = x_sigma / _level(ordinary, x_sigma, degree, ones)
        regressions.append(_linearised(ordinary, relative, degree, ones))
        if degree:
            before = sums[-1]
            if fit.sigma is None:
                lower = _linearised(ordinary, relative, degree - 1, ones)
                before = lower.factorisation.floored_rss[degree - 1]
            sums.append(
                sums[-1] * min(regressions[-1].factorisation.floored_rss[degree] / before, 1)
            )
        values = prior.relative_evidence(np.array(sums), fit.sigma)
        past_best = degree - int(values.argmax())
        if not asked.degrees and degree >= ranges.USUAL_TOP and past_best >= ranges.BEYOND_BEST:
            break
    degrees = tuple(degree for degree in degrees if degree < len(values))
    table = np.where(np.eye(len(degrees)), values[list(degrees)], -np.inf)
    own = [regressions[degree] for degree in degrees]
    return Weights(own, degrees, ceiling, (table, np.zeros(len(degrees))))


def _plausible_degree(weights: Weights) -> int:
    """The degree to linearise about. It must not rest on error bars that may be wrong."""
    fit = weights.regressions[0].factorisation
    if fit.sigma is None:
        scores = weights.log_evidence
    else:  # BIC, with the scale left free
        rss = np.array([r.factorisation.floored_rss[r.top] for r in weights.regressions])
        scores = (
            -(fit.n_points * np.log(rss) + np.log(fit.n_points) * np.array(weights.degrees)) / 2
        )
    usable = [fit.dof(degree) >= 2 for degree in weights.degrees]
    scores = scores + log_parsimony(weights.degrees, fit.n_points)
    return weights.degrees[np.argmax(np.where(usable, scores, -np.inf))]


def _base(regression: Regression) -> Plain:
    (base,) = regression.setting.parts
    assert isinstance(base, Plain)
    return base


def _linearised(
    ordinary: Regression, x_sigma: Floats, degree: int, inflation: Floats
) -> Regression:
    """One degree's regression about its minimum of χ². `x_sigma` is over the level of σy."""
    fit = ordinary.factorisation
    true_x, slopes = _closest_points(fit, x_sigma**2, degree, inflation)
    setting = Setting((replace(_base(ordinary), from_x=(slopes * x_sigma) ** 2),))
    y = fit.y - slopes * (fit.x - true_x)
    return Regression(true_x, y, ordinary.model, setting, degree, only_top=True)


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
    fit, prior = ordinary.factorisation, ordinary.prior
    assert isinstance(prior, ScaleFreePrior)
    level = max(fit.scale(degree), 1e-100 * float(x_sigma.max()))
    if fit.sigma is not None or not degree:
        return level
    levels, shape = LEVELS * level, inflation / fit.whitening.weights_of(slice(None)) ** 2
    batches = np.array_split(levels, 1 + min(fit.n_points // LEVEL_ROWS, len(levels) - 1))
    for _ in range(PASSES - 1):
        linear = _linearised(ordinary, x_sigma / level, degree, inflation)
        from_x, values = np.asarray(_base(linear).from_x) * level**2, []
        for some in batches:
            whitening = Whitening((batch(some) ** 2 * shape + from_x) ** -0.5)
            sums = linear.factorisation.sums_under(whitening, degree)
            values.append(prior.comparable_evidence(*sums, 1.0)[:, degree])
        level = float(probabilities(np.concatenate(values) + np.log(LEVELS)) @ levels)
    return level
