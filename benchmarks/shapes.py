"""Seeded synthetic data of known degree, for the simulations."""

import numpy as np
from numpy.polynomial import legendre

SIZES = (6, 8, 12, 20, 50, 300)
# Each shape's Legendre coefficients on [-1, 1], in units of the noise.
SHAPES = {
    "flat": [0],
    "line": [0, 10],
    "parabola": [0, 10, 8],
    "cubic": [0, 10, 8, 8],
    "steep line": [0, 3000],
    "steep calibration": [0, 3000, 6],
    "weak slope": [0, 1],
    "weak curvature": [0, 10, 1.2],
}


def trials(shape, n, count):
    """Yield x, y, the true curve and a generator for new readings."""
    random = np.random.default_rng([list(SHAPES).index(shape), n])
    curve = legendre.Legendre(SHAPES[shape])
    x = np.linspace(-1, 1, n)
    for _ in range(count):
        yield x, curve(x) + random.normal(size=n), curve, random
