import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import polyev
from polyev.cli.commands import polyev as command

ROOT = Path(__file__).parent.parent
DATA = ROOT / "data"
POLYEV = [sys.executable, "-m", "polyev"]

# Spacings of x that defeat a plain Vandermonde matrix, each with 16 points.
SPACINGS = {
    "unit": np.linspace(0, 1, 16),
    "years": 1950.0 + 4 * np.arange(16),
    "timestamps": 1.7e9 + 60.0 * np.arange(16),
    "log-spaced": np.geomspace(1e-5, 1e3, 16),
    "replicates": np.repeat([1.0, 2, 3, 5, 8, 13, 21, 34], 2),
}


def curved(x, noise=0.1, seed=0):
    """A noisy parabola over any x."""
    t = (x - x.min()) / np.ptp(x)
    return 1 + 2 * t - 3 * t**2 + noise * np.random.default_rng(seed).normal(size=len(x))


def codes(result):
    return {notice.code for notice in result.warnings}


def log_evidences(result):
    return np.array([row.log_evidence for row in result.degrees])


@pytest.fixture
def exercise():
    return polyev.load(DATA / "INPUT.mat")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, on an 80-column screen."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    return tmp_path


@pytest.fixture
def run(folder):
    """Runs a command in this process."""

    def invoke(*args, stdin=None):
        return CliRunner().invoke(command, list(map(str, args)), stdin, catch_exceptions=False)

    return invoke


@pytest.fixture
def run_json(run):
    def invoke(*args, stdin=None):
        done = run(*args, "--json", stdin=stdin)
        assert done.exit_code == 0, done.stderr
        return json.loads(done.stdout, parse_constant=pytest.fail)

    return invoke


@pytest.fixture
def spawn(folder):
    """Runs a command as a real process."""

    def invoke(*args, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        argv = [*POLYEV, *map(str, args)]
        done = subprocess.run(argv, env=os.environ | (env or {}), timeout=120, **options)
        assert b"Traceback" not in (done.stderr or b"")
        return done

    return invoke


@pytest.fixture
def read(tmp_path):
    """Loads text or bytes as a file, with coefficients if given."""

    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    def load(content, b=None, **options):
        other = None if b is None else write("b.txt", b)
        return polyev.load(write("points.txt", content), coefficients=other, **options)

    return load
