"""Everything that the book runs."""

import sys
from functools import partial
from pathlib import Path

from tqdm import tqdm

from twogroup.simulation.plan import Request
from twogroup.simulation.runner import run_all
from . import CROSSINGS, LARGER, PAPERS, STUDIES, huarng, reading
lazy from . import beyond


def precompute(replications: int, seed: int, n_jobs: int, cache: Path) -> None:
    """Fill `cache` with all that the chapters will ask for."""
    runs = [(study, replications) for study in STUDIES.values()]
    runs += LARGER.values()
    for name, (changes, most) in (*paper.READINGS.items() for paper in PAPERS):
        if name not in CROSSINGS:
            runs += [(change.apply(STUDIES[name]), most) for change in changes]
    requests = [Request(s, min(replications, most), seed) for s, most in runs]
    for crossing in (*CROSSINGS.values(), *huarng.NETWORK_CROSSINGS):
        requests += crossing.requests(replications, seed)
    # The fits are run again on the next seed, which the search never saw.
    for fit in huarng.BEST_FITS.values():
        study = reading("huarng", **fit).apply(huarng.HUARNG)
        requests.append(Request(study, replications, seed + 1))
    bar, log = partial(tqdm, desc="studies"), partial(_Log, mininterval=10)
    run_all(requests, n_jobs, cache, bar if sys.stderr.isatty() else log)
    for name in beyond.STUDIES:
        print(f"studies: {name}", flush=True)
        beyond.evidence(replications, seed, n_jobs, cache=cache, studies=[name])


class _Log(tqdm):
    """Progress as a line now and then, where no terminal can show a bar."""

    def display(self, *_: object, **__: object) -> None:
        print(f"studies: {self.n:,} of {self.total:,} fits", flush=True)
