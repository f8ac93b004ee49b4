"""How a method is fitted to a block of trials, and measured on them."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline
lazy from sklearn.ensemble import HistGradientBoostingClassifier as Boosting

from twogroup.arrays import Floats
from twogroup.checks import refusal
from twogroup.classifiers.base import TwoGroupClassifier
from twogroup.sources.base import Source
from .metrics import Metric, Scores, SignedScores
from .trials import Trial, estimators_in, seeded

# An outcome is a position in this tuple, then each metric on training and on test.
STATUSES = ("failed", "ok", "separated")
FAILED, OK, SEPARATED = range(len(STATUSES))


class Procedure:
    """A classifier in a study. `scoring` may replace the usual way to score it."""

    def __init__(self, classifier: Any, scoring: type[Scores] | None = None) -> None:
        needed = ("fit", "predict", "get_params")
        # A stack, for one, has no `predict` until it is fitted, but its class has.
        usable = set(needed) <= {*dir(classifier), *dir(type(classifier))}
        if not usable or isinstance(classifier, type):
            kind = "an instance of a scikit-learn classifier"
            raise refusal("A method", f"{kind}, with {', '.join(needed)}", classifier)
        try:
            self.classifier, self.scoring = clone(classifier), scoring
        except NameError as error:
            raise ValueError(
                f"scikit-learn cannot copy a {type(classifier).__name__}: {error}. It "
                "evaluates the annotations of __init__, so put that one in quotes."
            ) from error
        for part in _of_our_kind(self.classifier):
            part.check_parameters()

    def check_size(self, variables: int) -> None:
        """Refuse, before any work, a classifier that would pass a size limit."""
        if isinstance(self.classifier, TwoGroupClassifier):
            self.classifier.check_size(variables)

    def trusted(self, source: Source) -> bool:
        """Say whether trials may be fitted together, with few checks."""
        return source.plain and type(self.classifier).__module__.startswith("twogroup.")

    def measure(self, trials: Sequence[Trial], metrics: Sequence[Metric]) -> Floats:
        """Return an outcome for each trial; raise if the method fails on any."""
        source = trials[0].source
        if self.trusted(source):
            n, classifier = trials[0].n_train, copy(self.classifier)
            _inform(classifier, source)
            models = classifier.fit_copies(
                np.array([trial.X[:n] for trial in trials]),
                np.array([trial.t[:n] for trial in trials]),
                [trial.method_seed for trial in trials],
            )
            return _outcomes((self.scoring or SignedScores)(models, trials), metrics)
        outcomes = []
        usual = SignedScores if type(self.classifier) is Boosting else Scores
        for trial in trials:
            model = clone(self.classifier)
            for part in _of_our_kind(model):
                _inform(part, source)
            with seeded(model, trial.method_seed):
                model.fit(*trial.labelled(slice(trial.n_train)))
                scores = (self.scoring or usual)([model], [trial])
                outcomes.append(_outcomes(scores, metrics))
        return np.vstack(outcomes)


def procedure(method: Any) -> Procedure:
    """Return a study's method as a `Procedure`, if it is not one already."""
    return method if isinstance(method, Procedure) else Procedure(method)


def _of_our_kind(model: Any) -> list[Any]:
    parts = estimators_in(model, set())
    return [part for part in parts if isinstance(part, TwoGroupClassifier)]


def _inform(model: Any, source: Source) -> None:
    """Hand the cell's population to a classifier that asks for one."""
    if getattr(model, "population", source) is None:
        model.population = source


def _outcomes(scores: Scores, metrics: Sequence[Metric]) -> Floats:
    n = scores.trials[0].n_train
    status = [SEPARATED if _separated(model) else OK for model in scores.models]
    measures = [*(f(scores, slice(n)), f(scores, slice(n, None))) for f in metrics]
    return np.column_stack([status, *measures])


def _separated(model: Any) -> bool:
    """Ask the model, or the rule at the end of its pipeline or its search."""
    if hasattr(model, "steps") and isinstance(model, Pipeline):  # The first is quick.
        return _separated(model[-1])
    if hasattr(model, "best_estimator_"):
        return _separated(model.best_estimator_)
    return bool(getattr(model, "separated_", False))
