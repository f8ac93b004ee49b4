"""Populations of two groups, given in two ways: their samples and Bayes rates."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import stats
from scipy.special import expit, logit, ndtr

from twogroup.arrays import Floats
from twogroup.checks import by_label, check_count, check_shares, refusal
from .base import MAX_ROWS, Generators, Sample, Source, group_sizes
from .distributions import Lognormal, Normal, adopt, discreteness


class BayesRate(NamedTuple):
    """A rate, and the standard error of its integration: 0 where it is exact."""

    rate: float
    error: float


@dataclass(frozen=True)
class Population(Source):
    """Two groups, each with a distribution and a prior probability.

    Parameters
    ----------
    first, second : distribution
        One of ours, a frozen one of SciPy's, or any object with the methods `sample`
        and `log_density` of `Distribution`.
    priors : pair of floats, or a dict or Series with the labels 0 and 1
        π₁ and π₂. A sample of n rows holds ``round(π₂ * n)`` of group 2.

    Examples
    --------
    >>> population = Population(Normal([0], [[1]]), Normal([2], [[1]]), (0.8, 0.2))
    >>> X, t = population.sample(5, rng=0)
    >>> t.tolist(), round(population.bayes_rate().rate, 4)
    ([False, False, False, False, True], 0.8879)
    """

    first: Any
    second: Any
    priors: tuple[float, ...] = (0.5, 0.5)

    def __post_init__(self) -> None:
        (first, p), (second, q) = adopt(self.first), adopt(self.second)
        if p != q:
            raise ValueError(f"Group 1 has {p} variables but group 2 has {q}.")
        priors = check_shares("priors", by_label(self.priors, [0, 1]), 2)
        vars(self).update(first=first, second=second, priors=priors, p=p)

    def sample(self, n: int, rng: Generator | int) -> Sample:
        """Draw `n` rows: those of group 1, and then those of group 2."""
        check_count("n", n, 2, MAX_ROWS)
        return self._samples([int(n)], [np.random.default_rng(rng)])[0]

    def test_size(self, n_train: int, n_test: int | None) -> int:
        for n in n_train, (n_test := super().test_size(n_train, n_test)):
            group_sizes(n, self.priors[1])
        return n_test

    def draw(self, n_train: int, n_test: int, rngs: Generators) -> list[Sample]:
        return self._samples([n_train, n_test], list(rngs.values()))

    def _samples(self, sizes: list[int], rngs: list[Generator]) -> list[Sample]:
        counts = [*group_sizes(n, self.priors[1]) for n in sizes]
        draws = zip(cycle([self.first, self.second]), counts)
        X = np.hstack([_rows(group, n, self.p, rngs) for group, n in draws])
        t = np.repeat([False, True] * len(sizes), counts)
        return [Sample(rows, t) for rows in X]

    def log_density_ratio(self, X: Floats) -> Floats:
        """Return ln f₂(x) − ln f₁(x) for each row; 0 where neither group can occur."""
        self.check_rows(X)
        if len(discreteness(self.first) | discreteness(self.second)) > 1:
            raise ValueError(
                "The Bayes rule cannot weigh a discrete distribution's masses against "
                "a continuous one's density. Write a class with sample and log_density."
            )
        # Copies, since a density of the user's may work in place.
        log_f1, log_f2 = (g.log_density(X.copy()) for g in (self.first, self.second))
        if not np.shape(log_f1) == np.shape(log_f2) == (len(X),):
            raise ValueError("log_density must return one number for each row.")
        return np.subtract(log_f2, log_f1, where=log_f1 != log_f2, out=np.zeros(len(X)))

    def log_odds(self, X: Floats) -> Floats:
        """Return the log posterior odds of group 2: the Bayes rule's score."""
        return math.log(self.priors[1] / self.priors[0]) + self.log_density_ratio(X)

    def bayes_rate(self) -> BayesRate:
        """Return the share that the Bayes rule classifies correctly.

        It is exact for `Normal` groups with proportional covariances, and otherwise
        comes from `integrated_rate`.
        """
        first, second = self.first, self.second
        if type(first) is type(second) is Normal:
            ratio = second.covariance[0, 0] / first.covariance[0, 0]
            if np.allclose(second.covariance, ratio * first.covariance, 1e-12, 0):
                gap = second.mean - first.mean
                distance = float(gap @ np.linalg.solve(first.covariance, gap))
                rate = proportional_normal_rate(self.p, distance, ratio, self.priors[1])
                return BayesRate(rate, 0)
        return self.integrated_rate()

    def integrated_rate(self, points: int = 2**14, repeats: int = 8) -> BayesRate:
        """Average the larger posterior over points from each group, by its prior."""
        groups, rates = (self.first, self.second), np.zeros(repeats)
        for repeat in range(repeats):
            for group, prior in zip(groups, self.priors, strict=True):
                X = even_points(group, points, self.p, repeat)
                rates[repeat] += prior * expit(np.abs(self.log_odds(X))).mean()
        return BayesRate(float(rates.mean()), float(stats.sem(rates)))


