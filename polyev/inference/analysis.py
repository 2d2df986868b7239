"""The one place where options and data are resolved into a model, for all four commands."""

from dataclasses import dataclass
from functools import cached_property

from polyev.base.arrays import Floats
from polyev.base.errors import DataError, Notice, OptionError, listing
from polyev.base.limits import EXERCISE_SIGMA, PRIOR_WIDTHS
from polyev.checks.noise_check import check_noise
from polyev.data.dataset import Dataset
from polyev.inference.degrees import DEFAULT_SPARE, PAST, SCAN, USUAL, ceiling
from polyev.inference.options import Options
from polyev.noise.level import Noise, resolve_noise
from polyev.numerics.factorisation import factorise
from polyev.priors import PRIORS
from polyev.priors.posterior import Posterior
from polyev.priors.problem import Problem


@dataclass(frozen=True)
class Model:
    """The prior and the noise that a result rests on, and where each came from.

    Attributes
    ----------
    prior_source
        The option that chose the prior, or ``coefficients`` or ``default``.
    width_name, width
        The prior's ``scale``, ``alpha`` or ``half_width``.
    absolute
        Whether a log evidence is absolute. If not, it is relative to degree 0.
    """

    prior: str
    prior_source: str
    width_name: str
    width: float
    absolute: bool
    noise: Noise
    seed: int


@dataclass(frozen=True, eq=False)
class Result:
    """What every command's result carries."""

    data: Dataset
    model: Model
    warnings: tuple[Notice, ...]


class Analysis:
    """A dataset under a model. It keeps what it computes, so that commands can share it.

    Attributes
    ----------
    degrees
        The degrees to weigh, ascending; or just `degree`, if one was given.
    """

    def __init__(self, data: Dataset, options: Options, degree: int | None = None) -> None:
        self.data, self.options = data, options
        self.model = model = _resolve_model(data, options)
        self._posteriors: dict[int, Posterior] = {}
        self._scanned: tuple[Floats, Floats] | None = None
        unknown = model.noise.sigma is None
        asked = self._asked(degree)

        top = asked[-1] if asked else USUAL if model.prior == "box" else SCAN + PAST
        # The χ² check looks at the usual range too, so that a short range is not taken for noise.
        reach = top if unknown else max(top, USUAL)
        reach = min(reach, max(top if asked else 0, data.n_points - 1 - DEFAULT_SPARE * unknown))
        self.fit = factorise(data.x, data.y, model.noise, reach)
        self.ceiling = ceiling(self.fit, DEFAULT_SPARE * unknown)
        if asked:
            self._check_fits(asked[-1], explicit_range=degree is None and not data.coefficients)
        else:
            ceiling(self.fit, int(unknown)).check(0, "Add points.")
            top = max(0, min(top, self.ceiling.degree))
            asked = tuple(range(self._default_top(top) + 1))
        self.degrees = asked
        self.problem = Problem(data, self.fit, asked[-1], options.seed)
        self.prior = PRIORS[model.prior](self.problem, model.width)
        self.warnings = (
            *data.source.notices,
            *self._used_twice(),
            *check_noise(self.fit, asked[-1]),
        )

    def _asked(self, degree: int | None) -> tuple[int, ...]:
        """The degrees that the user fixed, by option or by coefficients; empty for the default."""
        limit, supplied = self.options.max_degree, list(self.data.coefficients)
        if degree is not None:
            if limit is not None and degree > limit:
                raise OptionError(f"--degree {degree} is above --max-degree {limit}. Drop one.")
            if supplied and degree not in supplied and self.model.prior == "box":
                raise DataError(
                    f"there are no coefficients of degree {degree} to put a box round. "
                    f"Choose --degree from {listing(supplied)}, or another --prior."
                )
            return (degree,)
        if not supplied:
            return () if limit is None else tuple(range(limit + 1))
        if limit is not None and limit < supplied[0]:
            raise DataError(
                f"the coefficients start at degree {supplied[0]}, above --max-degree {limit}. "
                "Raise it."
            )
        return tuple(degree for degree in supplied if limit is None or degree <= limit)

    def _check_fits(self, degree: int, explicit_range: bool) -> None:
        """A proper prior needs no least-squares fit, unless the box is to be put round one."""
        proper = self.model.absolute
        if explicit_range or not proper or self._used_twice():
            spare = int(self.model.noise.sigma is None and not proper)
            ceiling(self.fit, spare).check(degree, "Ask for a lower degree.")

    def _default_top(self, top: int) -> int:
        if top <= USUAL:
            return top
        problem = Problem(self.data, self.fit, top, self.options.seed)
        prior = PRIORS[self.model.prior](problem, self.model.width)
        self._scanned = prior.log_evidence(range(top + 1))
        return min(top, max(USUAL, int(self._scanned[0][: SCAN + 1].argmax()) + PAST))

    def _used_twice(self) -> list[Notice]:
        if self.model.prior != "box" or self.data.coefficients:
            return []
        message = (
            "No coefficients were supplied, so each box is centred on the least-squares fit and "
            "the data are used twice. That flatters high degrees; --prior cauchy does not."
        )
        return [Notice("data_used_twice", message=message)]

    @cached_property
    def log_evidence(self) -> tuple[Floats, Floats]:
        """The log evidence of each of `degrees`, and its standard error."""
        values, errors = self._scanned or self.prior.log_evidence(self.degrees)
        return values[: len(self.degrees)], errors[: len(self.degrees)]

    def posterior(self, degree: int) -> Posterior:
        """The posterior of one degree."""
        if degree not in self._posteriors:
            self._posteriors[degree] = self.prior.posterior(degree)
        return self._posteriors[degree]


def _resolve_model(data: Dataset, options: Options) -> Model:
    prior, source = options.choose_prior(bool(data.coefficients))
    noise = resolve_noise(data, options)
    if noise.sigma is None and (prior == "box" or options.n_draws is not None):
        needs = "the box prior" if prior == "box" else "-N"
        drop = "Drop --relative-errors, or give" if options.relative_errors else "Give"
        raise DataError(
            f"{needs} needs a known noise level. {drop} --sigma "
            f"(the exercise uses --sigma {EXERCISE_SIGMA:g})."
        )
    name, default = PRIOR_WIDTHS[prior]
    width = float(getattr(options, name) or default)
    return Model(prior, source, name, width, PRIORS[prior].proper, noise, options.seed)
