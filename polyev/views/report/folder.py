"""Writes a report's files into a folder, and leaves everything else there alone."""

import hashlib
import itertools
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from polyev.base.errors import PolyevError
from polyev.base.progress import track
from polyev.data.dataset import STDIN, Dataset
from polyev.results.calibration import Calibration
from polyev.results.report import Report
from polyev.views.inputs import input_json
from polyev.views.json_output import json_line, path_json
from polyev.views.report.content import blocks, title
from polyev.views.report.markup import to_markdown, to_page
from polyev.views.saving import check_targets, save

RESULTS = "results.json"
PICTURES = {
    "report": ("curve.png", "loglik.png", "evidence.png", "predictive.png", "residuals.png"),
    "calibrate": ("curve.png", "residuals.png"),
}


def _paths(folder: Path, command: str) -> list[Path]:
    return [folder / name for name in ("report.html", "report.md", RESULTS, *PICTURES[command])]


def _earlier(folder: Path) -> dict[str, Any]:
    """The results of the report that is in a folder, or nothing."""
    try:
        results = json.loads((folder / RESULTS).read_bytes())
        return results if results["input"].keys() and results["files"][0].strip() else {}
    except OSError, ValueError, LookupError, TypeError, AttributeError:
        return {}


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_folder(folder: Path, command: str, inputs: Iterable[str | None]) -> None:
    """Refuse a folder that cannot be written, or where the report would replace others' work."""
    paths, earlier = _paths(folder, command), _earlier(folder)
    check_targets(paths, inputs)
    ours, sums = {Path(file).name for file in earlier.get("files", [])}, earlier.get("written", {})
    for path in paths:
        content = path.read_bytes() if path.exists() else b""
        edited = path.name in sums and sums[path.name] != _sha256(content)
        if content and (edited or path.name not in ours):
            cause = "has been edited since" if edited else "is not from"
            raise PolyevError(
                f"{path} {cause} an earlier report, and would be overwritten. "
                "Move it, or choose another folder with -o."
            )


def free_folder(usual: Path, data: Dataset) -> Path:
    """The usual folder, or the next numbered one, so that a report of other data is kept."""
    numbered = (usual.with_name(f"{usual.name}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([usual], numbered) if _is_free_for(path, data))


def _is_free_for(folder: Path, data: Dataset) -> bool:
    if not (earlier := _earlier(folder)):
        return True  # no report is there, and `check_folder` guards whatever else is
    ours, theirs, path = input_json(data), earlier["input"], data.source.path or ""
    if path == STDIN:
        piped = {"path": path, "sha256": data.source.checksums[path]}
        same_file = piped in earlier.get("checksums", [])
    else:
        same_file = os.path.realpath(path) == os.path.realpath(str(theirs.get("path")))
    keys = "x", "y", "sheet", "group", "where"
    same_columns = all((theirs.get(key) or None) == (ours[key] or None) for key in keys)
    return same_file and same_columns and earlier.get("command") != "calibrate"


def fill_folder(folder: Path, report: Report | Calibration, command: str | None) -> list[Path]:
    """Write the report's files, and give their paths."""
    from polyev.views.figures import render, report_figures

    kind, source = report.command, report.data.source
    checksums = dict(source.checksums)
    if isinstance(report, Calibration) and report.readings:
        checksums |= report.readings.checksums
    check_folder(folder, kind, [source.path, *checksums])
    paths, figures = _paths(folder, kind), report_figures(report)
    names = track(figures, len(figures), "Drawing figures")
    pictures = {name: render(figures[name], "png") for name in names}
    text = to_markdown(blocks(report, command, checksums))
    contents = pictures | {
        "report.html": to_page(text, title(report), pictures).encode(),
        "report.md": text.encode(),
    }
    filed = {
        "files": [path_json(str(path)) for path in paths],
        "checksums": [{"path": path_json(path), "sha256": sha} for path, sha in checksums.items()],
        "written": {name: _sha256(content) for name, content in contents.items()},
    }
    contents[RESULTS] = json_line(report, filed)
    save({path: contents[path.name] for path in paths})
    return paths
