"""The papers' claims, and the verdicts on them.

The criteria were fixed after pilot runs; they were not preregistered.
"""

import warnings
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from twogroup.analysis.columns import Names, as_list, better_end, require_columns
from twogroup.analysis.design import ROUNDING
from twogroup.checks import check_choice, refusal
from . import PAPERS, STUDIES
from .huarng import PUBLISHED_F, findings, published_size
from .readings import checked_names
from .verdicts import VERDICTS, CellClaim, Claim
from .verdicts.rates import Rates, highest_mean, simultaneous

__all__ = [
    "CLAIMS",
    "PUBLISHED_F",
    "VERDICTS",
    "CellClaim",
    "Claim",
    "findings",
    "leads",
    "published_size",
    "standings",
    "verdicts",
]

#: The claims by their ids.
CLAIMS = frozendict((claim.id, claim) for paper in PAPERS for claim in paper.CLAIMS)


def verdicts(
    evidence: Mapping[str, pd.DataFrame],
    transform: str = "arcsine",
    n_test: int | None = None,
    n_train: int | None = None,
) -> pd.DataFrame:
    """Give a row, with its verdict, to each claim whose study is in `evidence`.

    `evidence` has results tables by the names of their studies. Only the papers'
    methods count. The ANOVA's `transform` is "arcsine", "none" or "logit". The last
    needs `n_test` and `n_train`, if they are not the book's: it takes `n_train` for a
    method whose test rates are its training rates.

    `estimate`, `low` and `high` are in the row's `unit`. For a claim about cells they
    describe the least favourable `cell`; for H2 they are the median and the central
    99% of F. A verdict is `close` if moving the estimates by their margin of error (for
    H2, by the standard deviation of F) would change it, so that another seed might.
    """
    if not (isinstance(evidence, Mapping) and evidence):
        raise refusal("evidence", "a dict of study names and tables", evidence)
    checked_names("the studies", evidence, STUDIES)
    rows = []
    for (name, _), alike in groupby(CLAIMS.values(), lambda c: (c.study, c.among)):
        if name in evidence:
            study, claims = STUDIES[name], list(alike)
            sizes = n_train or study.n_train, n_test or study.n_test
            rates = claims[0].rates(evidence[name]).under(transform, *sizes)
            rows += [
                {k: getattr(claim, k) for k in ("id", "claim", "source", "criterion")}
                | {k: np.asarray(v).item() for k, v in claim.assess(rates).items()}
                for claim in claims
            ]
    table = pd.DataFrame(rows)
    return table.astype(dict.fromkeys(table.filter(regex="out_of|ing$"), "Int64"))


judge = verdicts  # The notebooks of release 1.1.0 call it by this name.


def leads(
    results: pd.DataFrame,
    cell: list[str],
    where: str = "",
    of: str = "NN",
    rate: str = "test_rate",
    best: str | None = None,
) -> Iterator[tuple[tuple[Any, ...], pd.Series]]:
    """Yield each cell's levels, and the lead of method `of` there by sample.

    Parameters
    ----------
    results : DataFrame
        A results table. Every other method in it is a rival.
    cell : list of str
        The study's factors.
    where : str, optional
        A pandas query that selects cells.
    of, rate : str
        The method, and the column to compare.
    best : {"max", "min"}, optional
        Which end of that column is better; a lead is positive towards it. Our metrics
        and scikit-learn's named scorers know this, and one of your own needs it.
    """
    cells, leads = _merits(results, cell, of, rate, best).leads(of, where)
    for levels, points in zip(cells.itertuples(False, None), leads, strict=True):
        numbers = pd.RangeIndex(1, len(points) + 1, name="replication")
        yield levels, pd.Series(points, numbers)


def standings(
    results: pd.DataFrame,
    cell: Names,
    of: str = "NN",
    rate: str = "test_rate",
    best: str | None = None,
) -> pd.DataFrame:
    """Say where a method wins, ties and loses against the best of the others.

    It wins a cell if the 99% interval of its lead is above zero, and loses if that is
    below. The intervals cover all the table's cells at once, by Bonferroni's rule. The
    arguments are as for `leads`.

    The table is indexed by `cell`. It has the ``lead`` in points, its interval from
    ``low`` to ``high``, the best ``rival``, and the ``outcome``: "win", "tie" or
    "loss", and missing where there is no interval.
    """
    rates = _merits(results, cell := as_list(cell), of, rate, best)
    if not (rivals := [name for name in rates.test if name != of]):
        raise ValueError(f"The results hold no rival for {of}.")
    for name in rivals:
        if absent := np.isnan(rates.test[name]).all(axis=-1).sum():
            message = f"{name} has no {rate} in {absent} cells, and is no rival there."
            warnings.warn(message, stacklevel=2)
    estimate, margin = simultaneous(rates.leads(of)[1])
    if rates.of_blocks:  # Blocks that agree exactly show nothing of the error.
        margin[margin < ROUNDING] = np.inf
    outcomes = estimate > margin, estimate < -margin, abs(estimate) <= margin
    strongest = highest_mean([rates.test[name] for name in rivals])[:, 0]
    return rates.cells.assign(
        lead=estimate,
        low=estimate - margin,
        high=estimate + margin,
        rival=[rivals[k] for k in strongest],
        outcome=np.select(outcomes, ["win", "loss", "tie"], np.array(None)),
    ).set_index(cell)


def _merits(
    results: pd.DataFrame, cell: list[str], of: str, column: str, best: str | None
) -> Rates:
    """Arrange a column as if it were the test rate, so that higher is better."""
    require_columns(results, ["method", column, *cell])
    check_choice("of", of, results["method"].unique().tolist())
    check_choice("best", best := best or better_end(column), ("max", "min"))
    merit = results[column] if best == "max" else -results[column]
    merits = results.assign(train_rate=np.nan, test_rate=merit)
    return Rates.of(merits, cell, "method")
