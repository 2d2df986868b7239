"""Lets long loops say how far they are, without knowing who listens."""

from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar

# Called with a label and the fraction done. The command line installs one on a terminal.
listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def advance(label: str, fraction: float) -> None:
    """Tell the listener, if there is one."""
    if tell := listener.get():
        tell(label, fraction)


def track[T](items: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Yield the items, and report progress after each."""
    for done, item in enumerate(items, 1):
        yield item
        advance(label, done / total)
