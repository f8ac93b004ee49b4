"""Neural networks against the classical classifiers, on two groups."""

from collections.abc import Mapping
from typing import Any
lazy from dataclasses import replace

lazy import pandas as pd

from .defaults import REPLICATIONS, SEED, Folder

# Lazy, so that the command line and each worker load only what they use.
lazy from .analysis.anova import anova
lazy from .analysis.duncan import duncan, duncan_groups, duncan_ranges
lazy from .analysis.summaries import paired_differences, replications_needed, summarise
lazy from .analysis.transforms import arcsine, empirical_logit
lazy from .checks import check_choice
lazy from .classifiers.base import DegenerateSampleError, TwoGroupClassifier
lazy from .classifiers.bayes import BayesRule
lazy from .classifiers.gaussian import LinearDiscriminant, QuadraticDiscriminant
lazy from .classifiers.logit import LogitDiscriminant
lazy from .classifiers.neighbors import NearestNeighborRule
lazy from .classifiers.network import NeuralNetwork
lazy from .classifiers.power import YeoJohnson
lazy from .classifiers.programming import (
    MinimumSumOfDeviations,
    OptimizedSumOfDistances,
)
lazy from .classifiers.tuned import TunedClassicalRule, TunedNetwork
lazy from .comparing import compare
lazy from .comparing.answer import Answer
lazy from .simulation.metrics import Metrics, resolve
lazy from .simulation.plan import Request
lazy from .simulation.runner import results_of
lazy from .simulation.study import Study
lazy from .sources.base import Sample
lazy from .sources.datasets import Dataset
lazy from .sources.distributions import (
    Distribution,
    Exponential,
    Lognormal,
    Mixture,
    Normal,
)
lazy from .sources.populations import ConditionalPopulation, Population
lazy from .studies import STUDIES, claims, headline, interactive
lazy from .studies.referee import judge

__all__ = [
    "Answer",
    "BayesRule",
    "ConditionalPopulation",
    "Dataset",
    "DegenerateSampleError",
    "Distribution",
    "Exponential",
    "LinearDiscriminant",
    "LogitDiscriminant",
    "Lognormal",
    "MinimumSumOfDeviations",
    "Mixture",
    "NearestNeighborRule",
    "NeuralNetwork",
    "Normal",
    "OptimizedSumOfDistances",
    "Population",
    "QuadraticDiscriminant",
    "Sample",
    "Study",
    "TunedClassicalRule",
    "TunedNetwork",
    "TwoGroupClassifier",
    "YeoJohnson",
    "anova",
    "arcsine",
    "compare",
    "duncan",
    "duncan_groups",
    "duncan_ranges",
    "empirical_logit",
    "judge",
    "paired_differences",
    "replications_needed",
    "run",
    "summarise",
]


def run(
    study: str | Study,
    replications: int = REPLICATIONS,
    seed: int = SEED,
    n_jobs: int | None = None,
    *,
    methods: Mapping[str, Any] | None = None,
    metrics: Metrics = None,
    cache: Folder | None = None,
    code_version: str | None = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Run a study, and return one row per cell, method and replication.

    Parameters
    ----------
    study : str or Study
        "architecture", "comparison", "huarng", "pilot", or a study of your own.
    replications : int
        Samples per cell. A longer run begins with the rows of a shorter one.
    seed : int
        With the cell's levels and the replication, it fixes the samples, and every
        `random_state` of every method whatever value that was given.
    n_jobs : int, optional
        Workers, as in joblib: -1 for all. The table does not depend on it. By default
        code of your own runs in this process, and the rest on all cores if that pays.
    methods : dict, optional
        Labels and scikit-learn classifiers to run in place of the study's, on the
        same samples. From a `Population` they see the label 0 for group 1 and 1 for
        group 2, and from a `Dataset` its own labels.
    metrics : list or dict, optional
        What to measure besides the rate: "balanced_rate", "sensitivity" (the rate in
        group 2), "specificity", "auc", "brier", or the name of a scikit-learn scorer.
        A dict, alone or in the list, names your own scorers.
    cache : path, optional
        A folder that keeps finished work. Without it nothing is written.
    code_version : str, optional
        Lets the cache keep the results of your own classes and functions. Change it
        whenever they change, or anything that they read.
    progress : bool, optional
        Whether to show a progress bar. By default, only on a terminal.

    Returns
    -------
    DataFrame
        The study's factors, `method`, `replication` (from 1), `train_rate`,
        `test_rate` (fractions correct) and `status`: "ok", "separated" (a plane
        separates the training sample; the rates stand) or "failed" (the method
        raised; there are no rates, and a warning gives the first error). Then come
        ``train_<name>`` and ``test_<name>`` for each metric. They are empty where a
        method cannot give it, as a linear programme cannot give Brier's score. Last is
        ``sample``, which is the same in the rows that rest on the same random draws.

    Examples
    --------
    >>> results = run("huarng", replications=2, n_jobs=1)
    >>> len(results), results.method.unique().tolist()
    (120, ['LDA', 'QDA', 'Logit', 'OSD', 'NN'])
    """
    if not isinstance(study, Study):
        check_choice("study", study, STUDIES)
        study = STUDIES[study]
    if methods is not None:
        study = replace(study, methods=methods)
    request = Request(study, replications, seed, resolve(metrics), code_version)
    return results_of([request], n_jobs, cache, progress)[0]
