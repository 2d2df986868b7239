"""The look and the layout that all figures share, whatever the user's matplotlibrc says."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ft2font import FT2Font

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, PALE_BLUE, ORANGE, RED, GREY = "#0072B2", "#8FC1E3", "#E69F00", "#D55E00", "#555555"
GREEN = "#009E73"
# In inches: a column that stands alone, one beside another, and an entry of the legend.
ALONE, BESIDE, LEGEND_ENTRY = 6.4, 5.4, 2.1

_SETTINGS: dict[Any, Any] = {
    "font.size": 11,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "axes.titlesize": 12,
    "axes.titlelocation": "left",
    "axes.formatter.limits": (-4, 6),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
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
    fonts = [_font_with(letter) for letter in sorted(set(text)) if not letter.isascii()]
    family = dict.fromkeys([*matplotlib.rcParams["font.family"], *filter(None, fonts)])
    return {"parse_math": False, "family": list(family)}


@cache
def _font_with(letter: str) -> str | None:
    """The name of a font that has a letter: matplotlib's own, else a plain sans-serif one."""
    paths = sorted(font_manager.findSystemFonts(), key=lambda p: ("Sans" not in p, "Bold" in p, p))
    for path in (font_manager.findfont("DejaVu Sans"), *paths):
        with suppress(OSError, RuntimeError):  # a font that matplotlib cannot use
            if (font := FT2Font(path)).get_char_index(ord(letter)):
                font_manager.fontManager.addfont(path)
                return font.family_name
    return None


def columns(widths: list[float], height: float) -> list[SubFigure]:
    """The columns of a new figure, by their sizes in inches."""
    figure = Figure(figsize=(sum(widths), height), layout="constrained")
    return list(figure.subfigures(1, len(widths), squeeze=False, width_ratios=widths)[0])


def rows(column: SubFigure, *heights: float) -> list[Axes]:
    """Axes from the top of a column down, with heights in these ratios."""
    return list(column.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0])


def with_legend(column: SubFigure) -> Figure:
    """The column's figure, with every labelled mark explained once along its bottom."""
    figure, entries = column.figure, dict[str, Artist]()
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        across = int(figure.get_figwidth() / LEGEND_ENTRY)
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=across)
    return figure
