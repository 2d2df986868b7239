"""Files of x values to predict at, and of readings to invert."""

import json
from datetime import datetime
from unittest.mock import Mock

import numpy as np
import pytest

import polyev
from polyev.data.dataset import Source
from polyev.data.dates import DateAxis
from polyev.readers import questions
from polyev.readers.questions import load_readings, load_x_values

STANDARDS = Source(x="conc", y="signal")
DATED = Source(x="day", dates=DateAxis(datetime(2024, 1, 1), "days", "%d/%m/%Y"))
NAN = np.nan


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "questions.txt").write_text(text, "utf-8")
        return tmp_path / "questions.txt"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "5\n15\n2.5\n",
        "[5, 15, 2.5]",
        "id,amount\na,5\nb,15\nc,2.5\n",
        "signal,Conc (mg/L)\n1,5\n2,15\n3,2.5\n",
        ",amount\n0,5\n1,15\n2,2.5\n",
        '{"conc": [5, 15, 2.5], "other": [1, 2]}',
        "id;conc\na;5\nb;15\nc;2,5\n",
    ],
)
def test_x_values(file, text):
    assert load_x_values(file(text), STANDARDS).x.tolist() == [5, 15, 2.5]


@pytest.mark.parametrize("text", ["7", "[7]", '{"conc": 7}', "conc\n7\n"])
def test_one_x_value(file, text):
    assert load_x_values(file(text), STANDARDS).x.tolist() == [7]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-02-01\n2025-01-01\n", [31, 366]),
        ("2024-02-01 12:00\n2025-01-01 00:00\n", [31.5, 366]),
        ("1 Feb 2024\n1 Jan 2025\n", [31, 366]),
        ("day\n01/02/2024\n01/01/2025\n", [31, 366]),
        ("20240201\n20250101\n", [31, 366]),
        ("year\n2024\n2025\n", [0, 366]),
    ],
)
def test_dates_go_through_the_fits_axis(file, text, expected):
    assert load_x_values(file(text), DATED).x.tolist() == expected


@pytest.mark.parametrize(
    ("text", "standards", "message"),
    [
        ("a,b\n1,2\n3,4\n", STANDARDS, "Name that column conc"),
        ("id,conc\na,1\nb,inf\nc,3\n", STANDARDS, "line 3.*infinite"),
        ("conc\n1\n2\nthree\n", STANDARDS, "line 4.*'three'"),
        ("conc\n2024-01-01\n", STANDARDS, "line 2.*a date"),
        ("day\n5\n6\n", DATED, "line 2.*no date"),
    ],
)
def test_bad_x_values_are_refused(file, text, standards, message):
    with pytest.raises(polyev.DataError, match=f"questions.txt.*{message}"):
        load_x_values(file(text), standards)


@pytest.mark.parametrize(
    "text",
    [
        "conc\n1\n\n\n4\n",
        'conc\n1\n""\nNA\n4\n',
        "id,conc\na,1\n,\nc,-999\nd,4\n",
        "id,conc\na,1\n\nc,\nd,4\n",
    ],
)
def test_blank_x_values_keep_their_rows(file, text):
    values = load_x_values(file(text), STANDARDS)
    np.testing.assert_array_equal(values.x, [1, NAN, NAN, 4])
    assert values.other_columns == ({"id": ["a", "", "c", "d"]} if "id" in text else {})


def test_dilution_and_expected_are_found_by_name_and_are_not_the_readings(file):
    path = file("Dilution Factor,area,Nominal (mg/L)\n10,1.5,\n,2.5,3\n")
    readings = load_readings(path, STANDARDS)
    assert (readings.y.tolist(), readings.dilution.tolist()) == ([1.5, 2.5], [10, 1])
    np.testing.assert_array_equal(readings.expected, [NAN, 3])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,1,2,\nb,2,1:10,\n", "line 3.*as a factor"),
        ("a,1,2,\nb,2,0,\n", "line 3.*above zero"),
        ("a,1,1,5\na,2,1,50\n", "line 3.*differ in their expected"),
    ],
)
def test_bad_dilutions_and_expected_results_are_refused(file, rows, message):
    with pytest.raises(polyev.DataError, match=message):
        load_readings(file(f"id,signal,dilution,expected\n{rows}"), STANDARDS, "id")


def test_no_reading_is_lost(file):
    text = (
        'id,area,note\nS1,n.d.,\n007,15,"a, b"\n=S3,<0.5,\nS4,-999,\n#5,16,\nS6,<LOD,\nS7,,\nS8\n'
    )
    readings = load_readings(file(text), STANDARDS, "id")
    np.testing.assert_array_equal(readings.y, [NAN, 15, NAN, NAN, 16, NAN, NAN, NAN])
    assert readings.samples == ["S1", "007", "=S3", "S4", "#5", "S6", "S7", "S8"]
    assert readings.lines.tolist() == list(range(2, 10))
    assert readings.other_columns == {"note": ["", "a, b", *[""] * 6]}


def test_a_number_in_a_label_is_no_part_of_the_reading(file):
    readings = load_readings(file("name,signal\nSample 1,15\nSample 2,90\n"), STANDARDS, "name")
    assert (readings.y.tolist(), readings.samples) == ([15, 90], ["Sample 1", "Sample 2"])


def test_readings_in_json(file):
    text = '[{"id": 1, "signal": 2.5, "dilution": 10}, {"id": 2, "signal": null, "dilution": 1}]'
    readings = load_readings(file(text), STANDARDS, None)
    np.testing.assert_array_equal(readings.y, [2.5, NAN])
    assert (readings.samples, readings.dilution.tolist()) == (None, [10, 1])


