"""Write the synthetic inputs of the speed benchmark into the current folder."""

import json
from pathlib import Path

import h5py
import numpy as np
import pandas
from scipy.io import savemat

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
for k in range(1000):
    write(f"small/{k:03}.csv", *cubic(random.integers(20, 60)))
