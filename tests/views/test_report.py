"""The report: its paragraph, its checks and its files."""

import hashlib
import html
import json
import os
import re
import shlex

import numpy as np
import pytest
from conftest import DATA, curved

import polyev
from polyev.views.report.discussion import discussion

X = np.linspace(0, 1, 60)
MAT = DATA / "INPUT.mat"


def paragraph(x, y, sigma=None, coefficients=None, **options):
    return discussion(
        polyev.report(polyev.dataset(x, y, sigma, coefficients=coefficients), **options)
    )


def test_the_exercises_paragraph_with_a_collapsed_estimate(exercise):
    text = discussion(polyev.report(exercise, n_draws=500))
    assert text.startswith("Degree 2 is favoured (probability 0.79); degree 3 is next")
    assert "rises with every degree" in text
    assert (
        "Degree 6 fits best, 3.14 nats above degree 2, yet its evidence is 12.2 nats lower" in text
    )
    assert "collapsed at degrees 4 to 6" in text


def test_an_estimate_that_disagrees_is_overruled(exercise):
    results = (polyev.report(exercise, n_draws=3, seed=seed) for seed in range(30))
    report = next(result for result in results if result.evidence.sampled_best_degree != 2)
    assert f"disagrees and picks degree {report.evidence.sampled_best_degree}" in discussion(report)


def test_a_clear_winner():
    x = np.linspace(0, 1, 400)
    text = paragraph(x, curved(x, seed=2))
    assert text.startswith("Degree 2 is favoured (probability 0.9")


def test_a_near_tie():
    noise = curved(X) - np.polyval(np.polyfit(X, curved(X), 6), X)
    text = paragraph(X, X + 0.36 * (X - 0.5) ** 2 + noise)
    assert re.match(r"Degree \d is narrowly ahead", text)
    assert "does not survive a change in the prior's width" in text


def test_an_exact_fit():
    text = paragraph(np.arange(12), np.arange(12) ** 2)
    assert "degree 2 passes through every point" in text
    assert "rises up to degree 2 and is level from there" in text


def test_a_likelihood_that_does_not_rise():
    text = paragraph(X, curved(X), 0.1, [[1], [1.5, -1], [1, 2, -3], [1, 2, -3, 0.4]])
    assert "falls at degree 3" in text
    assert "rises with every" not in text


def test_data_that_no_polynomial_describes():
    text = paragraph(X, np.sin(60 * X) + curved(X))
    assert text.startswith("Even the winning polynomial does not describe these data")
    assert "is favoured" not in text


def test_sensitivity_is_what_those_settings_give(exercise):
    rows = {row.setting: row for row in polyev.report(exercise).sensitivity}
    settings = {
        "prior 3 times narrower": {"half_width": 0.5 / 3},
        "prior 3 times wider": {"half_width": 1.5},
        **{f"{name} prior": {"prior": name} for name in ("cauchy", "jzs", "gaussian")},
    }
    for setting, options in settings.items():
        best = polyev.evidence(exercise, **options).ranked[0]
        assert rows[setting].best_degree == best.degree
        assert rows[setting].probability == pytest.approx(best.probability)
    fits = polyev.loglik(polyev.dataset(exercise.x, exercise.y), sigma=5).degrees
    assert rows["BIC"].best_degree == np.argmin([row.bic for row in fits])
    assert rows["leave-one-out"].best_degree == np.argmin([row.loo_mse for row in fits])


def test_points_are_named_by_their_line(run, folder):
    x = np.append(np.linspace(0, 1, 30), 40)
    y = x + np.random.default_rng(0).normal(0, 0.01, 31) + (np.arange(31) == 9)
    rows = "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True))
    (folder / "d.csv").write_text(f"# run\nx,y\n0.5,NA\n{rows}")
    run("report", "d.csv", "--max-degree", 1)
    text = (folder / "d-report/report.md").read_text()
    assert "Outlying points: line 13." in text
    assert "Dominating points: line 34." in text


def test_the_quoted_command_gives_the_same_bytes(run, run_json, folder):
    result = run_json("report", MAT, "-N", 500, "--seed", 3, "--sigma", 5.5)
    first = {path: (folder / path).read_bytes() for path in result["files"]}
    assert json.loads(first["INPUT-report/results.json"]) == result
    text = first["INPUT-report/report.md"].decode()
    assert hashlib.sha256(MAT.read_bytes()).hexdigest() in text
    (folder / "INPUT-report/notes.txt").write_text("mine")
    assert run(*shlex.split(re.search("^polyev (report .*)", text, re.M)[1])).exit_code == 0
    assert first == {path: (folder / path).read_bytes() for path in first}
    assert (folder / "INPUT-report/notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "name", ["flux [mag]", "a|b", "$x_1$", "<b>", "*a* `b` &amp; ```", "![a](b)"]
)
def test_names_stay_text_in_a_self_contained_page(folder, exercise, name):
    data = polyev.dataset(exercise.x, exercise.y, names=(name, "v"))
    page = polyev.write_report(polyev.report(data), folder)[0].read_text()
    assert f"v against {html.escape(name)}</li>" in page
    assert f">{html.escape(name)}</th>" in page
    assert not re.search("<script|<link|<b>|<em>|href=|url\\(", page)
    assert re.findall('src="(.{10})', page) == ["data:image"] * 4


def test_somebody_elses_report_is_left_alone(run, folder):
    (folder / "report.md").write_text("My essay")
    done = run("report", MAT, "-o", ".")
    assert (done.exit_code, (folder / "report.md").read_text()) == (1, "My essay")


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_run_leaves_the_earlier_report_whole(folder, exercise, monkeypatch, failure):
    polyev.write_report(polyev.report(exercise), folder)
    before, outcomes = {path: path.read_bytes() for path in folder.iterdir()}, [None] * 4

    def fsync(_):
        if not outcomes:
            raise failure
        outcomes.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises((polyev.PolyevError, KeyboardInterrupt)):
        polyev.write_report(polyev.report(exercise, sigma=6), folder)
    assert before == {path: path.read_bytes() for path in folder.iterdir()}
