"""The line of a file on which each row stands."""

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Integers
from polyev.base.records import Record


class LineNumbers(Record, frozen=True):
    """Runs of rows on consecutive lines, so that ten million rows need no array of their own.

    Attributes
    ----------
    first_rows, first_lines
        Where each run starts: the index of its row, from 0, and the number of its line, from 1.
    """

    first_rows: Integers = np.array([0])
    first_lines: Integers = np.array([1])

    @classmethod
    def from_lines(cls, lines: Integers) -> LineNumbers:
        """The runs in a rising array that gives the line of each row."""
        starts = np.flatnonzero(np.diff(lines, prepend=-1) != 1)
        return cls(starts, lines[starts])

    def at(self, rows: ArrayLike) -> Integers:
        """The line of each of these rows."""
        indices = np.asarray(rows, np.int64)
        runs = np.searchsorted(self.first_rows, indices, side="right") - 1
        return np.asarray(self.first_lines[runs] + indices - self.first_rows[runs])

    def subset(self, rows: Integers) -> LineNumbers:
        """The line numbers of a table that holds only these rows."""
        return self.from_lines(self.at(rows))
