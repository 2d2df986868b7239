"""What the old readings say of the drift at a new x: a Kalman filter from each side."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from polyev.algebra.design import OVERLAP, Design
from polyev.algebra.sample import Sample
from polyev.base.arrays import Floats, Integers
from polyev.noise.base import Covariance, Noise
from polyev.terms.base import Setting, Stage

BLOCK = 2048
# How many filtered blocks are kept, since inversion asks about the same ones again and again.
KEPT = 8


@dataclass(eq=False)
class Drift:
    """The drift under one noise, as if each column of a design were the readings."""

    sample: Sample
    noise: Setting
    design: Design
    _filtered: dict[tuple[int, int], tuple[Integers, Floats, Floats]] = field(default_factory=dict)

    def at(self, x: Floats, new: Covariance) -> tuple[Floats, Floats]:
        """The drift's mean : (design.count, len(x)), and its variance, given the old readings."""
        assert new.correlation is not None
        old = self.sample.x
        after = np.searchsorted(old, x, side="right")
        # Over its own sd the drift is Markov with variance 1, so the two sides' precisions add.
        pulls, precision = np.zeros((self.design.count, len(x))), np.ones(len(x))
        for way, rows in (1, after - 1), (-1, after):
            blocks = np.where(rows < len(old), rows // BLOCK, -1)
            for block in set(blocks.tolist()) - {-1}:
                asked = np.flatnonzero(blocks == block)
                columns, means, variances = self._filter(block, way)
                carried, own = (
                    new.correlation(np.abs(x[asked] - old[rows[asked]])),
                    rows[asked] % BLOCK,
                )
                variance = carried**2 * variances[own] + (1 - carried) * (1 + carried)
                pulls[columns[:, None], asked] += means[:, own] * (carried / variance)
                precision[asked] += 1 / variance - 1
        return pulls * (np.sqrt(new.shared) / precision), new.shared / precision

    @cached_property
    def wander(self) -> float:
        return max(term.wander for term in self.noise.of(Noise))

    @cached_property
    def level(self) -> Floats:
        """Each column's mean over the sound rows, weighted for any growth of the noise."""
        sound, pilot = np.ones(len(self.sample.x), bool), self.sample.pilot
        for term in self.noise.of(Noise):
            sound[term.stray_rows] = False
        sound = sound if pilot.rows is None else sound[pilot.rows]
        weights = sound / pilot.covariance(self.noise.only(Stage.SPREAD)).growth
        columns, values = self.design.values(pilot.x, pilot.y)
        means = np.zeros(self.design.count)
        means[columns] = values @ weights / weights.sum()
        return means

    def _filter(self, block: int, way: int) -> tuple[Integers, Floats, Floats]:
        """At each row of a block, the drift's mean and variance given the rows up to it."""
        if (found := self._filtered.get((block, way))) is None:
            start = max(block * BLOCK - OVERLAP * (way > 0), 0)
            read = slice(start, (block + 1) * BLOCK + OVERLAP * (way < 0))
            x, covariance = self.sample.x[read], self.sample.covariance(self.noise, read)
            columns, values = self.design.values(x, self.sample.y[read])
            own, shared = (np.broadcast_to(part, len(x))[::way] for part in covariance[1:3])
            whitening = covariance._replace(own=own, shared=shared).whitening(x[::way])
            assert whitening.weights is not None
            assert whitening.foreseen is not None
            means = values[:, ::way] - whitening.whiten(values[:, ::way]) * (
                own * whitening.weights
            )
            variances = whitening.foreseen * own * whitening.weights**2 / shared
            kept = slice(block * BLOCK - start, None)
            found = columns, (means / np.sqrt(shared))[:, ::way][:, kept], variances[::way][kept]
            if len(self._filtered) < KEPT:
                self._filtered[block, way] = found
        return found
