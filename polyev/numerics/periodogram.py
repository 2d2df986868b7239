"""The periodogram of points at any positions from 0 to 1. Frequencies are turns over that range."""

import math

import numpy as np

from polyev.base.arrays import Floats

# Points are put on a lattice with this many cells to the fastest turn, up to MOST_CELLS, and
# frequencies are tried this many times to a turn.
CELLS_PER_TURN, MOST_CELLS, OVERSAMPLING = 8, 2**17, 4
# A peak may be up to this harmonic of the true period.
HARMONICS = 6
# A harmonic is worth having if it adds this much to the log likelihood.
WORTHWHILE = 4.0


def periodogram(position: Floats, values: Floats, fastest: float) -> tuple[Floats, Floats]:
    """Frequencies from 0 up, and about how much a sine of each adds to the log likelihood."""
    cells = min(2 ** math.ceil(math.log2(CELLS_PER_TURN * fastest)), MOST_CELLS)
    sums = np.bincount((position * (cells - 1) + 0.5).astype(np.int64), values, cells)
    unit = (cells - 1) / (OVERSAMPLING * cells)
    spectrum = np.fft.rfft(sums, OVERSAMPLING * cells)[: round(fastest / unit) + 1]
    explained = 2 * np.abs(spectrum) ** 2 / (len(values) * (values @ values) + 1e-300)
    powers = -len(values) / 2 * np.log1p(-np.minimum(explained, 1 - 1e-9))
    return np.linspace(0, unit * (len(powers) - 1), len(powers), dtype=np.float64), powers


def fundamental(
    position: Floats, values: Floats, peak: float, band: tuple[float, float]
) -> tuple[float, float]:
    """The frequency of which a peak is a harmonic, to least squares, and its standard error."""
    peak, _, left = _refined(position, values, peak, 1)
    frequencies, powers = periodogram(position, left, band[1])
    best, most = peak, -np.inf
    for times in range(1, min(HARMONICS, int(peak / band[0] + 0.1)) + 1):
        others = np.setdiff1d(np.arange(1, HARMONICS + 1), times) * peak / times
        gain = np.maximum(np.interp(others, frequencies, powers, right=0) - WORTHWHILE, 0).sum()
        if gain > most + WORTHWHILE:
            best, most = peak / times, gain
    return _refined(position, values, best, max(min(HARMONICS, int(band[1] / best)), 1))[:2]


def _refined(
    position: Floats, values: Floats, turns: float, harmonics: int
) -> tuple[float, float, Floats]:
    """Gauss-Newton steps on the frequency, beside a parabola. Also its error, and what is left."""
    way, error, left = position - 0.5, 1.0, values
    rates = 2 * np.pi * np.arange(1, harmonics + 1)[:, None] * way
    for _ in range(4):
        waves = np.cumprod(np.broadcast_to(np.exp(1j * turns * rates[0]), rates.shape), axis=0)
        design = np.vstack([waves.real, waves.imag, way**0, way, way**2])
        # A sine at two points a turn is 0 at every one, so its column needs a little damping.
        inverse = np.linalg.inv(design @ design.T + 1e-9 * len(way) * np.eye(len(design)))
        coefficients = inverse @ (design @ values)
        left = values - coefficients @ design
        cosines, sines = coefficients[:harmonics], coefficients[harmonics : 2 * harmonics]
        change = sines @ (rates * waves.real) - cosines @ (rates * waves.imag)
        change -= inverse @ (design @ change) @ design
        information = float(change @ change) + 1e-300
        step = min(max(float(change @ left) / information, -0.25), 0.25)
        turns, error = turns + step, math.sqrt(float(left @ left) / len(way) / information)
        if abs(step) < error / 10:
            break
    return turns, max(error, 1e-9), left
