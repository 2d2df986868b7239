"""Panels and their places on a figure.

Every length is in inches. Margins are fixed and text is cut to fit them, because a layout engine
would draw everything twice.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from polyev.base.arrays import Floats
from polyev.views.figures.drawing.rulers import Ruler
from polyev.views.figures.drawing.style import LABEL, NOTE, TICK, TITLE, shortened, text_width

LEFT, RIGHT, TOP, BOTTOM = 1.15, 0.3, 0.42, 0.6
# The height of a row of the legend, and the width that an entry takes beside its text.
LEGEND_ROW, LEGEND_KEY = 0.21, 0.5
# The width of a panel that stands alone, and of one beside another.
ALONE, BESIDE = 5.0, 4.3
# The width of the widest digit in a tick's label, and the least room for a label on the y axis.
DIGIT_WIDTH, LINE_HEIGHT = 0.09, 0.2


@dataclass(frozen=True)
class Place:
    """A rectangle on a figure."""

    figure: Figure
    left: float
    bottom: float
    width: float
    height: float

    def split(self, lower_height: float, gap: float = 1.0) -> tuple["Place", "Place"]:
        """An upper and a lower place. The usual gap holds an x axis and a title."""
        rise = lower_height + gap
        upper = replace(self, bottom=self.bottom + rise, height=self.height - rise)
        return upper, replace(self, height=lower_height)


def columns(widths: Sequence[float], height: float, gap: float = LEFT + 0.1) -> list[Place]:
    """Places side by side on a new figure."""
    lefts = LEFT + np.cumsum([0, *(width + gap for width in widths)])
    figure = Figure(figsize=(lefts[-1] - gap + RIGHT, BOTTOM + height + TOP))
    return [Place(figure, lefts[k], BOTTOM, width, height) for k, width in enumerate(widths)]


def add_legend(figure: Figure) -> None:
    """Lengthen the figure, and explain every labelled mark once along its bottom."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if not entries:
        return
    width, height = figure.get_size_inches()
    entry_widths = np.array([text_width(label, NOTE) + LEGEND_KEY for label in entries])
    for rows in range(1, len(entries) + 1):
        count = math.ceil(len(entries) / rows)
        if sum(column.max() for column in np.array_split(entry_widths, count)) <= width:
            break
    added = LEGEND_ROW * rows + 0.06
    for axes in figure.axes:
        box = axes.get_position()
        bottom = (box.y0 * height + added) / (height + added)
        axes.set_position((box.x0, bottom, box.width, box.height * height / (height + added)))
    figure.set_size_inches(width, height + added)
    figure.legend(entries.values(), entries, loc="lower center", ncols=count, borderaxespad=0.1)


class Panel:
    """A pair of axes whose limits, ticks and names are settled before anything is drawn.

    Attributes
    ----------
    occupied : (count, 2)
        Where marks have been drawn, for labels to keep clear of.
    labelled
        The lower left and upper right corners of each label within the panel.
    """

    def __init__(
        self,
        place: Place,
        x: Ruler,
        y: Ruler,
        title: str,
        x_labels: bool = True,
        y_labels: bool = True,
    ) -> None:
        self.place, self.x, self.y = place, x, y
        self.occupied: Floats = np.empty((0, 2))
        self.labelled: list[tuple[Floats, Floats]] = []
        across, up = place.figure.get_size_inches()
        self.axes = place.figure.add_axes(
            (place.left / across, place.bottom / up, place.width / across, place.height / up)
        )
        self.axes.set_title(shortened(title, TITLE, place.width + RIGHT - 0.1))
        for ruler, set_scale in ((x, self.axes.set_xscale), (y, self.axes.set_yscale)):
            if ruler.linear_width:
                set_scale("asinh", linear_width=ruler.linear_width)
            elif ruler.log:
                set_scale("log")
        self.axes.set_xlim(x.low, x.high)
        self.axes.set_ylim(y.low, y.high)
        self._x_axis(x_labels)
        self._y_axis(y_labels)

    def inches(self, x: Floats, y: Floats) -> Floats:
        """Where points lie from the lower left corner, as (count, 2)."""
        shares = np.column_stack([self.x.share(x), self.y.share(y)])
        return np.asarray(np.clip(shares, -1, 2) * [self.place.width, self.place.height])

    def _x_axis(self, labelled: bool) -> None:
        width = self.place.width
        for most in range(7, 1, -1):
            values, labels, note = self.x.ticks(most)
            room = DIGIT_WIDTH * max(map(len, labels), default=0) + 0.12
            places = width * self.x.share(values)
            if (np.diff(places) >= room).all():
                break
        # A label at the very end would run into the margin, or into the next panel.
        kept = [k for k in _spaced(values, places, room) if places[k] + room / 2 <= width + RIGHT]
        _set_ticks(self.axes.xaxis, values[kept], [labels[k] for k in kept], labelled)
        self.axes.xaxis.set_label_coords(0.5, -0.32 / self.place.height)
        if labelled:
            name = shortened(self.x.name, LABEL, width - text_width(note, LABEL))
            self.axes.set_xlabel(f"{name} {note}".strip())

    def _y_axis(self, labelled: bool) -> None:
        height = self.place.height
        values, labels, note = self.y.ticks(7 if height > 2 else 5)
        kept = _spaced(values, height * self.y.share(values), LINE_HEIGHT)
        _set_ticks(self.axes.yaxis, values[kept], [labels[k] for k in kept], labelled)
        widest = text_width(max(labels, key=len, default=""), TICK)
        self.axes.yaxis.set_label_coords(-(widest + 0.16) / self.place.width, 0.5)
        if labelled:
            room = height + 0.3
            name = shortened(self.y.name, LABEL, room)
            between = " " if text_width(f"{name} {note}", LABEL) <= room else "\n"
            self.axes.set_ylabel(f"{name}{between}{note}".strip())


def _spaced(values: Floats, places: Floats, room: float) -> list[int]:
    """Which ticks to keep, so that each has its room. Those nearest zero come first."""
    kept: list[int] = []
    for index in np.argsort(np.abs(values), kind="stable").tolist():
        if (np.abs(places[kept] - places[index]) >= room).all():
            kept.append(index)
    return sorted(kept)


def _set_ticks(axis: Axis, values: Floats, labels: list[str], labelled: bool) -> None:
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(values, labels if labelled else [""] * len(labels))