@dataclass(frozen=True)
class ConditionalPopulation(Source):
    """Draws the variables first, and then each row's group from a given probability.

    So the groups' sizes vary from sample to sample. A small sample may lack one group,
    and its fits then fail.

    Parameters
    ----------
    variables : distribution
        Of any kind that a `Population` takes for a group.
    probability : callable
        Takes rows, and returns the probability of group 2 for each.

    Attributes
    ----------
    priors : pair of floats
        π₁ and π₂, by integration.

    Examples
    --------
    >>> from scipy.stats import uniform
    >>> ramp = ConditionalPopulation(uniform(), lambda X: X[:, 0])
    >>> round(ramp.bayes_rate().rate, 4), ramp.sample(5, rng=0).X.shape
    (0.75, (5, 1))
    """

    variables: Any
    probability: Callable[[Floats], Any]
    priors: tuple[float, float] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if not callable(self.probability):
            raise refusal("probability", "a function", self.probability)
        variables, p = adopt(self.variables)
        vars(self).update(variables=variables, p=p)
        if not 0 < (prior := float(self._chances().mean())) < 1:
            raise ValueError(
                f"probability is {prior:g} everywhere: there is one group."
            )
        vars(self).update(priors=(1 - prior, prior))

    def sample(self, n: int, rng: Generator | int) -> Sample:
        """Draw `n` rows, with their flags."""
        check_count("n", n, 2, MAX_ROWS)
        rng = np.random.default_rng(rng)
        (X,) = _rows(self.variables, n, self.p, [rng])
        return Sample(X, rng.random(n) < self._chance(X))

    def draw(self, n_train: int, n_test: int, rngs: Generators) -> list[Sample]:
        samples = []
        for rng in rngs.values():  # In turn, so that n_test changes no training row.
            X, t = zip(self.sample(n_train, rng), self.sample(n_test, rng), strict=True)
            samples.append(Sample(np.vstack(X), np.hstack(t)))
        return samples

    def log_odds(self, X: Floats) -> Floats:
        """Return the log posterior odds of group 2: the Bayes rule's score."""
        self.check_rows(X)
        return logit(self._chance(X))

    def log_density_ratio(self, X: Floats) -> Floats:
        """Return ln f₂(x) − ln f₁(x) for each row."""
        return self.log_odds(X) - logit(self.priors[1])

    def bayes_rate(self) -> BayesRate:
        """Return the mean of the larger probability, and its integration error."""
        chances = self._chances()
        rates = np.maximum(chances, 1 - chances).mean(axis=1)
        return BayesRate(float(rates.mean()), float(stats.sem(rates)))

    def _chances(self) -> Floats:
        points = (even_points(self.variables, 2**14, self.p, k) for k in range(8))
        return np.array([self._chance(X) for X in points])

    def _chance(self, X: Floats) -> Floats:
        chance = np.asarray(self.probability(X.copy()), float)
        if chance.shape != (len(X),) or not ((chance >= 0) & (chance <= 1)).all():
            raise ValueError(
                "probability must return a number from 0 to 1 for each row."
            )
        return chance


def _rows(group: Any, n: int, p: int, rngs: list[Generator]) -> Floats:
    """Draw `n` rows of `p` variables from each generator."""
    X = np.empty((len(rngs), n, p))
    at_once = type(group) in (Normal, Lognormal)  # A subclass may draw otherwise.
    for rows, rng in zip(X, rngs, strict=True):
        drawn = rng.standard_normal(rows.shape) if at_once else group.sample(n, rng)
        if np.shape(drawn) != rows.shape:
            raise ValueError(f"{group!r} must draw arrays of shape {rows.shape}.")
        rows[:] = drawn
    X = group.from_normal(X.reshape(-1, p)).reshape(X.shape) if at_once else X
    if not np.isfinite(X).all():
        raise ValueError("The population gave infinite or missing values.")
    return X


def even_points(group: Any, n: int, p: int, seed: int) -> Floats:
    """Map scrambled Sobol points to the group, or failing that draw at random."""
    try:
        return group.from_uniform(stats.qmc.Sobol(p, bits=52, rng=seed).random(n))
    except AttributeError, NotImplementedError:
        return np.asarray(group.sample(n, np.random.default_rng(seed)))


def proportional_normal_rate(
    p: int, squared_distance: float, ratio: float, prior: float = 0.5
) -> float:
    """Return the Bayes rate when Σ₂ = ratio·Σ₁, given π₂ and Δ² measured with Σ₁.

    With Σ₁ = I the boundary is a plane or a sphere. The squared distance from the
    sphere's centre is a multiple of a noncentral χ² in each group.
    """
    log_odds = math.log(prior / (1 - prior))
    if squared_distance == 0 and ratio == 1:
        return max(prior, 1 - prior)
    if abs(ratio - 1) <= 1e-4 * np.sqrt(squared_distance):
        # So large a sphere is as good as a plane, and SciPy's χ² would fail on it.
        half = np.sqrt(squared_distance) / (1 + np.sqrt(ratio))
        move = log_odds / (2 * half)
        return float((1 - prior) * ndtr(half - move) + prior * ndtr(half + move))
    offset = squared_distance / (ratio - 1) ** 2
    radius = ratio * (offset + (p * np.log(ratio) - 2 * log_odds) / (ratio - 1))
    inside_1 = stats.ncx2.cdf(radius, p, offset)
    inside_2 = stats.ncx2.cdf(radius / ratio, p, ratio * offset)
    rate = float((1 - prior) * inside_1 + prior * (1 - inside_2))
    return rate if ratio > 1 else 1 - rate  # The narrower group takes the inside.
