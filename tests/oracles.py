"""Slow, plain calculations that share no code with polyev."""

import mpmath as mp
import numpy as np

mp.mp.dps = 200


def design(x, degree):
    return mp.matrix([[mp.mpf(float(v)) ** k for k in range(degree + 1)] for v in x])


def column(values):
    return mp.matrix([mp.mpf(float(v)) for v in values])


def to_floats(matrix):
    return (
        np.array(matrix.tolist(), float).squeeze(-1)
        if matrix.cols == 1
        else np.array(matrix.tolist(), float)
    )


def weighted(x, y, degree, errors):
    phi, target = design(x, degree), column(y)
    if errors is None:
        return phi, target
    scale = mp.diag([1 / mp.mpf(float(e)) for e in errors])
    return scale * phi, scale * target


def least_squares(x, y, degree, errors=None):
    """Coefficients, (ΦᵀΦ)⁻¹ and the residual sum of squares, by the normal equations."""
    phi, target = weighted(x, y, degree, errors)
    inverse = mp.inverse(phi.T * phi)
    beta = inverse * (phi.T * target)
    return beta, inverse, mp.norm(target - phi * beta) ** 2


def log_likelihood(x, y, beta, sigma):
    residuals = column(y) - design(x, len(beta) - 1) * column(beta)
    sigmas = np.broadcast_to(sigma, len(x))
    terms = (
        -((r / s) ** 2) / 2 - mp.log(s * mp.sqrt(2 * mp.pi))
        for r, s in zip(residuals, map(float, sigmas), strict=True)
    )
    return float(mp.fsum(terms))


def dense_gaussian(x, y, degree, alpha, sigmas):
    """log det and yᵀC⁻¹y of the marginal covariance C under the gaussian prior."""
    phi = design(x, degree)
    prior = mp.mpf(float(np.median(sigmas))) ** 2 / mp.mpf(alpha)
    covariance = prior * phi * phi.T + mp.diag([mp.mpf(float(s)) ** 2 for s in sigmas])
    return mp.log(mp.det(covariance)), (column(y).T * mp.lu_solve(covariance, column(y)))[0]


def bayes_factor(n, q, k, before, after, scale, known):
    """The log of the mean of B(g), by adaptive quadrature over log g."""
    with mp.workdps(25):
        rate = mp.mpf(n) * scale**2 / 2

        def integrand(t):
            g = mp.exp(t)
            if known:
                b = (1 + g) ** (-k / 2) * mp.exp(g * (before - after) / (2 * (1 + g)))
            else:
                b = (1 + g) ** ((n - q - k) / 2) * (1 + g * after / before) ** (-(n - q) / 2)
            return b * mp.sqrt(rate / mp.pi / g) * mp.exp(-rate / g)

        return float(mp.log(mp.quad(integrand, mp.linspace(-8, 72, 21), method="gauss-legendre")))


def box_grid(x, y, b, sigma, half_width, nodes):
    """Coefficients on a Gauss-Legendre grid over the box, and log(prior mass × likelihood)."""
    u, w = np.polynomial.legendre.leggauss(nodes)
    index = np.indices([nodes] * len(b)).reshape(len(b), -1)
    betas = np.asarray(b)[:, None] + half_width * u[index]
    sigmas = np.broadcast_to(sigma, len(x))[:, None]
    z = (np.asarray(y)[:, None] - np.vander(x, len(b), increasing=True) @ betas) / sigmas
    logs = (-(z**2) / 2 - np.log(sigmas * np.sqrt(2 * np.pi))).sum(axis=0)
    return betas, logs + np.log(w[index] / 2).sum(axis=0)


def box_by_top_terms(x, y, b, sigma, half_width):
    """The box's log evidence where only the constant's walls matter, as with years for x."""
    phi = design(x, len(b) - 1)
    beta, inverse, rss = least_squares(x, y, len(b) - 1)
    sd = sigma * mp.sqrt(inverse[0, 0])
    ends = [(mp.mpf(float(b[0])) + side * mp.mpf(half_width) - beta[0]) / sd for side in (-1, 1)]
    total = mp.log(mp.ncdf(ends[1]) - mp.ncdf(ends[0])) - rss / (2 * sigma**2)
    total += (len(b) - len(x)) * mp.log(sigma * mp.sqrt(2 * mp.pi))
    return float(total - mp.log(mp.det(phi.T * phi)) / 2 - len(b) * mp.log(2 * half_width))
