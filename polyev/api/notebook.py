"""Fits and predictions as a notebook wants them: in the caller's rows, as columns, and drawn."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from polyev import fitted
from polyev.base.arrays import Flags, Floats
from polyev.base.limits import LEVEL
from polyev.data.dates import DateAxis
from polyev.results.base import Result
from polyev.results.columns import columns_of
from polyev.results.equation import equation_of
from polyev.results.residuals import residual_of_each

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def recast[T](value: object, kind: type[T], **more: object) -> T:
    """A frozen object as its subclass or its parent, with all that it has worked out so far."""
    other = object.__new__(kind)
    vars(other).update(vars(value), **more)
    return other


class Prediction(fitted.Prediction):
    __doc__ = fitted.Prediction.__doc__
    dates: DateAxis | None = None

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """Each array by name, as `pandas.DataFrame` takes them, after ``date`` if x is dates."""
        return columns_of(self, self.dates)


class Fit(fitted.Fit):
    """A curve and its noise, weighed once and ready for questions. Make one with `polyev.fit`.

    Attributes
    ----------
    best_degree, degrees, probabilities, shape, noise
        What was found.
    data, model
        The points, and the prior and the noise level with where each came from.

    Examples
    --------
    >>> fit = polyev.fit(polyev.load("data/calibration.csv"))
    >>> fit.best_degree, fit.coefficients.round(3).tolist()
    (2, [0.013, 0.031, -0.0])
    """

    @cached_property
    def coefficients(self) -> Floats:
        """Those of the best degree, from the constant up."""
        return equation_of(self).coefficients

    @cached_property
    def residuals(self) -> Floats:
        """y minus the curve, for each row that was given. It is NaN where a value was missing."""
        return self._by_given_row(residual_of_each(self), np.nan)

    @cached_property
    def strays(self) -> Flags:
        """Whether each row that was given is more likely stray than not."""
        return self._by_given_row(np.isin(np.arange(self.data.n_points), self.stray_rows), False)

    def _by_given_row(self, values: NDArray[Any], blank: float) -> NDArray[Any]:
        source = self.data.source
        places = np.searchsorted(source.lines(np.arange(len(values))), source.dropped_lines)
        return np.insert(values, places, blank)

    def predict(self, x: ArrayLike, level: float = LEVEL) -> Prediction:
        return recast(super().predict(x, level), Prediction, dates=self.data.source.dates)

    def with_degree(self, degree: int | None) -> Fit:
        return recast(super().with_degree(degree), Fit)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the data, the curve and its band on `ax`, else on new axes, and return those."""
        from polyev.views.figures.curve import plot_on

        return plot_on(ax, self)

    def _repr_html_(self) -> str:
        """The class keeps MathJax away from a user's dollar signs."""
        from polyev.views.report.content import fit_blocks
        from polyev.views.report.markup import to_html, to_markdown

        body = to_html(to_markdown(fit_blocks(Result(self, ()))))
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
