"""What the classifiers share: scikit-learn's interface and the checks on input."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from twogroup.arrays import Flags, Floats
from twogroup.checks import by_label, check_shares

TIE = 1e-15  # The size of a tie's score: just enough to move a probability off a half.
ZERO_AND_ONE = np.arange(2)

type Priors = Mapping[Any, float] | ArrayLike | None


class DegenerateSampleError(ValueError):
    """The sample is well formed, but the method has no rule for it."""


class TwoGroupClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A scikit-learn classifier for two groups with any labels.

    Group 1 is ``classes_[0]``. A positive score means group 2. A tie goes to the larger
    group of the sample, and to group 1 if they are equal.

    A subclass implements `learn` and `discriminant`, and its users call `fit` and
    `decision_function`. These check the input, call the two with clean rows (finite
    floats, of shape (rows, variables)), and turn a score of zero into `tie_score_`.

    Attributes
    ----------
    tie_score_ : float
        The score of a tie: 1e-15 if it goes to group 2, −1e-15 if it goes to group 1,
        and 0 if nothing favours either.
    """

    tie_score_ = 0.0
    _max_variables = 5_000

    @abstractmethod
    def learn(self, X: Floats, t: Flags) -> None:
        """Fit to clean rows `X`, of which those flagged in `t` are in group 2."""

    @abstractmethod
    def discriminant(self, X: Floats) -> Floats:
        """Return the score of each of the clean rows `X`."""

    def check_parameters(self) -> None:
        """Raise a ValueError if a parameter of the constructor is unusable."""

    def check_size(self, variables: int) -> None:
        """Raise a ValueError if so many variables would pass a size limit."""
        if variables > (limit := self._max_variables):
            raise ValueError(f"X has {variables:,} columns; the limit is {limit:,}.")

    @classmethod
    def learn_together(
        cls, models: Sequence[Self], samples: Sequence[tuple[Floats, Flags]]
    ) -> None:
        """Do for each model and its sample exactly what `learn` would.

        The models differ only in `random_state`, and the samples have one shape.
        """
        for model, (X, t) in zip(models, samples, strict=True):
            model.learn(X, t)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to `X`, of shape (rows, variables), and its labels `y`."""
        # A fit that raises must not leave new labels or scales beside an old rule.
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        self.check_parameters()
        if hasattr(y, "to_numpy"):  # scikit-learn turns nullable labels into floats.
            y = y.to_numpy()
        rows, labels = self._validated(X, y)
        self.check_size(rows.shape[1])
        classes = _two_classes(labels)
        return self.fit_clean(rows, labels == classes[1], classes)

    def fit_clean(
        self, X: Floats, t: Flags, classes: NDArray[Any] = ZERO_AND_ONE
    ) -> Self:
        """Fit to finite rows and their flags, as for a rule inside another.

        It checks only the shapes and the flags, and so is quicker than `fit`.
        """
        X = clean_rows(X)
        t = clean_flags(t, X)
        self._note_sample(X, int(np.count_nonzero(t)), classes)
        try:
            self.learn(X, t)
        except BaseException:
            del self.classes_  # It marks a fitted estimator.
            raise
        return self

    def fit_copies(self, X: Floats, t: Flags, seeds: Sequence[int]) -> list[Self]:
        """Fit a copy to each sample of a stack, as `fit_clean` would, but sooner.

        `X` has the shape (samples, rows, variables), and `t` (samples, rows). Each seed
        is the `random_state` of its copy.
        """
        X = clean_rows(X, ndim=3)
        t, models = clean_flags(t, X), []
        for rows, n_2, seed in zip(X, t.sum(axis=1).tolist(), seeds, strict=True):
            model: Any = object.__new__(type(self))  # `copy` is as slow as LDA.
            vars(model).update(vars(self))
            if "random_state" in vars(self):
                vars(model)["random_state"] = seed
            model._note_sample(rows, n_2, ZERO_AND_ONE)
            models.append(model)
        self.learn_together(models, list(zip(X, t, strict=True)))
        return models

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return one score per row of `X`: positive for group 2."""
        if not hasattr(self, "classes_"):  # Asking scikit-learn takes as long as a fit.
            check_is_fitted(self, "classes_")
        rows = clean_rows(self._validated(X, reset=False))
        with np.errstate(over="ignore", invalid="ignore"):
            scores = np.asarray(self.discriminant(rows))
        if scores.dtype == bool or scores.shape != (len(rows),):  # False is no tie.
            raise ValueError(
                f"discriminant must return one score per row, of shape ({len(rows)},), "
                f"and not True and False; got {scores.dtype} of shape {scores.shape}."
            )
        if np.isnan(scores := scores.astype(np.float64, copy=False)).any():
            raise ValueError(
                "A score is NaN. X may have values so far from the sample that they "
                "overflow."
            )
        return self.break_ties(scores)

    def break_ties(self, scores: Floats) -> Floats:
        """Return the `scores` of `discriminant`, with `tie_score_` for each zero."""
        tie = self.tie_score_
        return np.where(scores == 0, tie, scores) if tie else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return one label per row of `X`."""
        in_group_2 = self.decision_function(X) > 0
        return self.classes_[in_group_2.astype(np.intp)]

    def _note_sample(self, X: Floats, n_2: int, classes: NDArray[Any]) -> None:
        """Record what `learn` may consult, for rows of which `n_2` are in group 2."""
        n, self.n_features_in_ = X.shape
        if not 0 < n_2 < n:
            raise ValueError("t holds only one class; a rule needs both groups.")
        self.classes_, self.tie_score_ = classes, tie_score(n - n_2, n_2)

    def _validated(self, *data: ArrayLike, reset: bool = True) -> Any:
        if _clean(*data) and not hasattr(self, "feature_names_in_"):
            if reset:
                return data
            if np.shape(data[0])[1] == self.n_features_in_:
                return data[0]
        try:
            return validate_data(self, *data, reset=reset, dtype=np.float64, order="C")
        except TypeError as error:
            if "NA" not in str(error):  # scikit-learn trips over pandas' NA.
                raise
            raise ValueError("The data have missing values (NA).") from error

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LogOddsClassifier(TwoGroupClassifier):
    """A classifier whose score is, or estimates, the log odds of group 2."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the two groups' probabilities, in an array of shape (rows, 2)."""
        log_odds = self.decision_function(X)
        return expit(np.column_stack([-log_odds, log_odds]))


