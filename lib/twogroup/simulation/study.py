"""The declaration of a study."""

import inspect
import io
import math
from annotationlib import Format
from collections.abc import Callable, Collection, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cache
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from twogroup.checks import brief, check_count, refusal
from twogroup.defaults import FORMAT_1
from twogroup.sources.base import MAX_ROWS, Source

RESULT_COLUMNS = *FORMAT_1, "sample"
MAX_CELLS = 100_000


class Cell(NamedTuple):
    """One combination of the factors' levels, and what is sampled there."""

    levels: dict[str, Any]
    population: Source
    n_train: int
    n_test: int


@dataclass(frozen=True, kw_only=True)
class Study:
    """A full factorial experiment in which all methods see the same samples.

    Parameters
    ----------
    factors : dict, optional
        Each factor's name and its levels, which are strings or numbers.
    population : Population, Dataset or callable
        Where the rows come from, or a function that returns that for a cell. It takes
        the cell's levels as keywords, and may leave out those that set a sample size.
    n_train, n_test : int or str
        The size of each sample, both groups together, or the factor that holds it.
        For a `Dataset`, `n_test` is at most a block, and None takes the whole block.
    methods : dict
        A label and a scikit-learn classifier for each method.

    Examples
    --------
    >>> from twogroup import LinearDiscriminant, Normal, Population, run
    >>> study = Study(
    ...     factors={"gap": [1, 2], "n": [20, 40]},
    ...     population=lambda gap: Population(Normal([0], [[1]]), Normal([gap], [[1]])),
    ...     n_train="n",
    ...     n_test=500,
    ...     methods={"LDA": LinearDiscriminant()},
    ... )
    >>> run(study, replications=3, n_jobs=1).shape
    (12, 8)
    """

    factors: Mapping[str, Sequence[Any]] = frozendict()
    population: Source | Callable[..., Source]
    n_train: int | str
    n_test: int | str | None = None
    methods: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not isinstance(self.factors, Mapping):
            raise ValueError("factors must be a dict of names and lists of levels.")
        if self.n_cells > MAX_CELLS:
            raise ValueError(f"A study may have at most {MAX_CELLS:,} cells.")
        for name, levels in self.factors.items():
            _check_factor(name, levels)
        for name, size in ("n_train", self.n_train), ("n_test", self.n_test):
            if isinstance(size, str) and size not in self.factors:
                raise ValueError(f"{name} names {size!r}, which is not a factor.")
            if (name, size) != ("n_test", None):
                for n in self.factors[size] if isinstance(size, str) else [size]:
                    check_count(name, n, 2, MAX_ROWS)
        self._arguments()
        check_methods(self.methods)
        # So that no later edit of a dict, yours or a paper's, changes a study.
        vars(self).update(
            factors=frozendict(self.factors), methods=frozendict(self.methods)
        )

    @property
    def n_cells(self) -> int:
        """The number of cells."""
        counts = [len(x) for x in self.factors.values() if isinstance(x, Sized)]
        return math.prod(max(count, 1) for count in counts)

    def combinations(self) -> list[dict[str, Any]]:
        """Give each cell's levels, without making its population."""
        crossed = product(*self.factors.values())
        return [dict(zip(self.factors, levels, strict=True)) for levels in crossed]

    def cells(self) -> list[Cell]:
        """Return each cell's `levels`, `population`, `n_train` and `n_test`.

        The last factor varies fastest.
        """
        # Cells that differ only in size share one source.
        cells, arguments, source_at = [], self._arguments(), cache(self._source)
        for levels in self.combinations():
            source = source_at(**{name: levels[name] for name in arguments})
            n_train, n_test = _size(self.n_train, levels), _size(self.n_test, levels)
            n_test = source.test_size(n_train, n_test)
            cells.append(Cell(levels, source, n_train, n_test))
        return cells

    def _arguments(self) -> list[str]:
        """Name the factors that go to `population`."""
        sizes = self.n_train, self.n_test
        if callable(self.population):
            # Annotations may name what was imported only for a type checker.
            signature = inspect.signature(
                self.population, annotation_format=Format.STRING
            )
        elif isinstance(self.population, Source):
            signature = inspect.Signature()
        else:
            wanted = "a Population, a Dataset, or a function that returns one"
            raise refusal("population", wanted, self.population)
        names = [n for n in self.factors if n in signature.parameters or n not in sizes]
        try:
            signature.bind(**dict.fromkeys(names))
        except TypeError as error:
            raise ValueError(
                f"population must be a function of the factors {names}: {error}."
            ) from None
        return names

    def _source(self, /, **levels: Any) -> Source:
        given = self.population
        source = given(**levels) if callable(given) else given
        if not isinstance(source, Source):
            raise ValueError(
                f"population must return a Population or a Dataset; for {levels} it "
                f"returned {brief(source)}."
            )
        return source


def check_methods(methods: Mapping[str, Any]) -> None:
    """Refuse anything but a dict whose labels survive a CSV file."""
    if not (isinstance(methods, Mapping) and methods):
        raise ValueError("methods must be a dict of labels and classifiers.")
    _check_readable("The method", methods)


def _size(size: int | str | None, levels: dict[str, Any]) -> Any:
    return size and int(levels[size] if isinstance(size, str) else size)


def _check_factor(name: str, levels: Sequence[Any]) -> None:
    if not isinstance(name, str) or name in RESULT_COLUMNS:
        raise ValueError(
            f"A factor cannot be named {name!r}: use a string that is not one of "
            f"{', '.join(RESULT_COLUMNS)}."
        )
    listed = hasattr(levels, "__getitem__") and not isinstance(levels, str | Mapping)
    plain = listed and all(
        isinstance(level, str) or (isinstance(level, Real) and not math.isnan(level))
        for level in levels
    )
    if not (plain and 0 < len(levels) == len(set(levels))):
        raise ValueError(
            f"Factor {name!r} needs a list of distinct strings or numbers; "
            f"got {brief(levels)}."
        )
    _check_readable(f"Factor {name!r}'s level", levels)


def _check_readable(what: str, labels: Collection[Any]) -> None:
    """Refuse labels that would be lost or merged once the results are saved as CSV."""
    written = pd.Series(list(labels), dtype=object, name="label")
    read = pd.read_csv(io.StringIO(written.to_csv()), low_memory=False)["label"]
    if len(lost := written[read.isna() | read.duplicated()]):
        raise ValueError(
            f"{what} {lost.iloc[0]!r} would be read back from a CSV file as missing, "
            "or as another label. Rename it."
        )
