"""What a run has to compute: a series of outcomes for each method in each cell."""

import hashlib
import warnings
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from twogroup.arrays import Floats
from twogroup.checks import refusal
from twogroup.defaults import PACKAGE
from .cache import identify
from .chunks import BLOCK, Block, Key, Task
from .metrics import RATE, Metric
from .procedures import procedure
from .study import Cell, Study

MAX_RESULTS = 100_000_000


class Request(NamedTuple):
    """A study, how often to run it, from which seed, and what to measure in it."""

    study: Study
    replications: int
    seed: int
    metrics: Mapping[str, Metric] = RATE
    code_version: str | None = None

    @property
    def columns(self) -> list[str]:
        return [*(f"train_{name}", f"test_{name}") for name in self.metrics]


class Series(NamedTuple):
    """One method in one cell, with its outcomes so far."""

    cell: Cell
    task: Task
    seed: int
    replications: int
    blocks: list[Block]
    key: Key
    known: bool  # Or else it holds code of the user's own.
    lasting: bool  # Whether its key will mean the same in a later run.

    def outcomes(self, replications: int) -> Floats:
        """Give a row to each of the first `replications`."""
        return np.concatenate([b.outcomes for b in self.blocks])[:replications]


def plan(request: Request, cached: bool) -> dict[str, list[Series]]:
    """Return each method's series, by cell, with nothing yet run."""
    study, replications, seed, metrics, code_version = request
    replications, seed = int(replications), int(seed)
    blocks = -(-replications // BLOCK)
    if study.n_cells * len(study.methods) * blocks * BLOCK * len(metrics) > MAX_RESULTS:
        raise ValueError(
            f"The table would pass the limit of {MAX_RESULTS:,} rows times metrics."
        )
    if both := sorted(set(request.columns) & set(study.factors)):
        raise ValueError(f"A factor and a metric would share the column {both[0]!r}.")
    if not isinstance(code_version, str | None):
        raise refusal("code_version", "text", code_version)
    measured = list(metrics.values())
    tasks = {k: Task(procedure(m), measured) for k, m in study.methods.items()}
    cells = study.cells()
    most_variables = max(cell.population.p for cell in cells)
    for task in tasks.values():
        task.procedure.check_size(most_variables)

    sources = {id(cell.population): cell.population for cell in cells}
    of_source = {k: identify(source, code_version) for k, source in sources.items()}
    of_task = {k: identify(tasks[k], code_version and (code_version, k)) for k in tasks}
    series: dict[str, list[Series]] = {label: [] for label in tasks}
    for cell in cells:
        source = of_source[id(cell.population)]
        drawn = sorted(cell.levels.items()), cell.n_train, cell.n_test, seed, source.key
        samples = hashlib.sha256(repr(drawn).encode()).hexdigest()[:40]
        for label, method in of_task.items():
            blanks = [*map(tasks[label].blank, range(blocks))]
            run = cell, tasks[label], seed, replications, blanks
            flags = method.known and source.known, method.lasting and source.lasting
            series[label].append(Series(*run, (samples, method.key), *flags))
    afresh = [k for k in series if not all(one.lasting for one in series[k])]
    if cached and afresh:
        remedy = (
            "It cannot be pickled, so it has no key"
            if code_version
            else 'To cache it, give run a code_version="1", and change that text '
            "whenever the code or anything that it reads changes"
        )
        message = f"Computed {afresh} afresh, for holding code of your own. {remedy}."
        warnings.warn(message, skip_file_prefixes=(str(PACKAGE),))
    return series
