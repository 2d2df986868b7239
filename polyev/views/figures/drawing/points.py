"""Draws points: the data, the few that are singled out, and their labels."""

from collections.abc import Callable

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.views.figures.drawing.layout import Panel
from polyev.views.figures.drawing.style import NOTE, POINTS_PER_INCH, shortened, text_width

# With more points than these, circles shrink, lose their error bars, and give way to a density map.
LARGE_CIRCLES, ERROR_BARS, CIRCLES = 100, 300, 2000
BINS = (160, 120)
# At most this many marks are labelled.
NAMED = 8
# In inches: marks closer than a cell are drawn as one, and a label stands off from its mark.
CELL, STAND_OFF, LABEL_HEIGHT, LABEL_WIDTH = 0.06, 0.09, 0.17, 1.7
# Where a label may stand, as steps across and up from its mark, in order of preference.
SIDES = ((1, 0), (-1, 0), (-1, 1), (1, -1), (0, 1), (0, -1), (1, 1), (-1, -1))


def draw_points(
    panel: Panel,
    x: Floats,
    y: Floats,
    x_errors: Floats | None = None,
    y_errors: Floats | float | None = None,
) -> None:
    """Open circles with any error bars, or a density map where there are too many for that."""
    if len(x) > CIRCLES:
        _draw_density(panel, x, y)
        return
    axes, few = panel.axes, len(x) <= LARGE_CIRCLES
    alpha = 1.0 if few else 0.5
    if x_errors is not None and len(x) <= ERROR_BARS:
        axes.hlines(y, x - x_errors, x + x_errors, "black", lw=0.7, alpha=alpha, zorder=4)
    if y_errors is not None and len(x) <= ERROR_BARS:
        axes.vlines(x, y - y_errors, y + y_errors, "black", lw=0.7, alpha=alpha, zorder=4)
    size, layer = (5.5, 8) if few else (3, 1.5)
    axes.plot(x, y, "o", mfc="none", mec="black", ms=size, alpha=alpha, zorder=layer)
    panel.occupied = np.vstack([panel.occupied, panel.inches(x, y)])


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
    size = np.array([panel.place.width, panel.place.height])
    places = panel.inches(x, y)
    places = places[~np.isnan(places).any(axis=1)]
    pinned = _pinned(panel, places)
    distinct = np.unique((pinned // CELL) @ [1, 1000], return_index=True)[1]
    places, pinned = places[distinct], pinned[distinct]
    beyond = [*(places < 0).T, *(places > size).T]
    shapes = np.select(beyond, ["<", "v", ">", "^"], marker)
    for shape in sorted(set(shapes.tolist())):
        across, up = (pinned[shapes == shape] / size).T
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
    panel.occupied = np.vstack([panel.occupied, pinned])


def _pinned(panel: Panel, places: Floats) -> Floats:
    """The same places, with those off the panel brought just within its edge."""
    size = np.array([panel.place.width, panel.place.height])
    return np.where(places < 0, CELL, np.where(places > size, size - CELL, places))


def off_scale(panel: Panel, y: Floats) -> Integers:
    """Which values lie above or below the panel."""
    return np.flatnonzero((y < panel.y.low) | (y > panel.y.high))


def name_points(
    panel: Panel, x: Floats, y: Floats, name: Callable[[int], str], colour: str
) -> None:
    """Label the first few points, each on its clearest side. One with no room goes without."""
    for index, point in enumerate(_pinned(panel, panel.inches(x[:NAMED], y[:NAMED]))):
        text = shortened(name(index), NOTE, LABEL_WIDTH)
        half = np.array([text_width(text, NOTE) + 0.04, LABEL_HEIGHT]) / 2
        centres = [point + np.multiply(side, half + STAND_OFF) for side in SIDES]
        free = [centre for centre in centres if _has_room(panel, centre - half, centre + half)]
        if not free or not text:
            continue
        covered = [(abs(panel.occupied - centre) < half + 0.04).all(1).sum() for centre in free]
        centre = free[np.argmin(covered)]
        panel.labelled.append((centre - half, centre + half))
        panel.axes.annotate(
            text,
            tuple(centre * POINTS_PER_INCH),
            xycoords="axes points",
            ha="center",
            va="center",
            color=colour,
            fontsize=NOTE,
            zorder=9,
            bbox={"fc": "white", "ec": "none", "alpha": 0.6, "pad": 0.5},
        )


def _has_room(panel: Panel, low: Floats, high: Floats) -> bool:
    """Whether a label with these corners is within the panel, and clear of the other labels."""
    inside = (low >= 0).all() and (high <= [panel.place.width, panel.place.height]).all()
    overlaps = ((low < top).all() and (high > bottom).all() for bottom, top in panel.labelled)
    return bool(inside) and not any(overlaps)
