"""The whole model, weighed once whatever degrees were asked for."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from polyev.algebra.sample import Sample
from polyev.algebra.scorer import Scorer
from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.base.limits import MAX_DEGREE
from polyev.base.records import Record
from polyev.inference import degrees as ranges
from polyev.inference.candidates import Regression
from polyev.inference.model import Model
from polyev.inference.search import Search, log_sum
from polyev.numerics.factorisation import Factorisation
from polyev.priors.bayes_factors import Chain, ScaleFreePrior
from polyev.priors.weights import log_weights
from polyev.terms.base import Setting, Stage
from polyev.terms.spacing import Spacing

PLAIN = Setting()
# Settings are first scored up to this degree, and further if this share of the weight asks for it.
FIRST_TOP, NEGLIGIBLE = ranges.USUAL_TOP + ranges.BEYOND_BEST, 1e-4


class Exploration(Record, frozen=True):
    """The settings that were scored.

    Attributes
    ----------
    table : (settings, MAX_DEGREE + 1)
        The log of the probability of each setting and degree.
    scorer, wide
        The scorer that gave it, and one for stand-ins, which reaches every degree that is firm.
    log_other_weights : (MAX_DEGREE + 1,)
        The log of the prior weight of all settings with a polynomial trend, over plain noise's.
    copies
        Whether rows that were copies of others count once.
    """

    spacing: Spacing
    scorer: Scorer
    wide: Scorer
    settings: list[Setting]
    table: Floats
    log_other_weights: Floats
    copies: bool

    @cached_property
    def log_masses(self) -> Floats:
        """The log of the probability of each setting."""
        return log_sum(self.table)

    @cached_property
    def rows(self) -> dict[Setting, Floats]:
        """Each setting's row of the table."""
        return dict(zip(self.settings, self.table, strict=True))


def stand_in(setting: Setting, fixed: bool = False) -> Setting:
    """The setting with a polynomial in place of its rivals. A `fixed` trend keeps every cycle."""
    return Setting(
        [t for t in setting if not t.rivals_polynomial or (fixed and t.stage > Stage.TREND)]
    )


def explore(sample: Sample, model: Model) -> Exploration | None:
    """Search the model's kinds. None if the points are too few to show any."""
    whole = sample.sorted()
    sample = whole.without_copies() if "replicates" in model.kinds else whole
    reach = ranges.Asked().reach(model, len(sample.x))
    first = Regression(sample.pilot, model, PLAIN, reach).factorisation
    free, lowest = ranges.default_ceiling(first, None).degree, int(model.origin)
    if free < lowest or first.supported < 1:
        return None
    most = max(free, ranges.default_ceiling(first, first.sigma).degree)
    spacing = model.spacing.replacing(x=sample.x)
    if first.is_rounding(first.rss[free]) and sample.pilot is not sample:
        first = Regression(sample, model, PLAIN, reach).factorisation
    # An exact fit is plain, if it has two distinct x to spare.
    spare = min(free, len(spacing.levels) - 3)
    exact = spare >= lowest and first.is_rounding(first.rss[spare]) and not model.assumed
    wide = _scorer(sample, model, spacing, most)
    search = Search(wide, spacing, [] if exact else model.kind_classes, model.assumed)
    _check_assumed(search)
    if not exact:
        search = _searched(replace(search, scorer=replace(wide, top=min(most, FIRST_TOP))), model)
    if exact or (search.scorer.top < most and _needs_higher_degrees(search, wide)):
        seeds = (
            [stand_in(each) for each in search.leaders()] + search.leaders() if search.rows else []
        )
        search = replace(search, scorer=wide)
        search.run([PLAIN, *seeds])
    masses = search.log_masses()
    table = np.where(np.isfinite(masses)[:, None], search.table - log_sum(masses), -np.inf)
    others, copies = _log_other_weights(search), sample is not whole
    wide = replace(wide, log_weights=wide.log_weights + _log_firm(first))
    return Exploration(spacing, search.scorer, wide, list(search.rows), table, others, copies)


def classical_weights(model: Model) -> Floats:
    """The log weight of each degree for clean data. They are equal, unless x is time."""
    in_time = model.spacing.is_time and model.kinds
    return log_weights("x is time") if in_time else np.zeros(MAX_DEGREE + 1)


def _scorer(sample: Sample, model: Model, spacing: Spacing, top: int) -> Scorer:
    prior, n = model.prior_class, len(sample.x)
    assert issubclass(prior, ScaleFreePrior)
    chain = Chain(n, n - 1 + model.origin, model.width, prior.stepwise)
    weights = classical_weights(model) + spacing.log_degree_weights
    return Scorer(sample, chain, model.noise.sigma, weights, top)


def _searched(search: Search, model: Model) -> Search:
    """A large input's search starts where that of its pilot ends."""
    sample, seeds = search.scorer.sample, [PLAIN]
    if sample.pilot is not sample:
        first = replace(
            search,
            scorer=_scorer(sample.pilot, model, search.spacing, search.scorer.top),
        )
        first.run(seeds)
        search, seeds = replace(search, pilot=first.scorer), first.leaders()[:2]
    search.run(seeds)
    return search


def _log_firm(fit: Factorisation) -> Floats:
    """−∞ for each degree whose curve is free to swing between the points, and 0 for the rest."""
    top, firm = fit.supported, np.zeros(MAX_DEGREE + 1)
    between = fit.basis.between_nodes()
    parts = fit.inverse[: top + 1, : top + 1].T @ fit.basis.values(between, top)
    variances = np.cumsum(parts[int(fit.basis.origin) :] ** 2, axis=0).max(axis=1)
    firm[top + 1 - len(variances) : top + 1][variances > ranges.LOOSE**2] = -np.inf
    firm[:2] = 0
    return firm


def _check_assumed(search: Search) -> None:
    for kind in search.kinds:
        possible = kind.grid(search.spacing) if kind.name in search.assumed else True
        if not possible and kind.log_weights_of_found(search.spacing) is None:
            option = "--noise" if kind.stage < Stage.AXIS else "--shape"
            raise DataError(f"{option} {kind.name} needs {kind.needs}. Drop it from {option}.")


def _needs_higher_degrees(search: Search, wide: Scorer) -> bool:
    """Whether a polynomial past those scored so far could matter, in place of a rival or not."""
    total, top = log_sum(search.log_masses()), search.scorer.top
    leaders = search.leaders()
    doubtful = [
        stand_in(setting)
        for setting in leaders
        if stand_in(setting) != setting or search.table[search.rows[setting]].argmax() > top - 2
    ]
    return bool(doubtful and wide.score(doubtful)[:, top + 1 :].max() > total + np.log(NEGLIGIBLE))


def _log_other_weights(search: Search) -> Floats:
    """Slots are independent beforehand, so the sum over settings is a product over slots."""
    slots = [
        [term.log_weights for term in grid]
        for grid in search.grids.values()
        if not grid[0].rivals_polynomial and grid[0].key not in search.terms
    ]
    found = (kind.log_weights_of_found(search.spacing) for kind in search.kinds)
    slots += [[weights] for weights in found if weights is not None]
    whole = sum((np.log1p(np.exp(slot).sum(axis=0)) for slot in slots), np.zeros(MAX_DEGREE + 1))
    return np.asarray(np.log(np.maximum(np.expm1(whole), 1e-300)))
