"""What `compare` found, in sentences, a table and a figure."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import pandas as pd
from scipy import special
lazy import matplotlib.pyplot as plt
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from twogroup.analysis.summaries import paired_differences, summarise
lazy from twogroup import plots

MAJORITY, NETWORK = "Majority", "Tuned NN"
LOPSIDED = 1 / 3  # With a smaller group than this, the plain rate flatters every rule.
WORDS = {
    "rate": "rate of correct answers",
    "balanced_rate": "balanced rate",
    "auc": "AUC",
    "brier": "Brier's score",
}


class Answer:
    """The result of `compare`. Shown or printed, it is a few sentences.

    Attributes
    ----------
    results : DataFrame
        The rows, as `run` gives them, with the training size in ``n``.
    metric : str
        What the methods are ranked by: "rate", unless the smaller group has under a
        third of the rows. Then it is "auc", or "balanced_rate" if a method has no AUC.
    leader : str
        The method with the best mean of that at the largest size, however narrowly.
    """

    def __init__(self, results: pd.DataFrame, counts: Mapping[Any, int]) -> None:
        self.results, self._counts = results, counts
        self._last = results[results["n"] == results["n"].max()]
        self._share = min(counts.values()) / sum(counts.values())
        fitted = results[results["status"] != "failed"]
        ranking = "auc" if fitted["test_auc"].notna().all() else "balanced_rate"
        self.metric = ranking if self._share < LOPSIDED else "rate"
        self._column = f"test_{self.metric}"
        means = summarise(self._last, "method", self._column)["mean"]
        if means.isna().all():
            raise ValueError(
                "Every method failed at the largest size: see the warnings."
            )
        self.leader: str = means.idxmax()
        # The leader is picked after the event, so its leads allow for every pair.
        self._level = 1 - 0.05 / max(1, math.comb(len(means), 2))

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each method's scores at the largest size, by ``metric`` and ``method``.

        A ``score`` has its 95% interval from ``low`` to ``high``. The ``difference`` is
        the method's score minus the leader's, on the same blocks. Its interval, from
        ``difference_low`` to ``difference_high``, is 95% sure for all pairs at once.
        """
        parts = {}
        for metric in sorted(WORDS, key=lambda name: name != self.metric):
            column, kept = f"test_{metric}", ["mean", "low", "high"]
            scores = _scores(self._last, column)[kept].rename(columns={"mean": "score"})
            gaps = self._gaps(self._last, self.leader, column)[kept]
            gaps.columns = ["difference", "difference_low", "difference_high"]
            parts[metric] = scores.join(gaps).droplevel("n")
        return pd.concat(parts, names=["metric"])

    def plot(self) -> Figure:
        """Draw the learning curves, and each method's lead over the best one."""
        figure = plt.figure(figsize=(plots.WIDTH, 3.4), layout="constrained")
        left, right = figure.subplots(1, 2)
        _draw(left, _scores(self.results, self._column))
        name = WORDS[self.metric]
        left.set(ylabel=f"{name[0].upper()}{name[1:]} (%)", title="On new rows")
        rules = self.table.loc[self.metric, "score"].drop(MAJORITY, errors="ignore")
        if rules.count() > 1:
            rows = self.results[self.results["method"] != MAJORITY]
            _draw(right, self._gaps(rows, rules.idxmax(), self._column))
            style = plots.look(rules.idxmax())
            right.axhline(0, color=style["color"], lw=1.2)
            right.set(ylabel="Points", title=f"Lead over {style['label']}")
        else:
            right.remove()
        plots.legend(figure)
        return figure

    def __repr__(self) -> str:
        return "\n".join(textwrap.fill(text, 88) for text in self._sentences())

    def _gaps(self, rows: pd.DataFrame, base: str, column: str) -> pd.DataFrame:
        return paired_differences(rows, "n", base, column, level=self._level)

    def _sentences(self) -> Iterator[str]:
        (first, n_1), (second, n_2) = self._counts.items()
        yield f"{n_1:,} rows have the label {first!r}, and {n_2:,} have {second!r}."
        if self.metric != "rate":
            yield (
                "Always answering with the larger group is right "
                f"{1 - self._share:.0%} of the time, so the methods are ranked by "
                f"{WORDS[self.metric]}, for which chance gives 50%."
            )
        table = self.table.loc[self.metric].dropna(subset="score")
        rivals = table.drop(self.leader).sort_values("score", ascending=False)
        # Blocks that agree exactly give no interval, but the sign test still speaks.
        unanimous = 2.0 ** (1 - self._last["sample"].nunique()) < 1 - self._level
        ends = rivals["difference_high"].replace(math.inf, math.nan)
        beaten = ends.fillna(unanimous * rivals["difference"]) < -1e-12
        leads = {
            rival: _points(-row.difference, -row.difference_high, -row.difference_low)
            for rival, row in rivals.iterrows()
        }
        size = f"Trained on {self._last['n'].iloc[0]:,} rows"
        if MAJORITY in table.index and not beaten.get(MAJORITY, False):
            yield (
                f"{size}, no method is shown to do better, in {WORDS[self.metric]}, "
                "than always answering with the larger group. The variables may say "
                "little, or the rows may be too few to show it."
            )
            if MAJORITY in rivals.index:
                yield f"The nearest is {self.leader}, with a lead of {leads[MAJORITY]}."
        else:
            best = 100 * table.loc[self.leader]
            within = f" ({best.low:.1f} to {best.high:.1f})" * pd.notna(best.low)
            yield (
                f"{size}, {self.leader} has the best {WORDS[self.metric]} on new rows: "
                f"{best.score:.1f}%{within}."
            )
            for rival, lead in leads.items():
                yield (
                    f"It is ahead of {rival} by {lead}."
                    if beaten[rival]
                    else f"These rows cannot tell it from {rival}: its lead is {lead}."
                )
            yield from self._trend()
        yield "Brackets hold 95% intervals."
        failures = self.results.loc[self.results["status"] == "failed", "method"]
        for method, count in failures.value_counts().items():
            yield f"{method} failed in {count} fits, which are left out."

    def _trend(self) -> Iterator[str]:
        """Set the network beside its best rival, with the fewest rows too."""
        scores = self.table.loc[self.metric, "score"].dropna()
        rivals = scores.drop([MAJORITY, NETWORK], errors="ignore")
        first = self.results[self.results["n"] == self.results["n"].min()]
        if NETWORK in scores and len(rivals) and len(first) < len(self.results):
            gaps = self._gaps(first, rival := rivals.idxmax(), self._column)
            gap = gaps.xs(NETWORK, level="method").iloc[0]
            if pd.notna(gap["mean"]):
                lead = _points(gap["mean"], gap["low"], gap["high"])
                yield f"At {gap.name:,} rows, {NETWORK}'s lead over {rival} is {lead}."


def _scores(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """Give each size's and method's mean, with its 95% interval over the blocks."""
    table = summarise(rows, ["n", "method"], column)
    blocks = rows.dropna(subset=column).groupby(["n", "method"])["sample"].nunique()
    margin = special.stdtrit(blocks.reindex(table.index) - 1, 0.975) * table["mean_se"]
    return table.assign(low=table["mean"] - margin, high=table["mean"] + margin)


def _draw(ax: Axes, table: pd.DataFrame) -> None:
    """Draw the curves a little apart, so that no interval hides another."""
    rows, sizes = table.reset_index(), table.index.unique("n")
    place = rows["method"].factorize()[0]
    rows["n"] *= (sizes.max() / sizes.min()) ** (0.02 * (place - place.mean()))
    plots.curves(ax, rows, "n", log=True, percent=True)
    ax.set_xticks(sizes, [f"{n:,}" for n in sizes])
    ax.set_xlabel("Training rows")


def _points(lead: float, low: float, high: float) -> str:
    ends = f"{100 * low:z.1f} to {100 * high:z.1f}"
    margin = ends if math.isfinite(low) else "the same in every block"
    return f"{100 * lead:z.1f} points ({margin})".replace("-", "−")
