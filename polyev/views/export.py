"""A curve as C, Python or an Excel formula.

Each is Horner's form in t = (x − centre) / half, which runs from about −1 to 1 over the data. Terms
then stay near the size of the curve, so that it holds in single precision.
"""

import math
from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np

from polyev.base.errors import OptionError, listing, plural
from polyev.base.limits import LANGUAGES
from polyev.data.dates import DAY, MICROSECONDS
from polyev.fitted import Fit
from polyev.numerics import exact
from polyev.views.formats import printable

# A day that a workbook can name under either of Excel's date systems, from 1900 and from 1904.
EXCEL_DAY, EXCEL_DAY_FORMULA = datetime(2000, 1, 1), "DATE(2000,1,1)"


def curve_as_code(fit: Fit, language: str) -> str:
    """The fit's best curve in one of LANGUAGES, ending in a newline."""
    if language not in LANGUAGES:
        raise OptionError(f"--export must be one of {listing(LANGUAGES)}.")
    writer = {"c": _c, "python": _python, "excel": _excel}[language]
    return "".join(f"{line}\n" for line in writer(fit, *_scaled(fit)))


def _scaled(fit: Fit) -> tuple[float, float, list[float]]:
    """The centre, the half-width, and the coefficients of the powers of t."""
    posterior = fit.best.posterior
    basis, degree = posterior.basis, posterior.degree
    middle = 0.0 if basis.origin else (basis.low + basis.high) / 2
    # A power of two, and a multiple of a 16th of it, lose nothing in binary.
    half = 2.0 ** math.ceil(math.log2(max(basis.high - middle, middle - basis.low) or 1))
    centre = round(16 * middle / half) * half / 16
    with exact.precision(basis.digits(degree)):
        powers = basis.to_powers(degree, Decimal(centre)) @ posterior.centre
        return centre, half, [float(value * Decimal(half) ** k) for k, value in enumerate(powers)]


def _comment(fit: Fit, centre: float, half: float, coefficients: list[float]) -> list[str]:
    source, (low, high) = fit.data.source, fit.x_range
    curve = np.polyval(coefficients[::-1], (fit.points.x - centre) / half).astype(np.float64)
    errors = np.abs(fit.data.y - fit.y_scale.back(curve))
    lines = [f"{source.y} from {source.x}: degree {fit.best_degree}, fitted by polyev."]
    if source.dates:
        lines.append(f"x is {source.dates.unit} since {source.dates.to_text(0)}.")
    lines.append(f"It holds for x from {low:.7g} to {high:.7g}.")
    lines.append(f"Its largest residual is {np.delete(errors, fit.stray_rows).max():.3g}.")
    if len(strays := fit.stray_rows):
        worst = errors[strays].max()
        lines.append(f"That leaves out {plural(len(strays), 'stray')}, off by up to {worst:.3g}.")
    return [printable(line) for line in lines]


def _t(x: str, centre: float, half: float, style: str = "") -> str:
    shifted = f"({x} {'-' if centre > 0 else '+'} {abs(centre):{style}})" if centre else x
    return f"{shifted} / {half:{style}}"


def _c(fit: Fit, centre: float, half: float, coefficients: list[float]) -> list[str]:
    comment = _comment(fit, centre, half, coefficients)
    comment = [line.replace("*/", "* /").replace("/*", "/ *") for line in comment]
    return [
        *(["#include <math.h>", ""] if fit.x_scale.log or fit.y_scale.log else []),
        *(f"/* {line} */" for line in comment),
        "double curve(double x)",
        "{",
        f"    const double t = {_t('log10(x)' if fit.x_scale.log else 'x', centre, half)};",
        f"    double y = {coefficients[-1]};" if coefficients[1:] else "    double y = 0.0;",
        *(f"    y = y * t {_signed(c)};" for c in coefficients[-2::-1] or coefficients),
        "    return pow(10.0, y);" if fit.y_scale.log else "    return y;",
        "}",
    ]


def _python(fit: Fit, centre: float, half: float, coefficients: list[float]) -> list[str]:
    return [
        *(["from math import log10", "", ""] if fit.x_scale.log else []),
        "def curve(x):",
        *(f"    # {line}" for line in _comment(fit, centre, half, coefficients)),
        f"    t = {_t('log10(x)' if fit.x_scale.log else 'x', centre, half)}",
        f"    y = {coefficients[-1]}" if coefficients[1:] else "    y = 0.0",
        *(f"    y = y * t {_signed(c)}" for c in coefficients[-2::-1] or coefficients),
        "    return 10.0**y" if fit.y_scale.log else "    return y",
    ]


def _signed(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {abs(value)}"


def _excel(fit: Fit, centre: float, half: float, coefficients: list[float]) -> list[str]:
    """Excel keeps 15 digits of a number. Where x is dates, A1 holds a date."""
    x = "A1"
    note = ""
    if dates := fit.data.source.dates:
        days = (EXCEL_DAY - dates.origin.replace(tzinfo=None)) / timedelta(days=1)
        x = f"(A1-{EXCEL_DAY_FORMULA}{days:+.15G})*{DAY / MICROSECONDS[dates.unit]:.15G}"
        if dates.origin.tzinfo:  # N of a text is 0, which is how a formula carries a remark
            note = '+N("A1 is a time in UTC")'
    t = _t(f"LOG10({x})" if fit.x_scale.log else x, centre, half, ".15G").replace(" ", "")
    formula = f"{coefficients[-1]:.15G}" if coefficients[1:] else f"{coefficients[0]:.15G}+0*A1"
    for value in coefficients[-2::-1]:
        formula = f"{value:.15G}+{t}*({formula})"
    return [f"=10^({formula}){note}" if fit.y_scale.log else f"={formula}{note}"]
