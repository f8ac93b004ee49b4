"""`compare`: today's methods on a table of the user's, at several training sizes.

Reading the columns' types looks at no label and estimates nothing, so it is done once.
All that is estimated is in a pipeline, and sees the training rows alone.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
lazy from skrub import Cleaner

from twogroup.arrays import Flags, Floats
from twogroup.classifiers.tuned import MAX_VARIABLES, TunedClassicalRule, TunedNetwork
from twogroup.defaults import SEED
from twogroup.simulation.metrics import resolve
from twogroup.simulation.plan import Request
from twogroup.simulation.procedures import Procedure
from twogroup.simulation.runner import results_of
from twogroup.simulation.study import Study, check_methods
from twogroup.sources.datasets import BLOCKS, Dataset
from .answer import MAJORITY, Answer

MAX_ROWS, MAX_VALUES = 100_000, 5_000_000
SMALLEST, FEWEST_OF_A_GROUP = 20, 5  # The rows of a training sample.
FEW_ROWS = 300  # Up to here fits are quick and noisy, so each block is tested on twice.
METRICS = ("balanced_rate", "auc", "brier")
CONTESTANTS = frozendict(
    {
        "Classical": TunedClassicalRule(),
        "Tuned NN": TunedNetwork(),
        # It stops adding trees when they no longer help on a fifth of its sample. The
        # default leaf of 20 rows could not split a sample of 30.
        "Boosting": HistGradientBoostingClassifier(
            max_iter=300, max_depth=3, min_samples_leaf=5, max_bins=63,
            early_stopping=True, validation_fraction=0.2,
        ),
        MAJORITY: DummyClassifier(),
    }
)  # fmt: skip

# A text column's most dummies, and the rows that a value needs for one of its own.
MOST_CATEGORIES, FEWEST_ROWS = 20, 3
_QUANTITIES = ["number", "bool", "datetime", "datetimetz"]


def compare(
    X: Any,
    y: ArrayLike,
    *,
    methods: Mapping[str, Any] | None = None,
    groups: ArrayLike | None = None,
    seed: int = SEED,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Answer:
    """Say which method classifies your two groups best, and how surely.

    The rows become a `Dataset`. Each method is tested on each of its ten blocks, after
    training on up to four numbers of the other rows, the largest being all of them.
    The first call after installing also compiles the methods, for half a minute.

    Parameters
    ----------
    X : data frame, array or sparse matrix, of shape (rows, columns)
        At most 100,000 rows, 1,000 variables after any dummies, and 5,000,000 values.
        Booleans and dates count as numbers, also where they are held as text. A missing
        number gets the median and a dummy. Other text and categories become dummies,
        for up to 20 values that recur, so free text and identifiers in text count for
        nothing. An identifier that is a number counts as a variable: drop it.
    y : array-like of shape (rows,)
        Any two labels, with at least ten rows of each.
    methods : dict, optional
        Labels and scikit-learn classifiers, which receive the prepared numbers and the
        labels 0 and 1. By default "Classical" is a `TunedClassicalRule`, "Tuned NN" a
        `TunedNetwork`, "Boosting" scikit-learn's trees with their number tuned, and
        "Majority" always answers with the larger group.
    groups : array-like of shape (rows,), optional
        As for `Dataset`: give it if several rows are of one patient, say.
    seed, n_jobs, progress
        As for `run`.

    Examples
    --------
    >>> from twogroup import LinearDiscriminant, QuadraticDiscriminant
    >>> from twogroup import Normal, Population
    >>> X, y = Population(Normal([0], [[1]]), Normal([0], [[25]])).sample(400, rng=0)
    >>> rules = {"LDA": LinearDiscriminant(), "QDA": QuadraticDiscriminant()}
    >>> compare(X, y, methods=rules, progress=False).leader
    'QDA'
    """
    shape = getattr(X, "shape", None) or (len(X),)
    _check_size(shape[0], math.prod(shape[1:]))
    check_methods(methods := CONTESTANTS if methods is None else methods)
    methods = {label: Procedure(method).classifier for label, method in methods.items()}
    given = Dataset(X, y, groups)  # Its errors name the user's own columns and labels.
    rows = np.bincount(given.t).tolist()
    counts = dict(zip(given.labels.tolist(), rows, strict=True))
    if (fewest := min(counts.values())) < BLOCKS:
        raise ValueError(
            f"The smaller group has only {fewest} rows. It needs {BLOCKS}, so that "
            "each block can test on one."
        )
    numbers, is_text = as_numbers(given.X)
    _check_size(len(numbers), most_variables(numbers, is_text))
    if step := preparation(numbers, is_text):
        for label, method in methods.items():
            if not isinstance(method, DummyClassifier):
                methods[label] = make_pipeline(step, method)
    data = Dataset(numbers, given.t.astype(int), groups)
    sizes = _sizes(data.most_training_rows, fewest / len(numbers))
    study = Study(factors={"n": sizes}, population=data, n_train="n", methods=methods)
    replications = BLOCKS * (2 if len(numbers) <= FEW_ROWS else 1)
    request = Request(study, replications, seed, resolve(METRICS))
    return Answer(results_of([request], n_jobs, progress=progress)[0], counts)


def _check_size(rows: int, variables: int) -> None:
    if rows > MAX_ROWS or variables > MAX_VARIABLES or rows * variables > MAX_VALUES:
        raise ValueError(
            f"X has {rows:,} rows of {variables:,} variables, with any dummies. The "
            f"limits are {MAX_ROWS:,} rows, {MAX_VARIABLES:,} variables and "
            f"{MAX_VALUES:,} values. Take a random sample of rows, or fewer columns."
        )


def _sizes(largest: int, share: float) -> list[int]:
    """Give up to four training sizes, each at least a third more than the last."""
    smallest = min(largest, max(SMALLEST, FEWEST_OF_A_GROUP / share, largest / 27))
    count = min(4, 1 + int(math.log(largest / smallest, 4 / 3)))
    return sorted(np.geomspace(largest, smallest, count).round().astype(int).tolist())


def as_numbers(X: Any) -> tuple[Floats, Flags]:
    """Give the table as floats, and flag the columns whose numbers stand for text."""
    frame = _frame(X)
    names = frame.columns
    frame = frame.set_axis(map(str, range(len(names))), axis=1)
    if len(others := frame.select_dtypes(exclude=_QUANTITIES).columns):
        cleaner = Cleaner(drop_null_fraction=None, parse_numbers=True, cast_to_str=True)
        frame[others] = cleaner.fit_transform(frame[others])
    is_text = ~frame.columns.isin(frame.select_dtypes(_QUANTITIES).columns)
    columns = [
        pd.factorize(column, sort=True)[0] if text else _quantity(column)
        for (_, column), text in zip(frame.items(), is_text, strict=True)
    ]
    numbers = np.array(columns, float).T
    if (infinite := np.isinf(numbers).any(axis=0)).any():
        raise ValueError(
            f"X has infinite values in {names[infinite].tolist()}. Correct them, or "
            "make them missing."
        )
    return numbers, is_text


def preparation(numbers: Floats, is_text: Flags) -> Any:
    """Return the step that fills gaps and makes dummies, or None if none is needed."""
    if not (is_text.any() or np.isnan(numbers).any()):
        return None
    fill = SimpleImputer(
        strategy="median", add_indicator=True, keep_empty_features=True
    )
    dummies = OneHotEncoder(
        sparse_output=False, handle_unknown="infrequent_if_exist",
        min_frequency=FEWEST_ROWS, max_categories=MOST_CATEGORIES,
    )  # fmt: skip
    return make_column_transformer((fill, ~is_text), (dummies, is_text))


def most_variables(numbers: Floats, is_text: Flags) -> int:
    """Bound the number of variables that `preparation` can make."""
    dummies = np.minimum(numbers[:, is_text].max(axis=0) + 2, MOST_CATEGORIES)
    return int(dummies.sum() + (1 + np.isnan(numbers[:, ~is_text]).any(axis=0)).sum())


def _frame(X: Any) -> pd.DataFrame:
    if sparse.issparse(X):
        X = X.toarray()
    elif hasattr(X, "columns") and not isinstance(X, pd.DataFrame):  # Such as polars'.
        X = {name: np.asarray(X[name]) for name in X.columns}
    return pd.DataFrame(X).reset_index(drop=True).infer_objects()


def _quantity(column: pd.Series) -> Floats:
    if column.dtype.kind in "Mm":  # Dates and durations.
        column = (column - column.min()).dt.total_seconds()
    return column.to_numpy(float, na_value=np.nan)
