"""What the figures hold. How they look is for eyes to judge."""

import os
import subprocess
import sys
import warnings
from itertools import combinations

import numpy as np
import pytest
from conftest import DATA, curved
from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

import polyev
from polyev.views.figures import render, report_figures

X = np.linspace(0, 1, 40)
LONG_NAME = "Wavelength-weighted mean of WWW over the whole of the measuring campaign [mW/m²]"


def marked(axes, legend):
    """The points that the legend explains in these words, as (count, 2)."""
    return np.vstack([line.get_xydata() for line in axes.lines if line.get_label() == legend])


def texts(axes):
    return [text.get_text() for text in axes.texts]


def tick_labels(axis):
    """Those that are drawn."""
    low, high = axis.get_view_interval()
    pairs = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
    return [label for at, label in pairs if low <= at <= high]


def share_of_height(axes, y):
    low, high = axes.transData.transform([[1, y.min()], [1, y.max()]])[:, 1]
    return (high - low) / axes.bbox.height


def with_strays(*errors):
    """A parabola in shuffled rows, with these errors added from element 6 on."""
    x = np.random.default_rng(1).permutation(X)
    y = curved(x, 0.02)
    y[5 : 5 + len(errors)] += errors
    return polyev.dataset(x, y)


def test_bars_are_the_evidence_on_a_linear_axis(exercise):
    result = polyev.evidence(exercise, n_draws=500)
    axes = polyev.figure(result).axes[0]
    logs = [r.log_evidence for r in result.degrees] + [
        r.sampled.log_evidence for r in result.degrees
    ]
    heights = [bar.get_height() for bar in axes.patches]
    np.testing.assert_allclose(heights, np.exp(logs) * 1e12, atol=1e-12)
    assert (axes.get_yscale(), axes.get_ylabel()) == ("linear", "evidence (× 10⁻¹²)")


@pytest.mark.parametrize("shift", [300, 1e9])
def test_bars_survive_evidences_too_small_for_a_float(exercise, shift):
    b = [vector + shift for vector in exercise.coefficients.values()]
    data = polyev.dataset(exercise.x, exercise.y, 5.0, coefficients=b, descending=False)
    drawn = polyev.figure(polyev.evidence(data, n_draws=50))
    assert 1 <= drawn.axes[0].patches[0].get_height() < 10
    assert render(drawn, "png")


def test_four_panels_share_their_axes():
    data = polyev.load(DATA / "quadratic.csv")
    panels = polyev.figure(polyev.predictive(data, degree=2, alpha=0.001, sigma=5)).axes
    assert len({(axes.get_xlim(), axes.get_ylim()) for axes in panels}) == 1
    assert [len(axes.lines) for axes in panels[2:]] == [1 + 1, 10 + 1]


def test_many_rows_become_a_small_picture():
    x = np.linspace(0, 1, 200_000)
    assert len(render(polyev.figure(polyev.predictive(polyev.dataset(x, curved(x)))), "svg")) < 1e6


def test_names_are_not_read_as_maths(exercise):
    data = polyev.dataset(exercise.x, exercise.y, names=(r"$\nonsense_1$", "时间"))
    assert rb"$\nonsense_1$" in render(polyev.figure(polyev.predictive(data)), "svg")


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_second_run_gives_the_same_bytes(spawn, folder, kind):
    for name, epoch in (("a", "0"), ("b", "99999")):
        env = {"SOURCE_DATE_EPOCH": epoch, "PYTHONHASHSEED": epoch}
        spawn("evidence", DATA / "INPUT.mat", "-N", 500, "--plot", f"{name}.{kind}", env=env)
    assert (folder / f"a.{kind}").read_bytes() == (folder / f"b.{kind}").read_bytes()


def test_the_curve_drawn_is_the_equation_printed():
    result = polyev.evidence(polyev.load(DATA / "calibration.csv"), degree=1)
    _, data, residuals = polyev.figure(result).axes
    curve = np.polynomial.Polynomial(result.fit.coefficients)
    x, y = data.lines[0].get_data()
    np.testing.assert_allclose(y, curve(x), atol=1e-12)
    x, y = residuals.lines[1].get_data()
    np.testing.assert_allclose(y, result.data.y - curve(x), atol=1e-12)


