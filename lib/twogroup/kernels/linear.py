"""Loops over observations for the linear rules, and Newton's method for the logit."""

import numpy as np

from twogroup.arrays import Flags, Floats, Indices
from .compiled import compiled, helper
from .gaussian import cholesky
from .scaling import transpose_and_scale

# A score this small, relative to its terms, is on the boundary.
ROUNDING = 1e-12
BLOCK = 504  # Observations that stay in the cache. A power of 2 would crowd its sets.
STRIP = 16  # Rows of J that are multiplied out together.
MAX_STEPS = 100
# Newton's method stops once a step promises less log-likelihood per observation.
NEGLIGIBLE_GAIN = 1e-14
# J is the dear part of a step. The last one serves while the gain shrinks so fast.
FAST_ENOUGH = 1e-3
MANY_ROWS = 4000  # From here on, a better first step saves time that matters.
VECTORISED = {"reassoc", "contract", "nsz"}


@compiled()
def rule_scores(
    X: Floats, columns: Indices, centre: Floats, scale: Floats, w: Floats, c: float
) -> Floats:
    """Return `linear_scores` for rows that are yet to be standardised."""
    scores = np.empty(len(X))
    for first in range(0, len(X), BLOCK):
        Z = transpose_and_scale(X[first : first + BLOCK], columns, centre, scale)
        for i, score in enumerate(linear_scores(Z, w, c)):
            scores[first + i] = score
    return scores


@helper()
def linear_scores(Z: Floats, w: Floats, c: float) -> Floats:
    """Return w·z − c, rounded the same for an observation alone or in a batch."""
    p, n = Z.shape
    if len(w) != p:
        raise ValueError("The rule needs one weight for each variable.")
    scores, terms = np.zeros(n), np.zeros(n)
    for j in range(p):
        weight = w[j]
        for i in range(n):
            scores[i] += weight * Z[j, i]
            # A fit rounds on the scale of the sample, which is 1, even where z is 0.
            terms[i] += abs(weight) * (abs(Z[j, i]) + 1)
    for i in range(n):
        score = scores[i] - c
        scores[i] = 0.0 if abs(score) < ROUNDING * (terms[i] + abs(c)) else score
    return scores


@compiled()
def tally(A: Floats, theta: Floats) -> tuple[int, int, int]:
    """Count the rows on the wrong side, and those of each group on the boundary."""
    margins, wrong, first, second = linear_scores(A, theta, 0.0), 0, 0, 0
    for i in range(len(margins)):
        wrong += margins[i] < 0
        first += (margins[i] == 0) & (A[-1, i] > 0)
        second += (margins[i] == 0) & (A[-1, i] < 0)
    return wrong, first, second


@compiled()
def signed_columns(Z: Floats, t: Flags) -> Floats:
    """Return A, for which (w, c) @ A is positive where the rule is right."""
    p, n = Z.shape
    if len(t) != n:
        raise ValueError("t must have a flag for each row of X.")
    A = np.empty((p + 1, n))
    for i in range(n):
        A[p, i] = -1.0 if t[i] else 1.0
    for j in range(p):
        for i in range(n):
            A[j, i] = -A[p, i] * Z[j, i]
    return A


