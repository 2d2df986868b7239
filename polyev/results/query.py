"""What to predict, checked before anything is fitted."""

import math
from dataclasses import dataclass, field

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import OptionError
from polyev.base.limits import CURVES, LEVEL, MAX_CURVE_VALUES, MAX_CURVES, MAX_GRID
from polyev.data.readings import XValues
from polyev.inference.options import check_count, check_level


@dataclass(frozen=True, eq=False)
class Query:
    """The options of `polyev predictive`.

    `grid` is (low, high, count). If x values came from a file, `given` has every row asked about,
    and `at` has those that are not blank.
    """

    at: Floats = field(default_factory=lambda: np.empty(0))
    grid: tuple[float, float, int] | None = None
    invert: Floats = field(default_factory=lambda: np.empty(0))
    level: float = LEVEL
    draws: int = CURVES
    given: XValues | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_count("--draws", self.draws, 0, MAX_CURVES)
        check_count("the number of --at values", len(self.at), 0, MAX_GRID)
        check_level(self.level)
        if self.grid is not None:
            low, high, count = self.grid
            check_count("the COUNT of --grid", count, 1, MAX_GRID)
            if not 0 <= high - low < math.inf or (low == high) != (count == 1):
                raise OptionError("--grid LO HI COUNT needs LO below HI, and at least 2 points.")
        points = len(self.at) or (self.grid[2] if self.grid else 0)
        if points * self.draws > MAX_CURVE_VALUES:
            raise OptionError(
                f"--draws times the number of points is past the limit of {MAX_CURVE_VALUES:,}. "
                "Lower one of them."
            )
