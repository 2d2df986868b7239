"""The noise that a fit found, in numbers and in a user's words."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import listing
from polyev.data.dataset import Dataset
from polyev.data.transform import LN10, Scale
from polyev.inference.candidates import Weights
from polyev.noise.base import Noise, covariance_of
from polyev.noise.plain import Plain
from polyev.prediction.curve import At, solved_curves, trend
from polyev.terms.base import Stage
from polyev.terms.findings import Findings, rounded

# A kind that is not in the leading setting is mentioned from this probability up.
WORTH_MENTIONING = 0.2


@dataclass(frozen=True)
class NoiseFound:
    """The noise that a fit found.

    Attributes
    ----------
    kinds
        Those of the most probable setting, sorted. Plain noise has none.
    probabilities
        For each kind that was weighed, the probability that it is present.
    stray_lines
        The lines of the file that are more likely stray than not.
    description
        One line in a user's words.
    """

    kinds: tuple[str, ...]
    probabilities: Mapping[str, float]
    stray_lines: tuple[int, ...]
    description: str


def noise_found(weights: Weights, points: Dataset, x_scale: Scale, y_scale: Scale) -> NoiseFound:
    """Describe the most probable setting. Each term words its own part."""
    model, mixture, noise = weights.leading.model, weights.mixture, weights.setting.noise
    found, rows = _findings(weights, points, x_scale, y_scale), weights.stray_rows
    terms: list[Noise | Plain] = [*noise.of(Noise)] or [model.plain]
    sentences, kinds = [term.describe(found) for term in terms], {*noise.kinds, *model.plain.kinds}
    chances = dict.fromkeys(model.kinds, 0.0) | dict.fromkeys(model.plain.kinds, 1.0)
    if mixture is not None:
        chances |= mixture.chances(model.kinds)
        # Beside a kind that was found, only one that is more likely than not is worth a word.
        least = 0.5 if noise else WORTH_MENTIONING
        others = [name for name, chance in chances.items() if chance >= least and name not in kinds]
        if others and not mixture.is_plain:
            sentences.append(f"Other kinds are possible ({listing(others)}), and are allowed for.")
        if mixture.exploration.copies:
            sentences.append("Readings that are copies of others count once.")
            kinds, chances = kinds | {"replicates"}, chances | {"replicates": 1.0}
    if points.x_sigma is not None:
        sentences.append(f"Errors in {points.source.x} are allowed for.")
    lines = tuple(points.source.lines(rows).tolist())
    return NoiseFound(tuple(sorted(kinds)), chances, lines, " ".join(sentences))


def _findings(weights: Weights, points: Dataset, x_scale: Scale, y_scale: Scale) -> Findings:
    model, mixture, source = weights.leading.model, weights.mixture, points.source
    signal = None
    if mixture is not None and not mixture.is_plain:
        (curve,) = solved_curves(mixture.scorer, [mixture.leader])
        scale, signal = curve.sigma, None if y_scale.log else lambda x: trend(curve, At(x)).centre
    else:  # a stated level needs no curve, and so no evidence is computed
        fit = weights.leading.factorisation
        scale = fit.sigma or fit.scale(min(weights.best_degree, fit.supported))

    def sd(x: Floats) -> Floats:
        new = covariance_of(weights.setting.only(Stage.SPREAD), model.plain.new_variance(x), x)
        return np.broadcast_to(scale * np.sqrt(new.sound), x.shape)

    def size(sd: float) -> str:
        if not y_scale.log:
            return rounded(sd)
        return f"{100 * LN10 * sd:.2g}%" if sd < 0.1 else f"{sd:.2g} in log10"

    return Findings(
        x_name=x_scale.label(source.x),
        x_unit=source.dates.unit if source.dates and not x_scale.log else "",
        ends=np.array([points.x.min(), points.x.max()]),
        sd=sd,
        size=size,
        curve=signal,
        over_stated=model.noise.sigma and scale / model.noise.sigma,
        strays=(source.places(weights.stray_rows), len(weights.stray_rows)),
    )
