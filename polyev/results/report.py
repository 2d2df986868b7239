"""The result of `polyev report`: the other three, and how far the verdict can be pushed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polyev.base.errors import PolyevError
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

    loglik: Loglik
    evidence: Evidence
    predictive: Predictive
    sensitivity: tuple[Alternative, ...]

    @property
    def best_degree(self) -> int:
        return self.evidence.best_degree


def alternatives(fit: Fit) -> Iterator[Alternative]:
    """The winner with the prior narrower and wider, other priors, plain noise, BIC and LOO."""
    model, mixture, options = fit.model, fit.weights.mixture, replace(fit.options, n_draws=None)
    # Where nothing rivals a polynomial in plain noise, no search need be repeated.
    is_plain = mixture is None or mixture.is_plain
    plain = replace(options, prior=model.prior, noise=PLAIN, shape=None, period=None)
    same = replace(options, prior=model.prior, noise=options.noise or AUTO)
    if is_plain:
        same = replace(plain, noise=options.noise if model.plain.kinds else PLAIN)
    others = []
    for word, factor in (("narrower", 1 / FACTOR), ("wider", FACTOR)):
        width: dict[str, Any] = {model.width_name: fit.best.regression.prior.widened(factor).width}
        others.append((f"prior {FACTOR} times {word}", "width", same, width))
    for name, entry in sorted(PRIORS.items()):
        if name != model.prior and (fit.data.coefficients or not entry.load().centred):
            others.append((f"{name} prior", "prior", same, {"prior": name, model.width_name: None}))
    if model.kinds or model.plain.kinds:
        others.append(("plain noise", "noise", plain, {}))
    for setting, kind, base, changes in others:
        with suppress(PolyevError):  # a prior that cannot take these data, or this noise
            other = fit_data(fit.data, replace(base, **changes), fit.degree)
            best = other.best_degree
            yield Alternative(setting, kind, best, other.probabilities[best])
    yield from _criteria(fit)


def _criteria(fit: Fit) -> Iterator[Alternative]:
    """BIC and leave-one-out judge least-squares fits, even if coefficients were supplied."""
    leading = fit.weights.leading.factorisation
    top = ceiling(leading, leading.sigma is None).degree if fit.model.absolute else fit.degrees[-1]
    if not (degrees := [degree for degree in fit.degrees if degree <= top]):
        return
    rows = score_degrees(fit, degrees, {}).degrees
    chances = probabilities(-np.array([row.bic for row in rows]) / 2)
    yield Alternative("BIC", "criterion", degrees[chances.argmax()], float(chances.max()))
    # The errors of exact fits are rounding, and say nothing of which is better.
    errors = [(0 if r.exact else r.loo_mse, r.degree) for r in rows if r.loo_mse is not None]
    if errors:
        yield Alternative("leave-one-out", "criterion", min(errors)[1], None)
