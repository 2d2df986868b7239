"""What one input or series has to say, as outputs that another process could hand back."""

import gc
import shlex
from collections.abc import Iterator
from typing import Any, Literal

import polyev.api as api
from polyev.base.errors import DataError
from polyev.cli.destinations import STDOUT, figure_format
from polyev.cli.job import Job, Task
from polyev.views.inputs import series_label
from polyev.views.json_output import json_line
from polyev.views.saving import save

# A whole result for the terminal, a row of the summary, a table for CSV, bytes, or a line of text.
Output = tuple[Literal["result", "row", "table", "bytes", "saved", "warning", "error"], Any]


def is_summarised(job: Job, several: bool) -> bool:
    """Whether each fit gets only a row of one table."""
    return several and job.form is None and job.command in ("loglik", "evidence")


def answers(job: Job, several: bool, item: str | Task) -> Iterator[Output]:
    """The outputs of one series, or of each in an input. Bad data stop none of the others."""
    try:
        if isinstance(item, Task):
            yield from _answer(job, several, item)
        else:
            for task in job.tasks(item):
                yield from answers(job, several, task)
    except DataError as error:
        if not several:
            raise
        series = item.data.source.series if isinstance(item, Task) else None
        yield "error", f"Error: {error}" if series is None else f"Error: {series}: {error}"
        if job.form == "--csv" and isinstance(item, Task):
            from polyev.views.csv_output import unfitted_table

            yield "table", unfitted_table(item.data, job.readings(item.data.source))


def _answer(job: Job, several: bool, task: Task) -> Iterator[Output]:
    result = job.compute(task)
    if is_summarised(job, several):
        from polyev.views.tables.summary import summary_row

        yield "row", summary_row(result)
    elif job.form is None and task.target != STDOUT:
        yield "result", result
    prefix = f"{series_label(result.data)}: " if several else ""
    for notice in result.warnings:
        yield "warning", f"Warning: {prefix}{notice.message}"
    if task.folder is not None:
        typed = shlex.join(["polyev", job.command, *job.context.meta["arguments"]])
        page, _, results, *_ = api.write_report(result, task.folder, typed)
        yield "saved", f"Saved {page}, with report.md, results.json and figures"
    if job.form == "--json":
        yield "bytes", results.read_bytes() if task.folder else json_line(result)
    elif job.form == "--export":
        yield "bytes", api.export(result.shown, job.settings["export"]).encode()
    elif job.form == "--csv":
        from polyev.views.csv_output import csv_table

        yield "table", csv_table(result)
    if task.target is not None:
        from polyev.views.figures import render

        content = render(api.figure(result), figure_format(task.target))
        gc.collect(0)  # a figure is a cycle that holds megabytes
        if task.target == STDOUT:
            yield "bytes", content
        else:
            save({task.target: content})
            yield "saved", f"Saved {task.target}"
