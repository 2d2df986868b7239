"""Expectation propagation for a Gaussian in a cube (Cunningham, Hennig and Lacoste-Julien 2011).

The walls of coordinate i are stood in for by a factor exp(−τ_i·u_i²/2 + ν_i·u_i). The factors
only shape the sampler's proposal, so their quality decides its speed and never its mean.
"""

import math
from decimal import Decimal

import numpy as np

from polyev.base.arrays import Decimals
from polyev.base.records import Record
from polyev.numerics import exact

MAX_SWEEPS = 200
# A sweep that moves no marginal by this share of its standard deviation ends the search.
SETTLED = 0.02
# The quadrature covers the range in which the density is within e^-32 of its peak.
DEPTH = 32

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(40)


class Approximation(Record, frozen=True):
    """The factors τ and ν, and the mean and covariance of their product with the Gaussian."""

    tau: Decimals
    nu: Decimals
    mean: Decimals
    covariance: Decimals


def propagate(slope: Decimals, gap: Decimals) -> Approximation:
    """Fit the factors. Call inside `exact.precision`."""
    size = slope.shape[1]
    # Each factor starts with the variance of its uniform prior, so that the product is proper
    # even where there are more coefficients than points.
    tau, nu = exact.decimals(np.full(size, 3)), exact.zeros(size)
    precision = slope.T @ slope
    precision[np.diag_indices(size)] += tau
    root = exact.invert_upper(exact.cholesky(precision))
    covariance = root @ root.T
    mean = covariance @ (slope.T @ gap)
    for _ in range(MAX_SWEEPS):
        moved = 0.0
        for i in reversed(range(size)):
            column = covariance[i].copy()
            new_tau, new_nu = _factor(1 / column[i] - tau[i], mean[i] / column[i] - nu[i])
            d_tau, d_nu = new_tau - tau[i], new_nu - nu[i]
            if not d_tau and not d_nu:
                continue
            shrink = 1 + d_tau * column[i]
            shift = (d_nu - d_tau * mean[i]) / shrink
            mean = mean + column * shift
            covariance = covariance - np.outer(column * (d_tau / shrink), column)
            tau[i], nu[i] = new_tau, new_nu
            distance = math.sqrt(float(shift**2 * column[i] * shrink))
            moved = max(moved, distance, abs(exact.log(shrink)) / 2)
        if moved < SETTLED:
            break
    return Approximation(tau, nu, mean, covariance)


def _factor(precision: Decimal, pull: Decimal) -> tuple[Decimal, Decimal]:
    """The τ and ν that give exp(−precision·u²/2 + pull·u) the moments it has within [−1, 1].

    The moments come from quadrature about the peak, in units of the peak's own width. Closed forms
    cancel to nothing when the walls are far out in a tail, or far narrower than the Gaussian.
    """
    precision = max(precision, Decimal(0))
    peak = pull / precision if abs(pull) < precision else Decimal(1).copy_sign(pull)
    rise = pull - precision * peak
    with exact.precision(20):
        width = 1 / (1 + (+precision).sqrt() + abs(rise))
        bend, tilt = float(precision * width**2), float(rise * width)
    reach = 2 * DEPTH / (abs(tilt) + math.sqrt(tilt**2 + 2 * DEPTH * bend) + 1e-300)
    low, high = max(float((-1 - peak) / width), -reach), min(float((1 - peak) / width), reach)
    if low == -reach and high == reach:
        return Decimal(0), Decimal(0)
    t = (low + high) / 2 + (high - low) / 2 * _NODES
    mass = _WEIGHTS * np.exp(t * (tilt - bend / 2 * t))
    mass /= mass.sum()
    centre = float(mass @ t)
    variance = float(mass @ (t - centre) ** 2)
    tau = max(1 / (Decimal(variance) * width**2) - precision, Decimal(0))
    return tau, (peak + Decimal(centre) * width) * (precision + tau) - pull
