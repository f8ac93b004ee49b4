"""The release's means and verdicts, kept so that a rebuild can be checked against them.

No page draws its results from these. Running this module rewrites them.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from scipy import stats

import twogroup
from twogroup import studies
from twogroup.defaults import RECORD, REPLICATIONS, SEED
from twogroup.studies import beyond, claims
from . import page

__all__ = ["ALPHA", "FOLDER", "Record", "agreement", "stray_means"]

#: Where the release's record is kept.
FOLDER = RECORD
KEY = ["study", "cell", "method", "rate"]
DECIMALS = 6
#: The chance that a faithful rebuild is said to disagree, over all the means at once.
ALPHA = 0.01


@dataclass(frozen=True)
class Record:
    """The papers' checksums and means, with their errors, and every verdict."""

    tables: pd.DataFrame
    means: pd.DataFrame
    verdicts: pd.DataFrame

    @classmethod
    def compute(cls, replications: int, seed: int, cache: Path) -> Self:
        """Run the studies, or fetch them from the cache, and summarise them."""
        evidence = studies.evidence(replications=replications, seed=seed, cache=cache)
        ours = beyond.verdicts(beyond.evidence(replications, seed, cache=cache))
        both = [claims.verdicts(evidence), ours.reset_index()]
        return cls.of(evidence, pd.concat(both, ignore_index=True))

    @classmethod
    def of(cls, results: Mapping[str, pd.DataFrame], verdicts: pd.DataFrame) -> Self:
        """Summarise results tables, given by the names of their studies."""
        tables, means = [], []
        for name, table in results.items():
            tables.append((name, table.replication.max(), len(table), checksum(table)))
            factors = list(studies.STUDIES[name].factors)
            for rate in ("train_rate", "test_rate"):
                summary = twogroup.summarise(table, [*factors, "method"], response=rate)
                rows = summary[["mean", "mean_se"]].itertuples()
                for (*levels, method), *values in rows:
                    cell = " ".join(map("{}={}".format, factors, levels, strict=True))
                    means.append((name, cell, method, rate, *values))
        return cls(
            pd.DataFrame(tables, columns=["study", "replications", "rows", "sha256"]),
            pd.DataFrame(means, columns=[*KEY, "mean", "se"]).round(DECIMALS),
            verdicts[["id", "verdict", "estimate"]].round(DECIMALS),
        )

    @classmethod
    def read(cls, folder: Path = FOLDER) -> Self:
        """Load a record."""
        names = cls.__dataclass_fields__
        return cls(*(pd.read_csv(folder / f"{name}.csv") for name in names))

    def write(self, folder: Path = FOLDER) -> None:
        """Save the record as three CSV files."""
        folder.mkdir(exist_ok=True)
        for name, table in vars(self).items():
            table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")


def checksum(results: pd.DataFrame) -> str:
    """Give the SHA-256 of a results table, as CSV without the column ``sample``."""
    rates = results.drop(columns="sample", errors="ignore")
    text = rates.to_csv(index=False, lineterminator="\n")
    return hashlib.sha256(text.encode()).hexdigest()


def stray_means(build: Record, release: Record) -> pd.DataFrame:
    """List the means that differ by more than Monte Carlo error, or that one lacks.

    Bonferroni's bound makes the test simultaneous. It treats the two runs as
    independent, which errs towards agreement when they share a seed.
    """
    ours = build.means.merge(build.tables[["study", "replications"]])
    theirs = release.means.merge(release.tables[["study", "replications"]])
    both = ours.merge(theirs, on=KEY, how="outer", suffixes=("", "_release"))
    # A few replications can understate their own error; the release knows the spread.
    implied = both.se_release * np.sqrt(both.replications_release / both.replications)
    error = np.hypot(np.fmax(both.se, implied), both.se_release)
    limit = stats.norm.isf(ALPHA / 2 / len(both)) * error + 10.0**-DECIMALS
    within = (both["mean"] - both.mean_release).abs() <= limit
    return both.loc[~within, [*KEY, "mean", "mean_release"]]


def agreement(build: Record, release: Record) -> str:
    """Say whether a build reproduces the release, in a few sentences."""
    strays, total = len(stray_means(build, release)), len(release.means)
    ours, theirs = (record.verdicts[["id", "verdict"]] for record in (build, release))
    verdicts = ours.merge(theirs, on="id", how="outer")
    changed = verdicts[verdicts.verdict_x != verdicts.verdict_y]
    pairs = [set(pair) for pair in changed[["verdict_x", "verdict_y"]].to_numpy()]
    # Fewer replications decide fewer cells, which can also turn "mixed" into "fails".
    contrary = any("undecided" not in p and p != {"mixed", "fails"} for p in pairs)
    identical = set(build.tables.sha256) == set(release.tables.sha256)
    if strays or contrary:
        outcome = "This build does not agree with the release."
    elif len(changed):
        outcome = "This build is compatible with the release."
    elif identical:
        outcome = "This build is identical to the release."
    else:
        outcome = "This build agrees with the release, but is not identical to it."
    if strays:
        means = f"Of {total} means, {strays} differ by more than Monte Carlo error."
    elif identical:
        means = "Its results tables are the same, byte for byte."
    else:
        means = f"All {total} means lie within Monte Carlo error of the release's."
    listed = ", ".join(f"{i} ({x} here, {y} there)" for i, x, y in changed.to_numpy())
    if listed:
        return f"{outcome} {means} These verdicts differ: {listed}."
    return f"{outcome} {means} All {len(verdicts)} verdicts are the same."


if __name__ == "__main__":
    Record.compute(REPLICATIONS, SEED, page.CACHE).write()
