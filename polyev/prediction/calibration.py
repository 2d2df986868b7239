"""The limits of a calibration, after DIN 32645 and ISO 11843, under any noise and any degree."""

from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.numerics.roots import find_roots
from polyev.prediction.curve import reading
from polyev.prediction.inverse import Inverter
from polyev.prediction.predictor import Predictor

# A value is quantified if the half-width of its interval is under this share of it.
QUANTIFIED = 1 / 3
# The shares of the top standard between which the quantification limit is sought.
SOUGHT = np.geomspace(1e-9, 4, 49)


@dataclass(frozen=True)
class Limits:
    """In x, for one reading. Each is None where there is none.

    Attributes
    ----------
    decision
        Where the curve equals a blank's one-sided limit. A blank reads beyond it only rarely.
    detection
        Where a reading's one-sided limit on the other side equals that.
    quantification
        The least x whose two-sided interval has a half-width of x/3.
    """

    decision: float | None = None
    detection: float | None = None
    quantification: float | None = None


def find_limits(predictor: Predictor, two_sided: Inverter, level: float) -> Limits:
    """The limits, taking x = 0 as the blank. `two_sided` inverts one reading at `level`."""
    if two_sided.flat or level <= 0.5:
        return Limits()
    one_sided = Inverter(predictor, reading, 2 * level - 1)
    return Limits(*decision_and_detection(one_sided), _quantification(two_sided))


def decision_and_detection(one_sided: Inverter) -> tuple[float | None, float | None]:
    """Those two limits, from an inverter whose interval ends at the one-sided limits."""
    first, last = one_sided.centre(np.array([one_sided.low, one_sided.high]))
    if (blank := one_sided.predictor.at_zero()) is None:
        return None, None
    tail = 1 - one_sided.tail if last > first else one_sided.tail
    roots = one_sided.solve(blank.quantiles(one_sided.quantity, np.zeros(1), [tail])[0])
    if not len(positive := np.flatnonzero(roots.x > 0)):
        return None, None
    decision, upper = float(roots.x[positive[0]]), float(roots.upper[positive[0]])
    return decision, upper if np.isfinite(upper) else None


def _quantification(inverter: Inverter) -> float | None:
    def margin(log_x: Floats, _: Integers | None = None) -> Floats:
        """How far the half-width is below a third of x, in logs."""
        x = np.exp(log_x)
        lower, upper = inverter.ends(x, inverter.centre(x))
        return np.asarray(-np.log(np.clip((upper - lower) / (2 * QUANTIFIED * x), 1e-30, 1e30)))

    log_x = np.log(inverter.high * SOUGHT)
    margins = margin(log_x)
    if not (first := int((margins > 0).argmax())):
        return None
    low, high = log_x[first - 1 : first], log_x[first : first + 1]
    return float(np.exp(find_roots(margin, (low, high), high - margins[first], 1.0, 1e-7)[0]))
