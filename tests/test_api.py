"""The public names: one fit serves every question, and each name is documented by example."""

import doctest
import inspect

import numpy as np
import pandas as pd
import pytest
from conftest import DATA
from matplotlib.figure import Figure

import polyev

FUNCTIONS = [name for name in polyev.__all__ if inspect.isfunction(getattr(polyev, name))]


@pytest.mark.parametrize("name", polyev.__all__)
def test_every_public_name_has_an_example_that_runs(folder, name):
    (folder / "data").symlink_to(DATA)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for test in doctest.DocTestFinder().find(getattr(polyev, name), globs={"polyev": polyev}):
        runner.run(test)
    assert (runner.failures, runner.tries > 0) == (0, True)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_public_function_shows_its_signature(name):
    signature = inspect.signature(getattr(polyev, name))
    assert signature.return_annotation is not signature.empty


def test_a_fit_answers_as_the_functions_do():
    data = polyev.load(DATA / "calibration.csv")
    fit, result = polyev.fit(data), polyev.predictive(data, at=[3, 50], invert=0.5)
    np.testing.assert_array_equal(fit.predict([3, 50]).upper, result.points.upper)
    assert fit.invert(0.5) == result.inverse
    for command in (polyev.loglik, polyev.evidence, polyev.predictive):
        assert polyev.to_dict(command(fit)) == polyev.to_dict(command(data))
    with pytest.raises(polyev.OptionError, match="fixed"):
        polyev.evidence(fit, sigma=1)


def test_warnings_carry_their_numbers():
    x = np.arange(12.0)
    (notice,) = polyev.evidence(polyev.dataset(x, x**2 + np.cos(9 * x)), max_degree=2).warnings
    assert (notice.code, notice.facts["degree"]) == ("best_at_max_degree", 2)
    assert "--max-degree 5" in notice.message


X = np.random.default_rng(0).permutation(30).astype(float)
Y = 3 + 2 * X + np.random.default_rng(1).uniform(-0.1, 0.1, 30)


def test_arrays_frames_and_series_give_one_fit():
    frame = pd.DataFrame({"load": X, "other": 1.0, "strain": Y})
    fits = [
        polyev.fit(X, Y),
        polyev.fit(x=X, y=Y),
        polyev.fit(frame, x="load", y="strain"),
        polyev.fit(frame["load"], frame["strain"]),
        polyev.fit(frame.set_index("load")["strain"]),
    ]
    for fit in fits:
        np.testing.assert_allclose(fit.coefficients, np.polyfit(X, Y, 1)[::-1])
    assert [fit.data.source.x for fit in fits] == ["x", "x", "load", "load", "load"]


@pytest.mark.parametrize(
    ("args", "options", "message"),
    [
        (["data.csv"], {}, "polyev.load"),
        ([X], {}, "give x and y"),
        ([X, Y], {"x": X}, "x once"),
        ([X, Y], {"sigma": Y}, "y_error"),
        ([polyev.dataset(X, Y)], {"y": "b"}, "settled"),
    ],
)
def test_a_wrong_call_of_fit_says_what_to_pass(args, options, message):
    with pytest.raises(polyev.OptionError, match=message):
        polyev.fit(*args, **options)


def test_residuals_and_strays_line_up_with_the_callers_rows():
    y = Y + 9 * (np.arange(30) == 7)
    y[[0, 3, 29]] = np.nan
    fit = polyev.fit(X, y, degree=1)
    assert np.flatnonzero(fit.strays).tolist() == [7]
    np.testing.assert_allclose(fit.residuals, y - np.polyval(fit.coefficients[::-1], X), atol=0.01)


def test_a_dated_series_is_predicted_and_drawn_in_dates():
    series = pd.Series(np.sort(Y), pd.date_range("2020-01", periods=30, freq="MS"), name="<b>$a$")
    fit = polyev.fit(series)
    ahead = pd.DataFrame(polyev.predictive(fit, ahead=2).columns)
    assert ahead["date"].tolist() == [pd.Timestamp("2022-07-01"), pd.Timestamp("2022-08-01")]
    again = pd.DataFrame(fit.predict(ahead["date"]).columns)
    pd.testing.assert_frame_equal(again, ahead[list(again)])
    axes = Figure().add_subplot()
    assert fit.plot(ax=axes) is axes
    np.testing.assert_array_equal(axes.lines[1].get_xdata(), series.index)
    assert (axes.get_ylabel(), axes.yaxis.label.get_parse_math()) == ("<b>$a$", False)
    assert "&lt;b&gt;$a$ against" in fit._repr_html_()


def test_a_fit_has_a_figure_and_a_dict_and_its_unknowns_fill_a_frame():
    fit = polyev.fit(X, Y)
    assert [axes.get_ylabel() for axes in polyev.figure(fit).axes] == ["y", "residual"]
    assert polyev.to_dict(fit) == polyev.to_dict(polyev.evidence(polyev.dataset(X, Y)))
    unknowns = pd.DataFrame(polyev.calibrate(fit, [23, 43]).columns)
    np.testing.assert_allclose(unknowns["x"], [10, 20], atol=0.05)
