"""Units change no answer, and a tiny change in the data makes a tiny change in it."""

import numpy as np
import pytest
from scipy.signal import lfilter

import polyev

X = np.linspace(1, 9, 36)
NOISE = np.random.default_rng(0).normal(0, 0.1, 36)
CURVES = {
    "no trend": 5 + NOISE + 0.01 * X,
    "parabola": X**2 + NOISE,
    "log": 4 * np.log(X) + NOISE,
    "peak": 5 * np.exp(-((X - 4) ** 2)) + NOISE,
    "cycle and step": np.sin(5 * X) + 2 * (X > 6) + NOISE,
    "drift and a stray": X + lfilter([1], [1, -0.9], NOISE) + 3 * np.eye(36)[7],
}
IN_Y = ["mean", "sd", "lower", "upper", "curve", "curve_sd", "curve_lower", "curve_upper", "cycle"]


def probabilities(fit):
    degrees = {degree: fit.probabilities.get(degree, 0) for degree in range(21)}
    return {**degrees, **fit.noise.probabilities, **fit.shape.probabilities}


def gap(first, second, at):
    """The largest change in a probability, and in a prediction over the width of its interval."""
    before, after = (np.array([*probabilities(fit).values()]) for fit in (first, second))
    old, new = first.predict(at), second.predict(at)
    moves = [getattr(new, name) - getattr(old, name) for name in ("mean", "lower", "upper")]
    return np.abs(after - before).max(), np.abs(moves / (old.upper - old.lower)).max()


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-6, 1e9), (3e5, 7e-8)])
@pytest.mark.parametrize("name", CURVES)
def test_every_output_scales_with_the_units(name, x_unit, y_unit):
    y, at = CURVES[name], np.array([1.5, 5, 9.5])
    fit, scaled = polyev.fit(X, y), polyev.fit(x_unit * X, y_unit * y)
    assert probabilities(scaled) == pytest.approx(probabilities(fit), abs=1e-6)
    assert (fit.best_degree == 0) >= (name == "no trend")

    def same(found, expected, unit):
        """Quantiles of a mixture are solved to 1e-5 of their sd, which is about 0.1."""
        found, expected = np.array(found, float), np.array(expected, float)
        np.testing.assert_allclose(found / unit, expected, rtol=1e-5, atol=1e-5)

    new, old = scaled.predict(x_unit * at), fit.predict(at)
    same(*([getattr(each, field) for field in IN_Y] for each in (new, old)), y_unit)
    new, old = scaled.slope(x_unit * at), fit.slope(at)
    same(*([s.slope, s.slope_lower, s.slope_upper] for s in (new, old)), y_unit / x_unit)
    (new,), (old,) = scaled.invert(y_unit * y[12]), fit.invert(y[12])
    same(*([(s.x, s.lower, s.upper) for s in each.solutions] for each in (new, old)), x_unit)
    new, old = scaled.shape, fit.shape
    same(*([c.period for c in s.cycles] + [j.x for j in s.steps] for s in (new, old)), x_unit)
    same(*([c.amplitude for c in s.cycles] + [j.size for j in s.steps] for s in (new, old)), y_unit)


@pytest.mark.parametrize("name", CURVES)
def test_a_nudge_in_y_changes_next_to_nothing(name):
    y = CURVES[name]
    nudged = y + 1e-7 * np.random.default_rng(1).normal(size=36)
    assert max(gap(polyev.fit(X, y), polyev.fit(X, nudged), [1.5, 5, 9.5])) < 1e-4


@pytest.mark.parametrize("plain", [0.1, 0.3, 0.5])
def test_nothing_jumps_where_the_classical_answer_is_mixed_in(plain):
    """The blend starts where plain noise has a probability of 0.1, and is whole from 0.5.

    With one kind every setting is scored, so no jump can be the search's.
    """
    x = np.linspace(-1, 1, 15)

    def fitted(growth):
        return polyev.fit(x, x + NOISE[:15] * np.exp(growth * x), noise="plain,growing")

    ends = [(growth, fitted(growth)) for growth in (0.0, 3.0)]
    for _ in range(12):
        fit = fitted(middle := (ends[0][0] + ends[1][0]) / 2)
        ends[int(np.exp(fit.weights.mixture.exploration.rows[()]).sum() < plain)] = middle, fit
    (low, first), (high, second) = ends
    assert 0 < low < high < 3
    assert max(gap(first, second, [-0.9, 0, 1.1])) < 0.005


@pytest.mark.parametrize("n", [400, 768, 2048])
@pytest.mark.parametrize("kind", ["plain", "drift", "peak", "growing"])
def test_one_more_row_changes_little(kind, n):
    x, noise = np.arange(n + 1) / n - 0.5, np.random.default_rng(2).normal(0, 0.1, n + 1)
    y = {
        "plain": x + noise,
        "drift": 3 * x + lfilter([1], [1, -0.8], noise),
        "peak": np.exp(-40 * x**2) + noise,
        "growing": x + noise * (1.2 + 2 * x),
    }[kind]
    changes = gap(polyev.fit(x[:-1], y[:-1]), polyev.fit(x, y), [-0.4, 0, 0.3])
    assert changes[0] < 0.05
    assert changes[1] < 0.02
