"""What a term may quote when it describes itself."""

from collections.abc import Callable

from polyev.base.arrays import Floats
from polyev.base.records import Record


def rounded(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, without an exponent where a reader expects none."""
    value = float(f"{value:.{digits}g}")
    return (
        f"{value:,.0f}"
        if 1e4 <= abs(value) < 1e9 and value % 1 == 0
        else f"{value:.{max(digits, 6)}g}"
    )


class Findings(Record, frozen=True):
    """The fit, in the terms of its owner.

    Attributes
    ----------
    x_name, x_unit
        What x is called, and the unit that a distance along it has, which may be empty.
    ends : (2,)
        The lowest and the highest x.
    sd, curve
        A sound reading's standard deviation, and the fitted curve, at any x. There is no curve
        where it is not the signal itself but its log.
    size
        A standard deviation as text.
    over_stated
        The scale of the noise over the stated one, or None if none was stated.
    strays
        The places of the strays in words, such as ``lines 4 and 9``, and how many there are.
    """

    x_name: str
    x_unit: str
    ends: Floats
    sd: Callable[[Floats], Floats]
    size: Callable[[float], str]
    curve: Callable[[Floats], Floats] | None
    over_stated: float | None
    strays: tuple[str, int]

    def distance(self, length: float) -> str:
        """A distance along x, such as ``2.5 years``."""
        return f"{rounded(length, 2)} {self.x_unit or 'in ' + self.x_name}"
