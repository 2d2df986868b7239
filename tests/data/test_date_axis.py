"""Dates to x and back."""

import random
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

import polyev
from polyev.data.dataset import Source
from polyev.data.dates import DateAxis, x_value

DAYS = Source(dates=DateAxis(datetime(2024, 1, 1), "days", "%d/%m/%Y"))


@pytest.mark.parametrize(
    ("value", "x"),
    [
        ("2024-03-01", 60),
        ("2024-03", 60),
        ("20240301", 60),
        ("01/03/2024", 60),
        ("2024-03-01T12:00", 60.5),
        ("2024-03-01T13:00+01:00", 60.5),
        (date(2024, 3, 1), 60),
        (datetime(2023, 12, 31, 18), -0.25),
        (np.datetime64("2024-03-01"), 60),
        ("2025", 366),
        (2025.0, 366),
        ("2024.5", 183),
    ],
)
def test_what_a_user_types_among_dates(value, x):
    assert x_value(DAYS, value) == x


@pytest.mark.parametrize(
    ("source", "value"),
    [(DAYS, "60"), (DAYS, "2024-13"), (DAYS, "soon"), (Source(), "2024-03-01"), (Source(), "nan")],
)
def test_a_value_of_the_wrong_kind_is_refused(source, value):
    with pytest.raises(polyev.OptionError, match=repr(value)):
        x_value(source, value)


@pytest.mark.parametrize("unit", ["years", "days", "hours", "seconds"])
def test_whole_seconds_survive_the_round_trip(unit):
    pick, axis = random.Random(unit), DateAxis(datetime(1880, 1, 15, 6), unit)
    for _ in range(200):
        moment = datetime(1700, 1, 1) + timedelta(seconds=pick.randrange(2 * 10**10))
        assert datetime.fromisoformat(axis.to_text(axis.to_x(moment))) == moment


def test_text_is_as_short_as_suits_the_unit():
    years = DateAxis(datetime(2000, 1, 1), "years")
    assert [years.to_text(x) for x in (0, 1, np.pi)] == [
        "2000-01-01",
        "2000-12-31T06:00",
        "2003-02-21",
    ]
    assert years.to_text(10_000.0).startswith("12000-")
    assert years.to_text(1e70) == "1e+70 years from 2000-01-01"
    assert DateAxis(years.origin, "seconds").to_text(1.25) == "2000-01-01T00:00:01.25"


def test_many_zoned_dates_keep_only_the_digits_that_they_need():
    axis = DateAxis(datetime(1961, 3, 1, tzinfo=UTC), "seconds")
    texts = ["1950-01-01", "2031-07-04T06:00Z", "2031-07-04T06:07:08Z", "1961-03-01T00:00:00.5Z"]
    assert axis.to_texts(np.array(list(map(axis.to_x, texts)))).tolist() == texts


def test_dates_for_an_axis():
    dates = DAYS.dates.to_datetime64([60.5, np.nan])
    assert (dates[0], np.isnat(dates[1])) == (np.datetime64("2024-03-01T12"), True)
