"""What is known before y: how x is spaced, and what it stands for. Prior weights rest on this.

Each judgement runs from 0 to 1 and is not a yes or a no, so that one more row changes it little.
"""

from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats, distinct
from polyev.base.records import Record
from polyev.priors.weights import log_degree_weights

# Gaps are judged on about this many of them.
GAPS = 10_000


def ramp(value: float, zero_at: float, one_at: float) -> float:
    """A straight line between two values, held at 0 and 1 beyond them."""
    return min(max((value - zero_at) / (one_at - zero_at), 0.0), 1.0)


class Spacing(Record, frozen=True):
    """The x of all rows.

    Attributes
    ----------
    x : (n_points,)
        Ascending, as they are fitted.
    is_time
        Whether x is dates, or is named as time is.
    periods, period_stated
        The calendar's periods in units of x, or else those that the user stated.
    errors : None or (n_points,)
        The error bars, over the median one.
    level_stated
        Whether the size of the noise is stated.
    is_dates
        Whether x counts from a first date, so that its 0 means nothing.
    """

    x: Floats
    is_time: bool = False
    periods: tuple[float, ...] = ()
    period_stated: bool = False
    errors: Floats | None = None
    level_stated: bool = False
    is_dates: bool = False

    @property
    def low(self) -> float:
        return float(self.x[0])

    @property
    def high(self) -> float:
        return float(self.x[-1])

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def median(self) -> float:
        return float(self.x[len(self.x) // 2] + self.x[(len(self.x) - 1) // 2]) / 2

    @cached_property
    def levels(self) -> Floats:
        """The distinct x."""
        is_new = np.append(True, self.x[1:] > self.x[:-1])
        return self.x if is_new.all() else self.x[is_new]

    @cached_property
    def gaps(self) -> Floats:
        """Gaps between neighbouring levels, ascending."""
        stride = 1 + len(self.levels) // GAPS
        return np.sort(self.levels[1::stride] - self.levels[:-1:stride])

    @property
    def step(self) -> float:
        """The median gap."""
        return float(self.gaps[len(self.gaps) // 2] + self.gaps[(len(self.gaps) - 1) // 2]) / 2

    @cached_property
    def places(self) -> int:
        """How many fiftieths of the range hold a point. Two tight clusters are two places."""
        edges = np.searchsorted(
            self.x, np.linspace(self.low, self.high, 51)[1:-1] + self.span / 1e9
        )
        return len(distinct(edges[edges > 0])) + 1

    @cached_property
    def observed(self) -> float:
        """How far the rows thin out towards an end, as they do when x is observed and not set.

        Evenly spread rows lie a quarter of the range from their median, on average. A dilution
        series does so in log x.
        """
        x = np.append(self.x[:: 1 + len(self.x) // GAPS], self.high if len(self.x) > GAPS else [])
        axes = [x, np.log(np.maximum(x, self.lowest_positive / 2))] if self.decade else [x]
        spread = max(float(np.abs(u - u[len(u) // 2]).mean() / (u[-1] - u[0])) for u in axes)
        return ramp(spread, 0.245, 0.2)

    @cached_property
    def log_degree_weights(self) -> Floats:
        """The log weight that each degree has in every setting."""
        return log_degree_weights(len(self.levels), self.observed, self.dilution)

    @cached_property
    def on_grid(self) -> float:
        """How far the levels are evenly spaced, with a few left out at most."""
        steps = self.gaps / self.gaps[len(self.gaps) // 4]
        whole = (np.abs(steps - steps.round()) < 0.15) & (steps > 0.5) & (steps < 4.5)
        return ramp(float(whole.mean()), 0.7, 0.9)

    @property
    def series(self) -> float:
        """How far the rows are single readings at even steps."""
        return self.on_grid * ramp(len(self.levels) / len(self.x), 0.7, 0.95)

    @cached_property
    def lowest_positive(self) -> float:
        """The least x above 0. It is infinite if there is none, or if any x is negative."""
        if self.low < 0 or self.high <= 0:
            return np.inf
        return float(self.x[np.searchsorted(self.x, 0, side="right")])

    @property
    def decade(self) -> float:
        """How far x runs up from 0 or more, over a factor of 8. Even steps in time do not."""
        since_start = 1 - self.on_grid if self.is_time else 1.0
        return 0.0 if self.is_dates else since_start * ramp(self.high / self.lowest_positive, 6, 8)

    @property
    def dilution(self) -> float:
        """How far x is a dilution series: over a decade, with most levels in the lowest quarter."""
        middle = float(self.levels[(len(self.levels) - 1) // 2])
        return self.decade and self.decade * ramp(middle / self.high, 0.28, 0.18)
