"""Write the synthetic example files into a folder: by default, the one that this script is in."""

import io
import json
import sys
from pathlib import Path

import numpy as np
from scipy.io import savemat

import polyev


def table(header: str, rows: list[list[float]]) -> bytes:
    lines = [header] * bool(header) + [",".join(f"{value:.10g}" for value in row) for row in rows]
    return "".join(f"{line}\n" for line in lines).encode()


def exercise() -> dict[str, bytes]:
    """Eight points on 10 + x + x² with noise of 5, and least-squares fits to 8 digits."""
    x = np.arange(1.0, 9.0)
    y = np.round(10 + x + x**2 + np.random.default_rng(2).normal(0, 5, 8), 2)
    fits = polyev.loglik(polyev.dataset(x, y), max_degree=6).degrees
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


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent
    for name, content in (exercise() | calibration()).items():
        if not (folder / name).exists() or (folder / name).read_bytes() != content:
            (folder / name).write_bytes(content)
