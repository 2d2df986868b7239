"""Synthetic curves that no polynomial follows, and polynomials that need no rival."""

import re

import numpy as np
import pytest
from conftest import codes
from scipy.signal import lfilter

import polyev

seeds = pytest.mark.parametrize("seed", range(3))


def noise(sd, n, seed=0):
    return np.random.default_rng(seed).normal(0, sd, n)


def logistic(dose, first, last, middle):
    return last + (first - last) / (1 + (dose / middle) ** 1.2)


def test_a_thermistor_is_read_between_its_sparsest_points():
    def ohms(celsius):
        return 1e4 * np.exp(3950 * (1 / (celsius + 273.15) - 1 / 298.15))

    celsius, asked = np.arange(-20.0, 101, 5), np.array([-17.7, 22, 98])
    fit = polyev.fit(ohms(celsius).round(), celsius + noise(0.02, 25))
    assert "log_x" in fit.shape.kinds
    np.testing.assert_allclose(fit.predict(ohms(asked)).mean, asked, atol=0.06)


def test_an_elisa_curve_mostly_recovers_its_standards():
    """The top one, near the plateau, is the hardest. Its interval must hold it all the same."""
    levels = 1000 / 2.5 ** np.arange(7)
    dose, misses = np.repeat([0, *levels], 2), []
    for seed in range(10):
        fit = polyev.fit(dose, logistic(dose, 0.05, 3, 300) * (1 + noise(0.02, 16, seed)))
        found = [each.solutions[0] for each in fit.invert(logistic(levels, 0.05, 3, 300))]
        misses.append(np.abs([solution.x for solution in found] / levels - 1) > 0.2)
        assert found[0].lower < 1000 < (found[0].upper or np.inf)
    assert np.sum(misses, axis=0)[0] <= 2
    assert np.sum(misses) <= 3


def read_competitive(middle, **options):
    """Whether an assay with this midpoint is read rightly between its top standards."""
    dose = np.repeat([0, 1, 3, 10, 30, 100, 300, 1000], 3)
    fit = polyev.fit(dose, logistic(dose, 2, 0.1, middle) + noise(0.01, 24), **options)
    found, truth = fit.predict(700), logistic(700, 2, 0.1, middle)
    return abs(found.mean - truth) < 0.03 and found.lower < truth < found.upper


@pytest.mark.parametrize("middle", [15, 50, 150, 300])
def test_a_competitive_assay_needs_no_option(middle):
    """At 150, a cubic in x meets all eight levels by chance."""
    assert read_competitive(middle)


def test_a_sigmoid_has_its_midpoint_and_its_slope():
    dose, at = np.repeat([0, 1, 3, 10, 30, 100, 300, 1000], 3), np.array([5.0, 60, 400])
    fit = polyev.fit(dose, logistic(dose, 0.1, 2, 60) + noise(0.002, 24))
    assert re.search(r"halfway to its plateau near (59|60|61)\.", fit.shape.description)
    assert fit.slope(0).slope > 0
    rise = fit.predict(at + 0.01).curve - fit.predict(at - 0.01).curve
    np.testing.assert_allclose(fit.slope(at).slope, rise / 0.02, rtol=0.02)


@seeds
def test_a_peak_keeps_its_height(seed):
    x = np.linspace(0, 10, 80)
    fit = polyev.fit(x, 4.6 * np.exp(-(((x - 4) / 0.5) ** 2) / 2) + noise(0.1, 80, seed))
    assert (fit.shape.kinds, fit.noise.stray_lines) == (("smooth",), ())
    assert fit.predict(4).curve == pytest.approx(4.6, abs=0.25)
    assert "with a peak near 4" in fit.shape.description
    assert "not_a_polynomial" in codes(polyev.evidence(fit))


@pytest.mark.parametrize("last", [3300, 4000])
def test_a_converter_that_clips_stays_on_its_plateau(last):
    x = np.arange(0, last + 1, 50.0)
    fit = polyev.fit(x, np.minimum(1.25 * x, 3700) + noise(4, len(x)))
    np.testing.assert_allclose(fit.predict([1525, 3225]).mean, [1906, 3700], atol=12)
    assert "levelling off above" in fit.shape.description


@pytest.mark.parametrize("curve", [np.sqrt, lambda x: x + np.sin(9 * x) / 12])
def test_a_curve_that_still_rises_is_not_said_to_level_off(curve):
    x = np.linspace(0, 1, 100)
    fit = polyev.fit(x, curve(x) + noise(0.003, 100), shape="smooth")
    assert fit.shape.description == "The curve is smooth."


def test_one_step_ahead_under_drift_is_nearly_as_good_as_can_be():
    """The best forecast, which knows the process, is 0.95 times the last reading."""
    gaps, sds = [], []
    for seed in range(10):
        y = lfilter([1], [1, -0.95], noise(1, 300, seed))[100:]
        found = polyev.fit(np.arange(200), y).predict(200)
        gaps.append(found.mean - 0.95 * y[-1])
        sds.append(found.sd)
    assert np.sqrt(1 + np.mean(np.square(gaps))) < 1.05
    assert np.mean(sds) == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("n", [40, 1000])
@pytest.mark.parametrize("curve", [np.square, lambda x: np.tanh(5 * x), np.abs])
def test_the_misfit_of_a_given_degree_is_never_called_drift(curve, n):
    x = np.linspace(-1, 1, n)
    result = polyev.evidence(polyev.dataset(x, curve(x) + noise(0.05, n)), degree=1)
    assert (result.noise.kinds, result.shape.kinds) == ((), ())
    assert codes(result) == {"degree_rejected"}


def test_a_long_line_with_drift_grows_no_smooth():
    x = np.linspace(0, 1, 50_000)
    fit = polyev.fit(x, 3 * x + lfilter([1], [1, -0.9], noise(0.1, 50_000)))
    assert (fit.best_degree, fit.noise.kinds, fit.shape.kinds) == (1, ("serial",), ())


@pytest.mark.parametrize("n", [30, 200])
def test_polynomials_grow_no_cycles_or_steps(n):
    random, x, grown = np.random.default_rng(0), np.linspace(-1, 1, n), 0
    for degree in [0, 1, 2, 3, 4] * 3:
        y = np.polynomial.legendre.legval(x, random.choice([-1, 1], degree + 1))
        grown += bool({"cycle", "step"} & {*polyev.fit(x, random.normal(y, 0.2)).shape.kinds})
    assert grown == 0
