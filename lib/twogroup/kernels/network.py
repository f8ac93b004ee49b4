"""The network's arithmetic and its optimisers, on `Lanes`.

BFGS and L-BFGS train one network at a time, with a row in each lane. The steps of
back-propagation must wait for each other, so it trains a network in each lane instead.
All go through `forward`, `compare` and `backward`, where `i` counts eights of rows.

Rows come in blocks. A block `z` has a line for each of the p inputs, then the targets,
then a line that is 1 in real rows. Rows that only pad are 0 throughout.
"""

from typing import Any, NamedTuple

import numpy as np

from twogroup.arrays import Flags, Floats, Indices
from .compiled import compiled, helper
from .lanes import (
    LANES,
    LaneArray,
    Lanes,
    add_to,
    along,
    at_least,
    if_positive,
    in_lanes,
    inner,
    logistic,
    minus_log,
    padded,
    rounded,
    total,
    with_lane,
)

LOSSES = ("squared", "absolute", "cross-entropy")
SQUARED, ABSOLUTE, CROSS_ENTROPY = range(len(LOSSES))

SMALL_LOSS = 1e-4
SMALL_GAIN = 1e-8
# L-BFGS gives up sooner, since at the kinks of rectified nodes it only creeps.
CREEPING = 1e-5
MEMORY = LANES  # The steps that L-BFGS recalls. A line of `work` has room for so many.
# A step must deliver this share of the gain that the slope promises, or it shrinks.
SUFFICIENT = 1e-4
SHRINK = 0.2
# The gradient grows with the sample. Past this size, so does the first step's divisor.
ROWS_PER_UNIT_STEP = 200
BLOCK = 256  # So many rows stay in the processor's cache from `forward` to `backward`.
# A linear congruential generator, modulo 2⁶⁴, shuffles the rows for back-propagation.
MULTIPLIER, INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)


class Wiring(NamedTuple):
    """A network's shape and objective, in a form that compiled code can take."""

    inputs: int
    hidden: int
    direct: bool
    loss: int
    decay: float
    rectified: bool


class Layers(NamedTuple):
    """Views of one vector with an entry for each weight: floats, or Lanes."""

    V: Any  # For each hidden node, its weights on the inputs and then its bias.
    w: Any  # The output node's weights on the inputs, if there are direct arcs.
    u: Any  # Its bias, and then its weights on the hidden nodes.


@helper()
def layers(wiring: Wiring, theta: Any) -> Layers:
    p, h = wiring.inputs, wiring.hidden
    first = h * (p + 1)
    second = first + p * wiring.direct
    V = theta[:first].reshape(h, p + 1)
    return Layers(V, theta[first:second], theta[second : second + 1 + h])


@inner
def weigh(net: LaneArray, bias: Any, v: Any, x: LaneArray, count: int) -> None:
    """Set `net` to `bias` + Σ vⱼxⱼ over j < `count`. With no bias, add to it."""
    j = 0
    while j < count:  # Several at a time saves stores, and changes no digit.
        k = min(j + 1, count - 1)
        v_j, v_k = v[j], v[k] if k > j else 0.0
        if bias is not None and j == 0:
            for i in along(net):
                net[i] = bias + v_j * x[j, i] + v_k * x[k, i]
        elif j + 4 <= count:
            v_l, v_m = v[j + 2], v[j + 3]
            for i in along(net):
                half = net[i] + v_j * x[j, i] + v_k * x[k, i]
                net[i] = half + v_l * x[j + 2, i] + v_m * x[j + 3, i]
            j += 2
        else:
            for i in along(net):
                net[i] = net[i] + v_j * x[j, i] + v_k * x[k, i]
        j += 2


@inner
def weigh_four(net: LaneArray, V: Any, z: LaneArray, floor: float) -> None:
    """Do `weigh` for four nodes in one pass through `z`, and raise each to `floor`."""
    p = V.shape[1] - 1
    for i in along(net[0]):
        net_0, net_1, net_2, net_3 = V[0, p], V[1, p], V[2, p], V[3, p]
        for j in along(z[:p]):
            net_0 += V[0, j] * z[j, i]
            net_1 += V[1, j] * z[j, i]
            net_2 += V[2, j] * z[j, i]
            net_3 += V[3, j] * z[j, i]
        net[0, i], net[1, i] = at_least(net_0, floor), at_least(net_1, floor)
        net[2, i], net[3, i] = at_least(net_2, floor), at_least(net_3, floor)


