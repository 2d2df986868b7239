"""Many rows go through a Gram matrix, and many questions through interpolation."""

import numpy as np
import pytest

import polyev
from polyev.numerics.tall import Preconditioner
from polyev.prediction.spline import interpolate


@pytest.mark.parametrize("noise", [1, 1e-9])
def test_a_preconditioned_gram_matrix_gives_householders_triangle(noise):
    random = np.random.default_rng(0)
    x = random.uniform(3, 4, 20_000)
    columns = np.vstack(
        [np.vander(x, 5, increasing=True).T, x**3 + random.normal(0, noise, len(x))]
    )
    preconditioner = Preconditioner(np.linalg.qr(columns[:, ::40].T, mode="r"))
    _, triangle = preconditioner.finish(preconditioner.gram(columns))
    expected = np.linalg.qr(columns.T, mode="r")
    # A plain Gram matrix has no correct digit in the last of these, with the smaller noise.
    assert np.abs(np.diag(triangle)) == pytest.approx(np.abs(np.diag(expected)), rel=1e-5)


def test_many_rows_at_three_x_carry_a_parabola_and_no_more():
    random = np.random.default_rng(1)
    x = random.choice([1.0, 2, 4], 30_000)
    y = x**2 + random.normal(size=len(x))
    fit = polyev.fit(x, y)
    assert fit.degrees == (0, 1, 2)
    assert fit.coefficients == pytest.approx(np.polynomial.polynomial.polyfit(x, y, 2), rel=1e-9)


def test_interpolation_meets_its_tolerance_from_few_solved_points():
    x, solved = np.random.default_rng(2).uniform(-3, 3, 50_000), []

    def solve(at):
        solved.extend(at)
        return np.array([np.tanh(5 * at), np.abs(at), np.ones(len(at))])

    assert np.abs(interpolate(solve, x, 1e-8) - [np.tanh(5 * x), np.abs(x)]).max() < 1e-8
    assert len(solved) < 1500


def test_a_stand_in_does_not_swing_between_sparse_points():
    ohms = np.geomspace(500, 4e5, 34)
    celsius = 1 / (1.1e-3 + 2.4e-4 * np.log(ohms) + 9e-8 * np.log(ohms) ** 3) - 273.15
    fit = polyev.fit(ohms, celsius.round(2), shape="auto")
    assert "log_x" in fit.shape.kinds
    stand_in = polyev.to_dict(polyev.evidence(fit))["fit"]["coefficients"]
    swing = np.polynomial.polynomial.polyval(np.linspace(500, 4e5, 999), stand_in)
    assert np.ptp(swing) < 10 * np.ptp(celsius)
