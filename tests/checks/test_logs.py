"""The warning that the data are a straight line in logs."""

import numpy as np
import pytest
from conftest import codes
from scipy.signal import lfilter

import polyev

X = np.linspace(1, 10, 60)
NOISE = np.random.default_rng(0).normal(0, 0.02, 60)


@pytest.mark.parametrize(
    ("y", "flags"),
    [(np.exp(X + NOISE), "--log-y"), (X**2.5 * np.exp(NOISE), "--log-x --log-y")],
)
def test_a_line_in_logs_is_named_with_its_flags(y, flags):
    *_, notice = polyev.evidence(polyev.dataset(X, y)).warnings
    assert notice.message.endswith(f"Try {flags}.")


def test_true_drift_is_seldom_taken_for_a_shape():
    random = np.random.default_rng(1)
    series = (X + lfilter([1], [1, -0.8], random.normal(0, 0.3, 60)) for _ in range(20))
    assert sum(bool(codes(polyev.evidence(polyev.dataset(X, y)))) for y in series) <= 1
