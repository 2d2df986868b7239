"""Synthetic series: what is said of a random walk, of time since a dose, and of a given period."""

import numpy as np
import pytest

import polyev


def test_under_a_random_walk_the_curve_stays_among_the_data():
    walk = 900 + 30 * np.random.default_rng(1).normal(size=100).cumsum()
    fit = polyev.fit(polyev.dataset(np.arange(1900, 2000), walk, names=("year", "flow")))
    found = fit.predict(1950)
    assert "random walk" in fit.noise.description
    assert walk.min() < found.curve < walk.max()
    assert 0.3 < (found.curve_upper - found.curve_lower) / np.ptp(walk) < 3


def test_time_since_a_dose_may_be_taken_in_logs():
    hours = np.array([0, 0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24])
    level = 11 * (np.exp(-0.07 * hours) - np.exp(-1.6 * hours))
    level += np.random.default_rng(0).normal(0, 0.15, 11)
    fit = polyev.fit(polyev.dataset(hours, level, names=("time", "conc")))
    assert fit.predict([0.25, 2, 24]).mean == pytest.approx(level[[1, 4, 10]], abs=0.7)


def test_an_hourly_cycle_may_have_sharp_edges():
    hours = np.arange(24 * 60)
    load = np.where((hours % 24 >= 8) & (hours % 24 < 18), 12.0, 2.0)
    y = load + np.random.default_rng(0).normal(0, 0.3, len(hours))
    fit = polyev.fit(polyev.dataset(hours, y, names=("hours", "kW")))
    assert fit.shape.kinds == ("cycle",)
    assert fit.predict(hours[:24] + len(hours)).mean == pytest.approx(load[:24], abs=0.2)


def test_a_period_in_months_is_refused_where_x_is_in_years():
    months = np.arange("2017-01", "2025-01", dtype="datetime64[M]")
    with pytest.raises(polyev.DataError, match=r"longer than the data, which span 7\.92 years"):
        polyev.fit(months, np.sin(np.arange(96)), period=12)
