"""Awkward data get the right rule, or an error that names the cause."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.exceptions import NotFittedError

from twogroup import DegenerateSampleError, TwoGroupClassifier
from twogroup.classifiers.scaling import scale_inputs

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
KEEP_EVERY_COLUMN = "NN", "Tuned NN", "Classical"


@pytest.fixture
def predictions(make, sample, label):
    """Predict new rows, with `change` applied to them and to the training rows."""
    X, y, new = sample()
    # Stopped early, the network has no time to amplify rounding.
    model = make(label, **({"max_iter": 10} if label in ("NN", "Tuned NN") else {}))
    return lambda change=np.copy: model.fit(change(X), y).predict(change(new))


EXTRA_COLUMNS = {
    "zeros": lambda X: np.insert(X, 0, 0, axis=1),
    "constant": lambda X: np.insert(X, 1, 0.1, axis=1),
    "repeated": lambda X: X[:, [0, 0, 1, 2, 1]],
    "sum of others": lambda X: np.column_stack([X, X[:, 0] - 0.3 * X[:, 2]]),
}


@pytest.mark.parametrize("extra", EXTRA_COLUMNS)
def test_a_column_that_adds_nothing_changes_nothing(predictions, label, extra):
    agreement = (predictions(EXTRA_COLUMNS[extra]) == predictions()).mean()
    assert agreement > 0.8 if label in KEEP_EVERY_COLUMN else agreement == 1


@pytest.mark.parametrize("label", ["LDA", "QDA", "Logit", "kNN", "OSD", "NN"])
def test_a_far_origin_changes_nothing(predictions):
    assert_array_equal(predictions(lambda X: np.add(X, [1e9, 0, 0])), predictions())


@pytest.mark.parametrize("unit", [1e6, 1e12, 1e-12, 1e200, 1e-200])
def test_the_unit_of_a_column_changes_nothing(predictions, unit):
    assert_array_equal(predictions(lambda X: X * [unit, 1, 1]), predictions())


def test_the_scaling_sums_in_the_order_of_the_rows(sample):
    # A sum that is reordered rounds by the width of the processor's vectors.
    X, _, _ = sample((500, 501), p=9)
    (_, centre, scale), Z = scale_inputs(X)
    mean, reach = (np.cumsum(v, axis=0)[-1] / len(X) for v in (X - X[0], abs(X - X[0])))
    squares = np.cumsum(((X - centre) / reach) ** 2, axis=0)[-1]
    assert_array_equal(centre, X[0] + mean)
    assert_array_equal(scale, reach * np.sqrt(squares / len(X)))
    assert_array_equal(Z.T, (X - centre) / scale)


def test_qda_names_the_group_with_too_few_rows(make, sample):
    X, y, _ = sample((30, 4), p=6)
    message = r"group 2 \(label 'rare'\).*4 rows are too few for 6 variables.*Add rows"
    with pytest.raises(ValueError, match=message):
        make("QDA").fit(X, np.where(y, "rare", "common"))


def test_a_column_that_is_constant_within_each_group(make, sample, label):
    X, y, _ = sample(gap=0)
    X[:, 1] = 0.1 + 0.6 * y
    if label in ("LDA", "QDA", "kNN"):
        with pytest.raises(DegenerateSampleError, match="column 1 is constant"):
            make(label).fit(X, y)
    else:
        assert make(label).fit(X[:40], y[:40]).score(X[40:], y[40:]) == 1


def test_a_full_set_of_dummies(make, sample, label):
    X, y, _ = sample(gap=3)
    X = np.column_stack([np.eye(3)[np.arange(60) % 3], X])
    assert make(label).fit(X, y).score(X, y) > 0.85


def test_many_redundant_columns_leave_the_first_of_each(make, sample):
    X, y, _ = sample((100, 100), p=40)
    order = np.random.default_rng(0).permutation(np.tile(np.arange(40), 3))
    weights = make("LDA").fit(np.c_[X[:, order], X.sum(axis=1)], y).coef_[0]
    firsts = np.unique(order, return_index=True)[1]
    assert_array_equal(np.flatnonzero(weights), np.sort(firsts))
    assert_allclose(weights[firsts], make("LDA").fit(X, y).coef_[0])


@pytest.mark.parametrize("row", [0, 7])
@pytest.mark.parametrize("label", ["Logit", "MSD"])
def test_a_far_row_on_its_own_side_changes_nothing(make, sample, label, row):
    X, y, new = sample()
    without = make(label).fit(X, y).decision_function(new)
    X, y = np.insert(X, row, [1e8, 2, 2], axis=0), np.insert(y, row, 1)
    model = make(label).fit(X, y)
    assert_allclose(model.decision_function(new), without, atol=1e-5)
    assert not model.separated_


@pytest.mark.parametrize("value", [1e8, 1e12, -1e30])
@pytest.mark.parametrize("columns", [[1], [1, 2]])
def test_an_outlier_gives_a_rule_or_is_named(make, sample, label, value, columns):
    X, y, _ = sample()
    X[7, columns] = value
    if value == 1e8 and (label in KEEP_EVERY_COLUMN or columns == [1]):
        assert np.isfinite(make(label).fit(X, y).decision_function(X)).all()
    else:
        with pytest.raises(DegenerateSampleError, match=r"outlier .* in row 7, column"):
            make(label).fit(X, y)


@pytest.mark.parametrize("value", [1e5, 1e8, -1e9])
def test_an_outlier_does_not_blind_the_network(make, value):
    t = np.arange(100) % 2 == 1
    X = np.random.default_rng(0).normal(6.0 * t[:, None], size=(100, 3))
    X[7] = value
    assert make("NN").fit(X, t).score(X, t) >= 0.99


def test_an_outlier_does_not_hide_a_redundant_column(make, sample):
    X, y, _ = sample()
    X[7, 0] = 1e8
    weights = make("Logit").fit(X[:, [0, 1, 2, 1]], y).coef_[0]
    assert_allclose(weights, np.append(make("Logit").fit(X, y).coef_, 0))


@pytest.mark.parametrize("label", ["Logit", "MSD", "OSD"])
@pytest.mark.parametrize("y", [[0, 0, 1, 1], [1, 1, 0, 0]])
@pytest.mark.parametrize("origin", [0, 5, 20])
def test_four_separable_rows(make, label, y, origin):
    X = np.array([[1], [2], [8], [9]]) - origin
    model = make(label).fit(X, y)
    assert model.predict(X).tolist() == y and model.separated_


def test_a_row_scores_the_same_alone_as_in_a_batch(make, sample, label):
    X, y, new = sample(p=5)
    model, rows = make(label).fit(X, y), np.vstack([X, new[:9]])
    alone = [model.decision_function([row])[0] for row in rows]
    assert_array_equal(alone, model.decision_function(rows))


def read_only(X):
    return np.frombuffer(X.tobytes()).reshape(X.shape)


CONTAINERS = {
    "DataFrame": lambda X: pd.DataFrame(X, columns=list("abc"), index=X[:, 0]),
    "nullable": lambda X: pd.DataFrame(X).astype("Int64"),
    "list": np.ndarray.tolist,
    "int8": lambda X: X.astype(np.int8),
    "float32": lambda X: X.astype(np.float32),
    "big-endian": lambda X: X.astype(">f8"),
    "object": lambda X: X.astype(object),
    "Fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "read-only": read_only,
}
LABELS = {
    "strings": lambda y: np.where(y, "yes", "no").tolist(),
    "booleans": lambda y: y == 1,
    "signs": lambda y: 2.0 * y - 1,
    "Series": lambda y: pd.Series(np.where(y, "yes", "no"), index=y),
    "categorical": lambda y: pd.Categorical.from_codes(y, ["no", "yes", "unused"]),
}


def test_every_container_and_kind_of_label_gives_the_same_rule(make, sample, label):
    X, y, new = sample()
    X, new = (10 * X).round(), (10 * new).round()
    scores = make(label).fit(X, y).decision_function(new)
    for name, convert in CONTAINERS.items():
        model = make(label).fit(convert(X), y)
        assert_array_equal(model.decision_function(convert(new)), scores, name)
    for name, rename in LABELS.items():
        labels = make(label).fit(X, rename(y)).predict(new)
        assert labels.tolist() == list(rename((scores > 0).astype(int))), name


def with_value(X, value):
    X = X.astype(type(value) if isinstance(value, float) else object)
    X.flat[3] = value
    return X


@pytest.mark.parametrize("pair", [(False, True), (2**60, 2**60 + 1)])
def test_nullable_labels_come_back_as_they_were_given(make, sample, label, pair):
    X, y, _ = sample()
    plain = np.array(pair)[y.astype(int)]
    nullable = pd.Series(plain).convert_dtypes()
    expected = make(label).fit(X, plain).predict(X)
    assert_array_equal(make(label).fit(X, nullable).predict(X), expected, strict=True)
    with pytest.raises(ValueError, match=r"missing|NaN"):
        make(label).fit(X, nullable.shift())


def test_unusable_samples_are_refused_and_leave_no_rule(make, sample, label):
    X, y, _ = sample()
    words, tuned = np.where(y, "yes", "no"), label in ("Classical", "Tuned NN")
    for rows, labels, cause in [
        (with_value(X, np.nan), y, "NaN"),
        (with_value(X, np.inf), y, "infinity"),
        (with_value(X, pd.NA), y, "missing"),
        (with_value(X, "tall"), y, "tall"),
        (X[:0], y[:0], "0 sample"),
        (X[:, :0], y, "0 feature"),
        (X[:, 0], y, "2D array"),
        (X, y[1:], "inconsistent numbers"),
        (X, 0 * y, "one class"),
        (X, np.arange(60) % 3, "3 classes"),
        (X, X[:, 0], "continuous"),
        (X, with_value(y, np.nan), "NaN"),
        (X, with_value(words, None), "missing"),
        (X, pd.Series(with_value(words, None), dtype="string"), "missing"),
        (0 * X + 0.1, y, "constant"),
        ((X > 2) * 1.7e308, y, "overflows"),
        (np.eye(2, 5001), [0, 1], "limit is 1,000" if tuned else "limit is 5,000"),
    ]:
        model = make(label).fit(X, y)
        with pytest.raises(ValueError, match=cause):
            model.fit(rows, labels)
        with pytest.raises(NotFittedError):
            model.predict(X)


def test_unusable_new_rows_are_refused(make, sample, label):
    X, y, _ = sample()
    model = make(label).fit(X, y)
    for rows, cause in [
        (with_value(X, np.nan), "NaN"),
        (with_value(X, -np.inf), "infinity"),
        (X[:0], "0 sample"),
        (X[:, :2], "2 features"),
        (np.hstack([X, X]), "6 features"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.predict(rows)
    with pytest.raises(TypeError, match="dense"):
        model.predict(sparse.csr_array(X))


@pytest.mark.parametrize("label", ["LDA", "QDA", "Logit", "MSD", "OSD"])
def test_a_score_that_overflows_to_nan_is_refused(make, sample, label):
    X, y, _ = sample(p=2)
    model = make(label).fit(X * 1e-10, y)
    with pytest.raises(ValueError, match="overflow"):
        model.predict([[1e300, 1e300], [1e300, -1e300]])


def test_more_variables_than_rows(make, sample, label):
    X, y, _ = sample((4, 4), p=20)
    if label == "Classical":
        assert np.isfinite(make(label).fit(X, y).decision_function(X)).all()
    elif label in ("NN", "Tuned NN"):
        light = {"decays": [0.01], "rectified": 0} if label == "Tuned NN" else {}
        assert make(label, **light).fit(X, y).score(X, y) == 1
    else:
        with pytest.raises(DegenerateSampleError, match="8 rows are too few for 20"):
            make(label).fit(X, y)


@pytest.mark.parametrize(
    "case",
    [
        *(("LDA", "priors", p) for p in ([1, 1], [0, 1], [1], [np.nan, 1], "equal")),
        ("QDA", "priors", {1: 0.5, 2: 0.5}),
        *(("kNN", "k", k) for k in (0, 2.5, True, None, 10**12)),
        *(("OSD", "bound", bound) for bound in (0, -1, np.inf, np.nan, "1")),
        *(
            ("NN", n, v)
            for n in ("hidden", "n_starts", "max_iter")
            for v in (0, 10**12)
        ),
        ("NN", "hidden", 9000),
        ("Tuned NN", "hidden", 10**6),
        ("Tuned NN", "rectified", -1),
        *(("Tuned NN", "rectified_decays", decays) for decays in (0.1, [], [-1])),
        ("Classical", "power", "no"),
        *(("LDA", "shrinkage", s) for s in (-0.1, 1.5, np.nan, True, "yes", [0.1])),
        *(("QDA", "pooling", share) for share in (2, None, "auto")),
        *(("Logit", "decay", decay) for decay in (-1, np.inf, None)),
        ("NN", "activation", "tanh"),
        ("Tuned NN", "folds", 1),
        *(("Tuned NN", "decays", decays) for decays in (0.1, [], "0.1")),
        ("NN", "loss", "hinge"),
        ("NN", "optimizer", "adam"),
        ("NN", "decay", -1),
        ("NN", "learning_rate", 0),
        ("NN", "momentum", 1),
        ("NN", "direct", "no"),
        ("NN", "standardize", None),
        *(("NN", "random_state", seed) for seed in (-1, 0.5, "seed")),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(make, sample, case):
    label, name, value = case
    with pytest.raises(ValueError, match=name):
        make(label, **{name: value}).fit(*sample()[:2])


def test_methods_from_a_mixin_are_guarded_too():
    class Undecided:
        def learn(self, X, t):
            pass

        def discriminant(self, X):
            return np.zeros(len(X))

    class Rule(Undecided, TwoGroupClassifier):
        pass

    assert Rule().fit([[0], [1], [2]], ["a", "b", "b"]).predict([[0]]) == ["b"]
