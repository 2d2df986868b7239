"""What a kind of noise is, and the setting that several kinds make together."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats, Integers
from polyev.numerics.factorisation import Factorisation
from polyev.numerics.whitening import Whitening, markov_whitening

# See `Sample.curve_charge`. Unequal noise alone seldom leaves a shortfall over BY_CHANCE nats.
BY_CHANCE, CURVE_CHARGE, MOST_CHARGED, FEW_POINTS = 2.0, 3.0, 30.0, 25


@dataclass(frozen=True, eq=False)
class Covariance:
    """The covariance of some readings, up to a scale.

    Attributes
    ----------
    own, shared
        The variance that each reading has to itself, and the variance that neighbours share.
    correlation
        The correlation of the shared part across each gap in x. None if nothing is shared.
    """

    own: Floats | float = 1.0
    shared: Floats | float = 0.0
    correlation: Callable[[Floats], Floats] | None = None

    @property
    def variance(self) -> Floats | float:
        """The whole variance of each reading."""
        return self.own + self.shared

    def sharing(self, share: Floats, correlation: Callable[[Floats], Floats]) -> "Covariance":
        """The same variances, with this share of each made common to neighbours."""
        return Covariance(self.own * (1 - share), self.own * share, correlation)

    def whitening(self, x: Floats) -> Whitening:
        """The whitening, which also gives the log determinant. Correlation needs x sorted."""
        if self.correlation is None:
            if not np.ndim(self.own):
                return Whitening()
            return Whitening(np.ones(len(x)) / np.sqrt(self.own))
        gaps = np.append(np.inf, x[1:] - x[:-1])
        return markov_whitening(*np.broadcast_arrays(self.own, self.shared, self.correlation(gaps)))


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows on which settings are weighed, sorted by x.

    Attributes
    ----------
    fit, degree
        Their factorisation under plain noise, and its best degree.
    shortfall
        How far the log evidence of each degree is below that one's. It is 0 from there up.
    known
        Whether the level of the noise is stated.
    """

    fit: Factorisation
    degree: int
    shortfall: Floats
    known: bool

    @property
    def x(self) -> Floats:
        return self.fit.x

    @cached_property
    def levels(self) -> Floats:
        """The distinct x."""
        return np.asarray(self.x[np.append(True, self.x[1:] > self.x[:-1])])

    def curve_charge(self, degrees: Integers) -> Floats:
        """What a setting pays, in log weight, for standing in for a curve that plain noise finds.

        A steep decay or a peak needs many terms, each of which costs evidence. Noise that is vast
        just where the curve bends would get it for nothing. The charge fades past a few dozen
        points, where the likelihood itself can tell a curve from noise.
        """
        excess = self.shortfall[..., np.minimum(degrees, self.degree)] - BY_CHANCE
        fade = min(1, FEW_POINTS / len(self.x)) ** 2
        return np.asarray(-fade * np.clip(CURVE_CHARGE * excess, 0, MOST_CHARGED))

    @cached_property
    def autocorrelation(self) -> float:
        """That of neighbouring residuals of the best degree, as a z-score."""
        n, (q, y) = len(self.x), self.fit.orthonormal(slice(0, len(self.x)), self.degree)
        residuals = y - (q @ y) @ q
        found = residuals[1:] @ residuals[:-1] / max(float(residuals @ residuals), 1e-300)
        expected = -np.sum(q[:, 1:] * q[:, :-1]) / self.fit.dof(self.degree)
        return float((found - expected) * np.sqrt(n))


@dataclass(frozen=True, eq=False)
class Findings:
    """What a kind may quote when it describes itself.

    Attributes
    ----------
    x_name, x_unit
        What x is called, and the unit that a distance along it has, which may be empty.
    ends : (2,)
        The lowest and the highest x.
    sd, curve
        A new reading's standard deviation, and the fitted curve, at any x. There is no curve where
        it is not the signal itself but its log.
    size
        A standard deviation as text.
    over_stated
        The scale of the noise over the stated one, or None if none was stated.
    strays
        The places of the strays in words, such as ``lines 4 and 9``, and how many there are.
    """

    x_name: str
    x_unit: str
    ends: Floats
    sd: Callable[[Floats], Floats]
    size: Callable[[float], str]
    curve: Callable[[Floats], Floats] | None
    over_stated: float | None
    strays: tuple[str, int]


class Stage(IntEnum):
    """Kinds are applied in this sequence, and a setting has at most one at each stage."""

    BASE = 0
    SPREAD = 1
    CORRELATION = 2
    ROWS = 3


