"""Error bars that are a share of y hold y itself, which no kind of noise may use to redraw it."""

import numpy as np
import pytest

import polyev


@pytest.mark.parametrize("x", [np.linspace(1, 20, 30), np.repeat([1.0, 2, 5, 10, 20, 50], 3)])
def test_a_line_with_percentage_error_bars_is_a_line(x):
    random, found = np.random.default_rng(0), []
    for _ in range(12):
        y = (3 + 2 * x) * random.normal(1, 0.05, len(x))
        fit = polyev.fit(polyev.dataset(x, y, 0.05 * y))
        found.append((fit.best_degree, fit.noise.kinds, fit.shape.kinds))
    assert all(degree > 0 for degree, _, _ in found)
    assert found.count((1, (), ())) >= 9
