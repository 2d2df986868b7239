"""Shares many small fits out among the cores."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from polyev.base.blocks import thread_count
from polyev.base.progress import listener
from polyev.cli.job import Task

# From this many small fits up, it pays to start a process on each core.
MANY, SMALL_BYTES, SMALL_ROWS = 16, 2**20, 20_000

_inherited: list[Any] = []


def share_out[T](
    work: Callable[[str | Task], Iterable[T]], items: Sequence[str | Task]
) -> Iterator[Iterable[T]]:
    """What `work` gives for each input or series in turn."""
    # Only on Linux is it both safe and quick to fork.
    is_many = len(items) >= MANY and all(map(_is_small, items))
    if not is_many or thread_count() == 1 or sys.platform != "linux":
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    yield work(items[0])  # which imports all that the others need, once
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(thread_count(), context, _start_worker, (work, items))
    try:
        yield from pool.map(_work_on, range(1, len(items)), chunksize=min(len(items) // MANY, 8))
    finally:
        pool.shutdown(cancel_futures=True)


def _is_small(item: str | Task) -> bool:
    if isinstance(item, Task):
        return item.data.n_points <= SMALL_ROWS
    return item != "-" and (not os.path.isfile(item) or os.path.getsize(item) <= SMALL_BYTES)


def _start_worker(*inherited: object) -> None:
    """A forked worker inherits the job, and leaves Ctrl-C and the progress bar to its parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    listener.set(None)
    _inherited[:] = inherited


def _work_on(index: int) -> list[Any]:
    work, items = _inherited
    return list(work(items[index]))
