"""Scan degrees 0 to 6 of each file with scikit-learn, and print the best of each."""

import json
import sys

import numpy as np
from sklearn.linear_model import BayesianRidge

best = []
for path in sys.argv[1:]:
    x, y = np.loadtxt(path, delimiter=",", skiprows=1).T
    model = BayesianRidge(compute_score=True, fit_intercept=False)
    best.append(int(np.argmax([model.fit(np.vander(x, k + 1), y).scores_[-1] for k in range(7)])))
print(json.dumps(best))
