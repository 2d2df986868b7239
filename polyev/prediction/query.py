"""What to predict, checked before any data are read."""

import math
from dataclasses import dataclass

from polyev.base.errors import OptionError
from polyev.base.limits import CURVES, LEVEL, MAX_CURVE_VALUES, MAX_CURVES, MAX_DEGREE, MAX_GRID
from polyev.inference.options import check_count


@dataclass(frozen=True)
class Query:
    """The options of `polyev predictive`. `grid` is (low, high, count)."""

    degree: int | None = None
    at: tuple[float, ...] = ()
    grid: tuple[float, float, int] | None = None
    invert: tuple[float, ...] = ()
    level: float = LEVEL
    draws: int = CURVES

    def __post_init__(self) -> None:
        check_count("--degree", self.degree, 0, MAX_DEGREE)
        check_count("--draws", self.draws, 0, MAX_CURVES)
        check_count("the number of --at values", len(self.at), 0, MAX_GRID)
        if not 0 < self.level < 1:
            raise OptionError(
                f"--level must lie between 0 and 1, as 0.95 does, not {self.level:g}."
            )
        named = {"--at": self.at, "--invert": self.invert, "--grid": (self.grid or ())[:2]}
        for name, values in named.items():
            if not all(map(math.isfinite, values)):
                raise OptionError(f"{name} must be given finite numbers.")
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
