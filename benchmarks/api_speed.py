"""Time the Python API beside what a notebook would otherwise call, with imports already done."""

import timeit

import numpy as np
from sklearn.linear_model import BayesianRidge
from statsmodels.regression.linear_model import OLS

import polyev

GRID = np.linspace(-1, 1, 1000)


def ridge_scan(x, y):
    model = BayesianRidge(compute_score=True, fit_intercept=False)
    return [model.fit(np.vander(x, k + 1), y).scores_[-1] for k in range(7)]


def ols_scan(x, y):
    fits = (OLS(y, np.vander(x, k + 1)).fit() for k in range(7))
    return [(f.llf, f.bse, f.get_influence().resid_press.var()) for f in fits]


def ols_interval(x, y):
    return OLS(y, np.vander(x, 4)).fit().get_prediction(np.vander(GRID, 4)).summary_frame()


CALLS = {
    "evidence": (lambda data: polyev.evidence(data, max_degree=6), ridge_scan),
    "loglik": (lambda data: polyev.loglik(data, max_degree=6), ols_scan),
    "predictive": (lambda data: polyev.predictive(data, degree=3, at=GRID).points, ols_interval),
}


def seconds(call):
    once = timeit.timeit(call, number=1)
    return np.median(timeit.repeat(call, number=1, repeat=max(3, min(100, int(1 / once)))))


def compare(name, n):
    random = np.random.default_rng(n)
    x = random.uniform(-1, 1, n)
    y = 1 + 4 * x + x**2 + 2 * x**3 + random.normal(0, 0.1, n)
    ours, theirs = CALLS[name]
    mine, peer = seconds(lambda: ours(polyev.dataset(x, y))), seconds(lambda: theirs(x, y))
    return f"{1000 * mine:.3g} ms, {peer / mine:.1f}x"


if __name__ == "__main__":
    sizes = (30, 300, 10**4, 10**5, 10**6)
    print("| call | " + " | ".join(f"{n:,} rows" for n in sizes) + " |\n" + "|---" * 6 + "|")
    for name in CALLS:
        print(f"| `{name}` | " + " | ".join(compare(name, n) for n in sizes) + " |", flush=True)
