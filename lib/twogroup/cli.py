"""The `twogroup` command. Its imports are lazy, so that help is instant."""

import argparse
import gc
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import NoReturn

lazy import pandas as pd

import twogroup
lazy from twogroup import studies
from .defaults import GC_THRESHOLD, REPLICATIONS, SEED
lazy from .analysis.summaries import summarise
lazy from .checks import check_choice
lazy from .publishing.build import Settings, build
lazy from .studies import beyond
lazy from .studies.referee import judge


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def parser() -> argparse.ArgumentParser:
    top = _Parser(prog="twogroup", description=twogroup.__doc__)
    version = f"twogroup {metadata.version('twogroup')}"
    top.add_argument("--version", action="version", version=version)
    add = top.add_subparsers(required=True, metavar="COMMAND").add_parser
    build = add("build", help="execute the chapters; write the site")
    run = add("run", help="run one study; print its mean rates")
    judge = add("judge", help="judge the claims under other choices")

    for command, action in (build, _build), (run, _run), (judge, _judge):
        command.set_defaults(command=action, replications=REPLICATIONS, seed=SEED)
        for flag, metavar, meaning in [
            ("--replications", "N", "samples per cell (default: %(default)s)"),
            ("--seed", "S", "seed of all the random streams (default: %(default)s)"),
            ("--jobs", "J", "workers; -1: one per core (default: all, where they pay)"),
        ]:
            command.add_argument(flag, type=int, metavar=metavar, help=meaning)

    build.set_defaults(out=Path("_build"), jobs=-1)
    option = build.add_argument
    option("--out", type=Path, metavar="DIR", help="write DIR/html (default: _build)")
    option("--pdf", action="store_true", help="also typeset the PDFs")
    option("--repository", metavar="URL", help="add a button that leads to it")

    papers = "architecture, comparison, huarng or pilot"
    run.add_argument("study", help=f"{papers}; or today, problems, unequal or real")
    judge.add_argument("study", help="huarng or comparison; the others have no choices")
    for option in run.add_argument, judge.add_argument:
        meaning = "take another option, as in scale=sd; repeat it for more"
        option("--set", action="append", metavar="CHOICE=OPTION", help=meaning)
        option("--out", type=Path, metavar="FILE.csv", help="write the whole table")
        option("--cache", type=Path, metavar="DIR", help="keep finished work")
    return top


def main(argv: Sequence[str] | None = None) -> int:
    args = parser().parse_args(argv)
    gc.set_threshold(GC_THRESHOLD)
    try:
        args.command(args)
    except (ValueError, OSError, RuntimeError) as error:
        print(f"twogroup: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("twogroup: out of memory; try fewer replications", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("twogroup: interrupted", file=sys.stderr)
        return 130
    return 0


def _build(args: argparse.Namespace) -> None:
    asked = args.replications, args.seed, args.jobs, args.pdf, args.repository
    build(args.out, Settings(*asked))


def _run(args: argparse.Namespace) -> None:
    _check_writable(args.out)
    name, choices, count = args.study, _choices(args), f"{args.replications:,}"
    settings = {"seed": args.seed, "n_jobs": args.jobs, "cache": args.cache}
    if name in studies.STUDIES:
        reading = studies.reading(name, **choices)
        results = studies.evidence(reading, args.replications, **settings)[name]
    else:
        check_choice("study", name, [*studies.STUDIES, *beyond.STUDIES])
        if choices:
            raise ValueError(f"{name} has no choices to --set")
        results = beyond.STUDIES[name].run(args.replications, **settings)
        count = f"at most {results['replication'].max():,}"
    _write(results, args.out)

    by = list(results.loc[:, :"method"])
    train, test = (summarise(results, by, rate) for rate in ("train_rate", "test_rate"))
    rates = {"train %": train["mean"], "test %": test["mean"]}
    summary = 100 * pd.DataFrame(rates | {"test s.e.": test["mean_se"]})
    summary = summary.join(test[["separated", "failed"]])
    print(f"{name}: {count} replications, seed {args.seed}")
    if choices:
        print(reading.name)
    print(summary.to_string(float_format="{:.2f}".format))


def _judge(args: argparse.Namespace) -> None:
    _check_writable(args.out)
    name, choices = args.study, _choices(args)
    reading = studies.reading(name, **choices)
    settings = args.replications, args.seed, args.jobs
    table = judge(name, *settings, cache=args.cache, **choices)
    _write(table.reset_index(), args.out)

    print(f"{name}: {args.replications:,} replications, seed {args.seed}")
    print(f"{reading.name}\n")
    shown = table.filter(regex="verdict|estimate|low|high|unit|passing|failing")
    print(shown.to_string(float_format="{:.1f}".format).replace("<NA>", "    "), "\n")
    for row in table.itertuples():
        print(f"{row.Index}: {row.claim}.\n    Criterion: {row.criterion}.")


def _choices(args: argparse.Namespace) -> dict:
    pairs = [text.partition("=") for text in args.set or []]
    choices = {choice.strip(): option.strip() for choice, _, option in pairs}
    if len(choices) < len(pairs):
        raise ValueError("each choice can be set only once")
    return choices


def _check_writable(file: Path | None) -> None:
    if file is None:
        return
    try:
        if file.exists():
            if not file.is_file():
                raise OSError(0, "it is not a regular file")
            file.open("a").close()
        tempfile.TemporaryFile(dir=file.resolve().parent).close()
    except OSError as error:
        raise OSError(f"cannot write to {file}: {error.strerror}") from error


def _write(table: pd.DataFrame, file: Path | None) -> None:
    """Write aside, so that a full disk leaves no half table and the old one whole."""
    if file:
        with tempfile.TemporaryDirectory(dir=file.resolve().parent) as aside:
            table.to_csv(Path(aside, file.name), index=False, lineterminator="\n")
            Path(aside, file.name).replace(file.resolve())
