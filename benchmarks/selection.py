"""How often each way of choosing a degree is wrong, on synthetic data with unknown noise."""

import numpy as np
from scipy import stats
from shapes import SHAPES, SIZES, trials

import polyev

TRIALS = 300
METHODS = ("default", "JZS", "backward F", "BIC", "leave-one-out")


def backward_f(rss, n):
    """From the top, drop each term until one is significant at 5%."""
    for k in range(len(rss) - 1, 0, -1):
        if stats.f.sf((rss[k - 1] / rss[k] - 1) * (n - k - 1), 1, n - k - 1) < 0.05:
            return k
    return 0


def choices(x, y):
    """The default chooses its own range, and the others get degrees 0 to 6, or to n - 3."""
    data, top = polyev.dataset(x, y), min(6, len(x) - 3)
    fits = polyev.loglik(data, max_degree=top, noise="plain").degrees
    return [
        polyev.evidence(data).best_degree,
        polyev.evidence(data, prior="jzs", max_degree=top).best_degree,
        backward_f([fit.rss for fit in fits], len(x)),
        np.argmin([fit.bic for fit in fits]),
        np.argmin([fit.loo_mse for fit in fits]),
    ]


def share_wrong(shape, n):
    picks = [choices(x, y) for x, y, _, _ in trials(shape, n, TRIALS)]
    return (np.array(picks) != len(SHAPES[shape]) - 1).mean(axis=0)


if __name__ == "__main__":
    wrong = np.array([[share_wrong(shape, n) for n in SIZES] for shape in SHAPES])
    rows = {"all": wrong.mean(axis=(0, 1)), **dict(zip(SHAPES, wrong.mean(axis=1), strict=True))}
    rows |= {f"{n} points": shares for n, shares in zip(SIZES, wrong.mean(axis=0), strict=True)}
    print("| wrong degree | " + " | ".join(METHODS) + " |\n|---" + "|--:" * len(METHODS) + "|")
    for name, shares in rows.items():
        print(f"| {name} | " + " | ".join(f"{share:.0%}" for share in shares) + " |")
