"""Sobol points. They are made here because importing scipy.stats takes longer than the job."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from polyev.base.arrays import Floats

BITS = 32
Words = NDArray[np.uint32]

# For dimensions 2 to 31: a primitive polynomial over GF(2), written in binary, and its first
# direction numbers. The values are those of Joe and Kuo (2008).
_SEEDS = (
    (3, 1),
    (7, 1, 3),
    (11, 1, 3, 1),
    (13, 1, 1, 1),
    (19, 1, 1, 3, 3),
    (25, 1, 3, 5, 13),
    (37, 1, 1, 5, 5, 17),
    (41, 1, 1, 5, 5, 5),
    (47, 1, 1, 7, 11, 19),
    (55, 1, 1, 5, 1, 1),
    (59, 1, 1, 1, 3, 11),
    (61, 1, 3, 5, 5, 31),
    (67, 1, 3, 3, 9, 7, 49),
    (91, 1, 1, 1, 15, 21, 21),
    (97, 1, 3, 1, 13, 27, 49),
    (103, 1, 1, 1, 15, 7, 5),
    (109, 1, 3, 1, 15, 13, 25),
    (115, 1, 1, 5, 5, 19, 61),
    (131, 1, 3, 7, 11, 23, 15, 103),
    (137, 1, 3, 7, 13, 13, 15, 69),
    (143, 1, 1, 3, 13, 7, 35, 63),
    (145, 1, 3, 5, 9, 1, 25, 53),
    (157, 1, 3, 1, 13, 9, 35, 107),
    (167, 1, 3, 1, 5, 27, 61, 31),
    (171, 1, 1, 5, 11, 19, 41, 61),
    (185, 1, 3, 5, 3, 3, 13, 69),
    (191, 1, 1, 7, 13, 1, 19, 1),
    (193, 1, 3, 7, 5, 13, 19, 59),
    (203, 1, 1, 3, 9, 25, 29, 41),
    (211, 1, 3, 5, 13, 23, 1, 55),
)


@cache
def _directions(dimension: int) -> Words:
    numbers = [1] * BITS
    if dimension:
        polynomial, *numbers = _SEEDS[dimension - 1]
        span = len(numbers)
        while len(numbers) < BITS:
            value = numbers[-span]
            for back in range(1, span + 1):
                if polynomial >> (span - back) & 1:
                    value ^= numbers[-back] << back
            numbers.append(value)
    return np.array([value << (BITS - 1 - bit) for bit, value in enumerate(numbers)], np.uint32)


def random_shifts(generator: np.random.Generator, dimensions: int, count: int) -> Words:
    """Digital shifts, (dimensions, count). Each makes an independent, unbiased set of points."""
    return generator.integers(2**BITS, size=(dimensions, count), dtype=np.uint32)


def points(rows: slice, shifts: Words) -> Floats:
    """Points `rows` of the sequence under each shift, as (dimensions, shifts × rows), in (0, 1).

    The number of rows must be a power of two that divides their start.
    """
    directions = np.array([_directions(dimension) for dimension in range(len(shifts))])
    start = [bit for bit in range(BITS) if rows.start >> bit & 1]
    words = np.bitwise_xor.reduce(directions[:, start], axis=1, keepdims=True)
    for bit in range((rows.stop - rows.start).bit_length() - 1):
        words = np.hstack([words, words ^ directions[:, bit, None]])
    shifted = words[:, None, :] ^ shifts[:, :, None]
    return np.asarray((shifted.reshape(len(shifts), -1) + 0.5) / 2.0**BITS)
