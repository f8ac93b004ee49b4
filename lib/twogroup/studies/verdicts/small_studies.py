"""One long run cut into many short ones, each analysed as if it stood alone."""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import special

from twogroup import duncan_groups, duncan_ranges
from twogroup.arrays import Flags, Floats
from .rates import Rates


class SmallStudies:
    """A test of the methods in each run of `size` consecutive replications.

    The model is cell × method with interaction. A balanced design needs only means, so
    this gives in one pass what `anova` and `duncan` give for each study. Arrays end in
    an axis of studies, and a study with a missing rate has no F.
    """

    def __init__(self, rates: Rates, size: int) -> None:
        self.methods = np.array(list(rates.test), dtype=object)
        scaled = [cut(rates.transformed(method), size) for method in rates.test]
        cells = scaled[0].shape[-3]
        self.df = (size - 1) * cells * len(scaled)
        residual = sum(size * y.var(axis=-1).sum(axis=-2) for y in scaled) / self.df
        error = np.sqrt(residual / (size * cells))  # Of a method's mean.
        means = np.broadcast_arrays(*(y.mean(axis=(-3, -1)) for y in scaled))
        stacked = np.stack(means)
        self.F: Floats = stacked.var(axis=0, ddof=1) / error**2
        self.scores = np.moveaxis(np.nan_to_num(stacked / error), 0, -1)
        self.ranges = duncan_ranges(len(scaled), self.df)
        self.complete: Flags = ~np.isnan(self.F)
        self.count = self.complete.sum(axis=-1)

    @property
    def p(self) -> Floats:
        return special.fdtrc(len(self.methods) - 1, self.df, self.F)

    def showing(self, seen: Flags) -> tuple[np.ndarray, Floats]:
        """Return the number and the share of the complete studies that `seen` flags."""
        number = (seen & self.complete).sum(axis=-1)
        return number, number / np.where(self.count, self.count, np.nan)

    def alone_on_top(self, method: str) -> Flags:
        """Flag where Duncan's test has two groups: `method`, and below it the rest."""
        ranked = -np.sort(-self.scores)
        on_top = (self.methods == method)[self.scores.argmax(axis=-1)]
        alone = (ranked[..., :1] - ranked[..., 1:] > self.ranges).all(axis=-1)
        return on_top & alone & (ranked[..., 1] - ranked[..., -1] <= self.ranges[-2])

    def groups(self, scores: Floats) -> str:
        """Spell one study's groups from best to worst, as in "A | B C"."""
        order = np.argsort(-scores)
        letters = duncan_groups(scores[order], self.ranges)
        return " | ".join(
            " ".join(sorted(self.methods[order][[letter in own for own in letters]]))
            for letter in sorted(set("".join(letters)))
        )

    def table(self, **columns: np.ndarray) -> pd.DataFrame:
        """Give a row to each complete study, where the methods have no variants."""
        numbers = pd.RangeIndex(1, self.F.size + 1, name="study")
        table = pd.DataFrame({k: own.ravel() for k, own in columns.items()}, numbers)
        return table[self.complete.ravel()]


#: Analyses the rates just once for all the claims that ask in turn.
small_studies = lru_cache(maxsize=1)(SmallStudies)


def cut(rates: Floats, size: int) -> Floats:
    """Turn the axis of replications into one of studies, and one within a study."""
    count = rates.shape[-1] // size
    return rates[..., : count * size].reshape(*rates.shape[:-1], count, size)