def log_prior_odds(priors: Priors, t: Flags, classes: ArrayLike = (0, 1)) -> float:
    """Return ln(π₂/π₁), from `priors` or else from the sample's proportions.

    It is a difference of logarithms, so that swapping the groups negates it exactly.
    """
    if priors is None:
        n_2 = int(np.count_nonzero(t))
        return math.log(n_2) - math.log(len(t) - n_2)
    pair = check_shares("priors", by_label(priors, np.asarray(classes).tolist()), 2)
    return math.log(pair[1]) - math.log(pair[0])


def tie_score(n_1: int, n_2: int) -> float:
    """Return the score that sends a tie to the larger of two groups."""
    return TIE * ((n_2 > n_1) - (n_1 > n_2))


def clean_rows(X: ArrayLike, columns: int | None = None, ndim: int = 2) -> Floats:
    """Return `X` as compiled code takes it, if it has so many columns and axes."""
    X = np.asarray(X, np.float64)
    if X.ndim != ndim:
        raise ValueError(f"X must have {ndim} axes; got the shape {X.shape}.")
    if columns not in (None, X.shape[-1]):
        raise ValueError(f"X has {X.shape[-1]} columns, but the rule has {columns}.")
    # numba would compile everything a second time for a strided or read-only array.
    return X if X.flags.carray else X.copy()


def clean_flags(t: ArrayLike, X: Floats) -> Flags:
    """Return `t` as compiled code takes it, if it has a flag for each row of `X`."""
    t = np.asarray(t)
    if t.shape != X.shape[:-1]:
        raise ValueError(f"t must have a flag for each of the {X.shape[-2]} rows of X.")
    if t.dtype != bool and not np.isin(t, (0, 1)).all():
        raise ValueError("t must be 1 in group 2, else 0. fit takes any labels.")
    return t.astype(bool, order="C")


def _two_classes(labels: NDArray[Any]) -> NDArray[Any]:
    try:
        classes = np.unique(labels)
    except TypeError as error:
        raise ValueError("y has missing labels, or labels of mixed types.") from error
    if len(classes) == 1:
        raise ValueError("y holds only one class; a rule needs rows of both groups.")
    if len(classes) > 2:
        check_classification_targets(labels)
        raise ValueError(
            f"Only binary classification is supported; y holds {len(classes)} classes."
        )
    return classes


def _clean(X: Any, *labels: Any) -> bool:
    """Spot arrays that need no converting, which takes as long as a small fit."""
    return (
        all(type(array) is np.ndarray for array in (X, *labels))
        and (X.dtype, X.ndim) == (np.float64, 2)
        and X.size > 0
        and all(y.dtype.kind in "biuU" and y.shape == (len(X),) for y in labels)
        and bool(np.isfinite(X).all())
    )
