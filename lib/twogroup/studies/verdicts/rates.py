"""A results table as arrays, a method's leads in them, and their 99% intervals."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from twogroup import arcsine, empirical_logit
from twogroup.analysis.columns import read_response
from twogroup.analysis.design import observe, read_design
from twogroup.analysis.numbering import Numbering, combine, count, representatives
from twogroup.arrays import Floats
from twogroup.checks import check_choice

LEVEL = 0.99
ARCSINE = "arcsine"
#: What the ANOVA may be run on: functions of a rate, and of the rows behind it.
TRANSFORMS: dict[str, Callable[..., Any]] = {
    ARCSINE: lambda rates, n: arcsine(rates),
    "none": lambda rates, n: rates,
    "logit": empirical_logit,
}
#: Each method's rates, of shape (..., cells, replications), and NaN where a fit failed.
#: Leading axes hold variants of a method, and broadcast against the other methods'.
type ByMethod = Mapping[Any, Floats]
#: Each cell's levels, and a difference in points for each of its replications.
type Differences = tuple[pd.DataFrame, Floats]


@dataclass(frozen=True, eq=False)
class Rates:
    """The training and test rates of the things compared, in each cell."""

    cells: pd.DataFrame  # A row of levels for each cell.
    train: ByMethod
    test: ByMethod
    of_blocks: bool = False  # Whether the samples are the blocks of a `Dataset`.
    transforms: Sequence[str] = (ARCSINE,)  # An ANOVA is run under each.
    rows: tuple[Any, Any] = (None, None)  # In training and test, for the logit.

    @classmethod
    def of(cls, results: pd.DataFrame, cell: Sequence[str], among: str) -> Self:
        """Arrange a table by its samples, to compare the levels of `among`."""
        number = Numbering(results)
        design = read_design(number, "replication")
        cells = results.groupby(list(cell), observed=True)
        shape = len(names := number.levels(among)), cells.ngroups, len(design.draws)
        place = number(among), cells.ngroup().to_numpy(), design.draw
        if count(combine(*place[:2], design.cell)) > count(combine(*place[:2])):
            raise ValueError(f"{list(cell)} do not name a cell: add the other factors.")
        rows, arrays = representatives(slot := combine(*place)), []
        for column in "train_rate", "test_rate":
            rates = np.full(shape, np.nan)
            means = observe(read_response(results, column), slot, design)
            rates[*(numbers[rows] for numbers in place)] = means
            arrays.append(dict(zip(names, rates, strict=True)))
        levels = cells.size().index.to_frame(index=False)
        return cls(levels, arrays[0], arrays[1], bool(design.in_block.any()))

    def under(self, transform: str, n_train: Any, n_test: Any) -> Self:
        """Choose the transform for the ANOVA, and give the rows behind the rates."""
        check_choice("transform", transform, TRANSFORMS)
        return replace(self, transforms=[transform], rows=(n_train, n_test))

    def leads(self, of: str, where: str = "", training: bool = False) -> Differences:
        """Give a method's lead in each cell, or in those that a query selects."""
        kept = self.cells.eval(where).to_numpy() if where else slice(None)
        rates = self.train if training else self.test
        return self.cells[kept], lead({k: rates[k][..., kept, :] for k in rates}, of)

    def transformed(self, method: str) -> Floats:
        """Give a method's test rates under each transform, along a new first axis."""
        own = self.test[method]
        n = self.rows[0 if np.array_equal(own, self.train[method], True) else 1]
        return np.array([TRANSFORMS[name](own, n) for name in self.transforms])


def lead(rates: Any, of: Hashable) -> Any:
    """Return method `of` minus the rival with the highest mean, in points."""
    rivals = [rates[name] for name in rates if name != of]
    return 100 * (rates[of] - np.choose(highest_mean(rivals), rivals))


def mean(values: Any) -> Floats:
    """Average over the last axis, leaving out what is missing."""
    values = np.asarray(values)
    if not np.isnan(means := values.mean(axis=-1)).any():
        return means
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1)


def highest_mean(candidates: Sequence[Any]) -> np.ndarray:
    """Give the position of the candidate with the highest mean, ready for `choose`."""
    means = np.broadcast_arrays(*(mean(rates) for rates in candidates))
    return np.nan_to_num(means, nan=-np.inf).argmax(axis=0)[..., None]


def simultaneous(points: Floats) -> tuple[Floats, Floats]:
    """Return each cell's mean, and a t margin that covers all the cells at once."""
    count, deviation = spread(points)
    tail = (1 - LEVEL) / 2 / points.shape[-2]
    counts, places = np.unique(count, return_inverse=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        factors = special.stdtrit(counts - 1, 1 - tail) / np.sqrt(counts)
    return mean(points), factors[places.reshape(count.shape)] * deviation


def spread(values: Floats) -> tuple[np.ndarray, Floats]:
    """Return the count and the standard deviation of what is not missing."""
    count = np.count_nonzero(values == values, axis=-1)
    squares = mean((values - mean(values)[..., None]) ** 2)
    return count, np.sqrt(squares * count / np.where(count > 1, count - 1, np.nan))
