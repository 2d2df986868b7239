"""The result of `polyev calibrate`: the standards read back, the limits and the unknowns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.checks.warnings import find_warnings
from polyev.data.readings import Readings
from polyev.fitted import Fit
from polyev.prediction.calibration import Limits, find_limits
from polyev.prediction.curve import reading
from polyev.prediction.inverse import Inverter
from polyev.results.base import Result
from polyev.results.unknowns import Unknowns, by_group, read_back, share

_NO_READINGS = Readings(np.empty(0), None, np.empty(0, np.int64), np.empty(0), np.empty(0))


@dataclass(frozen=True, eq=False)
class Standards:
    """One entry for each level of x.

    Attributes
    ----------
    n, y
        The number of readings, and their mean.
    found, recovery
        The x that the curve gives for that mean, and that over the true x. NaN if there is none.
    rsd
        The sd of the readings over their mean.
    """

    x: Floats
    n: Integers
    y: Floats
    found: Floats
    recovery: Floats
    rsd: Floats


@dataclass(frozen=True, eq=False)
class Calibration(Result):
    """The result of `polyev.calibrate`.

    Attributes
    ----------
    standards, unknowns
        Tables, with an array for each key of the JSON.
    limits
        The `decision`, `detection` and `quantification` limits, in x.

    Examples
    --------
    >>> result = polyev.calibrate(polyev.load("data/calibration.csv"), [0.5, 0.013])
    >>> result.unknowns.x.round(1).tolist(), result.unknowns.flag.tolist()
    ([16.5, 0.0], [None, 'below_detection'])
    """

    command = "calibrate"
    level: float
    standards: Standards
    limits: Limits
    unknowns: Unknowns
    readings: Readings | None = field(repr=False)

    @property
    def columns(self) -> dict[str, Any]:
        """The unknowns, as `pandas.DataFrame` takes them."""
        return self.unknowns.columns


def calibrate(fit: Fit, readings: Readings | None, level: float) -> Calibration:
    """Read the standards and the unknowns back through the fit."""
    single = Inverter(fit.predictor, reading, level)
    # Limits take x = 0 as a blank, which it is not on a log scale, among dates, or inside the data.
    has_blank = not fit.x_scale.log and fit.data.source.dates is None and fit.x_range[0] >= 0
    limits = find_limits(fit.predictor, single, level) if has_blank else Limits()
    unknowns = read_back(fit, readings or _NO_READINGS, level, limits)
    warnings = find_warnings(fit, fit)
    return Calibration(fit, warnings, level, _standards(fit, single), limits, unknowns, readings)


def _standards(fit: Fit, inverter: Inverter) -> Standards:
    x, group = np.unique(fit.data.x, return_inverse=True)
    counts, means, spread = by_group(group, fit.data.y)
    fitted_means = by_group(group, fit.points.y)[1]
    level, roots = inverter.roots(fitted_means)
    roots, found = fit.x_scale.back(roots), np.full(len(x), np.nan)
    nearest_last = np.argsort(-np.abs(roots - x[level]))
    found[level[nearest_last]] = roots[nearest_last]
    y, rsd = fit.y_scale.back(fitted_means), share(spread, np.abs(means))
    return Standards(x, counts, y, found, share(found, x), rsd)
