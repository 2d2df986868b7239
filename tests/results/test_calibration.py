"""Calibration: limits, unknowns and flags, against statistics written out by hand."""

import csv
import io
import json

import numpy as np
import pytest
from conftest import DATA
from scipy import optimize, stats

import polyev

X = np.repeat([0.0, 1, 2, 4, 7, 10], 2)
NOISE = np.random.default_rng(0).normal(0, 0.3, 12)


def band(x, y, weights, at, probability, spread):
    """A weighted line's quantile at `at`, for a new mean with `spread` times the unit variance."""
    beta, covariance = np.polyfit(x, y, 1, w=np.sqrt(weights), cov=True)
    variance = weights @ (y - np.polyval(beta, x)) ** 2 / (len(x) - 2)
    sd = np.sqrt(np.array([at, 1]) @ covariance @ [at, 1] + variance * spread)
    return np.polyval(beta, at) + stats.t.ppf(probability, len(x) - 2) * sd


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("noise", ["plain", "1/x"])
def test_limits_match_their_definitions(noise, sign):
    x = X + 0.2
    weights = 1 / x if noise == "1/x" else np.ones(12)
    y = 1 + 2 * x + NOISE / np.sqrt(weights)

    def reach(probability, reading):
        def gap(at):
            spread = max(at, 0.2) if noise == "1/x" else 1
            return band(x, y, weights, at, probability, spread) - reading

        return optimize.brentq(gap, -5, 20)

    def quantile(at, probability):
        return band(x, y, weights, at, probability, 0.2 if noise == "1/x" else 1)

    def too_wide(at):
        return (reach(0.025, quantile(at, 0.5)) - reach(0.975, quantile(at, 0.5))) / 2 - at / 3

    limits = polyev.calibrate(polyev.dataset(x, sign * y), degree=1, noise=noise).limits
    assert limits.decision == pytest.approx(reach(0.5, quantile(0, 0.95)))
    assert limits.detection == pytest.approx(reach(0.05, quantile(0, 0.95)))
    assert limits.quantification == pytest.approx(optimize.brentq(too_wide, 0.01, 9))


def test_the_readings_of_a_sample_are_averaged_and_their_number_allowed_for():
    y = 1 + 2 * X + NOISE
    data, names = polyev.dataset(X, y), ["a", "b", "a", "a"]
    found = polyev.calibrate(data, [9, 5, 10, 11], sample=names, degree=1, noise="plain").unknowns
    assert (found.sample.tolist(), found.n.tolist(), found.y.tolist()) == (
        ["a", "b"],
        [3, 1],
        [10, 5],
    )
    assert band(X, y, np.ones(12), found.lower[0], 0.975, 1 / 3) == pytest.approx(10)
    assert band(X, y, np.ones(12), found.upper[1], 0.025, 1) == pytest.approx(5)


def test_every_flag():
    data = polyev.dataset(X, 1 + 2 * X + NOISE)
    result = polyev.calibrate(data, [10, 0, 2.5, 30, np.nan], degree=1)
    flags = [None, "below_detection", "below_quantification", "extrapolated", "missing"]
    assert result.unknowns.flag.tolist() == flags
    arch = polyev.calibrate(polyev.dataset(X, X * (12 - X) + NOISE), [30, 50], degree=2).unknowns
    assert arch.flag.tolist() == ["ambiguous", "no_solution"]
    assert np.isnan(arch.x).all()
    assert arch.lower[0] < 6 - 6**0.5 < 6 + 6**0.5 < arch.upper[0]


def test_below_detection_is_under_the_decision_limit_for_that_many_readings():
    y = 1 + 2 * X + NOISE
    fit = polyev.fit(X, y, degree=1, noise="plain")
    for count in (1, 4):
        critical = band(X, y, np.ones(12), 0, 0.95, 1 / count)
        readings, names = (
            np.repeat([critical - 1e-3, critical + 1e-3], count),
            np.repeat([*"ab"], count),
        )
        flags = polyev.calibrate(fit, readings, sample=names).unknowns.flag
        assert flags.tolist() == ["below_detection", "below_quantification"]


def test_two_readings_are_inconsistent_past_students_t():
    y = 1 + 2 * X + NOISE
    sd = np.sqrt(np.polyfit(X, y, 1, full=True)[1][0] / 10)
    gap = stats.t.ppf(0.9995, 10) * sd * np.sqrt(2)
    readings = [10, 10 + 0.99 * gap, 10, 10 + 1.01 * gap]
    result = polyev.calibrate(polyev.fit(X, y, degree=1, noise="plain"), readings, sample=[*"aabb"])
    assert result.unknowns.flag.tolist() == [None, "inconsistent"]


