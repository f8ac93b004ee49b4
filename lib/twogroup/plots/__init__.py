"""Figures in the book's style. A method has one colour and one marker throughout."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from twogroup.analysis.columns import describe, is_rate, require_columns, scale_of
from twogroup.arrays import Floats
lazy from twogroup.sources.base import Sample
lazy from twogroup.studies.figures import VERDICT_COLORS, specification_curve
lazy from twogroup.studies.huarng.figures import huarng_panels
lazy from twogroup.studies.patuwo.figures import patuwo_panels

#: The width of the text, on the site and in the PDF, in inches.
WIDTH = 7.5

_LOOKS = tomllib.loads(Path(__file__).with_name("looks.toml").read_text())
#: The colour of each of the book's methods.
COLORS = {method: color for method, (color, _) in _LOOKS.items()}
#: The colours of groups 1 and 2.
GROUP_COLORS = ("#6B6B6B", "#7B5CC4")
#: The markers of groups 1 and 2.
GROUP_MARKERS = ("o", "^")
# For other methods: purple, then Tol's muted colours. There is one marker more than
# there are colours, so that no pair recurs before all have been used.
_OTHER_COLORS = [
    "#7B5CC4", "#999933", "#882255", "#44AA99", "#332288", "#CC6677", "#117733"
]  # fmt: skip
_OTHER_MARKERS = ["p", "<", "d", (4, 1, 0), ">", "h", (6, 1, 0), (3, 1, 180)]
_others: dict[str, int] = {}


def use_style() -> None:
    """Set the look of all later figures. They stay white, also on a dark page."""
    plt.style.use(Path(__file__).with_name("book.mplstyle"))


def look(method: str) -> dict[str, Any]:
    """Return the ``color``, ``marker`` and ``label`` that draw a method.

    A method of your own takes the next free colour and marker when it is first drawn,
    and keeps them in every later figure. Its label is shown as it is written.

    Examples
    --------
    >>> look("LDA")
    {'color': '#0072B2', 'marker': 'o', 'label': 'LDA'}
    """
    color, marker = _LOOKS.get(method) or _spare_look(method)
    return {"color": color, "marker": marker, "label": as_written(method)}


def _spare_look(method: str) -> tuple[str, Any]:
    k = _others.setdefault(method, len(_others))
    fresh = k < len(_OTHER_COLORS) * len(_OTHER_MARKERS)
    marker = _OTHER_MARKERS[k % len(_OTHER_MARKERS)] if fresh else f"${k + 1}$"
    return _OTHER_COLORS[k % len(_OTHER_COLORS)], marker


def points(ax: Axes, sample: Sample, size: float = 14) -> None:
    """Scatter a sample of two variables, by group.

    Parameters
    ----------
    ax : Axes
    sample : (X, t)
        As `Population.sample` gives: `t` is true for the rows of group 2.
    size : float
        The area of a marker, in square points.
    """
    X, t = np.asarray(sample[0]), np.asarray(sample[1])
    if not np.isin(t, [0, 1]).all():
        raise ValueError("t must be true for group 2 and false for group 1.")
    for j in (0, 1):
        ax.scatter(
            X[t == j, 0], X[t == j, 1], size, GROUP_COLORS[j], marker=GROUP_MARKERS[j],
            edgecolors="white", linewidths=0.08 * size**0.5, label=f"Group {j + 1}",
        )  # fmt: skip
    ax.set(xlabel="$x_1$", ylabel="$x_2$")


def surface(
    ax: Axes, function: Callable[[Floats], Floats], steps: int = 200
) -> tuple[Floats, Floats, Floats]:
    """Evaluate a function of rows over the present limits of `ax`.

    Returns
    -------
    x, y, values : arrays of shape (steps, steps)
        The first arguments of Matplotlib's ``contour``.
    """
    x, y = np.meshgrid(
        np.linspace(*ax.get_xlim(), steps), np.linspace(*ax.get_ylim(), steps)
    )
    return x, y, function(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)


def boundary(
    ax: Axes, score: Callable[[Floats], Floats], method: str, shade: bool = False
) -> None:
    """Draw a rule's boundary over the present limits of `ax`.

    Parameters
    ----------
    ax : Axes
    score : function
        Of rows of two variables, and positive for group 2: a fitted classifier's
        ``decision_function``. That of a `BayesRule` follows the priors.
    method : str
        The label, which sets the colour and the dashes.
    shade : bool
        Whether to shade the side of group 2.
    """
    x, y, scores = surface(ax, score)
    scores = np.clip(scores, -1e6, 1e6) - 1e-12  # Finite, and a tie is in group 1.
    style = look(method)
    # A boundary has no markers, so dots tell apart the methods that share a colour.
    dots = _others.get(method, 0) // len(_OTHER_COLORS)
    plain = "--" if method == "Bayes" else "-"
    dashes: Any = (0, (5, 1, *(1, 1) * dots)) if dots else plain
    if shade:
        ax.contourf(x, y, scores, [0, np.inf], colors=[GROUP_COLORS[1]], alpha=0.12)
    ax.contour(
        x, y, scores, [0], colors=[style["color"]], linestyles=[dashes], linewidths=1.5
    )
    ax.add_line(Line2D([], [], color=style["color"], ls=dashes, label=style["label"]))


def curves(
    ax: Axes,
    table: pd.DataFrame,
    x: str,
    log: bool = False,
    percent: bool | None = None,
) -> None:
    """Plot each method's mean against a factor, with Monte Carlo error bars.

    Parameters
    ----------
    ax : Axes
    table : DataFrame
        With one row for each level of `x` and each ``method``. The bars of
        `paired_differences` are its intervals; those of `summarise` reach 1.96
        standard errors.
    x : str
        The factor. Levels that are text are spaced evenly, in their order.
    log : bool
        Whether numeric levels get a logarithmic axis.
    percent : bool, optional
        Whether to multiply by 100. By default, only a rate is.
    """
    rows, scale = table.reset_index(), scale_of(table, percent)
    key = list(dict.fromkeys([x, "method"]))
    require_columns(rows, [*key, "mean", "mean_se"])
    if len(repeated := rows.loc[rows.duplicated(key), key]):
        raise ValueError(
            f"{len(repeated):,} of {len(rows):,} rows are repeated: "
            f"{describe(dict(repeated.iloc[0]))}. Select a level of each other factor."
        )
    levels = pd.Index(rows[x].unique().tolist())
    numeric = levels.dtype.kind in "iuf"
    at = np.array([level if numeric else as_written(level) for level in rows[x]])
    ax.xaxis.update_units(at)
    margin = rows["high"] - rows["mean"] if "high" in rows else 1.96 * rows["mean_se"]
    bars = scale * margin.where(margin < np.inf, 0)
    marks = np.column_stack([ax.convert_xunits(at), scale * rows["mean"], bars])
    for method in rows.dropna(subset="mean")["method"].unique():
        own = marks[rows["method"] == method]
        ax.errorbar(
            *own[own[:, 0].argsort()].T, markersize=4.5 if method in _LOOKS else 6,
            linewidth=2 if method == "NN" else 1.2, elinewidth=0.8, **look(method),
        )  # fmt: skip
    if numeric:
        if log:
            ax.set_xscale("log")
            ax.minorticks_off()
        ax.set_xticks(levels, [f"{level:,.10g}" for level in levels])


def bayes_line(ax: Axes, rate: float | Sequence[float], x: Any = None) -> None:
    """Draw the Bayes rate as a dashed line, in per cent.

    Parameters
    ----------
    ax : Axes
    rate : float or array
        A fraction, or one for each of `x`. Nothing is drawn for NaN.
    x : array, optional
        Levels, as for `curves`.
    """
    style: dict[str, Any] = {"color": "black", "ls": "--", "lw": 1, "label": "Bayes"}
    rates = 100 * np.asarray(rate, dtype=float)
    if np.isnan(rates).all():
        return
    if x is None:
        ax.axhline(rates.item(), **style)
    else:
        ax.plot([as_written(v) if isinstance(v, str) else v for v in x], rates, **style)


def legend(figure: Figure, columns: int = 8) -> None:
    """Put one legend, of everything labelled in any panel, above the figure.

    It has as many `columns` as fit, up to the number given.
    """
    entries: Mapping[str, Any] = {
        label: handle
        for ax in figure.axes
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    for ncols in range(min(columns, len(entries)), 0, -1):
        box = figure.legend(
            entries.values(), entries, loc="outside upper center", ncols=ncols,
            columnspacing=1.2, handletextpad=0.5,
        )  # fmt: skip
        if ncols == 1 or box.get_window_extent().width <= figure.bbox.width:
            break
        box.remove()


def axis_label(response: str) -> str:
    """Name a column of results, such as ``test_rate``, for an axis."""
    name = re.sub("^train_", "training_", response).replace("_", " ")
    unit = " (%)" if is_rate(response) else ""
    return as_written(name[:1].upper() + name[1:]) + unit


def as_written(text: object) -> str:
    """Escape a label, of which Matplotlib would read $ as maths, or hide a first _."""
    label = str(text).replace("$", r"\$")
    return f"\N{ZERO WIDTH SPACE}{label}" if label.startswith("_") else label


#: The axis label of each hit rate.
RATE_LABELS = {rate: axis_label(rate) for rate in ("train_rate", "test_rate")}
