"""Means, medians and paired differences, each with its Monte Carlo error."""

import warnings

import numpy as np
import pandas as pd
from scipy import special

from .columns import Names, as_list, describe, is_rate, read_response, require_columns
from .design import SAMPLE, observe, read_design
from .estimates import Groups
from .numbering import Numbering, combine, count, representatives


def summarise(
    data: pd.DataFrame,
    by: Names,
    response: str = "test_rate",
    subject: Names | None = SAMPLE,
) -> pd.DataFrame:
    """Give the mean and the median of each group of rows, with standard errors.

    Within a group, the rows of one sample are averaged first. A group may span several
    of a study's cells. Each then has the same weight, whatever its replications, and
    the differences between them are not counted as error.

    Parameters
    ----------
    data : DataFrame
        A results table, or any table of measurements.
    by : str or list of str
        The columns that form the groups; there may be none.
    response : str
        The column to summarise. Missing values are left out. A group has no summary,
        and a warning says why, if it has no value in one of its cells, or lacks a cell
        of a group with which it shares others.
    subject : str or list of str, optional
        The columns that identify a sample, for a table with no column ``sample``.
        None says that the rows of such a table are independent.

    Returns
    -------
    DataFrame
        Indexed by `by` in order of first appearance, with ``mean``, ``mean_se``,
        ``median``, ``median_se`` and the ``count`` of values. The errors are NaN
        where a cell has only one sample. If `data` has a ``status`` column,
        ``separated`` and ``failed`` count the rows of each kind.

    Examples
    --------
    >>> data = pd.DataFrame({"method": "LDA", "test_rate": [0.7, 0.8, 0.9]})
    >>> summarise(data, "method").round(3)  # doctest: +NORMALIZE_WHITESPACE
            mean  mean_se  median  median_se  count
    method
    LDA      0.8    0.058     0.8      0.072      3
    """
    groups, labels = _group(data, by, response, subject)
    table = groups.means().join(groups.medians())
    table = table[["mean", "mean_se", "median", "median_se", "count"]]
    if "status" in data:
        for status in ("separated", "failed"):
            rows = groups.rows[1][data["status"].isin([status])]
            table[status] = np.bincount(rows, minlength=len(table))
    return _labelled(table, groups, labels, response)


def paired_differences(
    data: pd.DataFrame,
    by: Names,
    reference: object,
    response: str = "test_rate",
    compare: str = "method",
    subject: Names = SAMPLE,
    level: float = 0.95,
) -> pd.DataFrame:
    """Compare each method with a reference method on the same samples.

    Parameters
    ----------
    data : DataFrame
        A results table, or any table with a row per sample and method.
    by : str or list of str
        The columns that form the groups; there may be none. Samples and cells count as
        in `summarise`.
    reference : object
        The level of `compare` that is subtracted from each of the others.
    response : str
        The column to compare. A pair that lacks either value is left out.
    compare : str
        The column that names the methods.
    subject : str or list of str
        The columns that identify a sample within a group, for a table with no column
        ``sample``.
    level : float
        The confidence level of each interval, taken on its own.

    Returns
    -------
    DataFrame
        Indexed by `by` and `compare` in order of first appearance, with the ``mean``
        difference, ``mean_se``, the t interval from ``low`` to ``high``, and the
        ``count`` of pairs. If `data` has a ``status`` column, ``failed`` counts the
        pairs that were lost to a failed fit. Where a `Dataset`'s blocks all give the
        same difference, the error is unknown and the interval has no ends.

    Examples
    --------
    >>> data = pd.DataFrame({
    ...     "method": ["LDA", "QDA"] * 3,
    ...     "sample": [1, 1, 2, 2, 3, 3],
    ...     "test_rate": [0.70, 0.72, 0.80, 0.83, 0.90, 0.94],
    ... })
    >>> table = paired_differences(data, by=[], reference="LDA")
    >>> table.round(3)  # doctest: +NORMALIZE_WHITESPACE
            mean  mean_se    low   high  count
    method
    QDA     0.03    0.006  0.005  0.055      3
    """
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, not {level!r}.")
    groups, labels, failed = _pair(data, by, reference, response, compare, subject)
    table = groups.means()
    margin = special.stdtrit(table["df"], (1 + level) / 2) * table["mean_se"]
    margin[table["unbounded"]] = np.inf
    table = table.assign(low=table["mean"] - margin, high=table["mean"] + margin)
    table = table[["mean", "mean_se", "low", "high", "count"]].assign(**failed)
    table = _labelled(table, groups, labels, response)
    return table[~labels.get_level_values(compare).isin([reference])]


