"""What is known about the noise, and where that came from."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError
from polyev.base.limits import EXERCISE_SIGMA
from polyev.data.dataset import Dataset
from polyev.inference.options import Options


@dataclass(frozen=True, eq=False)
class Noise:
    """Point i has standard deviation ``sigma / weight_i``.

    Attributes
    ----------
    sigma
        The standard deviation at weight 1, or None if it is unknown.
    source
        ``--sigma``, ``data``, ``exercise`` or ``none``.
    errors : None or (n_points,)
        The error bars. A point's weight is ``unit / error``.
    unit
        The median error bar, or 1 without error bars.
    """

    sigma: float | None
    source: str
    errors: Floats | None = field(default=None, repr=False)
    unit: float = 1.0

    @property
    def kind(self) -> str:
        """``known``, ``unknown``, ``per-point`` or ``relative``."""
        if self.errors is None:
            return "unknown" if self.sigma is None else "known"
        return "relative" if self.sigma is None else "per-point"

    def weights(self, rows: slice | Integers) -> Floats | float:
        """The weights of some rows."""
        return 1.0 if self.errors is None else self.unit / self.errors[rows]

    @cached_property
    def log_weight(self) -> float:
        """The sum of the logs of all weights."""
        return 0.0 if self.errors is None else float(np.log(self.weights(slice(None))).sum())

    def log_likelihood(self, rss: float, n_points: int) -> float:
        """The Gaussian log density of weighted residuals; σ² is rss / n if it is unknown."""
        variance = rss / n_points if self.sigma is None else self.sigma**2
        return self.log_weight - (n_points * math.log(2 * math.pi * variance) + rss / variance) / 2


def resolve_noise(data: Dataset, options: Options) -> Noise:
    """The first that applies: the option, the data's own, the exercise's, or unknown."""
    if options.sigma is not None:
        return Noise(float(options.sigma), "--sigma")
    if isinstance(data.sigma, np.ndarray):
        unit = float(np.median(data.sigma))
        return Noise(None if options.relative_errors else unit, "data", data.sigma, unit)
    if data.sigma is not None:
        return Noise(None if options.relative_errors else data.sigma, "data")
    if options.relative_errors:
        raise DataError(
            "--relative-errors needs error bars, and there are none. "
            "Name their column with --y-error, or drop the option."
        )
    return Noise(EXERCISE_SIGMA, "exercise") if data.coefficients else Noise(None, "none")
