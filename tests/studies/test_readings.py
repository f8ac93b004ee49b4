"""Each reading changes what it says, and leaves the other methods and the samples."""

import re
from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from twogroup import LinearDiscriminant, Lognormal
from twogroup.defaults import SEED
from twogroup.studies import (
    OURS,
    PROBES,
    READINGS,
    STUDIES,
    Reading,
    beyond,
    crossed_networks,
    evidence,
    huarng,
    larger_samples,
    multiverse,
    precompute,
    reading,
)

BY_NAME = {change.name: change for change in READINGS + PROBES}
SETTINGS = {"replications": 2, "n_jobs": 1}
NETWORK = {
    "1 start": {"n_starts": 1},
    "20 starts": {"n_starts": 20},
    "25 iterations": {"max_iter": 25},
    "1,000 iterations": {"max_iter": 1000},
    "Back-propagation": {"optimizer": "backprop", "max_iter": 500, "n_starts": 1},
    "Back-propagation, best of 5": {"optimizer": "backprop", "max_iter": 500},
    "Absolute error": {"loss": "absolute"},
    "Cross-entropy": {"loss": "cross-entropy"},
    "Decay 0.01": {"decay": 0.01},
    "Decay 0.1": {"decay": 0.1},
    "Direct arcs": {"direct": True},
    "Raw inputs": {"standardize": False},
    "3 hidden nodes": {"hidden": 3},
    "4 hidden nodes": {"hidden": 4},
}
# The methods whose rates move, for the readings that keep the data.
MOVED = {
    **{name: {"NN"} for name in NETWORK},
    **{name: {"kNN"} for name in ("k = 1", "k = 3", "k = 9", "kNN leaves one out")},
    "Boundary is correct": {"MSD"},
    "MSD as OSD": {"OSD"},
    "Logit as OSD": {"OSD"},
    "QDA pooled": {"QDA"},
    "QDA on LDA's score": {"QDA"},
    "Bounded OSD": {"OSD"},
    "No transform": set(),
    "Empirical logit": set(),
    "Bayes rule as the network": {"NN"},
    "Start chosen on test": {"NN"},
    "All scored on training": {"LDA", "QDA", "Logit", "OSD", "NN"},
    "Network scored on training": {"NN"},
}
SD = "LAMBDA multiplies the deviations"
MEANS = {"Second mean (10, 5)": 10, "Second mean (20, 5)": 20}


@pytest.fixture(scope="module")
def ours():
    return evidence(OURS, **SETTINGS)


def results(name):
    studies = {"comparison", "huarng"}.intersection(BY_NAME[name].studies)
    return evidence(BY_NAME[name], studies=studies, **SETTINGS)


def moved(table, before):
    rates = ["train_rate", "test_rate"]
    return table[(table[rates] != before[rates]).any(axis=1)]


def test_every_reading_is_named_once_and_tested_here():
    assert len(BY_NAME) == len(READINGS + PROBES)
    assert set(BY_NAME) == {*MOVED, SD, *MEANS, "exp(normal)"}


@pytest.mark.parametrize("name", NETWORK)
def test_a_reading_of_the_network_sets_just_its_parameters(name):
    change = NETWORK[name]
    for study in map(STUDIES.get, BY_NAME[name].studies):
        for label, method in BY_NAME[name].apply(study).methods.items():
            expected = study.methods[label].get_params()
            if label.startswith("NN"):
                assert not change.items() <= expected.items()
                expected |= change
            assert method.get_params() == expected


@pytest.mark.parametrize("name", MOVED)
def test_only_the_methods_that_it_touches_move(ours, name):
    changed = (moved(table, ours[s]).method for s, table in results(name).items())
    assert set().union(*changed) == MOVED[name]


def test_the_other_lognormal_leaves_the_normal_cells(ours):
    changed = moved(results("exp(normal)")["huarng"], ours["huarng"])
    assert set(changed.distribution) == {"lognormal"}
    for scale, variance in ("variance", 4), ("sd", 16):
        changed = reading("huarng", lognormal="exp", scale=scale)
        group = changed.apply(STUDIES["huarng"]).cells()[-1].population.second
        assert isinstance(group, Lognormal) and not group.offset.any()
        assert (group.log_mean == 1).all()
        assert (group.log_covariance == variance * np.eye(4)).all()


