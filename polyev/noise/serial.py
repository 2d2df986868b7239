"""Noise that drifts: neighbours in x share part of their error, up to a random walk."""

import math
from collections.abc import Iterator

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.noise.base import Covariance, Noise
from polyev.numerics.periodogram import refit_drift
from polyev.priors import weights
from polyev.priors.weights import between, log_shares, log_weights
from polyev.terms.base import Stage
from polyev.terms.findings import Findings
from polyev.terms.residuals import Residuals
from polyev.terms.spacing import Spacing, ramp

# Drift gains its weight between these counts of distinct x.
FEWEST, ENOUGH = 8, 14
# Lengths rise by this factor from the shortest, in steps of x, up to a share of the range.
SHORTEST, LENGTH_STEP, LONGEST = 1.5, 3.0, 0.25
# A length of this many ranges cannot be told from a random walk.
WALK = 8.0
# About this many rows settle a drift to one step of its grid.
RESOLVED_ROWS = 400


class Serial(Noise, frozen=True):
    """A drift with correlation exp(−distance / `length`), plus white noise.

    On evenly spaced x the drift is an AR(1) process. `white` is the variance of the white noise
    over that of the drift's change in one `step`, and the two add up to 1.
    """

    length: float
    white: float
    step: float

    name = "serial"
    stage = Stage.CORRELATION
    needs = f"more than {FEWEST} distinct x"
    carries_over = True

    @classmethod
    def grid(cls, spacing: Spacing) -> list[Serial]:
        if not (enough := ramp(len(spacing.levels), FEWEST, ENOUGH)):
            return []
        # The range is counted in steps, since nothing shows a drift across a wide gap.
        steps = len(spacing.levels) - 1
        lengths = SHORTEST * LENGTH_STEP ** np.arange(math.log(steps, LENGTH_STEP))
        reach = {k: ramp(LONGEST * steps / k, 1 / 2, 3 / 2) for k in lengths.tolist()}
        short, walk = (each + math.log(enough) for each in _log_weights(spacing))
        terms = list(_with_white(RandomWalk, walk, WALK * steps, spacing))
        for length, share in log_shares(reach):
            terms += _with_white(Serial, short + share, length, spacing)
        return terms

    @classmethod
    def found(cls, residuals: Residuals, assumed: bool) -> list[Serial]:
        """Many rows settle a drift more finely than the grid does, so its peak is added.

        The peak has the weight of the nearest term of the grid, times the part of it that it fills.
        """
        spacing, held = residuals.spacing, residuals.setting.of(Serial)
        if not held or residuals.rows is not None or len(spacing.x) <= RESOLVED_ROWS:
            return []
        steps = len(spacing.levels) - 1
        now = held[0].length / spacing.step, held[0].white
        if (peak := refit_drift(residuals.whitened(), now, WALK * steps)) is None:
            return []
        length, white = peak[0] * spacing.step, peak[1]
        nearest = min(
            cls.grid(spacing),
            key=lambda term: np.hypot(
                *np.log([term.length / length, (1 + term.white) / (1 + white)])
            ),
        )
        rows = len(spacing.x) / RESOLVED_ROWS
        whole = nearest.log_weights + math.log((1 - 1 / rows) / rows)
        return [nearest.replacing(log_weights=whole, length=length, white=white)]

    def apply(self, covariance: Covariance, x: Floats, rows: Integers | None) -> Covariance:
        """The drift ignores error bars. Those that are a share of y would let it redraw y."""
        change, own = (part / (1 + self.white) for part in (covariance.growth, covariance.own))
        shared, own = change / -math.expm1(-2 * self.step / self.length), own * self.white
        return Covariance(own + change, own, shared, lambda gaps: np.exp(-gaps / self.length))

    def describe(self, found: Findings) -> str:
        within = found.distance(self.length)
        return f"Noise drifts: readings within about {within} share their error."


class RandomWalk(Serial, frozen=True):
    """A drift that does not return within the data."""

    wander = 1 / (3 * WALK)

    def describe(self, found: Findings) -> str:
        return "Noise drifts as a random walk, so a forecast starts from the latest readings."


def _log_weights(spacing: Spacing) -> tuple[Floats, Floats]:
    """Those of a drift that returns, and of a random walk. Both are commonest in time."""
    if not spacing.is_time:
        short = between(log_weights("serial"), log_weights("serial in a series"), spacing.series)
        return short, log_weights("random walk")
    walk = log_weights("random walk in time")
    walk[0] = log_weights("random walk in time, with no trend")[0]
    return log_weights("serial in time"), walk


def _with_white(
    kind: type[Serial], whole: Floats, steps: float, spacing: Spacing
) -> Iterator[Serial]:
    """A length's terms. Within the data the drift must make a fair part of the scatter."""
    drift = min(steps, len(spacing.levels) / 3) / 2
    shares = {w: share * ramp(drift / w, 0.1, 0.5) for w, share in weights.WHITE_RATIOS.items()}
    for white, share in log_shares(shares):
        yield kind(whole + share, steps * spacing.step, white, spacing.step)
