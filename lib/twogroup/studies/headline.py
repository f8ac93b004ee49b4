"""The book's answer for the papers' 24 settings, as a table and as one figure."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from twogroup import plots
from . import STUDIES, claims

__all__ = ["figure", "standings"]

COLUMNS = ["lead", "outcome", "train_lead", "train_outcome"]
KINDS = {
    "equal": "Normal groups, same spread",
    "unequal": "Normal groups, unlike spreads",
    "exponential": "Skewed groups (exponential)",
    "normal": "Normal groups",
    "lognormal": "Skewed groups (lognormal)",
}
TITLES = {
    "comparison": "Patuwo's question\n(2 variables)",
    "huarng": "Huarng's study\n(4 variables, 50 rows)",
}


def standings(evidence: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Give the network's lead and outcome in each setting, named in plain words.

    `evidence` has the results of "comparison" and "huarng", as from `studies.evidence`.
    The table is indexed by ``study``, ``groups`` and ``setting``. It has the ``lead``
    and ``outcome`` of `claims.standings`, and ``train_lead`` and ``train_outcome``.
    """
    parts = {}
    for name in TITLES:
        factors = STUDIES[name].factors
        test = claims.standings(evidence[name], list(factors))
        train = claims.standings(evidence[name], list(factors), rate="train_rate")
        cells = pd.MultiIndex.from_product(list(factors.values()))
        words = [(KINDS[kind], _setting(*levels)) for kind, *levels in cells]
        both = test.join(train.add_prefix("train_")).loc[cells, COLUMNS]
        parts[name] = both.set_axis(pd.MultiIndex.from_tuples(words))
    return pd.concat(parts, names=["study", "groups", "setting"])


def figure(table: pd.DataFrame) -> Figure:
    """Plot the leads of `standings`, with a row for each setting."""
    figure = plt.figure(figsize=(plots.WIDTH, 4.9), layout="constrained")
    axes = figure.subplots(1, 2, sharex=True)
    style = plots.look("NN") | {"ls": "", "mew": 1}
    hollow = style | {"mfc": "white"}
    for ax, (name, title) in zip(axes, TITLES.items(), strict=True):
        own = table.loc[name]
        kind, kinds = pd.factorize(own.index.get_level_values("groups"))
        y = np.arange(len(own)) + 1.3 * kind  # Leaves a line for each kind's heading.
        ax.axvline(0, color="black", lw=0.8)
        ax.hlines(y, own["lead"], own["train_lead"], color="0.8")
        ax.plot(own["train_lead"], y, **hollow | {"label": "On the training rows"})
        ax.plot(own["lead"], y, **style | {"label": "On new rows"})
        for k, heading in enumerate(kinds):
            ax.text(
                0.02, y[kind == k][0] - 0.8, heading, weight="bold", size="small",
                transform=ax.get_yaxis_transform(), backgroundcolor="white",
            )  # fmt: skip
        ax.spines.left.set_visible(False)
        ax.tick_params(axis="y", length=0)
        ax.set_yticks(y, own.index.get_level_values("setting"))
        ax.set(title=title, xlabel="← worse    better →", ylim=(y[-1] + 0.7, -1.3))
    measure = "The network against the best classical method (percentage points)"
    figure.supxlabel(measure, size="medium")
    plots.legend(figure)
    return figure


def _setting(*levels: float) -> str:
    if len(levels) == 1:
        return f"{levels[0]} training rows"
    shift, dispersion = levels
    spread = "equal variances" if dispersion == 1 else f"variances 1 : {dispersion}"
    return f"{'close' if shift < 1 else 'apart'}, {spread}"
