"""The range and the scale of an axis, which are settled before anything is drawn on it."""

import textwrap

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats, Integers
from polyev.data.dates import DAY, MICROSECONDS, DateAxis
from polyev.fitted import Fit
from polyev.results.parts import follows_log_x
from polyev.terms.spacing import Spacing
from polyev.views.figures.style import users_text
from polyev.views.formats import printable

MARGIN = 0.05
# How far an axis may reach past the data, in all, as a multiple of their own range.
X_REACH, Y_REACH = 2.0, 1.5
# The scale of an axis is chosen from about this many rows.
SAMPLED_ROWS = 5000


def share(axis: Axis, values: ArrayLike) -> Floats:
    """How far along the axis some values lie, from 0 to 1."""
    forward = axis.get_transform().transform
    low, high = forward(axis.get_view_interval())
    return np.asarray((forward(np.ravel(values).astype(float)) - low) / (high - low))


def along(axis: Axis, shares: ArrayLike) -> Floats:
    """The values that lie these shares along the axis."""
    low, high = axis.get_transform().transform(axis.get_view_interval())
    with np.errstate(over="ignore"):
        return axis.get_transform().inverted().transform(low + (high - low) * np.ravel(shares))


def span(axis: Axis, values: ArrayLike, margin: float = 0.0) -> None:
    """Run the axis from the least of some values to the greatest, and then add a margin."""
    finite = np.ravel(values)[np.isfinite(np.ravel(values))]
    low, high = finite.min(), finite.max()
    if high - low <= 1e-11 * abs(high):
        low, high = low - (half := abs(high) / 20 or 1.0), high + half
    axis.axes.set(**{f"{axis.axis_name}lim": (low, high)})  # type: ignore[attr-defined]
    if margin:
        span(axis, along(axis, [-margin, 1 + margin]))


def reach(axis: Axis, values: ArrayLike, most: float, margin: float = 0.0) -> None:
    """Lengthen the axis towards some values, by at most some times its length in all."""
    shares = np.append(share(axis, values), [0, 1])
    below, above = -float(np.nanmin(shares)), float(np.nanmax(shares)) - 1
    below = min(below, max(most / 2, most - above))
    span(axis, along(axis, [-below, 1 + min(above, most - below)]), margin)


def near(axis: Axis, values: Floats, lengths: float) -> Floats:
    """Those of some values that are no more than this many lengths past an end."""
    return values[np.abs(share(axis, values) - 0.5) <= 0.5 + lengths]


def clipped(axes: Axes, y: ArrayLike) -> Floats:
    """Curves with their far-flung parts brought near, since a renderer would overflow."""
    return np.asarray(np.clip(y, *along(axes.yaxis, [-9, 10])))


def name(axis: Axis, text: str) -> None:
    """Label the axis with a user's text, on two lines at most."""
    text = textwrap.fill(printable(text), 32, max_lines=2, placeholder="…")
    axis.set_label_text(text, **users_text(text))


def in_logs(axis: Axis, ends: ArrayLike, linear_width: float = 0.0) -> None:
    """Make it a log axis with plain numbers. A `linear_width` leaves room for zero."""
    set_scale = getattr(axis.axes, f"set_{axis.axis_name}scale")  # type: ignore[attr-defined]
    if linear_width:
        set_scale("asinh", linear_width=linear_width)
        nearest = 10 ** np.ceil(np.log10(0.6 * linear_width))
        axis.set_major_locator(locator := ticker.SymmetricalLogLocator(linthresh=nearest, base=10))
        locator.set_params(numticks=7)
    else:
        set_scale("log")
        if (ratio := np.asarray(ends).max() / np.asarray(ends).min()) < 200:
            few = ticker.AutoLocator() if ratio < 10 else ticker.LogLocator(subs=(1, 3))
            axis.set_major_locator(few)
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "−"))


