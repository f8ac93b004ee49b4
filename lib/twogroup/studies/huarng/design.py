"""Huarng's design as we read it, and the other ways to read it."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import twogroup as tg
from twogroup.arrays import Flags, Floats
from twogroup.classifiers.base import LogOddsClassifier
from twogroup.studies.readings import BACKPROP, TRAININGS, Choices, change
from twogroup.studies.scoring import StartChosenOnTest

VARIABLES = 4


def population(
    distribution: str,
    shift: float,
    dispersion: float,
    log_scale: bool = False,
    power: int = 1,
) -> tg.Population:
    """Return a cell's population; `shift` is their MEAN and `dispersion` their LAMBDA.

    The paper does not define its lognormal. We give the variables themselves the stated
    means and covariances; with `log_scale`, their logarithms have them. The variances
    of group 2 are `dispersion` to the `power`: at 2, LAMBDA multiplies deviations.
    """

    def group(mean: float, variance: float) -> tg.Distribution:
        means, variances = np.full(VARIABLES, mean), np.full(VARIABLES, variance)
        if distribution == "lognormal" and not log_scale:
            return tg.Lognormal.with_moments(means, variances)
        family = {"normal": tg.Normal, "lognormal": tg.Lognormal}[distribution]
        return family(means, np.diag(variances))

    return tg.Population(group(0, 1), group(shift, dispersion**power))


HUARNG = tg.Study(
    factors={
        "distribution": ("normal", "lognormal"),
        "shift": (0.5, 1.0),
        "dispersion": (1, 2, 4),
    },
    population=population,
    n_train=50,
    n_test=200,
    methods={
        "LDA": tg.LinearDiscriminant(),
        "QDA": tg.QuadraticDiscriminant(),
        "Logit": tg.LogitDiscriminant(),
        "OSD": tg.OptimizedSumOfDistances(),
        "NN": tg.NeuralNetwork(hidden=2),
    },
)

PILOT = replace(HUARNG, methods={f"NN-{h}": tg.NeuralNetwork(h) for h in (2, 3, 4)})

# The cells in which the paper has the network's lead widen, with more to learn from.
LARGER_SAMPLES: tg.Study = replace(
    HUARNG,
    factors={**HUARNG.factors, "shift": (0.5,), "n": (50, 180, 720, 2880)},
    n_train="n",
    n_test=2000,
)


class QuadraticOnScore(LogOddsClassifier):
    """QDA that sees only LDA's score, with each group's own variance of it.

    SPSS classifies so when it is asked for separate covariances.
    """

    def learn(self, X: Floats, t: Flags) -> None:
        self.lda_ = tg.LinearDiscriminant().fit_clean(X, t)
        self.qda_ = tg.QuadraticDiscriminant().fit_clean(self._score(X), t)

    def discriminant(self, X: Floats) -> Floats:
        return self.qda_.discriminant(self._score(X))

    def _score(self, X: Floats) -> Floats:
        return self.lda_.break_ties(self.lda_.discriminant(X))[:, None]


_probe = partial(change, "Probe", probe=True)
_networks = dict(TRAININGS)
_starts = {1: _networks.pop("1 start"), 20: _networks.pop("20 starts")}
_best_of_5 = change("Optimiser", "Back-propagation, best of 5", network=BACKPROP)
_lp = partial(change, "LPs")
_exp_normal = change("Lognormal", "exp(normal)", sampling={"log_scale": True})

CHOICES: Choices = {
    "scale": {
        "variance": None,
        "sd": _probe("LAMBDA multiplies the deviations", sampling={"power": 2}),
    },
    "lognormal": {"moments": None, "exp": _exp_normal},
    "qda": {
        "full": None,
        "pooled": _probe("QDA pooled", methods={"QDA": tg.LinearDiscriminant()}),
        "score": _probe("QDA on LDA's score", methods={"QDA": QuadraticOnScore()}),
    },
    "osd": {
        "normalised": None,
        "bounded": _lp("Bounded OSD", methods={"OSD": tg.OptimizedSumOfDistances(1)}),
        "msd": _lp("MSD as OSD", methods={"OSD": tg.MinimumSumOfDeviations()}),
        "logit": _probe("Logit as OSD", methods={"OSD": tg.LogitDiscriminant()}),
    },
    "network": {
        "ours": None,
        **_networks | {"backprop": _best_of_5},
        **{
            f"{h} hidden": change("Network", f"{h} hidden nodes", network={"hidden": h})
            for h in (3, 4)
        },
        "bayes": _probe("Bayes rule as the network", methods={"NN": tg.BayesRule()}),
    },
    "starts": {5: None, **_starts},
    "selection": {
        "training": None,
        "holdout": _probe("Start chosen on test", scoring={"NN": StartChosenOnTest}),
    },
    "scoring": {
        "holdout": None,
        "all on training": _probe(
            "All scored on training", scored_on_training=tuple(HUARNG.methods)
        ),
        "network on training": _probe(
            "Network scored on training", scored_on_training=("NN",)
        ),
    },
    "transform": {
        "arcsine": None,
        "none": change("ANOVA", "No transform", transform="none"),
        "logit": change("ANOVA", "Empirical logit", transform="logit"),
    },
}


def worth_crossing(network: str, starts: int, selection: str) -> bool:
    """Leave out the networks that repeat another, and the dearest."""
    if network == "bayes":
        return (starts, selection) == (5, "training")
    if starts == 20:
        return network in ("ours", "decay 0.01", "decay 0.1", "backprop")
    return starts > 1 or selection == "training"


LIMITS = {"NN": worth_crossing}
_FOUR = {"scale": "sd", "qda": "pooled", "osd": "logit", "selection": "holdout"}
# Picked from the crossing at the book's seed, after seeing it.
BEST_FITS: dict[str, dict[str, Any]] = {
    "A": _FOUR | {"network": "decay 0.01", "starts": 20},
    "B": _FOUR | {"network": "4 hidden"},
    "C": {
        "scale": "sd",
        "qda": "pooled",
        "network": "bayes",
        "scoring": "all on training",
        "transform": "logit",
    },
}

PILOT_READINGS = [*TRAININGS.values(), _exp_normal]
#: Four of the network's options, which `CHOICES` changes only one at a time.
NETWORKS: Choices = {"lognormal": CHOICES["lognormal"]} | {
    name: {ours: None}
    | {v: change("Network", f"{name} {v}", network={name: v}) for v in others}
    for name, (ours, *others) in {
        "loss": ("squared", "absolute", "cross-entropy"),
        "decay": (0.0, 0.01, 0.1),
        "hidden": (2, 3, 4),
        "direct": (False, True),
    }.items()
}
