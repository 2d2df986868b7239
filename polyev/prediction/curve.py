"""The posterior of one degree under one setting, and what it says at any x."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from polyev.algebra.drift import Drift
from polyev.algebra.scorer import Scorer
from polyev.base.arrays import Floats, Integers
from polyev.base.records import Record
from polyev.data.transform import LN10
from polyev.inference.candidates import Candidate
from polyev.noise.base import Covariance, Noise, covariance_of
from polyev.noise.plain import Plain
from polyev.numerics.basis import Basis
from polyev.priors.posterior import WeightedDraws
from polyev.shapes.base import Axis, Shape, envelope_of
from polyev.terms.base import Setting


class Curve(Record, frozen=True):
    """The coefficients of the shapes and then of the polynomial are ``centre + spread @ ξ``.

    ξ is standard normal, or Student-t with `dof` degrees of freedom, or as `sample` has it.

    Attributes
    ----------
    offset
        A constant to add to the polynomial.
    sigma
        The scale of the noise.
    drift
        If the noise carries over to a new reading: its filter, and this curve's columns there.
    """

    setting: Setting
    degree: int
    plain: Plain
    axis: Axis
    basis: Basis
    offset: float
    centre: Floats
    spread: Floats
    sigma: float
    dof: float
    sample: WeightedDraws | None = None
    drift: tuple[Drift, Integers] | None = None

    @cached_property
    def shapes(self) -> dict[Shape, slice]:
        """Each shape, and where its coefficients stand."""
        places, start = {}, 0
        for term in self.setting.of(Shape):
            places[term] = slice(start, start := start + sum(part.count for part in term.columns))
        return places

    @cached_property
    def noise(self) -> Setting:
        return self.setting.noise

    @property
    def is_flat(self) -> bool:
        """Whether its centre is the same at every x."""
        constant = len(self.centre) - self.degree - 1
        return not np.delete(self.centre, [] if self.basis.origin else [constant]).any()

    @property
    def effective_count(self) -> float:
        """The trace of the hat matrix: its coefficients, less what the shapes' priors settle."""
        count, envelope = float(len(self.centre)), envelope_of(self.setting)
        for term, place in self.shapes.items():
            root = self.spread[place] / self.sigma
            count -= float(np.sum(term.prior(self.axis, envelope)[0] @ root * root))
        return count

    def polynomial(self, x: Floats) -> Floats:
        """The centre of its polynomial at some x, less the offset."""
        values = self.basis.values(self.axis.along(x), self.degree)[int(self.basis.origin) :]
        return np.asarray(self.centre[len(self.centre) - len(values) :] @ values)

    def landmarks(self, low: float, high: float) -> Floats:
        """Some x within the data, between any two of which it is nearly straight."""
        marks = [self.axis.back(self.basis.nodes), self.axis.evenly(8 * self.degree + 1)]
        marks += [term.landmarks(self.axis) for term in self.shapes]
        return np.clip(np.concatenate(marks), low, high)

    def draw(self, generator: np.random.Generator) -> tuple[Floats, float]:
        """One ξ from the posterior, and a standard draw for what the columns leave out."""
        if self.sample is not None:
            chosen = generator.choice(len(self.sample.weights), p=self.sample.weights)
            return self.sample.draws[:, chosen], 0.0
        step = generator.standard_normal(self.spread.shape[1] + bool(self.shapes))
        if math.isfinite(self.dof):
            step *= math.sqrt(self.dof / generator.chisquare(self.dof))
        return step[: self.spread.shape[1]], float(step[-1])


def polynomial_curve(candidate: Candidate) -> Curve:
    """The curve of a polynomial in plain noise, under any prior."""
    posterior, regression = candidate.posterior, candidate.regression
    basis, first = posterior.basis, int(posterior.basis.origin)
    centre, spread = posterior.rounded
    return Curve(
        regression.setting,
        candidate.degree,
        regression.sample.plain,
        Axis(basis.low, basis.high),
        basis,
        0.0,
        centre[first:],
        spread[first:],
        posterior.sigma,
        posterior.dof,
        posterior.sample,
    )


def solved_curves(scorer: Scorer, wanted: Sequence[tuple[Setting, int]]) -> list[Curve]:
    """The curve of each setting and degree. Those with the same noise and axis share one filter."""
    tops: dict[Setting, int] = defaultdict(int)
    for setting, degree in wanted:
        tops[setting] = max(tops[setting], degree)
    solved = dict(zip(tops, scorer.solve(list(tops)), strict=True))
    roots = {setting: solved[setting].root(top) for setting, top in tops.items()}
    drifts: dict[tuple[Setting, Axis], Drift] = {}
    for setting, each in solved.items():
        if any(term.carries_over for term in setting.of(Noise)):
            key, design = (setting.noise, each.design.axis), each.design
            if other := drifts.get(key):
                design = design.replacing(
                    parts=tuple(dict.fromkeys(other.design.parts + design.parts))
                )
            drifts[key] = Drift(scorer.sample, setting.noise, design)
    curves = []
    for setting, degree in wanted:
        each, size = solved[setting], solved[setting].size(degree)
        design = each.design
        root, dof = roots[setting][:size, :size], math.inf if each.sigma else each.dof(degree)
        sigma = each.sigma or math.sqrt(each.rss[degree] / dof)
        place = setting, degree, scorer.sample.plain, design.axis, design.basis, design.offset
        curve = Curve(*place, root @ each.upper[:size, -1], sigma * root, sigma, dof)
        if drift := drifts.get((setting.noise, design.axis)):
            curve = curve.replacing(drift=(drift, drift.design.columns(design.parts)[:size]))
        curves.append(curve)
    return curves


