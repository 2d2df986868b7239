"""Panels and their places on a figure. Margins and ticks are matplotlib's own."""

import textwrap
from typing import NamedTuple

import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec

from polyev.data.dates import DAY, MICROSECONDS, DateAxis
from polyev.views.figures.drawing.rulers import Ruler
from polyev.views.figures.drawing.style import users_text
from polyev.views.formats import printable

# In inches, with its labels: the width of a panel that stands alone, and of one beside another.
ALONE, BESIDE = 6.4, 5.4
# The width of a legend's entry in inches, and the letters in a line of an axis's name.
LEGEND_ENTRY, NAME_LENGTH = 2.1, 32


class Place(NamedTuple):
    """A cell of a figure's grid."""

    figure: Figure
    cell: SubplotSpec

    def split(self, lower_share: float) -> tuple["Place", "Place"]:
        """An upper and a lower place."""
        grid = self.cell.subgridspec(2, 1, height_ratios=[1 - lower_share, lower_share])
        return Place(self.figure, grid[0]), Place(self.figure, grid[1])

    def stacked(self, count: int) -> list["Place"]:
        """Equal places, from the top down."""
        grid = self.cell.subgridspec(count, 1)
        return [Place(self.figure, grid[k]) for k in range(count)]


def places(widths: list[float], height: float, rows: int = 1) -> list[Place]:
    """Places on a new figure, row by row."""
    figure = Figure(figsize=(sum(widths), height), layout="constrained")
    grid = figure.add_gridspec(rows, len(widths), width_ratios=widths)
    return [Place(figure, grid[k]) for k in range(rows * len(widths))]


def with_legend(figure: Figure) -> Figure:
    """The figure, with every labelled mark explained once along its bottom."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        across = int(figure.get_figwidth() / LEGEND_ENTRY)
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=across)
    return figure


class Panel:
    """A pair of axes whose limits and names are settled before anything is drawn."""

    def __init__(
        self,
        place: Place,
        x: Ruler,
        y: Ruler,
        title: str,
        x_labels: bool = True,
        y_labels: bool = True,
    ) -> None:
        self.x, self.y = x, y
        self.labelled = np.empty((0, 2))  # the points that have a label, as shares of the axes
        self.axes = axes = place.figure.add_subplot(place.cell)
        axes.set_title(title)
        for ruler, set_scale in ((x, axes.set_xscale), (y, axes.set_yscale)):
            if ruler.linear_width:
                set_scale("asinh", linear_width=ruler.linear_width)
            elif ruler.log:
                set_scale("log")
        axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
        x_axis = self._date_axis(x.dates) if x.dates and not x.log else axes.xaxis
        for axis, ruler, labelled in ((x_axis, x, x_labels), (axes.yaxis, y, y_labels)):
            _choose_ticks(axis, ruler)
            if labelled:
                name = textwrap.fill(
                    printable(ruler.name), NAME_LENGTH, max_lines=2, placeholder="…"
                )
                axis.set_label_text(name, **users_text(name))
            else:
                axis.set_major_formatter(ticker.NullFormatter())

    def _date_axis(self, dates: DateAxis) -> Axis:
        """An axis in matplotlib's own dates in place of x's, if they lie within its calendar."""
        origin, days = float(date2num(dates.origin)), MICROSECONDS[dates.unit] / DAY  # type: ignore[no-untyped-call]
        first, last = dates.to_datetime64([self.x.low, self.x.high])
        if first < np.datetime64("0500") or last > np.datetime64("9000"):
            return self.axes.xaxis
        self.axes.set_xticks([])
        convert = (lambda x: origin + days * x), (lambda day: (day - origin) / days)
        axis = self.axes.secondary_xaxis("bottom", functions=convert).xaxis
        locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        return axis


def _choose_ticks(axis: Axis, ruler: Ruler) -> None:
    """Whole degrees, and plain numbers on a log axis."""
    if ruler.whole:
        axis.set_major_locator(
            ticker.MaxNLocator(12, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )
    if not ruler.log:
        return
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))
    if ruler.linear_width:
        nearest = 10 ** np.ceil(np.log10(0.6 * ruler.linear_width))
        locator = ticker.SymmetricalLogLocator(linthresh=nearest, base=10)
        locator.set_params(numticks=7)
        axis.set_major_locator(locator)
    elif ruler.high < 10 * ruler.low:
        axis.set_major_locator(ticker.AutoLocator())
    elif ruler.high < 200 * ruler.low:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
