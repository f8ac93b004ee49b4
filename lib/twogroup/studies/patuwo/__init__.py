"""The two experiments of Patuwo, Hu and Hung (1993). Every setting here is ours."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

import twogroup as tg
from twogroup.studies.crossing import Crossing
from twogroup.studies.readings import TRAININGS, Choices, change
from twogroup.studies.scoring import BoundaryIsRight, LeaveOneOut
from twogroup.studies.verdicts import CellClaim
from twogroup.studies.verdicts.rates import Differences, Rates, highest_mean, lead

NARROW = [[25, 7.5], [7.5, 25]]
WIDE = [[225, 22.5], [22.5, 25]]


def population(problem: str, second_mean: ArrayLike = (15, 5)) -> tg.Population:
    """Return the population of `problem`: equal, unequal or exponential."""
    if problem == "exponential":
        return tg.Population(tg.Exponential((5, 5)), tg.Exponential(second_mean))
    covariance = {"equal": NARROW, "unequal": WIDE}[problem]
    return tg.Population(tg.Normal((5, 5), NARROW), tg.Normal(second_mean, covariance))


ARCHITECTURE = tg.Study(
    factors={"problem": ("equal", "unequal", "exponential"), "n": (30, 60, 90, 180)},
    population=population,
    n_train="n",
    n_test=2000,
    methods={f"NN-{h}": tg.NeuralNetwork(hidden=h) for h in (1, 2, 3, 5, 7)},
)

COMPARISON: tg.Study = replace(
    ARCHITECTURE,
    methods={
        "LDA": tg.LinearDiscriminant(),
        "QDA": tg.QuadraticDiscriminant(),
        "kNN": tg.NearestNeighborRule(k=5),
        "MSD": tg.MinimumSumOfDeviations(),
        "NN": tg.NeuralNetwork(hidden=3),
    },
)

LARGER_SAMPLES: tg.Study = replace(
    COMPARISON,
    factors={**COMPARISON.factors, "n": (30, 60, 90, 180, 360, 720, 1440, 2880)},
)


def _loss_on_test(rates: Rates) -> Differences:
    """Give how far the one that is best in training trails the best other on test."""
    losses = [-lead(rates.test, name) for name in rates.train]
    favourite = highest_mean(list(rates.train.values()))
    return rates.cells, np.choose(favourite, losses)


_claim = partial(CellClaim, source="Patuwo, abstract", cell=list(COMPARISON.factors))
_networks = partial(_claim, study="architecture", methods=[*ARCHITECTURE.methods])
_best = partial(_networks, differences=_loss_on_test)
_lead = partial(_claim, study="comparison", methods=[*COMPARISON.methods], threshold=-1)

CLAIMS = [
    _best(
        id="P1",
        claim="The best architecture depends on the objective",
        criterion="The network that is best in training loses to another on test",
    ),
    _best(
        id="P2",
        claim="The best sample size depends on the objective",
        criterion="The size that is best in training loses to another on test",
        cell=["problem", "method"],
        among="n",
    ),
    _lead(
        id="P3",
        claim="In training the network matches or beats the others",
        criterion="Its training lead is above −1 point",
        differences=lambda rates: rates.leads("NN", training=True),
    ),
    _lead(
        id="P4",
        claim="On test the network falls behind",
        criterion="Its lead is below −1 point",
        differences=lambda rates: rates.leads("NN"),
        below=True,
    ),
]

_MEANS = {
    name: change("Means", f"Second mean ({name})", sampling={"second_mean": mean})
    for name, mean in {"10, 5": (10, 5), "20, 5": (20, 5)}.items()
}
_NEIGHBOURS = {
    k: change("kNN", f"k = {k}", methods={"kNN": tg.NearestNeighborRule(k)})
    for k in (1, 3, 9)
}
_leave_one_out = change("kNN", "kNN leaves one out", scoring={"kNN": LeaveOneOut})
_lenient = change("LPs", "Boundary is correct", scoring={"MSD": BoundaryIsRight})
CHOICES: Choices = {
    "second_mean": {"15, 5": None, **_MEANS},
    "training": {"ours": None, **TRAININGS},
    "k": {5: None, **_NEIGHBOURS},
    "own_vote": {"counts": None, "left out": _leave_one_out},
    "boundary": {"group 1": None, "correct": _lenient},
}
STUDIES = {"architecture": ARCHITECTURE, "comparison": COMPARISON}
CROSSING = Crossing(COMPARISON, CLAIMS[2:], CHOICES, 200)
_FEW = [TRAININGS[key] for key in ("decay 0.01", "decay 0.1", "backprop")]
#: For each study, the readings to try one at a time, and their most replications.
READINGS = {"comparison": (CROSSING.changes, 200), "architecture": (_FEW, 200)}
