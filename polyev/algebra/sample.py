"""The rows that are fitted, and the few that stand for a large input in a first look."""

from functools import cached_property, partial

import numpy as np

from polyev.base.arrays import Floats, Integers, distinct
from polyev.base.blocks import map_blocks
from polyev.base.records import Record
from polyev.noise.base import Covariance, covariance_of
from polyev.noise.plain import Plain
from polyev.terms.base import Setting

# A pilot holds runs of neighbours, which show short correlations, and rows spread evenly between
# them, which show the curve and long correlations. A run lies at each end. Even the spread rows
# come a few together, so that replicates still show.
RUNS, RUN_LENGTH, SPREAD, TOGETHER = 12, 40, 144, 2
PILOT_ROWS = RUNS * RUN_LENGTH + SPREAD * TOGETHER


class Sample(Record, frozen=True):
    """Some points and their plain noise. Any kind of noise or shape needs them sorted by x.

    Attributes
    ----------
    variance : None or (n_points,)
        That of each reading under plain noise, or None if all are 1.
    sequence
        The dataset's row that each came from. None if they are in the same sequence.
    rows
        In a pilot, the place of each among all rows.
    """

    x: Floats
    y: Floats
    plain: Plain
    variance: Floats | None
    sequence: Integers | None = None
    rows: Integers | None = None

    def dataset_rows(self, rows: Integers) -> Integers:
        """Indices into x and y, as rows of the dataset."""
        return rows if self.sequence is None else self.sequence[rows]

    def take(self, rows: Integers) -> Sample:
        """Some of the rows."""
        variance = None if self.variance is None else _taken(self.variance, rows)
        x, y = _taken(self.x, rows), _taken(self.y, rows)
        return Sample(x, y, self.plain, variance, self.dataset_rows(rows))

    def covariance(self, setting: Setting, block: slice = slice(None)) -> Covariance:
        """The covariance of a block of rows."""
        variance = 1.0 if self.variance is None else self.variance[block]
        if not setting:
            return Covariance(variance, variance)
        rows = np.arange(*block.indices(len(self.x))) if self.rows is None else self.rows[block]
        return covariance_of(setting, variance, self.x[block], rows)

    def sorted(self) -> Sample:
        """The rows in ascending x."""
        sample = self
        for sort in _nearly_ascending, partial(np.argsort, kind="stable"):
            if (sample.x[1:] < sample.x[:-1]).any():
                sample = sample.take(sort(sample.x))
        return sample

    @cached_property
    def pilot(self) -> Sample:
        """At most PILOT_ROWS of the sorted rows."""
        if (n := len(self.x)) <= PILOT_ROWS:
            return self
        starts = np.linspace(0, n - RUN_LENGTH, RUNS).astype(np.int64)[:, None]
        spread = np.linspace(0, n - TOGETHER, SPREAD).astype(np.int64)[:, None]
        rows = distinct(starts + np.arange(RUN_LENGTH), spread + np.arange(TOGETHER))
        return self.take(rows).replacing(rows=rows)

    def without_copies(self) -> Sample:
        """The sorted rows, each once if every repeat of an x is a copy, or every row has copies."""
        x, y = self.x, self.y
        if not (tied := x[1:] == x[:-1]).any():
            return self
        if not (tied & (y[1:] != y[:-1])).any():
            return self.take(np.flatnonzero(np.append(True, ~tied)))
        for end in int(np.searchsorted(x, x[0], side="right")), len(x):  # a cheap look first
            rows = np.lexsort((y[:end], x[:end]))
            firsts = np.flatnonzero(np.append(True, (np.diff(y[rows]) != 0) | ~tied[: end - 1]))
            counts = np.diff(firsts, append=end)
            if (copies := np.gcd.reduce(counts)) == 1:
                return self
        return self.take(rows[::copies])

    @cached_property
    def resolution(self) -> float:
        """The last decimal place of y, or 0 if it has all the digits of a float."""
        y = self.pilot.y
        first = np.ceil(np.log10(np.abs(y).max() or 1.0))
        places = 10.0 ** (first - np.arange(12))
        multiples = y / places[:, None]
        whole = (np.abs(multiples - multiples.round()) <= 1e-15 * np.abs(multiples)).all(axis=1)
        return float(places[whole.argmax()]) if whole.any() else 0.0

    @cached_property
    def rounding_variance(self) -> float:
        """The least variance that y can show: its rounding's, as far as it sticks at one value."""
        y = self.pilot.y
        return float(np.mean(y[1:] == y[:-1])) * self.resolution**2 / 12


def _nearly_ascending(x: Floats) -> Integers:
    """An argsort of x to ten digits. It sorts integers that hold both x and its row, which is
    several times faster than NumPy's own."""
    bits, low, keys = len(x).bit_length(), x.min(), np.empty(len(x), np.int64)
    factor = 2.0 ** (62 - bits) / (x.max() - low)

    def fill(rows: slice) -> None:
        keys[rows] = ((x[rows] - low) * factor).astype(np.int64) << bits
        keys[rows] |= np.arange(rows.start, rows.stop)

    list(map_blocks(fill, len(x), "Sorting"))
    keys.sort()
    keys &= 2**bits - 1
    return np.asarray(keys, np.int32)


def _taken(values: Floats, rows: Integers) -> Floats:
    """``values[rows]``. Scattered reads wait on memory, so they are shared among the cores."""
    taken = np.empty(len(rows))

    def fill(some: slice) -> None:
        values.take(rows[some], out=taken[some])

    list(map_blocks(fill, len(rows), "Sorting"))
    return taken
