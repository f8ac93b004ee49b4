"""Standardised variables, on which no origin or unit matters, and a plane in them."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dtrsm
from scipy.linalg.lapack import dpotrf

from twogroup.arrays import Floats, Indices
from twogroup.kernels.compiled import scatter
from twogroup.kernels.gaussian import cholesky, is_full_rank
from twogroup.kernels.linear import rule_scores
from twogroup.kernels.scaling import OUTLIER, scale_varying, transpose_and_scale
from .base import DegenerateSampleError, TwoGroupClassifier

# A variable is redundant if those before it leave less than this share of its variance.
REDUNDANT = 1e-12
HOPELESS = 1e10  # An outlier that no scaling can mend, in the units of OUTLIER.
SMALL = 2000  # With fewer numbers, Python's calls cost more than the arithmetic.


class Scaling(NamedTuple):
    """The columns that a classifier uses, with the centre and scale of each."""

    columns: Indices
    centre: Floats
    scale: Floats

    def __call__(self, X: Floats) -> Floats:
        """Return `Z`, of shape (variables, observations)."""
        return transpose_and_scale(X, *self)


def scale_inputs(X: Floats) -> tuple[Scaling, Floats]:
    """Scale each column that varies to mean 0 and variance 1; return that, and `Z`.

    If outliers dwarf the other rows, scale by the bulk of the rows instead.
    """
    scaling, Z, dwarfed = _varying_columns(X)
    return _by_the_bulk(X, scaling.columns) if dwarfed else (scaling, Z)


def standardise(X: Floats) -> tuple[Scaling, Floats]:
    """Drop constant and redundant columns; return the others' scaling, and `Z`."""
    scaling, Z, dwarfed = _varying_columns(X)
    if not dwarfed and Z.size < SMALL and is_full_rank(Z, REDUNDANT):
        return scaling, Z
    S = scatter(Z)
    if dwarfed:  # Scale by the bulk; refuse a row that makes columns look alike.
        scaling, Z = _by_the_bulk(X, scaling.columns)
        bulk = Z[:, np.abs(Z).max(axis=0) < OUTLIER]
        if 0 < bulk.size < Z.size:
            among_bulk = scatter(bulk - bulk.mean(axis=1)[:, None])
            found = len(independent(S, 100 * REDUNDANT))
            if found < len(independent(among_bulk, 100 * REDUNDANT)):
                raise _swamped(X, scaling.columns, Z)
    if cholesky(S, REDUNDANT)[1] == len(S):
        return scaling, Z
    kept = independent(S)
    if len(kept) >= len(X) - 1 and kept[-1] < len(S) - 1:
        raise DegenerateSampleError(
            f"{len(X)} rows are too few for {len(Z)} variables. "
            "Add rows or use fewer variables."
        )
    columns, centre, scale = scaling
    return Scaling(columns[kept], centre[kept], scale[kept]), Z[kept]


def independent(S: Floats, share: float = REDUNDANT) -> Indices:
    """Return the variables of the scatter S that do not follow from earlier ones."""

    def among(S: Floats, least: Floats) -> Indices:
        left = np.flatnonzero(S.diagonal() > least)
        if len(left) < 2:
            return left
        S, least, half = S[np.ix_(left, left)], least[left], len(left) // 2
        L, failed = dpotrf(S, True)
        if not failed and (L.diagonal() ** 2 > least).all():
            return left
        first = among(S[:half, :half], least[:half])
        L = dpotrf(S[np.ix_(first, first)], True)[0]
        explained = dtrsm(1, L, S[first, half:], lower=True)
        second = among(S[half:, half:] - explained.T @ explained, least[half:])
        return left[np.append(first, half + second)]

    return among(S, share * np.maximum(S.diagonal(), share))


def _varying_columns(X: Floats) -> tuple[Scaling, Floats, bool]:
    columns, centre, scale, Z, dwarfed = scale_varying(X)
    if len(columns) == 0:
        raise DegenerateSampleError("Every column of X is constant.")
    return Scaling(columns, centre, scale), Z, dwarfed


def _by_the_bulk(X: Floats, columns: Indices) -> tuple[Scaling, Floats]:
    """Scale by most of the rows, which a mean and a variance would blur into one."""
    centre = np.median(X[:, columns], axis=0)
    distances = np.abs(X[:, columns] - centre).T
    scale = np.array([np.quantile(d[d > 0], 0.9, method="lower") for d in distances])
    scaling = Scaling(columns, centre, scale)
    Z = scaling(X)
    if np.abs(Z).max() > HOPELESS:
        raise _swamped(X, columns, Z)
    return scaling, Z


def _swamped(X: Floats, columns: Indices, Z: Floats) -> DegenerateSampleError:
    j, row = np.unravel_index(np.abs(Z).argmax(), Z.shape)
    return DegenerateSampleError(
        f"The outlier {X[row, columns[j]]:g} in row {row}, column {columns[j]} "
        "swamps the other rows. Correct it, drop the row, or transform the column."
    )


class LinearRule(TwoGroupClassifier):
    """A rule whose score is w·z − c on the standardised variables z."""

    scaling_: Scaling
    weights_: Floats
    cutoff_: float

    def discriminant(self, X: Floats) -> Floats:
        return rule_scores(X, *self.scaling_, self.weights_, self.cutoff_)

    @property
    def coef_(self) -> Floats:
        """The weights on the original columns, of shape (1, columns); 0 if dropped."""
        coef = np.zeros((1, self.n_features_in_))
        coef[0, self.scaling_.columns] = self.weights_ / self.scaling_.scale
        return coef

    @property
    def intercept_(self) -> Floats:
        """The score at the origin of the original columns, of shape (1,)."""
        _, centre, scale = self.scaling_
        return np.array([-self.cutoff_ - self.weights_ @ (centre / scale)])
