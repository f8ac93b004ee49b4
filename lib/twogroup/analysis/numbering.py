"""Combinations of levels as numbers from 0, in order of first appearance."""

import numpy as np
import pandas as pd

from twogroup.arrays import Indices


class Numbering:
    """Numbers a table's rows by some of its columns, reading each column only once."""

    def __init__(self, data: pd.DataFrame) -> None:
        self.data = data
        self._levels: dict[str, np.ndarray] = {}

    def __call__(self, *names: str) -> Indices:
        for name in set(names) - self._levels.keys():
            numbers, levels = self.data[name].factorize(use_na_sentinel=False)
            self._levels[name] = numbers.astype(np.min_scalar_type(-1 - len(levels)))
        columns = [self._levels[name] for name in names]
        return combine(*columns) if names else np.zeros(len(self.data), dtype=np.intp)

    def levels(self, *names: str) -> pd.Index:
        """Give the combinations themselves, in the order of their numbers."""
        rows = self.data.iloc[representatives(self(*names))]
        return rows.set_index(list(names)).index if names else pd.RangeIndex(len(rows))


def combine(first: np.ndarray, *others: np.ndarray) -> Indices:
    """Number the combinations of several numberings."""
    joint = first.astype(np.intp)
    for other in others:
        pairs = joint * count(other) + other
        joint = pd.factorize(pairs, size_hint=min(count(pairs), len(pairs)))[0]
    return joint


def count(numbers: np.ndarray) -> int:
    """Return how many combinations a numbering has."""
    return int(numbers.max(initial=-1)) + 1


def representatives(numbers: Indices) -> Indices:
    """Return the position of one row of each combination, in the numbers' order."""
    rows = np.zeros(count(numbers), dtype=np.intp)
    rows[numbers] = np.arange(len(numbers))
    return rows
