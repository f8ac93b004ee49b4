"""A cache saves work, and never changes the table."""

import errno
import gzip
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

from twogroup import LinearDiscriminant, QuadraticDiscriminant, run
from twogroup.simulation.procedures import Procedure
from twogroup.simulation.runner import FailedFitWarning
from twogroup.studies.scoring import BoundaryIsRight


def test_without_a_cache_nothing_is_written(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(study, 2, n_jobs=1)
    assert not any(tmp_path.iterdir())


def test_only_new_replications_are_computed(study, fits, tmp_path):
    for replications, new in (30, 30), (30, 0), (130, 100), (5, 0), (131, 1):
        expected = run(study, replications, n_jobs=1)
        fits.clear()
        table = run(study, replications, n_jobs=1, cache=tmp_path)
        assert len(fits) == 2 * new
        assert_frame_equal(table, expected, check_exact=True)


def test_only_new_methods_and_cells_are_computed(study, fits, tmp_path):
    run(study, 3, n_jobs=2, cache=tmp_path)
    methods = {"QDA": QuadraticDiscriminant(), "Renamed": LinearDiscriminant()}
    larger = replace(study, factors={"gap": [3, 2, 1]}, methods=methods)
    table = run(larger, 3, n_jobs=1, cache=tmp_path)
    assert (fits.count("LinearDiscriminant"), len(fits)) == (3, 3 + 9)
    assert_frame_equal(table, run(larger, 3, n_jobs=1))


@pytest.mark.parametrize(
    "change",
    ["seed", "parameter", "procedure", "population", "priors", "n_train", "n_test"],
)
def test_other_settings_are_never_served(study, fits, tmp_path, change):
    run(study, 3, n_jobs=1, cache=tmp_path)
    fields = {
        "seed": {},
        "parameter": {"methods": {"LDA": LinearDiscriminant(priors=[0.1, 0.9])}},
        "procedure": {
            "methods": {"LDA": Procedure(LinearDiscriminant(), BoundaryIsRight)}
        },
        "population": {"population": lambda gap: study.population(gap + 1e-9)},
        "priors": {
            "population": lambda gap: replace(study.population(gap), priors=(0.6, 0.4))
        },
        "n_train": {"n_train": 12},
        "n_test": {"n_test": 202},
    }
    fits.clear()
    seed = 1994 if change == "seed" else 1993
    run(replace(study, **fields[change]), 3, seed, n_jobs=1, cache=tmp_path)
    assert len(fits) == 6


def test_failures_are_reported_again_from_a_cache(study, tmp_path):
    too_small = replace(study, factors={"gap": [1], "n": [2, 10]}, n_train="n")
    tables = []
    for _ in range(2):
        with pytest.warns(FailedFitWarning, match="LDA failed on 3 of 6"):
            tables.append(run(too_small, 3, n_jobs=1, cache=tmp_path))
    assert_frame_equal(*tables)


def test_a_failed_fit_leaves_no_warning_in_the_cache(study, tmp_path):
    class Moody(LinearDiscriminant):
        def learn(self, X, t):
            if upset and X[0, 0] > 0:
                warnings.warn("Look out.", stacklevel=1)
                raise ArithmeticError
            super().learn(X, t)

    settings = {"methods": {"LDA": Moody()}, "cache": tmp_path, "code_version": "1"}
    upset = True
    with pytest.warns(FailedFitWarning), pytest.warns(UserWarning, match="Look out"):
        run(study, 9, **settings)
    upset = False
    with warnings.catch_warnings(action="error"):
        assert set(run(study, 9, **settings).status) == {"ok"}


DAMAGE = {
    "empty": lambda data: b"",
    "half": lambda data: data[: len(data) // 2],
    "last byte lost": lambda data: data[:-1],
    "one bit flipped": lambda data: data[:40] + bytes([data[40] ^ 1]) + data[41:],
    "zeros": lambda data: bytes(len(data)),
    "written twice": lambda data: data + data,
    "another file": lambda data: gzip.compress(b"Dear Sir"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_recomputed_and_mended(study, fits, tmp_path, damage):
    expected = run(study, 20, n_jobs=1, cache=tmp_path)
    file = min(tmp_path.rglob("*.gz"))
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    fits.clear()
    for _ in range(2):
        assert_frame_equal(run(study, 20, n_jobs=1, cache=tmp_path), expected)
        assert len(fits) == 20


def test_runs_may_share_a_cache(study, tmp_path):
    sizes, expected = [250, 130, 250, 40], run(study, 250, n_jobs=1)
    with ThreadPoolExecutor(4) as pool:
        tables = list(pool.map(lambda r: run(study, r, 1993, 1, cache=tmp_path), sizes))
    tables.append(run(study, 250, n_jobs=1, cache=tmp_path))
    for size, table in zip([*sizes, 250], tables, strict=True):
        head = expected[expected.replication <= size].reset_index(drop=True)
        assert_frame_equal(table, head)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_full_disk_is_a_clear_error_and_spoils_nothing(
    study, fits, tmp_path, monkeypatch, n_jobs
):
    run(study, 5, n_jobs=1, cache=tmp_path)
    files, write = set(tmp_path.rglob("*")), Path.write_bytes

    def half_written(path, data):
        write(path, data[: len(data) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", half_written)
        with pytest.raises(OSError, match="Cannot write to the cache: No space left"):
            run(study, 8, n_jobs=n_jobs, cache=tmp_path)
    assert set(tmp_path.rglob("*")) == files
    fits.clear()
    table = run(study, 8, n_jobs=1, cache=tmp_path)
    assert len(fits) == 2 * 3
    assert_frame_equal(table, run(study, 8, n_jobs=1))


def test_the_cache_may_be_deleted_during_a_run(study, tmp_path):
    class Tidy(LinearDiscriminant):
        def learn(self, X, t):
            shutil.rmtree(tmp_path / "cache", ignore_errors=True)
            super().learn(X, t)

    settings = {"cache": tmp_path / "cache", "code_version": "1"}
    table = run(study, 2, n_jobs=1, methods={"LDA": Tidy()}, **settings)
    assert_frame_equal(table, run(study, 2, n_jobs=1))


def test_a_cache_that_names_a_file_is_refused_at_once(study, fits, tmp_path):
    (file := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(OSError, match=r"Cannot write to the cache.*notes\.txt"):
        run(study, 2, n_jobs=1, cache=file)
    assert file.read_text() == "mine" and not fits
