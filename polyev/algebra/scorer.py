"""The evidence of each degree under many settings at once, and the posterior of a few.

A setting's shapes are columns Z whose coefficients have precision Λ. Integrating them out is one
Cholesky factorisation of [[ZᵀZ + Λ, ZᵀQ], [QᵀZ, I]], whose last corner turns the triangle of the
polynomial and y into that under C + Z·Λ⁻¹·Zᵀ. So all shapes under one noise share one pass.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from polyev.algebra.design import Design, Reduced, parts_of, reduce
from polyev.algebra.sample import Sample
from polyev.base.arrays import Floats
from polyev.base.blocks import ROWS
from polyev.base.records import Record
from polyev.noise.base import frees_scale
from polyev.numerics.basis import Basis, leja_basis
from polyev.numerics.factorisation import DEPENDENT, RSS_FLOOR
from polyev.priors.bayes_factors import Chain
from polyev.shapes.base import Axis, Columns, Shape, axis_of, envelope_of
from polyev.terms.base import Setting, Stage

# Batches hold about this many numbers, so that they stay in the cache.
BATCH = 2**17


class _Member(NamedTuple):
    """A setting's place in a request, with its shapes' columns and the pass that serves it."""

    place: int
    setting: Setting
    parts: tuple[Columns, ...]
    reduced: Reduced


class Solved(Record, frozen=True):
    """One setting's fit of every degree.

    Attributes
    ----------
    design
        Its own columns.
    upper : (design.count, design.count)
        The triangle of those columns, whitened and with the shapes' prior as further rows.
    rss : (degree + 1,)
        The sum of squares that each degree leaves, with the shapes' penalty.
    sigma
        The size of the noise, or None if it is free.
    log_det
        What the shapes add to log det C.
    """

    sample: Sample
    setting: Setting
    design: Design
    upper: Floats
    rss: Floats
    sigma: float | None
    log_det: float

    def size(self, degree: int) -> int:
        """How many columns the fit of a degree has."""
        return self.design.starts[-1] + degree + 1 - self.design.basis.origin

    def dof(self, degree: int) -> int:
        return len(self.sample.x) - degree - 1 + self.design.basis.origin

    def root(self, degree: int) -> Floats:
        """A root of the coefficients' covariance over σ². Its leading parts serve lower degrees."""
        return np.asarray(
            np.linalg.inv(self.upper[: self.size(degree), : self.size(degree)]), float
        )


