"""Traces an undefined cell back to the row that caused it."""

from collections.abc import Mapping

import numpy as np

from gricean_impl import Compiled
from gricean_spec import graph
from gricean_spec.labels import label_text
from gricean_spec.nodes import Dimension, Node, Normalize, Rename, Select, Sum, as_created
from gricean_spec.questions import Query

_MOST_STEPS = 300

Cell = dict[Dimension, int]


def _first_undefined(node: Node, cell: Cell, query: Query, point: Mapping[str, float]) -> Cell | None:
    """An undefined cell of `node` that agrees with `cell`."""
    part = node
    for axis, position in cell.items():
        part = graph.select(part, axis, position)
    places = np.argwhere(np.isnan(Compiled(Query("", part, part.axes, (), False, query.free), point)()))
    if not len(places):
        return None
    return {axis: i for axis, i in cell.items() if axis in node.axes} | dict(zip(part.axes, places[0], strict=True))


def _operand_cell(node: Node, cell: Cell) -> Cell:
    if isinstance(node, Select):
        return cell | {node.axis: node.position}
    if isinstance(node, Rename):
        return {node.old if axis == node.new else axis: i for axis, i in cell.items()}
    return {axis: i for axis, i in cell.items() if not isinstance(node, Sum | Normalize) or axis not in node.over}


def cause(query: Query, index: int, point: Mapping[str, float]) -> str:
    """Why the cell at the flat `index` is undefined, where the free parameters are at `point`."""
    node = query.node
    cell: Cell = dict(zip(query.axes, map(int, np.unravel_index(index, tuple(map(len, query.axes)))), strict=True))
    for _ in range(_MOST_STEPS):
        cell = _operand_cell(node, cell)
        found = ((part, _first_undefined(part, cell, query, point)) for part in node.operands)
        deeper = next(((part, place) for part, place in found if place is not None), None)
        if deeper is None:
            break
        node, cell = deeper
    else:
        return "an earlier table is undefined"
    row = ", ".join(f"{axis.name}={label_text(axis.labels[cell[axis]])}" for axis in as_created(cell))
    place = (f" at {row}" if row else "") + (f" ({node.source})" if node.source else "")
    name = node.source and node.source.table
    if isinstance(node, Normalize):
        return f"{name or 'the row'} has no mass{place}" if node.source else f"the condition has probability 0{place}"
    return f"{name or 'the arithmetic'} comes to 0/0, ∞/∞ or ∞ − ∞{place}"
