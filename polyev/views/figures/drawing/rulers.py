"""The range and the scale of an axis, and how those of the data's axes are chosen."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats, Integers
from polyev.data.dates import DateAxis
from polyev.fitted import Fit
from polyev.results.parts import follows_log_x
from polyev.terms.spacing import Spacing

MARGIN = 0.05
# How far an axis may reach past the data, in all, as a multiple of their own range.
X_REACH, Y_REACH = 2.0, 1.5
# The scale of an axis is chosen from about this many rows.
SAMPLED_ROWS = 5000


@dataclass(frozen=True)
class Ruler:
    """One axis.

    Attributes
    ----------
    linear_width
        If it is not 0, a log axis turns linear within about this of zero, so that a blank and a
        negative reading have a place on it.
    whole
        Whether only whole numbers get ticks.
    """

    name: str
    low: float = 0.0
    high: float = 1.0
    log: bool = False
    linear_width: float = 0.0
    dates: DateAxis | None = None
    whole: bool = False

    def share(self, values: ArrayLike) -> Floats:
        """How far along the axis some values lie, from 0 to 1."""
        low, high = self._forward([self.low, self.high])
        return np.asarray((self._forward(values) - low) / (high - low))

    def at(self, shares: ArrayLike) -> Floats:
        """The values that lie these shares along the axis."""
        low, high = self._forward([self.low, self.high])
        return self._back(low + (high - low) * np.asarray(shares))

    def spanning(self, values: ArrayLike) -> "Ruler":
        """The axis from the least to the greatest of some values. It never has no length."""
        array = np.asarray(values, np.float64)
        array = array[np.isfinite(array)]
        low, high = self._forward([array.min(), array.max()] if len(array) else [1, 1])
        size = max(abs(low), abs(high))
        if high - low <= 1e-11 * size:
            half = (size / 20 or 1.0) if low == high else 1e-11 * size
            low, high = low - half, high + half
        low, high = self._back(np.array([low, high])).tolist()
        return replace(self, low=low, high=high)

    def reaching(self, values: ArrayLike, reach: float) -> "Ruler":
        """The axis lengthened towards some values, by at most `reach` times its length in all."""
        shares = self.share(values)
        shares = shares[~np.isnan(shares)]
        below, above = -shares.min(initial=0), shares.max(initial=1) - 1
        below = min(below, max(reach / 2, reach - above))
        above = min(above, reach - below)
        return self.spanning(self.at([-below, 1 + above]))

    def near(self, values: Floats, lengths: float) -> Floats:
        """Those of some values that are no more than this many lengths past an end."""
        return values[np.abs(self.share(values) - 0.5) <= 0.5 + lengths]

    def padded(self, below: float = MARGIN, above: float = MARGIN) -> "Ruler":
        """The axis with these shares of its length added at its ends."""
        return self.spanning(self.at([-below, 1 + above]))

    def clipped(self, values: ArrayLike) -> Floats:
        """A curve with its far-flung parts brought near, since a renderer would overflow."""
        return np.asarray(np.clip(values, *self.at([-9, 10])))

    def _forward(self, values: ArrayLike) -> Floats:
        array = np.asarray(values, np.float64)
        if not self.log:
            return array
        if self.linear_width:
            return np.arcsinh(array / self.linear_width)
        return np.log(np.maximum(array, 1e-300))

    def _back(self, places: Floats) -> Floats:
        if not self.log:
            return places
        places = np.clip(places, -690, 690)
        return self.linear_width * np.sinh(places) if self.linear_width else np.exp(places)


def degree_ruler(degrees: tuple[int, ...]) -> Ruler:
    """Whole degrees, with room for a bar at each."""
    return Ruler("degree", degrees[0] - 0.6, degrees[-1] + 0.6, whole=True)


def lowest_dilution(fit: Fit) -> float | None:
    """The lowest x above zero if x is a dilution series, and otherwise None."""
    x = fit.data.x
    if fit.data.source.dates is not None or fit.x_range[0] < 0:
        return None
    levels = np.unique(np.append(x[:: 1 + len(x) // SAMPLED_ROWS], fit.x_range))
    return float(levels[levels > 0][0]) if Spacing(levels).dilution > 0.3 else None


def x_ruler(fit: Fit, wanted: ArrayLike = (), margin: float = MARGIN) -> Ruler:
    """The axis of x. It reaches towards `wanted` as far as it can without squeezing the data."""
    source, (low, high), lowest = fit.data.source, fit.x_range, lowest_dilution(fit)
    ruler = Ruler(source.x, log=fit.x_scale.log, dates=source.dates)
    if follows_log_x(fit):
        lowest = float(fit.data.x[fit.data.x > 0].min())
    if lowest is not None and not ruler.log:
        reaches_zero = low == 0 or (np.asarray(wanted) <= 0).any()
        ruler = replace(ruler, log=True, linear_width=lowest / 2 if reaches_zero else 0.0)
    ruler = ruler.spanning([low, high])
    if (errors := fit.data.x_sigma) is not None and not ruler.log:
        ruler = ruler.reaching([(fit.data.x - errors).min(), (fit.data.x + errors).max()], 0.5)
    return ruler.reaching(wanted, X_REACH).padded(margin, margin)


def y_ruler(
    fit: Fit, x: Ruler, strays: Integers, wanted: ArrayLike = (), reach: float = Y_REACH
) -> Ruler:
    """The axis of y. It spans the sound points, and reaches towards `wanted` and near strays."""
    data = fit.data
    sound = np.delete(data.y, strays)
    ruler = Ruler(data.source.y, log=fit.y_scale.log)
    lowest = lowest_dilution(fit)
    if lowest is not None and not fit.x_scale.log and not ruler.log:
        # The signal gets a log axis too if it rises from about zero over a decade.
        floor = float(np.abs(sound[np.delete(data.x, strays) <= lowest]).max(initial=0))
        floor = max(floor, -float(sound.min()))
        if 0 < 10 * floor <= sound.max():
            reaches_zero = x.linear_width or sound.min() <= 0
            ruler = replace(ruler, log=True, linear_width=floor / 2 if reaches_zero else 0.0)
    ruler = ruler.spanning([sound.min(), sound.max()])
    values = np.append(wanted, ruler.near(data.y[strays], 0.75))
    if isinstance(data.sigma, np.ndarray):
        ends = (data.y - data.sigma).min(), (data.y + data.sigma).max()
        values = np.append(values, ends)
    if ruler.log and not fit.y_scale.log:
        # A band that dips towards zero would take decades, so y reaches down only as far as x does.
        first, last = x.share(fit.x_range)
        values = np.maximum(values, ruler.at(-MARGIN - first / (last - first)))
    return ruler.reaching(values, reach).padded()
