"""The look that all figures share, whatever the user's matplotlibrc says."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.font_manager import fontManager

from polyev.views.formats import printable

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, PALE_BLUE, ORANGE, RED, GREY = "#0072B2", "#8FC1E3", "#E69F00", "#D55E00", "#555555"
WIDTH = 7.0

# For column names in scripts that matplotlib's own font lacks.
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Hiragino Sans", "Arial Unicode MS")


@contextmanager
def styled() -> Iterator[None]:
    """Draw and save inside this."""
    installed = {font.name for font in fontManager.ttflist}
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            {
                "text.parse_math": False,  # users' $x_1$ stays text
                "font.family": ["DejaVu Sans", *(f for f in _FALLBACK_FONTS if f in installed)],
                "font.size": 11,
                "axes.titlesize": 12,
                "axes.titlelocation": "left",
                "axes.titley": 1.0,
                "axes.spines.top": False,
                "axes.spines.right": False,
                "axes.formatter.offset_threshold": 5,
                "legend.frameon": False,
                "legend.fontsize": 10,
                "savefig.dpi": 130,
                "svg.hashsalt": "polyev",
            }
        )
        yield


def label(name: str) -> str:
    """A user's name, short enough for an axis."""
    name = printable(name)
    return name if len(name) <= 48 else f"{name[:47]}…"


def degree_axis(axes: Axes, degrees: Sequence[int]) -> None:
    """Whole degrees along the bottom."""
    axes.set_xticks(degrees[:: 1 + len(degrees) // 20])
    axes.set_xlim(degrees[0] - 0.6, degrees[-1] + 0.6)
    axes.set_xlabel("degree")
