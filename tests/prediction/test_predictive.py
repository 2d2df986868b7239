"""Predictions, their intervals, and reading the curve backwards."""

import mpmath as mp
import numpy as np
import oracles
import pytest
from conftest import DATA, SPACINGS, curved
from scipy import optimize, special, stats

import polyev


def classical(x, y, degree, at):
    """The mean, the curve's sd, a reading's sd and the degrees of freedom."""
    beta, inverse, rss = oracles.least_squares(x, y, degree)
    phi, dof = oracles.design([at], degree), len(x) - degree - 1
    leverage = (phi * inverse * phi.T)[0]
    sds = (float(mp.sqrt(rss / dof * share)) for share in (leverage, 1 + leverage))
    return float((phi * beta)[0]), *sds, dof


def test_the_worked_example():
    data = polyev.load(DATA / "quadratic.csv")
    result = polyev.predictive(data, degree=2, alpha=0.001, sigma=5, grid=(-7, 7, 141))
    phi, grid = (np.vander(x, 3, increasing=True) for x in (data.x, result.points.x))
    covariance = 25 * np.linalg.inv(0.001 * np.eye(3) + phi.T @ phi)
    mean = covariance @ phi.T @ data.y / 25
    np.testing.assert_allclose(result.posterior.mean, mean)
    np.testing.assert_allclose(result.posterior.covariance, covariance, atol=1e-12)
    np.testing.assert_allclose(result.points.sd**2, 25 + ((grid @ covariance) * grid).sum(axis=1))
    np.testing.assert_allclose(result.points.plugin_sd**2, ((data.y - phi @ mean) ** 2).sum() / 2)
    assert result.points.draws.shape == (10, 141)
    assert (~result.points.extrapolated).sum() in (60, 61)


def test_gaussian_with_unknown_noise_is_a_ratio_of_evidences():
    x = SPACINGS["unit"][::3]
    y, options = curved(x), {"alpha": 0.5}
    points = polyev.predictive(polyev.dataset(x, y), degree=2, at=1.3, **options).points

    def log_evidence(x, y):
        return (
            polyev.evidence(polyev.dataset(x, y), max_degree=2, **options).degrees[2].log_evidence
        )

    student = stats.t(len(x), points.mean[0], points.sd[0])
    ratio = log_evidence([*x, 1.3], [*y, 0.7]) - log_evidence(x, y)
    assert student.logpdf(0.7) == pytest.approx(ratio)
    assert student.cdf(points.upper[0]) == pytest.approx(0.975)


@pytest.mark.parametrize("spacing", SPACINGS)
def test_one_degree_gives_the_classical_interval(spacing):
    x = SPACINGS[spacing]
    y, at = curved(x), [x[3], x[-1] + 0.3 * np.ptp(x)]
    points = polyev.predictive(
        polyev.dataset(x, y), degree=5, at=at, level=0.9, noise="plain"
    ).points
    for k, value in enumerate(at):
        mean, curve_sd, sd, dof = classical(x, y, 5, value)
        expected = mean, curve_sd, sd, *stats.t.interval(0.9, dof, mean, sd)
        found = [
            v[k] for v in (points.mean, points.curve_sd, points.sd, points.lower, points.upper)
        ]
        np.testing.assert_allclose(found, expected, rtol=1e-9)
    assert points.extrapolated.tolist() == [False, True]


@pytest.mark.parametrize("at", [1975.0, 2030.0, 9000.0])
@pytest.mark.parametrize("level", [0.2, 0.95, 0.99999])
def test_averaged_intervals_are_quantiles_of_the_mixture(at, level):
    x = SPACINGS["years"]
    data = polyev.dataset(x, curved(x, 0.4))
    shares = np.array([row.probability for row in polyev.evidence(data, noise="plain").degrees])
    mean, _, sd, dof = np.array([classical(x, data.y, k, at) for k in range(len(shares))]).T
    points = polyev.predictive(data, at=at, level=level, noise="plain").points
    assert shares @ stats.t.cdf(points.lower[0], dof, mean, sd) == pytest.approx((1 - level) / 2)
    assert shares @ stats.t.sf(points.upper[0], dof, mean, sd) == pytest.approx((1 - level) / 2)

    def quantile(share):
        def gap(value):
            return shares @ stats.t.cdf(value, dof, mean, sd) - share

        return optimize.brentq(gap, (mean - 9 * sd).min(), (mean + 9 * sd).max(), maxiter=999)

    low, high = (quantile(stats.norm.cdf(side)) for side in (-1, 1))
    assert points.mean[0] == pytest.approx(quantile(0.5))
    assert points.sd[0] == pytest.approx((high - low) / 2)


