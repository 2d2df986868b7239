"""What the names of coefficients say about their powers."""

import re
from collections.abc import Sequence

from polyev.base.errors import DataError, listing

_WORDS = (
    r"\(?(const(ant)?|intercept|offset|bias)\)?",
    r"x|slope|lin(ear)?",
    r"quad(ratic)?",
    r"cubic",
)
_NUMBERED = re.compile(r"(?:[abcpvwx]|beta|theta|coef[a-z]*)?[ _^\[(*]{0,2}(\d{1,2})[\])]?")


def power_of(name: str) -> int | None:
    """The power that a name such as ``b2``, ``x^2`` or ``intercept`` stands for."""
    name = name.strip().casefold()
    if numbered := _NUMBERED.fullmatch(name):
        return int(numbered[1])
    return next((k for k, word in enumerate(_WORDS) if re.fullmatch(word, name)), None)


def names_degree(name: str) -> bool:
    """Whether a name says that it labels the degree, and is no coefficient."""
    return bool(re.search(r"(?i)\b(degrees?|deg|order|power)$", name.strip()))


def by_power(names: Sequence[str]) -> list[int]:
    """The indices of the coefficients among some names, lowest power first.

    Names that give no powers stay as they are. Where the powers start at 0, other names are
    statistics and are left out. Powers that do not add up are refused.
    """
    powers = {k: power for k, name in enumerate(names) if (power := power_of(name)) is not None}
    if names and names[0].strip() == "1" and not all(name.isdecimal() for name in names):
        powers[0] = 0
    if len(powers) < 2:
        return list(range(len(names)))
    first = min(powers.values())
    gapless = sorted(powers.values()) == list(range(first, first + len(powers)))
    if not gapless or first > (len(powers) == len(names)):
        raise DataError(
            f"cannot tell the power of each of {listing(names)}. "
            "Call them b0, b1, b2 and so on, with none left out."
        )
    return sorted(powers, key=powers.__getitem__)
