"""Least squares with statsmodels.

python ols.py scan FILE          each degree's log-likelihood and standard errors
python ols.py grid FILE COUNT    a cubic's prediction interval on a grid
python ols.py csv FILE COUNT     the same, with the other columns of polyev's table, as CSV
python ols.py invert FILE Y      the x of a reading on a cubic, with its interval
python ols.py report FILE        the scan, the interval and four figures
"""

import json
import sys

import numpy as np
from statsmodels.regression.linear_model import OLS

task, path, *rest = sys.argv[1:]
x, y = np.loadtxt(path, delimiter=",", skiprows=1).T
fits = {k: OLS(y, np.vander(x, k + 1)).fit() for k in (range(7) if not rest else [3])}


def predict(at):
    return fits[3].get_prediction(np.vander(np.atleast_1d(at), 4)).summary_frame()


if task == "grid":
    grid = np.linspace(-1, 1, int(rest[0]))
    print(json.dumps(predict(grid).assign(x=grid).to_dict("records")))
elif task == "csv":
    grid, fit = np.linspace(-1, 1, int(rest[0])), fits[3]
    table = predict(grid).rename(columns={"obs_ci_upper": "upper"})
    rate = fit.get_prediction(np.pad(np.vander(grid, 3) * [3, 2, 1], [(0, 0), (0, 1)]))
    table["slope"], table[["slope_lower", "slope_upper"]] = rate.predicted_mean, rate.conf_int()
    table["sd"], table["plugin_sd"] = np.sqrt(table["mean_se"] ** 2 + fit.scale), fit.scale**0.5
    table["extrapolated"] = (grid < x.min()) | (grid > x.max())
    table = table.assign(x=grid, curve=table["mean"], cycle=0.0, plugin_mean=table["mean"])
    table.to_csv(sys.stdout, index=False)
elif task == "invert":
    from scipy.optimize import brentq

    names = ("obs_ci_upper", "mean", "obs_ci_lower")
    roots = [brentq(lambda at, n=n: predict(at)[n][0] - float(rest[0]), -1, 1) for n in names]
    print(json.dumps(roots))
else:
    print(json.dumps([[fit.llf, *fit.bse] for fit in fits.values()]))
if task == "report":
    import matplotlib.pyplot as plt

    grid = np.linspace(-1.2, 1.2, 121)
    band = predict(grid)[["obs_ci_lower", "mean", "obs_ci_upper"]]
    pictures = {
        "loglik": ([fit.llf for fit in fits.values()], "o-"),
        "bic": ([fit.bic for fit in fits.values()], "o-"),
        "band": (x, y, "o", grid, band),
        "residuals": (x, fits[3].resid, "o"),
    }
    for name, arguments in pictures.items():
        plt.figure()
        plt.plot(*arguments)
        plt.savefig(f"{name}.png")
    with open("peer.html", "w") as file:
        file.write(fits[3].summary().as_html())
