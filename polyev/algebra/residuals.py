"""The residuals of a setting's fit, read in blocks."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from polyev.algebra.design import Design, map_overlapping
from polyev.algebra.sample import PILOT_ROWS
from polyev.algebra.scorer import Scorer, Solved
from polyev.base.arrays import Floats, Integers, distinct
from polyev.numerics.whitening import Whitening
from polyev.terms.base import Setting, Stage
from polyev.terms.residuals import Residuals
from polyev.terms.spacing import Spacing

# Besides the best degree, the residuals of those up to this one are looked at.
LOW_DEGREE = 2


def residuals_of(
    scorer: Scorer, spacing: Spacing, setting: Setting, met: dict[str, list[float]], scores: Floats
) -> SettingResiduals:
    """The residuals of a setting, given the score of each of its degrees."""
    (solved,), sample, best = scorer.solve([setting]), scorer.sample, int(scores.argmax())
    lower = [d for d in range(min(best, LOW_DEGREE + 1)) if np.isfinite(scores[d])]
    degrees = np.array([best, *lower])
    facts = (
        degrees,
        scores[degrees] - scores[best],
        solved.rss[degrees],
        solved.dof(0) - 1.0 * degrees,
    )
    points = spacing, setting, sample.x, sample.y, sample.rows
    return SettingResiduals(*points, *facts, solved.sigma, sample.resolution, met, scorer, solved)


@dataclass(eq=False)
class SettingResiduals(Residuals):
    """The residuals of a solved setting."""

    scorer: Scorer = field(repr=False)
    solved: Solved = field(repr=False)

    def under(self, setting: Setting) -> Residuals:
        scores = self.scorer.score([setting])[0]
        return residuals_of(self.scorer, self.spacing, setting, self.met, scores)

    def whitened(self) -> Floats:
        return self._whitened

    @cached_property
    def _whitened(self) -> Floats:
        whitened = np.empty(len(self.x))
        coefficients = np.append(-self._root @ self.solved.upper[: len(self._root), -1], 1.0)

        def fill(read: slice, own: slice) -> None:
            whitening, columns, values = self._block(read)
            whitened[read][own] = whitening.whiten((coefficients[columns] @ values)[None])[0, own]

        list(map_overlapping(fill, len(self.x), self._correlated, "Looking at residuals"))
        return whitened

    def spikes(self) -> tuple[Floats, Floats]:
        if not self.setting.only(Stage.CORRELATION, Stage.ROWS):
            return self._whitened, self._whitened
        spikes = np.empty((2, len(self.x)))

        def fill(read: slice, own: slice) -> None:
            covariance = self.solved.sample.covariance(self.setting.noise, read)
            whitening = covariance.whitening(self.x[read])
            norms = whitening.column_norms(read.stop - read.start)
            z = whitening.transposed(self._whitened[read]) / norms
            spikes[:, read][:, own] = (z / norms / np.sqrt(covariance.sound))[own], z[own]

        list(map_overlapping(fill, len(self.x), self._correlated, "Looking for strays"))
        return spikes[0], spikes[1]

    def steps(self, places: Integers) -> tuple[Floats, Floats]:
        # For each stretch from a place to the next, the sums of C⁻¹ times each column, and times 1.
        sums, excess = np.zeros((self._design.count + 1, len(places) + 1)), np.zeros(len(places))

        def block(read: slice, own: slice) -> tuple[Integers, int, Floats]:
            whitening, columns, values = self._block(read)
            ones = whitening.whiten(np.ones((1, values.shape[1])))
            first, last = np.searchsorted(places - read.start, [own.start, own.stop]).tolist()
            inside = places[first:last] - read.start
            excess[first:last] = whitening.step_excess(ones[0])[inside]
            starts = distinct(0, inside - own.start)
            parts = (values, np.ones((1, values.shape[1])))
            if whitening.weights is not None:
                parts = whitening.transposed(whitening.whiten(values)), whitening.transposed(ones)
            totals = [np.add.reduceat(part[:, own], starts, axis=1) for part in parts]
            return np.append(columns, -1), last + 1 - len(starts), np.vstack(totals)

        for columns, first, totals in map_overlapping(
            block, len(self.x), self._correlated, "Looking for steps"
        ):
            sums[columns, first : first + totals.shape[1]] += totals
        sums = np.cumsum(sums[:, :0:-1], axis=1)[:, ::-1]
        explained = self._root.T @ sums[:-2]
        pull = sums[-2] - (self._masks * self.solved.upper[: len(self._root), -1]) @ explained
        whole = sums[-1] + excess
        return pull, np.maximum(whole - self._masks @ explained**2, 1e-10 * np.abs(whole) + 1e-300)

    def dense(self) -> tuple[Whitening, Floats, Floats, Floats] | None:
        if (n := len(self.x)) > PILOT_ROWS:
            return None
        whitening, columns, some = self._block(slice(0, n))
        values = np.zeros((self._design.count, n))
        values[columns] = whitening.transposed(whitening.whiten(some))
        explained = self._masks[:, :, None] * (self._root.T @ values[:-1])
        pull = values[-1] - self.solved.upper[: len(self._root), -1] @ explained
        sound = self.solved.sample.covariance(self.setting.noise).sound
        return whitening, np.full(n, sound), explained, pull

    @property
    def _correlated(self) -> bool:
        return bool(self.setting.only(Stage.CORRELATION))

    @cached_property
    def _design(self) -> Design:
        design = self.solved.design
        return design.replacing(basis=design.basis.truncated(int(self.degrees[0])))

    @cached_property
    def _root(self) -> Floats:
        return self.solved.root(int(self.degrees[0]))

    @cached_property
    def _masks(self) -> Floats:
        """For each fit, 1 in the columns that it has."""
        sizes = [self.solved.size(degree) for degree in self.degrees.tolist()]
        return (np.arange(len(self._root)) < np.array(sizes)[:, None]).astype(np.float64)

    def _block(self, read: slice) -> tuple[Whitening, Integers, Floats]:
        """The whitening of some rows, and `Design.values` there. A short sample's is kept."""
        if len(self.x) <= PILOT_ROWS:
            return self._all_rows
        return self._read(read)

    @cached_property
    def _all_rows(self) -> tuple[Whitening, Integers, Floats]:
        return self._read(slice(0, len(self.x)))

    def _read(self, read: slice) -> tuple[Whitening, Integers, Floats]:
        covariance = self.solved.sample.covariance(self.setting.noise, read)
        return covariance.whitening(self.x[read]), *self._design.values(self.x[read], self.y[read])
