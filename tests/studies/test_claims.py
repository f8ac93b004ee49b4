"""The verdict logic, on made-up results whose right verdict is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import twogroup
from twogroup import claims
from twogroup.studies import STUDIES

CELL = list(STUDIES["huarng"].factors)


def made_up(study, test, train=None, replications=100, noise=0.002, methods=None):
    """Rates of 0.7 plus `test(rows)` points, and a little noise."""
    levels = STUDIES[study].factors | {
        "method": methods or list(STUDIES[study].methods),
        "replication": range(1, replications + 1),
    }
    rows = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(False)
    rng = np.random.default_rng(0)
    for name, points in ("test_rate", test), ("train_rate", train or test):
        rows[name] = 0.7 + points(rows) / 100 + rng.normal(0, noise, len(rows))
    return rows


def judged(name, results):
    return (
        claims.verdicts({claims.CLAIMS[name].study: results}).set_index("id").loc[name]
    )


def network(rows):
    return rows.method == "NN"


@pytest.mark.parametrize(
    ("at_1", "at_2", "at_4", "verdict", "passing"),
    [
        (2, 2, 2, "holds", 6),
        (2, 2, -2, "mixed", 4),
        (2, 0, -2, "mixed", 2),
        (-2, -2, -2, "fails", 0),
        (0, 0, -2, "fails", 0),
        (2, 2, 0, "undecided", 4),
        (0, 0, 0, "undecided", 0),
    ],
)
def test_each_verdict(at_1, at_2, at_4, verdict, passing):
    def points(rows):  # LDA is the clear rival, so a lead of 0 is exactly that.
        leads = rows.dispersion.map({1: at_1, 2: at_2, 4: at_4})
        return network(rows) * (5 + leads) + (rows.method == "LDA") * 5

    row = judged("H6", made_up("huarng", points))
    assert (row.verdict, row.passing, row.out_of) == (verdict, passing, 6)
    standard_error = 0.2 * np.sqrt(2 / 100)
    assert row.estimate == pytest.approx(min(at_1, at_2, at_4), abs=5 * standard_error)


@pytest.mark.parametrize(
    ("name", "lead", "verdict", "cells"),
    [
        ("P3", -0.5, "holds", 12),
        ("P3", -1.5, "fails", 12),
        ("P4", -1.5, "holds", 12),
        ("P4", -0.5, "fails", 12),
        ("H4", 0.5, "holds", 2),
        ("H4", 1.5, "fails", 2),
        ("H5", 3.5, "holds", 4),
        ("H5", 2.5, "fails", 4),
        ("H8", 0.5, "holds", 5),
        ("H8", -0.5, "fails", 5),
    ],
)
def test_thresholds_and_cells(name, lead, verdict, cells):
    results = made_up(claims.CLAIMS[name].study, lambda rows: lead * network(rows))
    row = judged(name, results)
    assert (row.verdict, row.out_of) == (verdict, cells)


def test_training_and_test_rates_are_kept_apart():
    results = made_up("comparison", lambda r: -5 * network(r), lambda r: 5 * network(r))
    assert claims.verdicts({"comparison": results}).verdict.tolist() == ["holds"] * 2


@pytest.mark.parametrize(("sign", "verdict"), [(-1, "holds"), (1, "fails")])
def test_best_in_training_against_best_on_test(sign, verdict):
    def train(rows):
        return rows.method.str[-1].astype(int) - rows.n / 30

    results = made_up("architecture", lambda rows: sign * train(rows), train)
    table = claims.verdicts({"architecture": results})
    assert table.verdict.tolist() == [verdict] * 2
    assert table.out_of.tolist() == [12, 15]


@pytest.mark.parametrize(("slope", "verdict"), [(1, "holds"), (-1, "fails")])
def test_widening_looks_only_at_the_smaller_shift(slope, verdict):
    def points(rows):
        return network(rows) * rows.dispersion * slope * (3 - 4 * rows["shift"])

    assert judged("H7", made_up("huarng", points)).verdict == verdict


def test_intervals_are_paired_and_simultaneous():
    results = made_up("huarng", lambda r: 2 * network(r) + (r.method == "QDA"))
    cell = results.query("distribution == 'lognormal' and shift == 1 & dispersion == 2")
    ours, rival = (100 * cell.test_rate[cell.method == m] for m in ("NN", "QDA"))
    expected = stats.ttest_rel(ours, rival).confidence_interval(1 - 0.01 / 6)
    row = claims.CLAIMS["H6"].cells(results).loc["lognormal, 1.0, 2"]
    assert (row.low, row.high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("until", "replications", "verdict"),
    [
        (200, 200, "holds"),
        (0, 200, "fails"),
        (50, 200, "undecided"),
        (95, 95, "undecided"),
    ],
)
def test_published_grouping(until, replications, verdict):
    def points(rows):
        return 5 * network(rows) * (rows.replication <= until)

    results = made_up("huarng", points, replications=replications)
    assert judged("H3", results).verdict == verdict


def test_a_network_alone_at_the_bottom_is_not_the_published_grouping():
    assert judged("H3", made_up("huarng", lambda r: -5 * network(r))).passing == 0


@pytest.mark.parametrize(
    ("factor", "verdict"), [(1, "holds"), (0, "fails"), (3, "fails")]
)
def test_published_f(factor, verdict):
    # One method ahead by d of five gives E[F] ≈ 1 + 60·(d²/5)/σ², with σ in points.
    gap = factor * 0.2 * np.sqrt((claims.PUBLISHED_F - 1) / 12)
    assert (
        judged("H2", made_up("huarng", lambda r: gap * network(r))).verdict == verdict
    )


@pytest.mark.parametrize(("gap", "verdict"), [(0, "holds"), (1, "fails")])
def test_pilot(gap, verdict):
    methods = ["NN-2", "NN-3", "NN-4"]
    results = made_up("huarng", lambda r: gap * (r.method == "NN-4"), methods=methods)
    assert judged("H1", results).verdict == verdict


def test_one_replication_decides_nothing():
    results = made_up("huarng", lambda rows: 9 * network(rows), replications=1)
    assert set(claims.verdicts({"huarng": results}).verdict) == {"undecided"}


def test_small_studies_agree_with_anova_and_duncan():
    def points(rows):
        return rows.method.map({"LDA": 0, "QDA": 0.6, "Logit": 0.3}).fillna(1)

    results = made_up("huarng", points, replications=32, noise=0.01)
    results.loc[results.index[results.replication == 7][0], "test_rate"] = np.nan
    table = claims.published_size(results, "none")
    assert table.index.tolist() == [1, 3, 4, 5, 6]
    for study, row in table.iterrows():
        part = results[(results.replication - 1) // 5 + 1 == study]
        design = part, "test_rate", [*CELL, "method"]
        expected = twogroup.anova(*design, subject=None).loc["method", ["F", "PR(>F)"]]
        assert [row.F, row.p] == pytest.approx(expected.tolist())
        letters = twogroup.duncan(*design, compare="method", subject=None)["group"]
        groups = [
            " ".join(sorted(letters.index[letters.str.contains(letter)]))
            for letter in sorted(set("".join(letters)))
        ]
        assert row.groups == " | ".join(groups)


def test_the_grouping_is_seen_just_where_duncans_letters_spell_it():
    results = made_up("huarng", lambda r: network(r) / 2, replications=1000, noise=0.01)
    spelt = claims.published_size(results).groups == "NN | LDA Logit OSD QDA"
    assert claims.findings(results).grouping.tolist() == spelt.tolist()
    assert 0.2 < spelt.mean() < 0.8


def test_the_notebooks_of_1_1_0_still_find_their_name_for_the_verdicts():
    evidence = {"huarng": made_up("huarng", network, replications=5)}
    assert claims.judge(evidence, "none").equals(claims.verdicts(evidence, "none"))


@pytest.mark.parametrize(("lead", "close"), [(3.1, True), (2.9, True), (4, False)])
def test_a_verdict_near_its_threshold_is_close(lead, close):
    # The margin of error is about 0.09 points.
    assert judged("H5", made_up("huarng", lambda r: lead * network(r))).close == close


def test_a_lead_is_found_for_a_label_that_is_a_number():
    results = made_up("huarng", lambda rows: 4 * network(rows))
    results["method"] = np.where(network(results), 9, results.method.factorize()[0])
    found = claims.leads(results, list(STUDIES["huarng"].factors), of=9)
    assert [lead.mean() for _, lead in found] == pytest.approx([4] * 12, abs=0.5)


def test_a_sixth_method_is_nobodys_rival():
    def points(rows):
        return 4 * network(rows) + 9 * (rows.method == "Mine")

    six = made_up("huarng", points, methods=[*STUDIES["huarng"].methods, "Mine"])
    verdicts = claims.verdicts({"huarng": six})
    assert verdicts.equals(claims.verdicts({"huarng": six[six.method != "Mine"]}))
    assert verdicts.set_index("id").verdict["H5"] == "holds"


def test_the_order_of_the_rows_and_a_failed_fit_move_no_verdict():
    results = made_up("huarng", lambda rows: 4 * network(rows), replications=150)
    expected = claims.verdicts({"huarng": results}).verdict
    results.loc[results.index[::997], "test_rate"] = np.nan
    shuffled = results.sample(frac=1, random_state=0)
    assert claims.verdicts({"huarng": shuffled}).verdict.equals(expected)


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        (lambda table: table, "dict of study names and tables; got a DataFrame"),
        (lambda table: {"huang": table}, "'huarng', 'pilot'; got 'huang'"),
        (lambda table: {"huarng": table[table.method != "QDA"]}, "lack QDA"),
        (lambda table: {"huarng": table[table.dispersion > 1]}, "cells of H4"),
    ],
)
def test_unusable_evidence_is_named(evidence, cause):
    with pytest.raises(ValueError, match=cause):
        claims.verdicts(evidence(made_up("huarng", network, replications=5)))


def test_a_named_metric_knows_which_way_is_better():
    results = made_up("huarng", lambda rows: 4 * network(rows))
    results["test_brier"] = results["test_cost"] = 1 - results.test_rate
    results["test_neg_log_loss"] = -results.test_brier
    expected = claims.standings(results, CELL)
    assert set(expected.outcome) == {"win"}
    for column, best in ("brier", None), ("neg_log_loss", None), ("cost", "min"):
        found = claims.standings(results, CELL, rate=f"test_{column}", best=best)
        pd.testing.assert_frame_equal(found, expected)
    with pytest.raises(ValueError, match='best="max" or best="min"'):
        claims.standings(results, CELL, rate="test_cost")
