"""Verdicts, tables, figures and reports show the shapes that made the data."""

import re

import numpy as np
import pytest
from conftest import DATA, codes, curved

import polyev
from polyev.views.verdicts import evidence_verdict

SALES, ASSAY, THERMISTOR = (DATA / f"{name}.csv" for name in ("sales", "assay", "thermistor"))
NUMBER = r"([-+]?[\d.]+)"


def words(done):
    return " ".join(done.stdout.split())


def panel(drawn, title):
    (axes,) = (each for each in drawn.axes if each.get_title("left").startswith(title))
    return axes


@pytest.mark.parametrize("command", ["evidence", "predictive", "report"])
def test_a_series_gets_one_sentence_with_its_rate_its_cycle_and_its_step(run, command):
    sentence = (
        rf"The trend in sales is {NUMBER} per year \(95% interval {NUMBER} to {NUMBER}\), with a "
        rf"yearly cycle of ±{NUMBER} and a step of {NUMBER} "
        rf"\(95% interval {NUMBER} to {NUMBER}\) at 2021-09-01\."
    )
    found = map(float, re.search(sentence, words(run(command, SALES))).groups())
    rate, slowest, fastest, amplitude, step, least, most = found
    assert slowest < min(rate, 6) < max(rate, 6) < fastest
    assert least < min(step, 40) < max(step, 40) < most
    assert amplitude == pytest.approx(22.8, abs=1.5)


def test_a_level_series_with_a_step_has_no_rate():
    years = np.arange(1900, 1980)
    y = 50 - 8 * (years >= 1931) + np.random.default_rng(3).normal(size=80)
    verdict = evidence_verdict(polyev.evidence(polyev.dataset(years, y, names=("year", "flow"))))
    assert re.match(r"There is no clear trend in flow, but there is a step of -.* at 1931", verdict)


@pytest.mark.parametrize("command", ["evidence", "predictive", "calibrate", "report"])
def test_every_verdict_says_when_no_polynomial_fits(run, command):
    said = (
        rf"No polynomial fits: the curve is smooth, levelling off above {NUMBER}\. The probability "
    )
    done = run(command, ASSAY)
    assert 350 < float(re.search(said + "that it is a polynomial is", words(done))[1]) < 520
    assert "only stands in for the curve" in done.stderr
    assert max(map(len, done.stdout.splitlines())) <= 80


def test_the_table_of_shapes_agrees_with_the_json(run, run_json):
    rows = dict(re.findall(r"^([a-z_+ ]+?) +[<>]?([\d.]+)$", run("evidence", ASSAY).stdout, re.M))
    smooth = sum(float(chance) for name, chance in rows.items() if "smooth" in name)
    expected = run_json("evidence", ASSAY)["shape"]["probabilities"]["smooth"]
    assert smooth == pytest.approx(expected, abs=0.002)
    assert float(rows["polynomial"]) == pytest.approx(1 - expected, abs=0.002)


def test_an_assumed_shape_gets_no_probability():
    x = np.linspace(0, 1, 40)
    verdict = evidence_verdict(polyev.evidence(polyev.dataset(x, curved(x)), shape="smooth"))
    assert verdict.startswith("As --shape assumes, the curve is smooth")
    assert "probability" not in verdict


def test_a_curve_in_log_x_is_printed_and_given_in_log_x(run, run_json):
    def celsius(ohms):
        return 1 / (np.log(ohms / 1e4) / 3950 + 1 / 298.15) - 273.15

    ohms, fit = np.array([800, 4e3, 9e4]), run_json("evidence", THERMISTOR)["shape"]["log_x"]
    found = np.polyval(fit["coefficients"][::-1], np.log10(ohms + fit["shift"]))
    np.testing.assert_allclose(found, celsius(ohms), atol=0.05)
    formula = re.search("celsius = (.*) Residuals", words(run("evidence", THERMISTOR)))[1]
    found = eval(formula.replace("^", "**"), {"log10": np.log10, "ohms": ohms})
    np.testing.assert_allclose(found, celsius(ohms), atol=0.05)


