"""Huarng, Pracht and Nath (1996): what they report, and whether a study shows it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from twogroup.arrays import Flags, Floats
from twogroup.studies.crossing import Crossing
from twogroup.studies.verdicts import CellClaim, FindingClaim, StatisticClaim
from twogroup.studies.verdicts.rates import Differences, Rates
from twogroup.studies.verdicts.small_studies import cut, small_studies
from . import design
from .design import BEST_FITS, CHOICES, HUARNG, LARGER_SAMPLES, PILOT, population

FACTORS, METHODS = list(HUARNG.factors), list(HUARNG.methods)
CLASSICAL = [method for method in METHODS if method != "NN"]
PUBLISHED_SIZE = 5  # Replications.
#: The F for the methods that the paper reports.
PUBLISHED_F = 105.61
# How near to the published F a study must come; and other limits, to show their effect.
F_FACTOR, OTHER_FACTORS = 1.25, (1.1, 1.5, 2, np.inf)
EQUAL_NORMAL = "(distribution == 'normal' and dispersion == 1)"
UNEQUAL_NORMAL = "distribution == 'normal' and dispersion > 1"
LOGNORMAL = "distribution == 'lognormal'"
ENDS = "shift == 0.5 and dispersion == 1", "shift == 0.5 and dispersion == 4"


def _widening(rates: Rates) -> Differences:
    """Give the network's lead at LAMBDA = 4 minus that at 1, where MEAN is 0.5."""
    (cells, near), (others, far) = (rates.leads("NN", where) for where in ENDS)
    if list(cells["distribution"]) != list(others["distribution"]):
        raise ValueError("The cells differ between dispersion = 1 and 4.")
    return cells[["distribution"]], far - near


_DESIGN: Any = {"study": "huarng", "methods": METHODS, "cell": FACTORS}
_ANOVA = _DESIGN | {"source": "Huarng, Results, paragraph 1", "size": PUBLISHED_SIZE}
_OFTEN = "Seen in over half of the studies of 5; it fails under 5%"
_finding = partial(FindingClaim, criterion=_OFTEN, **_ANOVA)
_figures = partial(CellClaim, source="Huarng, Results, paragraph 2", **_DESIGN)
CLAIMS = [
    _finding(
        id="H1",
        claim="2, 3 and 4 hidden nodes do not differ significantly",
        source="Huarng, Experimental Study",
        study="pilot",
        methods=list(PILOT.methods),
        seen=lambda studies: studies.p > 0.05,
    ),
    StatisticClaim(
        id="H2",
        claim=f"The methods differ, with F(4, 240) = {PUBLISHED_F}",
        criterion="That value is in the central 99% of F over the studies of 5",
        published=PUBLISHED_F,
        **_ANOVA,
    ),
    _finding(
        id="H3",
        claim="Duncan's test gives two groups: the network, then the rest",
        seen=lambda studies: studies.alone_on_top("NN"),
    ),
    _figures(
        id="H4",
        claim="Normal, LAMBDA = 1: LDA is best",
        criterion="LDA's lead is above −1 point",
        differences=lambda rates: rates.leads("LDA", EQUAL_NORMAL),
        threshold=-1,
    ),
    _figures(
        id="H5",
        claim="Normal, LAMBDA > 1: the network wins by far",
        criterion="Its lead is at least 3 points",
        differences=lambda rates: rates.leads("NN", UNEQUAL_NORMAL),
        threshold=3,
    ),
    _figures(
        id="H6",
        claim="Lognormal: the network wins at every LAMBDA",
        criterion="Its lead is above 0",
        differences=lambda rates: rates.leads("NN", LOGNORMAL),
    ),
    _figures(
        id="H7",
        claim="MEAN = 0.5: the network's lead widens with LAMBDA",
        criterion="Its lead at LAMBDA = 4 is above its lead at 1",
        differences=_widening,
    ),
    _figures(
        id="H8",
        claim="MEAN = 1: the others stay below the network",
        criterion="Its lead is above 0, the cell of H4 aside",
        differences=lambda rates: rates.leads("NN", f"shift == 1 & ~{EQUAL_NORMAL}"),
    ),
]


def published_size(results: pd.DataFrame, transform: str = "arcsine") -> pd.DataFrame:
    """Cut a run of Huarng's design into studies of 5, and analyse each as theirs was.

    The table has a row per study: the methods' ``F``, its ``p``, and Duncan's
    ``groups`` from best to worst, as in "A | B C". One with a failed fit is left out.
    """
    studies = small_studies(_arranged(results, transform), PUBLISHED_SIZE)
    groups = np.array([*map(studies.groups, studies.scores[0])], object)
    return studies.table(F=studies.F, p=studies.p, groups=groups)


