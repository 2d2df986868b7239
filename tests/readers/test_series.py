"""Missing values, totals, groups and chosen rows, and how the output records them."""

import json

import numpy as np
import pytest
from conftest import DATA

import polyev
from polyev.data.dataset import rows_to_fit
from polyev.readers.load import load_series
from polyev.views.inputs import INPUT_WARNINGS, heading_lines, input_json

ROWS = "1,2.5\n2,4.25\n3,6.5\n4,8.5\n5,11\n"
LONG = "analyte,conc,signal\n" + "".join(
    f"{name},{x},{slope * x + 0.5}\n"
    for x in (1, 2, 3, 4)
    for name, slope in (("Pb", 2), ("NA", 3))
)


@pytest.fixture
def series(folder):
    def load(content, **options):
        (folder / "points.csv").write_text(content, "utf-8")
        return load_series("points.csv", **options)

    return load


def warnings(data):
    return [INPUT_WARNINGS[notice.code](notice.facts) for notice in data.source.notices]


def test_codes_made_of_nines_are_missing(read):
    data = read(f"x,y\n{ROWS}6,-99.9\n7,-9999\n-999,3\n")
    assert (data.x.tolist(), data.source.dropped_lines) == ([1, 2, 3, 4, 5], (7, 8, 9))
    assert "Took -9999 and -99.9 in y" in warnings(data)[1]
    assert warnings(data)[2] == "Dropped 3 rows with a missing value: lines 7, 8 and 9."
    assert read(f"x,y\n{ROWS}6,-99.9\n", missing="none").y[-1] == -99.9


def test_nines_near_the_rest_are_data(read):
    assert read("0,0\n1,-1\n2,-4\n3,-9\n").y[-1] == -9
    assert read("0,5\n1,6\n2,7\n3,-9\n").n_points == 3
    data = read("0,0\n1,-40\n2,-70\n3,-99\n")
    assert (data.y[-1], "--missing -99" in warnings(data)[0]) == (-99, True)


def test_stated_missing_values_may_be_numbers_or_text(read):
    data = read(f"x,y\n0,9999.0\n{ROWS}6,n.d.\n7,lost\n", missing=[9999, "N.D.", "lost"])
    assert (data.n_points, data.source.dropped_lines) == (5, (2, 8, 9))


def test_rows_that_lack_only_their_error_bar_can_be_had_back(read):
    data = read("x,y,sd\n1,2,0.5\n2,4,\n3,,\n4,8,-999\n5,9,0.5\n", b="1,2")
    whole = rows_to_fit(data, sigma_given=True)
    assert (data.x.tolist(), whole.x.tolist(), whole.sigma) == ([1, 5], [1, 2, 4, 5], None)
    assert (whole.source.dropped_lines, whole.source.path) == ((4,), data.source.path)
    assert list(whole.coefficients) == list(data.coefficients) == [1]
    with pytest.raises(polyev.DataError, match=r"2 of 4 rows.*--y-error none"):
        rows_to_fit(data, sigma_given=False)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (ROWS + "15,32.75\n", 6),
        (ROWS + "\n15,32.8\n", 7),
        (ROWS + "\n3,6.55\n", 7),
        (ROWS + "15,32.75\n3,6.55\n", 6),
        (ROWS * 2 + "30,65.51\n", 11),
    ],
)
def test_an_unlabelled_total_is_refused(read, content, line):
    with pytest.raises(polyev.DataError, match=f"line {line}.*--exclude {line}"):
        read(content)
    with pytest.raises(polyev.DataError, match=f"line {line}"):
        read(content, exclude=2)


def test_a_total_can_be_excluded_and_an_exact_line_is_none(read):
    assert read(ROWS + "15,32.75\n", exclude=6).n_points == 5
    assert read(ROWS + "Total,32.75\n", exclude=6).n_points == 5
    assert read("1,2\n2,4\n3,6\n4,8\n10,20\n").n_points == 5


def test_a_second_block_is_refused_unless_x_carries_on(read, series):
    with pytest.raises(polyev.DataError, match=r"line 8.*starts over"):
        read(f"{ROWS}\n# run 2\n{ROWS}")
    assert read(f"{ROWS}\n# later\n6,13\n7,15\n9,20\n").n_points == 8
    assert read(ROWS + ROWS).n_points == 10
    blocks = "\n".join("".join(f"{run},{row}\n" for row in ROWS.split()) for run in "ab")
    assert [data.n_points for data in series(blocks, by=1)] == [5, 5]


