"""What a fit is asked about: the readings of unknown samples, or the x values in a file."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError
from polyev.base.records import Record


class XValues(Record, frozen=True):
    """The x of each row of a file, NaN where it is blank, and the text of its other columns."""

    x: Floats
    other_columns: dict[str, list[str]]


class Readings(Record, frozen=True):
    """One entry for each row of a file of readings.

    Attributes
    ----------
    y : (n_rows,)
        The readings. One that is missing, or is written as ``<LOD`` or ``n.d.``, is NaN.
    samples
        The name of each row's sample, if a column was given for them.
    lines : (n_rows,)
        The place of each row in its file, which `unit` names.
    dilution, expected : (n_rows,)
        The factor by which each sample was diluted, and the result that it should give or NaN.
    other_columns
        The text of every other column, by name.
    other_groups
        The groups that the file holds besides the one whose rows these are.
    checksums
        The SHA-256 of the file, by its path.
    """

    y: Floats
    samples: list[str] | None
    lines: Integers
    dilution: Floats
    expected: Floats
    unit: str = "element"
    other_columns: Mapping[str, list[str]] = {}
    other_groups: tuple[str, ...] = ()
    checksums: Mapping[str, str] = {}

    def __post_init__(self) -> None:
        if (wrong := ~(np.isfinite(self.dilution) & (self.dilution > 0))).any():
            raise DataError(
                f"the dilution is {self.dilution[wrong][0]:g} but must be above zero. "
                "Give 10 for a tenfold dilution, and 1 for none.",
                f"{self.unit} {self.lines[wrong][0]}",
            )
        if (wrong := self.expected > self.expected_of_samples()[self.membership]).any():
            raise DataError(
                "this sample's readings differ in their expected result. Correct it, or give "
                "different samples different names.",
                f"{self.unit} {self.lines[wrong][0]}",
            )

    @cached_property
    def membership(self) -> Integers:
        """For each row, the index of its sample at its dilution. A row with no name is alone."""
        if self.samples is None:
            return np.arange(len(self.y))
        numbers: dict[object, int] = {}
        names = (name or row for row, name in enumerate(self.samples))
        keys = zip(names, self.dilution.tolist(), strict=True)
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)

    def expected_of_samples(self) -> Floats:
        """The expected result of each sample, which one of its rows is enough to state."""
        expected = np.full(self.membership.max(initial=-1) + 1, np.nan)
        np.fmin.at(expected, self.membership, self.expected)
        return expected
