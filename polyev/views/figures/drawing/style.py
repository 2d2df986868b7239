"""The look that all figures share, whatever the user's matplotlibrc says."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from polyev.views.formats import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, PALE_BLUE, ORANGE, RED, GREY = "#0072B2", "#8FC1E3", "#E69F00", "#D55E00", "#555555"
GREEN, PINK = "#009E73", "#CC79A7"
# Sizes of text, in points.
TITLE, LABEL, TICK, NOTE = 12, 11, 10, 9.5
POINTS_PER_INCH = 72

# For column names in scripts that matplotlib's own font lacks.
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Arial Unicode MS")
_INSTALLED = {font.name for font in fontManager.ttflist}
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # users' $x_1$ stays text
    "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in _INSTALLED)],
    "font.size": LABEL,
    "xtick.labelsize": TICK,
    "ytick.labelsize": TICK,
    "axes.titlesize": TITLE,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": NOTE,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.4,
    "savefig.dpi": 130,
    "svg.hashsalt": "polyev",
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save inside this."""
    # Not rcdefaults, which loads every style sheet; and reading the backend would import pyplot.
    mine, usual = matplotlib.rcParams, matplotlib.rcParamsDefault
    undone = {key: usual[key] for key in usual if key != "backend" and mine[key] != usual[key]}
    with matplotlib.rc_context(undone | _SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def text_width(text: str, size: float) -> float:
    """The width of one line of text, in inches."""
    width = text_to_path.get_text_width_height_descent(text, FontProperties(size=size), False)[0]
    return width / POINTS_PER_INCH


def shortened(text: str, size: float, room: float) -> str:
    """A user's text on one line, cut to fit in `room` inches."""
    text = printable(text)
    if text_width(text, size) <= room:
        return text
    length = len(text)
    while length and (width := text_width(f"{text[:length]}…", size)) > room:
        length = min(length - 1, int(length * room / width))
    return f"{text[:length]}…"
