"""Steps are placed and sized, and carried into the forecast."""

import numpy as np
import pytest

import polyev

MONTH = np.arange(96.0)
SEASON = np.sin(2 * np.pi * MONTH / 12)


def noisy(y, seed=0):
    return np.random.default_rng(seed).normal(y)


@pytest.mark.parametrize("seed", range(3))
def test_a_step_is_found_under_a_seasonal_swing(seed):
    fit = polyev.fit(MONTH, noisy(0.2 * MONTH + 10 * SEASON + 6 * (MONTH >= 55), seed))
    (step,) = fit.shape.steps
    assert (fit.shape.kinds, step.x) == (("cycle", "step"), 55)
    assert step.size == pytest.approx(6, abs=1.3)  # three standard errors
    assert fit.slope(55).slope == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_a_swing_that_grows_with_the_trend_needs_no_smooth(seed):
    y = (100 + MONTH) * (1 + 0.3 * SEASON) + 30 * (MONTH >= 55)
    fit = polyev.fit(MONTH, noisy(y, seed), period=12)
    assert (fit.shape.kinds, fit.best_degree) == (("cycle", "step"), 1)


def test_a_small_step_is_found_among_many_rows():
    x = np.arange(5000.0)
    (step,) = polyev.fit(x, noisy(x / 1000 + 1.5 * (x >= 3210))).shape.steps
    assert step.x == pytest.approx(3210, abs=5)
    assert step.lower < 1.5 < step.upper < step.lower + 0.3


def test_a_step_near_the_end_changes_the_forecast():
    fit = polyev.fit(MONTH, noisy(0.5 * MONTH - 20 * (MONTH >= 92)))
    assert ([step.x for step in fit.shape.steps], fit.noise.stray_lines) == ([92], ())
    assert fit.predict(100).mean == pytest.approx(30, abs=1.5)


def test_a_run_of_readings_that_are_all_off_alike_is_two_steps():
    fit = polyev.fit(MONTH, noisy(0.5 * MONTH + 30 * ((MONTH >= 40) & (MONTH < 48))))
    assert [step.x for step in fit.shape.steps] == [40, 48]
