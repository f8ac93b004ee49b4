"""Linear-programming classifiers.

A rule is θ = (w, c). Observation i, with sign sᵢ = −1 in group 1 and +1 in group 2,
gives the column aᵢ = sᵢ(zᵢ, −1) of A, so that θ·aᵢ is positive on the correct side.
Each programme is solved as its dual, which has a row per weight, not per observation;
θ is the dual's multipliers.
"""

import warnings
from abc import abstractmethod

import numpy as np

from twogroup.arrays import Flags, Floats, Indices
from twogroup.checks import check_number
from twogroup.kernels.linear import signed_columns, tally
from twogroup.kernels.simplex import UNLIMITED, Optimum, by_bands, maximise
from .base import DegenerateSampleError, tie_score
from .scaling import LinearRule, standardise

# What the solver cannot tell from zero, on standardised variables.
NOTHING = 1e-9
COLLAPSED = (
    "The programme's optimum puts most rows on its boundary, where they all get one "
    "label. A column with few values, such as a dummy, does this. LogitDiscriminant "
    "may classify better."
)


class ProgrammingRule(LinearRule):
    """A linear rule that minimises deviations: distances on the wrong side.

    An optimum puts as many training rows on the boundary as there are variables, and
    they tie. If it puts more there, the boundary goes to the group of most of them.
    """

    @abstractmethod
    def solve(self, A: Floats, t: Flags) -> Optimum:
        """Return the programme's least value and its θ."""

    def learn(self, X: Floats, t: Flags) -> None:
        # Which of several optima the solver finds must not depend on the labels, so it
        # always sees the larger group, which wins the ties, as group 1.
        swapped = self.tie_score_ > 0
        flags = ~t if swapped else t
        # Nor on the order of the rows.
        order = _sorted_rows(X, flags)
        try:
            flags, (self.scaling_, Z) = flags[order], standardise(X.take(order, 0))
        except DegenerateSampleError:
            standardise(X)  # To name any outlier by its row in X.
            raise
        A = signed_columns(Z, flags)
        self.objective_, theta = self.solve(A, flags)
        wrong, in_1, in_2 = tally(A, theta)
        # Without deviations many rules are optimal, and a vertex touches the sample.
        widest = None if wrong else _separating_rule(A)
        self.separated_ = widest is not None
        if widest is not None:
            theta = widest
        elif in_1 + in_2 >= len(A):
            crowd = tie_score(in_2, in_1) if swapped else tie_score(in_1, in_2)
            self.tie_score_ = crowd or self.tie_score_
            if in_1 + in_2 > len(t) / 2:
                warnings.warn(COLLAPSED, stacklevel=1)
        theta = -theta if swapped else theta
        self.weights_, self.cutoff_ = theta[:-1], theta[-1]

    def cutoff_at_origin(self) -> Floats:
        """Return the vector whose product with θ is the cut-off on the raw columns."""
        return np.array([*(self.scaling_.centre / self.scaling_.scale).tolist(), 1.0])


class MinimumSumOfDeviations(ProgrammingRule):
    """The minimum sum of deviations (MSD), as Patuwo, Hu and Hung state it.

    Minimise Σeᵢ subject to xᵢ·w ≤ b + eᵢ in group 1, xᵢ·w ≥ b − eᵢ in group 2 and
    eᵢ ≥ 0, once for b = 1 and once for b = −1; keep the smaller sum. The rule depends
    on the origin of the variables.

    Attributes
    ----------
    objective_ : float
        The least sum of deviations.
    separated_ : bool
        Whether a plane separates the sample. The rule is then the widest-margin one.

    Examples
    --------
    >>> msd = MinimumSumOfDeviations().fit([[1], [2], [8], [9]], [0, 0, 1, 1])
    >>> msd.predict([[4.9], [5.1]]).tolist(), msd.separated_
    ([0, 1], True)
    """

    def solve(self, A: Floats, t: Flags) -> Optimum:
        b, costs = self.cutoff_at_origin(), np.ones(len(t))
        both_signs = [by_bands(least_deviations, A, costs, norm) for norm in (b, -b)]
        return min(both_signs, key=lambda optimum: optimum.value)


