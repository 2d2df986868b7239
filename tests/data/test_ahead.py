"""The next steps of x, against pandas' calendar."""

import numpy as np
import pandas as pd
import pytest

import polyev
from polyev.data.ahead import calendar_periods, is_time, steps_ahead
from polyev.readers.frames import from_pair


def named(x, name="x"):
    return from_pair(x, np.zeros(len(x)), names=(name, "y"))


def dates_ahead(dates, count):
    data = named(dates)
    return pd.DatetimeIndex(data.source.dates.to_datetime64(steps_ahead(data, count))).round("ms")


STEPS = ["MS", "ME", "QS", "QE", "YS", "YE", "2MS", "BME", "BMS", "B", "D", "W", "28D", "30D", "h"]


@pytest.mark.parametrize("step", [*STEPS, "15min", "250ms"])
@pytest.mark.parametrize("seed", range(3))
def test_dates_stay_on_their_calendar_despite_gaps_and_replicates(step, seed):
    dates = pd.date_range(f"{1990 + seed}-0{1 + 3 * seed}-01", periods=75, freq=step)
    rows = np.append(np.random.default_rng(seed).integers(60, size=90), 59)
    assert list(dates_ahead(dates[rows], 15)) == list(dates[60:])


@pytest.mark.parametrize("day", [15, 30])
def test_a_day_of_the_month_is_kept(day):
    dates = pd.DatetimeIndex(
        [pd.Timestamp(2021, 1, day) + pd.DateOffset(months=k) for k in range(40)]
    )
    assert list(dates_ahead(dates[:26], 14)) == list(dates[26:])


def test_the_middle_of_the_month_is_kept():
    starts = pd.date_range("2021-01-01", periods=41, freq="MS")
    middles = starts[:-1] + (starts[1:] - starts[:-1]) / 2
    assert list(dates_ahead(middles[:26], 14)) == list(middles[26:])


def test_a_holiday_is_no_weekend():
    days = pd.to_datetime(["2024-04-29", "2024-04-30", "2024-05-02", "2024-05-03", "2024-05-06"])
    assert list(dates_ahead(days, 5).day) == [7, 8, 9, 10, 13]


@pytest.mark.parametrize("step", ["MS", "B"])
def test_summer_time_does_not_hide_the_calendar(step):
    dates = pd.date_range("2020-01-01", periods=130, freq=step, tz="Europe/Berlin")
    errors = dates_ahead(dates[:100], 30) - dates[100:].tz_convert(None)
    assert abs(errors).max() <= pd.Timedelta(hours=1)


@pytest.mark.parametrize("digits", [2, 3, 4])
def test_rounded_decimal_years_do_not_drift(digits):
    years = 2000 + (np.arange(160) + 0.5) / 12
    ahead = steps_ahead(named(np.delete(years[:40], [7, 8, 20]).round(digits)), 120)
    assert ahead == pytest.approx(years[40:], abs=0.51 * 10**-digits)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        ([0, 0.1, 0.2], [0.3, 0.4]),
        ([1896, 1900, 1904, 1906, 1908, 1912, 1920, 1924], [1928, 1932]),
        ([30, 10, 10, 20, 20, 70], [80, 90]),
    ],
)
def test_numbers_go_on_by_their_usual_step(x, expected):
    assert steps_ahead(named(x), 2).tolist() == expected


def test_one_value_has_no_step():
    with pytest.raises(polyev.DataError, match="no step"):
        steps_ahead(named([1, 1]), 1)


@pytest.mark.parametrize(
    ("name", "x", "timed", "periods"),
    [
        ("Year", [1990, 1991], True, {"year": 1}),
        ("x", [1990.5, 1991], True, {"year": 1}),
        ("decimal date", [1990.5, 1991], True, {"year": 1}),
        ("wavelength", [1990.5, 1991], False, {}),
        ("x", [1990, 1991], False, {}),
        ("month", [1, 2], True, {"year": 12}),
        ("quarter", [1, 2], True, {"year": 4}),
        ("day_of_year", [1, 2], True, {"week": 7, "year": 365.25}),
        ("Time (h)", [1, 2], True, {"day": 24, "week": 168}),
        ("t / s", [1, 2], True, {}),
        ("T (K)", [1, 2], False, {}),
        ("dose per day", [1, 2], False, {}),
        ("x", ["2024-01-01", "2024-02-01"], True, {"day": 1, "week": 7, "year": 365.25}),
    ],
)
def test_time_and_its_periods_are_known_by_name(name, x, timed, periods):
    data = named(x, name)
    assert (is_time(data), calendar_periods(data)) == (timed, periods)
