"""Writes a report's files into a folder, and leaves everything else there alone."""

import itertools
import json
import os
from collections.abc import Iterable
from pathlib import Path

from polyev.base.errors import PolyevError
from polyev.base.progress import track
from polyev.data.dataset import Dataset
from polyev.readers.opening import STDIN
from polyev.results.report import Report
from polyev.views.inputs import input_json
from polyev.views.json_output import json_line
from polyev.views.saving import check_targets, save

PICTURES = ("curve.png", "loglik.png", "evidence.png", "predictive.png", "residuals.png")
# Each file, and something that it holds if polyev wrote it.
SIGNATURES = {
    "report.html": b"<h2>To repeat this</h2>",
    "report.md": b"## To repeat this",
    "results.json": b'"discussion":',
    **dict.fromkeys(PICTURES, b"Software\0polyev"),
}


def check_folder(folder: Path, inputs: Iterable[str | None]) -> None:
    """Refuse a folder that cannot be written, or where the report would replace others' work."""
    check_targets([folder / name for name in SIGNATURES], inputs)
    for name, signature in SIGNATURES.items():
        path = folder / name
        if path.exists() and path.stat().st_size and signature not in path.read_bytes():
            raise PolyevError(
                f"{path} is not from an earlier report, and would be overwritten. "
                "Move it, or choose another folder with -o."
            )


def free_folder(usual: Path, data: Dataset) -> Path:
    """The usual folder, or the next numbered one, so that a report of other data is kept."""
    numbered = (usual.with_name(f"{usual.name}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([usual], numbered) if _is_free_for(path, data))


def _is_free_for(folder: Path, data: Dataset) -> bool:
    try:
        theirs = json.loads((folder / "results.json").read_bytes())["input"]
        text = (folder / "report.md").read_bytes()
    except (OSError, ValueError, LookupError, TypeError):
        return True  # no report is there, and `check_folder` guards whatever else is
    ours, path = input_json(data), data.source.path or ""
    if path == STDIN:
        same_file = data.source.checksums[path].encode() in text
    else:
        same_file = os.path.realpath(path) == os.path.realpath(str(theirs.get("path")))
    keys = "x", "y", "sheet", "group", "where"
    return same_file and all((theirs.get(key) or None) == (ours[key] or None) for key in keys)


def write_report(
    report: Report, folder: str | os.PathLike[str], command: str | None = None
) -> list[Path]:
    """Write report.html, report.md, results.json and the figures.

    Parameters
    ----------
    report : Report
    folder : path
        It is made if need be. Files in it that polyev did not write are never replaced.
    command : str, optional
        The command line for the report to quote.

    Returns
    -------
    list of Path
        The files written, with the page first.

    Examples
    --------
    >>> polyev.write_report(polyev.report(polyev.load("data/calibration.csv")), "filed")[0].name
    'report.html'
    """
    from polyev.views.figures import render
    from polyev.views.figures.report import report_figures
    from polyev.views.report.content import blocks, title
    from polyev.views.report.markup import to_html, to_markdown

    folder, source = Path(folder), report.data.source
    check_folder(folder, [source.path, *source.checksums])
    paths = [folder / name for name in SIGNATURES]
    figures = report_figures(report)
    names = track(PICTURES, len(PICTURES), "Drawing figures")
    pictures = {name: render(figures[name], "png") for name in names}
    content = list(blocks(report, command))
    contents = pictures | {
        "report.html": to_html(content, title(report), pictures).encode(),
        "report.md": to_markdown(content).encode(),
        "results.json": json_line(report, [str(path) for path in paths]),
    }
    save({path: contents[path.name] for path in paths})
    return paths
