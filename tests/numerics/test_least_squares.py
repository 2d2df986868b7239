"""`loglik` against 200-digit arithmetic on the same floats."""

import math
from functools import partial

import mpmath as mp
import numpy as np
import oracles
import pytest
from conftest import SPACINGS, curved

import polyev

loglik = partial(polyev.loglik, noise="plain")


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("bars", [False, True])
def test_fits_match_exact_arithmetic(spacing, bars):
    x = SPACINGS[spacing]
    y, errors = curved(x), np.geomspace(0.01, 3, len(x)) if bars else None
    for row in loglik(polyev.dataset(x, y, errors), max_degree=7).degrees:
        beta, inverse, rss = oracles.least_squares(x, y, row.degree, errors)
        variance = 1 if bars else rss / (len(x) - row.degree - 1)
        se = [float(mp.sqrt(variance * inverse[k, k])) for k in range(row.degree + 1)]
        # Weights are rounded to floats; without them the result is right to the last place.
        digits = 1e-12 if bars else 1e-15
        np.testing.assert_allclose(row.coefficients, oracles.to_floats(beta), rtol=digits)
        np.testing.assert_allclose(row.standard_errors, se, rtol=1e-12)
        assert row.rss == pytest.approx(float(rss), rel=1e-12)


def test_a_large_residual_costs_no_digits_where_polyfit_loses_them():
    x = np.arange(21.0)
    wiggle = np.zeros(21)
    wiggle[3:10] = 1e7 * np.array([1, -6, 15, -20, 15, -6, 1])  # orthogonal to every quintic
    y = np.polyval(np.ones(6), x) + wiggle
    fit = loglik(polyev.dataset(x, y), max_degree=5).degrees[5]
    np.testing.assert_allclose(fit.coefficients, 1, rtol=1e-14)
    assert np.abs(np.polyfit(x, y, 5) - 1).max() > 1e-11


def test_many_blocks_give_the_fit_of_one():
    x = SPACINGS["years"]
    y = curved(x)
    small = loglik(polyev.dataset(x, y), max_degree=6).degrees[6]
    large = loglik(polyev.dataset(np.tile(x, 5000), np.tile(y, 5000)), max_degree=6)
    np.testing.assert_allclose(large.degrees[6].coefficients, small.coefficients, rtol=1e-14)
    assert large.degrees[6].rss == pytest.approx(5000 * small.rss, rel=1e-14)


def test_a_rare_x_among_many_rows_is_not_missed():
    x = np.tile([0.0, 1.0], 10_000)
    x[[1, 2]] = 0.25, 0.5
    y = x**3 + np.random.default_rng(0).normal(0, 0.01, len(x))
    rows = loglik(polyev.dataset(x, y)).degrees
    assert len(rows) == 4
    np.testing.assert_allclose(rows[3].coefficients, np.polyfit(x, y, 3)[::-1], rtol=1e-7)


@pytest.mark.parametrize("spacing", SPACINGS)
def test_leave_one_out_matches_leaving_each_point_out(spacing):
    x = SPACINGS[spacing]
    y = curved(x)
    for row in loglik(polyev.dataset(x, y), max_degree=5).degrees[::2]:
        squares = []
        for i in range(len(x)):
            beta = oracles.least_squares(np.delete(x, i), np.delete(y, i), row.degree)[0]
            squares.append((y[i] - (oracles.design([x[i]], row.degree) * beta)[0]) ** 2)
        assert row.loo_mse == pytest.approx(float(mp.fsum(squares)) / len(x), rel=1e-8)


def test_leave_one_out_is_none_where_a_point_is_needed():
    rows = loglik(polyev.dataset([1, 1, 2, 2, 3], [1, 2, 2, 3, 7], 1.0)).degrees
    assert [row.loo_mse is None for row in rows] == [False, False, True]


def test_criteria_count_sigma_only_when_it_is_unknown():
    data = polyev.dataset([0, 1, 2, 3], [0, 2, 0, 2])
    free, fixed = loglik(data).degrees[0], loglik(data, sigma=1).degrees[0]
    expected = -2 * math.log(2 * math.pi) - 2  # RSS is 4, so σ is 1 either way
    assert (free.log_likelihood, fixed.log_likelihood) == pytest.approx((expected, expected))
    assert (free.aic, fixed.aic) == pytest.approx((4 - 2 * expected, 2 - 2 * expected))
    assert free.bic == pytest.approx(2 * math.log(4) - 2 * expected)


@pytest.mark.parametrize("spacing", ["years", "timestamps"])
def test_supplied_coefficients_are_scored_as_the_exact_numbers_they_are(spacing):
    x = SPACINGS[spacing]
    y = curved(x)
    b = [oracles.to_floats(oracles.least_squares(x, y, degree)[0]) for degree in range(6)]
    result = loglik(polyev.dataset(x, y, 0.1, coefficients=b, descending=False))
    expected = [oracles.log_likelihood(x, y, beta, 0.1) for beta in b]
    np.testing.assert_allclose([r.log_likelihood for r in result.degrees], expected, rtol=1e-12)


def test_degree_six_fits_the_exercise_best(exercise):
    assert loglik(exercise).best_degree == 6


def test_the_lowest_exact_degree_fits_best():
    x = np.arange(12.0) / 7
    assert loglik(polyev.dataset(x, 1 + x * x)).best_degree == 2
