"""The vote of the nearest neighbours, by measuring every distance.

A block of queries is measured at once, one in each vector lane. Each query keeps its
k + 1 least squared distances in order, and the last bit of each holds that point's
ballot. So the vote can be read off, unless the kth is tied with the next.
"""

import numpy as np

from twogroup.arrays import Floats, Indices
from .compiled import compiled, helper

# Squared distances within this factor are tied: whitening rounds equal ones apart.
TIED = 1 + 1e-9
BLOCK = 128  # Queries measured at once.
POINTS, RANKS = 4, 6  # `_insert` merges so many new distances into so many kept.
FARTHEST = 1e308
FAST = {"contract", "nnan", "nsz"}


@compiled(fastmath=FAST)
def scan(queries: Floats, points: Floats, ballots: Floats, k: int) -> Floats:
    """Return each query's sum of ballots, and its number of voters."""
    (p, m), n = queries.shape, len(points)
    if not 0 < k <= n:
        raise ValueError("k must be from 1 to the number of training rows.")
    votes, block = np.zeros((2, m)), np.zeros((p, BLOCK))
    distances, bits = np.zeros((POINTS, BLOCK)), np.zeros(POINTS, np.intp)
    nearest = np.zeros(((k // RANKS + 1) * RANKS, BLOCK))
    was_near = np.zeros(n, np.intp)
    for start in range(0, m, BLOCK):
        size = min(BLOCK, m - start)
        for j in range(p):
            for q in range(size):
                block[j, q] = queries[j, start + q]
        nearest.fill(np.inf)
        waiting = 0
        for i in range(n):
            _squared_distances(block, points, i, size, distances, waiting)
            near = i < 32 * k  # Only later is a point often far from the whole block.
            if not near:
                for q in range(size):
                    near |= distances[waiting, q] <= TIED * nearest[k, q]
            was_near[i], bits[waiting] = near, ballots[i] > 0
            waiting += near
            if waiting == POINTS or (waiting and i == n - 1):
                distances[waiting:].fill(FARTHEST)
                _insert(distances, bits, nearest, size)
                waiting = 0

        lead, voters, tied = votes[0, start:], votes[1, start:], False
        for rank in range(k):
            for q in range(size):
                lead[q] += (
                    1.0 if np.float64(nearest[rank, q]).view(np.int64) & 1 else -1.0
                )
        reach = nearest[k - 1]
        for q in range(size):
            voters[q] = k
            reach[q] = TIED * reach[q] + 1e-300  # At 0 the bits differ too.
            tied |= nearest[k, q] <= reach[q]
        if tied:
            for q in range(size):
                lead[q] = voters[q] = 0
            for i in range(n):
                if was_near[i]:
                    _squared_distances(block, points, i, size, distances, waiting)
                    ballot = ballots[i]
                    for q in range(size):
                        vote = 1.0 if distances[0, q] <= reach[q] else 0.0
                        lead[q] += ballot * vote
                        voters[q] += vote
    return votes


@helper(fastmath=FAST)
def _insert(distances: Floats, bits: Indices, nearest: Floats, size: int) -> None:
    """Sink four new distances into each query's list, whose greatest drop out."""
    new, kept = distances.ravel(), nearest.ravel()
    bit_a, bit_b, bit_c, bit_d = bits[0], bits[1], bits[2], bits[3]
    for first in range(0, len(nearest), RANKS):
        some = kept[first * BLOCK :]
        for q in range(size):
            a, b, c, d = new[q], new[q + BLOCK], new[q + 2 * BLOCK], new[q + 3 * BLOCK]
            if first == 0:
                a, b = _marked(a, bit_a), _marked(b, bit_b)
                c, d = _marked(c, bit_c), _marked(d, bit_d)
            (a, b), (c, d) = _ordered(a, b), _ordered(c, d)
            (a, c), (b, d) = _ordered(a, c), _ordered(b, d)
            b, c = _ordered(b, c)
            # Meeting the list from its far end leaves the least six in an arch.
            r0, r1 = some[q], some[q + BLOCK]
            r2, new[q + 3 * BLOCK] = _ordered(some[q + 2 * BLOCK], d)
            r3, new[q + 2 * BLOCK] = _ordered(some[q + 3 * BLOCK], c)
            r4, new[q + BLOCK] = _ordered(some[q + 4 * BLOCK], b)
            r5, new[q] = _ordered(some[q + 5 * BLOCK], a)
            # Batcher's bitonic merge puts an arch in order.
            (r0, r4), (r1, r5) = _ordered(r0, r4), _ordered(r1, r5)
            (r2, r4), (r3, r5) = _ordered(r2, r4), _ordered(r3, r5)
            some[q], some[q + BLOCK] = _ordered(r0, r1)
            some[q + 2 * BLOCK], some[q + 3 * BLOCK] = _ordered(r2, r3)
            some[q + 4 * BLOCK], some[q + 5 * BLOCK] = _ordered(r4, r5)


@helper(fastmath=FAST)
def _ordered(a: float, b: float) -> tuple[float, float]:
    return min(a, b), max(a, b)


@helper(fastmath=FAST)
def _marked(distance: float, bit: int) -> float:
    number = np.float64(min(distance, FARTHEST)).view(np.int64)
    return np.int64(number & -2 | bit).view(np.float64)


@helper(fastmath=FAST, forceinline=True)
def _squared_distances(
    block: Floats, points: Floats, i: int, size: int, out: Floats, row: int
) -> None:
    """Write the squared distance from point i to each query in a row of `out`."""
    p = len(block)
    # Several variables a pass save most of the stores: 1 or 2 at first, then 4.
    a, b, second = points[i, 0], points[i, min(1, p - 1)], min(1, p - 1)
    for q in range(size):
        x, y = block[0, q] - a, second * (block[second, q] - b)
        out[row, q] = x * x + y * y
    for j in range(2, p - 3, 4):
        a, b, c, d = points[i, j], points[i, j + 1], points[i, j + 2], points[i, j + 3]
        for q in range(size):
            w, x = block[j, q] - a, block[j + 1, q] - b
            y, z = block[j + 2, q] - c, block[j + 3, q] - d
            out[row, q] += w * w + x * x + y * y + z * z
    for j in range(max(2, p - (p - 2) % 4), p):
        a = points[i, j]
        for q in range(size):
            x = block[j, q] - a
            out[row, q] += x * x
