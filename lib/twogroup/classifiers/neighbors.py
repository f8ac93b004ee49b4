"""The k-nearest-neighbour rule under the Mahalanobis distance."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from twogroup.arrays import Flags, Floats
from twogroup.checks import check_count
from twogroup.kernels.compiled import piecewise
from twogroup.kernels.gaussian import whiten
from twogroup.kernels.neighbors import TIED, scan
from twogroup.kernels.simplex import merge_copies
from .base import TwoGroupClassifier, clean_rows
from .gaussian import describe, whitener
from .scaling import standardise

MAX_NEIGHBORS = 10_000
# A k-d tree beats a scan once the sample has this many rows per orthant.
ROWS_PER_ORTHANT = 250


class NearestNeighborRule(TwoGroupClassifier):
    """The majority of the k nearest training rows (kNN).

    The squared distance is (x − xᵢ)ᵀS⁻¹(x − xᵢ), with S the pooled covariance. All rows
    tied at the kth distance vote, and a training row is its own nearest neighbour. The
    score is the share of votes for group 2 minus the share for group 1, and a tied vote
    goes to the larger group.

    Parameters
    ----------
    k : int
        The number of neighbours.

    Examples
    --------
    >>> X, y = [[1], [2], [4], [8], [9]], ["a", "a", "b", "b", "b"]
    >>> NearestNeighborRule(k=3).fit(X, y).predict([[3], [7]]).tolist()
    ['a', 'b']
    """

    def __init__(self, k: int = 5) -> None:
        self.k = k

    def check_parameters(self) -> None:
        check_count("k", self.k, 1, MAX_NEIGHBORS)

    def learn(self, X: Floats, t: Flags) -> None:
        if self.k > len(t):
            raise ValueError(f"k = {self.k} is more than the sample's {len(t)} rows.")
        self.scaling_, Z = standardise(X)
        S = describe(Z, t).pooled
        self.whitener_ = whitener(S, self.scaling_, len(t), "the groups")
        self.points_ = self._whitened(Z).T.copy()
        self.ballots_ = np.where(t, 1.0, -1.0)
        crowded = len(t) > max(ROWS_PER_ORTHANT << len(Z), self.k)
        self.tree_ = Tree(self.points_, self.ballots_) if crowded else None

    def discriminant(self, X: Floats) -> Floats:
        lead, voters = self.votes(X, self.k)
        return lead / voters

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return each group's share of the votes, in an array of shape (rows, 2)."""
        score = self.decision_function(X)
        return np.column_stack([1 - score, 1 + score]) / 2

    def votes(self, X: Floats, k: int) -> Floats:
        """Count the votes of the `k` nearest training rows, and of any tied with them.

        Returns
        -------
        ndarray of shape (2, rows of X)
            The votes for group 2 minus those for group 1, and the number of voters.
        """
        check_count("k", k, 1, len(self.ballots_))
        queries = self._whitened(self.scaling_(clean_rows(X, self.n_features_in_)))
        if self.tree_ is not None and np.abs(queries).max(initial=0) < 1e100:
            # Queries from one cell of a grid visit the same leaves: keep them close.
            cells = np.round(2 * queries[:3]).T @ [1e4, 1e2, 1][: len(queries)]
            order, votes = np.argsort(cells), np.empty((2, len(X)))
            votes[:, order] = self.tree_.votes(queries[:, order], k)
            return votes
        return piecewise(
            lambda some: scan(some, self.points_, self.ballots_, int(k)),
            queries,
            cost=self.points_.size + k * len(self.points_),
        )

    def _whitened(self, Z: Floats) -> Floats:
        return piecewise(partial(whiten, self.whitener_), Z, cost=len(Z) ** 2)


class Tree:
    """A k-d tree over the distinct points, each with the ballots of its copies."""

    def __init__(self, points: Floats, ballots: Floats) -> None:
        points, sums = merge_copies(points, np.c_[ballots, np.ones(len(ballots))])
        self.leads, self.copies = sums.T.copy()
        self.tree = KDTree(points, leafsize=24, balanced_tree=False)

    def votes(self, queries: Floats, k: int, sought: int = 0) -> Floats:
        """Return the lead and the voters, as `scan` does, from the nearest `sought`."""
        sought = min(sought or k + 1, self.tree.n)
        search = partial(self._votes, k=k, sought=sought)
        return piecewise(search, queries, cost=1000 * sought * len(queries))

    def _votes(self, queries: Floats, k: int, sought: int) -> Floats:
        distances, nearest = self.tree.query(queries.T, range(1, sought + 1))
        copies = self.copies[nearest]
        kth = (copies.cumsum(axis=1) >= k).argmax(axis=1)
        voting = distances <= distances[np.arange(len(kth)), kth, None] * TIED**0.5
        votes = np.einsum("vqi,qi->vq", [self.leads[nearest], copies], voting)
        # Where even the farthest point found has a vote, others may be tied with it.
        if sought < self.tree.n and (unsure := voting[:, -1]).any():
            votes[:, unsure] = self.votes(queries[:, unsure], k, 2 * sought)
        return votes
