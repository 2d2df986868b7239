"""Weighs the noise together with the degree."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from polyev.base.arrays import Floats, Integers
from polyev.base.blocks import map_blocks
from polyev.inference import degrees as ranges
from polyev.inference.candidates import Regression, Rival, Weights, probabilities
from polyev.inference.model import Model
from polyev.inference.sample import SAMPLE_ROWS, sample_rows, sorted_by_x
from polyev.inference.search import Search, log_parsimony
from polyev.noise import load_kind
from polyev.noise.base import Sample, Setting
from polyev.noise.plain import Plain
from polyev.numerics.factorisation import Factorisation
from polyev.priors.bayes_factors import ScaleFreePrior

# A setting is dropped if it has under this share of every degree's evidence.
NEGLIGIBLE = 1e-4
# A simpler degree under other noise is worth a mention from this probability up.
CLOSE_SECOND = 0.12


def weigh(x: Floats, y: Floats, base: Plain, model: Model, asked: ranges.Asked) -> Weights:
    """Weigh the model's kinds of noise, on top of `base`, over the degrees."""
    plain = Regression(x, y, model, Setting((base,)), asked.reach(model, len(x)))
    whole = len(x) <= SAMPLE_ROWS
    if whole or model.kinds:
        rows = sample_rows(x, y)
        sampled = Regression(x[rows], y[rows], model, Setting((base.take(rows),)), plain.top, rows)
        plain = sampled if whole else plain
    if not model.kinds:
        return weigh_one(plain, asked)
    top = max(asked.top, ranges.Asked().reach(model, len(rows)))
    sampled = sampled if top == sampled.top else replace(sampled, top=top)
    if whole:
        asked.check(sampled.factorisation, model)
    search = _search(sampled, asked)
    if search is None and whole:
        return weigh_one(plain, asked)
    if search is None:  # the sample fits exactly, but a row outside it may not
        return _on_all_rows(plain, base, weigh_one(sampled, ranges.Asked()), asked)

    shares = search.shares()
    kinds = {name: [name in trial.kinds for trial in search.trials] for name in model.kinds}
    chances = {name: min(float(shares @ present), 1.0) for name, present in kinds.items()}
    # When plain noise is more probable than all else together it is used alone, so that clean
    # data keep their classical numbers.
    is_plain = shares[0] > 0.5
    if whole:
        weights = weigh_one(plain, asked) if is_plain else _mixture(search, sampled, asked)
    else:
        chosen = _mixture(search, sampled, ranges.Asked(), only_plain=is_plain)
        weights = _on_all_rows(plain, base, chosen, asked)
        chances |= {name: 1.0 for name in weights.leading.setting.kinds if chances[name] < 0.5}
    rival = None if asked.degrees or not whole else _rival(search, weights)
    return replace(weights, kind_probabilities=chances, rival=rival, sample=search.sample)


def weigh_one(regression: Regression, asked: ranges.Asked, in_doubt: bool = False) -> Weights:
    """Weigh the degrees under one setting. `in_doubt` says that it won against plain noise."""
    fit, model = regression.factorisation, regression.model
    asked.check(fit, model)
    ceiling = ranges.default_ceiling(fit, fit.sigma)
    degrees = asked.degrees or ranges.default_degrees(fit, ceiling, model)
    if not in_doubt and (asked.degrees or not model.prior_class.scans):
        return Weights([regression], degrees, ceiling)
    values, errors = regression.prior.log_evidence(degrees)
    if in_doubt:
        values += log_parsimony(degrees, fit.n_points)
    count = len(degrees) if asked.degrees else ranges.default_count(degrees, values)
    return Weights([regression], degrees[:count], ceiling, (values[None, :count], errors[:count]))


def _search(sampled: Regression, asked: ranges.Asked) -> Search | None:
    """The settings weighed on the sample. None if it cannot show any noise but plain."""
    fit, model, prior = sampled.factorisation, sampled.model, sampled.prior
    assert isinstance(prior, ScaleFreePrior)
    lowest, free = int(model.origin), ranges.default_ceiling(fit, None).degree
    most = max(free, ranges.default_ceiling(fit, fit.sigma).degree)
    if free < lowest or (fit.is_rounding(fit.rss[free]) and not model.assumed):
        return None
    chain = prior.relative_evidence(fit.floored_rss[: free + 1], None, rough=True)
    best = lowest + int(chain[lowest : ranges.SCAN_TOP + 1].argmax())
    usual = min(most, max(ranges.USUAL_TOP, best + ranges.BEYOND_BEST))
    while True:
        top = max(usual, min(asked.top, fit.supported))
        sample = Sample(fit, best, chain[best] - chain[: best + 1], known=fit.sigma is not None)
        search = Search(sample, sampled.setting.parts[0], prior, top, slice(lowest, usual + 1))
        search.run([load_kind(name) for name in model.kinds], model.assumed)
        # Strays can hide a wavy curve from plain noise, and so from the first choice of range.
        found = int(np.logaddexp.reduce(search.table[:, : usual + 1], axis=0).argmax())
        if usual == most or found + ranges.BEYOND_BEST <= usual:
            return search
        usual = most


