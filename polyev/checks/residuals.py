"""The check of one least-squares fit: its scatter, any leftover structure and any odd points."""

import math
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.blocks import map_blocks
from polyev.base.records import Record
from polyev.checks.influence import STRONG_LEVERAGE, name_points
from polyev.fitted import Fit
from polyev.numerics.distributions.tails import UNUSUAL, chi2_is_large, normal_tail
from polyev.numerics.factorisation import Factorisation

# Structure is tested on at most this many rows, which finds a correlation of 0.03.
STRUCTURE_ROWS = 20_000
# With fewer degrees of freedom the residuals cannot show a pattern.
MIN_DOF = 4
# Correlation is weighed on a coarse grid, so a long series always keeps a slight pattern.
SLIGHT_PATTERN = 1.6


class FitCheck(Record, frozen=True):
    """How well the least-squares fit of `degree` describes the data.

    Attributes
    ----------
    scatter
        The whitened residual standard deviation, or None with no degrees of freedom.
    chi2_per_dof
        None unless the noise is known. `misfit` says whether it is unusually large.
    durbin_watson, structure_tail
        The statistic of the residuals sorted by x, and the chance of one so low from noise alone.
        None if the fit is exact or has too few degrees of freedom.
    suspects
        The rows that could be worth naming, with their whitened residuals and orthonormal design.
    """

    degree: int
    dof: int
    exact: bool
    scatter: float | None
    chi2_per_dof: float | None
    misfit: bool
    durbin_watson: float | None
    structure_tail: float | None
    factorisation: Factorisation
    suspects: tuple[Integers, Floats, Floats]

    @cached_property
    def odd_points(self) -> tuple[Integers, Integers]:
        """The rows that lie far off the curve, and those that decide it."""
        if self.exact or self.dof < 2 or not self.scatter:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        return name_points(self.factorisation, self.degree, *self.suspects)

    @property
    def structured(self) -> bool:
        if self.structure_tail is None or self.durbin_watson is None:
            return False
        slight = self.factorisation.whitening.correlated and self.durbin_watson > SLIGHT_PATTERN
        return self.structure_tail < UNUSUAL and not slight


def check_fit(fitted: Fit) -> FitCheck:
    """Check the best degree, or the highest degree below it that has a unique fit."""
    fit = fitted.best.regression.factorisation
    degree, n = min(fitted.best_degree, fit.supported), fit.n_points
    rss, dof, stride = float(fit.rss[degree]), fit.dof(degree), 1 + (n - 1) // STRUCTURE_ROWS

    def keep(rows: slice) -> tuple[Integers, Floats, Floats]:
        """Every few rows, to test for structure, and any that could be worth naming."""
        q, y = fit.orthonormal(rows, degree)
        residuals = y - fit.triangle[: degree + 1, -1] @ q
        kept = residuals**2 >= 9 * rss / max(dof, 1)
        kept |= np.einsum("ij,ij->j", q, q) > STRONG_LEVERAGE
        kept[-rows.start % stride :: stride] = True
        return np.flatnonzero(kept) + rows.start, residuals[kept], q[:, kept]

    blocks = map_blocks(keep, n, "Checking the fit", fit.whitening.block_rows)
    rows, residuals, q = map(np.hstack, zip(*blocks, strict=True))
    if stride == 1 and fitted.shape.kinds:  # which were integrated out of the triangle
        q = np.linalg.qr(q.T)[0].T
    exact = fit.is_rounding(rss)
    if exact:  # one tiny error bar can raise the floor of the sum above every other residual
        weights = np.broadcast_to(fit.whitening.weights_of(slice(None)), n)[rows]
        exact = bool(np.abs(residuals / weights).max() <= 1e-9 * np.abs(fit.y).max())
    pattern: tuple[float | None, float | None] = None, None
    # Readings that share a level's error are whitened in the file's sequence, which may be by size.
    if not exact and dof >= MIN_DOF and "replicates" not in fitted.best.regression.setting.kinds:
        tested = np.flatnonzero(rows % stride == 0)
        tested = tested[_sorted_by_x(fit.x[rows[tested]], fit.y[rows[tested]])]
        pattern = _durbin_watson(residuals[tested], q[:, tested], stride > 1)
    chi2 = rss / fit.sigma**2 / dof if fit.sigma is not None and dof else None
    misfit = chi2 is not None and chi2_is_large(chi2 * dof, dof)
    scatter = math.sqrt(rss / dof) if dof else None
    return FitCheck(degree, dof, exact, scatter, chi2, misfit, *pattern, fit, (rows, residuals, q))


def _durbin_watson(
    residuals: Floats, q: Floats, thinned: bool
) -> tuple[float | None, float | None]:
    """The statistic, and its lower tail from its exact mean and variance under this design."""
    if thinned:
        q = np.linalg.qr(q.T)[0].T
        residuals = residuals - (q @ residuals) @ q
    if not (total := (residuals**2).sum()):
        return None, None
    statistic = float((np.diff(residuals) ** 2).sum() / total)

    n, dof = len(residuals), len(residuals) - len(q)
    steps = np.diff(q)
    inner = steps @ steps.T
    trace = 2 * (n - 1) - np.trace(inner)
    squares = 6 * n - 8 - 2 * (np.diff(steps, prepend=0, append=0) ** 2).sum() + (inner**2).sum()
    variance = 2 * (dof * squares - trace**2) / (dof**2 * (dof + 2))
    return statistic, normal_tail((trace / dof - statistic) / math.sqrt(max(variance, 1e-12)))


def _sorted_by_x(x: Floats, y: Floats) -> Integers:
    """Row indices sorted by x.

    Replicates are often listed by size, which would pass for a pattern. So they are shuffled, in a
    way that owes nothing to their place in the file or to the units of y.
    """
    keys = np.empty(len(y), np.uint64)
    keys[np.argsort(np.abs(y - y.mean()))] = np.arange(1, len(y) + 1)
    for _ in range(2):  # a multiplicative hash of each rank
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(32)
    return np.lexsort((keys, x))
