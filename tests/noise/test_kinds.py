"""Each kind's whitening and evidence, against a dense covariance built from its definition."""

import numpy as np
import oracles
import pytest
from conftest import curved

import polyev
from polyev.inference.candidates import Regression
from polyev.noise.base import Setting, batch
from polyev.noise.growing import Dilution, Ramp
from polyev.noise.plain import Plain
from polyev.noise.prescribed import OverX, OverXSquared
from polyev.noise.replicates import Replicates
from polyev.noise.scatter import Scatter
from polyev.noise.serial import Serial
from polyev.noise.strays import Strays

X = np.array([0.1, 0.1, 0.3, 0.35, 0.35, 0.35, 0.9, 1.0, 1.7, 1.7, 2.0, 2.6, 3.0])
Y, BARS = curved(X, 0.2), np.linspace(0.6, 1.7, 13)
EYE, DISTANCE, ZERO = np.eye(13), np.abs(X - X[:, None]), batch(0)
FACTORS = np.where(np.isin(np.arange(13), [3, 12]), 40.0, 1.0)

RAMP = Ramp(ZERO, batch(0.5), 1.55, batch(0.1), batch(0), (0.1, 3.0))
RAMP_SD = np.sqrt(np.interp(X, [0.1, 3], [1, 0.1]) / 0.55)
SERIAL = Serial(ZERO, batch(0.9), batch(0.7))
DRIFT = 0.9 * np.exp(-DISTANCE / 0.7) + 0.1 * EYE
GROWING_DRIFT = DRIFT * np.outer(RAMP_SD, RAMP_SD)

# The error bars, the kinds on top of them, and the covariance that these stand for.
CASES = {
    "plain": (None, [], EYE),
    "error bars": (BARS, [], np.diag(BARS**2)),
    "growing": (None, [RAMP], np.diag(RAMP_SD**2)),
    "dilution": (None, [Dilution(ZERO, batch(1), 0.0, batch(0.5))], np.diag(4 * X**2 + 1)),
    "1/x": (BARS, [OverX(ZERO, 0.1)], np.diag(X)),
    "1/x2": (None, [OverXSquared(ZERO, 0.1)], np.diag(X**2)),
    "serial": (None, [SERIAL], DRIFT),
    "replicates": (None, [Replicates(ZERO, batch(0.8))], 0.8 * (DISTANCE == 0) + 0.2 * EYE),
    "scatter": (BARS, [Scatter(ZERO, batch(2), 1.0)], np.diag((BARS**2 + 4) / 5)),
    "strays": (None, [Strays(ZERO, FACTORS[None])], np.diag(FACTORS**2)),
    "serial error bars": (BARS, [SERIAL], DRIFT * np.outer(BARS, BARS)),
    "growing, serial and strays": (
        None,
        [RAMP, SERIAL, Strays(ZERO, FACTORS[None])],
        GROWING_DRIFT + np.diag(RAMP_SD**2 * (FACTORS**2 - 1)),
    ),
}


def setting_of(name):
    bars, parts, covariance = CASES[name]
    return Setting((Plain(ZERO, X, bars), *parts)), covariance


@pytest.mark.parametrize("name", CASES)
def test_whitening_inverts_the_covariance(name):
    setting, covariance = setting_of(name)
    whitening, precision = setting.whitening(X), np.linalg.inv(covariance)
    transposed = whitening.whiten(EYE)
    np.testing.assert_allclose(transposed @ transposed.T, precision, atol=1e-12)
    assert whitening.log_det == pytest.approx(np.linalg.slogdet(covariance)[1], abs=1e-11)
    spikes = whitening.spikes(whitening.whiten(Y[None])[0])
    np.testing.assert_allclose(spikes, precision @ Y / np.sqrt(np.diag(precision)), atol=1e-11)


@pytest.mark.parametrize("sigma", [None, 0.2])
@pytest.mark.parametrize("name", CASES)
def test_evidence_matches_a_dense_gaussian(name, sigma):
    setting, covariance = setting_of(name)
    model = polyev.fit(polyev.dataset(X, Y), noise="plain", sigma=sigma).model
    regression = Regression(X, Y, model, setting, 2)
    sigma, prior = regression.factorisation.sigma, regression.prior
    expected = oracles.chain_evidence(X, Y, covariance, 2, sigma)
    exact = prior.log_evidence([0, 1, 2])[0] + prior.log_baseline
    np.testing.assert_allclose(exact, expected, atol=1e-8)

    # The search scores it in the basis of plain noise, with a coarser quadrature.
    plain = Regression(X, Y, model, setting_of("plain")[0], 2).factorisation
    sums = plain.sums_under(setting.covariance(X).whitening(X), 2)
    np.testing.assert_allclose(prior.comparable_evidence(*sums, sigma)[0], expected, atol=1e-3)


def test_a_long_series_is_whitened_in_blocks_as_it_would_be_whole():
    random = np.random.default_rng(0)
    x = np.sort(random.uniform(0, 1, 40_000))
    columns = random.normal(size=(2, len(x)))
    whitening = Setting((Plain(ZERO, x, None), Serial(ZERO, batch(0.3), batch(0.2)))).whitening(x)
    block = whitening.apply(lambda rows: columns[:, rows], slice(30_000, 31_000))
    assert 100 < whitening.memory < 30_000
    np.testing.assert_allclose(block, whitening.whiten(columns)[:, 30_000:31_000], atol=1e-13)


def test_a_vast_stray_under_correlation_costs_no_digits():
    factors = np.where(np.arange(13) == 6, 1e14, 1.0)
    whitening = Setting((Plain(ZERO, X, None), SERIAL, Strays(ZERO, factors[None]))).whitening(X)
    kept = np.flatnonzero(factors == 1)
    expected = Y[kept] @ np.linalg.solve(DRIFT[np.ix_(kept, kept)], Y[kept])
    assert (whitening.whiten(Y[None]) ** 2).sum() == pytest.approx(expected, rel=1e-12)


def test_averaging_new_readings_shrinks_only_their_own_part():
    setting, at = setting_of("replicates")[0], np.array([0.5])
    assert setting.reading_variance(at, n_readings=4) == pytest.approx(0.8 + 0.2 / 4)


def test_only_mild_strays_widen_a_new_reading():
    factors = np.ones((1, 13))
    factors[0, :2] = 4, 50
    setting = Setting((Plain(ZERO, X, None), Strays(ZERO, factors)))
    assert setting.reading_variance(X) == pytest.approx(1 + 15 / 13)
