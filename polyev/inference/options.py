"""The model options that all four commands share, checked before any data are read."""

from dataclasses import dataclass
from numbers import Integral

from polyev.base.errors import OptionError, listing
from polyev.base.limits import MAX_DEGREE, MAX_DRAWS, MAX_MAGNITUDE, PRIOR_WIDTHS


def flag(name: str) -> str:
    """The command-line spelling of an option."""
    return "--" + name.replace("_", "-")


def check_count(name: str, value: int | None, low: int, high: int) -> None:
    """Refuse anything but None or a whole number from `low` to `high`."""
    if value is not None and not (isinstance(value, Integral) and low <= value <= high):
        raise OptionError(f"{name} must be a whole number from {low} to {high:,}, not {value}.")


@dataclass(frozen=True)
class Options:
    """What the user asked for. None leaves the choice to polyev."""

    prior: str | None = None
    sigma: float | None = None
    relative_errors: bool = False
    half_width: float | None = None
    alpha: float | None = None
    scale: float | None = None
    max_degree: int | None = None
    seed: int = 0
    n_draws: int | None = None

    def __post_init__(self) -> None:
        if self.prior is not None and self.prior not in PRIOR_WIDTHS:
            raise OptionError(f"--prior must be one of {listing(list(PRIOR_WIDTHS))}.")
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

    def choose_prior(self, has_coefficients: bool) -> tuple[str, str]:
        """The prior's name, and what chose it."""
        rules = [
            (self.prior is not None, self.prior or "", "--prior"),
            (self.alpha is not None, "gaussian", "--alpha"),
            (self.scale is not None, "cauchy", "--scale"),
            (has_coefficients, "box", "coefficients"),
            (self.n_draws is not None, "box", "-N"),
            (self.half_width is not None, "box", "--half-width"),
        ]
        return next(((name, why) for holds, name, why in rules if holds), ("cauchy", "default"))

    def _check_prior_takes(self, prior: str) -> None:
        own = PRIOR_WIDTHS[prior][0]
        for name, _ in PRIOR_WIDTHS.values():
            if name != own and getattr(self, name) is not None:
                raise OptionError(
                    f"the {prior} prior takes {flag(own)}, not {flag(name)}. "
                    f"Drop {flag(name)} or choose another --prior."
                )
        if self.n_draws is not None and own == "scale":
            raise OptionError(
                f"-N needs a prior to draw from, and {prior} is not one. "
                "Drop -N, or use --prior box or --prior gaussian."
            )
