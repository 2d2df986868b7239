"""From the whole model to what is reported: the degrees that were asked for, and the mixture."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from polyev.algebra.sample import Sample
from polyev.algebra.scorer import Scorer
from polyev.base.arrays import Floats, distinct
from polyev.base.errors import DataError
from polyev.base.limits import MAX_DEGREE
from polyev.inference import degrees as ranges
from polyev.inference.candidates import Regression, Weights
from polyev.inference.exploration import NEGLIGIBLE, PLAIN, Exploration, classical_weights, stand_in
from polyev.inference.mixture import Mixture, plain_mixture
from polyev.inference.model import Model
from polyev.inference.search import ROWS_READ, log_sum
from polyev.priors.bayes_factors import ScaleFreePrior
from polyev.priors.weights import CLEAN_FROM, CLEAN_GAIN
from polyev.terms.base import Setting

# The log of the probability of each of some settings.
Masses = dict[Setting, float]
# A setting with less probability than this can change no number that is shown.
UNSEEN = 1e-9
# Stand-ins share out a rival's probability by this power of that of their kinds of noise.
FOCUS = 8


def weigh_plain(
    sample: Sample,
    model: Model,
    asked: ranges.Asked,
    weights: Floats | None = None,
    least_rss: float = 0.0,
) -> Weights:
    """Weigh the degrees under plain noise, with these log prior weights or else equal ones.

    No sum of squares counts as less than `least_rss`.
    """
    regression = Regression(sample, model, PLAIN, asked.reach(model, len(sample.x)))
    fit = regression.factorisation
    asked.check(fit, model)
    ceiling = ranges.default_ceiling(fit, fit.sigma)
    degrees, scores = asked.degrees or ranges.default_degrees(fit, ceiling, model), None
    if least_rss and isinstance(prior := regression.prior, ScaleFreePrior):
        rss = np.maximum(fit.floored_rss[: degrees[-1] + 1], least_rss)
        scores = prior.chain.relative_evidence(rss, fit.sigma)[[*degrees]], np.zeros(len(degrees))
    if not asked.degrees and model.prior_class.scans:
        values, errors = scores or regression.prior.log_evidence(degrees)
        count = ranges.default_count(
            degrees, values + (0 if weights is None else weights[[*degrees]])
        )
        degrees, scores = degrees[:count], (values[:count], errors[:count])
    log_weights = None if weights is None or not weights.any() else weights[[*degrees]]
    return Weights(dict.fromkeys(degrees, regression), degrees, ceiling, scores, log_weights)


def weigh(sample: Sample, model: Model, asked: ranges.Asked, found: Exploration | None) -> Weights:
    """Weigh the degrees over the settings that were found, if any were."""
    if found is None:
        return weigh_plain(sample, model, asked)
    masses = dict(zip(found.settings, found.log_masses.tolist(), strict=True))
    if fixed := asked.fixes_trend or model.fixes_trend:
        masses = _merged(masses, lambda setting: stand_in(setting, fixed=True))
    plain = math.exp(masses.get(PLAIN, -math.inf))
    if (raised := max(plain, CLEAN_FROM + CLEAN_GAIN * (plain - CLEAN_FROM))) < 1:
        return _weigh_mixture(model, asked, found, masses, (raised - plain) / (1 - plain), fixed)
    sample = found.scorer.sample if found.copies else sample
    weights = weigh_plain(sample, model, asked, classical_weights(model), _rounding_rss(found))
    return weights.replacing(mixture=plain_mixture(found, weights.degrees, weights.probabilities))


def _rounding_rss(found: Exploration) -> float:
    """What the rounding of y leaves under plain noise. It is 0 for an exact fit."""
    sample = found.scorer.sample
    if len(found.settings) == 1 or not sample.rounding_variance:
        return 0.0
    precision = 1.0 if sample.variance is None else float(np.mean(1 / sample.variance))
    return sample.rounding_variance * precision * found.scorer.chain.dof


def _weigh_mixture(
    model: Model, asked: ranges.Asked, found: Exploration, masses: Masses, clean: float, fixed: bool
) -> Weights:
    """`clean` is the share that the classical answer has in the mixture."""
    sample, top = found.scorer.sample, max(asked.top, found.wide.top + 1)
    pilot = Regression(sample.pilot, model, PLAIN, top).factorisation
    asked.check(pilot, model)
    own = found.scorer if asked.top <= found.scorer.top else replace(found.scorer, top=asked.top)
    masses = {setting: mass + math.log1p(-clean) for setting, mass in masses.items()}
    rivals = {} if fixed else {s: mass for s, mass in masses.items() if stand_in(s) != s}
    stand_ins = _merged(_focused(rivals), stand_in)
    # Where a rival leads, the polynomial that stands in for it may be of any degree.
    leads = sum(map(math.exp, rivals.values())) > CLEAN_FROM
    scorer = found.wide if leads and not asked.degrees else own

    def spread(scorer: Scorer, masses: Masses, degrees: Sequence[int], classical: bool) -> Floats:
        table = _scores(found, scorer, masses, degrees)
        if classical:
            table -= found.spacing.log_degree_weights
        logs = np.fromiter(masses.values(), float, len(masses))
        return np.asarray(table + (logs - np.maximum(log_sum(table), -1e300))[:, None])

    classical = {PLAIN: math.log(clean)} if clean else {}
    polynomials = {s: mass for s, mass in masses.items() if s not in rivals}
    parts = (own, polynomials, False), (own, classical, True), (scorer, stand_ins, True)
    totals = log_sum(np.vstack([spread(s, m, asked.degrees, c) for s, m, c in parts]), axis=0)
    degrees = _degrees(asked, totals)
    table = np.vstack([spread(own, masses, degrees, False), spread(own, classical, degrees, True)])
    mixture = _mixture(found, own, [*masses, *classical], table)

    setting = mixture.leader[0] if fixed else stand_in(mixture.leader[0])
    best = degrees[int(totals[[*degrees]].argmax())]
    solved = (scorer.solve([setting])[0], best) if setting.shape else None
    regression = Regression(sample, model, setting, degrees[-1], solved)
    stated = own.log_weights + np.logaddexp(0, found.log_other_weights)
    priors = [w[[*degrees]] - log_sum(w[[*degrees]]) for w in (stated, classical_weights(model))]
    log_prior = np.logaddexp(priors[0] + math.log1p(-clean), priors[1] + math.log(clean or 1e-300))
    scores = totals[[*degrees]] - log_prior, np.zeros(len(degrees))
    ceiling = ranges.default_ceiling(pilot, regression.sigma)
    return Weights(dict.fromkeys(degrees, regression), degrees, ceiling, scores, log_prior, mixture)


def _degrees(asked: ranges.Asked, totals: Floats) -> tuple[int, ...]:
    """The degrees that were asked for, or else the default range, given their log probability."""
    if not np.isfinite(totals[asked.top if asked.degrees else totals.argmax()]):
        raise DataError(
            f"degree {asked.top} leaves too little to measure that kind of noise by. "
            "Ask for a lower degree, or give --noise plain."
        )
    possible = tuple(np.flatnonzero(np.isfinite(totals)).tolist())
    return asked.degrees or possible[: ranges.default_count(possible, totals[[*possible]])]


def _merged(masses: Masses, change: Callable[[Setting], Setting]) -> Masses:
    """The same probability, with each setting changed."""
    merged: Masses = {}
    for setting, mass in masses.items():
        target = change(setting)
        merged[target] = np.logaddexp(merged[target], mass) if target in merged else mass
    return merged


def _focused(masses: Masses) -> Masses:
    """The same whole probability, nearly all of it with the most probable kinds of noise.

    Under a drift that is merely possible, a stand-in would leave the curve to that drift.
    """
    groups = defaultdict(list)
    for setting, mass in masses.items():
        if mass > math.log(UNSEEN):
            groups[setting.noise.kinds].append(setting)
    if not groups:
        return {}
    totals = np.array([log_sum(np.array([masses[s] for s in group])) for group in groups.values()])
    shifts = (FOCUS - 1) * totals + log_sum(totals) - log_sum(FOCUS * totals)
    pairs = zip(groups.values(), shifts, strict=True)
    return {setting: masses[setting] + shift for group, shift in pairs for setting in group}


def _scores(found: Exploration, scorer: Scorer, masses: Masses, degrees: Sequence[int]) -> Floats:
    """Each setting's score at the allowed degrees, up to a constant of its own."""
    nothing, settings = np.full(MAX_DEGREE + 1, -np.inf), list(masses)
    table = np.array([found.rows.get(s, nothing) for s in settings]).reshape(-1, MAX_DEGREE + 1)
    logs = np.fromiter(masses.values(), float, len(masses))
    unscored = ~np.isfinite(table).any(axis=1) | (scorer is not found.scorer)
    rows = np.flatnonzero(unscored & (logs > math.log(NEGLIGIBLE)))
    rows = rows[np.argsort(-logs[rows], kind="stable")[: 2 + ROWS_READ // len(scorer.sample.x)]]
    # Plain noise allows every degree, so it gives an evidence to those that the rest rule out.
    if len(degrees) > 1 and PLAIN in masses and unscored[settings.index(PLAIN)]:
        rows = distinct(rows, [settings.index(PLAIN)])
    if len(rows):
        table[rows] = scorer.score([settings[row] for row in rows.tolist()])
    if degrees:
        table[:, np.delete(np.arange(MAX_DEGREE + 1), degrees)] = -np.inf
    return table


def _mixture(found: Exploration, scorer: Scorer, settings: list[Setting], table: Floats) -> Mixture:
    """The settings that hold any probability, each once."""
    shares: dict[Setting, Floats] = {}
    table = np.exp(table - log_sum(table.ravel()))
    for row in np.flatnonzero(table.sum(axis=1) > UNSEEN).tolist():
        shares[settings[row]] = shares.get(settings[row], 0) + table[row]
    return Mixture(found, scorer, list(shares), np.array(list(shares.values())))
