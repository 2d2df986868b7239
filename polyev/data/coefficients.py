"""Supplied coefficients: checking them, and noticing when they run the wrong way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.base.limits import MAX_DEGREE
from polyev.data.dataset import Dataset

# One way of reading a set of coefficients is plainly right if its summed RSS is this much smaller.
PLAINLY_BETTER = 100
SAMPLE = 10_000

# Each way in which a source can be read as one vector per degree. Usually there is one.
Interpretations = list[list[Floats]]


def with_coefficients(
    data: Dataset, interpretations: Interpretations, descending: bool | None
) -> Dataset:
    """The dataset with its coefficients attached, if there are any and it could be read.

    `descending` says whether each vector starts at the highest power. None takes them as
    ascending, but refuses if they fit far better reversed.
    """
    if not interpretations or data.read_error is not None:
        return data
    if data.without_error_bars is not None:
        whole = with_coefficients(data.without_error_bars, interpretations, descending)
        return replace(data, coefficients=whole.coefficients, without_error_bars=whole)
    for vectors in interpretations:
        _check(vectors)
    if descending:
        interpretations = [_reversed(vectors) for vectors in interpretations]
    chosen = interpretations[0]
    if descending is None or len(interpretations) > 1:
        sums = [_summed_rss(data, vectors) for vectors in interpretations]
        if descending is None:
            backwards = min(_summed_rss(data, _reversed(vectors)) for vectors in interpretations)
            if PLAINLY_BETTER * backwards < min(sums):
                raise DataError(
                    "the coefficients fit far better reversed, as polyfit writes them. Give "
                    "--descending if they start at the highest power, or --ascending if they do "
                    "start at the constant."
                )
        if sum(total <= PLAINLY_BETTER * min(sums) for total in sums) > 1:
            raise DataError(
                "the matrix of coefficients could hold one degree per row or one per column. "
                "Save it as a cell array or a list of lists."
            )
        chosen = interpretations[int(np.argmin(sums))]
    return replace(data, coefficients={len(b) - 1: b for b in sorted(chosen, key=len)})


def _check(vectors: Sequence[Floats]) -> None:
    lengths = [len(vector) for vector in vectors]
    if not lengths or not min(lengths):
        raise DataError("a set of coefficients is empty. Give at least a constant in each.")
    for number, vector in enumerate(vectors, 1):
        degree = len(vector) - 1
        if degree > MAX_DEGREE:
            raise DataError(
                f"coefficient vector {number} has degree {degree:,}, past the limit of "
                f"{MAX_DEGREE}. Remove it."
            )
        if not np.isfinite(vector).all():
            raise DataError(
                f"coefficient vector {number} has a missing or infinite value at position "
                f"{np.isfinite(vector).argmin() + 1}. Fill it in."
            )
        if (first := lengths.index(len(vector)) + 1) < number:
            raise DataError(
                f"coefficient vectors {first} and {number} both have degree {degree}. "
                "Give one vector for each degree."
            )


def _reversed(vectors: Sequence[Floats]) -> list[Floats]:
    return [vector[::-1] for vector in vectors]


def _summed_rss(data: Dataset, vectors: Sequence[Floats]) -> float:
    """A rough RSS, which is enough to tell a factor of 100."""
    rows = slice(None, None, 1 + data.n_points // SAMPLE)
    with np.errstate(over="ignore", invalid="ignore"):
        total = sum(
            ((np.polyval(b[::-1], data.x[rows]) - data.y[rows]) ** 2).sum() for b in vectors
        )
    return float(np.nan_to_num(total, nan=np.inf, posinf=np.inf))
