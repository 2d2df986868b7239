"""The limits and flags of synthetic assays that saturate."""

import numpy as np
import pytest

import polyev

LEVELS = 1000 / 2.0 ** np.arange(7)


def standards(seed, blank):
    dose = np.repeat([0, *LEVELS] if blank else LEVELS, 2)
    signal = 0.05 + 3.2 / (1 + (450 / np.maximum(dose, 1e-9)) ** 1.15)
    random = np.random.default_rng(seed)
    return polyev.dataset(dose, signal + random.normal(0, 0.003 + 0.025 * signal))


@pytest.mark.parametrize("seed", range(8))
def test_without_a_blank_any_limit_lies_near_the_lowest_standard(seed):
    result = polyev.calibrate(standards(seed, blank=False), [1.0])
    assert result.limits.decision is None or result.limits.decision < 2 * LEVELS.min()
    assert list(result.unknowns.flag) == [None]


@pytest.mark.parametrize("seed", range(4))
def test_a_blank_is_below_detection(seed):
    flags = polyev.calibrate(standards(seed, blank=True), [0.03, 0.048]).unknowns.flag
    assert list(flags) == ["below_detection"] * 2


@pytest.mark.parametrize("seed", range(4))
def test_a_saturated_reading_is_never_read_as_nearly_nothing(seed):
    data = standards(seed, blank=False)
    found = polyev.calibrate(data, [2.6, 3.4], log_x=True, log_y=True).unknowns
    assert not (found.x < 1000).any()
