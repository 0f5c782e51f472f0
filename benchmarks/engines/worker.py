"""Times one engine. Reads a JSON request on each line, and answers each with a line."""

import importlib
import json
import os
import statistics
import sys
import time

import numpy as np

from workloads import ALL

LEAST_CALLS = 5


def measure(engine, name, seconds, save=None, tuning=None):
    os.environ["PEER_TUNING"] = json.dumps(tuning)
    start = time.perf_counter()
    run = engine.prepare(name, ALL[name])
    ready = time.perf_counter()
    answer = run()
    first = time.perf_counter() - ready
    if save:
        np.save(save, answer)
    del answer
    calls, end = [], time.perf_counter() + seconds
    while len(calls) < LEAST_CALLS or time.perf_counter() < end:
        before = time.perf_counter()
        run()
        calls.append(time.perf_counter() - before)
    return {"setup": ready - start, "first": first, "warm": statistics.median(calls), "best": min(calls)}


if __name__ == "__main__":
    module = importlib.import_module(f"with_{sys.argv[1]}")
    for line in sys.stdin:
        print(json.dumps(measure(module, **json.loads(line))), flush=True)