def test_loglik_draws_each_supplied_curve(exercise):
    lines = polyev.figure(polyev.loglik(exercise)).axes[-1].lines
    x, y = lines[3].get_data()
    assert [line.get_label() for line in lines[:7]] == [f"degree {k}" for k in range(7)]
    np.testing.assert_allclose(y, np.polyval(exercise.coefficients[3][::-1], x))


def test_nats_are_left_to_the_exercise(exercise):
    def names(data):
        return [axes.get_ylabel() for axes in polyev.figure(polyev.evidence(data)).axes]

    assert "nats" in names(exercise)
    assert names(polyev.dataset(X, curved(X))) == ["probability, among degrees", "y", "residual"]


def test_a_stray_is_marked_and_named_although_the_fit_sorts_the_rows():
    data = with_strays(0.5)
    _, curve, residuals = polyev.figure(polyev.evidence(data)).axes
    np.testing.assert_allclose(marked(curve, "looks wrong"), [[data.x[5], data.y[5]]])
    assert texts(curve) == ["element 6"]
    assert marked(residuals, "looks wrong, off scale")[:, 0] == pytest.approx(data.x[5])


@pytest.mark.parametrize("command", [polyev.loglik, polyev.evidence, polyev.predictive])
def test_a_gross_stray_does_not_flatten_the_data(command):
    data = with_strays(5000)
    (axes,) = (axes for axes in polyev.figure(command(data)).axes if axes.get_ylabel() == "y")
    assert share_of_height(axes, np.delete(data.y, 5)) > 0.6
    assert texts(axes) == [f"element 6: {data.y[5]:.0f}"]


def test_extrapolation_does_not_flatten_the_data():
    data = polyev.dataset(X, curved(X))
    (axes,) = polyev.figure(polyev.predictive(data, at=1000)).axes
    assert share_of_height(axes, data.y) > 0.35
    assert np.ptp(axes.get_xlim()) < 3.5
    assert texts(axes)[0].endswith("at 1000")


def test_what_was_asked_is_marked():
    result = polyev.predictive(polyev.load(DATA / "calibration.csv"), at=25, invert=0.5)
    expected = [[25, result.points.mean[0]], [result.inverse[0].solutions[0].x, 0.5]]
    np.testing.assert_allclose(marked(polyev.figure(result).axes[0], "asked for"), expected)


def test_a_calibration_has_log_axes_with_room_for_a_blank_and_a_negative_reading():
    result = polyev.calibrate(polyev.load(DATA / "standards.csv"), [1700, -20])
    curve, recoveries = polyev.figure(result).axes
    assert (curve.get_xscale(), curve.get_yscale()) == ("asinh", "asinh")
    unknowns = np.column_stack([result.unknowns.x, result.unknowns.y])
    np.testing.assert_allclose(marked(curve, "unknown"), unknowns[:1])
    np.testing.assert_allclose(marked(curve, "flagged unknown"), unknowns[1:])
    detection = result.limits.detection
    assert marked(curve, f"detection limit {detection:.3g}")[0, 0] == detection
    np.testing.assert_allclose(recoveries.lines[1].get_ydata(), 100 * result.standards.recovery[1:])


def test_logs_and_error_bars_show():
    data = polyev.load(DATA / "stars.csv")
    axes = polyev.figure(polyev.evidence(data, log_x=True, log_y=True)).axes[1]
    across, up = (np.ptp(bars.get_segments(), axis=1) / 2 for bars in axes.collections[1:])
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
    np.testing.assert_allclose([across[:, 0], up[:, 1]], [data.x_sigma, data.sigma])


def test_dates_show_as_dates():
    data = polyev.load(DATA / "trend.csv")
    (axes,) = polyev.figure(polyev.predictive(data)).axes
    axes.figure.figure.draw_without_rendering()
    labels = tick_labels(axes.child_axes[0].xaxis)
    assert [label.get_text() for label in labels] == ["1990", "2000", "2010", "2020"]
    place = axes.transData.transform([data.source.dates.to_x("2000"), 0])[0]
    assert labels[1].get_window_extent().intervalx.mean() == pytest.approx(place, abs=1)


def test_a_name_in_another_script_gets_an_installed_font_that_has_it():
    if not any(
        FT2Font(path).get_char_index(ord("濃")) for path in findSystemFonts() if "CJK" in path
    ):
        pytest.skip("needs a CJK font")
    drawn = polyev.figure(polyev.fit(polyev.dataset(X, curved(X), names=("濃度", "吸光度です"))))
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        drawn.draw_without_rendering()


