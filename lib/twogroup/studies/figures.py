"""Showing verdicts, and how they vary over a paper's readings."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from twogroup.plots import GROUP_COLORS, WIDTH, as_written, look
from twogroup.tables import listing
from . import CHOICES
from .readings import TRAININGS

#: The colour of each verdict.
VERDICT_COLORS = {
    "holds": "#9CCBE8",
    "mixed": "#F7E08A",
    "fails": "#E59A7A",
    "undecided": "#DDDDDD",
}
CHOICE_WORDS = {
    choice: choice.replace("_", " ").capitalize()
    for choices in CHOICES.values()
    for choice in choices
} | {"qda": "QDA", "osd": "OSD", "second_mean": "Group 2's mean", "k": "Neighbours"}
TRAINING_WORDS = {option: own.name.lower() for option, own in TRAININGS.items()}
OPTION_WORDS = {
    "lognormal": {"moments": "ours", "exp": "alternative"},
    "osd": {"normalised": "ours", "bounded": "bounded weights", "msd": "MSD"},
    "transform": {"logit": "empirical logit"},
    "network": TRAINING_WORDS | {f"{h} hidden": f"{h} hidden nodes" for h in (3, 4)},
    "training": TRAINING_WORDS,
}


def choice_names(table: pd.DataFrame) -> pd.DataFrame:
    """Put the choices of `studies.multiverse`, and their options, into words.

    Examples
    --------
    >>> choice_names(pd.DataFrame({"osd": ["bounded"]}))
                   OSD
    0  bounded weights
    """
    return table.replace(OPTION_WORDS).rename(index=CHOICE_WORDS, columns=CHOICE_WORDS)


def specification_curve(
    table: pd.DataFrame, outcomes: Mapping[str, str], choices: Sequence[str]
) -> Figure:
    """Plot outcomes over combinations of choices, with the choices marked beneath.

    `table` has a row per combination, as from `studies.multiverse`, and the first is
    picked out. `outcomes` gives an axis label for each column to plot, and the rows are
    sorted by the first of those. `choices` lists the columns to mark.
    """
    options = [(choice, o) for choice in choices for o in table[choice].unique()]
    heights = [1.5] * len(outcomes) + [0.15 * len(options)]
    figure, (*panels, marks) = plt.subplots(
        len(heights), figsize=(WIDTH, sum(heights) + 0.7), sharex=True,
        height_ratios=heights, layout="constrained",
    )  # fmt: skip
    place = table[next(iter(outcomes))].rank(method="first").to_numpy()
    for ax, (column, label) in zip(panels, outcomes.items(), strict=True):
        values = table[column].to_numpy()
        ax.plot(place, values, ".", color="0.35", markersize=3)
        ax.plot(place[0], values[0], ls="", **look("NN") | {"label": "Our reading"})
        ax.set_ylabel(label)
    for row, (choice, option) in enumerate(options):
        color = GROUP_COLORS[list(choices).index(choice) % 2]
        taken = place[table[choice] == option]
        marks.vlines(taken, row - 0.4, row + 0.4, color, lw=0.7)
    marks.set_yticks(range(len(options)), [as_written(f"{c}: {o}") for c, o in options])
    marks.tick_params(axis="y", length=0, labelsize=8)
    marks.set(xlabel="Combinations, in order", ylim=(len(options) - 0.4, -0.6))
    return figure


def tally(verdicts: pd.Series) -> str:
    """Count verdicts in prose.

    Examples
    --------
    >>> tally(pd.Series(["holds", "mixed", "holds"]))
    '2 hold and 1 is mixed'
    """
    wording = {
        "holds": ("holds", "hold"),
        "mixed": ("is mixed", "are mixed"),
        "fails": ("fails", "fail"),
        "undecided": ("is undecided", "are undecided"),
    }
    counts = {verdict: int((verdicts == verdict).sum()) for verdict in wording}
    return listing(f"{n} {wording[v][n > 1]}" for v, n in counts.items() if n)
