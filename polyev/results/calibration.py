"""The result of `polyev calibrate`: the standards read back, the limits and the unknowns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError, listing
from polyev.checks.residuals import FitCheck, check_fit
from polyev.checks.warnings import find_warnings
from polyev.data.readings import Readings
from polyev.fitted import Fit
from polyev.prediction.calibration import Limits, find_limits
from polyev.prediction.inverse import Inverter
from polyev.prediction.predictor import reading
from polyev.results.base import Result
from polyev.results.equation import Equation, equation_of

Texts = NDArray[Any]  # dtype object, holding str or None
NO_READINGS = Readings(np.empty(0), None, np.empty(0, np.int64))


@dataclass(frozen=True, eq=False)
class Standards:
    """One entry for each level of x.

    Attributes
    ----------
    n, y
        The number of readings, and their mean.
    found, recovery
        The x that the curve gives for that mean, and that over the true x. NaN if there is none.
    """

    x: Floats
    n: Integers
    y: Floats
    found: Floats
    recovery: Floats


@dataclass(frozen=True, eq=False)
class Unknowns:
    """One entry for each reading, or for each sample with its readings averaged.

    Attributes
    ----------
    line
        Where its first reading stands in the file.
    x, lower, upper
        NaN if there is no one solution. An open end is infinite. If there are several solutions,
        the ends span them all.
    flag
        None, or ``missing``, ``no_solution``, ``ambiguous``, ``below_detection``,
        ``below_quantification`` or ``extrapolated``.
    """

    sample: Texts
    line: Integers
    n: Integers
    y: Floats
    x: Floats
    lower: Floats
    upper: Floats
    flag: Texts


@dataclass(frozen=True, eq=False)
class Calibration(Result):
    """The result of `polyev.calibrate`.

    Attributes
    ----------
    fit
        The equation of the best or the given degree.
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

    level: float
    standards: Standards
    limits: Limits
    unknowns: Unknowns
    readings: Readings = field(repr=False)
    # For each row of `readings`, the index of its unknown.
    membership: Integers = field(repr=False)
    check: FitCheck = field(repr=False)

    @cached_property
    def fit(self) -> Equation:
        return equation_of(self.fitted)

    @property
    def readings_given(self) -> bool:
        return self.readings is not NO_READINGS


def calibrate(fit: Fit, readings: Readings, level: float) -> Calibration:
    """Read the standards and the unknowns back through the fit."""
    single = Inverter(fit.predictor, reading, level)
    # Limits take x = 0 as a blank, which it is not on a log scale, among dates, or inside the data.
    has_blank = not fit.x_scale.log and fit.data.source.dates is None and single.low >= 0
    limits = find_limits(fit.predictor, single, level) if has_blank else Limits()
    membership = _membership(readings)
    unknowns = _unknowns(fit, single, readings, membership, limits, level)
    check = check_fit(fit.best.regression.factorisation, fit.best_degree)
    standards = _standards(fit, single)
    return Calibration(
        fit,
        find_warnings(fit, check),
        level,
        standards,
        limits,
        unknowns,
        readings,
        membership,
        check,
    )


def check_every_group_met(results: Sequence[Calibration]) -> None:
    """Refuse readings whose group is not among these calibrations, since they would be lost."""
    met = {result.data.source.group for result in results}
    left = [group for result in results[:1] for group in result.readings.other_groups]
    if left := [group for group in left if group not in met]:
        source = results[0].data.source
        raise DataError(
            f"there is no curve for the readings whose {source.by} is {listing(left)}. "
            "Check that name, and that it has standards which can be fitted.",
            path=source.path,
        )


def _standards(fit: Fit, inverter: Inverter) -> Standards:
    x, group, counts = np.unique(fit.data.x, return_inverse=True, return_counts=True)
    means = np.bincount(group, fit.points.y) / counts
    level, roots = inverter.roots(means)
    roots, found = fit.x_scale.back(roots), np.full(len(x), np.nan)
    nearest_last = np.argsort(-np.abs(roots - x[level]))
    found[level[nearest_last]] = roots[nearest_last]
    return Standards(x, counts, fit.y_scale.back(means), found, found / np.where(x, x, np.nan))


def _membership(readings: Readings) -> Integers:
    """Samples are numbered as they first appear. A row with no name is a sample by itself."""
    if readings.samples is None:
        return np.arange(len(readings.y))
    numbers: dict[str | int, int] = {}
    names = (name or row for row, name in enumerate(readings.samples))
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)


def _unknowns(
    fit: Fit,
    single: Inverter,
    readings: Readings,
    membership: Integers,
    limits: Limits,
    level: float,
) -> Unknowns:
    first = np.unique(membership, return_index=True)[1]
    present = ~np.isnan(readings.y)
    counts = np.bincount(membership[present], minlength=len(first))

    def mean(values: Floats) -> Floats:
        totals = np.bincount(membership[present], values[present], len(first))
        return np.asarray(totals / np.where(counts, counts, np.nan))

    shown = target = mean(readings.y)
    if fit.y_scale.log:  # a reading that has no log has no solution
        target = mean(np.log10(np.where(readings.y > 0, readings.y, np.nan)))
        shown = np.where(np.isnan(target) | (counts == 1), shown, fit.y_scale.back(target))
    x, lower, upper = np.full((3, len(first)), np.nan)
    solutions = np.zeros(len(first), np.int64)
    for count in np.unique(counts[counts > 0]).tolist():
        averaged = partial(reading, n_readings=count)
        inverter = single if count == 1 else Inverter(fit.predictor, averaged, level)
        roots = inverter.solve(np.where(counts == count, target, np.nan))
        solutions += np.bincount(roots.reading, minlength=len(first))
        x[roots.reading] = roots.x
        np.fmin.at(lower, roots.reading, roots.lower)
        np.fmax.at(upper, roots.reading, roots.upper)
    x[solutions > 1] = np.nan

    # The first that applies.
    flags = {
        "missing": counts == 0,
        "no_solution": solutions == 0,
        "ambiguous": solutions > 1,
        "below_detection": (x < (limits.detection or -np.inf)) & (x <= single.high),
        "below_quantification": (x < (limits.quantification or -np.inf)) & (x <= single.high),
        "extrapolated": (x < single.low) | (x > single.high),
    }
    flag, names = np.full((2, len(first)), None)
    for name, applies in reversed(flags.items()):
        flag[applies] = name
    if readings.samples is not None:
        names = np.array(readings.samples, object)[first]
    x, lower, upper = map(fit.x_scale.back, (x, lower, upper))
    return Unknowns(names, readings.lines[first], counts, shown, x, lower, upper, flag)
