"""Errors in x, by generalised distance regression (ISO/TS 28038).

It minimises χ² = Σ ((y − f(ξ)) / σy)² + ((x − ξ) / σx)² over the curve f and each true ξ. About the
minimum that is weighted least squares of y − f′(ξ)·(x − ξ) on ξ, with variances σy² + f′(ξ)²·σx².
So each degree becomes an ordinary regression, with points and weights of its own.
"""

import math
from dataclasses import replace

import numpy as np

from polyev.base.arrays import Floats
from polyev.inference import degrees as ranges
from polyev.inference.candidates import Regression, Weights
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
    degree, inflation = _plausible_degree(weights), np.ones(len(x))
    for _ in range(3):
        linear = _solve(ordinary, x_sigma, degree, inflation)[0]
        noisy = weigh(linear.x, linear.y, linear.setting.parts[0], model, asked)  # type: ignore[arg-type]
        leading = noisy.leading
        if len(noisy.regressions) == 1 and not leading.setting.kinds:
            return replace(weights, kind_probabilities=noisy.kind_probabilities)
        # The next curve is found without the strays' pull.
        degree, inflation = noisy.best_degree, np.ones(len(x))
        inflation[leading.dataset_rows(leading.setting.stray_rows)] = 1e6
    return noisy


def _weigh_degrees(ordinary: Regression, x_sigma: Floats, asked: ranges.Asked) -> Weights:
    fit, model, prior = ordinary.factorisation, ordinary.model, ordinary.prior
    assert isinstance(prior, ScaleFreePrior)
    asked.check(fit, model)
    ceiling = ranges.default_ceiling(fit, fit.sigma)
    degrees = asked.degrees or ranges.default_degrees(fit, ceiling, model)
    regressions, scores = [], []
    for degree in range(degrees[-1] + 1):
        regression, score = _solve(ordinary, x_sigma, degree, np.ones(len(x_sigma)))
        regressions.append(regression)
        scores.append(score)
        values = np.array(scores)
        if fit.sigma is not None:  # the fall in χ² from one degree to the next
            values = prior.relative_evidence(np.minimum.accumulate(values), fit.sigma)
        past_best = degree - int(values.argmax())
        if not asked.degrees and degree >= ranges.USUAL_TOP and past_best >= ranges.BEYOND_BEST:
            break
    degrees = tuple(degree for degree in degrees if degree < len(values))
    table = np.where(np.eye(len(degrees)), values[list(degrees)], -np.inf)
    own = [regressions[degree] for degree in degrees]
    return Weights(own, degrees, ceiling, (table, np.zeros(len(degrees))))


def _plausible_degree(weights: Weights) -> int:
    """The degree to linearise about. It must not rest on error bars that may be wrong."""
    scores = []
    for regression in weights.regressions:
        fit, degree = regression.factorisation, regression.top
        bic = fit.n_points * math.log(fit.floored_rss[degree]) + degree * math.log(fit.n_points)
        scores.append(-bic / 2 if fit.dof(degree) >= 2 else -math.inf)
    return weights.degrees[np.argmax(scores + log_parsimony(weights.degrees, fit.n_points))]


def _solve(
    ordinary: Regression, x_sigma: Floats, degree: int, inflation: Floats
) -> tuple[Regression, float]:
    """One degree's regression; with its sum of squares, or its log evidence if σy is unknown."""
    fit = ordinary.factorisation
    level, score = fit.scale(degree), 0.0
    for _ in range(1 if fit.sigma is not None else 3):
        true_x, slopes = _closest_points(fit, (x_sigma / level) ** 2, degree, inflation)
        base = replace(ordinary.setting.parts[0], from_x=(slopes * x_sigma / level) ** 2)  # type: ignore[call-arg]
        y = fit.y - slopes * (fit.x - true_x)
        regression = Regression(true_x, y, ordinary.model, Setting((base,)), degree, only_top=True)
        if fit.sigma is not None:
            return regression, float(regression.factorisation.floored_rss[degree])
        level, score = _weigh_levels(regression, fit, (slopes * x_sigma) ** 2)
    return regression, score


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


def _weigh_levels(
    regression: Regression, ordinary: Factorisation, from_x: Floats
) -> tuple[float, float]:
    """The most probable σy of the grid, and the degree's log evidence summed over the grid."""
    degree, prior, fit = regression.top, regression.prior, regression.factorisation
    assert isinstance(prior, ScaleFreePrior)
    shape = np.asarray(ordinary.whitening.weights_of(slice(None))) ** -2.0
    levels, values = LEVELS * ordinary.scale(degree), []
    for some in np.array_split(levels, 1 + min(fit.n_points // LEVEL_ROWS, len(levels) - 1)):
        sums = fit.sums_under(Whitening((batch(some) ** 2 * shape + from_x) ** -0.5), degree)
        values.append(prior.comparable_evidence(*sums, 1.0)[:, degree])
    evidence = np.concatenate(values)
    return float(levels[evidence.argmax()]), float(np.logaddexp.reduce(evidence))
