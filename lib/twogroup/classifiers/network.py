"""The neural network, as an estimator."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from twogroup.arrays import Flags, Floats
from twogroup.checks import check_choice, check_count, check_number
from twogroup.kernels import network as kernels
from twogroup.kernels.compiled import interruptibly
from .base import LogOddsClassifier, clean_flags, clean_rows, log_prior_odds
from .scaling import scale_inputs

START_RANGE = 0.7
RARE = math.log(49)  # The log odds against a group with 2% of the rows.
FEW_WEIGHTS = 300
MAX_WEIGHTS = 10_000  # BFGS keeps a square matrix of this side: 800 MB.
MAX_LBFGS_WEIGHTS = 200_000


@dataclass(eq=False, repr=False)
class NeuralNetwork(LogOddsClassifier):
    """One layer of hidden nodes and a logistic output node, with biases.

    The target is 0 for group 1 and 1 for group 2. The score is the output node's net
    input, so the rule cuts the output at 0.5. With groups of unequal size the output
    node's bias starts about their log odds, and swapping the labels only changes the
    sign of the score.

    Parameters
    ----------
    hidden : int
        The number of hidden nodes.
    n_starts : int
        Train from this many sets of weights, drawn from U(−0.7, 0.7), and keep the one
        with the least training loss.
    max_iter : int
        Iterations of BFGS, or epochs of back-propagation. BFGS stops sooner once the
        loss is below 1e-4, or a step down the gradient gains less than 1e-8 of it.
    random_state : int, numpy.random.Generator or None
        The seed of the starting weights. None takes one from NumPy's global generator.
    loss : {"squared", "absolute", "cross-entropy"}
        What is summed over the training rows. With groups of unequal size, the absolute
        loss starts from a fit of the squared loss. If a group has under 2% of the rows,
        both start from a fit of the cross-entropy.
    decay : float
        Add this multiple of the sum of squared weights, biases included, to the loss.
    activation : {"logistic", "relu"}
        The hidden nodes are sigmoid, or rectified: max(0, x). A rectified network
        divides each starting weight by the root of the size of the layer that it comes
        from, and spares the output node's bias the decay.
    optimizer : {"auto", "bfgs", "lbfgs", "backprop"}
        BFGS on the whole sample; its limited-memory form, which suits hundreds of
        weights or more, and stops at a gain of 1e-5; or back-propagation one row at a
        time. "auto" is BFGS for sigmoid nodes, and L-BFGS for rectified ones.
    learning_rate : float
        For back-propagation. By its convention the rate applies to half the squared
        loss, and to the whole of the others.
    momentum : float
        For back-propagation: the share of the last step that is added to the next.
    direct : bool
        Whether arcs also run from the inputs straight to the output node.
    standardize : bool
        Whether to scale the inputs to mean 0 and variance 1.

    Attributes
    ----------
    loss_ : float
        The training loss of the network kept, with its decay term.
    weights_ : ndarray
        For each hidden node its input weights and then its bias; then the output
        node's direct weights if any, its bias, and its weight on each hidden node.
    start_losses_ : ndarray
        The loss at which each start ended.
    start_weights_ : ndarray
        The weights at which each start ended, a row for each.
    n_iter_ : int
        The iterations that the network kept took.

    Examples
    --------
    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "odd", "odd"]
    >>> network = NeuralNetwork(hidden=3).fit(X, y)
    >>> network.predict(X).tolist(), network.loss_ < 1e-4
    (['same', 'same', 'odd', 'odd'], True)
    """

    hidden: int = 2
    n_starts: int = 5
    max_iter: int = 200
    random_state: int | np.random.Generator | None = 0
    _: KW_ONLY
    loss: str = "squared"
    decay: float = 0.0
    activation: str = "logistic"
    optimizer: str = "auto"
    learning_rate: float = 0.1
    momentum: float = 0.9
    direct: bool = False
    standardize: bool = True

    def check_parameters(self) -> None:
        check_count("hidden", self.hidden, 1, MAX_WEIGHTS)
        check_count("n_starts", self.n_starts, 1, 10_000)
        check_count("max_iter", self.max_iter, 1, 10_000_000)
        check_choice("loss", self.loss, kernels.LOSSES)
        check_number("decay", self.decay, 0)
        check_choice("activation", self.activation, ("logistic", "relu"))
        check_choice("optimizer", self.optimizer, ("auto", "bfgs", "lbfgs", "backprop"))
        check_number("learning_rate", self.learning_rate, 1e-12)
        check_number("momentum", self.momentum, 0, below=1)
        check_choice("direct", self.direct, (True, False))
        check_choice("standardize", self.standardize, (True, False))
        generators = np.random.Generator, np.random.RandomState
        if not (self.random_state is None or isinstance(self.random_state, generators)):
            check_count("random_state", self.random_state, 0, 2**128)

    def check_size(self, variables: int) -> None:
        super().check_size(variables)
        limit = MAX_LBFGS_WEIGHTS if self._limits_memory() else MAX_WEIGHTS
        if (n_weights := self._n_weights(variables)) > limit:
            raise ValueError(
                f"The network has {n_weights:,} weights; the limit is {limit:,}. "
                "Use fewer hidden nodes or fewer variables."
            )

    def learn(self, X: Floats, t: Flags) -> None:
        self.learn_together([self], [(X, t)])

    @classmethod
    def learn_together(
        cls, models: Sequence[Self], samples: Sequence[tuple[Floats, Flags]]
    ) -> None:
        batches = defaultdict(list)
        for model, (X, t) in zip(models, samples, strict=True):
            Z = model._wire(X)
            batches[len(Z), np.count_nonzero(t)].append((model, Z, clean_flags(t, X)))
        for batch in batches.values():
            members, inputs, targets = zip(*batch, strict=True)
            members[0]._learn_batch(members, np.array(inputs), np.array(targets))

    def discriminant(self, X: Floats) -> Floats:
        return self._scores(self._checked(self.weights_), X)[0]

    def start_scores(self, X: Floats) -> Floats:
        """Return the scores of the rows `X` by each start, of shape (starts, rows)."""
        check_is_fitted(self)
        scores = self._scores(self.start_weights_, clean_rows(X, self.n_features_in_))
        return self.break_ties(scores)

    def loss_and_gradient(
        self, weights: Floats, X: Floats, t: Flags
    ) -> tuple[float, Floats]:
        """Evaluate this fitted network's loss at other `weights`, on clean rows."""
        X = clean_rows(X, self.n_features_in_)
        problem = self.scaling_(X), clean_flags(t, X), self._checked(weights)
        (loss,), (gradient,) = kernels.losses_and_gradients(self.wiring_, *problem)
        return float(loss), gradient

    def _limits_memory(self) -> bool:
        if self.optimizer == "auto":
            return self.activation == "relu"
        return self.optimizer == "lbfgs"

    def _n_weights(self, p: int) -> int:
        return (p + 2) * int(self.hidden) + p * bool(self.direct) + 1

    def _wire(self, X: Floats) -> Floats:
        """Choose the inputs and their scales, and return `Z`."""
        self.check_size(X.shape[1])
        self.scaling_, Z = scale_inputs(X)
        p, h, loss = len(Z), int(self.hidden), kernels.LOSSES.index(self.loss)
        self.wiring_ = kernels.Wiring(
            p, h, bool(self.direct), loss, float(self.decay), self.activation == "relu"
        )
        if self.standardize:
            return Z
        self.scaling_ = self.scaling_._replace(centre=np.zeros(p), scale=np.ones(p))
        return self.scaling_(X)

    def _learn_batch(self, models: Sequence[Self], Z: Floats, t: Flags) -> None:
        """Fit `models` like this one, to samples alike in their inputs and groups."""
        p, h = self.wiring_.inputs, self.wiring_.hidden
        size = self.n_starts, self._n_weights(p)
        weights = np.array([_starts(model.random_state, size) for model in models])
        if self.wiring_.rectified:  # Nothing bounds them, so their sums must be small.
            weights[..., : -h - 1] /= math.sqrt(p)
            weights[..., -h - 1 :] /= math.sqrt(h)
        # The smaller group gets the target 1, whichever way the labels sort.
        log_odds = log_prior_odds(None, t[0])
        t = ~t if log_odds > 0 else t
        weights[..., -h - 1] -= abs(log_odds)
        if self.loss != "cross-entropy" and abs(log_odds) > RARE:
            # So near an output of 0, the other losses have almost no slope.
            self._train(kernels.CROSS_ENTROPY, Z, t, weights)
        if self.loss == "absolute" and log_odds != 0:
            # From random weights this loss slides to "always the larger group".
            self._train(kernels.SQUARED, Z, t, weights)
        losses, iterations = self._train(self.wiring_.loss, Z, t, weights)
        if not np.isfinite(losses.min(axis=1)).all():
            raise ValueError("Training diverged. Lower learning_rate or decay.")
        if log_odds > 0:
            weights[..., h * (p + 1) :] *= -1
        for model, *ends in zip(models, weights, losses, iterations, strict=True):
            model._keep_best(*ends)

    def _keep_best(self, weights: Floats, losses: Floats, iterations: Floats) -> None:
        self.start_weights_, self.start_losses_, best = weights, losses, losses.argmin()
        self.weights_, self.loss_ = weights[best], float(losses[best])
        self.n_iter_ = int(iterations[best])

    def _train(
        self, loss: int, Z: Floats, t: Flags, weights: Floats
    ) -> tuple[Floats, Floats]:
        """Train each sample's `weights` in place; return the losses and iterations."""
        wiring, max_iter = self.wiring_._replace(loss=loss), int(self.max_iter)
        n, m = t.shape[1], weights.shape[2]
        if self.optimizer != "backprop":
            work = max_iter * weights.size * (n + m)
            room = kernels.room_for(m, self._limits_memory())
            problem = wiring, Z, t, weights, max_iter, *room
            return interruptibly(work, kernels.train_by_bfgs, *problem)
        rate = float(self.learning_rate) / (2 if loss == kernels.SQUARED else 1)
        table = np.vstack([Z.swapaxes(0, 1).reshape(wiring.inputs, -1), t.ravel()])
        interruptibly(
            max_iter * weights.size * n * kernels.LANES,
            kernels.train_by_backpropagation,
            *(wiring, table, weights.reshape(-1, m), n),
            *(max_iter, rate, float(self.momentum)),
        )
        problems = zip(Z, t, weights, strict=True)
        losses = [kernels.losses_and_gradients(wiring, *each)[0] for each in problems]
        return np.array(losses), np.full(weights.shape[:2], max_iter)

    def _checked(self, weights: Floats) -> Floats:
        shape = self.start_weights_.shape[1:]
        if np.shape(weights) != shape:
            raise ValueError(f"The weights must have the shape {shape}.")
        return np.array([weights], float)

    def _scores(self, networks: Floats, X: Floats) -> Floats:
        return kernels.scores(self.wiring_, self.scaling_(X), networks)[:, : len(X)]


def _starts(seed: int | np.random.Generator | None, size: tuple[int, int]) -> Floats:
    if seed is None:
        seed = int(check_random_state(None).randint(2**63, dtype=np.int64))
    if type(seed) is int and (count := math.prod(size)) <= MAX_WEIGHTS:
        return _first_draws(seed, max(count, FEW_WEIGHTS))[:count].reshape(size)
    return np.random.default_rng(seed).uniform(-START_RANGE, START_RANGE, size)


@lru_cache(maxsize=128)
def _first_draws(seed: int, count: int) -> Floats:
    """Seeding is slow, and all the networks of a trial have one seed."""
    return np.random.default_rng(seed).uniform(-START_RANGE, START_RANGE, count)