def test_a_given_degree_that_misfits_is_said_to(run):
    done = run("evidence", ASSAY, "--degree", 1)
    assert "The curve of degree 1, as asked, although the data reject it" in done.stdout
    assert "reject degree 1, and prefer a smooth curve" in done.stderr
    assert "Drop --degree" in done.stderr
    assert "That includes the misfit of the curve." in words(done)
    assert "drift" not in done.stdout
    assert codes(polyev.calibrate(polyev.load(ASSAY), degree=1)) == {"degree_rejected"}


def test_a_power_law_that_passes_for_drift_is_named_and_true_drift_is_not():
    x, noise = np.geomspace(0.1, 1000, 20), np.random.default_rng(0).normal(0, 0.05, 20)
    power = polyev.evidence(polyev.dataset(x, x**0.75 * np.exp(noise)), noise="growing,serial")
    walk = polyev.evidence(polyev.dataset(range(20), 5 + np.cumsum(noise)), noise="serial")
    assert ["straight_in_logs" in codes(result) for result in (power, walk)] == [True, False]


def test_a_report_says_as_asked_only_of_a_degree_that_was(run):
    assert "as asked" not in run("report", DATA / "calibration.csv").stdout
    assert "degree 1, as asked" in run("report", DATA / "calibration.csv", "--degree", 1).stdout


def test_the_figure_shows_the_trend_the_cycle_and_the_steps_apart():
    drawn = polyev.figure(polyev.evidence(polyev.load(SALES)))
    truths = {
        "Trend": lambda t: 200 + 6 * t,
        "Cycle of a year": lambda t: 8 * np.cos(4 * np.pi * t) - 22 * np.cos(2 * np.pi * t),
        "Steps": lambda t: 40 * np.clip((t - 55 / 12) * 12, 0, 1),
    }
    for title, truth in truths.items():
        points, line = panel(drawn, title).lines
        np.testing.assert_allclose(line.get_ydata(), truth(line.get_xdata()), atol=3)
        assert np.std(points.get_ydata() - truth(points.get_xdata())) < 5


def test_a_short_forecast_gets_a_close_up_with_its_band():
    result = polyev.predictive(polyev.load(SALES), ahead=6)
    axes, points = panel(polyev.figure(result), "Close-up"), result.points
    band = axes.collections[0].get_paths()[0]
    assert np.ptp(axes.get_xlim()) < 3
    assert band.contains_points(np.column_stack([points.x, points.upper - 1])).all()
    assert not band.contains_points(np.column_stack([points.x, points.upper + 1])).any()


def test_only_a_series_gets_a_close_up():
    result = polyev.predictive(polyev.load(DATA / "standards.csv"), at=[101, 102])
    assert len(polyev.figure(result).axes) == 1


def test_a_cycle_too_fast_to_draw_widens_the_band_and_is_folded():
    x = np.arange(3000.0)
    y = x / 1000 + np.sin(2 * np.pi * x / 7) + np.random.default_rng(0).normal(0, 0.1, 3000)
    drawn = polyev.figure(polyev.fit(x, y, period=7))
    band = panel(drawn, "The data").collections[0].get_paths()[0]
    assert band.contains_points(np.column_stack([x, y])).mean() > 0.95
    assert np.ptp(panel(drawn, "Cycle of period 7, folded").get_xlim()) < 8


def test_no_leave_one_out_error_is_given_where_it_would_leave_out_the_shapes():
    assert {row.loo_mse for row in polyev.loglik(polyev.load(SALES)).degrees} == {None}


def test_steps_ahead_are_printed_to_suit_their_spacing(run, folder):
    x = np.round(2000 + (np.arange(60) + 0.5) / 12, 4)
    np.savetxt("d.csv", np.column_stack([x, curved(x)]), "%.4f", ",", header="t,y", comments="")
    assert not re.search(r"\d{6}", run("predictive", "d.csv", "--ahead", 3, "--no-plot").stdout)


def test_the_summary_and_the_report_name_the_shapes(run, folder):
    lines = run("evidence", SALES, THERMISTOR).stdout.splitlines()
    assert [line.split()[2] for line in lines if ".csv" in line] == ["cycle+step", "log_x"]
    text = polyev.write_report(polyev.report(polyev.load(SALES)), folder)[1].read_text()
    assert re.findall(r"shape: (\w+) \|.*\| yes", text) == ["cycle", "step"]
