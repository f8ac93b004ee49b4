"""The unit of work that a worker receives: some replications of one cell."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import batched
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from twogroup.arrays import Flags, Floats
from twogroup.kernels.lanes import LANES
from .metrics import Metric, MetricError
from .procedures import FAILED, Procedure
from .study import Cell
from .trials import Trial, draw, quietly

BLOCK = 100  # Replications per chunk of work, and per file of the cache.
BATCH_VALUES = 2**18  # Trials are drawn and fitted as many at a time as make 2 MB.
ERROR = ""  # Stands for a warning's category, in the note of a failure.

type Key = tuple[str, str]  # Of a cell's samples, and of a method there.

_thread_pools = cache(ThreadpoolController)


class Block(NamedTuple):
    """A method's outcomes in a block of replications: NaN where it is yet to run."""

    number: int
    outcomes: Floats
    #: A trial's error or its first warning of a category, by replication and category.
    notes: dict[tuple[int, str], str]


class Task(NamedTuple):
    """A method, and what to measure of it."""

    procedure: Procedure
    metrics: list[Metric]

    def blank(self, number: int) -> Block:
        """Give a block in which nothing has run."""
        return Block(number, np.full((BLOCK, 1 + 2 * len(self.metrics)), np.nan), {})


class Chunk(NamedTuple):
    """All that a worker needs, so that it shares no disk with the caller."""

    cell: Cell
    tasks: dict[Key, Task]
    seed: int
    block: int
    wanted: Flags  # By task and replication.

    @property
    def cost(self) -> int:
        """The training rows of all its fits, as a guide to its time."""
        return int(self.wanted.sum()) * self.cell.n_train

    def split(self, replications: int) -> tuple[Chunk, Chunk]:
        """Give so many of the wanted replications, and the rest."""
        early = self.wanted.any(axis=0).cumsum() <= replications
        first, rest = self.wanted & early, self.wanted & ~early
        return self._replace(wanted=first), self._replace(wanted=rest)


def simulate(chunk: Chunk) -> dict[Key, Block]:
    """Run each task on the trials that it is wanted for."""
    blocks = {key: task.blank(chunk.block) for key, task in chunk.tasks.items()}
    # With one thread for BLAS, sums round alike however many workers run.
    with _thread_pools().limit(limits=1):
        for batch in _batches(chunk):
            for key, wanted in zip(chunk.tasks, chunk.wanted, strict=True):
                task, (_, outcomes, notes) = chunk.tasks[key], blocks[key]
                trials = {r: trial for r, trial in batch.items() if wanted[r]}
                together = trials and task.procedure.trusted(chunk.cell.population)
                if together and not _attempt(task, trials, outcomes):
                    continue
                for r, trial in trials.items():  # This finds which warn or fail.
                    said = _attempt(task, {r: trial}, outcomes)
                    notes |= {(r, category): said[category] for category in said}
    return blocks


def _attempt(task: Task, trials: dict[int, Trial], outcomes: Floats) -> dict[str, str]:
    """Fill in `outcomes`; return any error, and the first warning of each category."""
    said = {}
    with quietly() as caught:
        try:
            outcomes[[*trials]] = task.procedure.measure(
                [*trials.values()], task.metrics
            )
        except MemoryError, MetricError:
            raise  # Not the method's failure.
        except Exception as error:
            outcomes[[*trials], 0] = FAILED
            said[ERROR] = f"{type(error).__name__}: {error}"
    return said | {repr(w.category): str(w.message) for w in reversed(caught)}


def _batches(chunk: Chunk) -> Iterator[dict[int, Trial]]:
    cell, first = chunk.cell, chunk.block * BLOCK + 1
    size = BATCH_VALUES // ((cell.n_train + cell.n_test) * cell.population.p)
    size = size - size % LANES or size or 1  # Back-propagation fills its lanes.
    wanted = np.flatnonzero(chunk.wanted.any(axis=0)).tolist()
    for batch in batched(wanted, size, strict=False):
        trials = draw(cell, chunk.seed, [first + r for r in batch])
        alike = defaultdict[int, dict[int, Trial]](dict)
        for r, trial in zip(batch, trials, strict=True):
            alike[len(trial.t)][r] = trial  # A data set's blocks differ in size.
        yield from alike.values()
