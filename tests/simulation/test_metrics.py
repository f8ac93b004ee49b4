"""Metrics equal scikit-learn's, and travel through workers and the cache."""

from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn import metrics as theirs
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import twogroup
from twogroup import Normal, Population, Study, run
from twogroup.simulation.trials import draw

STUDY = Study(
    population=Population(
        Normal([0, 0], np.eye(2)), Normal([1, 1], 2 * np.eye(2)), priors=(0.8, 0.2)
    ),
    n_train=61,
    n_test=203,
    methods={
        "LDA": twogroup.LinearDiscriminant(),
        "kNN": twogroup.NearestNeighborRule(k=4),  # Its scores tie.
        "MSD": twogroup.MinimumSumOfDeviations(),
        "NN": twogroup.NeuralNetwork(),
        "Bayes": twogroup.BayesRule(),
        "NB": GaussianNB(),  # Probabilities, and no scores.
        "SVM": LinearSVC(),  # The reverse.
        "Boosting": HistGradientBoostingClassifier(max_iter=5),
        "Majority": DummyClassifier(),
    },
)
NAMES = ["balanced_rate", "auc", "brier"]


def cost(y, predicted):
    return np.mean(5 * (y > predicted) + (y < predicted))


def expected(model, X, y):
    predicted = model.predict(X)
    chance = model.predict_proba(X)[:, 1] if hasattr(model, "predict_proba") else None
    scores = (
        model.decision_function(X) if hasattr(model, "decision_function") else chance
    )
    return {
        "rate": theirs.accuracy_score(y, predicted),
        "balanced_rate": theirs.balanced_accuracy_score(y, predicted),
        "auc": theirs.roc_auc_score(y, scores),
        "brier": np.nan if chance is None else theirs.brier_score_loss(y, chance),
        "cost": cost(y, predicted),
        "neg_log_loss": np.nan if chance is None else -theirs.log_loss(y, chance),
    }


@pytest.mark.parametrize("label", STUDY.methods)
def test_each_metric_equals_scikit_learns(label):
    asked = [*NAMES, "neg_log_loss", {"cost": theirs.make_scorer(cost)}]
    table = run(
        STUDY, 3, n_jobs=1, methods={label: STUDY.methods[label]}, metrics=asked
    )
    assert (table.status == "ok").all()
    for row, trial in enumerate(draw(STUDY.cells()[0], 1993, [1, 2, 3])):
        model = clone(STUDY.methods[label])
        known = {"random_state": trial.method_seed, "population": STUDY.population}
        model.set_params(**{k: v for k, v in known.items() if k in model.get_params()})
        model.fit(*trial.labelled(slice(61)))
        for part, rows in ("train", slice(61)), ("test", slice(61, None)):
            for name, value in expected(model, *trial.labelled(rows)).items():
                found = table.loc[row, f"{part}_{name}"]
                assert found == pytest.approx(value, nan_ok=True), name


def test_metrics_only_add_columns():
    plain, wider = (run(STUDY, 2, n_jobs=1, metrics=m) for m in (None, "auc"))
    assert list(wider) == [*plain.columns[:-1], "train_auc", "test_auc", "sample"]
    assert_frame_equal(wider[list(plain)], plain)


def test_workers_and_the_cache_give_the_same_metrics(fits, tmp_path):
    def table(price, **settings):
        scorer = theirs.make_scorer(lambda y, predicted: price * np.mean(y > predicted))
        settings["code_version"] = f"At a price of {price}"
        return run(STUDY, 3, metrics={"brier": "brier", "cost": scorer}, **settings)

    alone = table(5, n_jobs=1)
    assert_frame_equal(table(5, n_jobs=2, cache=tmp_path), alone, check_exact=True)
    fits.clear()
    assert_frame_equal(table(5, n_jobs=1, cache=tmp_path), alone, check_exact=True)
    assert not fits
    dearer = table(10, n_jobs=1, cache=tmp_path)
    np.testing.assert_allclose(dearer.test_cost, 2 * alone.test_cost)


def test_the_bayes_rule_attains_the_bayes_rate_of_unequal_priors():
    study = replace(STUDY, n_train=3, n_test=5000, methods={"B": twogroup.BayesRule()})
    rates = run(study, 40, n_jobs=1).test_rate
    assert abs(rates.mean() - STUDY.population.bayes_rate().rate) < 4 * rates.sem()


@pytest.mark.parametrize(
    ("metrics", "cause"),
    [
        (["AUC"], "'specificity', 'auc', 'brier', or a scikit-learn.*got 'AUC'"),
        ([theirs.make_scorer(cost)], "a dict of names and scorers"),
        ({"rate": "auc"}, "'rate' is taken"),
        ("", "A metric must be one of .*; got ''"),
        ({"cost": cost}, "'cost' raised TypeError.*make_scorer"),
        ({"cost": lambda model, X, y: model.typo}, "'cost' raised AttributeError"),
        ({"cost": lambda model, X, y: y}, "'cost' raised TypeError"),
    ],
)
def test_a_bad_metric_stops_the_run(metrics, cause):
    with pytest.raises(ValueError, match=cause):
        run(STUDY, 1, n_jobs=1, metrics=metrics)


def test_a_metric_cannot_overwrite_a_factor():
    study = replace(STUDY, factors={"test_auc": [10]}, n_train="test_auc")
    with pytest.raises(ValueError, match="share the column 'test_auc'"):
        run(study, 1, metrics=["auc"])


def test_a_scorer_that_draws_at_random_follows_the_replication(study):
    metrics = {"luck": lambda *_: np.random.random()}  # noqa: NPY002
    one, other = (run(study, 3, n_jobs=1, metrics=metrics) for _ in range(2))
    assert one.test_luck.is_unique and one.test_luck.equals(other.test_luck)


@pytest.mark.parametrize("kind", [bool, float])
def test_a_scorer_gets_predictions_of_the_labels_type(study, kind):
    X = np.random.default_rng(0).normal(size=(40, 2))
    data = twogroup.Dataset(X, (X[:, 0] > 0).astype(kind))
    study = Study(population=data, n_train=20, methods=study.methods)
    metrics = {"same": lambda model, X, y: model.predict(X).dtype == y.dtype == kind}
    assert run(study, 2, n_jobs=1, metrics=metrics).test_same.all()
