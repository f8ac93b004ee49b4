"""How one of our own studies is run, look by look, and how a lead is called."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from twogroup import BayesRule, Study, paired_differences
from twogroup.analysis.columns import Names, as_list, better_end, require_columns
from twogroup.checks import check_settings
from twogroup.comparing import CONTESTANTS, METRICS
from twogroup.defaults import REPLICATIONS, SEED
from twogroup.simulation.cache import Cache
from twogroup.simulation.metrics import resolve
from twogroup.simulation.plan import Request
from twogroup.simulation.runner import results_of

CLASSICAL, NETWORK = RIVALS = "Classical", "Tuned NN"
SIMULATED = CONTESTANTS | {"Bayes": BayesRule()}
OTHERS_REPLICATIONS = 10  # Of the methods that are only points of reference.
LEVEL = 0.998  # So five looks at a cell miss its lead at most once in a hundred times.
TIE = 1.0  # In points.

type Parts = Iterable[tuple[Study, Sequence[int]]]
type Runs = Mapping[int, tuple[Study, int]]  # By cell, with the replications.
type Tables = Callable[[Runs], dict[int, pd.DataFrame]]


def leads(
    results: pd.DataFrame,
    by: Names,
    measure: str = "test_rate",
    *,
    of: str = NETWORK,
    over: str = CLASSICAL,
    unit: str | None = None,
) -> pd.DataFrame:
    """Give one method's lead over another on the same samples, and call it.

    Parameters
    ----------
    results : DataFrame
    by : str or list of str
        The columns that name a row of the answer. Its cells have equal weight.
    measure : str
        The column to compare. For Brier's score a lead is a lower score.
    of, over : str
        The two methods.
    unit : str, optional
        A column, such as ``data``, each of whose levels is to be one observation.

    Returns
    -------
    DataFrame
        The ``lead`` in points, its 99.8% interval from ``low`` to ``high``, the
        ``count`` of pairs, and the ``outcome``. That is "tie" if the interval lies
        within a point of zero, and else "win", "loss" or, if it holds zero,
        "undecided".
    """
    by, subject = as_list(by), {}
    require_columns(results, ["method", measure])
    rows = results[results["method"].isin([of, over])]
    if unit:
        each = paired_differences(rows, [*by, unit], over, measure)["mean"]
        rows = pd.concat({of: each, over: 0 * each}, names=["method"]).droplevel(-1)
        rows, subject = rows.rename(measure).reset_index(), {"subject": unit}
    found = paired_differences(rows, by, over, measure, level=LEVEL, **subject)
    lead = found["mean"] * (100 if better_end(measure) == "max" else -100)
    margin = 100 * (found["high"] - found["mean"])
    calls = {"tie": lead.abs() + margin <= TIE, "win": lead > margin}
    calls["loss"] = lead < -margin
    table = pd.DataFrame({"lead": lead, "low": lead - margin, "high": lead + margin})
    outcome = np.select(list(calls.values()), list(calls), "undecided")
    table = table.assign(count=found["count"], outcome=outcome)
    return table.droplevel("method") if by else table


def wins_from(cells: pd.DataFrame) -> pd.Series:
    """Give the least size from which a row of `leads` has only wins, or else NaN.

    The last level of the index is the size.
    """
    outcome = cells["outcome"].unstack().reindex(cells.index.droplevel(-1).unique())
    later = outcome.iloc[:, ::-1]  # A size that was not run breaks no run of wins.
    unbroken = (later.eq("win") | later.isna()).cummin(axis=1) & later.notna()
    return (unbroken * unbroken.columns).where(unbroken).min(axis=1)


@dataclass(frozen=True)
class Extension:
    """One of our studies. A cell's two rivals run until a look decides between them.

    Attributes
    ----------
    parts : callable
        Gives each `Study` that it is made of, with the replications at its looks.
    label : callable
        Turns a cell's levels into the first columns of its rows.
    inputs : object
        What its parts read besides code. The cache is keyed by it too.
    """

    parts: Callable[[], Parts]
    label: Callable[..., dict[str, Any]] = dict
    inputs: Any = None

    def run(
        self,
        replications: int = REPLICATIONS,
        seed: int = SEED,
        n_jobs: int | None = None,
        *,
        cache: str | os.PathLike[str] | None = None,
        rivals: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """Return the results, with at most `replications` in a cell.

        `rivals` has classifiers to run as "Classical" or "Tuned NN" in place of ours.
        The other methods are then left out. The rest is as for `twogroup.run`.
        """
        check_settings(replications, seed, n_jobs)
        if set(rivals := dict(rivals or {})) - set(RIVALS):
            raise ValueError(f"rivals may have only the labels {RIVALS}.")
        with TemporaryDirectory() as scratch:  # So that a look resumes the last.
            folder, metrics = cache or scratch, resolve(METRICS)

            def tables(runs: Runs) -> dict[int, pd.DataFrame]:
                asked = [Request(s, n, seed, metrics) for s, n in runs.values()]
                found = results_of(asked, n_jobs, folder)
                return dict(zip(runs, found, strict=True))

            compute = partial(self._table, tables, replications, rivals)
            return Cache(folder).whole((self, replications, seed, rivals), compute)

    def _table(
        self, tables: Tables, most: int, rivals: Mapping[str, Any]
    ) -> pd.DataFrame:
        pair = {label: CONTESTANTS[label] for label in RIVALS} | dict(rivals)
        labels, looks, waiting, others = {}, {}, {}, {}
        for k, (study, levels, planned) in enumerate(_cells(self.parts())):
            cell = partial(replace, study, factors={f: [levels[f]] for f in levels})
            labels[k], waiting[k] = self.label(**levels), cell(methods=pair)
            looks[k] = sorted({min(look, most) for look in planned})
            if not rivals:
                rest = {m: own for m, own in study.methods.items() if m not in pair}
                others[k] = cell(methods=rest), min(most, OTHERS_REPLICATIONS)
        found: dict[int, pd.DataFrame] = {}
        while waiting:
            found |= tables({k: (waiting[k], looks[k].pop(0)) for k in waiting})
            unfinished = {k: found[k] for k in waiting if looks[k]}
            waiting = {k: waiting[k] for k in _undecided(unfinished)}
        rows = pd.concat(
            table.loc[:, "method":].assign(cell=k)
            for k, table in [*found.items(), *tables(others).items()]
        )
        labelled = pd.DataFrame(labels.values()).join(rows.set_index("cell"))
        return labelled.reset_index(drop=True)


def _cells(parts: Parts) -> Iterator[tuple[Study, dict[str, Any], Sequence[int]]]:
    for study, looks in parts:
        for values in product(*study.factors.values()):
            yield study, dict(zip(study.factors, values, strict=True)), looks


def _undecided(tables: Mapping[int, pd.DataFrame]) -> list[int]:
    if not tables:
        return []
    rows = pd.concat(tables, names=["cell"], join="inner").reset_index("cell")
    return leads(rows, "cell").query("outcome == 'undecided'").index.tolist()
