"""The verdicts under every combination of a study's choices.

Methods are independent given the samples. So each variant of a method is fitted once,
and a combination is a selection from these. Only another population needs new samples.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from twogroup import NeuralNetwork, Study
from twogroup.checks import check_settings
from twogroup.simulation.cache import Cache
from twogroup.simulation.metrics import rate
from twogroup.simulation.plan import Request
from twogroup.simulation.procedures import Procedure, procedure
from twogroup.simulation.runner import run_all
from .readings import Choices, Reading, combined
from .scoring import EachStart, RateOfStart, StartChosenOnTest
from .verdicts import Claim
from .verdicts.rates import Rates, mean, simultaneous

type Options = dict[str, Any]


class Variant(NamedTuple):
    """A method under some options: a `metric` of a `fit` that others may share."""

    options: Options
    fit: str
    procedure: Procedure
    metric: Any


@dataclass(frozen=True)
class Crossing:
    """A study and its claims, with choices to be tried in every combination."""

    study: Study
    claims: Sequence[Claim]
    choices: Choices
    replications: int  # The most that the book gives it.
    #: For a method, a test of which combinations of its own choices are worth running.
    limits: Mapping[str, Callable[..., bool]] = frozendict()
    #: What to record of each combination besides its verdicts, as arrays by name.
    measures: Callable[[Rates], dict[str, Any]] = lambda rates: {}

    @property
    def changes(self) -> list[Reading]:
        """Every option but ours, each alone."""
        return [r for options in self.choices.values() for r in options.values() if r]

    def requests(self, replications: int, seed: int) -> Iterator[Request]:
        """Ask, in each sampling, for the classical methods and then the networks."""
        variants = [*own for own in self._variants.values()]
        classical = [v for v in variants if v.metric is rate]
        # Of the networks that share a fit, the last has the most starts, and is run.
        networks = [v for v in variants if v.metric is not rate]
        networks.sort(key=lambda variant: variant.metric.starts)
        for sampling, group in product(self._cross("samples"), (classical, networks)):
            methods = {variant.fit: variant.procedure for variant in group}
            metrics = {repr(variant.metric): variant.metric for variant in group}
            study = replace(self._reading(sampling).apply(self.study), methods=methods)
            yield Request(study, min(replications, self.replications), seed, metrics)

    def tables(
        self, replications: int, seed: int, n_jobs: int | None, cache: Any
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Run the crossing, and return the tables of `multiverse_with_means`."""
        check_settings(replications, seed, n_jobs)
        count = min(replications, self.replications)
        compute = partial(self._tables, count, seed, n_jobs, cache)
        inputs = self.study, self.choices, count, seed
        return Cache(cache).whole(inputs, compute) if cache else compute()

    def _tables(self, replications: int, seed: int, n_jobs: Any, cache: Any) -> Any:
        requests = list(self.requests(replications, seed))
        done = zip(requests, run_all(requests, n_jobs, cache), strict=True)
        judged, means = [], []
        for sampling in self._cross("samples"):
            rates = self._rates(islice(done, 2))
            for scoring in self._cross("scoring"):
                labels = self._reading(scoring).scored_on_training
                test = {**rates.test, **{k: rates.train[k] for k in labels}}
                scored, chosen = replace(rates, test=test), sampling | scoring
                judged.append(self._judged(scored).assign(**chosen))
                means += [chosen | row for row in self._means(scored)]
        table, names = pd.concat(judged, ignore_index=True), list(self.choices)
        probes = [*map(self._probes, table[names].to_numpy(object))]
        first = table[names].assign(fair=[not text for text in probes], probes=probes)
        columns = [*names, *self.study.factors, "method", "rate"]
        return first.join(table.drop(columns=names)), pd.DataFrame(means, None, columns)

    def _rates(self, done: Iterable[tuple[Request, dict]]) -> Rates:
        """Arrange one sampling's rates, with an axis for each method's variants."""
        found: dict[Any, Any] = {}
        for (_, count, _, metrics, _), series in done:
            for fit, by_cell in series.items():
                cells = [one.outcomes(count) for one in by_cell]
                # After the status, each metric in training and then on test.
                pairs = np.split(np.transpose(cells, (2, 0, 1))[1:], len(metrics))
                found |= zip(product([fit], metrics.values()), pairs, strict=True)
        train, test = {}, {}
        for axis, (label, own) in enumerate(self._variants.items(), 1):
            both = np.stack([found[v.fit, v.metric] for v in own], axis=1)
            others = tuple(a for a in range(1, len(self._variants) + 1) if a != axis)
            train[label], test[label] = np.expand_dims(both, others)
        cells = pd.DataFrame(self.study.combinations())
        transforms = [self._reading(own).transform for own in self._cross("transform")]
        rows = self.study.n_train, self.study.n_test
        return Rates(cells, train, test, transforms=transforms, rows=rows)

    def _means(self, rates: Rates) -> Iterator[Options]:
        for label, own in self._variants.items():
            places = product(own, rates.cells.to_dict("records"))
            for (v, cell), m in zip(places, mean(rates.test[label]).flat, strict=True):
                yield v.options | cell | {"method": label, "rate": m}

    def _judged(self, rates: Rates) -> pd.DataFrame:
        """Give a row to each transform and each selection of the methods' variants."""
        found = {}
        for claim in self.claims:
            own = claim.assess(rates)
            found[claim.id] = own["verdict"]
            found |= {f"{claim.id}_{k}": own[k] for k in ("estimate", "low", "high")}
        for prefix in "", "train_":
            lead, margin = simultaneous(rates.leads("NN", training=bool(prefix))[1])
            found[f"{prefix}lead"] = lead.mean(axis=-1)
            found[f"{prefix}wins"] = (lead > margin).sum(axis=-1)
            found[f"{prefix}losses"] = (lead < -margin).sum(axis=-1)
        found |= self.measures(rates)
        axes = [self._cross(part) for part in ("transform", *self.study.methods)]
        shape = [len(options) for options in axes]
        rows = pd.DataFrame([{**own for own in chosen} for chosen in product(*axes)])
        flat = {k: np.broadcast_to(own, shape).ravel() for k, own in found.items()}
        return rows.join(pd.DataFrame(flat))

    @cached_property
    def _variants(self) -> dict[str, list[Variant]]:
        labels = self.study.methods
        return {k: [self._variant(k, own) for own in self._cross(k)] for k in labels}

    def _variant(self, label: str, options: Options) -> Variant:
        """Find the fit that serves a method. One from 20 starts holds those from 5."""
        own = procedure(self._reading(options).apply(self.study).methods[label])
        if not isinstance(network := own.classifier, NeuralNetwork):
            return Variant(options, f"{own.classifier!r} {own.scoring}", own, rate)
        fit = repr(clone(network).set_params(n_starts=1))
        metric = RateOfStart(network.n_starts, own.scoring is StartChosenOnTest)
        return Variant(options, fit, Procedure(network, EachStart), metric)

    def _cross(self, part: str) -> list[Options]:
        """Combine the options of the choices that touch one part of the study."""
        own = {c: o for c, o in self.choices.items() if self._touches(c) == part}
        crossed = [dict(zip(own, row, strict=True)) for row in product(*own.values())]
        wanted = self.limits.get(part, lambda **_: True)
        return [options for options in crossed if wanted(**options)]

    def _touches(self, choice: str) -> str:
        """Name what a choice changes: a method, the samples, scoring or transform."""
        change = next(filter(None, self.choices[choice].values()))
        if labels := [*change.methods, *change.scoring]:
            return labels[0]
        if change.network:
            return "NN"
        if change.sampling:
            return "samples"
        return "scoring" if change.scored_on_training else "transform"

    def _reading(self, options: Options) -> Reading:
        return combined(self.claims[0].study, self.choices, options)

    def _probes(self, options: Sequence[Any]) -> str:
        """List those of a combination's options that depart from the paper."""
        taken = zip(self.choices.items(), options, strict=True)
        return ", ".join(f"{c}={k}" for (c, o), k in taken if (r := o[k]) and r.probe)
