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
