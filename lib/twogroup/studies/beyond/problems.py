"""Fourteen simulated problems, twelve of other people's design, at four sample sizes.

The chapter on the map names each one's source, and the tests compare them with it.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import expit, ndtr

from twogroup import ConditionalPopulation, Normal, Population, Study
from twogroup.arrays import Flags, Floats
from twogroup.checks import check_choice
from .extension import SIMULATED, Extension

SIZES = 30, 100, 300, 1000
LOOKS = 10, 20, 40, 80, 160
_BY_KIND = {
    "Straight boundary": ["twonorm", "heavy tails", "wrong labels"],
    "Quadratic boundary": ["ringnorm", "nested spheres", "XOR"],
    "Curved boundary": ["waveform", "interactions", "Friedman"],
    "Clusters": ["threenorm", "Ripley", "Hastie"],
    "Winding boundary": ["moons", "spirals"],
}
#: Each problem's kind, by its name. The first two are kinds that a classical rule fits.
KINDS = frozendict({name: kind for kind, own in _BY_KIND.items() for name in own})


@dataclass(frozen=True)
class Clusters:
    """One of `centres`, taken at random, plus normal noise with this `deviation`."""

    centres: Any
    deviation: float = 1

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return rng.normal(rng.choice(self.centres, n), self.deviation)

    def log_density(self, X: Floats) -> Floats:
        logs = cdist(self.centres, X, "sqeuclidean") / (-2 * self.deviation**2)
        volume = X.shape[1] * np.log(self.deviation * np.sqrt(2 * np.pi))
        # SciPy's logsumexp is slow, and so is exp where it underflows.
        top = logs.max(axis=0)
        return top + np.log(np.exp(np.maximum(logs - top, -50)).mean(axis=0)) - volume


def _clusters(first: Any, second: Any, deviation: float = 1) -> Population:
    return Population(Clusters(first, deviation), Clusters(second, deviation))


class KuhnsVariables:
    """Two correlated normal variables, and three uniform ones."""

    normal = Normal([0, 0], [[2, 1.3], [1.3, 2]])
    uniform = stats.uniform([-1, 0, 0], [2, 1, 1])

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return np.hstack([self.normal.sample(n, rng), self.uniform.rvs((n, 3), rng)])

    def log_density(self, X: Floats) -> Floats:
        return self.normal.log_density(X[:, :2]) + self.uniform.logpdf(X[:, 2:]).sum(1)


def _interactions(X: Floats) -> Floats:
    a, b, c, d, e = X.T
    bends = c**3 + 2 * np.exp(-6 * (c - 0.3) ** 2) + 2 * np.sin(np.pi * d * e)
    return expit(-5 - 4 * a + 4 * b + 2 * a * b + bends)


def _friedman(X: Floats) -> Floats:
    """The chance that Friedman's noisy response is above its mean of 14.4."""
    a, b, c, d, e = X.T[:5]
    response = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
    return ndtr(response - 14.4)


def _outside_sphere(X: Floats) -> Flags:
    return (X**2).sum(axis=1) > 9.34


def _unlike_signs(X: Floats) -> Flags:
    return X[:, 0] * X[:, 1] < 0


def _waves(*peaks: int) -> Floats:
    """Give evenly spaced blends of the two triangular waves with these peaks."""
    first, second = (np.maximum(6 - abs(np.arange(1, 22) - k), 0) for k in peaks)
    share = (np.arange(40)[:, None] + 0.5) / 40
    return share * first + (1 - share) * second


def _curve(radius: Any, angle: Floats) -> Floats:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


@cache
def problem(problem: str) -> Population | ConditionalPopulation:
    """Return one of the problems in `KINDS`, by its name."""
    check_choice("problem", problem, KINDS)
    a, b = np.full(20, 2 / np.sqrt(20)), np.full(10, 2 / np.sqrt(10))
    match problem:
        case "twonorm":
            return Population(Normal(a, np.eye(20)), Normal(-a, np.eye(20)))
        case "heavy tails":
            return Population(*(stats.multivariate_t(m, df=3) for m in (b, -b)))
        case "wrong labels":
            return _clusters([b] * 9 + [-b], [-b] * 9 + [b])
        case "ringnorm":
            return Population(Normal(0 * a, 4 * np.eye(20)), Normal(a / 2, np.eye(20)))
        case "nested spheres":
            return ConditionalPopulation(Normal(0 * b, np.eye(10)), _outside_sphere)
        case "XOR":
            return ConditionalPopulation(stats.uniform([-1, -1], 2), _unlike_signs)
        case "waveform":
            others = np.vstack([_waves(7, 11), _waves(11, 15)])
            return Population(Clusters(_waves(7, 15)), Clusters(others), (1 / 3, 2 / 3))
        case "interactions":
            return ConditionalPopulation(KuhnsVariables(), _interactions)
        case "Friedman":
            return ConditionalPopulation(stats.uniform(0 * b), _friedman)
        case "threenorm":
            return _clusters([a, -a], [a * ([1, -1] * 10)])
        case "Ripley":
            lower, upper = [[-0.7, 0.3], [0.3, 0.3]], [[-0.3, 0.7], [0.4, 0.7]]
            return _clusters(lower, upper, np.sqrt(0.03))
        case "Hastie":
            drawn = np.random.default_rng(0).normal([[[1, 0]], [[0, 1]]], 1, (2, 10, 2))
            return _clusters(drawn[0], drawn[1], np.sqrt(1 / 5))
        case "moons":
            arc = _curve(1, np.linspace(0, np.pi, 50))
            return _clusters(arc, (1, 0.5) - arc, 0.2)
        case _:
            turns = np.arange(150) / 100
            arm = _curve((2 * turns + 1) / 3, 2 * np.pi * turns)
            return _clusters(arm, -arm, 0.05)


@cache
def _bayes_rate(name: str) -> float:
    return round(problem(name).bayes_rate().rate, 4)


def _label(problem: str, n: int) -> dict[str, Any]:
    known = {"kind": KINDS[problem], "bayes_rate": _bayes_rate(problem)}
    return known | {"problem": problem, "n": n}


_STUDY = Study(
    factors={"problem": tuple(KINDS), "n": SIZES},
    population=problem,
    n_train="n",
    n_test=2000,
    methods=SIMULATED,
)
#: The problems of the map.
PROBLEMS = Extension([_STUDY], LOOKS, _label)
