"""`gricean exact`."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from gricean.cli import options
from gricean.cli.results import deliver, shown_digits
from gricean.output import Format, note, progress
from gricean.output.cells import Block
from gricean_spec import load
from gricean_spec.nodes import variables


def command(
    model: options.ModelArgument,
    query: options.QueryArgument,
    set_: options.Set = None,
    free: options.Free = None,
    where: options.Where = None,
    sweep: options.Sweep = None,
    format: options.FormatOption = Format.table,
    digits: options.Digits = None,
    plot: options.Plot = None,
) -> None:
    """Answer a query exactly: as fractions, closed forms, or formulas in free parameters.

    Every digit of a decimal is certain. Where a closed form is too large to write, the digits still come.

    Example: gricean exact apples-joint 'L1(state | utterance=some)' --free base_rate
    """
    from gricean_oracle import FormulaTooLarge, exact_values

    settings = options.read_settings(set_)
    sweeps = options.read_sweeps(sweep, settings)
    places, refused = shown_digits(format, digits), 0

    def written(value: Any) -> str | None:
        nonlocal refused
        try:
            return None if not value.defined else _latex(value) if format is Format.latex else value.text()
        except FormulaTooLarge:
            if not value.is_constant:
                raise
            refused += 1
            return None

    def blocks() -> Iterator[Block]:
        instance = None
        for point in progress(options.each_setting(sweeps), prod(map(len, sweeps.values()))):
            instance = instance.with_settings(**point) if instance else load(model, **settings, **point)
            symbolic = instance.freed(options.read_free(free), where, [*settings, *sweeps])
            question = instance.query(query, symbolic)
            values = exact_values(question, instance.bounds(where, symbolic)).reshape(1, -1)
            floats = decimals = None
            if not variables(question.node):
                floats = np.array([[value.double() for value in values.flat]])
                decimals = (
                    np.array([[value.decimal(places) for value in values.flat]], dtype=object) if places else None
                )
            current = instance.settings
            points = {name: [current[name]] for name in point}
            exact = np.array([[written(value) for value in values.flat]], dtype=object)
            yield Block(instance, question, points, floats, decimals, exact)

    deliver(blocks(), sweeps, format, digits, plot)
    if refused:
        note(f"The closed form of {refused:,} of the cells is too large to write. The digits are certain.")


def _latex(value: Any) -> str:
    from gricean.display import latex

    return latex(value.sympy())
