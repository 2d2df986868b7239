"""Whether the best degree survives other priors and other ways of choosing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats
from polyev.fitted import Fit
from polyev.inference.candidates import probabilities
from polyev.inference.degrees import ceiling
from polyev.numerics.leave_one_out import leave_one_out
from polyev.priors import PRIORS

FACTOR = 3


@dataclass(frozen=True)
class Alternative:
    """The winner under another setting.

    Attributes
    ----------
    kind
        ``width``, ``prior`` or ``criterion``.
    probability
        The winner's; from exp(−BIC/2) for BIC, and None for leave-one-out.
    """

    setting: str
    kind: str
    best_degree: int
    probability: float | None


def alternatives(fit: Fit) -> Iterator[Alternative]:
    """The winner with the prior narrower and wider, under other priors, by BIC and by LOO."""
    degrees, prior = fit.degrees, fit.best.regression.prior
    for word, factor in (("narrower", 1 / FACTOR), ("wider", FACTOR)):
        values = prior.widened(factor).log_evidence(degrees)[0]
        yield _winner(f"prior {FACTOR} times {word}", "width", degrees, values)
    known = prior.fit.sigma is not None
    fitted = [degree for degree in degrees if degree <= ceiling(prior.fit, not known).degree]
    for name, entry in sorted(PRIORS.items()):
        other = entry.load()
        lacks_centre = other.centred and not fit.data.coefficients
        lacks_fit = not other.proper and len(fitted) < len(degrees)
        lacks_noise = other.needs_known_noise and not known
        if name != fit.model.prior and not (lacks_centre or lacks_fit or lacks_noise):
            instance = other(prior.fit, entry.default_width, prior.coefficients, prior.seed)
            yield _winner(f"{name} prior", "prior", degrees, instance.log_evidence(degrees)[0])
    if not fitted:
        return

    # BIC and leave-one-out judge least-squares fits, even where `loglik` scored supplied curves.
    refined = prior.fit.refined(fitted[-1])
    bic = np.array([refined.criteria(degree, refined.rss[degree])[2] for degree in fitted])
    yield _winner("BIC", "criterion", fitted, -bic / 2)
    errors = leave_one_out(refined, fitted[-1])[fitted]
    if not np.isnan(errors).all():
        # The errors of exact fits are rounding, and say nothing of which is better.
        errors[[refined.is_rounding(refined.rss[degree]) for degree in fitted]] *= 0
        yield Alternative("leave-one-out", "criterion", fitted[np.nanargmin(errors)], None)


def _winner(setting: str, kind: str, degrees: Sequence[int], values: Floats) -> Alternative:
    best = int(values.argmax())
    return Alternative(setting, kind, degrees[best], float(probabilities(values)[best]))
