"""Running studies: find what the cache lacks, share it out, and tabulate it all."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from uuid import uuid4

import numpy as np
import pandas as pd
from tqdm import tqdm

from twogroup.checks import MAX_REPLICATIONS, check_settings
from twogroup.defaults import PACKAGE, Folder
from .cache import Cache
from .chunks import BLOCK, ERROR, Chunk
from .plan import Request, Series, plan
from .procedures import FAILED, STATUSES
from .workers import requested, simulated

# A method is refused once it has failed on so many trials, and on 2 in every cell.
PATIENCE = 24
BAR = partial(tqdm, disable=None)  # Shown only on a terminal.


class FailedFitWarning(UserWarning):
    """A method raised on some samples."""


def run_all(
    requests: Sequence[Request],
    n_jobs: int | None,
    cache: Folder | None,
    bar: Callable[..., tqdm] = BAR,
) -> list[dict[str, list[Series]]]:
    """Return each request's series, by method and then cell.

    A series that several requests share is run once, and a cell's samples are drawn
    once for all of them.
    """
    for request in requests:
        check_settings(request.replications, request.seed, n_jobs)
    planned = [plan(request, cache is not None) for request in requests]
    store = None if cache is None else Cache(cache)
    every = (*cells for own in planned for cells in own.values())
    longest = {s.key: s for s in sorted(every, key=lambda s: s.replications)}
    for series in longest.values():
        for block in series.blocks:
            if store and series.lasting:
                store.load(series.key, block)

    shared = [{k: [longest[s.key] for s in own[k]] for k in own} for own in planned]
    methods = [*own.items() for own in shared]
    fits = sum(int(chunk.wanted.sum()) for chunk in _chunks(longest.values()))
    with bar(total=fits, unit="fit", leave=False) as progress:
        compute = partial(_compute, requested(n_jobs), uuid4().hex, store, progress)
        # Each method is tried first, so that one which never works wastes no run.
        compute([cells[0] for _, cells in methods if _untried(cells)], 1)
        for label, cells in methods:
            if _untried(cells):
                compute(cells, max(2, -(-PATIENCE // len(cells))))
            if _untried(cells):
                first = cells[0].blocks[0].notes[0, ERROR]
                raise ValueError(f"{label} failed on every sample, first with {first}")
        compute(longest.values(), MAX_REPLICATIONS)
    return shared


def _untried(cells: list[Series]) -> bool:
    """Say whether a method has yet to work in any cell."""
    return not any((s.outcomes(s.replications)[:, 0] > FAILED).any() for s in cells)


def _compute(
    n_jobs: int | None,
    run_id: str,
    store: Cache | None,
    progress: tqdm,
    series: Iterable[Series],
    most: int,
) -> None:
    """Run what is left of the first `most` replications of each series."""
    by_key, kinds = {one.key: one for one in series}, defaultdict(list)
    for one in by_key.values():
        kinds[one.known or n_jobs is not None].append(one)
    # A first trial loads or compiles its code, which is no guide to the rest.
    jobs = n_jobs or (None if most == MAX_REPLICATIONS else 1)
    for kind in kinds.values():
        own = "" if all(one.known for one in kind) else run_id
        with closing(simulated([*_chunks(kind, most)], jobs, own)) as finished:
            for key, (number, outcomes, notes) in (*some.items() for some in finished):
                block = by_key[key].blocks[number]
                np.fmax(block.outcomes, outcomes, out=block.outcomes)  # Fills the NaNs.
                block.notes.update(notes)
                if store and by_key[key].lasting:
                    store.save(key, block)
                progress.update(int(np.isfinite(outcomes[:, 0]).sum()))


def _chunks(series: Iterable[Series], most: int = MAX_REPLICATIONS) -> Iterator[Chunk]:
    """Give what each cell's blocks have left of the first `most` replications."""
    left = defaultdict(list)
    for one in series:
        count = min(most, one.replications)
        for number, outcomes, _ in one.blocks[: -(-count // BLOCK)]:
            in_run = np.arange(BLOCK) < count - number * BLOCK
            if (wanted := in_run & np.isnan(outcomes[:, 0])).any():
                left[one.key[0], number].append((one, wanted))
    for (_, number), pairs in left.items():
        owners, flags = zip(*pairs, strict=True)
        tasks = {one.key: one.task for one in owners}
        yield Chunk(owners[0].cell, tasks, owners[0].seed, number, np.array(flags))


def results_of(
    requests: Sequence[Request],
    n_jobs: int | None = None,
    cache: Folder | None = None,
    progress: bool | None = None,
) -> list[pd.DataFrame]:
    """Run the studies in one pass, and give the table of each."""
    bar = BAR if progress is None else partial(tqdm, disable=not progress)
    finished = run_all(requests, n_jobs, cache, bar)
    return list(map(_table, requests, finished, strict=True))


def _table(request: Request, by_method: dict[str, list[Series]]) -> pd.DataFrame:
    replications, step = int(request.replications), len(by_method)
    for label, series in by_method.items():
        _report(label, series, replications)
    finished = [*together for together in zip(*by_method.values(), strict=True)]
    cells = [series.cell for series in finished[::step]]
    rows = pd.DataFrame(c.levels | {"method": k} for c in cells for k in by_method)
    rows = rows.take(rows.index.repeat(replications)).reset_index(drop=True)
    rows["replication"] = np.tile(np.arange(1, replications + 1), len(finished))
    status, *measures = np.concatenate([s.outcomes(replications) for s in finished]).T
    rows[request.columns] = np.transpose(measures)
    # The format's own columns come before the other metrics'.
    after = rows.columns.get_loc("test_rate") + 1
    rows.insert(after, "status", pd.Index(STATUSES).take(status.astype(np.int8)))
    seed, numbers = int(request.seed), range(1, replications + 1)
    samples = [c.population.sample_names(c.levels, seed, numbers) for c in cells]
    rows["sample"] = np.array(samples, object).repeat(step, axis=0).ravel()
    return rows


def _report(label: str, series: list[Series], replications: int) -> None:
    texts = defaultdict(list)
    for number, _, notes in (*one.blocks for one in series):
        for (r, category), text in sorted(notes.items()):
            if number * BLOCK + r < replications:
                texts[category].append(text)
    kinds = {repr(kind): kind for kind in _kinds(Warning)} if texts else {}
    for name, found in texts.items():
        count = f"{len(found):,} of {len(series) * replications:,} samples"
        kind, said = kinds.get(name, UserWarning), f"warned on {count}, such as:"
        if name == ERROR:
            kind, said = FailedFitWarning, f"failed on {count}, first with"
        message = f"{label} {said} {found[0]}"
        warnings.warn(message, kind, skip_file_prefixes=(str(PACKAGE),))


def _kinds(base: type[Warning]) -> Iterator[type[Warning]]:
    yield base
    for kind in base.__subclasses__():
        yield from _kinds(kind)
