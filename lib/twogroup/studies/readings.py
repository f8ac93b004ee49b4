"""A reading: another answer to something that a paper leaves open."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
from sklearn.base import clone

from twogroup import NeuralNetwork, Study
from twogroup.checks import check_choice
from twogroup.simulation.procedures import Procedure
from twogroup.sources.base import Source
from .verdicts.rates import ARCSINE, TRANSFORMS

#: Each choice's options, and the change that each makes. The first is ours: no change.
type Choices = Mapping[str, Mapping[Any, Reading | None]]


@dataclass(frozen=True)
class Reading:
    """A change to some of the book's studies, which keeps their labels and streams.

    Parameters
    ----------
    choice, name : str
        What is open, and this answer to it.
    studies : tuple of str
        The names of the studies that it touches.
    network : dict
        Parameters to set in every `NeuralNetwork`.
    methods : dict
        Classifiers to put in place of those with the same labels.
    population : callable, optional
        A function to put in place of the study's.
    transform : {"arcsine", "none", "logit"}
        Of the rates, for the ANOVA.
    scored_on_training : tuple of str
        Methods whose training rate is reported as their test rate.
    most_replications : dict
        A limit for each study that it names, to keep the book quick to build.
    sampling : dict
        Keywords for the population function.
    scoring : dict
        For some methods, another way to count the rows that they get right.
    probe : bool
        Whether it departs from what the paper states.
    """

    choice: str
    name: str
    studies: tuple[str, ...]
    network: Mapping[str, Any] = frozendict()
    methods: Mapping[str, Any] = frozendict()
    population: Callable[..., Source] | None = None
    transform: str = ARCSINE
    scored_on_training: tuple[str, ...] = ()
    most_replications: Mapping[str, int] = frozendict()
    sampling: Mapping[str, Any] = frozendict()
    scoring: Mapping[str, Any] = frozendict()
    probe: bool = False

    def __post_init__(self) -> None:
        check_choice("transform", self.transform, TRANSFORMS)
        for name in self.network:
            check_choice("A key of network", name, NeuralNetwork().get_params())

    def apply(self, study: Study) -> Study:
        """Return `study` under this reading."""
        for what in "methods", "scoring", "scored_on_training":
            checked_names(what, getattr(self, what), study.methods)
        methods = {**study.methods, **self.methods}
        networks = [k for k, m in methods.items() if isinstance(m, NeuralNetwork)]
        if self.network and not networks:
            raise ValueError(f"{self.name!r} sets a network, but the study has none.")
        for label in networks:
            methods[label] = clone(methods[label]).set_params(**self.network)
        for label, scoring in self.scoring.items():
            if not isinstance(methods[label], needed := scoring.needs):
                raise ValueError(
                    f"{self.name!r} cannot apply: {label} is no {needed.__name__}."
                )
            methods[label] = Procedure(methods[label], scoring)
        given = self.population
        population: Any = study.population if given is None else given
        if self.sampling:
            population = partial(population, **self.sampling)
        return replace(study, methods=methods, population=population)

    def rescore(self, results: pd.DataFrame) -> pd.DataFrame:
        """Report the training columns as test columns, for `scored_on_training`."""
        rescored = results["method"].isin(self.scored_on_training)
        tests = results.columns[results.columns.str.startswith("test_")]
        new = {c: results[c].mask(rescored, results[f"train_{c[5:]}"]) for c in tests}
        return results.assign(**new)


def combined(study: str, choices: Choices, chosen: Mapping[str, Any]) -> Reading:
    """Return the reading that takes all the `chosen` options, which may be text."""
    taken = dict.fromkeys(choices)
    for choice, option in chosen.items():
        if not choices:
            raise ValueError(f"{study} has no choices; got {choice!r}.")
        check_choice(f"A choice of {study}", choice, choices)
        options = {str(key): value for key, value in choices[choice].items()}
        check_choice(choice, str(option), options)
        taken[choice] = options[str(option)]
    readings = [reading for reading in taken.values() if reading]
    changes: dict[str, Any] = {
        name: {k: v for reading in readings for k, v in getattr(reading, name).items()}
        for name in ("network", "methods", "sampling", "scoring")
    }
    transforms = [r.transform for r in readings if r.transform != ARCSINE]
    return Reading(
        "Several",
        "; ".join(reading.name for reading in readings) or "Our reading",
        (study,),
        transform=transforms[0] if transforms else ARCSINE,
        scored_on_training=tuple(*r.scored_on_training for r in readings),
        probe=any(reading.probe for reading in readings),
        **changes,
    )


def checked_names(what: str, names: Iterable[str], known: Mapping) -> list[str]:
    """List the `names`, and refuse any that is not `known`."""
    if isinstance(names, str):
        listed = ", ".join(map(repr, known))
        raise ValueError(f"{what} must be a list, of any of {listed}; got {names!r}.")
    for name in (names := list(names)):
        check_choice(f"Each of {what}", name, known)
    return names


def joined(tried: Mapping[str, tuple[list[Reading], int | None]]) -> list[Reading]:
    """Give each change the studies that take it, and their limits on replications."""
    by_name: dict[str, Reading] = {}
    for study, (changes, most) in tried.items():
        for own in (by_name.get(change.name, change) for change in changes):
            limits = {**own.most_replications, **({study: most} if most else {})}
            studies = (*own.studies, study)
            by_name[own.name] = replace(own, studies=studies, most_replications=limits)
    return list(by_name.values())


#: A reading that belongs to no study yet.
change = partial(Reading, studies=())
BACKPROP = {"optimizer": "backprop", "max_iter": 500}
_TRAININGS: list[tuple[str, str, str, Any]] = [
    ("decay 0.01", "Loss", "Decay 0.01", {"decay": 0.01}),
    ("decay 0.1", "Loss", "Decay 0.1", {"decay": 0.1}),
    ("backprop", "Optimiser", "Back-propagation", BACKPROP | {"n_starts": 1}),
    ("absolute", "Loss", "Absolute error", {"loss": "absolute"}),
    ("cross-entropy", "Loss", "Cross-entropy", {"loss": "cross-entropy"}),
    ("25 iterations", "Iterations", "25 iterations", {"max_iter": 25}),
    ("1000 iterations", "Iterations", "1,000 iterations", {"max_iter": 1000}),
    ("direct arcs", "Network", "Direct arcs", {"direct": True}),
    ("raw inputs", "Network", "Raw inputs", {"standardize": False}),
    ("1 start", "Starts", "1 start", {"n_starts": 1}),
    ("20 starts", "Starts", "20 starts", {"n_starts": 20}),
]
#: The other ways to train the network, which neither paper describes.
TRAININGS = {key: change(kind, name, network=n) for key, kind, name, n in _TRAININGS}
