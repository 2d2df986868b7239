"""What the figures hold. How they look is for eyes to judge."""

from itertools import combinations

import numpy as np
import pytest
from conftest import DATA, curved

import polyev
from polyev.views.figures import render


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


@pytest.mark.parametrize("command", ["loglik", "evidence", "predictive"])
def test_titles_and_labels_neither_overlap_nor_leave_the_page(exercise, command):
    options = {"evidence": {"n_draws": 500}, "predictive": {"at": [3, 9]}}.get(command, {})
    drawn = polyev.figure(getattr(polyev, command)(exercise, **options))
    drawn.draw_without_rendering()
    boxes = [part.get_tightbbox() for part in (*drawn.axes, *drawn.legends, *drawn.texts)]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(drawn.bbox.padded(1).contains(*corner) for box in boxes for corner in box.corners())
