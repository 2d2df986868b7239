"""The commands: what they print, what they save and how they end."""

import json
import os
import re
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from conftest import DATA, SPACINGS, curved

import polyev
from polyev.views.equations import equation_lines

MAT = DATA / "INPUT.mat"


def save(path, x, y, header="x,y"):
    np.savetxt(
        path, np.column_stack([x, y]), delimiter=",", header=header, comments="", encoding="utf-8"
    )


def test_every_form_of_the_exercise_agrees(run_json):
    forms = [
        [MAT],
        [DATA / "INPUT.json"],
        [DATA / "INPUT.csv", "--coefficients", DATA / "INPUT-coefficients.csv"],
    ]
    first, *rest = (run_json("evidence", *form, "-N", 500)["degrees"] for form in forms)
    assert rest == [first, first]


def test_make_data_writes_the_shipped_files(folder):
    subprocess.run([sys.executable, DATA / "make_data.py", folder], check=True)
    written = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert written == {name: (DATA / name).read_bytes() for name in written}
    assert len(written) == 15


@pytest.mark.parametrize("command", ["loglik", "evidence", "predictive"])
def test_json_is_what_the_api_gives_and_saves_nothing(run_json, folder, command):
    expected = polyev.to_dict(getattr(polyev, command)(polyev.load(MAT)))
    assert run_json(command, MAT) == expected
    assert (expected["schema"], expected["command"]) == (1, command)
    assert not list(folder.iterdir())


def test_the_evidence_table_marks_collapsed_rows(run, folder):
    lines = run("evidence", MAT, "-N", 500).stdout.splitlines()
    rows = {line[:6].strip(): line for line in lines}
    assert "-27.3858" in rows["* 2"]
    assert ["collapsed" in rows[degree] for degree in ("1", "6")] == [False, True]
    assert lines[-1] == "Saved figures/INPUT-evidence.png"
    assert (folder / "figures/INPUT-evidence.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("command", ["loglik", "evidence", "predictive", "calibrate"])
def test_tables_fit_80_columns(run, spacing, command):
    x = SPACINGS[spacing]
    save(
        "d.csv",
        x,
        curved(x) * 1e-9,
        "a rather long name for x [s],and a longer one yet for y [mag]",
    )
    text = run(command, "d.csv", "--no-plot").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert "for y [mag]" in " ".join(text.split())
    assert "…" not in text


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("noise", [0.01, 1e-7])
def test_printed_equations_reproduce_the_curve(spacing, noise):
    x = SPACINGS[spacing]
    data = polyev.dataset(x, curved(x, noise))
    result = polyev.evidence(data, noise="plain")
    points = polyev.predictive(data, degree=result.best_degree, at=x, noise="plain").points
    lines = [line for line in equation_lines(result.fitted) if line.startswith("y")]
    assert ("(x - " in lines[-1]) == (spacing in ("years", "timestamps"))
    for line in lines:
        formula = re.sub(r"(?<![\^\d])\d[\d.]*(e[-+]\d+)?", r"F('\g<0>')", line[4:]).replace(
            "^", "**"
        )
        values = [float(eval(formula, {"F": Fraction, "x": Fraction(value)})) for value in x]
        assert (np.abs(values - points.mean) <= 0.011 * points.curve_sd).all()


@pytest.mark.parametrize("spacing", ["unit", "years"])
def test_the_table_of_coefficients_reproduces_least_squares(run, spacing):
    x, y = SPACINGS[spacing], curved(SPACINGS[spacing])
    save("d.csv", x, y, "x,y")
    text = run("loglik", "d.csv", "--max-degree", 3, "--noise", "plain", "--no-plot").stdout
    printed = re.findall(r"^ +\d?  (?:1|x\S*) +(\S+)", text, re.M)[6:10]
    found = np.polyval(np.array(printed[::-1], float), x)
    np.testing.assert_allclose(found, np.polynomial.Polynomial.fit(x, y, 3)(x), atol=1e-3)


def test_several_inputs_survive_a_bad_one(run, folder):
    (folder / "bad.csv").write_text("x,y\n1,oops\n2,3\n3,4\n")
    inputs = [MAT, "bad.csv", "absent.csv", DATA / "calibration.csv"]
    done = run("evidence", *inputs, "--json")
    assert [json.loads(line)["best_degree"] for line in done.stdout.splitlines()] == [2, 2]
    assert (done.exit_code, done.stderr.count("Error:")) == (1, 2)
    table = run("evidence", *inputs, "--plot", "e.svg").stdout
    assert re.search(r"calibration.csv +16 +cauchy +plain +2 ", table)
    assert {path.name for path in folder.glob("*.svg")} == {"e-INPUT.svg", "e-calibration.svg"}


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["absent.csv"], 2, "does not exist"),
        ([MAT, "--sigma", 5, "--sigma=6"], 2, "--sigma is given 2 times"),
        ([MAT, "-N", 5, "--n-draws", 5], 2, "-N is given 2 times"),
        ([MAT, "--noise", "serial", "--noise", "strays"], 2, "commas"),
        ([MAT, MAT, "--csv"], 2, "one input"),
        ([MAT, "--sigma", "nan"], 2, "--sigma"),
        ([MAT, "--scale", 1, "--half-width", 1], 2, "--half-width"),
        ([MAT, "--ascending", "--descending"], 2, "contradict"),
        ([MAT, "--plot", "a.jpg"], 2, "png"),
        ([MAT, "--plot", "a.png", "--no-plot"], 2, "contradict"),
        ([DATA / "INPUT.csv", "-N", 5], 1, "INPUT.csv: the box prior.*--sigma"),
        ([MAT, "--x", "t"], 1, "none of x, y and b"),
    ],
)
def test_a_refusal_is_one_message_and_leaves_nothing(run, folder, args, status, message):
    done = run("evidence", *args)
    assert (done.exit_code, done.stdout, done.stderr.count("Error:")) == (status, "", 1)
    assert re.search(message, done.stderr)
    assert not list(folder.iterdir())


