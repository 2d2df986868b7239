"""The check of one least-squares fit: its scatter, any leftover structure and any odd points."""

import math
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.blocks import map_blocks
from polyev.checks.influence import STRONG_LEVERAGE, name_points
from polyev.numerics.factorisation import Factorisation
from polyev.numerics.tails import UNUSUAL, chi2_tail, normal_tail

# Structure is tested on at most this many rows, which finds a correlation of 0.03.
STRUCTURE_ROWS = 20_000
# With fewer degrees of freedom the residuals cannot show a pattern.
MIN_DOF = 4


@dataclass(frozen=True, eq=False)
class FitCheck:
    """How well the least-squares fit of `degree` describes the data.

    Attributes
    ----------
    residuals : (n_points,)
        y minus the fit.
    scatter
        The weighted residual standard deviation, or None with no degrees of freedom.
    chi2_per_dof
        None unless the noise is known. `misfit` says whether it is unusually large.
    durbin_watson, structure_tail
        The statistic of the residuals sorted by x, and the chance of one so low from noise alone.
        None if the fit is exact or has too few degrees of freedom.
    outliers, dominating
        Row indices, the most extreme first.
    """

    degree: int
    dof: int
    exact: bool
    residuals: Floats
    scatter: float | None
    chi2_per_dof: float | None
    misfit: bool
    durbin_watson: float | None
    structure_tail: float | None
    outliers: Integers
    dominating: Integers

    @property
    def structured(self) -> bool:
        return self.structure_tail is not None and self.structure_tail < UNUSUAL


def check_fit(fit: Factorisation, degree: int) -> FitCheck:
    """Check the fit of `degree`, or of the highest degree below it that has a unique fit."""
    degree = min(degree, fit.supported)
    n, sigma, rss = fit.n_points, fit.noise.sigma, float(fit.rss[degree])
    dof = n - degree - 1
    residuals = np.empty(n)

    def suspects(rows: slice) -> Floats:
        """Row, weighted residual and leverage of the few points that could be worth naming."""
        q, y = fit.orthonormal(rows, degree)
        weighted, leverage = y - fit.triangle[: degree + 1, -1] @ q, np.einsum("ij,ij->j", q, q)
        np.divide(weighted, fit.noise.weights(rows), out=residuals[rows])
        # In a long series, only residuals over three standard deviations can be outliers.
        least = rss / dof * 9 if dof > 100 else 0
        chosen = np.flatnonzero((weighted**2 >= least) | (leverage > STRONG_LEVERAGE))
        return np.array([chosen + rows.start, weighted[chosen], leverage[chosen]])

    found = np.hstack(list(map_blocks(suspects, n, "Checking the fit")))
    # One tiny error bar can raise the floor of the weighted sum above every other residual.
    exact = fit.is_rounding(rss) and bool(np.abs(residuals).max() <= 1e-9 * np.abs(fit.y).max())
    found = found[:, : 0 if exact or dof < 2 or not rss else None]
    outliers, dominating = name_points(fit, degree, found[0].astype(np.int64), found[1], found[2])
    testable = not exact and dof >= MIN_DOF
    statistic, tail = _durbin_watson(fit, degree) if testable else (None, None)
    chi2 = rss / sigma**2 if sigma is not None and dof else None
    return FitCheck(
        degree,
        dof,
        exact,
        residuals,
        scatter=math.sqrt(rss / dof) if dof else None,
        chi2_per_dof=None if chi2 is None else chi2 / dof,
        misfit=chi2 is not None and chi2_tail(chi2, dof, upper=True) < UNUSUAL,
        durbin_watson=statistic,
        structure_tail=tail,
        outliers=outliers,
        dominating=dominating,
    )


def _durbin_watson(fit: Factorisation, degree: int) -> tuple[float | None, float | None]:
    """The statistic, and its lower tail from its exact mean and variance under this design."""
    rows = np.linspace(0, fit.n_points - 1, min(fit.n_points, STRUCTURE_ROWS)).astype(np.int64)
    x = fit.x[rows]
    sequence = np.argsort(x)
    if (np.diff(x[sequence]) == 0).any():
        # Replicates are often listed by size, which would pass for structure. They are shuffled,
        # the same way whatever their place in the file.
        sequence = np.lexsort((fit.y[rows], x))
        sequence = sequence[np.random.default_rng(0).permutation(len(rows))]
        sequence = sequence[np.argsort(x[sequence], kind="stable")]
    q, y = fit.orthonormal(rows[sequence], degree)
    if len(rows) < fit.n_points:
        q = np.linalg.qr(q.T)[0].T
    residuals = y - (q @ y) @ q
    if not (total := (residuals**2).sum()):
        return None, None
    statistic = float((np.diff(residuals) ** 2).sum() / total)

    n, dof = len(rows), len(rows) - degree - 1
    steps = np.diff(q)
    inner = steps @ steps.T
    trace = 2 * (n - 1) - np.trace(inner)
    squares = 6 * n - 8 - 2 * (np.diff(steps, prepend=0, append=0) ** 2).sum() + (inner**2).sum()
    variance = 2 * (dof * squares - trace**2) / (dof**2 * (dof + 2))
    return statistic, normal_tail((trace / dof - statistic) / math.sqrt(max(variance, 1e-12)))
