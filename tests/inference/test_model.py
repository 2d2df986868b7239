"""How options and data resolve into a prior, a noise level, a range of degrees and warnings."""

import numpy as np
import pytest
from conftest import codes, curved
from scipy import stats

import polyev
from polyev.numerics.distributions import tails

X = np.linspace(0, 1, 40)
PLAIN = polyev.dataset(X, curved(X))


def degrees(data, **options):
    return [row.degree for row in polyev.evidence(data, **options).degrees]


@pytest.mark.parametrize(
    ("options", "with_b", "without"),
    [
        ({}, "box", "cauchy"),
        ({"alpha": 1.0}, "gaussian", "gaussian"),
        ({"scale": 1.0}, "cauchy", "cauchy"),
        ({"half_width": 1.0}, "box", "box"),
        ({"n_draws": 10}, "box", "box"),
        ({"n_draws": 10, "alpha": 1.0}, "gaussian", "gaussian"),
        ({"prior": "jzs", "scale": 1.0}, "jzs", "jzs"),
    ],
)
def test_choice_of_prior(exercise, options, with_b, without):
    assert polyev.evidence(exercise, max_degree=1, **options).model.prior == with_b
    assert polyev.evidence(PLAIN, sigma=0.1, max_degree=1, **options).model.prior == without


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 1.0, "scale": 1.0}, "takes --alpha, not --scale"),
        ({"prior": "cauchy", "n_draws": 5}, "-N needs a prior"),
        ({"sigma": float("nan")}, "--sigma must be"),
        ({"sigma": 1.0, "relative_errors": True}, "Drop one"),
        ({"max_degree": 31}, "0 to 30"),
        ({"n_draws": 10**9 + 1}, "1,000,000,000"),
        ({"prior": "box"}, "--sigma 5"),
        ({"alpha": 1.0, "n_draws": 5}, "-N needs a known noise"),
        ({"relative_errors": True}, "needs error bars"),
    ],
)
def test_refused_options(options, message):
    with pytest.raises(polyev.PolyevError, match=message):
        polyev.evidence(PLAIN, **options)


def test_noise_is_the_first_that_applies(exercise):
    own = polyev.dataset(exercise.x, exercise.y, 6.0, coefficients=exercise.coefficients.values())
    noises = [polyev.loglik(own, sigma=7), polyev.loglik(own), polyev.loglik(exercise)]
    assert [result.model.noise.sigma for result in noises] == [7, 6, 5]
    assert polyev.loglik(PLAIN).model.noise.sigma is None


@pytest.mark.parametrize(("unit", "size"), [(1e-3, "large"), (1e3, "small")])
def test_the_exercises_sigma_is_refused_where_absurd(exercise, unit, size):
    b = [unit * vector for vector in exercise.coefficients.values()]
    data = polyev.dataset(exercise.x, unit * exercise.y, coefficients=b)
    with pytest.raises(polyev.DataError, match=f"too {size}.*--sigma"):
        polyev.evidence(data)
    assert f"noise_too_{size}" in codes(polyev.evidence(data, sigma=5))


def test_sigma_is_five_only_for_input_shaped_like_the_exercise(exercise):
    b = list(exercise.coefficients.values())
    for rows, vectors in ((slice(7), b), (slice(8), b[:4])):
        data = polyev.dataset(exercise.x[rows], exercise.y[rows], coefficients=vectors)
        with pytest.raises(polyev.DataError, match=r"--sigma 5, and the scatter here suggests \d"):
            polyev.evidence(data)


def test_four_points_may_show_a_parabola():
    assert polyev.fit(polyev.dataset([1, 2, 3, 4], [1, 4.1, 8.9, 16])).best_degree == 2