@dataclass(eq=False)
class Scorer:
    """Scores settings on one sample, at degrees up to `top`.

    Attributes
    ----------
    sigma
        The stated size of the noise, or None.
    log_weights : (MAX_DEGREE + 1,)
        The log prior weight of each degree under plain noise.
    """

    sample: Sample
    chain: Chain
    sigma: float | None
    log_weights: Floats
    top: int
    _bases: dict[Axis, Basis] = field(default_factory=dict, init=False, repr=False)
    _passes: dict[tuple[Axis, Setting], list[Reduced]] = field(
        default_factory=lambda: defaultdict(list), init=False, repr=False
    )

    def __post_init__(self) -> None:
        x, y = self.sample.x, self.sample.pilot.y
        self.origin = self.chain.dof == len(x)
        self.axis = Axis(float(x[0]), float(x[-1]))
        self.offset = 0.0 if self.origin else float(np.partition(y, len(y) // 2)[len(y) // 2])

    def score(self, settings: Sequence[Setting]) -> Floats:
        """The log of prior weight times evidence : (settings, MAX_DEGREE + 1)."""
        table = np.tile(self.log_weights, (len(settings), 1))
        table[:, : int(self.origin)] = table[:, self.top + 1 :] = -np.inf
        for place in range(max(map(len, settings), default=0)):
            holders = [row for row, setting in enumerate(settings) if len(setting) > place]
            table[holders] += np.array([settings[row][place].log_weights for row in holders])
        rss, volume = np.empty((len(settings), self.top + 1)), np.empty(len(settings))
        for members, uppers, log_dets in self._factorised(settings):
            places = [member.place for member in members]
            rss[places] = self._rss(members, uppers)
            volume[places] = -(log_dets + [member.reduced.log_det for member in members]) / 2
            if not self.origin:
                volume[places] -= np.log(np.abs(uppers[:, -self.top - 2, -self.top - 2]))
            table[places, int(self.origin) : self.top + 1] += self._log_support(members)
        # Settings are grouped by their highest degree, since each degree costs an integral.
        counts = table.shape[1] - np.isfinite(table)[:, ::-1].argmax(axis=1)
        free = np.array([self.sigma is not None and frees_scale(each) for each in settings], bool)
        for count, is_free in set(zip(counts.tolist(), free.tolist(), strict=True)):
            rows, size = (counts == count) & (free == is_free), min(count, self.top + 1)
            if is_free and self.sigma:
                values = self.chain.evidence_at_any_level(rss[rows, :size], self.sigma)
            else:
                values = self.chain.evidence(rss[rows, :size], self.sigma)
            table[rows, :size] += values + volume[rows, None]
        return table

    def solve(self, settings: Sequence[Setting]) -> list[Solved]:
        """The fit of each setting."""
        solved = {}
        for members, uppers, log_dets in self._factorised(settings):
            rows = zip(members, uppers, self._rss(members, uppers), log_dets.tolist(), strict=True)
            for (place, setting, parts, reduced), upper, rss, log_det in rows:
                design = Design(parts, reduced.design.axis, reduced.design.basis, self.offset)
                sigma = None if frees_scale(setting) else self.sigma
                solved[place] = Solved(self.sample, setting, design, upper, rss, sigma, log_det)
        return [solved[place] for place in range(len(settings))]

    def _rss(self, members: list[_Member], uppers: Floats) -> Floats:
        """No sum of squares is less than a float's rounding leaves, or than that of y itself."""
        squares = uppers[:, -self.top - 2 + self.origin :, -1] ** 2
        tails = np.cumsum(squares[:, ::-1], axis=1)[:, ::-1]
        precisions = np.array([member.reduced.precision for member in members]) * self.chain.dof
        floors = 64**2 * RSS_FLOOR * (tails[:, 0] + precisions * self.offset**2) + 1e-300
        floors += precisions * self.sample.rounding_variance
        return np.asarray(np.maximum(tails[:, -self.top - 1 :], floors[:, None]))

    def _log_support(self, members: list[_Member]) -> Floats:
        """0 at each degree whose term a float can tell from those below, and −∞ from there on."""
        triangles = np.array([member.reduced.triangle[:-1, :-1] for member in members]) ** 2
        weak = np.diagonal(triangles, axis1=1, axis2=2) <= DEPENDENT**2 * triangles.sum(axis=1)
        return np.where(np.logical_or.accumulate(weak, axis=1), -np.inf, 0.0)

    def _factorised(
        self, settings: Sequence[Setting]
    ) -> Iterator[tuple[list[_Member], Floats, Floats]]:
        """Batches of settings, with each one's `Solved.upper` and `Solved.log_det`."""
        by_size = defaultdict(list)
        for member in self._members(settings):
            by_size[sum(part.count for part in member.parts)].append(member)
        last = self.top + 2 - self.origin
        for size, members in by_size.items():
            count = 1 + BATCH // (size + last) ** 2
            for start in range(0, len(members), count):
                some = members[start : start + count]
                triangles = np.array([member.reduced.triangle for member in some])
                if not size:
                    yield some, triangles, np.zeros(len(some))
                    continue
                matrices, log_dets = _with_priors(some, size + last)
                uppers = np.asarray(np.linalg.cholesky(matrices).mT, np.float64)
                log_dets += 2 * np.log(np.diagonal(uppers, axis1=1, axis2=2)[:, :size]).sum(axis=1)
                uppers[:, :, -last:] = uppers[:, :, -last:] @ triangles
                yield some, uppers, log_dets

    def _members(self, settings: Sequence[Setting]) -> Iterator[_Member]:
        """Each setting with a pass that has all its columns. Missing passes are made in batches."""
        by_noise = defaultdict(list)
        for place, setting in enumerate(settings):
            key = axis_of(setting, self.axis), setting.noise
            by_noise[key].append((place, setting, parts_of(setting)))
        missing = defaultdict(list)
        for key, requests in by_noise.items():
            parts = dict.fromkeys(part for _, _, own in requests for part in own)
            known = (old for old in self._passes[key] if parts.keys() <= set(old.design.parts))
            if reduced := next(known, None):
                yield from (_Member(*request, reduced) for request in requests)
            else:
                missing[key[0], tuple(parts), bool(key[1].only(Stage.CORRELATION))].append(key[1])
        for (axis, needed, _), noises in missing.items():
            design = Design(needed, axis, self._basis(axis), self.offset)
            count = 1 + BATCH // (design.count * min(len(self.sample.x), ROWS))
            for start in range(0, len(noises), count):
                some = noises[start : start + count]
                for noise, reduced in zip(some, reduce(self.sample, design, some), strict=True):
                    self._passes[axis, noise].append(reduced)
                    yield from (_Member(*request, reduced) for request in by_noise[axis, noise])

    def _basis(self, axis: Axis) -> Basis:
        if axis not in self._bases:
            pilot = self.sample.pilot
            weights = 1.0 if pilot.variance is None else pilot.variance**-0.5
            self._bases[axis] = leja_basis(axis.along(pilot.x), weights, self.top, self.origin)
        return self._bases[axis]


def _with_priors(members: list[_Member], size: int) -> tuple[Floats, Floats]:
    """Each setting's own part of its pass, with Λ added, and −log det Λ."""
    matrices, log_dets = np.empty((len(members), size, size)), [0.0] * len(members)
    for (reduced, parts), places in _places((each.reduced, each.parts) for each in members):
        columns = reduced.design.columns(parts)
        matrices[places] = reduced.gram.take(columns, 0).take(columns, 1)
    for k, (_, setting, _, reduced) in enumerate(members):
        start, envelope = 0, envelope_of(setting)
        for term in setting.of(Shape):
            precision, log_det = term.prior(reduced.design.axis, envelope)
            end = start + len(precision)
            matrices[k, start:end, start:end] += precision
            start, log_dets[k] = end, log_dets[k] + log_det
    return matrices, np.array(log_dets)


def _places[K](keys: Iterable[K]) -> Iterable[tuple[K, list[int]]]:
    """Each distinct key, and where it stands."""
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return places.items()