def test_an_input_is_never_overwritten(run, folder):
    content = (DATA / "INPUT.csv").read_bytes()
    (folder / "d.svg").write_bytes(content)
    (folder / "link.svg").symlink_to("d.svg")
    assert run("evidence", "d.svg", "--plot", "link.svg").exit_code == 2
    assert (folder / "d.svg").read_bytes() == content


@pytest.mark.parametrize(
    ("reading", "words"),
    [(1.0, "1 solution. conc = "), (9, "no solution inside the data"), (1.3, "(extrapolated)")],
)
def test_inverse_says_which_case_it_is(run, reading, words):
    done = run(
        "predictive", DATA / "calibration.csv", "--degree", 2, "--invert", reading, "--no-plot"
    )
    assert words in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    "command", [[], ["loglik"], ["evidence"], ["predictive"], ["calibrate"], ["report"]]
)
def test_help_opens_with_an_example(run, command):
    lines = [line.strip() for line in run(*command, "-h").stdout.splitlines() if line.strip()]
    assert lines[1].startswith("Example")
    assert lines[2].startswith(" ".join(["polyev", *command]))


@pytest.mark.parametrize("command", ["loglik", "evidence", "predictive", "calibrate", "report"])
def test_help_lists_five_options_first_and_the_rest_in_groups(run, command):
    _, first, rest = run(command, "-h").stdout.partition("Most used:\n")
    first, _, rest = rest.partition("\n\n")
    assert len(re.findall("^  -", first, re.M)) == 5
    assert re.search("(?s)Rows and columns:.*--sheet.*The model:.*--prior.*Output:.*--json", rest)


def test_ahead_stays_on_the_calendar(run_json):
    points = run_json("predictive", DATA / "trend.csv", "--ahead", 3)["points"]
    assert [point["date"] for point in points] == ["2025-01-01", "2025-02-01", "2025-03-01"]


def test_a_table_too_wide_sheds_a_column_and_keeps_its_numbers_whole(run):
    x = SPACINGS["unit"] * -1e15
    save("d.csv", x, curved(x) * 1e-12)
    lines = run("predictive", "d.csv", "--at", -1.234567890123e15, "--no-plot").stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert any("* -1.234567890123e+15" in line for line in lines)


def test_a_fit_with_no_freedom_has_no_standard_errors(run, run_json):
    save("d.csv", [0, 1], [1, 3])
    args = "loglik", "d.csv", "--alpha", 1, "--max-degree", 1, "--no-plot"
    assert run_json(*args)["degrees"][1]["standard_errors"] is None
    assert run(*args).exit_code == 0


def test_dates_are_asked_for_and_shown_as_dates(run, run_json, folder):
    (folder / "at.csv").write_text("date\n2010-06-01\n")
    args = "predictive", DATA / "trend.csv", "--at", "2030-01-01", "--at-file", "at.csv"
    points = run_json(*args)["points"]
    assert [point["date"] for point in points] == ["2030-01-01", "2010-06-01"]
    assert points[0]["slope_lower"] < 2 + 0.08 * 45 < points[0]["slope_upper"]
    assert "level per year" in " ".join(run(*args, "--slope", "--no-plot").stdout.split())
    header, first, _ = (line.split(",") for line in run(*args, "--csv").stdout.splitlines())
    assert (header, float(first[2])) == (list(points[0]), points[0]["mean"])


def test_loglik_gives_each_degrees_largest_residual(run_json):
    x, y = np.loadtxt(DATA / "sensor.csv", delimiter=",", skiprows=1).T
    for row in run_json("loglik", DATA / "sensor.csv")["degrees"][:6]:
        residuals = y - np.polyval(np.polyfit(x, y, row["degree"]), x)
        assert row["largest_residual"] == pytest.approx(np.abs(residuals).max())


def test_the_student_is_told_why_the_bands_look_as_they_do(run):
    text = " ".join(run("predictive", MAT, "--degree", 2, "--no-plot").stdout.split())
    assert "mostly the box" in text
    assert "plug-in's band is the wider one" in text
    notebook = DATA / "quadratic.csv", "--degree", 2, "--alpha", 0.001, "--sigma", 5, "--no-plot"
    assert "wider" not in run("predictive", *notebook).stdout


@pytest.mark.parametrize("command", [("evidence", "--json"), ("predictive", "--at", 3, "--csv")])
def test_many_groups_give_the_same_lines_on_any_cores(spawn, run, folder, monkeypatch, command):
    random = np.random.default_rng(0)
    rows = (
        f"g{k},{x},{x + random.normal()}\n" for k in range(40) for x in range(3 if k == 7 else 9)
    )
    (folder / "d.csv").write_text("lot,x,y\n" + "".join(rows))
    monkeypatch.setattr("polyev.cli.batch.thread_count", lambda: 1)
    args = *command, "d.csv", "--by", "lot"
    alone, shared = run(*args), spawn(*args)
    assert (shared.returncode, shared.stdout.count(b"\n")) == (1, 39 + ("--csv" in command))
    assert shared.stdout.decode() == alone.stdout
    assert b"Error: g7: d.csv" in shared.stderr


def test_a_file_name_that_is_not_utf8_survives_in_json(spawn, folder):
    name = os.fsdecode(b"caf\xe9.csv")
    (folder / name).write_bytes((DATA / "calibration.csv").read_bytes())
    assert json.loads(spawn("predictive", name, "--json").stdout)["input"]["path"] == name
