"""A cycle: the harmonics of one period, from the calendar, the user or the periodogram."""

import math
from functools import cached_property, lru_cache

import numpy as np

from polyev.base.arrays import Floats
from polyev.data.dates import DAY, MICROSECONDS
from polyev.numerics.periodogram import fundamental, periodogram, pooled
from polyev.priors import weights
from polyev.priors.weights import log_shares, log_weights
from polyev.shapes.base import Axis, Columns, CycleFound, Envelope, Part, Shape
from polyev.terms.base import Slot, Stage
from polyev.terms.findings import rounded
from polyev.terms.residuals import PROMISING, Residuals
from polyev.terms.spacing import Spacing, ramp

# A cycle has this many harmonics, or all that its steps can show if those are up to COMPLETE.
MOST_HARMONICS, COMPLETE = 8, 12
# A period is sought among those that the data hold this many times, in this many distinct x.
FEWEST_TURNS, FEWEST_LEVELS = 3, 16
# A polynomial of degree 20 can follow about this many turns of a sine.
IMITATED_TURNS = 6
# A cycle that changes shows within this many turns of each of its harmonics.
SIDEBAND = 1.5


class Harmonics(Columns, frozen=True, eq=True):
    """The cosine and sine of each harmonic. If `changing`, they are times the way along x."""

    period: float
    harmonics: int
    changing: bool

    @property
    def count(self) -> int:
        return 2 * self.harmonics

    def values(self, x: Floats, axis: Axis) -> tuple[int, Floats]:
        turns, values = (x - axis.low) / self.period, np.empty((self.harmonics, 2, len(x)))
        angle = 2 * np.pi * (turns - turns.round())
        values[0] = np.cos(angle), np.sin(angle)
        twice = 2 * values[0, 0]
        for h in range(1, self.harmonics):  # Chebyshev's recurrence
            np.multiply(twice, values[h - 1], out=values[h])
            values[h] -= values[h - 2] if h > 1 else [[1], [0]]
        if self.changing:
            values *= way_along(x, axis)
        return 0, values.reshape(self.count, len(x))


def way_along(x: Floats, axis: Axis) -> Floats:
    """From −½ to ½ over the data. It is held level from half their range past each end."""
    return np.clip((x - axis.low) / (axis.high - axis.low) - 0.5, -1, 1)


class Cycle(Shape, frozen=True):
    """Harmonic h is normal with sd ``size · h^−decay``, and may grow and change along x.

    Attributes
    ----------
    turns
        How many times the data hold a period that was sought. It is 0 for one that was given.
    step
        The usual gap in x.
    """

    period: float
    harmonics: int
    decay: float
    growth: float
    change: float
    size: float
    turns: float
    step: float

    name = "cycle"
    stage = Stage.CYCLE
    needs = f"--period, or dates, or at least {FEWEST_LEVELS} distinct x"
    periodic = serves_all = True

    @classmethod
    def grid(cls, spacing: Spacing) -> list[Cycle]:
        terms = []
        for period in spacing.periods:
            seen = 1.0 if spacing.period_stated else ramp(spacing.span / period, 1.2, 2)
            if seen and (spacing.period_stated or period > 1.9 * spacing.step):
                terms += _terms(log_weights("cycle") + math.log(seen), period, 0.0, spacing)
        return terms

    @classmethod
    def found(cls, residuals: Residuals, assumed: bool) -> list[Cycle]:
        """The periodogram's highest peak, with its share of the band that was searched."""
        spacing = residuals.spacing
        if cls.log_weights_of_found(spacing) is None or residuals.rows is not None:
            return []
        if any(term.turns for term in residuals.setting.of(Cycle)):
            return []
        position, terms = (pooled(residuals.x) - spacing.low) / spacing.span, []
        # A smooth or a high degree takes a slow cycle out of the residuals, so y is looked at too.
        bends = residuals.setting.only(Stage.TREND) or residuals.degrees[0] > 2
        if bends and "cycle in y" not in residuals.met:
            residuals.met["cycle in y"] = []
            values = _less_parabola(position, pooled(residuals.y))
            terms = _at_peak(residuals, position, values, 0, False)
        values = pooled(residuals.whitened())
        return terms + _at_peak(residuals, position, values, FEWEST_TURNS, assumed)

    @classmethod
    def log_weights_of_found(cls, spacing: Spacing) -> Floats | None:
        if spacing.period_stated or len(spacing.levels) < FEWEST_LEVELS:
            return None
        return log_weights("cycle of unknown period")

    @cached_property
    def slot(self) -> Slot:
        """Each period of the calendar has a slot, and those that were sought share one."""
        return self.stage, 0.0 if self.turns else self.period

    @property
    def rivals_polynomial(self) -> bool:
        return 0 < self.turns <= IMITATED_TURNS and self.decay > 1

    @cached_property
    def columns(self) -> tuple[Harmonics, ...]:
        steady = Harmonics(self.period, self.harmonics, False)
        return (steady, Harmonics(self.period, self.harmonics, True)) if self.change else (steady,)

    def prior(self, axis: Axis, envelope: Envelope | None) -> tuple[Floats, float]:
        return _prior(self.harmonics, self.decay, self.growth, self.change, self.size)

    def measure(self, part: Part) -> list[CycleFound]:
        """A cycle that changes is measured in the middle of the data."""
        turn = part.axis.low + self.period * np.arange(48 * self.harmonics) / (48 * self.harmonics)
        if self.harmonics == round(self.period / self.step) // 2 > 1:  # nothing shows between steps
            turn = part.axis.low + self.step * np.arange(2 * self.harmonics + 1)
        values = part.coefficients[: 2 * self.harmonics] @ self.columns[0].all_values(
            turn, part.axis
        )
        return [CycleFound(self.period, float(np.ptp(values)) / 2)]

    def describe(self, part: Part) -> str:
        dates, amplitude = part.source.dates, part.amount(self.measure(part)[0].amplitude)
        unit = dates.unit if dates else f"in {part.x_scale.label(part.source.x)}"
        length = self.period * MICROSECONDS[dates.unit] / DAY if dates else 0.0
        if name := {1.0: "daily", 7.0: "weekly", 365.25: "yearly"}.get(round(length, 6)):
            return f"a {name} cycle of ±{amplitude}"
        return f"a cycle of ±{amplitude} (period {rounded(self.period, 4)} {unit})"

    def code(self, coefficients: Floats, axis: Axis) -> list[tuple[float, str]]:
        way = f"clip((x - {axis.low}) / {axis.high - axis.low} - 0.5, -1, 1)"
        waves = []
        for k, (cosine, sine) in enumerate(coefficients.reshape(-1, 2).tolist()):
            rate = 2 * math.pi * (k % self.harmonics + 1) / self.period
            wave = f"cos({rate} * (x - {axis.low}) - {math.atan2(sine, cosine)})"
            waves.append(
                (math.hypot(cosine, sine), wave if k < self.harmonics else f"{wave} * {way}")
            )
        return waves

    def landmarks(self, axis: Axis) -> Floats:
        count = 8 * self.harmonics * (axis.high - axis.low) / self.period
        return np.linspace(axis.low, axis.high, min(round(count), 20_000))


