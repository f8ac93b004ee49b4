"""Code of the user's own is never served stale, and runs however it is written."""

import ctypes
import os
import shutil
import subprocess
import sys
import threading
from collections import OrderedDict
from dataclasses import replace
from functools import cache, partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.random import RandomState
from pandas.testing import assert_frame_equal
from scipy import special, stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import get_scorer
from sklearn.model_selection import RandomizedSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import twogroup
from twogroup import Dataset, LinearDiscriminant, NearestNeighborRule, plots, run
from twogroup.comparing import CONTESTANTS
from twogroup.simulation.cache import identify
from twogroup.studies import STUDIES, beyond

if TYPE_CHECKING:
    from nowhere import Unknown

RULE = """
from sklearn.base import BaseEstimator
{}
class Rule(BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return X[:, 0] > {}
"""
# A script's start, its cut-off, and its other files. CUT is the value that is edited.
PLACES = {
    "memoised": (
        "import functools\nlevel = functools.cache(lambda: CUT)",
        "level()",
        {},
    ),
    "lazy import": ("lazy import aid", "aid.LEVEL", {"aid": "LEVEL = CUT"}),
    "bare folder": ("from mine import aid", "aid.LEVEL", {"mine/aid": "LEVEL = CUT"}),
    "importlib": (
        "import importlib",
        "importlib.import_module('aid').LEVEL",
        {"aid": "LEVEL = CUT"},
    ),
}


def through(function):
    return make_pipeline(FunctionTransformer(function), LinearDiscriminant())


@pytest.mark.parametrize("place", PLACES)
def test_it_runs_by_default_and_an_edit_gives_new_rows(
    study, tmp_path, monkeypatch, place
):
    start, level, files = PLACES[place]
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "mine").mkdir()
    for cut in "0.5", "99":
        for name, text in files.items():
            (tmp_path / f"{name}.py").write_text(text.replace("CUT", cut))
        namespace = {"__name__": "__main__"}
        exec(RULE.format(start, level).replace("CUT", cut), namespace)
        methods = {"Mine": namespace["Rule"]()} | study.methods
        with pytest.warns(
            UserWarning, match=r"\['Mine'\] afresh.*code_version"
        ) as said:
            table = run(study, 2, methods=methods, cache=tmp_path / "cache")
        assert [warning.filename for warning in said] == [__file__]
        assert (table.query("method == 'Mine'").test_rate == 0.5).all() == (cut == "99")
        for name in "aid", "mine", "mine.aid":
            sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "value",
    [
        STUDIES["huarng"].methods,
        CONTESTANTS,
        beyond.STUDIES["unequal"].studies[0].cells(),
        dict(beyond.STUDIES),
        through(np.log1p),
        through(partial(np.clip, a_min=0, a_max=1)),
        get_scorer("f1"),
        twogroup.Population(stats.t(3), stats.Normal(mu=1)),
        Dataset(
            pd.DataFrame(
                {
                    "day": pd.date_range("2020", periods=9, tz="Europe/Paris"),
                    "kind": pd.Categorical(list("abcabcabc")),
                    "count": pd.array([1, None, 3] * 3),
                    "text": list("abcdefghi"),
                }
            ),
            np.arange(9) % 2,
        ),
    ],
)
def test_what_is_known(value):
    assert identify(value).known


@pytest.mark.parametrize(
    "value",
    [
        lambda X: X,
        cache(np.eye),
        wraps(np.eye)(lambda X: X),
        wraps(special.expit)(lambda X: X),
        partial(np.apply_along_axis, lambda row: row),
        type("Mine", (LinearDiscriminant,), {"__module__": "sklearn"})(),
        os.getenv,
        Path("data.csv"),
        threading.Lock(),
        ctypes.pointer(ctypes.c_int()),
        plots.look,
    ],
)
def test_what_is_the_users_own(value):
    assert not identify(through(value)).known


def test_equal_values_have_one_key_and_others_do_not():
    word = "".join(["cop", "y"])
    assert identify([word, word]) == identify(["copy", word])
    assert identify({1, 9}) == identify({9, 1})  # These iterate in different orders.
    unlike = [{1, 9}, [1, 9], (1, 9), np.eye, ["numpy", "eye"], "copy", b"copy", 1, 1.0]
    assert len({identify(value).key for value in unlike}) == len(unlike)


