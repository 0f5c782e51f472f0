"""What `exact` and `eval` do with their cells: print them, explain undefined ones, and draw them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from gricean import plots
from gricean.cli.options import Steps
from gricean.output import Format, note
from gricean.output.cells import Block, print_blocks
from gricean.output.formats import json_value
from gricean_spec import BadInput, GriceanError, limits
from gricean_spec.structure import plain_value

TABLE_DIGITS = 6
_MOST_PLOTTED_CELLS = 20_000_000


def shown_digits(format: Format, digits: int | None) -> int | None:
    """None stands for all the digits of a double."""
    return digits or (TABLE_DIGITS if format in (Format.table, Format.latex) else None)


def _cause(block: Block, row: int, cell: int) -> str:
    from gricean.undefined import cause

    here = {name: values[row] for name, values in block.points.items()}
    model = block.model.with_settings(**{name: x for name, x in here.items() if name in block.model.parameters})
    place = "with " + ", ".join(f"{name}={json_value(x)}" for name, x in here.items()) + ", " if here else ""
    try:
        return place + cause(block.query, cell, {name: float(x) for name, x in model.numbers().items()})
    except (GriceanError, OverflowError):  # The trace runs in floats, and an exact setting may be beyond them.
        return place + "a row has no mass"


def deliver(
    blocks: Iterable[Block], sweeps: Mapping[str, Sequence[Any]], format: Format, digits: int | None, plot: Path | None
) -> None:
    undefined, kept = 0, []
    first: tuple[Block, int, int] | None = None

    def watched() -> Iterator[Block]:
        nonlocal undefined, first
        for block in blocks:
            missing = np.isnan(block.floats) if block.floats is not None else np.equal(block.exact, None)  # type: ignore[call-overload]
            undefined += int(missing.sum())
            if first is None and undefined:
                first = (block, *divmod(int(missing.argmax()), block.shape[1]))
            if plot:
                if block.floats is None:
                    raise BadInput("a formula cannot be plotted", "use --sweep in place of --free.")
                size = prod(map(len, sweeps.values())) * block.shape[1]
                limits.require(size, _MOST_PLOTTED_CELLS, "cells in a plot", "use fewer points.")
                kept.append(block)
            yield block

    if plot:  # drawn first, so that a picture that cannot be made leaves nothing half done
        plots.check_plot_path(plot)
        done = list(watched())
        _draw(kept, sweeps, plot)
    print_blocks(done if plot else watched(), format, shown_digits(format, digits))
    if first:
        count = "1 cell is undefined:" if undefined == 1 else f"{undefined:,} cells are undefined. The first:"
        note(f"{count} {_cause(*first)}.")


def _draw(blocks: Sequence[Block], sweeps: Mapping[str, Sequence[Any]], path: Path) -> None:
    from gricean.labelled import labelled, stacked

    def gather(blocks: Sequence[Block], names: list[str]) -> Any:
        """The blocks are in the order of the sweep, and those of one structure have the same axes."""
        query = blocks[0].query
        if all(block.query.axes == query.axes for block in blocks):
            shape = [*(len(sweeps[name]) for name in names), *map(len, query.axes)]
            cells = np.concatenate([block.floats for block in blocks if block.floats is not None]).reshape(shape)
            return labelled(cells, blocks[0].model, query, {name: _ticks(sweeps[name]) for name in names})
        share = len(blocks) // len(sweeps[names[0]])
        parts = [gather(blocks[i : i + share], names[1:]) for i in range(0, len(blocks), share)]
        return stacked(parts, names[0], _ticks(sweeps[names[0]]))

    plots.plot(gather(blocks, list(blocks[0].points)), path)


def _ticks(values: Sequence[Any]) -> Any:
    if isinstance(values, Steps):
        return values.floats(np.arange(len(values)))
    return [plain_value(value) if isinstance(value, str) else f"file {i + 1}" for i, value in enumerate(values)]
