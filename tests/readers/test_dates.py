"""Dates as x, in the ways that people write them."""

import io
import json
import random
import warnings
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import polyev

DAYS = [datetime(2023, 11, 20), datetime(2023, 12, 1), datetime(2024, 2, 29), datetime(2024, 3, 5)]
ELAPSED = [0, 11, 101, 106]


def table(cells, header="day,level", separator=","):
    quoted = (f'"{cell}"' if separator in cell else cell for cell in cells)
    return header + "\n" + "".join(f"{cell}{separator}{k}.5\n" for k, cell in enumerate(quoted))


def written(form, moments=DAYS):
    return [moment.strftime(form) for moment in moments]


DAY_FORMS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"),
    *("%d-%m-%Y", "%d/%m/%y", "%m/%d/%y", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%d%b%Y"),
    "%Y-%b-%d",
]


@pytest.mark.parametrize("form", DAY_FORMS)
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_any_form_gives_days_since_the_first(read, form, separator):
    data = read(table(written(form), f"day{separator}level", separator))
    axis = data.source.dates
    assert (data.x.tolist(), axis.origin, axis.unit) == (ELAPSED, DAYS[0], "days")


@pytest.mark.parametrize("seed", range(40))
def test_random_moments_read_back_exactly(read, seed):
    pick = random.Random(seed)
    start = datetime(pick.randrange(1970, 2030), 1, 13)
    moments = [start + timedelta(seconds=pick.randrange(10**8)) for _ in range(30)]
    clock = pick.choice([" %H:%M:%S", "T%H:%M:%S", " %I:%M:%S %p", " %H:%M:%S.%f", " %H:%M:%SZ"])
    form = pick.choice([form for form in DAY_FORMS if "%y" not in form and form != "%Y%m%d"])
    data = read(table(written(form + clock, moments)), time_unit="seconds")
    assert data.x.tolist() == [(moment - min(moments)).total_seconds() for moment in moments]


@pytest.mark.parametrize("form", ["%Y-%m", "%Y-%b", "%Y%m", "%b %Y", "%m/%Y"])
def test_months_over_two_years_are_counted_in_years(read, form):
    data = read(table(written(form, [datetime(year, 3, 1) for year in (1880, 1881, 1884)])))
    assert (data.x.tolist(), data.source.dates.unit) == ([0, 365 / 365.25, 4], "years")


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y%m%d"])
def test_a_column_of_dates_is_x_wherever_it_stands(read, form):
    rows = "".join(f"{k}.5,0.1,{day}\n" for k, day in enumerate(written(form)))
    data = read("level,level_sd,date\n" + rows)
    assert (data.x.tolist(), data.source.y, data.source.sigma) == (ELAPSED, "level", "level_sd")


@pytest.mark.parametrize("day", ["2024-01-13", "13/01/2024", "20240113"])
def test_times_of_day_in_the_next_column_belong_to_the_dates(read, day):
    rows = "".join(f"{day},{clock},1.5\n" for clock in ("9:30", "10:00", "12:30"))
    data = read("Date,Time,level\n" + rows, time_unit="hours")
    assert (data.x.tolist(), data.source.unused) == ([0, 0.5, 3], ())


def test_zones_are_counted_in_utc(read):
    cells = ["2024-03-31T01:00+01:00", "2024-03-31T03:00+02:00", "2024-03-31T03:00Z"]
    data = read(table(cells), time_unit="hours")
    assert (data.x.tolist(), data.source.dates.to_text(1)) == ([0, 1, 3], "2024-03-31T01:00Z")


def test_dates_in_json_and_mat_files(read):
    assert read(json.dumps({"a": ELAPSED, "when": written("%Y-%m-%d")})).x.tolist() == ELAPSED
    buffer = io.BytesIO()
    savemat(buffer, {"x": np.array(written("%Y%m%d"), float), "y": ELAPSED})
    assert read(buffer.getvalue()).x.tolist() == ELAPSED


def test_a_stated_format_settles_the_matter(read):
    text = table(["01/02/2024 06:00", "01/03/2024 06:00"])
    assert read(text, date_format="%d/%m/%Y").x.tolist() == [0, 29]
    assert read(text, date_format="%m/%d/%Y %H:%M").x.tolist() == [0, 1]
    assert read(table(written("%a %j of %Y")), date_format="%a %j of %Y").x.tolist() == ELAPSED
    assert read(table(["6:00", "18:00"]), date_format="%H:%M").x.tolist() == [0, 0.5]
    assert read(table(written("%Y%m%d")), date_format="none").x[0] == 20231120


@pytest.mark.parametrize("cells", [["150000", "300000", "450000"], ["1700000000", "1700000060"]])
def test_other_long_numbers_stay_numbers(read, cells):
    assert read(table(cells, "time,y")).x.tolist() == list(map(float, cells))


def test_serial_dates_stay_numbers_with_a_warning(read):
    data = read("level,date\n1.5,45304\n2.5,45306\n")
    assert (data.x.tolist(), data.source.notices[0].code) == ([45304, 45306], "day_numbers")


