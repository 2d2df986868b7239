"""A weighted set of (noise setting, degree) candidates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.errors import DataError
from polyev.inference.degrees import Ceiling
from polyev.inference.model import Model
from polyev.noise.base import Sample, Setting
from polyev.numerics.factorisation import Factorisation, factorise
from polyev.priors.base import Prior
from polyev.priors.posterior import Posterior

# Of the settings under one degree, predictions mix at most this many times its probability.
SETTINGS_MIXED = 24


def probabilities(log_evidence: Floats) -> Floats:
    """Evidences as probabilities that sum to 1."""
    odds = np.exp(log_evidence - log_evidence.max())
    return np.asarray(odds / odds.sum())


@dataclass(frozen=True, eq=False)
class Regression:
    """The data under one setting, factorised up to degree `top` when first needed.

    Attributes
    ----------
    rows
        The dataset's row that each x and y came from. None if they are in the same sequence.
    only_top
        Whether it holds for degree `top` alone, as with errors in x.
    """

    x: Floats = field(repr=False)
    y: Floats = field(repr=False)
    model: Model = field(repr=False)
    setting: Setting = field(repr=False)
    top: int
    rows: Integers | None = field(default=None, repr=False)
    only_top: bool = False

    @cached_property
    def factorisation(self) -> Factorisation:
        sigma = None if self.setting.frees_scale else self.model.noise.sigma
        whitening = self.setting.whitening(self.x)
        return factorise(self.x, self.y, whitening, sigma, self.top, self.model.origin)

    @cached_property
    def prior(self) -> Prior:
        model = self.model
        return model.prior_class(self.factorisation, model.width, model.coefficients, model.seed)

    def dataset_rows(self, rows: Integers) -> Integers:
        """Indices into x and y, as rows of the dataset."""
        return rows if self.rows is None else self.rows[rows]


@dataclass(frozen=True, eq=False)
class Candidate:
    """One degree under one setting, with its probability. It has its own basis."""

    regression: Regression
    degree: int
    probability: float

    @cached_property
    def posterior(self) -> Posterior:
        return self.regression.prior.posterior(self.degree)


@dataclass(frozen=True)
class Rival:
    """A simpler degree under other kinds of noise, with its probability among all candidates."""

    degree: int
    kinds: tuple[str, ...]
    probability: float


@dataclass(frozen=True, eq=False)
class Weights:
    """The evidence of each degree under each setting.

    Attributes
    ----------
    ceiling
        Where the data end a default range of degrees.
    scores
        The log evidence : (settings, degrees) and its standard error : (degrees,), if the search
        for the noise or for the range has given them already.
    kind_probabilities
        For each kind of noise that was weighed, the probability that it is present.
    sample
        The rows on which they were weighed.
    """

    regressions: Sequence[Regression]
    degrees: tuple[int, ...]
    ceiling: Ceiling
    scores: tuple[Floats, Floats] | None = None
    kind_probabilities: Mapping[str, float] = field(default_factory=dict)
    rival: Rival | None = None
    sample: Sample | None = None

    @cached_property
    def table(self) -> tuple[Floats, Floats]:
        """`scores`, computed now if need be. `loglik` never asks, and so integrates nothing."""
        if self.scores is not None:
            return self.scores
        values, errors = np.stack([r.prior.log_evidence(self.degrees) for r in self.regressions], 1)
        if len(self.regressions) > 1:
            values += [r.prior.log_baseline + r.setting.log_weight[0] for r in self.regressions]
        if not (finite := np.isfinite(values).all(axis=0)).all():
            raise DataError(
                f"the log evidence of degree {self.degrees[finite.argmin()]} is too large for a "
                "float, because its prior is so far from the data. Check the coefficients, or "
                "lower --max-degree."
            )
        return values, errors.max(axis=0)

    @cached_property
    def log_evidence(self) -> Floats:
        """The log evidence of each degree, summed over the settings."""
        return np.asarray(np.logaddexp.reduce(self.table[0], axis=0))

    @property
    def best_degree(self) -> int:
        """The degree with the highest evidence; of equals, the lowest."""
        return self.degrees[self.log_evidence.argmax() if len(self.degrees) > 1 else 0]

    def given(self, degree: int) -> Floats:
        """The probability of each setting, if this is the degree."""
        if len(self.regressions) == 1:
            return np.ones(1)
        return probabilities(self.table[0][:, self.degrees.index(degree)])

    def regression(self, degree: int) -> Regression:
        """The data under the most probable setting, if this is the degree.

        The kinds are chosen first, since a kind with a fine grid spreads its weight thinly.
        """
        if degree not in self._chosen:
            shares, kinds = self.given(degree), [r.setting.kinds for r in self.regressions]
            totals = dict.fromkeys(kinds, 0.0)
            for own, share in zip(kinds, shares.tolist(), strict=True):
                totals[own] += share
            best = max(totals, key=totals.__getitem__)
            row = int(np.argmax(shares * [own == best for own in kinds]))
            self._chosen[degree] = self.regressions[row]
        return self._chosen[degree]

    @cached_property
    def _chosen(self) -> dict[int, Regression]:
        return {}

    @property
    def leading(self) -> Regression:
        """The data under the most probable setting."""
        if len(self.regressions) == 1:
            return self.regressions[0]
        return self.regression(self.best_degree)

    def least_squares(self, degrees: Sequence[int]) -> list[tuple[Factorisation, Sequence[int]]]:
        """The refined factorisations of the most probable setting, and the degrees of each."""
        if self.leading.only_top:
            return [(self.regression(d).factorisation.refined(d), [d]) for d in degrees]
        return [(self.leading.factorisation.refined(degrees[-1]), degrees)]

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        """The candidates that predictions mix. Each degree's are thinned, and keep its weight."""
        shares = probabilities(self.log_evidence) if len(self.degrees) > 1 else np.ones(1)
        found = []
        for degree, share in zip(self.degrees, shares.tolist(), strict=True):
            if share:
                chosen = self.regressions.index(self.regression(degree))
                kept = _thinned(self.given(degree), chosen, 1 + int(share * SETTINGS_MIXED))
                found += [Candidate(self.regressions[k], degree, share * kept[k]) for k in kept]
        return tuple(found)

    @cached_property
    def best(self) -> Candidate:
        """The best degree, under its most probable setting."""
        wanted = self.leading, self.best_degree
        return next(c for c in self.candidates if (c.regression, c.degree) == wanted)

    @cached_property
    def stray_rows(self) -> Integers:
        """The dataset's rows that are more likely stray than not, under the best degree."""
        shares = self.given(self.best_degree) if len(self.regressions) > 1 else np.ones(1)
        rows = [r.dataset_rows(r.setting.stray_rows) for r in self.regressions]
        odds = np.bincount(np.concatenate(rows), np.repeat(shares, list(map(len, rows))))
        return np.flatnonzero(odds > 0.5)


def _thinned(shares: Floats, chosen: int, count: int) -> dict[int, float]:
    """About `count` settings that stand for all, by systematic resampling, and their shares."""
    if count == 1 or len(shares) == 1:
        return {chosen: 1.0}
    heavy = (shares >= 1 / count) | (np.arange(len(shares)) == chosen)
    kept = {int(row): float(shares[row]) for row in np.flatnonzero(heavy)}
    reach = np.cumsum(np.where(heavy, 0, shares))
    picks = int(np.ceil(reach[-1] * count - 1e-9))
    for row in np.searchsorted(
        reach, (np.arange(picks) + 0.5) * reach[-1] / max(picks, 1)
    ).tolist():
        kept[row] = kept.get(row, 0.0) + float(reach[-1]) / picks
    return kept
