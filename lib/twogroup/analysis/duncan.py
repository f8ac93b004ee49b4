"""Duncan's multiple range test."""

from functools import cache
from string import ascii_letters

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize, special

from twogroup.arrays import Flags
from .anova import arrange, stratum
from .columns import Names, as_list, require_columns
from .design import SAMPLE

MAX_MEANS = len(ascii_letters)


def duncan(
    data: pd.DataFrame,
    response: str,
    factors: Names,
    compare: str,
    alpha: float = 0.05,
    subject: Names | None = SAMPLE,
    within: Names | None = None,
) -> pd.DataFrame:
    """Group the levels of one factor by Duncan's multiple range test.

    The means are adjusted for the other factors: each cell has the same weight,
    whatever its count. Each pair has its own standard error, from the residual mean
    square of `anova` and the pair's counts. Among k equal means the test finds a
    difference with probability ``1 - (1 - alpha)**(k - 1)``, which exceeds `alpha`
    when k > 2.

    Parameters
    ----------
    data, response, factors
        As for `anova`. Rows without a response are left out, with a warning.
    compare : str
        The factor whose levels are compared; it may have up to 52.
    alpha : float
        The significance level for two neighbouring means.
    subject, within : str or list of str, optional
        As for `anova`. The test is paired where the table has samples.

    Returns
    -------
    DataFrame
        Indexed by level, largest ``mean`` first. Two levels share a letter of
        ``group`` exactly when the test does not separate them.

    Examples
    --------
    >>> data = pd.DataFrame({"a": list("xxyyzz"), "y": [1, 2, 8, 9, 2, 3]})
    >>> duncan(data, "y", ["a"], compare="a")  # doctest: +NORMALIZE_WHITESPACE
       mean group
    a
    y   8.5     a
    z   2.5     b
    x   1.5     b
    """
    if compare not in as_list(factors):
        raise ValueError(f"compare={compare!r} must be one of the factors {factors}.")
    require_columns(data, [compare])
    _check_means(data[compare].nunique())
    layout = arrange(data, response, factors, subject, within)
    levels = layout.between | layout.within
    _check_means(len(levels.get(compare, [None])))  # One may have had no response.

    cell_means, variances = layout.cell_means(layout.block_means(layout.responses))
    cells = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    variances = variances.repeat(len(cells) // len(variances))
    by_level = pd.DataFrame({"mean": cell_means.ravel(), "variance": variances}, cells)
    table = by_level.groupby(compare, sort=False, observed=True).mean()
    table = table.sort_values("mean", ascending=False, kind="stable")
    residual = stratum(layout, (compare,) if compare in layout.within else ()).iloc[-1]
    mean_square = residual["sum_sq"] / residual["df"]
    errors = np.sqrt(mean_square * table.pop("variance") * len(table) / len(cells))
    ranges = duncan_ranges(len(table), residual["df"], alpha)
    return table.assign(group=duncan_groups(table["mean"], ranges, errors))


def duncan_ranges(n_means: int, df: float, alpha: float = 0.05) -> np.ndarray:
    """Return Duncan's studentised ranges for spans of p = 2, ..., `n_means` means.

    Each is the ``(1 - alpha)**(p - 1)`` quantile of the studentised range on `df`
    degrees of freedom, or the one before it if that is larger. Times the standard
    error of a mean, it is the difference that the span must exceed.

    Examples
    --------
    >>> duncan_ranges(4, df=20).round(3)
    array([2.95 , 3.097, 3.19 ])
    """
    _check_means(n_means)
    if not 1 <= df < np.inf:
        raise ValueError(f"df must be finite and at least 1, not {df!r}.")
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, not {alpha!r}.")
    return np.array([_range(span, df, alpha) for span in range(2, n_means + 1)])


def _check_means(n_means: int) -> None:
    if not 2 <= n_means <= MAX_MEANS:
        raise ValueError(f"Duncan's test takes 2 to {MAX_MEANS} means, not {n_means}.")


@cache
def _range(span: int, df: float, alpha: float) -> float:
    if span == 2:
        return -np.sqrt(2) * special.stdtrit(df, alpha / 2)

    def excess(q: float) -> float:
        return _range_cdf(q, span, df) - (1 - alpha) ** (span - 1)

    last = _range(span - 1, df, alpha)
    return last if excess(last) >= 0 else optimize.brentq(excess, last, 2 * last)


def _range_cdf(q: float, span: int, df: float) -> float:
    """The chance that `span` normal values lie within q estimated deviations.

    It sums over the smallest value z and the estimate s on fixed grids. SciPy's
    `studentized_range` integrates adaptively, and takes seconds for a set of ranges.
    """
    z, step = np.linspace(-8, 8, 129, retstep=True)
    ends = special.chdtri(df, [1 - 1e-15, 1e-15]) / df
    s = np.sqrt(np.geomspace(ends[0], ends[1], 200))
    inside = special.ndtr(z + q * s[:, None]) - special.ndtr(z)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    given_s = span * inside ** (span - 1) @ density * step
    return given_s @ special.softmax(df * (np.log(s) - s**2 / 2))  # density of log s


def duncan_groups(
    sorted_means: ArrayLike, critical_differences: ArrayLike, errors: ArrayLike = 1
) -> list[str]:
    """Give each mean the letters of the groups that it belongs to.

    Two means share a letter if they lie in a span of neighbouring means whose range
    does not exceed its critical difference.

    Parameters
    ----------
    sorted_means : array of shape (k,)
        The means, largest first; at most 52.
    critical_differences : array of shape (k - 1,)
        For spans of 2, ..., k means.
    errors : array of shape (k,), optional
        The means' standard errors. The critical differences are then in units of each
        pair's root mean square of these.

    Examples
    --------
    >>> duncan_groups([10, 8, 6, 1], critical_differences=[3.0, 3.1, 3.2])
    ['a', 'ab', 'b', 'c']
    """
    means, critical = np.asarray(sorted_means), np.append(0, critical_differences)
    k = len(means)
    if k > MAX_MEANS or not np.all(means[:-1] >= means[1:]):
        raise ValueError(f"Give at most {MAX_MEANS} means, sorted largest first.")
    if len(critical) != k or not np.all(critical >= 0):
        raise ValueError(f"{k} means need {k - 1} critical differences, each >= 0.")

    places = np.arange(k)
    spans = places - places[:, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        needed = np.nan_to_num((means[:, None] - means) / critical[abs(spans)])
    # The least standard error at which some span around each pair is not significant.
    needed = np.minimum.accumulate(np.where(spans > 0, needed, np.inf))
    needed = np.minimum.accumulate(needed[:, ::-1], axis=1)[:, ::-1]
    variances = np.broadcast_to(np.square(errors), k)
    alike = (spans > 0) & (needed <= np.sqrt((variances + variances[:, None]) / 2))
    return _letters(alike | alike.T | (spans == 0))


def _letters(alike: Flags) -> list[str]:
    """Give a letter to each of some largest sets that cover all the alike pairs."""
    groups, covered = [""] * len(alike), np.zeros_like(alike)
    letters = list(ascii_letters)
    for first, row in enumerate(alike):
        while len(left := np.flatnonzero(row & ~covered[first])):
            members = row & alike[left[-1]]
            for candidate in np.flatnonzero(members):
                members &= alike[candidate] | ~members[candidate]
            covered |= np.outer(members, members)
            if not letters:
                raise ValueError("The groups are too many for the letters a to Z.")
            letter = letters.pop(0)
            groups = [g + letter * int(m) for g, m in zip(groups, members, strict=True)]
    return groups
