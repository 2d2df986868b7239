"""Names for the kinds of array that the core passes around, and two quick helpers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Decimals = NDArray[Any]  # dtype object, holding decimal.Decimal


def distinct(*arrays: ArrayLike) -> NDArray[Any]:
    """The distinct values, ascending. `numpy.unique` imports `numpy.ma`, which takes 10 ms."""
    values = np.sort(np.concatenate([np.ravel(array) for array in arrays]))
    return values[np.append(True, values[1:] != values[:-1])] if len(values) else values


def median(values: Floats) -> float:
    """As `numpy.median`, which imports `numpy.ma` too."""
    middle = [(len(values) - 1) // 2, len(values) // 2]
    return float(np.partition(values, middle)[middle].mean())
