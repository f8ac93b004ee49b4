"""The Yeo–Johnson transform, fitted to all the columns at once."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import boxcox1p
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from twogroup.arrays import Floats
from twogroup.kernels.scaling import likeliest_power
from .base import clean_rows
from .scaling import scale_inputs


class YeoJohnson(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Bend each variable by the power that makes it most nearly normal.

    A standardised value z becomes ((1 + z)^λ − 1)/λ, or if it is negative
    −((1 − z)^(2 − λ) − 1)/(2 − λ), and the result is standardised again. So this is
    scikit-learn's ``StandardScaler`` and then its ``PowerTransformer``, and no origin
    or unit makes any difference. A constant column becomes 0.

    Attributes
    ----------
    lambdas_ : ndarray
        Each column's λ: the likeliest from −3 to 5, to four decimals. At 1 nothing is
        bent, as in a column that has only one or two values.

    Examples
    --------
    >>> skewed = [[1], [2], [4], [8], [16]]
    >>> YeoJohnson().fit_transform(skewed).round(1).ravel().tolist()
    [-1.2, -0.8, -0.2, 0.7, 1.5]
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Choose the powers for `X`, of shape (rows, variables). `y` is ignored."""
        self.learn(clean_rows(validate_data(self, X, ensure_min_samples=2)))
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the transformed rows."""
        check_is_fitted(self, "lambdas_")
        return self.apply(clean_rows(validate_data(self, X, reset=False)))

    def learn(self, X: Floats) -> Floats:
        """As `fit_transform`, for clean rows."""
        self.scaling_, Z = scale_inputs(X)
        self.n_features_in_, self.lambdas_ = X.shape[1], np.ones(X.shape[1])
        # A logarithm's last digits vary with the processor; a network magnifies them.
        self.lambdas_[self.scaling_.columns] = np.round([*map(likeliest_power, Z)], 4)
        bent = self._bend(Z)
        self.centre_, self.scale_ = bent.mean(axis=1), bent.std(axis=1)
        return self._rows(bent)

    def apply(self, X: Floats) -> Floats:
        """As `transform`, for clean rows."""
        return self._rows(self._bend(self.scaling_(X)))

    def _rows(self, bent: Floats) -> Floats:
        rows = np.zeros((bent.shape[1], self.n_features_in_))
        rows[:, self.scaling_.columns] = (bent.T - self.centre_) / self.scale_
        return rows

    def _bend(self, Z: Floats) -> Floats:
        sign, lambdas = np.sign(Z), self.lambdas_[self.scaling_.columns, None]
        return sign * boxcox1p(np.abs(Z), 1 + sign * (lambdas - 1))
