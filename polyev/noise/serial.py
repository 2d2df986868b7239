"""Noise that drifts: neighbours in x share part of their error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.noise.base import (
    Covariance,
    Findings,
    NoiseKind,
    Sample,
    Setting,
    Stage,
    batch,
    shared_out,
)

# Evenly spaced single readings are a series, in which drift is common. Other x seldom are.
SERIES_WEIGHT, OTHER_WEIGHT = 0.2, 0.05
MIN_LEVELS = 12
# The share of the variance that drifts, and each one's share of the weight.
SHARES = {0.999: 3.0, 0.9: 1.5, 0.65: 1.5, 0.3: 0.5}
# Lengths rise in steps of about this factor, from one step in x to this share of the range.
LENGTH_STEP, LONGEST = 2.2, 0.25
MAX_LENGTHS = 14
# In a cloud of points, a slow drift would only take the trend away from the curve. So outside a
# series, lengths past this share of the range need single readings that drift by this share.
SLOW, MOSTLY_DRIFT = 1 / 20, 0.9
# See `Serial.log_degree_weights`.
USUAL_GAIN, CHARGE, MOST_CHARGED, STILL_CORRELATED = 80, 6.0, 14.0, 4.0


@dataclass(frozen=True, eq=False)
class Serial(NoiseKind):
    """A `share` of the variance has correlation exp(−distance / `length`); the rest has none.

    On evenly spaced x that is an AR(1) process plus white noise.
    """

    share: Floats
    length: Floats

    name = "serial"
    stage = Stage.CORRELATION
    needs = f"at least {MIN_LEVELS} distinct x, and about twice as many if they repeat"

    @classmethod
    def settings(cls, sample: Sample, others: Setting) -> Sequence[NoiseKind]:
        levels = sample.levels
        if len(levels) < MIN_LEVELS:
            return []
        gaps = np.sort(levels[1:] - levels[:-1])
        # The widest gap is left out of the range, since nothing shows a drift across it.
        step, span = gaps[len(gaps) // 2], gaps[:-1].sum()
        longest = LONGEST * span
        count = min(2 + int(math.log(longest / step, LENGTH_STEP) + 1e-6), MAX_LENGTHS)
        lengths = step * (longest / step) ** np.linspace(0, 1, count)
        share, length = np.repeat(list(SHARES), count), np.tile(lengths, len(SHARES))
        single = len(levels) >= 0.95 * len(sample.x)
        series = single and np.mean(np.abs(gaps / step - 1) < 0.15) > 0.7
        fast = length <= SLOW * span
        kept = series | fast | (single & (share >= MOSTLY_DRIFT))
        weight = SERIES_WEIGHT if series else OTHER_WEIGHT
        log_weight = shared_out(weight, np.repeat(list(SHARES.values()), count))[kept]
        return [cls(log_weight, batch(share[kept]), batch(length[kept]))] if kept.any() else []

    def apply(self, covariance: Covariance, x: Floats) -> Covariance:
        return covariance.sharing(self.share, lambda gaps: np.exp(-gaps / self.length))

    def log_degree_weights(self, sample: Sample, degrees: Integers) -> Floats:
        """Drift can also stand in for a smooth curve, such as a peak, and then pays for it.

        A polynomial that follows true drift lowers the sum of squares by a factor of up to about
        1 + 80 / n. Where plain noise's best degree lowers it by more, each further factor of e
        costs 6 nats, up to 14. The charge fades as that degree's own residuals show correlation,
        and is gone at 4 standard errors, since then it has not caught a curve either.
        """
        rss, n = sample.fit.floored_rss, len(sample.x)
        excess = np.log(rss[degrees] / rss[sample.degree] / (1 + USUAL_GAIN / n))
        white = min(max(1 - sample.autocorrelation / STILL_CORRELATED, 0), 1)
        return np.asarray(-white * np.clip(CHARGE * excess, 0, MOST_CHARGED))

    def describe(self, found: Findings) -> str:
        length = f"{float(f'{self.length.item():.2g}'):g} {found.x_unit or 'in ' + found.x_name}"
        return f"Noise drifts: readings within about {length} share their error."
