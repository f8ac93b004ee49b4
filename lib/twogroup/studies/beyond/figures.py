"""The map: the network's lead, by problem and sample size."""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import LinearSegmentedColormap, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from twogroup.plots import WIDTH
from .extension import wins_from

# Through white, from the colour of the classical rules to that of the network.
SHADES = LinearSegmentedColormap.from_list("lead", ["#0072B2", "white", "#D55E00"])
MARKS = {"win": "{:+z.1f}", "loss": "{:+z.1f}", "tie": "tie", "undecided": "{:+z.1f} ?"}
UNDECIDED: Any = {"hatch": "///", "hatchcolor": "#00000030", "fill": False, "lw": 0}
# For a reader who has only the figure.
TITLE = "The network's lead in percentage points. A tie's whole interval is within ±1."
GLOSSES = {
    "twonorm": "like spread (twonorm)",
    "ringnorm": "unlike spread (ringnorm)",
    "XOR": "chessboard (XOR)",
    "threenorm": "2 against 1 (threenorm)",
    "Ripley": "2 against 2 (Ripley)",
    "Hastie": "10 against 10 (Hastie)",
    "real data": "mean of the data sets",
}


def draw_map(cells: pd.DataFrame) -> Figure:
    """Draw `leads` by a kind, a problem and the training size, as `map_cells` gives."""
    rows = cells.index.droplevel(-1).unique()
    marks = [
        MARKS[outcome].format(lead).replace("-", "−")
        for lead, outcome in zip(cells["lead"], cells["outcome"], strict=True)
    ]
    grid = cells.assign(mark=marks).unstack().reindex(rows)
    height = 1 + 0.2 * len(rows)
    figure = plt.figure(figsize=(WIDTH, height), layout="none")
    ax = figure.add_axes((0.46, 0.55 / height, 0.42, 1 - 1 / height))
    sns.heatmap(
        grid["lead"], ax=ax, cmap=SHADES, norm=SymLogNorm(2, vmin=-60, vmax=60),
        annot=grid["mark"], fmt="", annot_kws={"size": 9, "color": "black"},
        xticklabels=[f"{n:,}" for n in grid["lead"]], linewidths=1, cbar=False,
        yticklabels=[GLOSSES.get(name, name) for _, name in rows],
    )  # fmt: skip
    for y, x in np.argwhere(grid["outcome"] == "undecided"):
        ax.add_patch(Rectangle((x, y), 1, 1, **UNDECIDED))
    ax.set(xlabel="Training rows", ylabel="")
    ax.xaxis.set(ticks_position="top", label_position="top")
    ax.tick_params(length=0)

    write = partial(ax.text, transform=ax.get_yaxis_transform(), va="center", size=9.5)
    kinds = rows.get_level_values(0)
    for y in np.flatnonzero(~kinds.duplicated()).tolist():
        write(-1.09, y + 0.5, kinds[y], weight="bold")
        ax.axhline(y, -1.09, 1.29, color="0.6", lw=0.6, clip_on=False)
    write(1.03, -1, "Network\nwins from")
    for y, n in enumerate(wins_from(cells)):
        write(1.03, y + 0.5, "–" if np.isnan(n) else f"{n:,.0f} rows")
    keys = [
        Patch(color=SHADES(0.8), label="Tuned network ahead"),
        Patch(color=SHADES(0.2), label="Tuned classical rule ahead"),
        Patch(**UNDECIDED, label="? Undecided"),
    ]
    figure.legend(
        handles=keys, title=TITLE, loc="lower center", ncols=3, borderaxespad=0
    )
    return figure
