"""Times each command on each shipped model at its published settings, as whole processes.

    python benchmarks/commands.py [--cpu] [--examples] [MODEL ...]

Prints a Markdown table of seconds. A run that ends with a status other than 0 is marked with it.
"""

import argparse
import tempfile
from pathlib import Path

import gricean
import processes

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ("divergence_speaker", "word_by_word", "comparison_class", "deep_recursion")
TIME_LIMIT = 60


def commands(name: str, vectors: Path) -> dict[str, list[str]]:
    """The last table stands for the model. The region is that of its first finding that moves with alpha."""
    model = gricean.load(name)
    table = list(model.tables)[-1]
    runs = {
        "show": ["show", name],
        "eval": ["eval", name, table],
        "exact": ["exact", name, table],
        "vectors": ["vectors", name],
        "check": ["check", name, "--results", str(vectors)],
    }
    if model.findings:
        runs["prove"] = ["prove", name]
    moving = [f for f in model.findings if "alpha" not in f.settings and "==" not in f.claim and " iff " not in f.claim]
    if moving:
        settings = {key: x for key, x in moving[0].settings.items() if not isinstance(x, tuple)}
        flags = [part for key, x in settings.items() for part in ("--set", f"{key}={x}")]
        runs["region"] = ["region", name, moving[0].claim, "--over", "alpha", *flags]
    return runs


def timed(arguments: list[str], output: Path, cpu: bool) -> str:
    run = processes.run([processes.GRICEAN, *arguments], TIME_LIMIT)
    output.write_bytes(run.output)
    if run.status is None:
        return f"over {TIME_LIMIT}"
    return f"{run.cpu_seconds if cpu else run.seconds:.2f}" + (f" (status {run.status})" if run.status else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    parser.add_argument("--examples", action="store_true", help="time the models in examples/ instead")
    options = parser.parse_args()
    examples = [str(ROOT / "examples" / f"{name}.py") for name in EXAMPLES]
    names = options.models or (examples if options.examples else gricean.shipped_models())

    columns = ["show", "eval", "exact", "prove", "region", "vectors", "check"]
    print(f"| Model | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            runs = commands(name, Path(folder, "vectors.json"))
            seconds = {key: timed(run, Path(folder, f"{key}.json"), options.cpu) for key, run in runs.items()}
            print(f"| {Path(name).stem} | {' | '.join(seconds.get(key, '–') for key in columns)} |", flush=True)
        if not options.models and not options.examples:
            total = sum(len(gricean.load(name).findings) for name in names)
            print(f"\n`gricean prove`, all {total} findings: {timed(['prove'], Path(folder, 'all'), options.cpu)} s")


if __name__ == "__main__":
    main()
