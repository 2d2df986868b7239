"""A fitted curve written out, with the digits that reproduce it."""

import re

from polyev.base.errors import listing
from polyev.fitted import Fit
from polyev.results.equation import Expansion, formula_equation
from polyev.results.parts import added_shapes, is_smooth
from polyev.views.formats import literal, rounded

# Past this, whoever types the equation into ordinary floats gets another curve.
FLOAT_DIGITS = 15
LONGEST_STAND_IN = 6


def _letters(fit: Fit) -> tuple[str, str]:
    """The user's names for x and y where they can stand in a formula. A time is t."""
    source = fit.data.source
    names = "t" if source.dates else source.x, source.y
    if all(re.fullmatch(r"[^\W\d]\w{0,11}", name) for name in names) and names[0] != names[1]:
        return names
    return "t" if source.dates else "x", "y"


def symbols(fit: Fit, shift: float | None = None) -> tuple[str, str]:
    """What the polynomial is in, and what it gives, such as ``log10(mass)``."""
    x, y = _letters(fit)
    if shift is not None:
        x = f"log10({x} + {shift:.15g})" if shift else f"log10({x})"
    return fit.x_scale.label(x), fit.y_scale.label(y)


def power(expansion: Expansion, x: str, exponent: int) -> str:
    """One term without its coefficient, such as ``(x - 1950)^2``."""
    if expansion.origin:
        x = f"({x} {'-' if expansion.origin > 0 else '+'} {literal(expansion.origin.copy_abs())})"
    return {0: "", 1: x}.get(exponent, f"{x}^{exponent}")


def has_equation(fit: Fit) -> bool:
    """Whether the curve's formula is worth writing out. A long stand-in is not."""
    return not is_smooth(fit) or fit.formula.degree <= LONGEST_STAND_IN


def equation_lines(fit: Fit) -> list[str]:
    """The equation, then centred where x is far from zero, then what its letters stand for."""
    if not has_equation(fit):
        return [f"(No short formula gives it. --export has one of degree {fit.formula.degree}.)"]
    equation, source = formula_equation(fit), fit.data.source
    x, y = symbols(fit, equation.shift)
    kinds = list(dict.fromkeys(f"{shape.name}s" for shape in added_shapes(fit)))
    added = "".join(f" + {kind}" for kind in kinds)
    centred = equation.centred if equation.shift is None else None
    lines = [_written(form, x, y) + added for form in (equation.plain, centred) if form]
    terms = zip(equation.plain.coefficients, equation.plain.places, strict=True)
    digits = max((value.adjusted() - place + 1 for value, place in terms if value), default=0)
    if digits > FLOAT_DIGITS and centred:
        lines = [lines[1], f"(In plain powers of {x} it would need {digits} digits.)"]
    elif digits > FLOAT_DIGITS:
        lines.append(f"(Evaluate it with at least {digits} digits.)")
    meanings = [source.x, source.y]
    if source.dates:
        meanings[0] = f"{source.dates.unit} since {source.dates.to_text(0)}"
    pairs = list(zip(_letters(fit), meanings, strict=True))[not equation.degree :]
    if explained := [f"{letter} is {meaning}" for letter, meaning in pairs if letter != meaning]:
        lines.append(f"where {' and '.join(explained)}")
    if kinds:
        lines.append(f"(--export writes out the {listing(kinds)}.)")
    return [*lines, "(This only stands in for the smooth curve.)"] if is_smooth(fit) else lines


def _written(expansion: Expansion, x: str, y: str) -> str:
    terms = []
    for k, (exact, place) in enumerate(zip(expansion.coefficients, expansion.places, strict=True)):
        if value := rounded(exact, place):
            term = "*".join(filter(None, [literal(value.copy_abs()), power(expansion, x, k)]))
            terms.append(f"{'-' if value < 0 else '+'} {term}")
    text = " ".join(terms) or "+ 0"
    return f"{y} = -{text[2:]}" if text.startswith("-") else f"{y} = {text[2:]}"
