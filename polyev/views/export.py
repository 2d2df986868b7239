"""A curve as C, Python or an Excel formula.

Each is Horner's form in t = (x − centre) / half, which runs from about −1 to 1 over the data. Terms
then stay near the size of the curve, so that it holds in single precision. Any cycles and steps
are then added.
"""

import math
import re
import textwrap
from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np

from polyev.base.blocks import map_blocks
from polyev.base.errors import OptionError, listing, plural
from polyev.base.limits import LANGUAGES
from polyev.base.records import Record
from polyev.data.dates import DAY, MICROSECONDS
from polyev.fitted import Fit
from polyev.numerics import exact
from polyev.results.parts import added_shapes, follows_log_x, is_smooth, whole
from polyev.views.formats import printable

# A day that a workbook can name under either of Excel's date systems, from 1900 and from 1904.
EXCEL_DAY, EXCEL_DAY_FORMULA = datetime(2000, 1, 1), "DATE(2000,1,1)"
EXCEL_LENGTH = 8192
C_CLIP = """static double clip(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}
"""
PYTHON_CLIP = """def clip(value, low, high):
    return min(max(value, low), high)

"""


class _Code(Record, frozen=True):
    """t in terms of x, the coefficients of its powers, and what each shape adds, with its sign."""

    t: str
    coefficients: list[float]
    added: list[str]

    def calls(self, function: str) -> bool:
        return any(function in text for text in (self.t, *self.added))

    def steps(self) -> list[str]:
        """Statements that C and Python share. The first gives y its first value."""
        *lower, top = self.coefficients if self.coefficients[1:] else [*self.coefficients, 0.0]
        horner = [f"y = y * t {_signed(value)}" for value in reversed(lower)]
        return [f"y = {top}", *horner, *(f"y = y {term}" for term in self.added)]


def curve_as_code(fit: Fit, language: str) -> str:
    """The fit's formula in one of LANGUAGES, ending in a newline."""
    if language not in LANGUAGES:
        raise OptionError(f"--export must be one of {listing(LANGUAGES)}.")
    writer = {"c": _c, "python": _python, "excel": _excel}[language]
    return "".join(f"{line}\n" for line in writer(fit, _code(fit)))


def _code(fit: Fit) -> _Code:
    curve = fit.formula
    basis, degree, first = curve.basis, curve.degree, int(curve.basis.origin)
    middle = 0.0 if basis.origin else (basis.low + basis.high) / 2
    # A power of two, and a multiple of a 16th of it, lose nothing in binary.
    half = 2.0 ** math.ceil(math.log2(max(basis.high - middle, middle - basis.low) or 1))
    centre = round(16 * middle / half) * half / 16
    own = exact.decimals(curve.centre[first - degree - 1 :])
    with exact.precision(basis.digits(degree)):
        powers = basis.to_powers(degree, Decimal(centre))[:, first:] @ own
        coefficients = [float(value * Decimal(half) ** k) for k, value in enumerate(powers)]
    coefficients[0] += curve.offset
    texts = [f"({curve.axis.code} {_signed(-centre)})" if centre else curve.axis.code]
    for shape, place in curve.shapes.items():
        texts += [
            f"{_signed(k)} * {text}" for k, text in shape.code(curve.centre[place], curve.axis)
        ]
    x = fit.x_scale.label("x")
    shifted, *added = (
        text.replace("(x - 0.0)", "x").replace("x", x).replace("- -", "+ ") for text in texts
    )
    return _Code(f"{shifted} / {half}", coefficients, added)


def _signed(value: float) -> str:
    return f"{'-' if value < 0 else '+'} {abs(value)}"


