"""On a results table, every analysis follows the design of the study."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

import twogroup
from made_results import CELL, made_results
from twogroup import (
    anova,
    duncan,
    paired_differences,
    replications_needed,
    summarise,
    tables,
)

pytestmark = pytest.mark.filterwarnings("error")

ANALYSES = {
    "anova": lambda d: anova(d, "test_rate", ["problem", "method"], None),
    "paired anova": lambda d: anova(d, "test_rate", "method"),
    "duncan": lambda d: duncan(d, "test_rate", "method", "method"),
    "summarise": lambda d: summarise(d, "method"),
    "differences": lambda d: paired_differences(d, "problem", "LDA"),
    "needed": lambda d: replications_needed(d, "method", 0.001).to_frame(),
}
analyses = pytest.mark.parametrize("analyse", ANALYSES.values(), ids=list(ANALYSES))
HANDLINGS = {
    "from CSV": lambda d: pd.read_csv(io.StringIO(d.to_csv())),
    "format 1": lambda d: d.drop(columns="sample"),
    "format 1 with its index": lambda d: pd.read_csv(
        io.StringIO(d.drop(columns="sample").to_csv())
    ),
    "rows shuffled": lambda d: d.sample(frac=1, random_state=0).reset_index(),
    "columns reversed": lambda d: d[d.columns[::-1]],
    "one index": lambda d: d.set_axis([0] * len(d)),
    "categories": lambda d: d.astype({"n": "category", "replication": "category"}),
    "more columns": lambda d: pd.DataFrame(
        {
            "good": d.test_rate > 0.7,
            "y": d.test_rate.round(2),
            "block": d.groupby(CELL).ngroup(),
            "linear": d.method == "LDA",
            "label": d.method + d.problem,
            "batch": d.replication // 2,
            "weights": [[0]] * len(d),
            "note": None,
        }
    ).join(d),
}


def full_model(data, formula="test_rate ~ C(problem) * C(n) * C(method)"):
    table = anova_lm(ols(formula, data).fit(), typ=2)
    return table.rename(lambda term: term.replace("C(", "").replace(")", ""))


def uneven(data):
    """NN has fewer replications in the hard cells."""
    return data.query("method != 'NN' or n != 90 or replication <= 3")


@analyses
@pytest.mark.parametrize("handle", HANDLINGS.values(), ids=list(HANDLINGS))
def test_handling_the_table_changes_nothing(analyse, handle):
    data = made_results()
    assert_frame_equal(analyse(handle(data)), analyse(data), check_like=True)


@analyses
@pytest.mark.parametrize("handle", HANDLINGS.values(), ids=list(HANDLINGS))
def test_repeated_rows_count_once(analyse, handle):
    joined = pd.concat([made_results(3), made_results(6)], ignore_index=True)
    if "sample" not in (joined := handle(joined)):  # Format 1 names no seed.
        with pytest.raises(ValueError, match=r"subject=.*any seed"):
            summarise(joined, "method")
        return
    found, expected = (analyse(d) for d in (joined, made_results(6)))
    found, expected = (
        t.drop(columns="count", errors="ignore") for t in (found, expected)
    )
    assert_frame_equal(found, expected, check_like=True)


def test_another_seed_is_more_replications():
    short, long = made_results(3, seed=1), made_results(200, seed=2)
    joined = pd.concat([short, long])
    rates = joined.groupby(["method", *CELL]).test_rate
    errors = np.sqrt((rates.sem() ** 2).groupby("method").sum()) / 6
    assert set(rates.size()) == {203}
    np.testing.assert_allclose(
        summarise(joined, "method").mean_se[errors.index], errors
    )


@analyses
def test_replications_without_samples_are_not_guessed_at(analyse):
    narrowed = made_results()[[*CELL, "method", "replication", "test_rate"]]
    if analyse is not ANALYSES["anova"]:
        with pytest.raises(ValueError, match="give subject="):
            analyse(narrowed)
    for model in ("test_rate", [*CELL, "method"]), ("test_rate", "method"):
        told = anova(narrowed, *model, [*CELL, "replication"])
        assert_frame_equal(told, anova(made_results(), *model))


def test_the_two_formats_are_not_joined_in_silence():
    joined = pd.concat([made_results(), made_results(seed=1).drop(columns="sample")])
    with pytest.raises(ValueError, match="Some rows have no 'sample'"):
        summarise(joined, "method")


def test_format_1_may_have_a_factor_named_sample():
    old = made_results().drop(columns="sample").rename(columns={"problem": "sample"})
    assert_frame_equal(summarise(old, "method"), summarise(made_results(), "method"))


@pytest.mark.parametrize(
    "factors", [["problem", "method"], ["method"], ["n", "method"]]
)
def test_factors_left_out_give_the_rows_of_the_full_model(factors):
    data = made_results()
    table = anova(data, "test_rate", factors, None)
    assert_frame_equal(table.iloc[:, :4], full_model(data).loc[table.index])


@pytest.mark.parametrize("subject", ["replication", ["problem", "replication"]])
def test_factors_left_out_of_the_paired_analysis_are_blocks(subject):
    data = made_results()
    table = anova(data, "test_rate", ["problem", "method"], subject)
    full = anova(data, "test_rate", [*CELL, "method"], [*CELL, "replication"])
    assert_frame_equal(table, full.loc[table.index])


def test_methods_left_out_are_averaged_within_a_sample():
    data = made_results()
    data.loc[0, "test_rate"] = np.nan
    samples = data.pivot(index=[*CELL, "replication"], columns="method")["test_rate"]
    means = samples.dropna().mean(axis=1).reset_index(name="y")
    with pytest.warns(UserWarning, match="Left out 1 of 36 subjects"):
        table = anova(data, "test_rate", CELL, None)
    assert_frame_equal(table.iloc[:, :4], full_model(means, "y ~ C(problem) * C(n)"))


def test_a_column_that_recodes_the_cells_stands_for_them():
    data = made_results().assign(block=lambda d: d.groupby(CELL).ngroup())
    expected = full_model(data, "test_rate ~ C(block) * C(method)")
    assert_frame_equal(
        anova(data, "test_rate", ["block", "method"], None).iloc[:, :4], expected
    )


def test_unequal_blocks_are_tested_and_averaged_with_equal_weights():
    data = uneven(made_results())
    fit = ols("test_rate ~ C(problem, Sum) * C(n, Sum) * C(method, Sum)", data).fit()
    expected = anova_lm(fit, typ=3).loc["C(method, Sum)"]
    row = anova(data, "test_rate", "method", None).loc["method"]
    np.testing.assert_allclose(row[expected.index], expected)

    grid = made_results(1)
    means = fit.predict(grid).groupby(grid.method).mean()
    for table in (
        duncan(data, "test_rate", "method", "method", subject=None),
        summarise(data, "method"),
    ):
        np.testing.assert_allclose(table["mean"][means.index], means)


@pytest.mark.parametrize("factors", [["method"], [*CELL, "method"]])
def test_copies_of_a_method_share_a_letter_whatever_their_replications(factors):
    lda = made_results(40).query("method == 'LDA'")
    copy = lda.query("n != 90 or replication <= 10").assign(method="Copy")
    table = duncan(pd.concat([lda, copy]), "test_rate", factors, "method", subject=None)
    assert list(table.group) == ["a", "a"]


@pytest.mark.parametrize(
    ("compare", "subject"),
    [("method", None), ("method", "replication"), ("problem", "replication")],
)
def test_duncan_splits_two_means_exactly_when_the_anova_does(compare, subject):
    data = made_results().query("method != 'NN' and (n != 90 or replication <= 3)")
    factors = list(dict.fromkeys([compare, "method"]))
    p = anova(data, "test_rate", compare, subject)["PR(>F)"][compare]
    factors = [compare] if subject is None else factors
    for alpha, letters in (1.01 * p, "ab"), (0.99 * p, "aa"):
        table = duncan(data, "test_rate", factors, compare, alpha, subject)
        assert "".join(table.group) == letters


@pytest.mark.parametrize("subject", [None, "replication"])
@pytest.mark.parametrize("factors", [["method"], ["problem"], ["n", "method"]])
def test_a_method_that_failed_throughout_a_cell_is_not_averaged_away(factors, subject):
    data = made_results()
    data.loc[data.eval("problem == 'narrow' and method == 'NN'"), "test_rate"] = np.nan
    with pytest.raises(ValueError, match=r"cell .*problem=narrow.* has 'test_rate'"):
        anova(data, "test_rate", factors, subject)


def test_levels_that_were_run_in_different_blocks_are_not_compared():
    data = made_results().query("problem == 'wide' or n != 30")
    with pytest.raises(ValueError, match=r"n=30, problem=narrow.* is empty"):
        duncan(data, "test_rate", "n", "n")
    assert anova(data, "test_rate", "method", None).df["Residual"] == 5 * 3 * 5


@pytest.mark.parametrize("name", ["anova", "paired anova", "duncan"])
def test_a_method_without_the_metric_is_left_out(name):
    data = made_results()
    with pytest.warns(UserWarning, match="Left out NN, with no 'test_rate'"):
        table = ANALYSES[name](
            data.assign(test_rate=data.test_rate.mask(data.method == "NN"))
        )
    assert_frame_equal(table, ANALYSES[name](data.query("method != 'NN'")))


def test_a_method_without_the_metric_has_an_empty_summary():
    data = made_results()
    data["test_brier"] = data.test_rate.mask(data.method == "NN")
    for table in (
        summarise(data, "method", "test_brier"),
        paired_differences(data, [], "LDA", "test_brier"),
    ):
        assert set(table.loc["NN"].dropna()) == {0} and table["count"]["NN"] == 0
        assert table.loc["QDA"].notna().all()
    needed = replications_needed(data, "method", 0.01, "test_brier")
    assert needed.isna().to_dict() == {"LDA": False, "QDA": False, "NN": True}


def test_a_factor_with_one_level_or_none_at_all():
    cell = made_results().query("problem == 'wide' and n == 30")
    expected = full_model(cell, "test_rate ~ C(method)")
    for data, factors in (cell, [*CELL, "method"]), (cell.drop(columns=CELL), "method"):
        assert_frame_equal(
            anova(data, "test_rate", factors, None).iloc[:, :4], expected
        )


@given(st.integers(2, 7), st.integers(0, 100), st.sampled_from([[], ["problem"]]))
def test_a_pooled_error_is_that_of_the_samples_within_cells(replications, seed, by):
    data = made_results(replications, seed)
    cells = data.groupby([*CELL, "replication"]).test_rate.mean().groupby(CELL).sem()
    table = summarise(data, by).sort_index()
    expected = np.sqrt((cells**2).to_numpy().reshape(len(table), -1).sum(axis=1))
    np.testing.assert_allclose(table.mean_se, expected * len(table) / 6)


def test_a_copy_of_a_method_adds_no_precision():
    lda = made_results(51).query("method == 'LDA'")
    twice = pd.concat([lda, lda.assign(method="Copy")])
    one, two = (summarise(data, CELL).iloc[:, :4] for data in (lda, twice))
    assert_frame_equal(one, two)


@pytest.mark.parametrize("by", ["method", "problem"])
def test_pooled_errors_track_the_spread_of_repeated_studies(by):
    studies = pd.concat(
        (uneven if by == "method" else pd.DataFrame)(made_results(30, seed)).assign(
            study=seed
        )
        for seed in range(300)
    )
    table = summarise(studies, ["study", by])
    for name in "mean", "median":
        spread = table[name].groupby(by).std()
        reported = np.sqrt((table[f"{name}_se"] ** 2).groupby(by).mean())
        # The spread of 300 studies is known to about 4%; the bootstrap leans high.
        assert (reported / spread).between(0.85, 1.15 if name == "mean" else 1.4).all()


def test_differences_pooled_over_two_cells_have_welchs_interval():
    data = made_results(9).query("n == 30 and (problem == 'wide' or replication < 5)")
    rates = data.pivot(index=["problem", "replication"], columns="method")["test_rate"]
    gap = rates.NN - rates.LDA
    welch = stats.ttest_ind(gap["wide"] / 2, -gap["narrow"] / 2, equal_var=False)
    row = paired_differences(data, [], "LDA").loc["NN"]
    np.testing.assert_allclose(row[["low", "high"]], welch.confidence_interval())


def test_any_factor_that_shares_samples_can_be_compared():
    data = made_results().assign(name=lambda d: d.method.str.lower())
    np.testing.assert_array_equal(
        paired_differences(data, "n", "lda", compare="name"),
        paired_differences(data, "n", "LDA"),
    )
    with pytest.raises(ValueError, match="nothing is paired"):
        paired_differences(data, [], 30, compare="n")


@pytest.mark.parametrize("reference", [None, "LDA"])
def test_the_replications_needed_give_the_wanted_error(reference):
    def errors(data):
        if reference:
            return paired_differences(data, [], reference).mean_se
        return summarise(data, "method").mean_se

    def failing(data):
        return data.assign(test_rate=data.test_rate.mask(data.replication % 2 == 0))

    by = [] if reference else "method"
    pilot = failing(made_results(400, seed=1))
    needed = replications_needed(pilot, by, 0.0005, reference=reference)
    assert needed["NN"] == np.ceil(400 * (errors(pilot)["NN"] / 0.0005) ** 2)
    # Each of the two errors rests on over 1,000 values, so is known to about 2%.
    reached = errors(failing(made_results(needed["NN"], seed=2)))["NN"]
    assert reached == pytest.approx(0.0005, rel=0.1)


@pytest.mark.parametrize("error", [0, -1, np.nan, np.inf])
def test_the_wanted_error_is_positive(error):
    with pytest.raises(ValueError, match="positive number"):
        replications_needed(made_results(), "method", error)


def test_too_many_means_are_refused_before_the_responses_are_read():
    data = pd.DataFrame({"a": np.arange(2000).repeat(2), "y": "unread"})
    with pytest.raises(ValueError, match="2 to 52 means, not 2000"):
        duncan(data, "y", "a", "a")


def test_no_rows_give_no_groups():
    assert summarise(made_results()[:0], "method").empty
    assert paired_differences(made_results(methods=["LDA"]), "n", "LDA").empty


@pytest.fixture(scope="module")
def short_run():
    return twogroup.run("huarng", 4, n_jobs=1, metrics="brier")


@pytest.mark.parametrize(
    "handle", [pd.DataFrame.copy, lambda d: d[d.test_rate.notna()]]
)
def test_a_method_that_failed_throughout_a_cell_has_no_mean_over_cells(
    short_run, handle
):
    lost = short_run.eval("method == 'QDA' and shift == 0.5")
    results = short_run.assign(test_rate=short_run.test_rate.mask(lost))
    with pytest.warns(UserWarning, match=r"No estimate for \['QDA'\].*shift=0.5"):
        summary = summarise(handle(results), "method")[["mean", "mean_se", "median"]]
    assert summary.loc["QDA"].isna().all() and summary.drop("QDA").notna().all(
        axis=None
    )
    with pytest.warns(UserWarning, match="No estimate"):
        gaps = paired_differences(handle(results), "distribution", "NN")["mean"]
    assert set(gaps.index[gaps.isna()].get_level_values("method")) == {"QDA"}
    assert summarise(handle(results), ["shift", "method"])["mean"].count() == 9


def test_summaries_in_different_units_are_not_all_shown_as_rates(short_run):
    def joined(*columns):
        return pd.concat(
            {c: twogroup.summarise(short_run, "method", c) for c in columns}
        )

    assert (tables.by_method(joined("train_rate", "test_rate"))["mean"] > 50).all(
        axis=None
    )
    with pytest.raises(ValueError, match="lost its units"):
        tables.by_method(joined("test_rate", "test_brier"))


def test_a_subject_named_like_a_data_sets_block_is_not_taken_for_one():
    def needed(word):
        plots = pd.DataFrame(
            {"b": [f"{word}-{k}" for k in range(4)], "y": [1, 2, 4, 3]}
        )
        return twogroup.replications_needed(plots, [], 0.1, "y", subject="b").item()

    assert needed("block") == needed("plot") == 167  # The variance, 5/3, over 0.1².
