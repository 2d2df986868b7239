"""The manual is true: its commands run as shown, and it names everything that a user can meet."""

import doctest
import re
import shlex

import pytest
from conftest import DATA, ROOT

import polyev
from polyev.cli.commands import polyev as program

PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
TEXT = {name: path.read_text("utf-8") for name, path in PAGES.items()}
SESSIONS = sorted(
    session
    for text in TEXT.values()
    for session in re.findall(r"```console\n\$ polyev (.*?)\n(.*?)```", text, re.S)
)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture
def beside_the_data(folder):
    (folder / "data").symlink_to(DATA)


@pytest.mark.parametrize(("command", "shown"), SESSIONS, ids=[session[0] for session in SESSIONS])
@pytest.mark.usefixtures("beside_the_data")
def test_a_documented_command_prints_what_is_shown(run, command, shown):
    done = run(*shlex.split(command))
    assert done.exit_code == 0
    assert doctest.OutputChecker().check_output(shown, done.stdout, FLAGS), done.stdout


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
    source = "".join(path.read_text("utf-8") for path in (ROOT / "polyev").rglob("*.py"))
    raised = set(re.findall(r'Notice\(\s*"(\w+)"', source)) | {"noise_too_small", "noise_too_large"}
    table = TEXT["commands.md"].partition("## Warning codes")[2].partition("##")[0]
    assert raised == set(re.findall(r"`(\w+)`", table))


def keys(value):
    if isinstance(value, dict):
        return set(value) | keys(list(value.values()))
    return set().union(*map(keys, value)) if isinstance(value, list) else set()


def test_every_json_key_is_documented(exercise):
    results = polyev.report(exercise, n_draws=9), polyev.predictive(exercise, degree=2, invert=50)
    found = keys([polyev.to_dict(result) for result in results])
    assert found - set(re.findall(r"`(\w+)`", TEXT["commands.md"])) == set()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", TEXT[page])
    assert [link for link in targets if not (PAGES[page].parent / link).exists()] == []


def test_shell_completion(spawn):
    env = {
        "_POLYEV_COMPLETE": "bash_complete",
        "COMP_WORDS": "polyev evidence --pr",
        "COMP_CWORD": "2",
    }
    assert spawn(env=env).stdout.split() == [b"plain,--prior"]
