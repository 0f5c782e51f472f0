"""The prover on the seed findings, and on generated comparisons between two cells.

Usage: python benchmarks/prover.py [findings] [generated]
"""

import random
import statistics
import sys
import time
from collections import Counter

import gricean
from gricean_spec.labels import label_text

SEEDS = ["apples-joint", "apples-knowledge", "goodman-stuhlmuller", "qing-franke"]
PAIRS = 30
SKEWED = {"prior": {"green_square": 71, "green_circle": 30, "blue_circle": 139}, "costs": {"green": 0.5, "blue": 0.5}}
# Each family: its models, their tables, and the parameters that are free over their whole range.
FAMILIES = {
    "apples, n = 3 and 5": [("apples-joint", {"n": n}, ["L1"], ["alpha", "base_rate"]) for n in (3, 5)],
    "games, depth 1": [
        ("qing-franke", {"listener_prior": "salience"}, ["S1", "L1"], ["alpha", "cost"]),
        ("reference-game", SKEWED, ["S1", "L1"], ["alpha"]),
    ],
    "games, depth 2": [
        ("reference-game", {"depth": 2, **game}, ["S2", "L2"], ["alpha"])
        for game in ({}, SKEWED, {"costs": SKEWED["costs"]})
    ],
}


def findings() -> None:
    print("| Model | Findings as expected | Median, one claim | Slowest claim |\n|---|---|---|---|")
    for name in SEEDS:
        decided = gricean.decide_findings(name)
        times = sorted((verdict.seconds, d.name) for d in decided for verdict in d.verdicts)
        median, (slowest, which) = statistics.median(seconds for seconds, _ in times), times[-1]
        expected = sum(d.as_expected for d in decided)
        print(f"| {name} | {expected} of {len(decided)} | {median:.3f} s | {slowest:.2f} s (`{which}`) |", flush=True)


def cells(model: gricean.Instance, tables: list[str]) -> list[str]:
    """The cells of each marginal that are neither 0 nor 1, since comparing those decides nothing of interest."""
    found = []
    for name in tables:
        (condition,) = model.tables[name].conditions
        for outcome in model.tables[name].outcomes:
            values = gricean.compile(model, f"{name}({outcome.name} | {condition.name})")()
            found += [
                f"{name}({outcome.name}={label_text(x)} | {condition.name}={label_text(given)})"
                for given, row in zip(condition.labels, values, strict=True)
                for x, value in zip(outcome.labels, row, strict=True)
                if 0 < value < 1 - 1e-12
            ]
    return found


def generated() -> None:
    print("| Comparisons, alpha unbounded | Decided | Proved | Refuted | Slowest |\n|---|---|---|---|---|")
    for family, members in FAMILIES.items():
        counts, slowest = Counter[str](), 0.0
        for name, settings, tables, free in members:
            model = gricean.load(name, **settings)
            options, draw = cells(model, tables), random.Random(2012)
            for _ in range(PAIRS):
                # In the order that holds at the defaults, so that no claim fails at the first point tried.
                low, high = sorted(draw.sample(options, 2), key=lambda cell, m=model: gricean.evaluate(m, cell))
                start = time.perf_counter()
                verdict = gricean.prove(model, f"{low} <= {high}", free=free, time_limit=5)
                slowest = max(slowest, time.perf_counter() - start)
                counts[verdict.verdict] += 1
                if verdict.verdict == "unknown":
                    print(f"unknown: {name} {settings} {low} <= {high}", file=sys.stderr)
        decided = f"{counts.total() - counts['unknown']} of {counts.total()}"
        print(f"| {family} | {decided} | {counts['proved']} | {counts['refuted']} | {slowest:.2f} s |", flush=True)


if __name__ == "__main__":
    for part in (findings, generated):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
            print()
