"""The same content gives the same rows, whichever way its size has it read."""

import random
from datetime import datetime, timedelta

import pytest

import polyev
from polyev.readers.load import load_series
from polyev.readers.text import bulk
from polyev.readers.text import file as text_file

N_ROWS = 600
NOTES = ["a, b; c", 'a 5" pipe', "one\ntwo", "one\n7,7,7,7\n7;7;7;7\n", "# 4", "été"]


def random_sheet(seed):
    """A file whose oddities come late, and for each group the line and y of each of its rows."""
    pick = random.Random(seed)
    separator = pick.choice(",;\t")
    comma = separator != "," and pick.random() < 0.5
    form = pick.choice([None, "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%MZ", "%d/%m/%Y %H:%M", "%Y%m%d"])
    lines, line, expected = [separator.join(["site", "x", "y", "note"])], 2, {}
    for k in range(N_ROWS):
        late = k > N_ROWS / 2
        site = pick.choice(["Bern", "Zürich"]) if late else "Bern"
        y = pick.randrange(90) + (pick.choice([0, 0.25]) if late else 0)
        x = (datetime(2020, 1, 1) + timedelta(days=k)).strftime(form) if form else str(k)
        cells = [site, x, f"{y:g}".replace(".", "," if comma else "."), "ok"]
        if late and pick.random() < 0.03:
            cells[3] = '"' + pick.choice(NOTES).replace('"', '""') + '"'
        if late and pick.random() < 0.03:
            cells[2] = pick.choice(["", "NA", "–", "#DIV/0!", "-999"])
        else:
            expected.setdefault(site, []).append((line, y))
        lines.append(separator.join(cells))
        if late and pick.random() < 0.02:
            lines.append(pick.choice(["", "# pause", separator * 3]))
        line = "\n".join(lines).count("\n") + 2
    lines += pick.choice([[], ["", "End of run"]])
    text = "\n".join(lines).replace("\n", pick.choice(["\n", "\r\n"]))
    return text.encode(pick.choice(["utf-8", "cp1252", "utf-16"])), expected


@pytest.fixture(params=["one by one", "in bulk"])
def bulk_lines(request, monkeypatch):
    """Forces one way of reading. In bulk, it gives a list of how many lines Arrow took."""
    if request.param != "in bulk":
        return None
    counts, add_chunk = [], bulk.add_chunk

    def counting(*arguments):
        counts.append(add_chunk(*arguments))
        return counts[-1]

    monkeypatch.setattr(bulk, "add_chunk", counting)
    for name, size in {"FIRST_CHUNK": 300, "CHUNK": 500, "BULK_BYTES": 0}.items():
        monkeypatch.setattr(text_file, name, size)
    monkeypatch.setattr("polyev.readers.opening.SAMPLE", 2000)
    return counts


@pytest.mark.parametrize("seed", range(30))
def test_every_way_of_reading_gives_the_same_rows(tmp_path, bulk_lines, seed):
    content, expected = random_sheet(seed)
    (tmp_path / "sheet.csv").write_bytes(content)
    found = {}
    for data in load_series(tmp_path / "sheet.csv", by="site"):
        lines = data.source.lines(range(data.n_points)).tolist()
        found[data.source.group] = list(zip(lines, data.y.tolist(), strict=True))
        assert (data.x[1:] > data.x[:-1]).all()
    assert found == expected
    assert bulk_lines is None or sum(bulk_lines) > N_ROWS / 4


@pytest.mark.parametrize(
    ("last_rows", "message"),
    [
        ("Total,1,2\n", "line 402.*summary"),
        ("a,1,2,3\n" + "a,1,2\n" * 99, "line 402.*4 fields"),
        ("#b,1,2\n" + "a,1,2\n" * 99, "line 402.*comment"),
        ('"b,1,2\n' + "a,1,2\n" * 99, "line 402.*not closed"),
    ],
)
@pytest.mark.usefixtures("bulk_lines")
def test_every_way_of_reading_refuses_alike(read, last_rows, message):
    with pytest.raises(polyev.DataError, match=message):
        read("site,x,y\n" + "a,1,2\n" * 400 + last_rows)


