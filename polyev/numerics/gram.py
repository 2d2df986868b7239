"""The Gram matrix of the weighted basis and y to about 25 digits, on any platform.

Rows are built in double-double arithmetic (Dekker 1971), then cut into whole-number slices so
short that float64 multiplies and sums them without rounding (Ozaki, Ogita, Oishi and Rump 2012).
The result is the exact Gram matrix of rows rounded to 84 bits, in whatever sequence BLAS adds.
"""

from decimal import Decimal

import numpy as np

from polyev.base.arrays import Decimals, Floats, Integers
from polyev.base.blocks import map_blocks
from polyev.numerics import exact
from polyev.numerics.basis import Basis
from polyev.numerics.whitening import Whitening

# A slice is at most 2²⁰ in size, so 2¹² products sum to at most 2⁵², which a float holds exactly.
BITS = 21
SLICES = 4
ROWS = 4096

Pair = tuple[Floats, Floats]


def exact_gram(
    x: Floats, y: Floats, offset: float, whitening: Whitening, basis: Basis, bounds: Floats
) -> Decimals:
    """BᵀB for the weighted columns B = [N₀ … N_degree, y − offset].

    `bounds` : (degree + 2,) holds an upper bound on the size of the entries of each column.
    """
    width = len(bounds)
    exponents = BITS - 2 - np.frexp(bounds)[1]

    def products(rows: slice) -> Integers:
        high, low = _columns(x[rows], y[rows], offset, whitening.weights_of(rows), basis, width)
        high, low = np.ldexp(high, exponents[:, None]), np.ldexp(low, exponents[:, None])
        slices = np.empty((SLICES, *high.shape))
        for level, piece in enumerate(slices):
            if level == 2:  # by now the high part is small enough to take in the low one
                high += low * 2.0 ** (2 * BITS)
            np.rint(high, out=piece)
            high -= piece
            high *= 2.0**BITS
        stacked = slices.reshape(SLICES * width, -1)
        return (stacked @ stacked.T).astype(np.int64)

    # Summing the halves of each integer apart keeps 10⁸ rows within 64 bits.
    halves = np.zeros((2, SLICES * width, SLICES * width), np.int64)
    for block in map_blocks(products, len(x), "Refining the fit", ROWS):
        halves += np.divmod(block, 2**BITS)
    pieces = halves.reshape(2, SLICES, width, SLICES, width)
    by_level = np.zeros((2 * SLICES, width, width), np.int64)
    for i, j in np.ndindex(SLICES, SLICES):
        by_level[i + j : i + j + 2] += pieces[:, i, :, j]
    total = np.zeros((width, width), object)
    for level in by_level:
        total = total * 2**BITS + level.astype(object)
    units = np.array([Decimal(2) ** -int(e + BITS * (SLICES - 1)) for e in exponents])
    return np.asarray(exact.decimals(total) * units * units[:, None])


def _columns(
    x: Floats, y: Floats, offset: float, weights: Floats | float, basis: Basis, width: int
) -> Pair:
    high, low = np.zeros((2, width, len(x)))
    high[0] = weights
    for k in range(width - 2):
        head, tail = _difference(x, basis.nodes[k])
        step = head * basis.scales[k], tail * basis.scales[k]
        high[k + 1], low[k + 1] = _product((high[k], low[k]), step)
    high[-1], low[-1] = _product((high[0], low[0]), _difference(y, offset))
    if basis.origin:
        high[0] = 0
    return high, low


def _difference(a: Floats, b: float) -> Pair:
    """a − b, and its rounding error."""
    head = a - b
    moved = head - a
    return head, (a - (head - moved)) - (b + moved)


def _product(a: Pair, b: Pair) -> Pair:
    head = a[0] * b[0]
    (a1, a2), (b1, b2) = _halves(a[0]), _halves(b[0])
    return head, ((a1 * b1 - head) + a1 * b2 + a2 * b1) + a2 * b2 + (a[0] * b[1] + a[1] * b[0])


def _halves(a: Floats) -> Pair:
    """Two floats of 26 bits that sum to a."""
    spread = a * (2.0**27 + 1)
    head = spread - (spread - a)
    return head, a - head