def test_sigma_keeps_the_rows_that_lack_only_an_error_bar(run_json, folder):
    bars = ["" if k in (3, 7) else 1 for k in range(12)]
    rows = (f"{k},{2 * k + k % 3},{bar}\n" for k, bar in enumerate(bars))
    (folder / "d.csv").write_text("x,y,sigma\n" + "".join(rows))
    by_api = polyev.to_dict(polyev.evidence(polyev.load("d.csv"), sigma=1))
    assert by_api["input"]["n_points"] == 12
    assert by_api["degrees"] == run_json("evidence", "d.csv", "--sigma", 1)["degrees"]


def test_the_default_range():
    wave = np.linspace(0, 1, 100)
    result = polyev.evidence(polyev.dataset(wave, np.cos(25 * wave) + curved(wave)), noise="plain")
    assert result.best_degree > 12
    assert result.degrees[-1].degree == result.best_degree + 2
    assert degrees(PLAIN) == list(range(7))


def test_the_range_stops_where_the_data_do():
    five = polyev.dataset(X[::8], curved(X[::8]))
    assert (degrees(five)[-1], degrees(five, sigma=0.1)[-1]) == (2, 4)
    assert degrees(five, max_degree=3)[-1] == 3
    near = np.tile([0.1, 0.2, 0.3, 0.1 + 0.2], 4)
    assert degrees(polyev.dataset(near, curved(near))) == [0, 1, 2]


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        ([1, 2, 3], {}, "only 3 points.*--sigma"),
        ([2] * 6, {}, "only 1 distinct value"),
        ([1, 2, 3] * 3, {"max_degree": 3}, "only 3 distinct values"),
        ([1, 2, 3, 4], {"max_degree": 3}, "--sigma"),
    ],
)
def test_degrees_that_the_data_cannot_carry(x, options, message):
    with pytest.raises(polyev.DataError, match=message):
        polyev.evidence(polyev.dataset(x, np.sin(np.arange(len(x)))), **options)


@pytest.mark.parametrize(
    ("y", "options", "code"),
    [
        (1 + X, {}, "exact_fit"),
        (curved(X), {"max_degree": 2}, "best_at_max_degree"),
        (curved(X, 0.02), {"max_degree": 1}, "degree_rejected"),
        (curved(X, 0.02), {"max_degree": 1, "noise": "plain"}, "poor_fit"),
        (curved(X) + 3 * (np.arange(40) == 11), {"noise": "plain"}, "outliers"),
        (curved(X), {"sigma": 0.02, "noise": "plain"}, "noise_too_small"),
        (curved(X), {"sigma": 0.5, "noise": "plain"}, "noise_too_large"),
    ],
)
def test_warnings(y, options, code):
    assert code in codes(polyev.evidence(polyev.dataset(X, y), **options))


@pytest.mark.parametrize("sigma", [0.02, 0.5])
def test_a_wrong_sigma_is_scatter_and_needs_no_warning(sigma):
    result = polyev.evidence(PLAIN, sigma=sigma)
    assert (result.best_degree, result.noise.kinds, result.warnings) == (2, ("scatter",), ())


@pytest.mark.parametrize("n", [100, 30_000])
@pytest.mark.parametrize(
    ("shape", "kind", "warned"),
    [
        (np.sign, "step", set()),
        (lambda t: np.sin(25 * t), "cycle", set()),
        (lambda t: 1 / (1 + 40 * t * t), "smooth", {"not_a_polynomial"}),
    ],
)
def test_a_shape_that_is_no_polynomial_is_named(shape, kind, warned, n):
    x = np.linspace(-1, 1, n)
    data = polyev.dataset(x, shape(x) + np.random.default_rng(0).normal(0, 0.02, n))
    result = polyev.evidence(data)
    assert (result.shape.kinds, result.noise.kinds, codes(result)) == ((kind,), (), warned)
    assert "poor_fit" in codes(polyev.evidence(data, noise="plain", max_degree=8))


