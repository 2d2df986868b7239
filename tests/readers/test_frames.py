"""Arrays, series and data frames as datasets."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

import polyev
from polyev.readers.frames import from_frame, from_pair

Y = [1.5, 2.5, 4.0]
MONTHS = pd.date_range("2024-01-01", periods=3, freq="MS")
DATES = {
    "index": MONTHS,
    "series": pd.Series(MONTHS),
    "nanoseconds": MONTHS.as_unit("ns"),
    "periods": MONTHS.to_period("M"),
    "series of periods": pd.Series(MONTHS.to_period("M")),
    "datetime64": np.array(["2024-01", "2024-02", "2024-03"], "datetime64[M]"),
    "datetimes": [datetime(2024, month, 1) for month in (1, 2, 3)],
    "dates": [date(2024, month, 1) for month in (1, 2, 3)],
    "timestamps": list(MONTHS),
    "text": ["2024-01-01", "2024-02-01", "2024-03-01"],
}


@pytest.mark.parametrize("name", DATES)
def test_dates_of_any_type_become_an_axis(name):
    data = from_pair(DATES[name], Y)
    assert (data.x.tolist(), data.source.dates.origin) == ([0, 31, 60], datetime(2024, 1, 1))


@pytest.mark.parametrize("kind", [pd.Index, pd.Series, list])
def test_zoned_times_are_counted_in_utc(kind):
    times = pd.date_range("2024-03-31 01:00", periods=3, freq="h", tz="Europe/Berlin")
    data = from_pair(kind(times), Y, time_unit="hours")
    assert (data.x.tolist(), data.source.dates.to_text(1)) == ([0, 1, 2], "2024-03-31T01:00Z")


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (pd.to_datetime(["2024-01-01", None, "2024-01-03"]), Y),
        ([datetime(2024, 1, 1), pd.NaT, datetime(2024, 1, 3)], Y),
        ([0, 1, 2], [1.5, pd.NA, 4]),
        ([0, None, 2], Y),
        (pd.Series([0, None, 2], dtype="Int64"), Y),
    ],
)
def test_missing_rows_are_named_by_position(x, y):
    data = from_pair(x, y)
    assert (data.x.tolist(), data.y.tolist(), data.source.dropped_lines) == ([0, 2], [1.5, 4], (2,))


def test_durations_are_numbers_in_the_unit_of_time():
    data = from_pair(pd.to_timedelta(["1h", None, "36h"]), Y, time_unit="hours")
    assert (data.x.tolist(), data.source.x) == ([1, 36], "x (hours)")


def test_a_series_is_fitted_against_its_index():
    data = from_frame(pd.Series(Y, MONTHS.rename("month"), name="sales"))
    assert (data.x.tolist(), data.source.x, data.source.y) == ([0, 31, 60], "month", "sales")


def test_the_columns_of_a_frame_take_their_roles_as_in_a_file():
    columns = {"signal": Y, "signal_sd": [1, 2, 3], "conc": [1, 2, 5], "who": list("abc")}
    data = from_frame(pd.DataFrame(columns, index=[7, 3, 9]))
    assert (data.x.tolist(), data.y.tolist(), data.sigma.tolist()) == ([1, 2, 5], Y, [1, 2, 3])
    assert (data.source.sigma, data.source.unused) == ("signal_sd", ("who",))
    assert from_frame(columns, "signal", "conc").x.tolist() == Y


def test_an_index_of_dates_is_x():
    frame = pd.DataFrame({"a": Y, "b": Y[::-1]}, MONTHS)
    assert from_frame(frame, y="b").x.tolist() == [0, 31, 60]
    with pytest.raises(polyev.DataError, match="cannot tell which"):
        from_frame(frame)


def test_columns_that_are_named_by_numbers():
    data = from_frame(pd.DataFrame(np.array([Y, [1, 2, 3], [0, 0, 0]]).T), x=1, y=0)
    assert (data.x.tolist(), data.y.tolist()) == ([1, 2, 3], Y)
