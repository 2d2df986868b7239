"""How often a known degree is found, and 95% intervals hold, under each kind of synthetic noise.

R's nlme::gls is run on the same sets if Rscript is installed.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.polynomial import legendre

import polyev

SETS, SIZES = 100, (12, 30, 80)


def lags(n):
    return np.abs(np.arange(n) - np.arange(n)[:, None])


def independent(random, n):
    return np.sort(random.uniform(0, 1, n)), np.eye(n)


def growing(random, n):
    x = np.linspace(0, 1, n)
    return x, np.diag((1 + random.uniform(4, 30) * x) ** 2)


def dilution(random, n):
    x = np.repeat(np.geomspace(0.003, 1, 6 if n < 20 else 10), n // (6 if n < 20 else 10))
    return x, np.diag(x**2 + random.uniform(0, 0.01) ** 2)


def serial(random, n):
    return np.linspace(0, 1, n), random.uniform(0.5, 0.9) ** lags(n)


def replicates(random, n):
    x = np.repeat(np.linspace(0, 1, 6 if n < 20 else 10), n // (6 if n < 20 else 10))
    return x, np.eye(n) + random.uniform(2, 20) * (x == x[:, None])


KINDS = {
    "equal": independent,
    "growing": growing,
    "dilution series": dilution,
    "serial": serial,
    "replicates": replicates,
    "strays": independent,
    "growing, with strays": growing,
    "heavy tails": independent,
    "error bars too small": independent,
}


def simulate(random, kind, n):
    """A dataset, its degree, its curve, and a new sound reading at each x."""
    x, covariance = KINDS[kind](random, n)
    root, degree = np.linalg.cholesky(covariance), int(random.integers(4))
    # Each orthogonal term is 5 to 30 standard errors for someone who knows the noise.
    design = legendre.legvander(2 * x - 1, degree)
    sizes = random.choice([-1, 1], degree + 1) * random.uniform(5, 30, degree + 1)
    curve = design @ np.linalg.solve(np.linalg.qr(np.linalg.solve(root, design), mode="r"), sizes)
    noise = random.standard_t(3, (n, 2)) if kind == "heavy tails" else random.normal(size=(n, 2))
    y, new = curve + (root @ noise).T
    if "strays" in kind:
        rows = random.choice(n, 1 + n // 20, replace=False)
        jumps = random.choice([-1, 1], len(rows)) * random.uniform(8, 60, len(rows))
        y[rows] += jumps * np.sqrt(np.diag(covariance))[rows]
    bars = np.full(n, 1 / random.uniform(2, 5)) if kind == "error bars too small" else None
    if kind == "serial":  # a new reading shares the drift, so it is the next of the series
        return polyev.dataset(x[:-1], y[:-1]), degree, curve[:-1], (x[-1:], y[-1:])
    return polyev.dataset(x, y, bars), degree, curve, (x, new)


def score(data, degree, curve, new):
    fit = polyev.fit(data)
    found, later = fit.predict(data.x), fit.predict(new[0])
    return (
        fit.best_degree != degree,
        polyev.fit(data, noise="plain").best_degree != degree,
        np.mean((found.curve_lower < curve) & (curve < found.curve_upper)),
        np.mean((later.lower < new[1]) & (new[1] < later.upper)),
    )


def wrong_in_r(sets):
    if not shutil.which("Rscript"):
        return np.nan
    rows = np.vstack([np.c_[np.full(s[0].n_points, k), s[0].x, s[0].y] for k, s in enumerate(sets)])
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        np.savetxt(file.name, rows, delimiter=",", header="set,x,y", comments="")
        script = Path(__file__).parent / "peers" / "gls.R"
        text = subprocess.run(
            ["Rscript", script, file.name], capture_output=True, check=True
        ).stdout
    return np.mean([int(word) != s[1] for word, s in zip(text.split(), sets, strict=True)])


if __name__ == "__main__":
    print("| noise | wrong: default | `--noise plain` | R | curve covered | new reading covered |")
    print("|---" + "|--:" * 5 + "|")
    table = []
    for number, kind in enumerate([*KINDS, "all"]):
        if kind in KINDS:
            random = np.random.default_rng([2027, number])
            sets = [simulate(random, kind, n) for n in SIZES for _ in range(SETS)]
            table.append(np.insert(np.mean([score(*s) for s in sets], axis=0), 2, wrong_in_r(sets)))
        shares = table[-1] if kind in KINDS else np.mean(table, axis=0)
        print(f"| {kind} | " + " | ".join(f"{share:.0%}" for share in shares) + " |", flush=True)
