"""Time and memory of whole commands at their usual size and at ten times it, and of refusals past the limits.

    python benchmarks/growth.py [WORD ...]      only the jobs whose name has one of the words

A time is CPU time, and memory is the peak resident size.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import processes

SOME = "L1(state | utterance=some)"


def gricean(*arguments: str, status: int = 0) -> processes.Run:
    return processes.run([processes.GRICEAN, *arguments]).expect(status)


def game(cells: int) -> list[str]:
    """A square reference game in a CSV file, with a tenth of its cells true."""
    size = round(cells**0.5)
    true = (np.random.default_rng(0).random((size, size)) < 0.1) | np.eye(size, dtype=bool)
    rows, columns = ([f"{letter}{i}" for i in range(size)] for letter in "us")
    pd.DataFrame(true.astype(int), pd.Index(rows, name="utterance"), columns).to_csv("game.csv")
    return ["--set", "lexicon=@game.csv"]


def sweep(points: int) -> list[str]:
    return ["--sweep", f"base_rate=0.01:0.99:{points}"]


def saved(arguments: list[str], file: str) -> str:
    Path(file).write_bytes(gricean(*arguments, "--format", file.split(".")[1]).output)
    return file


def read_lexicon(cells: int) -> list[str]:
    return ["eval", "reference-game", "L1(state | utterance=u0)", *game(cells)]


def write_csv(points: int) -> list[str]:
    return ["eval", "apples-joint", SOME, *sweep(points), "--format", "csv"]


def write_json(points: int) -> list[str]:
    return ["eval", "apples-joint", SOME, *sweep(points), "--format", "json"]


def plot(points: int) -> list[str]:
    return ["eval", "apples-joint", SOME, *sweep(points), "--plot", "some.png"]


def recurse(depth: int) -> list[str]:
    return ["eval", "reference-game", f"L{depth}", "--set", f"depth={depth}"]


def exact_sweep(points: int) -> list[str]:
    return ["exact", "apples-joint", SOME, *sweep(points)]


def exact_game(cells: int) -> list[str]:
    return ["exact", "reference-game", "L1", *game(cells), "--format", "csv"]


def digits(count: int) -> list[str]:
    return ["exact", "qing-franke", "L1", "--digits", str(count)]


def prove_cells(cells: int) -> list[str]:
    return ["prove", "reference-game", "S1(utterance | state) <= 1", *game(cells), "--free", "alpha"]


def prove_parts(parts: int) -> list[str]:
    claim = " and ".join(f"L1(state=1 | utterance=some) < 1 + 1/{i + 1}" for i in range(parts))
    return ["prove", "apples-joint", claim, "--free", "base_rate"]


def verify(cells: int) -> list[str]:
    gricean(*prove_cells(cells), "--certificate", "proof.json")
    return ["verify", "proof.json"]


def check_cells(cells: int) -> list[str]:
    settings = game(cells)
    results = saved(["eval", "reference-game", "L1", *settings], "results.csv")
    return ["check", "reference-game", "L1", *settings, "--results", results]


def check_cases(points: int) -> list[str]:
    return ["check", "apples-joint", "--results", saved(["eval", "apples-joint", SOME, *sweep(points)], "results.json")]


def fit_trials(trials: int) -> list[str]:
    random = np.random.default_rng(0)
    words = random.choice(["green", "circle"], trials, p=[0.3, 0.7])
    pd.DataFrame({"participant": np.arange(trials) // 20, "state": "green_circle", "utterance": words}).to_csv(
        "trials.csv", index=False
    )
    return ["fit", "qing-franke", "S1", "--data", "trials.csv", "--where", "-2 < cost < 2"]


JOBS = [
    ("`eval`: cells of a lexicon in a file", read_lexicon, 100_000),
    ("`eval`: points written as CSV", write_csv, 100_000),
    ("`eval`: points written as JSON", write_json, 100_000),
    ("`eval`: points plotted", plot, 1_000),
    ("`eval`: depth of recursion", recurse, 20),
    ("`exact`: points", exact_sweep, 100),
    ("`exact`: cells of a game", exact_game, 10_000),
    ("`exact`: digits", digits, 1_000),
    ("`prove`: cells of a claim", prove_cells, 400),
    ("`prove`: parts of a claim", prove_parts, 20),
    ("`verify`: cells of a claim", verify, 400),
    ("`check`: saved cells", check_cells, 10_000),
    ("`check`: saved cases", check_cases, 100),
    ("`fit`: trials", fit_trials, 100_000),
]
REFUSALS = {
    "`--set n=1000000`": ["--set", "n=1000000", SOME],
    "A sweep of 1e11 points": [*sweep(10**11), SOME],
    "20,000 brackets": ["(" * 20_000 + "1" + ")" * 20_000],
    "`9**9**9**9`": ["9**9**9**9"],
    "`1e999999999`": ["--set", "alpha=1e999999999", SOME],
}


def measured(arguments: list[str], status: int) -> str:
    run = gricean(*arguments, status=status)
    return f"{run.cpu_seconds:.1f} s, {run.mebibytes:,.0f} MiB"


def main(words: list[str]) -> None:
    print("| Job, and what grows | Usual size | At that size | At ten times it |\n|---|--:|--:|--:|")
    for name, job, usual in JOBS:
        if not words or any(word in name for word in words):
            print(f"| {name} | {usual:,} | {measured(job(usual), 0)} | {measured(job(10 * usual), 0)} |", flush=True)
    if not words:
        print("\n| Refused | `eval` | `exact` |\n|---|--:|--:|")
        for name, arguments in REFUSALS.items():
            costs = (measured([command, "apples-joint", *arguments], 2) for command in ("eval", "exact"))
            print(f"| {name} | {' | '.join(costs)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(sys.argv[1:])
