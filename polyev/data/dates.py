"""Dates as x: the time since an origin, in a unit.

On their way to x, dates are floats that count microseconds since 1970, with NaN for a missing one.
"""

import math
import re
from datetime import UTC, datetime, timedelta
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polyev.base.arrays import Floats
from polyev.base.errors import DataError, OptionError, listing
from polyev.base.records import Record

SECOND = 10**6
HOUR = 3600 * SECOND
DAY = 24 * HOUR
YEAR = 365.25 * DAY
MICROSECONDS = {"years": YEAR, "days": DAY, "hours": HOUR, "seconds": SECOND}
EPOCH = datetime(1970, 1, 1)
EARLIEST = (datetime.min - EPOCH) // timedelta.resolution
# About 290,000 years, beyond which NumPy's dates overflow.
FURTHEST = 9e18
# The step to which a time that is not round is cut, under each unit.
USUAL_STEP = {"years": DAY, "days": 60 * SECOND, "hours": SECOND, "seconds": 1}


class DateAxis(Record, frozen=True, eq=True):
    """How x stands for dates.

    Attributes
    ----------
    origin
        The date at which x is 0. It is in UTC if the file's times state their zone.
    unit
        ``years`` (of 365.25 days), ``days``, ``hours`` or ``seconds``.
    date_format
        How the file writes its dates, in `strptime` codes, if not as ISO does.
    """

    origin: datetime
    unit: str
    date_format: str | None = None

    def to_x(self, value: str | float | datetime) -> float:
        """The x of a date. A year or a month stands for its first moment."""
        start, _ = period(value, self.date_format)
        return (start - to_microseconds(self.origin)) / unit_length(self.unit)

    def elapsed(self, microseconds: Floats) -> Floats:
        """The x of each date in an array of microseconds since 1970."""
        return (microseconds - to_microseconds(self.origin)) / unit_length(self.unit)

    def to_datetime64(self, x: ArrayLike) -> NDArray[np.datetime64]:
        """The dates at x, for the axis of a figure. NaN becomes NaT."""
        moments = np.asarray(x, float) * MICROSECONDS[self.unit] + to_microseconds(self.origin)
        return np.asarray(np.clip(moments, -FURTHEST, FURTHEST).round().astype("datetime64[us]"))

    def to_dates(self, x: Floats) -> NDArray[np.datetime64]:
        """The dates at x, or NaT. A whole second is exact, and any other time is cut to suit."""
        elapsed = x * MICROSECONDS[self.unit]
        known = np.abs(elapsed) < FURTHEST
        elapsed = np.where(known, elapsed, 0)
        slack = (4 * np.spacing(np.abs(elapsed))).astype(np.int64)  # what x may have rounded away
        counts = elapsed.round().astype(np.int64) + round(to_microseconds(self.origin)) + slack
        counts -= counts % np.where(counts % SECOND <= 2 * slack, SECOND, USUAL_STEP[self.unit])
        return np.where(known, counts.astype("datetime64[us]"), np.datetime64("NaT", "us"))

    def to_texts(self, x: Floats) -> NDArray[Any]:
        """The ISO dates at x, each with no more digits than it needs."""
        dates, texts = self.to_dates(x), np.empty(len(x), object)
        zone: Any = "UTC" if self.origin.tzinfo else "naive"
        for start in range(0, len(x), 2**16):  # NumPy sets aside 250 bytes for each
            rows = slice(start, start + 2**16)
            texts[rows] = np.datetime_as_string(dates[rows], "auto", zone)
        fractional, far = dates != dates.astype("datetime64[s]"), np.isnat(dates)
        texts[fractional] = [re.sub("0+(?=Z?$)", "", text) for text in texts[fractional]]
        texts[far] = [f"{each:g} {self.unit} from {self.to_text(0)}" for each in x[far]]
        return texts

    def to_text(self, x: float) -> str:
        """The ISO date at one x."""
        return str(self.to_texts(np.array([x], float))[0])


def unit_length(unit: str) -> float:
    """The microseconds in a unit of time that a user named."""
    if unit not in MICROSECONDS:
        raise OptionError(f"--time-unit must be one of {listing([*MICROSECONDS])}, not {unit!r}.")
    return MICROSECONDS[unit]