def degree_axis(axes: Axes, degrees: tuple[int, ...]) -> None:
    """Whole degrees, with room for a bar at each."""
    axes.set(xlabel="degree", xlim=(degrees[0] - 0.6, degrees[-1] + 0.6))
    axes.locator_params("x", nbins=12, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)


def lowest_dilution(fit: Fit) -> float | None:
    """The lowest x above zero if x is a dilution series, and otherwise None."""
    x = fit.data.x
    if fit.data.source.dates is not None or fit.x_range[0] < 0:
        return None
    levels = np.unique(np.append(x[:: 1 + len(x) // SAMPLED_ROWS], fit.x_range))
    return float(levels[levels > 0][0]) if Spacing(levels).dilution > 0.3 else None


def x_axis(axes: Axes, fit: Fit, wanted: ArrayLike = (), ends: ArrayLike | None = None) -> None:
    """Span the data or some `ends`, and reach towards `wanted` without squeezing them."""
    data, axis, ends = fit.data, axes.xaxis, fit.x_range if ends is None else ends
    lowest = data.x[data.x > 0].min() if follows_log_x(fit) else lowest_dilution(fit)
    if fit.x_scale.log:
        in_logs(axis, ends)
    elif lowest is not None:
        in_logs(axis, ends, lowest / 2 * (np.append(ends, wanted) <= 0).any())
    span(axis, ends)
    if data.x_sigma is not None and axes.get_xscale() == "linear":
        reach(axis, [data.x - data.x_sigma, data.x + data.x_sigma], 0.5)
    reach(axis, wanted, X_REACH, MARGIN)
    dates = data.source.dates
    name(_date_axis(axes, dates) if dates and not fit.x_scale.log else axis, data.source.x)


def _date_axis(axes: Axes, dates: DateAxis) -> Axis:
    """An axis in matplotlib's own dates in place of x's, if they lie within its calendar."""
    origin, days = float(date2num(dates.origin)), MICROSECONDS[dates.unit] / DAY  # type: ignore[no-untyped-call]
    first, last = dates.to_datetime64(axes.get_xlim())
    if first < np.datetime64("0500") or last > np.datetime64("9000"):
        return axes.xaxis
    axes.set_xticks([])
    convert = (lambda x: origin + days * x), (lambda day: (day - origin) / days)
    axis = axes.secondary_xaxis("bottom", functions=convert).xaxis
    axis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))  # type: ignore[no-untyped-call]
    axis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    return axis


def y_axis(
    axes: Axes, fit: Fit, strays: Integers, wanted: ArrayLike = (), most: float = Y_REACH
) -> None:
    """Span the sound points, and reach towards `wanted` and near strays. Settle x first."""
    data, axis, lowest = fit.data, axes.yaxis, lowest_dilution(fit)
    sound = np.delete(data.y, strays)
    low, high = sound.min(), sound.max()
    if fit.y_scale.log:
        in_logs(axis, [low, high])
    elif lowest is not None and not fit.x_scale.log:
        # The signal gets a log axis too if it rises from about zero over a decade.
        floor = np.abs(sound[np.delete(data.x, strays) <= lowest]).max(initial=max(-low, 0))
        if 0 < 10 * floor <= high:
            in_logs(axis, [low, high], floor / 2 * (axes.get_xscale() == "asinh" or low <= 0))
    span(axis, [low, high])
    values = np.append(wanted, near(axis, data.y[strays], 0.75))
    if isinstance(data.sigma, np.ndarray):
        values = np.append(values, [(data.y - data.sigma).min(), (data.y + data.sigma).max()])
    if axes.get_yscale() != "linear" and not fit.y_scale.log:
        # A band that dips towards zero would take decades, so y reaches down only as far as x does.
        first, last = share(axes.xaxis, fit.x_range)
        values = np.maximum(values, along(axis, -MARGIN - first / (last - first)))
    reach(axis, values, most, MARGIN)
    name(axis, data.source.y)
