"""Which degrees to weigh, and where the data stop them."""

from collections.abc import Sequence

from polyev.base.arrays import Floats
from polyev.base.errors import DataError, OptionError, listing, plural
from polyev.base.records import Record
from polyev.inference.model import Model
from polyev.numerics.factorisation import Factorisation

# The default range reaches at least USUAL_TOP. Every degree up to SCAN_TOP is weighed first, since
# a wavy curve can show nothing below degree 10, and the range ends BEYOND_BEST past the best.
USUAL_TOP, SCAN_TOP, BEYOND_BEST = 6, 20, 2
# A degree is loose if its curve is this many times less sure than one reading, somewhere between
# the points. It stands in for no rival, and is averaged only if it is not above the best.
LOOSE = 30


class Ceiling(Record, frozen=True, eq=True):
    """The highest degree that the data can carry, and why it is no higher.

    It is `open` if the factorisation ended before the data did.
    """

    degree: int
    reason: str
    open: bool = False

    def check(self, degree: int, remedy: str) -> None:
        """Refuse a degree above the ceiling."""
        if degree <= self.degree:
            return
        if self.degree >= 0:
            remedy = f"The data carry degree {self.degree} at most. {remedy}"
        raise DataError(f"degree {degree} cannot be fitted: {self.reason}. {remedy}")


def ceiling(fit: Factorisation, spare: int) -> Ceiling:
    """The ceiling that leaves `spare` degrees of freedom, within what was factorised."""
    by_count = fit.dof(0) - spare
    if spare and by_count <= fit.supported and by_count <= fit.basis.degree:
        return Ceiling(
            by_count,
            f"with only {plural(fit.n_points, 'point')} too little is left to measure the "
            "noise by, unless you give --sigma",
        )
    if fit.supported == fit.basis.degree and fit.supported < by_count:
        return Ceiling(fit.supported, "no higher degree was tried", open=True)
    if fit.supported < by_count and fit.triangle[:, fit.supported + 1].any():
        return Ceiling(fit.supported, "the x values are too close together for a float's precision")
    distinct = fit.supported + (0 if fit.basis.origin else 1)
    others = " besides 0" if fit.basis.origin else ""
    return Ceiling(fit.supported, f"x takes only {plural(distinct, 'distinct value')}{others}")


def default_ceiling(fit: Factorisation, sigma: float | None) -> Ceiling:
    """Unknown noise keeps two degrees of freedom, or one where that lets a parabola show."""
    if sigma is not None:
        return ceiling(fit, 0)
    most = ceiling(fit, 1 if fit.dof(2) == 1 else 2)
    # Identical replicates are met exactly by a curve through every level, which shows nothing.
    through_all = most.degree == fit.supported < fit.basis.degree and most.degree > 1
    if through_all and fit.is_rounding(fit.rss[most.degree]):
        return Ceiling(max(most.degree - 2, 1), "the readings at each x are identical")
    return most


def default_degrees(fit: Factorisation, most: Ceiling, model: Model) -> tuple[int, ...]:
    """The degrees to weigh first, when none were asked for."""
    lowest, top = int(model.origin), min(fit.basis.degree, most.degree)
    ceiling(fit, fit.sigma is None).check(lowest, "Add points.")
    return tuple(range(lowest, max(lowest, top) + 1))


def default_count(degrees: Sequence[int], log_evidence: Floats) -> int:
    """How many of these degrees the default range keeps, given their evidence."""
    best = degrees[int(log_evidence[: SCAN_TOP + 1 - degrees[0]].argmax())]
    return sum(degree <= max(USUAL_TOP, best + BEYOND_BEST) for degree in degrees)


class Asked(Record, frozen=True, eq=True):
    """The degrees that the user fixed, by option or by coefficients; none for the default."""

    degrees: tuple[int, ...] = ()
    by_max_degree: bool = False

    @property
    def top(self) -> int:
        return max(self.degrees, default=0)

    @property
    def fixes_trend(self) -> bool:
        """Whether the trend is to be a polynomial of one degree, whatever the data prefer."""
        return len(self.degrees) == 1 and not self.by_max_degree

    def reach(self, model: Model, n_points: int) -> int:
        """The degree to factorise up to."""
        top = SCAN_TOP + BEYOND_BEST if model.prior_class.scans else USUAL_TOP
        if self.degrees:
            # The χ² check looks at the usual range too, so that a short one is not taken for noise.
            top = 0 if model.noise.sigma is None else USUAL_TOP
        return max(self.top, min(top, n_points - 1 + model.origin))

    def check(self, fit: Factorisation, model: Model) -> None:
        """Refuse degrees with no least-squares fit, unless the prior can do without one."""
        prior = model.prior_class
        needs_fit = not prior.proper or (prior.centred and not model.coefficients)
        if self.degrees and (needs_fit or self.by_max_degree):
            spare = fit.sigma is None and not prior.proper
            ceiling(fit, spare).check(self.top, "Ask for a lower degree.")


def asked_degrees(model: Model, max_degree: int | None, degree: int | None) -> Asked:
    """Resolve --degree, --max-degree and the supplied coefficients."""
    lowest, supplied = int(model.origin), list(model.coefficients)
    if lowest and 0 in (degree, max_degree):
        raise OptionError("through the origin, degrees start at 1. Raise it, or drop --origin.")
    if degree is not None:
        if max_degree is not None and degree > max_degree:
            raise OptionError(f"--degree {degree} is above --max-degree {max_degree}. Drop one.")
        if supplied and degree not in supplied and model.prior_class.centred:
            raise DataError(
                f"there are no coefficients of degree {degree} to centre the {model.prior} prior "
                f"on. Choose --degree from {listing(supplied)}, or another --prior."
            )
        return Asked((degree,))
    if not supplied:
        return Asked() if max_degree is None else Asked(tuple(range(lowest, max_degree + 1)), True)
    if max_degree is not None and max_degree < supplied[0]:
        raise DataError(
            f"the coefficients start at degree {supplied[0]}, above --max-degree {max_degree}. "
            "Raise it."
        )
    return Asked(tuple(d for d in supplied if max_degree is None or d <= max_degree))
