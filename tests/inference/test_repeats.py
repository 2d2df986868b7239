"""Data that say less than they seem to, and options that mean the same."""

import numpy as np
import pytest

import polyev

X = np.arange(1.0, 9)


def line(seed):
    return 2 * X + np.random.default_rng(seed).normal(0, 0.3, 8)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("repeat", [np.repeat, np.tile])
def test_identical_replicates_or_a_file_pasted_twice_count_once(repeat, seed):
    once, twice = polyev.fit(X, line(seed)), polyev.fit(repeat(X, 2), repeat(line(seed), 2))
    assert twice.probabilities == pytest.approx(once.probabilities, abs=1e-9)
    assert "replicates" in twice.noise.kinds
    assert twice.predict(4.5).upper == pytest.approx(once.predict(4.5).upper)


def test_replicates_that_differ_only_in_the_last_digit_do_not_interpolate():
    y = np.repeat(line(0).round(3), 3)
    y[[1, 8, 15]] += 0.001
    fit = polyev.fit(np.repeat(X, 3), y)
    assert (fit.best_degree, "replicates" in fit.noise.kinds) == (1, True)
    assert fit.predict(4.5).sd == pytest.approx(polyev.fit(X, line(0)).predict(4.5).sd, rel=0.3)


@pytest.mark.parametrize("true_sd", [0.1, 1])
def test_sigma_means_a_column_of_equal_error_bars(true_sd):
    x = np.linspace(0, 10, 60)
    y = x + np.random.default_rng(0).normal(0, true_sd, 60)
    stated, column = polyev.fit(x, y, sigma=0.1), polyev.fit(polyev.dataset(x, y, [0.1] * 60))
    assert stated.best_degree == 1
    assert stated.probabilities == pytest.approx(column.probabilities, abs=1e-9)
    assert stated.predict(3).upper == pytest.approx(column.predict(3).upper)


@pytest.mark.parametrize(("noise", "power"), [("1/x", 0.5), ("1/x2", 1)])
def test_prescribed_weights_are_in_x_even_under_log_x(noise, power):
    x = np.geomspace(0.1, 300, 8)
    fit = polyev.fit(x, line(0), noise=noise, log_x=True, degree=1)
    expected = np.polyfit(np.log10(x), line(0), 1, w=x**-power)
    np.testing.assert_allclose(fit.predict(x).curve, np.polyval(expected, np.log10(x)))


def blip(n, place, value):
    return polyev.fit(np.arange(n), np.where(np.arange(n) == place, value, 20.0))


@pytest.mark.parametrize("value", [20.1, 25])
@pytest.mark.parametrize(("n", "place"), [(12, 2), (12, 11), (50, 0), (50, 30), (1000, 900)])
def test_one_blip_in_constant_data_is_no_trend_in_the_curve_or_the_spread(n, place, value):
    fit = blip(n, place, value)
    assert (fit.best_degree, fit.shape.kinds, "growing" in fit.noise.kinds) == (0, (), False)
    assert fit.predict([0, n - 1]).curve == pytest.approx([20, 20], abs=0.03)


def test_one_blip_in_constant_data_is_no_drift():
    assert "serial" not in blip(50, 30, 25).noise.kinds + blip(1000, 900, 20.1).noise.kinds


def test_a_line_that_is_asked_for_is_fitted_to_three_points():
    result = polyev.evidence(polyev.dataset([1, 2, 3], [2.1, 3.9, 6.2]), degree=1)
    assert result.fit.coefficients == pytest.approx(np.polyfit([1, 2, 3], [2.1, 3.9, 6.2], 1)[::-1])
