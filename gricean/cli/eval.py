"""`gricean eval`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import prod
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from typer import Option

from gricean.api import compile_instance
from gricean.cli import options
from gricean.cli.results import deliver
from gricean.output import Format, progress, say
from gricean.output.cells import Block
from gricean_impl import Compiled
from gricean_spec import BadInput, Instance, load
from gricean_spec.loading import find

_BLOCK_CELLS = 200_000


def command(
    model: options.ModelArgument,
    query: options.QueryArgument,
    set_: options.Set = None,
    sweep: options.Sweep = None,
    format: options.FormatOption = Format.table,
    digits: options.Digits = None,
    plot: options.Plot = None,
    plan: Annotated[bool, Option("--plan", help="Show how the query is computed, and not its answer.")] = False,
    threads: Annotated[int | None, Option(metavar="N", min=1, help="Cores to use.  [default: all]")] = None,
) -> None:
    """Answer a query in floats, at one point or over a sweep.

    Example: gricean eval apples-joint 'L1(state | utterance=some)' --sweep base_rate=0.01:0.99:99
    """
    if plan and plot:
        raise BadInput("--plan computes nothing to plot", "leave out one of --plan and --plot.")
    settings = options.read_settings(set_)
    sweeps = options.read_sweeps(sweep, settings)
    family = find(model)
    structures = {name: values for name, values in sweeps.items() if name in family.arguments}
    parameters = {name: values for name, values in sweeps.items() if name not in family.arguments}

    def blocks() -> Iterator[Block]:
        for point in progress(options.each_setting(structures), prod(map(len, structures.values()))):
            instance = load(family, **settings, **point)
            function = compile_instance(instance, query, threads, parameters)
            if plan:
                say(function.plan())
            else:
                yield from _blocks(instance, function, list(point), parameters, show_progress=not structures)

    if plan:
        list(blocks())
    else:
        deliver(blocks(), sweeps, format, digits, plot)


def _floats(model: Instance, name: str, values: Sequence[Any]) -> Callable[[NDArray[np.intp]], NDArray[np.float64]]:
    """From positions in a parameter's sweep to its values, all of which are checked before any is printed."""
    checked = [values[0], values[-1]] if isinstance(values, options.Steps) else values
    numbers = [model.with_settings(**{name: value}).numbers().get(name) for value in checked]
    if not all(number is not None and abs(number) < 10**308 for number in numbers):
        raise BadInput(f"the sweep of {name} has a value that is no float", "sweep it over numbers.")
    return values.floats if isinstance(values, options.Steps) else np.array(numbers, dtype=float).take


def _blocks(
    model: Instance, function: Compiled, structure: list[str], sweeps: Mapping[str, Sequence[Any]], show_progress: bool
) -> Iterator[Block]:
    floats = {name: _floats(model, name, values) for name, values in sweeps.items()}
    shape = tuple(map(len, sweeps.values()))
    step = max(_BLOCK_CELLS // function.query.node.size, 1)
    starts = range(0, prod(shape), step)
    for start in progress(starts) if show_progress else starts:
        flat = np.arange(start, min(start + step, prod(shape)))
        positions = np.unravel_index(flat, shape) if shape else ()
        point = {name: floats[name](position) for name, position in zip(sweeps, positions, strict=True)}
        points: dict[str, Any] = {name: [model.structure[name]] * len(flat) for name in structure}
        yield Block(model, function.query, points | point, function(**point).reshape(len(flat), -1))
