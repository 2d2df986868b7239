"""Text tables as people save them."""

import random
import subprocess
import sys

import numpy as np
import pytest
from conftest import DATA

import polyev
from polyev.readers.text import file as text_file

X, Y = [1.0, 2.0, 3.5, 4.0], [10.5, -20.25, 30.0, 1040.5]
ROWS = "1,10.5\n2,-20.25\n3.5,30\n4,1040.5\n"


def each_row(template):
    return "".join(
        template.format(*row.split(","), i=i) + "\n" for i, row in enumerate(ROWS.split())
    )


CLEAN = {
    "no header": ROWS,
    "space after commas": "x, y\n" + ROWS.replace(",", ", "),
    "space before commas": ROWS.replace(",", " ,"),
    "y first": "Y,X\n" + each_row("{1},{0}"),
    "y first, with units": "y (V),x [s]\n" + each_row("{1},{0}"),
    "y first, in a comment": "# run 4\n# y x\n" + each_row("{1} {0}"),
    "y first, comment with spaces": "# y x\n" + each_row("{1},{0}"),
    "only y named": "y,t\n" + each_row("{1},{0}"),
    "units row": "y,x\nV,s\n" + each_row("{1},{0}"),
    "dashes as units": "x,y\n-,-\n" + ROWS,
    "preamble": "Run 12\nRows,4\nRange,0,100\n\nx,y\n" + ROWS,
    "settings above bare rows": "Rows,4\n\n" + ROWS,
    "footer": "x,y\n" + ROWS + "End of data\n4 rows exported\n",
    "total set apart": "x,y\n" + ROWS + "\nTotal,1060.75\n",
    "pandas index": ",t,v\n" + each_row("{i},{0},{1}"),
    "R row names": '"t" "v"\n' + each_row('"{i}" {0} {1}'),
    "labels and notes": "id,t,v,note\n" + each_row('S{i},{0},{1},"a, b"'),
    "note over two lines": 'x,y,note\n1,10.5,"a\nb"\n' + ROWS.replace("\n", ",\n")[8:],
    "Markdown": "| x | y |\n|---|---|\n" + each_row("| {0} | {1} |"),
    "aligned, with units": "Time (s)  Volts (V)\n" + each_row("{0:>6} {1:>9}"),
    "decimal commas and spaces": each_row("{0} {1}").replace(".", ","),
    "quoted decimal commas": each_row('"{0}"|"{1}"').replace(".", ",").replace("|", ","),
    "grouped thousands": each_row("{0};{1}").replace(".", ",").replace("1040", "1.040"),
    "no-break thousands": each_row("{0}\t{1}").replace("1040", "1\u00a0040"),
    "true minus and Fortran": ROWS.replace("-", "−").replace("10.5\n", "1.05D+01\n"),
    "R row names and a text column": '"x"\t"y"\t"g"\n' + each_row('"{i}"\t{0}\t{1}\t"a"'),
    "Origin's comment row": "Time\tVolts\ns\tmV\n\tSample 1\n" + each_row("{0}\t{1}"),
    "header above many comments": "y,x\n" + "# note\n" * 6 + each_row("{1},{0}"),
    "single quotes": "'y','x'\n" + each_row("{1},{0}"),
    "x against time": "time (s),x (m)\n" + ROWS,
    "settings shaped like rows": "Range,400,700\nname,x,y\n" + each_row("a,{0},{1}"),
    "statistics set apart": ROWS + "\nR2,0.98\n12 rows\n",
    "prose above bare rows": "Bench 3 at 20 C\n" + each_row("{0} {1}"),
    "a row inside a note": 'x,y,note\n1,10.5,"a\n7,70,b"\n' + ROWS.replace("\n", ",\n")[8:],
    "a name over two lines": '"y\n(V)",x\n' + each_row("{1},{0}"),
    "labels with a hash": "lot,x,y\n" + each_row("Lot 12 # {i},{0},{1}"),
    "tabs and numbered standards": each_row("Std {i}\t{0}\t{1}"),
    "numbered labels": "lot,x,y\n" + each_row("#{i},{0},{1}"),
    "a row commented out": "x,y\n#7,70\n" + ROWS + "#8,80\n",
    "NUL padding": "Device: A1\0\0\0\0\0\0\nx,y\n" + ROWS + "\0\0\0",
    "comment after a row": ROWS.replace("30\n", "30  # checked\n"),
}


