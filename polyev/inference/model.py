"""The one place where options and data are resolved into a prior and a noise level."""

from dataclasses import dataclass, field

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError
from polyev.base.limits import EXERCISE_SIGMA
from polyev.data.dataset import Dataset
from polyev.inference.options import Options
from polyev.priors import PRIORS
from polyev.priors.base import Prior


@dataclass(frozen=True, eq=False)
class NoiseLevel:
    """What is stated about the size of the noise.

    Attributes
    ----------
    sigma
        The standard deviation, at the median error bar if there are any. None if it is unknown.
    source
        ``--sigma``, ``data``, ``exercise`` or ``none``.
    errors : None or (n_points,)
        The error bars, over `unit`.
    unit
        The median error bar, or 1 without error bars.
    """

    sigma: float | None
    source: str
    errors: Floats | None = field(default=None, repr=False)
    unit: float = 1.0

    @property
    def kind(self) -> str:
        """``known``, ``unknown``, ``per-point`` or ``relative``."""
        if self.errors is None:
            return "unknown" if self.sigma is None else "known"
        return "relative" if self.sigma is None else "per-point"


@dataclass(frozen=True)
class Model:
    """The prior and the noise level that a result rests on, and where each came from.

    Attributes
    ----------
    prior_source
        The option that chose the prior, or ``coefficients`` or ``default``.
    width_name, width
        The prior's ``scale``, ``alpha`` or ``half_width``.
    """

    prior: str
    prior_source: str
    width_name: str
    width: float
    noise: NoiseLevel
    seed: int

    @property
    def prior_class(self) -> type[Prior]:
        return PRIORS[self.prior].load()

    @property
    def absolute(self) -> bool:
        """Whether a log evidence is absolute. If not, it is relative to the lowest degree."""
        return self.prior_class.proper


def resolve_model(data: Dataset, options: Options) -> Model:
    """Choose the prior and the noise level."""
    prior, source = options.choose_prior(bool(data.coefficients))
    entry, level = PRIORS[prior], _noise_level(data, options)
    if level.sigma is None and (entry.load().needs_known_noise or options.n_draws is not None):
        needs = f"the {prior} prior" if entry.load().needs_known_noise else "-N"
        drop = "Drop --relative-errors, or give" if options.relative_errors else "Give"
        raise DataError(
            f"{needs} needs a known noise level. {drop} --sigma "
            f"(the exercise uses --sigma {EXERCISE_SIGMA:g})."
        )
    width = float(getattr(options, entry.width_option) or entry.default_width)
    return Model(prior, source, entry.width_option, width, level, options.seed)


def _noise_level(data: Dataset, options: Options) -> NoiseLevel:
    """The first that applies: the option, the data's own, the exercise's, or unknown."""
    if options.sigma is not None:
        return NoiseLevel(float(options.sigma), "--sigma")
    if isinstance(data.sigma, np.ndarray):
        unit = float(np.median(data.sigma))
        return NoiseLevel(
            None if options.relative_errors else unit, "data", data.sigma / unit, unit
        )
    if data.sigma is not None:
        return NoiseLevel(None if options.relative_errors else data.sigma, "data")
    if options.relative_errors:
        raise DataError(
            "--relative-errors needs error bars, and there are none. "
            "Name their column with --y-error, or drop the option."
        )
    return NoiseLevel(EXERCISE_SIGMA, "exercise") if data.coefficients else NoiseLevel(None, "none")
