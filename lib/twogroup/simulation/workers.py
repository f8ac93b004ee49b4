"""Where chunks are run: in the caller's process, or in joblib's workers."""

import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import Any

import cloudpickle
import joblib
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed  # These send its configuration.

from .cache import LIBRARY
from .chunks import BLOCK, Block, Chunk, Key, simulate

# In seconds: new workers' imports, handing work to old ones, and how long they wait.
START, RESUME, IDLE = 3.0, 0.3, 300
GLIMPSE = 0.2  # So much work is timed before any is handed out.

type Finished = Generator[dict[Key, Block]]  # Each item is of some or all of a chunk.

_last_used = -float("inf")


def requested(n_jobs: int | None) -> int | None:
    """Give the workers that the call or `joblib.parallel_config` asks for, if any."""
    backend, configured = get_active_backend()
    return n_jobs or configured or (-1 if backend.default_n_jobs != 1 else None)


def simulated(chunks: Sequence[Chunk], n_jobs: int | None, own: str) -> Finished:
    """Run the chunks. If they hold code of the user's, `own` is a name for this run."""
    if n_jobs is None and not own and joblib.cpu_count() > 1:
        yield from _where_it_pays(chunks)
    elif n_jobs is None or joblib.effective_n_jobs(n_jobs) == 1:
        yield from map(simulate, chunks)
    elif chunks:
        yield from _in_workers(chunks, n_jobs, own)


def _where_it_pays(chunks: Sequence[Chunk]) -> Finished:
    """Work here, in growing pieces, until the rest would be quicker in workers."""
    # The largest samples have the least overhead per row, so the forecast errs low.
    queue = deque(sorted(chunks, key=lambda chunk: -chunk.cell.n_train))
    left, done, size, spent = sum(chunk.cost for chunk in chunks), 0, 1, 0.0
    overhead = RESUME if time.monotonic() < _last_used + IDLE else START
    while queue:
        saving = spent / max(done, 1) * left * (1 - 1 / joblib.cpu_count())
        if spent > GLIMPSE and saving > overhead:
            yield from _in_workers(queue, -1, own="")
            return
        piece, rest = queue.popleft().split(size)
        queue.extendleft([rest] if rest.cost else [])
        started = time.perf_counter()
        finished = simulate(piece)
        spent += time.perf_counter() - started
        left, done, size = left - piece.cost, done + piece.cost, min(8 * size, BLOCK)
        yield finished


def _in_workers(chunks: Sequence[Chunk], n_jobs: int, own: str) -> Finished:
    global _last_used
    # Enough pieces that no worker is long idle at the end.
    most = sum(chunk.cost for chunk in chunks) / (8 * joblib.effective_n_jobs(n_jobs))
    pieces = []
    for rest in chunks:
        size = max(1, int(rest.wanted.any(axis=0).sum() * most / rest.cost))
        while rest.cost:
            piece, rest = rest.split(size)
            pieces.append(piece)
    # Tried here first: an error in joblib's thread would leave Dask waiting.
    _travel(cloudpickle.dumps, chunks)
    # A worker keeps the modules that it first met, so the user's code gets new ones:
    # joblib reuses workers only if their initargs match.
    workers = Parallel(
        n_jobs, return_as="generator_unordered", batch_size=1,
        initializer=len, initargs=(own,),
    )  # fmt: skip
    send = delayed(_unpack_and_simulate)
    finished = workers(send(cloudpickle.dumps(piece), LIBRARY) for piece in pieces)
    try:
        for blocks in finished:  # noqa: UP028
            yield blocks
    except GeneratorExit:
        # Merely closed, it would warn of unused tasks.
        with suppress(InterruptedError):
            finished.throw(InterruptedError())
        raise
    if not own:
        _last_used = time.monotonic()


def _unpack_and_simulate(chunk: bytes, library: str) -> dict[Key, Block]:
    if library != LIBRARY:
        raise RuntimeError(
            "A worker has another version of twogroup, or of a dependency, than the "
            "caller. Install the same everywhere, and restart Python after an edit."
        )
    return simulate(_travel(pickle.loads, chunk))


def _travel(step: Callable[[Any], Any], work: object) -> Any:
    try:
        return step(work)
    except Exception as error:
        raise ValueError(
            "A method, metric or population of yours cannot be sent to workers "
            f"({error}). Run with n_jobs=1."
        ) from error
