"""polyev as a real process, in pipes, terminals and Makefiles."""

import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from conftest import DATA, POLYEV, ROOT, curved

MAT = DATA / "INPUT.mat"
LONG = ["evidence", str(MAT), "-N", str(10**9), "--json"]


@pytest.fixture(autouse=True)
def _children_hear_ctrl_c():
    """A job started in the background ignores Ctrl-C, and so would its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def on_terminal(args, env=None, interrupt_at=None):
    """What a command draws on a terminal, and its exit status."""
    ours, theirs = pty.openpty()
    env = {"PATH": os.environ["PATH"], "TERM": "xterm", "COLUMNS": "80"} | (env or {})
    child = subprocess.Popen([*POLYEV, *args], stdin=theirs, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    screen = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            screen += chunk
            if interrupt_at and interrupt_at in screen:
                child.send_signal(signal.SIGINT)
                interrupt_at = None
    os.close(ours)
    return screen, child.wait()


def test_json_pipes_from_standard_input_to_another_program(spawn):
    done = spawn("evidence", "-", "--json", input=MAT.read_bytes())
    assert (json.loads(done.stdout)["best_degree"], done.stderr) == (2, b"")
    assert done.stdout.count(b"\n") == 1


@pytest.mark.parametrize("extra", [["--json"], ["--no-plot"]])
def test_a_closed_pipe_ends_silently(spawn, extra):
    reader, writer = os.pipe()
    os.close(reader)
    done = spawn("predictive", MAT, *extra, stdout=writer, env={"PYTHONUNBUFFERED": ""})
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("form", ["--json", "--csv"])
def test_a_pipe_that_closes_part_way_is_a_failure_even_unbuffered(form):
    argv = [*POLYEV, "predictive", DATA / "calibration.csv", "--grid", "0", "9", "5000", form]
    env = os.environ | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=env) as child:
        child.stdout.read(2000)
        child.stdout.close()
        assert (child.wait(), child.stderr.read()) == (1, b"")


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("extra", ["--json", "--csv", "--no-plot"])
def test_a_full_standard_output_is_one_message(spawn, folder, extra, unbuffered):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

    with open(folder / "out", "wb") as file:
        env = {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
        done = spawn("predictive", MAT, extra, stdout=file, preexec_fn=limit, env=env)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_no_standard_output_at_all_is_a_failure(spawn):
    done = spawn("evidence", MAT, "--json", preexec_fn=lambda: os.close(1))
    assert (done.returncode, b"standard output is closed" in done.stderr) == (1, True)


def test_a_full_folder_keeps_the_earlier_figure(spawn, folder):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    spawn("loglik", MAT, "--plot", "a.png")
    before = (folder / "a.png").read_bytes()
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    done = spawn("evidence", MAT, "--plot", "a.png", preexec_fn=limit, env=env)
    assert (done.returncode, b"cannot write a.png" in done.stderr) == (1, True)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"a.png": before}


def test_an_unwritable_folder_is_refused_before_any_work(spawn, folder):
    (folder / "figures").write_text("a file")
    done = spawn("evidence", MAT)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"figures is not a folder" in done.stderr


def test_ctrl_c_during_a_write_leaves_no_file(folder):
    script = (
        "import os, signal, polyev.__main__\n"
        "real = os.fsync\n"
        "os.fsync = lambda *args: (real(*args), signal.raise_signal(signal.SIGINT))\n"
        "polyev.__main__.main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "report", MAT], capture_output=True)
    assert (done.returncode, done.stderr.strip()) == (130, b"")
    assert not list((folder / "INPUT-report").iterdir())


@pytest.mark.usefixtures("folder")
def test_long_work_shows_a_bar_and_ctrl_c_stops_it():
    screen, status = on_terminal(LONG, interrupt_at=b"Drawing")
    assert (status, b"Traceback" in screen) == (130, False)
    assert screen.rindex(b"\x1b[?25h") > screen.rindex(b"\x1b[?25l")  # the cursor is back


@pytest.mark.parametrize(
    ("env", "green"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
@pytest.mark.usefixtures("folder")
def test_colour_only_where_it_is_wanted(env, green):
    screen, _ = on_terminal(["loglik", str(MAT), "--no-plot"], env)
    assert (b"32m" in screen, b"* 6" in screen) == (green, True)


@pytest.mark.usefixtures("folder")
def test_a_terminal_as_standard_input_is_explained():
    screen, status = on_terminal(["evidence", "-"])
    assert (status, b"nothing is piped in" in screen) == (2, True)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_stream_that_is_not_utf8(spawn, encoding):
    rows = (DATA / "INPUT.csv").read_text().replace("x,y", "时间\x1b[31m,λ").encode()
    done = spawn("predictive", "-", "--no-plot", input=rows, env={"PYTHONIOENCODING": encoding})
    assert (done.returncode, b"\x1b" in done.stdout, b"\\u2500" in done.stdout) == (0, False, False)


def test_results_do_not_depend_on_the_number_of_cores(run_json, monkeypatch):
    x = np.random.default_rng(0).uniform(size=100_000)
    np.savetxt("big.csv", np.column_stack([x, curved(x)]))
    results = []
    for threads in (1, 3):
        monkeypatch.setattr("polyev.base.blocks.thread_count", lambda threads=threads: threads)
        results.append([run_json("loglik", "big.csv"), run_json("evidence", MAT, "-N", 10**6)])
    assert results[0] == results[1]


@pytest.mark.parametrize(
    ("args", "absent"),
    [
        (["--help"], ["numpy", "rich"]),
        (["evidence", DATA / "calibration.csv", "--json"], ["rich", "pyarrow", "scipy", "shutil"]),
        (["evidence", MAT, "--json"], ["polyev.results.loglik", "polyev.views.report"]),
        (
            ["calibrate", DATA / "standards.csv", DATA / "run.csv", "--sample", "sample", "--json"],
            ["scipy"],
        ),
        (["predictive", DATA / "sales.csv", "--json"], ["rich", "matplotlib", "scipy"]),
        (["evidence", DATA / "sensor.csv", "--json"], ["scipy"]),
        (["evidence", MAT, "-N", 500, "--json"], ["scipy", "matplotlib"]),
    ],
)
def test_a_command_imports_only_what_it_needs(spawn, args, absent):
    log = spawn(*args, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & set(absent)


def test_make_builds_figures_in_parallel_and_only_when_stale(folder):
    shutil.copy(ROOT / "Makefile", folder)
    shutil.copytree(DATA, folder / "data")
    for name in ("pyproject.toml", "polyev/none.html", ".venv/.installed"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()

    def make():
        argv = ["make", "-j2", "figures", f"POLYEV={sys.executable} -P -m polyev"]
        env = os.environ | {"MAKEFLAGS": ""}
        return subprocess.run(argv, capture_output=True, check=True, env=env).stdout.count(b"Saved")

    assert [make(), make()] == [9, 0]
    (folder / "data/quadratic.csv").touch()
    assert make() == 1
