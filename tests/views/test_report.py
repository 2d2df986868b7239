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
from polyev.views.verdicts import evidence_verdict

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


def test_data_that_no_allowed_curve_describes():
    text = paragraph(X, np.sin(60 * X) + curved(X), noise="plain", max_degree=3)
    assert text.startswith("No degree that was tried describes the data")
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
    run("report", "d.csv", "--max-degree", 1, "--noise", "plain")
    text = (folder / "d-report/report.md").read_text()
    assert "Outlying points: line 13." in text
    assert "Dominating points: line 34." in text


def written(folder, data, **options):
    return polyev.write_report(polyev.report(data, **options), folder)[1].read_text()


def test_it_opens_with_the_verdict_the_noise_the_equation_and_the_data(folder):
    report = polyev.report(polyev.load(DATA / "messy.csv"))
    text = polyev.write_report(report, folder)[1].read_text()
    _, verdict, noise, equation, picture, *_ = text.split("\n\n")
    assert verdict == f"**{evidence_verdict(report.evidence)}**"
    assert noise == report.noise.description
    assert equation.startswith("```\nstrain = ")
    assert picture.endswith("(curve.png)")
    assert text.count(evidence_verdict(report.evidence)) == 1
    assert f"| noise: growing | {report.noise.probabilities['growing']:.4f} |" in text
    assert "whitened residuals" in text


def test_a_given_degree_has_the_curve_and_the_checks_but_not_the_verdict(folder):
    text = written(folder, polyev.dataset(X, curved(X, seed=2)), degree=1, noise="plain")
    assert "**Degree 2 is favoured" in text
    assert "## The curve of degree 1" in text
    assert "Degree 1 does not describe the data" in text
    assert "No degree that was tried" not in text


def test_the_paragraph_says_when_the_noise_has_a_part_in_the_evidence():
    claim = "The evidence also allows for doubt about the noise"
    assert claim in discussion(polyev.report(polyev.load(DATA / "messy.csv")))
    assert claim not in paragraph(X, curved(X))


def test_points_keep_their_lines_when_the_fit_sorts_them(folder):
    x = np.append(40, np.linspace(0, 1, 30))
    y = x + np.random.default_rng(0).normal(0, 0.01, 31) + (np.arange(31) == 9)
    text = written(folder, polyev.dataset(x, y), max_degree=1, noise="strays")
    assert "Strays, which count for little: element 10." in text
    assert "Dominating points: element 1." in text


def test_a_report_of_other_data_does_not_replace_the_first(run, folder):
    for name, seed in (("a", 0), ("b", 1)):
        (folder / name).mkdir()
        np.savetxt(folder / name / "d.csv", np.column_stack([X, curved(X, seed=seed)]))
    for name in "aba":
        assert run("report", f"{name}/d.csv").exit_code == 0
    results = sorted(folder.glob("d-report*/results.json"))
    paths = {path.parent.name: json.loads(path.read_text())["input"]["path"] for path in results}
    assert paths == {"d-report": "a/d.csv", "d-report-2": "b/d.csv"}


def test_a_report_from_the_first_release_is_replaced_and_keeps_its_permissions(run, folder):
    """Release 0.1.0 wrote fewer files, and fewer keys under ``input``."""
    source = {"path": str(MAT), "x": "x", "y": "y", "n_points": 8, "dropped_lines": []}
    pictures = ("loglik.png", "evidence.png", "predictive.png", "residuals.png")
    files = [
        f"INPUT-report/{name}" for name in ("report.html", "report.md", "results.json", *pictures)
    ]
    released = {
        "report.html": b"<h1>Polynomial degree of INPUT.mat</h1>\n<h2>To repeat this</h2>",
        "report.md": b"# Polynomial degree of INPUT.mat\n\n## To repeat this\n",
        "results.json": json.dumps({"input": source, "files": files}).encode(),
        **dict.fromkeys(pictures, b"\x89PNG tEXtSoftware\0polyev"),
    }
    earlier = folder / "INPUT-report"
    earlier.mkdir()
    for name, content in released.items():
        (earlier / name).write_bytes(content)
        (earlier / name).chmod(0o640)
    assert run("report", MAT).exit_code == 0
    assert list(folder.iterdir()) == [earlier]
    for name, content in released.items():
        assert (earlier / name).read_bytes() != content
        assert (earlier / name).stat().st_mode & 0o777 == 0o640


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
    assert re.findall('src="(.{10})', page) == ["data:image"] * 5


def test_an_edited_report_is_left_alone(run, folder):
    run("report", MAT)
    with open(folder / "INPUT-report/report.md", "a") as file:
        file.write("My own conclusion")
    done = run("report", MAT)
    assert (done.exit_code, "has been edited" in done.stderr) == (1, True)


def test_piped_data_are_known_by_their_checksum(run, folder):
    for name in ("calibration.csv", "sensor.csv", "calibration.csv"):
        run("report", "-", stdin=(DATA / name).read_bytes())
    assert sorted(path.name for path in folder.iterdir()) == ["stdin-report", "stdin-report-2"]


def test_each_criterion_has_its_own_winner_and_odds_are_not_in_nats(folder):
    data = polyev.load(DATA / "calibration.csv")
    text, rows = written(folder, data), polyev.loglik(data).degrees
    for scores in ([row.aic for row in rows], [row.bic for row in rows]):
        assert [score for score in scores if f"**{score:.2f}**" in text] == [min(scores)]
    odds = polyev.fit(data).probabilities
    stated = re.search("degree 2 is (.*?) times as probable", text)[1].replace(",", "")
    assert float(stated) == pytest.approx(odds[2] / odds[rows[-1].degree], rel=0.005)
    assert not re.search(r"\bnats?\b", text)


def test_a_calibration_is_filed_whole(run, folder):
    rows = "".join(f"<b>{k}|,{500 + k},2,2\n" for k in range(250))
    (folder / "r.csv").write_text(f"vial,area,dilution,expected\n{rows}")
    run("calibrate", DATA / "standards.csv", "r.csv", "--sample", "vial", "-o", "filed")
    assert {path.name for path in folder.iterdir()} == {"r.csv", "filed"}
    page, text = ((folder / f"filed/report.{kind}").read_text() for kind in ("html", "md"))
    assert (page.count("&lt;b&gt;249|"), "<b>" in page) == (2, False)
    for path in (DATA / "standards.csv", folder / "r.csv"):
        assert hashlib.sha256(path.read_bytes()).hexdigest() in page
    command = shlex.split(re.search("^polyev (calibrate .*)", text, re.M)[1])
    again, filed = run(*command, "--json").stdout, (folder / "filed/results.json").read_text()
    assert json.loads(again).items() <= json.loads(filed).items()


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
