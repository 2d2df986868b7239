"""Draws points: the data, the few that are singled out, and their labels."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation

from polyev.base.arrays import Floats
from polyev.views.figures.axes import along, share
from polyev.views.figures.style import users_text
from polyev.views.formats import printable

# With more points than these, circles shrink, lose their error bars, and give way to a density map.
LARGE_CIRCLES, ERROR_BARS, CIRCLES = 100, 300, 2000
BINS = (160, 120)
# At most this many marks are labelled, and at most this many have their intervals drawn.
NAMED, INTERVALS = 8, 40
# As shares of a panel: marks closer than a cell are drawn as one, and a label needs this room.
CELL, LABEL_ROOM = 0.015, (0.4, 0.11)
LABEL_LENGTH = 24


def draw_points(axes: Axes, x: Floats, y: Floats) -> None:
    """Open circles, or a density map in which even a lone outlier is plainly grey."""
    across, up = share(axes.xaxis, x), share(axes.yaxis, y)
    inside = (across >= 0) & (across < 1) & (up >= 0) & (up < 1)
    if (count := np.count_nonzero(inside)) <= CIRCLES:
        size, alpha, layer = (5.5, 1, 8) if count <= LARGE_CIRCLES else (3, 0.5, 1.5)
        axes.plot(x[inside], y[inside], "ko", mfc="none", ms=size, alpha=alpha, zorder=layer)
        return
    cells = (up[inside] * BINS[1]).astype(np.int32) * BINS[0]
    cells += (across[inside] * BINS[0]).astype(np.int32)
    logs = np.log1p(np.bincount(cells, minlength=BINS[0] * BINS[1]).reshape(BINS[::-1]))
    image = np.zeros((*logs.shape, 4))
    image[..., 3] = np.where(logs > 0, 0.25 + 0.35 * logs / logs.max(), 0)
    axes.imshow(image[::-1], aspect="auto", extent=(0, 1, 0, 1), transform=axes.transAxes)


def mark_points(
    axes: Axes, x: Floats, y: Floats, marker: str, colour: str, legend: str, filled: bool = True
) -> None:
    """Single out some points. One that is off the panel becomes an arrowhead at its edge."""
    shares, pinned = _places(axes, x, y)
    apart = np.unique((pinned // CELL) @ [1, 1000], return_index=True)[1]
    shapes = np.select([*(shares < 0).T, *(shares > 1).T], ["<", "v", ">", "^"], marker)[apart]
    for shape in sorted(set(shapes.tolist())):
        across, up = pinned[apart[shapes == shape]].T
        label = legend if shape == marker or not legend else f"{legend}, off scale"
        place, fill = (along(axes.xaxis, across), along(axes.yaxis, up)), colour if filled else "w"
        axes.plot(*place, shape, mec=colour, mfc=fill, clip_on=False, zorder=7, label=label)


def _places(axes: Axes, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Points as shares of the panel, and the same with those off it brought just within."""
    shares = np.column_stack([share(axes.xaxis, x), share(axes.yaxis, y)])
    return shares, np.where(shares < 0, CELL, np.where(shares > 1, 1 - CELL, shares))


def name_points(axes: Axes, x: Floats, y: Floats, name: Callable[[int], str], colour: str) -> None:
    """Label the first few points, on the side with more room. One beside another goes without."""
    for index, point in enumerate(_places(axes, x[:NAMED], y[:NAMED])[1]):
        others = (label.xy for label in axes.texts if isinstance(label, Annotation))
        if any((np.abs(point - other) < LABEL_ROOM).all() for other in others):
            continue
        text, side = printable(name(index)), 1 if point[0] < 0.5 else -1
        text = text if len(text) <= LABEL_LENGTH else f"{text[: LABEL_LENGTH - 1]}…"
        offset = 7 * side, 8 * (1 if point[1] < 0.15 else -1 if point[1] > 0.85 else -side)
        label = axes.annotate(text, tuple(point), offset, "axes fraction", "offset points")
        label.set(ha="left" if side > 0 else "right", va="center", in_layout=False, zorder=9)
        label.set(color=colour, fontsize=9.5, **users_text(text))
        label.set_bbox({"fc": "white", "ec": "none", "alpha": 0.7, "pad": 0.5})
