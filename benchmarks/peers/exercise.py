"""The exercise as users would script it. Each method imports only what it needs.

python exercise.py cdf|dynesty|sample|chart INPUT.mat [N]
"""

import json
import sys

import numpy as np
from scipy.io import loadmat

SIGMA, HALF = 5.0, 0.5
method, path, *rest = sys.argv[1:]
mat = loadmat(path)
x, y = mat["x"].ravel(), mat["y"].ravel()
level = -len(x) * np.log(SIGMA * np.sqrt(2 * np.pi))
random = np.random.default_rng(0)


def cdf(phi, b):
    from scipy.stats import multivariate_normal

    fit = np.linalg.lstsq(phi, y)[0]
    covariance = SIGMA**2 * np.linalg.inv(phi.T @ phi)
    normal = multivariate_normal(fit, covariance, allow_singular=True, seed=0)
    mass = normal.cdf(b + HALF, lower_limit=b - HALF)
    peak = level - ((y - phi @ fit) ** 2).sum() / (2 * SIGMA**2)
    return peak + np.log(mass) + np.linalg.slogdet(2 * np.pi * covariance)[1] / 2


def dynesty(phi, b):
    from dynesty import NestedSampler

    sampler = NestedSampler(
        lambda beta: level - ((y - phi @ beta) ** 2).sum() / (2 * SIGMA**2),
        lambda u: b + HALF * (2 * u - 1),
        len(b),
        rstate=random,
    )
    sampler.run_nested(print_progress=False)
    return sampler.results.logz[-1]


def sample(phi, b):
    total, n = -np.inf, int(rest[0])
    for start in range(0, n, 100_000):
        betas = random.uniform(b - HALF, b + HALF, (min(100_000, n - start), len(b)))
        logs = level - ((y - betas @ phi.T) ** 2).sum(axis=1) / (2 * SIGMA**2)
        total = np.logaddexp(total, logs.max() + np.log(np.exp(logs - logs.max()).sum()))
    return total - np.log(n)


solve = {"cdf": cdf, "dynesty": dynesty}.get(method, sample)
values = [solve(np.vander(x, b.size, increasing=True), b.ravel()) for b in mat["b"].ravel()]
print(json.dumps([float(value) for value in values]))
if method == "chart":
    import matplotlib.pyplot as plt

    plt.bar(range(len(values)), np.exp(values))
    plt.xlabel("degree")
    plt.ylabel("evidence")
    plt.savefig("peer.png")