@inner
def correlate(g: Any, delta: LaneArray, z: LaneArray, first: int, count: int) -> None:
    """Add Σ delta·zⱼ over the rows to `g[j]`, for `first` ≤ j < `count`."""
    while first + 4 <= count:  # Four sums at once need not wait for each other.
        g_0 = g_1 = g_2 = g_3 = 0.0
        for i in along(delta):
            g_0 += delta[i] * z[first, i]
            g_1 += delta[i] * z[first + 1, i]
            g_2 += delta[i] * z[first + 2, i]
            g_3 += delta[i] * z[first + 3, i]
        add_to(g, first, g_0)
        add_to(g, first + 1, g_1)
        add_to(g, first + 2, g_2)
        add_to(g, first + 3, g_3)
        first += 4
    for j in range(first, count, 2):
        g_j = g_k = 0.0
        for i in along(delta):
            g_j += delta[i] * z[j, i]
            g_k += delta[i] * z[j + 1, i]
        add_to(g, j, g_j)
        if j + 1 < count:
            add_to(g, j + 1, g_k)


@inner
def forward(
    weights: Layers, rectified: bool, z: LaneArray, a: LaneArray, d: LaneArray
) -> None:
    """From the inputs `z`, fill in the activations `a` and the scores `d`."""
    V, w, u = weights
    h, p = len(V), V.shape[1] - 1
    in_fours = h - h % 4 if rectified or p > 4 else 0
    for node in range(0, in_fours, 4):
        weigh_four(a[node:], V[node:], z, 0.0 if rectified else -np.inf)
    for node in range(in_fours, h):
        weigh(a[node], V[node, p], V[node], z, p)
    if rectified:
        for node in range(in_fours, h):
            for i in along(d):
                a[node, i] = at_least(a[node, i], 0.0)
    else:
        for node in along(V):
            for i in along(d):
                a[node, i] = logistic(a[node, i])
    weigh(d, u[0], u[1:], a, h)
    weigh(d, None, w, z, len(w))


@inner
def compare(wiring: Wiring, z: LaneArray, d: LaneArray, delta: LaneArray) -> Lanes:
    """Return the loss of the scores `d`, and fill in its derivatives `delta`."""
    t, real, E = z[wiring.inputs], z[wiring.inputs + 1], 0.0
    y = delta  # An output gives way to its delta.
    for i in along(d):
        y[i] = logistic(d[i])
    if wiring.loss == SQUARED:
        for i in along(d):
            error = real[i] * (y[i] - t[i])
            E += error * error
            delta[i] = 2 * error * (y[i] - y[i] * y[i])
    elif wiring.loss == ABSOLUTE:
        for i in along(d):
            sign = real[i] - 2 * t[i]
            E += sign * (y[i] - t[i])
            delta[i] = sign * (y[i] - y[i] * y[i])
    else:
        for i in along(d):
            wrong_by = at_least((1 - 2 * t[i]) * d[i], 0.0)
            E += real[i] * (wrong_by + minus_log(at_least(y[i], 1 - y[i])))
            delta[i] = real[i] * (y[i] - t[i])
    return E


