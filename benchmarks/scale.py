"""Time and memory of sweeps at a tenth of, at, and at ten times their usual size, on one thread and on all.

    python benchmarks/scale.py

Memory is the most that a first call holds beside its result, with planning, as `tracemalloc` counts it.
"""

import time
import tracemalloc

import numpy as np

import gricean


def sweeps():
    random = np.random.default_rng(0)
    lexicon = (random.random((200, 200)) < 0.05) | np.eye(200, dtype=bool)
    game = gricean.load("reference-game", lexicon=lexicon, costs=random.random(200), depth=3)
    yield "qing-franke", gricean.load("qing-franke"), "L1", 1_000_000, 10
    yield "apples-joint, n=30", gricean.load("apples-joint", n=30), "L1(state | utterance)", 100_000, 4
    yield "hyperbole", gricean.load("hyperbole"), "L1", 50_000, 10
    yield "200 × 200 game", game, "L3(state | utterance=0)", 10_000, 3
    yield "200 × 200 game, alpha to 30", game, "L3(state | utterance=0)", 2_000, 30


def nanoseconds_each(function, alphas):
    best = np.inf
    for _ in range(3):
        start = time.perf_counter()
        function(alpha=alphas)
        best = min(best, time.perf_counter() - start)
    return f"{best / len(alphas) * 1e9:,.0f}"


def main():
    print("| Model | Points | Result, MiB | Other memory, MiB | ns a point, 1 thread | ns a point, all cores |")
    print("|---|" + "--:|" * 5)
    for name, model, query, usual, highest in sweeps():
        for points in (usual // 10, usual, usual * 10):
            alphas = np.random.default_rng(1).uniform(0.5, highest, points)
            one, every = gricean.compile(model, query, threads=1), gricean.compile(model, query)
            tracemalloc.start()
            size = every(alpha=alphas).nbytes
            other = tracemalloc.get_traced_memory()[1] - size
            tracemalloc.stop()
            times = nanoseconds_each(one, alphas), nanoseconds_each(every, alphas)
            print(
                f"| {name} | {points:,} | {size / 2**20:,.0f} | {other / 2**20:,.0f} | {' | '.join(times)} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
