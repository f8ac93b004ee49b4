"""A reader's own question, put to a paper's claims."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from twogroup import Study, run, studies
from twogroup.defaults import RECORD, REPLICATIONS, SEED, Folder
from twogroup.sources.base import Source
from . import claims


def judge(
    study: str,
    replications: int = REPLICATIONS,
    seed: int = SEED,
    n_jobs: int | None = None,
    *,
    population: Callable[..., Source] | Source | None = None,
    n_train: int | Sequence[int] | None = None,
    n_test: int | None = None,
    methods: Mapping[str, Any] | None = None,
    cache: Folder | None = None,
    code_version: str | None = None,
    **choices: Any,
) -> pd.DataFrame:
    """Rerun one of the papers' studies as you read it, and judge its claims again.

    Parameters
    ----------
    study : {"huarng", "comparison", "architecture", "pilot"}
    replications, seed, n_jobs, cache, code_version
        As for `run`. Claims about studies of 5 are undecided below 100 replications.
    population : callable, Population or Dataset, optional
        Yours, in place of the study's. A function takes the same factors as that.
        A single one serves every cell, so claims about its factors then mean little.
    n_train, n_test : int, optional
        Your sample sizes. Where the study varies `n_train`, it may be a list.
    methods : dict, optional
        Classifiers in place of those with the same labels, such as "NN" or "QDA".
        Choices of training also set the parameters of a `NeuralNetwork` of yours.
    choices
        Keywords, with options from `studies.CHOICES`, such as ``scale="sd"``.

    Returns
    -------
    DataFrame
        A row per claim, with the columns of `claims.verdicts`. Beside them are
        ``book_verdict`` and ``book_estimate``, those of the published book.

    Examples
    --------
    >>> table = judge("huarng", 20, n_jobs=1, scale="sd", qda="pooled")
    >>> table.loc["H7", ["verdict", "book_verdict"]].tolist()
    ['holds', 'fails']
    """
    reading = studies.reading(study, **choices)
    if population is not None and reading.sampling:
        raise ValueError("Give a population of your own or choices for ours, not both.")
    if methods is not None and not isinstance(methods, Mapping):
        raise ValueError("methods must be a dict of labels and classifiers.")
    if twice := set(methods or ()) & set(reading.methods):
        raise ValueError(f"Both methods and a choice would replace {min(twice)}.")
    own = (lambda **_: population) if isinstance(population, Source) else population
    given = {**reading.methods, **(methods or {})}
    reading = replace(reading, methods=given, population=own)
    design = _resized(reading.apply(studies.STUDIES[study]), n_train, n_test)
    for claim in (claim for claim in claims.CLAIMS.values() if claim.study == study):
        if len(design.factors.get(claim.among, design.methods)) < 2:
            raise ValueError(f"{claim.id} compares sizes: give n_train several.")
    settings = replications, seed, n_jobs
    results = run(design, *settings, cache=cache, code_version=code_version)
    sizes: Any = design.n_test, design.n_train
    evidence = {study: reading.rescore(results)}
    found = claims.verdicts(evidence, reading.transform, *sizes)
    book = pd.read_csv(RECORD / "verdicts.csv", index_col="id").add_prefix("book_")
    return found.set_index("id").join(book)


def _resized(study: Study, n_train: Any, n_test: int | None) -> Study:
    if n_test is not None:
        study = replace(study, n_test=n_test)
    if n_train is None:
        return study
    if not isinstance(study.n_train, str):
        return replace(study, n_train=n_train)
    sizes = list(n_train) if pd.api.types.is_list_like(n_train) else [n_train]
    return replace(study, factors={**study.factors, study.n_train: sizes})
