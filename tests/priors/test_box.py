"""The box integral and the N-draw estimate."""

import mpmath as mp
import numpy as np
import oracles
import pytest
from conftest import SPACINGS, codes, curved, log_evidences
from scipy.special import logsumexp
from scipy.stats import qmc

import polyev
from polyev.numerics.integral import sampler, sobol


def box(x, y, b, sigma, **options):
    data = polyev.dataset(x, y, sigma, coefficients=[b], descending=False)
    return polyev.evidence(data, **options).degrees[0]


def test_the_exercise(exercise):
    result = polyev.evidence(exercise, n_draws=500)
    assert result.best_degree == result.sampled_best_degree == 2
    assert result.degrees[2].log_evidence == pytest.approx(-27.3858, abs=1e-4)
    assert max(row.error for row in result.degrees) <= 0.001
    assert sum(row.probability for row in result.degrees) == pytest.approx(1)
    assert [row.sampled.collapsed for row in result.degrees[::3]] == [False, False, True]


@pytest.mark.parametrize("degree", [0, 1, 2, 3])
@pytest.mark.parametrize("shift", [0, 0.6])
def test_matches_quadrature_with_error_bars(degree, shift):
    x = np.linspace(-1, 1.5, 7)
    y, errors = curved(x, 0.3), np.linspace(0.3, 0.9, 7)
    b = np.polyfit(x, y, degree)[::-1] + shift
    row = box(x, y, b, errors)
    expected = logsumexp(oracles.box_grid(x, y, b, errors, 0.5, 24)[1])
    assert abs(row.log_evidence - expected) < 5 * row.error + 1e-9


def test_more_coefficients_than_points():
    x, y, b = [0.5, 2.0], [1.0, 3.0], [1.0, 1.0, 0.0, 0.0]
    expected = logsumexp(oracles.box_grid(x, y, b, 1.0, 0.5, 24)[1])
    assert box(x, y, b, 1.0).log_evidence == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("distance", [5, 1e3, 1e6])
def test_a_box_far_from_the_fit(distance):
    # With x symmetric about 0 the two coefficients are independent, so the integral is a product.
    x, y, b = np.array([-1.0, 1.0]), np.array([0.0, 0.0]), [distance, -2 * distance]
    expected = -mp.log(2 * mp.pi)
    for centre in np.abs(b):
        expected += mp.log(mp.sqrt(mp.pi) / 2 * (mp.erfc(centre - 0.5) - mp.erfc(centre + 0.5)))
    assert box(x, y, b, 1.0).log_evidence == pytest.approx(float(expected), rel=1e-14, abs=1e-6)


@pytest.mark.parametrize(
    ("spacing", "degree"), [("years", 1), ("years", 2), ("timestamps", 1), ("timestamps", 2)]
)
def test_x_far_from_zero(spacing, degree):
    x, b = SPACINGS[spacing], np.zeros(degree + 1)
    expected = oracles.box_by_top_terms(x, curved(x), b, 0.1, 0.5)
    assert box(x, curved(x), b, 0.1).log_evidence == pytest.approx(expected, abs=1e-6)


def test_the_stated_error_is_honest_over_many_seeds():
    x, b = np.linspace(0.2, 1, 6), np.array([1.0, 0.5, -1.0, 0.2])
    y = np.polyval(b[::-1], x) + 0.1
    truth = logsumexp(oracles.box_grid(x, y, b, 0.12, 0.5, 40)[1])
    rows = [box(x, y, b, 0.12, seed=seed) for seed in range(150)]
    z = np.array([(row.log_evidence - truth) / row.error for row in rows])
    # z should be Student-t with 15 degrees of freedom: mean 0 ± 0.09, rms 1.07 ± 0.07.
    assert abs(z.mean()) < 0.35
    assert 0.75 < np.sqrt((z**2).mean()) < 1.45
    assert (np.abs(z) > 3).mean() < 0.04


def test_the_stated_error_matches_the_spread_where_many_walls_meet():
    x = np.linspace(0, 1, 12)
    b = np.r_[1, 2, -3, np.zeros(5)]
    rows = [box(x, curved(x, 0.02), b, 0.02, seed=seed) for seed in range(40)]
    errors = np.array([row.error for row in rows])
    assert errors.max() <= 0.001
    spread = np.std([row.log_evidence for row in rows], ddof=1)
    assert 0.65 < spread / np.sqrt((errors**2).mean()) < 1.5  # 40 seeds measure it to 11%


def test_an_integral_that_runs_out_of_time_says_so(monkeypatch):
    monkeypatch.setattr(sampler, "MAX_WORK", 1)
    x = np.linspace(0, 1, 30)
    data = polyev.dataset(x, curved(x, 0.01), 0.01, coefficients=[np.r_[1, 2, -3, np.zeros(18)]])
    result = polyev.evidence(data)
    assert result.degrees[0].error > 0.001
    assert "integral_not_converged" in codes(result)


def test_sobol_points_are_scipys():
    unshifted = np.zeros((31, 1), np.uint32)
    ours = np.hstack([sobol.points(slice(k, k + 512), unshifted) for k in (0, 512)]).T
    theirs = qmc.Sobol(31, scramble=False).random(1024)
    np.testing.assert_allclose(np.unique(ours, axis=0), np.unique(theirs, axis=0), atol=1e-9)


@pytest.mark.parametrize("options", [{}, {"alpha": 2.0}])
def test_many_draws_converge_on_the_evidence(exercise, options):
    result = polyev.evidence(exercise, n_draws=700_001, max_degree=2, **options)
    for row in result.degrees[1:]:
        assert abs(row.sampled.log_evidence - row.log_evidence) < 4 * row.sampled.error


def test_the_error_of_the_draws_is_honest(exercise):
    rows = [
        polyev.evidence(exercise, n_draws=500, max_degree=2, seed=seed).degrees[2]
        for seed in range(100)
    ]
    z = [(row.sampled.log_evidence - row.log_evidence) / row.sampled.error for row in rows]
    assert 0.75 < np.std(z) < 1.3


def test_a_degree_does_not_depend_on_the_others(exercise):
    few, all_ = (polyev.evidence(exercise, n_draws=500, max_degree=top) for top in (2, 6))
    assert few.degrees[2].sampled.log_evidence == pytest.approx(
        all_.degrees[2].sampled.log_evidence
    )


def test_without_coefficients_the_box_is_round_the_fit_and_says_so(exercise):
    result = polyev.evidence(polyev.dataset(exercise.x, exercise.y), prior="box", sigma=5)
    np.testing.assert_allclose(
        log_evidences(result), log_evidences(polyev.evidence(exercise)), atol=1e-4
    )
    assert "data_used_twice" in codes(result)