def test_lambda_may_multiply_the_deviations(ours):
    changed = moved(results(SD)["huarng"], ours["huarng"])
    assert set(changed.dispersion) == {2, 4}
    cell = BY_NAME[SD].apply(STUDIES["huarng"]).cells()[2]
    assert (cell.population.second.covariance == 4**2 * np.eye(4)).all()


@pytest.mark.parametrize("name", MEANS)
def test_another_mean_moves_only_group_2(name):
    study = STUDIES["comparison"]
    for old, new in zip(study.cells(), BY_NAME[name].apply(study).cells(), strict=True):
        assert new.population.second.mean.tolist() == [MEANS[name], 5]
        before, after = (cell.population.sample(20, 0).X for cell in (old, new))
        assert (after != before).tolist() == [[False, False]] * 10 + [
            [True, False]
        ] * 10


def test_scoring_on_training_reports_the_training_rate(ours):
    table = results("All scored on training")["huarng"]
    assert table.test_rate.equals(ours["huarng"].train_rate)


def test_with_a_cache_a_reading_reruns_only_what_it_touches(fits, tmp_path):
    settings = SETTINGS | {"studies": ["huarng"], "cache": tmp_path}
    evidence(OURS, **settings)
    for name, count in ("No transform", 0), ("1 start", 12), ("exp(normal)", 6 * 5):
        fits.clear()
        evidence(BY_NAME[name], **settings)
        assert len(fits) == 2 * count


def test_a_reading_has_all_the_replications_unless_it_sets_a_limit():
    copy = replace(OURS, name="Another name")
    shorter = replace(OURS, most_replications={"comparison": 1})
    for change, expected in (OURS, 2), (copy, 2), (shorter, 1):
        table = evidence(change, studies=["comparison"], **SETTINGS)["comparison"]
        assert table.replication.max() == expected


def test_after_precomputing_nothing_is_left_to_run(fits, tmp_path, capsys, monkeypatch):
    only = {"today": beyond.STUDIES["today"]}  # The others are dear.
    monkeypatch.setattr(beyond, "STUDIES", only)
    precompute(1, SEED, 1, tmp_path)
    said = capsys.readouterr()
    assert re.search(r"studies: ([\d,]+) of \1 fits\n", said.out) and not said.err
    fits.clear()
    evidence(OURS, 1, n_jobs=1, cache=tmp_path)
    for change in READINGS:
        uncrossed = {"architecture", "pilot"}.intersection(change.studies)
        evidence(change, 1, studies=uncrossed, n_jobs=1, cache=tmp_path)
    for name in "huarng", "comparison":
        multiverse(name, 1, n_jobs=1, cache=tmp_path)
    larger_samples("huarng", 1, n_jobs=1, cache=tmp_path)
    crossed_networks(1, n_jobs=1, cache=tmp_path)
    for fit in huarng.BEST_FITS.values():
        evidence(reading("huarng", **fit), 1, seed=SEED + 1, n_jobs=1, cache=tmp_path)
    beyond.evidence(1, n_jobs=1, cache=tmp_path, studies=["today"])
    assert not fits


@pytest.mark.parametrize(
    ("change", "choices"),
    [
        ({"methods": {"NB": LinearDiscriminant()}}, "'LDA', 'QDA'.*got 'NB'"),
        ({"scored_on_training": ("nn",)}, "'OSD', 'NN'; got 'nn'"),
        ({"scored_on_training": "NN"}, "must be a list"),
        ({"studies": "huarng"}, "a list, of any of 'architecture', 'comparison'"),
        ({"studies": ("huang",)}, "'huarng', 'pilot'; got 'huang'"),
        ({"transform": "probit"}, "'arcsine', 'none', 'logit'; got 'probit'"),
        ({"network": {"nodes": 3}}, "'hidden'.*got 'nodes'"),
    ],
)
def test_a_mistaken_reading_names_the_choices(change, choices, fits):
    with pytest.raises(ValueError, match=choices):
        evidence(Reading("Mine", "Mine", **{"studies": ("huarng",)} | change), 1)
    assert not fits


def test_larger_samples_extend_the_comparison(ours):
    table = larger_samples("comparison", 1, n_jobs=1)
    assert table.n.max() == 2880
    assert_frame_equal(
        table.query("n <= 180").reset_index(drop=True),
        ours["comparison"].query("replication == 1").reset_index(drop=True),
    )
