"""Time polyev and its peers in turn as whole processes, and check that their answers agree.

    python benchmarks/speed.py [WORD]    only the rows whose work or peer holds WORD

This script imports nothing heavy, since a child's peak memory counts from its parent's.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).absolute().parent
MAT = HERE.parent / "data" / "INPUT.mat"
DATA = MAT.parent
POLYEV = str(Path(sys.executable).with_name("polyev"))
UNSET = ("PYTHONDONTWRITEBYTECODE", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS")
ENV = {name: value for name, value in os.environ.items() if name not in UNSET}
# Pairs of runs are repeated for this many seconds, and at least three times.
SECONDS = 8


@dataclass
class Row:
    """`gap` measures how far two outputs are apart, and must stay within `allowed`."""

    work: str
    peer: str
    ours: str
    theirs: str
    gap: Callable[[str, str], float] | None = None
    allowed: float = 0.0


def largest(ours, theirs, relative=False):
    pairs = zip(ours, theirs, strict=True)
    return max(abs(a - b) / (abs(b) if relative else 1) for a, b in pairs)


def column(text, key):
    return [row[key] for row in json.loads(text)["degrees"]]


def evidences(ours, theirs):
    return largest(column(ours, "log_evidence"), json.loads(theirs))


def estimates(ours, theirs):
    """Up to degree 3, since above it the draws of both have collapsed."""
    sampled = [row["log_evidence"] for row in column(ours, "sampled")]
    return largest(sampled[:4], json.loads(theirs)[:4])


def printed(ours, theirs):
    row = next(line for line in ours.splitlines() if line.lstrip().startswith("* 2"))
    return abs(float(row.split()[3]) - json.loads(theirs)[2])


def best_by_bic(ours, theirs):
    n = json.loads(ours)["input"]["n_points"]
    scores = [rss * n ** (k / n) for k, rss in enumerate(json.loads(theirs))]
    return abs(json.loads(ours)["best_degree"] - scores.index(min(scores)))


def sums_of_squares(ours, theirs):
    return largest(column(ours, "rss"), json.loads(theirs), relative=True)


def share_that_differ(ours, theirs):
    best = [json.loads(line)["best_degree"] for line in ours.splitlines()]
    return statistics.mean(a != b for a, b in zip(best, json.loads(theirs), strict=True))


def likelihoods(ours, theirs):
    rows = json.loads(ours).get("loglik", json.loads(ours))["degrees"]
    expected = [row[0] for row in json.loads(theirs)]
    return largest([row["log_likelihood"] for row in rows], expected, relative=True)


def intervals(ours, theirs):
    upper = [point["upper"] for point in json.loads(ours)["points"]]
    return largest(upper, [point["obs_ci_upper"] for point in json.loads(theirs)])


def roots(ours, theirs):
    (found,) = json.loads(ours)["inverse"][0]["solutions"]
    return largest([found["lower"], found["x"], found["upper"]], json.loads(theirs))


def degrees_apart(ours, theirs):
    return abs(json.loads(ours)["best_degree"] - int(theirs))


def unknowns(ours, theirs):
    found = [row[key] for row in json.loads(ours)["unknowns"] for key in ("x", "lower", "upper")]
    return largest(found, [value for row in json.loads(theirs) for value in row])


def noisy_rows():
    """The default options on unequal, serial and contaminated data."""
    for kind, sizes in (("growing", (24, 144)), ("serial", (24, 144, 648))):
        for n in sizes if shutil.which("Rscript") else ():
            ours, theirs = f"evidence {kind}{n}.csv --json", f"gls.R {kind}{n}.csv"
            yield Row(f"{n} rows, {kind} noise", "R: gls, lmrob", ours, theirs, degrees_apart, 1)
    for task, path, peer in (("serial", "serial1000000", "GLSAR"), ("strays", "strays", "RLM")):
        ours, theirs = f"evidence {path}.csv --json", f"noisy.py {task} {path}.csv"
        yield Row(f"1,000,000 rows, {task}", peer, ours, theirs, degrees_apart)


def curves(ours, theirs):
    return largest([point["curve"] for point in json.loads(ours)["points"]], json.loads(theirs))


def amplitudes(ours, theirs):
    found = [cycle["amplitude"] for cycle in json.loads(ours)["shape"]["cycles"]]
    return largest(found, json.loads(theirs))


def forecasts(ours, theirs):
    """The mean gap, relative to the forecast."""
    found = [point["mean"] for line in ours.splitlines() for point in json.loads(line)["points"]]
    return statistics.mean(abs(a / b - 1) for a, b in zip(found, json.loads(theirs), strict=True))


def last_upper_ends(ours, theirs):
    ends = []
    for text in ours, theirs:
        header, last = text[: text.index("\n")], text[text.rindex("\n", 0, -1) :]
        ends.append(float(last.split(",")[header.split(",").index("upper")]))
    return abs(ends[0] - ends[1])


def shape_rows():
    """Curves that are no polynomial, cycles and forecasts."""
    if shutil.which("Rscript"):
        for n, peer in (133, "gam"), (10**5, "bam"):
            ours = f"predictive smooth{n}.csv --grid 0 10 141 --json"
            theirs = f"gam.R {peer} smooth{n}.csv"
            yield Row(f"a smooth curve, {n:,} rows", f"R: {peer}", ours, theirs, curves, 0.3)
        for name, work in ("hourly", "two cycles"), ("hourly_drift", "two cycles and drift"):
            ours, theirs = f"evidence {name}.csv --json", f"gam.R cycles {name}.csv"
            yield Row(f"87,660 hours, {work}", "R: bam", ours, theirs, amplitudes, 0.2)
    ours, theirs = "predictive monthly.csv --by shop --ahead 18 --json", "ets.py monthly.csv"
    yield Row("100 monthly series, 18 ahead", "AutoETS", ours, theirs, forecasts, 0.03)


def job_rows():
    """Calibration, and the features that have no peer."""
    files = f"{DATA}/calibration.csv readings.csv"
    ours, theirs = f"calibrate {files} --degree 2 --json", f"calibrate.py {files}"
    yield Row("calibrate, 100,000 readings", "statsmodels, brentq", ours, theirs, unknowns, 1e-7)
    alone = {
        "calibrate, 100,000 readings, averaged, CSV": f"calibrate {files} --csv",
        "calibrate, a dilution series": f"calibrate {DATA}/standards.csv --json",
        "slope of 480 dates, averaged": f"predictive {DATA}/trend.csv --at 2030 --json",
        "logs, errors in x": f"evidence {DATA}/stars.csv --log-x --log-y --json",
        "export": f"evidence {DATA}/sensor.csv --degree 5 --export c",
        "predictive, averaged, grid of 100,000": "predictive 30.csv --grid -1 1 100000 --json",
        "predictive, box, averaged, grid of 1,000": f"predictive {MAT} --grid 0 10 1000 --json",
    }
    for work, ours in alone.items():
        yield Row(work, "none", ours, "")


def rows():
    yield from noisy_rows()
    yield from shape_rows()
    exercise, many = f"evidence {MAT} -N 500", " ".join(f"small/{k:03}.csv" for k in range(1000))
    for peer, method, allowed in (("SciPy's normal cdf", "cdf", 0.05), ("dynesty", "dynesty", 0.6)):
        theirs = f"exercise.py {method} {MAT}"
        yield Row("exercise, JSON", peer, f"{exercise} --json", theirs, evidences, allowed)
    ours, theirs = f"evidence {MAT} -N 10000000 --json", f"exercise.py sample {MAT} 10000000"
    yield Row("10 million draws", "NumPy in blocks", ours, theirs, estimates, 0.02)
    ours, theirs = "evidence 10000000.csv --max-degree 10 --json", "polyfit.py 10000000.csv 10"
    yield Row("10 million rows", "loadtxt, polyfit", ours, theirs, best_by_bic)
    ours, theirs = f"evidence {many} --json", f"bayesian_ridge.py {many}"
    yield Row("1,000 files", "BayesianRidge", ours, theirs, share_that_differ, 0.3)
    ours, theirs = "evidence groups.csv --by group --json", "bayesian_ridge.py groups.csv"
    yield Row("1,000 groups", "BayesianRidge", ours, theirs, share_that_differ, 0.3)
    theirs = f"exercise.py chart {MAT} 500"
    yield Row("exercise with its chart", "NumPy, pyplot", exercise, theirs, printed, 0.4)
    for option in ("--help", "--version"):
        yield Row(option, "import click", option, "")

    formats = {"csv": "CSV", "dat": "aligned", "ssv": "decimal commas, 1% missing", "json": "JSON"}
    for suffix, name in (formats | {"mat": "MAT v7", "h5mat": "MAT v7.3"}).items():
        path = "1000000.csv" if suffix == "csv" else f"million.{suffix}"
        ours, theirs = f"loglik {path} --max-degree 10 --json", f"polyfit.py {path} 10"
        work = f"loglik, 1,000,000 rows, {name}"
        yield Row(work, "its reader, polyfit", ours, theirs, sums_of_squares, 1e-9)
    for n in (30, 300, 10**5):
        ours, theirs = f"loglik {n}.csv --max-degree 6 --json", f"ols.py scan {n}.csv"
        yield Row(f"loglik, {n:,} rows", "statsmodels", ours, theirs, likelihoods, 1e-9)
    for count in (10**3, 10**5, 10**6):
        ours = f"predictive 300.csv --degree 3 --grid -1 1 {count} --draws 0 --json"
        theirs = f"ols.py grid 300.csv {count}"
        yield Row(f"predictive, grid of {count:,}", "statsmodels", ours, theirs, intervals, 1e-8)
    ours = "predictive 300.csv --degree 3 --grid -1 1 1000000 --csv"
    theirs = "ols.py csv 300.csv 1000000"
    yield Row("a million points to CSV", "statsmodels, pandas", ours, theirs, last_upper_ends, 1e-8)
    ours, theirs = "predictive 300.csv --degree 3 --invert 2 --json", "ols.py invert 300.csv 2"
    yield Row("predictive --invert", "statsmodels, brentq", ours, theirs, roots, 1e-9)
    for n in (30, 10**5, 10**6):
        ours, theirs = f"report {n}.csv --max-degree 6 --json", f"ols.py report {n}.csv"
        yield Row(f"report, {n:,} rows", "statsmodels, pyplot", ours, theirs, likelihoods, 1e-9)
    yield from job_rows()


def run(argv):
    """The seconds, the peak megabytes and the output of one process."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(argv, stdout=output, stderr=errors, env=ENV)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        (errors if child.returncode else output).seek(0)
        if child.returncode:
            sys.exit(f"{' '.join(argv)[:200]} failed:\n{errors.read()}")
        return (
            seconds,
            usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024),
            output.read(),
        )


