"""What single kinds of noise do at their extremes. tests/inference/test_dense.py has the rest."""

import numpy as np
import pytest
from conftest import curved
from scipy.signal import lfilter

import polyev


def test_a_vast_stray_under_drift_costs_no_digits():
    x = np.linspace(-1, 1, 60)
    y = x + lfilter([1], [1, -0.8], np.random.default_rng(0).normal(0, 0.1, 60))
    fits = [polyev.fit(x, y + size * (x == x[20]), noise="serial,strays") for size in (1e3, 1e9)]
    assert fits[0].noise.stray_lines == fits[1].noise.stray_lines == (21,)
    near, far = (fit.predict([0, 1.02]) for fit in fits)
    np.testing.assert_allclose([far.mean, far.sd], [near.mean, near.sd], atol=0.002)


def test_a_gross_stray_does_not_widen_a_new_reading():
    x = np.linspace(0, 1, 40)
    y = curved(x)
    without = polyev.fit(np.delete(x, 9), np.delete(y, 9), degree=2).predict(0.5)
    found = polyev.fit(x, y + 50 * (x == x[9]), degree=2).predict(0.5)
    assert found.sd == pytest.approx(without.sd, rel=0.1)
