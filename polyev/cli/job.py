"""Runs one command over its inputs: load, call the API, show, save."""

import gc
import os
import shlex
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import polyev.api as api
from polyev.base.errors import DataError, OptionError, PolyevError
from polyev.base.progress import track
from polyev.cli.destinations import STDOUT, figure_format, figure_targets, stem
from polyev.cli.progress_bar import ProgressBar, progress_bar
from polyev.inference.options import Options
from polyev.readers.opening import STDIN, display_name
from polyev.results.base import Result
from polyev.results.query import Query
from polyev.views.formats import printable
from polyev.views.json_output import json_line
from polyev.views.report.folder import check_folder
from polyev.views.saving import check_targets, save
from polyev.views.tables import summary_row


def run_job(context: click.Context, inputs: tuple[str, ...], settings: dict[str, Any]) -> int:
    """Run the context's command, and return the exit status."""
    try:
        with progress_bar() as bar:
            return _Job(context, inputs, settings, bar).run()
    except OptionError as error:
        raise click.UsageError(printable(str(error)), context) from None
    except PolyevError as error:
        raise click.ClickException(printable(str(error))) from None


class _Job:
    """A command and its settings. Making one checks all that can be checked without the data."""

    def __init__(
        self,
        context: click.Context,
        inputs: tuple[str, ...],
        settings: dict[str, Any],
        bar: ProgressBar,
    ) -> None:
        self.context, self.inputs, self.settings, self.bar = context, inputs, settings, bar
        self.command, self.as_json = str(context.command.name), settings["as_json"]
        self.arguments = {f.name: settings[f.name] for f in fields(Options) if f.name in settings}
        Options(**self.arguments)
        questions = ["degree", *(f.name for f in fields(Query))]
        self.arguments |= {name: settings[name] for name in questions if name in settings}
        files = self._check_inputs()
        self.figures: dict[str, Path] = {}
        if self.command == "report":
            self.folder = Path(settings["output"] or f"{stem(inputs[0])}-report")
            if self.folder == STDOUT:
                raise OptionError("-o names a folder. For results on standard output, give --json.")
            check_folder(self.folder, files)
        else:
            plot, no_plot = settings["plot"], settings["no_plot"]
            self.figures = figure_targets(self.command, inputs, plot, no_plot, self.as_json)
            check_targets(set(self.figures.values()) - {STDOUT}, files)

    def _check_inputs(self) -> list[str]:
        """Every file that will be read."""
        settings = self.settings
        if settings["ascending"] and settings["descending"]:
            raise OptionError("--ascending and --descending contradict each other. Drop one.")
        coefficients = [settings["coefficients"]] if settings["coefficients"] is not None else []
        files = [*self.inputs, *coefficients]
        if files.count(STDIN) > 1 or (STDIN in coefficients and len(self.inputs) > 1):
            raise OptionError("standard input can be read only once. Name a file instead.")
        if STDIN in files and (sys.stdin is None or sys.stdin.isatty()):
            raise OptionError("- reads standard input, but nothing is piped in. Name a file.")
        for path in files if len(self.inputs) == 1 else coefficients:
            if path != STDIN and (os.path.isdir(path) or not os.path.exists(path)):
                cause = "is a folder" if os.path.isdir(path) else "does not exist"
                raise OptionError(f"{path} {cause}. Give the path of a MAT, CSV or JSON file.")
        return files

    def run(self) -> int:
        if len(self.inputs) == 1:
            self._one(self.inputs[0])
            return 0
        rows, status = [], 0
        for path in track(self.inputs, len(self.inputs), "Inputs"):
            try:
                result = self._compute(path)
            except DataError as error:
                self._tell(f"Error: {error}")
                status = 1
                continue
            if self.as_json:
                self._write(json_line(result))
            else:
                rows.append(summary_row(result))
            self._warn(result, f"{display_name(path)}: ")
            self._save_figure(path, result)
            if self.figures:
                gc.collect(0)  # a figure is a cycle that holds megabytes
        if rows:
            from polyev.views.terminal import show_summary

            self.bar.clear()
            show_summary(rows)
        return status

    def _one(self, path: str) -> None:
        result = self._compute(path)
        if isinstance(result, api.Predictive):
            _ = result.points  # may yet be refused, and must be before anything is printed
        if not self.as_json and self.figures.get(path) != STDOUT:
            from polyev.views.terminal import show

            self.bar.clear()
            show(result)
        self._warn(result)
        written: list[Path] = []
        if isinstance(result, api.Report):
            written = api.write_report(result, self.folder, self._command_line())
            self._saved(f"{written[0]}, with report.md, results.json and figures")
        if self.as_json:
            self._write(json_line(result, [str(file) for file in written]))
        self._save_figure(path, result)

    def _compute(self, path: str) -> Any:
        settings = self.settings
        data = api.load(
            path,
            **{name: settings[name] for name in ("x", "y", "y_error", "coefficients")},
            descending=settings["descending"] or (False if settings["ascending"] else None),
            errors=settings["sigma"] is None,
            checksums=self.command == "report",
        )
        return getattr(api, self.command)(data, **self.arguments)

    def _command_line(self) -> str:
        """The command as given, less the options that only say where its output goes."""
        words = ["polyev", self.command, self.inputs[0]]
        for option in self.context.command.params:
            name = str(option.name)
            given = self.context.get_parameter_source(name) == ParameterSource.COMMANDLINE
            if given and name in self.settings and name not in ("output", "as_json"):
                value = self.settings[name]
                text = repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
                words += [option.opts[0]] if value is True else [option.opts[0], text]
        return shlex.join(words)

    def _save_figure(self, path: str, result: Any) -> None:
        if (target := self.figures.get(path)) is None:
            return
        from polyev.views.figures import render

        content = render(api.figure(result), figure_format(target))
        if target == STDOUT:
            click.echo(content, nl=False)
        else:
            save({target: content})
            self._saved(str(target))

    def _saved(self, what: str) -> None:
        self._tell(f"Saved {what}", err=self.as_json)

    def _warn(self, result: Result, prefix: str = "") -> None:
        for notice in result.warnings:
            self._tell(f"Warning: {prefix}{notice.message}")

    def _tell(self, text: str, err: bool = True) -> None:
        self.bar.clear()
        click.echo(printable(text), err=err)

    def _write(self, line: bytes) -> None:
        if sys.stdout is not None and sys.stdout.isatty():
            self.bar.clear()
        click.echo(line, nl=False)
