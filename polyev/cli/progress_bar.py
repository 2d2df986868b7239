"""Shows a progress bar on a terminal, once work has run long enough to want one."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from polyev.base.progress import listener

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE = 1.0


class ProgressBar:
    """One bar on standard error, which shows the latest step reported to it."""

    def __init__(self) -> None:
        self._due = time.monotonic() + PATIENCE
        self._bar: Progress | None = None

    def __call__(self, label: str, fraction: float) -> None:
        if self._bar is None:
            if time.monotonic() < self._due or fraction >= 1:
                return
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn

            columns = ("{task.description}", BarColumn(), TaskProgressColumn())
            console = Console(stderr=True)
            self._bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
            self._bar.add_task(label, total=1)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=label, completed=fraction)

    def clear(self) -> None:
        """Take the bar off the screen, so that something else can be printed."""
        if self._bar is not None:
            self._bar.stop()
            self._bar, self._due = None, time.monotonic() + PATIENCE / 4


@contextmanager
def progress_bar() -> Iterator[ProgressBar]:
    """A bar that hears the core's progress, if standard error is a terminal."""
    bar = ProgressBar()
    token = listener.set(bar if sys.stderr and sys.stderr.isatty() else None)
    try:
        yield bar
    finally:
        bar.clear()
        listener.reset(token)
