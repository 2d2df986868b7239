"""Draws the data: open circles, or a density map where there are too many for that."""

import numpy as np
from matplotlib.axes import Axes

from polyev.base.arrays import Floats

CIRCLES = 2000
ERROR_BARS = 100
BINS = (160, 120)


def draw_points(panels: list[Axes], x: Floats, y: Floats, errors: Floats | None) -> None:
    """Draw the same points on each panel."""
    if len(x) > CIRCLES:
        _draw_density(panels, x, y)
        return
    few = len(x) <= ERROR_BARS
    for axes in panels:
        if errors is not None and few:
            axes.vlines(x, y - errors, y + errors, color="black", linewidth=0.8, zorder=4)
        size, alpha, layer = (6, 1.0, 5) if few else (3, 0.45, 1.5)
        axes.plot(x, y, "o", mfc="none", mec="black", ms=size, alpha=alpha, zorder=layer)


def _draw_density(panels: list[Axes], x: Floats, y: Floats) -> None:
    """Any cell with a point in it is plainly grey, so that a lone outlier still shows."""
    extent, cells = [], np.zeros(len(x), np.int32)
    for values, bins in zip((x, y), BINS, strict=True):
        low, span = float(values.min()), float(np.ptp(values)) or abs(float(values[0])) / 50 or 1.0
        extent += [low, low + span]
        cells = cells * bins + ((values - low) * (bins * (1 - 1e-9) / span)).astype(np.int32)
    counts = np.bincount(cells, minlength=BINS[0] * BINS[1]).reshape(BINS).T
    image = np.zeros((*counts.shape, 4))
    image[..., 3] = (counts > 0) * (0.25 + 0.35 * np.log1p(counts) / np.log1p(counts.max()))
    for axes in panels:
        axes.use_sticky_edges = False
        axes.imshow(
            image,
            extent=(extent[0], extent[1], extent[2], extent[3]),
            origin="lower",
            aspect="auto",
            interpolation="nearest",
            zorder=0.8,
        )
