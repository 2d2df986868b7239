"""The model options that all commands share, checked before any data are read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats
from polyev.base.errors import OptionError, listing
from polyev.base.limits import MAX_DEGREE, MAX_DRAWS, MAX_MAGNITUDE
from polyev.noise import AUTO, KINDS, PRESCRIBED
from polyev.priors import DEFAULT, PRIORS
from polyev.shapes import POLYNOMIAL, SHAPES

CALENDAR = ("day", "week", "year")


def flag(name: str) -> str:
    """The command-line spelling of an option."""
    return "-N" if name == "n_draws" else "--" + name.replace("_", "-")


def check_count(name: str, value: int | None, low: int, high: int) -> None:
    """Refuse anything but None or a whole number from `low` to `high`."""
    if value is not None and not (isinstance(value, Integral) and low <= value <= high):
        raise OptionError(f"{name} must be a whole number from {low} to {high:,}, not {value}.")


def check_level(level: float) -> None:
    """Refuse anything but a probability."""
    if not 0 < level < 1:
        raise OptionError(f"--level must lie between 0 and 1, as 0.95 does, not {level:g}.")


def finite_values(values: ArrayLike, name: str) -> Floats:
    """A copy of one number or several, as a vector. Any that is not finite is refused."""
    vector = np.array(values, np.float64).ravel()
    if not np.isfinite(vector).all():
        raise OptionError(f"{name} must be given finite numbers.")
    return vector


@dataclass(frozen=True)
class Options:
    """What the user asked for. None leaves the choice to polyev."""

    prior: str | None = None
    noise: str | None = None
    shape: str | None = None
    period: float | str | Sequence[float | str] | None = None
    sigma: float | None = None
    relative_errors: bool = False
    half_width: float | None = None
    alpha: float | None = None
    scale: float | None = None
    max_degree: int | None = None
    origin: bool = False
    log_x: bool = False
    log_y: bool = False
    seed: int = 0
    n_draws: int | None = None

    def __post_init__(self) -> None:
        if self.prior is not None and self.prior not in PRIORS:
            raise OptionError(f"--prior must be one of {listing(list(PRIORS))}.")
        if self.origin and (self.log_x or self.log_y):
            raise OptionError("a log scale has no zero for --origin to pass through. Drop one.")
        for name in ("sigma", "half_width", "alpha", "scale"):
            value = getattr(self, name)
            if value is not None and not 1 / MAX_MAGNITUDE <= value <= MAX_MAGNITUDE:
                raise OptionError(
                    f"{flag(name)} must be a positive number, from {1 / MAX_MAGNITUDE:g} "
                    f"to {MAX_MAGNITUDE:g}, not {value:g}."
                )
        check_count("--max-degree", self.max_degree, 0, MAX_DEGREE)
        check_count("-N, the number of draws,", self.n_draws, 1, MAX_DRAWS)
        check_count("--seed", self.seed, 0, 2**63 - 1)
        if self.sigma is not None and self.relative_errors:
            raise OptionError("--sigma fixes the noise and --relative-errors frees it. Drop one.")
        self._check_prior_takes(self.choose_prior(has_coefficients=False)[0])
        _check_names("--noise", self.noise, KINDS)
        _check_names("--shape", self.shape, (POLYNOMIAL, *SHAPES))
        for name in PRESCRIBED.keys() & set(self.noise_names):
            if len(self.noise_names) > 1:
                raise OptionError(f"--noise {name} prescribes the weights, so give it alone.")
            if self.sigma is not None:
                raise OptionError(f"--sigma and --noise {name} each set the noise. Drop one.")
        if self.periods and self.shape_names and not {AUTO, "cycle"} & set(self.shape_names):
            raise OptionError("--period is for a cycle. Add cycle to --shape, or drop one.")

    @property
    def noise_names(self) -> list[str]:
        """The names in --noise."""
        return _names(self.noise)

    @property
    def shape_names(self) -> list[str]:
        """The names in --shape."""
        return _names(self.shape)

    @property
    def periods(self) -> list[float | str]:
        """Each --period: a number, or a name from CALENDAR."""
        given = [] if self.period is None else np.ravel(np.array(self.period, object)).tolist()
        return [_period(str(value).strip().casefold()) for value in given]

    def choose_prior(self, has_coefficients: bool) -> tuple[str, str]:
        """The prior's name, and what chose it."""
        if self.prior is not None:
            return self.prior, "--prior"
        for name, entry in PRIORS.items():
            for cause in entry.chosen_by:
                if cause == "coefficients" and has_coefficients:
                    return name, cause
                if getattr(self, cause, None) is not None:
                    return name, flag(cause)
        return DEFAULT, "default"

    def _check_prior_takes(self, prior: str) -> None:
        own = PRIORS[prior].width_option
        for name in (entry.width_option for entry in PRIORS.values()):
            if name != own and getattr(self, name) is not None:
                raise OptionError(
                    f"the {prior} prior takes {flag(own)}, not {flag(name)}. "
                    f"Drop {flag(name)} or choose another --prior."
                )
        if self.n_draws is not None and not PRIORS[prior].load().proper:
            raise OptionError(
                f"-N needs a prior to draw from, and {prior} is not one. "
                "Drop -N, or use --prior box or --prior gaussian."
            )


def _names(text: str | None) -> list[str]:
    if not isinstance(text, str | None):
        raise OptionError(f"kinds are named in one text, such as 'cycle,step', and not {text!r}.")
    names = (text or "").casefold().replace("^", "").replace("²", "2").split(",")
    return [] if text is None else list(dict.fromkeys(name.strip() for name in names))


def _check_names(option: str, text: str | None, known: Sequence[str]) -> None:
    if _names(text) != [AUTO] and not set(_names(text)) <= set(known):
        raise OptionError(
            f"{option} must be {AUTO}, or some of {listing(known)} with commas between them, "
            f"not {text!r}."
        )


def _period(text: str) -> float | str:
    if text in CALENDAR:
        return text
    with suppress(ValueError):
        if 0 < float(text) < np.inf:
            return float(text)
    raise OptionError(f"--period must be a positive number, day, week or year, not {text!r}.")