def findings(
    results: pd.DataFrame,
    transform: str = "arcsine",
    factor: float = F_FACTOR,
    strict: bool = False,
) -> pd.DataFrame:
    """Say which of Huarng's findings each study of 5 shows, in its own cell means.

    The table has the rows of `published_size`, and a column of flags per finding:

    - ``F``: it is within a `factor` of the published one;
    - ``grouping``: Duncan's is the published one;
    - ``LDA wins``: it is above the network in a normal cell with LAMBDA = 1, or if
      `strict` in both;
    - ``wide margin``: the network leads by 3 points in the other normal cells;
    - ``lognormal wins``: it leads in all six lognormal cells;
    - ``widening``: with MEAN = 0.5 its lead is greater at LAMBDA = 4 than at 1, in both
      distributions.
    """
    rates = _arranged(results, transform)
    return small_studies(rates, PUBLISHED_SIZE).table(**_seen(rates, factor, strict))


def _seen(rates: Rates, factor: float, strict: bool = False) -> dict[str, Flags]:
    """Flag the studies of 5 that show each published finding, in their own means."""
    studies = small_studies(rates, PUBLISHED_SIZE)
    # Rounded, so that rates which are equal as counts compare as equal.
    points = {
        name: (100 * cut(own, PUBLISHED_SIZE).mean(axis=-1)).round(9)
        for name, own in rates.test.items()
    }

    def gap(where: str, rivals: Sequence[str] = CLASSICAL) -> Floats:
        cells = rates.cells.eval(where).to_numpy()
        best = reduce(np.maximum, (points[name][..., cells, :] for name in rivals))
        return points["NN"][..., cells, :] - best

    lda_wins = (gap(EQUAL_NORMAL, ["LDA"]) < 0).sum(axis=-2)
    near, far = map(gap, ENDS)
    return {
        "F": _near(studies.F, factor),
        "grouping": studies.alone_on_top("NN"),
        "LDA wins": lda_wins >= (2 if strict else 1),
        "wide margin": (gap(UNEQUAL_NORMAL) > 3 - 1e-6).all(axis=-2),
        "lognormal wins": (gap(LOGNORMAL) > 0).all(axis=-2),
        "widening": (far > near + 1e-6).all(axis=-2),
    }


def _near(F: Floats, factor: float) -> Flags:
    """Flag the values within a `factor` of the published F."""
    return (PUBLISHED_F / factor <= F) & (PUBLISHED_F * factor >= F)


def _shares(rates: Rates) -> dict[str, Any]:
    """Give the shares of studies with each finding, and with all."""
    studies, seen = small_studies(rates, PUBLISHED_SIZE), _seen(rates, F_FACTOR)
    others = reduce(np.logical_and, (seen[name] for name in seen if name != "F"))
    seen["all_findings"] = others & seen["F"]
    for factor in OTHER_FACTORS:
        seen[f"all_findings_{factor:g}"] = others & _near(studies.F, factor)
    return {name: studies.showing(flags)[1] for name, flags in seen.items()}


def _arranged(results: pd.DataFrame, transform: str) -> Rates:
    """Take the rates as for H2, the published ANOVA."""
    return CLAIMS[1].rates(results).under(transform, HUARNG.n_train, HUARNG.n_test)


STUDIES = {"huarng": HUARNG, "pilot": PILOT}
CROSSING = Crossing(HUARNG, CLAIMS[1:], CHOICES, 500, design.LIMITS, _shares)
#: For each study, the readings to try one at a time, and their most replications.
READINGS = {"huarng": (CROSSING.changes, None), "pilot": (design.PILOT_READINGS, 100)}
_CELLS: dict[str, dict[str, Any]] = {
    "H5": {**HUARNG.factors, "distribution": ("normal",), "dispersion": (2, 4)},
    "H7": {**HUARNG.factors, "shift": (0.5,), "dispersion": (1, 4)},
}
#: Each has only the cells of its claim. A lead's standard error is about 0.3 points.
NETWORK_CROSSINGS = [
    Crossing(replace(HUARNG, factors=_CELLS[claim.id]), [claim], design.NETWORKS, 300)
    for claim in CLAIMS
    if claim.id in _CELLS
]
