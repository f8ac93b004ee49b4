"""Factorial and split-plot analysis of variance, fitted to the cell means.

Each within-subject term turns a subject's row of responses into orthonormal contrasts,
and an ordinary analysis of those gives its stratum of the table. A plain factorial is
the case of one response per subject.
"""

import itertools
import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special

from twogroup.arrays import Floats, Indices
from .columns import Names, as_list, describe, read_response, require_columns
from .design import SAMPLE, Design, gaps, observe, read_design
from .numbering import Numbering, combine, count, representatives

ROUNDING = 1e-14  # a residual this small, relative to the responses, is not real
COLUMNS = ["sum_sq", "df", "F", "PR(>F)", "partial_eta_sq", "epsilon"]
MAX_FACTORS = 8
MAX_CELLS = 2000

type Term = tuple[str, ...]
type Levels = dict[str, pd.Index]


def anova(
    data: pd.DataFrame,
    response: str,
    factors: Names,
    subject: Names | None = SAMPLE,
    within: Names | None = None,
) -> pd.DataFrame:
    """Give the full factorial analysis of variance, with type II sums of squares.

    Where the table has samples, this is the paired, or split-plot, analysis. A factor
    that varies within a sample, as the method does, is a within-subject factor. Rows
    of a sample that the factors do not tell apart are averaged.

    The study's factors that are left out are blocks: each has the same weight, and
    neither they nor their interactions count as error.

    Parameters
    ----------
    data : DataFrame
        A results table, or any table with one row per measurement. Cells may differ in
        size, but none may be empty.
    response : str
        The column to analyse. A sample that lacks it at some level is left out whole,
        with a warning; so is a level that never has it.
    factors : str or list of str
        Columns, each taken as categorical: at most 8, forming at most 2,000 cells.
        One that has a single level gets no row.
    subject : str or list of str, optional
        The columns that identify a sample, for a table with no column ``sample``.
        None gives the papers' ordinary analysis, which takes no account of pairing.
    within : str or list of str, optional
        The factors that each subject meets at every level. They must be named if
        several factors vary within a `subject` of your own, since that also happens
        when subjects are numbered afresh in each group.

    Returns
    -------
    DataFrame
        A row for each term (``a``, ``b``, ``a:b``) and for the ``Residual``, with
        ``sum_sq``, ``df``, ``F``, ``PR(>F)`` and ``partial_eta_sq``.

        When paired, each within-subject term ``w`` adds a stratum that ends in its
        own ``Residual (w)``, and there is a column of Greenhouse–Geisser ``epsilon``.
        ``df`` is shown uncorrected; ``PR(>F)`` multiplies both degrees of freedom by
        ``epsilon``, which is estimated from the covariance pooled over the cells.

    Examples
    --------
    >>> data = pd.DataFrame({"a": list("xxxyyy"), "y": [1, 2, 3, 4, 6, 8]})
    >>> anova(data, response="y", factors=["a"]).round(3)
              sum_sq   df    F  PR(>F)  partial_eta_sq
    a           24.0  1.0  9.6   0.036           0.706
    Residual    10.0  4.0  NaN     NaN             NaN
    """
    layout = arrange(data, response, factors, subject, within)
    table = pd.concat(stratum(layout, term) for term in _terms(layout.within))
    return table if layout.paired else table.drop(columns="epsilon")


def stratum(layout: Layout, within: Term) -> pd.DataFrame:
    """Give the rows of the table that are tested against one residual, and that."""
    # Taking off a constant changes no term, and spares the digits of a large offset.
    responses = layout.responses - np.median(layout.responses)
    scores = responses @ _contrasts(layout.within, within)
    block_means = layout.block_means(scores)
    residuals = scores - block_means[layout.block]
    scatter, width = residuals.T @ residuals, scores.shape[1]
    error, error_df = np.trace(scatter), (len(scores) - len(block_means)) * width
    residual = f"Residual ({':'.join(map(str, within))})" if within else "Residual"
    if np.sqrt(error) <= ROUNDING * np.linalg.norm(responses):
        raise ValueError(f"{residual} is zero: the response is constant in every cell.")
    epsilon = 1 / (width * np.sum((scatter / error) ** 2))

    names, rows = [], []
    for term, sum_sq, df in _type_two(*layout.cell_means(block_means), layout.between):
        if term or within:  # the grand mean is not tested
            F = (sum_sq / df) / (error / error_df)
            p = special.fdtrc(epsilon * df, epsilon * error_df, F)
            names.append(":".join(str(f) for f in layout.factors if f in term + within))
            rows.append([sum_sq, df, F, p, sum_sq / (sum_sq + error), epsilon])
    rows.append([error, error_df, np.nan, np.nan, np.nan, np.nan])
    return pd.DataFrame(rows, [*names, residual], COLUMNS, dtype=float)


