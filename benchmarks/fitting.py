"""Times the Qing and Franke comparisons as whole commands, and measures the log evidence of hard posteriors.

Run `python benchmarks/fitting.py [CASE ...]`. It fails if a log evidence is further off than its reported error.
"""

import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "fitting"))

from cases import CASES, case

import gricean

COMMON = ["--where", "0 < alpha < 11 and -0.4 < cost < 0.4", "--set", "truthful=true"]
COMMON += ["--sweep", "speaker_goal=belief,action", "--sweep", "speaker_belief=uniform,salience"]
LISTENERS = ["--sweep", "listener_goal=belief,action", "--sweep", "listener_prior=uniform,salience"]
LISTENERS += ["--set", "listener_alpha=alpha", "--prior-query", "S1", "--prior-data", "qing-franke-speaker"]
COMMANDS = {
    "4 speakers": ["S1", "--data", "qing-franke-speaker"],
    "16 listeners, all answers": ["L1", "--data", "qing-franke-listener", *LISTENERS],
    "16 listeners, without one answer": ["L1", "--data", "qing-franke-listener-trimmed", *LISTENERS],
}


def commands() -> None:
    print("| Comparison | Whole command (s) |\n|---|---:|")
    for name, arguments in COMMANDS.items():
        times = []
        for _ in range(3):
            start = time.perf_counter()
            command = [sys.executable, "-m", "gricean", "fit", "qing-franke", *arguments, *COMMON]
            subprocess.run(command, check=True, capture_output=True)
            times.append(time.perf_counter() - start)
        print(f"| {name} | {min(times):.2f} |", flush=True)
    print()


def accuracy(names: list[str]) -> bool:
    print("| Posterior | Parameters | True error | Reported error | CPU (s) |\n|---|---:|---:|---:|---:|")
    honest = True
    for name in names:
        known, start = case(name), time.process_time()
        fit = gricean.fit(known.model, "T", known.data, known.where)
        seconds, miss = time.process_time() - start, abs(fit.log_evidence - known.log_evidence)
        honest &= miss <= fit.log_evidence_error + 1e-9  # the known values are good to about 1e-10
        row = f"| {name} | {len(fit.parameters)} | {miss:.0e} | {fit.log_evidence_error:.0e} | {seconds:.2f} |"
        print(row, flush=True)
    return honest


if __name__ == "__main__":
    if not sys.argv[1:]:
        commands()
    sys.exit(not accuracy(sys.argv[1:] or list(CASES)))
