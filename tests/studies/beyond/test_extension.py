"""How our studies are run, and how their leads are called and judged."""

import io
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats
from sklearn.dummy import DummyClassifier

import twogroup
from twogroup import LinearDiscriminant, QuadraticDiscriminant
from twogroup.studies import beyond, huarng
from twogroup.studies.beyond import Extension, challenges, leads, wins_from

NOISE = np.array([1, -1] * 5)
MARGIN = stats.t.ppf(0.999, 9) * stats.sem(NOISE)  # In points, at a spread of 1.


def made_up(cells, spread=0.1):
    """Rows in which the network leads each cell by so many points on average."""
    rows = [
        (cell, method, k, 0.5 + (method == "Tuned NN") * points / 100, f"{cell}#0-{k}")
        for cell, lead in cells.items()
        for k, points in enumerate(lead + spread * NOISE, 1)
        for method in ("Classical", "Tuned NN")
    ]
    return pd.DataFrame(
        rows, columns=["n", "method", "replication", "test_rate", "sample"]
    )


@pytest.mark.parametrize(
    ("lead", "spread", "outcome"),
    [
        (2, 1, "win"),
        (-2, 1, "loss"),
        (0.5, 1, "undecided"),
        (0, 0.1, "tie"),
        (0.5, 0.1, "tie"),  # Surely ahead, but by too little to matter.
        (0.95, 0.1, "win"),
    ],
)
def test_a_lead_has_its_t_interval_and_is_called_by_it(lead, spread, outcome):
    row = leads(made_up({30: lead}, spread), "n").loc[30]
    expected = [lead, lead - spread * MARGIN, lead + spread * MARGIN]
    assert_allclose([row.lead, row.low, row.high], expected, atol=1e-9)
    assert (row.outcome, row["count"]) == (outcome, 10)


def test_a_lower_brier_score_is_a_lead_and_the_sides_may_be_swapped():
    rows = made_up({30: 2})
    brier = rows.rename(columns={"test_rate": "test_brier"})
    assert leads(brier, "n", "test_brier").outcome[30] == "loss"
    assert leads(rows, "n", of="Classical", over="Tuned NN").outcome[30] == "loss"


def test_over_real_data_the_data_set_is_the_unit():
    own = [5, -3, 4, 2]
    rows = made_up(dict(zip("abcd", own, strict=True))).rename(columns={"n": "data"})
    row = leads(rows.assign(n=30), "n", unit="data").loc[30]
    assert_allclose(
        [row.low, row.high], stats.ttest_1samp(own, 0).confidence_interval(0.998)
    )
    assert (row.outcome, row["count"]) == ("undecided", 4)


def test_a_win_counts_from_the_size_after_which_nothing_else_comes():
    outcomes = {
        "late": ["loss", "win", "undecided", "win"],
        "always": ["win"] * 4,
        "no longer": ["win", "win", "win", "tie"],
        "few rows": ["tie", "win", "win"],
    }
    cells = pd.DataFrame(
        [
            (k, n, o)
            for k, own in outcomes.items()
            for n, o in zip((30, 100, 300, 1000), own, strict=False)
        ],
        columns=["problem", "n", "outcome"],
    )
    assert_allclose(
        wins_from(cells.set_index(["problem", "n"])), [1000, 30, np.nan, 100]
    )


@pytest.mark.parametrize(
    ("cells", "below", "verdict"),
    [
        ([2, 3], False, "holds"),
        ([2, 0], False, "mixed"),
        ([1, 0], False, "fails"),
        ([2, 1], False, "undecided"),
        ([-1, 0], True, "holds"),
        ([2, 3], True, "fails"),
    ],
)
def test_a_verdict_follows_the_intervals(cells, below, verdict):
    claim = replace(beyond.CLAIMS["M1"], by=("n",), below=below)
    assert claim.judge(made_up(dict(enumerate(cells))))["verdict"] == verdict


def spreads():
    study = twogroup.Study(
        factors={"distribution": ["normal"], "shift": [0.5], "dispersion": [1.7, 9]},
        population=huarng.population,
        n_train=50,
        n_test=200,
        methods={"Majority": DummyClassifier()},
    )
    return Extension([study], [5, 10, 20, 40])


QUICK = {"Classical": LinearDiscriminant(), "Tuned NN": QuadraticDiscriminant()}


def test_a_cell_runs_until_the_first_look_that_decides_it():
    (study,), looks = spreads().studies, spreads().looks
    whole = twogroup.run(
        study, 40, methods=QUICK, metrics=["balanced_rate", "auc", "brier"]
    )
    outcomes = {
        n: leads(
            whole.query("replication <= @n", local_dict={"n": n}), "dispersion"
        ).outcome
        for n in looks
    }
    decided = pd.DataFrame(outcomes).ne("undecided")
    decided[40] = True
    stops = decided.idxmax(axis=1)
    assert stops[9] < stops[1.7]
    expected = whole[whole.replication <= whole.dispersion.map(stops)]
    found = spreads().run(rivals=QUICK)
    assert_frame_equal(found, expected.reset_index(drop=True))


