"""Reruns that try to overturn the map.

They take about as long as the whole book, which therefore reads their stored leads.
"""

from typing import Any

import numpy as np
import pandas as pd

from twogroup import LogitDiscriminant, TunedClassicalRule, TunedNetwork
from twogroup.arrays import Flags, Floats
from twogroup.checks import check_choice
from twogroup.classifiers.base import LogOddsClassifier, log_prior_odds
from twogroup.classifiers.scaling import scale_inputs
from twogroup.defaults import RECORD, SEED
from .extension import CLASSICAL, NETWORK, leads
from .problems import Clusters
lazy from . import STUDIES, map_cells

FILE = RECORD / "challenges.csv"
MOST = 40  # Replications in a cell.


class KernelDiscriminant(LogOddsClassifier):
    """The Bayes rule for normal bumps of this `width` around the standardised rows."""

    def __init__(self, width: float = 1) -> None:
        self.width = width

    def learn(self, X: Floats, t: Flags) -> None:
        self.scaling_, Z = scale_inputs(X)
        self.groups_ = [Clusters(Z.T[own], self.width) for own in (~t, t)]
        self.log_prior_odds_ = log_prior_odds(None, t)

    def discriminant(self, X: Floats) -> Floats:
        Z = self.scaling_(X).T
        first, second = (group.log_density(Z) for group in self.groups_)
        return self.log_prior_odds_ + second - first


class AdditiveLogit(LogitDiscriminant):
    """The logit in which each variable's slope may change at its two tertiles."""

    def learn(self, X: Floats, t: Flags) -> None:
        self.knots_ = np.quantile(X, [1 / 3, 2 / 3], axis=0)
        super().learn(self._bent(X), t)

    def discriminant(self, X: Floats) -> Floats:
        return super().discriminant(self._bent(X))

    def _bent(self, X: Floats) -> Floats:
        return np.hstack([X, *(np.maximum(X, knots) for knots in self.knots_)])


class FlexibleClassicalRule(TunedClassicalRule):
    """`TunedClassicalRule`, with five more candidates that assume less."""

    def candidates(self) -> dict[str, Any]:
        kernels = {f"kernels of {w}": KernelDiscriminant(w) for w in (0.15, 0.4, 1)}
        additive = {f"additive, decay {d}": AdditiveLogit(d) for d in (5, 0.5)}
        return super().candidates() | kernels | additive


#: What each rerun gives to `Extension.run`. It keeps the book's seed unless it has one.
CHALLENGES: frozendict[str, dict[str, Any]] = frozendict(
    {
        "Another seed": {"seed": SEED + 1, "rivals": {NETWORK: TunedNetwork()}},
        "A wider network": {"rivals": {NETWORK: TunedNetwork(rectified=128)}},
        "A stronger classical side": {"rivals": {CLASSICAL: FlexibleClassicalRule()}},
    }
)


def rerun(challenge: str, replications: int = MOST, **settings: Any) -> pd.DataFrame:
    """Give the map's cells and the papers' settings under one of `CHALLENGES`."""
    check_choice("challenge", challenge, CHALLENGES)
    settings, studies = CHALLENGES[challenge] | settings, ("today", "problems", "real")
    results = {name: STUDIES[name].run(replications, **settings) for name in studies}
    papers = results["today"].rename(columns={"setting": "problem"})
    papers = leads(papers.assign(kind="The papers", n=0), ["kind", "problem", "n"])
    return pd.concat([map_cells(results), papers])


def stored() -> pd.DataFrame:
    """Give the release's result of each `rerun`. The papers' settings have ``n`` 0."""
    return pd.read_csv(FILE, index_col=["challenge", "kind", "problem", "n"])


def store() -> None:
    """Run every challenge, and rewrite the record of their leads."""
    found = {name: rerun(name, n_jobs=-1) for name in CHALLENGES}
    pd.concat(found, names=["challenge"]).round(3).to_csv(FILE, lineterminator="\n")