def test_the_one_day_of_an_experiment_is_not_its_x(read):
    data = read("date,conc,signal\n2024-01-13,1,2\n2024-01-13,2,4\n2024-01-13,3,7\n")
    assert (data.x.tolist(), data.source.unused) == ([1, 2, 3], ("date",))


def test_rows_that_lack_a_date_or_a_value_are_dropped(read):
    data = read("day,v\n13/01/2024,\n14/01/2024,1\n,2\n16/01/2024,3\n17/01/2024,\n\nMean,2\n")
    assert (data.x.tolist(), data.source.dropped_lines) == ([0, 2], (2, 4, 6))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01.02.2024", "01.03.2024"], "--date-format %d.%m.%Y, or --date-format %m.%d.%Y"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "line 4.*01/15/2024"),
        (["2023-02-27", "2023-02-28", "2023-02-30"], "line 4.*2023-02-30"),
        (["20230227", "20230228", "20231301"], "line 4.*20231301"),
        (["2024-01-01T00:00Z", "2024-01-01T01:00"], "zone"),
        (["24/01/15", "24/01/16", "24/01/17"], "%y/%m/%d"),
        (["13-06-15", "14-06-15", "15-06-15"], "%y-%m-%d"),
        (["13-01-01", "13-07-01", "14-01-01", "14-07-01"], "%y-%m-%d"),
        (["2024-05-03 08.00", "2024-05-03 10.15"], "point.*--date-format '%Y-%m-%d %H.%M'"),
        (["13.05.2024 8.00.30", "13.05.2024 10.15.00"], "--date-format '%d.%m.%Y %H.%M.%S'"),
        (["2024-05-03 08:00", "2024-05-03 10.15"], "line 3.*10.15"),
        (["2024-05-03T08:00", "2024-05-03T10:15.5"], "line 3.*10:15.5"),
        (["2024-05-03 10-15", "2024-05-03 11-20"], "line 2.*10-15.*--date-format"),
        (["2009-10", "2010-11", "2011-12"], "two years.*--date-format %Y-%m"),
        (["2023.09", "2023.1", "2023.11", "2024.01"], "years and months.*--date-format none"),
        (["0:30", "25:30"], "%H:%M, or --date-format %M:%S"),
        (["13/01/67", "14/01/68", "15/01/69"], "century"),
        (["2024M01", "2024M02"], "--date-format"),
        (["Jan-24", "Feb-24"], "--date-format"),
        (["240130", "240131", "240201"], "Give --date-format %y%m%d, or.*--date-format none"),
        (["30012024", "31012024", "1022024"], "Give --date-format %d%m%Y, or"),
        (["2023364", "2023365", "2024001"], "--date-format %Y%j"),
        (["01 02 2024", "01 03 2024"], "--date-format '%d %m %Y'"),
        (["10:00:00", "10:00:30"], "--date-format %H:%M:%S"),
    ],
)
def test_refuses_by_cause(read, cells, message):
    with pytest.raises(polyev.DataError, match=message):
        read(table(cells, "date,level"))


def test_a_range_of_dates_takes_in_the_whole_of_its_ends(read):
    text = table(written("%Y-%m-%d 18:00"))
    assert read(text, x_range=("2023-12", "2024-02-29")).x.tolist() == [0, 90]
    assert read(text, x_range=(2024, 2024)).x.tolist() == [0, 5]


def test_a_date_may_have_lost_its_leading_zero(read):
    assert read(table(["31012024", "1022024"]), date_format="%d%m%Y").x.tolist() == [0, 1]
    assert read(table(["1112024", "1122024"]), date_format="%m%d%Y").x.tolist() == [0, 1]


def test_julian_days_stay_numbers(read):
    assert read(table(["2460310", "2460312"], "date,level")).x.tolist() == [2460310, 2460312]


def test_dilutions_are_no_dates(read):
    with pytest.raises(polyev.DataError, match="'1/1000', which is not a number"):
        read(table(["1/1000", "1/2000", "1/4000"], "dilution,signal"))


def test_times_with_a_point_need_their_format(read):
    one_column = table(["2024-05-03 08.00", "2024-05-03 10.15"], "when,level")
    two_columns = "date,time,level\n2024-05-03,08.00,1\n2024-05-03,10.15,2\n"
    for text in (one_column, two_columns):
        with pytest.raises(polyev.DataError, match=r"--date-format '%Y-%m-%d %H\.%M'"):
            read(text)
        assert read(text, date_format="%Y-%m-%d %H.%M", time_unit="hours").x.tolist() == [0, 2.25]
    with pytest.raises(polyev.OptionError, match="is not one"):
        read(table(written("%Y-%m-%d")), x_range=("2023-12-01 10.15", 2025))


@pytest.mark.parametrize("years", [(60, 66, 72), (40, 70, 80)])
@pytest.mark.parametrize("clock", ["", " %H:%M"])
def test_a_stated_format_does_not_settle_the_century(read, years, clock):
    cells = written("%d/%m/%y" + clock, [datetime(1900 + year, 6, 15) for year in years])
    with pytest.raises(polyev.DataError, match="century"):
        read(table(cells), date_format="%d/%m/%y" + clock)


