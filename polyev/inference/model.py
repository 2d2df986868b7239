"""The one place where options and data are resolved into a prior and a noise level."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from polyev.base.arrays import Floats
from polyev.base.errors import DataError, OptionError
from polyev.base.limits import EXERCISE_SIGMA
from polyev.data.dataset import Dataset
from polyev.inference.options import Options
from polyev.noise import AUTO, KINDS, PLAIN, load_kind
from polyev.noise.prescribed import Prescribed
from polyev.priors import DEFAULT, PRIORS
from polyev.priors.base import Prior


@dataclass(frozen=True, eq=False)
class NoiseLevel:
    """What is stated about the size of the noise.

    Attributes
    ----------
    sigma
        The standard deviation, at the median error bar if there are any. None if it is unknown.
    source
        ``--sigma``, ``data``, ``exercise``, ``--noise`` or ``none``.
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
    kinds
        The kinds of noise to weigh beside plain noise.
    assumed
        Whether the user said that they are present.
    prescribed
        The kind that fixes the weights, if the user named one.
    origin
        Whether every curve passes through (0, 0).
    """

    prior: str
    prior_source: str
    width_name: str
    width: float
    noise: NoiseLevel
    seed: int
    kinds: tuple[str, ...]
    assumed: bool
    prescribed: Prescribed | None
    origin: bool
    coefficients: Mapping[int, Floats] = field(repr=False)

    @property
    def prior_class(self) -> type[Prior]:
        return PRIORS[self.prior].load()

    @property
    def absolute(self) -> bool:
        """Whether a log evidence is absolute. If not, it is relative to the lowest degree."""
        return self.prior_class.proper


def resolve_model(data: Dataset, options: Options) -> Model:
    """Choose the prior, the noise level and the kinds of noise."""
    prior, source = options.choose_prior(bool(data.coefficients))
    entry, level, names = PRIORS[prior], _noise_level(data, options), options.noise_names
    assumed = bool(names) and not {AUTO, PLAIN} & set(names)
    prescribed = None
    if assumed and issubclass(kind := load_kind(names[0]), Prescribed):
        prescribed, level, names = kind.of(data), NoiseLevel(None, "--noise"), [PLAIN]
    if names == [AUTO] or (not names and prior == DEFAULT and options.sigma is None):
        names = [name for name in KINDS if not issubclass(load_kind(name), Prescribed)]
    kinds = tuple(name for name in names if name != PLAIN)
    if kinds and entry.load().proper:
        raise OptionError(
            f"the {prior} prior cannot weigh kinds of noise. "
            f"Drop --noise, or give --prior {DEFAULT}."
        )
    if data.x_sigma is not None and (entry.load().proper or prescribed):
        what = f"--noise {prescribed.name}" if prescribed else f"the {prior} prior"
        raise DataError(
            f"{data.source.x_sigma} holds errors in x, which {what} cannot allow for. "
            "Give --x-error none to ignore them."
        )
    return Model(
        prior,
        source,
        entry.width_option,
        float(getattr(options, entry.width_option) or entry.default_width),
        level,
        options.seed,
        kinds,
        assumed,
        prescribed,
        options.origin,
        _coefficients(data, options.origin),
    )


def _coefficients(data: Dataset, origin: bool) -> Mapping[int, Floats]:
    if not origin:
        return data.coefficients
    if any(vector[0] for vector in data.coefficients.values()) or 0 in data.coefficients:
        raise DataError("the supplied coefficients have a constant. Remove it, or drop --origin.")
    return data.coefficients


def _noise_level(data: Dataset, options: Options) -> NoiseLevel:
    """The first that applies: the option, the data's own, the exercise's, or unknown."""
    source = "data" if options.sigma is None else "--sigma"
    if isinstance(data.sigma, np.ndarray):
        unit = float(np.median(data.sigma))
        return NoiseLevel(
            None if options.relative_errors else unit, source, data.sigma / unit, unit
        )
    if data.sigma is not None:
        return NoiseLevel(None if options.relative_errors else data.sigma, source)
    if options.relative_errors:
        raise DataError(
            "--relative-errors needs error bars, and there are none. "
            "Name their column with --y-error, or drop the option."
        )
    if data.n_points == 8 and list(data.coefficients) == list(range(7)):
        return NoiseLevel(EXERCISE_SIGMA, "exercise")
    return NoiseLevel(None, "none")
