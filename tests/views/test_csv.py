"""CSV keeps the user's rows and columns, and reads back as it was meant."""

import io

import numpy as np
import pandas as pd
import pytest
from conftest import DATA

import polyev
from polyev.views.csv_output import BLOCK, csv_blocks


def table(done, **options):
    return pd.read_csv(io.StringIO(done.stdout), **options)


def test_text_and_numbers_survive_across_blocks():
    texts = np.resize(np.array(["a,b", 'say "],["', "two\nlines", "null", "-1.5", "é"]), BLOCK + 5)
    numbers = np.random.default_rng(0).lognormal(0, 50, len(texts))
    numbers[[0, -1]] = np.nan
    content = b"".join(csv_blocks([{"a": numbers, "t": texts.tolist(), "b": numbers > 1}]))
    found = pd.read_csv(io.BytesIO(content), dtype={"a": str}, keep_default_na=False, na_values="")
    np.testing.assert_array_equal(list(map(float, found["a"])), numbers)
    assert (found["t"].tolist(), found["b"].tolist()) == (texts.tolist(), (numbers > 1).tolist())


def test_evidence_gives_every_row_with_its_status(run, folder):
    x = np.arange(30.0)
    y = 2 * x + np.random.default_rng(0).normal(0, 0.1, 30) + 9 * (x == 4) - 20 * (abs(x - 15) < 2)
    y[20] = np.nan
    pd.DataFrame({"status": "=ok", "x": x, "y": y}).to_csv("d.csv", index=False)
    excluded = "--exclude", 16, "--exclude", 17, "--exclude", 18
    found = table(run("evidence", "d.csv", *excluded, "--noise", "strays", "--csv"))
    assert list(found) == [
        "status (given)",
        "x",
        "y",
        "fitted",
        "residual",
        "standardised",
        "status",
    ]
    others = {4: "stray", 14: "excluded", 15: "excluded", 16: "excluded", 20: "missing"}
    assert found["status"].tolist() == [others.get(row, "used") for row in range(30)]
    assert set(found["status (given)"]) == {"'=ok"}
    np.testing.assert_allclose(found["fitted"], 2 * x, atol=0.15)
    np.testing.assert_allclose(found["residual"], y - found["fitted"], atol=1e-12)
    assert found["standardised"][found["status"] == "used"].std() == pytest.approx(1, abs=0.2)


def test_every_row_keeps_its_text_and_gains_a_status(run, folder):
    rows = 'a,1,2.50,ok\nb,2,3,\na,3,,"lost, sadly"\n\na,4,-999,\na,5,7,\na,9,8,far\n'
    (folder / "d.csv").write_text("site,x,y,note\n" + rows)
    args = "--x-range", 0, 8, "--exclude", 3, "--sigma", 1, "--max-degree", 0, "--csv"
    found = table(run("evidence", "d.csv", *args), dtype=str, keep_default_na=False)
    assert found["y"].tolist() == ["2.50", "3", "", "-999", "7", "8"]
    assert found["note"].tolist() == ["ok", "", "lost, sadly", "", "", "far"]
    assert " ".join(found["status"]) == "used excluded missing missing used excluded"


def test_dates_outside_the_range_get_fitted_values_on_the_same_axis(run, folder):
    rows = "".join(f"2024-01-{day:02},{2 * day}\n" for day in range(1, 10))
    (folder / "d.csv").write_text("day,y\n" + rows)
    found = table(run("evidence", "d.csv", "--x-range", "2024-01-03", "2024", "--csv"))
    np.testing.assert_allclose(found["fitted"], 2 * np.arange(1, 10))


def test_decimal_commas_in_x_and_y_become_points(run, folder):
    (folder / "d.txt").write_text("nm;flux\n" + "".join(f"{k},5;{k % 3},25\n" for k in range(9)))
    found = table(run("evidence", "d.txt", "--csv"))
    assert found[["nm", "flux"]].iloc[4].tolist() == [4.5, 1.25]


def test_groups_come_back_in_the_sequence_of_the_file(run, folder):
    lots, x = [*"ab" * 10, "c"], np.arange(21.0)
    y = x * np.resize([1, 3], 21) + np.cos(x * x) / 50
    pd.DataFrame({"lot": lots, "x": x, "y": y}).to_csv("d.csv", index=False)
    done = run("evidence", "d.csv", "--by", "lot", "--csv")
    assert (done.exit_code, table(done)["lot"].tolist()) == (1, lots)
    np.testing.assert_allclose(table(done)["fitted"], [*y[:-1], np.nan], atol=0.1)


def test_a_log_keeps_its_columns_and_its_blank_rows(run, run_json, folder):
    (folder / "log.csv").write_text("tag,conc,mean\n007,5,a\nP2,,b\n=P3,25,c\n")
    args = "predictive", DATA / "calibration.csv", "--at-file", "log.csv"
    found = table(run(*args, "--csv"))
    assert list(found)[:4] == ["tag", "mean (given)", "x", "mean"]
    assert found["tag"].tolist() == ["007", "P2", "'=P3"]
    low, high = polyev.fit(polyev.load(DATA / "calibration.csv")).predict([5, 25]).mean
    np.testing.assert_allclose(found["mean"], [low, np.nan, high])
    assert [point["x"] for point in run_json(*args)["points"]] == [5, None, 25]
