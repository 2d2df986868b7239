"""Whether the best degree survives other priors and other ways of choosing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.limits import PRIOR_WIDTHS
from polyev.inference.analysis import Analysis
from polyev.inference.degrees import ceiling
from polyev.numerics.leave_one_out import leave_one_out
from polyev.priors import PRIORS
from polyev.priors.base import Prior
from polyev.results.evidence import probabilities
from polyev.results.loglik import Loglik, criteria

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


def alternatives(analysis: Analysis, loglik: Loglik) -> Iterator[Alternative]:
    """The winner with the prior narrower and wider, under other priors, by BIC and by LOO."""
    degrees, model = analysis.degrees, analysis.model
    for word, factor in (("narrower", 1 / FACTOR), ("wider", FACTOR)):
        values = analysis.prior.widened(factor).log_evidence(degrees)[0]
        yield _winner(f"prior {FACTOR} times {word}", "width", degrees, values)
    most = ceiling(analysis.fit, model.noise.sigma is None).degree
    fitted = [degree for degree in degrees if degree <= most]
    for prior in _other_priors(analysis, all_fitted=len(fitted) == len(degrees)):
        yield _winner(f"{prior.name} prior", "prior", degrees, prior.log_evidence(degrees)[0])
    if not fitted:
        return

    # BIC and leave-one-out judge least-squares fits, even where `loglik` scored supplied curves.
    fit = analysis.problem.refined
    bic = np.array([criteria(fit, degree, float(fit.rss[degree]))[3] for degree in fitted])
    yield _winner("BIC", "criterion", fitted, -bic / 2)
    if loglik.supplied:
        errors = leave_one_out(fit, fitted[-1])[fitted]
    else:
        errors = np.array([row.loo_mse for row in loglik.degrees[: len(fitted)]], np.float64)
    if not np.isnan(errors).all():
        # The errors of exact fits are rounding, and say nothing of which is better.
        errors[[fit.is_rounding(fit.rss[degree]) for degree in fitted]] *= 0
        yield Alternative("leave-one-out", "criterion", fitted[np.nanargmin(errors)], None)


def _other_priors(analysis: Analysis, all_fitted: bool) -> Iterator[Prior]:
    for name, kind in PRIORS.items():
        if name == "box":
            applies = bool(analysis.data.coefficients) and analysis.model.noise.sigma is not None
        else:
            applies = kind.proper or all_fitted
        if applies and name != analysis.model.prior:
            yield kind(analysis.problem, PRIOR_WIDTHS[name][1])


def _winner(setting: str, kind: str, degrees: Sequence[int], values: Floats) -> Alternative:
    best = int(values.argmax())
    return Alternative(setting, kind, degrees[best], float(probabilities(values)[best]))
