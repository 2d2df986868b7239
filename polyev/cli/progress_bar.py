"""Shows a progress bar on a terminal, once work has run long enough to want one."""

import sys
import time
from typing import TYPE_CHECKING, Self

from polyev.base.progress import listener

if TYPE_CHECKING:
    from rich.progress import Progress

PATIENCE = 1.0


class ProgressBar:
    """One bar that shows the core's latest progress, if standard error is a terminal."""

    _bar: Progress | None = None

    def __enter__(self) -> Self:
        self._due = time.monotonic() + PATIENCE
        listener.set(self if sys.stderr and sys.stderr.isatty() else None)
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
        listener.set(None)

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
