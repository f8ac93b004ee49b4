"""Any cell of any study: who wins, by how much, and how surely."""

import warnings
from collections.abc import Mapping
from itertools import product
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd

from twogroup.studies import STUDIES, claims
from . import Explorer

MEASURES = ("rate", "balanced_rate", "auc", "brier")
# These columns of our own studies describe a cell, and choose none.
REMARKS = ["paper", "kind", "bayes_rate", "family", "new"]
# The papers have two names for the kind of population, and one menu serves both.
ONE_NAME = {"distribution": "problem"}


def settings(evidence: Mapping[str, pd.DataFrame]) -> Explorer:
    """Show each method's mean and its `claims.standings` in any cell.

    `evidence` has results tables by the names of their studies, "huarng" among them.
    The columns before ``method`` are the factors. A table with the column ``setting``
    holds cells of other studies, and is looked up by their factors. The Bayes rule is
    left out, since it knows the population.
    """
    tables = []
    factors: dict[str, None] = {}
    for study, results in evidence.items():
        results = results[results["method"] != "Bayes"]
        levels = _levels(results.drop(columns=REMARKS, errors="ignore"))
        factors |= dict.fromkeys(levels)
        for measure, part in product(MEASURES, ["test", "train"]):
            if (rate := f"{part}_{measure}") in results:
                own = _standings(results, list(levels.index.names), rate).join(levels)
                tables.append(own.assign(study=study, measure=measure, part=part))
    table = pd.concat(tables, ignore_index=True)
    # Beyond the papers, a cell may have too few replications to show a tie.
    short = (table["outcome"] == "tie") & ~table["study"].isin(list(STUDIES))
    table.loc[short | table["outcome"].isna(), "outcome"] = "undecided"
    table.loc[(table["low"] == 0) & (table["high"] == 0), "outcome"] = "same"
    return Explorer._designed(
        "settings",
        {"standings": table, "best": table[table["place"] == 0]},
        ["study", *sorted(factors, key=lambda name: name == "n"), "measure", "part"],
    )


def _levels(results: pd.DataFrame) -> pd.DataFrame:
    """List what the menus choose a cell by, indexed by the table's own factors."""
    cell = results.columns[: results.columns.get_loc("method")].tolist()
    cells = results.drop_duplicates(cell).set_index(cell, drop=False)
    if "setting" not in cell:
        return cells[cell].rename(columns=ONE_NAME)
    named = (parse_qsl(sample.partition("#")[0]) for sample in cells["sample"])
    levels = [
        {ONE_NAME.get(k, k): v if v.isalpha() else float(v) for k, v in pairs}
        for pairs in named
    ]
    return pd.DataFrame(levels, cells.index)


def _standings(results: pd.DataFrame, cell: list[str], rate: str) -> pd.DataFrame:
    """Give every method's mean and standing in each cell, from best to worst."""
    results = results.dropna(subset=rate)
    if rate.endswith("_brier"):
        results = results.assign(**{rate: 1 - results[rate]})
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is no rival there")
        standings = {
            method: claims.standings(results, cell, method, rate, best="max")
            for method in results["method"].unique()
        }
    means = 100 * results.groupby(["method", *cell])[rate].mean()
    table = pd.concat(standings, names=["method"]).assign(mean=means)
    table = table.dropna(subset="mean").reset_index("method")
    table = table.sort_values("mean", ascending=False, kind="stable")
    table = table.replace([-np.inf, np.inf], np.nan)  # JSON has no infinity.
    return table.round(4).assign(place=table.groupby(cell).cumcount())
