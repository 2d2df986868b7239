"""Load a file, fit each degree, and print the residual sums of squares.

python polyfit.py FILE MAX_DEGREE
"""

import json
import sys

import numpy as np

path, top = sys.argv[1], int(sys.argv[2])
if path.endswith(".mat"):
    from scipy.io import loadmat

    x, y = (column.ravel() for column in map(loadmat(path).get, "xy"))
elif path.endswith(".h5mat"):
    import h5py

    x, y = (column[0] for column in map(h5py.File(path).get, "xy"))
elif path.endswith(".json"):
    with open(path) as file:
        x, y = map(np.array, map(json.load(file).get, "xy"))
elif path.endswith(".ssv"):
    import pandas

    x, y = pandas.read_csv(path, sep=";", decimal=",").dropna().to_numpy().T
else:
    x, y = np.loadtxt(path, delimiter="," if path.endswith(".csv") else None, skiprows=1).T
print(json.dumps([float(np.polyfit(x, y, k, full=True)[1][0]) for k in range(top + 1)]))
