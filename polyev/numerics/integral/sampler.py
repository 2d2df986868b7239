"""Sequential importance sampling of a Gaussian in a cube.

Write u = mean + root·ξ, with the mean and covariance that expectation propagation found and the
tightest walls first. Each ξ_k is drawn from its conditional with its own stand-in factor taken out
and the true walls put in; the weight is the product of the truncated masses. Working in ξ keeps
every float near 1, so no two large means are ever subtracted.
"""

import math

import numpy as np

from polyev.base.arrays import Decimals, Floats
from polyev.base.blocks import map_blocks
from polyev.base.records import Record
from polyev.numerics import exact
from polyev.numerics.distributions import normal
from polyev.numerics.integral import TOLERANCE, sobol
from polyev.numerics.integral.propagation import Approximation, propagate

# The spread across this many shifts gives the standard error.
SHIFTS = 16
BLOCK = 512
# The doubling stops at this many coordinates drawn, about two seconds' work.
MAX_WORK = 2**25
# Where the data say almost nothing, the proposal keeps this much curvature, so that its inverse
# distribution function stays accurate. The weights give it back.
MIN_BEND = 1e-6
# A wall this many standard deviations away takes nothing that a float can hold.
CLEAR = 8.5
# The posterior is this many effective draws, from at most MAX_SAMPLE.
SAMPLE, MAX_SAMPLE = 2**13, 2**18


class Sampler(Record, frozen=True):
    """The proposal. Its float arrays are in drawing sequence, each row scaled to a unit variance.

    Attributes
    ----------
    mean : (d,), root : (d, d)
        u = mean + root·ξ, to `digits` digits.
    log_scale
        The log of the result if every weight were 1.
    coupling : (d, d)
        How far earlier ξ move coordinate k, in units of its conditional standard deviation.
    low, high, tau, pull, bend : (d,)
        In the same units: the walls, the factor's curvature and slope at the mean, and 1 − tau.
    """

    mean: Decimals
    root: Decimals
    digits: int
    log_scale: float
    coupling: Floats
    low: Floats
    high: Floats
    tau: Floats
    pull: Floats
    bend: Floats

    def draw(self, uniforms: Floats) -> tuple[Floats, Floats]:
        """Turn uniforms : (d, count) into ξ : (d, count) and log weights : (count,)."""
        steps, log_weights = np.empty_like(uniforms), np.zeros(uniforms.shape[1])
        for k, uniform in enumerate(uniforms):
            moved = self.coupling[k, :k] @ steps[:k]
            sd = 1 / math.sqrt(max(self.bend[k], MIN_BEND))
            centre = (self.tau[k] * moved - self.pull[k]) * sd
            low, high = (self.low[k] - moved) / sd - centre, (self.high[k] - moved) / sd - centre
            drawn, log_mass = _truncated_normal(low, high, uniform)
            steps[k] = (centre + drawn) * sd
            log_weights += moved * (self.tau[k] / 2 * moved - self.pull[k])
            log_weights += centre**2 / 2 + log_mass + math.log(sd)
            if self.bend[k] < MIN_BEND:
                log_weights += (MIN_BEND - self.bend[k]) / 2 * steps[k] ** 2
        return steps, log_weights

    def integrate(self, generator: np.random.Generator) -> tuple[float, float]:
        """The log of the mean over the cube, and the standard error that was reached."""
        size = len(self.mean)
        shifts = sobol.random_shifts(generator, size, SHIFTS)
        log_sums, done = np.full(SHIFTS, -np.inf), 0

        def log_sum(rows: slice) -> Floats:
            points = sobol.points(slice(done + rows.start, done + rows.stop), shifts)
            log_weights = self.draw(points)[1].reshape(SHIFTS, -1)
            top = log_weights.max(axis=1)
            return np.asarray(top + np.log(np.exp(log_weights - top[:, None]).sum(axis=1)))

        while True:
            more = done or BLOCK
            for block in map_blocks(log_sum, more, f"Integrating degree {size - 1}", BLOCK):
                log_sums = np.logaddexp(log_sums, block)
            done += more
            sums = np.exp(log_sums - log_sums.max())
            error = float(sums.std(ddof=1) / sums.mean() / math.sqrt(SHIFTS))
            if error <= TOLERANCE or 2 * done * SHIFTS * size > MAX_WORK:
                return self.log_scale + log_sums.max() + math.log(sums.mean() / done), error

    def sample(self, generator: np.random.Generator) -> tuple[Floats, Floats]:
        """Draws of ξ : (d, count) from the truncated Gaussian, and weights that sum to 1."""
        shifts = sobol.random_shifts(generator, len(self.mean), 1)
        count = 2 * SAMPLE
        while True:
            steps, log_weights = self.draw(sobol.points(slice(0, count), shifts))
            weights = np.exp(log_weights - log_weights.max())
            weights /= weights.sum()
            if count == MAX_SAMPLE or 1 / (weights**2).sum() >= SAMPLE:
                return np.where(weights > 0, steps, 0), weights
            count *= 2


