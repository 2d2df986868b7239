"""Which degrees to weigh, and where the data stop them."""

from dataclasses import dataclass

from polyev.base.arrays import Floats
from polyev.base.errors import DataError, OptionError, listing, plural
from polyev.data.dataset import Dataset
from polyev.inference.model import Model
from polyev.numerics.factorisation import Factorisation

# The default range reaches at least USUAL_TOP. Every degree up to SCAN_TOP is weighed first, since
# a wavy curve can show nothing below degree 10, and the range ends BEYOND_BEST past the best.
USUAL_TOP, SCAN_TOP, BEYOND_BEST = 6, 20, 2


@dataclass(frozen=True)
class Ceiling:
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
    if fit.triangle[:, fit.supported + 1].any() and fit.supported < by_count:
        return Ceiling(fit.supported, "the x values are too close together for a float's precision")
    return Ceiling(fit.supported, f"x takes only {plural(fit.supported + 1, 'distinct value')}")


def default_ceiling(fit: Factorisation, sigma: float | None) -> Ceiling:
    """Unknown noise keeps two degrees of freedom to be measured by."""
    return ceiling(fit, 2 if sigma is None else 0)


def default_top(log_evidence: Floats) -> int:
    """Where the default range ends, given the evidence of degrees 0 and up."""
    best = int(log_evidence[: SCAN_TOP + 1].argmax())
    return min(len(log_evidence) - 1, max(USUAL_TOP, best + BEYOND_BEST))


def asked_degrees(
    data: Dataset, model: Model, max_degree: int | None, degree: int | None
) -> tuple[int, ...]:
    """The degrees that the user fixed, by option or by coefficients; empty for the default."""
    supplied = list(data.coefficients)
    if degree is not None:
        if max_degree is not None and degree > max_degree:
            raise OptionError(f"--degree {degree} is above --max-degree {max_degree}. Drop one.")
        if supplied and degree not in supplied and model.prior_class.centred:
            raise DataError(
                f"there are no coefficients of degree {degree} to centre the {model.prior} prior "
                f"on. Choose --degree from {listing(supplied)}, or another --prior."
            )
        return (degree,)
    if not supplied:
        return () if max_degree is None else tuple(range(max_degree + 1))
    if max_degree is not None and max_degree < supplied[0]:
        raise DataError(
            f"the coefficients start at degree {supplied[0]}, above --max-degree {max_degree}. "
            "Raise it."
        )
    return tuple(degree for degree in supplied if max_degree is None or degree <= max_degree)
