"""The normal and χ² distributions, against SciPy's."""

import numpy as np
import pytest
from scipy import special, stats

from polyev.numerics.distributions import normal, tails

Z = np.concatenate([np.linspace(-40, 8, 4001), -np.geomspace(40, 2e6, 200)])


def test_the_log_of_the_normal_distribution_function():
    np.testing.assert_allclose(normal.log_cdf(Z), special.log_ndtr(Z), rtol=1e-11)


def test_the_normal_quantile():
    np.testing.assert_allclose(normal.quantile(special.log_ndtr(Z)), Z, rtol=1e-10, atol=1e-10)


@pytest.mark.parametrize("dof", [1, 2, 7, 100, 10**4, 10**7])
def test_the_chi_squared_distribution_function(dof):
    for probability in 1e-12, 1e-3, 0.4, 0.999, 1 - 1e-6:
        found = tails.chi2_cdf(stats.chi2.ppf(probability, dof), dof)
        assert found == pytest.approx(probability, rel=1e-10 + 1e-14 * dof)
    assert (tails.chi2_cdf(0, dof), tails.chi2_cdf(1e300, dof)) == pytest.approx((0, 1))


@pytest.mark.parametrize(("n", "dof"), [(5, 1), (20, 17), (10**7, 10**7 - 3)])
def test_the_outlier_threshold_is_bonferronis(n, dof):
    assert tails.outlier_threshold(n, dof) == pytest.approx(stats.t.isf(0.001 / (2 * n), dof))
