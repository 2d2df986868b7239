"""Draws points: the data, the few that are singled out, and their labels."""

from collections.abc import Callable

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.views.figures.drawing.layout import Panel
from polyev.views.figures.drawing.style import NOTE, users_text
from polyev.views.formats import printable

# With more points than these, circles shrink, lose their error bars, and give way to a density map.
LARGE_CIRCLES, ERROR_BARS, CIRCLES = 100, 300, 2000
BINS = (160, 120)
# At most this many marks are labelled.
NAMED = 8
# As shares of a panel: marks closer than a cell are drawn as one, and a label needs this room.
CELL, LABEL_ROOM = 0.015, (0.4, 0.07)
LABEL_LENGTH = 24


def draw_points(
    panel: Panel,
    x: Floats,
    y: Floats,
    x_errors: Floats | None = None,
    y_errors: Floats | float | None = None,
) -> None:
    """Open circles with any error bars, or a density map where there are too many for that."""
    inside = (x >= panel.x.low) & (x <= panel.x.high)
    if (count := np.count_nonzero(inside)) > CIRCLES:
        _draw_density(panel, x, y)
        return
    axes, few = panel.axes, count <= LARGE_CIRCLES
    alpha = 1.0 if few else 0.5
    if x_errors is not None and len(x) <= ERROR_BARS:
        axes.hlines(y, x - x_errors, x + x_errors, "black", lw=0.7, alpha=alpha, zorder=4)
    if y_errors is not None and len(x) <= ERROR_BARS:
        axes.vlines(x, y - y_errors, y + y_errors, "black", lw=0.7, alpha=alpha, zorder=4)
    size, layer = (5.5, 8) if few else (3, 1.5)
    axes.plot(
        x[inside], y[inside], "o", mfc="none", mec="black", ms=size, alpha=alpha, zorder=layer
    )


def _draw_density(panel: Panel, x: Floats, y: Floats) -> None:
    """Any cell with a point in it is plainly grey, so that a lone outlier still shows."""
    across, up = panel.x.share(x), panel.y.share(y)
    inside = (across >= 0) & (across < 1) & (up >= 0) & (up < 1)
    cells = (up[inside] * BINS[1]).astype(np.int32) * BINS[0]
    cells += (across[inside] * BINS[0]).astype(np.int32)
    counts = np.bincount(cells, minlength=BINS[0] * BINS[1]).reshape(BINS[::-1])
    image = np.zeros((*counts.shape, 4))
    darkness = 0.25 + 0.35 * np.log1p(counts) / np.log1p(max(counts.max(), 1))
    image[..., 3] = np.where(counts > 0, darkness, 0)
    panel.axes.imshow(
        image,
        extent=(0, 1, 0, 1),
        transform=panel.axes.transAxes,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        zorder=0.8,
    )


def mark_points(
    panel: Panel, x: Floats, y: Floats, marker: str, colour: str, legend: str, filled: bool = True
) -> None:
    """Single out some points. One that is off the panel becomes an arrowhead at its edge."""
    shares = _shares(panel, x, y)
    shares = shares[~np.isnan(shares).any(axis=1)]
    shares = shares[np.unique((_pinned(shares) // CELL) @ [1, 1000], return_index=True)[1]]
    beyond = [*(shares < 0).T, *(shares > 1).T]
    shapes = np.select(beyond, ["<", "v", ">", "^"], marker)
    for shape in sorted(set(shapes.tolist())):
        across, up = _pinned(shares[shapes == shape]).T
        panel.axes.plot(
            panel.x.at(across),
            panel.y.at(up),
            shape,
            mec=colour,
            mfc=colour if filled else "white",
            ms=5.5 if shape == marker else 7,
            clip_on=False,
            zorder=7,
            label=legend if shape == marker or not legend else f"{legend}, off scale",
        )


def _shares(panel: Panel, x: Floats, y: Floats) -> Floats:
    return np.column_stack([panel.x.share(x), panel.y.share(y)])


def _pinned(shares: Floats) -> Floats:
    """The same places, with those off the panel brought just within its edge."""
    return np.where(shares < 0, CELL, np.where(shares > 1, 1 - CELL, shares))


def off_scale(panel: Panel, y: Floats) -> Integers:
    """Which values lie above or below the panel."""
    return np.flatnonzero((y < panel.y.low) | (y > panel.y.high))


def name_points(
    panel: Panel, x: Floats, y: Floats, name: Callable[[int], str], colour: str
) -> None:
    """Label the first few points, on the side with more room. One beside another goes without."""
    for index, point in enumerate(_pinned(_shares(panel, x[:NAMED], y[:NAMED]))):
        if (np.abs(panel.labelled - point) < LABEL_ROOM).all(axis=1).any():
            continue
        panel.labelled, text = np.vstack([panel.labelled, point]), printable(name(index))
        side = 1 if point[0] < 0.5 else -1
        rise = 1 if point[1] < 0.15 else -1 if point[1] > 0.85 else -side
        label = panel.axes.annotate(
            text if len(text) <= LABEL_LENGTH else f"{text[: LABEL_LENGTH - 1]}…",
            tuple(point),
            (7 * side, 8 * rise),
            xycoords="axes fraction",
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            color=colour,
            fontsize=NOTE,
            zorder=9,
            bbox={"fc": "white", "ec": "none", "alpha": 0.7, "pad": 0.5},
            **users_text(text),
        )
        label.set_in_layout(False)
