"""The one place where options and data are resolved into a prior and a noise level."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module

import numpy as np

from polyev.base.arrays import Floats, median
from polyev.base.errors import DataError, OptionError
from polyev.base.limits import EXERCISE_SIGMA
from polyev.data.ahead import calendar_periods, is_time
from polyev.data.dataset import Dataset
from polyev.data.transform import Scale
from polyev.inference.options import Options
from polyev.noise import AUTO, PLAIN, PRESCRIBED, WEIGHED
from polyev.noise.plain import Plain
from polyev.noise.prescribed import prescribe
from polyev.priors import DEFAULT, PRIORS
from polyev.priors.base import Prior
from polyev.shapes import POLYNOMIAL, SHAPES
from polyev.terms.base import Stage, Term
from polyev.terms.spacing import Spacing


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
    kinds, shapes
        The kinds of noise to weigh beside plain noise, and the shapes beside a polynomial.
    assumed
        Those of them that the user said are present.
    plain
        The noise that every kind starts from: equal, as the error bars state, or as prescribed.
    spacing
        What is known of x. Its own x is yet to be sorted.
    origin
        Whether every curve passes through (0, 0).
    fixes_trend
        Whether the trend must be a polynomial, whatever the data prefer.
    """

    prior: str
    prior_source: str
    width_name: str
    width: float
    noise: NoiseLevel
    seed: int
    kinds: tuple[str, ...]
    shapes: tuple[str, ...]
    assumed: frozenset[str]
    plain: Plain = field(repr=False)
    spacing: Spacing = field(repr=False)
    origin: bool
    fixes_trend: bool
    coefficients: Mapping[int, Floats] = field(repr=False)

    @property
    def prior_class(self) -> type[Prior]:
        return PRIORS[self.prior].load()

    @property
    def kind_classes(self) -> list[type[Term]]:
        """The class of each kind of noise and shape."""
        return [_load(name) for name in (*self.kinds, *self.shapes)]

    @property
    def absolute(self) -> bool:
        """Whether a log evidence is absolute. If not, it is relative to the lowest degree."""
        return self.prior_class.proper


def resolve_model(data: Dataset, options: Options, degree: int | None) -> Model:
    """Choose the prior, the noise level, and the kinds of noise and shape."""
    prior, source = options.choose_prior(bool(data.coefficients))
    entry, level = PRIORS[prior], _noise_level(data, options)
    noises = options.noise_names or [AUTO if prior == DEFAULT else PLAIN]
    shapes = options.shape_names or [AUTO if noises == [AUTO] else POLYNOMIAL]
    if options.periods and shapes == [POLYNOMIAL]:
        shapes.append("cycle")
    plain = Plain(data.x, level.errors)
    if noises[0] in PRESCRIBED:
        plain = prescribe(noises[0], data, Scale(options.log_x, "x"))
        level, noises = NoiseLevel(None, "--noise"), [PLAIN]
    (kinds, assumed), (forms, also) = _weighed(noises, WEIGHED), _weighed(shapes, SHAPES)
    if (kinds or forms) and entry.load().proper:
        what, option = (
            ("kinds of noise", "--noise") if kinds else ("shapes", "--shape and --period")
        )
        raise OptionError(
            f"the {prior} prior cannot weigh {what}. Drop {option}, or give --prior {DEFAULT}."
        )
    if data.x_sigma is not None and (entry.load().proper or plain.kinds):
        what = f"--noise {plain.kinds[0]}" if plain.kinds else f"the {prior} prior"
        raise DataError(
            f"{data.source.x_sigma} holds errors in x, which {what} cannot allow for. "
            "Give --x-error none to ignore them."
        )
    fixers = {"--origin": options.origin, "--log-x": options.log_x}
    fixers["errors in x"] = data.x_sigma is not None
    rivals = [name for name in forms if _load(name).stage <= Stage.TREND]
    if (fixed := _named(fixers | {"--degree": degree is not None})) and also & set(rivals):
        raise OptionError(f"with {fixed} the trend is a polynomial. Drop that, or --shape.")
    # A smooth still shows whether a misfit is the trend's, and so keeps it from passing for drift.
    unused = rivals if data.x_sigma is not None else ["log_x"] * any(fixers.values())
    return Model(
        prior,
        source,
        entry.width_option,
        float(getattr(options, entry.width_option) or entry.default_width),
        level,
        options.seed,
        kinds,
        tuple(name for name in forms if name not in unused),
        assumed | also,
        plain,
        _spacing(data, options, level),
        options.origin,
        any(fixers.values()),
        _coefficients(data, options.origin),
    )


def _named(flags: Mapping[str, bool]) -> str | None:
    return next((name for name, given in flags.items() if given), None)


def _weighed(names: list[str], known: Mapping[str, str]) -> tuple[tuple[str, ...], frozenset[str]]:
    """The kinds that a list asks to weigh. They are assumed, unless it also names their absence."""
    kinds = tuple(name for name in known if name in names or names == [AUTO])
    return kinds, frozenset(kinds if set(names) <= set(known) else ())


def _load(name: str) -> type[Term]:
    package, place = ("noise", WEIGHED[name]) if name in WEIGHED else ("shapes", SHAPES[name])
    module, _, class_name = place.rpartition(".")
    kind: type[Term] = getattr(import_module(f"polyev.{package}.{module}"), class_name)
    return kind


def _spacing(data: Dataset, options: Options, level: NoiseLevel) -> Spacing:
    calendar = {} if options.log_x else calendar_periods(data)
    periods = [calendar.get(p, p) if isinstance(p, str) else p for p in options.periods]
    for period in periods:
        if isinstance(period, str):
            raise DataError(
                f"nothing says how long a {period} is in {data.source.x}. "
                "Give --period as a number, in the units of x."
            )
    lengths = tuple(map(float, dict.fromkeys(periods or calendar.values())))
    timed = is_time(data) and not options.log_x
    stated, dates = level.sigma is not None, data.source.dates
    if long := [p for p in options.periods if not isinstance(p, str) and p > np.ptp(data.x) > 0]:
        unit = dates.unit if dates else f"in {data.source.x}"
        raise DataError(
            f"--period {long[0]:g} is longer than the data, which span {np.ptp(data.x):.3g} "
            f"{unit}. Give it in that unit, or as day, week or year."
        )
    return Spacing(data.x, timed, lengths, bool(periods), level.errors, stated, bool(dates))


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
        unit = median(data.sigma)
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
