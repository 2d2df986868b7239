"""Errors in x, against ODRPACK."""

import numpy as np
import pytest
from odrpack import odr_fit

import polyev

TRUE_X = np.linspace(0, 4, 25)


def measured(seed, coefficients=(1, 3, -0.5)):
    random = np.random.default_rng(seed)
    x_sd, y_sd = random.uniform(0.03, 0.15, (2, 25))
    y = np.polyval(coefficients[::-1], TRUE_X)
    return random.normal(TRUE_X, x_sd), random.normal(y, y_sd), x_sd, y_sd


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("degree", [1, 2, 3])
def test_each_degree_matches_odrpack(degree, seed):
    x, y, x_sd, y_sd = measured(seed, (1, 3, -0.2))
    data = polyev.dataset(x, y, y_sd, x_sigma=x_sd)
    row = polyev.loglik(data, noise="plain", max_degree=3).degrees[degree]
    expected = odr_fit(
        lambda t, beta: np.polyval(beta[::-1], t),
        x,
        y,
        np.polyfit(x, y, degree)[::-1],
        weight_x=x_sd**-2,
        weight_y=y_sd**-2,
        diff_scheme="central",
        sstol=1e-15,
        partol=1e-15,
        maxit=500,
    )
    errors = np.sqrt(np.diag(expected.cov_beta))
    assert row.rss == pytest.approx(expected.sum_square, rel=1e-9)
    assert (np.abs(row.coefficients - expected.beta) < 1e-4 * errors).all()
    np.testing.assert_allclose(row.standard_errors, errors, rtol=1e-4)


@pytest.mark.parametrize("known", [True, False])
def test_errors_in_x_add_no_degrees(known):
    wrong = np.zeros(2)
    for seed in range(25):
        x, y, x_sd, y_sd = measured(seed, (1, 6))
        data = polyev.dataset(x, y, y_sd if known else None, x_sigma=x_sd)
        ignored = polyev.fit(polyev.dataset(x, y, y_sd), noise="plain")
        wrong += polyev.fit(data).best_degree != 1, ignored.best_degree != 1
    assert wrong[0] <= 3 < 20 <= wrong[1]


def test_an_unknown_error_in_y_is_measured_apart_from_the_errors_in_x():
    random = np.random.default_rng(0)
    true_x = random.uniform(0, 4, 1500)
    x, y = random.normal(true_x, 0.3), random.normal(2 * true_x, 0.5)
    fit = polyev.fit(polyev.dataset(x, y, x_sigma=0.3), degree=1)
    assert fit.slope(2).slope == pytest.approx(2, abs=0.05)  # least squares gives 1.87
    assert fit.predict(2).sd == pytest.approx(0.5, rel=0.15)


def test_a_stray_is_found_beside_errors_in_x():
    x, y, x_sd, y_sd = measured(1, (1, 3))
    y[23] -= 9
    fit = polyev.fit(polyev.dataset(x, y, y_sd, x_sigma=x_sd))
    assert (fit.best_degree, fit.noise.stray_lines) == (1, (24,))
    assert fit.slope(2).slope == pytest.approx(3, abs=0.15)


@pytest.mark.parametrize("seed", range(3))
def test_large_errors_in_x_with_unknown_errors_in_y_leave_a_line(seed):
    random, true_x = np.random.default_rng(seed), np.linspace(0, 10, 1000)
    x, y = random.normal(true_x, 0.5), random.normal(1 + 2 * true_x, 0.3)
    assert polyev.fit(polyev.dataset(x, y, x_sigma=0.5)).best_degree == 1


def test_repeated_x_and_constant_y():
    twice = polyev.dataset([1, 2] * 4, [1, 2, 1.1, 2.1, 0.9, 1.9, 1, 2.05], x_sigma=0.01)
    assert polyev.fit(twice).degrees == (0, 1)
    assert polyev.fit(polyev.dataset(range(8), [0] * 8, x_sigma=1e5)).best_degree == 0


def test_errors_in_x_that_dwarf_those_in_y_seldom_bend_a_line():
    true_x, wrong = np.linspace(-1, 1, 80), 0
    for seed in range(15):
        random = np.random.default_rng(seed)
        x, y = random.normal(true_x, 0.25), random.normal(1 + 2 * true_x, 0.1)
        wrong += polyev.fit(polyev.dataset(x, y, 0.1, x_sigma=0.25)).best_degree != 1
    assert wrong <= 2