@dataclass(frozen=True, eq=False)
class NoiseKind(ABC):
    """A kind of noise. An instance holds one of its settings, or a batch of them.

    In a batch, each field that differs between settings is a 2-D array with a row for each, so
    that one formula serves both by broadcasting.

    Attributes
    ----------
    log_weight
        The log of the prior weight, where plain noise has a weight of 1.
    """

    log_weight: Floats

    name: ClassVar[str]
    stage: ClassVar[Stage]
    # What the data must have for the kind to apply. Empty if it may simply turn out to be absent.
    needs: ClassVar[str] = ""
    # Whether it sets a stated noise level aside, and measures the level from the scatter.
    frees_scale: ClassVar[bool] = False
    # Whether other kinds may be weighed on top of it.
    combines: ClassVar[bool] = True

    @classmethod
    def settings(cls, sample: Sample, others: "Setting") -> Sequence["NoiseKind"]:
        """Batches of settings to weigh on top of `others`; none where the kind does not apply."""
        return []

    @abstractmethod
    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        """The covariance of the data at x, once this kind is added to it."""

    def new_reading(self, covariance: Covariance, x: Floats) -> Covariance:
        """The same for new readings at any x."""
        return self.apply(covariance, x)

    @abstractmethod
    def describe(self, found: Findings) -> str:
        """One sentence in a user's words."""

    def log_degree_weights(self, sample: Sample, degrees: Integers) -> Floats | float:
        """What to add to `log_weight` at each degree; minus infinity where it does not count."""
        return 0.0

    @property
    def stray_rows(self) -> Integers:
        """The rows that it takes to be wrong."""
        return np.empty(0, np.int64)

    @classmethod
    def on_all_rows(
        cls, chosen: Self | None, others: "Setting", x: Floats, residuals: Floats
    ) -> Self | None:
        """The setting for a large input, given the one chosen on its sample, if any was.

        `others` holds the earlier stages. `residuals` are about the sample's curve, over its scale.
        """
        return chosen

    def identities(self) -> list[Hashable]:
        """Something for each setting that is equal only if the settings are."""
        values = [value.ravel().tolist() for value in self._varying.values()]
        return [(type(self), row) for row in zip(*values, strict=True)]

    def pick(self, index: int) -> Self:
        """One setting, as a batch of one."""
        return replace(self, **{k: v[index : index + 1] for k, v in self._varying.items()})

    @property
    def _varying(self) -> dict[str, Floats]:
        return {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray) and v.ndim == 2}


def batch(values: ArrayLike) -> Floats:
    """One value for each setting, as the column that a batch holds."""
    return np.asarray(values, np.float64).reshape(-1, 1)


def shared_out(weight: float, shares: ArrayLike) -> Floats:
    """The `log_weight` of a batch whose settings divide `weight` in these proportions."""
    column = batch(shares)
    return batch(np.log(column * (weight / column.sum())))


@dataclass(frozen=True, eq=False)
class Setting:
    """One covariance: what some kinds of noise give when they are applied in turn."""

    parts: tuple[NoiseKind, ...]
    _whitened: list[tuple[Floats, Whitening]] = field(default_factory=list, init=False, repr=False)

    def including(self, part: NoiseKind) -> "Setting":
        """The setting with this part, in place of any other at its stage."""
        parts = [*self.without(part.stage).parts, part]
        return Setting(tuple(sorted(parts, key=lambda each: each.stage)))

    def without(self, stage: Stage) -> "Setting":
        """The setting with no part at this stage."""
        return Setting(tuple(part for part in self.parts if part.stage != stage))

    @property
    def kinds(self) -> tuple[str, ...]:
        """The names of its kinds, sorted. Plain noise has none."""
        return tuple(sorted(part.name for part in self.parts if part.stage != Stage.BASE))

    @property
    def frees_scale(self) -> bool:
        return any(part.frees_scale for part in self.parts)

    @property
    def log_weight(self) -> Floats:
        """The log of the prior weight, as a column."""
        return batch(sum(part.log_weight for part in self.parts))

    @property
    def stray_rows(self) -> Integers:
        return np.concatenate([part.stray_rows for part in self.parts])

    def covariance(self, x: Floats) -> Covariance:
        """The covariance of the data, which lie at x, with a leading axis of settings."""
        covariance = Covariance()
        for part in self.parts:
            covariance = part.apply(covariance, x)
        return covariance

    def whitening(self, x: Floats) -> Whitening:
        """The whitening of the data under a single setting. The latest is kept."""
        if not self._whitened or self._whitened[0][0] is not x:
            arrays = vars(self.covariance(x).whitening(x)).values()
            self._whitened[:] = [(x, Whitening(*(a if a is None else a.ravel() for a in arrays)))]
        return self._whitened[0][1]

    def reading_variance(self, x: Floats, n_readings: int = 1) -> Floats:
        """The variance of the mean of some new readings at any x, over the whitened noise's.

        It has one element if it is the same everywhere.
        """
        covariance = Covariance()
        for part in self.parts:
            covariance = part.new_reading(covariance, x)
        return np.ravel(covariance.own / n_readings + covariance.shared)
