"""One command and its settings: what it reads, what it asks the API, and where its files go."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import numpy as np

import polyev.api as api
from polyev.base.errors import DataError, OptionError
from polyev.base.records import Record
from polyev.cli.destinations import STDOUT, figure_targets, report_folders, series_targets
from polyev.cli.options import MODEL, QUESTIONS, READING, section_of
from polyev.data.dataset import STDIN, Dataset, Source
from polyev.data.readings import Readings
from polyev.inference.options import Options
from polyev.views.saving import check_targets

# The settings that ask for output in place of the tables, and their flags.
FORMS = {"as_json": "--json", "as_csv": "--csv", "export": "--export"}


class Task(Record, frozen=True):
    """One dataset, and where its figure and its report go, if anywhere."""

    data: Dataset
    target: Path | None = None
    folder: Path | None = None


class Job:
    """Making one checks all that can be checked without the data."""

    def __init__(self, context: click.Context) -> None:
        self.context, self.command, settings = context, str(context.command.name), context.params
        self.settings, self.inputs = settings, settings.get("inputs") or (settings["source"],)
        self.reading, model, questions = map(self._section, (READING, MODEL, QUESTIONS))
        Options(**model, n_draws=settings.get("n_draws"))
        self.arguments = model | questions
        if self.command == "calibrate":
            self.arguments["readings"] = settings["readings"]
        if self.reading.pop("ascending") and settings["descending"]:
            raise OptionError("--ascending and --descending contradict each other. Drop one.")
        if not settings["ascending"] and not settings["descending"]:
            self.reading["descending"] = None
        self.form = self._form()
        if self.form == "--csv" and "draws" in settings and settings["plot"] is None:
            self.arguments["draws"] = 0  # which only JSON and figures show
        self.files = self._files()
        self.filing = self.command == "report" or settings.get("output") is not None
        plot = settings.get("plot")
        no_plot = settings.get("no_plot") or (self.filing and plot is None)  # a report has its own
        self.figures = figure_targets(self.command, self.inputs, plot, no_plot, bool(self.form))
        check_targets(set(self.figures.values()) - {STDOUT}, self.files)
        if settings.get("output") == "-":
            raise OptionError("-o names a folder. For results on standard output, give --json.")

    def _section(self, title: str) -> dict[str, Any]:
        names = (str(p.name) for p in self.context.command.params if section_of(p) == title)
        return {name: self.settings[name] for name in names}

    def _form(self) -> str | None:
        forms = [flag for name, flag in FORMS.items() if self.settings.get(name)]
        if len(forms) > 1:
            raise OptionError(f"{forms[0]} and {forms[1]} contradict each other. Drop one.")
        if "--csv" in forms and self.settings.get("invert"):
            raise OptionError("--csv has no place for --invert. Use polyev calibrate, or --json.")
        if "--csv" in forms and len(self.inputs) > 1:
            raise OptionError("--csv writes the rows of one input. Run them one by one.")
        return forms[0] if forms else None

    def _files(self) -> list[str]:
        """Every file that will be read."""
        others = [self.settings.get(name) for name in ("coefficients", "at_file", "readings")]
        extra = [path for path in others if path is not None]
        files = [*self.inputs, *extra]
        if files.count(STDIN) > 1 or (STDIN in extra and len(self.inputs) > 1):
            raise OptionError("standard input can be read only once. Name a file instead.")
        if STDIN in extra and (self.settings["by"] or len(self.settings["y"]) > 1):
            raise OptionError("standard input cannot serve several series. Name a file instead.")
        if STDIN in files and (sys.stdin is None or sys.stdin.isatty()):
            raise OptionError("- reads standard input, but nothing is piped in. Name a file.")
        for path in files if len(self.inputs) == 1 else extra:
            if path != STDIN and (os.path.isdir(path) or not os.path.exists(path)):
                cause = "is a folder" if os.path.isdir(path) else "does not exist"
                raise OptionError(f"{path} {cause}. Give the path of a file of data.")
        return files

    def tasks(self, path: str) -> list[Task]:
        """Each series of one input."""
        series = api.load_series(
            path,
            **self.reading,
            errors=self.settings["sigma"] is None,
            checksums=self.filing,
            keep_rows=self.command == "evidence" and self.form == "--csv",
        )
        if self.form == "--export" and len(series) * len(self.inputs) > 1:
            raise OptionError("--export writes one curve. Give one input, one --y and no --by.")
        targets: Sequence[Path | None] = [None] * len(series)
        folders = targets
        if path in self.figures and (len(series) == 1 or self.settings["plot"]):
            targets = series_targets(self.figures[path], series, self.files)
        if self.filing:
            folders = report_folders(self.command, self.settings["output"], series, self.files)
        return [*map(Task, series, targets, folders, strict=True), *self._without_standards(series)]

    def _without_standards(self, series: list[Dataset]) -> Iterator[Task]:
        """A series that cannot be fitted for each group that only the readings have."""
        known = {data.source.group for data in series}
        for source in {data.source.y: data.source for data in series if data.source.by}.values():
            readings = self.readings(source)
            for group in readings.other_groups if readings else ():
                if group not in known:
                    error = DataError(
                        f"there is no curve for the readings whose {source.by} is {group}. "
                        "Check that name, and that it has standards."
                    )
                    label = (source.series or "").replace(source.group or "", group, 1)
                    own = source.replacing(group=group, series=label)
                    yield Task(Dataset(np.empty(0), np.empty(0), source=own, read_error=error))

    def readings(self, source: Source) -> Readings | None:
        """Those of one series, if there are any. `compute` says why they cannot be read."""
        if path := self.settings.get("readings"):
            from polyev.readers.questions import load_readings

            columns = (self.settings[name] for name in ("sample", "dilution", "expected"))
            with suppress(DataError):
                return load_readings(path, source, *columns)
        return None

    def compute(self, task: Task) -> Any:
        """The command's result."""
        result = getattr(api, self.command)(task.data, **self.arguments)
        if self.command == "predictive":
            _ = result.points  # may yet be refused, and must be before anything is printed
        return result
