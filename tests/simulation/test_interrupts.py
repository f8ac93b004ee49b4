"""Ctrl-C stops a run wherever it lands, and a damaged compilation cache is named."""

import gc
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from twogroup import run
from twogroup.kernels.scaling import scale_varying

pytestmark = pytest.mark.skipif(os.name != "posix", reason="It needs an alarm.")


@pytest.fixture
def interrupt_after():
    def arm(seconds):
        # Python drops an interrupt that lands in a finaliser. So only the garbage of
        # the work under test may remain, and none of earlier tests.
        gc.collect()
        signal.setitimer(signal.ITIMER_REAL, seconds)

    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    yield arm
    signal.alarm(0)
    signal.signal(signal.SIGALRM, before)


def test_a_kernel_that_returns_several_arrays_passes_it_on(interrupt_after):
    X = np.random.default_rng(0).random((100_000, 4))
    scale_varying(X)
    with pytest.raises(KeyboardInterrupt):
        interrupt_after(0.01)
        for _ in range(10_000):
            scale_varying(X)


@pytest.mark.parametrize("study", ["huarng", "comparison"])
def test_a_run_stops_every_time(study, interrupt_after):
    run(study, 1, n_jobs=1)
    for seconds in np.random.default_rng(0).uniform(0.02, 0.2, 15):
        with pytest.raises(KeyboardInterrupt):
            interrupt_after(seconds)
            run(study, 2000, n_jobs=1)


def test_an_empty_index_file_names_the_folder_to_delete(tmp_path):
    script = (
        "import twogroup as t; t.Population(*[t.Normal([0], [[1]])] * 2).sample(2, 0)"
    )
    settings = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "text": True}
    subprocess.run([sys.executable, "-c", script], check=True, **settings)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, **settings
    )
    assert done.stderr.endswith(f"damaged. Delete {index.parent}.\n")
