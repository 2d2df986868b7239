"""Fit degrees 0 to 6 with statsmodels, and print the highest whose top term passes 4 errors.

python noisy.py serial FILE    GLSAR, with AR(1) noise
python noisy.py strays FILE    RLM, with Huber's weights
"""

import sys

import numpy as np
from statsmodels.regression.linear_model import GLSAR
from statsmodels.robust.robust_linear_model import RLM

task, path = sys.argv[1:]
x, y = np.loadtxt(path, delimiter=",", skiprows=1).T
best = 0
for degree in range(7):
    design = np.vander(x, degree + 1)
    fit = GLSAR(y, design, rho=1).iterative_fit() if task == "serial" else RLM(y, design).fit()
    best = degree if abs(fit.tvalues[0]) > 4 else best
print(best)
