"""The registry of priors. To add one, subclass `Prior` in a file of its own and list it here.

This module imports no NumPy, so that ``--help`` can quote it at no cost.
"""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from polyev.priors.base import Prior


class Entry(NamedTuple):
    """Where a prior is defined, the option that sets its width, and that option's default.

    Without ``--prior``, the first entry is chosen for which one of `chosen_by` was given.
    """

    module: str
    class_name: str
    width_option: str
    default_width: float
    chosen_by: tuple[str, ...] = ()

    def load(self) -> type[Prior]:
        """The prior's class."""
        prior: type[Prior] = getattr(import_module(f"{__name__}.{self.module}"), self.class_name)
        return prior


DEFAULT = "cauchy"
PRIORS = {
    "gaussian": Entry("gaussian", "Gaussian", "alpha", 0.001, ("alpha",)),
    "cauchy": Entry("bayes_factors", "Cauchy", "scale", 2.0, ("scale",)),
    "box": Entry("box", "Box", "half_width", 0.5, ("coefficients", "n_draws", "half_width")),
    "jzs": Entry("bayes_factors", "ZellnerSiow", "scale", 1.0),
}