@pytest.mark.usefixtures("bulk_lines")
def test_a_late_mark_is_judged_with_all_the_rows(read):
    assert read("x\ty\n" + "1\t1,234\n" * 400 + "2\t2,5\n").y[[0, -1]].tolist() == [1.234, 2.5]
    text = "site;x;y\n" + "a;1;1.234\n" * 400 + "b;2;1.234,5\n"
    with pytest.raises(polyev.DataError, match=r"line 2.*'1\.234'.*decimal mark"):
        read(text, where="site=a")
    with pytest.raises(polyev.DataError, match=r"1\.050 could be"):
        read("x;y\n" + "1;950\n" * 400 + "2;1.050\n")


ODD_CELLS = [
    *("", " ", "NA", " NA ", "nan", "NaN(1)", "inf", "-", "---", "#N/A", "#4", "# c", "3 # c", "%"),
    *(" 7", "7 ", "+7", "7.", ".5", "1e3", "1d3", "1_0", "0x10", "1,5", "٣", "\ufeff1", "\x0c1"),
    *('"7"', ' "7"', '  "a,b;c d"', '"a" ', '"a"b', 'a"b', '""', '"a""b"', '"a\nb"', '"', "'7"),
    *(
        "Total",
        "a b",
        "\u00a0",
        "\0",
        "\t",
        "0000-01-01",
        "2024-02-30",
        "2024-01-05T10",
        "20240105",
    ),
    *("2024-01-05 10.15", "2024-01-05 24:00", "2024-01-05T10:00Z", " 2024-01-05", "2024-01"),
]


def odd_sheet(seed):
    """A table with a few odd cells, which may or may not be readable."""
    pick = random.Random(seed)
    separator, dated = pick.choice(",;\t| "), pick.random() < 0.4
    names = pick.sample(["site", "x", "y", "note"], 4)
    table = []
    for k in range(330):
        x = str(datetime(2020, 1, 1).date() + timedelta(days=k)) if dated else str(k)
        cells = {"site": pick.choice("ab"), "x": x, "y": f"{k % 7}.5", "note": "ok"}
        table.append([cells[name] for name in names])
    row = table[pick.randrange(250, 300)]
    for _ in range(pick.choice([1, 1, 2, 4])):
        row[pick.randrange(4)] = pick.choice(ODD_CELLS)
    return "".join(separator.join(cells) + "\n" for cells in [names, *table])


def outcome(path):
    try:
        series = load_series(path, by="site", keep_rows=True)
    except polyev.DataError as error:
        return str(error)
    return [str(data.read_error) if data.read_error else described(data) for data in series]


def described(data):
    columns = [list(map(str.strip, cells)) for cells in data.source.input_rows.columns.values()]
    lines = data.source.lines(range(data.n_points))
    return data.source.group, data.x.tolist(), data.y.tolist(), lines.tolist(), columns


@pytest.mark.parametrize("seed", range(150))
def test_a_large_and_a_small_file_give_one_table_or_one_refusal(tmp_path, monkeypatch, seed):
    path = tmp_path / "sheet.csv"
    path.write_text(odd_sheet(seed), "utf-8")
    small = outcome(path)
    for name, size in {"FIRST_CHUNK": 300, "CHUNK": 900, "BULK_BYTES": 0}.items():
        monkeypatch.setattr(text_file, name, size)
    assert outcome(path) == small


@pytest.mark.parametrize("start", [' "a,b"', '  "a,b"'])
@pytest.mark.usefixtures("bulk_lines")
def test_a_space_may_stand_before_a_leading_quote(read, start):
    rows = "c,1,2\n" * 300
    data = read("site,x,y\n" + rows + ' "c",3,4\n' + f"{start},5,6\n" + rows, where="site=c")
    assert (data.n_points, data.x[300]) == (601, 3)


@pytest.mark.usefixtures("bulk_lines")
def test_the_year_zero_is_no_date(read):
    rows = "2024-01-01,2\n" * 300
    with pytest.raises(polyev.DataError, match=r"line 302.*0000-01-01"):
        read("x,y\n" + rows + "0000-01-01,3\n" + rows)
