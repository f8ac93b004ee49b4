"""The tuned rules, against scikit-learn's search and on awkward samples."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import Pipeline

from twogroup import (
    DegenerateSampleError,
    NeuralNetwork,
    TunedClassicalRule,
    TunedNetwork,
    YeoJohnson,
)

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
both_sides = pytest.mark.parametrize("tuned", [TunedClassicalRule, TunedNetwork])
sigmoid_only = partial(TunedNetwork, rectified=0, power=False)


@both_sides
def test_it_chooses_as_a_grid_search_does(sample, tuned):
    # A pipeline refits its transform in each fold, so agreement rules out a leak.
    X, y, _ = sample((35, 25))  # Folds of one size, so their means may be averaged.
    order = np.lexsort([*X.T, y])  # As they are trained on.
    X, y = X[order], y[order]
    model = tuned().fit(X, y)
    rules = list(model.candidates().values())
    search = GridSearchCV(
        Pipeline([("power", None), ("rule", rules[0])]),
        {"power": [None, YeoJohnson()], "rule": rules},
        scoring="neg_brier_score",
        cv=PredefinedSplit(model.fold_of_row_),
    ).fit(X, y)
    names, losses = zip(*model.held_out_losses_.items(), strict=True)
    assert_allclose(losses, -search.cv_results_["mean_test_score"])
    assert model.choice_ == names[search.best_index_]


def test_noise_gets_more_decay_than_a_clear_gap(sample):
    noise, clear = (sigmoid_only().fit(*sample(gap=gap)[:2]) for gap in (0, 10))
    assert noise.decay_ > clear.decay_


def test_the_score_is_the_mean_of_separate_fits(sample):
    X, y, new = sample((35, 25))
    order = np.lexsort([*X.T, y])  # As they are trained on.
    X, y = X[order], y[order]
    rng = np.random.default_rng(0)  # Each fit takes the next start from it.
    single = NeuralNetwork(
        5, 1, 50, rng, loss="cross-entropy", decay=0.01, optimizer="lbfgs"
    )
    scores = [single.fit(X, y).decision_function(new) for _ in range(5)]
    tuned = sigmoid_only(decays=[0.01]).fit(X, y)
    assert_allclose(tuned.decision_function(new), np.mean(scores, axis=0))


def test_each_group_is_spread_evenly_over_the_folds(sample):
    X, y, _ = sample((3, 22))
    folds = TunedNetwork().fit(X, y).fold_of_row_
    assert np.bincount(folds[y == 0]).tolist() == [1, 1, 1]
    assert np.bincount(folds[y == 1]).tolist() == [5, 5, 4, 4, 4]


def test_a_group_of_one_row_is_refused(sample):
    with pytest.raises(DegenerateSampleError, match="two rows of each group"):
        TunedNetwork().fit(*sample((1, 30))[:2])


def test_decays_are_taken_by_position(sample):
    X, y, _ = sample()
    decays = [0.03, 100], pd.Series([0.03, 100], index=[1, 0])
    assert [sigmoid_only(decays=d).fit(X, y).decay_ for d in decays] == [0.03, 0.03]


@both_sides
def test_a_dummy_may_be_constant_without_one_fold(tuned):
    model = tuned().fit(np.eye(20)[:, :1], np.arange(20) % 2)
    assert np.isfinite(model.held_out_losses_[model.choice_])


@both_sides
def test_an_outlier_that_swamps_only_some_folds_leaves_a_rule(tuned):
    # Three far rows set the column's scale, but one fold leaves out two of them.
    X = np.column_stack(
        [np.arange(12) % 5, np.append(np.arange(9), [1e12, 2e12, 3e12])]
    )
    model = tuned().fit(X, np.arange(12) % 2)
    assert np.isfinite(model.held_out_losses_[model.choice_])
    assert np.isfinite(model.decision_function(X)).all()


@both_sides
@pytest.mark.parametrize("sizes", [(20, 20), (21, 20), (2, 30)])
@pytest.mark.parametrize("decimals", [0, 9])
def test_neither_labels_nor_order_change_a_digit(sample, tuned, sizes, decimals):
    X, y, new = sample(sizes)
    X = X.round(decimals)
    one, other = tuned().fit(X, y), tuned().fit(X[::-1], 1 - y[::-1])
    assert one.held_out_losses_ == other.held_out_losses_
    assert_array_equal(one.decision_function(new), -other.decision_function(new))


@both_sides
def test_nothing_is_learned_from_a_test_row(sample, tuned):
    X, y, new = sample()
    model = tuned().fit(np.exp(2 * X), y)
    assert model.transformer_ is not None
    before = model.decision_function(np.exp(2 * new))
    beside_wild_rows = model.decision_function(np.vstack([np.exp(2 * new), 1e6 * new]))
    assert_array_equal(beside_wild_rows[: len(new)], before)
    assert_array_equal(model.decision_function(np.exp(2 * new)), before)


def test_both_sides_get_the_same_folds(sample):
    X, y, _ = sample()
    classical, network = TunedClassicalRule().fit(X, y), TunedNetwork().fit(X, y)
    assert_array_equal(classical.fold_of_row_, network.fold_of_row_)


# Rows of the two groups, columns, and what is done to normal variables.
AWKWARD = {
    "30 rows": ((15, 15), 3, lambda X, rng: X),
    "a 5% minority": ((190, 10), 3, lambda X, rng: X),
    "two rows of a group": ((28, 2), 3, lambda X, rng: X),
    "more variables than rows": ((15, 15), 60, lambda X, rng: X),
    "dummies": ((30, 30), 6, lambda X, rng: np.hstack([X > 1, X <= 1])),
    "constant columns": ((30, 30), 3, lambda X, rng: np.hstack([0 * X, X, 0 * X + 7])),
    "heavy tails": ((50, 50), 3, lambda X, rng: X + rng.standard_cauchy(X.shape) / 10),
    "skew": ((50, 50), 3, lambda X, rng: np.exp(2 * X)),
}


@both_sides
@pytest.mark.parametrize("case", AWKWARD)
def test_an_awkward_sample_gives_useful_probabilities(tuned, case):
    sizes, p, distort = AWKWARD[case]
    rng, n, gains = np.random.default_rng(0), sum(sizes), []
    y = np.tile(np.repeat([0, 1], sizes), 11)
    for _ in range(12):
        X = distort(rng.normal(size=(len(y), p)) + 4 / np.sqrt(p) * y[:, None], rng)
        chances = tuned().fit(X[:n], y[:n]).predict_proba(X[n:])[:, 1]
        gains.append(1 - np.mean((chances - y[n:]) ** 2) / y.var())
    # The share of the prior's Brier score that is saved is three errors above 0.
    assert np.mean(gains) > 3 * np.std(gains, ddof=1) / np.sqrt(len(gains))


@both_sides
def test_the_rate_is_near_that_of_the_bayes_rule(tuned):
    rng, y = np.random.default_rng(0), np.arange(6000) % 2
    X = np.exp(rng.normal(size=(6000, 4)) + y[:, None])  # The logs are 2 apart.
    rate, best = tuned().fit(X[:4000], y[:4000]).score(X[4000:], y[4000:]), norm.cdf(1)
    assert abs(rate - best) < 3 * np.sqrt(best * (1 - best) / 2000)


@both_sides
def test_a_thousand_variables_are_the_limit(sample, tuned):
    tuned().check_size(1000)
    with pytest.raises(ValueError, match="1,001 columns; the limit is 1,000"):
        tuned().fit(*sample(p=1001)[:2])
