"""Mutation testing: `python tools/mutation [AREA ...]`. docs/testing.md gives the method. Needs `os.fork`."""

import argparse
import json
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import pytest

from mutants import Mutant, mutants_of
from trials import Trials

ROOT = Path(__file__).resolve().parents[2]


class Area(NamedTuple):
    folder: str
    files: str  # patterns, without .py
    tests: str


AREAS = {
    "lowering": Area(
        "spec/gricean_spec",
        "graph tables tabulation distributions comparing constants bounds labels numerals nodes notation/*",
        "tests/edges/lowering tests/spec",
    ),
    "oracle": Area("oracle/gricean_oracle", "*", "tests/edges/oracle tests/oracle"),
    "checker": Area("oracle/gricean_oracle/prover/checker", "*", "tests/edges/checker tests/prover"),
    "rewrites": Area(
        "impl/gricean_impl", "cancellation complements rationals planning/*", "tests/edges/rewrites tests/impl"
    ),
}
OUTCOMES = ("killed", "timed out", "survived", "unreached")
KILLED = OUTCOMES[:2]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python tools/mutation", description="Tests the tests, with mutants.")
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"{', '.join(AREAS)}; all by default")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="PATTERN", help="files, such as bounds.py")
    parser.add_argument("--sample", type=float, default=1, metavar="SHARE", help="try this share of the mutants")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--tests", nargs="+", metavar="PATH", help="in place of the area's own")
    parser.add_argument("--patience", type=float, default=1.5, metavar="SECONDS", help="of tests for one mutant")
    parser.add_argument(
        "--resume",
        choices=["survivors", "new"],
        help="keep the last results for unchanged functions: try all but the killed, or only mutants never tried",
    )
    parser.add_argument("--output", type=Path, default=ROOT / "build" / "mutation", metavar="FOLDER")
    options = parser.parse_args()
    if unknown := set(options.areas) - set(AREAS):
        parser.error(f"there is no area {min(unknown)}")
    options.output = options.output.resolve()
    return options


def stage(folder: str) -> None:
    """Work in a copy, so that the tree may be edited meanwhile."""
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".*", "build", "dist", "node_modules"), dirs_exist_ok=True
    )
    os.chdir(folder)
    sys.path[:0] = [os.path.abspath(part) for part in (".", "spec", "oracle", "impl")]


def choose(area: Area, options: argparse.Namespace) -> list[Mutant]:
    paths = sorted(path for pattern in area.files.split() for path in Path(area.folder).glob(f"{pattern}.py"))
    wanted = [path.as_posix() for path in paths if any(fnmatch(path.name, pattern) for pattern in options.only)]
    found = [mutant for file in wanted for mutant in mutants_of(file)]
    return [mutant for mutant in found if random.Random(f"{options.seed} {mutant.key}").random() < options.sample]


def run(name: str, options: argparse.Namespace) -> Counter[str]:
    mutants, log = choose(AREAS[name], options), options.output / f"{name}.jsonl"
    earlier = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    killers = {entry["key"]: entry["test"] for entry in earlier if entry["test"]}
    outcomes = {entry["key"]: entry["outcome"] for entry in earlier if options.resume}
    settled = KILLED if options.resume == "survivors" else OUTCOMES
    with log.open("a", buffering=1) as file:

        def record(mutant: Mutant, outcome: str, test: str) -> None:
            outcomes[mutant.key] = outcome
            print(json.dumps({"key": mutant.key, "outcome": outcome, "test": test, "mutant": str(mutant)}), file=file)

        if waiting := [mutant for mutant in mutants if outcomes.get(mutant.key) not in settled]:
            tests = options.tests or [path for path in AREAS[name].tests.split() if os.path.exists(path)]
            quiet = [f"-pno:{plugin}" for plugin in ("terminal", "cacheprovider", "logging", "xdist", "faulthandler")]
            trials = Trials(waiting, options.patience, killers, record)
            pytest.main([*tests, *quiet, "--assert=plain", "--capture=sys"], [trials])
            if not trials.seconds:
                sys.exit(f"No test passed. Run pytest {' '.join(tests)} to see why.")
    alive = [f"{outcomes[m.key]}: {m}\n" for m in mutants if outcomes[m.key] not in KILLED]
    (options.output / f"{name}.txt").write_text("".join(alive), encoding="utf-8")
    return Counter(outcomes[mutant.key] for mutant in mutants)


def main() -> None:
    options = read_options()
    options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        stage(folder)
        counts = {name: run(name, options) for name in options.areas or AREAS}
        os.chdir(ROOT)
    print("| Area | Mutants | Killed | Timed out | Survived | Unreached | Score |\n|---|" + "--:|" * 6)
    for name, count in counts.items():
        cells = [count[outcome] for outcome in OUTCOMES]
        score = sum(count[outcome] for outcome in KILLED) / max(sum(cells), 1)
        print(f"| {name} | {sum(cells)} | {' | '.join(map(str, cells))} | {score:.1%} |")
    print(f"\nThe survivors are listed in {options.output}.")


main()