@inner
def backward(
    weights: Layers, rectified: bool, z: LaneArray, a: LaneArray, delta: LaneArray,
    gradient: Layers,
) -> None:  # fmt: skip
    """From the output node's `delta`, add the slope along each arc to `gradient`."""
    (dV, dw, du), du_0, p = gradient, 0.0, weights.V.shape[1] - 1
    for i in along(delta):
        du_0 += delta[i]
    add_to(du, 0, du_0)
    correlate(dw, delta, z, 0, len(dw))
    for node in along(dV):
        a_l = delta_l = a[node]  # An activation gives way to its delta.
        u_l, du_l, dv_0, dv_1, dv_2 = weights.u[1 + node], 0.0, 0.0, 0.0, 0.0
        for i in along(delta):
            slope = rounded(delta[i] * a_l[i])
            if rectified:
                delta_l[i] = if_positive(a_l[i], delta[i] * u_l)
            else:
                delta_l[i] = slope * u_l * (1 - a_l[i])
            du_l += slope
            dv_0 += delta_l[i]
            dv_1 += delta_l[i] * z[0, i]
            dv_2 += delta_l[i] * z[1, i]
        add_to(du, 1 + node, du_l)
        add_to(dV[node], p, dv_0)
        add_to(dV[node], 0, dv_1)
        if p > 1:
            add_to(dV[node], 1, dv_2)
        # The same for any further inputs, with one pass through `z` for four nodes.
        if node >= len(dV) - len(dV) % 4:
            correlate(dV[node], delta_l, z, 2, p)
        elif node % 4 == 3:
            for j in range(2, p):
                correlate(dV[:, j], z[j], a, node - 3, node + 1)


@inner
def dot(x: LaneArray, y: LaneArray) -> float:
    products = 0.0
    for k in along(x):
        products += x[k] * y[k]
    return total(products)


@inner
def copy(source: Any, target: Any) -> None:
    for k in along(source if len(source) < len(target) else target):
        target[k] = source[k]


class Problem(NamedTuple):
    """One network on one sample, with its rows over the lanes."""

    wiring: Wiring
    blocks: LaneArray
    theta: Floats
    g: Floats
    weights: Layers
    gradient: Layers
    nodes: LaneArray  # A line for each hidden node, then for `d` and `delta`.


@helper()
def aligned_zeros(count: int) -> Floats:
    """Start on a line of the cache, or half the loads of Lanes would straddle two."""
    room = np.zeros(count + LANES)
    first = LANES - np.intp(room.ctypes.data) // 8 % LANES
    return room[first : first + count]


