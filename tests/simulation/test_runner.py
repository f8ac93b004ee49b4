"""The table, the rules that make it reproducible, and what a run refuses."""

import sys
from dataclasses import replace

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from pandas.testing import assert_frame_equal
from scipy import stats
from sklearn import config_context, get_config
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_info, threadpool_limits

from twogroup import (
    LinearDiscriminant,
    MinimumSumOfDeviations,
    NeuralNetwork,
    Normal,
    Population,
    run,
)
from twogroup.simulation import workers
from twogroup.simulation.runner import FailedFitWarning
from twogroup.simulation.trials import draw
from twogroup.studies import STUDIES

# No worker could import this module.
cloudpickle.register_pickle_by_value(sys.modules[__name__])


class Scripted(BaseEstimator):
    """A user's classifier that calls `on_fit`, and answers with `on_predict`."""

    def __init__(self, on_fit=lambda X, y: None, on_predict=lambda X: X[:, 0] > 0.5):
        self.on_fit = on_fit
        self.on_predict = on_predict

    def fit(self, X, y):
        self.on_fit(X, y)
        return self

    def predict(self, X):
        return self.on_predict(X)


def rows(table, query):
    return table.query(query).reset_index(drop=True)


@pytest.fixture(scope="module")
def tables():
    return {name: run(name, 5, n_jobs=1) for name in STUDIES}


@pytest.mark.parametrize("name", STUDIES)
def test_one_row_per_cell_method_and_replication(tables, name):
    table, keys = tables[name], [*STUDIES[name].factors, "method", "replication"]
    assert list(table) == [*keys, "train_rate", "test_rate", "status", "sample"]
    assert table.groupby([*keys[:-2], "replication"])["sample"].nunique().max() == 1
    assert table["sample"].nunique() == 12 * 5
    assert (
        len(table)
        == len(table.drop_duplicates(keys))
        == 12 * len(STUDIES[name].methods) * 5
    )
    assert set(table.replication) == {1, 2, 3, 4, 5}
    assert set(table.status) <= {"ok", "separated"}


@pytest.mark.parametrize("name", STUDIES)
def test_two_workers_give_the_table_of_one(tables, name):
    assert_frame_equal(run(name, 5, n_jobs=2), tables[name], check_exact=True)


def test_threads_give_the_same_table(tables):
    with parallel_config("threading"):
        assert_frame_equal(run("huarng", 5, n_jobs=2), tables["huarng"])


def test_the_size_of_a_chunk_changes_nothing(tables, monkeypatch):
    for module in "chunks", "plan", "runner":
        monkeypatch.setattr(f"twogroup.simulation.{module}.BLOCK", 2)
    assert_frame_equal(run("huarng", 5, n_jobs=1), tables["huarng"], check_exact=True)


def test_the_first_5_of_20_are_the_run_of_5(tables):
    longer = run("huarng", 20, n_jobs=1)
    assert_frame_equal(rows(longer, "replication <= 5"), tables["huarng"])


@pytest.mark.parametrize("label", ["NN", "OSD"])
def test_a_method_alone_gives_its_rows_of_the_whole(tables, label):
    alone = run(
        "huarng", 5, n_jobs=1, methods={label: STUDIES["huarng"].methods[label]}
    )
    assert_frame_equal(alone, rows(tables["huarng"], f"method == '{label}'"))


def test_a_cell_depends_on_its_levels_and_not_on_how_they_are_listed(tables):
    factors = {"dispersion": [4.0], "shift": np.array([1]), "distribution": ["normal"]}
    alone = run(replace(STUDIES["huarng"], factors=factors), 5, n_jobs=1)
    cell = "distribution == 'normal' and shift == 1 and dispersion == 4"
    columns = ["test_rate", "sample"]
    assert alone[columns].equals(rows(tables["huarng"], cell)[columns])


def test_nn_3_of_architecture_is_the_nn_of_comparison(tables):
    assert_frame_equal(
        rows(tables["architecture"], "method == 'NN-3'").assign(method="NN"),
        rows(tables["comparison"], "method == 'NN'"),
    )


def test_seeds_cells_and_replications_have_streams_of_their_own(study):
    same = replace(study, population=lambda gap: study.population(1))
    trials = [t for c in same.cells() for s in (1, 2) for t in draw(c, s, [1, 2])]
    assert len(np.unique([trial.X for trial in trials])) == 8 * 210
    assert len({trial.method_seed for trial in trials}) == 8


@pytest.mark.parametrize("name", ["huarng", "comparison"])
def test_the_rates_are_those_of_the_public_estimators(tables, name):
    study, expected = STUDIES[name], []
    for cell in study.cells():
        (trial,) = draw(cell, 1993, [3])
        new = trial.labelled(slice(trial.n_train, None))
        for method in study.methods.values():
            model = type(method)(**method.get_params())
            if isinstance(model, NeuralNetwork):
                model.set_params(random_state=trial.method_seed)
            model.fit(*trial.train)
            status = "separated" if getattr(model, "separated_", False) else "ok"
            expected.append([model.score(*trial.train), model.score(*new), status])
    table = rows(tables[name], "replication == 3")
    assert table[["train_rate", "test_rate", "status"]].to_numpy().tolist() == expected


