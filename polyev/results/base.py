"""What every command's result carries."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

from polyev.base.errors import Notice
from polyev.data.dataset import Dataset
from polyev.fitted import Fit
from polyev.inference.model import Model
from polyev.prediction.noise_found import NoiseFound
from polyev.prediction.shape_found import ShapeFound
from polyev.results.equation import Equation, equation_of
from polyev.results.residuals import Residuals, summarise_residuals


@dataclass(frozen=True, eq=False)
class Result:
    """The fit that a result was read from, and the reasons to doubt it.

    If the curve of one degree was asked for beside the weights of all, `asked` is its fit.
    """

    command: ClassVar[str]
    fitted: Fit = field(repr=False)
    warnings: tuple[Notice, ...]
    asked: Fit | None = field(default=None, repr=False, kw_only=True)

    @property
    def shown(self) -> Fit:
        """The fit whose curve is printed and drawn."""
        return self.asked or self.fitted

    @property
    def data(self) -> Dataset:
        """The points that were fitted."""
        return self.fitted.data

    @property
    def model(self) -> Model:
        """The prior and the noise level."""
        return self.fitted.model

    @property
    def noise(self) -> NoiseFound:
        """The noise that was found."""
        return self.shown.noise

    @property
    def shape(self) -> ShapeFound:
        """The shape that was found."""
        return self.shown.shape

    @cached_property
    def fit(self) -> Equation:
        """The polynomial of the best or the given degree."""
        return equation_of(self.shown)

    @cached_property
    def residuals(self) -> Residuals:
        """Their `rms` and `largest`, with `r_squared` and any `lack_of_fit`."""
        fit = self.shown
        # A box's posteriors are samples, and drawing those of every degree would double the time.
        return summarise_residuals(
            fit.with_degree(fit.best_degree) if fit.model.prior_class.centred else fit
        )
