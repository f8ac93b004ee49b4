"""Reading the columns that an analysis is given."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
lazy from sklearn.metrics import get_scorer_names

type Names = str | Sequence[str]


def as_list(names: Names) -> list[str]:
    """Return one column name, or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def require_columns(data: pd.DataFrame, names: list[str]) -> None:
    """Raise unless each name is given once and picks out one column."""
    if not isinstance(data, pd.DataFrame):
        raise ValueError(
            f"Expected a pandas DataFrame, not a {type(data).__module__.split('.')[0]} "
            f"{type(data).__name__}. Convert it, as with its to_pandas()."
        )
    columns = list(data.columns)
    for name in names:
        if columns.count(name) != 1:
            raise ValueError(f"Expected one column named {name!r} among {columns}.")
        if names.count(name) > 1:
            raise ValueError(f"Column {name!r} is given twice; it can play one part.")


def read_response(data: pd.DataFrame, response: str) -> np.ndarray:
    """Return the response as floats, with NaN where it is missing."""
    try:
        values = data[response].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"The response {response!r} is not numeric.") from error
    if np.isinf(values).any():
        raise ValueError(f"The response {response!r} has infinite values.")
    return values


def describe(levels: dict[str, object]) -> str:
    """Write levels as "n=30, method=LDA"."""
    return ", ".join(f"{name}={level}" for name, level in levels.items())


def is_rate(column: object) -> bool:
    """Tell whether a column is named as a share of rows, as ``test_rate`` is."""
    return str(column).endswith(("_rate", "_sensitivity", "_specificity"))


def better_end(column: str) -> str:
    """Say whether the "max" or the "min" of a named metric's column is better."""
    metric = column.removeprefix("train_").removeprefix("test_")
    if metric == "brier":
        return "min"
    if is_rate(column) or metric == "auc" or metric in get_scorer_names():
        return "max"
    raise ValueError(
        f'Say which end of {column!r} is better: best="max" or best="min".'
    )


def scale_of(summary: pd.DataFrame, percent: bool | None) -> int:
    """Return 100 to show a summary in per cent, and 1 to show it as it is."""
    if percent is None:
        if "percent" not in summary.attrs:
            raise ValueError(
                "This summary has lost its units, through a file or by being joined to "
                "one in other units. Give percent=True for rates, or percent=False."
            )
        percent = summary.attrs["percent"]
    return 100 if percent else 1