@pytest.mark.parametrize(("noise", "count", "most"), [("plain", 300, 5), ("auto", 20, 0)])
def test_honest_data_seldom_draw_a_warning(noise, count, most):
    x = np.repeat(np.linspace(0, 1, 10), 4)
    warned = 0
    for seed in range(count):
        y = curved(x, seed=seed)
        y = y[np.lexsort((y, x))]  # replicates listed by size are no pattern
        warned += bool(polyev.evidence(polyev.dataset(x, y), sigma=0.1, noise=noise).warnings)
    assert warned <= most  # five checks at 0.001 each expect 1 in 200


def test_the_tail_of_durbin_watson_is_calibrated():
    x = np.linspace(0, 1, 30)
    checks = [
        polyev.evidence(polyev.dataset(x, curved(x, 0.01, seed)), max_degree=2, noise="plain").check
        for seed in range(400)
    ]
    assert stats.kstest([check.structure_tail for check in checks], "uniform").pvalue > 0.01
    residuals = curved(x, 0.01) - np.polyval(np.polyfit(x, curved(x, 0.01), 2), x)
    assert checks[0].durbin_watson == pytest.approx(
        (np.diff(residuals) ** 2).sum() / (residuals**2).sum()
    )


@pytest.mark.parametrize("dof", [1, 2, 7, 100, 10**6])
def test_a_chi_squared_is_unusual_from_one_in_a_thousand(dof):
    for tail, unusual in ((9e-4, True), (11e-4, False)):
        assert tails.chi2_is_large(stats.chi2.isf(tail, dof), dof) == unusual
        assert tails.chi2_is_small(stats.chi2.ppf(tail, dof), dof) == unusual


def test_arrays_are_copied_and_missing_rows_are_dropped():
    y = np.ma.masked_array(curved(X), np.arange(40) == 4)
    x = X.copy()
    data = polyev.dataset(x, y)
    x[:] = 0
    assert (data.n_points, data.source.dropped_lines, data.x[-1]) == (39, (5,), 1)


@pytest.mark.parametrize("n", [12, 20, 300])
def test_two_outliers_do_not_hide_each_other(n):
    x = np.arange(float(n))
    y = x + np.random.default_rng(0).normal(0, 0.1, n) + 10 * np.isin(x, [2, n - 4])
    (notice,) = polyev.evidence(polyev.dataset(x, y), noise="plain").warnings
    assert set(notice.facts["lines"]) == {3, n - 3}
    assert polyev.fit(polyev.dataset(x, y)).noise.stray_lines == (3, n - 3)


def test_a_prior_that_holds_the_curve_back_is_named(exercise):
    far = polyev.dataset(X, 1000 + curved(X), 0.1)
    assert "prior_misses_fit" in codes(polyev.evidence(far, alpha=0.1))
    assert "prior_misses_fit" not in codes(polyev.evidence(far, alpha=1e-9))
    b = [vector + 3 for vector in exercise.coefficients.values()]
    shifted = polyev.dataset(exercise.x, exercise.y, 5.0, coefficients=b, descending=False)
    assert "prior_misses_fit" in codes(polyev.evidence(shifted))


def test_a_short_range_is_not_blamed_on_the_noise():
    y = np.sin(12 * X) + np.random.default_rng(0).normal(0, 0.01, 40)
    data = polyev.dataset(X, y, 0.01)
    result = polyev.evidence(data, max_degree=3)
    assert ("scatter" in result.noise.kinds, "degree_rejected" in codes(result)) == (False, True)
    found = codes(polyev.evidence(data, max_degree=3, noise="plain"))
    assert ("poor_fit" in found, "noise_too_small" in found) == (True, False)


def test_three_points_cannot_fault_the_noise():
    data = polyev.dataset([1, 2, 3], [100, 400, 900], 5, coefficients=[[-333, 400], [0, 0, 100]])
    assert codes(polyev.evidence(data)) == {"exact_fit"}


def test_one_tiny_error_bar_is_no_exact_fit():
    errors = np.where(np.arange(40) == 4, 1e-14, 0.1)
    assert "exact_fit" not in codes(polyev.evidence(polyev.dataset(X, 100 + curved(X), errors)))
