"""Means and medians over the cells of a study, with their Monte Carlo errors.

The cells are fixed by the design, so each has the same weight in its group, and only
the scatter among its own samples is error.
"""

import numpy as np
import pandas as pd
from scipy import special

from twogroup.arrays import Floats, Indices
from .design import ROUNDING, Design, gaps, observe
from .numbering import combine, representatives


class Groups:
    """Groups of rows. Each result has a row for each group, by its number."""

    def __init__(self, values: Floats, group: Indices, design: Design) -> None:
        self.rows = values, group, design
        slot = combine(group, design.sample)
        #: An observation for each sample of each group.
        self.values = pd.Series(observe(values, slot, design))
        self.group, cell = (n[representatives(slot)] for n in (group, design.cell))
        self.stratum = combine(self.group, cell)
        self.size = self.values.groupby(self.stratum).count().to_numpy()
        first = representatives(self.stratum)
        self.owner, cell = self.group[first], cell[first]
        self.weight = 1 / np.bincount(self.owner)[self.owner]
        self.of_blocks = np.bincount(group, design.in_block) > 0
        #: A cell that a group lacks. Without its hardest, a method could seem the best.
        self.lacking = pd.concat(
            [pd.Series(cell, self.owner)[self.size == 0], gaps(self.owner, cell)]
        )

    def means(self) -> pd.DataFrame:
        """Give ``mean``, ``mean_se``, its ``df``, and the ``count`` of values."""
        means = self.values.groupby(self.stratum).mean()
        by_stratum = self._variances(self.values)
        variance = self._total(by_stratum)
        unsteadiness = self._total(by_stratum**2 / np.maximum(self.size - 1, 1))
        values, group, _ = self.rows
        table = pd.DataFrame(
            {
                "mean": means.groupby(self.owner).mean(),
                "mean_se": np.sqrt(variance),
                # Satterthwaite's. Where nothing varies, any number will do.
                "df": (pd.Series(variance) ** 2 / unsteadiness).fillna(1),
                "count": pd.Series(values).groupby(group).count(),
            }
        )
        # A few small blocks often agree exactly, which shows nothing of the error.
        table["unbounded"] = self.of_blocks & (table["mean_se"] < ROUNDING)
        table["mean_se"] = table["mean_se"].mask(table["unbounded"])
        table.loc[self.lacking.index, ["mean", "mean_se"]] = np.nan
        return table

    def medians(self) -> pd.DataFrame:
        """Give ``median``, and its bootstrap ``median_se`` without resampling.

        The median of a resample is the ith smallest value with a beta probability
        (exactly so for odd n). Rates tie often, and this needs no density, whereas an
        error read off two order statistics is zero whenever they tie.
        """
        weight = pd.Series((self.weight / self.size.clip(1))[self.stratum])
        weight = weight.groupby([self.group, self.values]).sum()
        group, value = (weight.index.get_level_values(k).to_numpy() for k in (0, 1))
        below = pd.Series(weight.to_numpy()).groupby(group).cumsum().clip(upper=1)
        low, high = (
            pd.Series(value).where(below > half).groupby(group).first()
            for half in (0.5 - 1e-10, 0.5 + 1e-10)
        )
        median = ((low + high) / 2).reindex(np.unique(self.group))

        middle = (self._effective_size(median)[group] + 1) / 2
        reached = special.betainc(middle, middle, below)
        chance = reached - reached.groupby(group).shift(fill_value=0)
        offset = value - median.to_numpy()[group]
        offset -= (chance * offset).groupby(group).transform("sum")
        variance = (chance * offset**2).groupby(group).sum(min_count=1)
        table = pd.DataFrame({"median": median, "median_se": np.sqrt(variance)})
        table.loc[self.lacking.index] = np.nan
        return table

    def variance_parts(self) -> tuple[Floats, Floats]:
        """Give a and b, where a mean's variance after R replications is a + b/R.

        Only a `Dataset` has an a: its blocks stay the same however often they are used.
        """
        values, group, design = self.rows
        trial = combine(group, design.trial)
        first = representatives(trial)
        slot = combine(group, design.sample)[first]
        by_sample = pd.Series(observe(values, trial, design)).groupby(slot)
        noise = by_sample.var().groupby(self.stratum).mean().to_numpy()
        trials = by_sample.count().replace(0, np.nan)
        per_trial = (1 / trials).groupby(self.stratum).mean().to_numpy()
        now = self._variances(self.values)
        falling = np.where(
            self.of_blocks[self.owner],
            self.weight**2 * noise * per_trial / self.size.clip(1),
            now,
        )
        # Ten blocks cannot show that a is under about half of their present noise.
        least = self.of_blocks * self._total(falling) / 2
        lasting = self._total(now - falling).clip(least)
        return lasting, self._total(falling * np.bincount(self.stratum[slot]))

    def _effective_size(self, median: pd.Series) -> Floats:
        """How many independent rows would fix the share below the median as well."""
        side = np.sign(self.values - median.to_numpy()[self.group])
        variance = self._total(self._variances(side))
        sides = side.groupby(self.group)
        n, spread = sides.count(), sides.var()
        return (spread / variance).mask(spread == 0, n).clip(upper=n**2).to_numpy()

    def _variances(self, values: pd.Series) -> Floats:
        """What each cell of each group adds to the variance of the group's mean."""
        return (self.weight * values.groupby(self.stratum).sem().to_numpy()) ** 2

    def _total(self, by_stratum: Floats) -> Floats:
        return np.bincount(self.owner, by_stratum).astype(float)
