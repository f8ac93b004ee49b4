"""Our own four studies, which map where a tuned network beats a classical rule."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from twogroup.comparing import CONTESTANTS
from twogroup.defaults import REPLICATIONS, SEED
from twogroup.studies.readings import checked_names
from twogroup.studies.verdicts import Bound
from . import challenges
from .extension import Extension, leads, wins_from
from .papers import TODAY, UNEQUAL
from .problems import KINDS, PROBLEMS, problem
from .real import DATA_SETS, REAL, dataset
lazy from .figures import draw_map

#: The commit that fixed the protocol.
PROTOCOL = "c858b87000d2"
#: Each `Extension`, by the name of its CSV file.
STUDIES = frozendict(today=TODAY, problems=PROBLEMS, unequal=UNEQUAL, real=REAL)


def evidence(
    replications: int = REPLICATIONS,
    seed: int = SEED,
    n_jobs: int | None = None,
    *,
    studies: Iterable[str] = STUDIES,
    **settings: Any,
) -> dict[str, pd.DataFrame]:
    """Return the results of `studies` by name, as a book of `replications` has them.

    Tuned fits are dear, so a cell has at most a third of that number. The published
    1,000 leave room for the protocol's last look. The rest goes to `Extension.run`.
    """
    studies = checked_names("studies", studies, STUDIES)
    most = max(2, replications // 3)
    return {name: STUDIES[name].run(most, seed, n_jobs, **settings) for name in studies}


def map_cells(
    results: Mapping[str, pd.DataFrame], measure: str = "test_rate"
) -> pd.DataFrame:
    """Give the network's `leads` by ``kind``, ``problem`` and ``n``, from `evidence`.

    The last problem is "real data", the average over the data sets.
    """
    real = results["real"].assign(kind="Real data", problem="real data")
    by = ["kind", "problem", "n"]
    simulated = leads(results["problems"], by, measure)
    return pd.concat([simulated, leads(real, by, measure, unit="data")])


@dataclass(frozen=True, kw_only=True)
class Prediction(Bound):
    """The network's lead is so bounded at each level of `by`, in the rows `where`."""

    claim: str
    study: str
    by: list[str]
    where: str = "method == method"
    measure: str = "test_rate"
    unit: str | None = None

    def judge(self, results: pd.DataFrame) -> dict[str, Any]:
        """Give this claim's row of `verdicts`."""
        found = leads(results.query(self.where), self.by, self.measure, unit=self.unit)
        interval = found["lead"].to_numpy(), (found["high"] - found["lead"]).to_numpy()
        verdict, passes, fails = self._test(*interval)
        counts = {"passing": passes.sum(), "failing": fails.sum(), "out_of": len(found)}
        worst = found["lead"].max() if self.below else found["lead"].min()
        return dict(claim=self.claim, verdict=str(verdict), estimate=worst, **counts)


_STATED = tomllib.loads(Path(__file__).with_name("protocol.toml").read_text())
#: The protocol's claims, by id.
CLAIMS = frozendict({name: Prediction(**claim) for name, claim in _STATED.items()})


def verdicts(results: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Judge `CLAIMS` on the tables of `evidence`, or on the site's CSV files.

    Each row has the ``claim``, its ``verdict``, the ``estimate`` of its worst
    lead, and the levels that are ``passing`` and ``failing``, ``out_of`` those tested.
    """
    rows = {name: claim.judge(results[claim.study]) for name, claim in CLAIMS.items()}
    return pd.DataFrame.from_dict(rows, "index").rename_axis("id")