def test_a_subclass_of_a_container_is_keyed_by_all_that_it_holds():
    class Columns(frozenset):
        pass

    near, far = Columns({0}), Columns({0})
    near.shift, far.shift = 0, 9
    assert identify(near, "1").key != identify(far, "1").key
    first, second = (OrderedDict(_random_state=RandomState(k)) for k in (0, 1))
    assert identify(first).key != identify(second).key


def test_a_key_is_the_same_in_another_process():
    script = (
        "from scipy import stats; import twogroup as t\n"
        "from twogroup.simulation.cache import identify\n"
        "from twogroup.studies import CROSSINGS, beyond\n"
        "groups = t.Population(stats.t(3), stats.Normal(mu=1))\n"
        "value = groups, CROSSINGS['huarng'].choices, beyond.CONTESTANTS\n"
        "print(identify((*value, beyond.dataset(min(beyond.DATA_SETS)))))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second and b"known=True" in first


def test_a_code_version_vouches_for_it(study, fits, tmp_path):
    def count(version, label="Mine", priors=None, function=lambda X: X):
        method = through(function).set_params(lineardiscriminant__priors=priors)
        fits.clear()
        run(study, 2, methods={label: method}, cache=tmp_path, code_version=version)
        return len(fits)

    assert [count("1"), count("1"), count("2")] == [4, 0, 4]
    assert [count("1", label="Yours"), count("1", priors=[0.2, 0.8])] == [4, 4]
    with pytest.raises(ValueError, match="code_version must be text"):
        count(2)


def test_known_methods_are_cached_beside_it_whatever_the_version(study, fits, tmp_path):
    methods = {"Mine": through(lambda X: X)} | study.methods
    for version in "1", "2":
        fits.clear()
        run(study, 2, methods=methods, cache=tmp_path, code_version=version)
    assert set(fits) == {"Pipeline"}


def test_a_population_or_a_metric_of_the_users_counts_too(study, fits, tmp_path):
    class Mine(twogroup.Normal):
        pass

    population = twogroup.Population(Mine([0], [[1]]), Mine([1], [[1]]))
    for settings in (
        {"study": replace(study, population=lambda gap: population)},
        {"study": study, "metrics": {"one": lambda *_: 1}},
    ):
        with pytest.warns(UserWarning, match="afresh"):
            run(replications=2, cache=tmp_path, **settings)
    assert not any(tmp_path.iterdir())


def test_it_stays_in_the_caller_unless_workers_are_asked_for(study, monkeypatch):
    monkeypatch.setattr("twogroup.simulation.workers.GLIMPSE", 0)
    monkeypatch.setattr("twogroup.simulation.workers.START", 0)
    monkeypatch.setattr("twogroup.simulation.workers.RESUME", 0)

    def here(**settings):
        table = run(study, 9, metrics={"pid": lambda *_: os.getpid()}, **settings)
        return (table.test_pid == os.getpid()).mean()

    assert (here(), here(n_jobs=2)) == (1, 0)
    with parallel_config(n_jobs=2):
        assert here() == 0


def test_known_methods_go_to_workers_only_where_that_pays(study, fits, monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.setattr("twogroup.simulation.workers.GLIMPSE", 0)
    tables = []
    for seconds in 1e9, 0:
        monkeypatch.setattr("twogroup.simulation.workers.START", seconds)
        monkeypatch.setattr("twogroup.simulation.workers.RESUME", seconds)
        fits.clear()
        tables.append(run(study, 150))
        assert len(fits) == (300 if seconds else 2)
    assert_frame_equal(*tables, check_exact=True)


def test_workers_do_not_keep_a_module_from_an_earlier_run(study, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    for level in 1, 22:
        (tmp_path / "late.py").write_text(f"LEVEL = {level}")
        metrics = {"level": lambda *_: __import__("late").LEVEL}
        assert set(run(study, 4, n_jobs=2, metrics=metrics).test_level) == {level}


def test_what_cannot_reach_the_workers_says_to_use_one(study, monkeypatch):
    lock, module = threading.Lock(), type(sys)("only_here")
    monkeypatch.setitem(sys.modules, "only_here", module)
    exec("def same(X): return X", vars(module))
    for function in (lambda X: lock and X), module.same:
        methods = {"Mine": through(function)}
        assert set(run(study, 2, methods=methods).status) == {"ok"}
        with pytest.raises(ValueError, match="Run with n_jobs=1"):
            run(study, 2, n_jobs=2, methods=methods)


def test_annotations_are_never_evaluated(study, tmp_path):
    class Mine(LinearDiscriminant):
        def fit(self, X: Unknown, y: Unknown) -> Unknown:
            return super().fit(X, y)

    def population(gap: Unknown) -> Unknown:
        return study.population(gap)

    mine = replace(study, population=population, methods={"LDA": Mine()})
    table = run(mine, 2, cache=tmp_path, code_version="1")
    assert_frame_equal(table, run(study, 2))


def test_an_annotation_that_scikit_learn_evaluates_is_named(study):
    class Mine(LinearDiscriminant):
        def __init__(self, priors: Unknown = None):
            self.priors = priors

    with pytest.raises(ValueError, match=r"'Unknown' is not defined.*in quotes"):
        run(study, 2, methods={"Mine": Mine()})


def test_a_warning_comes_again_from_the_cache(study, fits, tmp_path):
    said, methods = [], {"SGD": SGDClassifier(max_iter=1)}
    for replications in 3, 3, 2:
        fits.clear()
        with pytest.warns(ConvergenceWarning) as caught:
            run(study, replications, methods=methods, cache=tmp_path)
        said += [str(warning.message) for warning in caught]
    assert not fits
    assert said == [said[0], said[0], said[0].replace("6 of 6", "4 of 4")]


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        (SVC(kernel="rfb"), "kernel"),
        (make_pipeline(LinearDiscriminant(priors=[0.5, 0.6])), "priors"),
        (make_pipeline(NearestNeighborRule(k=51)), "k = 51"),
    ],
)
def test_a_method_that_never_works_is_refused_early(method, cause, fits):
    methods = {"LDA": LinearDiscriminant(), "Bad": method}
    with pytest.raises(ValueError, match=f"Bad failed on every sample.*{cause}"):
        run("huarng", 100_000, methods=methods)
    assert len(fits) == 1


def test_a_method_that_works_only_in_the_last_cell_is_run(study):
    study = replace(study, factors={"gap": [1], "n": [10, 20, 60]}, n_train="n")
    with pytest.warns(UserWarning, match="failed on 100 of 150"):
        run(study, 50, methods={"kNN": NearestNeighborRule(k=51)})


def test_the_key_does_not_follow_the_global_generator(study, fits, tmp_path):
    search = RandomizedSearchCV(
        LogisticRegression(), {"tol": stats.expon()}, n_iter=1, cv=2
    )
    for expected in 2, 0:
        fits.clear()
        stats.expon().rvs()
        run(study, 1, methods={"Search": search}, cache=tmp_path)
        assert len(fits) == expected


@pytest.fixture
def package(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "_book")
    return shutil.copytree(
        Path(twogroup.__file__).parent, tmp_path / "twogroup", ignore=ignored
    )


def test_the_key_follows_all_the_source_that_a_study_loads(package, monkeypatch):
    monkeypatch.setattr("twogroup.defaults.PACKAGE", package)

    def key():
        file = package / "simulation" / "cache.py"
        exec(file.read_text(), module := {"__package__": "twogroup.simulation"})
        return module["identify"](0).key

    script = (
        "import sys, twogroup.studies.beyond as b; b.STUDIES\n"
        "for m in [*sys.modules.values()]: print(vars(m).get('__file__'))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    root = str(Path(twogroup.__file__).parent)
    files = [f.replace(root, str(package)) for f in loaded.splitlines() if root in f]
    assert {"scoring.py", "lanes.py"} <= {Path(file).name for file in files}
    keys = [key()]
    for file in files:
        with Path(file).open("a") as source:
            source.write("# Edited.\n")
        keys.append(key())
    monkeypatch.setattr(sys, "version", "another Python")
    keys.append(key())
    monkeypatch.setattr("importlib.metadata.version", lambda name: "another release")
    assert len({*keys, key()}) == len(keys) + 1


def test_an_edit_to_one_kernel_compiles_the_others_again(package):
    script = (
        "import twogroup as t; t.Population(*[t.Normal([0], [[1]])] * 2).sample(2, 0)"
    )
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    for compiled in 1, 2:
        command = [sys.executable, "-c", script]
        subprocess.run(command, cwd=package.parent, env=environment, check=True)
        assert len([*package.rglob("*affine*.nbi")]) == compiled
        with (package / "kernels/lanes.py").open("a") as source:
            source.write("# Edited.\n")


def test_the_declarations_cannot_be_changed():
    for declared in STUDIES, STUDIES["huarng"].methods, STUDIES["huarng"].factors:
        with pytest.raises(AttributeError):
            declared.pop(next(iter(declared)))
        with pytest.raises(TypeError):
            declared["NN"] = None
