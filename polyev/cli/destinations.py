"""Where a command's figures and report go. What can be checked is, before any work is done."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from polyev.base.errors import OptionError
from polyev.data.dataset import STDIN, Dataset
from polyev.views.saving import check_targets

STDOUT = Path("-")
FORMATS = ("png", "svg", "pdf")


def stem(path: str) -> str:
    """The part of an input's name that its outputs are named after."""
    return "stdin" if path == STDIN else Path(path).stem


def figure_format(target: Path) -> str:
    """The format that a figure's name asks for."""
    return "png" if target == STDOUT else target.suffix[1:].lower()


def figure_targets(
    command: str, inputs: Sequence[str], plot: str | None, no_plot: bool, for_a_program: bool
) -> dict[str, Path]:
    """The figure to save for each input that gets one."""
    if plot is None:
        quiet = no_plot or for_a_program or len(inputs) > 1
        return {} if quiet else {inputs[0]: Path("figures", f"{stem(inputs[0])}-{command}.png")}
    target = Path(plot)
    if no_plot:
        raise OptionError("--plot and --no-plot contradict each other. Drop one.")
    if figure_format(target) not in FORMATS:
        raise OptionError(f"--plot {plot} must end in .png, .svg or .pdf.")
    if target == STDOUT and (for_a_program or len(inputs) > 1 or sys.stdout.isatty()):
        raise OptionError("--plot - sends one PNG down a pipe, in place of the table or JSON.")
    if len(inputs) == 1:
        return {inputs[0]: target}
    targets = {path: target.with_stem(f"{target.stem}-{stem(path)}") for path in inputs}
    shared, count = Counter(targets.values()).most_common(1)[0]
    if count > 1:
        raise OptionError(f"{count} inputs would all be drawn to {shared}. Run them one by one.")
    return targets


def series_targets(target: Path, series: Sequence[Dataset], inputs: Sequence[str]) -> list[Path]:
    """The figure of each series of one input."""
    if len(series) == 1:
        return [target]
    if target == STDOUT:
        raise OptionError("--plot - sends one PNG, and there are several series. Name a file.")
    targets = [target.with_stem(f"{target.stem}-{name}") for name in _series_names(series)]
    check_targets(targets, inputs)
    return targets


def report_folders(
    command: str, chosen: str | None, series: Sequence[Dataset], inputs: Sequence[str]
) -> list[Path]:
    """The folder for the report of each series of one input."""
    from polyev.views.report.folder import check_folder, free_folder

    folders = [Path(chosen or f"{stem(series[0].source.path or '')}-report")]
    if len(series) > 1:
        folders = [folders[0] / name for name in _series_names(series)]
    if not chosen:
        folders = list(map(free_folder, folders, series, strict=True))
    for folder in folders:
        check_folder(folder, command, inputs)
    return folders


def _series_names(series: Sequence[Dataset]) -> list[str]:
    """A name for each series that is safe in a path, and distinct in any letter case."""
    names: dict[str, str] = {}
    for data in series:
        name = re.sub(r"[^\w+-]+", "_", data.source.series or "")[:60] or "_"
        while name.casefold() in names:
            name += "_"
        names[name.casefold()] = name
    return list(names.values())
