"""Results as tables of text, which the terminal and the report both draw."""

import re
from collections.abc import Mapping, Sequence

from polyev.base.records import Record


class Table(Record, frozen=True):
    """Plain text in rows. The columns in `words` are set left, and row `best` stands out.

    Where each column has a best row of its own, `winners` gives them by header instead.
    The columns in `spare` may be left out, in that sequence, where there is no room.
    """

    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    best: int | None = None
    words: tuple[int, ...] = ()
    spare: tuple[int, ...] = ()
    winners: Mapping[str, int] = {}

    def stands_out(self, row: int, column: int) -> bool:
        """Whether a cell is to be set in bold."""
        return row == self.winners.get(self.headers[column], self.best)


def short(name: str) -> str:
    """A user's name, with any word cut that is too long for a header."""
    return re.sub(r"(\S{13})\S{4,}", r"\1...", name)


def probability_cell(value: float | None) -> str:
    """Four decimals that never round to impossibility or certainty."""
    text = "-" if value is None else f"{value:.4f}"
    return {"0.0000": "<0.0001", "1.0000": ">0.9999"}.get(text, text)
