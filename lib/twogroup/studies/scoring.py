"""Other ways to score a method, which readings put in place of the usual one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from twogroup import NearestNeighborRule, NeuralNetwork, TwoGroupClassifier
from twogroup.arrays import Flags, Floats
from twogroup.simulation.metrics import SignedScores


class LeaveOneOut(SignedScores):
    """For kNN: a training row does not vote on itself. The metric stays as fitted."""

    needs = NearestNeighborRule

    @cached_property
    def right(self) -> Flags:
        chosen = self.ranking > 0
        for row, model, trial in zip(chosen, self.models, self.trials, strict=True):
            lead, _ = model.votes(trial.train.X, model.k + 1)
            row[: trial.n_train] = lead - model.ballots_ > 0
        return chosen == self.t


class BoundaryIsRight(SignedScores):
    """For the linear programmes: a row on the boundary counts as correct."""

    needs = TwoGroupClassifier

    @cached_property
    def right(self) -> Flags:
        ties = np.array([[model.tie_score_] for model in self.models])
        return ((self.ranking > 0) == self.t) | (self.ranking == ties)


class EachStart(SignedScores):
    """For the network: the rows that each of its starts gets right."""

    needs = NeuralNetwork

    @cached_property
    def by_start(self) -> Flags:
        """Flags of shape (trials, starts, rows)."""
        pairs = zip(self.models, self.trials, strict=True)
        scores = [model.start_scores(trial.X) for model, trial in pairs]
        return (np.array(scores) > 0) == self.t[:, None]

    def kept(self, starts: int, on_test: bool) -> Flags:
        """Take the best of the first `starts`, by training loss or on the test rows."""
        losses = [model.start_losses_[:starts] for model in self.models]
        held_out = self.by_start[:, :starts, self.trials[0].n_train :]
        best = np.nanargmin((~held_out).sum(axis=-1) if on_test else losses, axis=1)
        return self.by_start[np.arange(len(best)), best]


class StartChosenOnTest(EachStart):
    """For the network: keep the start that does best on the test rows, a leak."""

    @cached_property
    def right(self) -> Flags:
        return self.kept(self.by_start.shape[1], on_test=True)


@dataclass(frozen=True)
class RateOfStart:
    """A metric of `EachStart`: the rate that a fit from fewer `starts` would have."""

    starts: int
    on_test: bool

    def __call__(self, scores: Any, rows: slice) -> Floats:
        return scores.kept(self.starts, self.on_test)[:, rows].mean(axis=1)
