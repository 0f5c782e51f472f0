"""Times every shipped and example model at 1, 1,000 and 1,000,000 points, beside a plain NumPy transcription.

    python benchmarks/models.py [--front-ends] [MODEL ...]

A model's last table is asked for whole, and as the marginal of its first outcome. A sweep moves every parameter within
10% of its default. Where a million results would pass 30 million cells, fewer points are run and the time is scaled
(marked *). NumPy always runs at most 0.2 s, in chunks that fit the cache, and is scaled likewise.
`--front-ends` times `evaluate` and the whole `gricean eval` process instead, sweeping one parameter.
"""

import argparse
import functools
import math
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import gricean
from gricean_spec.loading import shipped_models
from gricean_spec.nodes import Cellwise, Constant, Normalize, Rename, Select, Sum, Variable, walk

EXAMPLES = sorted(map(str, (Path(__file__).resolve().parents[1] / "examples").glob("*.py")))
POINTS = (1, 1_000, 1_000_000)
MOST_CELLS, MOST_WRITTEN = 30_000_000, 200_000


def zero_wins(left, right):
    product = left * right
    return np.where((left == 0) | (right == 0), 0.0, product) if np.isnan(product).any() else product


def normalized(weights, over, empty):
    total = weights.sum(over, keepdims=True)
    if empty == "undefined":
        return weights / total
    return np.where(total == 0, (empty == "uniform") / math.prod(weights.shape[i] for i in over), weights / total)


def numpy_call(node, names):
    """The node as one would write it by hand, on arrays that have every axis of the model and then the points."""
    if isinstance(node, Cellwise):
        return {"multiply": zero_wins, "negate": np.negative}.get(node.operation) or getattr(np, node.operation)
    if isinstance(node, Select):
        return functools.partial(np.take, indices=[node.position], axis=names.index(node.axis.name))
    if isinstance(node, Rename):
        return functools.partial(np.swapaxes, axis1=names.index(node.old.name), axis2=names.index(node.new.name))
    over = tuple(names.index(axis.name) for axis in node.over)
    if isinstance(node, Sum):
        return functools.partial(np.add.reduce, axis=over, keepdims=True)
    assert isinstance(node, Normalize)
    return functools.partial(normalized, over=over, empty=node.empty)


def transcribe(query):
    """The equations as they read, with parameter-free tables worked out beforehand, and no care for range."""
    nodes = list(walk(query.node))
    names = sorted({axis.name for node in nodes for axis in node.axes})
    fixed, calls = {}, []
    for node in nodes:
        if isinstance(node, Constant):
            sizes = {axis.name: len(axis) for axis in node.axes}
            fixed[node] = node.numbers.astype(float)[node.codes].reshape([sizes.get(name, 1) for name in names] + [1])
        elif node.operands and all(part in fixed for part in node.operands):
            fixed[node] = numpy_call(node, names)(*(fixed[part] for part in node.operands))
        elif node.operands:
            calls.append((node, numpy_call(node, names)))
    parameters = [node for node in nodes if isinstance(node, Variable)]
    shown = [names.index(axis.name) for axis in query.axes]
    order = [len(names), *shown, *(place for place in range(len(names)) if place not in shown)]
    chunk = max(1, 100_000 // max(node.size for node in nodes))

    def run(values, count):
        out = np.empty((count, query.node.size))
        for start in range(0, count, chunk):
            tables = fixed | {node: values[node.name][start : start + chunk] for node in parameters}
            for node, call in calls:
                tables[node] = call(*(tables[part] for part in node.operands))
            out[start : start + chunk] = tables[query.node].transpose(order).reshape(-1, query.node.size)
        return out

    return run


def seconds(function, budget=0.08):
    times, end = [], time.perf_counter() + budget
    while len(times) < 2 or time.perf_counter() < end:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return statistics.median_low(times)


def duration(time_taken, scaled=False):
    scale, unit = next((pair for pair in [(1, "s"), (1e3, "ms")] if time_taken * pair[0] >= 1), (1e6, "µs"))
    return f"{float(f'{time_taken * scale:.3g}'):g} {unit}" + "*" * scaled


def queries(model):
    name = list(model.tables)[-1]
    outcomes = model.query(name).outcomes
    return [name, f"{name}({outcomes[0].name})"] if len(outcomes) > 1 else [name]


def near_defaults(model, function, count):
    random, values = np.random.default_rng(0), {}
    for name, default in function.defaults.items():
        high = model.parameters[name].within.high
        reach = 0.1 * min(abs(default), math.inf if high is None else float(high) - default)
        values[name] = default + reach * random.uniform(-1, 1, count)
    return values


def beside_numpy(name, model, text):
    function = gricean.compile(model, text)
    start = time.perf_counter()
    cells = function().size
    row, plain, each = [f"{cells:,}", duration(time.perf_counter() - start)], transcribe(function.query), 0.0
    for points in POINTS:
        count = min(points, MOST_CELLS // cells)
        values = near_defaults(model, function, count)
        given = values if points > 1 else {key: array.item() for key, array in values.items()}
        ours = seconds(functools.partial(function, **given)) * points / count
        few = min(count, max(1, int(0.1 / each))) if each else 1
        values = {key: array[:few] for key, array in values.items()}
        each = seconds(functools.partial(plain, values, few)) / few
        expected = np.broadcast_to(function(**values).reshape(-1, cells), (few, cells))
        np.testing.assert_allclose(plain(values, few), expected, rtol=1e-9, atol=1e-200, err_msg=f"{name} {text}")
        row += [duration(ours, count < points), f"{each * points / ours:.1f}×"]
    return row


def front_ends(name, model, text):
    function = gricean.compile(model, text)
    cells, swept = function().size, "alpha" if "alpha" in function.defaults else function.parameters[0]
    low, high = 0.9 * function.defaults[swept], function.defaults[swept]
    row = [f"{cells:,}"]
    for points in POINTS:
        count = min(points, MOST_CELLS // cells)
        given = {swept: np.linspace(low, high, count) if points > 1 else high}
        row.append(
            duration(
                seconds(functools.partial(gricean.evaluate, model, text, **given)) * points / count, count < points
            )
        )
    sweep = ["--sweep", f"{swept}={low}:{high}:{max(2, MOST_WRITTEN // cells)}"]
    for flags in (["--format", "csv"], [*sweep, "--format", "csv"], [*sweep, "--format", "json"]):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "gricean", "eval", name, text, *flags], capture_output=True, check=True)
        row.append(duration(time.perf_counter() - start))
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", metavar="MODEL", default=[*shipped_models(), *EXAMPLES])
    parser.add_argument("--front-ends", action="store_true")
    arguments = parser.parse_args()
    if arguments.front_ends:
        written = [f"`eval`, {MOST_WRITTEN:,} cells as {kind}" for kind in ("CSV", "JSON")]
        heads = ["`evaluate`, 1 point", "1,000", "1,000,000", "`eval`, 1 point", *written]
    else:
        heads = ["First call", *(head for points in POINTS for head in (f"{points:,}", "Over NumPy"))]
    print("| Model | Query | Cells | " + " | ".join(heads) + " |\n|---|---|" + "--:|" * (len(heads) + 1))
    for name in arguments.models:
        model = gricean.load(name)
        for text in queries(model):
            with np.errstate(all="ignore"):
                row = (front_ends if arguments.front_ends else beside_numpy)(name, model, text)
            print("| " + " | ".join([Path(name).stem, f"`{text}`", *row]) + " |", flush=True)


if __name__ == "__main__":
    main()