@compiled(fastmath=VECTORISED)
def newton(A: Floats, decay: float, stop: Flags) -> tuple[Floats, Floats, bool]:
    """Maximise Σ ln σ(θ·aᵢ). Return θ, the next step, and whether θ separates."""
    m, n = A.shape
    theta, roots, U, gain = np.zeros(m), np.empty(n), np.zeros((m, m)), 0.0
    likelihood, wrong, g = _slope(A, theta, decay, roots)
    for number in range(MAX_STEPS):
        step = _solve(U, g)
        if not g @ step < FAST_ENOUGH * gain:  # As at first, when U is 0.
            U, sound = cholesky(_information(A, decay, roots, stop), 0.0)
            U[0, 0] = U[0, 0] if sound == m else np.nan
            step = _solve(U, g)
        gain = float(g @ step)
        if stop[0] or not (wrong and gain > NEGLIGIBLE_GAIN * n):
            break
        if number == 0 and n >= MANY_ROWS:
            # This step is least squares with R² = gain/n. LDA's is 1/(1 − R²) as long.
            step /= max(1 - gain / n, 0.25)
        least = likelihood * (1 + 1e-10)  # It is negative. Allow for its rounding.
        while True:
            ahead = theta + step
            likelihood, wrong, g = _slope(A, ahead, decay, roots)
            if not likelihood < least:
                break
            step /= 2
        theta = ahead
    return theta, step, wrong == 0


@helper(fastmath=VECTORISED)
def _slope(
    A: Floats, theta: Floats, decay: float, roots: Floats
) -> tuple[float, int, Floats]:
    """Return the log-likelihood, the number of rows not yet on their own side, and g.

    Fill `roots` with √(q(1 − q)), where q is a row's chance of the other group.
    """
    m, n = A.shape
    likelihood, wrong, g = 0.0, 0, np.zeros(m)
    for first in range(0, n, BLOCK):
        size = min(BLOCK, n - first)
        margins, q, root = np.zeros(size), np.empty(size), roots[first:]
        for j in range(m):
            weight, row = theta[j], A[j, first:]
            for i in range(size):
                margins[i] += weight * row[i]
        product = 1.0  # At most 2 to the power of BLOCK, so one logarithm serves.
        for i in range(size):
            q[i] = np.exp(-abs(margins[i]))
        for i in range(size):
            odds, margin = q[i], margins[i]
            q[i] = (odds if margin > 0 else 1.0) / (1 + odds)
            root[i] = np.sqrt(odds) / (1 + odds)
            product *= 1 + odds
            likelihood += 0.0 if margin > 0 else margin
            wrong += margin < 4e-12  # Rounding must not pass for separation.
        likelihood -= np.log(product)
        for j in range(m):
            total, row = 0.0, A[j, first:]
            for i in range(size):
                total += q[i] * row[i]
            g[j] += total
    if decay:
        for j in range(m - 1):  # The cut-off is spared.
            likelihood -= decay * theta[j] * theta[j]
            g[j] -= 2 * decay * theta[j]
        wrong += 1  # There is now a peak, so separation must not end the climb.
    return likelihood, wrong, g


@helper(fastmath=VECTORISED)
def _information(A: Floats, decay: float, roots: Floats, stop: Flags) -> Floats:
    """Return the upper triangle of J = Σ qᵢ(1 − qᵢ) aᵢaᵢᵀ."""
    m, n = A.shape
    J, strip = np.zeros((m, m)), max(STRIP, m // 6)
    for first in range(0, n, BLOCK):
        if stop[0]:
            break
        root = roots[first : first + BLOCK]
        weighted = np.empty((m, len(root)))
        for j in range(m):
            row = A[j, first:]
            for i in range(len(root)):
                weighted[j, i] = root[i] * row[i]
        for top in range(0, m, strip):
            products = np.dot(weighted[top : top + strip], weighted[top:].T)
            for j in range(len(products)):
                for k in range(j, m - top):
                    J[top + j, top + k] += products[j, k]
    for j in range(m - 1):
        J[j, j] += 2 * decay
    return J


@helper()
def _solve(U: Floats, g: Floats) -> Floats:
    """Return (UᵀU)⁻¹g for an upper triangular U."""
    step = g.copy()
    for j in range(len(g)):
        step[j] /= U[j, j]
        for k in range(j + 1, len(g)):
            step[k] -= U[j, k] * step[j]
    for j in range(len(g) - 1, -1, -1):
        for k in range(j + 1, len(g)):
            step[j] -= U[j, k] * step[k]
        step[j] /= U[j, j]
    return step
