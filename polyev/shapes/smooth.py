"""A smooth curve that is no polynomial: a peak, a knee, a plateau or a sigmoid.

It is a cubic B-spline on even knots whose coefficients are a Matérn-3/2 Gaussian process, so it
costs O(n). Past the data it goes on as that process does from the end's value and slope.
"""

import math
from collections.abc import Hashable
from functools import cached_property, lru_cache

import numpy as np

from polyev.base.arrays import Floats
from polyev.priors import weights
from polyev.priors.weights import log_shares, log_weights
from polyev.shapes.base import Axis, Columns, Envelope, Part, Shape
from polyev.shapes.sigmoid import Sigmoid
from polyev.terms.base import Stage
from polyev.terms.spacing import Spacing, ramp

MOST_PIECES = 120
# The four cubics that are not 0 on a piece, in powers of the way along it.
CUBICS = np.array([[1, -3, 3, -1], [4, 0, -6, 3], [1, 3, 3, -3], [0, 0, 0, 1]]) / 6
# A smooth gains its weight between these counts of places that hold a point.
FEWEST, ENOUGH = 4, 8
# A peak is worth a word from this share of the curve's height. An end is level if it stays within
# LEVEL of the height, and is flatter than a parabola's vertex, over SHORTEST of the range.
MARKED, LEVEL, SHORTEST = 0.2, 0.04, 0.08


class Spline(Columns, frozen=True, eq=True):
    """The cubic B-splines on some even pieces of the range."""

    pieces: int

    @property
    def count(self) -> int:
        return self.pieces + 3

    def values(self, x: Floats, axis: Axis) -> tuple[int, Floats]:
        return self.derivative(_position(x, axis), 0)

    def derivative(self, position: Floats, times: int) -> tuple[int, Floats]:
        """As `values`, for the splines or their first derivative at positions from 0 to 1."""
        way = np.clip(position, 0, 1) * self.pieces
        piece = np.minimum(way.astype(np.int64), self.pieces - 1)
        way -= piece
        square, first = way * way, int(piece.min())
        if times:
            local = self.pieces * CUBICS[:, 1:] @ [np.ones(len(way)), 2 * way, 3 * square]
        else:
            local = CUBICS[:, 1:] @ [way, square, square * way] + CUBICS[:, :1]
        if first == piece.max():
            return first, local
        values = np.zeros((piece.max() - first + 4, len(way)))
        values[piece - first + np.arange(4)[:, None], np.arange(len(way))] = local
        return first, values


