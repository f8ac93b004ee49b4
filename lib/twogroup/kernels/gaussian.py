"""Loops over observations for the rules that use covariances."""

from typing import Any

import numpy as np
from llvmlite.binding import add_symbol
from numba import extending, types

from twogroup.arrays import Flags, Floats, Indices
from .compiled import compiled, helper

BLOCK = 512  # Observations that stay in the cache.


def _lapack(name: str, arguments: int) -> Any:
    """numba's own take seconds to compile, and do not say where they failed."""
    address = extending.get_cython_function_address("scipy.linalg.cython_lapack", name)
    add_symbol(f"lapack_{name}", address)
    signature = types.void(*[types.voidptr] * arguments)
    return types.ExternalFunction(f"lapack_{name}", signature)


dpotrf, dtrtri = _lapack("dpotrf", 5), _lapack("dtrtri", 6)
# Fortran's lower triangle is NumPy's upper one. "N": the diagonal is not all ones.
LOWER, NOT_UNIT = np.frombuffer(b"L", np.uint8), np.frombuffer(b"N", np.uint8)


@compiled(fastmath={"reassoc", "nsz"})
def moments(Z: Floats, t: Flags, stop: Flags) -> tuple[Indices, Floats, Floats, Floats]:
    """Return the groups' sizes and means, their covariances, and the pooled one."""
    p, n = Z.shape
    if len(t) != n:
        raise ValueError("t must have a flag for each row of X.")
    sizes, means = np.zeros(2, np.intp), np.zeros((2, p))
    covariances, pooled = np.zeros((2, p, p)), np.zeros((p, p))
    members = np.zeros(n + 1, np.intp)
    for group in range(2):
        size = 0
        for i in range(n):
            members[size] = i
            size += t[i] == group
        sizes[group] = size
        for j in range(p):
            total = 0.0
            for i in range(n):
                total += Z[j, i] * (t[i] == group)
            means[group, j] = total / size
        for first in range(0, size, BLOCK):
            if stop[0]:
                break
            block = members[first : min(first + BLOCK, size)]
            deviations = np.zeros((p, len(block)))
            for j in range(p):
                mean = means[group, j]
                for i in range(len(block)):
                    deviations[j, i] = Z[j, np.uintp(block[i])] - mean
            scatter = np.dot(deviations, deviations.T)
            for j in range(p):
                for k in range(p):
                    covariances[group, j, k] += scatter[j, k] / max(size - 1, 1)
                    pooled[j, k] += scatter[j, k] / max(n - 2, 1)
    return sizes, means, covariances, pooled


@compiled()
def shrink(
    Z: Floats, t: Flags, sizes: Indices, means: Floats, covariances: Floats,
    pooled: Floats, share: float, tiny: float,
) -> None:  # fmt: skip
    """Shrink the `moments` in place by `share`, or if that is NaN by `ledoit_wolf`."""
    pooled.fill(0)
    for group in range(2):
        S, own, target = covariances[group], share, np.empty(len(Z))
        if np.isnan(share):
            own = ledoit_wolf(Z, t, group, sizes[group], means[group], S, target, tiny)
        else:
            target.fill(np.trace(S) / len(S))
        for j in range(len(S)):
            for k in range(len(S)):
                S[j, k] = (1 - own) * S[j, k] + own * target[j] * (j == k)
                pooled[j, k] += S[j, k] * (sizes[group] - 1) / max(len(t) - 2, 1)


@helper(fastmath={"reassoc", "nsz"})
def ledoit_wolf(
    Z: Floats, t: Flags, group: int, n: int, mean: Floats, S: Floats, target: Floats,
    tiny: float,
) -> float:  # fmt: skip
    """Return the share by which to shrink a group's S, and fill in its `target`.

    The share is the sampling variance of the correlations R, over their squared
    distance from a multiple of the identity.
    """
    p, unbiasing = len(S), n / max(n - 1, 1)
    inverse, lengths, level = np.zeros(p), np.zeros(len(t)), 0.0
    for j in range(p):
        if S[j, j] > tiny**2:
            inverse[j], level = 1 / S[j, j], level + 1 / p
        centre, weight = mean[j], inverse[j] * unbiasing
        for i in range(len(t)):
            lengths[i] += weight * (Z[j, i] - centre) ** 2
    R_squared = spread = 0.0
    for i in range(len(t)):
        spread += lengths[i] ** 2 if t[i] == group else 0.0
    for j in range(p):
        # A variable that is constant in this group borrows the whole sample's variance.
        target[j] = level * (S[j, j] if inverse[j] else unbiasing)
        for k in range(p):
            R_squared += inverse[j] * S[j, k] ** 2 * inverse[k]
    variance, distance = (spread / n - R_squared) / n, R_squared - p * level**2
    return min(max(variance, 0.0) / distance, 1.0) if distance > tiny else 0.0


@compiled()
def cholesky(S: Floats, share: float) -> tuple[Floats, int]:
    """Return U with S = UᵀU, and how many variables precede the first redundant one.

    A variable is redundant if those before it leave less than `share` of its variance.
    """
    p = len(S)
    U, side, failed_at = np.zeros((p, p)), np.empty(1, np.intc), np.empty(1, np.intc)
    side[0] = p
    for j in range(p):
        for k in range(j, p):
            U[j, k] = S[j, k]
    dpotrf(LOWER.ctypes, side.ctypes, U.ctypes, side.ctypes, failed_at.ctypes)
    for j in range(p):
        # The squared pivot is the variance that earlier variables leave unexplained.
        if j == failed_at[0] - 1 or U[j, j] * U[j, j] < share * max(S[j, j], share):
            return U, j
    return U, p


@compiled()
def inverse_root(S: Floats, share: float) -> tuple[Floats, int]:
    """As `cholesky`, but return the lower triangular W with WᵀW = S⁻¹."""
    U, sound = cholesky(S, share)
    side, failed_at = np.empty(1, np.intc), np.empty(1, np.intc)
    side[0], p = len(S), side.ctypes
    dtrtri(LOWER.ctypes, NOT_UNIT.ctypes, p, U.ctypes, p, failed_at.ctypes)
    return U.T.copy(), sound


@compiled()
def is_full_rank(Z: Floats, share: float) -> bool:
    """Say whether no variable of a small, centred sample is redundant."""
    return cholesky(np.dot(Z, Z.T), share)[1] == len(Z)


@compiled()
def whiten(W: Floats, Z: Floats) -> Floats:
    """Return W Z. Unlike BLAS, round each observation the same alone or in a batch."""
    product = np.zeros((len(W), Z.shape[1]))
    for k in range(len(W)):
        for j in range(k + 1):  # W is lower triangular.
            weight = W[k, j]
            for i in range(Z.shape[1]):
                product[k, i] += weight * Z[j, i]
    return product


@compiled()
def normal_log_density(Z: Floats, mean: Floats, W: Floats) -> Floats:
    """Return ln|W| − ½‖W(z − mean)‖²: the log density, up to a shared constant."""
    p, n = Z.shape
    log_density, whitened = np.zeros(n), np.zeros(n)
    for k in range(p):
        for j in range(k + 1):  # W is lower triangular.
            weight, centre = W[k, j], mean[j]
            for i in range(n):
                whitened[i] += weight * (Z[j, i] - centre)
        log_pivot = np.log(W[k, k])
        for i in range(n):
            log_density[i] += log_pivot - whitened[i] * whitened[i] / 2
            whitened[i] = 0
    return log_density
