"""The look that all figures share, whatever the user's matplotlibrc says."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from polyev.views.formats import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, PALE_BLUE, ORANGE, RED, GREY = "#0072B2", "#8FC1E3", "#E69F00", "#D55E00", "#555555"
WIDTH = 7.0

# For column names in scripts that matplotlib's own font lacks.
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Arial Unicode MS")
_INSTALLED = {font.name for font in fontManager.ttflist}
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # users' $x_1$ stays text
    "font.family": ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in _INSTALLED)],
    "font.size": 11,
    "axes.titlesize": 12,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.offset_threshold": 5,
    "axes.formatter.limits": (-4, 6),
    "legend.frameon": False,
    "legend.fontsize": 10,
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


def canvas(
    height: float, top: float = 0.55, bottom: float = 0.6, width: float = WIDTH, gap: float = 0.45
) -> Figure:
    """A figure with margins in inches. They are fixed, since a layout engine draws all twice."""
    drawn = Figure(figsize=(width, height))
    drawn.subplots_adjust(
        1.1 / width, bottom / height, 1 - 0.2 / width, 1 - top / height, 0.08, gap
    )
    return drawn


def label(name: str) -> str:
    """A user's name, short enough for an axis."""
    name = printable(name)
    return name if len(name) <= 34 else f"{name[:33]}…"


def degree_axis(axes: Axes, degrees: Sequence[int]) -> None:
    """Whole degrees along the bottom."""
    axes.set_xticks(degrees[:: 1 + len(degrees) // 20])
    axes.set_xlim(degrees[0] - 0.6, degrees[-1] + 0.6)
    axes.set_xlabel("degree")