def _terms(levels: Levels) -> list[Term]:
    """Every subset of the factors, lower orders first; the empty one is the mean."""
    orders = range(len(levels) + 1)
    return [*itertools.combinations(levels, k) for k in orders]


def _contrasts(levels: Levels, term: Term) -> np.ndarray:
    """Orthonormal columns that span a term, with a row for each cell."""
    columns = np.ones((1, 1))
    for factor, values in levels.items():
        helmert = linalg.helmert(len(values), full=True).T  # column 0 is constant
        columns = np.kron(columns, helmert[:, 1:] if factor in term else helmert[:, :1])
    return columns


def _type_two(
    means: np.ndarray, variances: np.ndarray, levels: Levels
) -> Iterator[tuple[Term, float, int]]:
    """Each term, with its sum of squares and its degrees of freedom.

    The model fits every cell mean exactly and its columns are orthonormal, so the
    coefficients are a rotation of the means.
    """
    blocks = {term: _contrasts(levels, term) for term in _terms(levels)}
    owners = [set(term) for term, block in blocks.items() for _ in block.T]
    rotation = np.hstack(list(blocks.values())).T
    coefficients, covariance = rotation @ means, rotation * variances @ rotation.T
    for term in blocks:
        # Type II: drop the terms that contain this one, then see what more is lost
        # with the term itself. The Cholesky factor splits the loss in that order.
        above = [i for i, owner in enumerate(owners) if owner > set(term)]
        own = [i for i, owner in enumerate(owners) if owner == set(term)]
        dropped = above + own
        root = np.linalg.cholesky(covariance[np.ix_(dropped, dropped)])
        effects = linalg.solve_triangular(root, coefficients[dropped], lower=True)
        yield term, np.sum(effects[len(above) :] ** 2), effects[len(above) :].size


@dataclass(frozen=True)
class Layout:
    """A row of responses per subject, with a column per within-subject combination.

    A subject lies in a block, and a block in a cell of the between-subject factors. A
    cell has several blocks where some of the study's factors were left out.
    """

    factors: list[str]
    between: Levels
    within: Levels
    responses: Floats
    block: Indices
    cell: Indices  # Of each block.
    paired: bool

    def block_means(self, values: Floats) -> Floats:
        """Average the subjects' rows of `values` in each block."""
        return pd.DataFrame(values).groupby(self.block).mean().to_numpy()

    def cell_means(self, block_means: Floats) -> tuple[Floats, Floats]:
        """Give each cell's mean of its blocks, and its variance if a subject's is 1."""
        means = pd.DataFrame(block_means).groupby(self.cell).mean().to_numpy()
        variances = np.bincount(self.cell, 1 / np.bincount(self.block))
        return means, variances / np.bincount(self.cell) ** 2


def arrange(
    data: pd.DataFrame,
    response: str,
    factors: Names,
    subject: Names | None,
    within: Names | None,
) -> Layout:
    """Arrange the complete subjects, and warn of what is left out."""
    require_columns(data, [response, *(factors := as_list(factors))])
    _levels(Numbering(data), factors)  # Its limits come before any other work.
    data = _without_unscored(data, response, factors)
    number, values = Numbering(data), read_response(data, response)
    levels, design = _levels(number, factors), read_design(number, subject)
    inner = _within(number, design, levels, subject, within)
    outer = {name: levels[name] for name in levels if name not in inner}
    cell, width = _cells(number, outer), _size(inner)
    if len(empty := np.flatnonzero(np.bincount(cell, minlength=_size(outer)) == 0)):
        raise _no_rows(empty[0], outer)

    subjects = combine(cell, design.sample)
    slot = combine(subjects, column := _cells(number, inner))
    responses, rows = np.full((count(subjects), width), np.nan), representatives(slot)
    responses[subjects[rows], column[rows]] = observe(values, slot, design)
    complete, rows = ~np.isnan(responses).any(axis=1), representatives(subjects)
    block = combine(cell, design.cell)[rows]
    firsts = rows[representatives(block)]
    _require_alike(design.cells.iloc[design.cell[firsts]], cell[firsts], outer)
    if len(empty := np.flatnonzero(np.bincount(block, complete) == 0)):
        row = firsts[empty[0]]
        place = design.cells.iloc[design.cell[row]].dropna().to_dict()
        place |= {name: data[name].iloc[row] for name in outer}
        raise ValueError(_incomplete(describe(place), response, list(inner)))
    if count(block) == complete.sum():
        raise ValueError(
            "No residual degrees of freedom: each cell has one sample. Use more "
            "replications or fewer factors."
        )
    if lost := np.count_nonzero(~complete):
        unit = "rows" if len(rows) == len(values) else "subjects"
        warnings.warn(
            f"Left out {lost:,} of {len(rows):,} {unit} for a missing {response!r}.",
            stacklevel=3,
        )
    paired = bool(subject) and (design.stated or subject != SAMPLE)
    kept = responses[complete], block[complete], cell[firsts]
    return Layout(factors, outer, inner, *kept, paired=paired)


