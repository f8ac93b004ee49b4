"""The dual simplex method with long steps, for dense programmes of few equations.

It maximises gains·u subject to A u = 0 and low ≤ u ≤ high, by minimising over the
multipliers θ the convex function

    f(θ) = Σ max(lowᵢ·rᵢ, highᵢ·rᵢ),  where rᵢ = gainᵢ − θ·aᵢ.

f has a crease wherever some rᵢ is 0. The *basis* lists the creases that meet at θ.
Every other uᵢ is at the bound that the sign of rᵢ picks, and A u = 0 then gives the uᵢ
of the basis. If one is beyond its bounds, f falls along the edge that leaves its
crease. A pivot follows that edge across as many creases as it takes for f to rise.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twogroup.arrays import Floats, Indices
from .compiled import OPERATIONS, compiled, helper

# Stands for an infinite bound: a penalty that outweighs all the rest of f.
UNLIMITED = 1e40
# A place in the first basis, which holds one multiplier at 0 until it pays to move it.
VACANT = -1
# Gains are nudged by up to this, so that tied rows cannot send the pivots in a circle.
NUDGE = 1e-10
# What rounding can leave of a sum that should be 0, relative to its terms.
ROUNDING = 1e-12
PIVOTS_PER_ROUND, MAX_PIVOTS_PER_EQUATION = 200, 1000
MANY_ROWS = 4000  # From here on, only a band of rows near the boundary is solved for.


class Optimum(NamedTuple):
    """The greatest value, and its rate of change with each equation's right side."""

    value: float
    multipliers: Floats