@pytest.mark.parametrize("at", [4.0, 10.0, 25.0])
def test_the_box_posterior_matches_quadrature(exercise, at):
    betas, logs = oracles.box_grid(exercise.x, exercise.y, exercise.coefficients[2], 5, 0.5, 70)
    weights, curve = special.softmax(logs), np.polyval(betas[::-1], at)
    mean = weights @ curve
    sd = np.sqrt(weights @ (curve - mean) ** 2)
    result = polyev.predictive(exercise, degree=2, at=at, draws=200)
    points = result.points
    # The posterior is some thousands of quasi-random draws.
    assert points.mean[0] == pytest.approx(mean, abs=0.002 * sd)
    assert points.curve_sd[0] == pytest.approx(sd, rel=0.002)
    assert weights @ stats.norm.cdf(points.upper[0], curve, 5) == pytest.approx(0.975, abs=5e-4)
    assert weights @ (curve < points.curve_upper[0]) == pytest.approx(0.975, abs=3e-3)
    np.testing.assert_allclose(result.posterior.mean, betas @ weights, atol=0.001)
    drawn = polyev.predictive(exercise, degree=2, at=0, draws=200).points.draws
    assert 0.45 < np.abs(drawn - exercise.coefficients[2][0]).max() <= 0.5 + 1e-9


@pytest.mark.parametrize("options", [{}, {"prior": "box", "sigma": 0.1}, {"alpha": 0.1}])
def test_a_point_is_the_same_alone_or_in_a_grid(options):
    x = SPACINGS["unit"]
    data, options = polyev.dataset(x, curved(x)), options | {"max_degree": 4}
    grid = polyev.predictive(data, grid=(-0.5, 1.5, 20_001), **options).points
    rows = [0, 777, 10_001, 19_999]
    alone = polyev.predictive(data, at=grid.x[rows], **options).points
    # The box's posterior is a sample, whose quantiles are sought to a thousandth of their sd.
    slack = 3e-3 * alone.sd if options.get("prior") == "box" else 1e-8
    for name in ("mean", "sd", "lower", "upper", "curve_lower", "slope_upper", "draws"):
        gaps = getattr(alone, name) - getattr(grid, name)[..., rows]
        assert (np.abs(gaps) <= slack * (10 if "slope" in name else 1)).all()


def test_curves_spread_as_the_average_says():
    x = np.linspace(0, 1, 60)
    points = polyev.predictive(polyev.dataset(x, curved(x, 0.7), 0.7), at=1.0, draws=1000).points
    held = (points.curve_lower < points.draws) & (points.draws < points.curve_upper)
    assert held.mean() == pytest.approx(0.95, abs=0.02)  # three standard errors of 1,000 draws


def test_error_bars_are_interpolated_and_held_level():
    data = polyev.dataset([2, 0, 1, 3], [2.1, 0, 1, 2.9], [0.3, 0.1, 0.2, 0.4])
    points = polyev.predictive(data, degree=1, at=[-5, 0.5, 9]).points
    np.testing.assert_allclose(np.sqrt(points.sd**2 - points.curve_sd**2), [0.1, 0.15, 0.4])


def test_coverage_is_95_percent_with_the_true_degree():
    random, x, at = np.random.default_rng(0), np.linspace(0, 1, 7), np.array([0.4, 1.2])
    hits = np.zeros((2, 2))
    for _ in range(1000):
        data = polyev.dataset(x, x**2 + random.normal(size=7))
        points, new = (
            polyev.predictive(data, degree=2, at=at, draws=0, noise="plain").points,
            at**2 + random.normal(size=2),
        )
        hits[0] += (points.lower < new) & (new < points.upper)
        hits[1] += np.abs(new - points.plugin_mean) < 1.96 * points.plugin_sd
    assert np.abs(hits[0] / 1000 - 0.95).max() < 3 * np.sqrt(0.95 * 0.05 / 1000)
    assert hits[1].max() / 1000 < 0.9  # the same check rejects the plug-in


def inverse(x, y, reading, **options):
    return polyev.predictive(polyev.dataset(x, y), invert=reading, **options).inverse[0]


