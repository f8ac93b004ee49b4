"""`compare`, as a reader with a table of their own meets it."""

import io

import numpy as np
import pandas as pd
import polars
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse, stats
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import twogroup
from twogroup import LinearDiscriminant, QuadraticDiscriminant, paired_differences

RNG = np.random.default_rng(0)
BAD = RNG.permutation(400) < 160
LOANS = pd.DataFrame(
    {
        "id": [
            f"L{k:04}" for k in np.argsort(np.argsort(BAD))
        ],  # In the labels' order.
        "income": np.where(
            RNG.random(400) < 0.1, np.nan, RNG.normal(50 - 8 * BAD, 12).round()
        ),
        "home": pd.Categorical(
            np.where(RNG.random(400) < 0.3 + 0.4 * BAD, "rent", "own")
        ),
        "region": RNG.choice(["north", "south", None], 400),
        "insured": RNG.random(400) < 0.5,
        "children": pd.array(RNG.choice([0, 1, 2, None], 400).tolist(), "Int64"),
        "opened": pd.Timestamp("2020")
        + pd.to_timedelta(RNG.integers(900, size=400), "D"),
        "empty": np.nan,
    },
    index=RNG.permutation(400),
)
OUTCOME = pd.Series(np.where(BAD, "default", "repaid"), LOANS.index, name="outcome")
QUICK = {"LDA": LinearDiscriminant(shrinkage="auto"), "Majority": DummyClassifier()}


def compare(X, y, methods=QUICK, **settings):
    return twogroup.compare(X, y, methods=methods, progress=False, **settings)


def said(answer):
    return " ".join(repr(answer).split())


@pytest.fixture(scope="module")
def loans():
    return compare(LOANS, OUTCOME)


def test_the_default_contestants_find_a_curved_boundary(capsys):
    X = np.random.default_rng(1).uniform(-1, 1, (330, 2))
    answer = twogroup.compare(X, np.sin(5 * X[:, 0]) > X[:, 1], n_jobs=1)
    assert "fit" in capsys.readouterr().err
    assert [*answer.results.method.unique()] == [
        "Classical",
        "Tuned NN",
        "Boosting",
        "Majority",
    ]
    assert [*answer.results.n.unique()] == [20, 49, 121, 297]
    assert set(answer.results.status) == {"ok"}
    assert answer.leader in ("Tuned NN", "Boosting")
    assert "ahead of Classical by" in said(answer) and "At 20 rows" in said(answer)
    left, right = answer.plot().axes
    assert len(left.containers) == 4 and len(right.containers) == 2


def test_the_table_and_the_sentences_follow_from_the_rows(loans):
    last = loans.results.query("n == 360")
    rates = last.query("method == 'LDA'").test_rate
    row = loans.table.loc["rate", "LDA"]
    interval = stats.ttest_1samp(rates, 0).confidence_interval()
    assert row[["score", "low", "high"]].tolist() == pytest.approx(
        [rates.mean(), *interval]
    )
    gap = paired_differences(last, [], "LDA", "test_auc").loc["Majority"]
    assert loans.table.loc["auc", "Majority"].difference_high == pytest.approx(gap.high)
    assert [*loans.table.index.unique("metric")] == [
        "rate",
        "balanced_rate",
        "auc",
        "brier",
    ]
    assert "160 rows have the label 'default', and 240 have 'repaid'" in said(loans)
    assert (
        f"LDA has the best rate of correct answers on new rows: {row.score:.1%}"
        in said(loans)
    )
    assert "ahead of Majority" in said(loans)


def test_identifiers_in_text_give_nothing_away(loans):
    assert_frame_equal(compare(LOANS.drop(columns="id"), OUTCOME).table, loans.table)