@lru_cache(maxsize=256)
def _prior(
    harmonics: int, decay: float, growth: float, change: float, size: float
) -> tuple[Floats, float]:
    sds = size * np.arange(1, harmonics + 1).repeat(2) ** -decay
    log_det = 2 * float(np.log(sds).sum())
    if not change:
        return np.diag(sds**-2), log_det
    root = np.array([[1, 0], [-growth / change, 1 / change]])
    log_det = 2 * log_det + 2 * len(sds) * math.log(change)
    return np.asarray(np.kron(root.T @ root, np.diag(sds**-2)), np.float64), log_det


def _less_parabola(position: Floats, y: Floats) -> Floats:
    way = position - 0.5
    powers, y = np.array([np.ones(len(way)), way, way * way]), y - y.mean()
    return np.asarray(y - np.linalg.lstsq(powers @ powers.T, powers @ y)[0] @ powers)


def _at_peak(
    residuals: Residuals, position: Floats, values: Floats, slowest: float, assumed: bool
) -> list[Cycle]:
    """The terms of the highest peak from `slowest` turns up, if it is in the band and could pay."""
    spacing, whole = residuals.spacing, log_weights("cycle of unknown period")
    # Uneven x can show a cycle that is faster than their mean step.
    band = FEWEST_TURNS, (len(spacing.levels) - 1) * (1 - spacing.on_grid / 2)
    frequencies, powers = periodogram(position, values, band[1])
    peak = int(np.argmax(powers * (frequencies >= slowest)))
    # A cycle must pay for its share of the band, and for its two coefficients.
    pays = powers[peak] >= math.log(band[1] * len(values)) - whole[0] - PROMISING
    if not assumed and not (pays and frequencies[peak] >= band[0]):
        return []
    turns, error = fundamental(position, values, frequencies[peak], band)
    multiples = [turns * period / spacing.span for period in spacing.periods]
    if any(abs(m - round(m)) < SIDEBAND * m / turns and 0.5 < m <= COMPLETE for m in multiples):
        return []  # the calendar has it already
    share = min(math.sqrt(2 * math.pi) * error, 1) / (band[1] - band[0])
    known = residuals.met.setdefault("turns", [])
    turns = next((other for other in known if abs(other - turns) < 0.5), float(turns))
    known.append(turns)
    return _terms(whole + math.log(share), spacing.span / turns, turns, spacing)


def _terms(whole: Floats, period: float, turns: float, spacing: Spacing) -> list[Cycle]:
    """Every form and size of one period. Even steps show harmonics only down to two steps."""
    visible = round(period / spacing.step) // 2 if spacing.on_grid > 0.5 else MOST_HARMONICS
    harmonics = max(visible, 1) if visible <= COMPLETE else MOST_HARMONICS
    return [
        Cycle(
            whole + share + own,
            period,
            harmonics if math.isfinite(form[0]) else 1,
            *form,
            size,
            turns,
            spacing.step,
        )
        for form, share in log_shares(weights.CYCLE_FORMS)
        for size, own in log_shares(weights.CYCLE_SIZES)
    ]
