"""The look that all figures share, whatever the user's matplotlibrc says."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, PALE_BLUE, ORANGE, RED, GREY = "#0072B2", "#8FC1E3", "#E69F00", "#D55E00", "#555555"
GREEN, PINK = "#009E73", "#CC79A7"
# Sizes of text, in points.
TITLE, LABEL, TICK, NOTE = 12, 11, 10, 9.5

FONT = "DejaVu Sans"
_SETTINGS: dict[Any, Any] = {
    "font.size": LABEL,
    "xtick.labelsize": TICK,
    "ytick.labelsize": TICK,
    "axes.titlesize": TITLE,
    "axes.titlelocation": "left",
    "axes.formatter.limits": (-4, 6),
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


def users_text(text: str) -> dict[str, Any]:
    """The properties that draw a user's text as it is: not as maths, and in a font that has it."""
    fonts = [] if text.isascii() else [_font_with(letter) for letter in sorted(set(text) - {"\n"})]
    family = dict.fromkeys([*matplotlib.rcParams["font.family"], *filter(None, fonts)])
    return {"parse_math": False, "family": list(family)}


@cache
def _font_with(letter: str) -> str | None:
    """The name of an installed font that has a letter which matplotlib's own lacks."""
    if font_manager.get_font(font_manager.findfont(FONT)).get_char_index(ord(letter)):
        return None
    for path in _system_fonts():
        with suppress(OSError, RuntimeError):  # a font that matplotlib cannot use
            if (font := FT2Font(path)).get_char_index(ord(letter)):
                font_manager.fontManager.addfont(path)
                return font.family_name
    return None


@cache
def _system_fonts() -> list[str]:
    """Plain sans-serif ones first. matplotlib's own list misses any installed since it was made."""
    paths = font_manager.findSystemFonts()
    return sorted(paths, key=lambda path: ("Sans" not in path, "Bold" in path, path))
