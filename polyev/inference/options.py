"""The model options that all commands share, checked before any data are read."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from polyev.base.arrays import Floats
from polyev.base.errors import OptionError, listing
from polyev.base.limits import MAX_DEGREE, MAX_DRAWS, MAX_MAGNITUDE
from polyev.noise import AUTO, KINDS, load_kind
from polyev.noise.prescribed import Prescribed
from polyev.priors import DEFAULT, PRIORS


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
        self._check_noise()

    @property
    def noise_names(self) -> list[str]:
        """The names in --noise."""
        names = (self.noise or "").casefold().replace("^", "").replace("²", "2").split(",")
        return list(dict.fromkeys(name.strip() for name in names)) if self.noise is not None else []

    def _check_noise(self) -> None:
        names = self.noise_names
        if names != [AUTO] and not set(names) <= set(KINDS):
            raise OptionError(
                f"--noise must be {AUTO}, or some of {listing(list(KINDS))} with commas between "
                f"them, not {self.noise!r}."
            )
        for name in set(names) & set(KINDS):
            if not issubclass(load_kind(name), Prescribed):
                continue
            if len(names) > 1:
                raise OptionError(f"--noise {name} prescribes the weights, so give it alone.")
            if self.sigma is not None:
                raise OptionError(f"--sigma and --noise {name} each set the noise. Drop one.")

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
