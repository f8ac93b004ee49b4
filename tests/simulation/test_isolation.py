"""Every fit is fresh, seeded and alone, whatever the user's method does."""

import random
import sys
import warnings

import cloudpickle
import numpy as np
import pytest
from joblib import parallel_config
from pandas.testing import assert_frame_equal
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import ExtraTreeClassifier

from twogroup import LinearDiscriminant, LogitDiscriminant, NeuralNetwork, run
from twogroup.classifiers.base import TwoGroupClassifier

# No worker could import this module.
cloudpickle.register_pickle_by_value(sys.modules[__name__])

NINE = VotingClassifier([(str(i), NeuralNetwork(n_starts=1)) for i in range(9)])
TREE = ExtraTreeClassifier()
STEP = Pipeline([("rule", LinearDiscriminant())])


def jitter(X):
    return X + np.random.normal(size=X.shape) * random.random()  # noqa: NPY002


RANDOM = {
    "Folds": GridSearchCV(
        TREE, {"max_depth": [1, 9]}, cv=StratifiedKFold(3, shuffle=True)
    ),
    "Grid": GridSearchCV(
        STEP, {"rule": [TREE, NeuralNetwork(random_state=None)]}, cv=2
    ),
    "Global": make_pipeline(FunctionTransformer(jitter), LinearDiscriminant()),
}


@pytest.mark.parametrize("in_a_grid", [False, True])
def test_each_random_state_gets_a_seed_of_its_own(study, in_a_grid):
    def distinct(model, X, y):
        voters = (model.best_estimator_[0] if in_a_grid else model).estimators_
        return len({voter.weights_.tobytes() for voter in voters})

    method = GridSearchCV(STEP, {"rule": [NINE]}, cv=2) if in_a_grid else NINE
    table = run(study, 2, n_jobs=1, methods={"Vote": method}, metrics={"n": distinct})
    assert (table.test_n == 9).all()
    assert {voter.random_state for _, voter in NINE.estimators} == {0}


def test_a_lone_random_state_has_the_same_seed_however_it_is_wrapped(study):
    network = NeuralNetwork(n_starts=1)
    wrapped = make_pipeline(network), GridSearchCV(network, {"hidden": [2]}, cv=2)
    for method in wrapped:
        tables = (run(study, 3, n_jobs=1, methods={"NN": m}) for m in (network, method))
        assert_frame_equal(*tables)


def test_global_generators_are_seeded_and_then_left_as_they_were(study):
    def states():
        return repr(np.random.get_state()), random.getstate()  # noqa: NPY002

    first = run(study, 4, n_jobs=1, methods=RANDOM)
    jitter(np.zeros(3))
    before = states()
    assert_frame_equal(run(study, 4, n_jobs=1, methods=RANDOM), first)
    assert_frame_equal(run(study, 4, n_jobs=2, methods=RANDOM), first)
    with parallel_config("threading"):
        assert_frame_equal(run(study, 4, n_jobs=2, methods=RANDOM), first)
    assert states() == before


class Mine(TwoGroupClassifier):
    """A user's subclass, which centres its input in place and then gives `answer`."""

    def __init__(self, answer=lambda X: X[:, 0]):
        self.answer = answer

    def learn(self, X, t):
        X -= X.mean(axis=0)
        t[:] = False

    def discriminant(self, X):
        X -= X.mean(axis=0) + 1
        return self.answer(X)


def test_a_subclass_cannot_affect_another_method(study):
    table = run(study, 3, n_jobs=1, methods={"Mine": Mine()} | study.methods)
    others = table[table.method == "LDA"].reset_index(drop=True)
    assert_frame_equal(others, run(study, 3, n_jobs=1))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda X: X, "one score per row"),
        (lambda X: X[:, 0] * np.nan, "NaN"),
        (lambda X: X[:, 0] > 0, "not True and False"),
    ],
)
def test_a_subclass_with_unusable_scores_fails_with_the_cause(study, answer, cause):
    with pytest.raises(ValueError, match=f"Mine failed on every sample.*{cause}"):
        run(study, 2, n_jobs=1, methods={"Mine": Mine(answer)})


def test_a_wrapped_estimator_is_fresh_for_each_trial(study):
    class Online(TwoGroupClassifier):
        def __init__(self, inner):
            self.inner = inner

        def learn(self, X, t):
            self.inner.partial_fit(X, t, classes=[False, True])

        def discriminant(self, X):
            return self.inner.decision_function(X)

    methods = {"Online": Online(SGDClassifier())}
    steps = {"steps": lambda model, X, y: model.inner.t_}
    table = run(study, 3, n_jobs=1, methods=methods, metrics=steps)
    assert (table.test_steps == study.n_train + 1).all()


def test_a_stack_is_a_classifier_before_it_is_fitted(study):
    stack = StackingClassifier([("lda", LinearDiscriminant())], cv=2)
    assert set(run(study, 1, n_jobs=1, methods={"Stack": stack}).status) == {"ok"}


def test_separation_is_seen_through_a_pipeline_and_a_search(study):
    logit = LogitDiscriminant()
    expected = run(study, 8, n_jobs=1, methods={"L": logit}).status
    assert set(expected) == {"ok", "separated"}
    for wrapped in make_pipeline(logit), GridSearchCV(STEP, {"rule": [logit]}, cv=2):
        assert run(study, 8, n_jobs=1, methods={"L": wrapped}).status.equals(expected)


def test_a_warning_keeps_its_category_among_namesakes(study):
    kinds = [type("Twin", (UserWarning,), {"__module__": home}) for home in "abc"]

    def warn(*_):
        warnings.warn("Look out.", kinds[1], stacklevel=1)
        return 0

    with pytest.warns(kinds[1], match="LDA warned on 2 of 2"):
        run(study, 1, metrics={"loud": warn})


def test_a_methods_warnings_become_one(study):
    impatient = {"SGD": SGDClassifier(max_iter=1)}
    with pytest.warns(
        ConvergenceWarning, match="SGD warned on 6 of 6 samples"
    ) as caught:
        run(study, 3, n_jobs=1, methods=impatient)
    assert [warning.filename for warning in caught] == [__file__]