def measure(row):
    """Print the row, and return whether the answers agreed."""
    commands = [[POLYEV, *row.ours.split()]]
    if row.theirs:
        script, *arguments = row.theirs.split()
        program = "Rscript" if script.endswith(".R") else sys.executable
        commands.append([program, str(HERE / "peers" / script), *arguments])
    elif row.peer != "none":
        commands.append([sys.executable, "-c", row.peer])
    # The first pair warms the caches, and gives the answers and the memory.
    first, megabytes, outputs = zip(*map(run, commands), strict=True)
    gap = row.gap(*outputs) if row.gap else None
    times, deadline = [], time.monotonic() + SECONDS
    # A pair that takes longer than all the repeats would is timed only that once.
    if sum(first) > SECONDS:
        times = [first]
    while times != [first] and (
        len(times) < 3 or (time.monotonic() < deadline and len(times) < 15)
    ):
        times.append([run(command)[0] for command in commands])
    seconds = [statistics.median(each) for each in zip(*times, strict=True)]
    costs = [f"{s:.3g} s, {mb:.0f} MB" for s, mb in zip(seconds, megabytes, strict=True)]
    ratio = f"{seconds[1] / seconds[0]:.2f}" if seconds[1:] else "-"
    cells = [row.work, row.peer, *[*costs, "-"][:2], ratio, "-" if gap is None else f"{gap:.1g}"]
    print(f"| {' | '.join(cells)} |", flush=True)
    return gap is None or gap <= row.allowed


def main():
    word = sys.argv[1] if sys.argv[1:] else ""
    chosen = [k for k, row in enumerate(rows()) if word in f"{row.work} {row.peer}"]
    if sys.argv[2:]:  # each row is measured by a fresh, small process
        sys.exit(not measure(list(rows())[int(sys.argv[2])]))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, HERE / "inputs.py"], cwd=folder, check=True)
        print("| work | peer | polyev | the peer | times faster | gap in answers |")
        print("|---|---|---|---|--:|--:|", flush=True)
        script = [sys.executable, HERE / "speed.py", word]
        failed = sum(subprocess.run([*script, str(k)], cwd=folder).returncode for k in chosen)
    if failed:
        sys.exit(f"{failed} rows failed, or their answers were too far apart")


if __name__ == "__main__":
    main()
