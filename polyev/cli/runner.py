"""Runs a job over its inputs and their series, and prints what comes of each."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import click

import polyev.api as api
from polyev.base.errors import DataError, OptionError, PolyevError, listing
from polyev.base.progress import track
from polyev.cli.batch import error_line, fit_each, warning_lines
from polyev.cli.destinations import STDOUT
from polyev.cli.job import Job, Task
from polyev.cli.progress_bar import ProgressBar, progress_bar
from polyev.data.dataset import Source
from polyev.data.readings import Readings
from polyev.results.base import Result
from polyev.results.calibration import Calibration
from polyev.results.unknowns import without_curve
from polyev.views.csv_output import csv_blocks, csv_table, rows_csv, unknowns_csv
from polyev.views.formats import printable
from polyev.views.json_output import json_line
from polyev.views.report.folder import RESULTS


def run_job(context: click.Context, inputs: tuple[str, ...], settings: dict[str, Any]) -> int:
    """Run the context's command, and return the exit status."""
    try:
        with progress_bar() as bar:
            return _Runner(context, Job(str(context.command.name), inputs, settings), bar).run()
    except OptionError as error:
        raise click.UsageError(printable(str(error)), context) from None
    except PolyevError as error:
        raise click.ClickException(printable(str(error))) from None


@dataclass
class _Runner:
    context: click.Context
    job: Job
    bar: ProgressBar

    def run(self) -> int:
        job = self.job
        if len(job.inputs) > 1:
            return self._summarise(job.inputs)
        tasks = job.tasks(job.inputs[0])
        if len(tasks) > 1 and job.command in ("loglik", "evidence") and job.form != "--csv":
            return self._summarise(tasks)
        results: list[Any] = []
        for task in tasks:
            try:
                results.append(self._in_full(task, len(tasks) > 1, first=not results))
            except DataError as error:
                if len(tasks) == 1:
                    raise
                self._tell(error_line(task, error))
        lost = self._without_curves(tasks, results) if job.settings.get("readings") else []
        if job.form == "--csv":
            if job.command == "evidence":
                tables = [rows_csv([task.data for task in tasks], [each.shown for each in results])]
            else:
                tables = [csv_table(result) for result in results]
            tables += [unknowns_csv(source, each, without_curve(each)) for source, each in lost]
            for block in csv_blocks(tables):
                self._write(block)
        if groups := list(dict.fromkeys(source.group for source, _ in lost if source.group)):
            source = tasks[0].data.source
            raise DataError(
                f"there is no curve for the readings whose {source.by} is {listing(groups)}. "
                "Check that name, and that it has standards which can be fitted.",
                path=source.path,
            )
        return int(len(results) < len(tasks))

    def _without_curves(
        self, tasks: list[Task], results: list[Calibration]
    ) -> list[tuple[Source, Readings]]:
        """The readings of each series whose standards could not be fitted, or are absent."""
        from polyev.readers.questions import load_readings

        def readings(source: Source) -> Readings:
            columns = (self.job.settings[name] for name in ("sample", "dilution", "expected"))
            return load_readings(self.job.settings["readings"], source, *columns)

        known = {task.data.source.group for task in tasks}
        fitted = {result.data.source.series for result in results}
        sources = [task.data.source for task in tasks if task.data.source.series not in fitted]
        first = results[0].readings if results else readings(sources[0])
        absent = [group for group in first.other_groups if group not in known] if first else []
        for source in {task.data.source.y: task.data.source for task in tasks}.values():
            for group in absent:
                series = (source.series or "").replace(source.group or "", group, 1)
                sources.append(replace(source, group=group, series=series))
        found = []
        for source in sources:
            with suppress(DataError):  # which was reported when the series failed
                found.append((source, readings(source)))
        return [(source, each) for source, each in found if len(each.y)]

    def _in_full(self, task: Task, several: bool, first: bool) -> Result:
        job, target = self.job, task.target
        result = job.compute(task)
        if job.form is None and target != STDOUT:
            from polyev.views.terminal import show

            self.bar.clear()
            if not first:
                click.echo()
            show(result, slope=job.settings.get("slope", False))
        for line in warning_lines(result, several):
            self._tell(line)
        if task.folder is not None:
            assert isinstance(result, api.Report | api.Calibration)
            typed = shlex.join(["polyev", job.command, *self.context.meta["arguments"]])
            page, *_ = api.write_report(result, task.folder, typed)
            self._saved(f"{page}, with report.md, results.json and figures")
        if job.form == "--json":
            self._write((task.folder / RESULTS).read_bytes() if task.folder else json_line(result))
        elif job.form == "--export":
            assert isinstance(result, api.Evidence)
            self._write(api.export(result.shown, job.settings["export"]).encode())
        if target == STDOUT:
            self._write(job.draw(result, target))
        elif target is not None:
            job.draw(result, target)
            self._saved(str(target))
        return result

    def _summarise(self, items: Sequence[str] | Sequence[Task]) -> int:
        """One line of JSON for each fit, or else one row of a table."""
        rows, status = [], 0
        for outcomes in track(fit_each(self.job, items), len(items), "Fitting each"):
            for outcome in outcomes:
                if isinstance(outcome.output, bytes):
                    self._write(outcome.output)
                elif outcome.output is not None:
                    rows.append(outcome.output)
                for line in outcome.messages:
                    self._tell(line, err=self.job.form is not None or not line.startswith("Saved"))
                status |= outcome.failed
        if rows:
            from polyev.views.terminal import show_summary

            self.bar.clear()
            show_summary(rows)
        return status

    def _saved(self, what: str) -> None:
        self._tell(
            f"Saved {what}", err=self.job.form is not None or STDOUT in self.job.figures.values()
        )

    def _tell(self, text: str, err: bool = True) -> None:
        self.bar.clear()
        click.echo(printable(text), err=err)

    def _write(self, content: bytes) -> None:
        if sys.stdout is None:
            raise PolyevError("standard output is closed. Send it to a file or a pipe.")
        if sys.stdout.isatty():
            self.bar.clear()
        click.echo(content, nl=False)
