"""Which rows of a table share a sample, and which samples share a cell.

A table says so itself, in its column ``sample``, or else the caller does. Three rules
follow:

1. Rows of one sample are one observation. Within a group, they are averaged first.
2. Cells are strata of equal weight. Groups that are compared must span the same cells.
3. A factor that varies within a sample is a within-subject factor, whatever its name.
"""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd

from twogroup.arrays import Flags, Floats, Indices
from twogroup.defaults import FORMAT_1
from .columns import Names, as_list, require_columns
from .numbering import Numbering, combine, count, representatives

SAMPLE = "sample"
ROUNDING = 1e-12  # A standard error below this is no scatter at all.
ROW_NUMBERS = r"Unnamed: \d+|index"  # What pandas calls an index that became a column.


class Design(NamedTuple):
    """The levels of each cell, the name of each draw, and each row's numbers."""

    cells: pd.DataFrame
    draws: pd.Index  # In the order in which they were made.
    cell: Indices
    draw: Indices
    sample: Indices
    #: A block of a `Dataset` is one sample, but is tested on in several replications.
    trial: Indices
    #: Whether the table itself names its samples.
    stated: bool = False

    @property
    def in_block(self) -> Flags:
        """Flag the rows whose sample is a block of a `Dataset`."""
        blocks = np.array([str(draw).startswith("block-") for draw in self.draws], bool)
        return blocks[self.draw] & ("rows" in self.cells)  # Its cells have that key.

    def of(self, rows: Flags | Indices) -> Design:
        """Return the design of some of the rows."""
        numbers = "cell", "draw", "sample", "trial"
        return self._replace(**{name: getattr(self, name)[rows] for name in numbers})


def read_design(number: Numbering, subject: Names | None = SAMPLE) -> Design:
    """Read the samples that the table names, or those that `subject` identifies."""
    data, columns = number.data, [] if subject == SAMPLE else as_list(subject or [])
    if design := _stated(number):
        design = design._replace(stated=True)
        if columns in ([SAMPLE], ["replication"]):
            return design
    else:
        if subject == SAMPLE and "replication" in data:
            raise ValueError(
                "This table has replications, but no column 'sample' to say which rows "
                "share their draws. Keep that column, or give subject= the columns "
                "that identify a sample: the study's factors, any seed, and "
                "'replication'. With subject=None the rows are independent."
            )
        design = _design(pd.DataFrame(index=[0]), number(), pd.RangeIndex(len(data)))
    if not columns:
        return design
    require_columns(data, columns)
    if data[columns].isna().any(axis=None):
        raise ValueError(f"The subject columns {columns} have missing values.")
    if "replication" in columns and not design.stated:  # The others name the cell.
        columns.remove("replication")
        return _replicated(number, columns)
    subjects = data.set_index(columns).index
    return _design(design.cells, design.cell, subjects)


def observe(values: Floats, slot: Indices, design: Design) -> Floats:
    """Average the rows of each slot, a part of one sample, by the slots' numbers.

    A trial that lacks a value is left out whole, lest the rest of it stand for all.
    """
    if count(slot) == len(slot):
        return values[representatives(slot)]
    trial = combine(slot, design.trial)
    means = np.bincount(trial, values) / np.bincount(trial)
    slot, whole = slot[representatives(trial)], ~np.isnan(means)
    with np.errstate(invalid="ignore"):
        return np.bincount(slot, np.where(whole, means, 0)) / np.bincount(slot, whole)


def gaps(group: Indices, stratum: Indices) -> pd.Series:
    """For each group that lacks a stratum of a group that it overlaps, name one."""
    spans = pd.Series(stratum).groupby(group).agg(frozenset)
    around: dict[int, set[int]] = {}
    for span in set(spans):
        for own in span:
            around.setdefault(own, set()).update(span)
    lacking = {span: {*around[own] for own in span} - span for span in set(spans)}
    return spans.map(lambda span: min(lacking[span], default=-1)).loc[lambda s: s >= 0]


def _stated(number: Numbering) -> Design | None:
    data = number.data
    factors = _factors_of_format_1([*data.columns])
    # Format 1 allowed a factor of that name.
    if SAMPLE in data and (
        SAMPLE not in (factors or [])
        or data[SAMPLE].astype(str).str.contains("#").all()
    ):
        return _named(number)
    # Format 1 gives no seed, so repeated rows may or may not share their draws.
    if factors is None or count(number(*factors, *FORMAT_1[:2])) < len(data):
        return None
    return _replicated(number, factors)


def _replicated(number: Numbering, factors: list[str]) -> Design:
    cells = number.data[factors].iloc[representatives(cell := number(*factors))]
    return _design(cells, cell, pd.Index(number.data["replication"]))


def _factors_of_format_1(columns: list[str]) -> list[str] | None:
    at = columns.index("method") if "method" in columns else 0
    if columns[at : at + len(FORMAT_1)] != FORMAT_1:
        return None
    return [name for name in columns[:at] if not re.fullmatch(ROW_NUMBERS, str(name))]


def _named(number: Numbering) -> Design:
    """Read names of the form "n=30&problem=equal#1993-7": the cell, then the draw."""
    require_columns(number.data, [SAMPLE])
    if (names := number.levels(SAMPLE)).hasnans:
        raise ValueError(
            "Some rows have no 'sample', as when results of format 1 are joined to "
            "later ones. Run them again, or drop that column from all."
        )
    parts = [str(name).rpartition("#") for name in names.tolist()]
    cell, cells = pd.Index([cell for cell, _, _ in parts]).factorize()
    draw, draws = pd.Index([draw for _, _, draw in parts]).factorize()
    natural = [[(len(part), part) for part in text.split("-")] for text in draws]
    order = sorted(range(len(draws)), key=natural.__getitem__)
    sample = number(SAMPLE)
    levels = pd.DataFrame([dict(parse_qsl(text)) for text in cells])
    draw = np.argsort(order)[draw]
    design = Design(levels, draws[order], cell[sample], draw[sample], sample, sample)
    if "replication" in number.data and design.in_block.any():
        return design._replace(trial=number(SAMPLE, "replication"))
    return design


def _design(cells: pd.DataFrame, cell: Indices, draws: pd.Index) -> Design:
    draw, names = draws.factorize(sort=True)
    sample = combine(cell, draw)
    return Design(cells, names, cell, draw, sample, sample)
