"""Cycles are found, with or without a calendar."""

import numpy as np
import pytest

import polyev


@pytest.mark.parametrize(("n", "turns"), [(100, 3.3), (1000, 4), (1000, 6.5)])
def test_a_slow_cycle_is_not_left_to_a_smooth(n, turns):
    x = np.linspace(0, 1, n)
    y = x + np.sin(2 * np.pi * turns * x) + np.random.default_rng(0).normal(0, 0.1, n)
    shape = polyev.fit(x, y).shape
    assert shape.kinds == ("cycle",)
    assert shape.cycles[0].period == pytest.approx(1 / turns, rel=0.01)


def test_a_cycle_is_found_on_uneven_x():
    random = np.random.default_rng(0)
    x = random.uniform(0, 100, 80)
    shape = polyev.fit(x, 0.02 * x + random.normal(np.sin(2 * np.pi * x / 1.7), 0.3)).shape
    (cycle,) = shape.cycles  # it is faster than two of the mean steps in x
    assert (cycle.period, cycle.amplitude) == (pytest.approx(1.7, rel=0.002), pytest.approx(1, 0.2))


def test_a_weekly_and_a_yearly_cycle_are_both_found():
    day = np.arange(1100)
    y = 5 * np.sin(2 * np.pi * day / 365.25) + 2 * (day % 7 > 4)
    fit = polyev.fit(
        np.datetime64("2020-01-01") + day.astype("m8[D]"), np.random.default_rng(0).normal(y, 0.5)
    )
    assert [365.25 * cycle.period for cycle in fit.shape.cycles] == pytest.approx([365.25, 7])
    assert [cycle.amplitude for cycle in fit.shape.cycles] == pytest.approx([5, 1], abs=0.15)
    assert (fit.best_degree, fit.noise.kinds) == (0, ())
