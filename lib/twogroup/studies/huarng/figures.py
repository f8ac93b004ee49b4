"""Huarng's figure, its interactive form, and the paper's names for the factors."""

import re
from html import escape
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from twogroup import plots, summarise
from twogroup.studies import huarng
from twogroup.studies.interactive import Explorer

HUARNG_NAMES = {"shift": "MEAN", "dispersion": "LAMBDA"}


def huarng_panels(
    results: pd.DataFrame, bayes: pd.Series | None = None, metric: str = "rate"
) -> Figure:
    """Plot test means against LAMBDA: a row per distribution, and a column per MEAN.

    The `results` have the factors ``distribution``, ``shift`` and ``dispersion``, and
    the column drawn is ``test_<metric>``. `bayes` comes from `tables.bayes_rates` by
    those three, and is drawn only for the hit rate.
    """
    response = f"test_{metric}"
    by = ["distribution", "shift", "dispersion", "method"]
    summary = summarise(results, by, response)
    rows, columns = (summary.index.unique(name) for name in by[:2])
    shape, size = (len(rows), len(columns)), (plots.WIDTH, 2.6 * len(rows) + 0.6)
    figure = plt.figure(figsize=size, layout="constrained")
    axes = figure.subplots(*shape, sharex=True, sharey=True, squeeze=False)
    for (distribution, shift), panel in summary.groupby(by[:2], observed=True):
        ax = axes[rows.get_loc(distribution), columns.get_loc(shift)]
        plots.curves(ax, panel, "dispersion", log=True)
        if bayes is not None and metric == "rate":
            best = bayes.sort_index().loc[distribution, shift]
            plots.bayes_line(ax, best, best.index)
        ax.set_title(f"{plots.as_written(distribution)}, MEAN = {shift:g}")
        ax.set(xlabel="LAMBDA", ylabel=plots.axis_label(response))
        ax.label_outer()
    plots.legend(figure)
    return figure


def huarng_names(table: pd.DataFrame) -> pd.DataFrame:
    """Call ``shift`` and ``dispersion`` what Huarng et al. do: MEAN and LAMBDA.

    It renames them in the headings of a table, and in the terms of an analysis of
    variance. No other function renames a factor.

    Examples
    --------
    >>> table = pd.DataFrame({"shift": [0.5]}, index=["dispersion × method"])
    >>> huarng_names(table)
                     MEAN
    LAMBDA × method   0.5
    """

    def rename(label: Any) -> Any:
        if not isinstance(label, str):
            return label
        return re.sub(r"\w+", lambda word: HUARNG_NAMES.get(word[0], word[0]), label)

    renamed = table.rename(index=rename, columns=rename)
    return renamed.rename_axis(index=rename, columns=rename)


JUDGED = [claim for claim in huarng.CLAIMS if claim.study == "huarng"]
SPREAD = "H2_estimate", "H2_low", "H2_high"


def referee(crossed: pd.DataFrame, means: pd.DataFrame) -> Explorer:
    """Show F, the verdicts and the paper's four figures, under any of its choices.

    The two tables come from `studies.multiverse_with_means`, for "huarng".
    """
    shown = [*huarng.CHOICES, *(claim.id for claim in JUDGED), "all_findings", *SPREAD]
    kind = np.where(crossed["fair"], "A fair reading.", "Departs from the paper.")
    outcomes = crossed[shown].round(4).assign(kind=kind)
    means = means.assign(rate=(100 * means["rate"]).round(1))
    methods = pd.DataFrame({"method": list(huarng.HUARNG.methods)})
    verdicts = (
        f'<li><span class="badge-{{{c.id}}}">{{{c.id}}}</span> '
        f"<span>{c.id}. {escape(c.claim)}</span></li>"
        for c in JUDGED
    )
    fits = {f"Fit {name}": fit for name, fit in huarng.BEST_FITS.items()}
    return Explorer._designed(
        "referee",
        {"outcomes": outcomes, "means": means, "methods": methods},
        huarng.CHOICES,
        presets={"Our reading": {}} | fits,
        verdicts=f"<ul>{''.join(verdicts)}</ul>",
        published=huarng.PUBLISHED_F,
        lowest=5 * np.floor(means["rate"].min() / 5),
    )