@pytest.mark.parametrize("logs", [False, True])
def test_what_is_inconsistent_follows_noise_that_grows(logs):
    random, x = np.random.default_rng(0), np.repeat(np.geomspace(1, 300, 6), 3)
    truth, flagged = np.repeat(np.tile([1.5, 20, 280, 600], 50), 2), []
    for _ in range(10):
        fit = polyev.fit(x, x * random.normal(5, 0.2, 18), log_x=logs, log_y=logs)
        readings = [*truth * random.normal(5, 0.2, 400), 8, 14]
        flags = polyev.calibrate(fit, readings, sample=np.arange(402) // 2).unknowns.flag
        flagged.append(flags == "inconsistent")
    *sound, mixed_up = np.mean(flagged, axis=0)
    assert np.mean(sound) < 0.005
    assert mixed_up >= 0.8  # the last pair differs by less than the noise of the top standard


def test_a_reading_on_a_plateau_is_ambiguous():
    fit = polyev.fit(X, X * (20 - X) + 5 * NOISE, degree=2, noise="plain")
    top = fit.predict(np.linspace(9, 12, 50)).mean.max()
    found = polyev.calibrate(fit, [50, top - 1, top + 1, top + 50]).unknowns
    assert found.flag.tolist() == [None, "ambiguous", "ambiguous", "no_solution"]
    assert np.isnan(found.x[1:]).all()
    assert ((found.lower[1:3] < 10) & (found.upper[1:3] > 10)).all()


def test_dilution_recovery_and_rsd():
    y = 1 + 2 * X + NOISE
    slope, constant = np.polyfit(X, y, 1)
    given = {
        "sample": [*"qqww"],
        "dilution": [2, 2, 1, 10],
        "expected": [9, np.nan, np.nan, np.nan],
    }
    result = polyev.calibrate(polyev.fit(X, y, degree=1, noise="plain"), [10, 10.4, 40, 5], **given)
    found, results = result.unknowns, (np.array([10.2, 40, 5]) - constant) / slope * [2, 1, 10]
    assert found.sample.tolist() == ["q", "w", "w"]
    np.testing.assert_allclose(found.result, results)
    np.testing.assert_allclose(found.result_upper, found.upper * [2, 1, 10])
    np.testing.assert_allclose(found.recovery, [results[0] / 9, np.nan, np.nan])
    np.testing.assert_allclose(found.rsd, [stats.variation([10, 10.4], ddof=1), np.nan, np.nan])
    np.testing.assert_allclose(result.standards.rsd, stats.variation(y.reshape(-1, 2), 1, ddof=1))


def test_a_scale_that_runs_below_zero_has_no_detection_limit():
    result = polyev.calibrate(polyev.dataset(X - 5, 2 * X + NOISE), [2])
    assert (result.limits.detection, result.unknowns.flag[0]) == (None, None)


def test_many_readings_get_what_each_would_alone():
    fit = polyev.fit(polyev.load(DATA / "standards.csv"))
    readings = np.geomspace(20, 70_000, 5000)
    many, few = (polyev.calibrate(fit, y).unknowns for y in (readings, readings[::700]))
    for name in ("x", "lower", "upper"):
        np.testing.assert_allclose(getattr(many, name)[::700], getattr(few, name), 1e-6, 1e-7)


def test_intervals_hold_unknowns_under_proportional_noise():
    random, x, truth = np.random.default_rng(0), np.repeat(np.geomspace(1, 300, 6), 3), [2, 100]
    held = []
    for _ in range(60):
        data = polyev.dataset(x, x * random.normal(5, 0.2, 18))
        found = polyev.calibrate(data, truth * random.normal(5, 0.2, 2)).unknowns
        held.append((found.lower < truth) & (found.upper > truth))
        assert found.upper[0] - found.lower[0] < 1.5
    assert np.mean(held) >= 0.9  # 2.5 standard errors below 95%


def test_a_reading_just_above_the_top_standard_is_solved():
    x = np.arange(1, 11) / 20
    for seed in range(20):
        y = 2500 + 9600 * x + np.random.default_rng(seed).normal(0, 190, 10)
        fit = polyev.fit(polyev.dataset(x, y))
        if fit.best_degree == 1:
            assert fit.invert(1.03 * y.max())[0].solutions[0].x == pytest.approx(0.53, abs=0.08)


def test_csv_keeps_other_columns_and_disarms_formulas(run, folder):
    (folder / "r.csv").write_text("id,absorbance,=note,x\n=A1,0.5,@me,-1.5\nb,,+plus,2\n")
    rows = list(
        csv.reader(io.StringIO(run("calibrate", DATA / "calibration.csv", "r.csv", "--csv").stdout))
    )
    assert rows[0][:9] == ["id", "'=note", "x (given)", "n", "y", "x", "lower", "upper", "flag"]
    assert rows[1][:5] == ["'=A1", "'@me", "-1.5", "1", "0.5"]
    assert rows[2][:9] == ["b", "'+plus", "2", "0", "", "", "", "", "missing"]


@pytest.fixture
def two_analytes(folder):
    rows = (
        f"{name},{x},{slope * x + e}\n"
        for name, slope in (("Pb", 2), ("Cd", 20))
        for x, e in zip(X, NOISE, strict=True)
    )
    (folder / "s.csv").write_text("analyte,conc,area\n" + "".join(rows))
    (folder / "r.csv").write_text("analyte,area\nCd,10\nPb,10\n")


@pytest.mark.usefixtures("two_analytes")
def test_each_analytes_readings_meet_its_own_curve(run, folder):
    args = "calibrate", "s.csv", "r.csv", "--by", "analyte", "--json"
    lines = map(json.loads, run(*args).stdout.splitlines())
    found = {line["input"]["series"]: line["unknowns"][0]["x"] for line in lines}
    assert found == pytest.approx({"Pb": 5, "Cd": 0.5}, abs=0.1)
    (folder / "r.csv").write_text("analyte,area\nCd,10\nHg,10\n")
    done = run(*args)
    assert (done.exit_code, "analyte is Hg" in done.stderr) == (1, True)


@pytest.mark.usefixtures("two_analytes")
def test_readings_with_no_curve_stay_in_the_csv(run, folder):
    with open(folder / "s.csv", "a") as file:
        file.write("Zn,1,5\n")
    (folder / "r.csv").write_text("analyte,area\nCd,10\nHg,11\nZn,12\nPb,13\n")
    done = run("calibrate", "s.csv", "r.csv", "--by", "analyte", "--csv")
    rows = {
        row["series"]: (row["y"], row["flag"]) for row in csv.DictReader(io.StringIO(done.stdout))
    }
    assert (done.exit_code, len(rows), rows["Pb"]) == (1, 4, ("13.0", ""))
    assert (rows["Hg"], rows["Zn"]) == (("11.0", "no_solution"), ("12.0", "no_solution"))
