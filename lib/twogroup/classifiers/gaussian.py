"""The Bayes rule for normal groups, with estimates in place of the parameters."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from twogroup.arrays import Flags, Floats, Indices
from twogroup.checks import check_share
from twogroup.kernels.compiled import interruptibly, piecewise
from twogroup.kernels.gaussian import inverse_root, moments, normal_log_density, shrink
from .base import DegenerateSampleError, LogOddsClassifier, Priors, log_prior_odds
from .scaling import REDUNDANT, LinearRule, Scaling, scale_inputs, standardise

type Shrinkage = float | Literal["auto"] | None


class Groups(NamedTuple):
    """The two groups' sizes, means and unbiased covariances, and the pooled one."""

    sizes: Indices
    means: Floats
    covariances: Floats
    pooled: Floats


@dataclass(eq=False, repr=False)
class PlugInRule(LogOddsClassifier):
    """A rule built from the groups' priors, means and covariances."""

    priors: Priors = None
    shrinkage: Shrinkage = field(default=None, kw_only=True)

    def check_parameters(self) -> None:
        check_share("shrinkage", self.shrinkage, "auto", None)

    def _describe(self, X: Floats, t: Flags) -> Groups:
        # With shrinkage, no column need be dropped as redundant.
        self.scaling_, Z = scale_inputs(X) if self.shrinkage else standardise(X)
        self.groups_ = describe(Z, t, self.shrinkage)
        return self.groups_

    @property
    def means_(self) -> Floats:
        """The groups' means in the original units, of shape (2, columns used)."""
        _, centre, scale = self.scaling_
        return centre + scale * self.groups_.means

    def _in_original_units(self, S: Floats) -> Floats:
        return S * np.outer(self.scaling_.scale, self.scaling_.scale)


class LinearDiscriminant(PlugInRule, LinearRule):
    """Linear discriminant analysis (LDA).

    The score is w·x − c, with w = S⁻¹(x̄₂ − x̄₁) and c = w·(x̄₁ + x̄₂)/2 − ln(π₂/π₁).
    S is the pooled covariance, with divisor n − 2.

    Parameters
    ----------
    priors : dict, optional
        Each label's prior, as in ``{"repaid": 0.85, "default": 0.15}``. A pair is taken
        in the order of ``classes_``. The default is the sample's proportions.
    shrinkage : float or "auto", optional
        From 0 to 1: how far the covariance of the standardised variables is pulled
        towards a multiple of the identity. "auto" pulls each group's correlations
        towards zero, by Ledoit and Wolf's formula.

    Examples
    --------
    >>> lda = LinearDiscriminant().fit([[1], [3], [7], [9]], ["a", "a", "b", "b"])
    >>> lda.predict([[4.9], [5.1]]).tolist()
    ['a', 'b']
    >>> lda.coef_.round(6), lda.intercept_.round(6)
    (array([[3.]]), array([-15.]))
    """

    def learn(self, X: Floats, t: Flags) -> None:
        _, means, _, S = self._describe(X, t)  # In standardised variables.
        W = whitener(S, self.scaling_, len(t), "the groups")  # S⁻¹ = WᵀW
        log_odds = log_prior_odds(self.priors, t, self.classes_)
        self.weights_ = w = W.T.dot(W.dot(means[1] - means[0]))
        self.cutoff_ = w.dot(means[0] + means[1]) / 2 - log_odds

    @property
    def covariance_(self) -> Floats:
        """The pooled covariance of the columns used, in the original units."""
        return self._in_original_units(self.groups_.pooled)


@dataclass(eq=False, repr=False)
class QuadraticDiscriminant(PlugInRule):
    """Quadratic discriminant analysis (QDA).

    The score is ln(π₂/π₁) + ln f₂(x) − ln f₁(x), where fⱼ is the normal density with
    group j's mean and its covariance Sⱼ, with divisor nⱼ − 1.

    Parameters
    ----------
    priors : dict, optional
        Each label's prior, as in ``{"repaid": 0.85, "default": 0.15}``. A pair is taken
        in the order of ``classes_``. The default is the sample's proportions.
    shrinkage : float or "auto", optional
        As for `LinearDiscriminant`, in each group.
    pooling : float
        From 0 to 1: how far each Sⱼ is pulled towards the pooled covariance. At 1 the
        rule is LDA.

    Examples
    --------
    >>> X = [[-1], [0], [1], [-9], [0], [9]]
    >>> qda = QuadraticDiscriminant().fit(X, ["narrow"] * 3 + ["wide"] * 3)
    >>> qda.predict([[-5], [0], [5]]).tolist()
    ['wide', 'narrow', 'wide']
    """

    pooling: float = field(default=0.0, kw_only=True)

    def check_parameters(self) -> None:
        super().check_parameters()
        check_share("pooling", self.pooling)

    def learn(self, X: Floats, t: Flags) -> None:
        sizes, _, S, pooled = self._describe(X, t)
        if self.pooling:
            S += self.pooling * (pooled - S)
        self.whiteners_ = [
            whitener(S[j], self.scaling_, sizes[j], f"group {j + 1} (label '{label}')")
            for j, label in enumerate(self.classes_.tolist())
        ]
        self.log_prior_odds_ = log_prior_odds(self.priors, t, self.classes_)

    def discriminant(self, X: Floats) -> Floats:
        means, W = self.groups_.means, self.whiteners_

        def score(Z: Floats) -> Floats:
            log_f1 = normal_log_density(Z, means[0], W[0])
            log_f2 = normal_log_density(Z, means[1], W[1])
            return log_f2 - log_f1 + self.log_prior_odds_

        return piecewise(score, self.scaling_(X), cost=X.shape[1] ** 2)

    @property
    def covariance_(self) -> Floats:
        """Each group's covariance of the columns used, in the original units."""
        return self._in_original_units(self.groups_.covariances)


def describe(Z: Floats, t: Flags, shrinkage: Shrinkage = None) -> Groups:
    """Summarise the two groups of a sample."""
    groups = Groups(*interruptibly(Z.size * len(Z), moments, Z, t))
    if shrinkage:
        share = np.nan if shrinkage == "auto" else float(shrinkage)
        shrink(Z, t, *groups, share, REDUNDANT)
    return groups


def whitener(S: Floats, scaling: Scaling, n: int, within: str) -> Floats:
    """Return the triangular W with WᵀW = S⁻¹, for a covariance from `n` rows.

    A singular S raises. Its pseudo-inverse would ignore the very direction in which a
    group does not vary, and that direction may separate the groups perfectly.
    """
    W, sound = inverse_root(S, REDUNDANT)
    if sound == len(S):
        return W
    if n <= len(S) + 1:
        cause = f"{n} rows are too few for {len(S)} variables"
    else:
        column = scaling.columns[sound]
        cause = f"there, column {column} is constant or follows from earlier columns"
    raise DegenerateSampleError(
        f"The covariance within {within} is singular: {cause}. Add rows, drop a "
        "column, set a shrinkage, or use LogitDiscriminant, which needs no covariance."
    )
