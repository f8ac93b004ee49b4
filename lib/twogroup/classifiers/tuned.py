"""Both sides with today's ordinary care: the same folds, criterion and transform."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from twogroup.arrays import Flags, Floats, Indices
from twogroup.checks import check_choice, check_count, check_number, refusal
from .base import DegenerateSampleError, LogOddsClassifier, log_prior_odds
from .gaussian import LinearDiscriminant, QuadraticDiscriminant
from .logit import LogitDiscriminant
from .network import MAX_WEIGHTS, NeuralNetwork
from .power import YeoJohnson
from .scaling import scale_inputs

MAX_VARIABLES = 1_000
LOGIT_DECAYS = 50, 5, 0.5, 0.05
POWERED = ", on power-transformed variables"


@dataclass(eq=False, repr=False, kw_only=True)
class TunedRule(LogOddsClassifier):
    """The candidate that best predicts the rows left out, refitted to all the rows."""

    folds: int = 5
    power: bool = True
    _max_variables = MAX_VARIABLES

    @abstractmethod
    def candidates(self) -> dict[str, Any]:
        """Return new, unfitted rules by name. Of equals, the earlier is chosen."""

    def check_parameters(self) -> None:
        check_count("folds", self.folds, 2, 10_000)
        check_choice("power", self.power, (True, False))

    def learn(self, X: Floats, t: Flags) -> None:
        if min(np.count_nonzero(t), np.count_nonzero(~t)) < 2:
            raise DegenerateSampleError(
                "Cross-validation needs two rows of each group. Add rows, or use a "
                "rule that is not tuned."
            )
        scale_inputs(X)  # To name any outlier by its row in X, and not in a fold.
        ranked = np.lexsort(X.T)
        first, second = ranked[~t[ranked]], ranked[t[ranked]]
        self.fold_of_row_ = np.empty(len(t), np.intp)
        for group in first, second:
            self.fold_of_row_[group] = np.arange(len(group)) % self.folds
        # Training magnifies rounding, so a sample must reach it in one form however it
        # came: the larger group first, or of equal ones that whose rows sort first.
        self.swapped_ = len(second) > len(first) or (
            len(second) == len(first) and X[second].tolist() < X[first].tolist()
        )
        order = np.append(second, first) if self.swapped_ else np.append(first, second)
        X, t, fold_of_row = X[order], t[order] ^ self.swapped_, self.fold_of_row_[order]
        self.held_out_losses_ = losses = self._cross_validate(X, t, fold_of_row)
        for choice in sorted(losses, key=losses.__getitem__):
            with suppress(DegenerateSampleError):  # Then the next best must do.
                return self._adopt(choice, X, t)
        raise DegenerateSampleError(
            "No candidate has a rule for this sample. Look for outliers in X."
        )

    def discriminant(self, X: Floats) -> Floats:
        rows = self.transformer_.apply(X) if self.transformer_ else X
        scores = self._scores(self.rule_, rows)
        return -scores if self.swapped_ else scores

    def _adopt(self, choice: str, X: Floats, t: Flags) -> None:
        """Fit the candidate of this name to all the rows."""
        self.choice_ = choice
        self.transformer_ = YeoJohnson() if choice.endswith(POWERED) else None
        self.rule_ = self._final(self.candidates()[choice.removesuffix(POWERED)])
        classes = self.classes_[::-1] if self.swapped_ else self.classes_
        rows = self.transformer_.learn(X) if self.transformer_ else X
        self.rule_.fit_clean(rows, t, classes)

    def _final(self, rule: Any) -> Any:
        """Return the chosen candidate as it is to be fitted to all the rows."""
        return rule

    def _scores(self, rule: Any, X: Floats) -> Floats:
        return rule.discriminant(X)

    def _cross_validate(
        self, X: Floats, t: Flags, fold_of_row: Indices
    ) -> dict[str, float]:
        """Return each candidate's Brier score: infinite if a fold gave it no rule."""
        rules, endings = self.candidates(), ["", POWERED][: 1 + bool(self.power)]
        scores = np.full((len(endings), len(rules), len(t)), np.nan)
        for fold in range(fold_of_row.max() + 1):
            out, kept = np.flatnonzero(fold_of_row == fold), fold_of_row != fold
            train, flags, new, power = X[kept], t[kept], X[out], YeoJohnson()
            for ending, held_out in zip(endings, scores, strict=True):
                try:
                    if ending == POWERED:
                        train, new = power.learn(train), power.apply(new)
                except DegenerateSampleError:
                    continue
                for k, rule in enumerate(rules.values()):
                    with suppress(DegenerateSampleError):
                        rule.fit_clean(train, flags)
                        held_out[k, out] = self._scores(rule, new)
            # As when a rare dummy is all left out.
            if np.isnan(scores[..., out]).all():
                scores[..., out] = log_prior_odds(None, flags)
        losses = np.mean(expit(np.where(t, -scores, scores)) ** 2, axis=2)
        losses[np.isnan(losses)] = np.inf
        names = [name + ending for ending in endings for name in rules]
        return dict(zip(names, losses.ravel().tolist(), strict=True))


