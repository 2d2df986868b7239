"""How often a 95% interval holds a new reading, on synthetic data with unknown noise."""

import numpy as np
from shapes import SHAPES, trials

import polyev

TRIALS = 400
SIZES = (8, 20, 100)
METHODS = ("plug-in", "best degree", "average", "true degree")


def hits(x, y, curve, random):
    """Whether each method holds a reading inside the data, and one a tenth of their width past."""
    data, at = polyev.dataset(x, y), np.array([random.uniform(-1, 1), 1.2])
    new = curve(at) + random.normal(size=2)
    average = polyev.fit(data)
    best = polyev.predictive(average, degree=average.best_degree, at=at, draws=0).points
    true = polyev.fit(data, degree=curve.degree(), noise="plain").predict(at)
    plugin = np.abs(new - best.plugin_mean) < 1.96 * best.plugin_sd
    return [plugin, *((p.lower < new) & (new < p.upper) for p in (best, average.predict(at), true))]


if __name__ == "__main__":
    print("| points | where | " + " | ".join(METHODS) + " |\n|--:|---" + "|--:" * 4 + "|")
    for n in SIZES:
        held = np.mean([hits(*trial) for s in SHAPES for trial in trials(s, n, TRIALS)], axis=0)
        for where, shares in zip(("inside", "outside"), held.T, strict=True):
            print(f"| {n} | {where} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")
