"""A build reports as it goes, and when it stops, so does all that it started."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from scratch_book import PARAMETERS, ScratchBook, cell

# Nothing here ends by itself, so a build that waits for it never returns.
ENDLESS = """\
import pathlib, signal, subprocess, sys, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(9999)"])
pathlib.Path({ready!r}).touch()
time.sleep(9999)"""
ENDLESS_STUDIES = "import time\ndef precompute(*settings):\n    time.sleep(9999)\n"
PATIENCE = 120  # Seconds: it only keeps a failure from hanging the tests.

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@contextmanager
def building(book):
    """Start a build as a shell does, in its own process group, writing to a pipe."""
    environment = os.environ | book.environment | {"PYTHONUNBUFFERED": ""}
    with psutil.Popen(
        book.command(),
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as build:
        try:
            yield build
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in [*build.children(recursive=True), build]:
                    process.kill()


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def has_kernel(build):
    with suppress(psutil.NoSuchProcess):
        return any("ipykernel_launcher" in p.cmdline() for p in build.children())


def interrupt(build):
    """Press Ctrl-C, and wait until the build and all its descendants have ended."""
    family = [build, *build.children(recursive=True)]
    os.killpg(build.pid, signal.SIGINT)
    wait_for(lambda: all(map(ended, family)))
    assert build.wait() != 0
    assert "AssertionError" not in build.stdout.read()  # From nbclient, at exit.
    return family


@pytest.mark.parametrize("moment", ["starting", "running"])
def test_ctrl_c_ends_the_kernels_and_their_workers(tmp_path, moment):
    ready = [tmp_path / f"ready{k}" for k in range(3)]
    chapters = {file.name: cell(ENDLESS.format(ready=str(file))) for file in ready}
    with building(ScratchBook(tmp_path, **chapters)) as build:
        if moment == "starting":
            wait_for(lambda: has_kernel(build))
        else:
            wait_for(lambda: ready[0].exists() and ready[1].exists())
        assert len(interrupt(build)) >= (2 if moment == "starting" else 5)
    assert not ready[2].exists()


def test_other_chapters_run_and_report_while_the_studies_do(tmp_path):
    ready = tmp_path / "ready"
    book = ScratchBook(
        tmp_path,
        analysis=PARAMETERS,
        quick=cell("1"),
        slow=cell(ENDLESS.format(ready=str(ready))),
    )
    book.write("lib/twogroup/studies.py", ENDLESS_STUDIES)
    with building(book) as build:
        wait_for(ready.exists)
        printed = os.read(build.stdout.fileno(), 9999).decode()
        interrupt(build)
    assert "running the studies\nexecuted book/quick in " in printed
    assert printed.endswith(" s (1 of 3)\n")


def test_a_failing_chapter_ends_the_others(tmp_path):
    ready = str(tmp_path / "ready")
    failing = f"import os, time\nwhile not os.path.exists({ready!r}): time.sleep(0.02)"
    book = ScratchBook(
        tmp_path, a=cell(ENDLESS.format(ready=ready)), b=cell(failing) + cell("1 / 0")
    )
    with building(book) as build:
        printed, _ = build.communicate(timeout=PATIENCE)
    assert "book/b.md failed with ZeroDivisionError" in printed.splitlines()[-1]
