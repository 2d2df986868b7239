"""x as time: whether it is, the calendar's periods in its units, and the steps that come next."""

import re

import numpy as np

from polyev.base.arrays import Floats, Integers, distinct, median
from polyev.base.errors import DataError
from polyev.data.dataset import Dataset
from polyev.data.dates import DAY, HOUR, MICROSECONDS, SECOND, YEAR
from polyev.data.names import UNIT, words

# The periods of the calendar, by the unit of time that a name gives.
PERIODS = {
    "years?|yrs?": {"year": 1.0},
    "quarters?|qtr": {"year": 4.0},
    "months?": {"year": 12.0},
    "days?|doy": {"week": 7.0, "year": 365.25},
    "hours?|hrs?": {"day": 24.0, "week": 168.0},
}
TIME_WORDS = "|".join([*PERIODS, "time|date|datetime|timestamp|m?jd|weeks?|minutes?|seconds"])
# The latest values of x, which are enough to show their spacing.
LATEST = 5000
# Gaps within this share of each other are one step, as the 0.08 and 0.09 of rounded months are.
SAME_STEP = 0.25


def is_time(data: Dataset) -> bool:
    """Whether x is time: dates, decimal years, or named as time is."""
    return _is_named_as_time(data.source.x) or bool(calendar_periods(data))


def calendar_periods(data: Dataset) -> dict[str, float]:
    """The lengths of a ``day``, a ``week`` and a ``year`` in units of x, where they are known."""
    name, x, axis = data.source.x, data.x, data.source.dates
    if axis is not None:
        lengths = {"day": DAY, "week": 7 * DAY, "year": YEAR}
        return {period: length / MICROSECONDS[axis.unit] for period, length in lengths.items()}
    named = _is_named_as_time(name)
    if not named and not re.fullmatch(r"x|index|column \d+", name):
        return {}
    if x.min() >= 1500 and x.max() <= 2200 and (x % 1).any():
        return {"year": 1.0}
    if words(name) == ("decimal", "date"):
        return {"year": 1.0}
    stated_unit = words("".join(UNIT.findall(name)).strip(" /()[]"))
    for word in stated_unit or words(name):
        for unit, periods in PERIODS.items():
            if re.fullmatch(unit, {"h": "hour", "d": "day"}.get(word, word)):
                return dict(periods)
    return {}


def _is_named_as_time(name: str) -> bool:
    """A capital T is a temperature, and a dose per day is a rate."""
    timed = any(re.fullmatch(TIME_WORDS, word) for word in words(name))
    return UNIT.sub("", name) == "t" or (timed and "per" not in words(name))


def steps_ahead(data: Dataset, count: int) -> Floats:
    """The x of the next steps, at the data's own spacing and on their calendar if they have one."""
    x, axis, steps = distinct(data.x)[-LATEST:], data.source.dates, np.arange(1, count + 1)
    if len(x) < 2:
        raise DataError(f"{data.source.x} has one value, so no step to go ahead by. Give --at.")
    if axis is None:
        # The last digits of a sum such as 0.2 + 0.1 are noise.
        return np.array([float(f"{value:.15g}") for value in x[-1] + _usual_step(x) * steps])
    moments = axis.to_datetime64(x).astype(np.float64)
    if np.diff(moments).min() >= SECOND:  # x in years does not keep every microsecond
        moments = moments.round(-3)
    step = _usual_step(moments)
    ahead = None
    if step > 27 * DAY:
        ahead = _months_ahead(moments, step, steps)
    elif abs(step - DAY) <= HOUR:
        ahead = _days_ahead(moments, steps)
    return axis.elapsed(moments[-1] + step * steps if ahead is None else ahead)


def _usual_step(x: Floats) -> float:
    """The commonest gap between rising values, without the error of any rounding in them."""
    gaps = np.sort(np.diff(x))
    ends = np.searchsorted(gaps, gaps * (1 + SAME_STEP))
    first = int(np.argmax(ends - np.arange(len(gaps))))
    alike = gaps[first : ends[first]]
    step, multiples = median(alike), np.diff(x) / alike.mean()
    if 2 * np.isclose(alike, step, rtol=1e-9, atol=0).sum() > len(alike) and step >= 1:
        return step
    if np.abs(multiples - multiples.round()).max() > SAME_STEP or multiples.min() < 0.5:
        return step
    places = np.append(0, multiples.round().cumsum())
    step = float((x[-1] - x[0]) / places[-1])
    rounding = np.ptp(x - step * places)
    fraction = 1 / max(round(1 / step), 1)  # such as the twelfth of a year
    return fraction if abs(fraction - step) * places[-1] <= rounding else step


def _days_ahead(moments: Floats, steps: Integers) -> Floats:
    """The next days, less a weekend, or any other day of the week, that the data always skip."""
    clock = moments[-1] % DAY
    days = ((moments - clock) / DAY).round().astype(np.int64)
    seen, spanned = (
        np.bincount((some + 3) % 7, minlength=7)  # 1970 began on a Thursday
        for some in (days, np.arange(days[0], days[-1] + 1))
    )
    skipped = (seen == 0) & (spanned >= 3)
    skipped[5:] |= not seen[5:].any() and spanned[5:].all()
    ahead = np.busday_offset(days[-1].astype("datetime64[D]"), steps, weekmask=(~skipped).tolist())
    return np.asarray(ahead.astype(np.float64) * DAY + clock)


def _months_ahead(moments: Floats, step: float, steps: Integers) -> Floats | None:
    """The next months, quarters or years, or None if a fixed step describes the dates better."""
    months = moments.astype("datetime64[us]").astype("datetime64[M]").astype(np.int64)
    stride = round(12 * step / YEAR)
    if abs(12 * step / YEAR - stride) > 0.1:
        return None
    places = _places_in_month(np.append(months, months[-1] + stride * steps), moments)
    # Summer time moves a zoned date by an hour.
    matches = (np.abs(places[:, : len(moments)] - moments) <= HOUR).sum(axis=1)
    if matches.max() < len(moments) and not (np.diff(moments) % step).any():
        return None
    return np.asarray(places[matches.argmax(), len(moments) :])


def _places_in_month(months: Integers, moments: Floats) -> Floats:
    """A moment in each month, in a row for each habit that the dates of the first ones may have."""
    first, after = ((months + k).astype("datetime64[M]").astype("datetime64[D]") for k in (0, 1))
    last = after - np.timedelta64(1, "D")
    working = np.busday_offset(first, 0, "forward"), np.busday_offset(last, 0, "backward")
    start, end, *working_days = (days.astype(np.float64) * DAY for days in (first, last, *working))
    middle = (start + end + DAY) / 2
    day, clock = divmod(np.sort(moments - start[: len(moments)])[len(moments) // 2], DAY)
    same_day = np.minimum(start + day * DAY, end)
    days = [end, same_day, *working_days, middle // DAY * DAY, (middle - DAY / 2) // DAY * DAY]
    # Dates that follow no habit keep their usual day, so month ends come first only if they fit.
    if moments[-1] < end[len(moments) - 1]:
        days[:2] = same_day, end
    return np.array([*(np.array(days) + clock), middle])
