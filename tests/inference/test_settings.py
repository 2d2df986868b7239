"""Two hand-made noise settings are compared, and mixed, as dense algebra says they should be."""

from dataclasses import replace

import numpy as np
import pytest
from conftest import curved
from scipy import integrate, stats

import polyev
from polyev.inference.candidates import Regression
from polyev.noise.base import Setting
from polyev.noise.plain import Plain

X = np.linspace(0, 1, 9)
Y = 16 + curved(X, 0.3)
SDS = np.geomspace(0.7, 1.5, 9), np.geomspace(1.5, 0.7, 9)


def under_both(degree, **options):
    fit = polyev.fit(polyev.dataset(X, Y), degree=degree, noise="plain", **options)
    settings = [Setting((Plain(np.zeros((1, 1)), X, sds),)) for sds in SDS]
    regressions = [Regression(X, Y, fit.model, setting, degree) for setting in settings]
    return replace(fit, weights=replace(fit.weights, regressions=regressions, scores=None))


@pytest.mark.parametrize("prior", ["cauchy", "jzs"])
@pytest.mark.parametrize("sigma", [None, 0.5])
def test_degree_zero_has_an_evidence_that_depends_on_the_setting(prior, sigma):
    constants = np.linspace(5, 27, 4001)

    def over_the_constant(scale, sds):
        density = stats.norm.pdf(Y[:, None], constants, scale * sds[:, None]).prod(axis=0)
        return integrate.trapezoid(density, constants)

    def evidence(sds):
        if sigma:
            return over_the_constant(sigma, sds)
        return integrate.quad(lambda t: over_the_constant(np.exp(t), sds), -3, 2.5, epsabs=0)[0]

    found = under_both(0, prior=prior, sigma=sigma).weights.table[0][:, 0]
    np.testing.assert_allclose(found, np.log([evidence(sds) for sds in SDS]), atol=1e-5)
    assert abs(found[0] - found[1]) > 0.1


def test_each_setting_is_evaluated_in_its_own_basis():
    fit, at = under_both(2, sigma=0.3), 0.8
    first, second = (candidate.posterior.basis for candidate in fit.weights.candidates)
    assert first.nodes[0] != second.nodes[0]
    below = np.zeros(2)
    found = fit.predict(at)
    for candidate, sds in zip(fit.weights.candidates, SDS, strict=True):
        beta, covariance = np.polyfit(X, Y, 2, w=1 / (0.3 * sds), cov="unscaled")
        row = np.vander([at], 3)[0]
        sd = np.sqrt(row @ covariance @ row + (0.3 * np.interp(at, X, sds)) ** 2)
        assert 0.01 < candidate.probability < 0.99
        below += candidate.probability * stats.norm.cdf([*found.mean, *found.upper], row @ beta, sd)
    np.testing.assert_allclose(below, [0.5, 0.975], atol=1e-10)
