"""Fits in logs and through the origin, against plain NumPy."""

import numpy as np
import pytest
from scipy import stats

import polyev

X = np.geomspace(0.5, 80, 14)
Y = 3 * X**0.75 * np.random.default_rng(0).lognormal(0, 0.05, 14)


def classical(design, y, row):
    """The centre and the 95% ends of a new reading."""
    beta, (rss,), *_ = np.linalg.lstsq(design, y)
    dof, leverage = len(y) - len(beta), row @ np.linalg.solve(design.T @ design, row)
    return row @ beta + np.array([0, -1, 1]) * stats.t.ppf(0.975, dof) * np.sqrt(
        rss / dof * (1 + leverage)
    )


@pytest.mark.parametrize(("log_x", "log_y"), [(True, True), (True, False), (False, True)])
def test_questions_and_answers_stay_in_the_original_units(log_x, log_y):
    u, at = (np.log10(v) if log_x else v for v in (X, 20.0))
    expected = classical(np.vander(u, 3), np.log10(Y) if log_y else Y, np.vander([at], 3)[0])
    fit = polyev.fit(polyev.dataset(X, Y), degree=2, noise="plain", log_x=log_x, log_y=log_y)
    found = fit.predict(20)
    np.testing.assert_allclose(
        [*found.mean, *found.lower, *found.upper], 10**expected if log_y else expected
    )
    assert fit.invert(found.mean)[0].solutions[0].x == pytest.approx(20)
    assert fit.invert(found.upper)[0].solutions[0].lower == pytest.approx(20)
    assert fit.slope(20).slope == pytest.approx(np.diff(fit.predict([19.999, 20.001]).mean) / 0.002)


def test_error_bars_follow_into_logs():
    row = polyev.loglik(polyev.dataset(X, Y, 0.05 * Y), log_x=True, log_y=True).degrees[1]
    residuals = np.log(Y) - np.polyval(np.polyfit(np.log(X), np.log(Y), 1), np.log(X))
    assert row.rss == pytest.approx(((residuals / 0.05) ** 2).sum())


def test_a_value_with_no_log_is_refused_by_its_line(read):
    data = read("x,y\n1,2\n\n2,0\n3,4\n4,5\n")
    with pytest.raises(polyev.DataError, match=r"points\.txt, line 4: y is 0.*--log-y"):
        polyev.fit(data, log_y=True)
    with pytest.raises(polyev.OptionError, match="--at -1 has no log"):
        polyev.fit(data, log_x=True).predict(-1)


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_through_the_origin_is_least_squares_with_no_constant(degree):
    data, design = polyev.dataset(X, Y), np.vander(X, degree + 1, increasing=True)[:, 1:]
    rows = polyev.loglik(data, origin=True, noise="plain", max_degree=3).degrees
    np.testing.assert_allclose(rows[degree - 1].coefficients, [0, *np.linalg.lstsq(design, Y)[0]])
    found = polyev.fit(data, origin=True, noise="plain", degree=degree).predict([20, 0])
    expected = classical(design, Y, 20.0 ** np.arange(1, degree + 1))
    np.testing.assert_allclose([found.mean[0], found.lower[0], found.upper[0]], expected)
    assert found.mean[1] == found.curve_upper[1] == 0


@pytest.mark.parametrize("options", [{}, {"alpha": 0.01}, {"prior": "box", "sigma": 2}])
def test_every_prior_keeps_the_constant_at_zero(options):
    result = polyev.evidence(polyev.dataset(X, Y), origin=True, max_degree=3, **options)
    assert [row.degree for row in result.degrees] == [1, 2, 3]
    assert result.fit.coefficients[0] == result.fit.standard_errors[0] == 0
