"""The summary of the residuals, against regressions written out by hand."""

import numpy as np
import pytest
from conftest import DATA
from scipy import stats

import polyev
from polyev.numerics.distributions.tails import f_tail

X = np.repeat([1.0, 2, 4, 7, 10, 14], 3)
Y = 1 + 2 * X + 0.03 * X**2 + np.random.default_rng(0).normal(0, 0.2, 18)


def summary(*args, **options):
    return polyev.to_dict(polyev.fit(*args, **options))["residuals"]


def weighted_rss(design, y, weights):
    root = np.sqrt(weights)
    return np.linalg.lstsq(design * root[:, None], y * root)[1][0]


@pytest.mark.parametrize("options", [{}, {"noise": "1/x2"}, {"origin": True}, {"log_y": True}])
def test_r_squared_and_lack_of_fit_compare_nested_regressions(options):
    y = np.log10(Y) if "log_y" in options else Y
    weights = X**-2 if "noise" in options else np.ones(18)
    design = X[:, None] if "origin" in options else np.vander(X, 2)
    line = weighted_rss(design, y, weights)
    means = weighted_rss(np.equal.outer(X, np.unique(X)), y, weights)
    total = y @ y if "origin" in options else weighted_rss(np.ones((18, 1)), y, weights)
    between = 6 - design.shape[1]
    f = (line - means) / between / (means / 12)
    found = summary(X, Y, degree=1, **({"noise": "plain"} | options))
    assert found["r_squared"] == pytest.approx(1 - line / total)
    assert found["lack_of_fit"]["dof"] == [between, 12]
    assert found["lack_of_fit"]["f"] == pytest.approx(f)
    assert found["lack_of_fit"]["p"] == pytest.approx(stats.f.sf(f, between, 12))


def test_rms_and_largest_leave_out_the_strays():
    fit = polyev.fit(polyev.load(DATA / "messy.csv"))
    residuals = np.delete(fit.data.y - fit.predict(fit.data.x).mean, [7, 39])
    found = polyev.to_dict(fit)["residuals"]
    assert found["rms"] == pytest.approx(np.sqrt(np.mean(residuals**2)), rel=0.01)
    assert found["largest"] == pytest.approx(np.abs(residuals).max(), rel=0.01)
    assert found["lack_of_fit"] is None


@pytest.mark.parametrize("noise", [0.1, 1e-7])
def test_many_rows_have_the_residuals_that_each_would_alone(noise):
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, 300_000)
    y = x**3 + random.normal(0, noise, len(x))
    fit = polyev.fit(x, y, degree=3, noise="plain")
    residuals = y - np.polyval(np.polyfit(x, y, 3), x)
    np.testing.assert_allclose(fit.residuals, residuals, atol=2e-4 * noise)
    found = polyev.to_dict(fit)["residuals"]
    assert found["largest"] == pytest.approx(np.abs(residuals).max(), rel=1e-4)
    assert found["r_squared"] == pytest.approx(1 - residuals.var() / y.var())


def test_many_rows_of_a_cycle_have_the_residuals_that_each_would_alone():
    x = np.arange(40_000.0)
    y = x / 9e3 + np.sin(2 * np.pi * x / 24) + np.random.default_rng(0).normal(0, 0.3, len(x))
    fit = polyev.fit(x, y, period=24)
    alone = fit.predict(x[::400])
    expected = y[::400] - alone.curve - alone.cycle
    np.testing.assert_allclose(fit.residuals[::400], expected, atol=1e-4)


def test_there_is_no_test_without_pure_error_and_no_r_squared_without_spread():
    assert summary(X, Y[::3].repeat(3), degree=1)["lack_of_fit"] is None
    assert summary(X, np.full(18, 0.1))["r_squared"] is None


@pytest.mark.parametrize("command", ["evidence", "calibrate"])
@pytest.mark.parametrize(("degree", "words"), [(1, "Significant lack"), (2, "No significant lack")])
def test_lack_of_fit_is_said_plainly(run, command, degree, words):
    np.savetxt("d.csv", np.column_stack([X, Y]))
    assert (
        words in run(command, "d.csv", "--degree", degree, "--noise", "plain", "--no-plot").stdout
    )


@pytest.mark.parametrize("between", [1, 2, 7, 300, 60_000])
@pytest.mark.parametrize("within", [1, 2.5, 18, 10_000, 70_000])
def test_the_f_tail_is_scipys(between, within):
    for f in [0, 1e-9, 0.3, 0.99, 1, 1.01, 1.2, 3, 12, 1e3, 1e200, np.inf]:
        expected = stats.f.sf(f, between, within)
        assert f_tail(f, between, within) == pytest.approx(expected, rel=1e-8, abs=1e-250)
