"""The populations with unequal groups and more variables."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from twogroup.studies import huarng
from twogroup.studies.beyond import papers

# Group 2 with LAMBDA = 4 and ten variables, as loadings on independent normals.
LOADINGS = np.diag([2] * 4 + [0.51**0.5] * 3 + [1] * 3)
LOADINGS[4:7, :3] = 0.7 * 2 * np.eye(3)
PADDED = stats.multivariate_normal([1] * 4 + [0.7] * 3 + [0] * 3, LOADINGS @ LOADINGS.T)


def test_a_padded_normal_group_is_the_normal_that_the_protocol_describes():
    group, n = papers.population("normal", 4, 0.8, 10).second, 100_000
    X = group.sample(n, np.random.default_rng(0))
    assert_allclose(group.log_density(X[:50]), PADDED.logpdf(X[:50]))
    white = np.linalg.solve(LOADINGS, (X - PADDED.mean).T)
    # Four standard errors, of a mean and of a variance.
    assert_allclose(white.mean(axis=1), 0, atol=4 / n**0.5)
    assert_allclose(np.cov(white), np.eye(10), atol=4 * (2 / n) ** 0.5)


@pytest.mark.parametrize("distribution", ["normal", "lognormal"])
def test_added_variables_leave_the_bayes_rule_as_it_was(distribution):
    wide = papers.population(distribution, 4, 0.95, 20)
    X, t = wide.sample(100, rng=0)
    core = huarng.population(distribution, 1, 4).log_density_ratio(X[:, :4])
    assert (X.shape, t.sum()) == ((100, 20), 5)
    assert_allclose(wide.log_odds(X), core + np.log(5 / 95), atol=1e-9)