def test_many_unknowns_become_a_small_picture():
    readings = np.random.default_rng(0).uniform(0, 1.2, 100_000)
    result = polyev.calibrate(polyev.load(DATA / "calibration.csv"), readings, degree=2)
    assert len(render(polyev.figure(result), "svg")) < 2e5


def test_a_command_draws_under_a_notebooks_backend_that_is_not_installed(spawn, folder):
    env = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    done = spawn("loglik", DATA / "INPUT.mat", "--plot", "a.png", env=env)
    assert done.returncode == 0, done.stderr
    assert (folder / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_notebooks_backend_and_style_are_left_alone():
    script = (
        "import os, polyev\n"
        "polyev.figure(polyev.evidence(polyev.dataset([1, 2, 3, 4, 5], [1, 3, 2, 5, 4])))\n"
        "import matplotlib.pyplot as plt\n"
        "print(os.environ['MPLBACKEND'], plt.get_backend(), plt.get_fignums(), "
        "plt.rcParams['text.parse_math'])"
    )
    env = os.environ | {"MPLBACKEND": "svg"}
    assert subprocess.check_output([sys.executable, "-c", script], env=env) == b"svg svg [] True\n"


def dilution_series():
    x = np.repeat(5.0 ** np.arange(1, 7), 4)
    return polyev.dataset(x, 1.5 * x * (1 + 0.15 * np.random.default_rng(0).normal(size=24)))


def hours(read):
    rows = (f"2024-03-01T{k // 4:02}:{k % 4 * 15:02},{y}" for k, y in enumerate(curved(X)))
    return read("when,level\n" + "\n".join(rows))


VARIED = {
    "exercise": lambda _: polyev.load(DATA / "INPUT.mat"),
    "long names": lambda _: polyev.dataset(
        1.7e9 + 600 * X, -3e-12 * (1e7 + curved(X)), names=(LONG_NAME, LONG_NAME)
    ),
    "huge": lambda _: polyev.dataset(-1e30 * X, 1e60 * curved(X), 1e59),
    "high degree": lambda _: polyev.dataset(X, np.sin(17 * X) + curved(X, 0.001)),
    "constant": lambda _: polyev.dataset(X, np.full(40, 7.0)),
    "dilution series": lambda _: dilution_series(),
    "strays": lambda _: with_strays(0.5, -0.6, 0.7, 900, -0.8),
    "hours": hours,
    "season and step": lambda _: polyev.load(DATA / "sales.csv"),
    "log x": lambda _: polyev.load(DATA / "thermistor.csv"),
}


def visible_text(drawn):
    """Every title, name, tick label and note, and the legend as a whole."""
    found = [*drawn.legends]
    for axes in [*drawn.axes, *(child for each in drawn.axes for child in each.child_axes)]:
        parts = [*axes.get_children(), axes.xaxis.label, axes.yaxis.label]
        parts += [*tick_labels(axes.xaxis), *tick_labels(axes.yaxis)]
        found += [part for part in parts if isinstance(part, Text) and part.get_text()]
    return found


def assert_legible(drawn):
    drawn.draw_without_rendering()
    boxes = {part: part.get_window_extent() for part in visible_text(drawn)}
    assert [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])] == []
    page = drawn.bbox
    assert [p for p, box in boxes.items() if any(box.min < 0) or any(box.max > page.max)] == []
    for axes in drawn.axes:
        across = [*axes.child_axes, axes][0].xaxis
        assert min(len(tick_labels(across)), len(tick_labels(axes.yaxis))) >= 2


@pytest.mark.parametrize("name", VARIED)
def test_labels_neither_overlap_nor_leave_the_page(name, read):
    data = VARIED[name](read)
    report = polyev.report(data, n_draws=500 if name == "exercise" else None)
    asked = polyev.predictive(report.fitted, at=[*data.x[:3], 3 * data.x[-1]], invert=data.y[:2])
    calibration = polyev.calibrate(report.fitted, data.y[:6], sample=[LONG_NAME, *"bcdef"])
    for drawn in report_figures(report).values():
        assert_legible(drawn)
    for result in (report.loglik, report.evidence, asked, calibration):
        assert_legible(polyev.figure(result))
