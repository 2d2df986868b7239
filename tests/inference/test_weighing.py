"""The default finds the noise and the degree together."""

import numpy as np
import pytest
from conftest import DATA, codes, curved
from scipy.signal import lfilter

import polyev


def noisy(kind, n=60, seed=1):
    """A line under one kind of noise: x, y and any error bars."""
    random, x, bars = np.random.default_rng(seed), np.linspace(0, 1, n), None
    noise = random.normal(0, 0.1, n)
    if kind == "growing":
        noise *= 0.1 + 3 * x
    elif kind == "serial":
        noise = lfilter([1], [1, -0.8], noise)
    elif kind == "replicates":
        level = np.arange(n) * 12 // n
        x, noise = level / 11, noise / 5 + random.normal(0, 0.2, 12)[level]
    elif kind == "strays":
        noise[[n // 3, n - 1]] += 3, -500
    elif kind == "scatter":
        bars = np.full(n, 0.025)
    return x, 2 + 9 * x + noise, bars


KINDS = ["growing", "serial", "replicates", "strays", "scatter"]


@pytest.mark.parametrize("n", [60, 20_000])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_found_with_the_true_degree(kind, n):
    fit = polyev.fit(polyev.dataset(*noisy(kind, n)))
    assert (fit.best_degree, fit.noise.kinds) == (1, (kind,))
    assert fit.noise.probabilities[kind] > 0.8
    assert fit.noise.stray_lines == ((n // 3 + 1, n) if kind == "strays" else ())


@pytest.mark.parametrize("kind", KINDS)
def test_degrees_and_intervals_hold_where_plain_noise_fails(kind):
    wrong, held = np.zeros(2), []
    for seed in range(16):
        data = polyev.dataset(*noisy(kind, 36, seed))
        fit = polyev.fit(data)
        wrong += fit.best_degree != 1, polyev.fit(data, noise="plain").best_degree != 1
        found = fit.predict([0.1, 0.9])
        held += [*((found.curve_lower < [2.9, 10.1]) & (found.curve_upper > [2.9, 10.1]))]
    assert wrong[0] <= 3
    assert np.mean(held) >= 0.85
    assert wrong[1] >= (wrong[0] if kind == "growing" else 6)


@pytest.mark.parametrize("n", [10, 60, 9000])
@pytest.mark.parametrize("command", [polyev.loglik, polyev.evidence, polyev.predictive])
def test_clean_data_keep_their_classical_numbers_to_the_last_digit(command, n):
    data = polyev.dataset(*noisy("plain", n, seed=2))
    weighed, plain = (polyev.to_dict(command(data, noise=noise)) for noise in (None, "plain"))
    assert weighed.pop("noise")["kinds"] == plain.pop("noise")["kinds"] == []
    assert weighed.pop("shape")["kinds"] == plain.pop("shape")["kinds"] == []
    assert weighed == plain


def test_clean_data_are_seldom_called_anything_else():
    fits = [polyev.fit(polyev.dataset(*noisy("plain", 20, seed))) for seed in range(50)]
    assert sum(bool(fit.noise.kinds or fit.shape.kinds) for fit in fits) <= 3


def test_right_error_bars_on_a_strong_curve_are_taken_as_stated():
    x, y, _ = noisy("plain", 30, seed=1)
    fit = polyev.fit(polyev.dataset(x, y + 1e6 * x**2 + 1e4 * x**3, np.full(30, 0.1)))
    assert (fit.best_degree, fit.noise.kinds) == (3, ())


@pytest.mark.parametrize("n", [48, 6000])
@pytest.mark.parametrize("kind", KINDS)
def test_row_sequence_units_and_origin_change_nothing(kind, n):
    x, y, bars = noisy(kind, n, seed=3)
    x = x - 0.5  # from 0 up, log x is weighed too, and that depends on the origin
    rows, sign = np.random.default_rng(0).permutation(n), -1 if n < 100 else 1
    moved = (sign * 3e7 * (x + 0.25))[rows], (-2e-9 * (y - 300))[rows]
    first = polyev.fit(polyev.dataset(x, y, bars))
    second = polyev.fit(polyev.dataset(*moved, None if bars is None else 2e-9 * bars))
    # Mirrored x are whitened from the other end, which moves a faint peak of the periodogram.
    assert second.probabilities == pytest.approx(first.probabilities, abs=1e-7 if n > 99 else 1e-4)
    assert sorted(rows[np.array(second.noise.stray_lines, int) - 1] + 1) == [
        *first.noise.stray_lines
    ]


def test_a_dilution_series_with_proportional_noise_is_a_line():
    x, random = np.geomspace(1, 1000, 8), np.random.default_rng(0)
    sets = [polyev.dataset(x, x * random.normal(1, 0.05, 8)) for _ in range(40)]
    assert sum(polyev.fit(data).best_degree != 1 for data in sets) <= 9  # 1/x2 gets 1 in 10 wrong
    assert sum(polyev.fit(data, noise="plain").best_degree != 1 for data in sets) >= 30
    assert "% of the signal" in polyev.fit(sets[0]).noise.description


def test_strays_do_not_hide_growing_noise():
    x, y, _ = noisy("growing")
    y[[5, 59]] += 2, -9
    noise = polyev.fit(polyev.dataset(x, y)).noise
    assert (noise.kinds, noise.stray_lines) == (("growing", "strays"), (6, 60))
    assert "Elements 6 and 60 look wrong and count for little." in noise.description


def test_a_rare_stray_outside_the_sample_is_found():
    x, y, _ = noisy("plain", 100_000)
    y[54_321] = 1e5
    fit = polyev.fit(polyev.dataset(x, y))
    assert (fit.best_degree, fit.noise.stray_lines) == (1, (54_322,))
    assert fit.predict(0.5).sd == pytest.approx(0.1, rel=0.02)


def test_an_exact_line_with_one_typo():
    y = np.arange(12.0)
    y[4] = 44
    fit = polyev.fit(polyev.dataset(np.arange(12), y))
    assert (fit.best_degree, fit.noise.stray_lines) == (1, (5,))


def test_drift_does_not_take_the_trend_from_a_cloud_of_points():
    random = np.random.default_rng(0)
    x = random.lognormal(0, 0.6, 400).round(1)
    fit = polyev.fit(polyev.dataset(x, 3 / (0.5 + x) + random.normal(0, 0.3, 400)))
    np.testing.assert_allclose(fit.predict([0.5, 2.5]).mean, [3, 1], atol=0.15)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("noise", "reach"), [("plain", 0.5), ("auto", 3)])
def test_a_degree_that_is_loose_between_clusters_stays_out_of_the_average(noise, reach, seed):
    """A parabola would be unsure by hundreds. A drift cannot be ruled out, and adds a little."""
    random = np.random.default_rng(seed)
    x = np.repeat([0.0, 100], 8) + random.normal(0, 0.01, 16)
    found = polyev.fit(polyev.dataset(x, x + random.normal(0, 0.1, 16)), noise=noise).predict(50)
    assert 50 - reach < found.lower < 50 < found.upper < 50 + reach


@pytest.mark.parametrize("noise", ["growing", "serial", "growing,serial"])
def test_named_kinds_are_assumed(noise):
    fit = polyev.fit(polyev.dataset(*noisy("plain")), noise=noise)
    assert ",".join(fit.noise.kinds) == noise


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": "pink"}, "--noise must be auto"),
        ({"noise": "replicates"}, "needs .*repeat"),
        ({"noise": "scatter"}, "needs error bars"),
        ({"noise": "1/x"}, "element 1: x is 0"),
        ({"noise": "1/x,strays"}, "alone"),
        ({"noise": "1/x2", "sigma": 1}, "Drop one"),
        ({"noise": "serial", "alpha": 1}, "gaussian prior cannot"),
    ],
)
def test_refused_noise(options, message):
    with pytest.raises(polyev.PolyevError, match=message):
        polyev.fit(polyev.dataset(*noisy("plain")), **options)


@pytest.mark.parametrize(("noise", "power"), [("1/x", 0.5), ("1/x2", 1)])
def test_prescribed_weights_are_weighted_least_squares(noise, power):
    x = np.geomspace(1, 100, 9)
    row = polyev.loglik(polyev.dataset(x, curved(x)), noise=noise, max_degree=2).degrees[2]
    beta, covariance = np.polyfit(x, curved(x), 2, w=x**-power, cov=True)
    np.testing.assert_allclose(row.coefficients, beta[::-1])
    np.testing.assert_allclose(row.standard_errors, np.sqrt(np.diag(covariance))[::-1])


def test_replicates_listed_by_size_are_no_pattern():
    for seed in range(5):
        x, y, _ = noisy("replicates", seed=seed)
        assert "poor_fit" not in codes(polyev.evidence(polyev.dataset(x, y[np.lexsort((y, x))])))


def test_a_steep_decay_is_not_taken_for_growing_noise():
    y = [100.3, 36.5, 13.9, 5.2, 1.5, 0.9, 0.1, 0.3, -0.2, 0.2, -0.1]
    fit = polyev.fit(polyev.dataset(range(11), y))
    np.testing.assert_allclose(fit.predict([0, 1, 2]).curve, y[:3], atol=1)
    assert (fit.noise.kinds, fit.noise.stray_lines) == ((), ())


@pytest.mark.parametrize(
    "y",
    [
        [0.1, 0.2, 0.301, 0.4, 0.5, 0.599, 0.7, 0.8],
        [20, 20, 20.1, 20, 20, 20, 19.9, 20, 20, 20.1, 20, 20],
    ],
)
def test_a_flicker_in_the_last_digit_is_no_stray(y):
    noise = polyev.fit(polyev.dataset(range(len(y)), y)).noise
    assert (noise.kinds, noise.stray_lines) == ((), ())


def test_five_standards_with_a_typo_are_a_line():
    fit = polyev.fit(polyev.dataset([1, 2, 3, 4, 5], [2.01, 3.98, 60.2, 8.03, 9.99]))
    assert (fit.best_degree, fit.noise.stray_lines) == (1, (3,))


def test_a_typo_in_a_long_exact_table_is_found():
    y = 2 * np.arange(10_000.0) + 1
    y[5002] *= 1000
    fit = polyev.fit(polyev.dataset(np.arange(10_000), y))
    assert (fit.noise.stray_lines, *fit.predict(0).mean) == ((5003,), pytest.approx(1))


@pytest.mark.parametrize("n", [2000, 9000])
def test_a_burst_and_a_lone_spike_are_found_in_drifting_noise(n):
    x, y, _ = noisy("serial", n)
    y[700:708] += [30, -12, 25, 8, -40, 15, -9, 20]
    y[1500] += 0.8  # under five of the noise's sd, and ten of a neighbour's
    named = set(polyev.fit(polyev.dataset(x, y)).noise.stray_lines)
    assert named >= {*range(701, 709), 1501}
    assert len(named) <= 10  # among thousands, one sound row may pass four sd


def test_many_duplicates_are_replicates_and_a_strays_twin_is_sound():
    random, x = np.random.default_rng(0), np.repeat(np.linspace(0, 1, 10_000), 2)
    y = 9 * x + np.repeat(random.normal(size=10_000), 2) + random.normal(0, 0.1, 20_000)
    y[100] += 50
    result = polyev.evidence(polyev.dataset(x, y))
    assert (result.noise.kinds, result.noise.stray_lines) == (("replicates", "strays"), (101,))
    assert not result.warnings


def test_a_fixed_degree_is_described_by_its_own_noise():
    data = polyev.load(DATA / "calibration.csv")
    result = polyev.evidence(data, degree=1)
    assert result.noise == polyev.predictive(data, degree=1).noise
    assert (result.noise.kinds, codes(result)) == ((), {"degree_rejected"})
    assert result.noise.description != polyev.fit(data).noise.description


def test_every_degree_that_is_asked_for_has_an_evidence_beside_a_rival():
    x = np.linspace(0, 1, 14)
    y = np.tanh(9 * x - 4) + np.random.default_rng(0).normal(0, 0.01, 14) + 5 * (x == x[3])
    result = polyev.evidence(polyev.dataset(x, y), max_degree=11)
    assert np.isfinite([row.log_evidence for row in result.degrees]).sum() == 12
