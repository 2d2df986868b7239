"""Columns of labels, which split the rows into groups or choose among them."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from polyev.base.arrays import Flags, Integers
from polyev.base.errors import DataError
from polyev.readers.cells import UNCALCULATED, is_number, parse_cell, why_not_a_number
from polyev.readers.table import Cells


def tidy(label: str) -> str:
    """A label without padding, and with its spaces and accents written one way."""
    return unicodedata.normalize("NFC", " ".join(label.replace("\0", " ").split()))


class Labels:
    """A column's distinct labels as `names`, and for each row the index of its own in `codes`."""

    def __init__(self, cells: Cells, column: int) -> None:
        self._cells, self._column, texts = cells, column, cells.texts[column]
        found: dict[str, int] = {}
        code_of = {text: found.setdefault(tidy(text), len(found)) for text in dict.fromkeys(texts)}
        self.codes = np.fromiter(map(code_of.__getitem__, texts), np.int32, len(texts))
        self.names = list(found)
        if UNCALCULATED in found:
            cause = why_not_a_number(UNCALCULATED, cells.name(column))
            raise DataError(cause, cells.place(texts.index(UNCALCULATED)))

    def matching(self, value: str) -> list[int]:
        """The labels that a typed value means: the same number, else itself, in any case."""
        value, names = tidy(value), list(enumerate(self.names))
        if is_number(value) and len(value) < 16:  # longer identifiers may differ beyond a float
            number = parse_cell(value, "," in value)
            return [k for k, name in names if parse_cell(name, "," in name) == number]
        alike = [k for k, name in names if name.casefold() == value.casefold()]
        return alike if len(alike) == 1 else [k for k, name in names if name == value]

    def holding(self, values: Sequence[str]) -> Flags:
        """The rows that hold any of these values."""
        return np.isin(self.codes, [k for value in values for k in self.matching(value)])

    def check_filled(self, chosen: Flags) -> None:
        """Refuse a chosen row that has no label."""
        if "" in self.names and (empty := chosen & self.holding([""])).any():
            raise DataError(
                f"this row has no {self._cells.name(self._column)}, so its group is "
                "unknown. Write the label in every row, or leave this one out.",
                self._cells.place(int(empty.argmax())),
            )


def split_rows(cells: Cells, by: Sequence[int], chosen: Flags) -> dict[tuple[str, ...], Integers]:
    """All the rows of each combination of labels in which any is chosen, as they first appear."""
    if not by or not cells.n_rows:
        return {}
    columns = [Labels(cells, k) for k in by]
    for labels in columns:
        labels.check_filled(chosen)
    sequence = np.lexsort([labels.codes for labels in columns])
    changes = np.any([np.diff(labels.codes[sequence]) for labels in columns], axis=0)
    return {
        tuple(labels.names[labels.codes[rows[0]]] for labels in columns): rows
        for rows in sorted(np.split(sequence, np.flatnonzero(changes) + 1), key=lambda r: r[0])
        if chosen[rows].any()
    }