def _mixture(
    search: Search, sampled: Regression, asked: ranges.Asked, only_plain: bool = False
) -> Weights:
    """The settings that hold any weight, over the degrees asked for or the default range."""
    table = search.table[:1] if only_plain else search.table
    totals = np.logaddexp.reduce(table, axis=0)
    degrees: Sequence[int] = asked.degrees
    if not degrees:
        degrees = [d for d in range(search.top + 1)[search.usual] if np.isfinite(totals[d])]
        degrees = degrees[: ranges.default_count(degrees, totals[degrees])]
    asked.check_weighed(totals)
    table = table[:, degrees]
    kept = np.flatnonzero((np.exp(table - totals[list(degrees)]) > NEGLIGIBLE).any(axis=1))
    top = degrees[-1]
    regressions = [replace(sampled, setting=search.trials[k].setting, top=top) for k in kept]
    fit = sampled.factorisation
    known = any(not regression.setting.frees_scale for regression in regressions)
    ceiling = ranges.default_ceiling(fit, fit.sigma if known else None)
    return Weights(regressions, tuple(degrees), ceiling, (table[kept], np.zeros(len(degrees))))


def _on_all_rows(plain: Regression, base: Plain, chosen: Weights, asked: ranges.Asked) -> Weights:
    """Carry the sample's leading setting over to a large input, and make one pass over that."""
    leading, degree, model = chosen.leading, chosen.best_degree, plain.model
    x, y, rows = plain.x, plain.y, None
    if leading.factorisation.whitening.correlated and (x[1:] <= x[:-1]).any():
        rows = sorted_by_x(x, y)
        x, y, base = x[rows], y[rows], base.take(rows)
    setting, residuals = Setting((base,)), _residuals(x, y, leading.factorisation, degree)
    for kind in sorted(map(load_kind, model.kinds), key=lambda kind: kind.stage):
        own = next((part for part in leading.setting.parts if isinstance(part, kind)), None)
        part = kind.on_all_rows(own, setting, x, residuals)
        setting = setting if part is None else setting.including(part)
    del residuals
    if not setting.kinds:
        return weigh_one(plain, asked)
    regression = Regression(x, y, model, setting, plain.top, rows)
    if not asked.degrees:
        # Whitening costs by the column, so a wide range is tried only if the usual one falls short.
        usual = min(plain.top, chosen.degrees[-1] + ranges.BEYOND_BEST)
        weights = weigh_one(replace(regression, top=usual), asked, in_doubt=True)
        if weights.best_degree + ranges.BEYOND_BEST < usual or usual == plain.top:
            return weights
    return weigh_one(regression, asked, in_doubt=True)


def _residuals(x: Floats, y: Floats, sampled: Factorisation, degree: int) -> Floats:
    """Every row's residual about the sample's curve, over the sample's scale."""
    curve, residuals = sampled.curve(degree), np.empty(len(x))
    # In an exact fit, what a float's rounding leaves must not pass for strays.
    scale = max(sampled.scale(degree), 1e4 * math.sqrt(sampled.rss_floor / sampled.n_points))

    def fill(rows: slice) -> None:
        residuals[rows] = (y[rows] - sampled.basis.evaluate(curve, x[rows])) / scale

    list(map_blocks(fill, len(x), "Looking for strays", 2**16))
    return residuals


def _rival(search: Search, weights: Weights) -> Rival | None:
    """The most probable simpler degree under other kinds of noise, if it is at all close."""
    lowest, kinds = search.usual.start, weights.leading.setting.kinds
    joint = probabilities(search.table[:, search.usual])[:, : weights.best_degree - lowest]
    others: Integers = np.flatnonzero([trial.kinds != kinds for trial in search.trials])
    totals = joint[others].sum(axis=0)
    if not len(totals) or totals.max() < max(CLOSE_SECOND, *(2 * (joint.sum(axis=0) - totals))):
        return None
    column = int(totals.argmax())
    trial = search.trials[others[joint[others, column].argmax()]]
    return Rival(lowest + column, trial.kinds, float(totals[column]))