def test_one_dataset_for_each_group(series):
    lead, sodium = series(LONG, by="analyte")
    assert (lead.y.tolist(), sodium.y.tolist()) == ([2.5, 4.5, 6.5, 8.5], [3.5, 6.5, 9.5, 12.5])
    assert (sodium.source.series, sodium.source.group, sodium.source.by) == ("NA", "NA", "analyte")
    assert sodium.source.lines([0, 3]).tolist() == [3, 9]


def test_one_dataset_for_each_y_with_its_own_error_bars(series):
    text = "site,conc,A,A_sd,B\nn,1,2,0.1,5\nn,2,4,0.2,\ns,1,3,0.3,7\nn,3,6,0.1,9\n"
    found = series(text, y=["A", "B"], by="site")
    assert [data.source.series for data in found] == ["n, A", "s, A", "n, B", "s, B"]
    assert (found[0].sigma.tolist(), found[2].sigma) == ([0.1, 0.2, 0.1], None)
    assert (found[0].source.dropped_lines, found[2].source.dropped_lines) == ((), (3,))
    with pytest.raises(polyev.OptionError, match="load_series"):
        polyev.load("points.csv", y=["A", "B"])
    with pytest.raises(polyev.DataError, match="which y has sd"):
        series(text.replace("A_sd", "sd"), y=["A", "B"])


def test_a_bad_group_does_not_lose_the_others(series):
    found = series(LONG + "Cd,1,oops\nCd,2,3\nZn,1,\n", by="analyte")
    counts = {data.source.series: data.n_points for data in found}
    assert counts == {"Pb": 4, "NA": 4, "Cd": 0, "Zn": 0}
    with pytest.raises(polyev.DataError, match=r"points.csv, line 10: signal is 'oops'"):
        polyev.fit(found[2])


@pytest.mark.parametrize("command", ["loglik", "evidence", "predictive", "calibrate"])
def test_a_bad_group_is_an_error_even_if_the_first_fit_fails(folder, run, command):
    header, rows = LONG.split("\n", 1)
    (folder / "points.csv").write_text(f"{header}\nHg,1,2\n{rows}Cd,1,oops\n")
    done = run(command, "points.csv", "--by", "analyte", "--max-degree", 1, "--json")
    fitted = [json.loads(line)["input"]["series"] for line in done.stdout.splitlines()]
    assert (done.exit_code, fitted) == (1, ["Pb", "NA"])
    assert "Error: Cd: points.csv, line 11: signal is 'oops'" in done.stderr


def test_groups_in_json_share_one_date_axis(series):
    records = [{"site": s, "day": f"2024-01-0{d}", "v": d} for s, d in ["a1", "b2", "a3", "b5"]]
    assert [data.x.tolist() for data in series(json.dumps(records), by="site")] == [[0, 2], [1, 4]]


def test_chosen_rows_are_recorded(series):
    (data,) = series(LONG + "Cd,1,oops\n", where="analyte=Pb", x_range=("2", "4"), exclude=[6])
    assert (data.x.tolist(), data.source.lines([0, 1]).tolist()) == ([2, 4], [4, 8])
    assert heading_lines(data) == [
        "points.csv: 2 points, signal against conc",
        "Rows: analyte is Pb; conc from 2 to 4; without line 6",
    ]
    recorded = input_json(data)
    assert recorded["where"] == [{"column": "analyte", "value": "Pb"}]
    assert (recorded["x_range"], recorded["excluded_lines"]) == ([2, 4], [6])


def test_where_compares_numbers_as_numbers(read):
    text = "month,year,v\n1.0,2000,5\n2.0,2000,6\n3,2000,7\n01,2001,8\n"
    assert read(text, where={"month": [1, 3]}).y.tolist() == [5, 7, 8]


def test_the_heading_lists_unused_columns_and_suggests_groups(series):
    assert heading_lines(*series(LONG))[1:] == [
        "Unused columns: analyte",
        "analyte splits the rows into groups. Give --by analyte to fit each.",
    ]
    large = "site,t,v\n" + "north,1,2\n" * 500 + "south,1,3\n" * 500
    assert series(large)[0].source.could_group_by == "site"
    assert len(heading_lines(polyev.load(DATA / "INPUT.mat"))) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"where": "analyte=Hg"}, "no row has 'Hg'.*Pb and NA"),
        ({"where": "analyte"}, "COLUMN=VALUE"),
        ({"by": "element"}, "--by element matches none"),
        ({"exclude": 1}, "--exclude 1 names no point.*line 2 to line 9"),
        ({"x_range": (4, 1)}, "backwards"),
        ({"x_range": (7, 9)}, "no row is left"),
        ({"x_range": ("2024-01-01", 9)}, "conc holds numbers"),
        ({"time_unit": "days"}, "is for dates"),
        ({"sheet": "A"}, "not a workbook"),
        ({"x": "conc", "y": "conc"}, "different columns"),
    ],
)
def test_refuses_by_cause(series, options, message):
    with pytest.raises(polyev.PolyevError, match=message):
        series(LONG, **options)


