"""The exercise's estimate of the evidence: the mean likelihood of N draws from the prior."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.blocks import map_blocks
from polyev.priors.base import PRIOR_DRAWS, DrawablePrior

# With fewer effective samples, the spread of the draws says nothing about their error.
MIN_EFFECTIVE = 10
# Draws come in batches that each have a random stream, and are scored in cache-sized blocks.
BATCH, BLOCK = 2**17, 2**13
# A draw whose χ² is this far above the best adds under 2e-22 of it.
NEGLIGIBLE = 100.0


@dataclass(frozen=True)
class Sampled:
    """The N-draw estimate of one degree.

    Attributes
    ----------
    log_evidence
        Minus infinity if even the best draw's χ² is too large for a float.
    error
        The standard error of `log_evidence`, or None if the draws have collapsed.
    effective_samples
        (Σw)² / Σw² of the likelihoods w.
    """

    log_evidence: float
    error: float | None
    effective_samples: float

    @property
    def collapsed(self) -> bool:
        return self.error is None


def sample_evidence(prior: DrawablePrior, degrees: Sequence[int], n_draws: int) -> list[Sampled]:
    """The estimate for each degree, from one set of draws, at a cost that ignores the rows."""
    forms = [prior.quadratic(degree) for degree in degrees]
    # With a row of ones above the draws, one product gives gap − slope·u.
    matrices = [np.column_stack([form.gap, -form.slope]) for form in forms]

    def score(batch: slice) -> Floats:
        """The `_sums` of each degree."""
        count = batch.stop - batch.start
        chi2 = np.empty((len(forms), count))
        # One stream per coefficient, so that a degree's draws do not depend on the other degrees.
        streams = [
            prior.generator(PRIOR_DRAWS, batch.start // BATCH, power)
            for power in range(degrees[-1] + 1)
        ]
        draws = np.ones((len(streams) + 1, min(BLOCK, count)))
        with np.errstate(over="ignore", invalid="ignore"):
            for start in range(0, count, BLOCK):
                block = draws[:, : count - start]
                for stream, row in zip(streams, block[1:], strict=True):
                    (stream.random if prior.uniform else stream.standard_normal)(out=row)
                for matrix, out in zip(matrices, chi2[:, start : start + BLOCK], strict=True):
                    gaps = matrix @ block[: matrix.shape[1]]
                    np.einsum("ij,ij->j", gaps, gaps, out=out)
        return np.array([_sums(row) for row in chi2])

    best, first, second = np.full(len(forms), np.inf), np.zeros(len(forms)), np.zeros(len(forms))
    for batch in map_blocks(score, n_draws, "Drawing", BATCH):
        lowest = np.minimum(np.minimum(best, batch[:, 0]), np.finfo(float).max)
        old, new = np.exp((lowest - best) / 2), np.exp((lowest - batch[:, 0]) / 2)
        first, second = first * old + batch[:, 1] * new, second * old**2 + batch[:, 2] * new**2
        best = lowest
    return [
        _estimate(form.level - chi2 / 2, total, squares, n_draws)
        for form, chi2, total, squares in zip(forms, best, first, second, strict=True)
    ]


def _sums(chi2: Floats) -> tuple[float, float, float]:
    """The least χ², then Σw and Σw² with the likelihoods w relative to that draw's."""
    least = float(np.fmin.reduce(chi2))
    if not math.isfinite(least):
        return math.inf, 0.0, 0.0
    near = chi2 <= least + NEGLIGIBLE
    weights = least - (chi2 if near.all() else chi2.compress(near))
    weights /= 2
    np.exp(weights, out=weights)
    return least, float(weights.sum()), float(np.einsum("i,i", weights, weights))


def _estimate(log_best: float, total: float, squares: float, n_draws: int) -> Sampled:
    if not total:
        return Sampled(-math.inf, None, 1.0)
    effective = float(total**2 / squares)
    error = None
    if effective >= MIN_EFFECTIVE:
        error = math.sqrt(max(n_draws / effective - 1, 0) / (n_draws - 1))
    return Sampled(float(log_best + math.log(total / n_draws)), error, effective)
