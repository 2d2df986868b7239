"""The leave-one-out error of the least-squares fit of every degree."""

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.blocks import map_blocks
from polyev.numerics.factorisation import Factorisation, factorise
from polyev.numerics.whitening import Whitening

# Where a leverage is this close to 1, residual / (1 − leverage) is rounding error over rounding
# error, and the point is left out in earnest. Leverages sum to degree + 1, so such points are few.
PINNED = 1e-6


def leave_one_out(fit: Factorisation, top: int) -> Floats:
    """The mean of (weighted residual / (1 − leverage))², for degrees 0 to `top`.

    Under correlated noise it leaves out one whitened row at a time.
    It is NaN where some point is needed to fit the degree at all.
    """

    def squares(rows: slice) -> Floats:
        q, residual = fit.orthonormal(rows, top)
        free, gaps = np.ones(len(residual)), np.empty_like(q)
        with np.errstate(divide="ignore", invalid="ignore"):
            for k, column in enumerate(q):
                residual -= fit.triangle[k, -1] * column
                free -= column**2
                np.divide(residual, free, out=gaps[k])
        for row in np.flatnonzero(free < PINNED):
            pinned = 1 - np.cumsum(q[:, row] ** 2) < PINNED
            gaps[pinned, row] = _refit_without(fit, rows.start + row, top)[pinned]
        return np.asarray(np.einsum("ij,ij->i", gaps, gaps))

    return np.asarray(
        sum(map_blocks(squares, fit.n_points, "Cross-validating", fit.whitening.block_rows))
        / fit.n_points
    )


def _refit_without(fit: Factorisation, row: int, top: int) -> Floats:
    """The weighted error at one row, of the fit of each degree to all other rows."""
    gaps, weights = np.full(top + 1, np.nan), fit.whitening.weights
    if fit.n_points > 1 and not fit.whitening.correlated:
        whitening = Whitening(None if weights is None else np.delete(weights, row))
        rest = factorise(
            np.delete(fit.x, row),
            np.delete(fit.y, row),
            whitening,
            fit.sigma,
            top,
            fit.basis.origin,
        )
        size, at = rest.supported + 1, slice(row, row + 1)
        q = rest.inverse.T @ rest.basis.values(fit.x[at], rest.supported)[:, 0]
        predicted = np.cumsum(q * rest.triangle[:size, -1])
        gaps[:size] = (fit.y[row] - rest.offset - predicted) * fit.whitening.weights_of(at)
    return gaps
