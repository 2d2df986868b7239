"""Rewrite the transcripts of some pages, or of all, from what polyev prints now.

A line of three dots stands for lines that are left out. Each stretch between two of those runs from
the line that is most like its old first line to the one most like its old last line.
"""

import contextlib
import doctest
import re
import shlex
import sys
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

from click.testing import CliRunner

from polyev.cli.commands import polyev as program

ROOT = Path(__file__).resolve().parent.parent
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]
SESSION = re.compile(r"```console\n\$ polyev (.*?)\n(.*?)```", re.S)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def most_like(line, lines, start):
    def likeness(index):
        return SequenceMatcher(None, line.split(), lines[index].split()).ratio()

    return max(range(start, len(lines)), key=likeness, default=len(lines))


def with_the_same_gaps(shown, printed):
    """What was printed, less the stretches that the old transcript left out."""
    lines, stretches, end = printed.splitlines(True), [], 0
    old = [text.splitlines() for text in re.split(r"^\.\.\.\n", shown, flags=re.M)]
    for number, stretch in enumerate(old):
        start = end
        if stretch:
            start = most_like(stretch[0], lines, end) if number else 0
            is_last = number == len(old) - 1
            end = len(lines) if is_last else most_like(stretch[-1], lines, start) + 1
        stretches.append("".join(line.rstrip() + "\n" for line in lines[start:end]))
    return "...\n".join(stretches)


def rerun(session):
    command, shown = session.groups()
    done = CliRunner().invoke(program, shlex.split(command), env={"COLUMNS": "80"})
    if done.exit_code:
        raise SystemExit(f"polyev {command} failed: {done.stderr or done.exception!r}")
    if doctest.OutputChecker().check_output(shown, done.stdout, FLAGS):
        return session[0]
    return f"```console\n$ polyev {command}\n{with_the_same_gaps(shown, done.stdout)}```"


def with_new_answers(text):
    """The text with each Python example's answer as it is now."""
    lines, changes = text.splitlines(True), []

    class Runner(doctest.DocTestRunner):
        def report_failure(self, out, test, example, got):
            start = example.lineno + example.source.count("\n")
            changes.append((slice(start, start + example.want.count("\n")), got))

    Runner().run(doctest.DocTestParser().get_doctest(text, {}, "page", None, 0))
    for place, answer in reversed(changes):
        lines[place] = [answer]
    return "".join(lines)


if __name__ == "__main__":
    pages = [Path(name).resolve() for name in sys.argv[1:]] or PAGES
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("data").symlink_to(ROOT / "data")
        for page in pages:
            old = page.read_text("utf-8")
            new = SESSION.sub(rerun, old)
            if page.name == "api.md":
                new = with_new_answers(new)
            if new != old:
                page.write_text(new, "utf-8")
                print(f"Rewrote {page.relative_to(ROOT)}. Check its prose against the new numbers.")
