"""The logit model, fitted by maximum likelihood."""

import numpy as np

from twogroup.arrays import Flags, Floats
from twogroup.checks import check_number
from twogroup.kernels.compiled import interruptibly
from twogroup.kernels.linear import newton, signed_columns
from .base import DegenerateSampleError, LogOddsClassifier
from .programming import groups_overlap
from .scaling import LinearRule, scale_inputs, standardise

# At a peak the squared length of Newton's step falls below this. Without one it cannot.
SETTLED = 1e-10


class LogitDiscriminant(LogOddsClassifier, LinearRule):
    """Logistic regression, by default without a penalty: P(2 | x) = σ(w·x − c).

    If a plane separates the sample, the likelihood has no maximum. The fit then stops
    at the first Newton step that classifies every row correctly. Nor has it one if the
    groups meet only on a plane, as when a dummy is seen in one group only. The fit then
    stops when the likelihood no longer rises.

    Parameters
    ----------
    decay : float
        The ridge penalty: add this multiple of the sum of squared weights, on the
        standardised variables, to the cross-entropy. With a decay there is always a
        maximum, even with more variables than rows.

    Attributes
    ----------
    separated_ : bool
        Whether no finite estimate exists. If so, the rule is usable, but some of its
        weights and probabilities estimate nothing.

    Examples
    --------
    >>> logit = LogitDiscriminant().fit([[1], [2], [8], [9]], [0, 0, 1, 1])
    >>> logit.predict([[4], [6]]).tolist(), logit.separated_
    ([0, 1], True)
    """

    def __init__(self, decay: float = 0.0) -> None:
        self.decay = decay

    def check_parameters(self) -> None:
        check_number("decay", self.decay, 0)

    def learn(self, X: Floats, t: Flags) -> None:
        self.scaling_, Z = scale_inputs(X) if self.decay else standardise(X)
        A = signed_columns(Z, t)
        work, decay = A.size * len(A), float(self.decay)
        theta, step, self.separated_ = interruptibly(work, newton, A, decay)
        if not self.separated_:
            if step.dot(step) < SETTLED:
                theta = theta + step
            elif not (self.decay or groups_overlap(A)):
                self.separated_ = True
            elif np.isnan(step).any():
                raise DegenerateSampleError(
                    "The logit's information matrix is singular: some columns nearly "
                    "follow from the others. Drop them."
                )
        self.weights_, self.cutoff_ = theta[:-1], theta[-1]
