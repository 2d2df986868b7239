"""Periodograms, of points at ascending positions from 0 to 1. A frequency is in turns over that."""

import math

import numpy as np

from polyev.base.arrays import Floats, distinct

# Points are put on a lattice with this many cells to the fastest turn, up to MOST_CELLS, and
# frequencies are tried this many times to a turn.
CELLS_PER_TURN, MOST_CELLS, OVERSAMPLING = 8, 2**17, 4
# A peak may be up to this harmonic of the true period.
HARMONICS = 6
# A harmonic, or a better drift, is worth having if it adds this much to the log likelihood.
WORTHWHILE = 4.0
# A drift is refitted on at most this many stretches of MOST_CELLS rows, in this many bands of
# frequency. Its white ratio stops where a filter would outlast the overlap of two blocks.
STRETCHES, BANDS, MOST_WHITE = 2, 150, 1000.0


def pooled(values: Floats) -> Floats:
    """The means of runs of neighbours, if there are more values than a lattice has cells."""
    run = math.ceil(len(values) / MOST_CELLS)
    return np.asarray(values[: len(values) // run * run].reshape(-1, run).mean(axis=1))


def periodogram(position: Floats, values: Floats, fastest: float) -> tuple[Floats, Floats]:
    """Frequencies from 0 up, and about how much a sine of each adds to the log likelihood."""
    cells = min(2 ** math.ceil(math.log2(CELLS_PER_TURN * fastest)), MOST_CELLS)
    starts = np.searchsorted(position, (np.arange(cells) - 0.5) / (cells - 1))
    sums = np.diff(np.append(0, np.cumsum(values))[np.append(starts, len(values))])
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
        others = np.delete(np.arange(1, HARMONICS + 1), times - 1) * peak / times
        gain = np.maximum(np.interp(others, frequencies, powers, right=0) - WORTHWHILE, 0).sum()
        if gain > most + WORTHWHILE:
            best, most = peak / times, gain
    return _refined(position, values, best, max(min(HARMONICS, int(band[1] / best)), 1))[:2]


def refit_drift(
    whitened: Floats, now: tuple[float, float], longest: float
) -> tuple[float, float] | None:
    """A better length, in rows, and white ratio for the drift that some values were whitened by.

    They maximise Whittle's likelihood. None if that gains nothing worth a pass over the rows.
    """
    count = min(len(whitened), MOST_CELLS)
    stretches = whitened[: len(whitened) // count * count].reshape(-1, count)[:STRETCHES]
    powers = (np.abs(np.fft.rfft(stretches)[:, 1:]) ** 2).mean(axis=0)
    starts = distinct(np.geomspace(1, len(powers), BANDS).astype(np.int64)) - 1
    sizes = np.diff(starts, append=len(powers))
    cosines = np.cos(2 * np.pi * (starts + (sizes + 1) / 2) / count)

    def spectrum(length: Floats | float, white: Floats | float) -> Floats:
        carried = np.exp(-1 / length)
        return np.asarray(white + 1 / ((1 - carried) ** 2 + 2 * carried * (1 - cosines)))

    sums = np.add.reduceat(powers, starts) * spectrum(*now)

    def log_likelihood(spectra: Floats) -> Floats:
        scale = (sums / spectra).sum(axis=-1) + 1e-300
        return np.asarray(-len(stretches) * (len(powers) * np.log(scale) + np.log(spectra) @ sizes))

    length, white = now
    for reach in 30.0, 2.0, 1.15:
        factors = np.geomspace(1 / reach, reach, 13)
        lengths, whites = np.clip(length * factors, 0.3, longest), np.maximum(white, 0.2) * factors
        whites = np.append(min(now[1], 0.01), np.clip(whites, 0.01, MOST_WHITE))
        values = log_likelihood(spectrum(lengths[:, None, None], whites[:, None]))
        row, column = np.unravel_index(values.argmax(), values.shape)
        length, white = float(lengths[row]), float(whites[column])
    return (length, white) if values.max() > log_likelihood(spectrum(*now)) + WORTHWHILE else None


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
