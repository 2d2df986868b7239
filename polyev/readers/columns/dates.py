"""Reads a column of dates as microseconds since 1970.

The whole column settles whether the day or the month comes first. No row is judged by itself.
"""

import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime

import numpy as np

from polyev.base.arrays import Flags, Floats
from polyev.base.errors import DataError, OptionError
from polyev.base.records import Record
from polyev.data.dataset import Source
from polyev.data.dates import (
    DAY,
    HOUR,
    SECOND,
    YEAR,
    date_axis,
    from_format,
    from_iso,
    to_microseconds,
    unit_length,
)
from polyev.readers.cells import is_missing

# Each is tried with a slash for every separator, and three letters for the name of a month.
DAY_FORMATS = (
    *("%Y/%m/%d", "%Y/%m", "%m/%Y", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d"),
    *("%Y/%b/%d", "%Y/%b", "%b/%Y", "%d/%b/%Y", "%b/%d/%Y", "%d/%b/%y"),
)
CLOCK_FORMATS = ("%I:%M %p", "%I:%M:%S %p", "%I:%M:%S.%f %p", "%I:%M%p")
# A date, the gap after it, and a time written as 10.15 or 10.15.30.
DOTTED_TIME = r"(\d+[-/.]\w+[-/.]\d+)([T ]+)\d\d?\.\d\d(\.\d\d)?"
_DURATION = r"(?:(\d+) days?,? )?(\d+):([0-5]\d(?::[0-5]\d)?)([.,]\d+)?"
# Marks a cell that is neither a date nor missing.
FAULT = math.inf
CODES = "%d is the day, %m the month, %b its name, %Y the year and %y its last two digits."


class Dates(Record, frozen=True):
    """A column of dates.

    Attributes
    ----------
    microseconds
        Since 1970, with NaN for a missing date and `FAULT` for what is no date.
    utc
        Whether the times state their zone, and have been converted to UTC.
    durations
        Whether they are lengths of time, and so count from zero and not from 1970.
    """

    microseconds: Floats
    utc: bool = False
    date_format: str | None = None
    durations: bool = False

    def as_x(
        self, source: Source, unit: str | None, used: Flags | bool = True
    ) -> tuple[Floats, Source]:
        """The time since the earliest date that is `used`, and the source that says so."""
        moments = self.microseconds
        if self.durations:
            unit = unit or "days"
            return moments / unit_length(unit), source.replacing(x=f"{source.x} ({unit})")
        dated = moments if np.all(used) else moments[used]
        if np.isnan(dated).all():
            return moments, source
        axis = date_axis(dated, unit, self.utc, self.date_format)
        return axis.elapsed(moments), source.replacing(dates=axis)


def offer(forms: Sequence[str]) -> str:
    """The options that give these formats."""
    import shlex

    return ", or ".join(f"--date-format {shlex.quote(form)}" for form in forms)


def parse_dates(
    cells: Sequence[str], name: str, date_format: str | None, times: Sequence[str] = ()
) -> Dates:
    """The dates in a column of text, with their `times` of day if another column holds those.

    A given format may leave out the time of day.
    """
    if times:
        cells = [d if is_missing(d) else f"{d} {t}" for d, t in zip(cells, times, strict=True)]
    first = next((cell.strip() for cell in cells if not is_missing(cell)), "")
    _check_format(date_format or "")
    if re.fullmatch(_DURATION, first) and (durations := _durations(cells, name, date_format)):
        return durations
    if date_format is not None and re.search("%[HIMXcT]", date_format):
        moments = _convert(cells, lambda cell: parse_as(cell, date_format))
        _check_wrapping(moments, name, date_format)
        return Dates(moments, "%z" in date_format, date_format)
    if first.find(":") in (1, 2):
        raise DataError(
            f"{name} holds times with no date. If they are durations, or all fall on one day, give "
            f"{offer(['%H:%M:%S'] if first.count(':') > 1 else ['%H:%M', '%M:%S'])}."
        )
    if dotted := re.fullmatch(DOTTED_TIME, first):
        day_format = (
            date_format or _settle_days([c.strip()[: dotted.end(1)] for c in cells], name)[1]
        )
        clock_format = "%H.%M.%S" if dotted[3] else "%H.%M"
        raise DataError(
            f"the times in {name}, as in {first}, have a point, which may mark minutes or a "
            f"fraction. For minutes, give {offer([f'{day_format}{dotted[2]}{clock_format}'])}."
        )
    # Days and times of day repeat far more than whole cells do, so each is parsed by itself.
    cuts = [cell.find(":") - 2 if ":" in cell else len(cell) for cell in cells]
    days = [cell[:cut] for cell, cut in zip(cells, cuts, strict=True)]
    clocks = [cell[cut:] for cell, cut in zip(cells, cuts, strict=True)]
    if date_format is None:
        moments, written = _settle_days(days, name)
    else:
        written = date_format
        moments = _convert(days, lambda day: parse_as(day.rstrip(" ,T"), date_format))
    _check_wrapping(moments, name, written or "")
    zones: set[bool] = set()
    moments += _convert(clocks, lambda clock: _parse_clock(clock, zones))
    if len(zones) > 1:
        raise DataError("only some of the times state their zone. Write them all one way.")
    return Dates(moments, True in zones, written)


def _check_format(date_format: str) -> None:
    """Refuse the slips that `strptime` takes without a word."""
    codes = set(re.findall("%(.)", date_format))
    if ("I" in codes) != ("p" in codes):
        raise OptionError("in --date-format, write the hour as %H, or as %I with %p for AM or PM.")
    if "M" in codes and codes & set("dyY") and not codes & set("HI"):
        raise OptionError("in --date-format, %M is the minute. Write %m for the month.")
    if "d" in codes and codes & set("yY") and not codes & set("mbB"):
        raise OptionError("--date-format has a year and a day, but no month. Add %m.")


def _durations(cells: Sequence[str], name: str, date_format: str | None) -> Dates | None:
    """Lengths of time, such as 25:30:00 or 1 day, 1:30:00; or None if a clock could show them."""
    found = {cell: re.fullmatch(_DURATION, cell.strip()) for cell in set(cells)}
    matches = [match for match in found.values() if match]
    in_minutes = (date_format or "").startswith("%M")
    if not any(match[1] or int(match[2]) >= (60 if in_minutes else 24) for match in matches):
        return None
    if date_format is None and not all(":" in match[3] for match in matches):
        raise DataError(
            f"{name} holds durations in hours and minutes, or in minutes and seconds. "
            f"Say which you mean: {offer(['%H:%M', '%M:%S'])}"
        )

    def length(cell: str) -> float:
        if not (match := found[cell]):
            return math.nan if is_missing(cell) else FAULT
        seconds = int(match[2]) * 60 + int(match[3][:2])
        if not in_minutes or ":" in match[3]:
            seconds = seconds * 60 + int(match[3][3:] or 0)
        fraction = float((match[4] or "0").replace(",", "."))
        return int(match[1] or 0) * DAY + (seconds + fraction) * SECOND

    return Dates(_convert(cells, length), durations=True)


def _convert(cells: Sequence[str], parse: Callable[[str], float]) -> Floats:
    """Each cell's value, with each distinct cell parsed once."""
    values = {cell: parse(cell) for cell in set(cells)}
    return np.fromiter(map(values.__getitem__, cells), np.float64, len(cells))


def parse_as(text: str, date_format: str) -> float:
    """A date in a stated format, NaN if it is missing, or `FAULT`."""
    text = text.strip()
    try:
        # A spreadsheet saves 01022024 as 1022024, which would be read as 10 February.
        if text.isdecimal() and not date_format.startswith("%Y"):
            width = len(datetime(2000, 1, 1).strftime(date_format))
            text = text.zfill(width) if len(text) == width - 1 else text
        return to_microseconds(from_format(text, date_format))
    except ValueError, re.error:
        return math.nan if is_missing(text) else FAULT


def _settle_days(days: Sequence[str], name: str) -> tuple[Floats, str | None]:
    """The days, read in the one format that fits most of them, and that format."""
    slashed = {day: _slashed(day) for day in dict.fromkeys(days) if not is_missing(day)}
    texts = list(slashed.values())
    probes = texts[:5] + texts[-5:]
    formats = [f for f in DAY_FORMATS if any(parse_as(text, f) != FAULT for text in probes)]
    if not formats:
        return _convert(days, lambda day: FAULT if day in slashed else math.nan), None
    readings = {form: [parse_as(text, form) for text in texts] for form in formats}
    fewest = min(values.count(FAULT) for values in readings.values())
    best = [form for form in formats if readings[form].count(FAULT) == fewest]
    # 13-01-24 may start with its year, unless that alone puts the rows out of sequence.
    rising = [form for form in best if is_in_sequence(readings[form])]
    if rising and "%y/%m/%d" in best and "%y/%m/%d" not in rising:
        best.remove("%y/%m/%d")
    example = next(iter(slashed)).strip(" ,T")
    written = [_with_separators(form, example) for form in best]
    if len(best) > 1:
        raise DataError(
            f"the dates in {name}, such as {example}, can be read in more than one way. "
            f"Say which you mean (%d is the day and %m the month): {offer(written)}"
        )
    values = dict(zip(slashed, readings[best[0]], strict=True))
    return _convert(days, lambda day: values.get(day, math.nan)), written[0]


def _slashed(day: str) -> str:
    """``3 Sept. 2024`` as ``3/Sep/2024``."""
    parts = re.findall(r"\d+|[^\W\d]+", day.rstrip(" ,T") if day[-2:-1].isdigit() else day)
    return "/".join(part if part.isdecimal() else part[:3] for part in parts)


def is_in_sequence(moments: Sequence[float] | Floats) -> bool:
    """Whether the finite values only rise, or only fall."""
    steps = np.diff(np.extract(np.isfinite(moments), moments))
    return bool((steps >= 0).all() or (steps <= 0).all())


def _with_separators(date_format: str, example: str) -> str:
    """A slashed format, with the separators that the file uses."""
    first, *rest = date_format.split("/")
    separators = [*re.findall(r"\W+", example), "", ""]
    return first + "".join(gap + field for gap, field in zip(separators, rest, strict=False))


def _check_wrapping(moments: Floats, name: str, date_format: str) -> None:
    """Refuse dates that run on past midnight, a new year or a century which their format lacks."""
    if re.search("%[YGc]", date_format) or not len(dated := moments[np.isfinite(moments)]):
        return
    if not re.search("%[yxD]", date_format):
        days, hours = (re.search(codes, date_format) for codes in ("%[dmbBjUW]", "%[HIX]"))
        period = YEAR if days else DAY if hours else HOUR
        steps = np.diff(list(dict.fromkeys(dated)))
        if (steps < 0).sum() == 1 and steps.min() + period <= 2 * steps.max():
            part = "year" if days else "day" if hours else "hour"
            raise DataError(f"{name} seems to run on into the next {part}. Write the {part} too.")
        return
    # `strptime` may put a year of two digits a century ahead, as it does 68.
    wrapped = np.ptp(dated) > 50 * YEAR and not is_in_sequence(list(dict.fromkeys(dated)))
    if wrapped or dated.max() >= to_microseconds(datetime(2050, 1, 1)):
        raise DataError(
            f"the years in {name} have two digits, and could be in either century. Write all four."
        )


def _parse_clock(clock: str, zones: set[bool]) -> float:
    """The microseconds since midnight. Whether the time states its zone is added to `zones`."""
    text = re.sub(r" ?(UTC|GMT)$", "Z", clock.strip(" T"))
    if text in ("", "24:00", "24:00:00"):
        return DAY if text else 0
    try:
        moment = from_iso(f"1970-01-01T{'0' if text[1:2] == ':' else ''}{text}")
    except ValueError:
        others = (parse_as(text, form) for form in CLOCK_FORMATS)
        return next((other % DAY for other in others if math.isfinite(other)), FAULT)
    zones.add(moment.tzinfo is not None)
    return to_microseconds(moment)