def _accuracy(fit: Fit) -> list[str]:
    """How far the formula lies from the points."""
    curve, x = fit.formula, fit.points.x
    values = map_blocks(lambda rows: whole(curve, x[rows]), len(x), "Measuring residuals")
    errors = np.abs(fit.data.y - fit.y_scale.back(np.concatenate(list(values))))
    lines = []
    if is_smooth(fit):
        grid = np.linspace(x.min(), x.max(), 401)
        gaps = fit.y_scale.back(whole(curve, grid)) - fit.expected(fit.x_scale.back(grid))
        gap = np.abs(gaps).max()
        lines.append(f"It only stands in for a smooth curve, and is off by up to {gap:.2g}.")
    lines.append(f"Its largest residual is {np.delete(errors, fit.stray_rows).max():.3g}.")
    if len(strays := fit.stray_rows):
        worst = errors[strays].max()
        lines.append(f"That leaves out {plural(len(strays), 'stray')}, off by up to {worst:.3g}.")
    return lines


def _comment(fit: Fit) -> list[str]:
    source, (low, high) = fit.data.source, fit.x_range
    form = f"degree {fit.formula.degree}{' in log x' * follows_log_x(fit)}"
    lines = [f"{source.y} from {source.x}: {form}, fitted by polyev."]
    if added_shapes(fit):
        lines += textwrap.wrap(fit.shape.description.replace("±", "+/-"), 72)
    if source.dates:
        lines.append(f"x is {source.dates.unit} since {source.dates.to_text(0)}.")
    lines.append(f"It holds for x from {low:.7g} to {high:.7g}.")
    return [printable(line) for line in (*lines, *_accuracy(fit))]


def _c(fit: Fit, code: _Code) -> list[str]:
    comment = [line.replace("*/", "* /").replace("/*", "/ *") for line in _comment(fit)]
    first, *rest = code.steps()
    needs_maths = code.calls("cos") or code.calls("log10") or fit.y_scale.log
    return [
        *(["#include <math.h>", ""] if needs_maths else []),
        *([C_CLIP] if code.calls("clip") else []),
        *(f"/* {line} */" for line in comment),
        "double curve(double x)",
        "{",
        f"    const double t = {code.t};",
        f"    double {first};",
        *(f"    {step};" for step in rest),
        "    return pow(10.0, y);" if fit.y_scale.log else "    return y;",
        "}",
    ]


def _python(fit: Fit, code: _Code) -> list[str]:
    imported = ", ".join(filter(code.calls, ("cos", "log10")))
    return [
        *([f"from math import {imported}", "", ""] if imported else []),
        *([PYTHON_CLIP] if code.calls("clip") else []),
        "def curve(x):",
        *(f"    # {line}" for line in _comment(fit)),
        f"    t = {code.t}",
        *(f"    {step}" for step in code.steps()),
        "    return 10.0**y" if fit.y_scale.log else "    return y",
    ]


def _excel(fit: Fit, code: _Code) -> list[str]:
    """Excel keeps 15 digits of a number. Where x is dates, A1 holds a date."""
    x, remarks = "A1", _accuracy(fit) if is_smooth(fit) else []
    if dates := fit.data.source.dates:
        days = (EXCEL_DAY - dates.origin.replace(tzinfo=None)) / timedelta(days=1)
        x = f"(A1-{EXCEL_DAY_FORMULA}{days:+.15G})*{DAY / MICROSECONDS[dates.unit]:.15G}"
        remarks += ["A1 is a time in UTC"] if dates.origin.tzinfo else []
    *lower, top = code.coefficients
    formula = f"{top}" if lower else f"{top}+0*x"
    for value in reversed(lower):
        formula = f"{value}+{code.t}*({formula})"
    formula = "".join([formula, *code.added]).replace(" ", "").replace("clip", "median").upper()
    formula = re.sub(r"\d+\.\d+(E[-+]\d+)?", lambda number: f"{float(number[0]):.15G}", formula)
    formula = (f"=10^({formula})" if fit.y_scale.log else f"={formula}").replace("X", x)
    # N of a text is 0, which is how a formula carries a remark.
    formula += "".join(f'+N("{remark}")' for remark in remarks)
    if len(formula) > EXCEL_LENGTH:
        raise OptionError("this curve is too long for a formula in Excel. Export c or python.")
    return [formula]
