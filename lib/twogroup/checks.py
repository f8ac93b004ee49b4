"""Checks of scalar settings, with errors that name the setting."""

import math
from collections.abc import Collection, Hashable, Mapping
from numbers import Integral, Real
from typing import Any

MAX_REPLICATIONS, MAX_JOBS = 1_000_000, 1024


def check_count(name: str, value: object, low: int, high: int) -> None:
    """Refuse anything but a whole number from `low` to `high`."""
    whole = isinstance(value, int | Integral) and not isinstance(value, bool)
    if not (whole and low <= value <= high):  # type: ignore[operator]
        raise refusal(name, f"a whole number from {low:,} to {high:,}", value)


def check_number(name: str, value: object, low: float, below: float = math.inf) -> None:
    """Refuse anything but a number that is at least `low` and less than `below`."""
    if not (isinstance(value, Real) and low <= float(value) < below):
        raise refusal(name, f"a number in [{low}, {below})", value)


def check_share(name: str, value: object, *others: str | None) -> None:
    """Refuse anything but a number from 0 to 1, or one of `others`."""
    if isinstance(value, str | None) and value in others:
        return
    number = isinstance(value, Real) and not isinstance(value, bool)
    if not (number and 0 <= value <= 1):  # type: ignore[operator]
        allowed = " or ".join(["a number from 0 to 1", *map(repr, others)])
        raise refusal(name, allowed, value)


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    """Refuse anything but one of `choices`."""
    plain = isinstance(value, Hashable) and not isinstance(value, tuple)
    if not (plain and value in set(choices)):
        raise refusal(name, f"one of {', '.join(map(repr, choices))}", value)


def check_shares(name: str, values: object, count: int) -> tuple[float, ...]:
    """Return `count` positive numbers that sum to 1, or raise."""
    listed = isinstance(values, Collection) and not isinstance(values, Mapping | set)
    shares: list[Any] = list(values) if listed else []  # type: ignore[call-overload]
    positive = all(isinstance(share, Real) and float(share) > 0 for share in shares)
    if not (positive and len(shares) == count and abs(sum(shares) - 1) < 1e-6):
        raise refusal(name, f"{count} positive numbers that sum to 1", values)
    total = math.fsum(shares)
    return tuple(float(share) / total for share in shares)


def check_settings(replications: int, seed: int, n_jobs: int | None) -> None:
    """Refuse a run's unusable settings before any work."""
    check_count("replications", replications, 1, MAX_REPLICATIONS)
    check_count("seed", seed, 0, 2**128)
    check_count("n_jobs", 1 if n_jobs is None else n_jobs, -MAX_JOBS, MAX_JOBS)
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0; use 1 for one core or -1 for all.")


def by_label(priors: Any, labels: list[Any]) -> Any:
    """List a dict of priors, or a Series from `value_counts`, in the labels' order."""
    if not hasattr(priors, "keys"):
        return priors
    if (shares := dict(priors)).keys() != set(labels):
        raise ValueError(f"priors must have the keys {labels}; got {[*shares]}.")
    return [shares[label] for label in labels]


def refusal(name: str, wanted: str, value: object) -> ValueError:
    """Give the error that says what `name` must be, and what it was."""
    return ValueError(f"{name} must be {wanted}; got {brief(value)}.")


def brief(value: object) -> str:
    """Show a value in an error, or only its type if it would not fit the line."""
    text = repr(value)
    return f"a {type(value).__name__}" if "\n" in text or len(text) > 80 else text