class TunedClassicalRule(TunedRule):
    """The classical rule that cross-validation on its own sample favours.

    The candidates are LDA and QDA, plain and shrunk; a compromise between the two; and
    the logit with four ridge penalties. Each is tried on raw and on power-transformed
    variables. One that a fold cannot support is passed over. They are judged by Brier's
    score, the squared error of the probability, so one wild row cannot decide.

    Parameters
    ----------
    folds : int
        Each group's rows are sorted and dealt to the folds in turn, so the order in
        which they came plays no part. Each group needs at least two rows.
    power : bool
        Whether to try each candidate after a `YeoJohnson` transform too. It is fitted
        afresh without each fold.

    Attributes
    ----------
    choice_ : str
        What was chosen, in words.
    held_out_losses_ : dict
        Each candidate's Brier score, by such words; infinite if a fold gave it no rule.
    fold_of_row_ : ndarray
        The fold, from 0, in which each training row was left out.
    transformer_ : YeoJohnson or None
        The transform, if one was chosen.
    rule_ : classifier
        The choice, fitted to all the rows after any transform. Its ``classes_`` list
        the larger group first, and ``swapped_`` says if that reverses their order.

    Examples
    --------
    >>> x = np.linspace(-3, 3, 60)
    >>> y = np.where(abs(x) < 1.5, "in", "out")
    >>> TunedClassicalRule().fit(np.exp(x)[:, None], y).choice_
    'QDA, on power-transformed variables'
    """

    def candidates(self) -> dict[str, Any]:
        return {
            "LDA": LinearDiscriminant(),
            "shrunk LDA": LinearDiscriminant(shrinkage="auto"),
            "QDA": QuadraticDiscriminant(),
            "shrunk QDA": QuadraticDiscriminant(shrinkage="auto"),
            "QDA with shrinkage 0.5": QuadraticDiscriminant(shrinkage=0.5),
            "shrunk QDA, half pooled": QuadraticDiscriminant(
                shrinkage="auto", pooling=0.5
            ),
            **{f"logit with decay {d}": LogitDiscriminant(d) for d in LOGIT_DECAYS},
        }


@dataclass(eq=False, repr=False)
class TunedNetwork(TunedRule):
    """The `NeuralNetwork` that cross-validation on its own sample favours.

    It chooses between a narrow network of sigmoid nodes and a wide one of rectified
    nodes, their decay, and a power transform, just as `TunedClassicalRule` chooses, and
    it has the same attributes. Each candidate is tried from one start in each fold. The
    choice is fitted from several, and the score is the mean of their log odds.

    Parameters
    ----------
    hidden, rectified : int
        The nodes of the sigmoid network and of the rectified one. 0 leaves it out.
    n_starts, max_iter, random_state
        As for `NeuralNetwork`. L-BFGS minimises the cross-entropy.
    decays, rectified_decays : list of float
        The decays to choose from, for each of the two.
    folds, power
        As for `TunedClassicalRule`.

    Attributes
    ----------
    decay_ : float
        The decay chosen.
    n_iter_ : int
        The iterations that the best start took.

    Examples
    --------
    >>> X = np.linspace(-3, 3, 60)[:, None]
    >>> tuned = TunedNetwork().fit(X, np.where(abs(X[:, 0]) < 1.5, "in", "out"))
    >>> tuned.predict([[-2], [0], [2]]).tolist()
    ['out', 'in', 'out']
    """

    hidden: int = 5
    n_starts: int = 5
    max_iter: int = 50
    random_state: int | np.random.Generator | None = 0
    _: KW_ONLY
    decays: Sequence[float] = (1.0, 0.2, 0.03)
    rectified: int = 32
    rectified_decays: Sequence[float] = (5.0, 1.5, 0.4)

    def learn(self, X: Floats, t: Flags) -> None:
        super().learn(X, t)
        self.decay_, self.n_iter_ = float(self.rule_.decay), self.rule_.n_iter_

    def candidates(self) -> dict[str, Any]:
        shapes = [
            (self.hidden, "sigmoid", "logistic", self.decays),
            (self.rectified, "rectified", "relu", self.rectified_decays),
        ]
        return {
            f"{nodes} {kind} nodes with decay {decay}": NeuralNetwork(
                nodes, 1, self.max_iter, self.random_state, loss="cross-entropy",
                decay=decay, activation=activation, optimizer="lbfgs",
            )
            for nodes, kind, activation, decays in shapes if nodes
            for decay in decays
        }  # fmt: skip

    def check_parameters(self) -> None:
        super().check_parameters()
        check_count("rectified", self.rectified, 0, MAX_WEIGHTS)
        check_count("hidden", self.hidden, 0 if self.rectified else 1, MAX_WEIGHTS)
        for name in "decays", "rectified_decays":
            if np.ndim(decays := getattr(self, name)) != 1 or len(decays) == 0:
                raise refusal(name, "a list of numbers", decays)
            for decay in decays:
                check_number(f"Each of {name}", decay, 0)
        for network in self.candidates().values():
            self._final(network).check_parameters()

    def check_size(self, variables: int) -> None:
        super().check_size(variables)
        for network in self.candidates().values():
            network.check_size(variables)

    def _final(self, rule: Any) -> Any:
        rule.n_starts = self.n_starts
        return rule

    def _scores(self, rule: Any, X: Floats) -> Floats:
        if rule.n_starts == 1:
            return rule.break_ties(rule.discriminant(X))
        return rule.start_scores(X).mean(axis=0)
