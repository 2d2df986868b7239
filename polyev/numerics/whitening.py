"""Whitening: a matrix W with WᵀW = C⁻¹ turns noise of covariance C into independent unit noise.

Correlated noise is a Markov process along x plus independent noise. A Kalman filter predicts each
reading from those before it, and the prediction errors over their standard deviations are W·y.
That is the Cholesky factor of C, applied in O(n). Every array may have a leading axis of settings.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.blocks import ROWS
from polyev.base.records import Record

Rows = slice | Integers
Steps = Sequence[Floats]

# The filter has forgotten a row once its influence has fallen by this many powers of e.
FORGOTTEN = 45.0


class Whitening(Record, frozen=True):
    """Row i of W·v is ``weights[i] · (v[i] − p[i])``, with p the prediction from earlier rows.

    Attributes
    ----------
    weights : None or (n_points,)
        One over the standard deviation of each prediction error. None means that all are 1.
    keep, gain : None or (n_points,)
        ``p[i] = keep[i] · p[i − 1] + gain[i] · v[i − 1]``. None if readings are independent.
    foreseen : None or (n_points,)
        The variance of the Markov process at each row, given the rows before it.
    """

    weights: Floats | None = None
    keep: Floats | None = None
    gain: Floats | None = None
    foreseen: Floats | None = None

    @property
    def correlated(self) -> bool:
        return self.gain is not None

    def weights_of(self, rows: Rows) -> Floats | float:
        """The weights of some rows."""
        return 1.0 if self.weights is None else self.weights[rows]

    @cached_property
    def log_det(self) -> Floats:
        """log det C."""
        return np.asarray(0.0 if self.weights is None else -2 * np.log(self.weights).sum(axis=-1))

    @cached_property
    def memory(self) -> int:
        """How many earlier rows a prediction can depend on, to the precision of a float."""
        if self.keep is None:
            return 0
        faded = np.cumsum(-np.log(np.clip(self.keep, 1e-30, 1)))
        return 1 + int((np.arange(len(faded)) - np.searchsorted(faded, faded - FORGOTTEN)).max())

    @property
    def block_rows(self) -> int:
        """A size of block at which rereading `memory` rows keeps the cost linear. 0 means any."""
        return 0 if self.keep is None or len(self.keep) <= ROWS else max(ROWS, 2 * self.memory)

    def apply(self, columns: Callable[[slice], Floats], rows: slice) -> Floats:
        """Some rows of W·B, transposed. `columns` gives any rows of B, transposed likewise."""
        if self.weights is None:
            return columns(rows)
        if self.keep is None or self.gain is None:
            return columns(rows) * self.weights[..., None, rows]
        lead = min(rows.start, self.memory) if rows.start else 0
        read = slice((rows.start or 0) - lead, rows.stop)
        values = columns(read)
        gain = self.gain[..., None, read]
        pushed = np.empty(np.broadcast_shapes(gain.shape, values.shape))
        np.multiply(gain[..., 1:], values[..., :-1], out=pushed[..., 1:])
        pushed[..., 0] = 0
        errors = _scan(_compose_lines, [self.keep[..., None, read].copy(), pushed])[1][..., lead:]
        np.subtract(values[..., lead:], errors, out=errors)
        errors *= self.weights[..., None, rows]
        return errors

    def whiten(self, columns: Floats) -> Floats:
        """All of W·B, transposed, for a B that is small enough to hold."""
        return self.apply(lambda rows: columns[:, rows], slice(0, columns.shape[1]))

    def transposed(self, whitened: Floats) -> Floats:
        """Wᵀ·whitened. After `whiten`, that makes C⁻¹·B."""
        scaled = self.weights_of(slice(None)) * whitened
        if self.keep is None or self.gain is None:
            return scaled
        return scaled - _echo(self.keep, self.gain, scaled)

    def column_norms(self, n_points: int) -> Floats:
        """The norm of each column of W. A wrong reading also spoils the predictions after it."""
        squares = np.ones(n_points) if self.weights is None else self.weights**2
        if self.keep is not None and self.gain is not None:
            squares = squares + _echo(self.keep**2, self.gain**2, squares)
        return np.asarray(np.sqrt(squares))

    def step_excess(self, ones: Floats) -> Floats:
        """cᵀC⁻¹c − cᵀC⁻¹·1 for the column c that is 1 from each row on. `ones` is W·1."""
        if self.weights is None or self.keep is None:
            return np.zeros(len(ones))
        predicted = 1 - ones / self.weights
        first = _later(self.keep, self.weights * ones)
        return predicted * (first + predicted * _later(self.keep**2, self.weights**2))


def _previous(values: Floats) -> Floats:
    """Each row's predecessor along the last axis. The first row stands in for its own."""
    return np.concatenate([values[..., :1], values[..., :-1]], axis=-1)