FORMS = {
    "from CSV": lambda d: pd.read_csv(io.StringIO(d.to_csv(index=False))),
    "all text": lambda d: pd.read_csv(io.StringIO(d.to_csv(index=False)), dtype=str),
    "objects": lambda d: d.astype(object).to_numpy(),
    "dates": lambda d: d.assign(opened=d.opened.dt.date),
    "zoned": lambda d: d.assign(opened=d.opened.dt.tz_localize("UTC")),
    "durations": lambda d: d.assign(opened=d.opened - pd.Timestamp("2000")),
    "one name": lambda d: d.set_axis(["x"] * d.shape[1], axis=1),
    "polars": lambda d: polars.read_csv(
        io.StringIO(d.to_csv(index=False)), try_parse_dates=True
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_the_table_changes_nothing(form):
    # Booleans in text become two dummies, which plain LDA reads as it reads one.
    frame, methods = LOANS.drop(columns="children"), {"LDA": LinearDiscriminant()}
    found, expected = (
        compare(X, OUTCOME.to_numpy(), methods).table
        for X in (FORMS[form](frame), frame)
    )
    assert_frame_equal(found, expected)


def test_the_labels_type_and_a_sparse_matrix_change_nothing():
    X = LOANS[["income", "insured"]].fillna(0).to_numpy(float)
    expected = compare(X, BAD).table
    for labels in ~BAD, BAD + 0.5, pd.Categorical(OUTCOME), [*OUTCOME]:
        assert_frame_equal(compare(X, labels).table, expected)
    assert_frame_equal(compare(sparse.csr_array(X), BAD).table, expected)


def test_nothing_is_learned_from_a_test_row():
    seen = []
    spy = make_pipeline(
        FunctionTransformer(lambda X: seen.append(X) or X), DummyClassifier()
    )
    compare(LOANS[["income"]], OUTCOME, {"Spy": spy})
    filled = {
        X[X[:, 1] == 1, 0][0] == np.median(X[X[:, 1] == 0, 0])
        for X in seen
        if len(X) == 360
    }
    assert filled == {True}


def test_lopsided_groups_are_not_ranked_by_the_plain_rate():
    t = np.arange(400) < 20
    X = RNG.normal(t[:, None], size=(400, 3))
    answer = compare(X, t)
    assert answer.metric == "auc" and answer.table.index[0][0] == "auc"
    assert "right 95% of the time" in said(answer) and "best AUC" in said(answer)
    assert answer.results.n.min() * 0.05 >= 5


def test_it_says_where_the_rows_cannot_tell_two_methods_apart():
    methods = {"LDA": LinearDiscriminant(), "Logit": twogroup.LogitDiscriminant()}
    answer = compare(RNG.normal(BAD[:, None], size=(400, 3)), BAD, methods)
    assert "cannot tell it from" in said(answer)


def test_a_rule_that_is_right_in_every_block_is_found():
    answer = compare(RNG.normal(50 * BAD[:, None], size=(400, 2)), BAD)
    assert "ahead of Majority by 40.0 points (the same in every block)" in said(answer)


def test_on_noise_it_seldom_finds_anything():
    methods = QUICK | {"QDA": QuadraticDiscriminant(), "Plain": LinearDiscriminant()}
    found = 0
    for seed in range(40):
        X = np.random.default_rng(seed).normal(size=(320, 2))
        answer = compare(X, np.arange(320) < (160, 60)[seed % 2], methods)
        found += "no method is shown to do better" not in said(answer)
    assert stats.binomtest(found, 40, 0.05, "greater").pvalue > 0.01


def test_groups_keep_a_patients_rows_from_passing_for_skill():
    X, t = np.tile(RNG.normal(size=(200, 3)), (2, 1)), np.tile(BAD[:200], 2)
    methods = {"1NN": twogroup.NearestNeighborRule(k=1), "Majority": DummyClassifier()}
    assert "ahead of Majority" in said(compare(X, t, methods))
    assert "no method" in said(compare(X, t, methods, groups=np.tile(range(200), 2)))


def test_the_seed_fixes_the_answer(loans):
    assert_frame_equal(compare(LOANS, OUTCOME).results, loans.results)
    assert not compare(LOANS, OUTCOME, seed=1).results.equals(loans.results)


def test_a_scores_interval_counts_only_the_blocks_that_gave_one():
    methods = {"LDA": LinearDiscriminant(), "QDA": QuadraticDiscriminant()}
    X = np.random.default_rng(0).normal(BAD[:, None], size=(400, 2))
    results = compare(X, BAD, methods).results
    lost = results.eval("method == 'QDA' and replication > 3")
    results.loc[lost, results.columns.str.startswith("test_")] = np.nan
    results.loc[lost, "status"] = "failed"
    row = twogroup.Answer(results, {0: 200, 1: 200}).table.loc["rate", "QDA"]
    kept = results[~lost].query("method == 'QDA' and n == n.max()").test_rate
    expected = stats.ttest_1samp(kept, 0).confidence_interval()
    assert [row.low, row.high] == pytest.approx(list(expected))


def test_failed_fits_are_told():
    X, methods = (
        RNG.normal(BAD[:, None], size=(400, 12)),
        {"QDA": QuadraticDiscriminant()},
    )
    with pytest.warns(UserWarning, match="QDA failed on 10 of 40"):
        assert "QDA failed in 10 fits" in said(compare(X, BAD, methods))


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        (LOANS, ["a"] * 400, "two labels.*it holds 1"),
        (LOANS, np.arange(400) % 3, "two labels.*it holds 3"),
        (LOANS, OUTCOME.mask(LOANS.insured), "missing labels"),
        (LOANS, np.arange(400) < 9, "smaller group has only 9 rows"),
        (LOANS.assign(outcome=OUTCOME), OUTCOME, "own column, 'outcome'"),
        (LOANS.assign(paid=~BAD), OUTCOME, "'paid', or one that gives it away"),
        (LOANS.assign(ratio=np.inf), OUTCOME, r"infinite values in \['ratio'\]"),
        (LOANS, "outcome", "one label per row"),
        (np.zeros((100_001, 1)), None, "limits are 100,000 rows"),
        (np.zeros((50, 1001)), None, "1,000 variables"),
        (
            RNG.choice([*"abcdefghijklmnopqrstuvwxyz"], (400, 51)),
            BAD,
            "with any dummies",
        ),
    ],
)
def test_bad_input_is_named_before_any_fit(X, y, cause, fits):
    with pytest.raises(ValueError, match=cause):
        compare(X, y)
    assert not fits
