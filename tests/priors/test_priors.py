"""The cauchy, jzs and gaussian evidences, and their invariances."""

import mpmath as mp
import numpy as np
import oracles
import pytest
from conftest import SPACINGS, curved, log_evidences

import polyev

ERRORS = np.linspace(0.05, 0.3, 16)
NOISES = {
    "unknown": (None, {}),
    "known": (np.full(16, 0.1), {}),
    "per-point": (ERRORS, {}),
    "relative": (ERRORS, {"relative_errors": True}),
}


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("prior", ["cauchy", "jzs"])
def test_bayes_factors_match_quadrature(prior, noise):
    x, (errors, options) = SPACINGS["years"], NOISES[noise]
    y, known = curved(x), noise in ("known", "per-point")
    rss = [oracles.least_squares(x, y, degree, errors)[2] for degree in range(4)]
    if prior == "cauchy":
        steps = [oracles.bayes_factor(16, k, 1, rss[k - 1], rss[k], 2, known) for k in (1, 2, 3)]
        expected = np.cumsum(steps)
    else:
        expected = [oracles.bayes_factor(16, 1, k, rss[0], rss[k], 1, known) for k in (1, 2, 3)]
    result = polyev.evidence(
        polyev.dataset(x, y, errors), prior=prior, noise="plain", max_degree=3, **options
    )
    np.testing.assert_allclose(log_evidences(result), [0, *expected], atol=1e-9)


def test_jzs_matches_quadrature_at_a_high_degree():
    x = np.linspace(-1, 1, 40)
    y = np.sin(9 * x) + curved(x, 0.01)
    rss = [oracles.least_squares(x, y, degree)[2] for degree in (0, 25)]
    result = polyev.evidence(polyev.dataset(x, y), prior="jzs", scale=0.354, max_degree=25)
    expected = oracles.bayes_factor(40, 1, 25, *rss, 0.354, known=False)
    assert result.degrees[25].log_evidence == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("spacing", ["unit", "timestamps", "log-spaced"])
def test_gaussian_matches_a_dense_density(spacing, noise):
    x, (errors, options) = SPACINGS[spacing], NOISES[noise]
    y = curved(x)
    result = polyev.evidence(polyev.dataset(x, y, errors), alpha=0.01, max_degree=6, **options)
    for row in result.degrees[::3]:
        sigmas = np.ones(16) if errors is None else errors
        log_det, square = oracles.dense_gaussian(x, y, row.degree, 0.01, sigmas)

        def density(scale, log_det=log_det, square=square):
            return mp.exp(-square / scale**2 / 2 - log_det / 2) / (2 * mp.pi * scale**2) ** 8

        if noise in ("known", "per-point"):
            expected = mp.log(density(1))
        else:
            with mp.workdps(20):  # the prior 1/σ is flat in log σ
                peak = mp.log(square / 16) / 2
                top = density(mp.exp(peak))
                area = mp.quad(
                    lambda t, top=top: density(mp.exp(t)) / top, mp.linspace(peak - 2, peak + 4, 7)
                )
                expected = mp.log(area * top)
        assert row.log_evidence == pytest.approx(float(expected), abs=1e-8, rel=1e-11)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("prior", ["cauchy", "jzs"])
def test_units_origin_and_row_sequence_change_nothing(prior, seed):
    random = np.random.default_rng(seed)
    x = [random.uniform(0, 1, 30), 1 + np.geomspace(1e-3, 1, 30), np.repeat(np.arange(6.0), 5)][
        seed % 3
    ]
    y, errors = curved(x, seed=seed), random.uniform(0.05, 0.2, 30) if seed % 2 else None
    a, c = random.choice([-1, 1], 2) * 10.0 ** random.uniform(-30, 30, 2)
    rows = random.permutation(30)
    moved = polyev.dataset(
        (a * (x + 300))[rows],
        (c * (y - 1000))[rows],
        None if errors is None else (abs(c) * errors)[rows],
    )
    both = polyev.dataset(x, y, errors), moved
    results = [polyev.evidence(data, prior=prior, noise="plain") for data in both]
    # Moving the origin rounds x and y at about 1e-13 of their spread.
    np.testing.assert_allclose(*map(log_evidences, results), atol=1e-6)


def test_gaussian_does_depend_on_the_origin():
    x = SPACINGS["unit"]
    near, far = (polyev.evidence(polyev.dataset(x + s, curved(x)), alpha=0.01) for s in (0, 300))
    assert abs(near.degrees[2].log_evidence - far.degrees[2].log_evidence) > 1


def test_a_steep_slope_hides_curvature_from_jzs_but_not_from_cauchy():
    x = np.arange(8.0)
    data = polyev.dataset(x, 1e5 * x + curved(x, 0.06))
    assert polyev.evidence(data).best_degree == 2
    assert polyev.evidence(data, prior="jzs").best_degree == 1


@pytest.mark.parametrize("degree", range(6))
@pytest.mark.parametrize("n", [12, 20_000])
def test_the_lowest_exact_degree_wins(degree, n):
    x = np.arange(n) - 3.0
    y = np.polyval(np.ones(degree + 1), x % 40)
    assert polyev.evidence(polyev.dataset(x % 40, y)).best_degree == degree


def test_y_that_is_all_zero_has_degree_zero():
    assert polyev.evidence(polyev.dataset(np.arange(9), np.zeros(9))).best_degree == 0