@pytest.mark.parametrize("name", CLEAN)
def test_reads_like_a_clean_file(read, name):
    data = read(CLEAN[name])
    assert (data.x.tolist(), data.y.tolist(), data.source.dropped_lines) == (X, Y, ())


REFUSED = {
    "typo in the first row": ("x,y\n1,1O.5\n" + ROWS, "line 2: y is '1O.5'"),
    "typo in the first row, no header": ("l,10.5\n" + ROWS, "line 1"),
    "typos in both cells": ("1.O,1O.5\n" + ROWS, "line 1"),
    "typo in the last row": (ROWS + "5,6o\n", "line 5"),
    "typo in the last of spaced rows": (ROWS.replace("\n", "\n\n") + "five,6\n", "line 9"),
    "wrong separator in the last row": (ROWS + "5.0;60.5\n", "line 5"),
    "total touching": (ROWS + "Total,5\n", "line 5"),
    "labelled total": ("s,x,y\n" + each_row("a,{0},{1}") + "Mean,2,3\n", "line 6.*summary"),
    "summaries": ("s,x,y\n" + each_row("a,{0},{1}") + "\nMean,2,3\nMax,4,9\n", "line 7.*summary"),
    "signed row, wrong separator": ("x,y\n-1;-2\n" + ROWS, "line 2"),
    "units in the last row": (ROWS + "4 m,5 s\n", "line 5"),
    "typo in a labelled row set apart": (each_row("a,{0},{1}") + "\nd,4,5.x\n", "line 6"),
    "pandas' numbered columns": ("0,1\n1.0,2.5\n2.0,3.5\n", "line 1.*names of the columns"),
    "decimal commas before a note": ("x,y,note\n1,2,5,a\n2,3,5,b\n", "header has 3 names"),
    "one column of decimal commas": ("y\n1,5\n2,5\n3,7\n", "header has 1 name"),
    "padded points that may group": ("x\ty\n1\t85\n2\t1.200\n", "1.200 could be"),
    "text amid rows": (ROWS + "oops,oops\n5,6\n", "line 5.*between"),
    "text amid early rows": ("5,6\noops,oops\n" + ROWS, "line 2.*between"),
    "two tables": ("x,y\n" + ROWS + "x,y\n" + ROWS, "line 6.*between"),
    "bare thousands comma": ("x,y\n" + ROWS + "5,1,234.5\n", "line 6.*3 fields"),
    "bare decimal commas": ("x,y\n1,5,2,5\n2,5,3,5\n", "line 1.*header has 2 names"),
    "either mark": ("x\ty\n1\t1,234\n2\t2,345\n", "1,234 could be"),
    "points that may group": ("x;y\n1;950\n2;1.050\n", "1.050 could be"),
    "mixed marks": ("x;y\n1,5;2\n2.5;3\n", "line 3.*decimal mark"),
    "hole in aligned columns": ("x y z\n1 2 3\n2   4\n3 4 5\n", "line 3.*2 fields"),
    "infinity": (ROWS + "5,inf\n", "line 5.*infinite"),
    "zero error bar": ("x,y,dy\n1,2,1\n\n2,3,0\n", "line 4: dy is 0"),
    "dates as x": ("x,y\n01/02/2024,5\n02/02/2024,6\n", "--date-format %d/%m/%Y, or"),
    "three columns": ("a,b,c\n1,2,3\n4,5,6\n", "a, b and c.*--x and --y"),
    "x and error bars alone": ("x,sigma\n1,2\n3,4\n", "cannot tell"),
    "two kinds of error bar": ("x,y,dy,yerr\n1,2,3,4\n", "--y-error"),
    "a name twice": ("x,y,y\n1,2,3\n", "y could be"),
    "header out of step": ("y x\n1 2 3\n3 4 5\n", "line 1.*numbers of their columns"),
    "label like a comment": ("s,x,y\n#a,0,1\n" + each_row("a,{0},{1}"), "line 2.*--exclude 2"),
    "comma among fractions": ('x,y\n1,1.5\n2,"1,087"\n3,1.25\n', "line 3.*decimal mark"),
    "nanoseconds": (each_row("170000000000000000{i},{1}"), "integers too long"),
    "ditto marks": ('x,y,note\n1,2,"\n2,3,a\n3,4,"\n4,5,b\n', "line 2.*lone quote"),
    "open quote": ('x,y,note\n1,2,"a\n2,3,b\n', "line 2.*not closed"),
    "header alone": ("x,y\n", "no rows of numbers"),
    "UTF-16 with no mark": (ROWS.encode("utf-16-le"), "byte-order mark"),
    "empty": ("", "empty"),
    "workbook": (b"PK\x03\x04....", "damaged workbook"),
    "Octave text": ("# Created by Octave 7\n# name: x\n", "-v7"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refuses_by_cause(read, name):
    content, message = REFUSED[name]
    with pytest.raises(polyev.DataError, match=f"points.txt.*{message}"):
        read(content)


@pytest.mark.parametrize("marker", ["", "NA", "NaN", "#N/A", "#DIV/0!", "***", "?", "-", "null"])
def test_missing_values_are_dropped_and_named(read, marker):
    data = read(f"x,y\n{marker},1\n{ROWS}\n9,{marker}\n")
    assert (data.x.tolist(), data.source.dropped_lines) == (X, (2, 8))
    assert data.source.lines([0, 3]).tolist() == [3, 6]


@pytest.mark.parametrize(
    ("content", "dropped"),
    [
        ("name,x,y\nA,,\nB,1,2\nC,,\nD,3,4\nE,4,5\nF,,\n", (2, 4, 7)),
        ("y,x\n1,2024-01-01\n#N/A,2024-01-02\n3,2024-01-03\n4,2024-01-04\n", (3,)),
        ("1 2\n#### 3\n3 4\n4 5\n", (2,)),
    ],
)
def test_no_incomplete_row_goes_uncounted(read, content, dropped):
    data = read(content)
    assert (data.n_points, data.source.dropped_lines) == (3, dropped)


@pytest.mark.parametrize("name", ["Δt", "2θ", "ΔT (°C)", "时间"])
def test_valid_utf8_is_read_as_utf8(read, name):
    assert read(f"{name},v\n{ROWS * 10}").source.x == name


@pytest.mark.parametrize("x", ["2", "2.5"])
def test_quoted_thousands_beside_hundreds(read, x):
    assert read(f'x,y\n1,"823"\n{x},"1,002"\n3,"12,345"\n').y.tolist() == [823, 1002, 12345]


def test_blank_lines_keep_their_numbers(read):
    data = read("\n" * 300_000 + "x,y\n1,2\n" + "\n" * 5_000_000 + "2,3\n")
    assert data.source.lines([0, 1]).tolist() == [300_002, 5_300_003]


@pytest.mark.parametrize("name", ["INPUT.csv", "INPUT.json", "INPUT.mat"])
def test_a_small_file_needs_no_large_library(name):
    script = f"import sys, polyev.readers.load as m; m.load({name!r}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=DATA, text=True)
    assert {"scipy", "pyarrow", "python_calamine", "h5py"}.isdisjoint(loaded.split())


def test_long_units_do_not_displace_the_names(read):
    assert read("t,v,sigma\nseconds,volts,volts\n1,2,3\n4,5,6\n", x=1, y=2).sigma.tolist() == [3, 6]


@pytest.mark.parametrize("separator", [", ", " ,", " , ", "; ", " ;", " \t"])
def test_spaces_round_a_separator_do_not_make_it_a_decimal_mark(read, separator):
    data = read("".join(f"{k}{separator}{k + 10}\n" for k in range(1, 5)))
    assert (data.x.tolist(), data.y.tolist()) == ([1, 2, 3, 4], [11, 12, 13, 14])


def test_columns_by_name_or_number(read):
    text = "t,400,500,e\n" + each_row("{0},7,{1},0.5")
    for options in ({"x": "T", "y": "500"}, {"x": "t", "y": 3}):
        data = read(text, y_error="e", **options)
        assert (data.y.tolist(), data.source.y, data.sigma.tolist()) == (Y, "500", [0.5] * 4)


def test_sigma_sets_a_bad_error_column_aside(read):
    assert read("x,y,sigma\n1,2,0\n2,3,\n", errors=False).n_points == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["T (°C)", "Größe – µm", "Länge"])
def test_names_survive_their_encoding(read, encoding, name):
    assert read(f"{name},v\n{ROWS}".encode(encoding)).source.x == name


def random_table(seed, count):
    """A table in a random dialect: its bytes, its points, and the lines of its incomplete rows."""
    pick = random.Random(seed)
    separator = pick.choice([",", ";", "\t", "   "])
    comma, quoted = pick.random() < 0.4, separator != "   " and pick.random() < 0.3
    quoted |= comma and separator == ","
    names = pick.choice([None, ["x", "y"], ["Y", "note", "X"], ["label", "x", "y"]])
    lines = pick.sample(["Bench 3 at 20 °C", "# exported 2024-05-01", "", "Operator: none"], 2)
    if names:
        lines.append(pick.choice(["", "# "]) + separator.join(names))
    points, dropped, style = [], [], pick.choice(["{:.2f}", "{:.4e}", "{!r}"])
    for _ in range(count):
        cells = {key: style.format(pick.uniform(-2000, 2000)) for key in "xy"}
        if len(points) > 2 and pick.random() < 0.05:
            cells[pick.choice("xy")] = pick.choice(["NA", "#N/A", "***", "nan"])
            dropped.append(len(lines) + 1)
        else:
            points.append([float(cells["x"]), float(cells["y"])])
        row = [cells.get(name.lower(), "ok") for name in names or "xy"]
        row = [cell.replace(".", ",") if comma else cell for cell in row]
        lines.append(separator.join(f'"{cell}"' if quoted else cell for cell in row))
        if pick.random() < 0.03:
            lines.append(pick.choice(["", separator, "# pause"]))
    lines += pick.choice([[], ["End of run"], ["", ""]])
    text = pick.choice(["\n", "\r\n", "\r"]).join(lines)
    return text.encode(pick.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])), points, dropped


