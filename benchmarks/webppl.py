"""Times whole processes of `gricean eval` and `gricean exact` beside WebPPL, on the apples model.

    python benchmarks/webppl.py [PROGRAM.wppl] [--webppl PATH]

It needs `npm install webppl@0.9.15` and a Unix. A program of your own must set `var total_apples = N` and define
`pragmaticListener(utterance)`, whose values have a `state`. All three must give the same answer before a time is shown.
"""

import argparse
import json
import re
import shutil
import statistics
import tempfile
from pathlib import Path

import numpy as np

import processes

QUERY = "L1(state | utterance=some)"
PRINT_STATES = """
var heardSome = marginalize(pragmaticListener('some'), 'state')
console.log(JSON.stringify(map(function(s) { return Math.exp(heardSome.score(s)) }, _.range(total_apples + 1))))
"""


def median_run(command, repeats):
    runs = [processes.run(command).expect(0) for _ in range(repeats)]
    median = statistics.median_low(run.seconds for run in runs)
    return next(run for run in runs if run.seconds == median)


def gricean(command, n, *options):
    return [processes.GRICEAN, command, "apples-joint", QUERY, "--set", f"n={n}", "--format", "json", *options]


def probabilities(run):
    return [row["probability"] for row in json.loads(run.output)["cases"][0]["rows"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", nargs="?", type=Path, default=Path(__file__).with_name("apples_joint.wppl"))
    parser.add_argument("--webppl", default="webppl", help="the WebPPL command, if it is not on the PATH")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if not (webppl := shutil.which(arguments.webppl)):
        parser.error(
            "WebPPL was not found: run `npm install webppl@0.9.15`, and pass --webppl node_modules/.bin/webppl"
        )
    for command in ("eval", "exact"):  # to write the bytecode
        processes.run(gricean(command, 3))
    source = arguments.program.read_text(encoding="utf-8")

    print(f"`{QUERY}`, whole processes, median of {arguments.repeats}. WebPPL runs {arguments.program.name}.\n")
    print("| n | WebPPL (floats) | `gricean eval` | faster by | `gricean exact` | faster by |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for n in (3, 30):
            text, found = re.subn(r"var total_apples = \d+", f"var total_apples = {n}", source)
            if found != 1:
                parser.error("the program must set `var total_apples = N` once")
            (program := Path(folder, "apples.wppl")).write_text(text + PRINT_STATES, encoding="utf-8")
            peer = median_run([webppl, str(program)], arguments.repeats)
            ours = [median_run(gricean(command, n), arguments.repeats) for command in ("eval", "exact")]
            for run in ours:
                np.testing.assert_allclose(probabilities(run), json.loads(peer.output.splitlines()[0]), rtol=1e-9)
            cells = " | ".join(f"{run.seconds:.2f} s | {peer.seconds / run.seconds:.1f}×" for run in ours)
            print(f"| {n} | {peer.seconds:.2f} s | {cells} |", flush=True)

    print("\n| `gricean exact` | time | CPU time | peak memory |\n" + "|---" * 4 + "|")
    for title, command in {
        "n = 100": gricean("exact", 100),
        "n = 20, as a formula in `base_rate`": gricean("exact", 20, "--free", "base_rate"),
    }.items():
        run = median_run(command, min(3, arguments.repeats))
        print(f"| {title} | {run.seconds:.2f} s | {run.cpu_seconds:.2f} s | {run.mebibytes:.0f} MiB |", flush=True)


if __name__ == "__main__":
    main()