class OptimizedSumOfDistances(ProgrammingRule):
    """The optimised sum of distances (OSD), in our formulation.

    Minimise 2·(wrong-side distances) − (right-side distances) to the plane x·w = c,
    with each group's distances averaged, c free and (x̄₂ − x̄₁)·w = 1.

    Parameters
    ----------
    bound : float, optional
        If given, drop that normalisation: fix c at 1 or −1, whichever does better, and
        keep each weight within ±bound. The rule then depends on origin and units.

    Attributes
    ----------
    objective_ : float
        The least value of the objective.
    separated_ : bool
        Whether the optimum had no wrong-side distance and a plane separates the
        sample. The rule is then the widest-margin one.

    Examples
    --------
    >>> osd = OptimizedSumOfDistances().fit([[1], [2], [8], [9]], [0, 0, 1, 1])
    >>> osd.predict([[4.9], [5.1]]).tolist(), osd.separated_
    ([0, 1], True)
    """

    def __init__(self, bound: float | None = None) -> None:
        self.bound = bound

    def check_parameters(self) -> None:
        if self.bound is not None:
            check_number("bound", self.bound, NOTHING)

    def solve(self, A: Floats, t: Flags) -> Optimum:
        n_2 = int(np.count_nonzero(t))
        costs = np.where(t, 1 / n_2, 1 / (len(t) - n_2))
        gap = A.dot(costs)  # θ·gap = (z̄₂ − z̄₁)·w = right-side − wrong-side distances.
        if gap.dot(gap) < NOTHING**2:
            raise DegenerateSampleError(
                "The groups' means are equal, so OSD has no direction to normalise. "
                "Use a rule that is not linear, such as QuadraticDiscriminant."
            )
        if self.bound is not None:
            return self._solve_bounded(A, costs, self.bound)
        wrong_side, theta = by_bands(least_deviations, A, costs, gap)
        return Optimum(wrong_side - 1, theta)

    def _solve_bounded(self, A: Floats, costs: Floats, bound: float) -> Optimum:
        limits, b = bound * self.scaling_.scale, self.cutoff_at_origin()
        both_signs = [
            by_bands(bounded_distances, A, costs, norm, limits) for norm in (b, -b)
        ]
        return min(both_signs, key=lambda optimum: optimum.value)


def least_deviations(A: Floats, costs: Floats, norm: Floats) -> Optimum:
    """Minimise Σ costᵢ·max(0, −θ·aᵢ) subject to θ·norm = 1.

    The dual maximises v subject to A u + v·norm = 0 and 0 ≤ uᵢ ≤ costᵢ.
    """
    rows, n = A.shape
    # The length is scaled out, so that a far origin costs no accuracy.
    length = float(norm.dot(norm)) ** 0.5
    dual = np.empty((rows, n + 1))
    gains, low, high = np.zeros(n + 1), np.zeros(n + 1), np.empty(n + 1)
    dual[:, :n], high[:n] = A, costs
    dual[:, n], gains[n], low[n], high[n] = norm / length, 1, -UNLIMITED, UNLIMITED
    v, theta = maximise(gains, dual, low, high)
    return Optimum(v / length, theta / length)


def widest_margin(A: Floats) -> Optimum:
    """Minimise Σ|wⱼ| subject to θ·aᵢ ≥ 1. The value is infinite if no θ will do.

    The dual maximises Σuᵢ subject to u ≥ 0, |A u| ≤ 1 in the rows of w, and
    A u = 0 in the row of c.
    """
    p, n = len(A) - 1, A.shape[1]
    dual = np.hstack([A, np.eye(p + 1, p)])  # A slack for each row of w.
    # The gain, lower bound and upper bound of each u, and then of each slack.
    gains, low, high = np.repeat([[1, 0], [0, -1], [UNLIMITED, 1]], [n, p], axis=1)
    return maximise(gains, dual, low, high)


def bounded_distances(
    A: Floats, costs: Floats, norm: Floats, limits: Floats
) -> Optimum:
    """Minimise Σ costᵢ·(max(0, −θ·aᵢ) − θ·aᵢ) with θ·norm = 1 and |wⱼ| ≤ limitⱼ.

    In the dual of `least_deviations`, u now runs from costᵢ to 2·costᵢ, and the row of
    wⱼ may miss zero, either way, at a price of limitⱼ.
    """
    rows, n = A.shape
    misses = np.eye(rows, rows - 1)
    dual = np.column_stack([A, misses, -misses, norm])
    gains = np.concatenate([np.zeros(n), -limits, -limits, [1]])
    low = np.concatenate([costs, np.zeros(2 * len(limits)), [-UNLIMITED]])
    high = np.concatenate([2 * costs, np.full(2 * len(limits) + 1, UNLIMITED)])
    return maximise(gains, dual, low, high)


def _sorted_rows(X: Floats, t: Flags) -> Indices:
    first = X[:, 0][order := X[:, 0].argsort()]  # Far quicker, if it is enough.
    return np.lexsort([t, *X.T]) if (first[1:] == first[:-1]).any() else order


def _separating_rule(A: Floats) -> Floats | None:
    each = np.ones(A.shape[1])
    value, theta = by_bands(lambda rows, _: widest_margin(rows), A, each, crease=1)
    return theta if value < np.inf else None


def groups_overlap(A: Floats) -> bool:
    """Say whether every plane has some row strictly on its wrong side."""
    # Margins that are not negative, nor all 0, sum to more than 0.
    total = A.sum(axis=1)
    if total.dot(total) < NOTHING**2:
        return True
    theta = by_bands(least_deviations, A, np.ones(A.shape[1]), total).multipliers
    return tally(A, theta)[0] > 0
