"""Times gricean, memo and hand-written JAX side by side, in float64, and checks that their answers are equal.

A time is the median of the calls after the first. A first call includes tracing and compiling for the peers, and
parsing and planning for gricean, which gets a fresh process for each workload. Imports and building the model or its
fixed tables are in neither.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from workloads import ALL, OTHER, STANDARD

HERE = Path(__file__).parent
PEERS = ("memo", "jax")
TOLERANCE = 1e-9  # relative, for probabilities above 1e-200; the peers' exp and log lose the smallest ones


class Worker(subprocess.Popen):
    def __init__(self, python, engine):
        pipe = subprocess.PIPE
        super().__init__([python, HERE / "worker.py", engine], stdin=pipe, stdout=pipe, text=True)

    def measure(self, **request):
        print(json.dumps(request), file=self.stdin, flush=True)
        return json.loads(self.stdout.readline() or sys.exit(f"{self.args[-1]} failed on {request['name']}"))


def duration(seconds):
    scale, unit = next((pair for pair in [(1, "s"), (1e3, "ms")] if seconds * pair[0] >= 1), (1e6, "µs"))
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def difference(ours, theirs):
    """The largest relative difference; NaN if either has a NaN."""
    return float(np.max(np.abs(ours.ravel() - theirs.ravel()) / np.maximum(ours.ravel(), 1e-200)))


def compare(names, peers, seconds, folder):
    print("| Workload | memo | JAX | gricean | Speed-up | First call, peer | First call, gricean | Speed-up | Gap |")
    print("|---|" + "--:|" * 8)
    ratios, equal = [], True
    for name in names:
        with Worker(sys.executable, "gricean") as worker:
            ours = worker.measure(name=name, seconds=seconds, save=f"{folder}/gricean.npy")
        theirs = [peers[peer].measure(name=name, seconds=seconds, save=f"{folder}/{peer}.npy") for peer in PEERS]
        gap = np.max([difference(np.load(f"{folder}/gricean.npy"), np.load(f"{folder}/{peer}.npy")) for peer in PEERS])
        equal &= bool(gap <= TOLERANCE)
        ratios.append(min(times["warm"] for times in theirs) / ours["warm"])
        first = min(times["first"] for times in theirs)
        cells = [name, *(duration(times["warm"]) for times in (*theirs, ours)), f"{ratios[-1]:.1f}×"]
        cells += [duration(first), duration(ours["first"]), f"{first / ours['first']:.1f}×", f"{gap:.0e}"]
        print("| " + " | ".join(cells) + " |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}×. Least: {min(ratios):.1f}×.\n")
    return equal


def tune(names, peers):
    """Search for each peer's fastest way to compile each workload, and save it."""
    path = HERE / "tuning.json"
    saved = json.loads(path.read_text())
    for name, peer in itertools.product(names, PEERS):
        times, best = {}, tuple(saved[peer][name])
        chunks = {min(ALL[name].points, max(1, round(best[0] * factor))) for factor in (0.1, 0.3, 3, 10)}
        for place, options in enumerate([chunks, (True, False), (True, False)]):
            for choice in {best, *((*best[:place], option, *best[place + 1 :]) for option in options)} - set(times):
                times[choice] = peers[peer].measure(name=name, seconds=0.2, tuning=choice)["best"]
            best = min(times, key=times.get)
        saved[peer][name] = best
        print(peer, name, best, duration(times[best]), flush=True)
        parts = (",\n".join(f'    "{key}": {json.dumps(value)}' for key, value in saved[one].items()) for one in PEERS)
        path.write_text('{{\n  "memo": {{\n{}\n  }},\n  "jax": {{\n{}\n  }}\n}}\n'.format(*parts))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    default = HERE.parents[1] / ".venv-peers" / ("Scripts" if os.name == "nt" else "bin") / "python"
    parser.add_argument("workloads", nargs="*", help="`standard` (the default), `other`, or names of workloads")
    parser.add_argument("--peers", default=default, help="a Python with requirements.txt installed")
    parser.add_argument("--seconds", type=float, default=0.7, help="of calls, for each engine and workload")
    parser.add_argument("--tune", action="store_true", help="tune the peers to this machine (slow)")
    arguments = parser.parse_args()
    groups = {"standard": STANDARD, "other": OTHER}
    names = [name for word in arguments.workloads or ["standard"] for name in groups.get(word, [word])]
    if unknown := set(names) - set(ALL):
        parser.error(f"no workload is named {unknown.pop()}; the names are {', '.join(ALL)}")
    with Worker(arguments.peers, "memo") as memo, Worker(arguments.peers, "jax") as jax:
        peers = {"memo": memo, "jax": jax}
        for worker in peers.values():  # so that their imports are over, and compete with no timing
            worker.measure(name="grid-point", seconds=0)
        if arguments.tune:
            return tune(names, peers)
        with tempfile.TemporaryDirectory() as folder:
            return None if compare(names, peers, arguments.seconds, folder) else "The answers differ."


if __name__ == "__main__":
    sys.exit(main())
