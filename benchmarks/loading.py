"""Times the loading of workbooks and of dated rows, beside pandas, and prints a Markdown table.

Each figure is the best of three runs in a fresh process: first the call alone, then the whole
process with its imports. Both sides end with x as a number and y. Each imports its parsers before
the call is timed, since both would otherwise import some of them inside it.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

RUNS = 3
TIMED = """
import time
{imports}
import {parser}
start = time.perf_counter()
{call}
print(time.perf_counter() - start)
"""
POLYEV = ("from polyev import load", "load({path!r})")
POLYEV_PARSERS = {".xlsx": "python_calamine", ".csv": "pyarrow.csv"}
TO_DAYS = "; (t.date - t.date.min()) / pd.Timedelta(days=1)"
CASES = [
    ("100,000 workbook rows", "rows.xlsx", "pd.read_excel({path!r}, engine='openpyxl')"),
    ("the same, pandas with calamine", "rows.xlsx", "pd.read_excel({path!r}, engine='calamine')"),
    ("1,000,000 ISO dates", "iso.csv", "t = pd.read_csv({path!r}, parse_dates=['date'])" + TO_DAYS),
    (
        "1,000,000 day-first dates",
        "day_first.csv",
        "t = pd.read_csv({path!r}, parse_dates=['date'], dayfirst=True)" + TO_DAYS,
    ),
]


def write_inputs(folder):
    noise = np.random.default_rng(0).normal(size=10**6).round(4)
    rows = pd.DataFrame({"x": np.arange(10**5) / 8, "y": noise[: 10**5]})
    rows.to_excel(folder / "rows.xlsx", index=False)
    dates = pd.date_range("2020-01-01", periods=10**6, freq="min")
    dated = pd.DataFrame({"date": dates, "level": noise})
    dated.to_csv(folder / "iso.csv", index=False)
    dated.to_csv(folder / "day_first.csv", index=False, date_format="%d/%m/%Y %H:%M")


def pandas_parser(call):
    if "read_csv" in call:
        return "pandas.io.parsers"
    return "openpyxl" if "openpyxl" in call else "python_calamine"


def best_seconds(imports, call, parser, path):
    """The least time of the call, and of its whole process."""
    script = TIMED.format(imports=imports, parser=parser, call=call.format(path=str(path)))
    calls, processes = [], []
    for _ in range(RUNS):
        start = time.perf_counter()
        calls.append(float(subprocess.check_output([sys.executable, "-c", script])))
        processes.append(time.perf_counter() - start)
    return min(calls), min(processes)


def main():
    print(f"| input | polyev, s | pandas {pd.__version__}, s | times faster | with imports |")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        for title, file, call in CASES:
            path = folder / file
            ours = best_seconds(*POLYEV, POLYEV_PARSERS[path.suffix], path)
            theirs = best_seconds("import pandas as pd", call, pandas_parser(call), path)
            ratios = " | ".join(f"{b / a:.1f}" for a, b in zip(ours, theirs, strict=True))
            print(f"| {title} | {ours[0]:.2f} | {theirs[0]:.2f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
