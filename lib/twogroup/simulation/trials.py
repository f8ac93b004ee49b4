"""A replication's random streams: its sample, and the seeds of its methods."""

import hashlib
import json
import random
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from numpy.random import default_rng

from twogroup.arrays import Flags
from twogroup.sources.base import Sample, Source, take
from .study import Cell

_global_state = threading.RLock()


class Trial(NamedTuple):
    """One replication of one cell: the training rows, then the test rows."""

    source: Source
    X: Any
    t: Flags
    n_train: int
    method_seed: int

    @property
    def train(self) -> Sample:
        return Sample(take(self.X, slice(self.n_train)), self.t[: self.n_train])

    def labelled(self, rows: slice) -> tuple[Any, np.ndarray]:
        """Return some rows and their labels, as copies that their user may alter."""
        labels = self.source.labels[self.t[rows].astype(int)]
        return deepcopy(take(self.X, rows)), labels


def draw(cell: Cell, seed: int, replications: Iterable[int]) -> list[Trial]:
    """Draw from streams that depend only on the seed, the levels and the replication.

    Neither the order of the factors nor writing 1 for 1.0 changes them.
    """
    levels = [
        (name, level if isinstance(level, str) else float(level))
        for name, level in sorted(cell.levels.items())
    ]
    stem = json.dumps([seed, levels])[:-1]
    keys = {r: hashlib.sha256(f"{stem}, {r}]".encode()).digest() for r in replications}
    rngs = {r: default_rng(np.frombuffer(key[:16], "<u4")) for r, key in keys.items()}
    source, n = cell.population, cell.n_train
    samples = source.draw(n, cell.n_test, rngs)
    return [
        Trial(source, X, t, n, int.from_bytes(key[16:20]))
        for key, (X, t) in zip(keys.values(), samples, strict=True)
    ]


def estimators_in(value: Any, seen: set[int]) -> Iterator[Any]:
    """Yield `value` and the estimators among its parameters, at any depth, once."""
    if id(value) in seen or isinstance(value, type):
        return
    if hasattr(value, "get_params"):
        seen.add(id(value))
        yield value
        # A search's own estimator comes before those in its grid.
        for inner in value.get_params().values():
            yield from estimators_in(inner, seen)
    elif isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from estimators_in(inner, seen)


@contextmanager
def seeded(model: Any, seed: int) -> Iterator[None]:
    """Give each `random_state` in `model` a seed of its own, the first being `seed`.

    Meanwhile the global generators follow `seed` too. They are put back afterwards, and
    threads take turns at them.
    """
    parts = [
        part
        for part in estimators_in(model, set())
        if "random_state" in part.get_params(deep=False)
    ]
    shared, *own = np.random.SeedSequence(seed).generate_state(len(parts) + 1).tolist()
    for part, state in zip(parts, [seed, *own], strict=False):
        part.set_params(random_state=state)
    with _global_state:
        numpy_state, python_state = np.random.get_state(False), random.getstate()  # noqa: NPY002
        np.random.seed(shared)  # noqa: NPY002
        random.seed(shared)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)  # noqa: NPY002
            random.setstate(python_state)


@contextmanager
def quietly() -> Iterator[list[warnings.WarningMessage]]:
    """Collect all warnings, whatever the filters. Threads take turns at this too."""
    with _global_state, warnings.catch_warnings(record=True, action="always") as caught:
        yield caught