def build_sampler(slope: Decimals, gap: Decimals) -> Sampler:
    """The sampler for exp(−|gap − slope·u|² / 2) on [−1, 1]^d."""
    # A far cube has factors as large as the square of the Gaussian's own precision.
    digits = 40 + 4 * max(exact.magnitude(slope), exact.magnitude(gap))
    with exact.precision(digits):
        found = propagate(slope, gap)
        sequence, root = _tightest_first(found)
        mean, tau = found.mean[sequence], found.tau[sequence]
        sds = np.diag(root[sequence])
        residual = gap - slope @ found.mean
        log_volume = sum(exact.log(sd) + math.log(math.pi / 2) / 2 for sd in sds)

        def rounded(values: Decimals) -> Floats:
            return np.clip(exact.floats(values), -1e100, 1e100)

        return Sampler(
            found.mean,
            root,
            digits,
            log_scale=log_volume - float(residual @ residual / 2),
            coupling=rounded(root[sequence] / sds[:, None]),
            low=rounded((-1 - mean) / sds),
            high=rounded((1 - mean) / sds),
            tau=rounded(tau * sds**2),
            pull=rounded((found.nu[sequence] - tau * mean) * sds),
            bend=rounded(1 - tau * sds**2),
        )


def _tightest_first(found: Approximation) -> tuple[list[int], Decimals]:
    """A Cholesky factor of the covariance, pivoted on the share of precision due to the walls."""
    left = list(range(len(found.mean)))
    covariance, root, sequence = found.covariance.copy(), exact.zeros(len(left), len(left)), []
    for k in range(len(root)):
        i = max(left, key=lambda j: (found.tau[j] * covariance[j, j], covariance[j, j]))
        root[left, k] = covariance[left, i] / covariance[i, i].sqrt()
        left.remove(i)
        sequence.append(i)
        covariance[np.ix_(left, left)] -= np.outer(root[left, k], root[left, k])
    return sequence, root


def _truncated_normal(low: Floats, high: Floats, uniform: Floats) -> tuple[Floats, Floats | float]:
    """Quantiles of a standard normal cut to [low, high], and the log of the mass that is left."""
    if low.max() < -CLEAR and high.min() > CLEAR:
        return normal.quantile(np.log(uniform)), 0.0
    # Mirror into the lower tail, where the distribution function keeps its digits. A draw that is
    # thrown absurdly far has no weight, and is only kept finite.
    mirrored = low + high > 0
    near = np.clip(np.where(mirrored, -low, high), -1e6, None)
    far = np.clip(np.where(mirrored, -high, low), -2e6, None)
    uniform = np.where(mirrored, 1 - uniform, uniform)
    log_near = normal.log_cdf(near)
    share = -np.expm1(np.minimum(normal.log_cdf(far) - log_near, -1e-300))
    drawn = np.clip(normal.quantile(log_near + np.log1p((uniform - 1) * share)), far, near)
    return np.where(mirrored, -drawn, drawn), log_near + np.log(share)
