"""The columns of the design, and one pass over the rows that reduces them to small matrices."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from polyev.algebra.sample import Sample
from polyev.base.arrays import Floats, Integers
from polyev.base.blocks import ROWS, map_blocks
from polyev.base.records import Record
from polyev.numerics.basis import Basis
from polyev.numerics.tall import UNEXPLAINED, Preconditioner
from polyev.numerics.whitening import Whitening, markov_whitening
from polyev.shapes.base import Axis, Columns, Shape
from polyev.terms.base import Setting, Stage

# Under correlated noise a block is read with this many rows on each side. The slowest filter has
# then forgotten all but e^−32 of what lies further off.
OVERLAP = 1024


class Design(Record, frozen=True):
    """The shapes' columns, then the polynomial's, and last y − `offset`."""

    parts: tuple[Columns, ...]
    axis: Axis
    basis: Basis
    offset: float

    @cached_property
    def starts(self) -> list[int]:
        """The first column of each part, and then of the polynomial."""
        return list(accumulate((part.count for part in self.parts), initial=0))

    @property
    def last_columns(self) -> int:
        """How many columns the polynomial and y have."""
        return self.basis.degree + 2 - self.basis.origin

    @property
    def count(self) -> int:
        return self.starts[-1] + self.last_columns

    def columns(self, parts: Sequence[Columns]) -> Integers:
        """The columns of some of the parts, with the polynomial's and y."""
        places = [self.parts.index(part) for part in parts]
        spans = [np.arange(self.starts[k], self.starts[k + 1]) for k in places]
        return np.concatenate([*spans, np.arange(self.starts[-1], self.count)])

    def values(self, x: Floats, y: Floats) -> tuple[Integers, Floats]:
        """The columns that are not 0 in some rows, and their values : (columns, len(x))."""
        found = [part.values(x, self.axis) for part in self.parts]
        firsts = [start + first for start, (first, _) in zip(self.starts, found, strict=False)]
        spans = [np.arange(k, k + len(some)) for k, (_, some) in zip(firsts, found, strict=True)]
        columns = np.concatenate([*spans, np.arange(self.starts[-1], self.count)])
        # Through the origin the constant has no column. The spare first row makes room for it.
        values, origin = np.empty((len(columns) + 1, len(x))), int(self.basis.origin)
        self.basis.fill(values[-self.last_columns - origin : -1], self.axis.along(x))
        np.subtract(y, self.offset, out=values[-1])
        if found:
            np.concatenate([some for _, some in found], out=values[1 : -self.last_columns])
        return columns, values[1:]


def parts_of(setting: Setting) -> tuple[Columns, ...]:
    """The columns of a setting's shapes."""
    return tuple(part for term in setting.of(Shape) for part in term.columns)


def map_overlapping[T](
    work: Callable[[slice, slice], T], count: int, correlated: bool, label: str
) -> Iterator[T]:
    """Yield ``work(read, own)`` for each block: the rows to read, and its own among those."""
    overlap = OVERLAP * correlated

    def with_overlap(rows: slice) -> T:
        read = slice(max(rows.start - overlap, 0), min(rows.stop + overlap, count))
        return work(read, slice(rows.start - read.start, rows.stop - read.start))

    return map_blocks(with_overlap, count, label, 2 * ROWS if correlated else 0)


class Reduced(Record, frozen=True):
    """All that the evidence needs of a design under one noise, whatever the number of rows.

    Whitened, the polynomial's columns and y are Q·`triangle`, and the shapes' columns are Z.

    Attributes
    ----------
    gram : (design.count, design.count)
        [Z, Q]ᵀ·[Z, Q].
    log_det, precision
        log det C, and the mean of the diagonal of C⁻¹.
    """

    design: Design
    triangle: Floats
    gram: Floats
    log_det: float
    precision: float


