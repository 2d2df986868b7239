"""Which degrees to weigh, and where the data stop them."""

from dataclasses import dataclass

from polyev.base.errors import DataError, plural
from polyev.numerics.factorisation import Factorisation

# The default range reaches at least USUAL. Every degree up to SCAN is weighed first, since a wavy
# curve can show nothing below degree 10, and the range ends PAST the best of them.
USUAL, SCAN, PAST = 6, 20, 2
# With unknown noise, a default range leaves two degrees of freedom to measure it by.
DEFAULT_SPARE = 2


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
        if degree > self.degree:
            most = f"The data carry degree {self.degree} at most. " * (self.degree >= 0)
            raise DataError(f"degree {degree} cannot be fitted: {self.reason}. {most}{remedy}")


def ceiling(fit: Factorisation, spare: int) -> Ceiling:
    """The ceiling that leaves `spare` degrees of freedom, within what was factorised."""
    by_count = fit.n_points - 1 - spare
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
