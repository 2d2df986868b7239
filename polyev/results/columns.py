"""Predictions as named columns, for a data frame, CSV and JSON."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyev.base.arrays import Floats
from polyev.data.dates import FURTHEST, MICROSECONDS, SECOND, STEPS, USUAL_STEP, DateAxis
from polyev.data.readings import XValues
from polyev.fitted import Prediction


def columns_of(
    points: Prediction, dates: DateAxis | None, given: XValues | None = None
) -> dict[str, NDArray[Any]]:
    """Each array by name, after ``date`` if x is dates."""
    vectors = {k: v for k, v in vars(points).items() if isinstance(v, np.ndarray) and v.ndim == 1}
    arrays = {name: with_blanks(vector, given) for name, vector in vectors.items()}
    return arrays if dates is None else {"date": moments(dates, arrays["x"])} | arrays


def with_blanks(column: NDArray[Any], given: XValues | None) -> NDArray[Any]:
    """The values of the points, spread over the rows that were given. A blank is NaN or None."""
    if given is None or len(given.x) == len(column):
        return column
    whole = np.full(len(given.x), np.nan if column.dtype.kind == "f" else None)
    whole[~np.isnan(given.x)] = column
    return whole


def moments(dates: DateAxis, x: Floats) -> NDArray[np.datetime64]:
    """The dates at many x, each as `DateAxis.to_text` would give it, or NaT."""
    elapsed = x * MICROSECONDS[dates.unit]
    known = np.abs(elapsed) < FURTHEST
    elapsed = np.where(known, elapsed, 0)
    slack = (4 * np.spacing(np.abs(elapsed))).astype(np.int64)
    counts = elapsed.round().astype(np.int64) + dates.to_datetime64(0).astype(np.int64) + slack
    counts -= counts % np.where(counts % SECOND <= 2 * slack, SECOND, STEPS[USUAL_STEP[dates.unit]])
    return np.where(known, counts.astype("datetime64[us]"), np.datetime64("NaT", "us"))