@pytest.mark.parametrize(
    ("form", "day"), [("%Y-%W", 6), ("%Y-%U", 5), ("%G-%V", 6), ("%Y-%V", 6), ("%G-W%V", 6)]
)
def test_a_week_stands_for_its_first_day(read, form, day):
    starts = [datetime(2023, 3, day) + timedelta(weeks=k) for k in (0, 1, 50)]
    data = read(table(written(form, starts)), date_format=form)
    assert (data.x.tolist(), data.source.dates.origin) == ([0, 7, 350], starts[0])


@pytest.mark.parametrize("cells", [["2023-01", "2023-02"], ["202351", "202352", "202401"]])
def test_weeks_are_not_taken_for_months_or_numbers(read, cells):
    with pytest.raises(polyev.DataError, match=r"--date-format %G-?%V"):
        read(table(cells, "week,level"))


@pytest.mark.parametrize(
    "form", ["%d/%M/%Y", "%d/%m/%Y %I:%M", "%d/%m/%Y %H:%M %p", "%Y-%M", "%Y-%d"]
)
def test_a_slip_in_a_format_is_refused(read, form):
    with pytest.raises(polyev.OptionError, match="--date-format"):
        read(table(written(form)), date_format=form)


@pytest.mark.parametrize(
    ("cells", "form"),
    [
        (["0:30:00", "23:00:00", "49:15:00"], None),
        (["0:30:00", "23:00:00", "49:15:00"], "%H:%M:%S"),
        (["0 days 00:30:00", "0 days 23:00:00", "2 days 01:15:00"], None),
        (["0:30", "23:00", "49:15"], "%H:%M"),
        (["30:00", "1380:00", "2955:00"], "%M:%S"),
    ],
)
def test_durations_are_numbers_in_the_unit_of_time(read, cells, form):
    data = read(table(cells, "elapsed,level"), date_format=form, time_unit="hours")
    assert (data.x.tolist(), data.source.dates) == ([0.5, 23, 49.25], None)


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split"])
@pytest.mark.parametrize(("name", "hour"), [("date", 6), ("when", 6), ("sampled", 0)])
def test_pandas_milliseconds_are_dates(read, orient, name, hour):
    moments = [day + timedelta(hours=hour) for day in DAYS]
    frame = pd.DataFrame({"level": [1.5, 2, 3, 4], name: moments})
    with warnings.catch_warnings(action="ignore"):
        text = (frame if orient == "records" else frame.set_index(name)).to_json(orient=orient)
    data = read(text)
    assert (data.x.tolist(), data.source.dates.origin) == (ELAPSED, moments[0])
    assert read(text, y="level", date_format="none").source.dates is None


@pytest.mark.parametrize(
    ("cells", "form", "part"),
    [
        (["22:00", "23:00", "00:00", "01:00"], "%H:%M", "day"),
        (["58:00", "59:00", "00:00"], "%M:%S", "hour"),
        (["30/12", "31/12", "01/01", "02/01"], "%d/%m", "year"),
    ],
)
def test_what_runs_on_past_the_end_of_its_format_is_refused(read, cells, form, part):
    with pytest.raises(polyev.DataError, match=f"into the next {part}"):
        read(table(cells), date_format=form)


@pytest.mark.filterwarnings("error")
def test_days_with_no_year_fall_in_1900(read):
    data = read(table(["27/02", "01/03", "05/03"]), date_format="%d/%m")
    assert (data.x.tolist(), data.source.dates.to_text(0)) == ([0, 2, 6], "1900-02-27")


def test_the_times_of_one_day_may_come_in_any_sequence(read):
    cells = ["14:00", "15:00", "09:00", "10:00"]
    assert read(table(cells), date_format="%H:%M", time_unit="hours").x.tolist() == [5, 6, 0, 1]


def test_a_week_that_its_year_lacks_is_refused(read):
    text = table(["2020-52", "2020-53", "2021-01"])
    assert read(text, date_format="%G-%V").x.tolist() == [0, 7, 14]
    with pytest.raises(polyev.DataError, match=r"line 3.*2020-53"):
        read(text, date_format="%Y-%W")


def test_decimal_years_are_no_months(read):
    years = [2023.04, 2023.12, 2023.21]
    assert read(table(map(str, years), "date,level")).x.tolist() == years


def test_milliseconds_are_dates_on_either_side_of_1970_but_not_if_all_are_small(read):
    day = 86_400_000
    around = read(json.dumps({"date": [-400 * day + 5, 5, 200 * day + 5], "v": [1, 2, 3]}))
    assert around.x.tolist() == [0, 400, 600]
    durations = read(json.dumps({"x": [day, 2 * day], "y": [1, 2]}))
    assert (durations.x.tolist(), durations.source.dates) == ([day, 2 * day], None)