class Smooth(Shape, frozen=True):
    """A process of some `length`, over the range, and `ratio` of its variance to the noise's."""

    length: float
    ratio: float
    pieces: int

    name = "smooth"
    stage = Stage.TREND
    needs = f"more than {FEWEST} well-separated x"

    @classmethod
    def grid(cls, spacing: Spacing) -> list[Shape]:  # type: ignore[override]
        places = len(spacing.levels) if spacing.dilution else spacing.places
        if not (enough := ramp(places, FEWEST, ENOUGH)):
            return []
        whole = log_weights("smooth") + math.log(enough)
        pieces = min(12 + round(2.5 * math.sqrt(len(spacing.levels))), MOST_PIECES)
        processes = [
            cls(whole + share + own, length, size * max(length / 0.3, 1) ** 3, pieces)
            for length, share in log_shares(weights.SMOOTH_LENGTHS)
            for size, own in log_shares(weights.SMOOTH_SIZES)
        ]
        return [*processes, *Sigmoid.grid(spacing)]

    @cached_property
    def columns(self) -> tuple[Spline]:
        return (Spline(self.pieces),)

    def prior(self, axis: Axis, envelope: Envelope | None) -> tuple[Floats, float]:
        """Noise that grows along x scales each coefficient with it."""
        precision, log_det = _matern(self.length, self.pieces)
        log_det += len(precision) * math.log(self.ratio)
        if (sizes := _at_knots(envelope, axis, self.pieces)) is None:
            return precision / self.ratio, log_det
        return precision / (self.ratio * sizes[0]), log_det + sizes[1]

    def describe(self, part: Part) -> str:
        x = self.landmarks(part.axis)
        feature = _feature(part.trend(x))
        if feature is None:
            return "is smooth"
        return f"is smooth, {feature[0]} {part.place(float(x[feature[1]]), 2)}"

    @property
    def form(self) -> Hashable:
        return self.length, self.pieces

    def values(self, x: Floats, axis: Axis) -> tuple[Floats, Floats]:
        level, slope, past, far = self._from_the_end(x, axis)
        fade = np.exp(-far)
        left = -np.expm1(-2 * far) - fade**2 * 2 * far * (1 + far)
        return fade * ((1 + far) * level + past * slope), np.maximum(left, 0)

    def slopes(self, x: Floats, axis: Axis) -> tuple[Floats, Floats]:
        level, slope, past, far = self._from_the_end(x, axis)
        fade, decay = np.exp(-far), math.sqrt(3) / self.length
        left = -np.expm1(-2 * far) + fade**2 * 2 * far * (1 - far)
        rate = axis.rate(x) / np.ptp(axis.ends)
        return rate * fade * ((1 - far) * slope - decay**2 * past * level), (
            decay * rate
        ) ** 2 * left

    def landmarks(self, axis: Axis) -> Floats:
        return axis.evenly(2 * self.pieces + 1)

    def variance(self, x: Floats, envelope: Envelope | None) -> Floats | float:
        size = envelope(x) if envelope else None
        return self.ratio * (1.0 if size is None else size**2)

    def _from_the_end(self, x: Floats, axis: Axis) -> list[Floats]:
        """The splines and their slopes at the nearest x within the data, and how far off that is.

        The distance comes with its sign in ranges, and then without in the process's own unit.
        """
        position, spline = _position(x, axis), Spline(self.pieces)
        both = np.zeros((2, spline.count, len(x)))
        for times, whole in enumerate(both):
            first, some = spline.derivative(position, times)
            whole[first : first + len(some)] = some
        past = np.clip(position - np.clip(position, 0, 1), -1e3, 1e3)
        return [*both, past, np.abs(past) * math.sqrt(3) / self.length]


def _feature(values: Floats) -> tuple[str, int] | None:
    """What stands out in a curve at even places, and where: one peak or dip, or a level end."""
    height = np.ptp(values)
    turns = [
        (name, int(each.argmax()))
        for name, each in (("with a peak near", values), ("with a dip near", -values))
        if each.max() - max(each[0], each[-1]) > MARKED * height
    ]
    if turns or not height:
        return turns[0] if len(turns) == 1 else None
    lengths = np.linspace(0, 1, len(values))
    for name, way in ("levelling off above", -1), ("flat below", 1):
        change = np.maximum.accumulate(np.abs(values[::way] - values[::way][0])) / height
        level = np.flatnonzero((change < np.minimum(lengths**2, LEVEL)) & (lengths > SHORTEST))
        if len(level):
            return name, int(np.arange(len(values))[::way][level[-1]])
    return None


def _position(x: Floats, axis: Axis) -> Floats:
    first, last = axis.ends
    return np.asarray((axis.along(x) - first) / (last - first))


@lru_cache(maxsize=64)
def _matern(length: float, pieces: int) -> tuple[Floats, float]:
    """The inverse and the log determinant of the coefficients' correlation matrix."""
    knots = np.arange(pieces + 3) * math.sqrt(3) / (length * pieces)
    far = np.abs(knots[:, None] - knots)
    lower = np.linalg.cholesky((1 + far) * np.exp(-far))
    inverse = np.linalg.inv(lower)
    return inverse.T @ inverse, 2 * float(np.log(np.diag(lower)).sum())


@lru_cache(maxsize=64)
def _at_knots(envelope: Envelope | None, axis: Axis, pieces: int) -> tuple[Floats, float] | None:
    """The products of the envelope at each two knots, and the log determinant that it adds."""
    first, last = axis.ends
    knots = axis.back(first + (last - first) * np.arange(-1, pieces + 2) / pieces)
    sizes = envelope(knots) if envelope else None
    return None if sizes is None else (np.outer(sizes, sizes), 2 * float(np.log(sizes).sum()))
