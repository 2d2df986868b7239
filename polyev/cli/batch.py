"""Fits many inputs or series, each to a line of JSON or a row of the summary."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from polyev.base.blocks import thread_count
from polyev.base.errors import DataError
from polyev.base.progress import listener
from polyev.cli.job import Job, Task
from polyev.results.base import Result
from polyev.views.inputs import series_label
from polyev.views.json_output import json_line

# From this many small fits up, it pays to start a process on each core.
MANY, SMALL_BYTES, SMALL_ROWS = 32, 2**20, 20_000


@dataclass
class Outcome:
    """What one of several fits has to say. It is small, so that a process can hand it back."""

    messages: list[str] = field(default_factory=list)
    failed: bool = False
    output: bytes | dict[str, str] | None = None


def warning_lines(result: Result, several: bool) -> list[str]:
    """The warnings, each naming its fit if there are several."""
    prefix = f"{series_label(result.data)}: " if several else ""
    return [f"Warning: {prefix}{notice.message}" for notice in result.warnings]


def error_line(task: Task, error: DataError) -> str:
    """The refusal of one fit among several."""
    series = task.data.source.series
    return f"Error: {error}" if series is None else f"Error: {series}: {error}"


def _outcomes(job: Job, item: str | Task) -> list[Outcome]:
    """Fit each series of an input, or one series. Bad data stop none of the others."""
    try:
        tasks = job.tasks(item) if isinstance(item, str) else [item]
    except DataError as error:
        return [Outcome([f"Error: {error}"], failed=True)]
    outcomes = []
    for task in tasks:
        try:
            result = job.compute(task)
        except DataError as error:
            outcomes.append(Outcome([error_line(task, error)], failed=True))
            continue
        outcome = Outcome(warning_lines(result, several=True))
        if job.form is None:
            from polyev.views.tables.summary import summary_row

            outcome.output = summary_row(result)
        else:
            outcome.output = json_line(result)
        if task.target is not None:
            job.draw(result, task.target)
            outcome.messages.append(f"Saved {task.target}")
        outcomes.append(outcome)
    return outcomes


def fit_each(job: Job, items: Sequence[str] | Sequence[Task]) -> Iterator[list[Outcome]]:
    """The outcomes of each item in turn. Many small ones are shared out among processes."""
    work = partial(_outcomes, job)
    # Only on Linux is it both safe and quick to fork.
    if len(items) < MANY or thread_count() == 1 or sys.platform != "linux" or not _small(items):
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    yield work(items[0])  # which imports all that the others need, once
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(thread_count(), context, _start_worker, (job, items))
    try:
        yield from pool.map(_work_on, range(1, len(items)), chunksize=8)
    finally:
        pool.shutdown(cancel_futures=True)


def _small(items: Iterable[str | Task]) -> bool:
    return all(
        item.data.n_points <= SMALL_ROWS
        if isinstance(item, Task)
        else item != "-" and (not os.path.isfile(item) or os.path.getsize(item) <= SMALL_BYTES)
        for item in items
    )


_inherited: list[Any] = []


def _start_worker(job: Job, items: Sequence[str] | Sequence[Task]) -> None:
    """A forked worker inherits the job, and leaves Ctrl-C and the progress bar to its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    listener.set(None)
    _inherited[:] = job, items


def _work_on(index: int) -> list[Outcome]:
    job, items = _inherited
    return _outcomes(job, items[index])
