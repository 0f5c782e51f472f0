"""How many known mistakes `check` catches and names, in the NumPy implementation of tests/mistaken.py.

python benchmarks/mistakes.py [GROUP ...] [--seeds 1000] [--cases 10]
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import mistaken

GROUPS = {
    "singles": ("One kind", mistaken.SINGLES),
    "elsewhere": ("One kind: other tables, depths, models and precisions", mistaken.ELSEWHERE),
    "pairs": ("Two or three kinds", mistaken.PAIRS),
    "nan": ("One kind, which gives nothing but NaN", mistaken.ALL_NAN),
    "unlisted": ("Mistakes on no list", mistaken.UNLISTED),
    "correct": ("No mistake", mistaken.CORRECT),
}


def measure(title: str, trials: list[mistaken.Trial]) -> str:
    caught = named = misnamed = 0
    seconds = []
    for trial in trials:
        start = time.process_time()
        report = trial.report()
        seconds.append(time.process_time() - start)
        caught += bool(report.failure)
        named += bool(report.diagnosis) and trial.is_named_in(report)
        misnamed += bool(report.diagnosis) and not trial.is_named_in(report)
        if not trial.is_named_in(report) or bool(report.failure) == (trial in mistaken.CORRECT):
            print(f"{trial}\n{report}\n", file=sys.stderr)
    times = f"{statistics.median(seconds):.2f} | {max(seconds):.2f}"
    return f"| {title} | {len(trials)} | {caught} | {named} | {misnamed} | {times} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=list(GROUPS), help=f"of {', '.join(GROUPS)}; or none")
    parser.add_argument("--seeds", type=int, default=1000, help="checks of the correct implementation")
    parser.add_argument("--cases", type=int, default=10, help="inputs in each of those checks")
    arguments = parser.parse_args()
    print("| Implementation | Tried | Failed | Named | Misnamed | Median CPU s | Most CPU s |\n|---" + "|--:" * 6 + "|")
    for group in (group for group in GROUPS if group in arguments.groups):
        print(measure(*GROUPS[group]), flush=True)
    forms = [trial for trial in mistaken.CORRECT if trial.function is mistaken.game and trial.table != "L4"]
    alarms = inputs = 0
    for seed in range(arguments.seeds):
        report = (trial := forms[seed % len(forms)]).report(seed=seed, cases=arguments.cases)
        alarms, inputs = alarms + bool(report.failure), inputs + len(report.trials)
        if report.failure:
            print(f"{trial}\n{report}\n", file=sys.stderr)
    print(
        f"\nFalse alarms over {arguments.seeds:,} seeds and {inputs:,} inputs (S1, L1, L2; doubles, singles): {alarms}"
    )


if __name__ == "__main__":
    main()