@pytest.mark.parametrize("spacing", ["unit", "timestamps"])
def test_both_roots_and_their_intervals(spacing):
    x = SPACINGS[spacing]
    y = curved(x, 0.01)
    solutions = inverse(x, y, 1.2, degree=2).solutions
    assert len(solutions) == 2

    def edge(at, side):
        mean, _, sd, dof = classical(x, y, 2, at)
        return mean + side * stats.t.ppf(0.975, dof) * sd - 1.2

    for solution, bracket, sides in zip(
        solutions, [x[[0, 5]], x[[5, 15]]], [(1, 0, -1), (-1, 0, 1)], strict=True
    ):
        expected = [optimize.brentq(edge, *bracket, (side,), rtol=1e-15) for side in sides]
        found = solution.lower, solution.x, solution.upper
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-8 * np.ptp(x))
        assert (solution.turning_point, solution.extrapolated) == (False, False)


def test_turning_points_open_ends_and_no_solution():
    x = SPACINGS["unit"]
    near_top = inverse(x, curved(x, 0.02), 1.32, degree=2).solutions
    assert [solution.turning_point for solution in near_top] == [True, True]
    assert near_top[0].upper == near_top[1].upper

    above = inverse(x, curved(x, 0.02), 5, degree=2)
    assert above.solutions == ()
    assert above.closest == pytest.approx((1 / 3, 4 / 3), abs=0.02)

    (outside,) = inverse(x, curved(x, 0.02), -1, degree=2).solutions
    assert outside.extrapolated
    assert outside.x == pytest.approx((1 + np.sqrt(7)) / 3, abs=0.02)

    (flat,) = inverse(x, np.cos(100 * x), 0.05, degree=1).solutions
    assert (flat.lower, flat.upper) == (None, None)
    assert inverse(x, curved(x), 1, degree=0).solutions == ()


@pytest.mark.parametrize(("reading", "roots"), [(0, [0]), (9, [-3, 3])])
def test_a_curve_that_only_touches_the_reading(reading, roots):
    x = np.arange(-3.0, 4)
    solutions = inverse(x, x**2, reading, degree=2, sigma=0.1).solutions
    assert [solution.x for solution in solutions] == pytest.approx(roots, abs=1e-7)
    assert not any(solution.extrapolated for solution in solutions)


@pytest.mark.parametrize(
    "query", [{"level": 95}, {"grid": (1, 0, 5)}, {"grid": (0, 1, 10**6 + 1)}, {"at": np.nan}]
)
def test_refused_queries(exercise, query):
    with pytest.raises(polyev.OptionError, match=f"--{next(iter(query))}"):
        polyev.predictive(exercise, **query)


def test_far_from_the_data_a_vast_mean_costs_the_interval_nothing():
    data = polyev.load(DATA / "calibration.csv")
    shares = np.array([row.probability for row in polyev.evidence(data).degrees])
    mean, _, sd, dof = np.array([classical(data.x, data.y, k, 1e6) for k in range(len(shares))]).T
    result = polyev.predictive(data, at=1e6, invert=3)
    assert shares @ stats.t.cdf(result.points.lower[0], dof, mean, sd) == pytest.approx(0.025)
    assert result.points.lower[0] < result.points.mean[0] < result.points.upper[0]
    assert [solution.upper for solution in result.inverse[0].solutions] in ([], [None])


@pytest.mark.parametrize("seed", range(8))
def test_a_dilution_series_is_read_backwards_despite_improbable_degrees(seed):
    x = np.geomspace(1, 1e4, 9)
    noise = np.random.default_rng(seed).normal(size=9)
    noise -= np.polyval(np.polyfit(x, noise, 2), x)
    (solution,) = inverse(x, 2 + 3 * x + noise, 21_002).solutions
    assert solution.x == pytest.approx(7000, abs=1)
    assert solution.lower is None or solution.lower < 7000


def test_a_root_at_the_end_of_the_data_is_inside():
    (solution,) = inverse([1, 2, 3], [2, 5, 6], 2, sigma=0.1).solutions
    assert (solution.x, solution.extrapolated) == (pytest.approx(1), False)


@pytest.mark.parametrize("spacing", ["unit", "years"])
def test_a_slope_has_the_classical_interval(spacing):
    x = SPACINGS[spacing]
    beta, covariance = np.polyfit(x - x[5], curved(x), 3, cov=True)
    rate = polyev.fit(polyev.dataset(x, curved(x)), degree=3, noise="plain").slope(x[5], 0.9)
    expected = beta[2], *stats.t.interval(0.9, 12, beta[2], np.sqrt(covariance[2, 2]))
    np.testing.assert_allclose([*rate.slope, *rate.slope_lower, *rate.slope_upper], expected)
