"""One command and its settings: it loads an input, calls the API, and saves what it is asked to."""

import gc
import os
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import polyev.api as api
from polyev.base.errors import OptionError
from polyev.base.records import Record
from polyev.cli.destinations import STDOUT, figure_format, figure_targets, series_names, stem
from polyev.cli.reading import reading_arguments
from polyev.data.dataset import Dataset
from polyev.inference.options import Options
from polyev.readers.opening import STDIN
from polyev.results.base import Result
from polyev.views.report.folder import check_folder, free_folder
from polyev.views.saving import check_targets, save

# The settings that go to the API under the same name, besides the fields of `Options`.
QUESTIONS = (
    *("degree", "at", "at_file", "ahead", "grid", "invert", "level", "draws"),
    *("readings", "sample", "dilution", "expected"),
)
# The settings that ask for output in place of the tables, and their flags.
FORMS = {"as_json": "--json", "as_csv": "--csv", "export": "--export"}


class Task(Record, frozen=True, eq=True):
    """One dataset, and where its figure and its report go, if anywhere."""

    data: Dataset
    target: Path | None
    folder: Path | None


class Job:
    """Making one checks all that can be checked without the data."""

    def __init__(self, command: str, inputs: Sequence[str], settings: dict[str, Any]) -> None:
        self.command, self.inputs, self.settings = command, inputs, settings
        self.reading = reading_arguments(settings)
        self.arguments = {f.name: settings[f.name] for f in fields(Options) if f.name in settings}
        Options(**self.arguments)
        self.arguments |= {name: settings[name] for name in QUESTIONS if name in settings}
        forms = [flag for name, flag in FORMS.items() if settings.get(name)]
        if len(forms) > 1:
            raise OptionError(f"{forms[0]} and {forms[1]} contradict each other. Drop one.")
        self.form = forms[0] if forms else None
        if self.form == "--csv" and settings.get("invert"):
            raise OptionError("--csv has no place for --invert. Use polyev calibrate, or --json.")
        if self.form == "--csv" and len(inputs) > 1:
            raise OptionError("--csv writes the rows of one input. Run them one by one.")
        if self.form == "--csv" and "draws" in settings and settings["plot"] is None:
            self.arguments["draws"] = 0  # which only JSON and figures show
        self.files = self._check_inputs()
        self.filing = command == "report" or settings.get("output") is not None
        self.figures: dict[str, Path] = {}
        if command != "report":
            plot, no_plot = settings["plot"], settings["no_plot"]
            no_plot |= self.filing and plot is None  # the report has the figure
            self.figures = figure_targets(command, inputs, plot, no_plot, bool(self.form))
            check_targets(set(self.figures.values()) - {STDOUT}, self.files)
        if settings.get("output") == "-":
            raise OptionError("-o names a folder. For results on standard output, give --json.")

    def _check_inputs(self) -> list[str]:
        """Every file that will be read."""
        others = [self.settings.get(name) for name in ("coefficients", "at_file", "readings")]
        extra = [path for path in others if path is not None]
        files = [*self.inputs, *extra]
        if files.count(STDIN) > 1 or (STDIN in extra and len(self.inputs) > 1):
            raise OptionError("standard input can be read only once. Name a file instead.")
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
        if len(series) > 1 and STDIN in self.files[len(self.inputs) :]:
            raise OptionError("standard input cannot serve several series. Name a file instead.")
        return list(
            map(
                Task, series, self._targets(path, series), self._folders(path, series), strict=False
            )
        )

    def _targets(self, path: str, series: list[Dataset]) -> Sequence[Path | None]:
        target = self.figures.get(path)
        if len(series) == 1:
            return [target]
        if target is None or self.settings["plot"] is None:
            return [None] * len(series)
        if target == STDOUT:
            raise OptionError("--plot - sends one PNG, and there are several series. Name a file.")
        targets = [target.with_stem(f"{target.stem}-{name}") for name in series_names(series)]
        check_targets(targets, self.files)
        return targets

    def _folders(self, path: str, series: list[Dataset]) -> Sequence[Path | None]:
        if not self.filing:
            return [None] * len(series)
        chosen = self.settings["output"]
        folders = [Path(chosen or f"{stem(path)}-report")]
        if len(series) > 1:
            folders = [folders[0] / name for name in series_names(series)]
        if not chosen:
            folders = list(map(free_folder, folders, series, strict=True))
        for folder in folders:
            check_folder(folder, self.command, self.files)
        return folders

    def compute(self, task: Task) -> Result:
        """The command's result."""
        result: Result = getattr(api, self.command)(task.data, **self.arguments)
        if isinstance(result, api.Predictive):
            _ = result.points  # may yet be refused, and must be before anything is printed
        return result

    def draw(self, result: Result, target: Path) -> bytes:
        """The result's figure. It is saved too, unless it is for standard output."""
        from polyev.views.figures import render

        content = render(api.figure(result), figure_format(target))
        gc.collect(0)  # a figure is a cycle that holds megabytes
        if target != STDOUT:
            save({target: content})
        return content
