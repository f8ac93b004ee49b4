"""Real rows: one sample of their population, dealt once into blocks."""

import hashlib
import math
from collections.abc import Iterable, Mapping
from copy import deepcopy
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import _safe_indexing

from twogroup.arrays import Flags, Indices
from twogroup.checks import brief
from .base import Generators, Sample, Source, group_sizes, take

BLOCKS = 10


class Dataset(Source):
    """Rows that you hold, for a `Study` to use in place of a `Population`.

    The rows are dealt once into ten stratified blocks, or as many as the smaller group
    can fill. A replication tests on one block, in turn, and trains on rows drawn from
    the others. The block is its ``sample``, whatever the seed or the training size. So
    an interval speaks of the population that the rows came from, with the two groups in
    their present shares, and more replications cannot make it narrower than the rows
    allow. `n_test` is at most the block.

    Parameters
    ----------
    X : data frame, array or sparse matrix, of shape (rows, columns)
        The methods receive it in the same form, with any text and missing values. It
        may also be a Series, such as one of documents.
    y : array-like of shape (rows,)
        Any two labels, which methods and scorers see as they are. Group 1 is the one
        that sorts first.
    groups : array-like of shape (rows,), optional
        As in scikit-learn: rows with one value, such as a patient's, stay in one block.

    Attributes
    ----------
    block : ndarray
        Each row's block, from 0.

    Examples
    --------
    >>> data = Dataset([[0], [1], [2], [3], [4]], ["no", "no", "yes", "no", "yes"])
    >>> data
    Dataset(5 rows, 1 columns; 3 'no', 2 'yes')
    """

    def __init__(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> None:
        y = y.squeeze("columns") if isinstance(y, pd.DataFrame) else y
        self.X = _rows(X)
        self.labels, self.t = _labels(y)
        n, self.p = self.X.shape[0], math.prod(self.X.shape[1:])
        if n != len(self.t):
            raise ValueError(f"X has {n:,} rows but y has {len(self.t):,} labels.")
        _check_aligned(X=X, y=y, groups=groups)
        # The groups by who came first, so that renaming them changes no draw.
        self._later = self.t != self.t[0]
        self.block = _deal(self._later, _clusters(groups, n))
        _refuse_leaks(self.X, self.t, getattr(y, "name", None))
        self._blocks = int(self.block.max()) + 1
        self.most_training_rows = n - int(np.bincount(self.block).max())
        floats = isinstance(self.X, np.ndarray) and self.X.dtype == np.float64
        binary = self.labels.dtype.kind == "i" and self.labels.tolist() == [0, 1]
        self.plain = floats and binary and bool(np.isfinite(self.X).all())

    def __repr__(self) -> str:
        first, second = self.labels.tolist()
        n, n_2 = len(self.t), np.count_nonzero(self.t)
        groups = f"{n - n_2:,} {first!r}, {n_2:,} {second!r}"
        return f"Dataset({n:,} rows, {self.p:,} columns; {groups})"

    def test_size(self, n_train: int, n_test: int | None) -> int:
        largest = len(self.t) - self.most_training_rows
        if n_train > self.most_training_rows:
            raise ValueError(
                f"The data have {len(self.t):,} rows: too few for {n_train:,} training "
                f"rows, since a block of {largest:,} is held out for the test."
            )
        for n in n_train, n_test:
            if n:
                group_sizes(n, self._later.mean())
        return min(n_test or largest, largest)

    def draw(self, n_train: int, n_test: int, rngs: Generators) -> list[Sample]:
        samples = []
        for replication, rng in rngs.items():
            held = self.block == (replication - 1) % self._blocks
            train = self._pick(n_train, ~held, rng)
            rows = np.append(train, self._pick(min(n_test, held.sum()), held, rng))
            samples.append(Sample(take(self.X, rows), self.t[rows]))
        return samples

    def sample_names(
        self, levels: Mapping[str, Any], seed: int, replications: Iterable[int]
    ) -> list[str]:
        # By the deal alone, so that other columns of the same rows are paired too.
        deal = (2 * self.block + self._later).astype(np.uint8)
        cell = hashlib.sha256(deal).hexdigest()[:10]
        return [f"rows={cell}#block-{(r - 1) % self._blocks + 1}" for r in replications]

    def _pick(self, n: int, among: Flags, rng: np.random.Generator) -> Indices:
        """Draw `n` rows, in the nearest to the groups' shares that `among` allows."""
        first, later = (np.flatnonzero(among & (self._later == k)) for k in (0, 1))
        share = round(n * self._later.mean())
        size = min(max(share, 1, n - len(first)), n - 1, len(later))
        rows = rng.choice(first, n - size, False), rng.choice(later, size, False)
        # Shuffled, since a method may break ties or form folds by the rows' order.
        return rng.permutation(np.append(*rows))


def _deal(t: Flags, cluster: Indices) -> Indices:
    """Deal the clusters to the blocks in turn, sorted by what they hold."""
    size, flagged = np.bincount(cluster), np.bincount(cluster, t)
    blocks = min(BLOCKS, int(np.sum(flagged > 0)), int(np.sum(flagged < size)))
    if blocks < 2:
        raise ValueError(
            "Each label needs at least two rows, with different values of any "
            "`groups`: one to train on and one to test on."
        )
    shuffled = np.random.default_rng(0).random(len(size))
    order = np.lexsort([shuffled, size, flagged / size])
    return (np.argsort(order) % blocks)[cluster]


def _clusters(groups: ArrayLike | None, n: int) -> Indices:
    if groups is None:
        return np.arange(n)
    if np.shape(groups) != (n,):
        raise ValueError(
            f"groups must hold a value for each of the {n:,} rows; got {brief(groups)}."
        )
    cluster = pd.factorize(pd.Series(groups))[0]
    if missing := np.count_nonzero(cluster < 0):
        raise ValueError(f"groups has {missing:,} missing values.")
    return cluster


def _rows(X: Any) -> Any:
    """Copy `X`, so that a later edit of it cannot change a study."""
    if sparse.issparse(X):
        rows = X.tocsr(copy=True)
    elif hasattr(X, "shape") and not isinstance(X, np.ndarray):
        if len((rows := deepcopy(X)).shape) == 1:
            return rows
    elif (rows := np.array(X, order="C")).dtype.kind == "U":
        rows = np.array(X, dtype=object)  # NumPy would turn numbers into text too.
    if len(rows.shape) != 2 or 0 in rows.shape:
        raise ValueError(
            f"X must have rows and columns, or be a Series; its shape is {rows.shape}."
        )
    return rows


def _labels(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the two labels in order, and flags for the rows of the second."""
    if np.ndim(y) != 1:
        raise ValueError(f"y must hold one label per row; its shape is {np.shape(y)}.")
    column = pd.Series(y)
    if column.hasnans:
        raise ValueError(
            f"y has {column.isna().sum():,} missing labels. Leave out those rows."
        )
    found = column.drop_duplicates().tolist()
    if len(found) != 2 or isinstance(found[0], str) != isinstance(found[1], str):
        raise ValueError(
            f"y must hold two labels of one type; it holds {len(found):,}: "
            f"{', '.join(map(repr, found[:5]))}{', ...' * (len(found) > 5)}."
        )
    first, second = sorted(found)
    return np.array([first, second]), (column == second).to_numpy(bool)


def _check_aligned(**parts: Any) -> None:
    indexed = [k for k, v in parts.items() if isinstance(v, pd.DataFrame | pd.Series)]
    for first, name in pairwise(indexed):
        if not parts[first].index.equals(parts[name].index):
            raise ValueError(
                f"{first} and {name} have different indexes, so their rows may not "
                f"match. Pass {name}.loc[{first}.index] to match by index, or "
                f"{name}.to_numpy() to match by position."
            )


def _refuse_leaks(X: Any, t: Flags, label: object) -> None:
    """Refuse a column from which the label can be read off.

    That is one with a single value that marks one group, or one with the label's name
    whose values never occur in both.
    """
    if len(X.shape) == 1 or sparse.issparse(X):
        return
    for j, name in enumerate(getattr(X, "columns", range(X.shape[1]))):
        column = np.asarray(_safe_indexing(X, j, axis=1))
        try:
            values = pd.factorize(column, use_na_sentinel=False)[0]
        except TypeError:  # Of lists, say.
            continue
        sides = [np.bincount(values[side], minlength=len(t)) > 0 for side in (t, ~t)]
        named = isinstance(name, str) and name == label
        marks = min(side.sum() for side in sides) == 1
        if (named or marks) and not (sides[0] & sides[1]).any():
            raise ValueError(
                f"X holds the label's own column, {name!r}, or one that gives it away. "
                "Drop it."
            )
