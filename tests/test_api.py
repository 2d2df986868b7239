"""The public names: one fit serves every question, and each name is documented by example."""

import doctest
import inspect

import numpy as np
import pytest
from conftest import DATA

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
def test_every_public_function_describes_its_parameters_and_result(name):
    text = inspect.getdoc(getattr(polyev, name))
    assert "Parameters\n---" in text
    assert "Returns\n---" in text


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
