"""Execute the chapters whose code, library, dependencies or settings have changed."""

import hashlib
import itertools
import os
import re
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
from joblib.externals.loky import get_reusable_executor
from myst_nb.core.read import read_myst_markdown_notebook
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode, v4
from sphinx.errors import SphinxError

from twogroup.defaults import PACKAGE, REPLICATIONS, SEED, SOURCES
lazy from twogroup.studies import precompute
from . import report
from .kernel import run_alone

ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMBA")


class ChapterError(SphinxError):
    """A chapter could not be executed."""

    category = "Chapter error"


@dataclass(frozen=True)
class Settings:
    """What a build was asked for."""

    replications: int = REPLICATIONS
    seed: int = SEED
    jobs: int = -1  # Worker processes; -1 means one for each core.
    pdf: bool = False  # Whether to typeset the book too, and its article alone.
    repository: str | None = None  # On GitHub or GitLab, for the pages' button.


@dataclass
class Chapter:
    """A notebook, and the files that it offers for download once executed."""

    notebook: NotebookNode
    files: dict[str, bytes]
    seconds: float = 0

    @property
    def code(self) -> list[NotebookNode]:
        return [cell for cell in self.notebook.cells if cell.cell_type == "code"]

    @property
    def settings_cells(self) -> list[NotebookNode]:
        """The ``parameters`` cells that follow the build. Others are the reader's."""
        return [
            cell
            for cell in self.code
            if "parameters" in cell.metadata.tags
            and {"SEED", "REPLICATIONS"} <= set(re.findall(r"(?m)^\w+", cell.source))
        ]

    def fill(self, executed: NotebookNode, files: dict[str, bytes]) -> None:
        """Take the outputs of the executed code cells, and the files."""
        self.files, self.seconds = files, executed.metadata.seconds
        self.notebook.metadata.language_info = executed.metadata.language_info
        for cell, result in zip(self.code, executed.cells, strict=True):
            cell.outputs = result.outputs
            cell.execution_count = result.execution_count


def read(path: Path, settings: Settings) -> Chapter:
    """Read a chapter, and write the settings into its ``parameters`` cell."""
    notebook = read_myst_markdown_notebook(path.read_text(), add_source_map=True)
    for number, cell in enumerate(notebook.cells):
        cell.id = str(number)  # Random otherwise, so that the page would seem changed.
        cell.metadata.setdefault("tags", [])
    chapter = Chapter(notebook, {})
    for cell in chapter.settings_cells:
        for name in "SEED", "REPLICATIONS":
            line = f"{name} = {getattr(settings, name.lower())}"
            cell.source = re.sub(rf"(?m)^{name}\b.*", line, cell.source)
    return chapter


def fingerprint() -> str:
    """Digest all that a chapter's output depends on, other than its own code."""
    library = [*PACKAGE.rglob(f"*.{k}") for k in ("py", "mplstyle", "toml", "yaml")]
    files = sorted([*library, *SOURCES.glob("book/record/*.csv")])
    installed = (package.metadata for package in metadata.distributions())
    packages = sorted({f"{about['Name']} {about['Version']}" for about in installed})
    machine = (sys.version, os.environ.get("NUMBA_CPU_NAME"))
    state = ([(file.name, file.read_bytes()) for file in files], packages, machine)
    return hashlib.sha256(repr(state).encode()).hexdigest()