def test_a_separated_row_keeps_its_rates(tables):
    separated = rows(tables["comparison"], "status == 'separated'")
    assert len(separated) > 0
    assert (separated.train_rate == 1).all() and separated.test_rate.notna().all()


def test_a_users_random_classifier_is_seeded_even_inside_a_pipeline(study):
    forest = RandomForestClassifier(n_estimators=1, random_state=None)
    methods = {"Bare": forest, "Nested": make_pipeline(StandardScaler(), forest)}
    one, two = (run(study, 5, n_jobs=j, methods=methods) for j in (1, 2))
    assert_frame_equal(one, two)
    assert forest.random_state is None and not hasattr(forest, "classes_")


def test_a_subclass_keeps_its_own_predict(study):
    class Contrary(LinearDiscriminant):
        def predict(self, X):
            return 1 - super().predict(X)

    contrary = run(study, 3, n_jobs=1, methods={"LDA": Contrary()})
    np.testing.assert_allclose(contrary.test_rate, 1 - run(study, 3, 1993, 1).test_rate)


def test_a_method_that_overwrites_its_input_does_not_harm_the_next(study):
    def erase(X, y=None):
        X[:] = 0
        return np.zeros(len(X))

    table = run(
        study, 3, n_jobs=1, methods={"E": Scripted(erase, erase)} | study.methods
    )
    assert_frame_equal(rows(table, "method == 'LDA'"), run(study, 3, n_jobs=1))


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_failures_are_counted_and_never_redrawn(study, n_jobs):
    def fussy(X, y):
        if X[0, 0] > 0:
            raise ArithmeticError(f"at {X[0, 0]}")

    firsts = pd.Series(
        t.X[0, 0] for cell in study.cells() for t in draw(cell, 1993, range(1, 121))
    )
    fails = firsts > 0
    with pytest.warns(FailedFitWarning) as caught:
        table = run(study, 120, n_jobs=n_jobs, methods={"Mine": Scripted(fussy)})
    assert [str(warning.message) for warning in caught] == [
        f"Mine failed on {fails.sum()} of 240 samples, first with ArithmeticError: "
        f"at {firsts[fails].iloc[0]}"
    ]
    assert caught[0].filename == __file__
    assert table.status.eq("failed").equals(fails)
    assert table.loc[fails, ["train_rate", "test_rate"]].isna().all(axis=None)
    willing = run(study, 120, n_jobs=1, methods={"Mine": Scripted()})
    assert_frame_equal(table[~fails], willing[~fails])


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (Scripted(on_fit=lambda X, y: 1 / 0), "ZeroDivisionError"),
        (Scripted(on_predict=lambda X: X[:, 0]), "0 or 1"),
        (Scripted(on_predict=lambda X: X > 0), "0 or 1"),
        (Scripted(on_predict=lambda X: ["a"] * len(X)), "0 or 1"),
        (Scripted(on_predict=lambda X: 1), "0 or 1"),
    ],
)
def test_a_method_that_never_works_raises(study, method, cause):
    with pytest.raises(ValueError, match=f"Mine failed on every sample.*{cause}"):
        run(study, 2, n_jobs=1, methods={"Mine": method})


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_what_is_not_the_methods_fault_stops_the_run(study, error):
    def stop(X, y):
        raise error

    with pytest.raises(error):
        run(study, 2, n_jobs=1, methods={"Mine": Scripted(stop)})


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_each_worker_has_one_blas_thread(study, n_jobs):
    def threads():
        return {p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"}

    def insist(X, y):
        assert threads() <= {1}

    with threadpool_limits(2):
        before = threads()
        table = run(study, 1, n_jobs=n_jobs, methods={"Mine": Scripted(insist)})
        assert threads() == before
    assert (table.status == "ok").all()


def test_a_worker_with_another_library_refuses():
    with pytest.raises(RuntimeError, match="another version"):
        workers._unpack_and_simulate(b"", library="edited")


def test_the_progress_bar_is_off_unless_asked_for_or_on_a_terminal(study, capsys):
    run(study, 1, n_jobs=1)
    assert capsys.readouterr() == ("", "")
    run(study, 1, n_jobs=1, progress=True)
    assert "0/2" in capsys.readouterr().err


def test_numpy_integers_are_settings_too(study):
    table = run(study, np.uint8(3), np.int64(7), np.int32(1))
    assert_frame_equal(table, run(study, 3, 7, 1))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (
            {"study": "huang"},
            "'architecture', 'comparison', 'huarng', 'pilot'; got 'huang'",
        ),
        ({"study": None}, "study must be"),
        ({"study": pd.DataFrame(np.eye(9))}, "got a DataFrame.$"),
        ({"methods": {"NN": NeuralNetwork(hidden=2000)}}, "limit is 10,000"),
        ({"methods": {"NN": make_pipeline(NeuralNetwork(hidden=0))}}, "hidden"),
        ({"methods": {"NA": LinearDiscriminant()}}, "'NA' would be read back"),
        *(({"replications": r}, "1 to 1,000,000") for r in (0, -1, 10**12, 2.5, True)),
        *(({"seed": seed}, "seed") for seed in (-1, None, "1993")),
        *(({"n_jobs": n_jobs}, "n_jobs") for n_jobs in (0, 10**6, 1.5)),
        ({"methods": {}}, "methods must be a dict"),
        ({"methods": [LinearDiscriminant()]}, "methods must be a dict"),
        ({"methods": {"LDA": LinearDiscriminant}}, "an instance"),
        ({"methods": {"Scaler": StandardScaler()}}, "predict"),
        ({"methods": {"NN": NeuralNetwork(hidden=0)}}, "hidden"),
        (
            {
                "replications": 10**6,
                "methods": dict.fromkeys("abcdefghi", LinearDiscriminant()),
            },
            "100,000,000 rows",
        ),
    ],
)
def test_bad_settings_are_refused_before_any_work(settings, cause, fits, tmp_path):
    with pytest.raises(ValueError, match=cause):
        run(**{"study": "huarng", "n_jobs": 1, "cache": tmp_path / "cache"} | settings)
    assert not fits and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"factors": ["gap"]}, "factors must be a dict"),
        ({"factors": {"method": [1]}}, "cannot be named 'method'"),
        ({"factors": {"sample": [1]}}, "cannot be named 'sample'"),
        *(
            ({"factors": {"gap": levels}}, "distinct strings or numbers")
            for levels in ([], [1, 1.0], "ab", 3, [np.nan], [None], [(1, 2)], {1, 2})
        ),
        ({"factors": {"gap": range(10**12)}}, "100,000 cells"),
        ({"factors": {"a": range(400), "b": range(400)}}, "100,000 cells"),
        ({"n_train": "n"}, "not a factor"),
        ({"n_test": None}, "n_test must be a number"),
        *(
            ({"factors": {"gap": levels}}, "would be read back from a CSV file")
            for levels in (["None", "Some"], ["NA"], ["", "a"], ["1", "01"], [1, "1"])
        ),
        ({"population": lambda shift: None}, r"function of the factors \['gap'\]"),
        ({"n_test": 0}, "n_test"),
        ({"n_test": 10**12}, "10,000,000"),
        (
            {"population": Population(Normal([0], [[1]]), Normal([1], [[1]]))},
            "function",
        ),
        ({"population": lambda gap: None}, "must return a Population"),
    ],
)
def test_a_bad_study_is_refused(study, change, cause):
    with pytest.raises(ValueError, match=cause):
        run(replace(study, **change), 1, n_jobs=1)