def test_one_value_for_all_rows_can_be_an_error_bar_but_not_a_label(series):
    text = json.dumps({"x": [1, 2, 3], "y": [2, 4, 7], "site": [1, 1, 2], "sd": 0.5})
    assert [data.sigma for data in series(text, by="site")] == [0.5, 0.5]
    with pytest.raises(polyev.DataError, match="3 values but sd has 1"):
        series(text, by="sd", y_error="sd")


def test_a_row_with_no_group_is_refused(series):
    with pytest.raises(polyev.DataError, match=r"line 10.*no analyte"):
        series(LONG + ",5,10\n", by="analyte")


@pytest.mark.parametrize("seed", range(20))
def test_groups_hold_the_rows_that_where_chooses(series, seed):
    random = np.random.default_rng(seed)
    labels, values = random.choice(list("abc"), 30), random.normal(size=(30, 2))
    lines = [f"{label},{x},{y}" for label, (x, y) in zip(labels, values, strict=True)]
    text = "\n".join(["g,x,y", *lines])
    for data in series(text, by="g"):
        rows = np.flatnonzero(labels == data.source.group)
        assert data.source.lines(range(data.n_points)).tolist() == (rows + 2).tolist()
        assert data.y.tolist() == values[rows, 1].tolist()
        assert series(text, where={"g": data.source.group})[0].y.tolist() == data.y.tolist()


def test_the_command_lines_options_reach_the_reader(run, folder):
    (folder / "d.csv").write_text(LONG)
    options = "--by analyte --x-range -1 3 --exclude 2 --missing -1 --y signal --max-degree 0"
    lines = run("loglik", "d.csv", *options.split(), "--sigma", 1, "--json").stdout.splitlines()
    assert [json.loads(line)["input"]["n_points"] for line in lines] == [2, 3]
    assert "contradict" in run("loglik", "d.csv", "--ascending", "--descending").stderr


def test_several_ranges_keep_the_rows_in_any(read):
    text = "x,y\n" + "".join(f"{k},{k * k}\n" for k in range(10))
    data = read(text, x_range=[(7, 8), (1, 2), (2, 3)])
    recorded = input_json(data)
    assert data.x.tolist() == [1, 2, 3, 7, 8]
    assert (recorded["x_ranges"], recorded["x_range"]) == ([[7, 8], [1, 2], [2, 3]], [1, 8])
    assert "Rows: x from 7 to 8 or 1 to 2 or 2 to 3" in heading_lines(data)
    with pytest.raises(polyev.OptionError, match="two values"):
        read(text, x_range=[(1, 2), 3])


def test_several_ranges_of_dates(read):
    text = "day,y\n" + "".join(f"2024-0{month}-20,1\n" for month in range(1, 6))
    data = read(text, x_range=[("2024-04", "2024"), ("2024-01", "2024-01")])
    assert (data.x.tolist(), data.source.choice.x_range) == ([0, 91, 121], ("2024-01", "2024"))


def test_several_columns_group_by_their_combination(series):
    text = "site,metal,x,y\nN,Pb,1,1\nS,Pb,1,2\nN,Cd,1,3\nN,Pb,2,4\n"
    found = series(text, by=["site", "metal"])
    groups = [(data.source.group, data.y.tolist()) for data in found]
    assert groups == [("N, Pb", [1, 4]), ("S, Pb", [2]), ("N, Cd", [3])]
    assert "site N, metal Pb: 2 points" in heading_lines(found[0])[0]
    with pytest.raises(polyev.DataError, match=r"line 6.*no metal"):
        series(text + "S,,3,3\n", by=["site", "metal"])


@pytest.mark.parametrize("option", ["descending", "ascending"])
def test_a_sequence_of_coefficients_needs_coefficients(read, option):
    with pytest.raises(polyev.OptionError, match=f"--{option}.*none"):
        read("x,y\n1,2\n2,3\n", descending=option == "descending")
