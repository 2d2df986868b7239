"""Exported curves are run, and give what the fit predicts."""

import ctypes
import math
import re
import shutil
import statistics
import subprocess
from datetime import date
from functools import partial

import numpy as np
import pytest
from conftest import DATA

import polyev

FITS = {
    "sensor": ("sensor.csv", {"degree": 8}),
    "flat": ("calibration.csv", {"degree": 0}),
    "origin": ("calibration.csv", {"degree": 2, "origin": True}),
    "logs": ("stars.csv", {"degree": 2, "log_x": True, "log_y": True}),
}


def fitted(name):
    file, options = FITS[name]
    fit = polyev.fit(polyev.load(DATA / file), noise="plain", **options)
    return fit, fit.data.x, fit.predict(fit.data.x).mean


def excel(formula, a1, day_zero=date(1899, 12, 30)):
    names = {"A1": a1, "LOG10": math.log10, "N": lambda text: 0, "COS": math.cos}
    names["MEDIAN"] = lambda *values: statistics.median(values)
    names["DATE"] = lambda *parts: (date(*parts) - day_zero).days
    return eval(formula[1:].replace("^", "**"), names)


@pytest.mark.parametrize("name", FITS)
def test_python_and_excel(name):
    (fit, x, expected), scope = fitted(name), {}
    exec(polyev.export(fit, "python"), scope)
    formula, slack = polyev.export(fit, "excel"), 1e-12 * np.abs(expected).max()
    np.testing.assert_allclose([scope["curve"](value) for value in x], expected, atol=slack)
    np.testing.assert_allclose([excel(formula, value) for value in x], expected, atol=slack)


def test_it_holds_in_single_precision_where_plain_powers_do_not():
    x = np.linspace(1000, 1500, 60)
    fit, scope = polyev.fit(polyev.dataset(x, np.sin(x / 90)), degree=9, noise="plain"), {}
    exec(polyev.export(fit, "python"), scope)
    found = scope["curve"](x.astype(np.float32))
    powers = polyev.evidence(fit).fit.coefficients[::-1].astype(np.float32)
    assert found.dtype == np.float32
    assert np.abs(found - fit.predict(x).mean).max() < 3e-6
    assert np.abs(np.polyval(powers, x.astype(np.float32)) - fit.predict(x).mean).max() > 0.01


def compiled(fit, folder):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    (folder / "curve.c").write_text(polyev.export(fit, "c"))
    command = "cc -std=c89 -Wall -Werror -shared -fPIC curve.c -o curve.so -lm"
    subprocess.run(command.split(), check=True)
    curve = ctypes.CDLL(str(folder / "curve.so")).curve
    curve.argtypes, curve.restype = [ctypes.c_double], ctypes.c_double
    return curve


@pytest.mark.parametrize("name", FITS)
def test_c(folder, name):
    fit, x, expected = fitted(name)
    found = list(map(compiled(fit, folder), x))
    np.testing.assert_allclose(found, expected, atol=1e-12 * np.abs(expected).max())


def season(x):
    return 3 + 0.01 * x + (1 + x / 40) * np.sin(2 * np.pi * x / 12) - 2 * (x > 30.5)


SEASONAL = {"period": 12, "shape": "cycle,step"}
# The x, the true curve, the options, and the shapes that should be found.
SHAPED = {
    "log x": (np.geomspace(2, 5e4, 60), lambda x: np.log(x) ** 2 / 9, {}, ("log_x",)),
    "log x with a blank": (
        np.repeat([0, *2.0 ** np.arange(11)], 4),
        lambda x: 1 + np.log(x + 0.5),
        {},
        ("log_x",),
    ),
    "smooth": (np.linspace(-4, 4, 90), lambda x: np.tanh(3 * x), {}, ("smooth",)),
    "growing season and step": (np.arange(-20.0, 76), season, SEASONAL, ("cycle", "step")),
    "the same in log y": (
        np.arange(-20.0, 76),
        lambda x: 10 ** (season(x) / 9),
        SEASONAL | {"log_y": True},
        ("cycle", "step"),
    ),
}