def execute(chapters: Mapping[str, Chapter], settings: Settings, cache: Path) -> float:
    """Fill in the outputs, from the cache if it can; return the studies' seconds."""
    timings = cache / f"seconds-{settings.replications}"
    memory = joblib.Memory(cache / "chapters", verbose=0)
    cached = memory.cache(_execute, ignore=["run"])
    library = fingerprint()
    calls = {
        name: (name, [cell.source for cell in chapter.code], library)
        for name, chapter in chapters.items()
        if chapter.code
    }
    stale = [n for n in calls if not cached.check_call_in_cache(*calls[n], None)]
    jobs = joblib.effective_n_jobs(settings.jobs)
    environment = _environment(cache, cores=max(1, jobs // max(1, len(stale))))
    analyses = [name for name in calls if chapters[name].settings_cells]
    waiting = deque(name for name in calls if name not in analyses)
    stop, executed = threading.Event(), itertools.count(1)

    def run(name: str, notebook: NotebookNode, folder: Path) -> None:
        started = time.perf_counter()
        run_alone(notebook, folder, environment, stop)
        seconds, done = time.perf_counter() - started, next(executed)
        notebook.metadata.seconds = longest(timings / name, seconds)
        total = max(done, len(stale))  # A damaged entry is found only when it is read.
        report(f"executed {name} in {seconds:.1f} s ({done} of {total})")

    def work() -> None:
        while not stop.is_set():
            try:
                name = waiting.popleft()
            except IndexError:
                return
            chapters[name].fill(*cached(*calls[name], run))

    with ThreadPoolExecutor(jobs) as pool:
        try:
            workers = []
            if any(name in stale for name in analyses):
                if jobs > 1:  # The other chapters fill any time that a core is idle.
                    workers.append(pool.submit(work))
                started = time.perf_counter()
                _run_studies(settings, cache / "results")
                longest(timings / "studies", time.perf_counter() - started)
            waiting.extendleft(analyses)  # They take longest, so they go first.
            workers += [pool.submit(work) for _ in range(jobs)]
            while workers:
                # Ctrl-C may reach another thread, and so end no unlimited wait.
                done, running = wait(workers, timeout=0.1)
                for worker in done:
                    worker.result()
                workers = list(running)
        finally:
            stop.set()  # After a failure or Ctrl-C, this ends the running kernels.
    memory.reduce_size(bytes_limit="300M")
    return longest(timings / "studies", 0)


def longest(file: Path, seconds: float) -> float:
    """Keep a step's longest time. A rebuild's would flatter, as it finds the cache."""
    with suppress(FileNotFoundError, ValueError):  # Or cut short by a killed build.
        seconds = max(seconds, float(file.read_text()))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(str(seconds))
    return seconds


def _run_studies(settings: Settings, cache: Path) -> None:
    report("running the studies")
    precompute(settings.replications, settings.seed, settings.jobs, cache)
    # Idle workers would hold as much memory as the kernels that come next.
    get_reusable_executor(reuse=True).shutdown()


def _environment(cache: Path, cores: int) -> dict[str, str]:
    return os.environ | {
        **{f"{pool}_NUM_THREADS": "1" for pool in ONE_THREAD},
        "LOKY_MAX_CPU_COUNT": str(cores),
        "TWOGROUP_BUILDING": "1",
        "TWOGROUP_CACHE": str(cache / "results"),
        "TQDM_DISABLE": "1",
        # The user's own start-up files and plot settings must not shape the book.
        "IPYTHONDIR": str(cache / "ipython"),
        "MPLCONFIGDIR": str(cache / "matplotlib"),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }


def _execute(
    name: str,
    sources: list[str],
    library: str,
    run: Callable[[str, NotebookNode, Path], None],
) -> tuple[NotebookNode, dict[str, bytes]]:
    """Run cells in an empty folder. ``library`` only keys the cache."""
    notebook = v4.new_notebook(cells=[v4.new_code_cell(text) for text in sources])
    with TemporaryDirectory() as folder:
        try:
            run(name, notebook, Path(folder))
        except CellExecutionError as error:
            print(error, file=sys.stderr)
            cause = " ".join(f"{error.ename}: {error.evalue}".split())
            raise ChapterError(f"{name}.md failed with {cause}") from None
        except DeadKernelError:
            raise ChapterError(f"{name}.md failed: its kernel died") from None
        outputs = [*cell.outputs for cell in notebook.cells]
        offered = {output.get("metadata", {}).get("download") for output in outputs}
        files = {file: Path(folder, file).read_bytes() for file in offered if file}
    return notebook, files
