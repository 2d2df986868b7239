"""Runs a job over its inputs and their series, and prints what comes of each."""

import sys
from collections.abc import Sequence
from functools import partial
from itertools import chain

import click

from polyev.base.errors import OptionError, PolyevError
from polyev.base.progress import track
from polyev.cli.answers import answers, is_summarised
from polyev.cli.batch import share_out
from polyev.cli.destinations import STDOUT
from polyev.cli.job import Job, Task
from polyev.cli.progress_bar import ProgressBar
from polyev.views.formats import printable


def run_job(context: click.Context) -> int:
    """Run the context's command, and return the exit status."""
    try:
        with ProgressBar() as bar:
            return _run(Job(context), bar)
    except OptionError as error:
        raise click.UsageError(printable(str(error)), context) from None
    except PolyevError as error:
        raise click.ClickException(printable(str(error))) from None


def _run(job: Job, bar: ProgressBar) -> int:
    tasks = job.tasks(job.inputs[0]) if len(job.inputs) == 1 else []
    items: Sequence[str | Task] = tasks or job.inputs
    work = partial(answers, job, several := len(items) > 1)
    # A whole result is too large to come back from another process.
    each = share_out(work, items) if job.form or is_summarised(job, several) else map(work, items)
    is_stdout_taken = job.form is not None or STDOUT in job.figures.values()
    seen, rows, tables = set(), [], []
    for kind, value in chain.from_iterable(track(each, len(items), "Fitting each")):
        if kind == "row":
            rows.append(value)
        elif kind == "table":
            tables.append(value)
        elif kind == "bytes":
            _write(value, bar)
        elif kind == "result":
            from polyev.views.terminal import show

            bar.clear()
            click.echo(nl=kind in seen)  # an empty line between results
            show(value, slope=job.settings.get("slope", False))
        else:
            bar.clear()
            click.echo(printable(value), err=kind != "saved" or is_stdout_taken)
        seen.add(kind)
    if rows:
        from polyev.views.terminal import show_summary

        bar.clear()
        show_summary(rows)
    if tables:
        from polyev.views.csv_output import csv_blocks, in_input_sequence

        if several and job.command == "evidence":
            tables = [in_input_sequence([task.data for task in tasks], tables)]
        for block in csv_blocks(list(filter(None, tables))):
            _write(block, bar)
    return int("error" in seen)


def _write(content: bytes, bar: ProgressBar) -> None:
    if sys.stdout is None:
        raise PolyevError("standard output is closed. Send it to a file or a pipe.")
    if sys.stdout.isatty():
        bar.clear()
    click.echo(content, nl=False)
