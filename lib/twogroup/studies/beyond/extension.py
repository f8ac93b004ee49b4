"""How one of our own studies is run, look by look, and how a lead is called."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from twogroup import BayesRule, Study, paired_differences
from twogroup.analysis.columns import Names, as_list, better_end, require_columns
from twogroup.checks import check_choice, check_settings
from twogroup.comparing import CONTESTANTS, METRICS
from twogroup.defaults import REPLICATIONS, SEED, Folder
from twogroup.simulation.cache import Cache
from twogroup.simulation.metrics import resolve
from twogroup.simulation.plan import Request
from twogroup.simulation.runner import results_of

CLASSICAL, NETWORK = RIVALS = "Classical", "Tuned NN"
SIMULATED = CONTESTANTS | {"Bayes": BayesRule()}
OTHERS_REPLICATIONS = 10  # Of the methods that are only points of reference.
LEVEL = 0.998  # So five looks at a cell miss its lead at most once in a hundred times.
TIE = 1.0  # In points.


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
    for name, method in ("of", of), ("over", over):
        check_choice(name, method, results["method"].unique().tolist())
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
    studies : list of Study
        What it is made of.
    looks : list of int, or callable
        The replications at each look, or a function of a cell's levels that gives
        them. A cell with no look is left out, and may be one that cannot be run.
    label : callable
        Turns a cell's levels into the first columns of its rows.
    inputs : object
        What its studies read besides code. The cache is keyed by it too.
    """

    studies: Sequence[Study]
    looks: Sequence[int] | Callable[..., Sequence[int]]
    label: Callable[..., dict[str, Any]] = dict
    inputs: Any = None

    def run(
        self,
        replications: int = REPLICATIONS,
        seed: int = SEED,
        n_jobs: int | None = None,
        *,
        cache: Folder | None = None,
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
            folder = cache or scratch
            compute = partial(self._table, replications, seed, n_jobs, folder, rivals)
            return Cache(folder).whole((self, replications, seed, rivals), compute)

    def _table(self, most: int, seed: int, n_jobs: Any, cache: Any, rivals: Any) -> Any:
        def tables(runs: Mapping[int, tuple[Study, int]]) -> dict[int, pd.DataFrame]:
            asked = [Request(s, n, seed, resolve(METRICS)) for s, n in runs.values()]
            return dict(zip(runs, results_of(asked, n_jobs, cache), strict=True))

        pair = {label: CONTESTANTS[label] for label in RIVALS} | rivals
        labels, looks, waiting, others = {}, {}, {}, {}
        cells = [(study, own) for study in self.studies for own in study.combinations()]
        for k, (study, levels) in enumerate(cells):
            planned = self.looks(**levels) if callable(self.looks) else self.looks
            if not planned:
                continue
            cell = partial(replace, study, factors={f: [levels[f]] for f in levels})
            labels[k], waiting[k] = self.label(**levels), cell(methods=pair)
            looks[k] = sorted({min(look, most) for look in planned})
            if not rivals:
                rest = {m: own for m, own in study.methods.items() if m not in pair}
                others[k] = cell(methods=rest), min(most, OTHERS_REPLICATIONS)
        found: dict[int, pd.DataFrame] = {}
        while waiting:
            found |= tables({k: (waiting[k], looks[k].pop(0)) for k in waiting})
            if not (going := {k: found[k] for k in waiting if looks[k]}):
                break
            rows = pd.concat(going, names=["cell"], join="inner").reset_index("cell")
            undecided = leads(rows, "cell").query("outcome == 'undecided'").index
            waiting = {k: waiting[k] for k in undecided}
        rows = pd.concat(
            table.loc[:, "method":].assign(cell=k)
            for k, table in [*found.items(), *tables(others).items()]
        )
        labelled = pd.DataFrame(labels.values(), [*labels]).join(rows.set_index("cell"))
        return labelled.reset_index(drop=True)