def test_the_table_is_the_same_from_any_workers_and_from_the_cache(tmp_path):
    first = spreads().run(2, n_jobs=1)
    assert list(first.method.unique()) == ["Classical", "Tuned NN", "Majority"]
    for _ in range(2):
        assert_frame_equal(spreads().run(2, n_jobs=2, cache=tmp_path), first)


def test_today_has_the_papers_samples_in_three_kinds(tmp_path):
    today = beyond.STUDIES["today"].run(2, rivals=QUICK, cache=tmp_path)
    then = [twogroup.run(name, 2, methods=QUICK) for name in ("comparison", "huarng")]
    assert today.test_rate.tolist() == pd.concat(then).test_rate.tolist()
    settings = today.groupby("kind").setting.nunique().to_dict()
    assert settings == {"like spread": 6, "unlike spread": 8, "skewed": 10}

    # The whole table is kept, but never given for another request.
    assert_frame_equal(
        beyond.STUDIES["today"].run(2, rivals=QUICK, cache=tmp_path), today
    )
    other = QUICK | {"Tuned NN": QuadraticDiscriminant(shrinkage=0.5)}
    for change in {"seed": 7}, {"replications": 3}, {"rivals": other}:
        asked = {"replications": 2, "rivals": QUICK, "cache": tmp_path} | change
        assert not beyond.STUDIES["today"].run(**asked).equals(today)

    saved = pd.read_csv(io.StringIO(today.to_csv(index=False)))
    assert_frame_equal(leads(saved, "setting"), leads(today, "setting"))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: beyond.evidence(studies="real"), "must be a list"),
        (lambda: challenges.rerun("x"), "'Another seed'.*got 'x'"),
        (lambda: leads(made_up({30: 1}), "n", over="LDA"), "'Tuned NN'; got 'LDA'"),
    ],
)
def test_a_wrong_name_is_refused_with_the_right_ones(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_rival_of_another_name_is_refused():
    with pytest.raises(ValueError, match="only the labels"):
        beyond.STUDIES["today"].run(2, rivals={"SVM": LinearDiscriminant()})


@pytest.mark.parametrize(
    ("name", "by", "over"),
    [
        ("today", "setting", "Power QDA"),
        ("unequal", "prior", "Shrunk LDA"),
        ("real", ["data", "n"], "Shrunk LDA"),
    ],
)
def test_the_files_that_release_1_1_0_offered_still_open(name, by, over):
    rows = pd.read_csv(Path(__file__).parent / f"stored/1.1.0-{name}.csv")
    means = rows.pivot_table("test_rate", by, "method", sort=False)
    expected = 100 * (means["Tuned NN"] - means[over])
    assert_allclose(leads(rows, by, over=over).lead, expected, atol=1e-9)


def test_the_map_marks_each_outcome():
    rows = pd.concat([made_up({30: -5, 100: 0, 1000: 5}), made_up({300: 0.5}, 1)])
    cells = leads(rows.assign(kind="Odd", problem="mine"), ["kind", "problem", "n"])
    ax = beyond.draw_map(cells).axes[0]
    plt.close()
    texts = [text.get_text() for text in ax.texts]
    assert texts[:4] == ["−5.0", "tie", "+0.5 ?", "+5.0"] and "1,000 rows" in texts
    assert [patch.get_xy() for patch in ax.patches] == [(2, 0)]


def test_a_kernel_discriminant_is_the_ratio_of_two_density_estimates():
    X, t = huarng.population("lognormal", 1, 2).sample(61, rng=0)
    Z, rule = stats.zscore(X[:, :1]), challenges.KernelDiscriminant(0.4)
    first, second = (stats.norm.pdf(Z, Z[own, 0], 0.4).sum(axis=1) for own in (~t, t))
    found = rule.fit(X[:, :1], t).predict_proba(X[:, :1])[:, 1]
    assert_allclose(found, second / (first + second))


def test_the_stronger_classical_side_can_follow_a_winding_boundary():
    X, t = beyond.problem("spirals").sample(600, rng=0)
    rule = challenges.FlexibleClassicalRule().fit(X[::2], t[::2])
    assert rule.choice_.startswith("kernels") and rule.score(X[1::2], t[1::2]) > 0.95
    assert np.isfinite(list(rule.held_out_losses_.values())).all()


def moons():
    study = twogroup.Study(
        factors={"problem": ["moons"], "n": [100]},
        population=beyond.problem,
        n_train="n",
        n_test=2000,
        methods=QUICK,
    )
    return Extension([study], [10, 20, 40])


@pytest.mark.parametrize("name", challenges.CHALLENGES)
def test_a_stored_challenge_is_what_the_code_gives(name):
    found = leads(moons().run(**challenges.CHALLENGES[name]), "n").loc[100]
    stored = challenges.stored().loc[name].xs(("moons", 100), level=[1, 2]).iloc[0]
    # The samples are the same. Another processor's rounding may change a few fits.
    error = (stored.high - stored.lead) / stats.t.ppf(0.999, stored["count"] - 1)
    assert found.outcome == stored.outcome and abs(found.lead - stored.lead) < error