def test_a_population_function_may_take_the_size_factor(study):
    def population(gap, n):
        return study.population(gap / n**0.5)

    sized = replace(study, factors={"gap": [6], "n": [9, 36]}, n_train="n")
    cells = replace(sized, population=population).cells()
    assert [(c.n_train, c.population.second.mean[0]) for c in cells] == [
        (9, 2),
        (36, 1),
    ]


def test_a_study_needs_no_factors(study):
    table = run(replace(study, factors={}, population=study.population(1)), 3, n_jobs=1)
    assert list(table) == [
        "method",
        "replication",
        "train_rate",
        "test_rate",
        "status",
        "sample",
    ]
    assert table.test_rate.nunique() > 1


def test_a_run_past_the_limit_builds_no_population(study):
    huge = replace(study, factors={"gap": range(100_000)}, population=lambda gap: 1 / 0)
    with pytest.raises(ValueError, match="100,000,000 rows"):
        run(huge, 2000)


def test_awkward_levels_and_labels_come_back_from_csv(study, tmp_path):
    levels = ["none", "N.A.", 'a, "b"\nc', " x ", "é", "=1+1"]
    awkward = replace(
        study, factors={"kind": levels}, population=lambda kind: study.population(1)
    )
    table = run(awkward, 2, n_jobs=1, methods={"Nan?": LinearDiscriminant()})
    table.to_csv(tmp_path / "table.csv", index=False)
    assert_frame_equal(pd.read_csv(tmp_path / "table.csv"), table)


def test_workers_follow_scikit_learns_configuration(study):
    metrics = {"set": lambda *_: get_config()["transform_output"] == "pandas"}
    with config_context(transform_output="pandas"):
        assert run(study, 2, n_jobs=2, metrics=metrics).test_set.all()


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_the_warnings_of_our_own_methods_are_counted(study, n_jobs):
    rare = Population(stats.bernoulli(0.9), stats.bernoulli(0.8))
    methods = {"MSD": MinimumSumOfDeviations()}
    study = replace(study, factors={}, population=rare, n_train=100, methods=methods)
    with pytest.warns(UserWarning, match=r"MSD warned on \d+ of 20 samples") as caught:
        run(study, 20, n_jobs=n_jobs)
    assert len(caught) == 1
