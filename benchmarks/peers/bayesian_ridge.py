"""Scan degrees 0 to 6 of each file, or each group of one, with scikit-learn. Print the best."""

import json
import sys

import numpy as np
from sklearn.linear_model import BayesianRidge

if sys.argv[2:]:
    tables = (np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[1:])
else:
    import pandas

    tables = (
        rows[["x", "y"]].to_numpy() for _, rows in pandas.read_csv(sys.argv[1]).groupby("group")
    )
best = []
for x, y in map(np.transpose, tables):
    model = BayesianRidge(compute_score=True, fit_intercept=False)
    best.append(int(np.argmax([model.fit(np.vander(x, k + 1), y).scores_[-1] for k in range(7)])))
print(json.dumps(best))
