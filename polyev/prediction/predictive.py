"""The result of `polyev predictive`: the plug-in beside the posterior predictive."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from polyev.base.arrays import Flags, Floats, Integers
from polyev.base.errors import DataError, Notice
from polyev.base.limits import LEVEL
from polyev.checks.doubts import fit_doubts
from polyev.checks.residuals import check_fit
from polyev.inference.analysis import Analysis, Result
from polyev.numerics import exact
from polyev.prediction.inverse import Inverse, invert
from polyev.prediction.predictor import Predictor
from polyev.prediction.query import Query
from polyev.prediction.refinement import on_grid
from polyev.priors.posterior import Posterior
from polyev.priors.problem import CURVES, misfit
from polyev.results.evidence import Evidence

# The default grid reaches a tenth of the data's width past each end, and falls on both ends.
MARGIN, GRID = 0.1, 121
FIGURE_POINTS = 241
PROBES = 17
# On a large grid, interval ends are interpolated to this share of the interval's width.
TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Points:
    """Predictions at some x. Every attribute but `draws` has shape (count,).

    Attributes
    ----------
    sd, lower, upper
        For a new reading. For a Student-t, `sd` and `curve_sd` are its scale.
    curve_sd
        For the curve itself.
    plugin_sd
        NaN if the plug-in has no degrees of freedom.
    draws : (curves, count)
        Curves from the posterior.
    """

    x: Floats
    mean: Floats
    sd: Floats
    curve_sd: Floats
    lower: Floats
    upper: Floats
    plugin_mean: Floats
    plugin_sd: Floats
    extrapolated: Flags
    draws: Floats


@dataclass(frozen=True, eq=False)
class Predictive(Result):
    """The result of `polyev predictive`.

    Attributes
    ----------
    plugin_degree
        The given degree, else the best.
    plugin, plugin_sigma, curves
        The plug-in's curve and residual standard deviation, and the posterior curves, with
        coefficients in the predictor's basis.
    """

    query: Query
    inverse: tuple[Inverse, ...]
    plugin_degree: int
    predictor: Predictor = field(repr=False)
    plugin: Floats = field(repr=False)
    plugin_sigma: float = field(repr=False)
    curves: list[Floats] = field(repr=False)

    @property
    def degree(self) -> int | None:
        """The degree, or None if degrees are averaged."""
        return self.query.degree

    @property
    def posterior(self) -> Posterior | None:
        """The posterior of the one degree, or None if degrees are averaged."""
        return None if self.degree is None else self.predictor.posteriors[0]

    @cached_property
    def points(self) -> Points:
        """Predictions at the `at` values, else on the grid."""
        if self.query.at:
            return self._predict(np.array(self.query.at, np.float64), even=False)
        if self.query.grid:
            return self._predict(np.linspace(*self.query.grid), even=True)
        basis, x = self.predictor.basis, np.linspace(*self._default_range, GRID)
        if basis.low < basis.high:
            steps = round((GRID - 1) * MARGIN / (1 + 2 * MARGIN))
            x[[steps, -1 - steps]] = basis.low, basis.high
        return self._predict(x, even=True)

    @cached_property
    def outline(self) -> Points:
        """Predictions for a figure: across the grid, or the data, and whatever was asked about."""
        asked = [*self.query.at, *(s.x for found in self.inverse for s in found.solutions)]
        low, high = self.query.grid[:2] if self.query.grid else self._default_range
        if low == high:
            asked += self._default_range
        if not asked and len(self.points.x) in range(FIGURE_POINTS // 3, FIGURE_POINTS):
            return self.points
        ends = min([low, *asked]), max([high, *asked])
        return self._predict(np.linspace(*ends, FIGURE_POINTS), even=True)

    @property
    def _default_range(self) -> tuple[float, float]:
        low, high = self.predictor.basis.low, self.predictor.basis.high
        margin = MARGIN * (high - low or abs(high) or 1.0)
        return low - margin, high + margin

    def _predict(self, x: Floats, even: bool) -> Points:
        predictor, basis = self.predictor, self.predictor.basis
        mean, sd, curve_sd = predictor.moments(x)
        if not (finite := np.isfinite(mean) & np.isfinite(sd)).all():
            raise DataError(
                f"the prediction at x = {x[finite.argmin()]:g} is too large for a float. "
                "Ask for an x nearer the data.",
                path=self.data.source.path,
            )

        def solve(rows: Integers) -> Floats:
            return predictor.offsets(x[rows], self.query.level)

        # Interpolated error bars have a corner at every point, which a grid could step over.
        smooth = even and self.model.noise.errors is None
        ends = on_grid(solve, len(x), TOLERANCE) if smooth else solve(np.arange(len(x)))
        ends += basis.evaluate(predictor.anchor, x)
        return Points(
            x,
            mean,
            sd,
            curve_sd,
            lower=ends[0],
            upper=ends[1],
            plugin_mean=basis.evaluate(self.plugin, x),
            plugin_sd=self.plugin_sigma * predictor.relative_error(x),
            extrapolated=(x < basis.low) | (x > basis.high),
            draws=np.array([basis.evaluate(curve, x) for curve in self.curves]).reshape(-1, len(x)),
        )


def predict(analysis: Analysis, query: Query, evidence: Evidence | None) -> Predictive:
    """Predict with the analysis's one degree, or with the degrees that `evidence` has weighed."""
    data, problem = analysis.data, analysis.problem
    if evidence is None:
        best = analysis.degrees[0]
        shares = {best: 1.0}
        warnings = (*analysis.warnings, *fit_doubts(analysis, best, check_fit(analysis.fit, best)))
    else:
        best, warnings = evidence.best_degree, evidence.warnings
        shares = {row.degree: row.probability for row in evidence.degrees if row.probability}
    posteriors = [analysis.posterior(degree) for degree in shares]
    predictor = Predictor(posteriors, list(shares.values()), analysis.model.noise, data.x)
    plugin = (
        problem.supplied(best) if best in data.coefficients else analysis.posterior(best).centre
    )
    dof = data.n_points - best - 1
    probes = np.linspace(predictor.basis.low, predictor.basis.high, PROBES)
    probes = np.append(probes, query.at[:1000])
    if (strays := predictor.mean_strays(probes, (1 - LEVEL) / 2)).any():
        message = (
            f"At x = {probes[strays][-1]:.6g}, improbable degrees swing so far that they "
            f"drag the mean outside the 95% interval. Rely on that, or give --degree {best}."
        )
        warnings = (*warnings, Notice("mean_outside_interval", message=message))
    return Predictive(
        data,
        analysis.model,
        warnings,
        query,
        inverse=tuple(invert(predictor, y, query.level) for y in query.invert),
        plugin_degree=best,
        predictor=predictor,
        plugin=exact.floats(plugin),
        plugin_sigma=math.sqrt(misfit(problem.sharpest, plugin) / dof) if dof > 0 else math.nan,
        curves=predictor.draw(query.draws, problem.generator(CURVES)),
    )