@pytest.mark.parametrize("seed", range(200))
def test_any_dialect_reads_back_the_same(read, seed):
    content, points, dropped = random_table(seed, 12)
    data = read(content)
    assert np.column_stack([data.x, data.y]).tolist() == points
    assert list(data.source.dropped_lines) == dropped


@pytest.fixture
def in_bulk(monkeypatch):
    """Sends small files down the path of large ones."""
    monkeypatch.setattr(text_file, "FIRST_CHUNK", 600)
    monkeypatch.setattr(text_file, "CHUNK", 400)
    monkeypatch.setattr(text_file, "BULK_BYTES", 0)
    monkeypatch.setattr("polyev.readers.opening.SAMPLE", 2000)


@pytest.mark.parametrize("seed", range(60))
@pytest.mark.usefixtures("in_bulk")
def test_any_dialect_reads_back_the_same_in_bulk(read, seed):
    content, points, dropped = random_table(seed, 300)
    data = read(content)
    assert np.column_stack([data.x, data.y]).tolist() == points
    assert list(data.source.dropped_lines) == dropped


@pytest.mark.parametrize("bad", ["7,oops", "7,1,2", "7", "7,inf", "text,text", '7,"1,5"'])
@pytest.mark.usefixtures("in_bulk")
def test_a_bad_row_deep_in_a_large_file_is_named(read, bad):
    with pytest.raises(polyev.DataError, match="line 401"):
        read(ROWS * 100 + bad + "\n" + ROWS * 100)


@pytest.mark.usefixtures("in_bulk")
def test_a_decimal_comma_that_comes_late(read):
    assert read("1;2\n" * 500 + "3;4,5\n").y[-1] == 4.5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("padding", range(0, 12, 2))
def test_a_long_file_may_be_sampled_in_the_middle_of_a_character(read, encoding, padding):
    text = f"{' ' * padding}\n长度,v,note\n" + "1,2,长长长长\n" * 8000
    assert read(text.encode(encoding)).source.x == "长度"