def date_axis(
    microseconds: Floats, unit: str | None, utc: bool, date_format: str | None
) -> DateAxis:
    """The axis that starts at the earliest of some dates: in years if they span over two."""
    first, last = np.nanmin(microseconds), np.nanmax(microseconds)
    if unit is None:
        unit = "years" if last - first > 2 * YEAR else "days"
    if first < EARLIEST or last > to_microseconds(datetime.max):
        raise DataError(
            "a date lies outside the years 1 to 9999. Correct it, or give x as numbers."
        )
    origin = EPOCH + timedelta(microseconds=int(first))
    return DateAxis(origin.replace(tzinfo=UTC) if utc else origin, unit, date_format)


def to_microseconds(moment: datetime) -> float:
    """The microseconds since 1970. A time that states its zone is counted in UTC."""
    epoch = EPOCH if moment.tzinfo is None else EPOCH.replace(tzinfo=UTC)
    return float((moment - epoch) // timedelta.resolution)


def from_iso(text: str) -> datetime:
    """As `fromisoformat`, less its reading of the time 10.15 as a fraction, and 10-15 as a zone."""
    if re.search(r"[T ]\d\d(:?\d\d)?[.,]|^.{10}\D\d\d-", text):
        raise ValueError(text)
    return datetime.fromisoformat(text)


def from_format(text: str, date_format: str) -> datetime:
    """As `strptime`, which ignores a week that has no weekday. Here it stands for its first day."""
    if re.search("%[UWV]", date_format) and not re.search("%[aAuwdj]", date_format):
        text, date_format = f"{text} {7 if '%U' in date_format else 1}", f"{date_format} %u"
    if "%d" in date_format and not re.search("%[yYG]", date_format):  # which Python 3.15 refuses
        text, date_format = f"{text} 1900", f"{date_format} %Y"
    if "%V" in date_format:  # ISO's weeks have a year of their own
        date_format = date_format.replace("%Y", "%G")
    moment = datetime.strptime(text, date_format)
    if re.search("53 [17]$", text) and "53" not in moment.strftime(date_format):
        raise ValueError(text)  # that year has no such week
    return moment


def period(value: str | float | datetime, date_format: str | None = None) -> tuple[float, float]:
    """The first and last microsecond of a year, a month, a day or a moment that a user gave."""
    text = str(value).strip()
    if not isinstance(value, str):
        text = text.removesuffix(".0")
    try:
        start, length = _start_and_length(text, date_format)
    except ValueError, re.error:
        raise OptionError(
            f"x is dates, and {text!r} is not one. "
            "Write it as 2030, 2030-06, 2030-06-15 or 2030-06-15T12:00."
        ) from None
    return start, start + max(length - 1, 0)


def _start_and_length(text: str, date_format: str | None) -> tuple[float, float]:
    if parts := re.fullmatch(r"(\d{4})(?:-?(0[1-9]|1[0-2])|(\.\d+))?", text):
        first = 12 * (int(parts[1]) - 1970) + int(parts[2] or 1) - 1
        months = np.array([first, first + (1 if parts[2] else 12)], "datetime64[M]")
        start, end = months.astype("datetime64[us]").astype(float).tolist()
        return (start + float(parts[3]) * (end - start), 0) if parts[3] else (start, end - start)
    try:
        moment = from_iso(text)
    except ValueError:
        if date_format is None:
            raise
        moment = from_format(text, date_format)
    start = to_microseconds(moment)
    return start, DAY if start % DAY == 0 and ":" not in text else 0


class NamedX(Protocol):
    """The name of x, and how it stands for dates if it does. A dataset's source is one."""

    @property
    def x(self) -> str: ...
    @property
    def dates(self) -> DateAxis | None: ...


def x_value(source: NamedX, value: str | float | datetime) -> float:
    """The x that a user means by a value: a date if x is dates, and otherwise a number.

    Among dates, 2030 is the start of that year and 2030.5 is its middle. No number is taken as a
    count of days or years from the origin, since nothing would tell it from a year.
    """
    if source.dates is not None:
        return source.dates.to_x(value)
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise OptionError(
            f"{source.x} holds numbers, and {str(value)!r} is not a finite number. "
            "Give one such as 12.5."
        )
    return number
