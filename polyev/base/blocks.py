"""Runs array work in cache-sized blocks, on several cores, in constant memory."""

import os
from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from polyev.base.progress import track

ROWS = 8192
# Between NumPy calls the threads queue for the interpreter, so more of them gain nothing.
MAX_THREADS = 4


def map_blocks[T](work: Callable[[slice], T], total: int, label: str, size: int = 0) -> Iterator[T]:
    """Yield ``work(block)`` for consecutive slices of ``range(total)``.

    The slices and the sequence of results are the same however many cores there are.
    """
    # Many rows take larger blocks, whose threads wait less for the interpreter.
    size = size or min(max(total // 16, ROWS), 4 * ROWS)
    starts = range(0, total, size)
    blocks = (slice(start, min(start + size, total)) for start in starts)
    if len(starts) <= 1:
        return map(work, blocks)
    # Once glibc has freed this much at once, it reuses freed memory and faults in no fresh pages.
    np.empty(30_000_000, np.uint8)
    threaded = len(starts) >= 4 and (threads := thread_count()) > 1
    results = _in_threads(work, blocks, threads) if threaded else map(work, blocks)
    return track(results, len(starts), label)


def thread_count() -> int:
    """How many threads to use: the cores that this process may run on, up to MAX_THREADS."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def _in_threads[T](
    work: Callable[[slice], T], blocks: Iterator[slice], threads: int
) -> Iterator[T]:
    from concurrent.futures import Future, ThreadPoolExecutor

    # Only a few blocks are queued at a time, so that Ctrl-C has little to wait for.
    pending: deque[Future[T]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            try:
                pending.append(pool.submit(work, block))
            except RuntimeError as error:  # no room for a thread's stack
                raise MemoryError from error
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
