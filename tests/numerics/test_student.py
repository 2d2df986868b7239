"""Student's t, against SciPy's."""

import numpy as np
import pytest
from scipy import stats

from polyev.numerics.distributions import student

DOFS = [1, 1.5, 2, 3, 7, 30, 1e3, 1e7, np.inf]


def test_both_tails_have_nine_digits():
    tails, dofs = np.geomspace(1e-25, 0.5, 200), np.array(DOFS)
    t = stats.t.ppf(tails, dofs[:, None])
    expected = stats.t.cdf(t, dofs[:, None])
    np.testing.assert_allclose(student.cdf(dofs, t), expected, rtol=1e-9)
    np.testing.assert_allclose(student.cdf(dofs, -t), 1 - expected, rtol=1e-9)


@pytest.mark.parametrize("dof", DOFS)
def test_quantiles_have_nine_digits(dof):
    chances = [1e-12, 1e-5, 0.025, 0.3, 0.499, 0.5, 0.84, 0.975, 1 - 1e-6]
    found = [student.quantile(dof, chance) for chance in chances]
    np.testing.assert_allclose(found, stats.t.ppf(chances, dof), rtol=1e-9, atol=1e-10)


def test_infinite_t_is_certain():
    found = student.cdf(np.array([1, np.inf]), np.array([[-np.inf, np.inf]] * 2))
    np.testing.assert_allclose(found, [[0, 1]] * 2, atol=1e-30)
