"""Write the synthetic example files into a folder: by default, the one that this script is in."""

import io
import json
import sys
from pathlib import Path

import numpy as np
from scipy.io import savemat

import polyev


def table(header: str, rows: list) -> bytes:
    lines = [",".join(v if isinstance(v, str) else f"{v:.10g}" for v in row) for row in rows]
    return "".join(f"{line}\n" for line in [header, *lines] if line).encode()


def exercise() -> dict[str, bytes]:
    """Eight points on 10 + x + x² with noise of 5, and least-squares fits to 8 digits."""
    x = np.arange(1.0, 9.0)
    y = np.round(10 + x + x**2 + np.random.default_rng(2).normal(0, 5, 8), 2)
    fits = polyev.loglik(polyev.dataset(x, y), max_degree=6, noise="plain").degrees
    b = [[float(f"{value:.8g}") for value in fit.coefficients] for fit in fits]
    cells = np.empty((1, len(b)), object)
    cells[0, :] = [np.array(vector)[:, None] for vector in b]
    mat = io.BytesIO()
    savemat(mat, {"x": x[:, None], "y": y[:, None], "b": cells})
    # The usual header holds the date, which would change the file on every run.
    header = b"MATLAB 5.0 MAT-file, a synthetic stand-in written by polyev".ljust(116)
    return {
        "INPUT.mat": header + mat.getvalue()[116:],
        "INPUT.csv": table("x,y", np.column_stack([x, y]).tolist()),
        "INPUT-coefficients.csv": table("", b),
        "INPUT.json": (json.dumps({"x": x.tolist(), "y": y.tolist(), "b": b}) + "\n").encode(),
    }


def calibration() -> dict[str, bytes]:
    """Duplicate standards on an absorbance curve that flattens a little."""
    amount = np.repeat([0, 2, 5, 10, 15, 20, 30, 40], 2)
    noise = np.random.default_rng(1).normal(0, 0.004, len(amount))
    absorbance = np.round(0.012 + 0.031 * amount - 0.00009 * amount**2 + noise, 3)
    rows = np.column_stack([amount, absorbance]).tolist()
    return {"calibration.csv": table("conc,absorbance", rows)}


def messy() -> dict[str, bytes]:
    """A gentle parabola whose noise grows along x, with two wrong readings."""
    random, load = np.random.default_rng(4), np.arange(1.0, 41)
    strain = 2 + 1.5 * load - 0.018 * load**2 + random.normal(0, 0.1 + 0.045 * load)
    strain[[7, 39]] += [9, -25]
    return {"messy.csv": table("load,strain", np.column_stack([load, strain.round(2)]).tolist())}


def dilution() -> dict[str, bytes]:
    """Triplicate standards on 40 + 520·conc, with noise of 4% above a floor, and some unknowns."""
    random = np.random.default_rng(4)

    def area(conc: np.ndarray) -> np.ndarray:
        return np.round(40 + 520 * conc + random.normal(0, np.hypot(30, 0.04 * 520 * conc)))

    conc = np.repeat([0, 0.5, 1, 2, 5, 10, 20, 50, 100], 3)
    truth = {"river": 3.2, "well": 0.05, "tap": 0.3, "drain": 140}
    rows = [[name, reading] for name, x in truth.items() for reading in area(np.full(2, x))]
    standards = np.column_stack([conc, area(conc)]).tolist()
    vials = [("QC", 20, 1, 20)] * 2 + [("drain", 14, 10, "")] * 2
    vials += [("pond", 6, 1, ""), ("pond", 0.6, 1, "")]
    run = [[name, area(np.full(1, x))[0], *rest] for name, x, *rest in vials]
    return {
        "standards.csv": table("conc,area", standards),
        "unknowns.csv": table("sample,area", [*rows, ["lost", ""]]),
        "run.csv": table("sample,area,dilution,expected", run),
    }


def trend() -> dict[str, bytes]:
    """Monthly sea level that rises 2 mm a year and speeds up, with AR(1) noise."""
    months = np.arange("1985-01", "2025-01", dtype="datetime64[M]")
    years, noise = np.arange(len(months)) / 12, np.random.default_rng(5).normal(0, 4, len(months))
    for month in range(1, len(months)):
        noise[month] += 0.85 * noise[month - 1]
    level = np.round(2 * years + 0.04 * years**2 + noise, 1)
    return {"trend.csv": table("date,level", list(zip(map(str, months), level, strict=True)))}


def sales() -> dict[str, bytes]:
    """Eight years of monthly sales that grow 6 a year, with a season and a step of 40."""
    months = np.arange("2017-01", "2025-01", dtype="datetime64[M]")
    years, noise = np.arange(len(months)) / 12, np.random.default_rng(7).normal(0, 4, len(months))
    season = 22 * np.sin(2 * np.pi * (years - 0.25)) + 8 * np.cos(4 * np.pi * years)
    units = np.round(200 + 6 * years + season + 40 * (months >= np.datetime64("2021-09")) + noise)
    return {"sales.csv": table("month,sales", list(zip(map(str, months), units, strict=True)))}


def assay() -> dict[str, bytes]:
    """Duplicate standards of an assay that is straight at first, and saturates at 2.4."""
    dose = np.repeat(np.arange(0.0, 801, 40), 2)
    noise = np.random.default_rng(8).normal(0, 0.02, len(dose))
    signal = np.round(0.05 + 2.35 * dose / (dose**6 + 350.0**6) ** (1 / 6) + noise, 3)
    return {"assay.csv": table("dose,signal", np.column_stack([dose, signal]).tolist())}


def thermistor() -> dict[str, bytes]:
    """A 10 kΩ thermistor with a B of 3,950 K, read to about 0.02 °C."""
    celsius = np.arange(-20.0, 101, 5)
    ohms = np.round(1e4 * np.exp(3950 * (1 / (celsius + 273.15) - 1 / 298.15)))
    read = np.round(celsius + np.random.default_rng(9).normal(0, 0.02, len(ohms)), 2)
    return {"thermistor.csv": table("ohms,celsius", np.column_stack([ohms, read]).tolist())}


def stars() -> dict[str, bytes]:
    """Luminosity as mass to the power 3.5, with errors in both."""
    random = np.random.default_rng(6)
    mass = np.sort(10 ** random.uniform(-0.2, 1.2, 30))
    mass, light = mass * random.lognormal(0, 0.04, 30), mass**3.5 * random.lognormal(0, 0.15, 30)
    rows = np.column_stack([mass, 0.04 * mass, light, 0.15 * light])
    rounded = [[float(f"{value:.3g}") for value in row] for row in rows]
    return {"stars.csv": table("mass,mass_err,luminosity,luminosity_err", rounded)}


def sensor() -> dict[str, bytes]:
    """The table of a sensor with a smooth response that is no polynomial, to three decimals."""
    celsius = np.arange(0.0, 501, 10)
    millivolts = np.round(0.041 * celsius + 1.9 * (1 - np.exp(-celsius / 170)), 3)
    return {"sensor.csv": table("mV,celsius", np.column_stack([millivolts, celsius]).tolist())}


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    files = exercise() | calibration() | messy() | dilution() | trend() | stars() | sensor()
    files |= sales() | assay() | thermistor()
    for name, content in files.items():
        if not (folder / name).exists() or (folder / name).read_bytes() != content:
            (folder / name).write_bytes(content)
