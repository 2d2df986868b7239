"""The result of `polyev report`: the other three, and how far the verdict can be pushed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from polyev.fitted import Fit, fit_data
from polyev.inference.candidates import probabilities
from polyev.inference.degrees import ceiling
from polyev.noise import AUTO, PLAIN
from polyev.priors import PRIORS
from polyev.results.base import Result
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik, score_degrees
from polyev.results.predictive import Predictive

FACTOR = 3


@dataclass(frozen=True)
class Alternative:
    """The winner under another setting.

    Attributes
    ----------
    kind
        ``width``, ``prior``, ``noise`` or ``criterion``.
    probability
        The winner's; from exp(−BIC/2) for BIC, and None for leave-one-out.
    """

    setting: str
    kind: str
    best_degree: int
    probability: float | None


@dataclass(frozen=True, eq=False)
class Report(Result):
    """The result of `polyev.report`.

    Attributes
    ----------
    loglik, evidence, predictive
        The result of each of those functions.
    sensitivity
        The best degree under other priors and other ways of choosing.

    Examples
    --------
    >>> report = polyev.report(polyev.load("data/INPUT.mat"))
    >>> report.best_degree, report.loglik.best_degree
    (2, 6)
    """

    command = "report"
    loglik: Loglik
    evidence: Evidence
    predictive: Predictive
    sensitivity: tuple[Alternative, ...]

    @property
    def best_degree(self) -> int:
        return self.evidence.best_degree


def alternatives(fit: Fit) -> Iterator[Alternative]:
    """The winner with the prior narrower and wider, other priors, plain noise, BIC and LOO."""
    model = fit.model
    for word, factor in (("narrower", 1 / FACTOR), ("wider", FACTOR)):
        width = fit.best.regression.prior.widened(factor).width
        yield from _winner(f"prior {FACTOR} times {word}", "width", fit, model.prior, width)
    for name, entry in sorted(PRIORS.items()):
        if name != model.prior and (fit.data.coefficients or not entry.load().centred):
            yield from _winner(f"{name} prior", "prior", fit, name, entry.default_width)
    if model.kinds or model.plain.kinds:
        other = fit_data(fit.data, replace(fit.options, noise=PLAIN), fit.degree)
        best = other.weights.best_degree
        yield Alternative("plain noise", "noise", best, other.probabilities[best])
    yield from _criteria(fit)


def _winner(setting: str, kind: str, fit: Fit, name: str, width: float) -> Iterator[Alternative]:
    """That under one prior, unless the prior cannot take these data or this noise."""
    weights, model, prior = fit.weights, fit.model, PRIORS[name].load()
    if weights.is_shared and (weights.mixture is None or weights.mixture.is_plain):
        # Nothing rivals a polynomial in plain noise, so one factorisation serves every prior.
        shared = weights.leading.factorisation
        too_high = not prior.proper and _highest_fit(fit) < fit.degrees[-1]
        if too_high or (prior.needs_known_noise and shared.sigma is None):
            return
        scores = prior(shared, width, model.coefficients, model.seed).log_evidence(fit.degrees)
        weights = weights.replacing(scores=scores)
    elif prior.proper:
        return
    else:
        noise = fit.options.noise or (AUTO if model.kinds else PLAIN)
        options = replace(fit.options, prior=name, scale=width, noise=noise)
        weights = fit_data(fit.data, options, fit.degree).weights
    yield Alternative(setting, kind, weights.best_degree, float(weights.probabilities.max()))


def _highest_fit(fit: Fit) -> int:
    """Under a proper prior, degrees may be weighed that have no least-squares fit."""
    shared = fit.weights.leading.factorisation
    return ceiling(shared, shared.sigma is None).degree if fit.model.absolute else fit.degrees[-1]


def _criteria(fit: Fit) -> Iterator[Alternative]:
    """BIC and leave-one-out judge least-squares fits, even if coefficients were supplied."""
    if not (degrees := [degree for degree in fit.degrees if degree <= _highest_fit(fit)]):
        return
    rows = score_degrees(fit, degrees, {}).degrees
    chances = probabilities(-np.array([row.bic for row in rows]) / 2)
    yield Alternative("BIC", "criterion", degrees[chances.argmax()], float(chances.max()))
    # The errors of exact fits are rounding, and say nothing of which is better.
    errors = [(0 if r.exact else r.loo_mse, r.degree) for r in rows if r.loo_mse is not None]
    if errors:
        yield Alternative("leave-one-out", "criterion", min(errors)[1], None)
