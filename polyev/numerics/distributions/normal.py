"""The normal distribution in logs, to eleven digits."""

import math

import numpy as np

from polyev.base.arrays import Floats

# Mills' ratio is a polynomial of this degree in 1 / (1 + z / SCALE), which is finite for any z.
SCALE, DEGREE = 5.0, 16


def _fit_mills_ratio() -> list[float]:
    """The powers of 2t − 1, from the highest down, in Φ(−z) · exp(z²/2) / t."""
    u = np.cos(np.pi * (np.arange(DEGREE + 1) + 0.5) / (DEGREE + 1))
    values = []
    for t in ((u + 1) / 2).tolist():
        z = fraction = SCALE * (1 / t - 1)
        if z < 20:
            values.append(math.erfc(z / math.sqrt(2)) / 2 * math.exp(z * z / 2) / t)
            continue
        for k in range(12, 0, -1):  # Laplace's continued fraction
            fraction = z + k / fraction
        values.append(1 / (math.sqrt(math.tau) * fraction * t))
    return [*map(float, np.linalg.solve(np.vander(u), values))]


_POWERS = _fit_mills_ratio()


def _scaled_tail(z: Floats) -> Floats:
    """Φ(−z) · exp(z²/2), for z that is not negative."""
    t = SCALE / (SCALE + z)
    u, total = 2 * t - 1, np.full(z.shape, _POWERS[0])
    for coefficient in _POWERS[1:]:
        total *= u
        total += coefficient
    return np.asarray(total * t)


def log_cdf(z: Floats) -> Floats:
    """The log of the probability below z."""
    logs = np.log(_scaled_tail(np.abs(z))) - z * z / 2
    return np.where(z > 0, np.log1p(-np.exp(np.maximum(logs, -700))), logs)


def quantile(log_probability: Floats) -> Floats:
    """The inverse of `log_cdf`: Hastings's approximation, and then one of Halley's steps."""
    is_upper = log_probability > -math.log(2)
    rest = np.log(np.maximum(-np.expm1(log_probability), 1e-300))
    log_tail = np.where(is_upper, rest, log_probability)
    s = np.sqrt(-2 * log_tail)
    # Abramowitz and Stegun, 26.2.23.
    z = s - (2.515517 + s * (0.802853 + s * 0.010328)) / (
        1 + s * (1.432788 + s * (0.189269 + s * 0.001308))
    )
    scaled = _scaled_tail(z)
    miss, hazard = np.log(scaled) - z * z / 2 - log_tail, 1 / (math.sqrt(math.tau) * scaled)
    z += miss / (hazard + miss * (hazard - z) / 2)
    return np.where(is_upper, z, -z)