def _later(keep: Floats, values: Floats) -> Floats:
    """For each row, the sum of its own and later `values`, each times the `keep` between them."""
    backwards = np.concatenate([0 * keep[..., :1], keep[..., :0:-1]], axis=-1)
    return _scan(_compose_lines, [backwards, values[..., ::-1].copy()])[1][..., ::-1]


def _echo(keep: Floats, gain: Floats, values: Floats) -> Floats:
    """For each row, the sum of later `values`, each times the row's part in its prediction."""
    echo = np.zeros(values.shape)
    echo[..., :-1] = (gain * _later(keep, values))[..., 1:]
    return echo


def markov_whitening(own: Floats, shared: Floats, correlation: Floats) -> Whitening:
    """The whitening of independent noise plus a Markov process.

    Parameters
    ----------
    own, shared : (n_points,)
        The variance of each part.
    correlation : (n_points,)
        That of the process between each row and the one before. The first is 0.
    """
    # The variance of the predicted process, as a share P of `shared`, obeys
    # P[i] = ρ²·P[i − 1] / (1 + ratio·P[i − 1]) + 1 − ρ². Every term is positive, so none cancels.
    ratio, fresh = _previous(shared / own), 1 - correlation**2
    unknown = shared * _scan(_compose_fractions, [1 - fresh + fresh * ratio, fresh, ratio])[1]
    variance = unknown + own
    carried = correlation * np.sqrt(shared / _previous(shared))
    keep, gain = (carried * _previous(part / variance) for part in (own, unknown))
    return Whitening(1 / np.sqrt(variance), keep, gain, unknown)


def _compose_lines(first: Steps, then: Steps) -> Steps:
    """Two maps p → a·p + b, one after the other."""
    return [then[0] * first[0], then[0] * first[1] + then[1]]


def _compose_fractions(first: Steps, then: Steps) -> Steps:
    """Two maps p → (a·p + b) / (c·p + 1), one after the other."""
    (a1, b1, c1), (a2, b2, c2) = first, then
    scale = 1 / (c2 * b1 + 1)
    return [(a2 * a1 + b2 * c1) * scale, (a2 * b1 + b2) * scale, (c2 * a1 + c1) * scale]


def _scan(compose: Callable[[Steps, Steps], Steps], steps: Steps) -> Steps:
    """Each step along the last axis, composed with all those before it. It works in place.

    Pairing neighbours halves the problem, so a recursion takes O(n) work in O(log n) array calls.
    """
    count = steps[0].shape[-1]
    if count == 1:
        return steps
    pairs = compose([s[..., : count - 1 : 2] for s in steps], [s[..., 1::2] for s in steps])
    odd = _scan(compose, pairs)
    even = compose([s[..., : (count - 1) // 2] for s in odd], [s[..., 2::2] for s in steps])
    for whole, at_odd, at_even in zip(steps, odd, even, strict=True):
        whole[..., 1::2], whole[..., 2::2] = at_odd, at_even
    return steps
