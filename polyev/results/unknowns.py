"""The unknowns of a calibration: each sample's readings, averaged, read back and flagged."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyev.base.arrays import Flags, Floats, Integers, distinct
from polyev.data.readings import Readings
from polyev.data.transform import LN10
from polyev.fitted import Fit
from polyev.numerics.distributions.tails import UNUSUAL, f_tail
from polyev.prediction.calibration import Limits, decision_and_detection
from polyev.prediction.curve import reading
from polyev.prediction.inverse import Inverter
from polyev.results.residuals import noise_sd_at

Texts = NDArray[Any]  # dtype object, holding str or None


@dataclass(frozen=True, eq=False)
class Unknowns:
    """One entry for each reading, or for each sample and dilution with its readings averaged.

    Attributes
    ----------
    line
        Where its first reading stands in the file.
    x, lower, upper
        NaN if there is no one solution. An open end is infinite. If there are several solutions,
        the ends span them all.
    flag
        None, or ``missing``, ``ambiguous``, ``no_solution``, ``inconsistent``,
        ``below_detection``, ``below_quantification`` or ``extrapolated``.
    rsd
        The sd of the readings over their mean.
    result, result_lower, result_upper, recovery
        x and its interval times the `dilution`, and the result over the `expected` one.
    """

    sample: Texts
    line: Integers
    n: Integers
    y: Floats
    x: Floats
    lower: Floats
    upper: Floats
    flag: Texts
    rsd: Floats
    dilution: Floats
    result: Floats
    result_lower: Floats
    result_upper: Floats
    expected: Floats
    recovery: Floats

    @property
    def columns(self) -> dict[str, Any]:
        """Each attribute by name, as `pandas.DataFrame` takes them."""
        return dict(vars(self))


def by_group(group: Integers, values: Floats) -> tuple[Integers, Floats, Floats]:
    """The number, the mean and the sd of the values in each group. NaN counts as no value."""
    present = ~np.isnan(values)
    counts = np.bincount(group, present).astype(np.int64)
    means = share(np.bincount(group, np.where(present, values, 0)), counts)
    squares = np.bincount(group, np.where(present, values - means[group], 0) ** 2)
    return counts, means, np.sqrt(share(squares, np.maximum(counts - 1, 0)))


def share(parts: NDArray[Any], wholes: NDArray[Any]) -> Floats:
    """Each part over its whole, or NaN where that is zero."""
    return np.asarray(parts / np.where(wholes == 0, np.nan, wholes))


def without_curve(readings: Readings) -> Unknowns:
    """The readings of a series whose standards are absent, or cannot be fitted."""
    counts, means, _ = by_group(readings.membership, readings.y)
    nothing = np.full((3, len(counts)), np.nan)
    return _unknowns(readings, means, nothing, {"missing": counts == 0, "no_solution": counts > 0})


def read_back(fit: Fit, readings: Readings, level: float, limits: Limits) -> Unknowns:
    """The x of each sample, with its interval and its flag."""
    counts, shown, spread = by_group(readings.membership, readings.y)
    target = shown
    if fit.y_scale.log:  # a reading that has no log has no solution
        logs = np.log10(np.where(readings.y > 0, readings.y, np.nan))
        with_logs, target, spread = by_group(readings.membership, logs)
        target[with_logs < counts] = np.nan
        shown = np.where(np.isnan(target) | (counts == 1), shown, fit.y_scale.back(target))
    x, lower, upper = np.full((3, len(counts)), np.nan)
    ambiguous, blank = np.zeros((2, len(counts)), bool)
    for count in distinct(counts[counts > 0]).tolist():
        own, averaged = counts == count, partial(reading, n_readings=count)
        inverter, decision = Inverter(fit.predictor, averaged, level), None
        if limits.decision is not None:
            one_sided = Inverter(fit.predictor, averaged, 2 * level - 1)
            decision = decision_and_detection(one_sided)[0]
        found = _solve(fit, inverter, target[own], level, decision)
        x[own], lower[own], upper[own], ambiguous[own], blank[own] = found
    low, high = fit.points.x.min(), fit.points.x.max()
    flags = {
        "missing": counts == 0,
        "ambiguous": ambiguous,
        "no_solution": np.isnan(x) & ~blank,
        "inconsistent": _inconsistent(fit, x, counts, spread),
        "below_detection": blank,
        "below_quantification": (x < (limits.quantification or -np.inf)) & (x <= high),
        "extrapolated": (x < low) | (x > high),
    }
    return _unknowns(readings, shown, fit.x_scale.back(np.array([x, lower, upper])), flags)


def _solve(
    fit: Fit, inverter: Inverter, y: Floats, level: float, decision: float | None
) -> tuple[Floats, Floats, Floats, Flags, Flags]:
    """The x of each reading and its interval, whether it is ambiguous, and whether it may be blank.

    It is ambiguous if it has several x or lies on a plateau, unless all those are as a blank's.
    """
    ends = np.array([inverter.low, inverter.high])
    roots, (first, last) = inverter.solve(y), inverter.centre(ends)
    # A curve that turns round outside the standards meets readings that lie past their other end.
    is_low = np.abs(y - first) <= np.abs(y - last)
    kept = ~roots.extrapolated | ((roots.x < ends[0]) == is_low[roots.reading])
    which = roots.reading[kept]
    x, lower, upper = np.full((3, len(y)), np.nan)
    np.fmax.at(x, which, roots.x[kept])
    np.fmin.at(lower, which, roots.lower[kept])
    np.fmax.at(upper, which, roots.upper[kept])
    ambiguous = np.bincount(which, minlength=len(y)) > 1
    slopes, blank = fit.slope(fit.x_range, level), np.zeros(len(y), bool)
    if decision is not None:
        blank = np.where(np.isnan(x), is_low & np.isfinite(y), (x < decision) & (x <= ends[1]))
    levelled = (slopes.slope_lower <= 0) & (slopes.slope_upper >= 0) & (not inverter.flat)
    for end in ends[levelled, None]:
        # Noise can carry a reading on a plateau to where the curve itself never goes.
        near = np.isnan(lower) & (y >= inverter.lower(end)) & (y <= inverter.upper(end))
        lower[near], upper[near] = inverter.ends(end.repeat(near.sum()), y[near])
    ambiguous |= levelled[0] & (lower < ends[0]) & (decision is None)
    ambiguous = (ambiguous & ~blank) | (levelled[1] & (upper > ends[1]))
    x[ambiguous] = np.nan
    return x, lower, upper, ambiguous, blank


def _inconsistent(fit: Fit, x: Floats, counts: Integers, spread: Floats) -> Flags:
    """The F test of each sample's variance against that of the noise at its x."""
    tested = (spread > 0) & np.isfinite(fit.x_scale.back(x))
    if not tested.any():
        return tested
    # Past the standards the noise may go on growing, which a prediction there allows for.
    new = fit.predict(fit.x_scale.back(x[tested]))
    predicted = np.sqrt(np.maximum(new.sd**2 - new.curve_sd**2, 0))
    predicted /= LN10 * new.mean if fit.y_scale.log else 1
    sd = np.maximum(noise_sd_at(fit, new.x), predicted)
    ratios = (spread[tested] / np.maximum(sd, 1e-100 * spread[tested])) ** 2
    dof, pairs = _noise_dof(fit), zip(ratios, counts[tested], strict=True)
    tested[tested] = [f > 1 and f_tail(float(f), int(n) - 1, dof) < UNUSUAL for f, n in pairs]
    return tested


