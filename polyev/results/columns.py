"""Predictions as named columns, for a data frame, CSV and JSON."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyev.data.dates import DateAxis
from polyev.data.readings import XValues
from polyev.fitted import Prediction


def columns_of(
    points: Prediction, dates: DateAxis | None, given: XValues | None = None
) -> dict[str, NDArray[Any]]:
    """Each array by name, after ``date`` if x is dates."""
    vectors = {k: v for k, v in vars(points).items() if isinstance(v, np.ndarray) and v.ndim == 1}
    arrays = {name: with_blanks(vector, given) for name, vector in vectors.items()}
    return arrays if dates is None else {"date": dates.to_dates(arrays["x"])} | arrays


def with_blanks(column: NDArray[Any], given: XValues | None) -> NDArray[Any]:
    """The values of the points, spread over the rows that were given. A blank is NaN or None."""
    if given is None or len(given.x) == len(column):
        return column
    whole = np.full(len(given.x), np.nan if column.dtype.kind == "f" else None)
    whole[~np.isnan(given.x)] = column
    return whole