def reduce(sample: Sample, design: Design, noises: Sequence[Setting]) -> list[Reduced]:
    """Reduce the design under several noises, all of which are correlated or none."""
    last, gram = design.last_columns, np.zeros((len(noises), design.count, design.count))
    if sample.pilot is sample:
        columns, whitened, sums = _whitened(sample, design, noises, slice(None), slice(None))
        shapes = whitened[:, :-last]
        gram[:, columns[:-last], -last:], triangle = _split(shapes, whitened[:, -last:])
        gram[:, columns[:-last, None], columns[:-last]] = shapes @ shapes.mT
    else:
        triangle, sums = _in_blocks(sample, design, noises, gram)
    gram[:, -last:, :-last], gram[:, -last:, -last:] = gram[:, :-last, -last:].mT, np.eye(last)
    np.einsum("ijj->ij", gram)[:] *= 1 + UNEXPLAINED
    each = zip(triangle, gram, sums[0].tolist(), (sums[1] / len(sample.x)).tolist(), strict=True)
    return [Reduced(design, *parts) for parts in each]


def _in_blocks(
    sample: Sample, design: Design, noises: Sequence[Setting], gram: Floats
) -> tuple[Floats, Floats]:
    """Fill in ZᵀZ and ZᵀQ for a large sample. Returns the triangle, and the sums of `_whitened`."""
    last, correlated = design.last_columns, bool(noises[0].only(Stage.CORRELATION))
    sampled = reduce(sample.pilot, design.replacing(parts=()), noises)
    preconditioner = Preconditioner(np.array([each.triangle for each in sampled]))

    def block(read: slice, own: slice) -> tuple[Integers, Floats, Floats]:
        columns, whitened, sums = _whitened(sample, design, noises, read, own)
        whitened[:, -last:] = preconditioner.apply(whitened[:, -last:])
        return columns, np.array([each @ each.T for each in whitened]), sums

    sums = np.zeros((2, len(noises)))
    for columns, products, more in map_overlapping(block, len(sample.x), correlated, "Weighing"):
        gram[:, columns[:, None], columns] += products
        sums += more
    upper, triangle = preconditioner.finish(gram[:, -last:, -last:])
    gram[:, :-last, -last:] = gram[:, :-last, -last:] @ np.linalg.inv(upper)
    return triangle, sums


def _whitened(
    sample: Sample, design: Design, noises: Sequence[Setting], read: slice, own: slice
) -> tuple[Integers, Floats, Floats]:
    """A block's columns, their whitened values, and its part of log det C and of the precision."""
    columns, values = design.values(sample.x[read], sample.y[read])
    whitening = _whitening(sample, noises, read)
    whitened = whitening.whiten(values)[..., own].reshape(len(noises), len(values), -1)
    squares = np.ones((1, 1)) if whitening.weights is None else whitening.weights[:, own] ** 2
    precisions = squares
    if sample.rounding_variance and whitening.correlated:  # else a rough floor will do
        precisions = whitening.column_norms(values.shape[1])[:, own] ** 2
    sums = np.array([-np.log(squares).sum(axis=1), precisions.mean(axis=1) * whitened.shape[2]])
    return columns, whitened, sums


def _whitening(sample: Sample, noises: Sequence[Setting], read: slice) -> Whitening:
    """The whitening of some rows, with a leading axis of noises."""
    covariances, x = [sample.covariance(noise, read) for noise in noises], sample.x[read]
    if noises[0].only(Stage.CORRELATION):
        return markov_whitening(*np.stack([each.markov(x) for each in covariances], axis=1))
    if len(noises) == 1 and not np.ndim(covariances[0].own):
        return Whitening()
    variances = np.empty((len(noises), len(x)))
    for row, each in zip(variances, covariances, strict=True):
        row[:] = each.own
    return Whitening(1 / np.sqrt(variances))


def _split(shapes: Floats, last: Floats) -> tuple[Floats, Floats]:
    """ZᵀQ and R, given Zᵀ and (Q·R)ᵀ."""
    if (short := last.shape[1] - last.shape[2]) > 0:
        shapes, last = (np.pad(each, [(0, 0), (0, 0), (0, short)]) for each in (shapes, last))
    if not shapes.shape[1]:
        return np.empty((len(last), 0, last.shape[1])), np.asarray(np.linalg.qr(last.mT, mode="r"))
    q, triangle = np.linalg.qr(last.mT)
    return shapes @ q, triangle