@helper()
def in_blocks(Z: Floats, t: Flags) -> LaneArray:
    """Cut a sample into blocks of one size, with its rows over the lanes."""
    p, n = Z.shape
    count = max(1, -(-n // BLOCK))
    width = padded(-(-n // count))
    blocks = aligned_zeros(count * (p + 2) * width).reshape(count, p + 2, width)
    for b in range(count):
        first, size = b * width, min(width, n - b * width)
        for j in range(p):
            for i in range(size):
                blocks[b, j, i] = Z[j, first:][i]
        for i in range(size):
            blocks[b, p, i], blocks[b, p + 1, i] = t[first:][i], 1.0
    return in_lanes(blocks)


@helper()
def pose(wiring: Wiring, Z: Floats, t: Flags, m: int) -> Problem:
    """Make room for a network of `m` weights on a sample."""
    blocks = in_blocks(Z, t)
    theta, g = np.zeros(padded(m)), np.zeros(padded(m))
    lines, width = wiring.hidden + 2, blocks.shape[2] * LANES
    nodes = in_lanes(aligned_zeros(lines * width).reshape(lines, width))
    return Problem(
        wiring, blocks, theta, g, layers(wiring, theta), layers(wiring, g), nodes
    )


@inner
def evaluate(problem: Problem, ceiling: float) -> float:
    """Return the loss at `theta`, and fill in `g`. Give up once past `ceiling`."""
    wiring, blocks, _, _, weights, gradient, a = problem
    d, delta = a[wiring.hidden], a[wiring.hidden + 1]
    theta, g = in_lanes(problem.theta), in_lanes(problem.g)
    E = wiring.decay * dot(theta, theta) if wiring.decay else 0.0
    for k in along(g):
        g[k] = 2 * wiring.decay * theta[k]
    if wiring.rectified:  # The output node's bias is spared the decay.
        E, gradient.u[0] = E - wiring.decay * weights.u[0] * weights.u[0], 0.0
    for b in range(len(blocks)):
        forward(weights, wiring.rectified, blocks[b], a, d)
        E += total(compare(wiring, blocks[b], d, delta))
        if ceiling < E:
            break
        if wiring.rectified:  # Asked here, the question leaves the innermost loop.
            backward(weights, True, blocks[b], a, delta, gradient)
        else:
            backward(weights, False, blocks[b], a, delta, gradient)
    return E


@inner
def line_search(
    problem: Problem, start: LaneArray, loss: float, ascent: LaneArray, stop: Flags
) -> tuple[float, float]:
    """Step against `ascent` far enough to gain; return the length and the new loss."""
    theta, slope = in_lanes(problem.theta), dot(in_lanes(problem.g), ascent)
    copy(theta, start)
    length = 1.0
    while True:
        for k in along(theta):
            theta[k] = start[k] - length * ascent[k]
        enough = loss - SUFFICIENT * length * slope
        new_loss = evaluate(problem, enough)
        if new_loss <= enough or length == 0 or stop[0]:
            return length, new_loss
        length = SHRINK * length if length * slope > 1e-16 * loss else 0.0


@inner
def update(
    H: LaneArray, s: Floats, v: Floats, g: Floats, q: LaneArray, sq: float,
    length: float, ascent: LaneArray, Hq: LaneArray,
) -> None:  # fmt: skip
    """Apply the BFGS formula, and turn `ascent` into the new H times the new `g`.

    Multiplied out, the formula adds s vᵀ + v sᵀ to H, where
    v = (½(1 + qᵀHq / sᵀq) s − Hq) / sᵀq. That sum waits in `s` and `v` for the next
    call, so that an iteration goes through H only once.
    """
    s_, v_, g_ = in_lanes(s), in_lanes(v), in_lanes(g)
    sg, qHq, gHq = -length * dot(ascent, g_), 0.0, 0.0
    for k in along(H):
        s_k, v_k, Hg = s_[k], v_[k], 0.0
        for j in along(H[k]):
            H[k, j] = entry = H[k, j] + s_k * v[j] + v_k * s[j]
            Hg += entry * g[j]
        Hq[k] = Hg - ascent[k]
        qHq += q[k] * Hq[k]
        gHq += g_[k] * Hq[k]
    rho = 1 / sq
    share = (1 + total(qHq) * rho) / 2
    vg = (share * sg - total(gHq)) * rho
    for k in along(H):
        s_[k] = -length * ascent[k]
        v_[k] = (share * s_[k] - Hq[k]) * rho
        ascent[k] = ascent[k] + Hq[k] + s_[k] * vg + v_[k] * sg


@inner
def reset(H: Floats, s: LaneArray, v: LaneArray, unit: float) -> None:
    """Set H, whose columns are cut into eights, to `unit` times the identity."""
    pieces = in_lanes(H)
    for k in along(pieces):
        s[k] = v[k] = 0.0
        for j in along(pieces[k]):
            pieces[k, j] = 0.0
    for j in range(pieces.shape[1]):
        H[j // LANES, j * LANES + j % LANES] = unit


@inner
def bfgs(
    problem: Problem, H: Floats, work: Floats, unit: float, max_iter: int, stop: Flags
) -> tuple[float, int]:
    """Train `problem.theta`; return the loss and the number of iterations."""
    g, m, s, v = in_lanes(problem.g), in_lanes(H).shape[1], work[0], work[1]
    ascent, q, scratch = in_lanes(work[2]), in_lanes(work[3]), in_lanes(work[4])
    loss = evaluate(problem, np.inf)
    age = 0  # Iterations since H, the estimate of the inverse Hessian, was last reset.
    for iteration in range(1, max_iter + 1):
        if age == 0:
            reset(H, in_lanes(s), in_lanes(v), unit)
            for k in along(g):
                ascent[k] = unit * g[k]
        previous = loss
        copy(g, q)
        length, loss = line_search(problem, scratch, loss, ascent, stop)
        stalled = previous - loss < SMALL_GAIN * loss
        if loss < SMALL_LOSS or (stalled and age == 0) or stop[0]:
            return loss, iteration
        for k in along(g):
            q[k] = g[k] - q[k]
        sq = -length * dot(ascent, q)
        # A stall may be the fault of H, and an old H describes ground long since left.
        age = age + 1 if sq > 0 and not stalled and age < 2 * m else 0
        if age > 0:
            update(in_lanes(H), s, v, problem.g, q, sq, length, ascent, scratch)
    return loss, max_iter


@inner
def add_multiple(target: LaneArray, factor: float, x: LaneArray) -> None:
    for k in along(target):
        target[k] = target[k] + factor * x[k]


@inner
def limited_bfgs(
    problem: Problem, past: Floats, work: Floats, max_iter: int, stop: Flags
) -> tuple[float, int]:
    """As `bfgs`, but H is implied by the last few steps s and changes of gradient q."""
    g, pairs = in_lanes(problem.g), in_lanes(past)
    rho, shares, ascent, start = work[0], work[1], in_lanes(work[2]), in_lanes(work[3])
    loss, age, unit = evaluate(problem, np.inf), 0, 1.0
    for iteration in range(1, max_iter + 1):
        if age == 0:
            unit = 1 / max(1.0, np.sqrt(dot(g, g)))
        copy(g, ascent)
        oldest = max(0, age - MEMORY)
        for step in range(age - 1, oldest - 1, -1):
            j = step % MEMORY
            shares[j] = rho[j] * dot(pairs[2 * j], ascent)
            add_multiple(ascent, -shares[j], pairs[2 * j + 1])
        for k in along(g):
            ascent[k] = unit * ascent[k]
        for step in range(oldest, age):
            j = step % MEMORY
            share = shares[j] - rho[j] * dot(pairs[2 * j + 1], ascent)
            add_multiple(ascent, share, pairs[2 * j])
        j, previous = age % MEMORY, loss
        s, q = pairs[2 * j], pairs[2 * j + 1]
        copy(g, q)
        length, loss = line_search(problem, start, loss, ascent, stop)
        stalled = previous - loss < CREEPING * loss
        if loss < SMALL_LOSS or (stalled and age == 0) or stop[0]:
            return loss, iteration
        for k in along(g):
            s[k], q[k] = -length * ascent[k], g[k] - q[k]
        sq = dot(s, q)
        rho[j], unit = 1 / sq, sq / dot(q, q)
        age = age + 1 if sq > 0 and not stalled else 0
    return loss, max_iter


def room_for(m: int, limited: bool) -> tuple[Floats | None, Floats | None]:
    """Return `past` and `H` for `m` weights. The one that is not needed is None."""
    eights = -(-m // LANES)
    if limited:
        return np.zeros((2 * MEMORY, eights * LANES)), None
    return None, np.zeros((eights, m * LANES))


@compiled()
def train_by_bfgs(
    wiring: Wiring, Z: Floats, t: Flags, starts: Floats, max_iter: int,
    past: Floats | None, H: Floats | None, stop: Flags,
) -> tuple[Floats, Floats]:  # fmt: skip
    """Train in place the networks `starts[sample]` on `Z[sample]` and `t[sample]`.

    Return the loss and the number of iterations of each. Give room for either the
    `past` of L-BFGS or the `H` of BFGS: only that optimiser is then compiled.
    """
    samples, count, m = starts.shape
    losses, iterations = np.zeros((samples, count)), np.zeros((samples, count))
    work = np.zeros((5, padded(m)))
    unit = min(1.0, ROWS_PER_UNIT_STEP / t.shape[1])
    for sample in range(samples):
        problem = pose(wiring, Z[sample], t[sample], m)
        for start in range(count):
            if stop[0]:
                return losses, iterations
            copy(starts[sample, start], problem.theta)
            end = 0.0, 0
            if H is not None:
                end = bfgs(problem, H, work, unit, max_iter, stop)
            if past is not None:
                end = limited_bfgs(problem, past, work, max_iter, stop)
            losses[sample, start], iterations[sample, start] = end
            copy(problem.theta, starts[sample, start])
    return losses, iterations


@inner
def draw(orders: Indices, step: int, states: Indices) -> None:
    """Take one step of Fisher and Yates's shuffle, with a generator for each lane."""
    left, half = np.uint64(len(orders) - step), np.uint64(32)
    for lane in range(LANES):
        states[lane] = state = states[lane] * MULTIPLIER + INCREMENT
        pick = np.uint64(step) + ((state >> half) * left >> half)
        orders[step, lane], orders[pick, lane] = orders[pick, lane], orders[step, lane]


@inner
def gather(values: Floats, places: Indices) -> Lanes:
    x = 0.0
    for lane in range(LANES):
        x = with_lane(x, lane, values[places[lane]])
    return x


@helper()
def backpropagation(
    wiring: Wiring, table: Floats, orders: Any, states: Any, theta: LaneArray,
    epochs: int, rate: float, momentum: float, stop: Flags,
) -> None:  # fmt: skip
    """Train a network in each lane, a row at a time, in a new order each epoch."""
    p, h, n = wiring.inputs, wiring.hidden, len(orders)
    z, a = in_lanes(np.zeros((p + 2, LANES))), in_lanes(np.zeros((h + 2, LANES)))
    d, delta, velocity = a[h], a[h + 1], in_lanes(np.zeros(len(theta) * LANES))
    weights, change = layers(wiring, theta), layers(wiring, velocity)
    z[p + 1, 0], shrinkage = 1.0, rate * 2 * wiring.decay / n
    for j in along(theta):
        velocity[j] = -shrinkage * theta[j]
    draw(orders, 0, states)
    for _ in range(epochs):
        for step in along(orders):
            if stop[0]:
                return
            for j in along(table):
                z[j, 0] = gather(table[j], orders[step])
            forward(weights, wiring.rectified, z, a, d)
            # Here the next draw is free, since the processor is waiting for `d`.
            draw(orders, step + 1 if step + 1 < n else 0, states)
            compare(wiring, z, d, delta)
            delta[0] = -rate * delta[0]
            backward(weights, wiring.rectified, z, a, delta, change)
            if wiring.rectified:  # As in `evaluate`.
                change.u[0] += shrinkage * weights.u[0]
            for j in along(theta):
                theta[j] += velocity[j]
                velocity[j] = momentum * velocity[j] - shrinkage * theta[j]


@compiled()
def train_by_backpropagation(
    wiring: Wiring, table: Floats, networks: Floats, n: int,
    epochs: int, rate: float, momentum: float, stop: Flags,
) -> None:  # fmt: skip
    """Train `networks` in place, an equal share of them on each `n` columns of `table`.

    The table has a line for each input, and then the targets. The bits of a network's
    first weight seed its shuffles, so that its companions make no difference to it.
    """
    (count, m), starts = networks.shape, len(networks) * n // table.shape[1]
    orders, states = np.empty((n, LANES), np.uint32), np.empty(LANES, np.uint64)
    theta = np.zeros(m * LANES)
    for first in range(0, count, LANES):
        for lane in range(LANES):
            k = min(first + lane, count - 1)
            states[lane] = np.float64(networks[k, 0]).view(np.uint64)
            for i in along(orders):
                orders[i, lane] = k // starts * n + i
            for j in along(networks[k]):
                theta[j * LANES + lane] = networks[k, j]
        backpropagation(
            wiring, table, orders, states, in_lanes(theta), epochs, rate, momentum, stop
        )
        if stop[0]:
            return
        for lane in range(min(LANES, count - first)):
            for j in along(networks[first]):
                networks[first + lane, j] = theta[j * LANES + lane]


@compiled()
def losses_and_gradients(
    wiring: Wiring, Z: Floats, t: Flags, networks: Floats
) -> tuple[Floats, Floats]:
    """Evaluate the network in each row of `networks`."""
    problem = pose(wiring, Z, t, networks.shape[1])
    losses, gradients = np.zeros(len(networks)), np.zeros(networks.shape)
    for k in range(len(networks)):
        copy(networks[k], problem.theta)
        losses[k] = evaluate(problem, np.inf)
        copy(problem.g, gradients[k])
    return losses, gradients


@compiled()
def scores(wiring: Wiring, Z: Floats, networks: Floats) -> Floats:
    """Return a row of scores, and then of padding, for each row of `networks`."""
    blocks = in_blocks(Z, np.zeros(Z.shape[1], np.bool_))
    count, width = len(blocks), blocks.shape[2] * LANES
    a = in_lanes(np.zeros((wiring.hidden, width)))
    d = np.zeros((len(networks), count * width))
    for k in range(len(networks)):
        weights = layers(wiring, networks[k])
        for b in range(count):
            part = in_lanes(d[k, b * width : (b + 1) * width])
            forward(weights, wiring.rectified, blocks[b], a, part)
    return d
