"""Whether the best degree survives other priors and other ways of choosing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polyev.base.arrays import Floats
from polyev.fitted import Fit, fit_data
from polyev.inference.candidates import probabilities
from polyev.inference.degrees import ceiling
from polyev.noise import AUTO, PLAIN
from polyev.numerics.leave_one_out import leave_one_out
from polyev.priors import PRIORS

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


def alternatives(fit: Fit) -> Iterator[Alternative]:
    """The winner with the prior narrower and wider, other priors, plain noise, BIC and LOO."""
    degrees, prior = fit.degrees, fit.best.regression.prior
    known = prior.fit.sigma is not None
    # Under one setting that nothing rivals, its factorisation serves every prior.
    mixture = fit.weights.mixture
    settled = fit.weights.is_shared and (mixture is None or mixture.is_plain)
    noise = fit.options.noise or (AUTO if fit.model.kinds else PLAIN)
    for word, factor in (("narrower", 1 / FACTOR), ("wider", FACTOR)):
        setting, widened = f"prior {FACTOR} times {word}", prior.widened(factor)
        if settled:
            yield _winner(setting, "width", degrees, widened.log_evidence(degrees)[0])
        else:
            yield _refitted(setting, "width", fit, **{fit.model.width_name: widened.width})
    fitted = [d for d in degrees if not settled or d <= ceiling(prior.fit, not known).degree]
    for name, entry in sorted(PRIORS.items()):
        other, setting = entry.load(), f"{name} prior"
        lacks_centre = other.centred and not fit.data.coefficients
        lacks_fit = not other.proper and len(fitted) < len(degrees)
        lacks_noise = other.needs_known_noise and not known
        if name == fit.model.prior or lacks_centre or lacks_fit or lacks_noise:
            continue
        if settled:
            instance = other(prior.fit, entry.default_width, prior.coefficients, prior.seed)
            yield _winner(setting, "prior", degrees, instance.log_evidence(degrees)[0])
        elif not other.proper:
            yield _refitted(setting, "prior", fit, prior=name, scale=None, noise=noise)
    if fit.model.kinds or fit.model.plain.kinds:
        if settled and not fit.noise.kinds:
            yield _winner("plain noise", "noise", degrees, fit.weights.table[0])
        else:
            yield _refitted("plain noise", "noise", fit, noise=PLAIN)
    if fitted:
        yield from _criteria(fit, fitted)


def _criteria(fit: Fit, degrees: list[int]) -> Iterator[Alternative]:
    """BIC and leave-one-out judge least-squares fits, even if coefficients were supplied."""
    bic, errors = [], []
    for refined, own in fit.weights.least_squares(degrees):
        left_out = leave_one_out(refined, own[-1])
        for degree in own:
            bic.append(refined.criteria(degree, refined.rss[degree])[2])
            # The errors of exact fits are rounding, and say nothing of which is better.
            errors.append(left_out[degree] * (0 if refined.is_rounding(refined.rss[degree]) else 1))
    yield _winner("BIC", "criterion", degrees, -np.array(bic) / 2)
    if not np.isnan(errors).all():
        yield Alternative("leave-one-out", "criterion", degrees[np.nanargmin(errors)], None)


def _refitted(setting: str, kind: str, fit: Fit, **changes: Any) -> Alternative:
    other = fit_data(fit.data, replace(fit.options, **changes), fit.degree)
    best = other.weights.best_degree
    return Alternative(setting, kind, best, other.probabilities[best])


def _winner(setting: str, kind: str, degrees: Sequence[int], values: Floats) -> Alternative:
    best = int(values.argmax())
    return Alternative(setting, kind, degrees[best], float(probabilities(values)[best]))