def test_each_group_gets_its_own_readings(file):
    path = file("analyte,area\nPb,1.5\nCd,2.5\nPb,3.5\nZn,4.5\n")
    lead = STANDARDS.replacing(labels={"analyte": "Pb"}, group="Pb", series="Pb")
    readings = load_readings(path, lead, None)
    assert (readings.y.tolist(), readings.lines.tolist()) == ([1.5, 3.5], [2, 4])
    assert readings.other_groups == ("Cd", "Zn")
    assert not len(load_readings(path, lead.replacing(group="Hg", series="Hg"), None).y)


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        ("id,signal\nS1,1\nS2,2\nS3,lost\n", {}, "line 4.*'lost'"),
        ("id,signal\nS1,lost\nS2,2\nS3,3\n", {}, "line 2.*'lost'"),
        ("id,signal\nAnn,lost\nBob,2\nCy,3\n", {}, "line 2.*'lost'"),
        ("a,b\n1,2\n3,4\n", {}, "Name that column signal"),
        ("id,A\nS1,1\nS2,2\n", {"y": "B", "series": "B"}, "Name that column B"),
        (
            "id,signal\nS1,1\n",
            {"labels": {"analyte": "Pb"}, "group": "Pb", "series": "Pb"},
            "split by analyte",
        ),
    ],
)
def test_bad_readings_are_refused(file, text, changes, message):
    with pytest.raises(polyev.DataError, match=f"questions.txt.*{message}"):
        load_readings(file(text), STANDARDS.replacing(**changes), None)


@pytest.fixture
def standards(tmp_path):
    def load(**options):
        rows = "".join(f"{name},1,{x},{2 * x}\n" for name in ("Pb", "Cd") for x in (1, 2, 3))
        (tmp_path / "standards.csv").write_text(f"analyte,batch,conc,signal\n{rows}")
        return polyev.load(tmp_path / "standards.csv", y="signal", **options).source

    return load


@pytest.mark.parametrize("where", ["analyte=Pb", "1=pb", ["analyte=Pb", "batch=1"]])
def test_where_chooses_the_readings_too(file, standards, where):
    path = file("Analyte,area\nPb,1.5\nCd,lost\nPb,3.5\n")
    readings = load_readings(path, standards(where=where), None)
    assert (readings.y.tolist(), readings.lines.tolist()) == ([1.5, 3.5], [2, 4])


def test_readings_are_split_by_several_columns(file, standards):
    path = file("batch,analyte,area\n1,Pb,1.5\n2,Pb,2.5\n1,Cd,3.5\n")
    readings = load_readings(path, standards(by=["analyte", "batch"], where="analyte=Pb"))
    assert (readings.y.tolist(), readings.other_groups) == ([1.5], ("Pb, 2",))


def test_a_where_column_of_numbers_is_not_the_readings(file, standards):
    path = file("batch,area\n1,1.5\n2,2.5\n")
    assert load_readings(path, standards(where="batch=1"), None).y.tolist() == [1.5]


def test_a_group_that_where_leaves_out_needs_no_curve(file, standards):
    path = file("analyte,area\nPb,1.5\nCd,2.5\n")
    readings = load_readings(path, standards(where="analyte=Pb", by="analyte"), None)
    assert (readings.y.tolist(), readings.other_groups) == ([1.5], ())


@pytest.mark.parametrize(
    ("rows", "message"),
    [("Cd,1.5\nZn,2.5\n", "keeps none.*Cd and Zn"), ("Pb,1.5\n,2.5\n", "line 3.*no analyte")],
)
def test_where_loses_no_reading_silently(file, standards, rows, message):
    with pytest.raises(polyev.DataError, match=message):
        load_readings(file(f"analyte,area\n{rows}"), standards(where="analyte=Pb"), None)


def test_stated_missing_values_apply_to_the_readings(file, standards):
    path = file("id,area\na,1.5\nb,9999\nc,lost\nd,-999\n")
    readings = load_readings(path, standards(missing=[9999, "lost", "none"]), None)
    np.testing.assert_array_equal(readings.y, [1.5, NAN, NAN, -999])


def test_readings_are_parsed_once_for_all_groups_until_the_file_changes(file, monkeypatch):
    spy = Mock(wraps=questions.open_table)
    monkeypatch.setattr(questions, "open_table", spy)
    groups = [STANDARDS.replacing(labels={"site": name}, group=name, series=name) for name in "ab"]
    path = file("site,area\na,1.25\nb,2.25\n")
    assert [load_readings(path, group, None).y[0] for group in groups] == [1.25, 2.25]
    assert spy.call_count == 1
    assert load_readings(file("site,area\na,7.25\nb,2.25\n"), groups[0], None).y[0] == 7.25


def test_calibrate_gives_each_combination_of_labels_its_own_readings(folder, run):
    slopes = {("N", "Pb"): 2, ("N", "Cd"): 4, ("S", "Pb"): 5}
    rows = [
        f"{site},{analyte},{x},{slope * x + 0.001 * (-1) ** x}\n"
        for (site, analyte), slope in slopes.items()
        for x in range(1, 9)
    ]
    (folder / "standards.csv").write_text("site,analyte,conc,signal\n" + "".join(rows))
    (folder / "run.csv").write_text("analyte,site,signal\nPb,S,10\nCd,N,10\nPb,N,10\n")
    groups = "--by", "site", "--by", "analyte"
    done = run("calibrate", "standards.csv", "run.csv", *groups, "--degree", 1, "--json")
    results = map(json.loads, done.stdout.splitlines())
    found = {each["input"]["series"]: [u["x"] for u in each["unknowns"]] for each in results}
    assert done.exit_code == 0
    assert found == {", ".join(k): [pytest.approx(10 / b, abs=0.01)] for k, b in slopes.items()}
