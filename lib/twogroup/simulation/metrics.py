"""What a run measures: our metrics by name, and scikit-learn's scorers.

Each takes the `Scores` of a whole block of trials.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.metrics import get_scorer, get_scorer_names
lazy from sklearn.ensemble import HistGradientBoostingClassifier as Boosting

from twogroup.arrays import Flags, Floats
from twogroup.checks import refusal
from twogroup.classifiers.base import LogOddsClassifier, TwoGroupClassifier
from .trials import Trial, seeded


class Scores:
    """A fitted model for each trial, and their answers, each worked out when asked for.

    Arrays have a row per trial, and a column per training row and then per test row.
    """

    def __init__(self, models: Sequence[Any], trials: Sequence[Trial]) -> None:
        self.models, self.trials = models, trials
        self.t: Flags = np.array([trial.t for trial in trials])

    @cached_property
    def right(self) -> Flags:
        """Flags for the rows that are classified correctly."""
        predicted, (first, second) = self._ask("predict"), self.trials[0].source.labels
        in_group_2 = predicted == second
        known = in_group_2 | (predicted == first)
        if predicted.shape != self.t.shape or not known.all():
            raise ValueError(f"predict must return {first} or {second} for each row.")
        return in_group_2 == self.t

    @cached_property
    def ranking(self) -> Floats:
        """Numbers that rise with the evidence for group 2: NaN if there are none."""
        if not hasattr(self.models[0], "decision_function"):
            return self.probability
        return self._checked("decision_function", self._ask("decision_function"))

    @cached_property
    def probability(self) -> Floats:
        """The probability of group 2: NaN unless the method estimates it."""
        if not hasattr(self.models[0], "predict_proba"):
            return np.full(self.t.shape, np.nan)
        both = self._checked("predict_proba", self._ask("predict_proba"), 2)
        return both[..., 1]

    def _ask(self, question: str) -> np.ndarray:
        pairs = zip(self.models, self.trials, strict=True)
        # A copy, since the next method must find the sample as it was.
        return np.array([getattr(m, question)(deepcopy(t.X)) for m, t in pairs])

    def _checked(self, question: str, answers: np.ndarray, *width: int) -> Floats:
        if answers.shape != (*self.t.shape, *width) or np.isnan(answers).any():
            shape = (self.t.shape[1], *width)
            raise ValueError(f"{question} must return shape {shape}, without NaN.")
        return answers


class SignedScores(Scores):
    """The same from one pass over the rows: for our own rules, and boosted trees."""

    @cached_property
    def right(self) -> Flags:
        return (self.ranking > 0) == self.t

    @cached_property
    def ranking(self) -> Floats:
        if not isinstance(self.models[0], TwoGroupClassifier):
            return super().ranking
        pairs = zip(self.models, self.trials, strict=True)
        scores = np.array([m.break_ties(m.discriminant(t.X)) for m, t in pairs])
        return self._checked("decision_function", scores)

    @cached_property
    def probability(self) -> Floats:
        in_log_odds = isinstance(self.models[0], (LogOddsClassifier, Boosting))
        return expit(self.ranking) if in_log_odds else super().probability


#: Gives a number for each trial, from its training rows or from its test rows.
type Metric = Callable[[Scores, slice], Floats]


class MetricError(ValueError):
    """A metric is at fault, and not the method, so the run stops."""


def rate(scores: Scores, rows: slice) -> Floats:
    """The share of rows classified correctly."""
    return scores.right[:, rows].mean(axis=1)


def sensitivity(scores: Scores, rows: slice) -> Floats:
    """The share of group 2 classified correctly."""
    return scores.right[:, rows].mean(axis=1, where=scores.t[:, rows])


def specificity(scores: Scores, rows: slice) -> Floats:
    """The share of group 1 classified correctly."""
    return scores.right[:, rows].mean(axis=1, where=~scores.t[:, rows])


def balanced_rate(scores: Scores, rows: slice) -> Floats:
    """The mean of the two groups' rates."""
    return (specificity(scores, rows) + sensitivity(scores, rows)) / 2


def auc(scores: Scores, rows: slice) -> Floats:
    """The chance that a row of group 2 outscores one of group 1; a tie counts half."""
    ranks, t = rankdata(scores.ranking[:, rows], axis=1), scores.t[:, rows]
    n_1, n_2 = (~t).sum(axis=1), t.sum(axis=1)
    return (ranks.mean(axis=1, where=t) - (n_2 + 1) / 2) / n_1


def brier(scores: Scores, rows: slice) -> Floats:
    """The mean squared error of the probability of group 2; lower is better."""
    return ((scores.probability[:, rows] - scores.t[:, rows]) ** 2).mean(axis=1)


NAMED: dict[str, Metric] = {
    f.__name__: f for f in (rate, balanced_rate, sensitivity, specificity, auc, brier)
}
RATE = frozendict(rate=rate)  # What every run measures.

type Scorer = Callable[[Any, Any, Any], float]
type Named = str | Mapping[str, str | Scorer]
type Metrics = Named | Sequence[Named] | None


@dataclass(frozen=True)
class ByScorer:
    """A scikit-learn scorer, called with each fitted model, its rows and labels."""

    name: str
    scorer: Scorer

    def __call__(self, scores: Scores, rows: slice) -> Floats:
        pairs = zip(scores.models, scores.trials, strict=True)
        return np.array([self._score(model, trial, rows) for model, trial in pairs])

    def _score(self, model: Any, trial: Trial, rows: slice) -> float:
        try:
            with seeded(None, trial.method_seed):
                return float(self.scorer(model, *trial.labelled(rows)))
        except Exception as error:
            needs = [
                a for a in ("predict_proba", "decision_function") if a in str(error)
            ]
            if isinstance(error, AttributeError) and needs:
                return np.nan  # The method has no answer of the kind that it scores.
            raise MetricError(
                f"The metric {self.name!r} raised {type(error).__name__}: {error}. It "
                "is called as scorer(model, X, y); see sklearn.metrics.make_scorer, "
                "which takes pos_label for labels other than 0 and 1."
            ) from error


def resolve(metrics: Metrics) -> dict[str, Metric]:
    """Return the rate, and then each metric asked for, by the name of its columns."""
    if isinstance(metrics, str):
        return {**RATE, metrics: _metric(metrics, metrics)}
    if isinstance(metrics, Sequence | None):
        return {**resolve(item) for item in metrics or []} or dict(RATE)
    if not isinstance(metrics, Mapping) or not all(
        isinstance(name, str) and name for name in metrics
    ):
        wanted = "a list of names, or a dict of names and scorers"
        raise refusal("metrics", wanted, metrics)
    resolved = {name: _metric(name, metric) for name, metric in metrics.items()}
    if resolved.get("rate", rate) is not rate:
        raise ValueError("The name 'rate' is taken by the share classified correctly.")
    return {**RATE, **resolved}


def _metric(name: str, metric: Any) -> Metric:
    if callable(metric):
        return ByScorer(name, metric)
    if isinstance(metric, str) and metric in NAMED:
        return NAMED[metric]
    if isinstance(metric, str) and metric in get_scorer_names():
        return ByScorer(name, get_scorer(metric))
    ours = f"one of {', '.join(map(repr, NAMED))}"
    raise refusal("A metric", f"{ours}, or a scikit-learn scorer or its name", metric)