def _without_unscored(
    data: pd.DataFrame, response: str, factors: list[str]
) -> pd.DataFrame:
    """Leave out any level that never has the response, as a method may not."""
    if not (scored := ~np.isnan(read_response(data, response))).any():
        raise ValueError(f"The response {response!r} has no values.")
    kept = np.full(len(data), True)
    for name in factors:
        level = Numbering(data)(name)
        if (unscored := kept & (np.bincount(level, scored) == 0)[level]).any():
            listed = ", ".join(map(str, data[name][unscored].unique()))
            warnings.warn(f"Left out {listed}, with no {response!r}.", stacklevel=4)
            kept &= ~unscored
    return data if kept.all() else data[kept]


def _within(
    number: Numbering,
    design: Design,
    levels: Levels,
    subject: Names | None,
    within: Names | None,
) -> Levels:
    """Give the factors that each subject meets at every level."""
    first = representatives(design.sample)[design.sample]
    varying = [f for f in levels if subject and (number(f) != number(f)[first]).any()]
    if within is None and len(varying) > 1 and not design.stated:
        raise ValueError(
            f"{varying} all vary within subject={subject!r}. Name those that each "
            f"subject meets at every level, as in within={varying[-1]!r}. If the "
            "subjects are numbered afresh in each group, you may instead give "
            f"subject={[*varying[:-1], *as_list(subject or [])]}."
        )
    named = varying if within is None else as_list(within)
    if not set(named) <= set(varying):
        raise ValueError(
            f"within={within!r} must be among the factors that vary within a subject: "
            f"{varying}."
        )
    if design.stated and set(named) != set(varying):
        raise ValueError(f"The table's samples are shared by all of {varying}.")
    return {name: levels[name] for name in varying if name in named}


def _incomplete(cell: str, response: str, within: list[str]) -> str:
    place = f" in the cell {cell}" if cell else ""
    if not within:
        return f"No sample{place} has {response!r} in all of its rows."
    return (
        f"No subject{place} has {response!r} at every level of {within}. A method may "
        "have failed there; or the design has incomplete blocks, which confound some "
        "terms with the subjects, and which this analysis does not take."
    )


def _levels(number: Numbering, factors: list[str]) -> Levels:
    """The levels of each factor that has several."""
    if not 1 <= len(factors) <= MAX_FACTORS:
        raise ValueError(f"Give 1 to {MAX_FACTORS} factors, not {len(factors)}.")
    levels = {factor: number.levels(factor) for factor in factors}
    for factor, values in levels.items():
        if values.hasnans:
            raise ValueError(f"The factor {factor!r} has missing values.")
    if _size(levels) < 2:
        raise ValueError(f"Each of {factors} has fewer than two levels.")
    if _size(levels) > MAX_CELLS:
        raise ValueError(
            f"The factors form {_size(levels):,} cells; the limit is {MAX_CELLS:,}."
        )
    return {factor: values for factor, values in levels.items() if len(values) > 1}


def _size(levels: Levels) -> int:
    return math.prod(len(values) for values in levels.values())


def _cells(number: Numbering, levels: Levels) -> Indices:
    """Number each row's combination of levels; the last factor changes fastest."""
    cells = number()
    for factor, values in levels.items():
        cells = cells * len(values) + number(factor)
    return cells


def _require_alike(cells: pd.DataFrame, group: Indices, levels: Levels) -> None:
    """Raise unless the groups were run at the same levels of the other factors."""
    others = cells.loc[:, (cells.groupby(group).nunique() > 1).any()]
    stratum = Numbering(others)(*others)
    for lacking, absent in gaps(group, stratum).items():
        where = describe(others.iloc[np.argmax(stratum == absent)].to_dict())
        raise _no_rows(lacking, levels, f", {where}")


def _no_rows(cell: Any, levels: Levels, where: str = "") -> ValueError:
    places = np.unravel_index(cell, [len(values) for values in levels.values()])
    name = describe({f: levels[f][k] for f, k in zip(levels, places, strict=True)})
    return ValueError(f"The cell {name}{where} is empty: it has no rows.")
