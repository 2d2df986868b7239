"""Every row of an input, with what became of it."""

import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import polyev
from polyev.readers.frames import from_pair
from polyev.readers.whole import whole_table

TEXT = 'site,x,y,note\na,1,2.50,ok\nb,2,3,\na,3,,"lost, sadly"\n\na,4,-999,\na,5,7,\na,9,8,far\n'


def test_every_row_keeps_its_text_and_gains_a_status(read):
    table = whole_table(read(TEXT, keep_rows=True, x_range=(0, 8), exclude=3))
    assert table.columns["y"] == ["2.50", "3", "", "-999", "7", "8"]
    assert table.columns["note"] == ["ok", "", "lost, sadly", "", "", "far"]
    assert " ".join(table.status) == "used excluded missing missing used excluded"
    assert (table.x.tolist(), table.rows.tolist()) == ([1, 2, 3, 4, 5, 9], [0, -1, -1, -1, 1, -1])
    assert_array_equal(table.y, [2.5, 3, np.nan, np.nan, 7, 8])


def test_a_group_holds_its_own_rows(tmp_path):
    (tmp_path / "a.csv").write_text(TEXT)
    series = polyev.load_series(tmp_path / "a.csv", by="site", x_range=(0, 8), keep_rows=True)
    assert [whole_table(data).columns["x"] for data in series] == [list("13459"), ["2"]]


def test_dates_outside_the_range_are_on_the_same_axis(read):
    days = ["2024-01-01", "2024-01-02", "2024-01-04"]
    content = json.dumps({"day": days, "v": [1, 2, None], "gain": 3})
    table = whole_table(read(content, keep_rows=True, x_range=days[1:]))
    assert (table.columns, table.x.tolist()) == ({"day": days, "v": ["1", "2", ""]}, [-1, 0, 2])


def test_a_large_file_keeps_its_text(read):
    cells = [f"{k}.10" for k in range(100_000)]
    table = whole_table(read("x,y,x2\n" + "".join(f"{c},1,a\n" for c in cells), keep_rows=True))
    assert (table.columns["x"], table.rows[-1]) == (cells, 99_999)


def test_arrays_need_no_keeping():
    table = whole_table(from_pair(["2024-01-01", "2024-01-02", None], [1.5, np.nan, 2]))
    assert table.columns == {"x": ["2024-01-01", "2024-01-02", ""], "y": ["1.5", "", "2"]}
    assert table.status.tolist() == ["used", "missing", "missing"]


def test_a_file_must_be_asked_to_keep_its_rows(read):
    with pytest.raises(polyev.OptionError, match="keep_rows"):
        whole_table(read(TEXT))
