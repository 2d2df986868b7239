"""The noise that a fit found, in numbers and in a user's words."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import listing
from polyev.data.dataset import Dataset
from polyev.data.transform import LN10, Scale
from polyev.inference.candidates import Weights
from polyev.noise.base import Findings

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
    """Describe the leading setting. Each kind words its own part."""
    regression, source, rows = weights.leading, points.source, weights.stray_rows
    fit, setting, stated = (
        regression.factorisation,
        regression.setting,
        regression.model.noise.sigma,
    )
    # With one setting of known scale no sentence needs the curve, so no evidence is computed.
    is_stated = fit.sigma is not None and not setting.kinds
    degree = min(weights.degrees[0] if is_stated else weights.best_degree, fit.supported)
    scale = fit.scale(degree)

    def sd(x: Floats) -> Floats:
        return scale * np.sqrt(np.broadcast_to(setting.reading_variance(x), x.shape))

    def size(sd: float) -> str:
        if not y_scale.log:
            return f"{float(f'{sd:.3g}'):g}"
        return f"{100 * LN10 * sd:.2g}%" if sd < 0.1 else f"{sd:.2g} in log10"

    found = Findings(
        x_name=x_scale.label(source.x),
        x_unit=source.dates.unit if source.dates and not x_scale.log else "",
        ends=np.array([fit.basis.low, fit.basis.high]),
        sd=sd,
        size=size,
        curve=None if y_scale.log else lambda x: fit.basis.evaluate(fit.curve(degree), x),
        over_stated=stated and scale / stated,
        strays=(source.places(rows), len(rows)),
    )
    sentences = [part.describe(found) for part in setting.parts[1:] or setting.parts]
    if points.x_sigma is not None:
        sentences.append(f"Errors in {source.x} are allowed for.")
    chances = dict.fromkeys(regression.model.kinds, 0.0) | dict.fromkeys(setting.kinds, 1.0)
    chances |= weights.kind_probabilities
    if not setting.kinds and len({r.setting.kinds for r in weights.regressions}) > 1:
        others = [name for name, chance in chances.items() if chance >= WORTH_MENTIONING]
        which = f" ({listing(others)})" if others else ""
        sentences.append(f"Other kinds are possible{which}, and are allowed for.")
    lines = tuple(source.lines(rows).tolist())
    return NoiseFound(setting.kinds, chances, lines, " ".join(sentences))
