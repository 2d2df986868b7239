"""Numbers and names as people read them."""

import math
from decimal import Decimal

from polyev.data.dataset import Source
from polyev.data.dates import DAY, MICROSECONDS
from polyev.numerics import exact


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() or c == "\u00a0" else ascii(c)[1:-1] for c in text)


def significant(value: float | None, digits: int = 4) -> str:
    """A number to some significant digits, or a dash if there is none."""
    if value is None or not math.isfinite(value):
        return "-"
    return f"{value:.0f}" if 10**digits <= abs(value) + 0.5 < 1e7 else f"{value + 0:.{digits}g}"


def fixed(value: float, decimals: int = 4) -> str:
    """A log-likelihood or the like: fixed decimals while they fit in a column."""
    room = 9 - len(f"{abs(value):.0f}") if math.isfinite(value) else -1
    return f"{value:.{min(decimals, room)}f}" if room >= 0 else significant(value, 5)


def to_within(value: float, error: float) -> str:
    """A value, down to the third digit of its error."""
    if not (math.isfinite(value) and math.isfinite(error) and error and value):
        return significant(value, 10 if math.isfinite(error) else 5)
    size, place = (math.floor(math.log10(abs(number))) for number in (value, error))
    digits = min(max(size - place + 3, 1), 16)
    if -5 < size < max(digits, 7) and digits - size < 18:
        return f"{value:.{max(digits - size - 1, 0)}f}"
    return f"{value:.{digits - 1}e}"


def x_text(x: float, source: Source, error: float | None = None) -> str:
    """A value of x: its date, or a number to suit its error, or else with every digit."""
    if not math.isfinite(x):
        return "-"
    if source.dates is not None:
        text = source.dates.to_text(x)
        days = (error or 0) * MICROSECONDS[source.dates.unit] / DAY
        return text.partition("T")[0] if days >= 1 else text
    return f"{x:.15g}" if error is None else to_within(x, error)


def from_log(log_value: float) -> str:
    """exp(log_value) to three digits, even where a float would underflow."""
    if abs(log_value) < 700:
        return f"{math.exp(log_value):.3g}"
    if not math.isfinite(log_value):
        return "0"
    log10 = log_value / math.log(10)
    if abs(log10) >= 1e6:
        return f"10^{log10:.2g}"
    mantissa, _, carry = f"{10 ** (log10 % 1):.2e}".partition("e")
    return f"{mantissa}e{math.floor(log10) + int(carry):+d}"


def chance(probability: float) -> str:
    """A probability in a sentence. It never rounds to certainty."""
    if probability > 0.9995:
        return "over 0.999"
    if probability < 0.001:
        return "under 0.001"
    return f"{probability:.3f}" if not 0.01 <= probability < 0.99 else f"{probability:.2f}"


def rounded(value: Decimal, place: int) -> Decimal:
    """The value to a multiple of 10^place."""
    with exact.precision(max(value.adjusted() - place, 0) + 3):
        return value.quantize(Decimal(1).scaleb(place)).normalize()


def literal(value: Decimal) -> str:
    """Every digit of a decimal, with an exponent only where it is very large or small."""
    return f"{value:f}" if -5 < value.adjusted() < 12 else f"{value:e}"
