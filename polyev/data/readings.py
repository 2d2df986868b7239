"""The readings of unknown samples, which a calibration turns into values of x."""

from dataclasses import dataclass, field

from polyev.base.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Readings:
    """One entry for each row of a file of readings.

    Attributes
    ----------
    y : (n_rows,)
        The readings. One that is missing, or is written as ``<LOD`` or ``n.d.``, is NaN.
    samples
        The name of each row's sample, if a column was given for them.
    lines : (n_rows,)
        The line of each row in its file.
    other_columns
        The text of every column but the readings and the samples, by name.
    other_groups
        The groups that the file holds besides the one whose rows these are.
    """

    y: Floats
    samples: list[str] | None
    lines: Integers
    other_columns: dict[str, list[str]] = field(default_factory=dict)
    other_groups: tuple[str, ...] = ()
