"""Write the synthetic inputs of the speed benchmark into the current folder."""

import json
from pathlib import Path

import h5py
import numpy as np
import pandas
from scipy.io import savemat
from scipy.signal import lfilter

random = np.random.default_rng(7)


def cubic(n):
    x = random.uniform(-1, 1, n)
    return x.round(6), (1 + 4 * x + x**2 + 2 * x**3 + random.normal(0, 0.1, n)).round(6)


def write(name, x, y, **dialect):
    pandas.DataFrame({"x": x, "y": y}).to_csv(name, index=False, **dialect)


for n in (30, 300, 10**5, 10**6, 10**7):
    write(f"{n}.csv", *cubic(n))
x, y = cubic(10**6)
savemat("million.mat", {"x": x, "y": y}, do_compression=True)
with h5py.File("million.h5mat", "w", userblock_size=512) as file:
    file["x"], file["y"] = x[None], y[None]
Path("million.json").write_text(json.dumps({"x": x.tolist(), "y": y.tolist()}))
np.savetxt("million.dat", np.column_stack([x, y]), "%12.6f", header="x y")
write("million.ssv", x, np.where(random.random(10**6) < 0.01, np.nan, y), sep=";", decimal=",")
Path("small").mkdir()
groups = []
for k in range(1000):
    x, y = cubic(random.integers(20, 60))
    write(f"small/{k:03}.csv", x, y)
    groups.append(pandas.DataFrame({"group": f"g{k:03}", "x": x, "y": y}))
pandas.concat(groups).to_csv("groups.csv", index=False)

for n in (24, 144):
    x = np.linspace(1, 100, n)
    write(f"growing{n}.csv", x, (5 + 2 * x + random.normal(0, 0.1 + 0.05 * x)).round(4))
for n in (24, 144, 648, 10**6):
    x, drift = np.linspace(-1, 1, n), lfilter([1], [1, -0.8], random.normal(0, 0.1, n))
    write(f"serial{n}.csv", x.round(8), (1 + 4 * x + 3 * x**2 + drift).round(6))
x, y = cubic(10**6)
write("strays.csv", x, (y + (random.random(10**6) < 0.01) * random.normal(0, 5, 10**6)).round(6))
pandas.DataFrame({"absorbance": random.uniform(0.02, 1.1, 10**5).round(5)}).to_csv(
    "readings.csv", index=False
)
for n in (133, 10**5):
    x = random.uniform(0, 10, n)
    peak = x / 5 + 3 * np.exp(-((x - 6) ** 2))
    write(f"smooth{n}.csv", x.round(5), (peak + random.normal(0, 0.3, n)).round(5))
hours = np.arange(87_660)
level = hours / 50_000 + 8 * np.cos(2 * np.pi * hours / 8766) + 3 * np.sin(2 * np.pi * hours / 24)
times = pandas.date_range("2010-01-01", periods=len(hours), freq="h")
for name, carried in ("hourly", 0.0), ("hourly_drift", 0.9):
    y = level + lfilter([1], [1, -carried], random.normal(size=len(hours)))
    pandas.DataFrame({"time": times, "y": y.round(2)}).to_csv(f"{name}.csv", index=False)
shops, months = [], np.arange(120)
for k in range(100):
    season = random.uniform(2, 12) * np.sin(np.pi * months / 6 + random.uniform(0, 6))
    drift = lfilter([1], [1, -random.uniform(0, 1)], random.normal(0, 2, 120))
    sales = 200 + random.normal(0, 0.4) * months + season + drift
    dates = pandas.date_range("2015-01-01", periods=120, freq="MS")
    shops.append(pandas.DataFrame({"shop": f"s{k:02}", "month": dates, "sales": sales.round(1)}))
pandas.concat(shops).to_csv("monthly.csv", index=False)
