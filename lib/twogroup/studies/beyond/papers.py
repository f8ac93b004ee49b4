"""The papers' designs with today's methods: as they were, and with unequal groups."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.stats import norm

from twogroup import Distribution, Population, Study
from twogroup.arrays import Floats
from twogroup.studies import huarng, patuwo
from .extension import SIMULATED, Extension

LOOKS = 20, 40, 80, 160, 320


def _label(**levels: Any) -> dict[str, str]:
    match levels:
        case {"problem": groups, "n": n}:
            paper, setting, like = "Patuwo", f"n = {n}", groups == "equal"
        case {"distribution": groups, "shift": shift, "dispersion": ratio}:
            paper, like = "Huarng", ratio == 1
            setting = f"MEAN = {shift:g}, LAMBDA = {ratio}"
    kind = "like spread" if like else "unlike spread"
    kind = "skewed" if groups in ("exponential", "lognormal") else kind
    return {"paper": paper, "kind": kind, "setting": f"{groups}, {setting}"}


_BOTH = patuwo.COMPARISON, huarng.HUARNG
#: The papers' settings again.
TODAY = Extension([replace(s, methods=SIMULATED) for s in _BOTH], LOOKS, _label)

# An echo is this multiple of a variable, plus noise that would keep a variance of 1.
ECHO = 0.7
ECHO_NOISE = math.sqrt(1 - ECHO**2)


@dataclass(frozen=True)
class Padded:
    """The variables of `core`, then `echoes` noisy copies of them, then pure noise.

    Given the core, the added variables are distributed alike whatever the core's own
    distribution. So padding both groups leaves the Bayes rule and its rate unchanged.
    """

    core: Distribution
    echoes: int
    useless: int

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        X = self.core.sample(n, rng)
        return np.hstack([X, rng.normal(*self._added(X))])

    def log_density(self, X: Floats) -> Floats:
        core, added = np.hsplit(X, [X.shape[1] - self.echoes - self.useless])
        given_core = norm.logpdf(added, *self._added(core)).sum(axis=1)
        return self.core.log_density(core) + given_core

    def _added(self, core: Floats) -> tuple[Floats, Floats]:
        """Give the added variables' means and standard deviations, given the core."""
        counts = [self.echoes, self.useless]
        copies = core.take(range(sum(counts)), axis=1, mode="wrap")
        return copies * np.repeat([ECHO, 0], counts), np.repeat([ECHO_NOISE, 1], counts)


def population(
    distribution: str, dispersion: float, prior: float, variables: int
) -> Population:
    """Return Huarng's groups, with `prior` for group 1 and so many variables in all."""
    core = huarng.population(distribution, shift=1.0, dispersion=dispersion)
    half = (variables - core.p) // 2
    first, second = (Padded(group, half, half) for group in (core.first, core.second))
    return Population(first, second, (prior, 1 - prior))


_STUDY = Study(
    factors={
        "distribution": ("normal", "lognormal"),
        "dispersion": (1, 4),
        "prior": (0.5, 0.8, 0.95),
        "variables": (4, 10, 20),
    },
    population=population,
    n_train=100,
    n_test=1000,
    methods=SIMULATED,
)
#: Unequal groups and more variables. It is read in averages, so it has one look.
UNEQUAL = Extension([_STUDY], [15])