def replications_needed(
    pilot: pd.DataFrame,
    by: Names,
    error: float,
    response: str = "test_rate",
    reference: object = None,
    subject: Names | None = SAMPLE,
) -> pd.Series:
    """Give the replications of each cell that bring a standard error down to `error`.

    The answer rests on the pilot's variance, and is as rough: from R replications of
    one cell, it has a relative error of about the square root of 2/R.

    Parameters
    ----------
    pilot : DataFrame
        The results of a short run.
    by : str or list of str
        As for `summarise`; with a `reference`, as for `paired_differences`.
    error : float
        The wanted Monte Carlo standard error, in the response's units: 0.001 is a
        tenth of a point of a rate. For a 95% margin, give the margin over 1.96.
    response : str
        The column to estimate. The pilot's share of failed fits is allowed for.
    reference : str, optional
        A method. The error is then that of each other method's paired difference
        from it.
    subject : str or list of str, optional
        As for `summarise`.

    Returns
    -------
    Series
        At least 2 for each group, or missing where the pilot gives no error. Its
        ``max()`` serves them all. A `Dataset` has only so many rows, so there it is
        infinite, with a warning, if no number would do. Such a pilot must test on each
        block twice.

    Examples
    --------
    >>> pilot = pd.DataFrame({"method": "LDA", "test_rate": [0.7, 0.8, 0.9]})
    >>> replications_needed(pilot, "method", error=0.003).to_dict()
    {'LDA': 1112}
    """
    if not 0 < error < np.inf:
        raise ValueError(f"error must be a positive number, not {error!r}.")
    if reference is None:
        groups, labels = _group(pilot, by, response, subject)
    else:
        groups, labels, _ = _pair(pilot, by, reference, response, "method", subject)
    lasting, falling = groups.variance_parts()
    table = groups.means().assign(lasting=lasting, falling=falling)
    table = _labelled(table, groups, labels, response)
    if reference is not None:
        table = table[~labels.get_level_values("method").isin([reference])]
    if (table["falling"].isna() & table["mean_se"].notna()).any():
        raise ValueError(
            "A pilot on a Dataset must test on each block twice. Run 20 replications "
            "or more, and keep the column 'replication'."
        )
    room = (error**2 - table["lasting"]).where(table["mean_se"].notna())
    needed = np.ceil(table["falling"] / room).clip(2, 2**62).rename("replications")
    if not (hopeless := room <= 0).any():
        return needed.astype("Int64")
    warnings.warn(
        f"No number of replications would do for {hopeless.sum()} of {len(room)} "
        f"groups. By this pilot, the data set's rows leave a standard error of up to "
        f"{table['lasting'].max() ** 0.5:.2g}, which only more rows can lower.",
        stacklevel=2,
    )
    return needed.mask(hopeless, np.inf)


def _group(
    data: pd.DataFrame, by: Names, response: str, subject: Names | None
) -> tuple[Groups, pd.Index]:
    require_columns(data, [*(by := as_list(by)), response])
    values, number = read_response(data, response), Numbering(data)
    return Groups(values, number(*by), read_design(number, subject)), number.levels(*by)


def _pair(
    data: pd.DataFrame,
    by: Names,
    reference: object,
    response: str,
    compare: str,
    subject: Names | None,
) -> tuple[Groups, pd.Index, dict[str, np.ndarray]]:
    """Group the differences from the reference, its own among them."""
    require_columns(data, [*(by := as_list(by)), compare, response])
    values, number = read_response(data, response), Numbering(data)
    design, group = read_design(number, subject), number(*by, compare)
    if not (is_reference := data[compare].isin([reference]).to_numpy()).any():
        raise ValueError(
            f"The reference {reference!r} is not a level of {compare!r}, which has "
            f"{data[compare].unique().tolist()}."
        )
    rows = representatives(slot := combine(group, design.trial))
    pair, is_reference = combine(number(*by), design.trial)[rows], is_reference[rows]
    if count(pair) == len(pair) and not is_reference.all():
        raise ValueError(
            f"No sample has rows for {reference!r} and for another {compare!r}, so "
            "nothing is paired. Run them from one seed, or give subject= the columns "
            "that identify a sample."
        )

    def of_reference(by_slot: np.ndarray) -> np.ndarray:
        partners = np.full(count(pair), np.nan)
        partners[pair[is_reference]] = by_slot[is_reference]
        return partners[pair]

    values, failed = observe(values, slot, design), {}
    if "status" in data:
        lost = np.bincount(slot, data["status"].isin(["failed"])) > 0
        lost |= of_reference(lost) > 0
        failed["failed"] = np.bincount(group[rows], lost).astype(int)
    groups = Groups(values - of_reference(values), group[rows], design.of(rows))
    return groups, number.levels(*by, compare), failed


def _labelled(
    table: pd.DataFrame, groups: Groups, labels: pd.Index, response: str
) -> pd.DataFrame:
    """Index the groups by their levels, note the units, and explain any gap."""
    lacking = groups.lacking[table["count"][groups.lacking.index].to_numpy() > 0]
    if len(lacking):
        cell = describe(groups.rows[2].cells.iloc[lacking.iloc[0]].dropna().to_dict())
        warnings.warn(
            f"No estimate for {labels[lacking.index.unique()].tolist()}: the first has "
            f"no {response!r} in the cell {cell or 'of the study'}. Keep only the "
            "cells that all the groups have, or summarise each cell.",
            stacklevel=3,
        )
    table = table.set_axis(labels)
    table.attrs["percent"] = is_rate(response)
    return table