@dataclass(eq=False)
class At:
    """Some x, with what several curves need there, so that it is worked out once."""

    x: Floats
    _known: dict[Hashable, Any] = field(default_factory=dict)

    def once[T](self, key: Hashable, work: Callable[[], T]) -> T:
        """What `work` gives, or gave before under this key."""
        if key not in self._known:
            self._known[key] = work()
        found: T = self._known[key]
        return found

    def covariance(self, curve: Curve) -> Covariance:
        """The covariance of new readings here, over σ²."""
        variance = self.once(curve.plain, lambda: curve.plain.new_variance(self.x))
        return self.once(curve.noise, lambda: covariance_of(curve.noise, variance, self.x))


class Linear(NamedTuple):
    """A quantity at some x: ``constant + columnsᵀ·coefficients``, plus independent noise."""

    curve: Curve
    columns: Floats
    constant: Floats | float = 0.0
    noise_variance: Floats | float = 0.0

    @property
    def centre(self) -> Floats:
        return np.asarray(self.curve.centre @ self.columns + self.constant)

    @property
    def loadings(self) -> Floats:
        """What it gains by each part of ξ."""
        return np.asarray(self.curve.spread.T @ self.columns)

    @property
    def sd(self) -> Floats:
        loadings = self.loadings
        variance: Floats = np.einsum("ij,ij->j", loadings, loadings)
        return np.sqrt(variance + self.noise_variance)


Quantity = Callable[[Curve, At], Linear]


def _sum_of(curve: Curve, at: At, of_trend: bool, of_cycle: bool, slopes: bool) -> Linear:
    """The trend, the cycle or both, or else the slope of the trend."""
    axis, envelope, x = curve.axis, envelope_of(curve.setting), at.x
    columns, left_out = np.zeros((len(curve.centre), len(x))), np.zeros(1)
    for term, place in curve.shapes.items():
        if of_cycle if term.periodic else of_trend:
            work = term.slopes if slopes else term.values
            key = term.form, axis, slopes
            columns[place], spread = at.once(key, lambda: work(x, axis))  # noqa: B023
            left_out = left_out + spread * term.variance(x, envelope)
    if of_trend:
        basis, degree = curve.basis, curve.degree
        terms = basis.slopes if slopes else basis.values
        values = at.once((basis, degree, slopes), lambda: terms(axis.along(x), degree))
        values = values[int(basis.origin) :]
        columns[len(columns) - len(values) :] = values * axis.rate(x) if slopes else values
    return Linear(
        curve, columns, curve.offset * (of_trend and not slopes), curve.sigma**2 * left_out
    )


def trend(curve: Curve, at: At) -> Linear:
    """The trend with its steps. A random walk has no level, so its mean counts as the trend's."""
    linear = _sum_of(curve, at, of_trend=True, of_cycle=False, slopes=False)
    if curve.drift is None or not curve.drift[0].wander:
        return linear
    (drift, own), (_, columns, constant, variance) = curve.drift, linear
    variance = variance + drift.wander * curve.sigma**2 * at.covariance(curve).shared
    return Linear(curve, columns - drift.level[own, None], constant + drift.level[-1], variance)


def cycle(curve: Curve, at: At) -> Linear:
    """The sum of the cycles."""
    return _sum_of(curve, at, of_trend=False, of_cycle=True, slopes=False)


def slope(curve: Curve, at: At) -> Linear:
    """The slope of the trend, without the jump of any step."""
    return _sum_of(curve, at, of_trend=True, of_cycle=False, slopes=True)


def reading(curve: Curve, at: At, n_readings: int = 1) -> Linear:
    """A sound new reading, or the mean of several, with any drift that the old ones show."""
    _, columns, constant, variance = _sum_of(curve, at, of_trend=True, of_cycle=True, slopes=False)
    new = at.covariance(curve)
    shared = new.shared
    if curve.drift is not None:
        drift, own = curve.drift
        means, shared = at.once(drift, lambda: drift.at(at.x, new))
        columns, constant = columns - means[own], constant + means[-1]
    variance = variance + curve.sigma**2 * (new.own / n_readings + shared)
    return Linear(curve, columns, constant, variance)


def slope_of_antilog(curve: Curve, at: At) -> Linear:
    """The slope of 10 to the power of the trend, to first order in the coefficients."""
    level, rate = trend(curve, at), slope(curve, at)
    factor = LN10 * 10.0**level.centre
    columns = factor * (rate.columns + LN10 * rate.centre * level.columns)
    variance = factor**2 * (rate.noise_variance + (LN10 * rate.centre) ** 2 * level.noise_variance)
    return Linear(curve, columns, factor * rate.centre - curve.centre @ columns, variance)
