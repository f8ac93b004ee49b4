"""The kinds of claim that a paper can make, and the one engine that judges them.

A claim is judged on arrays, so one call serves a single table or thousands of variants.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from twogroup.analysis.columns import require_columns
from twogroup.arrays import Flags, Floats
from .rates import LEVEL, Differences, Rates, simultaneous, spread
from .small_studies import SmallStudies, small_studies

#: The verdicts that a claim can receive.
VERDICTS = ("holds", "mixed", "fails", "undecided")
FEWEST_STUDIES = 20


@dataclass(frozen=True, kw_only=True)
class Claim(ABC):
    """What a paper says, in our words; where it says so; and how we judge it.

    Attributes
    ----------
    id, claim, source, criterion : str
        As in ``claims.csv``.
    study : str
        The name of the study that tests it.
    methods : list of str
        The paper's methods. Any others in a table play no part.
    cell : list of str
        The columns that name a cell.
    among : str
        The column whose levels are compared within a cell.
    """

    id: str
    claim: str
    source: str
    criterion: str
    study: str
    methods: Sequence[str]
    cell: Sequence[str]
    among: str = "method"

    def rates(self, results: pd.DataFrame) -> Rates:
        """Take the rates that this claim is about from a results table."""
        require_columns(results, [self.among, *self.cell, "train_rate", "test_rate"])
        if lacking := sorted(set(self.methods) - set(results["method"].unique())):
            raise ValueError(
                f"The claim compares {', '.join(self.methods)}, but the results lack "
                f"{', '.join(lacking)}."
            )
        own = results[results["method"].isin(self.methods)]
        return Rates.of(own, self.cell, self.among)

    @abstractmethod
    def assess(self, rates: Rates) -> dict[str, Any]:
        """Return the verdict with its estimate, interval and counts."""


@dataclass(frozen=True, kw_only=True)
class Bound:
    """In every cell, an estimate lies above `threshold`, or else `below` it."""

    threshold: float = 0
    below: bool = False

    def _test(self, estimate: Floats, margin: Floats) -> tuple[Any, Flags, Flags]:
        """Give the verdict, the cells that pass, and those that fail."""
        over = estimate - margin > self.threshold
        under = estimate + margin < self.threshold
        passes, fails = (under, over) if self.below else (over, under)
        some_fail = fails.any(axis=-1)
        cases = [passes.all(axis=-1), some_fail & passes.any(axis=-1), some_fail]
        return np.select(cases, VERDICTS[:3], "undecided"), passes, fails


@dataclass(frozen=True, kw_only=True)
class CellClaim(Claim, Bound):
    """A paper's claim that bounds a mean difference in every cell."""

    differences: Callable[[Rates], Differences]

    def cells(self, results: pd.DataFrame) -> pd.DataFrame:
        """Give each cell's interval, simultaneous by Bonferroni, and its outcome."""
        names, estimate, margin = self._intervals(self.rates(results))
        low, high = estimate - margin, estimate + margin
        _, passes, fails = self._test(estimate, margin)
        columns = {"estimate": estimate, "low": low, "high": high}
        table = pd.DataFrame(columns, pd.Index(names, name="cell"))
        return table.assign(passes=passes, fails=fails)

    def assess(self, rates: Rates) -> dict[str, Any]:
        names, estimate, margin = self._intervals(rates)
        favour = np.nan_to_num(-estimate if self.below else estimate, nan=np.inf)
        worst = favour.argmin(axis=-1, keepdims=True)
        least = np.take_along_axis(estimate, worst, -1)[..., 0]
        its_margin = np.take_along_axis(margin, worst, -1)[..., 0]
        verdict, passes, fails = self._test(estimate, margin)
        nearby = [self._test(estimate + move, margin)[0] for move in (margin, -margin)]
        return {
            "verdict": verdict,
            "estimate": least,
            "low": least - its_margin,
            "high": least + its_margin,
            "unit": "points",
            "close": np.not_equal(nearby, verdict).any(axis=0),
            "out_of": len(names),
            "passing": passes.sum(axis=-1),
            "failing": fails.sum(axis=-1),
            "cell": names[worst[..., 0]],
        }

    def _intervals(self, rates: Rates) -> tuple[np.ndarray, Floats, Floats]:
        cells, points = self.differences(rates)
        if not len(cells):
            raise ValueError(f"The results hold none of the cells of {self.id}.")
        names = [", ".join(map(str, levels)) for levels in cells.itertuples(False)]
        return np.array(names), *simultaneous(points)


@dataclass(frozen=True, kw_only=True)
class FindingClaim(Claim):
    """A study of the published `size` usually shows a finding, flagged by `seen`."""

    size: int
    seen: Callable[[SmallStudies], Flags]

    def assess(self, rates: Rates) -> dict[str, Any]:
        studies = small_studies(rates, self.size)
        count = studies.count
        seen, share = studies.showing(self.seen(studies))
        tail, unseen = (1 - LEVEL) / 2, count - seen  # For Clopper–Pearson's interval.
        low = np.where(share == 0, 0, special.betaincinv(seen, unseen + 1, tail))
        high = np.where(share == 1, 1, special.betaincinv(seen + 1, unseen, 1 - tail))
        verdict, *nearby = (
            np.select([value > 0.5, value < 0.05], ["holds", "fails"], "undecided")
            for value in (share, low, high)
        )
        return {
            "verdict": np.where(count >= FEWEST_STUDIES, verdict, "undecided"),
            "estimate": 100 * share,
            "low": 100 * low,
            "high": 100 * high,
            "unit": "% of studies",
            "close": np.not_equal(nearby, verdict).any(axis=0),
            "out_of": count,
            "passing": seen,
            "failing": unseen,
        }


@dataclass(frozen=True, kw_only=True)
class StatisticClaim(Claim):
    """The `published` F lies among those that studies of the published `size` give."""

    size: int
    published: float

    def assess(self, rates: Rates) -> dict[str, Any]:
        studies = small_studies(rates, self.size)
        count = studies.count
        # A last, missing study keeps a run that is too short for any from raising.
        F = np.append(studies.F, np.full((*count.shape, 1), np.nan), axis=-1)
        levels = np.array([0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2])
        quantiles = stats.quantile(F, levels, axis=-1, nan_policy="omit")
        median, low, high = np.moveaxis(quantiles, -1, 0)
        inside = (low <= self.published) & (self.published <= high)
        nearest = np.minimum(abs(self.published - low), abs(self.published - high))
        verdict = np.where(inside, "holds", "fails")
        return {
            "verdict": np.where(count >= FEWEST_STUDIES, verdict, "undecided"),
            "estimate": median,
            "low": low,
            "high": high,
            "unit": "F",
            "close": nearest < spread(F)[1],
            "out_of": count,
        }