def _noise_dof(fit: Fit) -> float:
    """The degrees of freedom of the noise's estimated variance. Its growth costs one."""
    kinds = fit.noise.kinds
    if fit.model.noise.sigma is not None and not {"scatter", "growing"} & set(kinds):
        return 1e4  # as good as known
    sound = np.delete(fit.data.x, fit.stray_rows)
    independent = len(distinct(sound) if "replicates" in kinds else sound)
    return max(independent - fit.n_coefficients - ("growing" in kinds), 1)


def _unknowns(readings: Readings, y: Floats, found: Floats, flags: dict[str, Flags]) -> Unknowns:
    """`found` is x, lower and upper, as (3, count). Each gets the first flag that applies."""
    first = np.unique(readings.membership, return_index=True)[1]
    counts, means, spread = by_group(readings.membership, readings.y)
    flag, names = np.full((2, len(first)), None)
    for name, applies in reversed(flags.items()):
        flag[applies] = name
    if readings.samples is not None:
        names = np.array(readings.samples, object)[first]
    dilution, expected = readings.dilution[first], readings.expected_of_samples()
    results, rsd = found * dilution, share(spread, np.abs(means))
    measured = names, readings.lines[first], counts, y, found[0], found[1], found[2], flag, rsd
    scaled = dilution, results[0], results[1], results[2], expected, share(results[0], expected)
    return Unknowns(*measured, *scaled)
