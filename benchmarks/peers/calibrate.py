"""Read unknowns off a parabola with statsmodels and brentq, and print x, lower and upper of each.

python calibrate.py STANDARDS READINGS

The band is written out by hand, since calling get_prediction in the loop is far slower.
"""

import json
import sys

import numpy as np
from scipy import optimize, stats
from statsmodels.regression.linear_model import OLS

x, y = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1).T
fit = OLS(y, np.vander(x, 3)).fit()
beta, covariance, variance = fit.params, fit.cov_params(), fit.scale
t = stats.t.ppf(0.975, fit.df_resid)


def gap(at, reading, side):
    row = np.array([at * at, at, 1])
    return row @ beta + side * t * (variance + row @ covariance @ row) ** 0.5 - reading


readings = np.loadtxt(sys.argv[2], skiprows=1)
ends = x.min() - 5, x.max() + 5
print(
    json.dumps([[optimize.brentq(gap, *ends, (r, side)) for side in (0, 1, -1)] for r in readings])
)