@pytest.mark.parametrize("language", ["c", "python", "excel"])
@pytest.mark.parametrize("name", SHAPED)
def test_exported_shapes_give_the_true_curve(folder, name, language):
    x, truth, options, kinds = SHAPED[name]
    y = truth(x) + np.random.default_rng(0).normal(0, 0.03, len(x))
    fit, scope = polyev.fit(x, y, **options), {}
    code = polyev.export(fit, language)
    if language == "python":
        exec(code, scope)
    curve = compiled(fit, folder) if language == "c" else scope.get("curve", partial(excel, code))
    found = np.array(list(map(curve, x)))
    assert fit.shape.kinds == kinds
    if name == "smooth":  # a stand-in is as far from the curve as its warning says
        (warning,) = polyev.evidence(fit).warnings
        off = np.abs(found - fit.predict(x).curve).max()
        assert off == pytest.approx(warning.facts["largest_error"], abs=0.02)  # of the noise's 0.03
        assert off < 0.1 * np.ptp(y)
    else:
        assert np.sqrt(np.mean((found - truth(x)) ** 2)) < 0.03  # nearer than a reading is
    assert ("only stands in" in code) == (name == "smooth")
    if language != "excel":
        worst = np.abs(y - found)[~fit.strays].max()
        assert f"largest residual is {worst:.3g}." in code


def test_excel_forecasts_a_season_and_a_step_from_a_date():
    fit = polyev.fit(polyev.load(DATA / "sales.csv"))
    for day in date(2019, 2, 1), date(2025, 7, 1):
        found = excel(polyev.export(fit, "excel"), (day - date(1899, 12, 30)).days)
        expected = fit.predict(str(day))
        assert found == pytest.approx(expected.mean[0], abs=0.2 * expected.sd[0])


def test_excel_reads_a_date():
    fit = polyev.fit(polyev.load(DATA / "trend.csv"), degree=2, noise="plain")
    formula, expected = (
        polyev.export(fit, "excel"),
        pytest.approx(fit.predict("2008-07-05").mean[0]),
    )
    assert excel(formula, 39_634) == expected
    assert excel(formula, 38_172, day_zero=date(1904, 1, 1)) == expected


def test_excel_says_that_zoned_times_are_in_utc(read):
    rows = "".join(
        f"2008-07-05T{hour:02}:00+02:00,{hour + hour % 2 / 9}\n" for hour in range(4, 12)
    )
    fit = polyev.fit(read(f"time,y\n{rows}"), degree=1)
    formula = polyev.export(fit, "excel")
    assert "UTC" in formula
    assert excel(formula, 39_634.25) == pytest.approx(fit.predict("2008-07-05T08:00+02:00").mean[0])


@pytest.mark.parametrize("name", FITS)
def test_the_code_states_its_range_and_its_largest_residual(name):
    fit, x, expected = fitted(name)
    code = polyev.export(fit, "c")
    assert f"from {x.min():.7g} to {x.max():.7g}" in code
    assert f"largest residual is {np.abs(fit.data.y - expected).max():.3g}." in code


def test_names_cannot_leave_their_comment():
    data = polyev.dataset(range(5), [1, 3, 2, 5, 4], names=("a */ exit(1); /*", "b\nexit(1)"))
    fit = polyev.fit(data, degree=1)
    assert "exit" not in re.sub(r"/\*.*?\*/", "", polyev.export(fit, "c"))
    assert "exit" not in re.sub("#.*", "", polyev.export(fit, "python"))


def test_the_command_prints_the_code_and_nothing_else(run, folder):
    done = run("evidence", DATA / "sensor.csv", "--degree", 5, "--export", "c")
    assert done.stdout == polyev.export(polyev.fit(polyev.load(DATA / "sensor.csv"), degree=5), "c")
    assert not list(folder.iterdir())
