"""The correct digits of the worst coefficient on each of NIST's polynomial reference sets.

    python benchmarks/digits.py FOLDER

FOLDER holds NAME.csv, with columns x and y, for each set, and certified.json, which maps each NAME
to {"degree": ..., "coefficients": [...]} with NIST's certified values as strings.
"""

import json
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np

import polyev


def digits(found, certified):
    worst = max(abs(Decimal(a) / Decimal(b) - 1) for a, b in zip(found, certified, strict=True))
    return f"{min(15.0, -np.log10(float(worst) or 1e-99)):.1f}"


folder = Path(sys.argv[1])
print("| set | polyev | Polynomial.fit | polyfit |\n|---|--:|--:|--:|")
for name, facts in json.loads((folder / "certified.json").read_text()).items():
    data, degree = polyev.load(folder / f"{name}.csv"), facts["degree"]
    fits = (
        polyev.loglik(data, max_degree=degree, noise="plain").degrees[-1].coefficients,
        np.polynomial.Polynomial.fit(data.x, data.y, degree).convert().coef,
        np.polyfit(data.x, data.y, degree)[::-1],
    )
    print(f"| {name} | " + " | ".join(digits(fit, facts["coefficients"]) for fit in fits) + " |")
