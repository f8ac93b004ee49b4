"""Scaling and bending samples, in arithmetic that rounds alike on every processor.

BLAS and NumPy choose their routines by processor, and training a network magnifies the
last bit of its sample. So every sum here runs over its terms in their order.
"""

import math

import numpy as np

from twogroup.arrays import Floats, Indices
from .compiled import compiled, helper
from .lanes import LaneArray, along, expm1, in_lanes, padded, rounded, total

# A column is constant if its spread, relative to its size, is only rounding.
ROUNDING = 1e-15
# A distance from a column's median, in units of the distance that holds most rows.
OUTLIER = 1e3
# Stronger powers would fling a new row far away for lying just outside the sample.
LOWEST, HIGHEST = -3.0, 5.0
NUDGE = 1e-3  # The step in λ over which the likelihood's slope and curvature are taken.
MAX_STEPS = 30


@compiled()
def scale_varying(X: Floats) -> tuple[Indices, Floats, Floats, Floats, bool]:
    """Return the columns that vary, their means and deviations, Z, and `is_dwarfed`."""
    n, p = X.shape
    if n == 0:
        raise ValueError("X has no rows.")
    centre, reach, scale = np.zeros(p), np.zeros(p), np.zeros(p)
    for i in range(n):
        for j in range(p):
            centre[j] += X[i, j] - X[0, j]
            reach[j] += abs(X[i, j] - X[0, j])
    for j in range(p):
        if not reach[j] < np.inf:
            raise ValueError("X has NaN, or values so large that their sum overflows.")
        centre[j], reach[j] = X[0, j] + centre[j] / n, reach[j] / n
    # Measuring in units of the reach keeps the squares from overflowing or vanishing.
    for i in range(n):
        for j in range(p):
            deviation = (X[i, j] - centre[j]) / reach[j]
            scale[j] += deviation * deviation
    columns, kept = np.empty(p, np.intp), 0
    for j in range(p):
        if reach[j] > ROUNDING * abs(X[0, j]):
            columns[kept], centre[kept] = j, centre[j]
            scale[kept] = reach[j] * np.sqrt(scale[j] / n)
            kept += 1
    columns, centre, scale = columns[:kept], centre[:kept], scale[:kept]
    Z = transpose_and_scale(X, columns, centre, scale)
    return columns, centre, scale, Z, is_dwarfed(X, columns, scale)


@compiled()
def transpose_and_scale(
    X: Floats, columns: Indices, centre: Floats, scale: Floats
) -> Floats:
    """Return (X[:, columns] − centre) / scale, transposed."""
    for column in columns:
        if column >= X.shape[1]:
            raise ValueError("X has fewer columns than the rule.")
    Z = np.empty((len(columns), len(X)))
    for start in range(0, len(X), 256):  # A block of rows stays in the cache.
        rows = X[start : start + 256]
        for j in range(len(columns)):
            column, middle, unit, out = columns[j], centre[j], scale[j], Z[j, start:]
            for i in range(len(rows)):
                out[i] = rows[i, column] - middle
            for i in range(len(rows)):  # On its own, the division vectorises.
                out[i] /= unit
    return Z


@helper()
def is_dwarfed(X: Floats, columns: Indices, scale: Floats) -> bool:
    """Say whether in some column most rows differ by under 1/OUTLIER of its scale.

    Of the pairs of rows that differ at all, three in four must differ so little. It
    looks at every pair of a small sample, and at some hundreds of a large one.
    """
    half = len(X) // 2
    for j in range(len(columns)):
        small = differing = 0
        for i in range(0, half, 1 + half // 512):
            difference = abs(X[i, columns[j]] - X[i + half, columns[j]])
            differing += difference > 0
            small += (difference > 0) & (difference < scale[j] / OUTLIER)
        if small > 0 and 4 * small >= 3 * differing:
            return True
    return False


@compiled(fastmath={"contract"})
def affine(Z: Floats, L: Floats, shift: Floats) -> Floats:
    """Return L z + shift for each row z, where L is lower triangular."""
    n, p = Z.shape
    X = np.empty((n, p))
    for i in range(n):
        for k in range(p):
            total = 0.0
            for j in range(k + 1):
                total += L[k, j] * Z[i, j]
            X[i, k] = total + shift[k]
    return X


@compiled()
def shifted_exp(Y: Floats, shift: Floats) -> Floats:
    """Return exp(y) + shift for each row y. Compiled, this is the C library's exp."""
    return np.exp(Y) + shift


@compiled()
def likeliest_power(z: Floats) -> float:
    """Maximise one variable's likelihood, which is concave, by Newton's method."""
    n, least, most = len(z), z.min(), z.max()
    signs, logs = np.zeros(padded(n)), np.zeros(padded(n))
    jacobian, bends = 0.0, False
    for i in range(n):
        signs[i], logs[i] = 1 - 2 * (z[i] < 0), math.log1p(abs(z[i]))
        jacobian += signs[i] * logs[i] / n
        bends |= least < z[i] < most
    sample = in_lanes(signs), in_lanes(logs), jacobian, n
    now, low, high = 1.0, -np.inf, np.inf
    for _ in range(MAX_STEPS * bends):
        left, right = likelihood(now - NUDGE, *sample), likelihood(now + NUDGE, *sample)
        low, high = (now, high) if right > left else (low, now)
        curvature = max(2 * likelihood(now, *sample) - left - right, 1e-14)
        ahead = now + NUDGE * (right - left) / (2 * curvature)
        ahead = min(max(ahead, LOWEST), HIGHEST)
        if abs(ahead - now) < NUDGE:
            return ahead
        now = ahead if low < ahead < high else (low + high) / 2
    return now


@helper()
def likelihood(
    power: float, signs: LaneArray, logs: LaneArray, jacobian: float, n: int
) -> float:
    sums = squares = 0.0
    for i in along(logs):
        own = signs[i] * (power - 1) + 1 + 1e-100  # Never exactly 0.
        bent = expm1(rounded(own * logs[i])) * signs[i] / own
        sums += bent
        squares += bent * bent
    return power * jacobian - math.log(total(squares) / n - (total(sums) / n) ** 2) / 2
