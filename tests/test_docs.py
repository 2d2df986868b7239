"""The manual is true: its commands run as shown, and it names everything that a user can meet."""

import doctest
import re
import shlex
import sys
import types

import numpy as np
import pytest
from conftest import DATA, ROOT
from rewrite_docs import FLAGS, SESSION, with_new_answers, with_the_same_gaps

import polyev
from polyev.cli.commands import polyev as program
from polyev.noise import KINDS, WEIGHED
from polyev.views.inputs import INPUT_WARNINGS

PAGES = {path.name: path for path in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]}
TEXT = {name: path.read_text("utf-8") for name, path in PAGES.items()}
SESSIONS = sorted(session for text in TEXT.values() for session in SESSION.findall(text))


@pytest.fixture
def beside_the_data(folder):
    (folder / "data").symlink_to(DATA)


@pytest.mark.parametrize(("command", "shown"), SESSIONS, ids=[session[0] for session in SESSIONS])
@pytest.mark.usefixtures("beside_the_data")
def test_a_documented_command_prints_what_is_shown(run, command, shown):
    done = run(*shlex.split(command))
    assert done.exit_code == 0
    assert doctest.OutputChecker().check_output(shown, done.stdout, FLAGS), done.stdout


def test_a_rewritten_transcript_leaves_out_what_the_old_one_did():
    printed = "head\nthe rate is 3 a year\na new line\nits sd is 0.2\nmore\nSaved a.png\n"
    shown = "...\nthe rate is 2 a year\nits sd is 0.1\n...\nSaved a.png\n"
    expected = "...\nthe rate is 3 a year\na new line\nits sd is 0.2\n...\nSaved a.png\n"
    assert with_the_same_gaps(shown, printed) == expected
    assert with_the_same_gaps("old\n", printed) == printed
    assert with_new_answers("Sum:\n>>> 1 + 1\n3\n\nDone\n") == "Sum:\n>>> 1 + 1\n2\n\nDone\n"


def test_no_documented_command_escapes_that_test():
    assert len(SESSIONS) == sum(text.count("\n$ ") for text in TEXT.values()) > 5


@pytest.mark.usefixtures("beside_the_data")
def test_the_api_page_runs_and_names_everything():
    outcome = doctest.testfile(str(PAGES["api.md"]), module_relative=False, encoding="utf-8")
    assert (outcome.failed, outcome.attempted > 5) == (0, True)
    assert [name for name in polyev.__all__ if f"`{name}" not in TEXT["api.md"]] == []


def test_every_option_is_documented():
    options = {
        name
        for command in (program, *program.commands.values())
        for option in command.params
        for name in option.opts
        if name.startswith("-")
    }
    documented = set(re.findall(r"`(--?[\w-]+)", TEXT["commands.md"]))
    assert options == documented - {"-h", "--help"}


def test_every_warning_code_is_documented():
    checks = "".join(path.read_text("utf-8") for path in ROOT.glob("polyev/checks/*.py"))
    raised = {*re.findall(r'Notice\("(\w+)"', checks), *INPUT_WARNINGS}
    table = TEXT["commands.md"].partition("## Warning codes")[2].partition("##")[0]
    assert raised == set(re.findall(r"`(\w+)`", re.sub(r"(?m)(?<=`) \| .*$", "", table)))


def keys(value):
    if isinstance(value, dict):
        return set(value) | keys([each for key, each in value.items() if key != "warnings"])
    return set().union(*map(keys, value)) if isinstance(value, list) else set()


def test_every_json_key_is_documented(exercise):
    results = [
        polyev.report(exercise, n_draws=9),
        polyev.predictive(exercise, degree=2, invert=50),
        polyev.calibrate(polyev.load(DATA / "standards.csv"), [900]),
        polyev.predictive(polyev.load(DATA / "sales.csv"), at="2030"),
        polyev.evidence(polyev.load(DATA / "thermistor.csv")),
    ]
    found = keys([polyev.to_dict(result) for result in results]) - set(KINDS)
    assert found - set(re.findall(r"`(\w+)`", TEXT["commands.md"])) == set()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", TEXT[page]):
        target = PAGES[page].parent / (link or page)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", TEXT[target.name], re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    "command", re.findall(r"`polyev (\w+ data/[^`]*)`", "".join(TEXT.values()))
)
@pytest.mark.usefixtures("beside_the_data")
def test_a_command_in_a_table_runs(run, command):
    assert run(*shlex.split(command)).exit_code == 0


def test_the_readmes_headline_figures_are_the_measured_ones():
    headlines = TEXT["README.md"].partition("## How good it is")[2].partition("##")[0]
    figures = re.findall(r"\*\*(.+?)\*\*", headlines)
    assert len(figures) > 5
    assert sorted(figures) == sorted(re.findall(r"\*\*(.+?)\*\*", TEXT["performance.md"]))


def test_the_readme_is_right_about_plain_noise():
    degree = polyev.fit(polyev.load(DATA / "messy.csv"), noise="plain").best_degree
    assert f"picks degree {degree} here" in TEXT["README.md"]


def test_the_example_kind_of_noise_is_found_once_it_is_registered(monkeypatch):
    module = types.ModuleType("polyev.noise.middle")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(re.search(r"```python\n(.*?)```", TEXT["code.md"], re.S)[1], vars(module))
    monkeypatch.setitem(WEIGHED, "middle", "middle.Middle")
    x = np.linspace(0, 1, 80)
    y = x + np.random.default_rng(1).normal(0, np.where(abs(x - 0.5) < 0.25, 0.1, 0.01))
    noise = polyev.fit(polyev.dataset(x, y)).noise
    assert noise.description == "Noise is 10 times as large in the middle of x."


def test_shell_completion(spawn):
    env = {
        "_POLYEV_COMPLETE": "bash_complete",
        "COMP_WORDS": "polyev evidence --pr",
        "COMP_CWORD": "2",
    }
    assert spawn(env=env).stdout.split() == [b"plain,--prior"]
