"""This book's studies by name: the papers', and the other ways to read them."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from twogroup import run
from twogroup.checks import check_choice
from twogroup.defaults import REPLICATIONS, SEED, Folder
from . import huarng, patuwo
from .readings import Reading, checked_names, combined, joined
lazy from .schedule import precompute

PAPERS = (patuwo, huarng)
#: The papers' studies, by name.
STUDIES = frozendict({**paper.STUDIES for paper in PAPERS})
CROSSINGS = {paper.CROSSING.claims[0].study: paper.CROSSING for paper in PAPERS}
#: Studies that are extended to more rows, each with its most replications.
LARGER = {
    "comparison": (patuwo.LARGER_SAMPLES, 200),
    "huarng": (huarng.LARGER_SAMPLES, 100),
}
#: The reading that changes nothing.
OURS = Reading("None", "Our reading", tuple(STUDIES))
_CHANGES = joined({**paper.READINGS for paper in PAPERS})
#: Other answers to what the papers leave open, each a single change.
READINGS = tuple(reading for reading in _CHANGES if not reading.probe)
#: Departures from what the papers state.
PROBES = tuple(reading for reading in _CHANGES if reading.probe)
#: For each crossed study, its choices and their options. The first option is ours.
CHOICES = frozendict(
    (name, frozendict((choice, (*own,)) for choice, own in crossing.choices.items()))
    for name, crossing in CROSSINGS.items()
)


def reading(study: str, /, **choices: Any) -> Reading:
    """Return the `Reading` that takes these options, and ours for every other choice.

    Examples
    --------
    >>> reading("huarng", scale="sd", starts=20).name
    'LAMBDA multiplies the deviations; 20 starts'
    """
    check_choice("study", study, STUDIES)
    known = CROSSINGS[study].choices if study in CROSSINGS else {}
    return combined(study, known, choices)


def evidence(
    reading: Reading = OURS,
    replications: int = REPLICATIONS,
    *,
    studies: Iterable[str] | None = None,
    **settings: Any,
) -> dict[str, pd.DataFrame]:
    """Return, by name, the results of the studies under `reading`.

    `studies` defaults to those that it touches, and `settings` go to `run`. With a
    cache, only the methods and cells that the reading changes are run again.
    """
    names = reading.studies if studies is None else studies
    tables = {}
    for name in checked_names("studies", names, STUDIES):
        count = min(replications, reading.most_replications.get(name, replications))
        results = run(reading.apply(STUDIES[name]), count, **settings)
        tables[name] = reading.rescore(results)
    return tables


def larger_samples(
    name: str, replications: int = REPLICATIONS, **settings: Any
) -> pd.DataFrame:
    """Return the results of "comparison" or "huarng" with up to 2,880 training rows."""
    check_choice("name", name, LARGER)
    study, most = LARGER[name]
    return run(study, min(replications, most), **settings)


def multiverse(
    study: str,
    replications: int = REPLICATIONS,
    seed: int = SEED,
    n_jobs: int | None = None,
    *,
    cache: Folder | None = None,
) -> pd.DataFrame:
    """Judge a study's claims under every combination of its `CHOICES`.

    The `study` is "huarng", which gets at most 500 replications, or "comparison", which
    gets at most 200. The other arguments are as for `run`. The table has a row per
    combination, ours first, and these columns:

    - the choices; ``fair``, if none is a probe; and the ``probes`` as text;
    - for each claim, say H2: the verdict ``H2``, with ``H2_estimate``, ``H2_low`` and
      ``H2_high`` as in `claims.verdicts`;
    - the network's ``lead`` in points, averaged over the cells; its ``wins`` and
      ``losses`` among them, as in `claims.standings`; and the same three in training,
      such as ``train_wins``;
    - for "huarng", the share of the studies of 5 that show each of `claims.findings`,
      and ``all_findings`` for those that show all at once. ``all_findings_2`` and the
      like allow F another factor than 1.25.
    """
    return multiverse_with_means(study, replications, seed, n_jobs, cache=cache)[0]


def multiverse_with_means(
    study: str,
    replications: int = REPLICATIONS,
    seed: int = SEED,
    n_jobs: int | None = None,
    *,
    cache: Folder | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the table of `multiverse`, and the cell means behind it.

    The means have a row per cell and variant of a method: the choices, the study's
    factors, the ``method`` and its mean ``rate``, on whichever rows the choices score
    it. A choice that cannot affect the row is empty.
    """
    check_choice("study", study, CROSSINGS)
    return CROSSINGS[study].tables(replications, seed, n_jobs, cache)


def crossed_networks(
    replications: int = REPLICATIONS,
    seed: int = SEED,
    n_jobs: int | None = None,
    *,
    cache: Folder | None = None,
) -> pd.DataFrame:
    """Judge H5 and H7 for every combination of loss, decay, hidden nodes and arcs.

    `multiverse` changes these one at a time. Here all else is as in our reading, but
    for "lognormal", which takes both meanings. At most 300 replications are run.

    The table has a row per combination, ours first: ``lognormal``; the network's
    ``loss``, ``decay``, ``hidden`` and ``direct``; and the columns that `multiverse`
    has for H5 and H7.
    """
    settings = replications, seed, n_jobs, cache
    h5, h7 = (crossing.tables(*settings)[0] for crossing in huarng.NETWORK_CROSSINGS)
    choices = h5[list(huarng.design.NETWORKS)]
    return choices.join([h5.filter(like="H5"), h7.filter(like="H7")])