def maximise(gains: Floats, A: Floats, low: Floats, high: Floats) -> Optimum:
    """Maximise gains·u subject to A u = 0 and low ≤ u ≤ high.

    Some u must satisfy those. The value is infinite if there is no maximum.
    """
    A, (m, n) = np.ascontiguousarray(A), A.shape
    if not gains.shape == low.shape == high.shape == (n,):
        raise ValueError("The programme needs a gain and two bounds for each column.")
    # A round is short, so that Ctrl-C is seen.
    pivots = max(1, min(PIVOTS_PER_ROUND, OPERATIONS // A.size))
    basis, inverse, u, theta = _first_basis(gains, low, high, m)
    for done in range(pivots, MAX_PIVOTS_PER_EQUATION * m, pivots):
        value = _improve(gains, A, low, high, basis, inverse, u, theta, pivots)
        if value > -np.inf:
            return Optimum(value if value < UNLIMITED**0.5 else np.inf, theta)
        if done % max(m, PIVOTS_PER_ROUND) < pivots:  # Shed the updates' rounding.
            inverse = np.linalg.inv(np.where(basis == VACANT, np.eye(m), A[:, basis]))
    raise ValueError(
        "The simplex method did not settle. Look for nearly redundant columns."
    )


@compiled()
def _first_basis(
    gains: Floats, low: Floats, high: Floats, m: int
) -> tuple[Indices, Floats, Floats, Floats]:
    basis, inverse, u = np.empty(m, np.intp), np.zeros((m, m)), np.empty(len(gains))
    for k in range(m):
        basis[k], inverse[k, k] = VACANT, 1
    for i in range(len(u)):
        u[i] = high[i] if gains[i] > 0 else low[i]
    return basis, inverse, u, np.zeros(m)


@compiled(fastmath={"reassoc", "contract", "nsz"})
def _improve(
    gains: Floats,
    A: Floats,
    low: Floats,
    high: Floats,
    basis: Indices,
    inverse: Floats,
    u: Floats,
    theta: Floats,
    pivots: int,
) -> float:
    """Pivot in place, at most `pivots` times; return the maximum, or −∞ if none yet."""
    m, n = A.shape
    size, r, rate = np.zeros(n), np.empty(n), np.empty(n)
    creases, distances, bends = np.empty(n, np.intp), np.empty(n), np.empty(n)
    pull, column = np.empty(m), np.empty(m)
    for j in range(m):
        for i in range(n):
            size[i] += abs(A[j, i])
    for i in range(n):
        chance = i * 0.6180339887498949 - int(i * 0.6180339887498949)
        chance = 9973 * chance * chance - int(9973 * chance * chance)
        # Away from the crease, so that the first u is on the side that r says.
        nudge = NUDGE * size[i] * (1 + chance) / (2 * m)
        r[i] = gains[i] + (nudge if gains[i] > 0 else -nudge)
    _meet(r, A, basis, inverse, theta)
    for j in range(m):
        weight = theta[j]
        for i in range(n):
            r[i] -= weight * A[j, i]

    for _ in range(pivots):
        # The columns outside the basis pull on A u = 0, and the basis must balance it.
        for k in range(m):
            if basis[k] != VACANT:
                u[basis[k]] = 0
        mass = 0.0
        for i in range(n):
            mass += abs(u[i]) * size[i]
        for j in range(m):
            total = 0.0
            for i in range(n):
                total += u[i] * A[j, i]
            pull[j] = total

        # The steepest edge.
        leaving, steepest, excess, length = VACANT, ROUNDING * mass / m, 0.0, 0.0
        for k in range(m):
            value = squares = 0.0
            for j in range(m):
                value -= inverse[k, j] * pull[j]
                squares += inverse[k, j] * inverse[k, j]
            i, allowed = basis[k], 0.0
            if i != VACANT:
                u[i] = allowed = min(max(value, low[i]), high[i])
            if abs(value - allowed) > steepest * np.sqrt(squares):
                leaving, excess, length = k, value - allowed, np.sqrt(squares)
                steepest = abs(excess) / length
        if leaving == VACANT:
            break

        # The creases ahead: how far each is, and how much f's slope rises there.
        for i in range(n):
            rate[i] = 0
        for j in range(m):
            weight = -inverse[leaving, j] if excess > 0 else inverse[leaving, j]
            for i in range(n):
                rate[i] += weight * A[j, i]
        for k in range(m):
            if k != leaving and basis[k] != VACANT:
                rate[basis[k]] = 0
        count = 0
        for i in range(n):
            bend = (2 * u[i] - low[i] - high[i]) * rate[i]
            creases[count], distances[count], bends[count] = i, r[i] / rate[i], bend
            count += (bend > 0) & (abs(rate[i]) > ROUNDING * length * size[i])
        if count == 0:  # The excess was rounding.
            break
        entering = _cross(creases, distances, bends, count, abs(excess), u, low, high)

        step = r[entering] / rate[entering]
        for i in range(n):
            r[i] -= step * rate[i]
        for k in range(m):
            total = 0.0
            for j in range(m):
                total += inverse[k, j] * A[j, entering]
            column[k] = total
        for j in range(m):
            inverse[leaving, j] /= column[leaving]
        for k in range(m):
            if k != leaving:
                weight = column[k]
                for j in range(m):
                    inverse[k, j] -= weight * inverse[leaving, j]
        basis[leaving] = entering
    else:
        return -np.inf
    _meet(gains, A, basis, inverse, theta)
    value = 0.0
    for i in range(n):
        value += gains[i] * u[i]
    return value


@helper()
def _cross(
    creases: Indices,
    distances: Floats,
    bends: Floats,
    count: int,
    fall: float,
    u: Floats,
    low: Floats,
    high: Floats,
) -> int:
    """Return the crease at which f stops falling; flip the u of those before it.

    Like a weighted median, it is found by halving the candidates, without a sort.
    """
    while True:
        middle = count // 2
        crease, distance, own = creases[middle], distances[middle], bends[middle]
        rise = 0.0
        for c in range(count):
            before = (distances[c] < distance) | (distances[c] == distance) & (
                c < middle
            )
            rise += bends[c] if before else 0.0
        too_far, kept = rise >= fall, 0
        for c in range(count):
            i, far, bend = creases[c], distances[c], bends[c]
            before = (far < distance) | (far == distance) & (c < middle)
            if before and not too_far:
                u[i] = low[i] if u[i] == high[i] else high[i]
            creases[kept], distances[kept], bends[kept] = i, far, bend
            kept += (before == too_far) & (c != middle)
        if not too_far:
            fall -= rise + own
            if fall <= 0 or kept == 0:
                return crease
            u[crease] = low[crease] if u[crease] == high[crease] else high[crease]
        count = kept


@helper()
def _meet(
    gains: Floats, A: Floats, basis: Indices, inverse: Floats, theta: Floats
) -> None:
    """Move `theta` to where the creases of the basis meet."""
    m = len(A)
    misses = np.empty(m)
    theta.fill(0)
    for _ in range(3):  # Each round corrects the rounding of the last.
        for k in range(m):
            i = basis[k]
            misses[k] = -theta[k] if i == VACANT else gains[i]
            if i != VACANT:
                for j in range(m):
                    misses[k] -= theta[j] * A[j, i]
        for k in range(m):
            for j in range(m):
                theta[j] += misses[k] * inverse[k, j]


def by_bands(
    solve: Callable[..., Optimum],
    A: Floats,
    costs: Floats,
    *others: Floats,
    crease: float = 0.0,
) -> Optimum:
    """Return `solve(A, costs, *others)`, in a time that grows no faster than the rows.

    A subsample shows roughly where the boundary lies. The rows far from it on either
    side are then replaced by one heavy row at their mean. This never overstates a
    rule's cost, and is exact unless the rule moves one of those rows across. So an
    optimum that moves none is the optimum of the whole sample.

    A row's cost must be convex in its margin, and bend only where that is `crease`.
    """
    n = A.shape[1]
    # The subsample's error shrinks with its root, and this size makes the band as big.
    if n < MANY_ROWS or n < 3 * (size := int(A.size ** (2 / 3))):
        return solve(A, costs, *others)
    some = np.random.default_rng(0).choice(n, size, replace=False)
    rough = by_bands(solve, A[:, some], costs[some], *others, crease=crease)
    margins = rough.multipliers @ A - crease
    distances = np.abs(margins) / np.sqrt(np.einsum("ji,ji->i", A, A))
    band, below = distances <= np.partition(distances, size)[size], margins < 0
    while True:
        rows, weights = merge_copies(A.T[band], costs[band])
        for far in costs * (below & ~band), costs * ~(below | band):
            if total := far.sum():
                rows = np.vstack([rows, A @ far / total])
                weights = np.append(weights, total)
        optimum = solve(rows.T, weights, *others)
        margins = optimum.multipliers @ A - crease
        moved = np.where(below, margins > 0, margins < 0) & ~band
        if not moved.any():
            return optimum
        band |= moved


def merge_copies(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return the distinct rows of `points`, and each one's total of `weights`.

    This is for speed, and may leave a few copies apart.
    """
    # Sorting by a blend of the variables is many times quicker than by each in turn.
    order = np.argsort(points @ np.sqrt(np.arange(points.shape[1]) + np.pi))
    points = points.take(order, axis=0)
    firsts = np.flatnonzero(np.append(True, (points[1:] != points[:-1]).any(axis=1)))
    return points.take(firsts, axis=0), np.add.reduceat(weights[order], firsts)
