"""What a study needs from a source of rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing

from twogroup.arrays import Flags, Floats

MAX_ROWS = 10_000_000
type Generators = Mapping[int, np.random.Generator]  # By replication.


class Sample(NamedTuple):
    """Rows `X`, and flags `t` that are true for the rows of group 2."""

    X: Any
    t: Flags


class Source(ABC):
    """Two groups, from which a study draws its training and test rows."""

    p: int  # The number of columns.
    labels: NDArray[Any] = np.array([0, 1])  # What the methods see for each group.
    plain = True  # Whether rows are arrays of finite floats, with the labels 0 and 1.

    def test_size(self, n_train: int, n_test: int | None) -> int:
        """Return the number of test rows, or raise if the sizes cannot be drawn."""
        if n_test is None:
            raise ValueError("n_test must be a number: a population has no last row.")
        return n_test

    @abstractmethod
    def draw(self, n_train: int, n_test: int, rngs: Generators) -> list[Sample]:
        """From each generator, draw the training rows followed by the test rows."""

    def check_rows(self, X: Floats) -> None:
        """Refuse rows with the wrong number of variables."""
        if X.ndim != 2 or X.shape[1] != self.p:
            raise ValueError(
                f"The population has {self.p} variables; X has shape {X.shape}."
            )

    def sample_names(
        self, levels: Mapping[str, Any], seed: int, replications: Iterable[int]
    ) -> list[str]:
        """Name each replication's cell and draw, for the results' column ``sample``."""
        cell = urlencode(
            [
                (name, x if isinstance(x, str) else str(float(x)).removesuffix(".0"))
                for name, x in sorted(levels.items())
            ]
        )
        return [f"{cell}#{seed}-{r}" for r in replications]


def group_sizes(n: int, share: float) -> tuple[int, int]:
    """Divide `n` rows so that group 2 has the nearest to `share` of them."""
    second = round(share * n)
    if not 0 < second < n:
        raise ValueError(
            f"A sample of {n:,} rows would hold none of the smaller group, whose share "
            f"is {min(share, 1 - share):.3g}. Use more rows."
        )
    return n - second, second


def take(X: Any, rows: Any) -> Any:
    """Select rows by position, from an array or any kind of data frame."""
    return X[rows] if isinstance(X, np.ndarray) else _safe_indexing(X, rows)
