"""Time the Python API beside what a notebook would otherwise call, with imports already done."""

import timeit

import numpy as np
from sklearn.linear_model import BayesianRidge
from statsmodels.regression.linear_model import OLS

import polyev

SIZES = (30, 300, 10**4, 10**6)


def ridge_scan(x, y):
    model = BayesianRidge(compute_score=True, fit_intercept=False)
    return [model.fit(np.vander(x, k + 1), y).scores_[-1] for k in range(7)]


def ols_scan(x, y):
    fits = (OLS(y, np.vander(x, k + 1)).fit() for k in range(7))
    return [(f.llf, f.bse, f.get_influence().resid_press.var()) for f in fits]


def calls(x, y):
    """Each call, with its peer if it has one. A fit of 300 points is asked about every x."""
    data, small = polyev.dataset(x, y), polyev.dataset(x[:300], y[:300])
    cubic, average = polyev.fit(small, degree=3), polyev.fit(small)
    ols = OLS(small.y, np.vander(small.x, 4)).fit()
    plain = {"noise": "plain", "max_degree": 6}
    return {
        "`evidence`": (lambda: polyev.evidence(data), lambda: ridge_scan(x, y)),
        "`evidence`, plain": (lambda: polyev.evidence(data, **plain), lambda: ridge_scan(x, y)),
        "`loglik`": (lambda: polyev.loglik(data, max_degree=6), lambda: ols_scan(x, y)),
        "`loglik`, plain": (lambda: polyev.loglik(data, **plain), lambda: ols_scan(x, y)),
        "`predict`, one degree": (
            lambda: cubic.predict(x),
            lambda: ols.get_prediction(np.vander(x, 4)).summary_frame(),
        ),
        "`predict`, averaged": (lambda: average.predict(x), None),
        "`slope`, averaged": (lambda: average.slope(x), None),
        "`calibrate`, averaged": (lambda: polyev.calibrate(average, y), None),
    }


def seconds(call):
    once = timeit.timeit(call, number=1)
    return np.median(timeit.repeat(call, number=1, repeat=max(3, min(100, int(1 / once)))))


def column(n):
    random = np.random.default_rng(n)
    x = random.uniform(-1, 1, n)
    cells = {}
    for name, (ours, theirs) in calls(
        x, 1 + 4 * x + x**2 + 2 * x**3 + random.normal(0, 0.1, n)
    ).items():
        mine = seconds(ours)
        ratio = f", {seconds(theirs) / mine:.1f}x" if theirs else ""
        cells[name] = f"{float(f'{1000 * mine:.3g}'):g} ms{ratio}"
    return cells


if __name__ == "__main__":
    columns = [column(n) for n in SIZES]
    print("| call | " + " | ".join(f"n = {n:,}" for n in SIZES) + " |\n" + "|---" * 5 + "|")
    for name in columns[0]:
        print(f"| {name} | " + " | ".join(cells[name] for cells in columns) + " |")
